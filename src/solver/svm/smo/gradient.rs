//! Bringing every row's gradient up to date after a block, in one batch. This is where a large problem's time goes.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::state::{Precision, SmoState, subtract};
use crate::data::Matrix;
use crate::kernel::{Gram, PackedRows, RowCache, Term};
use crate::numeric::Threads;
use crate::numeric::lanes::Real;
use crate::solver::svm::problem::{AlphaStatus, DualProblem};

/// Past this, the packed copy of the rows counts against the cache's memory.
const FREE_PACKED_BYTES: usize = 32 << 20;

/// A `w` wider than this leaves a core's cache, and is better read in order than wherever each row points.
const WIDE: usize = 1 << 16;

/// The active rows, packed, and the cached kernel rows over them.
#[derive(Default)]
struct Kept<T> {
    packed: Option<(Arc<[u32]>, PackedRows<T>)>,
    cache: RowCache,
    last_block: Vec<u32>,
}

/// What is kept from one batch to the next. None of it changes a result.
#[derive(Default)]
pub struct GradientUpdater {
    cache_bytes: usize,
    single: Kept<f32>,
    double: Kept<f64>,
    /// For a linear kernel on wide sparse rows, a row for each feature.
    by_feature: Option<Matrix>,
}

/// Σ weight·K(term, x) for each of `rows`, keeping nothing.
fn plain_sums(gram: &Gram, terms: &[Term], rows: &[u32], precision: Precision, threads: &Threads) -> Vec<f64> {
    let Gram { fitted, embedded, .. } = gram;
    match precision {
        Precision::Single => fitted.sums_in::<f32>(embedded, terms, embedded, rows, threads),
        Precision::Double => fitted.sums_in::<f64>(embedded, terms, embedded, rows, threads),
    }
}

impl<T: Real> Kept<T> {
    /// Σ weight·K(term, x) for each active row. `None` if `bytes` is too little to be of use.
    fn sums(
        &mut self,
        dual: &DualProblem,
        state: &SmoState,
        terms: &[Term],
        bytes: usize,
        threads: &Threads,
    ) -> Option<Vec<f64>> {
        let Gram { fitted, embedded, .. } = &*dual.gram;
        let cache = &mut self.cache;
        self.packed.take_if(|(rows, _)| !Arc::ptr_eq(rows, &state.active));
        let packed_bytes = PackedRows::<T>::bytes(embedded, state.active.len());
        let room = bytes.checked_sub(packed_bytes.saturating_sub(FREE_PACKED_BYTES))?;
        let (_, packed) = self.packed.get_or_insert_with(|| {
            let packed = PackedRows::new(fitted, embedded, embedded, &state.active, threads);
            cache.reset(packed.row_bytes(), room);
            (state.active.clone(), packed)
        });
        let block: FxHashSet<u32> = state.block.rows.iter().copied().collect();
        let last_block = std::mem::replace(&mut self.last_block, state.block.rows.clone());
        // About half of a block is new, and the rest is cached already.
        let incoming = block.len() / 2;
        for row in last_block.into_iter().filter(|row| !block.contains(row)) {
            cache.release_unless_roomy(row, incoming);
        }

        let is_free = |row: u32| dual.status(row as usize, state.alpha[row as usize]) == AlphaStatus::Free;
        let sums = packed.sums(fitted, (embedded, terms), embedded, (cache, &is_free), threads);
        terms.iter().filter(|term| !is_free(term.row)).for_each(|term| cache.release(term.row));
        Some(sums)
    }
}

impl GradientUpdater {
    pub fn new(cache_bytes: usize) -> Self {
        Self { cache_bytes, ..Self::default() }
    }

    /// Gives back the memory that was kept.
    pub fn clear(&mut self) {
        *self = Self::new(self.cache_bytes);
    }

    /// Applies the block's changes to the active rows.
    pub fn apply_block(&mut self, dual: &DualProblem, state: &mut SmoState, threads: &Threads) {
        let mut terms = state.pending(dual);
        // This mixes the cached rows with the new ones, so that fetching and computing overlap.
        terms.sort_unstable_by_key(|term| term.row.reverse_bits());
        let sums = self
            .sums_from_kept(dual, state, &terms, threads)
            .unwrap_or_else(|| plain_sums(&dual.gram, &terms, &state.active, state.precision, threads));
        subtract(&mut state.gradient, &state.active, sums);
        state.block.alpha_at_start = state.block.rows.iter().map(|&row| state.alpha[row as usize]).collect();
    }

    /// Σ weight·K(term, x) for each active row, where something kept makes that quicker.
    fn sums_from_kept(
        &mut self,
        dual: &DualProblem,
        state: &SmoState,
        terms: &[Term],
        threads: &Threads,
    ) -> Option<Vec<f64>> {
        if dual.gram.fitted.is_linear() {
            return self.sums_by_feature(&dual.gram, terms, &state.active, threads);
        }
        match state.precision {
            Precision::Single => self.single.sums(dual, state, terms, self.cache_bytes, threads),
            Precision::Double => {
                self.single = Kept::default();
                self.double.sums(dual, state, terms, self.cache_bytes, threads)
            }
        }
    }

    fn sums_by_feature(&mut self, gram: &Gram, terms: &[Term], rows: &[u32], threads: &Threads) -> Option<Vec<f64>> {
        let wide = gram.embedded.x.matrix().filter(|matrix| matrix.width() > WIDE)?;
        let Matrix::Sparse(sparse) = &**wide else { return None };
        let by_feature = self.by_feature.get_or_insert_with(|| Matrix::Sparse(sparse.transposed(threads)));
        let all = by_feature.transposed_times(&gram.combined(terms)?, threads);
        Some(rows.iter().map(|&row| all[row as usize] * gram.embedded.factor(row as usize)).collect())
    }

    /// Makes every row active again, with what it has missed.
    pub fn unshrink(&mut self, dual: &DualProblem, state: &mut SmoState, threads: &Threads) {
        self.single.packed = None;
        self.double.packed = None;
        let mut gradient = std::mem::take(&mut state.gradient);
        for (rows, terms) in state.missed(dual) {
            subtract(&mut gradient, rows, plain_sums(&dual.gram, &terms, rows, state.precision, threads));
        }
        state.gradient = gradient;
        state.active = dual.gram.all_rows().into();
        state.shrunk = Vec::new();
    }
}
