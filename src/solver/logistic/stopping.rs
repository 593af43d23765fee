//! When logistic regression has converged: the gradient is small, and the objective is shown to be near its minimum.

use ndarray::Array1;

use super::likelihood::{Likelihood, Point};
use super::objective::{Objective, slice};
use super::state::Checks;
use crate::numeric::vector::norm;
use crate::settings::LogisticMethod;

/// The least share of the objective that its distance from the minimum is held to, whatever the tolerance.
const LEAST_GAP: f64 = 1e-9;

pub struct StoppingRule {
    /// The scaled gradient's norm at w = 0.
    pub first_norm: f64,
    /// The norm at which the gradient counts as small.
    pub goal: f64,
    tol: f64,
    /// Whether a bound on the gap costs more than a step, as it does for all but Newton's method.
    checks_are_dear: bool,
}

impl StoppingRule {
    pub fn new(
        objective: &impl Likelihood,
        first_scaled_gradient: &Array1<f64>,
        tol: f64,
        method: LogisticMethod,
    ) -> Self {
        let first_norm = norm(slice(first_scaled_gradient));
        // Where w = 0 is the minimum already, the first gradient is rounding error, and no share of it can be reached.
        let rounding =
            4.0 * f64::EPSILON * (objective.column().weights.sum() * first_scaled_gradient.len() as f64).sqrt();
        let goal = if first_norm <= 1e3 * rounding { 1e3 * rounding } else { tol * first_norm };
        Self { first_norm, goal, tol, checks_are_dear: method != LogisticMethod::Newton }
    }

    /// Whether both parts hold at `point`, where the objective is `value`.
    pub fn holds(&self, objective: &impl Likelihood, point: &Point, value: f64) -> bool {
        self.gradient_is_small(objective, point) && self.gap_is_small(objective, point, value)
    }

    /// As [`Self::holds`], but puts the second part off while `checks` says to wait. Also gives the checks after it.
    pub fn judge(
        &self,
        objective: &impl Likelihood,
        point: &Point,
        value: f64,
        checks: Checks,
        may_wait: bool,
    ) -> (bool, Checks) {
        let Checks { failed, wait } = checks;
        if !self.gradient_is_small(objective, point) {
            (false, checks)
        } else if wait > 1 && may_wait {
            (false, Checks { failed, wait: wait - 1 })
        } else if self.gap_is_small(objective, point, value) {
            (true, Checks { failed, wait: 0 })
        } else {
            let wait = if self.checks_are_dear { failed + 1 } else { 1 };
            (false, Checks { failed: failed + 1, wait })
        }
    }

    /// The scaled gradient has fallen to `tol` of the first.
    fn gradient_is_small(&self, objective: &impl Likelihood, point: &Point) -> bool {
        norm(slice(&objective.by_column(point.gradient, Objective::standardise))) <= self.goal
    }

    /// The objective is within the share `tol` of its minimum. Large class weights or one huge value make the first
    /// gradient so large that its share alone says little.
    fn gap_is_small(&self, objective: &impl Likelihood, point: &Point, value: f64) -> bool {
        objective.is_within(point, self.allowed_gap(value))
    }

    /// How far above its minimum an objective of this value may be.
    pub fn allowed_gap(&self, value: f64) -> f64 {
        self.tol.max(LEAST_GAP) * value
    }
}
