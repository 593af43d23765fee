//! Solvers. Each takes one step at a time, and knows nothing of clocks or output.

pub mod logistic;
mod record;
pub mod svm;
#[cfg(test)]
mod tests;
mod unbuilt;

pub use record::{Descent, PairStep, Reading, Status, Step, Sweep};
use serde::{Deserialize, Serialize};
pub use unbuilt::Unbuilt;

use crate::data::Problem;
use crate::error::Result;
use crate::settings::{Optimizer, Plan};

pub trait Solver: Send {
    /// Takes one step, or says why none can be taken and changes nothing. A step that runs out of time changes nothing
    /// either.
    fn step(&mut self) -> std::result::Result<Step, Status>;

    /// How the run has ended, if it has.
    fn ending(&self) -> Option<Status>;

    /// The figures that are known without further work.
    fn reading(&self) -> Reading;

    /// The primal objective, where one pass over the rows gives it.
    fn primal(&self) -> Option<f64> {
        None
    }

    /// Everything that decides the steps to come.
    fn state(&self) -> State;

    /// Returns to a state of this problem and plan. Says whether it was one.
    fn restore(&mut self, state: &State) -> bool;

    /// A copy of the current solution, to be looked at without changing the run.
    fn solution(&self) -> Solution;

    /// Gives back the memory that only makes further steps faster.
    fn release(&mut self) {}
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Logistic(logistic::State),
    Smo(svm::SmoState),
    Cd(svm::CdState),
    #[serde(skip)]
    Unbuilt,
}

#[derive(Clone)]
pub enum Solution {
    Weights(logistic::Weights),
    Duals(svm::Duals),
    /// Of a solver that was never built: every score is 0.
    Zero,
}

/// Where a new solver begins.
#[derive(Clone, Copy)]
pub enum Start<'a> {
    /// From `w = 0` or `α = 0`.
    Cold,
    /// From the solution to another problem or plan, made feasible.
    Warm(&'a Solution, &'a Problem),
}

impl State {
    /// Roughly the memory it takes up.
    pub fn bytes(&self) -> usize {
        256 + match self {
            Self::Logistic(state) => state.bytes(),
            Self::Smo(state) => state.bytes(),
            Self::Cd(state) => state.bytes(),
            Self::Unbuilt => 0,
        }
    }
}

pub fn build(problem: &Problem, plan: &Plan, start: Start) -> Result<Box<dyn Solver>> {
    Ok(match plan.optimizer {
        Optimizer::Gd | Optimizer::Newton | Optimizer::Lbfgs => {
            Box::new(logistic::Logistic::new(problem, plan, start)?)
        }
        Optimizer::Smo => Box::new(svm::Smo::new(problem, plan, start)?),
        Optimizer::Cd => Box::new(svm::Cd::new(problem, plan, start)?),
    })
}
