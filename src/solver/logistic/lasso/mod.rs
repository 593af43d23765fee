//! Logistic regression under an L1 penalty, by proximal Newton steps (Yuan, Ho and Lin 2012).
//!
//! The objective is F(θ) + λ₁·Σ|wⱼ|, where F is the smooth one of `objective.rs` or of softmax. A step replaces F by
//! its quadratic model, minimises that with the penalty, and goes towards that point as far as the objective falls.
//!
//! | symbol | here |
//! |---|---|
//! | ∇F | `gradient` |
//! | the least subgradient, ∇ˢ | [`least_subgradient`] |
//! | θ + d, the model's minimum | `target` |
//! | the working set, J | each block's `coordinates`, in `model.rs` |

mod centre;
mod face;
mod model;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use model::Model;
use ndarray::Array1;

use super::likelihood::{Likelihood, Point};
use super::objective::{Objective, Value, slice};
use super::search::{Trial, falls_enough};
use super::state::{LogisticState, PATIENCE};
use super::stats_at;
use super::stopping::StoppingRule;
use super::weights::Fitted;
use crate::numeric::vector::norm;
use crate::settings::{LogisticMethod, Plan};
use crate::solver::contract::{Solution, Solver, State};
use crate::solver::record::{Status, Step, StepStats};

/// The most of the subgradient that a step's model may be left with, and a model that is to bound the gap.
const LOOSEST: f64 = 0.3;
const LOOSEST_BOUND: f64 = 0.1;
const MOST_HALVINGS: u32 = 60;
/// A model that would be left with less than so many times the goal is taken past it.
const NEAR_THE_GOAL: f64 = 10.0;

pub struct Lasso<L> {
    objective: Arc<L>,
    stopping: StoppingRule,
    state: LogisticState,
    /// With the L1 penalty.
    value: Value,
    gradient: Array1<f64>,
    /// The least subgradient's norm, in the centred and scaled coordinates.
    violation: f64,
}

/// The soft threshold: `x`, moved towards 0 by `by` but not past it.
pub fn shrink(x: f64, by: f64) -> f64 {
    if x.abs() <= by { 0.0 } else { x - by.copysign(x) }
}

/// Of the slopes that F + `l1`·|w| has at `weight`, the one nearest 0. F's own is `slope`.
fn least_slope(slope: f64, weight: f64, l1: f64) -> f64 {
    if weight == 0.0 { shrink(slope, l1) } else { slope + l1.copysign(weight) }
}

/// `l1` gives the penalty on each feature, in the coordinates that `gradient` is in.
fn least_subgradient(
    objective: &Objective,
    theta: &Array1<f64>,
    mut gradient: Array1<f64>,
    l1: impl Fn(usize) -> f64,
) -> Array1<f64> {
    let n = objective.n();
    for (slopes, column) in gradient.exact_chunks_mut(n + 1).into_iter().zip(slice(theta).chunks(n + 1)) {
        for (j, slope) in slopes.into_iter().enumerate().take(n) {
            *slope = least_slope(*slope, column[j], l1(j));
        }
    }
    gradient
}

/// The least subgradient for the features as given.
pub(super) fn plain_subgradient(
    objective: &impl Likelihood,
    theta: &Array1<f64>,
    gradient: &Array1<f64>,
) -> Array1<f64> {
    let column = objective.column();
    least_subgradient(column, theta, objective.by_column(gradient, Objective::plain_gradient), |_| column.l1)
}

fn violation(objective: &impl Likelihood, theta: &Array1<f64>, gradient: &Array1<f64>) -> f64 {
    let column = objective.column();
    let scaled = objective.by_column(gradient, Objective::standardise);
    norm(slice(&least_subgradient(column, theta, scaled, |j| column.l1 * column.units[j])))
}

/// The change in θ that a whole step from `point` makes.
pub(super) fn direction(objective: &impl Likelihood, point: &Point) -> Array1<f64> {
    Model::minimised(objective, point, LOOSEST * violation(objective, point.theta, point.gradient)).target - point.theta
}

impl<L: Likelihood> Lasso<L> {
    pub fn new(objective: L, plan: &Plan, warm: Option<Array1<f64>>) -> Self {
        let theta = objective.zero_theta();
        let Trial { theta, z, value, gradient, .. } = Trial::at(&objective, theta, 1.0);
        let scaled_gradient = objective.by_column(&gradient, Objective::standardise);
        let mut solver = Self {
            stopping: StoppingRule::new(&objective, &scaled_gradient, plan.tol, LogisticMethod::Newton),
            violation: violation(&objective, &theta, &gradient),
            objective: Arc::new(objective),
            state: LogisticState::new(theta, z),
            value,
            gradient,
        };
        let warm = warm.map(|theta| solver.trial_at(theta, 1.0));
        if let Some(trial) = warm.filter(|trial| trial.is_usable_start(value)) {
            solver.move_to(trial);
        }
        let is_deceptive = solver.is_deceptive(&solver.point(), solver.value);
        solver.state.checks.hold(is_deceptive);
        solver
    }

    fn point(&self) -> Point<'_> {
        Point { theta: &self.state.theta, z: &self.state.z, gradient: &self.gradient }
    }

    fn trial_at(&self, theta: Array1<f64>, rate: f64) -> Trial {
        let mut trial = Trial::at(&*self.objective, theta, rate);
        trial.value.objective += self.objective.l1_penalty(&trial.theta);
        trial
    }

    fn move_to(&mut self, trial: Trial) {
        self.violation = violation(&*self.objective, &trial.theta, &trial.gradient);
        self.state.theta = trial.theta;
        self.state.z = trial.z;
        self.value = trial.value;
        self.gradient = trial.gradient;
    }

    /// Whether the model promises to gain no more than the share `tol` of the objective.
    fn promises_little(&self, model: &Model, value: Value) -> bool {
        // The model's gain is half of the squared decrement, which is what bounds the gap.
        -2.0 * model.value() <= self.stopping.allowed_gap(value.objective)
    }

    /// Whether the subgradient is small at `point`, and yet another step would gain much.
    fn is_deceptive(&self, point: &Point, value: Value) -> bool {
        let violation = violation(&*self.objective, point.theta, point.gradient);
        let model = || Model::minimised(&*self.objective, point, LOOSEST_BOUND * violation);
        violation <= self.stopping.goal && !self.promises_little(&model(), value)
    }

    /// How closely the next model is minimised: more so near the end, but not far past what stopping asks.
    fn enough(&self) -> f64 {
        let remaining = self.violation / self.stopping.first_norm;
        let wanted = remaining.sqrt() * self.violation;
        // To end just short of the goal would cost a whole step more.
        let wanted = if wanted < NEAR_THE_GOAL * self.stopping.goal { self.stopping.goal / 2.0 } else { wanted };
        wanted.min(LOOSEST * self.violation)
    }

    /// Halves the way to `target` until the objective falls enough. The whole way leaves its zeros exact.
    fn search(&self, target: &Array1<f64>) -> Option<Trial> {
        let objective = &*self.objective;
        let theta = &self.state.theta;
        let direction = target - theta;
        let sizes =
            objective.weights_of(target).zip(objective.weights_of(theta)).map(|(to, from)| to.abs() - from.abs());
        let of_penalty = objective.column().l1 * sizes.sum::<f64>();
        let slope_of = |gradient: &Array1<f64>| gradient.dot(&direction) + of_penalty;
        let slope = Some(slope_of(&self.gradient)).filter(|&slope| slope < 0.0)?;

        (0..MOST_HALVINGS).find_map(|halvings| {
            let rate = 0.5f64.powi(halvings as i32);
            let trial = self.trial_at(if halvings == 0 { target.clone() } else { theta + &(rate * &direction) }, rate);
            falls_enough(self.value.objective, trial.value.objective, slope, || slope_of(&trial.gradient), rate)
                .then_some(Trial { halvings, ..trial })
        })
    }
}

impl<L: Likelihood> Solver for Lasso<L> {
    fn step(&mut self) -> Result<Step, Status> {
        let point = self.point();
        let model = Model::minimised(&*self.objective, &point, self.enough());
        let trial =
            self.search(&model.target).filter(|trial| trial.theta != self.state.theta).ok_or(Status::Stalled)?;
        let record = trial.record(&*self.objective, &self.state.theta, self.value);
        let there = Point { theta: &trial.theta, z: &trial.z, gradient: &trial.gradient };
        // If this step promised little, the objective was near its minimum even before it.
        let is_deceptive = !self.promises_little(&model, trial.value) && self.is_deceptive(&there, trial.value);
        self.state.checks.hold(is_deceptive);
        self.move_to(trial);
        self.state.note_progress(self.value.objective, self.violation, record.objective_fall);
        Ok(Step::Descent(record))
    }

    fn ending(&self) -> Option<Status> {
        if !self.value.objective.is_finite() || !self.violation.is_finite() {
            Some(Status::Diverged)
        } else if self.violation <= self.stopping.goal && !self.state.checks.is_held() {
            Some(Status::Converged)
        } else {
            (self.state.idle >= PATIENCE).then_some(Status::Stalled)
        }
    }

    fn stats(&self) -> StepStats {
        StepStats {
            residual: Some(norm(slice(&plain_subgradient(&*self.objective, &self.state.theta, &self.gradient)))),
            remaining: Some(self.violation / self.stopping.goal),
            ..stats_at(&*self.objective, &self.state.theta, self.value)
        }
    }

    fn theta(&self) -> Option<Vec<f64>> {
        Some(self.objective.by_column(&self.state.theta, Objective::plain_theta).to_vec())
    }

    fn state(&self) -> State {
        State::Logistic(self.state.to_keep(self.objective.column_count()))
    }

    fn restore(&mut self, state: &State) -> bool {
        let State::Logistic(state) = state else { return false };
        let fits = self.state.fits(state);
        if fits {
            self.state = state.clone();
            self.move_to(self.trial_at(state.theta.clone(), 1.0));
        }
        fits
    }

    fn solution(&self) -> Solution {
        let LogisticState { theta, z, rises, memory, .. } = self.state.clone();
        L::solution(Fitted { objective: self.objective.clone(), theta, z, rises, faint: Arc::default(), memory })
    }
}
