//! Rows in the form on which a kernel takes its inner product.

use super::line_store::StoredRows;
use super::whole::WholeRows;
use crate::data::{Features, Row};
use crate::numeric::vector;

#[derive(Debug, Clone)]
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
    /// Where their inner products may be kept.
    pub(super) stored: Option<StoredRows>,
    /// Where their whole kernel matrix is kept.
    pub(super) whole: Option<WholeRows>,
    /// The operations in one inner product, where those are not as many as a row has values.
    pub(super) cost: Option<usize>,
}

impl EmbeddedRows {
    /// The rows at `places`, whose features are `x`.
    pub(super) fn select(&self, places: &[u32], x: Features) -> Self {
        fn at<T: Copy, All: FromIterator<T>>(places: &[u32], values: &[T]) -> All {
            places.iter().map(|&place| values[place as usize]).collect()
        }
        Self {
            x,
            origin: self.origin.clone(),
            squares: at(places, &self.squares),
            factors: at(places, &self.factors),
            diagonal: at(places, &self.diagonal),
            is_tiled: self.is_tiled,
            cost: self.cost,
            whole: (self.whole.as_ref()).map(|all| WholeRows { places: at(places, &all.places), ..all.clone() }),
            stored: (self.stored.as_ref()).map(|all| StoredRows { places: at(places, &all.places), ..all.clone() }),
        }
    }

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

    /// Roughly how many bytes memory delivers while one inner product is computed in the precision `T`.
    pub(super) fn cost_in_bytes<T>(&self) -> usize {
        match &self.x {
            Features::Vectors { .. } if self.x.is_dense() => self.cost() * size_of::<T>() / 20,
            Features::Vectors { .. } => self.cost() * size_of::<T>() / 8,
            Features::Sequences(_) => self.cost() / 4,
        }
    }

    /// Roughly how many operations one inner product takes.
    pub fn cost(&self) -> usize {
        if self.whole.is_some() { 1 } else { self.cost.unwrap_or_else(|| mean_size(&self.x)) }
    }
}

/// The values or the letters in a row.
pub(super) fn mean_size(x: &Features) -> usize {
    match x {
        Features::Vectors { matrix, .. } => matrix.stored() / matrix.rows().max(1),
        Features::Sequences(sequences) => sequences.total_letters() / sequences.len().max(1),
    }
}
