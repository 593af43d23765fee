//! Kernels, their explicit feature maps, and rows of the kernel matrix.
//!
//! Every kernel here is a function of one inner product: of vectors, of ℓ-mer counts, or of matching positions.
//! A [`Space`] embeds rows as [`Points`] for that product, and a [`Panel`] computes it for many rows at once.

mod cache;
mod columns;
mod feature_map;
mod inverted;
pub mod kmers;
mod lengths;
mod letters;
mod lexicon;
mod monomials;
mod panel;
mod space;
mod spectrum;
mod square;
mod strip;
mod sums;
#[cfg(test)]
mod tests;

pub use cache::RowCache;
pub use feature_map::FeatureMap;
pub use panel::{Panel, Term};
use serde::{Deserialize, Serialize};
pub use space::{Points, Space};
pub use square::Square;

/// A similarity between two rows, `K(x, x′)`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", tag = "name")]
#[non_exhaustive]
pub enum Kernel {
    /// `⟨x, x′⟩`
    Linear,
    /// `(coef0 + gamma·⟨x, x′⟩)^degree`
    Poly {
        /// The power.
        degree: u32,
        /// The factor on the inner product.
        gamma: f64,
        /// The constant; 0 makes the kernel homogeneous.
        coef0: f64,
    },
    /// `exp(−|x − x′|² / (2·sigma²))`
    Gaussian {
        /// The width.
        sigma: f64,
    },
    /// `exp(−gamma·|x − x′|²)`
    Rbf {
        /// The factor on the squared distance.
        gamma: f64,
    },
    /// `tanh(k1·⟨x, x′⟩ + k2)`, which is not positive semi-definite.
    Tanh {
        /// The factor on the inner product.
        k1: f64,
        /// The constant.
        k2: f64,
    },
    /// The inner product of the counts of all ℓ-mers.
    Spectrum {
        /// ℓ.
        length: usize,
        /// Counts this many first letters apart from the rest.
        split: Option<usize>,
        /// Treats an ℓ-mer and its reverse complement as one.
        revcomp: bool,
    },
    /// The sum of the spectrum kernels for lengths 1 to ℓ.
    MixedSpectrum {
        /// The weight of each length.
        beta: Vec<f64>,
        /// Counts this many first letters apart from the rest.
        split: Option<usize>,
        /// Treats an ℓ-mer and its reverse complement as one.
        revcomp: bool,
    },
    /// The number of d-mers that match in place, for d from 1 to ℓ.
    WeightedDegree {
        /// The weight of each length.
        beta: Vec<f64>,
    },
}

/// A kernel as a run uses it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Similarity {
    #[serde(flatten)]
    pub kernel: Kernel,
    pub normalize: bool,
}

/// β_d = 2·(ℓ − d + 1) / (ℓ² + ℓ).
pub fn default_beta(length: usize) -> Vec<f64> {
    (0..length).map(|below| 2.0 * (length - below) as f64 / (length * length + length) as f64).collect()
}

impl Kernel {
    /// Its name, as `--kernel` takes it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Linear => "linear",
            Self::Poly { .. } => "poly",
            Self::Gaussian { .. } => "gaussian",
            Self::Rbf { .. } => "rbf",
            Self::Tanh { .. } => "tanh",
            Self::Spectrum { .. } => "spectrum",
            Self::MixedSpectrum { .. } => "mixed-spectrum",
            Self::WeightedDegree { .. } => "weighted-degree",
        }
    }

    /// Whether it is positive semi-definite, so that `|w|`, the margin and the duality gap are defined.
    pub fn is_definite(&self) -> bool {
        match *self {
            Self::Tanh { .. } => false,
            Self::Poly { coef0, .. } => coef0 >= 0.0,
            _ => true,
        }
    }

    /// Whether it is the inner product of finitely many named features.
    pub fn has_feature_map(&self) -> bool {
        self.is_definite() && self.decay().is_none()
    }

    /// γ, for the kernels of the form exp(−γ·|x − x′|²).
    pub(crate) fn decay(&self) -> Option<f64> {
        match *self {
            Self::Rbf { gamma } => Some(gamma),
            Self::Gaussian { sigma } => Some(0.5 / (sigma * sigma)),
            _ => None,
        }
    }

    /// How a sequence kernel counts.
    pub(crate) fn counting(&self) -> Option<kmers::Counting> {
        let (beta, split, revcomp, positional) = match self {
            &Self::Spectrum { length, split, revcomp } => {
                ((1..=length).map(|d| f64::from(d == length)).collect(), split, revcomp, false)
            }
            Self::MixedSpectrum { beta, split, revcomp } => (beta.clone(), *split, *revcomp, false),
            Self::WeightedDegree { beta } => (beta.clone(), None, false, true),
            _ => return None,
        };
        Some(kmers::Counting { beta, split, revcomp, positional })
    }

    /// Whether a sequence and its reverse complement are one row to it.
    pub(crate) fn ignores_strand(&self) -> bool {
        self.counting().is_some_and(|counting| counting.revcomp && counting.split.is_none())
    }
}
