//! A kernel with the back end that suits its rows, and single values computed plainly.

use std::sync::Arc;

use ndarray::Array1;

use super::embedded::{EmbeddedRows, mean_size};
use crate::data::{Features, Matrix, Row, Sequences};
use crate::error::{Error, Result};
use crate::kernel::features::FeatureMap;
use crate::kernel::precomputed;
use crate::kernel::sequence::mismatch::MismatchKernel;
use crate::kernel::sequence::spectrum::{self, Spectrum};
use crate::kernel::sequence::weighted_degree;
use crate::kernel::spec::{Family, KernelSpec};
use crate::kernel::vector::VectorKernel;
use crate::numeric::{Threads, vector};

/// Past this |x|², a tile's sums may overflow.
const LARGEST_TILED_SQUARE: f64 = 1e100;

/// Rows are centred only if their mean's squared length is over this share of their variance.
const LEAST_SHIFT: f64 = 0.01;

/// The |x|² and the normalising factors that single precision holds with room to spare.
const SINGLE_SQUARES: std::ops::Range<f64> = 1e-12..1e12;
const LARGEST_SINGLE_FACTOR: f64 = 1e6;

/// A kernel, with what it learned from the rows that it was fitted on.
#[derive(Debug)]
pub struct FittedKernel {
    pub kernel_spec: KernelSpec,
    pub(super) backend: Backend,
}

/// How the inner product is found. The choice depends on the data alone.
#[derive(Debug)]
pub(super) enum Backend {
    /// Of the rows themselves, less `shift`, so that a large offset costs no accuracy.
    Vectors { kernel: VectorKernel, shift: Option<Array1<f64>> },
    /// Of ℓ-mer counts, when they fit the memory bound.
    Counts(FeatureMap),
    /// From the letters, through an index of a few sequences' ℓ-mers.
    KmerIndex(Spectrum),
    /// From the letters, position by position.
    Positions { beta: Vec<f64> },
    /// From the letters, by comparing every pair of ℓ-mers.
    Mismatches(MismatchKernel),
    /// Read from the rows.
    Given,
}

impl FittedKernel {
    pub fn fit(kernel_spec: &KernelSpec, x: &Features, threads: &Threads) -> Result<Self> {
        Self::fit_for(kernel_spec, x, None, threads)
    }

    /// With `smo_block`, for SMO in blocks of that many rows. The linear kernel is then centred too, which changes its
    /// values but not the dual.
    pub fn fit_for(
        kernel_spec: &KernelSpec,
        x: &Features,
        smo_block: Option<usize>,
        threads: &Threads,
    ) -> Result<Self> {
        let backend = match (kernel_spec.kernel.family(), x) {
            (Family::Vector(kernel), Features::Vectors { matrix, .. }) => {
                let keeps_values = kernel.is_shift_invariant() && x.is_dense();
                let keeps_dual = smo_block.is_some() && kernel == VectorKernel::Linear && !kernel_spec.normalize;
                let shift = (keeps_values || keeps_dual).then(|| centring(matrix, threads)).flatten();
                Backend::Vectors { kernel, shift }
            }
            (Family::Spectrum(counting), Features::Sequences(sequences)) => {
                if spectrum::suits_counts(&counting, sequences, smo_block) {
                    Backend::Counts(FeatureMap::fit(&KernelSpec { normalize: false, ..kernel_spec.clone() }, x)?)
                } else {
                    Backend::KmerIndex(Spectrum::new(counting, sequences))
                }
            }
            (Family::WeightedDegree(counting), Features::Sequences(_)) => Backend::Positions { beta: counting.beta },
            (Family::Inexact(inexact), Features::Sequences(sequences)) => {
                Backend::Mismatches(inexact.on(sequences.alphabet))
            }
            (Family::Precomputed, Features::Vectors { .. }) => Backend::Given,
            (Family::Vector(_) | Family::Precomputed, Features::Sequences(_))
            | (Family::Spectrum(_) | Family::WeightedDegree(_) | Family::Inexact(_), Features::Vectors { .. }) => {
                return Err(Error::data(format!("the {} kernel does not fit this data.", kernel_spec.kernel.name())));
            }
        };
        Ok(Self { kernel_spec: kernel_spec.clone(), backend })
    }

    /// What turns the back end's inner product into the kernel's value.
    #[inline(always)]
    pub(super) fn outer(&self) -> VectorKernel {
        match self.backend {
            Backend::Vectors { kernel, .. } => kernel,
            Backend::Counts(_)
            | Backend::KmerIndex(_)
            | Backend::Positions { .. }
            | Backend::Mismatches(_)
            | Backend::Given => VectorKernel::Linear,
        }
    }

    /// The vector taken from every row.
    pub fn shift(&self) -> Option<&Array1<f64>> {
        if let Backend::Vectors { shift, .. } = &self.backend { shift.as_ref() } else { None }
    }

    /// Whether a sum of kernels costs about as much as one, so that no kernel rows are worth keeping.
    pub fn is_linear(&self) -> bool {
        match self.backend {
            Backend::Vectors { kernel, .. } => kernel == VectorKernel::Linear,
            Backend::Counts(_) | Backend::KmerIndex(_) => true,
            Backend::Mismatches(ref kernel) => kernel.table_size().is_some(),
            Backend::Positions { .. } | Backend::Given => false,
        }
    }

    /// Whether `other`, fitted to the same rows, starts from the same inner products.
    pub(super) fn has_products_of(&self, other: &Self) -> bool {
        match &self.backend {
            Backend::Vectors { shift, .. } => {
                matches!(&other.backend, Backend::Vectors { shift: its, .. } if shift == its)
            }
            Backend::Counts(_)
            | Backend::KmerIndex(_)
            | Backend::Positions { .. }
            | Backend::Mismatches(_)
            | Backend::Given => false,
        }
    }

    /// Whether values come from inner products that have the same bits whichever others they are found with.
    pub(super) fn has_repeatable_products(&self, embedded: &EmbeddedRows) -> bool {
        embedded.is_tiled
            && embedded.whole.is_none()
            && self.spectrum_of(embedded).is_none_or(|(spectrum, _)| spectrum.is_exact)
    }

    /// The sequences, if this is a spectrum kernel that reads their letters.
    pub(in crate::kernel) fn spectrum_of<'a>(&self, embedded: &'a EmbeddedRows) -> Option<(&Spectrum, &'a Sequences)> {
        let Backend::KmerIndex(spectrum) = &self.backend else { return None };
        Some((spectrum, embedded.x.sequences()?))
    }

    pub(super) fn mismatches(&self) -> Option<&MismatchKernel> {
        if let Backend::Mismatches(kernel) = &self.backend { Some(kernel) } else { None }
    }

    fn is_given(&self) -> bool {
        matches!(self.backend, Backend::Given)
    }

    pub fn embed(&self, x: &Features, threads: &Threads) -> EmbeddedRows {
        let (x, origin) = self.mapped(x, threads);
        let square = |row| match &x {
            Features::Vectors { matrix, .. } if self.is_given() => {
                precomputed::value(matrix.row(row), matrix.row(row), matrix.width())
            }
            Features::Vectors { matrix, .. } => match matrix.row(row) {
                Row::Dense(values) => vector::squared_distance(values, &origin) + x.unseen(row),
                Row::Sparse(_, values) => vector::dot(values, values) + x.unseen(row),
            },
            Features::Sequences(sequences) => self.product_of_letters(sequences.get(row), sequences.get(row)),
        };
        // A product with mismatches is slow, so fewer rows are worth a thread.
        let rows_in_a_piece = if self.mismatches().is_some() { 32 } else { 512 };
        let squares = threads.ranges(x.rows(), rows_in_a_piece, |rows| rows.map(square).collect::<Vec<_>>()).concat();
        let normalize = self.kernel_spec.normalize;
        let unnormalised = || squares.iter().map(|&square| self.outer().on_diagonal(square));
        let factor = |own: f64| match normalize {
            true if own > 0.0 => own.sqrt().recip(),
            true => 0.0,
            false => 1.0,
        };
        let factors = unnormalised().map(factor).collect();
        let diagonal =
            unnormalised().map(|own| if normalize && own.is_finite() { f64::from(own > 0.0) } else { own }).collect();
        let is_tiled = self.can_tile(largest(squares.iter().copied()));
        let cost = match &self.backend {
            Backend::Mismatches(kernel) => Some(kernel.cost(mean_size(&x))),
            Backend::Given => Some(1),
            Backend::Vectors { .. } | Backend::Counts(_) | Backend::KmerIndex(_) | Backend::Positions { .. } => None,
        };
        EmbeddedRows { x, origin, squares, factors, diagonal, is_tiled, cost, stored: None, whole: None }
    }

    /// As [`Self::embed`], for use of `rows` alone, so that the others have no say in how values are computed.
    pub fn embed_for(&self, x: &Features, rows: &[u32], threads: &Threads) -> EmbeddedRows {
        let all = self.embed(x, threads);
        let is_tiled = self.can_tile(largest(rows.iter().map(|&row| all.squares[row as usize])));
        EmbeddedRows { is_tiled, ..all }
    }

    /// Whether a row's |x|² is so large that its value with another such row does not follow from their inner product.
    pub(super) fn is_far(&self, square: f64) -> bool {
        !self.outer().follows_from_products(square)
    }

    fn can_tile(&self, largest_square: f64) -> bool {
        !self.is_given() && (!self.is_far(largest_square) || largest_square < LARGEST_TILED_SQUARE)
    }

    /// The rows as the back end takes them, and what is still to be taken from each dense one.
    fn mapped(&self, x: &Features, threads: &Threads) -> (Features, Vec<f64>) {
        match (&self.backend, x) {
            (Backend::Counts(counts), _) => (counts.apply(x, threads), Vec::new()),
            (Backend::Vectors { shift, .. }, Features::Vectors { matrix, .. }) if x.is_dense() => {
                (x.clone(), shift.as_ref().map_or_else(|| vec![0.0; matrix.width()], |shift| shift.to_vec()))
            }
            (Backend::Given, Features::Vectors { matrix, .. }) => (x.clone(), vec![0.0; matrix.width()]),
            (Backend::Vectors { shift: Some(shift), .. }, Features::Vectors { matrix, unseen }) => {
                (Features::Vectors { matrix: Arc::new(matrix.shifted(shift)), unseen: unseen.clone() }, Vec::new())
            }
            (
                Backend::Vectors { .. }
                | Backend::KmerIndex(_)
                | Backend::Positions { .. }
                | Backend::Mismatches(_)
                | Backend::Given,
                _,
            ) => (x.clone(), Vec::new()),
        }
    }

    /// By how much the kernel magnifies a typical inner product's rounding error.
    pub fn error_growth(&self, embedded: &EmbeddedRows) -> f64 {
        self.outer().error_growth(embedded.squares.iter().sum::<f64>() / embedded.squares.len() as f64)
    }

    /// The rows that are too far out for single precision's usual accuracy, each with how much it magnifies rounding.
    /// `None` if single precision would overflow, or cancel too badly to be of use.
    pub fn outliers_in_single(&self, embedded: &EmbeddedRows) -> Option<Vec<(usize, f64)>> {
        let is_in_range = SINGLE_SQUARES.contains(&largest(embedded.squares.iter().copied()))
            && embedded.factors.iter().all(|&factor| factor < LARGEST_SINGLE_FACTOR);
        let outer = Some(self.outer()).filter(|_| is_in_range)?;
        let outliers = embedded.squares.iter().enumerate().filter(|(_, square)| !outer.suits_single(**square));
        outliers.map(|(row, &square)| Some((row, outer.outlier_growth(square)?))).collect()
    }

    fn product_of_letters(&self, a: &[u8], b: &[u8]) -> f64 {
        match &self.backend {
            Backend::KmerIndex(spectrum) => spectrum.product(a, b),
            Backend::Positions { beta } => weighted_degree::product(beta, a, b),
            Backend::Mismatches(kernel) => kernel.product(a, b),
            // These embed rows as vectors, which have no letters.
            Backend::Vectors { .. } | Backend::Counts(_) | Backend::Given => 0.0,
        }
    }

    /// K(aᵢ, bⱼ), where `a` has no unseen features.
    pub fn value(&self, a: &EmbeddedRows, i: usize, b: &EmbeddedRows, j: usize) -> f64 {
        if let Some(kept) = a.whole.as_ref().zip(b.whole.as_ref()).and_then(|(a, b)| a.value(i, b, j)) {
            return kept;
        }
        let raw = match (&a.x, &b.x) {
            (Features::Vectors { matrix: left, .. }, Features::Vectors { matrix: right, .. }) if self.is_given() => {
                precomputed::value(left.row(i), right.row(j), right.width())
            }
            (Features::Vectors { matrix: left, .. }, Features::Vectors { matrix: right, .. }) => {
                self.outer().value(left.row(i), right.row(j), b.x.unseen(j))
            }
            (Features::Sequences(left), Features::Sequences(right)) => {
                self.product_of_letters(left.get(i), right.get(j))
            }
            (Features::Vectors { .. }, Features::Sequences(_)) | (Features::Sequences(_), Features::Vectors { .. }) => {
                0.0
            }
        };
        raw * (a.factors[i] * b.factors[j])
    }
}

/// What to take from each row to centre it. `None` if the rows are nearly centred, since sparse ones would be copied.
fn centring(matrix: &Matrix, threads: &Threads) -> Option<Array1<f64>> {
    let moments = matrix.moments(|_| 1.0, threads);
    let shift = matrix.removable(&moments.mean);
    (shift.dot(&shift) > LEAST_SHIFT * moments.variance.sum()).then_some(shift)
}

fn largest(squares: impl Iterator<Item = f64>) -> f64 {
    squares.fold(0.0, f64::max)
}
