//! Solvers. Each takes one step at a time, and knows nothing of clocks or output.

mod contract;
pub mod logistic;
mod record;
pub mod svm;
#[cfg(test)]
mod tests;
mod unbuilt;

pub use contract::{Solution, Solver, Start, State};
pub use record::{Descent, Leap, LeapKind, PairStep, Status, Step, StepStats, Sweep};
pub use unbuilt::Unbuilt;

use crate::data::Problem;
use crate::error::Result;
use crate::settings::{Estimator, Plan, SvmMethod, SvmParams};

pub fn build(problem: &Problem, plan: &Plan, start: Start) -> Result<Box<dyn Solver>> {
    Ok(match plan.estimator {
        Estimator::Logistic(params) => Box::new(logistic::Logistic::new(problem, plan, params, start)?),
        Estimator::Svm(SvmParams { method: SvmMethod::Smo, c }) => {
            Box::new(svm::smo::Smo::new(problem, plan, c, start)?)
        }
        Estimator::Svm(SvmParams { method: SvmMethod::Cd, c }) => Box::new(svm::cd::Cd::new(problem, plan, c, start)?),
    })
}
