//! Newton's direction −H⁻¹∇.

use std::ops::Range;

use ndarray::{Array1, Array2, s};

use super::objective::{Objective, slice};
use crate::data::Matrix;
use crate::numeric::scalar::{sigmoid, sigmoid_slope};
use crate::numeric::{cholesky, conjugate_gradients, gram, vector};

/// Past this many features the Hessian is never formed.
const MOST_FACTORED: usize = 1000;

/// A column is constant, among the rows with any curvature, if its variance is under this share of its squared mean.
const CONSTANT: f64 = 1e-26;

/// A tall problem may go by one row in so many, which gives nearly the same direction.
const STRIDE: usize = 8;

/// While more than this share of the first gradient is left, such a problem's step may be up to so many times Newton's.
const FAR: f64 = 0.05;
const LONGEST_RATE: f64 = 4.0;

/// A change in θ, and the rate to try it at. `remaining` is the share of the first gradient that is left.
pub fn direction(
    objective: &Objective,
    z: &Array1<f64>,
    gradient: &Array1<f64>,
    remaining: f64,
    may_sample: bool,
) -> (Array1<f64>, f64) {
    if is_factored(objective) && may_sample && z.len() >= 50_000.max(1000 * objective.n()) {
        let sample = Sample::new(objective, z, STRIDE);
        let hessian = sample.hessian();
        if hessian.sees_every_column(objective) {
            let change = hessian.solve(objective, gradient);
            let rate = if remaining > FAR { sample.best_rate(z, &change, gradient.dot(&change)) } else { 1.0 };
            return (change, rate);
        }
    }
    (solve(objective, &objective.curvatures(z), gradient, remaining.sqrt().min(0.1)), 1.0)
}

/// −H⁻¹·`gradient`, where H has these curvatures for the rows. `accuracy` is for conjugate gradients.
pub fn solve(objective: &Objective, curvatures: &Array1<f64>, gradient: &Array1<f64>, accuracy: f64) -> Array1<f64> {
    if is_factored(objective) {
        let all = Sample { objective, stride: 1, curvatures: curvatures.to_vec() };
        return all.hessian().solve(objective, gradient);
    }
    let hessian_times = |v: &Array1<f64>| {
        let change = objective.unstandardise(v);
        objective.standardise(&objective.pull_back(&change, &(objective.scores(&change) * curvatures)))
    };
    objective.unstandardise(&conjugate_gradients::unguided(hessian_times, &objective.standardise(gradient), accuracy))
}

fn is_factored(objective: &Objective) -> bool {
    matches!(*objective.x, Matrix::Dense(_)) && objective.n() <= MOST_FACTORED
}

/// Every `stride`-th row, each standing for that many.
struct Sample<'a> {
    objective: &'a Objective,
    stride: usize,
    curvatures: Vec<f64>,
}

/// The Hessian's sums, without the penalty.
///
/// Centring the columns on their means under the current curvatures parts the bias from the weights. It also keeps
/// a far-off row, whose curvature has vanished, from drowning the others in rounding.
struct Hessian {
    /// Along the bias; 0 if there is none.
    total: f64,
    centre: Array1<f64>,
    lower: Array1<f64>,
}

impl<'a> Sample<'a> {
    fn new(objective: &'a Objective, z: &Array1<f64>, stride: usize) -> Self {
        let mut sample = Self { objective, stride, curvatures: Vec::new() };
        sample.curvatures = sample.each(|row, weight| weight * sigmoid_slope(z[row]));
        sample
    }

    /// `term` is given each row and what it weighs.
    fn each<T: Send>(&self, term: impl Fn(usize, f64) -> T + Sync) -> Vec<T> {
        let Objective { threads, weights, .. } = self.objective;
        let of_piece = |rows: Range<usize>| {
            rows.step_by(self.stride).map(|row| term(row, self.stride as f64 * weights[row])).collect::<Vec<_>>()
        };
        threads.ranges(weights.len(), 2048 * self.stride, of_piece).into_iter().flatten().collect()
    }

    /// A row's values. The processor would not look ahead by itself, over the gaps.
    fn values(&self, row: usize) -> &'a [f64] {
        let x = &self.objective.x;
        x.row((row + 4 * self.stride).min(x.rows() - 1)).prefetch();
        x.row(row).values()
    }

    /// Those of `rows` that are in the sample, with their curvatures.
    fn among(&self, rows: Range<usize>) -> impl Iterator<Item = (&'a [f64], f64)> {
        let places = rows.start.div_ceil(self.stride)..rows.end.div_ceil(self.stride);
        places.map(|place| (self.values(place * self.stride), self.curvatures[place]))
    }

    fn hessian(&self) -> Hessian {
        let n = self.objective.n();
        let x = &self.objective.x;
        let threads = &self.objective.threads;
        let total = if self.objective.units[n] > 0.0 { self.curvatures.iter().sum() } else { 0.0 };
        let add_shares = |rows, sum: &mut [f64]| {
            self.among(rows).for_each(|(row, curvature)| vector::add_scaled(sum, curvature / total, row))
        };
        let centre = if total > 0.0 { x.sum_over_rows(threads, n, add_shares) } else { Array1::zeros(n) };
        let lower = x.sum_over_rows(threads, n * n, |rows, sum| gram::add_lower(sum, slice(&centre), self.among(rows)));
        Hessian { total, centre, lower }
    }

    /// Far from the minimum the curvature falls along a step, so that a longer one does better. This finds about how
    /// much longer, by Newton's method on the rate. `slope` is the true one at the start.
    fn best_rate(&self, z: &Array1<f64>, change: &Array1<f64>, slope: f64) -> f64 {
        let w_change = &slice(change)[..self.objective.n()];
        let bias_change = change[self.objective.n()];
        let z_change = self.each(|row, _| vector::dot(self.values(row), w_change) + bias_change);
        let of_penalty = self.objective.l2 * vector::dot(w_change, w_change);
        let better = |rate: f64| {
            let terms = self.each(|row, weight| {
                let z = z[row];
                let dz = z_change[row / self.stride];
                [weight * dz * (sigmoid(z + rate * dz) - sigmoid(z)), weight * dz * dz * sigmoid_slope(z + rate * dz)]
            });
            let [risen, curvature] = [0, 1].map(|part| terms.iter().map(|term| term[part]).sum::<f64>());
            let next = rate - (slope + risen + rate * of_penalty) / (curvature + of_penalty);
            if next > 1.0 { next.min(LONGEST_RATE) } else { 1.0 }
        };
        better(better(better(1.0)))
    }
}

impl Hessian {
    fn sees_every_column(&self, objective: &Objective) -> bool {
        let n = objective.n();
        (0..n).all(|j| !objective.varies[j] || self.lower[j * n + j] * objective.units[j].powi(2) >= 1e-3)
    }

    fn solve(&self, objective: &Objective, gradient: &Array1<f64>) -> Array1<f64> {
        let n = objective.n();
        let Self { total, centre, lower } = self;
        // A constant column is left with rounding error alone, which must not pass for curvature.
        let varies: Vec<bool> = (0..n)
            .map(|j| objective.varies[j] && lower[j * n + j] > CONSTANT * total * centre[j] * centre[j])
            .collect();
        let entry = |(i, j)| lower[i * n + j] * f64::from(varies[i] && varies[j]) + f64::from(i == j) * objective.l2;
        let of_weights =
            cholesky::solve(Array2::from_shape_fn((n, n), entry), &(centre * gradient[n] - gradient.slice(s![..n])));
        let of_bias = if *total > 0.0 { -gradient[n] / total - centre.dot(&of_weights) } else { 0.0 };
        of_weights.into_iter().chain([of_bias]).collect()
    }
}
