//! Where a step gets its kernel values from.

use crate::kernel::{BlockGram, Gram, LazyGram};
use crate::numeric::lanes::Real;
use crate::numeric::tile::TILE_ROWS;

/// A block's kernel matrix, line by line. Rows are known by their places in the block.
pub trait Lines {
    type Value: Real;

    /// Sees that a row's line is there. `promise` rates the rows by how soon they may be wanted too.
    fn fetch(&mut self, _gram: &Gram, _row: usize, _promise: impl Fn(usize) -> f64) {}

    fn line(&self, row: usize) -> &[Self::Value];
}

impl<T: Real> Lines for BlockGram<T> {
    type Value = T;

    fn line(&self, row: usize) -> &[T] {
        self.line(row)
    }
}

impl Lines for LazyGram {
    type Value = f64;

    /// A tile of lines costs no more than one, so the most promising rows come along.
    fn fetch(&mut self, gram: &Gram, row: usize, promise: impl Fn(usize) -> f64) {
        if self.has(row) {
            return;
        }
        let mut best = [(f64::NEG_INFINITY, row); TILE_ROWS - 1];
        for other in 0..gram.diagonal().len() {
            if promise(other) > best[0].0 && other != row && !self.has(other) {
                best[0] = (promise(other), other);
                best.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            }
        }
        let others = best.into_iter().map(|(_, other)| other).filter(|&other| other != row);
        self.add(gram, &others.chain([row]).map(|row| row as u32).collect::<Vec<_>>());
    }

    fn line(&self, row: usize) -> &[f64] {
        self.line(row)
    }
}
