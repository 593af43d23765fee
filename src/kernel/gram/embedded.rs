//! Rows in the form on which a kernel takes its inner product.

use crate::data::{Features, Row};
use crate::numeric::vector;

#[derive(Debug)]
pub struct EmbeddedRows {
    pub x: Features,
    /// What is still to be taken from each dense row. Taking it as rows are packed spares a copy of them all.
    pub(super) origin: Vec<f64>,
    /// Each row's inner product with itself.
    pub(super) squares: Vec<f64>,
    /// Each row's normalising factor; 1 without normalising.
    pub(super) factors: Vec<f64>,
    /// Each row's K(x, x).
    pub diagonal: Vec<f64>,
    /// Whether values can be found from inner products, in tiles. If not, each is found by itself.
    pub(super) is_tiled: bool,
}

impl EmbeddedRows {
    /// Visits the stored values of one of these rows, less the origin.
    #[inline(always)]
    pub(super) fn for_each(&self, row: Row, mut visit: impl FnMut(usize, f64)) {
        match row {
            Row::Dense(values) => values
                .iter()
                .zip(&self.origin)
                .enumerate()
                .for_each(|(feature, (value, origin))| visit(feature, value - origin)),
            Row::Sparse(..) => row.for_each(visit),
        }
    }

    /// ⟨row − origin, w⟩.
    pub(super) fn dot(&self, row: Row, w: &[f64]) -> f64 {
        match row {
            Row::Dense(values) => vector::centred_dot(values, &self.origin, w),
            Row::Sparse(..) => row.dot(w),
        }
    }

    /// The factor by which a row's features are normalised.
    pub fn factor(&self, row: usize) -> f64 {
        self.factors[row]
    }

    pub(super) fn normalised(&self, i: u32, j: u32, value: f64) -> f64 {
        value * (self.factors[i as usize] * self.factors[j as usize])
    }

    /// Roughly how many operations one inner product takes.
    pub fn cost(&self) -> usize {
        match &self.x {
            Features::Vectors { matrix, .. } => matrix.stored() / matrix.rows().max(1),
            Features::Sequences(sequences) => sequences.total_letters() / sequences.len().max(1),
        }
    }
}
