//! Rows that store only their values other than zero.

use std::ops::Range;

use ndarray::Array2;
use serde::{Deserialize, Serialize};

use super::Matrix;
use crate::numeric::pages;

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

    pub fn transposed(&self) -> Self {
        let mut next = vec![0; self.width];
        self.columns.iter().for_each(|&column| next[column as usize] += 1);
        next.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let mut columns = vec![0; self.values.len()];
        let mut values = vec![0.0; self.values.len()];
        for row in 0..self.ends.len() {
            for place in self.span(row) {
                let next = &mut next[self.columns[place] as usize];
                (columns[*next], values[*next]) = (row as u32, self.values[place]);
                *next += 1;
            }
        }
        Self { width: self.ends.len(), ends: next, columns, values }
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
