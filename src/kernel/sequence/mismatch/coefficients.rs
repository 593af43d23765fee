//! What a pair of ℓ-mers at distance h is worth, c[h], under each kernel. A is the alphabet's size.

use super::{Inexact, MismatchKernel};

/// How a kernel forgives a mismatch.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Tolerance {
    /// It counts the gapped k-mers that two ℓ-mers share (Ghandi et al. 2014).
    Gapped { informative: usize },
    /// It estimates each ℓ-mer's count from the gapped k-mers', through a truncated filter (the same, and Lee 2016).
    Gkm { informative: usize },
    /// It counts the ℓ-mers that are within d of both (Leslie et al. 2004).
    Neighbourhood,
}

/// C(n, r), which is 0 past n.
fn binomial(n: usize, r: usize) -> f64 {
    if r > n { 0.0 } else { (0..r).fold(1.0, |product, i| product * (n - i) as f64 / (i + 1) as f64) }
}

fn power(base: usize, exponent: usize) -> f64 {
    (base as f64).powi(exponent as i32)
}

/// Krawtchouk's polynomial Kⱼ(h) = Σᵢ (−1)ⁱ·(A − 1)^(j − i)·C(h, i)·C(ℓ − h, j − i).
fn krawtchouk(letters: usize, length: usize, j: usize, h: usize) -> f64 {
    let term =
        |i: usize| (-1f64).powi(i as i32) * power(letters - 1, j - i) * binomial(h, i) * binomial(length - h, j - i);
    (0..=j).map(term).sum()
}

/// (f∗f)(h) = Σ f(h(u, w))·f(h(v, w)) over all ℓ-mers w, for u and v at distance h.
///
/// Of the places where u and v agree, w differs at t. Of the others, it follows u at a and v at b.
fn autocorrelation(f: &[f64], letters: usize, length: usize, h: usize) -> f64 {
    let f = |distance: usize| f.get(distance).copied().unwrap_or(0.0);
    let mut sum = 0.0;
    for t in 0..=length - h {
        let where_they_agree = binomial(length - h, t) * power(letters - 1, t);
        for a in 0..=h {
            for b in 0..=h - a {
                let where_they_differ = binomial(h, a) * binomial(h - a, b) * power(letters - 2, h - a - b);
                sum += where_they_agree * where_they_differ * f(t + h - a) * f(t + h - b);
            }
        }
    }
    sum
}

impl Inexact {
    pub(super) fn coefficient(self, letters: usize, h: usize) -> f64 {
        let Self { length, mismatches, .. } = self;
        let filter: Vec<f64> = match self.tolerance {
            Tolerance::Gapped { informative } => return binomial(length - h, informative),
            Tolerance::Gkm { informative } => {
                let sum = |h| (0..=informative).map(|j| krawtchouk(letters, length, j, h)).sum::<f64>();
                (0..=length).map(|h| sum(h) / power(letters, length)).take_while(|&value| value > 0.0).collect()
            }
            Tolerance::Neighbourhood => vec![1.0; mismatches + 1],
        };
        autocorrelation(&filter, letters, length, h)
    }
}

impl MismatchKernel {
    /// Those of the matrix c[h(u, v)]. The jth belongs to the functions of an ℓ-mer that vary with j of its places.
    pub(super) fn eigenvalues(&self) -> Vec<f64> {
        let term = |j: usize, h: usize| self.coefficients[h] * krawtchouk(self.letters(), self.length, h, j);
        (0..=self.length).map(|j| (0..=self.reach()).map(|h| term(j, h)).sum()).collect()
    }
}
