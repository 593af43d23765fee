//! Logistic regression, by gradient descent, Newton's method or L-BFGS.

mod lbfgs;
mod newton;
mod objective;
mod plus_minus;
mod search;
mod weights;
mod zero_one;

use std::sync::Arc;

use ndarray::Array1;
pub use objective::{Formula, Objective, slice};
use search::{Ray, Trial};
use serde::{Deserialize, Serialize};
pub use weights::Weights;

use super::{Descent, Reading, Solution, Solver, Start, Status, Step};
use crate::data::Problem;
use crate::error::Result;
use crate::numeric::vector::norm;
use crate::settings::{Optimizer, Plan};

/// Steps without a new low in the objective or the gradient, after which none is expected.
const PATIENCE: u32 = 200;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct State {
    theta: Array1<f64>,
    z: Array1<f64>,
    memory: lbfgs::Memory,
    /// The lowest objective and scaled gradient so far, and the steps taken since either fell.
    lows: [f64; 2],
    idle: u32,
    /// How many steps have raised the objective.
    rises: u32,
    /// Whether any step has failed to halve the gradient, after which Newton takes no short cuts.
    #[serde(default)]
    has_slowed: bool,
}

impl State {
    pub fn bytes(&self) -> usize {
        8 * (self.z.len() + self.theta.len() * (1 + 2 * self.memory.len()))
    }
}

pub struct Logistic {
    objective: Arc<Objective>,
    optimizer: Optimizer,
    rate: Option<f64>,
    /// The scaled gradient's norm at w = 0, and the norm at which to stop.
    first_norm: f64,
    goal: f64,
    tol: f64,
    has_converged: bool,
    state: State,
    value: objective::Value,
    gradient: Array1<f64>,
    scaled_gradient: Array1<f64>,
}

impl Logistic {
    pub fn new(problem: &Problem, plan: &Plan, start: Start) -> Result<Self> {
        let objective = Arc::new(Objective::new(&problem.train, plan)?);
        let theta = Array1::zeros(objective.n() + 1);
        let (z, value, gradient) = objective.all_at(&theta);
        let scaled_gradient = objective.standardise(&gradient);
        let first_norm = norm(slice(&scaled_gradient));
        // Where w = 0 is the minimum already, the first gradient is rounding error, and no share of it can be reached.
        let rounding = 4.0 * f64::EPSILON * (objective.weights.sum() * theta.len() as f64).sqrt();
        let goal = if first_norm <= 1e3 * rounding { 1e3 * rounding } else { plan.tol * first_norm };
        let state = State {
            theta,
            z,
            memory: lbfgs::Memory::default(),
            lows: [f64::INFINITY; 2],
            idle: 0,
            rises: 0,
            has_slowed: false,
        };
        let (optimizer, rate) = (plan.optimizer, plan.rate);
        let mut solver = Self {
            objective,
            optimizer,
            rate,
            first_norm,
            goal,
            tol: plan.tol,
            has_converged: first_norm <= goal,
            state,
            value,
            gradient,
            scaled_gradient,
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
        Ok(solver)
    }

    /// Every figure follows from θ alone, so that no rounding is carried from step to step.
    fn move_to(&mut self, point: Trial) {
        (self.state.theta, self.state.z, self.value, self.gradient) =
            (point.theta, point.z, point.value, point.gradient);
        self.scaled_gradient = self.objective.standardise(&self.gradient);
        let is_flat = || {
            self.objective.fall_within_reach(&self.state.z, &self.gradient)
                <= self.tol.max(1e-9) * self.value.objective.max(1.0)
        };
        self.has_converged = self.scaled_norm() <= self.goal && is_flat();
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
        match self.optimizer {
            Optimizer::Newton => {
                let remaining = self.scaled_norm() / self.first_norm;
                let (direction, rate) =
                    newton::direction(objective, &self.state.z, &self.gradient, remaining, !self.state.has_slowed);
                self.search(direction, Some(rate)).map(|trial| (trial, None)).or_else(|| along(-gradient, false))
            }
            Optimizer::Lbfgs => along(self.state.memory.direction(gradient), self.state.memory.len() > 0)
                .or_else(|| along(-gradient, false)),
            _ => {
                let downhill = objective.theta_of_plain(-objective.plain_gradient(&self.gradient));
                let trial = match self.rate {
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
        let (trial, direction) =
            self.propose().filter(|(trial, _)| trial.theta != self.state.theta).ok_or(Status::Stalled)?;
        let record = self.describe(&trial);
        let gradient_before = self.scaled_gradient.clone();
        self.move_to(trial);
        if let Some(direction) = direction.filter(|_| self.optimizer == Optimizer::Lbfgs) {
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

    fn reading(&self) -> Reading {
        Reading {
            objective: self.value.objective,
            residual: Some(norm(slice(&self.objective.plain_gradient(&self.gradient)))),
            remaining: Some(self.scaled_norm() / self.goal),
            nll: Some(self.value.nll),
            weight_norm: Some(norm(&slice(&self.state.theta)[..self.objective.n()])),
            ..Reading::default()
        }
    }

    fn state(&self) -> super::State {
        super::State::Logistic(self.state.clone())
    }

    fn restore(&mut self, state: &super::State) -> bool {
        let length = self.state.theta.len();
        match state {
            super::State::Logistic(state)
                if state.theta.len() == length
                    && state.z.len() == self.state.z.len()
                    && state.memory.has_length(length) =>
            {
                self.state = state.clone();
                self.move_to(Trial::at(&self.objective, state.theta.clone(), 1.0));
                true
            }
            _ => false,
        }
    }

    fn solution(&self) -> Solution {
        let State { theta, z, rises, .. } = self.state.clone();
        Solution::Weights(Weights { objective: self.objective.clone(), theta, z, rises })
    }
}
