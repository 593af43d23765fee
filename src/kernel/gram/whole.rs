//! The whole kernel matrix of a few rows under a costly kernel, computed once for every fit on any part of them.
//!
//! Whether there is one depends on the data alone. Only its lower triangle is computed and kept.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use super::embedded::EmbeddedRows;
use super::fitted::FittedKernel;
use super::packed_rows::PackedRows;
use crate::numeric::Threads;

/// Five folds of so many rows each train in one block. Their triangle takes 25 MiB.
const MOST_ROWS: usize = 2560;
const BAND: usize = 16;

pub struct WholeMatrix {
    embedded: EmbeddedRows,
    packed: OnceLock<PackedRows<f64>>,
    /// Each has a line for each of its rows, as far as its last row's column.
    bands: Vec<OnceLock<Vec<f64>>>,
    /// How many bands some thread has set out to compute.
    claimed: AtomicUsize,
}

/// Rows that are among a matrix's.
#[derive(Debug, Clone)]
pub struct WholeRows {
    pub(super) matrix: Arc<WholeMatrix>,
    /// Where each stands there.
    pub(super) places: Arc<[u32]>,
}

impl std::fmt::Debug for WholeMatrix {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} bands", self.bands.len())
    }
}

impl WholeRows {
    /// Nothing is computed yet. `None` if the rows are too many, or their kernel is cheap.
    pub(super) fn of(fitted: &FittedKernel, embedded: &EmbeddedRows) -> Option<Self> {
        let rows = Some(embedded.x.rows()).filter(|&rows| rows <= MOST_ROWS && fitted.mismatches().is_some())?;
        let bands = vec![OnceLock::new(); rows.div_ceil(BAND)];
        let matrix = WholeMatrix { embedded: embedded.clone(), packed: OnceLock::new(), bands, claimed: 0.into() };
        Some(Self { matrix: Arc::new(matrix), places: (0..rows as u32).collect() })
    }

    /// K between row `i` of these and row `j` of `others`, if it is kept.
    #[inline]
    pub(super) fn value(&self, i: usize, others: &Self, j: usize) -> Option<f64> {
        Arc::ptr_eq(&self.matrix, &others.matrix).then_some(())?;
        let [i, j] = [self.places[i] as usize, others.places[j] as usize];
        let [row, column] = [i.max(j), i.min(j)];
        let band = self.matrix.bands[row / BAND].get()?;
        Some(band[row % BAND * (row / BAND + 1) * BAND + column])
    }
}

impl EmbeddedRows {
    /// The matrix that has the values between these rows and `others`.
    pub(super) fn whole_with(&self, others: &Self) -> Option<&WholeMatrix> {
        let own = self.whole.as_ref()?;
        Arc::ptr_eq(&own.matrix, &others.whole.as_ref()?.matrix).then_some(&own.matrix)
    }
}

impl WholeMatrix {
    /// Computes what is missing. Threads that call it at once share the work.
    pub(super) fn complete(&self, fitted: &FittedKernel, threads: &Threads) {
        let missing = || (0..self.bands.len()).filter(|&band| self.bands[band].get().is_none());
        threads.map(missing(), |_| {
            // The longest bands go first, so that the threads end together.
            let claimed = self.claimed.fetch_add(1, Ordering::Relaxed);
            self.bands.len().checked_sub(claimed + 1).into_iter().for_each(|band| self.compute(fitted, band));
        });
        // Another thread is at work on these, or was called off.
        missing().for_each(|band| self.compute(fitted, band));
    }

    fn compute(&self, fitted: &FittedKernel, band: usize) {
        let embedded = &self.embedded;
        let all: Vec<u32> = (0..embedded.x.rows() as u32).collect();
        let packed = self.packed.get_or_init(|| PackedRows::new(fitted, embedded, embedded, &all, &Threads::ONE));
        self.bands[band].get_or_init(|| {
            let rows = &all[band * BAND..all.len().min((band + 1) * BAND)];
            let columns = (band + 1) * BAND;
            let mut lines = vec![0.0; rows.len() * all.len()];
            let needed = |_| columns.min(all.len());
            packed.fill_columns(fitted, (embedded, rows), embedded, (&mut lines, 0, &needed), &Threads::ONE);
            let cut =
                |line: &[f64]| line.iter().copied().chain(std::iter::repeat(0.0)).take(columns).collect::<Vec<_>>();
            lines.chunks(all.len()).flat_map(cut).collect()
        });
    }
}
