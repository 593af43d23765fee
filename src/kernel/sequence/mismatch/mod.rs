//! Kernels that allow mismatches: S(x, x′) = Σ c[h(u, v)] over the ℓ-mers u of x and v of x′, where h is their Hamming
//! distance.
//!
//! `coefficients.rs` has each kernel's c. `packed.rs` counts the pairs at each distance, which is quadratic in the
//! sequences' length. `table.rs` turns a weighted sum of sequences into a weight for every ℓ-mer, which is linear.
//! `short_words.rs` has products by look-up for a small ℓ, and `sliced.rs` the arithmetic that `packed.rs` counts in.

mod coefficients;
mod packed;
mod short_words;
mod sliced;
mod table;
#[cfg(test)]
mod tests;

pub use coefficients::Tolerance;
pub use packed::PackedMatches;
pub use short_words::ShortWords;
pub use table::KmerWeights;

use super::kmers::Counting;
use crate::data::Alphabet;

/// The longest sequence. The pairs of ℓ-mers of two such can still be counted in 32 bits.
pub const LONGEST_SEQUENCE: usize = 20_000;

/// One of these kernels, whatever the alphabet.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Inexact {
    pub tolerance: Tolerance,
    /// ℓ.
    pub length: usize,
    /// d.
    pub mismatches: usize,
    pub revcomp: bool,
}

/// One of these kernels on an alphabet.
#[derive(Debug, Clone)]
pub struct MismatchKernel {
    pub alphabet: Alphabet,
    pub length: usize,
    /// c[h], as far as it is not 0.
    coefficients: Vec<f64>,
    pub revcomp: bool,
}

impl Inexact {
    /// The greatest distance at which two ℓ-mers count.
    fn reach(self) -> usize {
        match self.tolerance {
            Tolerance::Gapped { .. } | Tolerance::Gkm { .. } => self.mismatches,
            Tolerance::Neighbourhood => self.length.min(2 * self.mismatches),
        }
    }

    /// Whether ℓ, k and d go together, and with the alphabet.
    pub fn is_sound(self, alphabet: Alphabet) -> bool {
        let is_dna = alphabet == Alphabet::Dna;
        let has_sound_k_and_d = match self.tolerance {
            Tolerance::Gkm { .. } if !is_dna => false,
            Tolerance::Gapped { informative } | Tolerance::Gkm { informative } => {
                informative > 0 && informative.saturating_add(self.mismatches) <= self.length
            }
            Tolerance::Neighbourhood => self.mismatches < self.length,
        };
        (1..=super::kmers::longest(alphabet)).contains(&self.length) && has_sound_k_and_d && (is_dna || !self.revcomp)
    }

    /// The ℓ-mers that it compares.
    pub fn counting(self) -> Counting {
        Counting::of_length(self.length, None, self.revcomp)
    }

    pub fn on(self, alphabet: Alphabet) -> MismatchKernel {
        let coefficients = (0..=self.reach()).map(|h| self.coefficient(alphabet.letters().len(), h)).collect();
        MismatchKernel { alphabet, length: self.length, coefficients, revcomp: self.revcomp }
    }
}

impl MismatchKernel {
    fn reach(&self) -> usize {
        self.coefficients.len() - 1
    }

    fn letters(&self) -> usize {
        self.alphabet.letters().len()
    }

    /// Roughly the operations that one product takes, for sequences of so many letters.
    pub fn cost(&self, letters: usize) -> usize {
        letters * letters * (1 + usize::from(self.revcomp)) / 8
    }

    /// Whether it is positive semi-definite on all sequences. Cutting c at d can spoil that.
    pub fn is_always_definite(&self) -> bool {
        let eigenvalues = self.eigenvalues();
        eigenvalues.iter().all(|&eigenvalue| eigenvalue >= -1e-9 * eigenvalues[0])
    }
}
