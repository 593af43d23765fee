//! Which rows make up the next block, and which are shrunk. This changes the route to the optimum, not the optimum.

use std::sync::Arc;

use super::state::{Block, Shrunk, SmoState};
use super::violators::{IndexSet, Violators};
use crate::data::Part;
use crate::kernel::Kernel;
use crate::numeric::scan;
use crate::solver::svm::problem::{AlphaStatus, DualProblem};

/// A problem of up to this many rows is one block: textbook SMO, with every figure exact at every step.
pub const ONE_BLOCK: usize = 2048;

/// A block is left once its violation is this many times less than that of all rows when it began.
const REDUCTION: f64 = 8.0;

/// A block that converges slowly is left after this many steps for each of its rows, for one with fresh violators.
const MOST_STEPS_PER_ROW: u64 = 8;

#[derive(Debug, Clone, Copy)]
pub struct BlockPolicy {
    pub size: usize,
    pub shrinking: bool,
}

impl BlockPolicy {
    pub fn suited_to(train: &Part, kernel: &Kernel) -> Self {
        let size = match train.len() {
            0..=ONE_BLOCK => ONE_BLOCK,
            rows if rows < 40_000 => 512,
            rows if rows < 70_000 => 1024,
            _ => 2048,
        };
        // Shrinking empties the cache, which for wide rows that all fit in it costs more than it saves.
        let is_wide = train.x.matrix().is_some_and(|matrix| matrix.stored() >= 100 * matrix.rows());
        let fits_cache = train.len() <= 16_000;
        let uses_cache = *kernel != Kernel::Linear;
        Self { size, shrinking: !(is_wide && fits_cache && uses_cache) }
    }

    /// Opens the next block, after shrinking if that is due. `goal` is the violation at which the run stops.
    pub fn open_next(self, dual: &DualProblem, state: &mut SmoState, violators: &mut Violators, goal: f64) {
        let shrinking_is_due = self.shrinking
            && !state.one_block
            && state.violation > goal
            && state.blocks_opened % 2 == 1
            && state.active.len() > 2 * self.size;
        if shrinking_is_due {
            shrink(state, violators);
        }
        let target = if state.one_block { goal } else { (state.violation / REDUCTION).max(goal / 2.0) };
        let rows = self.next_rows(dual, state, violators);
        let gather = |values: &[f64]| rows.iter().map(|&row| values[row as usize]).collect::<Vec<_>>();
        let alpha_at_start = gather(&state.alpha);
        let mut gradient = gather(&state.gradient);
        gradient.resize(rows.len().next_multiple_of(scan::PADDING), 0.0);
        state.block = Block { rows, gradient, alpha_at_start, target, steps: 0 };
        state.blocks_opened += 1;
    }

    /// The last block's newest free rows, to five eighths of the size, and then the worst violators on either side.
    fn next_rows(self, dual: &DualProblem, state: &SmoState, violators: &mut Violators) -> Vec<u32> {
        let active = &state.active;
        if active.len() <= self.size {
            return active.to_vec();
        }
        let is_free = |&row: &u32| dual.status(row as usize, state.alpha[row as usize]) == AlphaStatus::Free;
        let newest_first = state.block.rows.iter().copied().rev();
        let mut rows: Vec<u32> = newest_first.filter(is_free).take(self.size * 5 / 8).collect();
        rows.reverse();
        rows.iter().filter_map(|row| active.binary_search(row).ok()).for_each(|place| violators.exclude(place));

        let half_the_rest = (self.size - rows.len()) / 2;
        rows.extend(violators.take_worst(IndexSet::Up, half_the_rest, active));
        let the_rest = self.size - rows.len();
        rows.extend(violators.take_worst(IndexSet::Low, the_rest, active));
        rows
    }
}

/// Whether to move on from the block, whose own violation is `violation`.
pub fn is_finished(state: &SmoState, violation: f64) -> bool {
    let Block { target, steps, rows, .. } = &state.block;
    violation <= *target || !state.one_block && *steps >= MOST_STEPS_PER_ROW * rows.len() as u64
}

/// Sets aside the rows at a bound that no pair could now move, if a quarter are. Fewer are not worth repacking for.
fn shrink(state: &mut SmoState, violators: &mut Violators) {
    let settled = violators.settled().filter(|&is_settled| is_settled).count();
    if 4 * settled < state.active.len() {
        return;
    }
    let mut rows = Vec::new();
    let mut others = Vec::new();
    for (&row, is_settled) in state.active.iter().zip(violators.settled()) {
        if is_settled { rows.push(row) } else { others.push(row) }
    }
    let alpha_then = others.iter().map(|&row| state.alpha[row as usize]).collect();
    state.active = others.into();
    state.shrunk.push(Arc::new(Shrunk { rows, others: state.active.clone(), alpha_then }));
    violators.drop_settled();
}
