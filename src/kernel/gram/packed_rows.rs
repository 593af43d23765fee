//! Kernel values between any rows and a fixed set of others, computed chunk by chunk.
//!
//! Sums run over their terms in the order given, and a value is the same whether cached or computed afresh.
//! So results are the same to the bit for any number of threads and any size of cache.

use pulp::Simd;

use super::cache::{RowCache, Shelf, Slot};
use super::embedded::{EmbeddedRows, mean_size};
use super::fitted::FittedKernel;
use super::line_store::StoredRows;
use super::packed_chunk::{Layout, Output, PackedChunk, Tile};
use crate::kernel::Term;
use crate::numeric::lanes::{Real, with_widest_simd};
use crate::numeric::tile::{PADDING, Packed, TILE_ROWS};
use crate::numeric::{Threads, vector};

/// Turning an inner product into a kernel value takes about as long as this many more features would.
const EXP_COST: usize = 25;

/// How much is packed at a time where there is no reason to keep it.
pub(super) const SLICE_BYTES: usize = 16 << 20;

/// Where a term's kernel values come from.
#[derive(Clone, Copy)]
enum Supply {
    Cached(Slot),
    /// At this place in its tile, and to be kept in this slot.
    Computed {
        place: usize,
        slot: Option<Slot>,
    },
}

impl Supply {
    fn slot(self) -> Option<Slot> {
        match self {
            Self::Cached(slot) => Some(slot),
            Self::Computed { slot, .. } => slot,
        }
    }
}

pub struct PackedRows<T> {
    chunks: Vec<PackedChunk<T>>,
    chunk_rows: usize,
    len: usize,
    /// Whether lines are better read from the rows' store than computed.
    reads_store: bool,
}

impl<T: Real> PackedRows<T> {
    /// Packs `rows` of `embedded`, to be met by rows of `left`. If both have a store, it is the same one.
    pub fn new(
        fitted: &FittedKernel,
        left: &EmbeddedRows,
        embedded: &EmbeddedRows,
        rows: &[u32],
        threads: &Threads,
    ) -> Self {
        let whole = left.whole_with(embedded).inspect(|whole| whole.complete(fitted, threads));
        let layout = if whole.is_some() { Layout::Plain } else { Layout::of(left) };
        let chunk_rows = layout.chunk_rows::<T>(left);
        // Allocated by the caller, or the allocator would keep as much again for each helper.
        let width = embedded.x.matrix().filter(|_| layout == Layout::Packed).map(|matrix| matrix.width());
        let reads_store = left.stored.is_some()
            && embedded.stored.as_ref().is_some_and(|stored| stored.is_quicker_for::<T>(rows.len()));
        let room =
            |rows: usize| width.map_or_else(Vec::new, |width| Packed::room(rows.next_multiple_of(PADDING), width));
        let pieces = rows.chunks(chunk_rows).map(|rows| (rows, (!reads_store).then(|| room(rows.len()))));
        let chunks = threads.map(pieces, |(rows, room)| PackedChunk::new(fitted, embedded, rows, layout, room));
        Self { chunks, chunk_rows, len: rows.len(), reads_store }
    }

    pub(super) fn giving(mut self, output: Output) -> Self {
        self.chunks.iter_mut().for_each(|chunk| chunk.output = output);
        self
    }

    fn store<'a>(&self, left: &'a EmbeddedRows) -> Option<&'a StoredRows> {
        left.stored.as_ref().filter(|_| self.reads_store)
    }

    /// Roughly the memory that so many rows like those of `embedded` take when packed.
    pub fn bytes(embedded: &EmbeddedRows, rows: usize) -> usize {
        let packed = match (Layout::of(embedded), embedded.x.matrix()) {
            (Layout::Packed, Some(matrix)) => matrix.width() * size_of::<T>(),
            (Layout::Inverted, Some(matrix)) => {
                let share_of_set = matrix.width() / 4 / Layout::Inverted.chunk_rows::<T>(embedded);
                share_of_set + embedded.cost() * (8 + 4 * size_of::<T>())
            }
            (Layout::Packed | Layout::Inverted | Layout::Letters | Layout::Plain, _) => mean_size(&embedded.x),
        };
        rows * (packed + 4 + 2 * size_of::<T>())
    }

    /// The memory that one cached row takes.
    pub fn row_bytes(&self) -> usize {
        self.chunks.len() * self.chunk_rows * size_of::<T>()
    }

    /// `out` has a line for each of `rows`, which are rows of `left`. From column `first` on, each line is given its
    /// values with these rows: at least as many as `needed` says for the line's place.
    pub fn fill_columns(
        &self,
        fitted: &FittedKernel,
        (left, rows): (&EmbeddedRows, &[u32]),
        own: &EmbeddedRows,
        (out, first, needed): (&mut [T], usize, &(dyn Fn(usize) -> usize + Sync)),
        threads: &Threads,
    ) {
        let band_rows = most_rows_in_tiles::<T>(left, SLICE_BYTES / 8).min(8 * TILE_ROWS);
        let stride = out.len() / rows.len().max(1);
        let stored = self.store(left).inspect(|stored| stored.fill_for_matrix::<T>(rows, self.len, threads));
        threads.fill(out, band_rows * stride, |start, out| {
            let band = start / stride..(start + out.len()) / stride;
            let chunks = band.clone().map(needed).max().unwrap_or(0).div_ceil(self.chunk_rows);
            let tiles = if chunks > 0 { Tile::cut(left, &rows[band], stored) } else { Vec::new() };
            let mut values = Vec::new();
            for (index, chunk) in self.chunks.iter().enumerate().take(chunks) {
                values.resize(TILE_ROWS * chunk.stride(), T::default());
                let columns = first + index * self.chunk_rows..first + index * self.chunk_rows + chunk.rows.len();
                with_widest_simd!(|simd| for (tile, out) in tiles.iter().zip(out.chunks_mut(TILE_ROWS * stride)) {
                    chunk.values(simd, fitted, (left, tile), own, &mut values, &mut || ());
                    for (line, out) in values.chunks(chunk.stride()).zip(out.chunks_mut(stride)) {
                        out[columns.clone()].copy_from_slice(&line[..columns.len()]);
                    }
                });
            }
        });
    }

    /// Σ weight·K(term, x) for each row x among these. Terms that `worth_keeping` are cached while there is room.
    pub fn sums(
        &self,
        fitted: &FittedKernel,
        (left, terms): (&EmbeddedRows, &[Term]),
        own: &EmbeddedRows,
        (cache, worth_keeping): (&mut RowCache, &dyn Fn(u32) -> bool),
        threads: &Threads,
    ) -> Vec<f64> {
        let mut sums = vec![0.0; self.len];
        let operations = self.len * (left.cost() + EXP_COST);
        for terms in terms.chunks(most_rows_in_tiles::<T>(left, SLICE_BYTES / 2).clamp(4 * TILE_ROWS, 128 * TILE_ROWS))
        {
            let stored =
                self.store(left).inspect(|stored| stored.fill::<T>(terms.iter().map(|term| term.row), threads));
            let is_stored = |row: u32| stored.is_some_and(|stored| stored.line::<T>(row).is_some());
            let mut plan = Vec::new();
            let mut computed = Vec::new();
            let mut cuts = vec![0];
            for &Term { row, weight } in terms {
                let supply = cache.slot(row).map(Supply::Cached).unwrap_or_else(|| {
                    let place = computed.len() % TILE_ROWS;
                    cuts.extend((place == 0 && !computed.is_empty()).then_some(plan.len()));
                    computed.push(row);
                    cache.count_miss(row, operations);
                    Supply::Computed {
                        place,
                        slot: (!is_stored(row) && worth_keeping(row)).then(|| cache.admit(row)).flatten(),
                    }
                });
                plan.push((weight, supply));
            }
            cuts.push(plan.len());

            let stretches: Vec<_> = cuts.windows(2).map(|ends| &plan[ends[0]..ends[1]]).collect();
            let tiles = threads.map(computed.chunks(16 * TILE_ROWS), |rows| Tile::cut(left, rows, stored));
            let tiles: Vec<Tile<T>> = tiles.into_iter().flatten().collect();
            let shelves = cache.shelves(self.chunks.len(), self.chunk_rows);
            threads.map(
                self.chunks.iter().zip(shelves).zip(sums.chunks_mut(self.chunk_rows)),
                |((chunk, kept), sums)| {
                    with_widest_simd!(|simd| add_terms(
                        simd,
                        fitted,
                        (left, &tiles),
                        &stretches,
                        (own, chunk, kept),
                        sums
                    ));
                },
            );
        }
        sums
    }
}

/// How many rows like those of `embedded` make whole tiles, at least one, of about `bytes` in all.
fn most_rows_in_tiles<T>(embedded: &EmbeddedRows, bytes: usize) -> usize {
    (bytes / (TILE_ROWS * size_of::<T>() * mean_size(&embedded.x).max(1))).max(1) * TILE_ROWS
}

/// Each stretch is the terms, by weight and supply, that go with one tile.
#[inline(always)]
fn add_terms<S: Simd, T: Real>(
    simd: S,
    fitted: &FittedKernel,
    (left, tiles): (&EmbeddedRows, &[Tile<T>]),
    stretches: &[&[(f64, Supply)]],
    (own, chunk, mut kept): (&EmbeddedRows, &PackedChunk<T>, Shelf<T>),
    sums: &mut [f64],
) {
    let stride = chunk.stride();
    let mut tiles = tiles.iter();
    let mut values = vec![T::default(); TILE_ROWS * stride];
    for stretch in stretches {
        // Cached lines lie far apart, where the processor would not look ahead by itself.
        let mut slots = stretch.iter().filter_map(|(_, supply)| supply.slot());
        if let Some(tile) = tiles.next() {
            let mut fetch_one = || slots.next().into_iter().for_each(|slot| vector::prefetch(kept.line(slot)));
            chunk.values(simd, fitted, (left, tile), own, &mut values, &mut fetch_one);
        }
        for (_, supply) in *stretch {
            if let Supply::Computed { place, slot: Some(slot) } = *supply {
                kept.line_mut(slot)[..stride].copy_from_slice(&values[place * stride..][..stride]);
            }
        }
        let weighted = |&(weight, supply): &(f64, Supply)| match supply {
            Supply::Cached(slot) => (weight, kept.line(slot)),
            Supply::Computed { place, .. } => (weight, &values[place * stride..]),
        };
        let mut slots = slots.skip(3);
        let (threes, rest) = stretch.as_chunks::<3>();
        for [first, second, third] in threes {
            slots.by_ref().take(3).for_each(|slot| vector::prefetch(kept.line(slot)));
            vector::add_three_scaled(simd, sums, [weighted(first), weighted(second), weighted(third)]);
        }
        for (weight, line) in rest.iter().map(weighted) {
            vector::add_scaled_with(simd, sums, weight, line);
        }
    }
}
