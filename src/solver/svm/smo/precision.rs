//! When kernel values may be in single precision, and when the gradient is accurate enough to stop on.

use super::state::{Precision, SmoState};
use crate::numeric::{Threads, vector};
use crate::settings::Plan;
use crate::solver::svm::problem::DualProblem;

const SINGLE_ROUNDING: f64 = f32::EPSILON as f64 / 2.0;

/// Single precision is not tried with larger kernel values, nor under a smaller tolerance.
const LARGEST_SINGLE_VALUE: f64 = 1e6;
const LEAST_SINGLE_TOL: f64 = 1e-5;

/// The share of the tolerance that a single-precision run aims for. The rest is for what rounding may hide.
const SINGLE_GOAL: f64 = 0.7;

/// How many rows' gradient is found again in double precision before a single-precision run is called converged.
const SAMPLED_ROWS: usize = 127;

pub struct PrecisionPolicy {
    tol: f64,
    /// The size of the rounding error in one kernel value, in units of the precision's ε.
    kernel_error: f64,
    /// Rows whose errors are larger in single precision, and how large. `None` if the kernel does not suit it.
    outliers: Option<Vec<(usize, f64)>>,
}

/// A difference from this gradient that is no more than rounding error.
#[inline]
pub fn rounding_of(gradient: f64) -> f64 {
    4.0 * f64::EPSILON * gradient.abs().max(1e-3)
}

impl PrecisionPolicy {
    pub fn new(dual: &DualProblem, plan: &Plan) -> Self {
        let gram = &dual.gram;
        let largest = gram.diagonal().iter().fold(0.0, |most: f64, value| most.max(value.abs()));
        // Only in a definite matrix does the diagonal bound the other values.
        let scale = if gram.is_definite() { largest } else { largest.max(1.0) };
        // Runs that were saved without leaps replay their steps, in which any outlier ruled out single precision.
        let outliers = gram.fitted.outliers_in_single(&gram.embedded).filter(|rows| plan.leaps || rows.is_empty());
        Self {
            tol: plan.tol,
            kernel_error: scale * gram.fitted.error_growth(&gram.embedded),
            outliers: outliers.filter(|_| largest < LARGEST_SINGLE_VALUE),
        }
    }

    /// The precision to begin in. One block is textbook SMO, and stays exact.
    pub fn first(&self, state: &SmoState) -> Precision {
        let is_single = !state.one_block && self.outliers.is_some() && self.single_is_safe(state);
        if is_single { Precision::Single } else { Precision::Double }
    }

    /// Whether α has grown too large to go on in single precision.
    pub fn needs_double(&self, state: &SmoState) -> bool {
        state.precision == Precision::Single && !self.single_is_safe(state)
    }

    /// The violation at which to stop.
    pub fn goal(&self, state: &SmoState) -> f64 {
        match state.precision {
            Precision::Single => SINGLE_GOAL * self.tol,
            Precision::Double => self.tol,
        }
    }

    /// Whether the gradient's error is surely too small to raise `violation` past the tolerance.
    pub fn can_trust(&self, violation: f64, dual: &DualProblem, state: &SmoState, threads: &Threads) -> bool {
        match state.precision {
            Precision::Double => {
                self.drift(state, f64::EPSILON) * (state.blocks_opened as f64).sqrt() <= self.tol / 4.0
            }
            // A violation takes two rows, and those not sampled are allowed half as much again as the worst error seen.
            Precision::Single => sampled_errors(dual, state, threads).all(|error| 3.0 * error <= self.tol - violation),
        }
    }

    /// Whether even in double precision the gradient's error may pass the tolerance.
    pub fn may_drown_in_rounding(&self, state: &SmoState) -> bool {
        self.drift(state, f64::EPSILON) > self.tol
    }

    fn single_is_safe(&self, state: &SmoState) -> bool {
        let errors = self.outliers.iter().flatten().map(|&(row, growth)| growth * state.alpha[row]);
        let of_outliers = 4.0 * SINGLE_ROUNDING * errors.fold(0.0, f64::hypot);
        self.drift(state, SINGLE_ROUNDING).max(of_outliers) <= self.tol / 2.0 && self.tol >= LEAST_SINGLE_TOL
    }

    /// An estimate of the error in the gradient, were kernel values rounded to `epsilon`.
    fn drift(&self, state: &SmoState, epsilon: f64) -> f64 {
        4.0 * epsilon * vector::norm(&state.alpha) * self.kernel_error
    }
}

/// The gradient's true error on rows spread through the data, and on the longest. Where rows are alike their errors
/// add up, past any estimate.
fn sampled_errors(dual: &DualProblem, state: &SmoState, threads: &Threads) -> impl Iterator<Item = f64> {
    let diagonal = dual.gram.diagonal();
    let longest = (0..dual.len()).max_by(|&a, &b| diagonal[a].total_cmp(&diagonal[b]));
    let spread = (0..SAMPLED_ROWS).map(|place| place * dual.len() / SAMPLED_ROWS);
    let rows: Vec<u32> = spread.chain(longest).map(|row| row as u32).collect();
    let sums = dual.gram.sums(&dual.terms(&state.alpha), &rows, threads);
    rows.into_iter().zip(sums).map(|(row, sum)| (dual.y[row as usize] - sum - state.gradient[row as usize]).abs())
}
