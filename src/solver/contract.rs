//! What every solver offers the run that drives it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::logistic::softmax::SoftmaxWeights;
use super::logistic::state::LogisticState;
use super::logistic::weights::Weights;
use super::pairs::fits::{PairFits, RowSupport};
use super::record::{Status, Step, StepStats};

use super::svm::cd::state::CdState;
use super::svm::smo::state::SmoState;
use super::svm::solution::DualSolution;
use crate::data::Problem;
use crate::kernel::Gram;

pub trait Solver: Send {
    /// Takes one step, or says why none can be taken and changes nothing. A step that runs out of time changes nothing
    /// either.
    fn step(&mut self) -> Result<Step, Status>;

    /// How the run has ended, if it has.
    fn ending(&self) -> Option<Status>;

    /// The figures that are known without further work.
    fn stats(&self) -> StepStats;

    /// The primal objective, where one pass over the rows gives it.
    fn primal(&self) -> Option<f64> {
        None
    }

    /// Logistic regression's (w, b), for the features as given.
    fn theta(&self) -> Option<Vec<f64>> {
        None
    }

    /// Whether the next step tries a leap, and so may take long.
    fn leap_is_next(&self) -> bool {
        false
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
    Logistic(LogisticState),
    Smo(SmoState),
    Cd(CdState),
    Pairs(PairFits),
    #[serde(skip)]
    Unbuilt,
}

#[derive(Clone)]
pub enum Solution {
    Weights(Weights),
    Softmax(SoftmaxWeights),
    Dual(DualSolution),

    Pairs(PairFits, Arc<[RowSupport]>),
    /// Of a solver that was never built: every score is 0.
    Zero,
}

/// Where a new solver begins.
#[derive(Clone, Copy)]
pub enum Start<'a> {
    /// From `w = 0` or `α = 0`.
    Cold,
    /// The same, while other fits keep the cores busy. It spares work, and changes no number.
    AmongOthers,
    /// From the solution to another problem or plan, made feasible.
    Warm(&'a Solution, &'a Problem),
    /// For SMO in a cross-validation: with the kernel matrix made, and after any fit on it at another C.
    OnPath(&'a Arc<Gram>, Option<&'a DualSolution>),
}

impl State {
    /// Roughly the memory it takes up.
    pub fn bytes(&self) -> usize {
        256 + match self {
            Self::Logistic(state) => state.bytes(),
            Self::Smo(state) => state.bytes(),
            Self::Cd(state) => state.bytes(),
            Self::Pairs(fits) => fits.bytes(),
            Self::Unbuilt => 0,
        }
    }
}
