//! The kernel matrix of a set of rows that changes a part at a time.

use std::ops::Range;

use super::embedded::EmbeddedRows;
use super::fitted::FittedKernel;
use super::packed_rows::{PackedRows, SLICE_BYTES};
use crate::numeric::Threads;
use crate::numeric::lanes::Real;
use crate::numeric::tile::PADDING;

/// Rows mirrored together: one cache line of single-precision values.
const BAND: usize = 16;

/// A value is the same to the bit whether it was kept, mirrored or computed, so the history leaves no trace.
#[derive(Default)]
pub struct BlockGram<T> {
    rows: Vec<u32>,
    values: Vec<T>,
    stride: usize,
}

impl<T: Real> BlockGram<T> {
    /// The values of the row at `place`, and then at least [`BAND`] of padding.
    pub fn line(&self, place: usize) -> &[T] {
        &self.values[place * self.stride..][..self.stride]
    }

    /// Becomes the matrix of `rows`. Leading rows that it holds already, in the same order, are not computed again.
    pub fn cover(&mut self, fitted: &FittedKernel, embedded: &EmbeddedRows, rows: &[u32], threads: &Threads) {
        if rows == self.rows {
            return;
        }
        // The padding also keeps a column's values from all falling in one set of the processor's cache.
        let stride = rows.len().next_multiple_of(BAND) + BAND;
        // An inexact spectrum's rounding depends on the rows that a value is found with.
        let may_keep = fitted.spectrum_of(embedded).is_none_or(|(spectrum, _)| spectrum.is_exact);
        let kept = if may_keep && stride == self.stride { self.keep_leading(rows) } else { 0 };
        // Until the values are whole it covers no rows, in case the work is given up.
        self.rows.clear();
        self.stride = stride;
        self.values.resize(rows.len() * stride, T::default());

        match fitted.spectrum_of(embedded) {
            Some(_) => self.fill_from_letters(fitted, embedded, rows, kept, threads),
            None => self.fill_from_packed_rows(fitted, embedded, rows, kept, threads),
        }
        self.rows.extend_from_slice(rows);
    }

    fn fill_from_letters(
        &mut self,
        fitted: &FittedKernel,
        embedded: &EmbeddedRows,
        rows: &[u32],
        kept: usize,
        threads: &Threads,
    ) {
        let stride = self.stride;
        let store = |line: &mut [T], column: usize, value| line[kept + column] = T::of(value);
        let first_needed = |place: usize| place.saturating_sub(kept);
        fitted.fill_from_letters(embedded, [rows, &rows[kept..]], (&mut self.values, first_needed), store, threads);
        for first in (kept..rows.len()).step_by(BAND) {
            let band = first..rows.len().min(first + BAND);
            self.mirror_above(band.clone(), first);
            band.for_each(|i| (first..i).for_each(|j| self.values[i * stride + j] = self.values[j * stride + i]));
        }
    }

    fn fill_from_packed_rows(
        &mut self,
        fitted: &FittedKernel,
        embedded: &EmbeddedRows,
        rows: &[u32],
        kept: usize,
        threads: &Threads,
    ) {
        let stride = self.stride;
        // Where values are costly, only half of those among the new rows are computed.
        let halves = embedded.cost() >= 64;

        // Very wide rows are packed a part at a time.
        let part =
            (SLICE_BYTES / PackedRows::<T>::bytes(embedded, 1)).max(rows.len() / 8).max(1).next_multiple_of(PADDING);
        for (first, columns) in (kept..).step_by(part).zip(rows[kept..].chunks(part)) {
            let needed =
                |place: usize| if halves && place >= kept { (place + 1).saturating_sub(first) } else { columns.len() };
            let packed = PackedRows::new(fitted, embedded, embedded, columns, threads);
            packed.fill_columns(fitted, (embedded, rows), embedded, (&mut self.values, first, &needed), threads);
        }
        for first in (kept..rows.len()).step_by(BAND) {
            let later = if halves { first + 1..rows.len() } else { 0..0 };
            self.mirror_above(first..rows.len().min(first + BAND), kept);
            for j in later {
                (first..j.min(first + BAND)).for_each(|i| self.values[i * stride + j] = self.values[j * stride + i]);
            }
        }
    }

    /// Gives a band of rows their values with the first `count`, which lie above it and have them already.
    fn mirror_above(&mut self, band: Range<usize>, count: usize) {
        let (above, below) = self.values.split_at_mut(band.start * self.stride);
        for (i, line) in band.zip(below.chunks_exact_mut(self.stride)) {
            line[..count].iter_mut().zip(above.chunks_exact(self.stride)).for_each(|(value, other)| *value = other[i]);
        }
    }

    /// Moves the values among the leading `rows` to the top left corner, and returns how many rows those are.
    fn keep_leading(&mut self, rows: &[u32]) -> usize {
        let mut old = self.rows.iter().enumerate();
        let places: Vec<usize> = rows.iter().map_while(|row| Some(old.find(|(_, held)| *held == row)?.0)).collect();
        let runs: Vec<_> = places.chunk_by(|a, b| a + 1 == *b).map(|run| (run[0], run.len())).collect();
        for (to, &from) in places.iter().enumerate() {
            let mut to = to * self.stride;
            for &(first, count) in &runs {
                let from = from * self.stride + first;
                if count < 8 {
                    (0..count).for_each(|offset| self.values[to + offset] = self.values[from + offset]);
                } else {
                    self.values.copy_within(from..from + count, to);
                }
                to += count;
            }
        }
        places.len()
    }
}
