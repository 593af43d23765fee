//! How far to go along a direction.

use ndarray::{Array1, Zip, s};

use super::objective::{Objective, Value};

/// A ray from the current point, with the change in every score along it.
pub struct Ray<'a> {
    objective: &'a Objective,
    theta: &'a Array1<f64>,
    z: &'a Array1<f64>,
    direction: Array1<f64>,
    z_change: Array1<f64>,
}

/// A point on a ray.
pub struct Trial {
    pub theta: Array1<f64>,
    pub z: Array1<f64>,
    pub value: Value,
    pub rate: f64,
    pub halvings: u32,
}

/// The size of change in an objective that is lost in rounding.
pub fn noise(objective: f64) -> f64 {
    1e-13 * objective.abs()
}

impl<'a> Ray<'a> {
    pub fn new(objective: &'a Objective, theta: &'a Array1<f64>, z: &'a Array1<f64>, direction: Array1<f64>) -> Self {
        Self { objective, theta, z, z_change: objective.scores(&direction), direction }
    }

    pub fn at(&self, rate: f64) -> Trial {
        let (theta, z) = (self.theta + &(rate * &self.direction), self.z + &(rate * &self.z_change));
        Trial { value: self.objective.value(&theta, &z), theta, z, rate, halvings: 0 }
    }

    /// The most that any score changes at a rate of 1.
    pub fn farthest(&self) -> f64 {
        self.z_change.fold(0.0, |most, change| most.max(change.abs()))
    }

    /// The rate that would be best if the objective were quadratic. `slope` is its derivative along the ray.
    pub fn quadratic_rate(&self, slope: f64) -> f64 {
        let of_rows =
            Zip::from(&self.objective.curvatures(self.z)).and(&self.z_change).fold(0.0, |sum, d, dz| sum + d * dz * dz);
        let w_change = self.direction.slice(s![..-1]);
        Some(-slope / (of_rows + self.objective.l2 * w_change.dot(&w_change)))
            .filter(|rate| rate.is_normal())
            .unwrap_or(1.0)
    }

    /// Halves `rate` until the objective falls by a fair share of what `slope` promises.
    pub fn search(&self, start: f64, slope: f64, rate: f64) -> Option<Trial> {
        // Far out, where the loss is nearly straight, a quadratic model asks for an absurd leap.
        let rate = rate.min(1e6 * self.z.fold(1.0, |most: f64, z| most.max(z.abs())) / self.farthest());
        let is_good = |trial: &Trial| {
            let fall = start - trial.value.objective;
            if fall.abs() <= noise(start) {
                self.slope_at(trial).abs() < 0.9 * slope.abs()
            } else {
                fall >= -1e-4 * trial.rate * slope
            }
        };
        (0..60).map(|halvings| Trial { halvings, ..self.at(rate / 2f64.powi(halvings as i32)) }).find(is_good)
    }

    fn slope_at(&self, trial: &Trial) -> f64 {
        let of_penalty = self.objective.l2 * trial.theta.slice(s![..-1]).dot(&self.direction.slice(s![..-1]));
        self.objective.slopes(&trial.z).dot(&self.z_change) + of_penalty
    }
}
