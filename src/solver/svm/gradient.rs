//! The outer level of SMO: bringing every row's F up to date, in one batch.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::dual::{Dual, Kind};
use super::state::SmoState;
use crate::data::Matrix;
use crate::kernel::{PackedRows, RowCache, Term};
use crate::numeric::Threads;
use crate::numeric::lanes::Real;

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
pub struct Updater {
    cache_bytes: usize,
    single: Kept<f32>,
    double: Kept<f64>,
    /// For a linear kernel on wide sparse rows, a row for each feature.
    by_feature: Option<Matrix>,
}

/// Σ weight·K(term, x) for each of `rows`, keeping nothing.
fn plain_sums(dual: &Dual, terms: &[Term], rows: &[u32], single: bool, threads: &Threads) -> Vec<f64> {
    let (fitted, embedded) = (&dual.fitted, &dual.embedded);
    if single {
        fitted.sums_in::<f32>(embedded, terms, embedded, rows, threads)
    } else {
        fitted.sums_in::<f64>(embedded, terms, embedded, rows, threads)
    }
}

impl<T: Real> Kept<T> {
    /// Σ weight·K(term, x) for each active row. `None` if `bytes` is too little to be of use.
    fn sums(
        &mut self,
        dual: &Dual,
        state: &SmoState,
        terms: &[Term],
        bytes: usize,
        threads: &Threads,
    ) -> Option<Vec<f64>> {
        let (fitted, embedded, cache) = (&dual.fitted, &dual.embedded, &mut self.cache);
        self.packed.take_if(|(rows, _)| !Arc::ptr_eq(rows, &state.active));
        let room = bytes
            .checked_sub(PackedRows::<T>::bytes(embedded, state.active.len()).saturating_sub(FREE_PACKED_BYTES))?;
        let (_, packed) = self.packed.get_or_insert_with(|| {
            let packed = PackedRows::new(fitted, embedded, embedded, &state.active, threads);
            cache.reset(packed.row_bytes(), room);
            (state.active.clone(), packed)
        });
        let block: FxHashSet<u32> = state.block.rows.iter().copied().collect();
        let left = std::mem::replace(&mut self.last_block, state.block.rows.clone());
        // About half of a block is new, and the rest is cached already.
        let incoming = block.len() / 2;
        left.into_iter().filter(|row| !block.contains(row)).for_each(|row| cache.release_unless_roomy(row, incoming));

        let is_free = |row: u32| dual.kind(row as usize, state.alpha[row as usize]) == Kind::Free;
        let sums = packed.sums(fitted, (embedded, terms), embedded, (cache, &is_free), threads);
        terms.iter().filter(|term| !is_free(term.row)).for_each(|term| cache.release(term.row));
        Some(sums)
    }
}

impl Updater {
    pub fn new(cache_bytes: usize) -> Self {
        Self { cache_bytes, ..Self::default() }
    }

    /// Gives back the memory that was kept.
    pub fn clear(&mut self) {
        *self = Self::new(self.cache_bytes);
    }

    /// Applies the block's changes to the active rows.
    pub fn apply_block(&mut self, dual: &Dual, state: &mut SmoState, threads: &Threads) {
        let mut terms = state.pending(dual);
        // This mixes the cached rows with the new ones, so that fetching and computing overlap.
        terms.sort_unstable_by_key(|term| term.row.reverse_bits());
        let sums = if dual.fitted.is_linear() {
            self.sums_by_feature(dual, &terms, &state.active, threads)
        } else if state.single {
            self.single.sums(dual, state, &terms, self.cache_bytes, threads)
        } else {
            self.single = Kept::default();
            self.double.sums(dual, state, &terms, self.cache_bytes, threads)
        };
        let sums = sums.unwrap_or_else(|| plain_sums(dual, &terms, &state.active, state.single, threads));
        state.active.iter().zip(sums).for_each(|(&row, sum)| state.implied[row as usize] -= sum);
        state.block.alpha_at_start = state.block.rows.iter().map(|&row| state.alpha[row as usize]).collect();
    }

    fn sums_by_feature(&mut self, dual: &Dual, terms: &[Term], rows: &[u32], threads: &Threads) -> Option<Vec<f64>> {
        let Matrix::Sparse(sparse) = &**dual.embedded.x.matrix().filter(|matrix| matrix.width() > WIDE)? else {
            return None;
        };
        let by_feature = self.by_feature.get_or_insert_with(|| Matrix::Sparse(sparse.transposed()));
        let all = by_feature.transposed_times(&dual.fitted.combined(&dual.embedded, terms)?, threads);
        Some(rows.iter().map(|&row| all[row as usize] * dual.embedded.factor(row as usize)).collect())
    }

    /// Makes every row active again, with what it has missed.
    pub fn unshrink(&mut self, dual: &Dual, state: &mut SmoState, threads: &Threads) {
        (self.single.packed, self.double.packed) = (None, None);
        let mut implied = std::mem::take(&mut state.implied);
        for (rows, terms) in state.missed(dual) {
            let sums = plain_sums(dual, &terms, rows, state.single, threads);
            rows.iter().zip(sums).for_each(|(&row, sum)| implied[row as usize] -= sum);
        }
        (state.implied, state.active, state.shrunk) = (implied, dual.all_rows().into(), Vec::new());
    }
}
