//! A strip of a panel: as many rows as stay in a core's cache, and their kernel values with a tile of others.

use std::f64::consts::LOG2_E;

use pulp::Simd;

use super::inverted::Inverted;
use super::letters::Letters;
use super::{Kernel, Points, Space};
use crate::data::{Features, Matrix};
use crate::numeric::lanes::{RUN, Real};
use crate::numeric::tile::{PADDING, Packed, TILE_ROWS, decay};

/// Rows are packed with their zeros if at least one value in so many is stored.
pub const SPARSEST_PACKED: usize = 20;

/// How a panel's rows are stored.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Layout {
    Packed,
    /// Feature by feature, listing the rows that have it. For very sparse vectors.
    Inverted,
    Letters,
    /// Not stored: each value is computed by itself.
    Plain,
}

impl Layout {
    /// Depends on the fitted rows alone, so that a row's score does not depend on what it is scored with.
    pub fn of(fitted: &Points) -> Self {
        match &fitted.x {
            _ if fitted.need_differences() => Self::Plain,
            Features::Sequences(_) => Self::Letters,
            Features::Vectors { matrix, .. } if matrix.width() <= 32 + SPARSEST_PACKED * fitted.cost() => Self::Packed,
            Features::Vectors { .. } => Self::Inverted,
        }
    }

    /// Rows in a strip.
    pub fn strip_rows<T>(self, points: &Points) -> usize {
        match (self, points.x.matrix()) {
            (Self::Packed, Some(matrix)) => {
                ((128 << 10) / (size_of::<T>() * matrix.width().max(1))).clamp(PADDING, 256) / PADDING * PADDING
            }
            (Self::Inverted, _) if points.cost() < 200 => 2048,
            _ => 256,
        }
    }
}

/// Up to [`TILE_ROWS`] rows, made ready to meet every strip.
pub struct Tile<T> {
    pub rows: Vec<u32>,
    dense: Vec<[T; TILE_ROWS]>,
    sparse: Vec<Vec<(u32, T)>>,
}

impl<T: Real> Tile<T> {
    /// Cuts `rows` into tiles.
    pub fn cut(points: &Points, rows: &[u32]) -> Vec<Self> {
        let matrix = points.x.matrix();
        let tile = |(index, few): (usize, &[u32])| {
            let soon = rows.iter().skip((index + 1) * TILE_ROWS).take(TILE_ROWS);
            if let Some(matrix) = matrix {
                soon.for_each(|&row| matrix.row(row as usize).prefetch());
            }
            Self::new(points, few)
        };
        rows.chunks(TILE_ROWS).enumerate().map(tile).collect()
    }

    fn new(points: &Points, rows: &[u32]) -> Self {
        let mut tile = Self { rows: rows.to_vec(), dense: Vec::new(), sparse: Vec::new() };
        match points.x.matrix().map(|matrix| &**matrix) {
            Some(matrix @ Matrix::Dense(_)) => {
                // A short tile repeats its last row.
                let width = matrix.width();
                let lines: [&[f64]; TILE_ROWS] = std::array::from_fn(|place| {
                    &matrix.row(rows[place.min(rows.len() - 1)] as usize).values()[..width]
                });
                let of_feature = |(feature, origin): (usize, &f64)| {
                    std::array::from_fn(|place| T::of(lines[place][feature] - origin))
                };
                tile.dense = points.origin[..width].iter().enumerate().map(of_feature).collect();
            }
            Some(matrix) => {
                for &row in rows {
                    let row = matrix.row(row as usize);
                    let mut entries = Vec::with_capacity(row.values().len());
                    row.for_each(|feature, value| entries.push((feature as u32, T::of(value))));
                    tile.sparse.push(entries);
                }
            }
            None => {}
        }
        tile
    }
}

enum Store<T> {
    Packed(Packed<T>),
    Inverted(Inverted<T>),
    Letters(Letters),
    Plain,
}

pub struct Strip<T> {
    pub rows: Vec<u32>,
    store: Store<T>,
    /// |x|² / −2.
    offsets: Vec<T>,
    factors: Vec<T>,
}

impl<T: Real> Strip<T> {
    pub fn new(space: &Space, points: &Points, rows: &[u32], layout: Layout, room: Vec<T>) -> Self {
        let padded = rows.len().next_multiple_of(PADDING);
        let store = match (layout, &points.x) {
            (Layout::Packed, Features::Vectors { matrix, .. }) => {
                let mut packed = Packed::new(padded, matrix.width(), room);
                for (place, &row) in rows.iter().enumerate() {
                    if let Some(&soon) = rows.get(place + 4) {
                        matrix.row(soon as usize).prefetch();
                    }
                    points.for_each(matrix.row(row as usize), packed.row_setter(place));
                }
                Store::Packed(packed)
            }
            (Layout::Inverted, Features::Vectors { matrix, .. }) => Store::Inverted(Inverted::new(matrix, rows)),
            (Layout::Letters, Features::Sequences(sequences)) => {
                let chosen = || rows.iter().map(|&row| sequences.get(row as usize));
                Store::Letters(Letters::pack(
                    chosen(),
                    padded,
                    chosen().map(<[u8]>::len).max().unwrap_or(0),
                    space.beta(),
                ))
            }
            _ => Store::Plain,
        };
        let gather = |values: &[f64], factor: f64| {
            (0..padded).map(|place| T::of(rows.get(place).map_or(0.0, |&row| factor * values[row as usize]))).collect()
        };
        Self {
            rows: rows.to_vec(),
            store,
            offsets: gather(&points.squares, -0.5),
            factors: gather(&points.factors, 1.0),
        }
    }

    /// The length of a line of values, padding included.
    pub fn stride(&self) -> usize {
        self.offsets.len()
    }

    /// Fills `out` with a line of kernel values for each row of the tile. `own` holds this strip's rows.
    /// `meanwhile` may be called now and then, to fetch memory while the arithmetic goes on.
    #[inline(always)]
    pub fn values<S: Simd>(
        &self,
        simd: S,
        space: &Space,
        (left, tile): (&Points, &Tile<T>),
        own: &Points,
        out: &mut [T],
        meanwhile: &mut impl FnMut(),
    ) {
        if let Store::Packed(packed) = &self.store
            && tile.sparse.is_empty()
        {
            // These kernels are 1 on the diagonal, so normalising them changes nothing.
            if let Some(gamma) = space.similarity.kernel.decay() {
                let offset =
                    |place: usize| T::of(tile.rows.get(place).map_or(0.0, |&row| -0.5 * left.squares[row as usize]));
                let distances = (std::array::from_fn(offset), &self.offsets[..], T::of(2.0 * gamma * LOG2_E));
                return packed.dense_decays(simd, &tile.dense, distances, out, meanwhile);
            }
            packed.dense_products(simd, &tile.dense, self.stride(), out, meanwhile);
        }
        for (place, (line, &row)) in out.chunks_exact_mut(self.stride()).zip(&tile.rows).enumerate() {
            match (&self.store, tile.sparse.get(place), &left.x) {
                (Store::Packed(packed), Some(sparse), _) => packed.sparse_products(simd, sparse, line, meanwhile),
                (Store::Packed(_), None, _) => {}
                (Store::Inverted(inverted), Some(sparse), _) => inverted.products(sparse, line),
                (Store::Letters(letters), _, Features::Sequences(sequences)) => {
                    letters.products(sequences.get(row as usize), line)
                }
                _ => {
                    for (value, &mine) in line.iter_mut().zip(&self.rows) {
                        *value = T::of(space.value(left, row as usize, own, mine as usize));
                    }
                    continue;
                }
            }
            self.apply_kernel(simd, &space.similarity.kernel, T::of(-0.5 * left.squares[row as usize]), line);
            if space.similarity.normalize {
                let factor = T::of(left.factors[row as usize]);
                for (value, &other) in line.iter_mut().zip(&self.factors) {
                    *value = *value * (factor * other);
                }
            }
        }
    }

    /// Turns a line of inner products into kernel values. `offset` is the other row's.
    #[inline(always)]
    fn apply_kernel<S: Simd>(&self, simd: S, kernel: &Kernel, offset: T, line: &mut [T]) {
        let all = |value: f64| T::splat(simd, T::of(value));
        let runs = T::lanes_mut::<S>(line).as_chunks_mut::<RUN>().0;
        if let Some(gamma) = kernel.decay() {
            for (run, others) in runs.iter_mut().zip(T::lanes::<S>(&self.offsets).as_chunks::<RUN>().0) {
                let mut offsets = *others;
                for sum in &mut offsets {
                    *sum = T::sum(simd, T::splat(simd, offset), *sum);
                }
                *run = decay(simd, *run, offsets, T::of(2.0 * gamma * LOG2_E));
            }
        } else if let Kernel::Poly { degree, gamma, coef0 } = *kernel {
            let (gamma, coef0) = (all(gamma), all(coef0));
            for run in runs {
                let mut base = *run;
                for base in &mut base {
                    *base = T::fused(simd, *base, gamma, coef0);
                }
                let mut power = base;
                for _ in 1..degree {
                    for k in 0..RUN {
                        power[k] = T::product(simd, power[k], base[k]);
                    }
                }
                *run = power;
            }
        } else if let Kernel::Tanh { k1, k2 } = *kernel {
            // tanh x = (e²ˣ − 1) / (e²ˣ + 1), which is 1 to rounding well before e²ˣ reaches 2⁶⁰.
            let (k1, k2, one, minus_one) = (all(2.0 * LOG2_E * k1), all(2.0 * LOG2_E * k2), all(1.0), all(-1.0));
            for run in runs {
                let mut powers = *run;
                for power in &mut powers {
                    *power = T::fused(simd, *power, k1, k2);
                }
                for (value, grown) in run.iter_mut().zip(T::exp2(simd, powers, T::of(60.0))) {
                    *value = T::quotient(simd, T::sum(simd, grown, minus_one), T::sum(simd, grown, one));
                }
            }
        }
    }
}
