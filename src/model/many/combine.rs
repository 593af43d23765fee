//! From one row's decision values to its scores and probabilities by class.

use ndarray::{Array1, Array2};

use crate::data::{ClassPair, class_pairs};
use crate::numeric::cholesky;
use crate::solver::logistic::probabilities;

/// As in LIBSVM, no pair is surer than this.
const LEAST_PROBABILITY: f64 = 1e-7;

/// Fills in each class's log-odds against the rest, log(pₖ / (1 − pₖ)). Unlike p, they never round to a tie.
pub fn log_odds(z: &[f64], odds: &mut [f64]) {
    let top = (1..z.len()).fold(0, |top, k| if z[k] > z[top] { k } else { top });
    let others = [&z[..top], &z[top + 1..]].concat();
    let (second, rest) = probabilities(&others, &mut odds[1..]);
    let of_top = (z[top] - second) - rest;
    let sum = 1.0 + (-of_top).exp();
    for (odds, own) in odds.iter_mut().zip(z) {
        let below = own - z[top];
        *odds = if below == 0.0 { of_top } else { below - (sum - below.exp()).ln() };
    }
}

/// The votes that a row's classes have won, and the sums of the scores that the pairs gave them.
#[derive(Debug, Clone, Copy, Default)]
pub struct Ballot {
    pub votes: u32,
    pub sum: f64,
}

impl Ballot {
    /// Counts a pair's f among the ballots of all the classes.
    pub fn cast(ballots: &mut [Self], [negative, positive]: ClassPair, f: f64) {
        ballots[if f >= 0.0 { positive } else { negative }.index()].votes += 1;
        ballots[positive.index()].sum += f;
        ballots[negative.index()].sum -= f;
    }

    /// The votes, and under a third of one for the sum, so that it only breaks ties. This is scikit-learn's form.
    pub fn score(self) -> f64 {
        f64::from(self.votes) + self.sum / (3.0 * (self.sum.abs() + 1.0))
    }
}

/// The p that best agrees with each pair's probability for its positive class: the second method of Wu, Lin and Weng
/// (2004). It minimises Σ (rₗₖ·pₖ − rₖₗ·pₗ)² = pᵀQp under Σ p = 1.
pub fn couple(classes: usize, of_pairs: impl Iterator<Item = f64>) -> Array1<f64> {
    // Adding 11ᵀ changes the objective by a constant, and makes Q definite.
    let mut q = Array2::ones((classes, classes));
    for (pair, r_positive) in class_pairs(classes).zip(of_pairs) {
        let [negative, positive] = pair.map(|class| class.index());
        let r_positive = r_positive.clamp(LEAST_PROBABILITY, 1.0 - LEAST_PROBABILITY);
        let r_negative = 1.0 - r_positive;
        q[[negative, negative]] += r_positive * r_positive;
        q[[positive, positive]] += r_negative * r_negative;
        q[[positive, negative]] -= r_positive * r_negative;
    }
    let p = cholesky::solve(q, &Array1::ones(classes)).mapv(|p| p.max(0.0));
    &p / p.sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assert_close;

    #[test]
    fn pairs_that_agree_give_back_their_probabilities() {
        let p = [0.1, 0.55, 0.05, 0.3];
        let of_pairs = class_pairs(4).map(|[a, b]| p[b.index()] / (p[a.index()] + p[b.index()]));
        couple(4, of_pairs).iter().zip(p).for_each(|(&got, wanted)| assert_close(got, wanted, 1e-12));
    }

    #[test]
    fn log_odds_are_those_of_softmax_and_stay_finite() {
        let mut odds = [0.0; 3];
        log_odds(&[1f64.ln(), 5f64.ln(), 2f64.ln()], &mut odds);
        odds.iter()
            .zip([1.0 / 7.0, 5.0 / 3.0, 2.0 / 6.0])
            .for_each(|(got, wanted)| assert_close(got.exp(), wanted, 1e-14));
        log_odds(&[-900.0, 0.0, 900.0], &mut odds);
        assert_eq!(odds, [-1800.0, -900.0, 900.0]);
    }
}
