//! The α to begin with: zeros, or an earlier solution made feasible.

use super::problem::{AlphaStatus, Constraint, DualProblem, SupportCounts};
use super::solution::DualSolution;
use crate::data::Part;
use crate::solver::contract::{Solution, Start};

/// The relative error that is put down to rounding.
const ROUNDING: f64 = 1e-14;

/// `train` are the rows of `dual`.
pub fn first_alpha(dual: &DualProblem, train: &Part, start: Start) -> Vec<f64> {
    let zeros = || vec![0.0; dual.len()];
    let Start::Warm(Solution::Dual(earlier), its_problem) = start else { return zeros() };
    // An indefinite kernel has local optima, and must not reach different ones by different routes.
    if !dual.gram.is_definite() {
        return zeros();
    }
    let earlier_train = &its_problem.train;
    let carried = |row: usize| {
        let old = earlier_train.index_of(train.rows[row])?;
        (earlier_train.class[old] == train.class[row]).then(|| earlier.alpha[old])
    };
    made_feasible(dual, (0..dual.len()).map(|row| carried(row).unwrap_or(0.0)).collect())
}

/// What to multiply `earlier`'s α by, where only C has changed since. `None` if it is no start.
pub fn factor_along_path(dual: &DualProblem, earlier: &DualSolution) -> Option<f64> {
    let ratio = dual.bounds.iter().zip(&earlier.dual.bounds).map(|(now, then)| now / then).fold(f64::NAN, f64::min);
    // A bounded row mostly stays so and grows with C, while a free row's α mostly stays as it is.
    let SupportCounts { free, bounded } = earlier.dual.count_support(&earlier.alpha);
    let grows = f64::from(bounded) > f64::from(free) && ratio.is_finite();
    (dual.gram.is_definite() && ratio >= 1.0).then_some(if grows { ratio } else { 1.0 })
}

/// `earlier`'s α times `factor`, with rounding's misses of a bound put right.
pub fn scaled_alpha(dual: &DualProblem, earlier: &DualSolution, factor: f64) -> Vec<f64> {
    earlier.alpha.iter().zip(&dual.bounds).map(|(alpha, &bound)| snapped(alpha * factor, bound)).collect()
}

fn snapped(alpha: f64, bound: f64) -> f64 {
    if alpha > bound * (1.0 - ROUNDING) { bound } else { alpha }
}

pub(super) fn made_feasible(dual: &DualProblem, mut alpha: Vec<f64>) -> Vec<f64> {
    scale_into_bounds(dual, &mut alpha);
    match dual.constraint {
        Constraint::Balanced => restore_balance(dual, &mut alpha),
        Constraint::BoundsOnly => {}
    }
    alpha
}

/// Scaling all alike keeps Σ α·y, and keeps bounded rows bounded when C falls.
fn scale_into_bounds(dual: &DualProblem, alpha: &mut [f64]) {
    // A row that takes no part loses its α, and does not drag the others to 0 with it.
    let taking_part = dual.bounds.iter().zip(&*alpha).filter(|(bound, _)| **bound > 0.0);
    let factor = taking_part.map(|(bound, alpha)| bound / alpha).fold(1.0, f64::min);
    for (alpha, &bound) in alpha.iter_mut().zip(&dual.bounds) {
        *alpha = snapped(*alpha * factor, bound);
    }
}

/// What a lost row leaves of Σ α·y is taken from the other class, from its free rows first.
fn restore_balance(dual: &DualProblem, alpha: &mut [f64]) {
    let mut excess: f64 = alpha.iter().zip(&dual.y).map(|(alpha, y)| alpha * y).sum();
    let rounding = ROUNDING * alpha.iter().sum::<f64>();
    for status in [AlphaStatus::Free, AlphaStatus::Bounded] {
        for (row, alpha) in alpha.iter_mut().enumerate() {
            if excess * dual.y[row] > rounding && dual.status(row, *alpha) == status {
                let taken = if *alpha < excess.abs() + rounding { *alpha } else { excess.abs() };
                *alpha -= taken;
                excess -= taken * dual.y[row];
            }
        }
    }
}
