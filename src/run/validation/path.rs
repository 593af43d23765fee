//! The fits of one fold along a path of penalties, each started from the one before.

use std::sync::Arc;

use super::sharing::FoldRows;
use crate::data::{Inputs, Part, Problem};
use crate::error::Result;
use crate::kernel::Subset;
use crate::model::{Metrics, Scores};
use crate::numeric::Threads;
use crate::run::clock::Clock;
use crate::run::{Prepared, Run};
use crate::solver::svm::BlockPolicy;
use crate::solver::{Solution, Start, Status};

/// One fit, and how it does on the rows that were held from it.
pub struct Trial {
    pub status: Status,
    pub scores: Scores,
    pub metrics: Metrics,
    /// For Platt scaling of many classes: by how much each row's own class beats each other.
    pub leads: Scores,
    /// False if the threshold that was asked for cannot be met, so that there are no classes to judge.
    pub has_threshold: bool,
}

impl Trial {
    fn new(status: Status, scores: Scores, held: &Part) -> Self {
        Self {
            status,
            metrics: Metrics::new(&scores, held.truth()),
            scores,
            leads: Scores::default(),
            has_threshold: true,
        }
    }

    /// How the first fit that did not converge ended.
    pub fn failure_among(trials: &[Self]) -> Option<Status> {
        trials.iter().map(|trial| trial.status).find(|&status| status != Status::Converged)
    }

    /// Of a fit whose time ran out before it could begin.
    fn unstarted(held: &Part) -> Self {
        Self::new(Status::MaxSeconds, Scores::zeros(held.len(), 2), held)
    }
}

fn inputs_of(problem: &Problem) -> Inputs {
    Inputs { train: problem.train.dataset.clone(), test: None }
}

/// One run, whose penalty is changed for each fit.
pub fn by_warm_starts(path: &[Arc<Prepared>], held: &Part) -> Result<Vec<Trial>> {
    let mut run = Run::of_prepared(inputs_of(&path[0].problem), path[0].clone(), false)?;
    let try_one = |prepared: &Arc<Prepared>| {
        run.change_setup(prepared.setup.clone())?;
        let status = run.finish();
        let threads = run.threads();
        let model = run.step_view().scorer(&threads).0;
        let mut trial = Trial::new(status, model.score(&held.x, &threads)?, held);
        if prepared.wants_platt() {
            trial.leads = model.leads_of(&held.class, &held.x, &threads)?;
        }
        Ok(trial)
    };
    path.iter().map(try_one).collect()
}

/// The fits share one kernel matrix, and each starts from the gradient that the last one left.
pub fn by_smo(path: &[Arc<Prepared>], rows: &FoldRows, held: &Part) -> Result<Vec<Trial>> {
    let Prepared { problem, plan, .. } = &*path[0];
    let threads = Threads::new(plan.threads);
    let block_size = BlockPolicy::suited_to(&problem.train, &plan.kernel_spec.kernel).size;
    let subsets = [
        Subset { x: &problem.train.x, places: Some(&rows.train) },
        Subset { x: &held.x, places: rows.held.as_deref() },
    ];
    let split = || rows.shared.split(&plan.kernel_spec, block_size, subsets, &threads);
    let Some((gram, held_rows)) = Clock::default().time(plan.max_seconds, split).transpose()? else {
        return Ok(path.iter().map(|_| Trial::unstarted(held)).collect());
    };
    let gram = Arc::new(gram);
    let mut earlier = None;
    let try_one = |prepared: &Arc<Prepared>| {
        let start = Start::OnPath(&gram, earlier.as_ref());
        let mut run = Run::starting(inputs_of(problem), prepared.clone(), start, false)?;
        let status = run.finish();
        // Only a solver that ran out of time before it was built has no α.
        let Solution::Dual(solution) = run.solver.solution() else { return Ok(Trial::unstarted(held)) };
        let scores = Scores::of_two(solution.scores_of(&held_rows, &threads));
        earlier = Some(solution);
        Ok(Trial::new(status, scores, held))
    };
    path.iter().map(try_one).collect()
}
