//! The kernel matrix of one set of rows. It is never stored: its values are computed when they are asked for.

use std::sync::{Arc, OnceLock};

use super::embedded::EmbeddedRows;
use super::fitted::FittedKernel;
use super::whole::WholeRows;
use crate::data::{Features, twins};
use crate::diagnostic::{say, setting};
use crate::error::{Error, Result};
use crate::kernel::{KernelSpec, Term};
use crate::numeric::Threads;

/// Past this, sums of squares of kernel values overflow.
const LARGEST_VALUE: f64 = 1e140;

pub struct Gram {
    pub fitted: Arc<FittedKernel>,
    pub embedded: EmbeddedRows,
    twins: OnceLock<Vec<Vec<usize>>>,
}

impl Gram {
    /// `block_size` is that of the square blocks that will be asked for, if any will.
    pub fn new(spec: &KernelSpec, x: &Features, block_size: Option<usize>, threads: &Threads) -> Result<Self> {
        let fitted = FittedKernel::fit_for(spec, x, block_size, threads)?;
        let mut embedded = fitted.embed(x, threads);
        embedded.whole = WholeRows::of(&fitted, &embedded);
        if !embedded.diagonal.iter().all(|value| value.abs() < LARGEST_VALUE) {
            return Err(Error::data(say![
                "the kernel's values are too large to compute with. Use ",
                setting!("scale"),
                " standard, or a lower ",
                setting!("degree"),
                " or ",
                setting!("gamma"),
                "."
            ]));
        }
        Ok(Self::of(fitted.into(), embedded))
    }

    pub(super) fn of(fitted: Arc<FittedKernel>, embedded: EmbeddedRows) -> Self {
        Self { fitted, embedded, twins: OnceLock::new() }
    }

    pub fn untiled_if_any_row_is_far(mut self) -> Self {
        self.embedded.is_tiled &= !self.embedded.squares.iter().any(|&square| self.fitted.is_far(square));
        self
    }

    /// K(x, x) for each row.
    pub fn diagonal(&self) -> &[f64] {
        &self.embedded.diagonal
    }

    pub fn all_rows(&self) -> Vec<u32> {
        (0..self.diagonal().len() as u32).collect()
    }

    pub fn is_definite(&self) -> bool {
        self.fitted.kernel_spec.kernel.is_definite()
    }

    /// Σ weight·K(term, x) for each of `rows`, in double precision.
    pub fn sums(&self, terms: &[Term], rows: &[u32], threads: &Threads) -> Vec<f64> {
        self.fitted.sums(&self.embedded, terms, &self.embedded, rows, threads)
    }

    /// K among `rows`, line by line, in double precision.
    pub fn matrix(&self, rows: &[u32], threads: &Threads) -> Vec<f64> {
        self.fitted.matrix(&self.embedded, rows, rows, threads)
    }

    /// Σ weight·φ(term), where the features are explicit.
    pub fn combined(&self, terms: &[Term]) -> Option<Vec<f64>> {
        self.fitted.combined(&self.embedded, terms)
    }

    /// The sets of rows that the kernel cannot tell apart.
    pub fn twins(&self, threads: &Threads) -> &[Vec<usize>] {
        let either_strand = self.fitted.kernel_spec.kernel.ignores_strand();
        self.twins.get_or_init(|| twins::Rows { parts: &[&self.embedded.x], either_strand }.twins(threads))
    }

    /// A lower bound on the rows' radius in feature space: half the distance between two that are far apart.
    pub fn radius(&self, threads: &Threads) -> f64 {
        let (outlier, _) = self.farthest_from(0, threads);
        let (_, squared_distance) = self.farthest_from(outlier, threads);
        squared_distance.max(0.0).sqrt() / 2.0
    }

    /// The row that is farthest from `from` in feature space, and the squared distance to it.
    fn farthest_from(&self, from: usize, threads: &Threads) -> (usize, f64) {
        let diagonal = self.diagonal();
        let values = self.sums(&[Term { row: from as u32, weight: 1.0 }], &self.all_rows(), threads);
        let squared_distance = |(row, value): (usize, f64)| (row, diagonal[from] + diagonal[row] - 2.0 * value);
        values.into_iter().enumerate().map(squared_distance).max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
    }
}
