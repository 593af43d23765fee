//! How far to go along a direction.

use ndarray::Array1;

use super::likelihood::Likelihood;
use super::objective::{Objective, Value, slice};
use crate::numeric::vector::norm;
use crate::solver::record::Descent;

/// A ray from the current point, with the change in every score along it.
pub struct Ray<'a, L> {
    objective: &'a L,
    theta: &'a Array1<f64>,
    z: &'a Array1<f64>,
    direction: Array1<f64>,
    z_change: Array1<f64>,
}

/// A point that the solver may move to, and how it was reached.
pub struct Trial {
    pub theta: Array1<f64>,
    pub z: Array1<f64>,
    pub value: Value,
    pub gradient: Array1<f64>,
    pub rate: f64,
    pub halvings: u32,
}

impl Trial {
    pub fn at(objective: &impl Likelihood, theta: Array1<f64>, rate: f64) -> Self {
        let (z, value, gradient) = objective.all_at(&theta);
        Self { theta, z, value, gradient, rate, halvings: 0 }
    }

    /// A warm start that is far worse than w = 0 is a diverged run's, from which the rows give no curvature to go by.
    pub fn is_usable_start(&self, at_zero: Value) -> bool {
        const FAR_WORSE: f64 = 3.0;
        self.value.objective <= FAR_WORSE * at_zero.objective
    }

    /// The record of the step to here from `theta`, where the objective had the value `before`.
    pub fn record(&self, objective: &impl Likelihood, theta: &Array1<f64>, before: Value) -> Descent {
        let change = objective.by_column(&(&self.theta - theta), Objective::plain_theta);
        let weights = (0..change.len()).filter(|&place| objective.column().is_weight(place));
        let lead = weights.max_by(|&a, &b| change[a].abs().total_cmp(&change[b].abs())).unwrap_or(0);
        Descent {
            rate: self.rate,
            distance: norm(slice(&change)),
            halvings: self.halvings,
            lead: lead as u32,
            lead_change: change[lead],
            nll: [before.nll, self.value.nll],
            objective_fall: before.objective - self.value.objective,
        }
    }
}

/// Whether the objective has fallen by a fair share of what `slope` promised. Where the change is lost in rounding,
/// the slope itself must have fallen.
pub fn falls_enough(start: f64, end: f64, slope: f64, slope_at_end: impl FnOnce() -> f64, rate: f64) -> bool {
    if (start - end).abs() <= noise(start) {
        slope_at_end().abs() < 0.9 * slope.abs()
    } else {
        start - end >= -1e-4 * rate * slope
    }
}

/// The size of change in an objective that is lost in rounding.
pub fn noise(objective: f64) -> f64 {
    1e-13 * objective.abs()
}

impl<'a, L: Likelihood> Ray<'a, L> {
    pub fn new(objective: &'a L, theta: &'a Array1<f64>, z: &'a Array1<f64>, direction: Array1<f64>) -> Self {
        Self { objective, theta, z, z_change: objective.scores(&direction), direction }
    }

    /// θ and the scores at a rate, found without another pass over the features.
    fn point(&self, rate: f64) -> (Array1<f64>, Array1<f64>) {
        (self.theta + &(rate * &self.direction), self.z + &(rate * &self.z_change))
    }

    pub fn objective_at(&self, rate: f64) -> f64 {
        let (theta, z) = self.point(rate);
        self.objective.value(&theta, &z).objective
    }

    /// The most that any score changes at a rate of 1.
    pub fn farthest(&self) -> f64 {
        self.z_change.fold(0.0, |most, change| most.max(change.abs()))
    }

    /// The rate that would be best if the objective were quadratic. `slope` is its derivative along the ray.
    pub fn quadratic_rate(&self, slope: f64) -> f64 {
        let of_rows = self.objective.curvature_along(self.z, &self.z_change);
        let of_penalty = self.objective.column().l2 * self.objective.dot_of_weights(&self.direction, &self.direction);
        Some(-slope / (of_rows + of_penalty)).filter(|rate| rate.is_normal()).unwrap_or(1.0)
    }

    /// Halves `rate` until the objective falls enough.
    pub fn search(&self, slope: f64, rate: f64) -> Option<Trial> {
        // Far out, where the loss is nearly straight, a quadratic model asks for an absurd leap.
        let rate = rate.min(1e6 * self.z.fold(1.0, |most: f64, z| most.max(z.abs())) / self.farthest());
        // Measured along the ray too, so that both ends have the same rounding.
        let start = self.objective_at(0.0);
        let mut halved = (0..60).map(|halvings| (halvings, rate / 2f64.powi(halvings as i32)));
        let (halvings, rate) = halved
            .find(|&(_, rate)| falls_enough(start, self.objective_at(rate), slope, || self.slope_at(rate), rate))?;
        Some(Trial { halvings, ..Trial::at(self.objective, self.point(rate).0, rate) })
    }

    fn slope_at(&self, rate: f64) -> f64 {
        let (theta, z) = self.point(rate);
        let of_penalty = self.objective.column().l2 * self.objective.dot_of_weights(&theta, &self.direction);
        self.objective.slopes(&z).dot(&self.z_change) + of_penalty
    }
}
