//! The outer level of SMO: bringing every row's F up to date, in one batch.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::dual::{Dual, Kind};
use super::state::SmoState;
use crate::kernel::{Panel, RowCache, Term};
use crate::numeric::Threads;

enum Packed {
    Single(Panel<f32>),
    Double(Panel<f64>),
}

/// The active rows, packed, and the cached kernel rows over them. Nothing here changes a result.
pub struct Updater {
    packed: Option<(Arc<[u32]>, Packed)>,
    cache: RowCache,
    last_block: Vec<u32>,
}

impl Packed {
    fn new(dual: &Dual, rows: &[u32], single: bool, threads: &Threads) -> Self {
        let (space, points) = (&dual.space, &dual.points);
        if single {
            Self::Single(Panel::new(space, points, points, rows, threads))
        } else {
            Self::Double(Panel::new(space, points, points, rows, threads))
        }
    }

    fn row_bytes(&self) -> usize {
        match self {
            Self::Single(panel) => panel.row_bytes(),
            Self::Double(panel) => panel.row_bytes(),
        }
    }

    fn sums(
        &self,
        dual: &Dual,
        terms: &[Term],
        cache: (&mut RowCache, &dyn Fn(u32) -> bool),
        threads: &Threads,
    ) -> Vec<f64> {
        let (space, points) = (&dual.space, &dual.points);
        match self {
            Self::Single(panel) => panel.sums(space, (points, terms), points, cache, threads),
            Self::Double(panel) => panel.sums(space, (points, terms), points, cache, threads),
        }
    }
}

impl Updater {
    pub fn new(cache_bytes: usize) -> Self {
        Self { packed: None, cache: RowCache::new(cache_bytes), last_block: Vec::new() }
    }

    /// Applies the block's changes to the active rows.
    pub fn apply_block(&mut self, dual: &Dual, state: &mut SmoState, threads: &Threads) {
        let terms = state.pending(dual);
        let sums = if dual.space.is_linear() || terms.is_empty() {
            dual.space.sums(&dual.points, &terms, &dual.points, &state.active, threads)
        } else {
            self.sums_through_cache(dual, state, &terms, threads)
        };
        state.active.iter().zip(sums).for_each(|(&row, sum)| state.implied[row as usize] -= sum);
        state.block.alpha_at_start = state.block.rows.iter().map(|&row| state.alpha[row as usize]).collect();
    }

    fn sums_through_cache(&mut self, dual: &Dual, state: &SmoState, terms: &[Term], threads: &Threads) -> Vec<f64> {
        self.packed.take_if(|(rows, packed)| {
            !Arc::ptr_eq(rows, &state.active) || matches!(packed, Packed::Single(_)) != state.single
        });
        let cache = &mut self.cache;
        let (_, packed) = self.packed.get_or_insert_with(|| {
            let packed = Packed::new(dual, &state.active, state.single, threads);
            cache.reset(packed.row_bytes());
            (state.active.clone(), packed)
        });
        let block: FxHashSet<u32> = state.block.rows.iter().copied().collect();
        let left = std::mem::replace(&mut self.last_block, state.block.rows.clone());
        left.into_iter()
            .filter(|row| !block.contains(row))
            .for_each(|row| cache.release_unless_roomy(row, block.len()));
        let is_free = |row: u32| dual.kind(row as usize, state.alpha[row as usize]) == Kind::Free;
        let sums = packed.sums(dual, terms, (cache, &is_free), threads);
        terms.iter().filter(|term| !is_free(term.row)).for_each(|term| cache.release(term.row));
        sums
    }

    /// Makes every row active again, with what it has missed.
    pub fn unshrink(&mut self, dual: &Dual, state: &mut SmoState, threads: &Threads) {
        self.packed = None;
        let mut implied = std::mem::take(&mut state.implied);
        for (rows, terms) in state.missed(dual) {
            let sums = if dual.space.is_linear() {
                dual.space.sums(&dual.points, &terms, &dual.points, rows, threads)
            } else {
                Packed::new(dual, rows, state.single, threads).sums(
                    dual,
                    &terms,
                    (&mut RowCache::default(), &|_| false),
                    threads,
                )
            };
            rows.iter().zip(sums).for_each(|(&row, sum)| implied[row as usize] -= sum);
        }
        (state.implied, state.active, state.shrunk) = (implied, dual.all_rows().into(), Vec::new());
    }
}
