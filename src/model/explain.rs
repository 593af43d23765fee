//! A model's weights by feature name, and for sequences by position and letter.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Model, Predictor, Support};
use crate::data::{Features, Texts};
use crate::diagnostic::{say, setting};
use crate::error::{Error, Result};
use crate::kernel::kmers::{self, Key};
use crate::kernel::{FeatureMap, FittedKernel, Kernel, KernelSpec};
use crate::numeric::{self, Threads};

type Keyed = (Key, f64);

/// What a position-dependent model makes of each letter at each position.
#[derive(Debug, Clone, PartialEq)]
pub struct Profile {
    /// By position, then letter: how much having that letter there raises the mean score of random sequences.
    pub effects: Vec<Vec<f64>>,
}

impl Profile {
    /// How much the letter at a position matters: the spread of its effects.
    pub fn importance(&self, position: usize) -> f64 {
        numeric::extent(self.effects[position].iter().copied()).map_or(0.0, |(low, high)| high - low)
    }
}

impl Model {
    /// The `most` weights of greatest magnitude, by feature name, in the scaled units.
    ///
    /// An SVM's are recovered as `w = Σ αᵢ·yᵢ·φ(xᵢ)`. Under a kernel that allows mismatches, they are what
    /// each ℓ-mer adds to a score before that is normalised. Any other kernel with no finite feature map has none. For many
    /// classes, see [`Self::weights_by_class`].
    pub fn weights(&self, most: usize) -> Result<Vec<(String, f64)>> {
        let (kept, map) = self.greatest_weights(most, |_, _| true)?;
        let columns: Arc<Texts> = self.preparation.feature_names();
        Ok(kept.into_iter().map(|(key, weight)| (map.name(key, &columns), weight)).collect())
    }

    /// Of the weights that are chosen, the `most` of greatest magnitude, and a map that can name them.
    fn greatest_weights(
        &self,
        most: usize,
        is_chosen: impl Fn(Key, f64) -> bool,
    ) -> Result<(Vec<Keyed>, Arc<FeatureMap>)> {
        let mut kept = Vec::new();
        let mut bar = 0.0;
        let cut = |mut kept: Vec<(Key, f64)>| {
            kept.sort_unstable_by_key(|weight| weight.0);
            numeric::largest(kept, most, |weight| weight.1.abs())
        };
        let map = self.each_weight(&mut |key, weight| {
            kept.extend((weight.abs() >= bar && is_chosen(key, weight)).then_some((key, weight)));
            if kept.len() > most.saturating_mul(4).max(1 << 16) {
                kept = cut(std::mem::take(&mut kept));
                bar = kept.last().map_or(0.0, |weight| weight.1.abs());
            }
        })?;
        Ok((cut(kept), map))
    }

    /// Every weight, in the order of the features.
    pub(crate) fn all_weights(&self) -> Result<Vec<(String, f64)>> {
        let mut weights = Vec::new();
        let map = self.each_weight(&mut |key, weight| weights.push((key, weight)))?;
        weights.sort_unstable_by_key(|weight| weight.0);
        let columns = self.preparation.feature_names();
        Ok(weights.into_iter().map(|(key, weight)| (map.name(key, &columns), weight)).collect())
    }

    /// Visits every weight, and returns a map that can name their keys.
    fn each_weight(&self, visit: &mut dyn FnMut(Key, f64)) -> Result<Arc<FeatureMap>> {
        let (x, coefficients) = match self.predictor("weights_by_class")? {
            Predictor::Support(support) if self.kernel().inexact().is_some() => {
                return self.each_kmer_weight(support, visit);
            }
            Predictor::Support(support) => (&support.features(), &support.coefficients()),
            Predictor::Weights { map, w } => {
                w.iter().enumerate().for_each(|(column, &weight)| visit(map.key(column), weight));
                return Ok(map.clone());
            }
        };
        let Some((counting, sequences)) = self.kernel().counting().zip(x.sequences()) else {
            let map = FeatureMap::fit(&self.kernel_spec, x)?;
            let w = map.apply(x, &Threads::ONE).matrix().map(|phi| phi.transposed_times(coefficients, &Threads::ONE));
            w.iter().flatten().enumerate().for_each(|(column, &weight)| visit(map.key(column), weight));
            return Ok(Arc::new(map));
        };
        let embedded = FittedKernel::fit(&self.kernel_spec, x, &Threads::ONE)?.embed(x, &Threads::ONE);
        let weights: Vec<f64> =
            (0..).zip(coefficients).map(|(row, coefficient)| coefficient * embedded.factor(row)).collect();
        counting.each_sum(sequences, &weights, visit);
        FeatureMap::with_keys(&self.kernel_spec, x, Vec::new()).map(Arc::new)
    }

    /// As [`Self::each_weight`], under a kernel that allows mismatches. Of an ℓ-mer's two strands, the first is visited.
    fn each_kmer_weight(&self, support: &Support, visit: &mut dyn FnMut(Key, f64)) -> Result<Arc<FeatureMap>> {
        let x = support.features();
        let unlisted = || {
            Error::data(say![
                "words are weighed only up to 12 letters, or 5 for protein. For weights and motifs, lower ",
                setting!("length"),
                "."
            ])
        };
        let (inexact, sequences) = self.kernel().inexact().zip(x.sequences()).ok_or_else(unlisted)?;
        support.table(&self.kernel_spec, &Threads::ONE).ok_or_else(unlisted)?.each(|word, weight| {
            if !inexact.revcomp || word.iter().copied().le(word.iter().rev().map(|code| 3 - code)) {
                visit(kmers::key_of(word, sequences.alphabet), weight);
            }
        });
        let kernel = Kernel::Spectrum { length: inexact.length, split: None, revcomp: inexact.revcomp };
        FeatureMap::with_keys(&KernelSpec { kernel, normalize: false }, &x, Vec::new()).map(Arc::new)
    }

    /// The `most` ℓ-mers of greatest weight above 0, as codes. Of several lengths, only the longest counts.
    pub(crate) fn heaviest_kmers(&self, most: usize) -> Result<Vec<(Vec<u8>, f64)>> {
        let alphabet = self.alphabet()?;
        let length = self.kernel().counting().and_then(|counting| counting.lengths().last()).map(|last| last.0);
        let (kept, _) =
            self.greatest_weights(most, |key, weight| weight > 0.0 && Some(kmers::length_of(key)) == length)?;
        Ok(kept.into_iter().map(|(key, weight)| (kmers::codes_of(key, alphabet).collect(), weight)).collect())
    }

    /// For the weighted-degree kernel on sequences like `x`.
    pub(crate) fn profile(&self, x: &Features) -> Option<Profile> {
        let (counting, sequences) =
            self.kernel().counting().filter(|counting| counting.positional).zip(x.sequences())?;
        let alphabet = sequences.alphabet;
        let letters = sequences.alphabet.letters().len();
        let mut effects = vec![vec![0.0; letters]; sequences.length_range().1];
        let length = effects.len();
        let own: f64 = (0..).zip(&counting.beta).map(|(below, beta)| beta * length.saturating_sub(below) as f64).sum();
        let normaliser = if self.kernel_spec.normalize { own.sqrt().recip() } else { 1.0 };
        let mut spread = |key: Key, weight: f64| {
            // Given one of its letters, a random sequence has the rest of a d-mer once in 4^(d − 1).
            let others = kmers::length_of(key) - 1;
            let effect = weight * counting.beta[others].sqrt() * normaliser / (letters as f64).powi(others as i32);
            for (at, code) in effects.iter_mut().skip(kmers::place_of(key)).zip(kmers::codes_of(key, alphabet)) {
                at[usize::from(code)] += effect;
            }
        };
        self.each_weight(&mut spread).ok()?;
        for at in &mut effects {
            let mean = at.iter().sum::<f64>() / letters as f64;
            at.iter_mut().for_each(|effect| *effect -= mean);
        }
        Some(Profile { effects })
    }

    /// Each letter's share of a sequence's score. With the bias they add up to `f(x)`.
    pub(crate) fn letter_shares(&self, x: &Features, row: usize) -> Option<Vec<f64>> {
        let (counting, sequences) = self.kernel().counting().zip(x.sequences())?;
        if let (Some(inexact), Some(Predictor::Support(support))) = (self.kernel().inexact(), self.sole_predictor()) {
            let sequence = sequences.get(row);
            let own = inexact.on(sequences.alphabet).product(sequence, sequence);
            let divisor = inexact.length as f64 * if self.kernel_spec.normalize { own.sqrt() } else { 1.0 };
            let mut shares = vec![0.0; sequence.len()];
            support.table(&self.kernel_spec, &Threads::ONE)?.each_in(sequence, |weight, start| {
                shares[start..start + inexact.length].iter_mut().for_each(|share| *share += weight / divisor);
            });
            return Some(shares);
        }
        let (mut weights, mut counts) = (FxHashMap::<Key, f64>::default(), FxHashMap::<Key, f64>::default());
        counting.each(sequences.alphabet, sequences.get(row), |key, _, _| *counts.entry(key).or_default() += 1.0);
        let map = self
            .each_weight(&mut |key, weight| weights.extend(counts.contains_key(&key).then_some((key, weight))))
            .ok()?;
        let features: FxHashMap<Key, f64> = map.features_of(x, row).into_iter().collect();
        let mut shares = vec![0.0; sequences.get(row).len()];
        counting.each(sequences.alphabet, sequences.get(row), |key, _, start| {
            let length = kmers::length_of(key);
            let worth = weights.get(&key).unwrap_or(&0.0) * features[&key] / counts[&key];
            shares[start..start + length].iter_mut().for_each(|share| *share += worth / length as f64);
        });
        Some(shares)
    }
}
