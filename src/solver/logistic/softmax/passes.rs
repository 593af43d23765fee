//! Passes over the rows, a band at a time. A matrix here has a line for each row and a column for each class.

use std::ops::Range;

use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis, s};

use super::Softmax;
use crate::data::Matrix;

/// Rows whose lines stay in a core's cache between the two products of a pass.
const BAND: usize = 256;

fn bands(rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    rows.clone().step_by(BAND).map(move |start| start..rows.end.min(start + BAND))
}

impl Softmax {
    /// Enough rows to be worth a thread, and to outweigh a gradient of their own.
    fn piece_rows(&self) -> usize {
        let x = &self.column.x;
        let pieces = ((x.stored() + 8 * x.rows()) * self.classes / (1 << 18)).min(x.stored() / (16 * x.width().max(1)));
        x.rows().div_ceil(pieces.clamp(1, 32))
    }

    /// A matrix that is filled in a band at a time.
    fn by_band(&self, fill: impl Fn(Range<usize>, &mut [f64]) + Sync) -> Array1<f64> {
        let mut matrix = vec![0.0; self.y.len() * self.classes];
        self.column.threads.fill(&mut matrix, self.piece_rows() * self.classes, |start, lines| {
            let rows = start / self.classes..(start + lines.len()) / self.classes;
            bands(rows).zip(lines.chunks_mut(BAND * self.classes)).for_each(|(band, lines)| fill(band, lines));
        });
        matrix.into()
    }

    /// A matrix that is filled in row by row.
    pub(super) fn by_row(&self, fill: impl Fn(usize, &mut [f64]) + Sync) -> Array1<f64> {
        self.by_band(|band, lines| band.zip(lines.chunks_mut(self.classes)).for_each(|(row, line)| fill(row, line)))
    }

    /// θ as W with b under it.
    fn as_matrix(&self, theta: &Array1<f64>) -> Array2<f64> {
        let length = self.column.n() + 1;
        Array2::from_shape_fn((length, self.classes), |(j, k)| theta[k * length + j])
    }

    /// Z = XW + 1bᵀ.
    pub(super) fn times(&self, theta: &Array1<f64>) -> Array1<f64> {
        let w = self.as_matrix(theta);
        self.by_band(|band, z| self.fill_scores(&w, band, z))
    }

    fn fill_scores(&self, w: &Array2<f64>, band: Range<usize>, z: &mut [f64]) {
        let Ok(mut z) = ArrayViewMut2::from_shape((band.len(), self.classes), z) else { return };
        z.assign(&w.row(self.column.n()));
        match &*self.column.x {
            Matrix::Dense(x) => general_mat_mul(1.0, &x.slice(s![band, ..]), &w.slice(s![..-1, ..]), 1.0, &mut z),
            x @ Matrix::Sparse(_) => {
                for (row, mut z) in band.zip(z.rows_mut()) {
                    x.row(row).for_each(|j, value| z.scaled_add(value, &w.row(j)));
                }
            }
        }
    }

    /// XᵀR + λW, and for b the sums of R's columns. `fill` gives a row's line of R, and a number to be returned.
    pub(super) fn pull_back_by(
        &self,
        theta: &Array1<f64>,
        fill: impl Fn(usize, &mut [f64]) -> f64 + Sync,
    ) -> (Array1<f64>, Vec<f64>) {
        self.pull_back_bands(theta, |band, r| {
            band.zip(r.chunks_mut(self.classes)).map(|(row, r)| fill(row, r)).collect()
        })
    }

    /// As [`Self::pull_back_by`], where `change` is given each row's line of Z to make into its line of R.
    pub(super) fn there_and_back(&self, theta: &Array1<f64>, change: impl Fn(usize, &mut [f64]) + Sync) -> Array1<f64> {
        let w = self.as_matrix(theta);
        let fill = |band: Range<usize>, r: &mut [f64]| {
            self.fill_scores(&w, band.clone(), r);
            band.zip(r.chunks_mut(self.classes)).for_each(|(row, r)| change(row, r));
            Vec::new()
        };
        self.pull_back_bands(theta, fill).0
    }

    fn pull_back_bands(
        &self,
        theta: &Array1<f64>,
        fill: impl Fn(Range<usize>, &mut [f64]) -> Vec<f64> + Sync,
    ) -> (Array1<f64>, Vec<f64>) {
        let n = self.column.n();
        let of_piece = |rows: Range<usize>| {
            let mut sum = Array2::zeros((n + 1, self.classes));
            let mut numbers = Vec::new();
            let mut lines = vec![0.0; BAND * self.classes];
            for band in bands(rows) {
                let r = &mut lines[..band.len() * self.classes];
                numbers.extend(fill(band.clone(), r));
                if let Ok(r) = ArrayView2::from_shape((band.len(), self.classes), r) {
                    self.add_pulls(&mut sum, band, r);
                }
            }
            (sum, numbers)
        };
        let pieces = self.column.threads.ranges(self.y.len(), self.piece_rows(), of_piece);
        let (sums, numbers): (Vec<Array2<f64>>, Vec<Vec<f64>>) = pieces.into_iter().unzip();
        let mut gradient = sums.into_iter().reduce(|total, piece| total + piece).unwrap_or_default();
        gradient.slice_mut(s![..n, ..]).scaled_add(self.column.l2, &self.as_matrix(theta).slice(s![..n, ..]));
        gradient.row_mut(n).mapv_inplace(|slope| slope * f64::from(self.column.has_bias()));
        (gradient.t().iter().copied().collect(), numbers.concat())
    }

    fn add_pulls(&self, sum: &mut Array2<f64>, band: Range<usize>, r: ArrayView2<f64>) {
        match &*self.column.x {
            Matrix::Dense(x) => {
                general_mat_mul(1.0, &x.slice(s![band, ..]).t(), &r, 1.0, &mut sum.slice_mut(s![..-1, ..]))
            }
            x @ Matrix::Sparse(_) => {
                for (row, r) in band.zip(r.rows()) {
                    x.row(row).for_each(|j, value| sum.row_mut(j).scaled_add(value, &r));
                }
            }
        }
        sum.row_mut(self.column.n()).scaled_add(1.0, &r.sum_axis(Axis(0)));
    }
}
