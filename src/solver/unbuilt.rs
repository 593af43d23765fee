//! What stands in for a solver whose set-up ran out of time: the start, `w = 0` or `α = 0`, and no step from it.

use super::contract::{Solution, Solver, State};
use super::record::{Status, Step, StepStats};
use crate::data::Problem;
use crate::settings::{ModelKind, Plan};

pub struct Unbuilt(StepStats);

impl Unbuilt {
    pub fn new(problem: &Problem, plan: &Plan) -> Self {
        let train = &problem.train;
        let total_weight: f64 = plan.two_class(train).weights.iter().sum();
        let loss = (plan.class_count() as f64).ln();
        Self(match plan.model() {
            ModelKind::Logistic => StepStats {
                objective: total_weight * loss,
                nll: Some(train.total_weight() * loss),
                ..StepStats::default()
            },
            ModelKind::Svm => StepStats::default(),
        })
    }
}

impl Solver for Unbuilt {
    fn step(&mut self) -> Result<Step, Status> {
        Err(Status::MaxSeconds)
    }

    fn ending(&self) -> Option<Status> {
        Some(Status::MaxSeconds)
    }

    fn stats(&self) -> StepStats {
        self.0
    }

    fn state(&self) -> State {
        State::Unbuilt
    }

    fn restore(&mut self, state: &State) -> bool {
        *state == State::Unbuilt
    }

    fn solution(&self) -> Solution {
        Solution::Zero
    }
}
