//! What is kept of each pair's SVM once its solver is gone. Saves hold it under these names.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::data::{Class, Part};
use crate::kernel::Kernel;
use crate::numeric::Threads;
use crate::solver::contract::State;
use crate::solver::record::Status;
use crate::solver::svm::{AlphaStatus, DualSolution, SupportCounts};

/// Each pair's fit, once it has begun, in the order of [`crate::data::class_pairs`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PairFits(pub Vec<Option<Arc<PairFit>>>);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PairFit {
    pub steps: u64,
    /// `None` while it has steps to take.
    pub ending: Option<Status>,
    /// The solver's state, while it has.
    pub(super) state: Option<State>,
    pub support: Vec<PairVector>,
    /// For the rows as given.
    pub bias: f64,
    /// Under the linear kernel on dense rows, where it is small and the solver's own keeps more digits.
    pub w: Option<Vec<f64>>,
    pub dual: f64,
    pub primal: Option<f64>,
    pub violation: f64,
    pub margin: Option<f64>,
    /// The pair's rows, and how many of them are on its wrong side.
    pub rows: u32,
    pub errors: u32,
}

/// A support vector of one pair.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(from = "(u32, f64, f64, bool)", into = "(u32, f64, f64, bool)")]
pub struct PairVector {
    /// Its place among all the training rows.
    pub index: u32,
    pub alpha: f64,
    /// y·f(x).
    pub margin: f64,
    pub is_bounded: bool,
}

/// A training row's part in all its pairs.
#[derive(Debug, Clone, Copy)]
pub struct RowSupport {
    /// The highest in any pair.
    pub status: AlphaStatus,
    /// In how many it is a support vector, the sum of its α there, and its least y·f.
    pub pairs: u8,
    pub alpha: f64,
    pub margin: f64,
}

impl RowSupport {
    pub const NONE: Self = Self { status: AlphaStatus::Zero, pairs: 0, alpha: 0.0, margin: f64::INFINITY };

    pub(super) fn with(self, vector: &PairVector) -> Self {
        Self {
            status: self.status.max(vector.status()),
            pairs: self.pairs.saturating_add(1),
            alpha: self.alpha + vector.alpha,
            margin: self.margin.min(vector.margin),
        }
    }
}

impl From<(u32, f64, f64, bool)> for PairVector {
    fn from((index, alpha, margin, is_bounded): (u32, f64, f64, bool)) -> Self {
        Self { index, alpha, margin, is_bounded }
    }
}

impl From<PairVector> for (u32, f64, f64, bool) {
    fn from(vector: PairVector) -> Self {
        (vector.index, vector.alpha, vector.margin, vector.is_bounded)
    }
}

impl PairVector {
    pub fn status(self) -> AlphaStatus {
        if self.is_bounded { AlphaStatus::Bounded } else { AlphaStatus::Free }
    }
}

impl PairFit {
    /// `train` are the pair's rows, and `indices` their places among all.
    pub(super) fn of(duals: &DualSolution, train: &Part, indices: &[u32], threads: &Threads) -> Self {
        let margins = duals.margins(threads);
        let gram = &duals.dual.gram;
        let w = (gram.fitted.kernel_spec.kernel == Kernel::Linear).then(|| gram.combined(&duals.terms())).flatten();
        let offset = gram.fitted.shift().zip(w.as_ref()).map_or(0.0, |(shift, w)| shift.dot(&ndarray::aview1(w)));
        let vector = |row: usize| PairVector {
            index: indices[row],
            alpha: duals.alpha[row],
            margin: duals.dual.y[row] * margins.scores[row],
            is_bounded: duals.status(row) == AlphaStatus::Bounded,
        };
        let errors =
            margins.scores.iter().zip(&train.class).filter(|&(&score, &class)| Class::of_score(score) != class);
        Self {
            support: (0..train.len()).filter(|&row| duals.alpha[row] > 0.0).map(vector).collect(),
            bias: margins.bias - offset,
            w: w.filter(|_| train.x.is_dense()),
            dual: margins.dual,
            primal: margins.primal,
            violation: margins.violation,
            margin: margins.margin(),
            rows: train.len() as u32,
            errors: errors.count() as u32,
            ..Self::default()
        }
    }

    pub fn vector_at(&self, index: usize) -> Option<&PairVector> {
        self.support.binary_search_by_key(&(index as u32), |vector| vector.index).ok().map(|place| &self.support[place])
    }

    pub fn counts(&self) -> SupportCounts {
        let bounded = self.support.iter().filter(|vector| vector.is_bounded).count() as u32;
        SupportCounts { free: self.support.len() as u32 - bounded, bounded }
    }

    /// How it has ended, where a pair may take `max_steps`.
    pub fn status(&self, max_steps: u64) -> Option<Status> {
        self.ending.or((self.steps >= max_steps).then_some(Status::MaxSteps))
    }

    fn bytes(&self) -> usize {
        let of_state = self.state.as_ref().map_or(0, State::bytes);
        size_of::<Self>() + size_of_val(&self.support[..]) + 8 * self.w.as_ref().map_or(0, Vec::len) + of_state
    }
}

impl PairFits {
    pub fn begun(&self) -> impl Iterator<Item = &PairFit> + Clone {
        self.0.iter().flatten().map(Arc::as_ref)
    }

    pub fn bytes(&self) -> usize {
        8 * self.0.len() + self.begun().map(PairFit::bytes).sum::<usize>()
    }
}
