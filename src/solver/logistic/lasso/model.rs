//! A step's model, ∇ᵀd + ½·dᵀHd + λ₁·Σ|wⱼ + dⱼ|, and coordinate descent on it.
//!
//! Each weight moves together with the bias that keeps the mean score under the rows' curvatures. That centres its
//! column without filling in its zeros, and spares the zigzag between the two.

use ndarray::{Array1, Zip};
use rand::seq::SliceRandom;

use super::face::Descent;
use super::{least_slope, shrink};
use crate::data::Matrix;
use crate::numeric::seeded;
use crate::solver::logistic::likelihood::{Likelihood, Point, RowHessian};
use crate::solver::logistic::objective::{Objective, slice};
use crate::system::cancel;

/// The least curvature that a row is given, as a share of its weight. It keeps far-off rows' scores from running away.
const LEAST_CURVATURE: f64 = 1e-12;
/// After each so many passes, the model is minimised over the weights that are not 0.
const PASSES_IN_A_ROUND: usize = 12;
const MOST_ROUNDS: usize = 50;
/// That is also done as soon as a pass turns the signs of no more than this share of the working set.
const SETTLED: f64 = 0.035;
/// Each move overshoots its coordinate's best value, as in successive over-relaxation. Any factor under 2 descends.
const RELAXATION: f64 = 1.25;

/// A weight in the working set.
pub struct Coordinate {
    pub feature: usize,
    /// Its column's mean under the rows' curvatures; 0 if there is no bias.
    pub mean: f64,
    /// H's diagonal entry for the centred column.
    pub curvature: f64,
}

/// One column of θ.
pub struct Block {
    /// Where it starts in θ.
    pub start: usize,
    pub coordinates: Vec<Coordinate>,
    /// The bias's curvature; 0 if there is no bias.
    pub total: f64,
}

pub struct Model<'a> {
    pub objective: &'a Objective,
    pub columns: &'a Matrix,
    pub point: &'a Point<'a>,
    hessian: RowHessian,
    pub blocks: Vec<Block>,
    /// θ + d.
    pub target: Array1<f64>,
    /// The change that d makes in the scores, for each block.
    pub dz: Vec<Array1<f64>>,
}

impl<'a> Model<'a> {
    /// The model at `point`, minimised until its scaled least subgradient is under `enough`.
    pub fn minimised(objective: &'a impl Likelihood, point: &'a Point<'a>, enough: f64) -> Self {
        let mut model = Self::new(objective, point);
        let mut order = seeded(0);
        let mut has_descended = false;
        for count in 1..=PASSES_IN_A_ROUND * MOST_ROUNDS {
            cancel::check();
            // In a fixed order, columns that share a mean undo each other's moves in the same way at each pass.
            model.blocks.iter_mut().for_each(|block| block.coordinates.shuffle(&mut order));
            let before = model.target.clone();
            let violation = model.pass();
            model.centre_weights();
            if violation <= enough {
                break;
            }

            let is_worth_it = !has_descended && violation > 2.0 * enough && model.share_turned(&before) <= SETTLED;
            if is_worth_it || count % PASSES_IN_A_ROUND == 0 {
                has_descended = true;
                match model.descend_on_face(enough) {
                    Descent::Arrived | Descent::Stuck => break,
                    Descent::Partial => {}
                }
            }
        }
        model.centre_biases();
        model
    }

    fn new(likelihood: &'a impl Likelihood, point: &'a Point<'a>) -> Self {
        let objective = likelihood.column();
        let mut hessian = likelihood.row_hessian(point.z);
        for diagonal in &mut hessian.diagonal {
            diagonal.zip_mut_with(&objective.weights, |h, c| *h = h.max(LEAST_CURVATURE * c));
        }
        let blocks = hessian.diagonal.iter().enumerate().map(|(k, h)| Block::new(objective, point, k, h)).collect();
        let dz = vec![Array1::zeros(objective.y.len()); hessian.diagonal.len()];
        Self { objective, columns: objective.columns(), point, hessian, blocks, target: point.theta.clone(), dz }
    }

    /// Of the working set, the share whose signs differ from those in `before`. 0 counts as a sign.
    fn share_turned(&self, before: &Array1<f64>) -> f64 {
        let has_turned = |&place: &usize| self.target[place].partial_cmp(&0.0) != before[place].partial_cmp(&0.0);
        self.places().filter(has_turned).count() as f64 / self.places().count().max(1) as f64
    }

    /// Where the working set's weights are in θ.
    pub fn places(&self) -> impl Iterator<Item = usize> {
        self.blocks.iter().flat_map(|block| block.coordinates.iter().map(|own| block.start + own.feature))
    }

    /// Σₗ pₗ·dzₗ, through which softmax's classes act on each other. Two classes have none.
    fn mean_change(&self, dz: &[Array1<f64>]) -> Array1<f64> {
        let terms = self.hessian.coupling.iter().zip(dz).map(|(p, dz)| p * dz);
        terms.reduce(|sum, term| sum + term).unwrap_or_default()
    }

    /// Block `k`'s part of H·dz, for each row.
    fn row_slopes(&self, k: usize, dz: &Array1<f64>, mean_change: &Array1<f64>) -> Array1<f64> {
        let mut slopes = &self.hessian.diagonal[k] * dz;
        if let Some(p) = self.hessian.coupling.get(k) {
            Zip::from(&mut slopes)
                .and(&self.objective.weights)
                .and(p)
                .and(dz)
                .and(mean_change)
                .for_each(|slope, c, p, dz, mean| *slope -= c * p * (mean - p * dz));
        }
        slopes
    }

    /// H·dz, for each block and row.
    pub fn all_row_slopes(&self, dz: &[Array1<f64>]) -> Vec<Array1<f64>> {
        let mean_change = self.mean_change(dz);
        dz.iter().enumerate().map(|(k, dz)| self.row_slopes(k, dz, &mean_change)).collect()
    }

    /// The model's smooth slope in a weight, apart from the rows' second-order terms.
    pub fn own_slope(&self, place: usize) -> f64 {
        self.point.gradient[place] + self.objective.l2 * (self.target[place] - self.point.theta[place])
    }

    /// Moves each coordinate in turn. Returns the norm of the scaled least subgradients that it met.
    fn pass(&mut self) -> f64 {
        let mut mean_change = self.mean_change(&self.dz);
        let mut squares = 0.0;
        for k in 0..self.blocks.len() {
            let before = self.row_slopes(k, &self.dz[k], &mean_change);
            let mut slopes = before.to_vec();
            let (of_block, bias_change) = self.pass_over_block(k, &mut slopes);
            squares += of_block;

            let change = (Array1::from(slopes) - before) / &self.hessian.diagonal[k] + bias_change;
            if let Some(p) = self.hessian.coupling.get(k) {
                mean_change += &(p * &change);
            }
            self.dz[k] += &change;
        }
        squares.sqrt()
    }

    /// `slopes` follows the weights' moves. The bias's move is returned apart, since it would touch every row.
    fn pass_over_block(&mut self, k: usize, slopes: &mut [f64]) -> (f64, f64) {
        let Objective { l1, units, .. } = self.objective;
        let Block { start, ref coordinates, total } = self.blocks[k];
        let h = slice(&self.hessian.diagonal[k]);
        let bias = start + self.objective.n();

        let bias_slope = self.point.gradient[bias] + slopes.iter().sum::<f64>();
        let mut bias_change = if total > 0.0 { -bias_slope / total } else { 0.0 };
        let mut squares = (bias_slope * units[self.objective.n()]).powi(2);

        for (turn, &Coordinate { feature, mean, curvature }) in coordinates.iter().enumerate() {
            if let Some(next) = coordinates.get(turn + 1) {
                self.columns.row(next.feature).prefetch_start();
            }

            let column = self.columns.row(feature);
            let weight = self.target[start + feature];
            let slope = self.own_slope(start + feature) + column.dot(slopes) + bias_change * mean * total;
            squares += (least_slope(slope, weight, *l1) * units[feature]).powi(2);

            let rate = RELAXATION / curvature;
            let best = shrink(weight - rate * slope, rate * l1);
            let change = best - weight;
            if change != 0.0 {
                self.target[start + feature] = best;
                column.add_weighted_to(slopes, change, h);
                bias_change -= change * mean;
            }
        }
        self.target[bias] += bias_change;
        (squares, bias_change)
    }

    /// The model's value, which is 0 at d = 0.
    pub fn value(&self) -> f64 {
        self.value_at(&self.target, &self.dz)
    }

    pub fn value_at(&self, target: &Array1<f64>, dz: &[Array1<f64>]) -> f64 {
        let Objective { l1, l2, .. } = self.objective;
        let Point { theta, gradient, .. } = self.point;
        let of_rows: f64 = self.all_row_slopes(dz).iter().zip(dz).map(|(slopes, dz)| slopes.dot(dz)).sum();
        let of_weight = |place: usize| {
            l2 / 2.0 * (target[place] - theta[place]).powi(2) + l1 * (target[place].abs() - theta[place].abs())
        };

        gradient.dot(&(target - *theta)) + of_rows / 2.0 + self.places().map(of_weight).sum::<f64>()
    }
}

impl Block {
    /// The working set is the weights that are not 0, and those whose slope is steep enough to leave 0.
    fn new(objective: &Objective, point: &Point, k: usize, h: &Array1<f64>) -> Self {
        /// Features that are worth a thread.
        const PIECE: usize = 2048;
        let n = objective.n();
        let start = k * (n + 1);
        let total = if objective.has_bias() { h.sum() } else { 0.0 };
        let columns = objective.columns();
        let h = slice(h);

        let is_working = |&feature: &usize| {
            let slope = point.gradient[start + feature] - objective.centre[feature] * point.gradient[start + n];
            point.theta[start + feature] != 0.0 || objective.varies[feature] && slope.abs() > objective.l1
        };
        let coordinate = |feature: usize| {
            let mut sum = 0.0;
            let mut squares = 0.0;
            columns.row(feature).for_each(|row, x| {
                sum += h[row] * x;
                squares += h[row] * x * x;
            });
            let mean = if total > 0.0 { sum / total } else { 0.0 };
            // What is left of a constant column is rounding error, which must not pass for a small curvature.
            let centred = (squares - mean * sum).max(1e-12 * squares).max(1e-300);
            Coordinate { feature, mean, curvature: centred + objective.l2 }
        };
        let pieces = objective
            .threads
            .ranges(n, PIECE, |features| features.filter(is_working).map(coordinate).collect::<Vec<_>>());
        Self { start, coordinates: pieces.into_iter().flatten().collect(), total }
    }
}
