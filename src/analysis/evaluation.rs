//! Scores, ranked so that the figures for any threshold can be had at once.

use std::sync::Arc;

use crate::data::{Class, Part, Problem};
use crate::error::Result;
use crate::model::Metrics;
use crate::model::metrics::{Cut, cuts};
use crate::run::Prepared;
use crate::run::validation::{Cell, Validation, Visits};
use crate::settings::Setting;
use crate::solver::Status;

/// Points kept of a curve; more than any pane or picture can show.
const POINTS: usize = 600;

/// One set of rows, with their scores.
pub struct Judged {
    /// Which rows they are, such as "training" or "5 folds".
    pub rows_name: String,
    /// How a fit behind the scores ended, if one did not converge.
    pub failure: Option<Status>,
    pub metrics: Metrics,
    problem: Arc<Problem>,
    is_test: bool,
    /// Each class's scores, highest first, with the rows' indices in their part.
    ranked: [Vec<(f64, u32)>; 2],
    pub roc: Vec<[f64; 2]>,
    pub precision_recall: Vec<[f64; 2]>,
}

/// A cell of the confusion matrix.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Outcome {
    pub actual: Class,
    pub predicted: Class,
}

/// The confusion matrix at one threshold. A share of no rows is NaN.
#[derive(Debug, Clone, Copy)]
pub struct Confusion {
    pub true_positives: f64,
    pub false_negatives: f64,
    pub false_positives: f64,
    pub true_negatives: f64,
}

impl Outcome {
    /// Row by row, with the positive class first.
    pub const ALL: [Self; 4] = [
        Self { actual: Class::POSITIVE, predicted: Class::POSITIVE },
        Self { actual: Class::POSITIVE, predicted: Class::NEGATIVE },
        Self { actual: Class::NEGATIVE, predicted: Class::POSITIVE },
        Self { actual: Class::NEGATIVE, predicted: Class::NEGATIVE },
    ];
}

impl Confusion {
    fn positives(self) -> f64 {
        self.true_positives + self.false_negatives
    }

    fn negatives(self) -> f64 {
        self.false_positives + self.true_negatives
    }

    pub fn accuracy(self) -> f64 {
        (self.true_positives + self.true_negatives) / (self.positives() + self.negatives())
    }

    /// The accuracy of always naming the larger class.
    pub fn majority(self) -> f64 {
        self.positives().max(self.negatives()) / (self.positives() + self.negatives())
    }

    pub fn precision(self) -> f64 {
        self.true_positives / (self.true_positives + self.false_positives)
    }

    pub fn recall(self) -> f64 {
        self.true_positives / self.positives()
    }

    pub fn specificity(self) -> f64 {
        self.true_negatives / self.negatives()
    }

    pub fn false_positive_rate(self) -> f64 {
        self.false_positives / self.negatives()
    }
}

impl Judged {
    pub fn new(name: impl Into<String>, problem: &Arc<Problem>, is_test: bool, scores: &[f64]) -> Self {
        let part = problem.test.as_ref().filter(|_| is_test).unwrap_or(&problem.train);
        let ranked = Class::BOTH.map(|class| {
            let mut rows: Vec<_> = part.indices_of(class).map(|index| (scores[index], index as u32)).collect();
            rows.sort_by(|a, b| b.0.total_cmp(&a.0));
            rows
        });
        let [negatives, positives] = ranked.each_ref().map(|rows| rows.len().max(1) as f64);
        let recall = |cut: &Cut| cut.true_positives as f64 / positives;
        let false_positive_rate = |cut: &Cut| cut.false_positives as f64 / negatives;

        let all: Vec<Cut> = cuts(scores, &part.class).collect();
        let kept = || all.iter().step_by(all.len().div_ceil(POINTS).max(1)).chain(all.last());
        let roc = [[0.0; 2]].into_iter().chain(kept().map(|cut| [false_positive_rate(cut), recall(cut)]));
        let at_no_recall = all.first().map(|cut| [0.0, cut.precision()]);
        let precision_recall = at_no_recall.into_iter().chain(kept().map(|cut| [recall(cut), cut.precision()]));
        Self {
            rows_name: name.into(),
            failure: None,
            metrics: Metrics::new(scores, &part.class),
            problem: problem.clone(),
            is_test,
            roc: roc.collect(),
            precision_recall: precision_recall.collect(),
            ranked,
        }
    }

    /// Each row scored by a model fitted, to the end, without it.
    pub fn by_folds(prepared: &Arc<Prepared>) -> Result<Self> {
        let validation = Validation::usual(prepared, Visits::Once)?;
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

    /// The rows in one cell of the confusion matrix, highest score first.
    pub fn rows(&self, outcome: Outcome, threshold: f64) -> &[(f64, u32)] {
        let class = &self.ranked[outcome.actual.index()];
        let (called_positive, called_negative) = class.split_at(class.partition_point(|row| row.0 >= threshold));
        if outcome.predicted.is_positive() { called_positive } else { called_negative }
    }

    pub fn confusion(&self, threshold: f64) -> Confusion {
        let [true_positives, false_negatives, false_positives, true_negatives] =
            Outcome::ALL.map(|outcome| self.rows(outcome, threshold).len() as f64);
        Confusion { true_positives, false_negatives, false_positives, true_negatives }
    }
}
