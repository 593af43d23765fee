//! Cross-validation of one run's settings, as the library offers it.

use super::{Folds, Grouping, OutOfFold, Validation, Visits};
use crate::error::{Error, Result};
use crate::model::metrics::{deviation, mean};
use crate::model::{Metric, Metrics};
use crate::run::Run;
use crate::solver::Status;
use crate::system::cancel::Cancel;

/// How a run's settings do on rows that they were not fitted to.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct CrossValidation {
    /// How each fold's fit ended, and its figures on the rows that it held out.
    pub folds: Vec<(Status, Metrics)>,
    /// For each of [`Run::training_rows`], its score from the fold that held it out. Of many classes, it is that of the
    /// class that wins.
    pub scores: Vec<f64>,
    /// For each of them, the class that the fold predicts.
    pub predictions: Vec<String>,
    /// The figures of those scores, taken together.
    pub pooled: Metrics,
}

impl CrossValidation {
    /// The mean over the folds of a figure such as `auroc` or `logloss`, and its standard deviation with n − 1.
    pub fn spread(&self, metric: &str) -> Option<(f64, f64)> {
        let metric: Metric = metric.parse().ok()?;
        let figures = self.folds.iter().map(|(_, metrics)| metric.of(metrics));
        mean(figures.clone()).zip(deviation(figures))
    }
}

impl Run {
    /// Fits the current settings afresh on each of so many stratified folds of the training rows, as `cv` does.
    ///
    /// Filling, scaling and defaults come from each fold's own training rows. There are fewer folds if a class has
    /// fewer rows.
    ///
    /// ```
    /// use marginscope::{Cancel, Dataset, Run, Settings, Status};
    ///
    /// let settings = Settings::new().with("kernel", "rbf")?.with("C", 10)?;
    /// let run = Run::new(&Dataset::open("sonar", &settings)?, &settings)?;
    /// let outcome = run.cross_validate(5)?;
    /// assert!(outcome.folds.iter().all(|(status, _)| *status == Status::Converged));
    /// assert!(outcome.pooled.auroc > Some(0.9));
    /// assert!(outcome.spread("accuracy").is_some_and(|(mean, sd)| mean > 0.8 && sd < 0.1));
    ///
    /// let cancel = Cancel::default();
    /// cancel.cancel();
    /// assert_eq!(run.cross_validate_unless(5, &cancel)?, None);
    /// # Ok::<(), marginscope::Error>(())
    /// ```
    pub fn cross_validate(&self, folds: usize) -> Result<CrossValidation> {
        if folds < 2 {
            return Err(Error::usage("cross-validation needs at least 2 folds."));
        }
        let prepared = self.prepared().clone();
        let folds = Folds::new(&prepared.problem, folds, Grouping::None, self.settings().seed())?;
        let validation = Validation::new(prepared, folds, Visits::Once);
        let trials = validation.try_all(self.settings())?;
        let OutOfFold { scores, .. } = validation.gathered(&trials);
        let scores = scores.under(validation.pooled_decision(self.settings(), &trials)?);
        let problem = &validation.prepared.problem;
        Ok(CrossValidation {
            folds: trials.iter().map(|trial| (trial.status, trial.metrics)).collect(),
            pooled: Metrics::new(&scores, problem.train.truth()),
            scores: (0..scores.len()).map(|row| scores.single(row)).collect(),
            predictions: (0..scores.len()).map(|row| problem.classes.name(scores.predicted(row)).into()).collect(),
        })
    }

    /// As [`Self::cross_validate`], but gives `None` soon after `cancel` is raised.
    pub fn cross_validate_unless(&self, folds: usize, cancel: &Cancel) -> Result<Option<CrossValidation>> {
        cancel.run(|| self.cross_validate(folds)).transpose()
    }
}
