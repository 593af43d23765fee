//! Platt scaling: logistic regression on an SVM's out-of-fold scores.

use super::{Validation, Visits};
use crate::data::Dataset;
use crate::diagnostic::say;
use crate::error::{Error, Result};
use crate::model::{Model, Platt};
use crate::run::diagnosis::{Code, Finding};
use crate::run::{Run, StepView};
use crate::settings::{ModelKind, Setting, Settings};
use crate::solver::Status;

/// With fewer rows in a class, two parameters fitted to their scores would be noise.
const FEWEST: usize = 10;

impl StepView {
    /// Gives the model probabilities if its settings ask for them, or says why it gets none.
    /// They are fitted on `folds` of the same rows, or else on the usual five.
    pub fn calibrate(&self, model: &mut Model, folds: Option<&Validation>) -> Option<Finding> {
        let is_wanted =
            self.prepared.plan.model() == ModelKind::Svm && self.prepared.settings().params().probability == Some(true);
        let outcome = is_wanted.then(|| self.platt(folds))?;
        outcome
            .map(|platt| model.about.platt = Some(platt))
            .err()
            .map(|why| Finding::warning(Code::Uncalibrated, say!["The model gives no probabilities: ", why]))
    }

    fn platt(&self, folds: Option<&Validation>) -> Result<Platt> {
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
        let labels: Vec<&str> = train.class.iter().map(|class| if class.is_positive() { "1" } else { "0" }).collect();
        let scores = Dataset::from_columns([("score", validation.pooled(&trials))], &labels)?;
        // A light penalty on the standardised score keeps the slope finite where the folds separate the classes.
        let mut run = Run::new(
            &scores,
            &Settings::new()
                .with(Setting::L2.name(), 0.1)?
                .with(Setting::Tol.name(), 1e-9)?
                .with(Setting::Threads.name(), 1)?,
        )?;
        run.finish();
        let model = run.model();
        let (centre, divisor) = run.prepared().problem.preparation.units()[0];
        let slope = model.weights(1)?.first().map_or(0.0, |weight| weight.1) / divisor;
        if slope > 0.0 && slope.is_finite() {
            return Ok(Platt { slope, offset: model.bias() - slope * centre });
        }
        Err(Error::data("on held-out rows its scores are reversed or unrelated to the labels, so any would mislead."))
    }
}
