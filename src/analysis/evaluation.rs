//! A set of rows' scores, arranged so that any cell of the confusion matrix, at any threshold, can be had at once.

use std::sync::Arc;

use super::Tradeoffs;
use crate::data::{Class, Part, Problem};
use crate::error::Result;

use crate::model::{Decision, Metrics, Scores};
use crate::run::Prepared;
use crate::run::validation::OutOfFold;

use crate::solver::Status;

/// One set of rows, with their scores.
pub struct Judged {
    /// Which rows they are, such as "training" or "5 folds".
    pub rows_name: String,
    /// How a fit behind the scores ended, if one did not converge.
    pub failure: Option<Status>,
    pub metrics: Metrics,
    problem: Arc<Problem>,
    is_test: bool,
    /// Of two classes, each one's rows. Of many, each cell's, line by line.
    ranked: Vec<Ranked>,
    class_totals: Vec<f64>,
    /// Of the positive class, or of each of many.
    tradeoffs: Vec<Tradeoffs>,
}

/// Some rows, the highest score first.
#[derive(Clone, Default)]
struct Ranked {
    /// With their indices in their part.
    rows: Vec<(f64, u32)>,
    /// What the rows up to each count for.
    running_weight: Vec<f64>,
}

/// A cell of the confusion matrix.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Outcome {
    pub actual: Class,
    pub predicted: Class,
}

/// One class against the rest, at one threshold, with the rows counted by their weights. A share of no rows is NaN.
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
    pub fn positives(self) -> f64 {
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

    pub fn balanced_accuracy(self) -> f64 {
        self.recall().midpoint(self.specificity())
    }

    pub fn f1(self) -> f64 {
        2.0 * self.true_positives / (self.positives() + self.true_positives + self.false_positives)
    }

    pub fn specificity(self) -> f64 {
        self.true_negatives / self.negatives()
    }

    pub fn false_positive_rate(self) -> f64 {
        self.false_positives / self.negatives()
    }
}

impl Ranked {
    fn sort(&mut self, part: &Part) {
        self.rows.sort_by(|a, b| b.0.total_cmp(&a.0));
        let add = |sum: &mut f64, row: &(f64, u32)| {
            *sum += part.weight(row.1 as usize);
            Some(*sum)
        };
        self.running_weight = self.rows.iter().scan(0.0, add).collect();
    }

    fn weight_before(&self, place: usize) -> f64 {
        place.checked_sub(1).map_or(0.0, |last| self.running_weight[last])
    }
}

impl Judged {
    pub fn new(name: impl Into<String>, problem: &Arc<Problem>, is_test: bool, scores: &Scores) -> Self {
        let part = problem.test.as_ref().filter(|_| is_test).unwrap_or(&problem.train);
        let classes = &problem.classes;
        let cells_in_line = if classes.are_many() { classes.len() } else { 1 };
        let mut ranked = vec![Ranked::default(); classes.len() * cells_in_line];
        for (index, class) in part.class.iter().enumerate() {
            let cell = class.index() * cells_in_line + scores.predicted(index).index() % cells_in_line;
            ranked[cell].rows.push((scores.single(index), index as u32));
        }
        ranked.iter_mut().for_each(|ranked| ranked.sort(part));
        let positives = classes.reported();
        Self {
            rows_name: name.into(),
            failure: None,
            metrics: Metrics::new(scores, part.truth()),
            problem: problem.clone(),
            is_test,
            ranked,
            class_totals: part.class_totals(),
            tradeoffs: positives.map(|class| Tradeoffs::new(scores, part, class)).collect(),
        }
    }

    /// Each row scored by a model fitted, to the end, without it.
    pub fn by_folds(prepared: &Arc<Prepared>) -> Result<Self> {
        let OutOfFold { folds, scores, failure, .. } = prepared.out_of_fold()?;
        let decided = prepared.decided();
        let of_svm = decided.platts.iter().flatten().next().copied().filter(|_| !scores.are_of_many());
        let decision = Decision {
            threshold: decided.threshold.clone().ok().flatten().unwrap_or(0.0),
            platt: scores.decision.platt.or(of_svm),
        };
        Ok(Self {
            failure: *failure,
            ..Self::new(format!("{folds} folds"), &prepared.problem, false, &scores.clone().under(decision))
        })
    }

    /// Which rows they are, with any failure.
    pub fn name(&self) -> String {
        match self.failure {
            Some(status) => format!("{} ({})", self.rows_name, status.name()),
            None => self.rows_name.clone(),
        }
    }

    pub fn is_held_out(&self) -> bool {
        self.is_test && self.problem.test.is_some()
    }

    pub fn part(&self) -> &Part {
        self.problem.test.as_ref().filter(|_| self.is_test).unwrap_or(&self.problem.train)
    }

    /// Of two classes, always the positive one's.
    pub fn tradeoffs(&self, class: Class) -> &Tradeoffs {
        &self.tradeoffs[class.index() % self.tradeoffs.len()]
    }

    /// Where a cell's rows are. Only two classes have a threshold.
    fn cell(&self, outcome: Outcome, threshold: f64) -> (&Ranked, std::ops::Range<usize>) {
        let classes = &self.problem.classes;
        if classes.are_many() {
            let cell = &self.ranked[outcome.actual.index() * classes.len() + outcome.predicted.index()];
            return (cell, 0..cell.rows.len());
        }
        let class = &self.ranked[outcome.actual.index()];
        let called_positive = class.rows.partition_point(|row| row.0 >= threshold);
        (class, if outcome.predicted.is_positive() { 0..called_positive } else { called_positive..class.rows.len() })
    }

    /// The rows in one cell of the confusion matrix, highest score first.
    pub fn rows(&self, outcome: Outcome, threshold: f64) -> &[(f64, u32)] {
        let (ranked, places) = self.cell(outcome, threshold);
        &ranked.rows[places]
    }

    /// What those rows count for.
    pub fn total(&self, outcome: Outcome, threshold: f64) -> f64 {
        let (ranked, places) = self.cell(outcome, threshold);
        ranked.weight_before(places.end) - ranked.weight_before(places.start)
    }

    /// With `class` as the positive one, and all the others negative.
    pub fn confusion(&self, class: Class, threshold: f64) -> Confusion {
        let total = |actual, predicted| self.total(Outcome { actual, predicted }, threshold);
        let others = || self.problem.classes.iter().filter(|&other| other != class);
        let false_positives = others().map(|other| total(other, class)).sum::<f64>() + 0.0;
        Confusion {
            true_positives: total(class, class),
            false_negatives: others().map(|other| total(class, other)).sum::<f64>() + 0.0,
            false_positives,
            true_negatives: others().map(|other| self.class_totals[other.index()]).sum::<f64>() - false_positives,
        }
    }

    /// The two classes that are taken for each other most, as the fuller of their two cells; and what both count for.
    pub fn most_confused(&self) -> Option<(Outcome, f64)> {
        let of_pair = |[a, b]: [Class; 2]| {
            let cells = [(a, b), (b, a)].map(|(actual, predicted)| Outcome { actual, predicted });
            let totals = cells.map(|cell| self.total(cell, 0.0));
            (cells[usize::from(totals[1] > totals[0])], totals[0] + totals[1])
        };
        crate::numeric::largest(self.problem.classes.pairs().map(of_pair), 1, |pair| pair.1)
            .pop()
            .filter(|pair| pair.1 > 0.0)
    }
}
