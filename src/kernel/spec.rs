//! Which kernel it is, and what is true of it on any data.

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::sequence::kmers::Counting;
use super::sequence::mismatch::{Inexact, Tolerance};
use super::vector::{Polynomial, Rbf, Tanh, VectorKernel};
use crate::data::Features;

/// A similarity between two rows, `K(x, x′)`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, strum::EnumDiscriminants)]
#[serde(rename_all = "kebab-case", tag = "name")]
#[strum_discriminants(name(KernelName), vis(pub(crate)), strum(serialize_all = "kebab-case"))]
#[strum_discriminants(derive(strum::EnumString, strum::IntoStaticStr, strum::VariantArray, strum::VariantNames))]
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
    /// LS-GKM's default kernel: the inner product of ℓ-mer counts as gapped k-mers estimate them. For DNA.
    Gkm {
        /// ℓ.
        length: usize,
        /// k, the places of an ℓ-mer that are not gaps.
        informative: usize,
        /// d, the most places in which two ℓ-mers may differ and still count.
        mismatches: usize,
        /// Compares with both strands.
        revcomp: bool,
    },
    /// The number of gapped k-mers that two sequences share.
    Gapped {
        /// ℓ.
        length: usize,
        /// k, the places of an ℓ-mer that are not gaps.
        informative: usize,
        /// d, the most places in which two ℓ-mers may differ and still count.
        mismatches: usize,
        /// Compares with both strands.
        revcomp: bool,
    },
    /// The inner product of the counts of all ℓ-mers, each found with up to d mismatches.
    Mismatch {
        /// ℓ.
        length: usize,
        /// d, the most places in which an ℓ-mer may differ from one that it counts as.
        mismatches: usize,
        /// Compares with both strands.
        revcomp: bool,
    },
    /// A matrix of the user's own.
    Precomputed,
}

/// A kernel as a run uses it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct KernelSpec {
    #[serde(flatten)]
    pub kernel: Kernel,
    pub normalize: bool,
}

/// A kernel in the form that its family computes with.
pub(crate) enum Family {
    Vector(VectorKernel),
    Spectrum(Counting),
    WeightedDegree(Counting),
    Inexact(Inexact),
    Precomputed,
}

/// The RBF kernel's γ that equals a Gaussian kernel of width σ.
pub fn gamma_of_width(sigma: f64) -> f64 {
    0.5 / (sigma * sigma)
}

impl KernelSpec {
    /// Whether φ(x) is x itself.
    pub fn is_identity(&self) -> bool {
        self.kernel == Kernel::Linear && !self.normalize
    }
}

impl KernelName {
    pub fn is_for_sequences(self) -> bool {
        match self {
            Self::Linear | Self::Poly | Self::Gaussian | Self::Rbf | Self::Tanh | Self::Precomputed => false,
            Self::Spectrum | Self::MixedSpectrum | Self::WeightedDegree | Self::Gkm | Self::Gapped | Self::Mismatch => {
                true
            }
        }
    }

    /// The names of the kernels for sequences, or else of those for vectors.
    pub fn all_for(sequences: bool) -> Vec<&'static str> {
        let fits = |name: &&Self| name.is_for_sequences() == sequences && **name != Self::Precomputed;
        Self::VARIANTS.iter().filter(fits).map(Into::into).collect()
    }
}

impl Kernel {
    /// Its name, as `--kernel` takes it.
    pub fn name(&self) -> &'static str {
        KernelName::from(self).into()
    }

    pub(crate) fn family(&self) -> Family {
        let inexact = |tolerance, length, mismatches, revcomp| {
            Family::Inexact(Inexact { tolerance, length, mismatches, revcomp })
        };
        match *self {
            Self::Linear => Family::Vector(VectorKernel::Linear),
            Self::Poly { degree, gamma, coef0 } => {
                Family::Vector(VectorKernel::Poly(Polynomial { degree, gamma, coef0 }))
            }
            Self::Gaussian { sigma } => Family::Vector(VectorKernel::Rbf(Rbf { gamma: gamma_of_width(sigma) })),
            Self::Rbf { gamma } => Family::Vector(VectorKernel::Rbf(Rbf { gamma })),
            Self::Tanh { k1, k2 } => Family::Vector(VectorKernel::Tanh(Tanh { k1, k2 })),
            Self::Spectrum { length, split, revcomp } => Family::Spectrum(Counting::of_length(length, split, revcomp)),
            Self::MixedSpectrum { ref beta, split, revcomp } => {
                Family::Spectrum(Counting { beta: beta.clone(), split, revcomp, positional: false })
            }
            Self::WeightedDegree { ref beta } => {
                Family::WeightedDegree(Counting { beta: beta.clone(), split: None, revcomp: false, positional: true })
            }
            Self::Gkm { length, informative, mismatches, revcomp } => {
                inexact(Tolerance::Gkm { informative }, length, mismatches, revcomp)
            }
            Self::Gapped { length, informative, mismatches, revcomp } => {
                inexact(Tolerance::Gapped { informative }, length, mismatches, revcomp)
            }
            Self::Mismatch { length, mismatches, revcomp } => {
                inexact(Tolerance::Neighbourhood, length, mismatches, revcomp)
            }
            Self::Precomputed => Family::Precomputed,
        }
    }

    /// Whether it is positive semi-definite, so that `|w|`, the margin and the duality gap are defined.
    ///
    /// For `gkm`, `gapped` and `precomputed` that depends on the rows. They are taken to be, and the diagnosis says if not.
    pub fn is_definite(&self) -> bool {
        match self.family() {
            Family::Vector(kernel) => kernel.is_definite(),
            Family::Spectrum(_) | Family::WeightedDegree(_) | Family::Inexact(_) | Family::Precomputed => true,
        }
    }

    /// Whether it is the inner product of finitely many named features.
    pub fn has_feature_map(&self) -> bool {
        match self.family() {
            Family::Vector(kernel) => kernel.has_feature_map(),
            Family::Spectrum(_) | Family::WeightedDegree(_) => true,
            Family::Inexact(_) | Family::Precomputed => false,
        }
    }

    /// Whether a model's score is a sum of weights: of its features, or of a sequence's ℓ-mers.
    pub(crate) fn has_weights(&self) -> bool {
        self.has_feature_map() || self.inexact().is_some()
    }

    /// The kernel, if it allows mismatches.
    pub(crate) fn inexact(&self) -> Option<Inexact> {
        if let Family::Inexact(inexact) = self.family() { Some(inexact) } else { None }
    }

    /// These training rows, with no more than a model needs of its support vectors.
    pub(crate) fn as_support(&self, x: Features) -> Features {
        if *self == Self::Precomputed { super::precomputed::numbers_alone(&x) } else { x }
    }

    /// γ, for the kernels of the form exp(−γ·|x − x′|²).
    pub(crate) fn decay(&self) -> Option<f64> {
        if let Family::Vector(VectorKernel::Rbf(rbf)) = self.family() { Some(rbf.gamma) } else { None }
    }

    /// How a sequence kernel counts.
    pub(crate) fn counting(&self) -> Option<Counting> {
        match self.family() {
            Family::Vector(_) | Family::Precomputed => None,
            Family::Inexact(inexact) => Some(inexact.counting()),
            Family::Spectrum(counting) | Family::WeightedDegree(counting) => Some(counting),
        }
    }

    /// Whether a sequence and its reverse complement are one row to it.
    pub(crate) fn ignores_strand(&self) -> bool {
        self.counting().is_some_and(|counting| counting.revcomp && counting.split.is_none())
    }
}
