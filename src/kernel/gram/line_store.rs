//! Kernel values among one set of rows, or the inner products behind them, kept for all the fits on parts of it.
//!
//! Values serve every C, and products every γ and degree too. What is kept has the same bits as what is computed, so it
//! changes no result.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use memmap2::MmapMut;
use ndarray::{ArrayView2, ArrayViewMut2};
use pulp::bytemuck::{cast_slice, cast_slice_mut};

use super::budget::{Budget, Loan};
use super::embedded::EmbeddedRows;
use super::fitted::FittedKernel;
use super::packed_chunk::Output;
use super::packed_rows::PackedRows;
use crate::numeric::lanes::Real;
use crate::numeric::{Threads, pages};

/// Lines are computed, and their memory taken, in batches of about this size.
const BATCH_BYTES: usize = 8 << 20;

/// The bytes that memory delivers at a time, and the bytes that it could deliver while one value is picked from them.
const CACHE_LINE: usize = 64;
const PICKING_BYTES: usize = 4;

/// The values that memory could deliver while an inner product is turned into a kernel value.
const OUTER_VALUES: usize = 2;

/// Lines are kept for narrow matrices once doing without has cost this many times what all the lines would.
const BREAK_EVEN: f64 = 0.5;
/// A spectrum's sums never read lines, so its matrices alone must pay for them.
const SPECTRUM_BREAK_EVEN: f64 = 1.5;

/// A line is one row's, with all rows.
#[derive(Debug)]
pub struct LineStore {
    pub(super) fitted: Arc<FittedKernel>,
    embedded: EmbeddedRows,
    pub(super) holds: Output,
    single: Lines<f32>,
    double: Lines<f64>,
    loan: Loan,
    /// How many values of square matrices were computed for want of lines.
    missed: AtomicUsize,
}

/// Rows that are among a store's.
#[derive(Debug, Clone)]
pub struct StoredRows {
    pub(super) store: Arc<LineStore>,
    /// Where each stands there.
    pub(super) places: Arc<[u32]>,
}

/// The lines in one precision.
struct Lines<T> {
    lines: Vec<Line>,
    /// All the rows. `None` if there was no room.
    packed: OnceLock<Option<PackedRows<T>>>,
}

#[derive(Default)]
struct Line {
    /// Whether some thread has set out to compute it.
    is_claimed: AtomicBool,
    /// Its batch, and its place in that.
    kept: OnceLock<(Arc<MmapMut>, usize)>,
}

/// Lines that a thread has claimed. Any that it leaves empty, for want of room or when called off, are freed for another.
struct Claim<'a> {
    lines: &'a [Line],
    places: &'a [u32],
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        for line in self.places.iter().map(|&place| &self.lines[place as usize]) {
            line.is_claimed.store(line.kept.get().is_some(), Ordering::Relaxed);
        }
    }
}

impl<T> std::fmt::Debug for Lines<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} lines", self.lines.iter().filter(|line| line.kept.get().is_some()).count())
    }
}

impl<T> Lines<T> {
    fn new(rows: usize) -> Self {
        Self { lines: std::iter::repeat_with(Line::default).take(rows).collect(), packed: OnceLock::new() }
    }
}

fn is_single<T>() -> bool {
    size_of::<T>() == size_of::<f32>()
}

impl LineStore {
    pub fn new(fitted: Arc<FittedKernel>, embedded: EmbeddedRows, holds: Output, budget: Arc<Budget>) -> Self {
        let rows = embedded.x.rows();
        let loan = Loan::new(budget);
        Self { fitted, embedded, holds, single: Lines::new(rows), double: Lines::new(rows), loan, missed: 0.into() }
    }

    fn len(&self) -> usize {
        self.single.lines.len()
    }

    fn lines<T>(&self) -> &[Line] {
        if is_single::<T>() { &self.single.lines } else { &self.double.lines }
    }

    fn all_rows(&self) -> Vec<u32> {
        (0..self.len() as u32).collect()
    }

    /// Computes the missing lines of `places` while there is room. Threads that want the same ones share the work.
    fn fill<T: Real>(&self, lines: &Lines<T>, places: impl Iterator<Item = u32>, threads: &Threads) {
        let Self { fitted, embedded, .. } = self;
        let pack = || {
            let has_room = self.loan.take(PackedRows::<T>::bytes(embedded, self.len()));
            has_room.then(|| PackedRows::new(fitted, embedded, embedded, &self.all_rows(), threads).giving(self.holds))
        };
        if fitted.spectrum_of(embedded).is_none() && lines.packed.get_or_init(pack).is_none() {
            return;
        }
        let line_bytes = self.len() * size_of::<T>();
        let mut claimed = places.filter(|&place| !lines.lines[place as usize].is_claimed.swap(true, Ordering::Relaxed));
        loop {
            let room = BATCH_BYTES.max(line_bytes).min(self.loan.room());
            let batch: Vec<u32> = claimed.by_ref().take(room / line_bytes).collect();
            let _claim = Claim { lines: &lines.lines, places: &batch };
            if batch.is_empty() || self.keep_batch(lines, &batch, threads).is_none() {
                return;
            }
        }
    }

    fn keep_batch<T: Real>(&self, lines: &Lines<T>, batch: &[u32], threads: &Threads) -> Option<()> {
        let Self { fitted, embedded, .. } = self;
        let bytes = batch.len() * self.len() * size_of::<T>();
        let mut memory = self.loan.take(bytes).then(|| pages::anonymous(bytes))??;
        let out: &mut [T] = cast_slice_mut(&mut memory);
        if let Some(Some(packed)) = lines.packed.get() {
            packed.fill_columns(fitted, (embedded, batch), embedded, (out, 0, &|_| self.len()), threads);
        } else if let Some((spectrum, sequences)) = fitted.spectrum_of(embedded) {
            // `fill` builds an index of its columns. The batch is the cheaper side to index, so compute the transpose.
            let mut transpose = vec![T::default(); out.len()];
            let store = |line: &mut [T], row: usize, place: usize, product| {
                line[place] = T::of(embedded.normalised(batch[place], row as u32, product));
            };
            spectrum.fill((sequences, &self.all_rows(), batch), (&mut transpose, |_| 0), store, threads);
            let transpose = ArrayView2::from_shape((self.len(), batch.len()), &transpose).ok()?;
            let mut out = ArrayViewMut2::from_shape((batch.len(), self.len()), out).ok()?;
            out.assign(&transpose.t());
        }
        let memory = Arc::new(memory);
        for (index, &place) in batch.iter().enumerate() {
            lines.lines[place as usize].kept.get_or_init(|| (memory.clone(), index));
        }
        Some(())
    }
}

impl StoredRows {
    /// A row's line, if it is kept.
    #[inline(always)]
    pub(super) fn line<T: Real>(&self, row: u32) -> Option<&[T]> {
        let (batch, index) = self.store.lines::<T>()[self.places[row as usize] as usize].kept.get()?;
        Some(&cast_slice(batch)[index * self.store.len()..][..self.store.len()])
    }

    /// Whether reading so many columns of a line takes less time than computing them.
    pub(super) fn is_quicker_for<T>(&self, columns: usize) -> bool {
        let bytes_for_each = (size_of::<T>() * self.store.len() / columns.max(1)).min(CACHE_LINE);
        let outer = if self.store.holds == Output::KernelValues { OUTER_VALUES * size_of::<T>() } else { 0 };
        bytes_for_each + PICKING_BYTES < self.store.embedded.cost_in_bytes::<T>() + outer
    }

    /// Keeps the lines of `rows`, as far as there is room.
    pub(super) fn fill<T>(&self, rows: impl Iterator<Item = u32>, threads: &Threads) {
        let store = &self.store;
        let places = rows.map(|row| self.places[row as usize]);
        if is_single::<T>() {
            store.fill(&store.single, places, threads);
        } else {
            store.fill(&store.double, places, threads);
        }
    }

    /// As [`Self::fill`], for a matrix with so many columns. Where those are a small part of each line, lines are kept
    /// only past the [`BREAK_EVEN`] point.
    pub(super) fn fill_for_matrix<T>(&self, rows: &[u32], columns: usize, threads: &Threads) {
        let all = self.store.len();
        let missed = self.store.missed.fetch_add(rows.len() * columns, Ordering::Relaxed);
        let is_spectrum = self.store.fitted.spectrum_of(&self.store.embedded).is_some();
        let break_even = if is_spectrum { SPECTRUM_BREAK_EVEN } else { BREAK_EVEN };
        if 2 * columns >= all || missed as f64 >= break_even * (all * all) as f64 {
            self.fill::<T>(rows.iter().copied(), threads);
        }
    }
}
