//! The objective Σ cᵢ·lossᵢ + (λ/2)·|w|², and the coordinates in which it is well scaled.
//!
//! A parameter vector θ is `w` followed by the bias.

use std::sync::{Arc, OnceLock};

use ndarray::{Array1, Zip, s};

use super::{plus_minus, zero_one};
use crate::data::{Features, Matrix, TwoClass};
use crate::diagnostic::{say, setting};
use crate::error::{Error, Result};
use crate::kernel::FeatureMap;
use crate::numeric::scalar::sigmoid_slope;
use crate::numeric::{Threads, vector};
use crate::settings::{Encoding, LogisticParams, Plan};

const PIECE: usize = 8192;

/// One encoding's formulas, as functions of a label and a score.
#[derive(Clone, Copy)]
pub struct Formula {
    pub loss: fn(f64, f64) -> f64,
    pub slope: fn(f64, f64) -> f64,
}

impl Formula {
    pub fn of(encoding: Encoding) -> Self {
        match encoding {
            Encoding::ZeroOne => Self { loss: zero_one::loss, slope: zero_one::slope },
            Encoding::PlusMinus => Self { loss: plus_minus::loss, slope: plus_minus::slope },
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Value {
    /// The sum of the rows' losses, with no class weights.
    pub nll: f64,
    pub objective: f64,
}

#[derive(Clone)]
pub struct Objective {
    pub map: Arc<FeatureMap>,
    /// φ(X) less `shift`. θ's bias is the one that goes with these columns.
    pub x: Arc<Matrix>,
    /// Taken from columns far from zero, whose offset would otherwise swamp their spread in every sum.
    pub shift: Array1<f64>,
    /// The means that the columns of `x` still have.
    pub centre: Array1<f64>,
    /// One over the root of the Hessian's diagonal at w = 0; 0 where a parameter has no effect.
    pub units: Array1<f64>,
    /// Whether each column can change a score in a way that the bias cannot.
    pub varies: Vec<bool>,
    pub positive: Arc<[bool]>,
    pub y: Array1<f64>,
    pub formula: Formula,
    /// cᵢ, and the part of it that is the row's own.
    pub weights: Array1<f64>,
    pub copies: Arc<[f64]>,
    /// λ₁. Its term has no gradient at 0, and so is no part of the values and gradients here: see `lasso/`.
    pub l1: f64,
    pub l2: f64,
    /// Xᵀ, for coordinate descent. It is made when it is first needed.
    transposed: Arc<OnceLock<Matrix>>,
    pub threads: Threads,
}

pub fn slice(vector: &Array1<f64>) -> &[f64] {
    vector.as_slice().unwrap_or_default()
}

impl Objective {
    pub fn new(sides: &TwoClass, plan: &Plan, params: LogisticParams) -> Result<Self> {
        let train = sides.rows;
        let threads = Threads::new(plan.threads);
        let map = FeatureMap::fit(&plan.kernel_spec, &train.x)?;
        let Features::Vectors { matrix: mut x, .. } = map.apply(&train.x, &threads) else {
            return Err(Error::usage(say![
                "this kernel gives no features. Choose another with ",
                setting!("kernel"),
                "."
            ]));
        };
        if let Matrix::Sparse(sparse) = &*x
            && (sparse.is_mostly_full() || x.width() <= 300 && x.rows() * x.width() <= 1 << 22)
        {
            x = Arc::new(Matrix::Dense(sparse.to_dense()));
        }
        let weights = Array1::from(sides.weights.clone());
        let is_as_given = train.x.matrix().is_some_and(|given| Arc::ptr_eq(given, &x)) && sides.weighs_as_given();
        let known = is_as_given.then(|| train.moments(&threads).cloned()).flatten();
        let total = weights.sum();
        let moments = known.unwrap_or_else(|| x.moments(|row| weights[row], &threads));
        let zeros = Array1::zeros(x.width());
        let mut shift = zeros.clone();
        let mut centre = if params.intercept { moments.mean.clone() } else { zeros };
        if Zip::from(&centre)
            .and(&moments.variance)
            .fold(false, |far, mean, variance| far || mean * mean > 1e4 * variance)
        {
            shift = x.removable(&centre);
            centre -= &shift;
            x = Arc::new(x.shifted(&shift));
        }
        let spread = if params.intercept { moments.variance } else { moments.variance + moments.mean.pow2() };
        if !spread.sum().is_finite() {
            return Err(Error::data(say![
                "the features are too large to compute with. Use ",
                setting!("scale"),
                " standard, or a lower ",
                setting!("degree"),
                "."
            ]));
        }
        // At w = 0, each of K classes has p = 1/K.
        let p = (plan.class_count() as f64).recip();
        let curvature = p * (1.0 - p);
        let diagonal = spread
            .iter()
            .map(|spread| total * spread * curvature + params.l2)
            .chain([f64::from(params.intercept) * total * curvature]);
        Ok(Self {
            map: Arc::new(map),
            units: diagonal.map(|curvature| if curvature > 0.0 { curvature.sqrt().recip() } else { 0.0 }).collect(),
            x,
            shift,
            centre,
            varies: spread.iter().map(|&spread| spread > 0.0).collect(),
            positive: sides.positive.as_slice().into(),
            y: sides.positive.iter().map(|&side| plan.encoding.label(side)).collect(),
            formula: Formula::of(plan.encoding),
            weights,
            copies: (0..train.len()).map(|row| train.weight(row)).collect(),
            l1: params.l1,
            l2: params.l2,
            transposed: Arc::default(),
            threads,
        })
    }

    /// The same objective through any formula and any labels, wrong pairings included.
    pub fn paired(&self, formula: Encoding, labels: Encoding) -> Self {
        let y = self.positive.iter().map(|&side| labels.label(side)).collect();
        Self { y, formula: Formula::of(formula), threads: Threads::ONE, ..self.clone() }
    }

    /// Whether a place in θ holds a weight. Each class's weights are followed by its bias.
    pub fn is_weight(&self, place: usize) -> bool {
        place % (self.n() + 1) < self.n()
    }

    /// The number of weights, which is also the bias's place in θ.
    pub fn n(&self) -> usize {
        self.x.width()
    }

    pub fn is_penalised(&self) -> bool {
        self.l1 > 0.0 || self.l2 > 0.0
    }

    /// A matrix whose rows are the columns of `x`.
    pub(super) fn columns(&self) -> &Matrix {
        self.transposed.get_or_init(|| self.x.transposed(&self.threads))
    }

    /// z = Xw + b.
    pub fn scores(&self, theta: &Array1<f64>) -> Array1<f64> {
        self.x.times(&slice(theta)[..self.n()], &self.threads) + theta[self.n()]
    }

    pub fn value(&self, theta: &Array1<f64>, z: &Array1<f64>) -> Value {
        let sums = self.threads.ranges(z.len(), PIECE, |rows| {
            rows.fold((0.0, 0.0), |(nll, weighted), row| {
                let loss = (self.formula.loss)(self.y[row], z[row]);
                (nll + self.copies[row] * loss, weighted + self.weights[row] * loss)
            })
        });
        let penalty = self.penalty(theta);
        Value {
            nll: sums.iter().map(|sum| sum.0).sum(),
            objective: sums.iter().map(|sum| sum.1).sum::<f64>() + penalty,
        }
    }

    fn penalty(&self, theta: &Array1<f64>) -> f64 {
        let w = &slice(theta)[..self.n()];
        if self.l2 > 0.0 { self.l2 / 2.0 * vector::dot(w, w) } else { 0.0 }
    }

    /// The scores, the value and the gradient in one pass. On tall data, fetching the rows is most of the work.
    pub fn all_at(&self, theta: &Array1<f64>) -> (Array1<f64>, Value, Array1<f64>) {
        let n = self.n();
        let piece_rows = self.x.piece_rows();
        let mut z = vec![0.0; self.y.len()];
        let pieces = self.threads.map(z.chunks_mut(piece_rows).enumerate(), |(piece, z)| {
            let mut gradient = vec![0.0; n + 1];
            let mut nll = 0.0;
            let mut weighted = 0.0;
            for (index, z) in (piece * piece_rows..).zip(z) {
                let row = self.x.row(index);
                let y = self.y[index];
                let weight = self.weights[index];
                if index + 2 < self.y.len() {
                    self.x.row(index + 2).prefetch();
                }
                *z = row.dot(&slice(theta)[..n]) + theta[n];
                let loss = (self.formula.loss)(y, *z);
                let slope = weight * (self.formula.slope)(y, *z);
                row.add_to(&mut gradient[..n], slope);
                gradient[n] += slope;
                nll += self.copies[index] * loss;
                weighted += weight * loss;
            }
            (Array1::from(gradient), nll, weighted)
        });
        let mut gradient = self.l2 * theta;
        let mut value = Value { nll: 0.0, objective: self.penalty(theta) };
        gradient[n] = 0.0;
        for (of_piece, nll, weighted) in pieces {
            (gradient, value) =
                (gradient + of_piece, Value { nll: value.nll + nll, objective: value.objective + weighted });
        }
        gradient[n] *= f64::from(self.units[n] > 0.0);
        (z.into(), value, gradient)
    }

    fn per_row(&self, term: impl Fn(usize) -> f64 + Sync) -> Array1<f64> {
        let mut out = vec![0.0; self.y.len()];
        self.threads.fill(&mut out, PIECE, |start, out| {
            (start..).zip(out).for_each(|(row, out)| *out = self.weights[row] * term(row))
        });
        out.into()
    }

    /// The objective's derivative in each row's score.
    pub fn slopes(&self, z: &Array1<f64>) -> Array1<f64> {
        self.per_row(|row| (self.formula.slope)(self.y[row], z[row]))
    }

    /// Its second derivative, which is the same in both encodings.
    pub fn curvatures(&self, z: &Array1<f64>) -> Array1<f64> {
        self.per_row(|row| sigmoid_slope(z[row]))
    }

    pub fn gradient(&self, theta: &Array1<f64>, z: &Array1<f64>) -> Array1<f64> {
        self.pull_back(theta, &self.slopes(z))
    }

    /// The length of one row's term in the gradient.
    pub fn pull(&self, row: usize, z: f64) -> f64 {
        let mut squares = f64::from(self.units[self.n()] > 0.0);
        self.x.row(row).for_each(|feature, value| squares += (value + self.shift[feature]).powi(2));
        self.weights[row] * (self.formula.slope)(self.y[row], z).abs() * squares.sqrt()
    }

    /// Xᵀr + λw, followed by Σr.
    pub fn pull_back(&self, theta: &Array1<f64>, r: &Array1<f64>) -> Array1<f64> {
        let mut of_weights = self.x.transposed_times(slice(r), &self.threads);
        of_weights.scaled_add(self.l2, &theta.slice(s![..-1]));
        let of_bias = if self.units[self.n()] > 0.0 { r.sum() } else { 0.0 };
        of_weights.into_iter().chain([of_bias]).collect()
    }

    /// A gradient as it is for the columns as given.
    pub fn plain_gradient(&self, gradient: &Array1<f64>) -> Array1<f64> {
        let mut plain = gradient.clone();
        plain.slice_mut(s![..-1]).scaled_add(gradient[self.n()], &self.shift);
        plain
    }

    /// θ for a weight vector and bias that go with the columns as given.
    pub fn theta_of_plain(&self, mut plain: Array1<f64>) -> Array1<f64> {
        plain[self.n()] += self.shift.dot(&plain.slice(s![..-1]));
        plain
    }

    /// The inverse of [`Self::theta_of_plain`].
    pub fn plain_theta(&self, theta: &Array1<f64>) -> Array1<f64> {
        let mut plain = theta.clone();
        plain[self.n()] = self.plain_bias(theta);
        plain
    }

    pub fn has_bias(&self) -> bool {
        self.units[self.n()] > 0.0
    }

    pub fn plain_bias(&self, theta: &Array1<f64>) -> f64 {
        theta[self.n()] - self.shift.dot(&theta.slice(s![..-1]))
    }

    /// A gradient in the centred and scaled coordinates.
    pub fn standardise(&self, gradient: &Array1<f64>) -> Array1<f64> {
        let mut centred = gradient.clone();
        centred.slice_mut(s![..-1]).scaled_add(-gradient[self.n()], &self.centre);
        centred * &self.units
    }

    /// The change in θ that a move in the centred and scaled coordinates makes.
    pub fn unstandardise(&self, step: &Array1<f64>) -> Array1<f64> {
        let mut change = step * &self.units;
        change[self.n()] -= self.centre.dot(&change.slice(s![..-1]));
        change
    }
}
