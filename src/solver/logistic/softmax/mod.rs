//! Softmax regression: Σ cᵢ·(logsumexp(zᵢ) − zᵢ,yᵢ) + (λ/2)·|W|², where Z = XW + 1bᵀ has a column for each class.
//!
//! The gradient is Xᵀ(c ⊙ (P − Y)) + λW. Its columns add up to 0, and so from W = 0 those of W and b always do.

mod gap;
mod hessian;
mod newton;
mod passes;
mod separation;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use ndarray::{Array1, ArrayView1};

use super::likelihood::{Likelihood, Point, RowHessian};
use super::objective::{Objective, Value, slice};
use super::weights::Fitted;
use crate::data::{Class, Problem};
use crate::diagnostic::{say, setting};
use crate::error::Result;

use crate::numeric::vector;
use crate::solver::contract::Solution;
use crate::{system, text};

/// How many arrays of the size of Z, and of θ, a step holds at once.
const COPIES_OF_Z: f64 = 6.0;
const COPIES_OF_THETA: f64 = 32.0;

pub type SoftmaxWeights = Fitted<Softmax>;

#[derive(Clone)]
pub struct Softmax {
    column: Objective,
    pub y: Arc<[Class]>,
    /// K.
    pub classes: usize,
}

/// Fills `p` with softmax(z), and returns logsumexp(z) as the greatest z and the little that the others add.
pub fn probabilities(z: &[f64], p: &mut [f64]) -> (f64, f64) {
    let greatest = z.iter().fold(f64::NEG_INFINITY, |most, &z| if z > most { z } else { most });
    vector::exp_below(p, z, greatest);
    let others = sum_but(p, z.iter().position(|&z| z == greatest).unwrap_or(0));
    let share = (1.0 + others).recip();
    p.iter_mut().for_each(|p| *p *= share);
    (greatest, others.ln_1p())
}

/// 1 − pₖ, from the other classes, so that it keeps its digits where pₖ is nearly 1.
fn sum_but(p: &[f64], k: usize) -> f64 {
    p.iter().enumerate().map(|(l, &p)| if l == k { 0.0 } else { p }).sum()
}

impl Softmax {
    pub fn new(column: Objective, problem: &Problem) -> Result<Self> {
        let classes = problem.classes.len();
        let for_each_class = COPIES_OF_Z * problem.train.len() as f64 + COPIES_OF_THETA * column.n() as f64;
        system::reserve(8.0 * classes as f64 * for_each_class, || {
            let what = format!("softmax on {classes} classes and {}", text::counted(column.n(), "feature"));
            (what, say!["Use fewer with ", setting!("classes"), ", ", setting!("use"), " or ", setting!("sample"), "."])
        })?;
        Ok(Self { column, y: problem.train.class.as_slice().into(), classes })
    }

    /// One row's entries in a matrix with a column for each class.
    pub fn of_row<'a>(&self, matrix: &'a Array1<f64>, row: usize) -> &'a [f64] {
        &slice(matrix)[row * self.classes..][..self.classes]
    }

    /// A row's loss. `p` is left with its probabilities.
    fn loss(&self, row: usize, z: &[f64], p: &mut [f64]) -> f64 {
        let (top, rest) = probabilities(z, p);
        (top - z[self.y[row].index()]) + rest
    }

    /// Turns a row's p into c·(p − y).
    fn make_slopes(&self, row: usize, p: &mut [f64]) {
        let own = self.y[row].index();
        p[own] = -sum_but(p, own);
        p.iter_mut().for_each(|slope| *slope *= self.column.weights[row]);
    }

    /// P.
    pub fn probabilities(&self, z: &Array1<f64>) -> Array1<f64> {
        self.by_row(|row, p| _ = probabilities(self.of_row(z, row), p))
    }

    /// H·dθ, where the rows have the probabilities `p`. A row's slopes change by c·(diag(p) − ppᵀ)·dz.
    fn hessian_times(&self, p: &Array1<f64>, change: &Array1<f64>) -> Array1<f64> {
        self.there_and_back(change, |row, dz| {
            let p = self.of_row(p, row);
            let weight = self.column.weights[row];
            centre_on(p, self.y[row], dz);
            dz.iter_mut().zip(p).for_each(|(dz, p)| *dz *= weight * p);
        })
    }

    /// XᵀR + λW, and in each column's last place the sum of R's.
    pub fn pull_back(&self, theta: &Array1<f64>, r: &Array1<f64>) -> Array1<f64> {
        self.pull_back_by(theta, |row, line| {
            line.copy_from_slice(self.of_row(r, row));
            0.0
        })
        .0
    }

    /// The rows' losses, summed without the class weights and with them, and the penalty.
    fn total(&self, theta: &Array1<f64>, losses: impl Iterator<Item = f64>) -> Value {
        let Objective { copies, weights, l2, .. } = &self.column;
        let mut value = Value { nll: 0.0, objective: 0.0 };
        for (row, loss) in losses.enumerate() {
            value.nll += copies[row] * loss;
            value.objective += weights[row] * loss;
        }
        if *l2 > 0.0 {
            value.objective += l2 / 2.0 * self.dot_of_weights(theta, theta);
        }
        value
    }

    /// A row's loss. `slopes` is left with its c·(p − y).
    fn loss_and_slopes(&self, row: usize, z: &Array1<f64>, slopes: &mut [f64]) -> f64 {
        let loss = self.loss(row, self.of_row(z, row), slopes);
        self.make_slopes(row, slopes);
        loss
    }
}

/// Takes from dz its mean under p. It is measured from the row's own class, whose entry would cancel where p is near 1.
fn centre_on(p: &[f64], own: Class, dz: &mut [f64]) {
    let origin = dz[own.index()];
    dz.iter_mut().for_each(|dz| *dz -= origin);
    let mean = ArrayView1::from(p).dot(&ArrayView1::from(&*dz));
    dz.iter_mut().for_each(|dz| *dz -= mean);
}

impl Likelihood for Softmax {
    fn column(&self) -> &Objective {
        &self.column
    }

    fn column_count(&self) -> usize {
        self.classes
    }

    fn scores(&self, theta: &Array1<f64>) -> Array1<f64> {
        self.times(theta)
    }

    fn value(&self, theta: &Array1<f64>, z: &Array1<f64>) -> Value {
        let losses = self.column.threads.ranges(self.y.len(), 1024, |rows| {
            let mut p = vec![0.0; self.classes];
            rows.map(|row| self.loss(row, self.of_row(z, row), &mut p)).collect::<Vec<_>>()
        });
        self.total(theta, losses.into_iter().flatten())
    }

    fn all_at(&self, theta: &Array1<f64>) -> (Array1<f64>, Value, Array1<f64>) {
        let z = self.times(theta);
        let (gradient, losses) = self.pull_back_by(theta, |row, slopes| self.loss_and_slopes(row, &z, slopes));
        (z, self.total(theta, losses.into_iter()), gradient)
    }

    fn slopes(&self, z: &Array1<f64>) -> Array1<f64> {
        self.by_row(|row, slopes| _ = self.loss_and_slopes(row, z, slopes))
    }

    fn curvature_along(&self, z: &Array1<f64>, dz: &Array1<f64>) -> f64 {
        let p = self.probabilities(z);
        let terms = self.by_row(|row, terms| {
            terms.copy_from_slice(self.of_row(dz, row));
            centre_on(self.of_row(&p, row), self.y[row], terms);
            terms
                .iter_mut()
                .zip(self.of_row(&p, row))
                .for_each(|(dz, p)| *dz = self.column.weights[row] * p * dz.powi(2));
        });
        terms.sum()
    }

    fn row_hessian(&self, z: &Array1<f64>) -> RowHessian {
        let p = self.probabilities(z);
        let of_class = |k: usize| Array1::from_shape_fn(self.y.len(), |row| self.of_row(&p, row)[k]);
        let coupling: Vec<_> = (0..self.classes).map(of_class).collect();
        let diagonal = coupling.iter().map(|p| &self.column.weights * p * (1.0 - p)).collect();
        RowHessian { diagonal, coupling }
    }

    fn newton_direction(&self, point: &Point, remaining: f64, _: bool) -> (Array1<f64>, f64) {
        (newton::direction(self, &self.probabilities(point.z), point.gradient, remaining), 1.0)
    }

    fn is_within(&self, point: &Point, allowed: f64) -> bool {
        gap::bound(self, point, allowed).is_some()
    }

    fn separates(&self, z: &Array1<f64>) -> bool {
        self.y.iter().enumerate().all(|(row, own)| {
            let z = self.of_row(z, row);
            (0..self.classes).all(|k| k == own.index() || z[k] < z[own.index()])
        })
    }

    fn solution(fitted: Fitted<Self>) -> Solution {
        Solution::Softmax(fitted)
    }

    fn earlier<'a>(solution: &'a Solution, its_problem: &Problem, problem: &Problem) -> Option<&'a Fitted<Self>> {
        let Solution::Softmax(weights) = solution else { return None };
        (its_problem.classes.names() == problem.classes.names()).then_some(weights)
    }
}
