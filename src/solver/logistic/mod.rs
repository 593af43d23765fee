//! Logistic regression, by gradient descent, Newton's method or L-BFGS. Under an L1 penalty, `lasso/` fits it.
//!
//! A step chooses a direction, and then a rate along it that lowers the objective enough. The methods are those of
//! Nocedal and Wright, "Numerical Optimization", chapters 3 and 7.
//!
//! | symbol | here |
//! |---|---|
//! | θ = (w, b) | `theta`. Its last entry is the bias of the centred columns |
//! | z = Xw + b | `z` |
//! | cᵢ, λ | the objective's `weights` and `l2` |
//! | ∇ = Xᵀ(c ⊙ (σ(z) − y)) + λw | `gradient`; `scaled_gradient` is in the coordinates where H at w = 0 has a unit diagonal |
//! | W and b of softmax | `theta`: each class's (w, b) in turn |
//! | the direction p, and the step length α | `direction`, `rate` |

mod gap;
mod lasso;
mod lbfgs;
mod least_norm;
mod likelihood;
mod newton;
mod objective;
mod plus_minus;
mod search;
pub(super) mod softmax;
pub(super) mod state;
mod stopping;
mod variance;
pub(super) mod weights;
mod zero_one;

use std::cell::OnceCell;
use std::sync::Arc;

use lasso::Lasso;
pub use lasso::shrink;
use least_norm::NullSpace;
pub use likelihood::Likelihood;
use likelihood::Point;
use ndarray::Array1;
pub use objective::{Formula, Objective, slice};
use search::{Ray, Trial};
pub use softmax::{Softmax, SoftmaxWeights, probabilities};
use state::{Checks, LogisticState, PATIENCE};
use stopping::StoppingRule;
pub use variance::{Covariance, Variance};
pub use weights::{Fitted, Weights};

use super::contract::{Solution, Solver, Start, State};
use super::record::{Status, Step, StepStats};
use crate::data::Problem;
use crate::error::Result;
use crate::numeric::vector::norm;
use crate::settings::{LogisticMethod, LogisticParams, Plan};

pub struct Logistic<L> {
    objective: Arc<L>,
    method: LogisticMethod,
    stopping: StoppingRule,
    has_converged: bool,
    state: LogisticState,
    value: objective::Value,
    gradient: Array1<f64>,
    scaled_gradient: Array1<f64>,
    null_space: OnceCell<Option<NullSpace>>,
    /// See [`Self::reported_theta`].
    reported: OnceCell<Array1<f64>>,
}

pub fn build(problem: &Problem, plan: &Plan, params: LogisticParams, start: Start) -> Result<Box<dyn Solver>> {
    let objective = Objective::new(&plan.two_class(&problem.train), plan, params)?;
    Ok(if plan.is_softmax() {
        solver_for(Softmax::new(objective, problem)?, problem, plan, params, start)
    } else {
        solver_for(objective, problem, plan, params, start)
    })
}

fn solver_for<L: Likelihood>(
    objective: L,
    problem: &Problem,
    plan: &Plan,
    params: LogisticParams,
    start: Start,
) -> Box<dyn Solver> {
    let warm = warm_theta(&objective, problem, start);
    if params.l1 > 0.0 {
        Box::new(Lasso::new(objective, plan, warm))
    } else {
        Box::new(Logistic::new(objective, plan, params, warm))
    }
}

/// The θ that an earlier solution comes to here, if there is one to start from.
fn warm_theta<L: Likelihood>(objective: &L, problem: &Problem, start: Start) -> Option<Array1<f64>> {
    let Start::Warm(solution, its_problem) = start else { return None };
    L::earlier(solution, its_problem, problem)?.carried_over(its_problem, objective, problem)
}

/// The figures that follow from θ alone.
fn stats_at(objective: &impl Likelihood, theta: &Array1<f64>, value: objective::Value) -> StepStats {
    let n = objective.column().n();
    let norms = slice(theta).chunks(n + 1).map(|column| norm(&column[..n]));
    StepStats {
        objective: value.objective,
        nll: Some(value.nll),
        weight_norm: norms.reduce(f64::hypot),
        nonzero: Some(objective.weights_of(theta).filter(|&weight| weight != 0.0).count()),
        ..StepStats::default()
    }
}

impl<L: Likelihood> Logistic<L> {
    fn new(objective: L, plan: &Plan, params: LogisticParams, warm: Option<Array1<f64>>) -> Self {
        let theta = objective.zero_theta();
        let (z, value, gradient) = objective.all_at(&theta);
        let scaled_gradient = objective.by_column(&gradient, Objective::standardise);
        let stopping = StoppingRule::new(&objective, &scaled_gradient, plan.tol, params.method);
        let state = LogisticState::new(theta, z);
        let mut solver = Self {
            objective: Arc::new(objective),
            method: params.method,
            stopping,
            has_converged: false,
            state,
            value,
            gradient,
            scaled_gradient,
            null_space: OnceCell::new(),
            reported: OnceCell::new(),
        };
        if let Some(theta) = warm {
            let point = Trial::at(&*solver.objective, theta, 1.0);
            if point.is_usable_start(value) {
                solver.move_to(point);
            }
        }
        solver.has_converged = solver.is_at_minimum();
        solver
    }

    /// Every figure follows from θ alone, so that no rounding is carried from step to step.
    fn move_to(&mut self, point: Trial) {
        self.state.theta = point.theta;
        self.state.z = point.z;
        self.value = point.value;
        self.gradient = point.gradient;
        self.scaled_gradient = self.objective.by_column(&self.gradient, Objective::standardise);
        self.reported.take();
    }

    fn point(&self) -> Point<'_> {
        Point { theta: &self.state.theta, z: &self.state.z, gradient: &self.gradient }
    }

    fn is_at_minimum(&self) -> bool {
        self.stopping.holds(&*self.objective, &self.point(), self.value.objective)
    }

    /// Whether the run converges at `trial`, and the checks as they stand after it.
    fn judge(&self, trial: &Trial) -> (bool, Checks) {
        let point = Point { theta: &trial.theta, z: &trial.z, gradient: &trial.gradient };
        let may_wait = self.state.idle + 1 < PATIENCE;
        self.stopping.judge(&*self.objective, &point, trial.value.objective, self.state.checks, may_wait)
    }

    /// θ as it is shown and saved: with no penalty, the one of least |w| that gives the same scores.
    fn reported_theta(&self) -> &Array1<f64> {
        let objective = &*self.objective;
        let theta = &self.state.theta;
        // On its way, gradient descent shows the textbook's iterates.
        let is_as_stepped = matches!(self.method, LogisticMethod::Gd { .. }) && self.ending().is_none();
        if objective.column().l2 > 0.0 || is_as_stepped || !self.value.objective.is_finite() {
            return theta;
        }
        let null_space = || self.null_space.get_or_init(|| NullSpace::of(objective.column()));
        let least = |objective: &Objective, column: &Array1<f64>| match null_space() {
            Some(null_space) => null_space.project_out(objective, column),
            // This costs about as much as a fit, and so is kept for the end.
            None => self
                .has_converged
                .then(|| least_norm::by_iteration(objective, column))
                .flatten()
                .unwrap_or(column.clone()),
        };
        self.reported.get_or_init(|| objective.by_column(theta, least))
    }

    fn plain_gradient(&self) -> Array1<f64> {
        self.objective.by_column(&self.gradient, Objective::plain_gradient)
    }

    fn scaled_norm(&self) -> f64 {
        norm(slice(&self.scaled_gradient))
    }

    /// Goes along a direction: at its own rate if it comes with one and that does well, else by a search.
    fn search(&self, direction: Array1<f64>, rate: Option<f64>) -> Option<Trial> {
        let slope = Some(self.gradient.dot(&direction)).filter(|&slope| slope < 0.0)?;
        let falls_enough = |trial: &Trial| {
            let slope_there = || trial.gradient.dot(&direction);
            search::falls_enough(self.value.objective, trial.value.objective, slope, slope_there, trial.rate)
        };
        if let Some(trial) = rate.map(|rate| self.moved(&direction, rate)).filter(falls_enough) {
            return Some(trial);
        }
        let ray = Ray::new(&*self.objective, &self.state.theta, &self.state.z, direction);
        ray.search(slope, rate.unwrap_or_else(|| ray.quadratic_rate(slope)))
    }

    /// θ + rate·direction.
    fn moved(&self, direction: &Array1<f64>, rate: f64) -> Trial {
        Trial::at(&*self.objective, &self.state.theta + &(rate * direction), rate)
    }

    /// The next point, and the direction to it in the scaled coordinates if it was found there.
    fn propose(&self) -> Option<(Trial, Option<Array1<f64>>)> {
        let along_scaled = |direction: Array1<f64>, rate: Option<f64>| {
            Some((self.search(self.objective.by_column(&direction, Objective::unstandardise), rate)?, Some(direction)))
        };
        // Where rounding spoils a method's own direction, this one still descends.
        let steepest = || along_scaled(-&self.scaled_gradient, None);
        match self.method {
            LogisticMethod::Gd { rate } => self.gradient_step(rate).map(|trial| (trial, None)),
            LogisticMethod::Newton => self.newton_step().map(|trial| (trial, None)).or_else(steepest),
            LogisticMethod::Lbfgs => {
                let memory = &self.state.memory;
                // With no pairs remembered, the direction has no length of its own.
                let rate = (memory.len() > 0).then_some(1.0);
                along_scaled(memory.direction(&self.scaled_gradient), rate).or_else(steepest)
            }
        }
    }

    /// p = −∇, in the user's own coordinates. A fixed rate is taken whatever comes of it.
    fn gradient_step(&self, fixed_rate: Option<f64>) -> Option<Trial> {
        let direction =
            self.objective.by_column(&self.plain_gradient(), |objective, plain| objective.theta_of_plain(-plain));
        match fixed_rate {
            Some(rate) => Some(self.moved(&direction, rate)),
            None => self.search(direction, None),
        }
    }

    /// p = −H⁻¹∇.
    fn newton_step(&self) -> Option<Trial> {
        let remaining = self.scaled_norm() / self.stopping.first_norm;
        let may_sample = !self.state.has_slowed;
        let (direction, rate) = self.objective.newton_direction(&self.point(), remaining, may_sample);
        self.search(direction, Some(rate))
    }
}

impl<L: Likelihood> Solver for Logistic<L> {
    fn step(&mut self) -> std::result::Result<Step, Status> {
        let Some((trial, direction)) = self.propose().filter(|(trial, _)| trial.theta != self.state.theta) else {
            // A check that was put off is made now.
            if self.is_at_minimum() {
                self.has_converged = true;
                self.state.checks.wait = 0;
                self.reported.take();
            }
            return Err(if self.has_converged { Status::Converged } else { Status::Stalled });
        };
        let record = trial.record(&*self.objective, &self.state.theta, self.value);
        let gradient_before = self.scaled_gradient.clone();
        (self.has_converged, self.state.checks) = self.judge(&trial);
        self.move_to(trial);
        if let Some(direction) = direction.filter(|_| self.method == LogisticMethod::Lbfgs) {
            self.state.memory.remember(direction * record.rate, &self.scaled_gradient - gradient_before);
        }
        self.state.note_progress(self.value.objective, self.scaled_norm(), record.objective_fall);
        Ok(Step::Descent(record))
    }

    fn ending(&self) -> Option<Status> {
        if !self.value.objective.is_finite() || !self.scaled_norm().is_finite() {
            Some(Status::Diverged)
        } else if self.objective.column().l2 == 0.0 && self.objective.separates(&self.state.z) {
            Some(Status::Separable)
        } else if self.has_converged {
            Some(Status::Converged)
        } else if self.state.idle >= PATIENCE {
            Some(if self.state.rises > PATIENCE / 10 { Status::Diverged } else { Status::Stalled })
        } else {
            None
        }
    }

    fn stats(&self) -> StepStats {
        StepStats {
            residual: Some(norm(slice(&self.plain_gradient()))),
            remaining: Some(self.scaled_norm() / self.stopping.goal),
            ..stats_at(&*self.objective, self.reported_theta(), self.value)
        }
    }

    fn theta(&self) -> Option<Vec<f64>> {
        Some(self.objective.by_column(self.reported_theta(), Objective::plain_theta).to_vec())
    }

    fn state(&self) -> State {
        State::Logistic(self.state.to_keep(self.objective.column_count()))
    }

    fn restore(&mut self, state: &State) -> bool {
        let State::Logistic(state) = state else { return false };
        let fits = self.state.fits(state);
        if fits {
            self.state = state.clone();
            self.move_to(Trial::at(&*self.objective, state.theta.clone(), 1.0));
            self.has_converged = state.checks.wait == 0 && self.is_at_minimum();
        }
        fits
    }

    fn solution(&self) -> Solution {
        let theta = self.reported_theta().clone();
        let z = self.state.z.clone();
        let rises = self.state.rises;
        let null_space = self.null_space.get().and_then(Option::as_ref);
        let faint = null_space.map(|null_space| null_space.faint.clone()).unwrap_or_default();
        let memory = self.state.memory.clone();
        L::solution(Fitted { objective: self.objective.clone(), theta, z, rises, faint, memory })
    }
}
