//! Everything that decides SMO's next step.

use std::sync::Arc;

use crate::kernel::Term;
use crate::numeric::{Threads, scan};
use crate::solver::record::Status;
use crate::solver::svm::leap::Schedule;
use crate::solver::svm::problem::{DualProblem, SupportCounts};

#[derive(Debug, Clone, PartialEq)]
pub struct SmoState {
    pub(super) alpha: Vec<f64>,
    /// Each row's −y∇f when the block began. A shrunk row's is older still.
    pub(super) gradient: Vec<f64>,
    pub block: Block,
    /// Whether the block always holds every row.
    pub(super) one_block: bool,
    /// The rows not shrunk, ascending.
    pub(super) active: Arc<[u32]>,
    pub(super) shrunk: Vec<Arc<Shrunk>>,
    /// D(α).
    pub(super) objective: f64,
    pub(super) alpha_sum: f64,
    pub(super) counts: SupportCounts,
    /// m(α) − M(α) over the active rows when the block began.
    pub(super) violation: f64,
    pub(super) blocks_opened: u64,
    pub(super) precision: Precision,
    /// How often a fresh gradient showed that convergence, or a leap's gain, had only been rounding error.
    pub(super) false_convergences: u32,
    pub(super) schedule: Schedule,
    pub(super) ending: Option<Status>,
}

/// The precision of kernel values. The gradient is always kept in double.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    Single,
    Double,
}

/// The rows that pairs are now drawn from.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Block {
    /// Oldest first.
    pub rows: Vec<u32>,
    /// Their −y∇f, kept up to date, and padded for the scans.
    pub gradient: Vec<f64>,
    pub alpha_at_start: Vec<f64>,
    /// The violation at which to move on to another block.
    pub target: f64,
    pub steps: u64,
}

/// Rows set aside together, and what the other rows' α were then.
#[derive(Debug, PartialEq)]
pub struct Shrunk {
    pub rows: Vec<u32>,
    pub others: Arc<[u32]>,
    pub alpha_then: Vec<f64>,
}

impl SmoState {
    /// With its gradient and figures worked out, and no block yet.
    pub(super) fn new(dual: &DualProblem, alpha: Vec<f64>, one_block: bool, threads: &Threads) -> Self {
        let gradient = dual.gradient(&alpha, threads);
        Self::with_gradient(dual, alpha, gradient, one_block)
    }

    pub(super) fn with_gradient(dual: &DualProblem, alpha: Vec<f64>, gradient: Vec<f64>, one_block: bool) -> Self {
        Self {
            objective: dual.objective(&alpha, &gradient),
            alpha_sum: alpha.iter().sum(),
            counts: dual.count_support(&alpha),
            alpha,
            gradient,
            block: Block::default(),
            one_block,
            active: dual.gram.all_rows().into(),
            shrunk: Vec::new(),
            violation: 0.0,
            blocks_opened: 0,
            precision: Precision::Double,
            false_convergences: 0,
            schedule: Schedule::default(),
            ending: None,
        }
    }

    /// Derives the gradient and the running figures from α alone, and goes on in double precision.
    pub(super) fn recompute(&mut self, dual: &DualProblem, threads: &Threads) {
        self.renew(dual, dual.gradient(&self.alpha, threads));
    }

    /// The same, given α's gradient.
    pub(super) fn renew(&mut self, dual: &DualProblem, gradient: Vec<f64>) {
        *self = Self {
            block: std::mem::take(&mut self.block),
            violation: self.violation,
            blocks_opened: self.blocks_opened,
            false_convergences: self.false_convergences,
            schedule: self.schedule,
            ending: self.ending,
            ..Self::with_gradient(dual, std::mem::take(&mut self.alpha), gradient, self.one_block)
        };
    }

    pub fn bytes(&self) -> usize {
        20 * (self.alpha.len() + self.block.rows.len())
    }

    pub fn alpha(&self) -> &[f64] {
        &self.alpha
    }

    /// Whether a state from a file can be indexed safely in a problem of so many rows.
    pub(super) fn fits(&self, rows: usize) -> bool {
        let within = |indices: &[u32]| indices.iter().all(|&row| (row as usize) < rows);
        let block = &self.block;
        self.alpha.len() == rows
            && self.gradient.len() == rows
            && within(&self.active)
            && within(&block.rows)
            && (!self.one_block || block.rows.len() == rows)
            && block.alpha_at_start.len() == block.rows.len()
            && block.gradient.len() == block.rows.len().next_multiple_of(scan::PADDING)
            && self.shrunk.iter().all(|shrunk| within(&shrunk.rows) && within(&shrunk.others))
    }

    /// Whether every row's gradient is known.
    pub fn is_up_to_date(&self) -> bool {
        self.one_block || self.block.steps == 0 && self.shrunk.is_empty()
    }

    /// The changes in α·y since the block began.
    pub(super) fn pending(&self, dual: &DualProblem) -> Vec<Term> {
        self.changes(dual, &self.block.rows, &self.block.alpha_at_start)
    }

    /// For each group of shrunk rows, the changes in α·y that it has missed.
    pub(super) fn missed<'a>(&'a self, dual: &'a DualProblem) -> impl Iterator<Item = (&'a [u32], Vec<Term>)> {
        self.shrunk.iter().map(|shrunk| (&shrunk.rows[..], self.changes(dual, &shrunk.others, &shrunk.alpha_then)))
    }

    fn changes(&self, dual: &DualProblem, rows: &[u32], alpha_then: &[f64]) -> Vec<Term> {
        let change = |row: usize, then: f64| dual.y[row] * (self.alpha[row] - then);
        let terms = rows.iter().zip(alpha_then).map(|(&row, &then)| Term { row, weight: change(row as usize, then) });
        terms.filter(|term| term.weight != 0.0).collect()
    }

    /// Every row's gradient now, worked out on a copy.
    pub fn gradient_now(&self, dual: &DualProblem, threads: &Threads) -> Vec<f64> {
        if self.one_block {
            return self.block.gradient.clone();
        }
        let mut gradient = self.gradient.clone();
        for (rows, terms) in self.missed(dual).chain([(&self.active[..], self.pending(dual))]) {
            subtract(&mut gradient, rows, dual.gram.sums(&terms, rows, threads));
        }
        gradient
    }
}

/// Takes Σ Δαₛyₛ·Kₛₜ, given for each of `rows`, from its gradient.
pub(super) fn subtract(gradient: &mut [f64], rows: &[u32], sums: Vec<f64>) {
    rows.iter().zip(sums).for_each(|(&row, sum)| gradient[row as usize] -= sum);
}
