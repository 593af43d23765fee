//! Many kernel values at once, by whichever way suits the kernel, with nothing kept.

use super::panel::SLICE_BYTES;
use super::strip::Layout;
use super::{Panel, Points, RowCache, Space, Term};
use crate::numeric::Threads;
use crate::numeric::lanes::Real;

impl Space {
    /// Σ weight·K(term, x) for each of `rows`, in double precision. Terms are rows of `left`.
    pub fn sums(&self, left: &Points, terms: &[Term], own: &Points, rows: &[u32], threads: &Threads) -> Vec<f64> {
        self.sums_in::<f64>(left, terms, own, rows, threads)
    }

    /// As [`Self::sums`], with kernel values in the precision `T`. No cache is used, and little memory.
    pub fn sums_in<T: Real>(
        &self,
        left: &Points,
        terms: &[Term],
        own: &Points,
        rows: &[u32],
        threads: &Threads,
    ) -> Vec<f64> {
        if terms.is_empty() {
            return vec![0.0; rows.len()];
        }
        if let (Some(w), Some(matrix)) = (self.combined(left, terms), own.x.matrix()) {
            let score = |&row: &u32| own.dot(matrix.row(row as usize), &w) * own.factors[row as usize];
            let pieces = rows.chunks((1usize << 16).div_ceil(own.cost().max(1)));
            return threads.map(pieces, |rows| rows.iter().map(score).collect::<Vec<_>>()).concat();
        }
        if let Some(((spectrum, of_terms), of_rows)) = self.spectrum_of(left).zip(own.x.sequences()) {
            let normalised = |&Term { row, weight }: &Term| Term { row, weight: weight * left.factors[row as usize] };
            let sums =
                spectrum.sums(of_terms, &terms.iter().map(normalised).collect::<Vec<_>>(), of_rows, rows, threads);
            return rows.iter().zip(sums).map(|(&row, sum)| sum * own.factors[row as usize]).collect();
        }
        let slice = |rows| {
            let panel = Panel::<T>::new(self, left, own, rows, threads);
            panel.sums(self, (left, terms), own, (&mut RowCache::default(), &|_| false), threads)
        };
        let strip_for_each_thread = Layout::of(left).strip_rows::<T>(left).min(256) * threads.count();
        rows.chunks((SLICE_BYTES / Panel::<T>::bytes(left, 1)).max(strip_for_each_thread)).flat_map(slice).collect()
    }

    /// Σ weight·x over the terms, if the kernel is the plain inner product of the embedded vectors.
    pub fn combined(&self, points: &Points, terms: &[Term]) -> Option<Vec<f64>> {
        let matrix = points.x.matrix().filter(|_| self.is_linear())?;
        let mut w = vec![0.0; matrix.width()];
        for &Term { row, weight } in terms {
            let weight = weight * points.factors[row as usize];
            points.for_each(matrix.row(row as usize), |feature, value| w[feature] += weight * value);
        }
        Some(w)
    }

    /// K between each of `rows` and each of `columns`, line by line.
    pub fn matrix(&self, points: &Points, rows: &[u32], columns: &[u32], threads: &Threads) -> Vec<f64> {
        let mut out = vec![0.0; rows.len() * columns.len()];
        if let Some((spectrum, sequences)) = self.spectrum_of(points) {
            let store =
                |line: &mut [f64], i: usize, j: usize, value| line[j] = points.normalised(rows[i], columns[j], value);
            spectrum.fill((sequences, rows, columns), (&mut out, |_| 0), store, threads);
        } else {
            let panel = Panel::new(self, points, points, columns, threads);
            panel.fill_columns(self, (points, rows), points, (&mut out, 0, &|_| columns.len()), threads);
        }
        out
    }
}
