//! When to leap: once pair steps have cost about what a leap would. Costs are counted in operations, and never timed.

use serde::{Deserialize, Serialize};

use super::free_rows::MOST_ROWS;
use crate::solver::record::LeapKind;
use crate::solver::svm::SupportCounts;

/// No leap comes before this step, so that a small problem stays textbook SMO.
const FIRST_STEP: u64 = 3000;

/// Pair steps are taken to zigzag once there have been so many for each free row.
const ZIGZAG: f64 = 16.0;

/// The least pair steps between leaps. They bring in the rows that the next leap moves.
const LEAST_GAP: u64 = 100;

/// The iterations that an interior-point leap is expected to take.
const ITERATIONS: f64 = 20.0;

/// The sizes that costs follow from. An operation is one multiply-add in a plain vector loop.
#[derive(Debug, Clone, Copy)]
pub struct Sizes {
    pub rows: usize,
    /// The operations in one kernel value.
    pub per_value: f64,
    /// Whether a sum of kernels costs about as much as one.
    pub is_linear: bool,
    /// How many explicit features there are, if they are few enough for an interior-point leap.
    pub features: Option<usize>,
}

/// What has been spent. Saves hold it under these names.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    steps: u64,
    operations: f64,
    /// Both as they stood at the last leap, taken or dropped.
    steps_then: u64,
    operations_then: f64,
    /// How many leaps in a row were dropped. Each doubles the wait for the next.
    dropped: u32,
    has_tried_interior: bool,
}

impl Sizes {
    /// Of bringing `rows` gradients up to date after `changed` α have moved.
    fn gradient_cost(self, changed: usize, rows: usize) -> f64 {
        self.per_value * if self.is_linear { 3.0 * rows as f64 } else { changed as f64 * rows as f64 }
    }

    fn walk_cost(self, free: usize) -> f64 {
        let size = free.min(MOST_ROWS) as f64;
        // Their kernel values are mostly cached, and the factor runs on several threads.
        (size * size * (size / 3.0 + self.per_value) + self.gradient_cost(size as usize, self.rows)) / 2.0
    }

    /// An iteration takes each row's outer product in tiles, passes over it and solves its equations, and factors.
    fn interior_cost(self, features: usize) -> f64 {
        let n = features as f64;
        let per_row = n * n / 6.0 + 6.0 * n + 200.0;
        ITERATIONS * (self.rows as f64 * per_row + n * n * n / 3.0)
    }
}

impl Schedule {
    /// A step makes two scans of the block, of about four operations a row.
    pub fn count_step(&mut self, block_size: usize) {
        self.steps += 1;
        self.operations += 8.0 * block_size as f64;
    }

    /// A block's kernel matrix, and the batch after it. Most of the rows that moved are taken to be cached.
    pub fn count_block(&mut self, sizes: Sizes, block_size: usize, active: usize) {
        let of_matrix = (block_size * block_size) as f64 * sizes.per_value / 2.0;
        self.operations += of_matrix + sizes.gradient_cost(block_size / 8, active);
    }

    pub fn steps_since_leap(&self) -> u64 {
        self.steps - self.steps_then
    }

    /// Whether there have been many more pair steps than it takes to bring in these support vectors.
    fn is_zigzagging(&self, counts: SupportCounts) -> bool {
        let free = f64::from(counts.free);
        // A leap over only some of the free rows gains much less, so it waits longer.
        let longer = (free / MOST_ROWS as f64).max(1.0).powi(2);
        self.steps as f64 >= f64::from(counts.bounded) + ZIGZAG * free * longer
    }

    pub fn due(&self, sizes: Sizes, counts: SupportCounts) -> Option<LeapKind> {
        let free = counts.free as usize;
        if self.steps < FIRST_STEP || self.steps_since_leap() < LEAST_GAP << self.dropped {
            return None;
        }
        if let Some(features) = sizes.features.filter(|_| !self.has_tried_interior) {
            // At the optimum about as many rows are free as there are features. Far more show a long way to go.
            let is_far = free / 4 > features;
            let cost = sizes.interior_cost(features);
            if self.operations >= if is_far { cost / 10.0 } else { cost } {
                return Some(LeapKind::InteriorPoint);
            }
            // With more free rows than features, their kernel matrix is singular.
            if free > features {
                return None;
            }
        }
        let has_paid = self.operations - self.operations_then >= sizes.walk_cost(free) * f64::from(1 << self.dropped);
        (has_paid && self.is_zigzagging(counts)).then_some(LeapKind::FreeRows)
    }

    pub fn note_leap(&mut self, kind: LeapKind, was_taken: bool) {
        self.steps_then = self.steps;
        self.operations_then = self.operations;
        self.dropped = if was_taken { 0 } else { (self.dropped + 1).min(20) };
        self.has_tried_interior |= kind == LeapKind::InteriorPoint;
    }
}
