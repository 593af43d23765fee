//! Rows of numbers, dense or sparse, behind one interface.

use std::ops::Range;

use ndarray::{Array1, Array2, Axis};
use serde::{Deserialize, Serialize};

use super::{Row, Sparse};
use crate::numeric::lanes::with_simd;
use crate::numeric::{Threads, pages, vector};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Matrix {
    /// Always in row-major order.
    Dense(Array2<f64>),
    Sparse(Sparse),
}

/// Each column's mean and population variance.
#[derive(Debug, Clone)]
pub struct Moments {
    pub mean: Array1<f64>,
    pub variance: Array1<f64>,
}

impl Matrix {
    pub fn rows(&self) -> usize {
        match self {
            Self::Dense(dense) => dense.nrows(),
            Self::Sparse(sparse) => sparse.ends.len(),
        }
    }

    pub fn width(&self) -> usize {
        match self {
            Self::Dense(dense) => dense.ncols(),
            Self::Sparse(sparse) => sparse.width,
        }
    }

    /// How many values are stored.
    pub fn stored(&self) -> usize {
        match self {
            Self::Dense(dense) => dense.len(),
            Self::Sparse(sparse) => sparse.values.len(),
        }
    }

    /// Whether a matrix from a file can be indexed safely.
    pub fn is_well_formed(&self) -> bool {
        match self {
            Self::Dense(_) => true,
            Self::Sparse(sparse) => sparse.is_well_formed(),
        }
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> Row<'_> {
        match self {
            Self::Dense(dense) => {
                Row::Dense(&dense.as_slice().unwrap_or_default()[row * dense.ncols()..][..dense.ncols()])
            }
            Self::Sparse(sparse) => {
                let (columns, values) = sparse.row(row);
                Row::Sparse(columns, values)
            }
        }
    }

    pub fn select(&self, rows: &[u32]) -> Self {
        match self {
            Self::Dense(dense) => {
                let mut chosen = pages::zeros(rows.len(), dense.ncols());
                chosen
                    .rows_mut()
                    .into_iter()
                    .zip(rows)
                    .for_each(|(mut out, &row)| out.assign(&dense.row(row as usize)));
                Self::Dense(chosen)
            }
            Self::Sparse(sparse) => {
                let mut chosen = Sparse::with_width(sparse.width);
                for &row in rows {
                    self.row(row as usize).for_each(|column, value| chosen.push(column, value));
                    chosen.end_row();
                }
                Self::Sparse(chosen)
            }
        }
    }

    pub fn transposed(&self, threads: &Threads) -> Self {
        match self {
            Self::Dense(dense) => {
                /// Rows that stay in the processor's cache while each column is read from them.
                const BAND: usize = 256;
                let mut transposed = pages::zeros(dense.ncols(), dense.nrows());
                let bands = transposed.axis_chunks_iter_mut(Axis(1), BAND).zip(dense.axis_chunks_iter(Axis(0), BAND));
                bands.for_each(|(mut to, from)| to.assign(&from.t()));
                Self::Dense(transposed)
            }
            Self::Sparse(sparse) => Self::Sparse(sparse.transposed(threads)),
        }
    }

    /// A copy in which some columns have `value(row, column)`.
    pub fn with_columns(&self, columns: Range<usize>, value: impl Fn(usize, usize) -> f64) -> Self {
        match self {
            Self::Dense(dense) => {
                let mut changed = dense.clone();
                for (row, mut line) in changed.rows_mut().into_iter().enumerate() {
                    columns.clone().for_each(|column| line[column] = value(row, column));
                }
                Self::Dense(changed)
            }
            Self::Sparse(sparse) => {
                let mut changed = Sparse::with_width(sparse.width);
                for row in 0..self.rows() {
                    let (places, values) = sparse.row(row);
                    let own = || places.iter().map(|&place| place as usize).zip(values.iter().copied());
                    let before = own().filter(|entry| entry.0 < columns.start);
                    let after = own().filter(|entry| entry.0 >= columns.end);
                    let within = columns.clone().map(|column| (column, value(row, column)));
                    before.chain(within).chain(after).for_each(|(column, value)| changed.push(column, value));
                    changed.end_row();
                }
                Self::Sparse(changed)
            }
        }
    }

    /// Rows in each piece of a parallel pass: enough to be worth a thread, and to outweigh a result per column.
    pub fn piece_rows(&self) -> usize {
        let pieces = (self.stored() / (1 << 16).max(16 * self.width())).clamp(1, 32);
        self.rows().div_ceil(pieces).max(1)
    }

    /// X·w.
    pub fn times(&self, w: &[f64], threads: &Threads) -> Array1<f64> {
        let mut out = vec![0.0; self.rows()];
        threads.fill(&mut out, self.piece_rows(), |start, out| {
            with_simd!(|simd| for (offset, out) in out.iter_mut().enumerate() {
                *out = match self.row(start + offset) {
                    Row::Dense(row) => vector::dot_with(simd, row, w),
                    sparse => sparse.dot(w),
                };
            });
        });
        out.into()
    }

    /// Xᵀ·r.
    pub fn transposed_times(&self, r: &[f64], threads: &Threads) -> Array1<f64> {
        self.sum_over_rows(threads, self.width(), |rows, sum| {
            with_simd!(|simd| for index in rows.filter(|&index| r[index] != 0.0) {
                match self.row(index) {
                    Row::Dense(row) => vector::add_scaled_with(simd, sum, r[index], row),
                    sparse => sparse.add_to(sum, r[index]),
                }
            });
        })
    }

    /// Adds up what `add` gathers from each piece of the rows, in the pieces' order.
    pub fn sum_over_rows(
        &self,
        threads: &Threads,
        len: usize,
        add: impl Fn(Range<usize>, &mut [f64]) + Sync,
    ) -> Array1<f64> {
        let pieces = threads.ranges(self.rows(), self.piece_rows(), |rows| {
            let mut sum = vec![0.0; len];
            add(rows, &mut sum);
            Array1::from(sum)
        });
        pieces.into_iter().reduce(|total, piece| total + piece).unwrap_or_else(|| Array1::zeros(len))
    }

    /// Moments with row `i` counted `weight(i)` times. A constant column has a variance of exactly 0.
    pub fn moments(&self, weight: impl Fn(usize) -> f64 + Sync, threads: &Threads) -> Moments {
        let n = self.width();
        let total = (0..self.rows()).map(&weight).sum::<f64>();
        // Sums are taken about a value that occurs in the column, so that a large offset cancels before squaring.
        let mut origin = vec![0.0; n];
        (0..self.rows())
            .filter(|&row| weight(row) > 0.0)
            .take(1)
            .for_each(|first| self.row(first).add_to(&mut origin, 1.0));
        let sums = self.sum_over_rows(threads, 3 * n, |rows, sums| {
            let (first, rest) = sums.split_at_mut(n);
            let (second, present) = rest.split_at_mut(n);
            with_simd!(|_simd| for index in rows {
                let weight = weight(index);
                match self.row(index) {
                    Row::Dense(row) => {
                        for (((first, second), value), origin) in
                            first.iter_mut().zip(&mut *second).zip(row).zip(&origin)
                        {
                            *first += weight * (value - origin);
                            *second += weight * (value - origin) * (value - origin);
                        }
                    }
                    sparse => sparse.for_each(|j, value| {
                        first[j] += weight * (value - origin[j]);
                        second[j] += weight * (value - origin[j]) * (value - origin[j]);
                        present[j] += weight;
                    }),
                }
            });
        });
        let mut mean = Array1::zeros(n);
        let mut variance = Array1::zeros(n);
        for j in 0..n {
            let zeros = total - sums[2 * n + j];
            let zeros = if matches!(self, Self::Dense(_)) || zeros < 1e-11 * total { 0.0 } else { zeros };
            let offset = (sums[j] - zeros * origin[j]) / total;
            mean[j] = origin[j] + offset;
            variance[j] = ((sums[n + j] + zeros * origin[j] * origin[j]) / total - offset * offset).max(0.0);
        }
        Moments { mean, variance }
    }

    /// What can be taken from each column to centre it without filling in any zeros.
    pub fn removable(&self, mean: &Array1<f64>) -> Array1<f64> {
        let Self::Sparse(sparse) = self else { return mean.clone() };
        let mut counts = vec![0; sparse.width];
        sparse.columns.iter().for_each(|&column| counts[column as usize] += 1);
        mean.iter().zip(counts).map(|(&mean, count)| if count == self.rows() { mean } else { 0.0 }).collect()
    }

    /// A copy with `shift` taken from each stored value.
    pub fn shifted(&self, shift: &Array1<f64>) -> Self {
        match self {
            Self::Dense(dense) => Self::Dense(dense - &shift.view().insert_axis(Axis(0))),
            Self::Sparse(sparse) => {
                let values = sparse.columns.iter().zip(&sparse.values).map(|(&j, value)| value - shift[j as usize]);
                let ends = sparse.ends.clone();
                let columns = sparse.columns.clone();
                Self::Sparse(Sparse { width: sparse.width, ends, columns, values: values.collect() })
            }
        }
    }
}
