//! Cross-validation: folds, grids of settings, their logs, and the thresholds and probabilities that rest on them.

mod cell;
mod decision;
mod folds;
mod grid;
pub mod log;
mod outcome;
mod path;
pub mod platt;
mod search;
mod sharing;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use crate::model::Metric;
pub use cell::{Cell, best};
pub use decision::{Decided, OutOfFold};
pub use folds::{Folds, Grouping};
pub use grid::{Grid, Point};
pub use outcome::CrossValidation;
pub use path::Trial;
pub use sharing::Visits;

use sharing::Sharing;

use super::{Prepared, Run};
use crate::data::{Inputs, Problem, Scale};
use crate::error::Result;
use crate::model::{Model, Scores};
use crate::settings::{Optimizer, Setting, Settings};
use crate::solver::Status;

/// A problem's training rows, divided into folds.
pub struct Validation {
    pub prepared: Arc<Prepared>,
    pub folds: Folds,
    sharing: Sharing,
}

impl Validation {
    pub fn new(prepared: Arc<Prepared>, folds: Folds, visits: Visits) -> Self {
        Self { sharing: Sharing::new(&prepared, folds.count, visits), prepared, folds }
    }

    /// Five stratified folds, or as many as the classes allow.
    pub fn usual(prepared: &Arc<Prepared>, visits: Visits) -> Result<Self> {
        Self::seeded(prepared, prepared.settings().seed(), visits)
    }

    /// As [`Self::usual`], with the rows divided by another seed.
    pub fn seeded(prepared: &Arc<Prepared>, seed: u64, visits: Visits) -> Result<Self> {
        let folds = Folds::new(&prepared.problem, 5, Grouping::None, seed)?;
        Ok(Self::new(prepared.clone(), folds, visits))
    }

    /// Fits one fold under each of the settings in turn, each from the solution before. They may differ only in the
    /// penalty. The cache is divided among `at_once` such paths.
    ///
    /// The preparation, and any default that depends on the data, is fitted on the fold's training rows alone.
    fn try_path(&self, fold: usize, path: &[Settings], at_once: usize) -> Result<Vec<Trial>> {
        let whole = &self.prepared.problem;
        let Some(first) = path.first() else { return Ok(Vec::new()) };
        let scale = first.problem_options(&whole.train.dataset).scale;
        let problem = self.fold(fold, scale)?;
        let Some(held) = &problem.test else { return Ok(Vec::new()) };
        let rows = self.sharing.rows(whole, &self.folds.of_row, fold, &problem, scale);
        let prepare = |settings: &Settings| {
            let settings = settings.clone().with(Setting::CacheMb.name(), rows.cache_mb / at_once)?;
            Prepared::of_problem(problem.clone(), settings.into()).map(Arc::new)
        };
        let path = path.iter().map(prepare).collect::<Result<Vec<_>>>()?;
        if path[0].plan.optimizer() == Optimizer::Smo && !path[0].plan.is_one_against_one() {
            path::by_smo(&path, &rows, held)
        } else {
            path::by_warm_starts(&path, held)
        }
    }

    /// The problem that trains on all folds but one, and tests on that.
    fn fold(&self, fold: usize, scale: Scale) -> Result<Arc<Problem>> {
        Ok(Arc::new(self.prepared.problem.fold(&|index| self.folds.of_row[index] == fold, scale)?))
    }

    /// Fits the settings to the end without the training rows that `is_left_out` picks, which the problem holds out.
    pub fn fit_without(&self, is_left_out: &dyn Fn(usize) -> bool) -> Result<(Arc<Problem>, Model, Status)> {
        let whole = &self.prepared.problem;
        let settings = self.prepared.settings();
        let problem = Arc::new(whole.fold(is_left_out, settings.problem_options(&whole.train.dataset).scale)?);
        let inputs = Inputs { train: problem.train.dataset.clone(), test: None };
        let prepared = Prepared::of_problem(problem.clone(), settings.clone().into())?;
        let mut run = Run::of_prepared(inputs, Arc::new(prepared), false)?;
        let status = run.finish();
        Ok((problem, run.step_view().scorer(&run.threads()).0, status))
    }

    /// Every fold under one set of settings.
    pub fn try_all(&self, settings: &Settings) -> Result<Vec<Trial>> {
        self.try_all_beside(0, settings)
    }

    /// As [`Self::try_all`], while so many others do the same.
    pub fn try_all_beside(&self, others: usize, settings: &Settings) -> Result<Vec<Trial>> {
        let each = (0..self.folds.count).map(|fold| self.try_path(fold, std::slice::from_ref(settings), others + 1));
        let mut trials: Vec<Trial> = each.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        self.decide(settings, &mut trials);
        Ok(trials)
    }

    /// Each row's scores from the fold that held it out, given those of each fold.
    pub fn pooled<'a>(&self, by_fold: impl IntoIterator<Item = &'a Scores>) -> Scores {
        let mut rows: Vec<_> = by_fold.into_iter().map(Scores::rows).collect();
        Scores::gather(self.folds.of_row.iter().filter_map(|&fold| rows.get_mut(fold)?.next()))
    }

    pub fn pooled_scores(&self, trials: &[Trial]) -> Scores {
        self.pooled(trials.iter().map(|trial| &trial.scores))
    }
}
