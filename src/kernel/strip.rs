//! A strip of a panel: as many rows as stay in a core's cache, and their kernel values with a tile of others.

use pulp::Simd;

use super::letters::Letters;
use super::{Kernel, Points, Space};
use crate::data::{Features, Matrix, Row};
use crate::numeric::lanes::{RUN, Real};
use crate::numeric::tile::{PADDING, Packed, TILE_ROWS};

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
            Features::Vectors { matrix, .. } if matrix.width() <= 32 + 20 * fitted.cost() => Self::Packed,
            Features::Vectors { .. } => Self::Inverted,
        }
    }

    /// Rows in a strip.
    pub fn strip_rows<T>(self, points: &Points) -> usize {
        match (self, points.x.matrix()) {
            (Self::Packed, Some(matrix)) => {
                ((128 << 10) / (size_of::<T>() * matrix.width().max(1))).clamp(PADDING, 256) / PADDING * PADDING
            }
            (Self::Inverted, _) => 2048,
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
    pub fn new(points: &Points, rows: &[u32]) -> Self {
        let mut tile = Self { rows: rows.to_vec(), dense: Vec::new(), sparse: Vec::new() };
        let Some(matrix) = points.x.matrix() else { return tile };
        for (place, &row) in rows.iter().enumerate() {
            match matrix.row(row as usize) {
                Row::Dense(values) => {
                    tile.dense.resize(values.len(), [T::default(); TILE_ROWS]);
                    tile.dense.iter_mut().zip(values).for_each(|(slot, &value)| slot[place] = T::of(value));
                }
                Row::Sparse(columns, values) => {
                    tile.sparse.push(columns.iter().zip(values).map(|(&j, &value)| (j, T::of(value))).collect())
                }
            }
        }
        tile
    }
}

enum Store<T> {
    Packed(Packed<T>),
    /// The features that occur, where each one's entries end, and the entries as a row and a value.
    Inverted(Vec<u32>, Vec<u32>, Vec<(u32, T)>),
    Letters(Letters),
    Plain,
}

pub struct Strip<T> {
    pub rows: Vec<u32>,
    store: Store<T>,
    squares: Vec<T>,
    factors: Vec<T>,
}

impl<T: Real> Strip<T> {
    pub fn new(space: &Space, points: &Points, rows: &[u32], layout: Layout) -> Self {
        let padded = rows.len().next_multiple_of(PADDING);
        let store = match (layout, &points.x) {
            (Layout::Packed, Features::Vectors { matrix, .. }) => {
                let mut packed = Packed::new(padded, matrix.width());
                rows.iter()
                    .enumerate()
                    .for_each(|(place, &row)| matrix.row(row as usize).for_each(packed.row_setter(place)));
                Store::Packed(packed)
            }
            (Layout::Inverted, Features::Vectors { matrix, .. }) => invert(matrix, rows),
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
        let gather = |values: &[f64]| {
            (0..padded).map(|place| T::of(rows.get(place).map_or(0.0, |&row| values[row as usize]))).collect()
        };
        Self { rows: rows.to_vec(), store, squares: gather(&points.squares), factors: gather(&points.factors) }
    }

    /// The length of a line of values, padding included.
    pub fn stride(&self) -> usize {
        self.squares.len()
    }

    /// Fills `out` with a line of kernel values for each row of the tile. `own` holds this strip's rows.
    #[inline(always)]
    pub fn values<S: Simd>(
        &self,
        simd: S,
        space: &Space,
        (left, tile): (&Points, &Tile<T>),
        own: &Points,
        out: &mut [T],
    ) {
        if let Store::Packed(packed) = &self.store
            && tile.sparse.is_empty()
        {
            packed.dense_products(simd, &tile.dense, self.stride(), out);
        }
        for (place, (line, &row)) in out.chunks_exact_mut(self.stride()).zip(&tile.rows).enumerate() {
            match (&self.store, tile.sparse.get(place), &left.x) {
                (Store::Packed(packed), Some(sparse), _) => packed.sparse_products(simd, sparse, line),
                (Store::Packed(_), None, _) => {}
                (Store::Inverted(features, ends, entries), Some(sparse), _) => {
                    inverted_products(features, ends, entries, sparse, line)
                }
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
            self.apply_kernel::<S>(&space.similarity.kernel, T::of(left.squares[row as usize]), line);
            if space.similarity.normalize {
                let factor = T::of(left.factors[row as usize]);
                for (value, &other) in line.iter_mut().zip(&self.factors) {
                    *value = *value * (factor * other);
                }
            }
        }
    }

    /// Turns a line of inner products into kernel values. `square` is the other row's product with itself.
    #[inline(always)]
    fn apply_kernel<S: Simd>(&self, kernel: &Kernel, square: T, line: &mut [T]) {
        let (zero, one) = (T::of(0.0), T::of(1.0));
        if let Some(gamma) = kernel.decay() {
            for (values, others) in line.as_chunks_mut::<RUN>().0.iter_mut().zip(self.squares.as_chunks::<RUN>().0) {
                let mut run = *values;
                for lane in 0..RUN {
                    run[lane] = run[lane].times_plus::<S>(T::of(-2.0), square + others[lane]) * T::of(-gamma);
                }
                T::exp_of_negatives::<S>(&mut run);
                *values = run;
            }
        } else if let Kernel::Poly { degree, gamma, coef0 } = *kernel {
            for values in line.as_chunks_mut::<RUN>().0 {
                let mut base = *values;
                for value in &mut base {
                    *value = value.times_plus::<S>(T::of(gamma), T::of(coef0));
                }
                *values = base;
                for _ in 1..degree {
                    for lane in 0..base.len() {
                        values[lane] = values[lane] * base[lane];
                    }
                }
            }
        } else if let Kernel::Tanh { k1, k2 } = *kernel {
            for values in line.as_chunks_mut::<RUN>().0 {
                let mut small = *values;
                for lane in 0..RUN {
                    values[lane] = values[lane].times_plus::<S>(T::of(2.0 * k1), T::of(2.0 * k2));
                    small[lane] = if values[lane] < zero { values[lane] } else { -values[lane] };
                }
                T::exp_of_negatives::<S>(&mut small);
                for lane in 0..RUN {
                    let size = (one - small[lane]) / (one + small[lane]);
                    values[lane] = if values[lane] < zero { -size } else { size };
                }
            }
        }
    }
}

fn invert<T: Real>(matrix: &Matrix, rows: &[u32]) -> Store<T> {
    let mut triples = Vec::new();
    for (place, &row) in (0u32..).zip(rows) {
        matrix.row(row as usize).for_each(|feature, value| triples.push((feature as u32, place, T::of(value))));
    }
    triples.sort_by_key(|triple| triple.0);
    let (mut features, mut ends) = (Vec::new(), vec![0]);
    for same in triples.chunk_by(|a, b| a.0 == b.0) {
        features.push(same[0].0);
        ends.push(ends[ends.len() - 1] + same.len() as u32);
    }
    Store::Inverted(features, ends, triples.into_iter().map(|(_, place, value)| (place, value)).collect())
}

fn inverted_products<T: Real>(features: &[u32], ends: &[u32], entries: &[(u32, T)], row: &[(u32, T)], out: &mut [T]) {
    out.fill(T::default());
    for &(feature, value) in row {
        if let Ok(found) = features.binary_search(&feature) {
            for &(place, other) in &entries[ends[found] as usize..ends[found + 1] as usize] {
                out[place as usize] += value * other;
            }
        }
    }
}
