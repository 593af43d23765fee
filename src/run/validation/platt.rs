//! Platt scaling: logistic regression on an SVM's out-of-fold scores.

use super::{Validation, Visits};
use crate::data::{Class, ClassPair, Dataset, Part};
use crate::diagnostic::say;
use crate::error::{Error, Result};
use crate::model::{Model, Platt};
use crate::run::diagnosis::{Code, Finding};
use crate::run::{Run, StepView};
use crate::settings::{Setting, Settings};
use crate::solver::Status;
use crate::text;

/// With fewer rows in a class, two parameters fitted to their scores would be noise.
const FEWEST: usize = 10;

impl StepView {
    /// Gives the model probabilities if its settings ask for them, or says why it gets none.
    /// They are fitted on `folds` of the same rows, or else on the usual five.
    pub fn calibrate(&self, model: &mut Model, folds: Option<&Validation>) -> Option<Finding> {
        let outcome = self.prepared.wants_platt().then(|| self.add_platt(model, folds))?;
        let failure = outcome
            .err()
            .map(|why| Finding::warning(Code::Uncalibrated, say!["The model gives no probabilities: ", why]));
        failure.or_else(|| self.flat_pairs(model))
    }

    fn flat_pairs(&self, model: &Model) -> Option<Finding> {
        let classes = &self.prepared.problem.classes;
        let flat = classes.pairs().zip(&model.about.platts).filter(|(_, platt)| platt.slope == 0.0);
        let names =
            Some(text::some_of(flat.map(|(pair, _)| classes.pair_name(pair)), 4)).filter(|names| !names.is_empty())?;
        Some(Finding::note(
            Code::Uncalibrated,
            format!(
                "On held-out rows the scores of {names} tell nothing, so there the probabilities go by the classes' shares."
            ),
        ))
    }

    fn add_platt(&self, model: &mut Model, folds: Option<&Validation>) -> Result<()> {
        let train = &self.prepared.problem.train;
        if train.least_count() < FEWEST {
            return Err(Error::data(format!("there is too little data; they need {FEWEST} rows of each class.")));
        }
        let usual = Validation::usual(&self.prepared, Visits::Once)?;
        let validation = folds.unwrap_or(&usual);
        let trials = validation.try_all(self.prepared.settings())?;
        if let Some(failed) = trials.iter().find(|trial| trial.status != Status::Converged) {
            return Err(Error::data(format!("a fold that they would be fitted on ended as {}.", failed.status.name())));
        }
        if self.has_many_classes() {
            let leads = validation.pooled(trials.iter().map(|trial| &trial.leads));
            let of_pair = |pair @ [negative, positive]: ClassPair| {
                let f = |index: usize| leads.of(index, negative) - leads.of(index, positive);
                fit(train, pair, f)
            };
            model.about.platts = self.prepared.problem.classes.pairs().map(of_pair).collect::<Result<_>>()?;
            return Ok(());
        }
        let scores = validation.pooled_scores(&trials);
        let platt = Some(fit(train, Class::BOTH, |index| scores[index])?).filter(|platt| platt.slope > 0.0);
        let unrelated = || {
            Error::data("on held-out rows its scores are reversed or unrelated to the labels, so any would mislead.")
        };
        model.about.platt = Some(platt.ok_or_else(unrelated)?);
        Ok(())
    }
}

/// On the rows of two classes. Where their scores are reversed or tell nothing, it gives every row the classes' shares.
fn fit(train: &Part, pair: ClassPair, score: impl Fn(usize) -> f64) -> Result<Platt> {
    let indices = train.indices_in(pair);
    let each = || indices.iter().map(|&index| index as usize);
    let labels: Vec<&str> = each().map(|index| if train.class[index] == pair[1] { "1" } else { "0" }).collect();
    let weights: Vec<f64> = each().map(|index| train.weight(index)).collect();
    let scores = Dataset::from_columns([("score", each().map(score).collect())], &labels)?.with_weights(&weights)?;
    // A light penalty on the standardised score keeps the slope finite where the folds separate the classes.
    let settings = Settings::new()
        .with(Setting::L2.name(), 0.1)?
        .with(Setting::Tol.name(), 1e-9)?
        .with(Setting::Threads.name(), 1)?;
    let mut run = Run::without_history(&scores, &settings)?;
    run.finish();
    let model = run.model();
    let problem = &run.prepared().problem;
    let (centre, divisor) = problem.preparation.units()[0];
    let slope = model.weights(1)?.first().map_or(0.0, |weight| weight.1) / divisor;
    if slope > 0.0 && slope.is_finite() {
        return Ok(Platt { slope, offset: model.bias() - slope * centre });
    }
    let totals = problem.train.class_totals();
    Ok(Platt { slope: 0.0, offset: (totals[1] / totals[0]).ln() })
}
