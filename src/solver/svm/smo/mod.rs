//! Two-level SMO. A step updates one pair within a block of rows. Between blocks, all rows catch up.
//!
//! `pair.rs` is the paper's algorithm, and on a problem of one block it is all that runs. This file holds the stopping
//! rule, m(α) − M(α) ≤ ε over all rows.

pub mod blocks;
mod gradient;
mod lines;
mod pair;
mod precision;
mod start;
pub mod state;
mod stored;
mod violators;

use std::sync::Arc;

use blocks::BlockPolicy;
use gradient::GradientUpdater;
use pair::BlockSolver;
use precision::PrecisionPolicy;
use state::{Block, SmoState};
use violators::Violators;

use super::leap::{Landing, Leaps, Takeoff};
use super::problem::{Constraint, DualProblem};
use super::solution::{DualSolution, Margins};
use super::warm_start;
use crate::data::Part;
use crate::error::Result;
use crate::kernel::{Gram, LazyGram};
use crate::numeric::Threads;
use crate::settings::Plan;
use crate::solver::contract::{Solution, Solver, Start, State};
use crate::solver::record::{Leap, LeapKind, Status, Step, StepStats};
use crate::system::cancel;

/// A hard margin narrower than this share of the data's radius counts as none.
const NARROWEST: f64 = 1e-5;

/// After more false convergences than this, the tolerance is taken to be beyond the arithmetic.
const MOST_FALSE_CONVERGENCES: u32 = 8;

pub struct Smo {
    dual: Arc<DualProblem>,
    tol: f64,
    /// The margin under which a hard-margin problem has no solution.
    narrowest: Option<f64>,
    blocks: BlockPolicy,
    precision: PrecisionPolicy,
    threads: Threads,
    state: SmoState,
    block_solver: BlockSolver,
    updater: GradientUpdater,
    violators: Violators,
    /// `None` for pair steps alone.
    leaps: Option<Leaps>,
}

impl Smo {
    pub fn new(train: &Part, plan: &Plan, c: f64, start: Start) -> Result<Self> {
        let threads = Threads::new(plan.threads);
        let blocks = BlockPolicy::suited_to(train, &plan.kernel_spec.kernel);
        let (gram, earlier) = match start {
            Start::OnPath(gram, earlier) => (gram.clone(), earlier),
            Start::Cold | Start::AmongOthers | Start::Warm(..) => {
                let gram = Gram::new(&plan.kernel_spec, &train.x, Some(blocks.size.min(train.len())), &threads)?;
                // Runs that were saved without leaps replay their steps, in which any far row ruled out the tiles.
                (if plan.leaps { gram } else { gram.untiled_if_any_row_is_far() }.into(), None)
            }
        };
        let dual = DualProblem::classifier(&plan.two_class(train), c, Constraint::Balanced, gram);
        let leaps = plan.leaps.then(|| Leaps::new(&dual, &train.x)).flatten();
        let precision = PrecisionPolicy::new(&dual, plan);
        let mut smo = match earlier.and_then(|earlier| start::along_path(&dual, earlier, &precision, &threads)) {
            Some(state) => Self::from_state(dual, state, plan, blocks, threads),
            None => {
                let alpha = warm_start::first_alpha(&dual, train, start);
                Self::from_alpha(dual, alpha, plan, blocks, threads)
            }
        };
        if matches!(start, Start::AmongOthers) && smo.state.one_block {
            smo.block_solver.lazy = LazyGram::new(&smo.dual.gram);
        }
        Ok(Self { leaps, ..smo })
    }

    /// `alpha` must be feasible.
    pub(super) fn from_alpha(
        dual: DualProblem,
        alpha: Vec<f64>,
        plan: &Plan,
        blocks: BlockPolicy,
        threads: Threads,
    ) -> Self {
        let state = start::from_alpha(&dual, alpha, dual.len() <= blocks.size, &threads);
        Self::from_state(dual, state, plan, blocks, threads)
    }

    fn from_state(dual: DualProblem, mut state: SmoState, plan: &Plan, blocks: BlockPolicy, threads: Threads) -> Self {
        let precision = PrecisionPolicy::new(&dual, plan);
        state.precision = precision.first(&state);
        let mut smo = Self {
            tol: plan.tol,
            narrowest: dual.is_hard().then(|| NARROWEST * dual.gram.radius(&threads)),
            dual: Arc::new(dual),
            blocks,
            precision,
            threads,
            state,
            block_solver: BlockSolver::default(),
            updater: GradientUpdater::new(plan.cache_share_mb(1) << 20),
            violators: Violators::default(),
            leaps: None,
        };
        smo.open_block();
        smo
    }

    fn block_is_finished(&self) -> bool {
        blocks::is_finished(&self.state, self.block_solver.violation())
            || self.proves_overlap()
            || !self.state.objective.is_finite()
    }

    /// Brings the active rows' gradient up to date.
    fn close_block(&mut self) {
        if self.state.one_block || self.proves_overlap() {
            let looked_converged = self.block_solver.violation() <= self.tol;
            let from_lines = self
                .block_solver
                .lazy
                .as_ref()
                .and_then(|lines| lines.sums(&self.dual.gram, &self.dual.terms(&self.state.alpha)));
            match from_lines {
                Some(sums) => self.state.renew(&self.dual, self.dual.gradient_from(sums)),
                None => self.state.recompute(&self.dual, &self.threads),
            }
            self.state.false_convergences += u32::from(looked_converged && self.measure_violation() > self.tol);
        } else if self.precision.needs_double(&self.state) {
            self.state.recompute(&self.dual, &self.threads);
        } else {
            self.updater.apply_block(&self.dual, &mut self.state, &self.threads);
        }
    }

    /// Applies the stopping rule, and chooses the next block. A run that has ended has one too, to go on from.
    fn open_block(&mut self) {
        let mut violation = self.measure_violation();
        if violation <= self.precision.goal(&self.state) && !self.state.one_block {
            violation = self.confirmed_violation();
        }
        self.state.violation = violation.max(0.0);
        let goal = self.precision.goal(&self.state);
        self.blocks.open_next(&self.dual, &mut self.state, &mut self.violators, goal);
        self.block_solver.load(&self.dual, &self.state);
        self.state.ending = self.judge(goal);
    }

    /// m(α) − M(α) over the active rows.
    fn measure_violation(&mut self) -> f64 {
        self.violators.measure(&self.dual, &self.state)
    }

    /// m(α) − M(α) over all rows, with the shrunk ones caught up and any drift in the gradient removed.
    fn confirmed_violation(&mut self) -> f64 {
        self.updater.unshrink(&self.dual, &mut self.state, &self.threads);
        let violation = self.measure_violation();
        if violation > self.precision.goal(&self.state)
            || self.precision.can_trust(violation, &self.dual, &self.state, &self.threads)
        {
            return violation;
        }
        self.state.recompute(&self.dual, &self.threads);
        let violation = self.measure_violation();
        self.state.false_convergences += u32::from(violation > self.tol);
        violation
    }

    fn judge(&self, goal: f64) -> Option<Status> {
        if !self.state.objective.is_finite() {
            Some(Status::Diverged)
        } else if self.state.violation <= goal {
            Some(Status::Converged)
        } else if self.state.false_convergences > MOST_FALSE_CONVERGENCES {
            Some(Status::Stalled)
        } else {
            self.proves_overlap().then_some(Status::NotSeparable)
        }
    }

    /// Every feasible α proves that no margin is wider than |w| / Σα.
    fn proves_overlap(&self) -> bool {
        let SmoState { alpha_sum, objective, .. } = self.state;
        let squared_norm = 2.0 * (alpha_sum - objective);
        self.narrowest.is_some_and(|narrowest| alpha_sum > 0.0 && squared_norm <= (narrowest * alpha_sum).powi(2))
    }
}

impl Smo {
    fn pair_step(&mut self) -> Option<Step> {
        let record = self.block_solver.step(&self.dual, &mut self.state, &self.threads)?;
        let is_finished = self.block_is_finished();
        if let Some(leaps) = &self.leaps {
            let SmoState { schedule, block, active, .. } = &mut self.state;
            schedule.count_step(block.rows.len());
            if is_finished {
                schedule.count_block(leaps.sizes, block.rows.len(), active.len());
            }
        }
        if is_finished {
            self.next_block(Self::close_block);
        }
        Some(Step::Pair(record))
    }

    /// Brings the gradient up to date by `close`, and opens a block. α has moved, so this cannot be given up.
    fn next_block(&mut self, close: impl FnOnce(&mut Self)) {
        cancel::past_any_deadline(|| {
            close(self);
            self.open_block();
        });
        if self.state.ending.is_some() {
            self.updater.clear();
        }
    }

    fn due_leap(&self) -> Option<(&Leaps, LeapKind)> {
        let state = &self.state;
        // A leap needs the free rows' gradient, which on a large problem is known only between blocks.
        let leaps = self.leaps.as_ref().filter(|_| state.one_block || state.block.steps == 0)?;
        Some((leaps, state.schedule.due(leaps.sizes, state.counts)?))
    }

    /// `None` if no leap is due, or it is dropped. An interrupted one changes nothing, and is due again.
    fn leap_if_due(&mut self) -> std::result::Result<Option<Leap>, Status> {
        let state = &self.state;
        let Some((leaps, kind)) = self.due_leap() else { return Ok(None) };
        let gradient = if state.one_block { &state.block.gradient } else { &state.gradient };
        let from = Takeoff {
            dual: &self.dual,
            alpha: &state.alpha,
            gradient,
            objective: state.objective,
            narrowest: self.narrowest,
        };
        let landing = cancel::interruptible(|| leaps.try_one(kind, &from, &self.threads)).ok_or(Status::Interrupted)?;
        let pair_steps = state.schedule.steps_since_leap();
        self.state.schedule.note_leap(kind, landing.is_some());
        let Some(landing) = landing else { return Ok(None) };
        let Landing { iterations, gain, .. } = landing;
        let moved = landing.rows.len() as u32;
        self.land(landing, kind);
        Ok(Some(Leap { kind, pair_steps, moved, iterations, gain }))
    }

    fn land(&mut self, landing: Landing, kind: LeapKind) {
        let state = &mut self.state;
        let before = state.objective;
        let alpha_at_start = landing.rows.iter().map(|&row| state.alpha[row as usize]).collect();
        landing.write_into(&mut state.alpha);
        state.objective += landing.gain;
        state.alpha_sum = state.alpha.iter().sum();
        state.counts = self.dual.count_support(&state.alpha);
        if kind == LeapKind::FreeRows {
            // To the gradient's update, the leap is a block of its own.
            state.block = Block { rows: landing.rows, alpha_at_start, ..Block::default() };
        }
        // The interior-point method moves shrunk rows too.
        if kind == LeapKind::InteriorPoint || self.precision.may_drown_in_rounding(state) {
            self.next_block(|smo| {
                smo.state.recompute(&smo.dual, &smo.threads);
                // A rise that a fresh gradient does not show was rounding error.
                smo.state.false_convergences += u32::from(smo.state.objective <= before);
            });
        } else {
            self.next_block(Self::close_block);
        }
    }
}

impl Solver for Smo {
    fn step(&mut self) -> std::result::Result<Step, Status> {
        if let Some(leap) = self.leap_if_due()? {
            return Ok(Step::Leap(leap));
        }
        self.pair_step().ok_or(Status::Stalled)
    }

    fn ending(&self) -> Option<Status> {
        self.state.ending
    }

    fn stats(&self) -> StepStats {
        let state = &self.state;
        let residual = if state.one_block {
            Some(self.block_solver.violation())
        } else {
            (state.block.steps == 0).then_some(state.violation)
        };
        StepStats {
            objective: state.objective,
            residual,
            remaining: residual.map(|residual| residual / self.tol),
            free: state.counts.free,
            bounded: state.counts.bounded,
            ..StepStats::default()
        }
    }

    fn primal(&self) -> Option<f64> {
        let state = &self.state;
        // On a large problem it takes a few passes over the rows, which a curve can do without after most blocks.
        let is_due = state.one_block
            || state.blocks_opened < 16
            || state.blocks_opened.is_multiple_of(4)
            || state.ending.is_some();
        // A shrunk row's slack is out of date, and so the primal is not known while there are any.
        if !is_due || !state.is_up_to_date() {
            return None;
        }
        let gradient = if state.one_block { &state.block.gradient } else { &state.gradient };
        Margins::new(&self.dual, &state.alpha, gradient).primal
    }

    fn leap_is_next(&self) -> bool {
        self.state.ending.is_none() && self.due_leap().is_some()
    }

    fn state(&self) -> State {
        State::Smo(self.state.clone())
    }

    fn restore(&mut self, state: &State) -> bool {
        let State::Smo(state) = state else { return false };
        if !state.fits(self.dual.len()) {
            return false;
        }
        if state.precision != self.state.precision {
            self.updater.clear();
        }
        self.state = state.clone();
        self.block_solver.load(&self.dual, state);
        true
    }

    fn release(&mut self) {
        self.updater.clear();
        self.violators = Violators::default();
        self.block_solver = BlockSolver::default();
        self.block_solver.load(&self.dual, &self.state);
    }

    fn solution(&self) -> Solution {
        let alpha = self.state.alpha.as_slice().into();
        Solution::Dual(DualSolution { dual: self.dual.clone(), alpha, state: Some(Arc::new(self.state.clone())) })
    }
}
