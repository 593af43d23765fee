//! Inner products of a few rows with many, the work on which a kernel SVM spends its time.
//!
//! The many are packed in panels two registers wide, feature by feature. A tile of six rows against one panel
//! then fills twelve registers, which is enough to keep a core's multiply-add units busy.

use pulp::Simd;

use super::lanes::{RUN, Real, with_widest_simd};

/// Rows in a tile.
pub const TILE_ROWS: usize = 6;

/// Rows are packed with their zeros if at least one value in so many is stored.
pub const SPARSEST_PACKED: usize = 20;

/// Packed rows come in multiples of this many, which every instruction set's panels divide.
pub const PADDING: usize = 64;

#[inline(always)]
fn panel_width<S: Simd, T: Real>(_: S) -> usize {
    2 * size_of::<T::Lanes<S>>() / size_of::<T>()
}

#[inline(always)]
fn panel_products<S: Simd, T: Real>(
    simd: S,
    tile: &[[T; TILE_ROWS]],
    panel: &[[T::Lanes<S>; 2]],
) -> [[T::Lanes<S>; 2]; TILE_ROWS] {
    let mut sums = [[T::splat(simd, T::default()); 2]; TILE_ROWS];
    for (few, many) in tile.iter().zip(panel) {
        for row in 0..TILE_ROWS {
            let value = T::splat(simd, few[row]);
            sums[row][0] = T::fused(simd, value, many[0], sums[row][0]);
            sums[row][1] = T::fused(simd, value, many[1], sums[row][1]);
        }
    }
    sums
}

/// One sparse row against `N` panels.
#[inline(always)]
fn sparse_panel_products<S: Simd, T: Real, const N: usize>(
    simd: S,
    row: &[(u32, T)],
    panels: &[[T::Lanes<S>; 2]],
) -> [[T::Lanes<S>; 2]; N] {
    let features = panels.len() / N;
    let mut each = [panels; N];
    for k in 0..N {
        each[k] = &panels[k * features..][..features];
    }
    let mut sums = [[T::splat(simd, T::default()); 2]; N];
    for &(feature, value) in row {
        let value = T::splat(simd, value);
        for k in 0..N {
            let many = each[k][feature as usize];
            sums[k][0] = T::fused(simd, value, many[0], sums[k][0]);
            sums[k][1] = T::fused(simd, value, many[1], sums[k][1]);
        }
    }
    sums
}

/// 2^(rate·|x − x′|² / −2), from ⟨x, x′⟩ and the sum of the two rows' offsets. A row's offset is |x|² / −2.
#[inline(always)]
pub fn decay<S: Simd, T: Real>(
    simd: S,
    products: [T::Lanes<S>; RUN],
    offsets: [T::Lanes<S>; RUN],
    rate: T,
) -> [T::Lanes<S>; RUN] {
    let mut powers = products;
    for k in 0..RUN {
        powers[k] = T::product(simd, T::sum(simd, products[k], offsets[k]), T::splat(simd, rate));
    }
    T::exp2(simd, powers, T::of(0.0))
}

/// Rows laid out for [`Packed::dense_products`] and [`Packed::sparse_products`].
pub struct Packed<T> {
    values: Vec<T>,
    /// Where the first panel starts, so that no load straddles two cache lines.
    start: usize,
    features: usize,
    panel_width: usize,
    rows: usize,
}

impl<T: Real> Packed<T> {
    /// Memory for [`Self::new`], as yet untouched.
    pub fn room(rows: usize, features: usize) -> Vec<T> {
        Vec::with_capacity(rows * features.max(1) + 16)
    }

    /// All zeros, in `room` if that is enough. `rows` is a multiple of [`PADDING`].
    /// The panels are as wide as `with_widest_simd!` needs them.
    pub fn new(rows: usize, features: usize, room: Vec<T>) -> Self {
        with_widest_simd!(|simd| Self::for_simd(simd, rows, features, room))
    }

    fn for_simd<S: Simd>(simd: S, rows: usize, features: usize, mut values: Vec<T>) -> Self {
        let features = features.max(1);
        values.resize(rows * features + 16, T::default());
        let start = values.as_ptr().align_offset(64).min(16);
        Self { values, start, features, panel_width: panel_width::<S, T>(simd), rows }
    }

    /// Returns what stores a feature's value in `row`.
    pub fn row_setter(&mut self, row: usize) -> impl FnMut(usize, f64) {
        let width = self.panel_width;
        let values = &mut self.values[self.start + (row - row % width) * self.features + row % width..];
        move |feature, value| values[feature * width] = T::of(value)
    }

    #[inline(always)]
    fn pairs<S: Simd>(&self) -> &[[T::Lanes<S>; 2]] {
        T::lanes::<S>(&self.values[self.start..self.start + self.rows * self.features]).as_chunks().0
    }

    /// Fills `out`, a line for each of the tile's rows. `tile` holds those rows feature by feature.
    /// `meanwhile` is called at even intervals.
    #[inline(always)]
    pub fn dense_products<S: Simd>(
        &self,
        simd: S,
        tile: &[[T; TILE_ROWS]],
        out: &mut [T],
        meanwhile: &mut impl FnMut(),
    ) {
        let out = T::lanes_mut::<S>(out).as_chunks_mut::<2>().0;
        let panels = self.rows / self.panel_width;
        for (index, panel) in self.pairs::<S>().chunks_exact(self.features).enumerate() {
            meanwhile();
            let sums = panel_products(simd, tile, panel);
            for row in 0..TILE_ROWS {
                out[row * panels + index] = sums[row];
            }
        }
    }

    /// As [`Self::dense_products`], but with its [`decay`] in place of each product. Taken a panel at a time,
    /// the power's long chain of operations runs beside the next panel's products.
    #[inline(always)]
    pub fn dense_decays<S: Simd>(
        &self,
        simd: S,
        tile: &[[T; TILE_ROWS]],
        (few, many, rate): ([T; TILE_ROWS], &[T], T),
        out: &mut [T],
        meanwhile: &mut impl FnMut(),
    ) {
        let out = T::lanes_mut::<S>(out).as_chunks_mut::<2>().0;
        let panels = self.rows / self.panel_width;
        let many = T::lanes::<S>(many).as_chunks::<2>().0;
        // With a bounds check between the stores, the compiler would take each row's chain by itself.
        let mut lines = out.chunks_exact_mut(panels);
        let [a, b, c, d, e, f] = std::array::from_fn(|_| lines.next().unwrap_or_default());
        let places = a.iter_mut().zip(b).zip(c.iter_mut().zip(d)).zip(e.iter_mut().zip(f));
        for ((panel, many), ((first, second), third)) in
            self.pairs::<S>().chunks_exact(self.features).zip(many).zip(places)
        {
            meanwhile();
            let sums = panel_products(simd, tile, panel);
            for (pair, (upper, lower)) in [first, second, third].into_iter().enumerate() {
                let mut products = [sums[0][0]; RUN];
                let mut offsets = [sums[0][0]; RUN];
                for k in 0..RUN {
                    products[k] = sums[2 * pair + k / 2][k % 2];
                    offsets[k] = T::sum(simd, T::splat(simd, few[2 * pair + k / 2]), many[k % 2]);
                }
                let [a, b, c, d] = decay(simd, products, offsets, rate);
                (*upper, *lower) = ([a, b], [c, d]);
            }
        }
    }

    /// Fills `out` with the products of one sparse row.
    #[inline(always)]
    pub fn sparse_products<S: Simd>(&self, simd: S, row: &[(u32, T)], out: &mut [T], meanwhile: &mut impl FnMut()) {
        let out = T::lanes_mut::<S>(out).as_chunks_mut::<2>().0;
        // The widest panels come in twos, and so may leave a pair over.
        let (fours, rest) = out.as_chunks_mut::<4>();
        let (of_fours, of_rest) = self.pairs::<S>().split_at(fours.len() * 4 * self.features);
        for (out, panels) in fours.iter_mut().zip(of_fours.chunks_exact(4 * self.features)) {
            meanwhile();
            *out = sparse_panel_products(simd, row, panels);
        }
        if let Some(out) = rest.first_chunk_mut::<2>() {
            *out = sparse_panel_products(simd, row, of_rest);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::lanes::at_every_width;

    const ROWS: usize = 3 * PADDING;

    /// The dense products, the sparse ones and the decays, where the many have `value(row, feature)`.
    fn products<S: Simd, T: Real>(simd: S, value: impl Fn(usize, usize) -> f64) -> [Vec<f64>; 3] {
        let mut packed = Packed::<T>::for_simd(simd, ROWS, 3, Vec::new());
        for row in 0..ROWS {
            let mut set = packed.row_setter(row);
            (0..3).for_each(|feature| set(feature, value(row, feature)));
        }
        let tile = [1.0, 0.0, -2.0].map(|value| std::array::from_fn(|row| T::of(value * row as f64)));
        let mut dense = vec![T::default(); TILE_ROWS * ROWS];
        let mut sparse = vec![T::default(); ROWS];
        let mut decays = dense.clone();
        packed.dense_products(simd, &tile, &mut dense, &mut || ());
        packed.sparse_products(simd, &[(0, T::of(1.0)), (2, T::of(-2.0))], &mut sparse, &mut || ());
        let offsets = ([T::of(-9.0); TILE_ROWS], &[T::of(-7.0); ROWS][..], T::of(0.3));
        packed.dense_decays(simd, &tile, offsets, &mut decays, &mut || ());
        [dense, sparse, decays].map(|values| values.into_iter().map(T::widen).collect())
    }

    #[test]
    fn every_instruction_set_gives_the_plain_products() {
        let value = |row: usize, feature: usize| (row * (feature + 1)) as f64;
        let line = |factor: usize| (0..ROWS).map(move |row| -5.0 * (row * factor) as f64);
        let expected: [Vec<f64>; 2] = [(0..TILE_ROWS).flat_map(line).collect(), line(1).collect()];
        let mut all = vec![products::<_, f32>(pulp::Scalar::new(), value)];
        all.extend(at_every_width!(|simd| products::<_, f32>(simd, value)));
        all.extend(at_every_width!(|simd| products::<_, f64>(simd, value)));
        all.iter().for_each(|found| assert_eq!(found[..2], expected));
    }

    #[test]
    fn the_width_changes_no_bit() {
        let value = |row: usize, feature: usize| ((3 * row + feature) as f64).sin();
        for all in [
            at_every_width!(|simd| products::<_, f32>(simd, value)),
            at_every_width!(|simd| products::<_, f64>(simd, value)),
        ] {
            assert!(all.iter().all(|found| *found == all[0]));
            let product = value(100, 0) - 2.0 * value(100, 2);
            assert!((all[0][2][ROWS + 100] / (0.3 * (product - 16.0)).exp2() - 1.0).abs() < 1e-6);
        }
    }
}
