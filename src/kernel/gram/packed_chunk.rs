//! As many packed rows as stay in a core's cache, and their kernel values with a tile of others.

use std::sync::OnceLock;

use pulp::Simd;

use super::embedded::EmbeddedRows;
use super::fitted::{Backend, FittedKernel};
use super::inverted::Inverted;
use super::line_store::StoredRows;
use crate::data::{Features, Matrix};
use crate::kernel::sequence::mismatch::{PackedMatches, ShortWords};
use crate::kernel::sequence::weighted_degree::PackedLetters;
use crate::kernel::vector::VectorKernel;
use crate::numeric::lanes::Real;
use crate::numeric::tile::{PADDING, Packed, SPARSEST_PACKED, TILE_ROWS};
use crate::numeric::vector;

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
#[derive(Default)]
pub struct Tile<T> {
    pub rows: Vec<u32>,
    dense: Vec<[T; TILE_ROWS]>,
    sparse: Vec<Vec<(u32, T)>>,
    /// Whether its rows' lines are read from a store. If so, these are the next tile's rows, to be fetched early.
    stored: Option<Vec<u32>>,
}

impl<T: Real> Tile<T> {
    /// Cuts `rows` into tiles. Those whose lines are all in `stored` are read from there.
    pub fn cut(embedded: &EmbeddedRows, rows: &[u32], stored: Option<&StoredRows>) -> Vec<Self> {
        let matrix = embedded.x.matrix();
        let tile = |(index, few): (usize, &[u32])| {
            let soon = rows.iter().skip((index + 1) * TILE_ROWS).take(TILE_ROWS);
            if stored.is_some_and(|stored| few.iter().all(|&row| stored.line::<T>(row).is_some())) {
                return Self { rows: few.to_vec(), stored: Some(soon.copied().collect()), ..Self::default() };
            }
            if let Some(matrix) = matrix {
                soon.for_each(|&row| matrix.row(row as usize).prefetch());
            }
            Self::new(embedded, few)
        };
        rows.chunks(TILE_ROWS).enumerate().map(tile).collect()
    }

    fn new(embedded: &EmbeddedRows, rows: &[u32]) -> Self {
        let mut tile = Self { rows: rows.to_vec(), ..Self::default() };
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
    Matches(PackedMatches),
    Words(ShortWords),
    Plain,
}

/// What a chunk gives for a pair of rows.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Output {
    KernelValues,
    Products,
}

pub struct PackedChunk<T> {
    pub rows: Vec<u32>,
    layout: Layout,
    /// Where lines are kept, it is made only if some are not.
    store: OnceLock<Store<T>>,
    /// Its rows' places in the kept lines.
    places: Vec<u32>,
    /// |x|² / −2.
    offsets: Vec<T>,
    factors: Vec<T>,
    /// The places of its far rows.
    far: Vec<usize>,
    pub output: Output,
}

impl<T: Real> Store<T> {
    fn new(fitted: &FittedKernel, embedded: &EmbeddedRows, rows: &[u32], layout: Layout, room: Vec<T>) -> Self {
        let padded = rows.len().next_multiple_of(PADDING);
        match (layout, &embedded.x, &fitted.backend) {
            (Layout::Packed, Features::Vectors { matrix, .. }, _) => {
                let mut packed = Packed::new(padded, matrix.width(), room);
                for (place, &row) in rows.iter().enumerate() {
                    if let Some(&soon) = rows.get(place + 4) {
                        matrix.row(soon as usize).prefetch();
                    }
                    embedded.for_each(matrix.row(row as usize), packed.row_setter(place));
                }
                Self::Packed(packed)
            }
            (Layout::Inverted, Features::Vectors { matrix, .. }, _) => Self::Inverted(Inverted::new(matrix, rows)),
            (Layout::Letters, Features::Sequences(sequences), Backend::Positions { beta }) => {
                let chosen = || rows.iter().map(|&row| sequences.get(row as usize));
                let length = chosen().map(<[u8]>::len).max().unwrap_or(0);
                Self::Letters(PackedLetters::pack(chosen(), padded, length, beta))
            }
            (Layout::Letters, Features::Sequences(sequences), Backend::Mismatches(kernel)) => {
                let chosen: Vec<&[u8]> = rows.iter().map(|&row| sequences.get(row as usize)).collect();
                ShortWords::pack(kernel, &chosen)
                    .map_or_else(|| Self::Matches(PackedMatches::pack(kernel, &chosen)), Self::Words)
            }
            (Layout::Packed | Layout::Inverted | Layout::Letters | Layout::Plain, ..) => Self::Plain,
        }
    }
}

impl<T: Real> PackedChunk<T> {
    /// Given `room`, the rows are packed at once.
    pub fn new(
        fitted: &FittedKernel,
        embedded: &EmbeddedRows,
        rows: &[u32],
        layout: Layout,
        room: Option<Vec<T>>,
    ) -> Self {
        let padded = rows.len().next_multiple_of(PADDING);
        let gather = |values: &[f64], factor: f64| {
            (0..padded).map(|place| T::of(rows.get(place).map_or(0.0, |&row| factor * values[row as usize]))).collect()
        };
        let places = |stored: &StoredRows| rows.iter().map(|&row| stored.places[row as usize]).collect();
        Self {
            rows: rows.to_vec(),
            layout,
            store: room.map_or_else(OnceLock::new, |room| Store::new(fitted, embedded, rows, layout, room).into()),
            places: embedded.stored.as_ref().map(places).unwrap_or_default(),
            offsets: gather(&embedded.squares, -0.5),
            factors: gather(&embedded.factors, 1.0),
            far: (0..rows.len()).filter(|&place| fitted.is_far(embedded.squares[rows[place] as usize])).collect(),
            output: Output::KernelValues,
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
        self.values_from_products(simd, fitted, (left, tile), own, out, meanwhile);
        if self.far.is_empty() || self.layout == Layout::Plain || self.output == Output::Products {
            return;
        }
        // Only between two far rows is the distance lost in rounding, so only those values are found again.
        let lines = out.chunks_exact_mut(self.stride()).zip(&tile.rows);
        for (line, &row) in lines.filter(|&(_, &row)| fitted.is_far(left.squares[row as usize])) {
            for &place in &self.far {
                line[place] = T::of(fitted.value(left, row as usize, own, self.rows[place] as usize));
            }
        }
    }

    #[inline(always)]
    fn values_from_products<S: Simd>(
        &self,
        simd: S,
        fitted: &FittedKernel,
        (left, tile): (&EmbeddedRows, &Tile<T>),
        own: &EmbeddedRows,
        out: &mut [T],
        meanwhile: &mut impl FnMut(),
    ) {
        let pack = || Store::new(fitted, own, &self.rows, self.layout, Vec::new());
        let store = tile.stored.is_none().then(|| self.store.get_or_init(pack));
        if let Some(Store::Packed(packed)) = store
            && tile.sparse.is_empty()
        {
            // This kernel has a tile of its own. It is 1 on the diagonal, so normalising it changes nothing.
            if let (VectorKernel::Rbf(rbf), Output::KernelValues) = (fitted.outer(), self.output) {
                let offset =
                    |place: usize| T::of(tile.rows.get(place).map_or(0.0, |&row| -0.5 * left.squares[row as usize]));
                let distances = (std::array::from_fn(offset), &self.offsets[..], rbf.exponent_scale());
                return packed.dense_decays(simd, &tile.dense, distances, out, meanwhile);
            }
            packed.dense_products(simd, &tile.dense, out, meanwhile);
        }
        for (place, (line, &row)) in out.chunks_exact_mut(self.stride()).zip(&tile.rows).enumerate() {
            match (store, tile.sparse.get(place), &left.x) {
                (None, ..) => {
                    self.read_line(left, row, tile.stored.as_ref().and_then(|next| next.get(place)), line);
                    if left.stored.as_ref().is_some_and(|stored| stored.store.holds == Output::KernelValues) {
                        continue;
                    }
                }
                (Some(Store::Packed(packed)), Some(sparse), _) => packed.sparse_products(simd, sparse, line, meanwhile),
                (Some(Store::Packed(_)), None, _) => {}
                (Some(Store::Inverted(inverted)), Some(sparse), _) => inverted.products(sparse, line),
                (Some(Store::Letters(letters)), _, Features::Sequences(sequences)) => {
                    letters.products(sequences.get(row as usize), line)
                }
                (Some(Store::Matches(matches)), _, Features::Sequences(sequences)) => {
                    matches.products(sequences.get(row as usize), line)
                }
                (Some(Store::Words(words)), _, Features::Sequences(sequences)) => {
                    words.products(sequences.get(row as usize), line)
                }
                (
                    Some(Store::Inverted(_) | Store::Letters(_) | Store::Matches(_) | Store::Words(_) | Store::Plain),
                    ..,
                ) => {
                    for (value, &mine) in line.iter_mut().zip(&self.rows) {
                        *value = T::of(fitted.value(left, row as usize, own, mine as usize));
                    }
                    continue;
                }
            }
            if self.output == Output::Products {
                continue;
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

    /// Fills `out` from the kept line of `row`, and meanwhile fetches the same places of `soon`'s.
    #[inline(always)]
    fn read_line(&self, left: &EmbeddedRows, row: u32, soon: Option<&u32>, out: &mut [T]) {
        let line_of = |row: u32| left.stored.as_ref()?.line::<T>(row);
        let Some(line) = line_of(row) else { return };
        let soon = soon.and_then(|&row| line_of(row)).unwrap_or(line);
        let (out, padding) = out.split_at_mut(self.places.len());
        let (fours, rest) = out.as_chunks_mut::<4>();
        let (places_of_fours, places_of_rest) = self.places.as_chunks::<4>();
        for (out, &[a, b, c, d]) in fours.iter_mut().zip(places_of_fours) {
            vector::prefetch(std::slice::from_ref(&soon[a as usize]));
            *out = [line[a as usize], line[b as usize], line[c as usize], line[d as usize]];
        }
        rest.iter_mut().zip(places_of_rest).for_each(|(value, &place)| *value = line[place as usize]);
        padding.fill(T::default());
    }
}
