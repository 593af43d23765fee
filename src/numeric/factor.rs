//! A Cholesky factor A = RᵀR from which rows and columns can be taken out.

use pulp::Simd;

use super::lanes::{with_simd, with_widest_simd};
use super::tile::TILE_ROWS;
use super::{Threads, vector};

/// Two registers of the widest instruction set. Rows are padded to a multiple of it.
const STRIP: usize = 16;

/// Rows that are eliminated together, so that they stay in a core's cache.
const PANEL: usize = 2 * STRIP;

/// Rows below a panel that make up one piece of parallel work.
const PIECE: usize = 8 * TILE_ROWS;

/// R, with R⁻ᵀb for each right-hand side b as further columns.
pub struct Factor {
    n: usize,
    /// n + the number of right-hand sides, padded.
    width: usize,
    /// Row by row. What is below the diagonal is never read.
    values: Vec<f64>,
    is_out: Vec<bool>,
}

impl Factor {
    /// Factors the square `a` with its diagonal raised by the share `ridge`. A row whose pivot is lost in rounding
    /// all the same is taken out.
    pub fn new(a: &[f64], ridge: f64, sides: &[&[f64]], threads: &Threads) -> Self {
        let n = a.len().isqrt();
        // An odd number of strips keeps a column from falling in one set of the processor's cache.
        let width = ((n + sides.len()).div_ceil(STRIP) | 1) * STRIP;
        let mut values = Vec::with_capacity(n * width);
        for i in 0..n {
            values.extend_from_slice(&a[i * n..][..n]);
            values.extend(sides.iter().map(|side| side[i]));
            values.resize((i + 1) * width, 0.0);
            values[i * width + i] *= 1.0 + ridge;
        }
        let mut is_out = vec![false; n];
        for first in (0..n).step_by(PANEL) {
            let (panel, below) = values[first * width..].split_at_mut(PANEL.min(n - first) * width);
            for i in first..n.min(first + PANEL) {
                let (done, rest) = panel.split_at_mut((i - first) * width);
                let row = &mut rest[..width];
                eliminate(row, i, done);
                is_out[i] = row[i] <= ridge / 2.0 * a[i * n + i] || !row[i].is_normal();
                let scale = if is_out[i] { 0.0 } else { row[i].sqrt().recip() };
                row[i..].iter_mut().for_each(|value| *value *= scale);
            }
            threads.fill(below, PIECE * width, |start, rows| {
                let first_row = first + PANEL + start / width;
                with_widest_simd!(|simd| for (tile, rows) in rows.chunks_mut(TILE_ROWS * width).enumerate() {
                    eliminate_tile(simd, rows, first_row + tile * TILE_ROWS, panel);
                });
            });
        }
        Self { n, width, values, is_out }
    }

    pub fn is_in(&self, i: usize) -> bool {
        !self.is_out[i]
    }

    /// R⁻ᵀb for one of the right-hand sides, with 0 for the rows that are out.
    pub fn half_solved(&self, side: usize) -> Vec<f64> {
        (0..self.n).map(|i| if self.is_out[i] { 0.0 } else { self.values[i * self.width + self.n + side] }).collect()
    }

    /// A⁻¹b, with 0 for the rows that are out.
    pub fn solve(&self, b: &[f64]) -> Vec<f64> {
        let mut z = b.to_vec();
        with_simd!(|simd| for i in (0..self.n).filter(|&i| !self.is_out[i]) {
            let row = &self.values[i * self.width..][..self.n];
            z[i] /= row[i];
            let (done, rest) = z.split_at_mut(i + 1);
            vector::add_scaled_with(simd, rest, -done[i], &row[i + 1..]);
        });
        self.back_substitute(&z)
    }

    /// R⁻¹z, with 0 for the rows that are out.
    pub fn back_substitute(&self, z: &[f64]) -> Vec<f64> {
        let mut x = vec![0.0; self.n];
        with_simd!(|simd| for i in (0..self.n).rev() {
            if !self.is_out[i] {
                let row = &self.values[i * self.width..][..self.n];
                x[i] = (z[i] - vector::dot_with(simd, &row[i + 1..], &x[i + 1..])) / row[i];
            }
        });
        x
    }

    /// Becomes the factor of A without row and column `k`, by rotating R's row `k` into the rows below it.
    pub fn take_out(&mut self, k: usize) {
        self.is_out[k] = true;
        let (above, below) = self.values.split_at_mut((k + 1) * self.width);
        let leaving = &mut above[k * self.width..];
        with_widest_simd!(|_simd| for (i, row) in (k + 1..).zip(below.chunks_exact_mut(self.width)) {
            if !self.is_out[i] {
                let length = (row[i] * row[i] + leaving[i] * leaving[i]).sqrt();
                let cos = row[i] / length;
                let sin = leaving[i] / length;
                for (own, other) in row[i..].iter_mut().zip(&mut leaving[i..]) {
                    (*own, *other) = (cos * *own + sin * *other, cos * *other - sin * *own);
                }
            }
        });
    }
}

/// Takes Rₖᵢ·Rₖ from row `i`, for each finished row Rₖ in `done`.
fn eliminate(row: &mut [f64], i: usize, done: &[f64]) {
    let width = row.len();
    let out = &mut row[i..];
    let threes = done.chunks_exact(3 * width);
    with_widest_simd!(|simd| {
        for line in threes.remainder().chunks_exact(width) {
            vector::add_scaled_with(simd, out, -line[i], &line[i..]);
        }
        for three in threes {
            let [a, b, c] = [&three[i..width], &three[width + i..2 * width], &three[2 * width + i..]];
            vector::add_three_scaled(simd, out, [(-a[0], a), (-b[0], b), (-c[0], c)]);
        }
    });
}

/// As [`eliminate`], for the rows from `i` on and a whole panel. Each strip of them stays in registers throughout.
#[inline(always)]
fn eliminate_tile<S: Simd>(simd: S, rows: &mut [f64], i: usize, panel: &[f64]) {
    let width = panel.len() / PANEL;
    if rows.len() < TILE_ROWS * width {
        return (i..).zip(rows.chunks_mut(width)).for_each(|(i, row)| eliminate(row, i, panel));
    }
    let mut factors = [[0.0; TILE_ROWS]; PANEL];
    for (factors, done) in factors.iter_mut().zip(panel.chunks_exact(width)) {
        factors.iter_mut().zip(&done[i..]).for_each(|(factor, value)| *factor = -value);
    }
    let panel = S::as_simd_f64s(panel).0.as_chunks::<2>().0;
    let rows = S::as_mut_simd_f64s(rows).0.as_chunks_mut::<2>().0;
    let pairs = panel.len() / PANEL;
    for column in i / (2 * S::F64_LANES)..pairs {
        let mut sums = [rows[column]; TILE_ROWS];
        for row in 0..TILE_ROWS {
            sums[row] = rows[row * pairs + column];
        }
        for (k, factors) in factors.iter().enumerate() {
            let done = panel[k * pairs + column];
            for row in 0..TILE_ROWS {
                let factor = simd.splat_f64s(factors[row]);
                sums[row][0] = simd.mul_add_e_f64s(factor, done[0], sums[row][0]);
                sums[row][1] = simd.mul_add_e_f64s(factor, done[1], sums[row][1]);
            }
        }
        for row in 0..TILE_ROWS {
            rows[row * pairs + column] = sums[row];
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array1, Array2};
    use rand::RngExt;

    use super::*;

    #[test]
    fn it_solves_the_system_of_the_rows_that_are_left() {
        let mut rng = crate::numeric::seeded(1);
        let x = Array2::from_shape_fn((130, 150), |_| rng.random::<f64>() - 0.5);
        let a = x.dot(&x.t());
        let b: Vec<f64> = (0..130).map(f64::from).collect();
        let mut factor = Factor::new(a.as_slice().unwrap(), 0.0, &[&b], &Threads::new(2));
        for leaving in [70, 0, 129, 24, 71] {
            factor.take_out(leaving);
            let solution = Array1::from(factor.back_substitute(&factor.half_solved(0)));
            let product = a.dot(&solution);
            assert_eq!(solution[leaving], 0.0);
            assert!((0..130).filter(|&i| factor.is_in(i)).all(|i| (product[i] - b[i]).abs() < 1e-9));
        }
    }
}
