//! Dual coordinate descent for the linear kernel (Hsieh, Chang, Lin, Keerthi and Sundararajan, 2008).
//!
//! The bias is the weight of a column of ones, and so is penalised: a slightly different problem from SMO's.

use std::sync::Arc;

use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::dual::{Dual, Kind};
use super::duals::Duals;
use crate::data::{Matrix, Problem};
use crate::error::{Error, Result};
use crate::numeric::{Threads, seeded, vector};
use crate::settings::Plan;
use crate::solver::{Reading, Solution, Solver, Start, State, Status, Step, Sweep};

const UNLIMITED: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CdState {
    alpha: Vec<f64>,
    w: Vec<f64>,
    bias: f64,
    active: Vec<u32>,
    /// A row at a bound whose gradient lies outside these is set aside.
    limits: (f64, f64),
    /// The range of the projected gradient in the last pass.
    range: Option<f64>,
    passes: u64,
    ending: Option<Status>,
}

impl CdState {
    pub fn bytes(&self) -> usize {
        12 * self.alpha.len() + 8 * self.w.len()
    }
}

pub struct Cd {
    dual: Arc<Dual>,
    x: Arc<Matrix>,
    tol: f64,
    state: CdState,
}

impl Cd {
    pub fn new(problem: &Problem, plan: &Plan, start: Start) -> Result<Self> {
        let dual = Arc::new(Dual::new(problem, plan, None, &Threads::new(plan.threads))?);
        let alpha = dual.first_alpha(problem, start);
        let terms = dual.terms(&alpha);
        let (Some(x), Some(w)) = (dual.embedded.x.matrix().cloned(), dual.fitted.combined(&dual.embedded, &terms))
        else {
            return Err(Error::usage("--optimizer cd needs --kernel linear. Use smo."));
        };
        let bias = terms.iter().map(|term| term.weight).sum();
        let state = CdState {
            alpha,
            w,
            bias,
            active: dual.all_rows(),
            limits: UNLIMITED,
            range: None,
            passes: 0,
            ending: None,
        };
        Ok(Self { dual, x, tol: plan.tol, state })
    }

    /// −∂D/∂α = y·f − 1, and that with what a bound forbids taken out.
    fn gradient(&self, row: usize) -> (f64, f64) {
        let score = self.x.row(row).dot(&self.state.w) * self.dual.embedded.factor(row) + self.state.bias;
        let gradient = self.dual.y[row] * score - 1.0;
        let projected = match self.dual.kind(row, self.state.alpha[row]) {
            Kind::Zero => gradient.min(0.0),
            Kind::Free => gradient,
            Kind::Bounded => gradient.max(0.0),
        };
        (gradient, projected)
    }

    /// Moves one α to its best value, and returns the gain in the dual.
    fn update(&mut self, row: usize, gradient: f64) -> f64 {
        let (dual, state) = (&*self.dual, &mut self.state);
        let (before, curvature) = (state.alpha[row], dual.embedded.diagonal[row] + 1.0);
        state.alpha[row] = (before - gradient / curvature).clamp(0.0, dual.bound(row));
        let change = state.alpha[row] - before;
        self.x.row(row).add_to(&mut state.w, change * dual.y[row] * dual.embedded.factor(row));
        state.bias += change * dual.y[row];
        -change * (gradient + change * curvature / 2.0)
    }

    /// The range of the projected gradient over all rows at once. Within a pass it is measured on a moving w.
    fn true_range(&self) -> f64 {
        let (low, high) = (0..self.dual.len())
            .map(|row| self.gradient(row).1)
            .fold((0.0, 0.0), |(low, high), g| (g.min(low), g.max(high)));
        high - low
    }
}

impl Solver for Cd {
    fn step(&mut self) -> std::result::Result<Step, Status> {
        let mut rows = std::mem::take(&mut self.state.active);
        rows.shuffle(&mut seeded(self.state.passes));
        let (mut low, mut high) = (0.0f64, 0.0f64);
        let mut record = Sweep { visited: rows.len() as u32, moved: 0, gain: 0.0 };
        let mut ahead = rows.clone().into_iter().skip(2);
        rows.retain(|&row| {
            if let Some(soon) = ahead.next() {
                self.x.row(soon as usize).prefetch();
            }
            let (gradient, projected) = self.gradient(row as usize);
            if projected != 0.0 {
                (low, high) = (low.min(projected), high.max(projected));
                record.gain += self.update(row as usize, gradient);
                record.moved += 1;
            }
            projected != 0.0 || (self.state.limits.0..=self.state.limits.1).contains(&gradient)
        });
        let limits = (if low < 0.0 { low } else { UNLIMITED.0 }, if high > 0.0 { high } else { UNLIMITED.1 });
        let range = if high - low <= self.tol { self.true_range() } else { high - low };
        let state = &mut self.state;
        (state.active, state.limits) =
            if high - low <= self.tol { (self.dual.all_rows(), UNLIMITED) } else { (rows, limits) };
        (state.range, state.passes) = (Some(range), state.passes + 1);
        state.ending = match record.gain {
            gain if !gain.is_finite() => Some(Status::Diverged),
            _ if range <= self.tol => Some(Status::Converged),
            gain => (gain <= 0.0 && high - low > self.tol).then_some(Status::Stalled),
        };
        Ok(Step::Sweep(record))
    }

    fn ending(&self) -> Option<Status> {
        self.state.ending
    }

    fn reading(&self) -> Reading {
        let CdState { alpha, w, bias, range, .. } = &self.state;
        let [free, bounded] = self.dual.count_kinds(alpha);
        let objective = alpha.iter().sum::<f64>() - (vector::dot(w, w) + bias * bias) / 2.0;
        Reading {
            objective,
            residual: *range,
            remaining: range.map(|range| range / self.tol),
            free,
            bounded,
            ..Reading::default()
        }
    }

    fn state(&self) -> State {
        State::Cd(self.state.clone())
    }

    fn restore(&mut self, state: &State) -> bool {
        let m = self.dual.len();
        match state {
            State::Cd(state)
                if [state.alpha.len(), state.w.len()] == [m, self.x.width()]
                    && state.active.iter().all(|&row| (row as usize) < m) =>
            {
                self.state = state.clone();
                true
            }
            _ => false,
        }
    }

    fn solution(&self) -> Solution {
        Solution::Duals(Duals { dual: self.dual.clone(), alpha: self.state.alpha.as_slice().into(), state: None })
    }
}
