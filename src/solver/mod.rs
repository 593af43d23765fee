//! Solvers. Each takes one step at a time, and knows nothing of clocks or output.

mod contract;
pub mod logistic;
pub mod pairs;
mod record;
pub mod svm;
#[cfg(test)]
mod tests;
mod unbuilt;

pub use contract::{Solution, Solver, Start, State};
pub use record::{ClassPairStep, Descent, Leap, LeapKind, PairStep, Status, Step, StepStats, Sweep};
pub use unbuilt::Unbuilt;

use std::sync::Arc;

use crate::data::Problem;
use crate::error::Result;
use crate::settings::{Estimator, Plan};

pub fn build(problem: &Arc<Problem>, plan: &Plan, start: Start) -> Result<Box<dyn Solver>> {
    match plan.estimator {
        Estimator::Logistic(params) => logistic::build(problem, plan, params, start),
        Estimator::Svm(params) if plan.is_one_against_one() => {
            Ok(Box::new(pairs::OneAgainstOne::new(problem, plan, params)?))
        }
        Estimator::Svm(params) => svm::build(&problem.train, plan, params, start),
    }
}
