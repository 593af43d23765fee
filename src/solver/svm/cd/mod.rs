//! Dual coordinate descent for the linear kernel: Algorithm 3 of Hsieh, Chang, Lin, Keerthi and Sundararajan (2008).
//!
//! The bias is the weight of a column of ones, and so is penalised: a slightly different problem from SMO's.
//!
//! | in the paper | here |
//! |---|---|
//! | G, PG | `gradient`, `projected` |
//! | Q̄ᵢᵢ, U | `curvature`, the row's bound |
//! | A | `active` |
//! | m and M, the extremes of PG in a pass | [`Extremes`] |
//! | m̄, M̄ | `limits` |

pub mod state;

use std::sync::Arc;

use rand::seq::SliceRandom;
use state::CdState;

use super::problem::{Constraint, DualProblem};
use super::solution::DualSolution;
use super::warm_start;
use crate::data::{Matrix, Part};
use crate::diagnostic::{say, setting};
use crate::error::{Error, Result};
use crate::kernel::Gram;
use crate::numeric::{Threads, seeded, vector};
use crate::settings::Plan;
use crate::solver::contract::{Solution, Solver, Start, State};
use crate::solver::record::{Status, Step, StepStats, Sweep};

/// Limits that shrink no row.
const UNLIMITED: (f64, f64) = (f64::NEG_INFINITY, f64::INFINITY);

/// How many rows ahead of the one in hand are fetched from memory.
const PREFETCH: usize = 2;

pub struct Cd {
    dual: Arc<DualProblem>,
    x: Arc<Matrix>,
    tol: f64,
    state: CdState,
}

/// The least and the greatest of 0 and some rows' projected gradients.
#[derive(Clone, Copy, Default)]
struct Extremes {
    least: f64,
    greatest: f64,
}

impl Extremes {
    fn with(self, projected: f64) -> Self {
        Self { least: self.least.min(projected), greatest: self.greatest.max(projected) }
    }

    fn range(self) -> f64 {
        self.greatest - self.least
    }

    /// The limits for the next pass.
    fn limits(self) -> (f64, f64) {
        let lower = if self.least < 0.0 { self.least } else { f64::NEG_INFINITY };
        let upper = if self.greatest > 0.0 { self.greatest } else { f64::INFINITY };
        (lower, upper)
    }
}

impl Cd {
    pub fn new(train: &Part, plan: &Plan, c: f64, start: Start) -> Result<Self> {
        let gram = Gram::new(&plan.kernel_spec, &train.x, None, &Threads::new(plan.threads))?;
        let dual = DualProblem::classifier(&plan.two_class(train), c, Constraint::BoundsOnly, gram);
        let alpha = warm_start::first_alpha(&dual, train, start);
        Self::from_alpha(dual, alpha, plan.tol)
    }

    /// `alpha` must be within its bounds.
    pub(super) fn from_alpha(dual: DualProblem, alpha: Vec<f64>, tol: f64) -> Result<Self> {
        let terms = dual.terms(&alpha);
        let Some((x, w)) = dual.gram.embedded.x.matrix().cloned().zip(dual.gram.combined(&terms)) else {
            return Err(Error::usage(say![
                setting!("optimizer"),
                " cd needs ",
                setting!("kernel"),
                " linear. Use smo."
            ]));
        };
        let state = CdState {
            alpha,
            w,
            bias: terms.iter().map(|term| term.weight).sum(),
            active: dual.gram.all_rows(),
            limits: UNLIMITED,
            range: None,
            passes: 0,
            ending: None,
        };
        Ok(Self { dual: Arc::new(dual), x, tol, state })
    }

    /// G = y·wᵀx − 1.
    fn gradient(&self, row: usize) -> f64 {
        let score = self.x.row(row).dot(&self.state.w) * self.dual.gram.embedded.factor(row) + self.state.bias;
        self.dual.y[row] * score - 1.0
    }

    /// PG: the gradient, less any part that would take α out of its bounds.
    fn projected(&self, row: usize, gradient: f64) -> f64 {
        let alpha = self.state.alpha[row];
        let can_fall = alpha > 0.0;
        let can_rise = alpha < self.dual.bounds[row];
        match (can_fall, can_rise) {
            (true, true) => gradient,
            (false, true) => gradient.min(0.0),
            (true, false) => gradient.max(0.0),
            (false, false) => 0.0,
        }
    }

    /// α ← min(max(α − G / Q̄ᵢᵢ, 0), U), and w with it. Returns the gain in the dual.
    fn update(&mut self, row: usize, gradient: f64) -> f64 {
        let dual = &*self.dual;
        let state = &mut self.state;
        let curvature = dual.gram.diagonal()[row] + 1.0;
        let before = state.alpha[row];
        state.alpha[row] = (before - gradient / curvature).clamp(0.0, dual.bounds[row]);
        let change = state.alpha[row] - before;
        self.x.row(row).add_to(&mut state.w, change * dual.y[row] * dual.gram.embedded.factor(row));
        state.bias += change * dual.y[row];
        -change * (gradient + change * curvature / 2.0)
    }

    /// Updates each active row in a random order, and shrinks those that are far from moving.
    fn pass(&mut self) -> (Sweep, Extremes) {
        let mut rows = std::mem::take(&mut self.state.active);
        rows.shuffle(&mut seeded(self.state.passes));
        let (lower, upper) = self.state.limits;
        let mut extremes = Extremes::default();
        let mut record = Sweep { visited: rows.len() as u32, moved: 0, gain: 0.0 };
        let mut ahead = rows.clone().into_iter().skip(PREFETCH);
        rows.retain(|&row| {
            if let Some(soon) = ahead.next() {
                self.x.row(soon as usize).prefetch();
            }
            let gradient = self.gradient(row as usize);
            let projected = self.projected(row as usize, gradient);
            if projected != 0.0 {
                extremes = extremes.with(projected);
                record.gain += self.update(row as usize, gradient);
                record.moved += 1;
            }
            projected != 0.0 || (lower..=upper).contains(&gradient)
        });
        self.state.active = rows;
        self.state.passes += 1;
        (record, extremes)
    }

    /// The range of the projected gradient over all rows at once. Within a pass it is measured on a moving w.
    fn true_range(&self) -> f64 {
        let projected = (0..self.dual.len()).map(|row| self.projected(row, self.gradient(row)));
        projected.fold(Extremes::default(), Extremes::with).range()
    }
}

impl Solver for Cd {
    fn step(&mut self) -> std::result::Result<Step, Status> {
        let (record, extremes) = self.pass();
        let looks_converged = extremes.range() <= self.tol;
        let range = if looks_converged { self.true_range() } else { extremes.range() };
        if looks_converged {
            self.state.active = self.dual.gram.all_rows();
            self.state.limits = UNLIMITED;
        } else {
            self.state.limits = extremes.limits();
        }
        self.state.range = Some(range);
        self.state.ending = if !record.gain.is_finite() {
            Some(Status::Diverged)
        } else if range <= self.tol {
            Some(Status::Converged)
        } else {
            (record.gain <= 0.0 && !looks_converged).then_some(Status::Stalled)
        };
        Ok(Step::Sweep(record))
    }

    fn ending(&self) -> Option<Status> {
        self.state.ending
    }

    fn stats(&self) -> StepStats {
        let CdState { alpha, w, bias, range, .. } = &self.state;
        let counts = self.dual.count_support(alpha);
        StepStats {
            objective: alpha.iter().sum::<f64>() - (vector::dot(w, w) + bias * bias) / 2.0,
            residual: *range,
            remaining: range.map(|range| range / self.tol),
            free: counts.free,
            bounded: counts.bounded,
            ..StepStats::default()
        }
    }

    fn state(&self) -> State {
        State::Cd(self.state.clone())
    }

    fn restore(&mut self, state: &State) -> bool {
        let State::Cd(state) = state else { return false };
        let fits = state.alpha.len() == self.dual.len()
            && state.w.len() == self.x.width()
            && state.active.iter().all(|&row| (row as usize) < self.dual.len());
        if fits {
            self.state = state.clone();
        }
        fits
    }

    fn solution(&self) -> Solution {
        Solution::Dual(DualSolution { dual: self.dual.clone(), alpha: self.state.alpha.as_slice().into(), state: None })
    }
}
