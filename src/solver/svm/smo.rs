//! Two-level SMO. A step updates one pair within a block; between blocks, all rows catch up.

use std::sync::Arc;

use super::block::Workspace;
use super::dual::Dual;
use super::duals::{Duals, Margins};
use super::gradient::Updater;
use super::standing::Standing;
use super::state::{Block, ONE_BLOCK, SmoState};
use crate::data::Problem;
use crate::error::Result;
use crate::numeric::{Threads, vector};
use crate::settings::Plan;
use crate::solver::{Reading, Solution, Solver, Start, State, Status, Step};
use crate::system::cancel;

/// A hard margin narrower than this share of the data's radius counts as none.
const NARROWEST: f64 = 1e-5;

const SINGLE_ROUNDING: f64 = f32::EPSILON as f64 / 2.0;

/// How many rows' F is found again in double precision before a single-precision run is called converged.
const SAMPLED_ROWS: usize = 127;

pub struct Smo {
    dual: Arc<Dual>,
    tol: f64,
    block_size: usize,
    shrinking: bool,
    /// The margin under which a hard-margin problem has no solution.
    narrowest: Option<f64>,
    /// The size of the rounding error in one kernel value, in units of the precision's ε.
    kernel_error: f64,
    threads: Threads,
    state: SmoState,
    workspace: Workspace,
    updater: Updater,
    standing: Standing,
}

impl Smo {
    pub fn new(problem: &Problem, plan: &Plan, start: Start) -> Result<Self> {
        let block_size = match problem.train.len() {
            0..=ONE_BLOCK => ONE_BLOCK,
            rows if rows < 40_000 => 512,
            rows if rows < 70_000 => 1024,
            _ => 2048,
        };
        // Shrinking empties the cache, which for wide rows that all fit in it costs more than it saves.
        let is_wide = problem.train.x.matrix().is_some_and(|matrix| matrix.stored() >= 100 * matrix.rows())
            && plan.kernel_spec.kernel != crate::kernel::Kernel::Linear;
        Self::tuned(problem, plan, start, block_size, !is_wide || problem.train.len() > 16_000)
    }

    /// With the choices that affect the route to the optimum, but not the optimum.
    pub fn tuned(problem: &Problem, plan: &Plan, start: Start, block_size: usize, shrinking: bool) -> Result<Self> {
        let threads = Threads::new(plan.threads);
        let dual = Arc::new(Dual::new(problem, plan, Some(block_size.min(problem.train.len())), &threads)?);
        let largest = dual.embedded.diagonal.iter().fold(0.0, |most: f64, value| most.max(value.abs()));
        let state = SmoState {
            alpha: dual.first_alpha(problem, start),
            implied: Vec::new(),
            block: Block::default(),
            one_block: dual.len() <= block_size,
            active: dual.all_rows().into(),
            shrunk: Vec::new(),
            dual: 0.0,
            alpha_sum: 0.0,
            counts: [0; 2],
            violation: 0.0,
            blocks: 0,
            single: false,
            false_dawns: 0,
            ending: None,
        };
        let mut smo = Self {
            tol: plan.tol,
            block_size,
            shrinking,
            narrowest: dual.is_hard().then(|| NARROWEST * dual.radius(&threads)),
            kernel_error: if dual.is_definite() { largest } else { largest.max(1.0) }
                * dual.fitted.error_growth(&dual.embedded),
            updater: Updater::new(plan.cache_share_mb(1) << 20),
            workspace: Workspace::default(),
            standing: Standing::default(),
            threads,
            dual,
            state,
        };
        smo.recompute();
        if smo.state.dual < 0.0 {
            // Carried over to another kernel, α can be worse than none. This multiple of it is the best one.
            let factor = smo.state.alpha_sum / (2.0 * (smo.state.alpha_sum - smo.state.dual));
            smo.state.alpha.iter_mut().for_each(|alpha| *alpha *= factor);
            smo.recompute();
        }
        smo.state.single = !smo.state.one_block && largest < 1e6 && smo.dual.fitted.suits_single(&smo.dual.embedded);
        smo.state.single &= smo.single_is_safe();
        smo.state.ending = smo.next_block();
        Ok(smo)
    }

    /// Derives F and the running figures from α alone, in double precision.
    fn recompute(&mut self) {
        let (dual, state) = (&*self.dual, &mut self.state);
        state.implied = dual.implied(&state.alpha, &self.threads);
        (state.active, state.shrunk, state.single) = (dual.all_rows().into(), Vec::new(), false);
        state.dual = dual.value(&state.alpha, &state.implied);
        (state.alpha_sum, state.counts) = (state.alpha.iter().sum(), dual.count_kinds(&state.alpha));
    }

    /// An estimate of the error in F, were kernel values rounded to `epsilon`.
    fn drift(&self, epsilon: f64) -> f64 {
        4.0 * epsilon * vector::norm(&self.state.alpha) * self.kernel_error
    }

    fn single_is_safe(&self) -> bool {
        self.drift(SINGLE_ROUNDING) <= self.tol / 2.0 && self.tol >= 1e-5
    }

    /// The violation at which to stop: short of the tolerance by what single precision may hide.
    fn goal(&self) -> f64 {
        if self.state.single { 0.7 * self.tol } else { self.tol }
    }

    /// Every feasible α proves that no margin is wider than |w| / Σα.
    fn proves_overlap(&self) -> bool {
        let SmoState { alpha_sum, dual, .. } = self.state;
        self.narrowest
            .is_some_and(|narrowest| alpha_sum > 0.0 && 2.0 * (alpha_sum - dual) <= (narrowest * alpha_sum).powi(2))
    }

    /// Brings F up to date at the end of a block, and opens the next one unless the run is over.
    fn end_block(&mut self) -> Option<Status> {
        let looked_converged = self.workspace.violation() <= self.tol;
        if self.state.one_block || self.proves_overlap() {
            self.recompute();
            self.state.false_dawns += u32::from(looked_converged && self.measure() > self.tol);
        } else if self.state.single && !self.single_is_safe() {
            self.recompute();
        } else {
            self.updater.apply_block(&self.dual, &mut self.state, &self.threads);
        }
        self.next_block()
    }

    fn next_block(&mut self) -> Option<Status> {
        let dual = self.dual.clone();
        let mut violation = self.measure();
        if violation <= self.goal() && !self.state.one_block {
            violation = self.check_all_rows();
        }
        let (goal, state) = (self.goal(), &mut self.state);
        state.violation = violation.max(0.0);
        if self.shrinking
            && !state.one_block
            && state.violation > goal
            && state.blocks % 2 == 1
            && state.active.len() > 2 * self.block_size
        {
            state.shrink(&mut self.standing);
        }
        let target = if state.one_block { self.tol } else { (state.violation / 8.0).max(goal / 2.0) };
        state.open_block(state.next_rows(&dual, &mut self.standing, self.block_size), target);
        self.workspace.load(&dual, state);
        if !state.dual.is_finite() {
            Some(Status::Diverged)
        } else if state.violation <= goal {
            Some(Status::Converged)
        } else if state.false_dawns > 8 {
            Some(Status::Stalled)
        } else {
            self.proves_overlap().then_some(Status::NotSeparable)
        }
    }

    /// Before the run is called converged, shrunk rows catch up and any drift in F is removed.
    fn check_all_rows(&mut self) -> f64 {
        self.updater.unshrink(&self.dual, &mut self.state, &self.threads);
        let violation = self.measure();
        if violation > self.goal() || self.is_accurate_within(self.tol - violation) {
            return violation;
        }
        self.recompute();
        let violation = self.measure();
        self.state.false_dawns += u32::from(violation > self.tol);
        violation
    }

    /// Takes the active rows' standing, and returns their KKT violation.
    fn measure(&mut self) -> f64 {
        self.standing.measure(&self.dual, &self.state);
        self.standing.violation()
    }

    /// Whether the error in F is surely too small to raise the violation by `slack`.
    fn is_accurate_within(&self, slack: f64) -> bool {
        let (dual, state) = (&*self.dual, &self.state);
        if !state.single {
            return self.drift(f64::EPSILON) * (state.blocks as f64).sqrt() <= self.tol / 4.0;
        }
        // Where rows are alike their errors add up, past any estimate. So they are measured on a sample.
        let longest = (0..dual.len()).max_by(|&a, &b| dual.embedded.diagonal[a].total_cmp(&dual.embedded.diagonal[b]));
        let spread = (0..SAMPLED_ROWS).map(|place| place * dual.len() / SAMPLED_ROWS);
        let rows: Vec<u32> = spread.chain(longest).map(|row| row as u32).collect();
        let sums = dual.fitted.sums(&dual.embedded, &dual.terms(&state.alpha), &dual.embedded, &rows, &self.threads);
        let error = |(&row, sum): (&u32, f64)| (dual.y[row as usize] - sum - state.implied[row as usize]).abs();
        // A violation takes two rows, and those not sampled are allowed half as much again as the worst error seen.
        rows.iter().zip(sums).map(error).all(|error| 3.0 * error <= slack)
    }

    fn block_is_done(&self) -> bool {
        let Block { target, steps, rows, .. } = &self.state.block;
        // A block that converges slowly is better left for one with fresh violators.
        self.workspace.violation() <= *target
            || !self.state.one_block && *steps >= 8 * rows.len() as u64
            || self.proves_overlap()
    }
}

impl Solver for Smo {
    fn step(&mut self) -> std::result::Result<Step, Status> {
        let record = self.workspace.step(&self.dual, &mut self.state, &self.threads).ok_or(Status::Stalled)?;
        if self.block_is_done() || !self.state.dual.is_finite() {
            // The pair has moved already, and a report would need the same sums.
            self.state.ending = cancel::past_any_deadline(|| self.end_block());
            if self.state.ending.is_some() {
                self.updater.clear();
            }
        }
        Ok(Step::Pair(record))
    }

    fn ending(&self) -> Option<Status> {
        self.state.ending
    }

    fn reading(&self) -> Reading {
        let state = &self.state;
        let residual = if state.one_block {
            Some(self.workspace.violation())
        } else {
            (state.block.steps == 0).then_some(state.violation)
        };
        let [free, bounded] = state.counts;
        Reading {
            objective: state.dual,
            residual,
            remaining: residual.map(|residual| residual / self.tol),
            free,
            bounded,
            ..Reading::default()
        }
    }

    fn primal(&self) -> Option<f64> {
        let state = &self.state;
        // A shrunk row's slack is out of date, and so the primal is not known while there are any.
        let implied = if state.one_block { &state.block.implied } else { &state.implied };
        // On a large problem it takes a few passes over the rows, which a curve can do without after most blocks.
        let is_due = state.one_block || state.blocks < 16 || state.blocks.is_multiple_of(4) || state.ending.is_some();
        (is_due && state.is_up_to_date()).then(|| Margins::new(&self.dual, &state.alpha, implied).primal)?
    }

    fn state(&self) -> State {
        State::Smo(self.state.clone())
    }

    fn restore(&mut self, state: &State) -> bool {
        let State::Smo(state) = state else { return false };
        let fits = state.fits(self.dual.len());
        if fits {
            if state.single != self.state.single {
                self.updater.clear();
            }
            self.state = state.clone();
            self.workspace.load(&self.dual, state);
        }
        fits
    }

    fn release(&mut self) {
        self.updater.clear();
        (self.workspace, self.standing) = Default::default();
        self.workspace.load(&self.dual, &self.state);
    }

    fn solution(&self) -> Solution {
        let alpha = self.state.alpha.as_slice().into();
        Solution::Duals(Duals { dual: self.dual.clone(), alpha, state: Some(Arc::new(self.state.clone())) })
    }
}
