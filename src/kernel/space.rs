//! Rows embedded for one kernel, and single kernel values computed plainly.

use std::sync::Arc;

use ndarray::Array1;

use super::spectrum::{self, Spectrum};
use super::{FeatureMap, Kernel, Similarity, letters};
use crate::data::{Features, Row, Sequences};
use crate::error::Result;
use crate::numeric::{Threads, vector};

/// Past this γ·|x|², the form |x|² + |x′|² − 2·⟨x, x′⟩ would lose more than about 1e-11 of a kernel value.
const SAFE_REACH: f64 = 1e5;

/// A kernel, with what it learned from the rows that it was fitted on.
#[derive(Debug)]
pub struct Space {
    pub similarity: Similarity,
    /// Taken from every vector, for the kernels that allow it, so that a large offset costs no accuracy.
    shift: Option<Array1<f64>>,
    /// For the spectrum kernels, what turns sequences into ℓ-mer counts, if those are few. Else what does without.
    counts: Option<FeatureMap>,
    spectrum: Option<Spectrum>,
}

#[derive(Debug)]
pub struct Points {
    pub x: Features,
    /// What is still to be taken from each dense row. Taking it as rows are packed spares a copy of them all.
    pub(super) origin: Vec<f64>,
    /// Each row's inner product with itself.
    pub(super) squares: Vec<f64>,
    /// Each row's normalising factor; 1 without normalising.
    pub(super) factors: Vec<f64>,
    /// Each row's K(x, x).
    pub diagonal: Vec<f64>,
    /// γ·max |x|² for the kernels of a distance, else 0. Rounding errors grow with it.
    reach: f64,
}

impl Points {
    /// Whether distances must be taken from differences, and not from inner products.
    pub(super) fn need_differences(&self) -> bool {
        self.reach > SAFE_REACH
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
            sparse => sparse.for_each(visit),
        }
    }

    /// For use of `rows` alone, so that the others have no say in how values are computed.
    pub fn for_rows(self, space: &Space, rows: &[u32]) -> Self {
        Self { reach: space.reach(rows.iter().map(|&row| self.squares[row as usize])), ..self }
    }

    /// ⟨row − origin, w⟩.
    pub(super) fn dot(&self, row: Row, w: &[f64]) -> f64 {
        match row {
            Row::Dense(values) => vector::centred_dot(values, &self.origin, w),
            sparse => sparse.dot(w),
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

impl Space {
    pub fn fit(similarity: &Similarity, x: &Features, threads: &Threads) -> Result<Self> {
        Self::fit_for(similarity, x, None, threads)
    }

    /// With `smo_block`, for SMO in blocks of that many rows. The linear kernel is then centred too, which changes its
    /// values but not the dual.
    pub fn fit_for(similarity: &Similarity, x: &Features, smo_block: Option<usize>, threads: &Threads) -> Result<Self> {
        let kernel = &similarity.kernel;
        let shift = x.matrix().and_then(|matrix| {
            let of_distance = kernel.decay().is_some() && x.is_dense();
            let linear = smo_block.is_some() && *kernel == Kernel::Linear && !similarity.normalize;
            let moments = (of_distance || linear).then(|| matrix.moments(|_| 1.0, threads))?;
            // Rows that are nearly centred already gain nothing, and sparse ones would be copied.
            let shift = matrix.removable(&moments.mean);
            (shift.dot(&shift) > 0.01 * moments.variance.sum()).then_some(shift)
        });
        let mut space = Self { similarity: similarity.clone(), shift, counts: None, spectrum: None };
        if let Some((counting, sequences)) =
            kernel.counting().filter(|counting| !counting.positional).zip(x.sequences())
        {
            if spectrum::suits_counts(&counting, sequences, smo_block) {
                space.counts = Some(FeatureMap::fit(&Similarity { kernel: kernel.clone(), normalize: false }, x)?);
            } else {
                space.spectrum = Some(Spectrum::new(counting, sequences));
            }
        }
        Ok(space)
    }

    pub fn embed(&self, x: &Features, threads: &Threads) -> Points {
        let dense = x.matrix().filter(|_| x.is_dense());
        let mut origin = vec![0.0; dense.map_or(0, |matrix| matrix.width())];
        let x = match (x, &self.shift, &self.counts) {
            (_, _, Some(counts)) => counts.apply(x, threads),
            (_, Some(shift), _) if dense.is_some() => {
                origin = shift.to_vec();
                x.clone()
            }
            (Features::Vectors { matrix, unseen }, Some(shift), _) => {
                Features::Vectors { matrix: Arc::new(matrix.shifted(shift)), unseen: unseen.clone() }
            }
            _ => x.clone(),
        };
        let square = |row| match &x {
            Features::Vectors { matrix, .. } => match matrix.row(row) {
                Row::Dense(values) => vector::squared_distance(values, &origin) + x.unseen(row),
                Row::Sparse(_, values) => vector::dot(values, values) + x.unseen(row),
            },
            Features::Sequences(sequences) => self.of_letters(sequences.get(row), sequences.get(row)),
        };
        let squares = threads.ranges(x.rows(), 512, |rows| rows.map(square).collect::<Vec<_>>()).concat();
        let own: Vec<f64> = squares.iter().map(|&square| self.of_product(square, 0.0)).collect();
        let factor = |&own: &f64| match self.similarity.normalize {
            true if own > 0.0 => own.sqrt().recip(),
            true => 0.0,
            false => 1.0,
        };
        let factors: Vec<f64> = own.iter().map(factor).collect();
        let diagonal = own
            .iter()
            .map(|&own| if self.similarity.normalize && own.is_finite() { f64::from(own > 0.0) } else { own })
            .collect();
        let reach = self.reach(squares.iter().copied());
        Points { x, origin, squares, factors, diagonal, reach }
    }

    fn reach(&self, squares: impl Iterator<Item = f64>) -> f64 {
        self.similarity.kernel.decay().map_or(0.0, |gamma| gamma * squares.fold(0.0, f64::max))
    }

    /// By how much the kernel magnifies a typical inner product's rounding error.
    pub fn error_growth(&self, points: &Points) -> f64 {
        let usual_square = points.squares.iter().sum::<f64>() / points.squares.len() as f64;
        match self.similarity.kernel {
            Kernel::Poly { degree, .. } => f64::from(degree),
            ref kernel => kernel.decay().map_or(1.0, |gamma| (gamma * usual_square / 8.0).max(1.0)),
        }
    }

    /// Whether the rows are of a size at which single precision neither overflows nor cancels badly.
    pub fn suits_single(&self, points: &Points) -> bool {
        let largest = points.squares.iter().copied().fold(0.0, f64::max);
        let is_tame = match self.similarity.kernel {
            Kernel::Tanh { k1, .. } => k1.abs() * largest <= 20.0,
            Kernel::Poly { degree, gamma, coef0 } => (coef0.abs() + gamma * largest).powi(degree as i32) < 1e24,
            _ => points.reach <= 200.0,
        };
        is_tame && (1e-12..1e12).contains(&largest) && points.factors.iter().all(|&factor| factor < 1e6)
    }

    /// The vector taken from every row.
    pub fn shift(&self) -> Option<&Array1<f64>> {
        self.shift.as_ref()
    }

    /// Whether a sum of kernels costs about as much as one, so that no kernel rows are worth keeping.
    pub fn is_linear(&self) -> bool {
        self.similarity.kernel == Kernel::Linear || self.counts.is_some() || self.spectrum.is_some()
    }

    /// The sequences, if this is a spectrum kernel that reads their letters.
    pub(super) fn spectrum_of<'a>(&self, points: &'a Points) -> Option<(&Spectrum, &'a Sequences)> {
        Some((self.spectrum.as_ref()?, points.x.sequences()?))
    }

    fn of_letters(&self, a: &[u8], b: &[u8]) -> f64 {
        self.spectrum.as_ref().map_or_else(|| letters::product(self.beta(), a, b), |spectrum| spectrum.product(a, b))
    }

    pub(super) fn beta(&self) -> &[f64] {
        if let Kernel::WeightedDegree { beta } = &self.similarity.kernel { beta } else { &[] }
    }

    /// K before normalising, from the inner product or the squared distance, whichever this kernel takes.
    fn of_product(&self, product: f64, distance: f64) -> f64 {
        match self.similarity.kernel {
            Kernel::Poly { degree, gamma, coef0 } => (coef0 + gamma * product).powi(degree as i32),
            Kernel::Tanh { k1, k2 } => (k1 * product + k2).tanh(),
            ref kernel => kernel.decay().map_or(product, |gamma| (-gamma * distance).exp()),
        }
    }

    /// K(aᵢ, bⱼ), where `a` has no unseen features.
    pub fn value(&self, a: &Points, i: usize, b: &Points, j: usize) -> f64 {
        let raw = match (&a.x, &b.x) {
            (Features::Vectors { matrix: left, .. }, Features::Vectors { matrix: right, .. }) => {
                let (left, right) = (left.row(i), right.row(j));
                match self.similarity.kernel.decay() {
                    Some(_) => self.of_product(0.0, left.sum_with(right, |p, q| (p - q) * (p - q)) + b.x.unseen(j)),
                    None => self.of_product(left.sum_with(right, |p, q| p * q), 0.0),
                }
            }
            (Features::Sequences(left), Features::Sequences(right)) => self.of_letters(left.get(i), right.get(j)),
            _ => 0.0,
        };
        raw * (a.factors[i] * b.factors[j])
    }
}
