//! Very sparse rows stored feature by feature, so that a product visits only the features that both rows have.

use crate::data::Matrix;
use crate::numeric::RankedSet;
use crate::numeric::lanes::Real;

/// A feature that one row in so many has is faster to take as a whole line, zeros and all. The sums are the same.
const COMMON: usize = 16;

pub struct Inverted<T> {
    rows: usize,
    /// The features that occur.
    features: RankedSet,
    /// For each of them, where its entries start and end. A common one has none, and starts at its line instead.
    spans: Vec<[u32; 2]>,
    /// A row's place and its value.
    entries: Vec<(u32, T)>,
    lines: Vec<T>,
}

impl<T: Real> Inverted<T> {
    pub fn new(matrix: &Matrix, rows: &[u32]) -> Self {
        let stored = || rows.iter().map(|&row| matrix.row(row as usize));
        let features =
            RankedSet::new(matrix.width(), |add| stored().for_each(|row| row.for_each(|feature, _| add(feature))));
        let rank = |feature: usize| features.rank(feature).unwrap_or(0);
        let mut spans = vec![[0, 0]; features.count()];
        stored().for_each(|row| row.for_each(|feature, _| spans[rank(feature)][1] += 1));

        let common = (rows.len() / COMMON).max(8) as u32;
        let mut lines = 0;
        let mut entries = 0;
        for span in &mut spans {
            let count = span[1];
            if count >= common {
                *span = [lines, 0];
                lines += 1;
            } else {
                *span = [entries + 1; 2];
                entries += count;
            }
        }
        // The first entry is left unused, so that an end of 0 can mark a line.
        let mut entries = vec![(0, T::default()); entries as usize + 1];
        let mut lines = vec![T::default(); lines as usize * rows.len()];
        for (place, row) in stored().enumerate() {
            row.for_each(|feature, value| match &mut spans[rank(feature)] {
                [line, 0] => lines[*line as usize * rows.len() + place] = T::of(value),
                [_, end] => {
                    entries[*end as usize] = (place as u32, T::of(value));
                    *end += 1;
                }
            });
        }
        Self { rows: rows.len(), features, spans, entries, lines }
    }

    /// Fills `out` with the product of `row` and each of the stored ones.
    #[inline(always)]
    pub fn products(&self, row: &[(u32, T)], out: &mut [T]) {
        out.fill(T::default());
        for &(feature, value) in row {
            let Some(rank) = self.features.rank(feature as usize) else { continue };
            match self.spans[rank].map(|place| place as usize) {
                [line, 0] => {
                    for (out, &other) in out.iter_mut().zip(&self.lines[line * self.rows..][..self.rows]) {
                        *out += value * other;
                    }
                }
                [start, end] => {
                    for &(place, other) in &self.entries[start..end] {
                        out[place as usize] += value * other;
                    }
                }
            }
        }
    }
}
