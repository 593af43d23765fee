//! Cross-validation: folds, grids of settings, their logs, and Platt scaling.

mod folds;
mod grid;
pub mod log;
mod outcome;
mod platt;
mod search;

use std::sync::Arc;

pub use folds::{Folds, Grouping};
pub use grid::{Cell, Grid, Metric, Point, best};
pub use outcome::CrossValidation;

use super::{Prepared, Run, Setup};
use crate::data::Inputs;
use crate::error::Result;
use crate::model::Metrics;
use crate::settings::Settings;
use crate::solver::Status;

/// One fit, and how it does on the rows that were held from it.
pub struct Trial {
    pub status: Status,
    pub scores: Vec<f64>,
    pub metrics: Metrics,
}

/// A problem's training rows, divided into folds.
pub struct Validation {
    pub prepared: Arc<Prepared>,
    pub folds: Folds,
}

impl Validation {
    /// Five stratified folds, or as many as the smaller class allows.
    pub fn usual(prepared: &Arc<Prepared>) -> Result<Self> {
        let seed = prepared.settings().seed();
        Ok(Self { folds: Folds::new(&prepared.problem, 5, Grouping::None, seed)?, prepared: prepared.clone() })
    }

    /// Fits one fold under each of the settings in turn, each from the solution before. They must scale alike.
    ///
    /// The preparation, and any default that depends on the data, is fitted on the fold's training rows alone.
    pub fn try_path(&self, fold: usize, path: &[Settings]) -> Result<Vec<Trial>> {
        let whole = &self.prepared.problem;
        let mut trials = Vec::new();
        let Some(first) = path.first() else { return Ok(trials) };
        let problem = Arc::new(
            whole.fold(|index| self.folds.of_row[index] == fold, first.problem_options(&whole.train.dataset).scale)?,
        );
        let inputs = Inputs { train: whole.train.dataset.clone(), test: None };
        let mut run =
            Run::of_prepared(inputs, Arc::new(Prepared::of_problem(problem.clone(), first.clone().into())?), false)?;
        let Some(held) = &problem.test else { return Ok(trials) };
        for settings in path {
            run.change_setup(Setup::from(settings.clone()))?;
            let status = run.finish();
            let scores = run.step_view().scorer(&run.threads()).0.score(&held.x, &run.threads())?;
            trials.push(Trial { status, metrics: Metrics::new(&scores, &held.class), scores });
        }
        Ok(trials)
    }

    /// Every fold under one set of settings.
    pub fn try_all(&self, settings: &Settings) -> Result<Vec<Trial>> {
        let each = (0..self.folds.count).map(|fold| self.try_path(fold, std::slice::from_ref(settings)));
        Ok(each.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// Each row's score from the fold that held it out, given a trial for each fold.
    pub fn pooled(&self, trials: &[Trial]) -> Vec<f64> {
        let mut scores: Vec<_> = trials.iter().map(|trial| trial.scores.iter()).collect();
        self.folds.of_row.iter().filter_map(|&fold| scores.get_mut(fold)?.next().copied()).collect()
    }
}
