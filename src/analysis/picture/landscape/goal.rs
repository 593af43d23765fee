//! Where a logistic run is heading, so that the landscape can hold the whole way from the first step.

use std::sync::Arc;

use ndarray::Array1;

use crate::data::Inputs;
use crate::run::{Prepared, Run};
use crate::settings::Setting;
use crate::solver::Status;

/// The passes over the features' values that the search may take.
const MOST_OPERATIONS: usize = 2_000_000_000;
const MOST_STEPS: usize = 2000;

#[derive(Default)]
pub struct Goal {
    /// (w, b) for the features as given; empty if no fit could be made.
    pub theta: Array1<f64>,
    /// Otherwise it is only a point far down the valley, as where the classes are separable.
    pub is_minimum: bool,
}

impl Goal {
    /// Fits the same objective on the side, by the method that suits it.
    pub fn of(prepared: &Prepared) -> Self {
        Self::by_fitting(prepared).unwrap_or_default()
    }

    fn by_fitting(prepared: &Prepared) -> Option<Self> {
        let mut setup = prepared.setup.clone();
        let own = [Setting::Optimizer, Setting::Lr, Setting::MaxSteps, Setting::MaxSeconds];
        own.into_iter().for_each(|setting| setup.settings.unset(setting.name()));
        // Tighter than any run that is watched, so that the minimum stays put in a close view.
        setup.settings.set(Setting::Tol.name(), 1e-11).ok()?;
        let inputs = Inputs { train: prepared.problem.train.dataset.clone(), test: None };
        let on_the_side = Prepared::of_problem(prepared.problem.clone(), setup).ok()?;
        let mut run = Run::of_prepared(inputs, Arc::new(on_the_side), false).ok()?;
        let size = run.step_view().weights()?.objective.x.stored();
        run.go_to((MOST_OPERATIONS / size.max(1)).clamp(10, MOST_STEPS) as u64).ok()?;
        let step_view = run.step_view();
        let weights = step_view.weights()?;
        let is_minimum = matches!(step_view.status, Some(Status::Converged | Status::Stalled));
        Some(Self { theta: weights.objective.plain_theta(&weights.theta), is_minimum })
    }
}
