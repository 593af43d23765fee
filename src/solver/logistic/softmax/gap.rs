//! A bound on how far softmax's objective is above its minimum. The argument is that of `logistic/gap.rs`.
//!
//! Newton's step moves a row's p along its tangent, to p ⊙ (1 + dz − pᵀdz). A class whose probability that would take
//! below 0 is held at 0 in that row, the others share what it had, and the step is found again.

use super::{Softmax, centre_on, newton};
use crate::solver::logistic::gap::{ACCURACY, MOST_ROUNDS, REACH};
use crate::solver::logistic::likelihood::{Likelihood, Point};

/// `None` if no bound under `allowed` is in sight.
pub fn bound(softmax: &Softmax, point: &Point, allowed: f64) -> Option<f64> {
    let mut p = softmax.probabilities(point.z);
    let mut gradient = point.gradient.clone();

    // Σ c·KL for the probability that has been held at 0.
    let mut of_held = 0.0;
    for _ in 0..MOST_ROUNDS {
        let step = newton::solve(softmax, &p, &gradient, ACCURACY);
        let gap = Some(of_held - gradient.dot(&step)).filter(|&gap| gap <= allowed)?;
        let mut dz = softmax.scores(&step);
        let mut is_dual_point = true;
        let lines = p.as_slice_mut()?.chunks_mut(softmax.classes).zip(dz.as_slice_mut()?.chunks_mut(softmax.classes));
        for (row, (p, shares)) in lines.enumerate() {
            centre_on(p, softmax.y[row], shares);
            let falling = p.iter_mut().zip(&*shares).filter(|(_, share)| **share < -REACH);
            let lost: f64 = falling.map(|(p, _)| std::mem::take(p)).sum();
            if lost > 0.0 {
                of_held -= softmax.column.weights[row] * (-lost).ln_1p();
                p.iter_mut().for_each(|p| *p /= 1.0 - lost);
                is_dual_point = false;
            }
        }
        if is_dual_point {
            return Some(gap);
        }
        let slopes = softmax.by_row(|row, slopes| {
            slopes.copy_from_slice(softmax.of_row(&p, row));
            softmax.make_slopes(row, slopes);
        });
        gradient = softmax.pull_back(point.theta, &slopes);
    }
    None
}
