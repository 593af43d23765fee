//! Scores, ranked so that the figures for any threshold can be had at once.

use std::sync::Arc;

use crate::data::{Part, Problem};
use crate::error::Result;
use crate::model::Metrics;
use crate::model::metrics::cuts;
use crate::run::Prepared;
use crate::run::validation::{Cell, Validation};
use crate::settings::Setting;
use crate::solver::Status;

/// Points kept of a curve; more than any pane or picture can show.
const POINTS: usize = 600;

pub struct Judged {
    /// Which rows they are, such as "training" or "5 folds".
    pub rows_name: String,
    /// How a fit behind the scores ended, if one did not converge.
    pub failure: Option<Status>,
    pub metrics: Metrics,
    problem: Arc<Problem>,
    is_test: bool,
    /// The negative rows and the positive ones, highest score first, with their places in their part.
    ranked: [Vec<(f64, u32)>; 2],
    pub roc: Vec<[f64; 2]>,
    pub precision_recall: Vec<[f64; 2]>,
}

/// The cells of the confusion matrix: whether the class is positive, and whether the prediction is.
pub const OUTCOMES: [(bool, bool); 4] = [(true, true), (true, false), (false, true), (false, false)];

impl Judged {
    pub fn new(name: impl Into<String>, problem: &Arc<Problem>, is_test: bool, scores: &[f64]) -> Self {
        let positive = &problem.test.as_ref().filter(|_| is_test).unwrap_or(&problem.train).positive;
        let ranked = [false, true].map(|side| {
            let mut rows: Vec<(f64, u32)> =
                scores.iter().copied().zip(0..).filter(|row| positive[row.1 as usize] == side).collect();
            rows.sort_by(|a, b| b.0.total_cmp(&a.0));
            rows
        });
        let all = cuts(scores, positive).collect::<Vec<_>>();
        let [negatives, positives] = [0, 1].map(|side| ranked[side].len().max(1) as f64);
        let kept = || all.iter().step_by(all.len().div_ceil(POINTS).max(1)).chain(all.last());
        let roc = [[0.0; 2]]
            .into_iter()
            .chain(kept().map(|cut| [cut.false_positives as f64 / negatives, cut.true_positives as f64 / positives]))
            .collect();
        let first = all.first().map(|cut| [0.0, cut.precision()]);
        let precision_recall = first
            .into_iter()
            .chain(kept().map(|cut| [cut.true_positives as f64 / positives, cut.precision()]))
            .collect();
        Self {
            rows_name: name.into(),
            failure: None,
            metrics: Metrics::new(scores, positive),
            problem: problem.clone(),
            is_test,
            ranked,
            roc,
            precision_recall,
        }
    }

    /// Each row scored by a model fitted, to the end, without it.
    pub fn by_folds(prepared: &Arc<Prepared>) -> Result<Self> {
        let validation = Validation::usual(prepared)?;
        let trials = validation.try_all(&prepared.settings().clone().with(Setting::Threads.name(), 1)?)?;
        let failure = Some(Cell::new(Vec::new(), trials.iter()).status).filter(|&status| status != Status::Converged);
        let name = format!("{} folds", validation.folds.count);
        Ok(Self { failure, ..Self::new(name, &prepared.problem, false, &validation.pooled(&trials)) })
    }

    /// Which rows they are, with any failure.
    pub fn name(&self) -> String {
        match self.failure {
            Some(status) => format!("{} ({})", self.rows_name, status.name()),
            None => self.rows_name.clone(),
        }
    }

    pub fn part(&self) -> &Part {
        self.problem.test.as_ref().filter(|_| self.is_test).unwrap_or(&self.problem.train)
    }

    /// The rows in one cell of the confusion matrix.
    pub fn rows(&self, (actual, predicted): (bool, bool), threshold: f64) -> &[(f64, u32)] {
        let class = &self.ranked[usize::from(actual)];
        let (called_positive, called_negative) = class.split_at(class.partition_point(|row| row.0 >= threshold));
        if predicted { called_positive } else { called_negative }
    }

    /// The counts in the order of [`OUTCOMES`].
    pub fn counts(&self, threshold: f64) -> [f64; 4] {
        OUTCOMES.map(|outcome| self.rows(outcome, threshold).len() as f64)
    }
}
