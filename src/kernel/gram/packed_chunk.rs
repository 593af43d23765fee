//! As many packed rows as stay in a core's cache, and their kernel values with a tile of others.

use pulp::Simd;

use super::embedded::EmbeddedRows;
use super::fitted::{Backend, FittedKernel};
use super::inverted::Inverted;
use crate::data::{Features, Matrix};
use crate::kernel::sequence::weighted_degree::PackedLetters;
use crate::kernel::vector::VectorKernel;
use crate::numeric::lanes::Real;
use crate::numeric::tile::{PADDING, Packed, SPARSEST_PACKED, TILE_ROWS};

/// How packed rows are stored.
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
    pub fn of(embedded: &EmbeddedRows) -> Self {
        match &embedded.x {
            _ if !embedded.is_tiled => Self::Plain,
            Features::Sequences(_) => Self::Letters,
            Features::Vectors { matrix, .. } if matrix.width() <= 32 + SPARSEST_PACKED * embedded.cost() => {
                Self::Packed
            }
            Features::Vectors { .. } => Self::Inverted,
        }
    }

    /// Rows in a chunk.
    pub fn chunk_rows<T>(self, embedded: &EmbeddedRows) -> usize {
        match (self, embedded.x.matrix()) {
            (Self::Packed, Some(matrix)) => {
                ((128 << 10) / (size_of::<T>() * matrix.width().max(1))).clamp(PADDING, 256) / PADDING * PADDING
            }
            (Self::Inverted, _) if embedded.cost() < 200 => 2048,
            (Self::Packed | Self::Inverted | Self::Letters | Self::Plain, _) => 256,
        }
    }
}

/// Up to [`TILE_ROWS`] rows, made ready to meet every chunk.
pub struct Tile<T> {
    pub rows: Vec<u32>,
    dense: Vec<[T; TILE_ROWS]>,
    sparse: Vec<Vec<(u32, T)>>,
}

impl<T: Real> Tile<T> {
    /// Cuts `rows` into tiles.
    pub fn cut(embedded: &EmbeddedRows, rows: &[u32]) -> Vec<Self> {
        let matrix = embedded.x.matrix();
        let tile = |(index, few): (usize, &[u32])| {
            let soon = rows.iter().skip((index + 1) * TILE_ROWS).take(TILE_ROWS);
            if let Some(matrix) = matrix {
                soon.for_each(|&row| matrix.row(row as usize).prefetch());
            }
            Self::new(embedded, few)
        };
        rows.chunks(TILE_ROWS).enumerate().map(tile).collect()
    }

    fn new(embedded: &EmbeddedRows, rows: &[u32]) -> Self {
        let mut tile = Self { rows: rows.to_vec(), dense: Vec::new(), sparse: Vec::new() };
        match embedded.x.matrix().map(|matrix| &**matrix) {
            Some(matrix @ Matrix::Dense(_)) => {
                // A short tile repeats its last row.
                let width = matrix.width();
                let lines: [&[f64]; TILE_ROWS] = std::array::from_fn(|place| {
                    &matrix.row(rows[place.min(rows.len() - 1)] as usize).values()[..width]
                });
                let of_feature = |(feature, origin): (usize, &f64)| {
                    std::array::from_fn(|place| T::of(lines[place][feature] - origin))
                };
                tile.dense = embedded.origin[..width].iter().enumerate().map(of_feature).collect();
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
    Letters(PackedLetters),
    Plain,
}

pub struct PackedChunk<T> {
    pub rows: Vec<u32>,
    store: Store<T>,
    /// |x|² / −2.
    offsets: Vec<T>,
    factors: Vec<T>,
}

impl<T: Real> PackedChunk<T> {
    pub fn new(fitted: &FittedKernel, embedded: &EmbeddedRows, rows: &[u32], layout: Layout, room: Vec<T>) -> Self {
        let padded = rows.len().next_multiple_of(PADDING);
        let store = match (layout, &embedded.x, &fitted.backend) {
            (Layout::Packed, Features::Vectors { matrix, .. }, _) => {
                let mut packed = Packed::new(padded, matrix.width(), room);
                for (place, &row) in rows.iter().enumerate() {
                    if let Some(&soon) = rows.get(place + 4) {
                        matrix.row(soon as usize).prefetch();
                    }
                    embedded.for_each(matrix.row(row as usize), packed.row_setter(place));
                }
                Store::Packed(packed)
            }
            (Layout::Inverted, Features::Vectors { matrix, .. }, _) => Store::Inverted(Inverted::new(matrix, rows)),
            (Layout::Letters, Features::Sequences(sequences), Backend::Positions { beta }) => {
                let chosen = || rows.iter().map(|&row| sequences.get(row as usize));
                Store::Letters(PackedLetters::pack(
                    chosen(),
                    padded,
                    chosen().map(<[u8]>::len).max().unwrap_or(0),
                    beta,
                ))
            }
            (Layout::Packed | Layout::Inverted | Layout::Letters | Layout::Plain, ..) => Store::Plain,
        };
        let gather = |values: &[f64], factor: f64| {
            (0..padded).map(|place| T::of(rows.get(place).map_or(0.0, |&row| factor * values[row as usize]))).collect()
        };
        Self {
            rows: rows.to_vec(),
            store,
            offsets: gather(&embedded.squares, -0.5),
            factors: gather(&embedded.factors, 1.0),
        }
    }

    /// The length of a line of values, padding included.
    pub fn stride(&self) -> usize {
        self.offsets.len()
    }

    /// Fills `out` with a line of kernel values for each row of the tile. `own` holds this chunk's rows.
    /// `meanwhile` may be called now and then, to fetch memory while the arithmetic goes on.
    #[inline(always)]
    pub fn values<S: Simd>(
        &self,
        simd: S,
        fitted: &FittedKernel,
        (left, tile): (&EmbeddedRows, &Tile<T>),
        own: &EmbeddedRows,
        out: &mut [T],
        meanwhile: &mut impl FnMut(),
    ) {
        if let Store::Packed(packed) = &self.store
            && tile.sparse.is_empty()
        {
            // This kernel has a tile of its own. It is 1 on the diagonal, so normalising it changes nothing.
            if let VectorKernel::Rbf(rbf) = fitted.outer() {
                let offset =
                    |place: usize| T::of(tile.rows.get(place).map_or(0.0, |&row| -0.5 * left.squares[row as usize]));
                let distances = (std::array::from_fn(offset), &self.offsets[..], rbf.exponent_scale());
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
                (Store::Inverted(_) | Store::Letters(_) | Store::Plain, ..) => {
                    for (value, &mine) in line.iter_mut().zip(&self.rows) {
                        *value = T::of(fitted.value(left, row as usize, own, mine as usize));
                    }
                    continue;
                }
            }
            fitted.outer().apply(simd, T::of(-0.5 * left.squares[row as usize]), &self.offsets, line);
            if fitted.kernel_spec.normalize {
                let factor = T::of(left.factors[row as usize]);
                for (value, &other) in line.iter_mut().zip(&self.factors) {
                    *value = *value * (factor * other);
                }
            }
        }
    }
}
