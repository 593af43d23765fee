//! Many weighted sums of kernels over one set of rows. A kernel value is computed once, however many sums use it.

use pulp::Simd;

use super::embedded::EmbeddedRows;
use super::fitted::FittedKernel;
use super::packed_rows::PackedRows;
use crate::kernel::Term;
use crate::numeric::Threads;
use crate::numeric::lanes::with_widest_simd;

/// The rows whose lines of kernel values are computed at a time. A strip of them stays in a core's nearest cache.
const BATCH: usize = 48;

/// The registers that hold a strip of one sum, and their values at the widest.
const REGISTERS: usize = 8;
const WIDEST_STRIP: usize = 64;

/// Added to a line's length, so that a strip's lines do not all fall in one set of the processor's cache.
const SKEW: usize = 8;

pub struct ManySums {
    count: usize,
    /// How many rows the terms are among.
    rows: usize,
    /// For each batch, the sums that it has terms of, and those terms, by their places in the batch.
    batches: Vec<Vec<(usize, Vec<Term>)>>,
}

impl ManySums {
    /// Each sum's terms, among so many rows.
    pub fn new(sums: &[Vec<Term>], rows: usize) -> Self {
        let mut batches: Vec<Vec<(usize, Vec<Term>)>> = vec![Vec::new(); rows.div_ceil(BATCH)];
        for (sum, terms) in sums.iter().enumerate() {
            for &Term { row, weight } in terms {
                let batch = &mut batches[row as usize / BATCH];
                let term = Term { row: row % BATCH as u32, weight };
                match batch.last_mut().filter(|last| last.0 == sum) {
                    Some((_, terms)) => terms.push(term),
                    None => batch.push((sum, vec![term])),
                }
            }
        }
        Self { count: sums.len(), rows, batches }
    }

    /// A line for each sum, with its value for each of `rows` of `own`. The terms are rows of `left`.
    pub fn on(&self, fitted: &FittedKernel, left: &EmbeddedRows, own: &EmbeddedRows, rows: &[u32]) -> Vec<f64> {
        let packed = PackedRows::<f64>::new(fitted, left, own, rows, &Threads::ONE);
        let width = rows.len().next_multiple_of(WIDEST_STRIP);
        let mut sums = vec![0.0; self.count * width];
        let mut values = vec![0.0; BATCH * (width + SKEW)];
        for (batch, terms) in (0..self.rows as u32).collect::<Vec<_>>().chunks(BATCH).zip(&self.batches) {
            let values = &mut values[..batch.len() * (width + SKEW)];
            packed.fill_columns(fitted, (left, batch), own, (values, 0, &|_| rows.len()), &Threads::ONE);
            with_widest_simd!(|simd| add_batch(simd, &mut sums, width, values, terms));
        }
        sums.chunks(width).flat_map(|line| &line[..rows.len()]).copied().collect()
    }
}

#[inline(always)]
fn add_batch<S: Simd>(simd: S, sums: &mut [f64], width: usize, values: &[f64], terms: &[(usize, Vec<Term>)]) {
    let strip = REGISTERS * size_of::<S::f64s>() / size_of::<f64>();
    for first in (0..width).step_by(strip) {
        for (sum, terms) in terms {
            let out = &mut S::as_mut_simd_f64s(&mut sums[sum * width + first..][..strip]).0[..REGISTERS];
            let mut totals = [simd.splat_f64s(0.0); REGISTERS];
            totals.copy_from_slice(out);
            for term in terms {
                let line =
                    &S::as_simd_f64s(&values[term.row as usize * (width + SKEW) + first..][..strip]).0[..REGISTERS];
                let weight = simd.splat_f64s(term.weight);
                for register in 0..REGISTERS {
                    totals[register] = simd.mul_add_e_f64s(weight, line[register], totals[register]);
                }
            }
            out.copy_from_slice(&totals);
        }
    }
}
