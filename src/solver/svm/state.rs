//! Everything that decides SMO's next step, and the choice of blocks and of rows to shrink.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::dual::{Dual, Kind};
use super::standing::Standing;
use crate::kernel::Term;
use crate::numeric::{Threads, scan};
use crate::solver::Status;

/// A problem of up to this many rows is one block: textbook SMO, with every figure exact at every step.
pub const ONE_BLOCK: usize = 2048;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SmoState {
    pub(super) alpha: Vec<f64>,
    /// Each row's F when the block began; a shrunk row's is older still.
    pub(super) implied: Vec<f64>,
    pub(super) block: Block,
    /// Whether the block always holds every row.
    pub(super) one_block: bool,
    /// The rows not shrunk, ascending.
    pub(super) active: Arc<[u32]>,
    pub(super) shrunk: Vec<Arc<Shrunk>>,
    pub(super) dual: f64,
    pub(super) alpha_sum: f64,
    /// Free and bounded support vectors.
    pub(super) counts: [u32; 2],
    /// The KKT violation over the active rows when the block began.
    pub(super) violation: f64,
    pub(super) blocks: u64,
    /// Whether kernel values are computed in single precision.
    pub(super) single: bool,
    /// How often F was recomputed and showed that convergence had only been rounding error.
    pub(super) false_dawns: u32,
    pub(super) ending: Option<Status>,
}

/// The rows that pairs are now drawn from.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Block {
    /// Oldest first.
    pub rows: Vec<u32>,
    /// Their F, kept up to date, and padded for the scans.
    pub implied: Vec<f64>,
    pub alpha_at_start: Vec<f64>,
    /// The violation at which to move on to another block.
    pub target: f64,
    pub steps: u64,
}

/// Rows set aside together, and what the other rows' α were then.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Shrunk {
    pub rows: Vec<u32>,
    pub others: Arc<[u32]>,
    pub alpha_then: Vec<f64>,
}

fn changes(dual: &Dual, alpha: &[f64], rows: &[u32], then: &[f64]) -> Vec<Term> {
    let term = |(&row, then): (&u32, &f64)| Term { row, weight: dual.y[row as usize] * (alpha[row as usize] - then) };
    rows.iter().zip(then).map(term).filter(|term| term.weight != 0.0).collect()
}

impl SmoState {
    pub fn bytes(&self) -> usize {
        20 * (self.alpha.len() + self.block.rows.len())
    }

    pub fn alpha(&self) -> &[f64] {
        &self.alpha
    }

    /// Whether a state from a file can be indexed safely.
    pub(super) fn fits(&self, m: usize) -> bool {
        let within = |rows: &[u32]| rows.iter().all(|&row| (row as usize) < m);
        let Block { rows, implied, alpha_at_start, .. } = &self.block;
        [self.alpha.len(), self.implied.len()] == [m, m]
            && within(&self.active)
            && within(rows)
            && (!self.one_block || rows.len() == m)
            && [alpha_at_start.len(), implied.len()] == [rows.len(), rows.len().next_multiple_of(scan::PADDING)]
            && self.shrunk.iter().all(|shrunk| within(&shrunk.rows) && within(&shrunk.others))
    }

    /// Whether every row's F is known.
    pub(super) fn is_up_to_date(&self) -> bool {
        self.one_block || self.block.steps == 0 && self.shrunk.is_empty()
    }

    /// The changes in α·y since the block began.
    pub(super) fn pending(&self, dual: &Dual) -> Vec<Term> {
        changes(dual, &self.alpha, &self.block.rows, &self.block.alpha_at_start)
    }

    /// For each group of shrunk rows, the changes in α·y that it has missed.
    pub(super) fn missed<'a>(&'a self, dual: &'a Dual) -> impl Iterator<Item = (&'a [u32], Vec<Term>)> {
        self.shrunk
            .iter()
            .map(|shrunk| (&shrunk.rows[..], changes(dual, &self.alpha, &shrunk.others, &shrunk.alpha_then)))
    }

    /// Every row's F now, worked out on a copy.
    pub(super) fn implied_now(&self, dual: &Dual, threads: &Threads) -> Vec<f64> {
        if self.one_block {
            return self.block.implied.clone();
        }
        let mut implied = self.implied.clone();
        for (rows, terms) in self.missed(dual).chain([(&self.active[..], self.pending(dual))]) {
            let sums = dual.fitted.sums(&dual.embedded, &terms, &dual.embedded, rows, threads);
            rows.iter().zip(sums).for_each(|(&row, sum)| implied[row as usize] -= sum);
        }
        implied
    }

    /// Sets aside rows at a bound that no pair could now move, if they are enough to be worth repacking for.
    pub(super) fn shrink(&mut self, standing: &mut Standing) {
        if 4 * standing.settled().filter(|&is_settled| is_settled).count() >= self.active.len() {
            let (mut rows, mut others) = (Vec::new(), Vec::new());
            for (&row, is_settled) in self.active.iter().zip(standing.settled()) {
                if is_settled { &mut rows } else { &mut others }.push(row);
            }
            let alpha_then = others.iter().map(|&row| self.alpha[row as usize]).collect();
            self.active = others.into();
            self.shrunk.push(Arc::new(Shrunk { rows, others: self.active.clone(), alpha_then }));
            standing.drop_settled();
        }
    }

    /// The last block's newest free rows, to five eighths of the size, and then the worst violators on either side.
    pub(super) fn next_rows(&self, dual: &Dual, standing: &mut Standing, size: usize) -> Vec<u32> {
        if self.active.len() <= size {
            return self.active.to_vec();
        }
        let is_free = |row: &u32| dual.kind(*row as usize, self.alpha[*row as usize]) == Kind::Free;
        let mut rows: Vec<u32> = self.block.rows.iter().copied().rev().filter(is_free).take(size * 5 / 8).collect();
        rows.reverse();
        rows.iter().filter_map(|row| self.active.binary_search(row).ok()).for_each(|place| standing.take(place));
        for side in 0..2 {
            for place in standing.worst(side, (size - rows.len()) / (2 - side), &self.active) {
                standing.take(place);
                rows.push(self.active[place]);
            }
        }
        rows
    }

    pub(super) fn open_block(&mut self, rows: Vec<u32>, target: f64) {
        let gather = |values: &[f64]| rows.iter().map(|&row| values[row as usize]).collect::<Vec<_>>();
        let (mut implied, alpha_at_start) = (gather(&self.implied), gather(&self.alpha));
        implied.resize(rows.len().next_multiple_of(scan::PADDING), 0.0);
        self.block = Block { rows, implied, alpha_at_start, target, steps: 0 };
        self.blocks += 1;
    }
}
