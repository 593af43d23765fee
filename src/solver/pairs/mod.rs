//! One against one: an SVM for each pair of classes, on those rows alone.
//!
//! A step fits the next pair, from α = 0. One that takes long is fitted a stretch at a time, so that it can be paused
//! and saved. Later pairs are fitted ahead on other threads, but each is taken up at its own step, and so the steps are
//! the same for any number of threads.

pub(super) mod fits;
mod stretch;

use std::sync::{Arc, Mutex, PoisonError};

pub use fits::{PairFit, PairFits, PairVector, RowSupport};
use stretch::{PairSolver, Task};

use super::contract::{Solution, Solver, State};
use super::record::{ClassPairStep, Status, Step, StepStats};
use super::svm::{LEAP_BYTES, ONE_BLOCK, SupportCounts};
use crate::data::{ClassPair, Problem};
use crate::error::Result;
use crate::kernel::Gram;
use crate::numeric::Threads;
use crate::settings::{Plan, SvmParams};
use crate::system::cancel;

/// Small pairs are fitted so many to a thread at a time, so that the threads seldom wait for each other.
const SMALL_PAIRS_AHEAD: usize = 12;

pub struct OneAgainstOne {
    task: Task,
    at_once: usize,
    /// How many pairs are fitted in one go.
    ahead: usize,
    fits: PairFits,
    totals: Totals,
    /// Each pair's first stretch, where it is known. With these, going back and forth fits nothing again.
    first_stretches: Vec<Option<Arc<PairFit>>>,
    /// The solvers of unfinished pairs, which have their kernel values at hand.
    at_work: Vec<PairSolver>,
}

/// What follows from the fits.
#[derive(Default)]
struct Totals {
    /// The first pair that has steps to take.
    next: Option<usize>,
    ended: u32,
    dual: f64,
    violation: Option<f64>,
    rows: Vec<RowSupport>,
    counts: SupportCounts,
}

impl Totals {
    fn add(&mut self, fit: &PairFit, max_steps: u64) {
        self.ended += u32::from(fit.status(max_steps).is_some());
        self.dual += fit.dual;
        self.violation = Some(self.violation.map_or(fit.violation, |most| most.max(fit.violation)));
        for vector in &fit.support {
            let row = &mut self.rows[vector.index as usize];
            let before = std::mem::replace(row, row.with(vector));
            self.counts.note_move(before.status, row.status);
        }
    }
}

impl OneAgainstOne {
    pub fn new(problem: &Arc<Problem>, plan: &Plan, params: SvmParams) -> Result<Self> {
        let train = &problem.train;
        // A kernel that cannot be computed is refused now, since a step can only end the run.
        Gram::new(&plan.kernel_spec, &train.x, None, &Threads::new(plan.threads))?;
        let mut counts = train.counts();
        counts.sort_unstable();
        let most_rows: usize = counts.iter().rev().take(2).sum();
        let at_once = plan.fits_at_once(most_rows, train.x.bytes() / train.len() * most_rows, LEAP_BYTES);
        let pairs: Vec<ClassPair> = problem.classes.pairs().collect();
        let mut solver = Self {
            at_once,
            ahead: if most_rows <= ONE_BLOCK { SMALL_PAIRS_AHEAD * at_once } else { at_once },
            fits: PairFits(vec![None; pairs.len()]),
            totals: Totals::default(),
            first_stretches: vec![None; pairs.len()],
            at_work: Vec::new(),
            task: Task {
                problem: problem.clone(),
                plan: Plan { cache_mb: plan.cache_share_mb(at_once), ..plan.clone() },
                params,
                pairs,
            },
        };
        solver.add_up();
        Ok(solver)
    }

    fn next_from(&self, first: usize) -> Option<usize> {
        let has_steps = |&place: &usize| {
            self.fits.0[place].as_ref().is_none_or(|fit| fit.status(self.task.plan.max_steps).is_none())
        };
        (first..self.task.pairs.len()).find(has_steps)
    }

    fn add_up(&mut self) {
        let rows = vec![RowSupport::NONE; self.task.problem.train.len()];
        self.totals = Totals { next: self.next_from(0), rows, ..Totals::default() };
        self.fits.begun().for_each(|fit| self.totals.add(fit, self.task.plan.max_steps));
    }

    /// Works out the first stretch of this pair, and of the next few.
    fn fit_ahead(&mut self, first: usize) {
        let unknown = (first..self.task.pairs.len())
            .filter(|&place| self.fits.0[place].is_none() && self.first_stretches[place].is_none());
        let queue = Mutex::new(unknown.take(self.ahead).collect::<Vec<_>>().into_iter());
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        let task = &self.task;
        let work = |_| {
            // A solver holds its kernel values, so a thread keeps no more than its last.
            let mut kept = None;
            let mut done = Vec::new();
            while let Some(place) = next() {
                drop(kept.take());
                let (fit, solver) = task.advance(place, None, None);
                done.push((place, fit));
                kept = solver;
            }
            (done, kept)
        };
        let outcomes = Threads::new(self.task.plan.threads).map(0..self.at_once, work);
        for (done, kept) in outcomes {
            done.into_iter().for_each(|(place, fit)| self.first_stretches[place] = Some(fit.into()));
            self.at_work.extend(kept);
        }
    }

    /// The pair's fit after its next stretch.
    fn next_fit(&mut self, place: usize) -> Option<Arc<PairFit>> {
        let Some(steps) = self.fits.0[place].as_ref().map(|fit| fit.steps) else {
            if self.first_stretches[place].is_none() {
                self.at_work.clear();
                self.fit_ahead(place);
            }
            return self.first_stretches[place].clone();
        };
        let own = self.at_work.extract_if(.., |own| (own.place, own.steps) == (place, steps)).next();
        // Room for a new solver is made by giving up the one that is needed last.
        self.at_work.sort_by_key(|own| own.place);
        self.at_work.truncate(self.at_once - 1);
        let (fit, own) = self.task.advance(place, self.fits.0[place].as_deref(), own);
        self.at_work.extend(own);
        Some(fit.into())
    }
}

impl Solver for OneAgainstOne {
    fn step(&mut self) -> std::result::Result<Step, Status> {
        let place = self.totals.next.ok_or(Status::Stalled)?;
        let fit = cancel::interruptible(|| self.next_fit(place)).flatten().ok_or(Status::Interrupted)?;
        let before = self.fits.0[place].replace(fit.clone());
        if before.is_some() {
            self.add_up();
        } else {
            self.totals.add(&fit, self.task.plan.max_steps);
            self.totals.next = self.next_from(place);
        }
        Ok(Step::ClassPair(ClassPairStep {
            classes: self.task.pairs[place].map(|class| class.index() as u32),
            steps: fit.steps,
            status: fit.status(self.task.plan.max_steps),
            gain: fit.dual - before.map_or(0.0, |before| before.dual),
        }))
    }

    /// `converged` only if every pair has.
    fn ending(&self) -> Option<Status> {
        let mut statuses = self.fits.begun().filter_map(|fit| fit.status(self.task.plan.max_steps));
        self.totals
            .next
            .is_none()
            .then(|| statuses.find(|&status| status != Status::Converged).unwrap_or(Status::Converged))
    }

    fn stats(&self) -> StepStats {
        let Totals { ended, dual, violation, counts, .. } = self.totals;
        StepStats {
            objective: dual,
            residual: violation,
            remaining: violation.map(|violation| violation / self.task.plan.tol),
            free: counts.free,
            bounded: counts.bounded,
            pairs: ended,
            ..StepStats::default()
        }
    }

    fn state(&self) -> State {
        State::Pairs(self.fits.clone())
    }

    fn restore(&mut self, state: &State) -> bool {
        let State::Pairs(fits) = state else { return false };
        let train = &self.task.problem.train;
        let belongs = |(fit, pair): (&Option<Arc<PairFit>>, &ClassPair)| {
            let Some(fit) = fit else { return true };
            let is_of_pair = |index: u32| train.class.get(index as usize).is_some_and(|class| pair.contains(class));
            fit.support.iter().all(|vector| is_of_pair(vector.index))
                && fit.w.as_ref().is_none_or(|w| w.len() == self.task.problem.preparation.width())
        };
        let is_sound = fits.0.len() == self.task.pairs.len() && fits.0.iter().zip(&self.task.pairs).all(belongs);
        if is_sound {
            self.fits = fits.clone();
            self.add_up();
        }
        is_sound
    }

    fn solution(&self) -> Solution {
        Solution::Pairs(self.fits.clone(), self.totals.rows.as_slice().into())
    }

    fn release(&mut self) {
        self.at_work.clear();
    }
}
