//! The weighted-degree product. A run of r matching letters ends one matching d-mer for each d up to r.

use crate::data::UNKNOWN;
use crate::numeric::lanes::Real;

/// Sequences compared at once, one in each byte of a pair of registers.
const LANES: usize = 64;

/// Stands for an unknown letter among the packed sequences, so that it differs from [`UNKNOWN`] too.
const NO_MATCH: u8 = UNKNOWN - 1;

/// β_d = 2·(ℓ − d + 1) / (ℓ² + ℓ).
pub fn default_beta(length: usize) -> Vec<f64> {
    (0..length).map(|below| 2.0 * (length - below) as f64 / (length * length + length) as f64).collect()
}

/// Σ_d β_d · #{positions where `a` and `b` have the same d-mer}.
pub fn product(beta: &[f64], a: &[u8], b: &[u8]) -> f64 {
    let mut run = 0;
    let mut worth = 0.0;
    let mut sum = 0.0;
    for (&a, &b) in a.iter().zip(b) {
        (run, worth) = if a == b && a != UNKNOWN { (run + 1, worth + beta.get(run).unwrap_or(&0.0)) } else { (0, 0.0) };
        sum += worth;
    }
    sum
}

/// Sequences of one length, packed position by position.
pub struct PackedLetters {
    packed: Vec<[u8; LANES]>,
    length: usize,
    beta: Vec<f64>,
    /// Whether β is the default, which is ℓ, ℓ − 1, … 1 in whole units whose sum fits in a byte.
    whole_weights: bool,
}

impl PackedLetters {
    pub fn pack<'a>(sequences: impl Iterator<Item = &'a [u8]>, padded: usize, length: usize, beta: &[f64]) -> Self {
        let length = length.max(1);
        let mut packed = vec![[NO_MATCH; LANES]; padded / LANES * length];
        for (row, sequence) in sequences.enumerate() {
            for (slot, &code) in packed[row / LANES * length..][..length].iter_mut().zip(sequence) {
                slot[row % LANES] = code.min(NO_MATCH);
            }
        }
        Self {
            packed,
            length,
            beta: beta.to_vec(),
            whole_weights: beta.len() <= 22 && beta == default_beta(beta.len()),
        }
    }

    /// Fills `out` with the product of `sequence` and each packed one.
    #[inline(always)]
    pub fn products<T: Real>(&self, sequence: &[u8], out: &mut [T]) {
        for (group, out) in self.packed.chunks_exact(self.length).zip(out.as_chunks_mut::<LANES>().0) {
            let sums = if self.whole_weights {
                self.by_whole_weights(group, sequence)
            } else {
                self.by_counts(group, sequence)
            };
            for lane in 0..LANES {
                out[lane] = T::of(sums[lane]);
            }
        }
    }

    #[inline(always)]
    fn by_whole_weights(&self, group: &[[u8; LANES]], sequence: &[u8]) -> [f64; LANES] {
        let longest = self.beta.len() as u8;
        // `worth` is what the run is worth so far, and `spent` how much of ℓ the next letter's weight has lost.
        let mut worth = [0u8; LANES];
        let mut spent = [0u8; LANES];
        let mut total = [0u32; LANES];
        let in_a_byte = 255 / (self.beta.len() * (self.beta.len() + 1) / 2);
        for (group, sequence) in group.chunks(256).zip(sequence.chunks(256)) {
            let mut partial = [0u16; LANES];
            for (group, sequence) in group.chunks(in_a_byte).zip(sequence.chunks(in_a_byte)) {
                let mut sum = [0u8; LANES];
                for (letters, &letter) in group.iter().zip(sequence) {
                    for lane in 0..LANES {
                        let matches = if letters[lane] == letter { 0xff } else { 0 };
                        worth[lane] = worth[lane].wrapping_add(longest.saturating_sub(spent[lane])) & matches;
                        spent[lane] = spent[lane].saturating_add(1) & matches;
                        sum[lane] = sum[lane].wrapping_add(worth[lane]);
                    }
                }
                for lane in 0..LANES {
                    partial[lane] = partial[lane].wrapping_add(u16::from(sum[lane]));
                }
            }
            for lane in 0..LANES {
                total[lane] = total[lane].wrapping_add(u32::from(partial[lane]));
            }
        }
        let mut sums = [0.0; LANES];
        let unit = self.beta[self.beta.len() - 1];
        for lane in 0..LANES {
            sums[lane] = unit * f64::from(total[lane] as i32);
        }
        sums
    }

    #[inline(always)]
    fn by_counts(&self, group: &[[u8; LANES]], sequence: &[u8]) -> [f64; LANES] {
        let mut run = [0u8; LANES];
        let mut sums = [0.0; LANES];
        let mut runs = [[0u8; LANES]; 128];
        for (group, sequence) in group.chunks(runs.len()).zip(sequence.chunks(runs.len())) {
            for ((letters, &letter), kept) in group.iter().zip(sequence).zip(&mut runs) {
                for lane in 0..LANES {
                    run[lane] = if letters[lane] == letter { run[lane].saturating_add(1) } else { 0 };
                }
                *kept = run;
            }
            for (shorter, &beta) in (0u8..).zip(&self.beta) {
                let mut count = [0u8; LANES];
                for run in &runs[..group.len().min(sequence.len())] {
                    for lane in 0..LANES {
                        count[lane] = count[lane].wrapping_add(u8::from(run[lane] > shorter));
                    }
                }
                for lane in 0..LANES {
                    sums[lane] += beta * f64::from(count[lane]);
                }
            }
        }
        sums
    }
}
