//! One row of a matrix, dense or sparse.

use crate::numeric::vector;

/// How many values ahead of its use a long sparse row is fetched. Left alone, the processor waits on memory.
const AHEAD: usize = 256;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Row<'a> {
    Dense(&'a [f64]),
    Sparse(&'a [u32], &'a [f64]),
}

impl<'a> Row<'a> {
    /// The stored values.
    pub fn values(self) -> &'a [f64] {
        let (Self::Dense(values) | Self::Sparse(_, values)) = self;
        values
    }

    /// Up to `count` of the stored values, from the front.
    pub fn first(self, count: usize) -> Self {
        let count = count.min(self.values().len());
        match self {
            Self::Dense(values) => Self::Dense(&values[..count]),
            Self::Sparse(columns, values) => Self::Sparse(&columns[..count], &values[..count]),
        }
    }

    pub fn get(self, column: usize) -> f64 {
        match self {
            Self::Dense(values) => values[column],
            Self::Sparse(columns, values) => columns.binary_search(&(column as u32)).map_or(0.0, |place| values[place]),
        }
    }

    /// Asks for the row to be brought into the processor's cache, where the processor has a way to ask.
    #[inline]
    pub fn prefetch(self) {
        vector::prefetch(self.values());
        if let Self::Sparse(columns, _) = self {
            vector::prefetch(columns);
        }
    }

    /// Asks for the start of the row. Of a sparse one, `dot` and `add_to` fetch the rest as they go.
    #[inline]
    pub fn prefetch_start(self) {
        self.first(AHEAD).prefetch();
    }

    /// Visits each stored value with its column.
    #[inline(always)]
    pub fn for_each(self, mut visit: impl FnMut(usize, f64)) {
        match self {
            Self::Dense(values) => values.iter().enumerate().for_each(|(column, &value)| visit(column, value)),
            Self::Sparse(columns, values) => {
                columns.iter().zip(values).for_each(|(&column, &value)| visit(column as usize, value));
            }
        }
    }

    #[inline(always)]
    pub fn dot(self, w: &[f64]) -> f64 {
        match self {
            Self::Dense(values) => vector::dot(values, w),
            Self::Sparse(columns, values) => {
                let (columns, last_columns) = columns.as_chunks::<4>();
                let (values, last_values) = values.as_chunks::<4>();
                let mut sums = [0.0; 4];
                for (columns, values) in fetching_ahead(columns, values) {
                    (0..4).for_each(|k| sums[k] += values[k] * w[columns[k] as usize]);
                }
                last_columns.iter().zip(last_values).for_each(|(&column, value)| sums[0] += value * w[column as usize]);
                (sums[0] + sums[1]) + (sums[2] + sums[3])
            }
        }
    }

    /// out += factor·self.
    #[inline(always)]
    pub fn add_to(self, out: &mut [f64], factor: f64) {
        match self {
            Self::Dense(values) => vector::add_scaled(out, factor, values),
            Self::Sparse(columns, values) => {
                let (columns, last_columns) = columns.as_chunks::<4>();
                let (values, last_values) = values.as_chunks::<4>();
                let mut add = |column: usize, value: f64| out[column] += factor * value;
                for (columns, values) in fetching_ahead(columns, values) {
                    (0..4).for_each(|k| add(columns[k] as usize, values[k]));
                }
                Self::Sparse(last_columns, last_values).for_each(add);
            }
        }
    }

    /// out += factor·(weights ⊙ self).
    #[inline(always)]
    pub fn add_weighted_to(self, out: &mut [f64], factor: f64, weights: &[f64]) {
        match self {
            Self::Dense(values) => out
                .iter_mut()
                .zip(values)
                .zip(weights)
                .for_each(|((out, value), weight)| *out += factor * value * weight),
            Self::Sparse(..) => {
                // Of one length, the two need one check of the index.
                let weights = &weights[..out.len()];
                self.for_each(|column, value| out[column] += factor * value * weights[column]);
            }
        }
    }

    /// Σ term(selfⱼ, otherⱼ) over the columns where either is stored.
    pub fn sum_with(self, other: Self, term: impl Fn(f64, f64) -> f64) -> f64 {
        if let (Self::Dense(a), Self::Dense(b)) = (self, other) {
            return a.iter().zip(b).map(|(&a, &b)| term(a, b)).sum();
        }
        let column = |row: Self, place: usize| match row {
            _ if place >= row.values().len() => usize::MAX,
            Self::Dense(_) => place,
            Self::Sparse(columns, _) => columns[place] as usize,
        };
        let mut i = 0;
        let mut j = 0;
        let mut sum = 0.0;
        while column(self, i).min(column(other, j)) != usize::MAX {
            let mine = column(self, i) <= column(other, j);
            let theirs = column(other, j) <= column(self, i);
            sum += term(if mine { self.values()[i] } else { 0.0 }, if theirs { other.values()[j] } else { 0.0 });
            (i, j) = (i + usize::from(mine), j + usize::from(theirs));
        }
        sum
    }
}

/// A sparse row's columns and values in fours. Each asks for those that are [`AHEAD`] places on.
#[inline(always)]
fn fetching_ahead<'a>(
    columns: &'a [[u32; 4]],
    values: &'a [[f64; 4]],
) -> impl Iterator<Item = (&'a [u32; 4], &'a [f64; 4])> {
    let values = &values[..columns.len()];
    (0..columns.len()).map(move |place| {
        let later = place + AHEAD / 4;
        if later < columns.len() {
            vector::prefetch(&columns[later]);
            vector::prefetch(&values[later]);
        }
        (&columns[place], &values[place])
    })
}
