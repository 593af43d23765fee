//! A weighted sum of sequences as a weight for every ℓ-mer, so that a score takes one look-up for each letter.
//!
//! The weights are the sequences' ℓ-mer counts times the matrix c[h(u, v)]. That matrix is diagonal once each place's
//! letters are turned into their mean and their contrasts, so the product costs 2ℓ passes, whatever d is.

use super::{Inexact, MismatchKernel};
use crate::data::{Alphabet, UNKNOWN, strands};
use crate::numeric::lanes::with_simd;
use crate::numeric::{Threads, pages};

/// The most ℓ-mers in a table: those of 12 letters of DNA, or of 5 amino acids.
const MOST_KMERS: usize = 1 << 24;

/// An ℓ-mer is known by its number, whose digits are its letters.
#[derive(Debug)]
pub struct KmerWeights {
    kernel: MismatchKernel,
    pub(super) weights: Vec<f64>,
}

/// How many ℓ-mers there are, if a table can hold them.
fn table_size(alphabet: Alphabet, length: usize) -> Option<usize> {
    alphabet.letters().len().checked_pow(length as u32).filter(|&size| size <= MOST_KMERS)
}

impl Inexact {
    /// Whether each ℓ-mer can be given a weight.
    pub fn has_table(self, alphabet: Alphabet) -> bool {
        table_size(alphabet, self.length).is_some()
    }
}

impl MismatchKernel {
    pub fn table_size(&self) -> Option<usize> {
        table_size(self.alphabet, self.length)
    }

    /// Whether a table pays for the products of so many letters with a megabase.
    pub fn is_worth_a_table(&self, letters: usize) -> bool {
        /// The pairs of letters that can be compared while a table's entry goes through its two passes for one place.
        const PAIRS_FOR_A_PLACE: usize = 64;
        let pairs = letters.saturating_mul(1_000_000 * (1 + usize::from(self.revcomp)));
        self.table_size().is_some_and(|size| pairs >= PAIRS_FOR_A_PLACE * self.length * size)
    }

    /// Visits the number of each ℓ-mer with no unknown letter, and where it starts.
    #[inline]
    pub(super) fn each_number(&self, sequence: &[u8], mut visit: impl FnMut(usize, usize)) {
        let letters = self.letters();
        let first_digit = letters.pow(self.length as u32 - 1);
        let mut number = 0;
        let mut known = 0;
        for (index, &code) in sequence.iter().enumerate() {
            if code == UNKNOWN {
                number = 0;
                known = 0;
                continue;
            }
            if known >= self.length {
                number -= first_digit * usize::from(sequence[index - self.length]);
            }
            number = number * letters + usize::from(code);
            known += 1;
            if known >= self.length {
                visit(number, index + 1 - self.length);
            }
        }
    }
}

impl KmerWeights {
    /// For Σ weight·S(sequence, ·). `None` if there are too many ℓ-mers.
    pub fn new<'a>(
        kernel: &MismatchKernel,
        terms: impl Iterator<Item = (&'a [u8], f64)>,
        threads: &Threads,
    ) -> Option<Self> {
        let mut weights: Vec<f64> = pages::list(kernel.table_size()?);
        for (sequence, weight) in terms {
            for strand in strands(sequence, kernel.revcomp) {
                kernel.each_number(&strand, |number, _| weights[number] += weight);
            }
        }
        match kernel.alphabet {
            Alphabet::Dna => multiply::<4>(&mut weights, &kernel.eigenvalues(), threads),
            Alphabet::Protein => multiply::<20>(&mut weights, &kernel.eigenvalues(), threads),
        }
        Some(Self { kernel: kernel.clone(), weights })
    }

    /// Visits the weight of each of a sequence's ℓ-mers, and where it starts.
    pub fn each_in(&self, sequence: &[u8], mut visit: impl FnMut(f64, usize)) {
        self.kernel.each_number(sequence, |number, start| visit(self.weights[number], start));
    }

    pub fn sum(&self, sequence: &[u8]) -> f64 {
        let mut sum = 0.0;
        self.each_in(sequence, |weight, _| sum += weight);
        sum
    }

    /// Visits every ℓ-mer's letters and weight, in alphabetical order.
    pub fn each(&self, mut visit: impl FnMut(&[u8], f64)) {
        let last = self.kernel.letters() as u8 - 1;
        let mut word = vec![0; self.kernel.length];
        for &weight in &self.weights {
            visit(&word, weight);
            if let Some(place) = word.iter().rposition(|&code| code < last) {
                word[place] += 1;
                word[place + 1..].fill(0);
            }
        }
    }
}

/// Multiplies `values` by c[h(u, v)], over an alphabet of `A` letters. Each contrast moves one further along `eigenvalues`.
fn multiply<const A: usize>(values: &mut [f64], eigenvalues: &[f64], threads: &Threads) {
    /// The values that stay in a core's nearest cache, and those that are worth a thread.
    const CACHED: usize = 1024;
    const PIECE: usize = 1 << 16;
    let stride = values.len() / A;
    if values.len() <= CACHED {
        return with_simd!(|_simd| multiply_in_cache::<A>(values, eigenvalues));
    }
    let threads = if stride >= PIECE { threads } else { &Threads::ONE };
    with_simd!(|_simd| reflect::<A>(values));
    threads.map(values.chunks_mut(stride).enumerate(), |(digit, part)| {
        multiply::<A>(part, &eigenvalues[usize::from(digit > 0)..], threads);
    });
    with_simd!(|_simd| reflect::<A>(values));
}

/// The same, a place at a time, since calls would cost more than the arithmetic.
#[inline(always)]
fn multiply_in_cache<const A: usize>(values: &mut [f64], eigenvalues: &[f64]) {
    let places = values.len().ilog(A);
    for place in 2..=places {
        values.chunks_mut(A.pow(place)).for_each(reflect::<A>);
    }
    for (number, last) in values.as_chunks_mut::<A>().0.iter_mut().enumerate() {
        let digits = std::iter::successors(Some(number), |rest| Some(rest / A)).take(places as usize - 1);
        let contrasts = digits.filter(|rest| rest % A > 0).count();
        let mean = last.iter().sum::<f64>() / A as f64;
        *last = last.map(|value| eigenvalues[contrasts] * mean + eigenvalues[contrasts + 1] * (value - mean));
    }
    for place in 2..=places {
        values.chunks_mut(A.pow(place)).for_each(reflect::<A>);
    }
}

/// Along the first place, Householder's reflection that swaps the first letter with the mean. It undoes itself.
#[inline(always)]
fn reflect<const A: usize>(values: &mut [f64]) {
    /// Neighbours that are reflected together. It divides every stride.
    const WIDTH: usize = 4;
    let unit = (A as f64).sqrt().recip();
    let values = values.as_chunks_mut::<WIDTH>().0;
    let stride = values.len() / A;
    for offset in 0..stride {
        let mut sum = [0.0; WIDTH];
        for letter in 0..A {
            sum = std::array::from_fn(|k| sum[k] + values[offset + letter * stride][k]);
        }
        let first = std::mem::replace(&mut values[offset], sum.map(|sum| unit * sum));
        let shift: [f64; WIDTH] = std::array::from_fn(|k| (first[k] - unit * sum[k]) * (unit / (1.0 - unit)));
        for letter in 1..A {
            let value = &mut values[offset + letter * stride];
            *value = std::array::from_fn(|k| value[k] + shift[k]);
        }
    }
}
