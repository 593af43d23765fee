//! The kernel matrix of a few rows, whose lines are computed only as they are asked for.
//!
//! An SVM asks for little more than its support vectors' lines. A value has the same bits as in a [`super::BlockGram`].

use super::matrix::Gram;
use super::packed_rows::PackedRows;
use crate::kernel::Term;
use crate::numeric::lanes::with_widest_simd;
use crate::numeric::{Threads, scan, vector};

const ABSENT: u32 = u32::MAX;

pub struct LazyGram {
    packed: PackedRows<f64>,
    /// Where each row's line stands among those computed.
    slots: Vec<u32>,
    values: Vec<f64>,
    stride: usize,
}

impl LazyGram {
    /// `None` for a kernel whose values are found from the letters, many lines at a time or all at once.
    pub fn new(gram: &Gram) -> Option<Self> {
        let Gram { fitted, embedded, .. } = gram;
        let rows = gram.all_rows();
        let stride = rows.len().next_multiple_of(scan::PADDING);
        (fitted.spectrum_of(embedded).is_none() && embedded.whole.is_none()).then(|| Self {
            packed: PackedRows::new(fitted, embedded, embedded, &rows, &Threads::ONE),
            slots: vec![ABSENT; rows.len()],
            values: Vec::with_capacity(rows.len() * stride),
            stride,
        })
    }

    pub fn has(&self, row: usize) -> bool {
        self.slots[row] != ABSENT
    }

    /// The values of a row that it has, padded for the scans.
    pub fn line(&self, row: usize) -> &[f64] {
        &self.values[self.slots[row] as usize * self.stride..][..self.stride]
    }

    /// Computes the lines of rows that it lacks.
    pub fn add(&mut self, gram: &Gram, rows: &[u32]) {
        let first = self.values.len() / self.stride;
        self.values.resize((first + rows.len()) * self.stride, 0.0);
        let out = &mut self.values[first * self.stride..];
        self.packed.fill_columns(
            &gram.fitted,
            (&gram.embedded, rows),
            &gram.embedded,
            (out, 0, &|_| self.slots.len()),
            &Threads::ONE,
        );
        (first as u32..).zip(rows).for_each(|(slot, &row)| self.slots[row as usize] = slot);
    }

    /// [`Gram::sums`] for every row, to the bit, if the terms' lines are at hand and that is how it finds them.
    pub fn sums(&self, gram: &Gram, terms: &[Term]) -> Option<Vec<f64>> {
        if gram.fitted.is_linear() || !terms.iter().all(|term| self.has(term.row as usize)) {
            return None;
        }
        let mut sums = vec![0.0; self.slots.len()];
        with_widest_simd!(|simd| for term in terms {
            vector::add_scaled_with(simd, &mut sums, term.weight, self.line(term.row as usize));
        });
        Some(sums)
    }
}
