//! The support vector machine, solved in its dual.
//!
//! The solvers follow Fan, Chen and Lin (2005), "Working set selection using second order information for training
//! support vector machines". That paper minimises f(α) = ½αᵀQα − eᵀα, where Qₛₜ = yₛyₜKₛₜ. Reports show the dual
//! objective D(α) = −f(α), which rises.
//!
//! | in the paper | here |
//! |---|---|
//! | y, C, K | `y`, `bounds` (a Cₜ for each row) and `gram`, in `DualProblem` |
//! | −yₜ∇f(α)ₜ | `gradient[t]`: the paper's conditions use ∇f in this form alone, and so this is what is kept |
//! | I_up(α), I_low(α) | `DualProblem::index_sets` |
//! | m(α), M(α) | `up_max`, `low_min`. α is optimal when m(α) ≤ M(α), and m(α) − M(α) is the `violation` |
//! | B = {i, j} | `WorkingPair` |
//! | aᵢⱼ = Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ | the pair's `curvature` |
//! | bᵢⱼ = −yᵢ∇f(α)ᵢ + yⱼ∇f(α)ⱼ | the pair's `slope` |
//! | τ, ε | `tau`, `tol`. In single precision the run aims a little under ε: see `PrecisionPolicy::goal` |
//!
//! `gradient[t]` equals yₜ − Σ αₛyₛKₛₜ, which is the bias that would put row t exactly on its margin.

pub(super) mod cd;
mod leap;
mod problem;
pub(super) mod smo;
pub(super) mod solution;
#[cfg(test)]
mod tests;
mod warm_start;

pub use leap::{LEAP_BYTES, few_features};
pub use problem::{AlphaStatus, SupportCounts};
pub use smo::blocks::{BlockPolicy, ONE_BLOCK};
pub use solution::{DualSolution, Margins};

use super::contract::{Solver, Start};
use crate::data::Part;
use crate::error::Result;
use crate::settings::{Plan, SvmMethod, SvmParams};

/// A solver for two classes.
pub fn build(train: &Part, plan: &Plan, SvmParams { method, c }: SvmParams, start: Start) -> Result<Box<dyn Solver>> {
    Ok(match method {
        SvmMethod::Smo => Box::new(smo::Smo::new(train, plan, c, start)?),
        SvmMethod::Cd => Box::new(cd::Cd::new(train, plan, c, start)?),
    })
}
