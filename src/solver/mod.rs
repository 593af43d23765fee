//! Solvers. Each takes one step at a time, and knows nothing of clocks or output.

mod contract;
pub mod logistic;
mod record;
pub mod svm;
#[cfg(test)]
mod tests;
mod unbuilt;

pub use contract::{Solution, Solver, Start, State};
pub use record::{Descent, PairStep, Status, Step, StepStats};
pub use unbuilt::Unbuilt;

use crate::data::Problem;
use crate::error::Result;
use crate::settings::{Optimizer, Plan};

pub fn build(problem: &Problem, plan: &Plan, start: Start) -> Result<Box<dyn Solver>> {
    Ok(match plan.optimizer {
        Optimizer::Gd | Optimizer::Newton | Optimizer::Lbfgs => {
            Box::new(logistic::Logistic::new(problem, plan, start)?)
        }
        Optimizer::Smo => Box::new(svm::smo::Smo::new(problem, plan, start)?),
        Optimizer::Cd => Box::new(svm::cd::Cd::new(problem, plan, start)?),
    })
}
