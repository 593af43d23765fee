//! A bound on how far the objective is above its minimum.
//!
//! Let qᵢ be the probability that row i is given for the wrong class. Any a in [0, 1]ᵐ that, in the place of q, makes
//! the gradient vanish is a dual point, and then
//!
//!   objective − minimum ≤ Σ cᵢ·KL(aᵢ ‖ qᵢ) + (λ/2)·|Δw|².
//!
//! Newton's step Δ gives such an a: q moved along its tangent. The right side is then at most the squared Newton
//! decrement, −∇ᵀΔ. A row that the tangent would take out of [0, 1] is held at that end, and the step is found again.
//! Without that, one far-off row's curvature could hide how much the others still have to gain.

use ndarray::{Array1, s};

use super::likelihood::Point;
use super::newton;
use super::objective::Objective;
use crate::numeric::scalar::{sigmoid, softplus};

/// A row is held once the tangent takes it this share of the way to an end. The rest allows for an inexact step.
pub const REACH: f64 = 0.5;

/// How often the step is found again before the bound is given up.
pub const MOST_ROUNDS: usize = 20;

/// The share of the gradient that conjugate gradients may leave unexplained.
pub const ACCURACY: f64 = 1e-4;

/// Whether the objective at `point` is shown to be within `allowed` of its minimum.
pub fn is_within(objective: &Objective, point: &Point, allowed: f64) -> bool {
    let curvatures = objective.curvatures(point.z);
    by_penalty(objective, point, curvatures.sum()).is_some_and(|gap| gap <= allowed)
        || by_decrement(objective, point, curvatures, allowed).is_some_and(|gap| gap <= allowed)
}

/// The bound from a step in the bias alone, with the penalty's curvature taking up the rest. It needs no pass over X.
fn by_penalty(objective: &Objective, point: &Point, bias_curvature: f64) -> Option<f64> {
    let n = objective.n();
    let bias_slope = point.gradient[n];
    if objective.l2 == 0.0 || bias_slope.abs() > REACH * bias_curvature {
        return None;
    }
    let of_bias = if bias_slope == 0.0 { 0.0 } else { bias_slope * bias_slope / bias_curvature };
    let centred = &point.gradient.slice(s![..n]) - bias_slope * &objective.centre;
    // By Cauchy and Schwarz, this bounds what the bias's step adds to the weights' gradient.
    let trace_at_zero = objective.units.slice(s![..n]).powi(-2).sum();
    let left_over = centred.dot(&centred).sqrt() + (of_bias * trace_at_zero).sqrt();
    Some(of_bias + left_over * left_over / (2.0 * objective.l2))
}

/// The bound from Newton's step. `None` if none under `allowed` is in sight.
fn by_decrement(objective: &Objective, point: &Point, mut curvatures: Array1<f64>, allowed: f64) -> Option<f64> {
    let mut slopes = objective.slopes(point.z);
    let mut gradient = point.gradient.clone();
    // Σ c·KL over the rows that are held.
    let mut of_held = 0.0;
    for _ in 0..MOST_ROUNDS {
        let step = newton::solve(objective, &curvatures, &gradient, ACCURACY);
        let gap = of_held - gradient.dot(&step);
        if gap.is_nan() || gap > allowed {
            return None;
        }
        let mut is_dual_point = true;
        for (row, z_change) in objective.scores(&step).into_iter().enumerate() {
            let sign = if objective.positive[row] { 1.0 } else { -1.0 };
            let margin = sign * point.z[row];
            let gain = sign * z_change;
            let (divergence, held_at) = match curvatures[row] > 0.0 {
                true if gain * sigmoid(margin) > REACH => (softplus(-margin), 0.0),
                true if -gain * sigmoid(-margin) > REACH => (softplus(margin), 1.0),
                _ => continue,
            };
            of_held += objective.weights[row] * divergence;
            slopes[row] = -sign * objective.weights[row] * held_at;
            curvatures[row] = 0.0;
            is_dual_point = false;
        }
        if is_dual_point {
            return Some(gap);
        }
        gradient = objective.pull_back(point.theta, &slopes);
    }
    None
}
