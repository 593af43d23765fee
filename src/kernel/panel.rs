//! Kernel values between any rows and a fixed set of others, computed strip by strip.
//!
//! Sums run over their terms in the order given, and a value is the same whether cached or computed afresh.
//! So results are the same to the bit for any number of threads and any size of cache.

use pulp::Simd;

use super::cache::Shelf;
use super::strip::{Layout, Strip, Tile};
use super::{Points, RowCache, Space};
use crate::numeric::lanes::{Real, with_simd};
use crate::numeric::tile::TILE_ROWS;
use crate::numeric::{Threads, vector};

/// `weight·K(row, ·)`.
#[derive(Debug, Clone, Copy)]
pub struct Term {
    pub row: u32,
    pub weight: f64,
}

/// Where a term's kernel values come from.
#[derive(Clone, Copy)]
enum Origin {
    Cached(usize),
    /// With the slot to keep them in.
    Computed(Option<usize>),
}

pub struct Panel<T> {
    strips: Vec<Strip<T>>,
    strip_rows: usize,
    len: usize,
}

impl<T: Real> Panel<T> {
    /// Packs `rows` of `points`, to be met by rows of `left`.
    pub fn new(space: &Space, left: &Points, points: &Points, rows: &[u32], threads: &Threads) -> Self {
        let layout = Layout::of(left);
        let strip_rows = layout.strip_rows::<T>(left);
        let strips = threads.map(rows.chunks(strip_rows), |rows| Strip::new(space, points, rows, layout));
        Self { strips, strip_rows, len: rows.len() }
    }

    /// The memory that one cached row takes.
    pub fn row_bytes(&self) -> usize {
        self.strips.len() * self.strip_rows * size_of::<T>()
    }

    /// Fills `out` with a line of `stride` values for each of `rows`, which are rows of `left`.
    pub fn fill_matrix(
        &self,
        space: &Space,
        (left, rows): (&Points, &[u32]),
        own: &Points,
        out: &mut [f64],
        threads: &Threads,
    ) {
        const BAND: usize = 8 * TILE_ROWS;
        let stride = out.len() / rows.len().max(1);
        // Of a square of costly values, half is computed and the rest mirrored.
        let is_own = || std::ptr::eq(left, own) && rows.iter().eq(self.strips.iter().flat_map(|strip| &strip.rows));
        let mirrors = left.cost() >= 64 && is_own();
        threads.fill(out, BAND * stride, |start, out| {
            let tiles: Vec<Tile<T>> = rows[start / stride..][..out.len() / stride]
                .chunks(TILE_ROWS)
                .map(|rows| Tile::new(left, rows))
                .collect();
            let mut values = Vec::new();
            let needed =
                if mirrors { ((start + out.len()) / stride).div_ceil(self.strip_rows) } else { self.strips.len() };
            for (index, strip) in self.strips.iter().enumerate().take(needed) {
                values.resize(TILE_ROWS * strip.stride(), T::default());
                with_simd!(|simd| for (tile, out) in tiles.iter().zip(out.chunks_mut(TILE_ROWS * stride)) {
                    strip.values(simd, space, (left, tile), own, &mut values);
                    for (line, out) in values.chunks(strip.stride()).zip(out.chunks_mut(stride)) {
                        for (out, value) in out[index * self.strip_rows..].iter_mut().zip(&line[..strip.rows.len()]) {
                            *out = value.widen();
                        }
                    }
                });
            }
        });
        for first in (0..rows.len()).step_by(16).filter(|_| mirrors) {
            for j in first + 1..rows.len() {
                (first..j.min(first + 16)).for_each(|i| out[i * stride + j] = out[j * stride + i]);
            }
        }
    }

    /// Σ weight·K(term, x) for each row x of the panel. Terms that `worth_keeping` are cached while there is room.
    pub fn sums(
        &self,
        space: &Space,
        (left, terms): (&Points, &[Term]),
        own: &Points,
        (cache, worth_keeping): (&mut RowCache, &dyn Fn(u32) -> bool),
        threads: &Threads,
    ) -> Vec<f64> {
        let mut sums = vec![0.0; self.len];
        for terms in terms.chunks(128 * TILE_ROWS) {
            let mut origin = |term: &Term| match cache.slot(term.row) {
                Some(slot) => Origin::Cached(slot),
                None => Origin::Computed(worth_keeping(term.row).then(|| cache.admit(term.row)).flatten()),
            };
            let plan: Vec<(Term, Origin)> = terms.iter().map(|term| (*term, origin(term))).collect();
            let computed: Vec<u32> =
                plan.iter().filter(|step| matches!(step.1, Origin::Computed(_))).map(|step| step.0.row).collect();
            let tiles_of = |rows: &[u32]| rows.chunks(TILE_ROWS).map(|rows| Tile::new(left, rows)).collect::<Vec<_>>();
            let tiles: Vec<Tile<T>> =
                threads.map(computed.chunks(16 * TILE_ROWS), tiles_of).into_iter().flatten().collect();
            let shelves = cache.shelves(self.strips.len(), self.strip_rows);
            threads.map(
                self.strips.iter().zip(shelves).zip(sums.chunks_mut(self.strip_rows)),
                |((strip, kept), sums)| {
                    with_simd!(|simd| add_terms(simd, space, (left, &tiles), &plan, (own, strip, kept), sums));
                },
            );
        }
        sums
    }
}

#[inline(always)]
fn add_terms<S: Simd, T: Real>(
    simd: S,
    space: &Space,
    (left, tiles): (&Points, &[Tile<T>]),
    plan: &[(Term, Origin)],
    (own, strip, mut kept): (&Points, &Strip<T>, Shelf<T>),
    sums: &mut [f64],
) {
    let (mut values, mut computed) = (vec![T::default(); TILE_ROWS * strip.stride()], 0);
    for (place, &(term, origin)) in plan.iter().enumerate() {
        // Cached lines lie far apart, where the processor would not look ahead by itself.
        if let Some((_, Origin::Cached(slot))) = plan.get(place + 3) {
            vector::prefetch(kept.line(*slot));
        }
        let line = match origin {
            Origin::Cached(slot) => &*kept.line(slot),
            Origin::Computed(slot) => {
                if computed % TILE_ROWS == 0 {
                    strip.values(simd, space, (left, &tiles[computed / TILE_ROWS]), own, &mut values);
                }
                let line = &values[computed % TILE_ROWS * strip.stride()..][..sums.len()];
                computed += 1;
                if let Some(slot) = slot {
                    kept.line(slot)[..line.len()].copy_from_slice(line);
                }
                line
            }
        };
        vector::add_scaled_with(simd, sums, term.weight, line);
    }
}

impl Space {
    /// Σ weight·K(term, x) for each of `rows`, in double precision. Terms are rows of `left`.
    pub fn sums(&self, left: &Points, terms: &[Term], own: &Points, rows: &[u32], threads: &Threads) -> Vec<f64> {
        if let (Some(w), Some(matrix)) = (self.combined(left, terms), own.x.matrix()) {
            let score = |&row: &u32| matrix.row(row as usize).dot(&w) * own.factors[row as usize];
            return threads
                .map(rows.chunks(matrix.piece_rows()), |rows| rows.iter().map(score).collect::<Vec<_>>())
                .concat();
        }
        if terms.is_empty() {
            return vec![0.0; rows.len()];
        }
        // A slice at a time bounds the memory that packing takes.
        let slice = |rows| {
            let panel = Panel::<f64>::new(self, left, own, rows, threads);
            panel.sums(self, (left, terms), own, (&mut RowCache::default(), &|_| false), threads)
        };
        rows.chunks(4096).flat_map(slice).collect()
    }

    /// Σ weight·x over the terms, for a kernel that [is linear](Self::is_linear).
    pub fn combined(&self, points: &Points, terms: &[Term]) -> Option<Vec<f64>> {
        let matrix = points.x.matrix().filter(|_| self.is_linear())?;
        let mut w = vec![0.0; matrix.width()];
        terms.iter().for_each(|term| {
            matrix.row(term.row as usize).add_to(&mut w, term.weight * points.factors[term.row as usize])
        });
        Some(w)
    }

    /// K between each of `rows` and each of `columns`, line by line.
    pub fn matrix(&self, points: &Points, rows: &[u32], columns: &[u32], threads: &Threads) -> Vec<f64> {
        let mut out = vec![0.0; rows.len() * columns.len()];
        Panel::<f64>::new(self, points, points, columns, threads).fill_matrix(
            self,
            (points, rows),
            points,
            &mut out,
            threads,
        );
        out
    }
}
