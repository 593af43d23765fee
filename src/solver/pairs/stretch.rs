//! Fitting one pair of classes, a stretch of steps at a time.

use std::sync::Arc;

use super::fits::PairFit;
use crate::data::{ClassPair, Part, Problem};
use crate::numeric::Threads;
use crate::settings::{Plan, SvmMethod, SvmParams};
use crate::solver::contract::{Solution, Solver, Start};
use crate::solver::record::Status;
use crate::solver::svm;
use crate::system::cancel;

/// A stretch is so many steps, divided by the pair's rows: a second or two of SMO, or of coordinate descent's passes.
const SMO_STRETCH: u64 = 200_000_000;
const CD_STRETCH: u64 = 20_000_000;

/// What all the pairs have in common. A pair is known by its place in `pairs`.
pub struct Task {
    pub problem: Arc<Problem>,
    /// With the cache that each pair may have.
    pub plan: Plan,
    pub params: SvmParams,
    pub pairs: Vec<ClassPair>,
}

pub struct PairSolver {
    pub place: usize,
    pub steps: u64,
    train: Part,
    solver: Box<dyn Solver>,
}

impl Task {
    /// A pair's solver, where its fit stands.
    fn solver_of(&self, place: usize, so_far: Option<&PairFit>) -> Option<PairSolver> {
        let pair = self.pairs[place];
        let train = self.problem.train.of_pair(pair);
        let mut solver = svm::build(&train, &self.plan.of_pair(pair), self.params, Start::AmongOthers).ok()?;
        let so_far = so_far.and_then(|fit| Some((fit.steps, fit.state.as_ref()?)));
        let steps = so_far.filter(|(_, state)| solver.restore(state)).map_or(0, |(steps, _)| steps);
        Some(PairSolver { place, steps, train, solver })
    }

    /// Takes a pair's next stretch of steps. Its solver comes back too, if it has more to do.
    pub fn advance(
        &self,
        place: usize,
        so_far: Option<&PairFit>,
        at_work: Option<PairSolver>,
    ) -> (PairFit, Option<PairSolver>) {
        let failed = (PairFit { ending: Some(Status::Diverged), ..PairFit::default() }, None);
        let Some(mut own) = at_work.or_else(|| self.solver_of(place, so_far)) else { return failed };
        let work = match self.params.method {
            SvmMethod::Smo => SMO_STRETCH,
            SvmMethod::Cd => CD_STRETCH,
        };
        let last_step = (own.steps + work.div_ceil(own.train.len() as u64)).min(self.plan.max_steps);
        let mut ending = own.solver.ending();
        while ending.is_none() && own.steps < last_step {
            cancel::check();
            match own.solver.step() {
                Ok(_) => own.steps += 1,
                // The next check gives the stretch up.
                Err(Status::Interrupted) => continue,
                Err(status) => ending = Some(status),
            }
            ending = own.solver.ending().or(ending);
        }
        let Solution::Dual(duals) = own.solver.solution() else { return failed };
        let indices = self.problem.train.indices_in(self.pairs[place]);
        let figures = PairFit::of(&duals, &own.train, &indices, &Threads::new(self.plan.threads));
        let fit = PairFit {
            steps: own.steps,
            ending,
            state: ending.is_none().then(|| own.solver.state()),
            margin: figures.margin.filter(|_| ending != Some(Status::NotSeparable)),
            ..figures
        };
        let goes_on = fit.status(self.plan.max_steps).is_none();
        (fit, goes_on.then_some(own))
    }
}
