//! Weighted sums of outer products, as in a Hessian.

use pulp::Simd;

use super::lanes::with_widest_simd;
use super::tile::TILE_ROWS;

/// Rows taken at a time, so that they stay in a core's cache.
const BAND: usize = 128;

/// The values in a cache line, and in two of the widest registers.
const LINE: usize = 8;
const PANEL: usize = 16;

/// Adds Σ weight·(row − centre)(row − centre)ᵀ to the square `sum`. Only its lower triangle is complete.
pub fn add_lower<'a>(sum: &mut [f64], centre: &[f64], mut rows: impl Iterator<Item = (&'a [f64], f64)>) {
    let n = centre.len();
    // An odd number of lines keeps a column from falling in one set of the processor's cache.
    let stride = n.next_multiple_of(PANEL) + LINE;
    let mut room = vec![0.0; BAND * stride + LINE];
    let start = room.as_ptr().align_offset(LINE * size_of::<f64>()).min(LINE);
    loop {
        let band: Vec<_> = rows.by_ref().take(BAND).collect();
        if band.is_empty() {
            return;
        }
        crate::system::cancel::check();
        let scaled = &mut room[start..][..band.len() * stride];
        with_widest_simd!(|simd| {
            for (line, (row, weight)) in scaled.chunks_exact_mut(stride).zip(band) {
                let root = weight.sqrt();
                for ((out, value), centre) in line.iter_mut().zip(row).zip(centre) {
                    *out = root * (value - centre);
                }
            }
            add_products(simd, sum, n, scaled, stride);
        });
    }
}

/// Adds the lower triangle of AᵀA, a tile at a time. The rows of A are `stride` long, and padded with zeros.
#[inline(always)]
fn add_products<S: Simd>(simd: S, sum: &mut [f64], n: usize, a: &[f64], stride: usize) {
    let width = 2 * size_of::<S::f64s>() / size_of::<f64>();
    for column in (0..n).step_by(width) {
        for first in (column..n).step_by(TILE_ROWS) {
            let mut tile = [[simd.splat_f64s(0.0); 2]; TILE_ROWS];
            for line in a.chunks_exact(stride) {
                let few = &line[first..first + TILE_ROWS];
                let many = S::as_simd_f64s(&line[column..column + width]).0;
                for row in 0..TILE_ROWS {
                    let value = simd.splat_f64s(few[row]);
                    tile[row][0] = simd.mul_add_e_f64s(value, many[0], tile[row][0]);
                    tile[row][1] = simd.mul_add_e_f64s(value, many[1], tile[row][1]);
                }
            }
            for (sum, products) in sum[first * n..].chunks_mut(n).zip(&tile) {
                let products: &[f64] = pulp::bytemuck::cast_slice(products);
                sum[column..].iter_mut().zip(products).for_each(|(sum, product)| *sum += product);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::lanes::at_every_width;

    #[test]
    fn the_lower_triangle_is_the_plain_sum_at_every_width() {
        for n in [1usize, 6, 16, 17, 47] {
            let stride = n.next_multiple_of(PANEL) + LINE;
            let value = |row: usize, column: usize| if column < n { ((7 * row + 3 * column) % 11) as f64 } else { 0.0 };
            let a: Vec<f64> = (0..5 * stride).map(|place| value(place / stride, place % stride)).collect();
            let sums = at_every_width!(|simd| {
                let mut sum = vec![1.0; n * n];
                add_products(simd, &mut sum, n, &a, stride);
                sum
            });
            for (i, j) in (0..n).flat_map(|i| (0..=i).map(move |j| (i, j))) {
                let wanted = 1.0 + (0..5).map(|row| value(row, i) * value(row, j)).sum::<f64>();
                assert!(sums.iter().all(|sum| sum[i * n + j] == wanted), "{n} {i} {j}");
            }
        }
    }
}
