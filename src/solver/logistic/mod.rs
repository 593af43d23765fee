//! Logistic regression, by gradient descent, Newton's method or L-BFGS.

mod gap;
mod lbfgs;
mod least_norm;
mod newton;
mod objective;
mod plus_minus;
mod search;
pub(super) mod state;
pub(super) mod weights;
mod zero_one;

use std::cell::OnceCell;
use std::sync::Arc;

use least_norm::NullSpace;
use ndarray::Array1;
pub use objective::{Formula, Objective, slice};
use search::{Ray, Trial};
use state::{Checks, LogisticState};
pub use weights::Weights;

use super::contract::{Solution, Solver, Start, State};
use super::record::{Descent, Status, Step, StepStats};
use crate::data::Problem;
use crate::error::Result;
use crate::numeric::vector::norm;
use crate::settings::{LogisticMethod, LogisticParams, Plan};

/// Steps without a new low in the objective or the gradient, after which none is expected.
const PATIENCE: u32 = 200;

/// The least share of the objective that its distance from the minimum is held to, whatever the tolerance.
const LEAST_GAP: f64 = 1e-9;

pub struct Logistic {
    objective: Arc<Objective>,
    method: LogisticMethod,
    /// The scaled gradient's norm at w = 0, and the norm at which to stop.
    first_norm: f64,
    goal: f64,
    tol: f64,
    has_converged: bool,
    state: LogisticState,
    value: objective::Value,
    gradient: Array1<f64>,
    scaled_gradient: Array1<f64>,
    null_space: OnceCell<Option<NullSpace>>,
    /// See [`Self::reported_theta`].
    reported: OnceCell<Array1<f64>>,
}

impl Logistic {
    pub fn new(problem: &Problem, plan: &Plan, params: LogisticParams, start: Start) -> Result<Self> {
        let objective = Arc::new(Objective::new(&problem.train, plan, params)?);
        let theta = Array1::zeros(objective.n() + 1);
        let (z, value, gradient) = objective.all_at(&theta);
        let scaled_gradient = objective.standardise(&gradient);
        let first_norm = norm(slice(&scaled_gradient));
        // Where w = 0 is the minimum already, the first gradient is rounding error, and no share of it can be reached.
        let rounding = 4.0 * f64::EPSILON * (objective.weights.sum() * theta.len() as f64).sqrt();
        let goal = if first_norm <= 1e3 * rounding { 1e3 * rounding } else { plan.tol * first_norm };
        let state = LogisticState {
            theta,
            z,
            memory: lbfgs::Memory::default(),
            lows: [f64::INFINITY; 2],
            idle: 0,
            rises: 0,
            has_slowed: false,
            checks: Checks::default(),
        };
        let mut solver = Self {
            objective,
            method: params.method,
            first_norm,
            goal,
            tol: plan.tol,
            has_converged: false,
            state,
            value,
            gradient,
            scaled_gradient,
            null_space: OnceCell::new(),
            reported: OnceCell::new(),
        };
        if let Start::Warm(Solution::Weights(earlier), its_problem) = start
            && let Some(theta) = earlier.carried_over(its_problem, &solver.objective, problem)
        {
            let point = Trial::at(&solver.objective, theta, 1.0);
            // A start worse than w = 0 is a diverged run's, from which the rows give no curvature to go by.
            if point.value.objective <= 3.0 * value.objective {
                solver.move_to(point);
            }
        }
        solver.has_converged = solver.is_at_minimum();
        Ok(solver)
    }

    /// Every figure follows from θ alone, so that no rounding is carried from step to step.
    fn move_to(&mut self, point: Trial) {
        (self.state.theta, self.state.z, self.value, self.gradient) =
            (point.theta, point.z, point.value, point.gradient);
        self.scaled_gradient = self.objective.standardise(&self.gradient);
        self.reported.take();
    }

    /// The stopping rule's first part: the scaled gradient has fallen to `tol` of the first.
    fn is_small(&self, gradient: &Array1<f64>) -> bool {
        norm(slice(&self.objective.standardise(gradient))) <= self.goal
    }

    /// Its second: the objective is within the share `tol` of its minimum. Large class weights or one huge value make
    /// the first gradient so large that the first part alone says little.
    fn is_near_minimum(&self, point: &gap::Point, objective: f64) -> bool {
        gap::is_within(&self.objective, point, self.tol.max(LEAST_GAP) * objective)
    }

    fn is_at_minimum(&self) -> bool {
        let point = gap::Point { theta: &self.state.theta, z: &self.state.z, gradient: &self.gradient };
        self.is_small(&self.gradient) && self.is_near_minimum(&point, self.value.objective)
    }

    /// Whether the run converges at `trial`, and the checks as they stand after it.
    fn judge(&self, trial: &Trial) -> (bool, Checks) {
        let Checks { failed, wait } = self.state.checks;
        let is_last_chance = self.state.idle + 1 >= PATIENCE;
        let point = gap::Point { theta: &trial.theta, z: &trial.z, gradient: &trial.gradient };
        if !self.is_small(&trial.gradient) {
            (false, Checks { failed, wait })
        } else if wait > 1 && !is_last_chance {
            (false, Checks { failed, wait: wait - 1 })
        } else if self.is_near_minimum(&point, trial.value.objective) {
            (true, Checks { failed, wait: 0 })
        } else {
            let wait = if self.method == LogisticMethod::Newton { 1 } else { failed + 1 };
            (false, Checks { failed: failed + 1, wait })
        }
    }

    /// θ as it is shown and saved: with no penalty, the one of least |w| that gives the same scores.
    fn reported_theta(&self) -> &Array1<f64> {
        let (objective, theta) = (&*self.objective, &self.state.theta);
        // On its way, gradient descent shows the textbook's iterates.
        let is_as_stepped = matches!(self.method, LogisticMethod::Gd { .. }) && self.ending().is_none();
        if objective.l2 > 0.0 || is_as_stepped || !self.value.objective.is_finite() {
            return theta;
        }
        self.reported.get_or_init(|| match self.null_space.get_or_init(|| NullSpace::of(objective)) {
            Some(null_space) => null_space.project_out(objective, theta),
            // This costs about as much as a fit, and so is kept for the end.
            None => self
                .has_converged
                .then(|| least_norm::by_iteration(objective, theta))
                .flatten()
                .unwrap_or(theta.clone()),
        })
    }

    fn scaled_norm(&self) -> f64 {
        norm(slice(&self.scaled_gradient))
    }

    /// Goes along a direction: at its own rate if it comes with one and that does well, else by a search.
    fn search(&self, direction: Array1<f64>, rate: Option<f64>) -> Option<Trial> {
        let (start, slope) = (self.value.objective, Some(self.gradient.dot(&direction)).filter(|&slope| slope < 0.0)?);
        rate.map(|rate| Trial::at(&self.objective, &self.state.theta + &(rate * &direction), rate))
            .filter(|trial| {
                search::falls_enough(start, trial.value.objective, slope, || trial.gradient.dot(&direction), trial.rate)
            })
            .or_else(|| {
                let ray = Ray::new(&self.objective, &self.state.theta, &self.state.z, direction);
                ray.search(slope, rate.unwrap_or_else(|| ray.quadratic_rate(slope)))
            })
    }

    /// The next point, and the direction to it in the scaled coordinates if it was found there.
    fn propose(&self) -> Option<(Trial, Option<Array1<f64>>)> {
        let (objective, gradient) = (&*self.objective, &self.scaled_gradient);
        let along = |direction: Array1<f64>, has_length: bool| {
            Some((self.search(objective.unstandardise(&direction), has_length.then_some(1.0))?, Some(direction)))
        };
        match self.method {
            LogisticMethod::Newton => {
                let remaining = self.scaled_norm() / self.first_norm;
                let (direction, rate) =
                    newton::direction(objective, &self.state.z, &self.gradient, remaining, !self.state.has_slowed);
                self.search(direction, Some(rate)).map(|trial| (trial, None)).or_else(|| along(-gradient, false))
            }
            LogisticMethod::Lbfgs => along(self.state.memory.direction(gradient), self.state.memory.len() > 0)
                .or_else(|| along(-gradient, false)),
            LogisticMethod::Gd { rate } => {
                let downhill = objective.theta_of_plain(-objective.plain_gradient(&self.gradient));
                let trial = match rate {
                    Some(rate) => Trial::at(objective, &self.state.theta + &(rate * downhill), rate),
                    None => self.search(downhill, None)?,
                };
                Some((trial, None))
            }
        }
    }

    fn describe(&self, trial: &Trial) -> Descent {
        let mut change = &trial.theta - &self.state.theta;
        change[self.objective.n()] = self.objective.plain_bias(&change);
        let weights = &slice(&change)[..self.objective.n()];
        let lead = (0..weights.len()).max_by(|&a, &b| weights[a].abs().total_cmp(&weights[b].abs())).unwrap_or(0);
        Descent {
            rate: trial.rate,
            distance: norm(slice(&change)),
            halvings: trial.halvings,
            lead: lead as u32,
            lead_change: change[lead],
            nll: [self.value.nll, trial.value.nll],
            objective_fall: self.value.objective - trial.value.objective,
        }
    }

    fn note_progress(&mut self, fall: f64) {
        let (objective, gradient) = (self.value.objective, self.scaled_norm());
        let state = &mut self.state;
        let fell = objective < state.lows[0] - search::noise(objective) || gradient < state.lows[1];
        state.idle = if fell { 0 } else { state.idle + 1 };
        state.has_slowed |= gradient > state.lows[1] / 2.0;
        state.lows = [state.lows[0].min(objective), state.lows[1].min(gradient)];
        state.rises += u32::from(-fall > 1e3 * search::noise(objective));
    }
}

impl Solver for Logistic {
    fn step(&mut self) -> std::result::Result<Step, Status> {
        let Some((trial, direction)) = self.propose().filter(|(trial, _)| trial.theta != self.state.theta) else {
            // A check that was put off is made now.
            if self.is_at_minimum() {
                (self.has_converged, self.state.checks.wait) = (true, 0);
                self.reported.take();
            }
            return Err(if self.has_converged { Status::Converged } else { Status::Stalled });
        };
        let record = self.describe(&trial);
        let gradient_before = self.scaled_gradient.clone();
        (self.has_converged, self.state.checks) = self.judge(&trial);
        self.move_to(trial);
        if let Some(direction) = direction.filter(|_| self.method == LogisticMethod::Lbfgs) {
            self.state.memory.remember(direction * record.rate, &self.scaled_gradient - gradient_before);
        }
        self.note_progress(record.objective_fall);
        Ok(Step::Descent(record))
    }

    fn ending(&self) -> Option<Status> {
        let is_right = |(&z, &positive): (&f64, &bool)| if positive { z > 0.0 } else { z < 0.0 };
        if !self.value.objective.is_finite() || !self.scaled_norm().is_finite() {
            Some(Status::Diverged)
        } else if self.objective.l2 == 0.0 && self.state.z.iter().zip(self.objective.positive.iter()).all(is_right) {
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
            objective: self.value.objective,
            residual: Some(norm(slice(&self.objective.plain_gradient(&self.gradient)))),
            remaining: Some(self.scaled_norm() / self.goal),
            nll: Some(self.value.nll),
            weight_norm: Some(norm(&slice(self.reported_theta())[..self.objective.n()])),
            ..StepStats::default()
        }
    }

    fn state(&self) -> State {
        State::Logistic(self.state.clone())
    }

    fn restore(&mut self, state: &State) -> bool {
        let length = self.state.theta.len();
        match state {
            State::Logistic(state)
                if state.theta.len() == length
                    && state.z.len() == self.state.z.len()
                    && state.memory.has_length(length) =>
            {
                self.state = state.clone();
                self.move_to(Trial::at(&self.objective, state.theta.clone(), 1.0));
                self.has_converged = state.checks.wait == 0 && self.is_at_minimum();
                true
            }
            State::Logistic(_) | State::Smo(_) | State::Cd(_) | State::Unbuilt => false,
        }
    }

    fn solution(&self) -> Solution {
        let (theta, z, rises) = (self.reported_theta().clone(), self.state.z.clone(), self.state.rises);
        let null_space = self.null_space.get().and_then(Option::as_ref);
        let faint = null_space.map(|null_space| null_space.faint.clone()).unwrap_or_default();
        Solution::Weights(Weights { objective: self.objective.clone(), theta, z, rises, faint })
    }
}
