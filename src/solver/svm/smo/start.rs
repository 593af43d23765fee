//! SMO's first state.

use super::precision::PrecisionPolicy;
use super::state::{Precision, SmoState};
use crate::numeric::Threads;
use crate::solver::record::Status;
use crate::solver::svm::problem::DualProblem;
use crate::solver::svm::solution::DualSolution;
use crate::solver::svm::warm_start;

/// From a feasible α.
pub fn from_alpha(dual: &DualProblem, alpha: Vec<f64>, one_block: bool, threads: &Threads) -> SmoState {
    let mut state = SmoState::new(dual, alpha, one_block, threads);
    if state.objective < 0.0 {
        // Carried over to another kernel, α can be worse than none. This multiple of it is the best one.
        let factor = state.alpha_sum / (2.0 * (state.alpha_sum - state.objective));
        state.alpha.iter_mut().for_each(|alpha| *alpha *= factor);
        state.recompute(dual, threads);
    }
    state
}

/// From the optimum at a lower C, on the same kernel matrix. `None` if `earlier` is no such thing.
pub fn along_path(
    dual: &DualProblem,
    earlier: &DualSolution,
    precision: &PrecisionPolicy,
    threads: &Threads,
) -> Option<SmoState> {
    let then = earlier.state.as_ref()?;
    let factor = warm_start::factor_along_path(dual, earlier)?;
    let alpha = warm_start::scaled_alpha(dual, earlier, factor);

    // y − gradient is linear in α, so the gradient needs no kernel values.
    let scaled = |(y, gradient): (&f64, f64)| y - factor * (y - gradient);
    let gradient = dual.y.iter().zip(then.gradient_now(&earlier.dual, threads)).map(scaled).collect();
    let mut state = SmoState::with_gradient(dual, alpha, gradient, then.one_block);
    let is_too_coarse = then.precision == Precision::Single && precision.first(&state) == Precision::Double;
    if is_too_coarse || then.ending != Some(Status::Converged) {
        state.recompute(dual, threads);
    }
    Some(state)
}
