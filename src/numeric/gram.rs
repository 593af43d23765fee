//! Weighted sums of outer products, as in a Hessian.

use super::lanes::with_widest_simd;
use super::tile::{Packed, TILE_ROWS};

/// Rows taken at a time, so that they stay in the nearest cache.
const BAND: usize = 128;

/// Adds Σ weight·(row − centre)(row − centre)ᵀ to the square `sum`. Only its lower triangle is complete.
pub fn add_lower<'a>(sum: &mut [f64], centre: &[f64], mut rows: impl Iterator<Item = (&'a [f64], f64)>) {
    let n = centre.len();
    let padded = n.next_multiple_of(16);
    // The columns play the part of rows here: each is a vector with a value for every row of the band.
    let mut packed = Packed::<f64>::new(padded, BAND, Vec::new());
    let mut tiles = vec![[0.0; TILE_ROWS]; n.div_ceil(TILE_ROWS) * BAND];
    let mut line = vec![0.0; padded + TILE_ROWS];
    let mut products = vec![0.0; TILE_ROWS * padded];
    loop {
        let band: Vec<_> = rows.by_ref().take(BAND).collect();
        if band.is_empty() {
            return;
        }
        crate::system::cancel::check();
        with_widest_simd!(|simd| {
            for place in 0..BAND {
                let (row, root) = band.get(place).map_or((centre, 0.0), |&(row, weight)| (row, weight.sqrt()));
                for ((out, value), centre) in line.iter_mut().zip(row).zip(centre) {
                    *out = root * (value - centre);
                }
                packed.set_feature(simd, place, &line[..padded]);
                for (tile, values) in line.as_chunks::<TILE_ROWS>().0[..n.div_ceil(TILE_ROWS)].iter().enumerate() {
                    tiles[tile * BAND + place] = *values;
                }
            }
            for ((index, tile), sum) in tiles.chunks(BAND).enumerate().zip(sum.chunks_mut(TILE_ROWS * n)) {
                let needed = n.min((index + 1) * TILE_ROWS);
                packed.dense_products(simd, tile, needed, &mut products, &mut || ());
                for (sum, products) in sum.chunks_mut(n).zip(products.chunks(padded)) {
                    for (sum, product) in sum.iter_mut().zip(&products[..needed]) {
                        *sum += product;
                    }
                }
            }
        });
    }
}
