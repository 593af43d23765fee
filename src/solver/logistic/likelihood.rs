//! What the optimisers ask of an objective, for two classes and for many.
//!
//! θ is one column (w, b) for two classes, and a column for each of many, one after another.

use ndarray::{Array1, ArrayView1, Zip, s};

use super::objective::{Objective, Value, slice};
use super::weights::Fitted;
use super::{gap, newton};
use crate::data::Problem;
use crate::solver::contract::Solution;

/// A point, with its scores and its gradient.
pub struct Point<'a> {
    pub theta: &'a Array1<f64>,
    pub z: &'a Array1<f64>,
    pub gradient: &'a Array1<f64>,
}

/// The loss's second derivative in each row's scores. Each vector has an entry for each row.
pub struct RowHessian {
    /// c·p·(1 − p), for each column of θ.
    pub diagonal: Vec<Array1<f64>>,
    /// Each class's p under softmax, where −c·pₖ·pₗ is off the diagonal. Two classes have none.
    pub coupling: Vec<Array1<f64>>,
}

pub trait Likelihood: Send + Sync + Sized + 'static {
    /// The two-class objective whose features, weights and coordinates every column of θ shares.
    fn column(&self) -> &Objective;

    fn column_count(&self) -> usize;

    fn zero_theta(&self) -> Array1<f64> {
        Array1::zeros(self.column_count() * (self.column().n() + 1))
    }

    /// z = Xw + b, row by row.
    fn scores(&self, theta: &Array1<f64>) -> Array1<f64>;

    fn value(&self, theta: &Array1<f64>, z: &Array1<f64>) -> Value;

    /// The scores, the value and the gradient.
    fn all_at(&self, theta: &Array1<f64>) -> (Array1<f64>, Value, Array1<f64>);

    /// The objective's derivative in each score.
    fn slopes(&self, z: &Array1<f64>) -> Array1<f64>;

    /// The rows' part of its second derivative, along a direction that changes the scores by `dz`.
    fn curvature_along(&self, z: &Array1<f64>, dz: &Array1<f64>) -> f64;

    /// That second derivative, row by row.
    fn row_hessian(&self, z: &Array1<f64>) -> RowHessian;

    /// −H⁻¹∇, and the rate to try it at. `remaining` is the share of the first gradient that is left.
    fn newton_direction(&self, point: &Point, remaining: f64, may_sample: bool) -> (Array1<f64>, f64);

    /// Whether the objective at `point` is shown to be within `allowed` of its minimum.
    fn is_within(&self, point: &Point, allowed: f64) -> bool;

    /// Whether every row is on its right side.
    fn separates(&self, z: &Array1<f64>) -> bool;

    fn solution(fitted: Fitted<Self>) -> Solution;

    /// An earlier solution of this kind, if its θ means the same for `problem`.
    fn earlier<'a>(solution: &'a Solution, its_problem: &Problem, problem: &Problem) -> Option<&'a Fitted<Self>>;

    /// Applies a two-class map to each column.
    fn by_column(&self, theta: &Array1<f64>, map: impl Fn(&Objective, &Array1<f64>) -> Array1<f64>) -> Array1<f64> {
        if self.column_count() == 1 {
            return map(self.column(), theta);
        }
        self.columns_of(theta).flat_map(|column| map(self.column(), &column.to_owned())).collect()
    }

    fn columns_of<'a>(&self, theta: &'a Array1<f64>) -> impl Iterator<Item = ArrayView1<'a, f64>> + use<'a, Self> {
        slice(theta).chunks(self.column().n() + 1).map(ArrayView1::from)
    }

    /// The entries of θ that are weights.
    fn weights_of<'a>(&self, theta: &'a Array1<f64>) -> impl Iterator<Item = f64> + use<'a, Self> {
        let n = self.column().n();
        slice(theta).chunks(n + 1).flat_map(move |column| &column[..n]).copied()
    }

    /// λ₁·Σ|wⱼ|.
    fn l1_penalty(&self, theta: &Array1<f64>) -> f64 {
        self.column().l1 * self.weights_of(theta).map(f64::abs).sum::<f64>()
    }

    /// The inner product of two θ, the biases aside.
    fn dot_of_weights(&self, a: &Array1<f64>, b: &Array1<f64>) -> f64 {
        self.columns_of(a).zip(self.columns_of(b)).map(|(a, b)| a.slice(s![..-1]).dot(&b.slice(s![..-1]))).sum()
    }
}

impl Likelihood for Objective {
    fn column(&self) -> &Objective {
        self
    }

    fn column_count(&self) -> usize {
        1
    }

    fn scores(&self, theta: &Array1<f64>) -> Array1<f64> {
        self.scores(theta)
    }

    fn value(&self, theta: &Array1<f64>, z: &Array1<f64>) -> Value {
        self.value(theta, z)
    }

    fn all_at(&self, theta: &Array1<f64>) -> (Array1<f64>, Value, Array1<f64>) {
        self.all_at(theta)
    }

    fn slopes(&self, z: &Array1<f64>) -> Array1<f64> {
        self.slopes(z)
    }

    fn curvature_along(&self, z: &Array1<f64>, dz: &Array1<f64>) -> f64 {
        Zip::from(&self.curvatures(z)).and(dz).fold(0.0, |sum, d, dz| sum + d * dz * dz)
    }

    fn row_hessian(&self, z: &Array1<f64>) -> RowHessian {
        RowHessian { diagonal: vec![self.curvatures(z)], coupling: Vec::new() }
    }

    fn newton_direction(&self, point: &Point, remaining: f64, may_sample: bool) -> (Array1<f64>, f64) {
        newton::direction(self, point.z, point.gradient, remaining, may_sample)
    }

    fn is_within(&self, point: &Point, allowed: f64) -> bool {
        gap::is_within(self, point, allowed)
    }

    fn separates(&self, z: &Array1<f64>) -> bool {
        z.iter().zip(self.positive.iter()).all(|(&z, &positive)| if positive { z > 0.0 } else { z < 0.0 })
    }

    fn solution(fitted: Fitted<Self>) -> Solution {
        Solution::Weights(fitted)
    }

    fn earlier<'a>(solution: &'a Solution, _: &Problem, _: &Problem) -> Option<&'a Fitted<Self>> {
        if let Solution::Weights(weights) = solution { Some(weights) } else { None }
    }
}
