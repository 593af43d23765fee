//! Rows that store only their values other than zero.

use std::ops::Range;

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::Matrix;
use crate::numeric::{Threads, pages, vector};

/// Compressed sparse rows. Columns ascend within a row.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Sparse {
    pub width: usize,
    /// Where each row ends in `columns` and `values`.
    pub ends: Vec<usize>,
    pub columns: Vec<u32>,
    pub values: Vec<f64>,
}

impl Sparse {
    pub fn with_width(width: usize) -> Self {
        Self { width, ..Self::default() }
    }

    /// Adds a value to the row being built. Zeros are not stored.
    pub fn push(&mut self, column: usize, value: f64) {
        if value != 0.0 {
            self.columns.push(column as u32);
            self.values.push(value);
        }
    }

    pub fn end_row(&mut self) {
        self.ends.push(self.values.len());
    }

    #[inline]
    fn span(&self, row: usize) -> Range<usize> {
        row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]
    }

    #[inline]
    pub fn row(&self, row: usize) -> (&[u32], &[f64]) {
        (&self.columns[self.span(row)], &self.values[self.span(row)])
    }

    pub fn transposed(&self, threads: &Threads) -> Self {
        /// Values that are worth a thread.
        const PIECE: usize = 1 << 18;
        /// Columns fill in no order that the processor can foresee, so each is fetched this many places ahead.
        const AHEAD: usize = 4;
        let mut ends = vec![0; self.width];
        self.columns.iter().for_each(|&column| ends[column as usize] += 1);
        (1..self.width).for_each(|column| ends[column] += ends[column - 1]);
        let stored = self.values.len();
        let mut columns = pages::list(stored);
        let mut values = pages::list(stored);

        // Each thread takes a band of the columns, with about as many values in each.
        let count = threads.count().min(stored / PIECE + 1);
        let start_of = |column: usize| column.checked_sub(1).map_or(0, |before| ends[before]);
        let edge = |band: usize| ends.partition_point(|&end| end <= stored * band / count);
        let mut rest = (&mut columns[..], &mut values[..]);
        let bands = (0..count).filter_map(|band| {
            let own = edge(band)..edge(band + 1);
            let length = start_of(own.end) - start_of(own.start);
            Some((own, rest.0.split_off_mut(..length)?, rest.1.split_off_mut(..length)?))
        });
        threads.map(bands, |(own, rows, values)| {
            let mut next: Vec<usize> = own.clone().map(|column| start_of(column) - start_of(own.start)).collect();
            for row in 0..self.ends.len() {
                let (all_columns, all_values) = self.row(row);
                let [from, to] =
                    [own.start, own.end].map(|edge| all_columns.partition_point(|&at| (at as usize) < edge));
                for (&column, &value) in all_columns[from..to].iter().zip(&all_values[from..to]) {
                    let place = &mut next[column as usize - own.start];
                    let soon = *place + AHEAD;
                    vector::prefetch(rows.get(soon..soon + 1).unwrap_or_default());
                    vector::prefetch(values.get(soon..soon + 1).unwrap_or_default());
                    rows[*place] = row as u32;
                    values[*place] = value;
                    *place += 1;
                }
            }
        });
        Self { width: self.ends.len(), ends, columns, values }
    }

    /// Adds the rows of `other` below these.
    pub fn append(&mut self, other: &Self) {
        let offset = self.values.len();
        self.ends.extend(other.ends.iter().map(|end| offset + end));
        self.columns.extend(&other.columns);
        self.values.extend(&other.values);
    }

    /// Whether a dense copy would be no larger.
    pub fn is_mostly_full(&self) -> bool {
        3 * self.values.len() >= 2 * self.ends.len() * self.width
    }

    /// As a matrix in whichever form is smaller.
    pub fn compact(self) -> Matrix {
        if self.is_mostly_full() { Matrix::Dense(self.to_dense()) } else { Matrix::Sparse(self) }
    }

    pub fn to_dense(&self) -> Array2<f64> {
        let mut dense = pages::zeros(self.ends.len(), self.width);
        for (index, mut row) in dense.rows_mut().into_iter().enumerate() {
            let (columns, values) = self.row(index);
            columns.iter().zip(values).for_each(|(&column, &value)| row[column as usize] = value);
        }
        dense
    }

    pub(super) fn is_well_formed(&self) -> bool {
        let row_fits = |row| {
            let columns = self.row(row).0;
            columns.is_sorted_by(|a, b| a < b) && columns.last().is_none_or(|&last| (last as usize) < self.width)
        };
        self.ends.is_sorted()
            && self.ends.last().copied().unwrap_or(0) == self.values.len()
            && self.columns.len() == self.values.len()
            && (0..self.ends.len()).all(row_fits)
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::numeric::seeded;

    #[test]
    fn a_transpose_is_the_same_on_any_number_of_threads() {
        let mut random = seeded(1);
        // The first and the last column are empty.
        let mut sparse = Sparse::with_width(902);
        for _ in 0..1200 {
            (1..=900).for_each(|column| sparse.push(column, f64::from(random.random_range(0..3))));
            sparse.end_row();
        }
        for threads in [1, 2, 3] {
            let transposed = sparse.transposed(&Threads::new(threads));
            assert!(transposed.is_well_formed());
            assert_eq!(transposed.to_dense(), sparse.to_dense().t());
        }
        assert_eq!(Sparse::with_width(3).transposed(&Threads::ONE).ends, [0; 3]);
    }
}
