//! Newton's direction for softmax.
//!
//! A small problem's Hessian is formed and factored. On a tall one that would be nearly all the work, so conjugate
//! gradients solve with the true Hessian, guided by an estimate. With very many weights they go unguided.

use ndarray::Array1;

use super::Softmax;
use super::hessian::Hessian;
use crate::data::Matrix;
use crate::numeric::conjugate_gradients;
use crate::solver::logistic::likelihood::Likelihood;
use crate::solver::logistic::objective::Objective;

/// Past this many unknowns the Hessian is never formed.
const MOST_FACTORED: usize = 1000;

/// An estimate is worth trying from so many unknowns, and rows for each.
const LEAST_ESTIMATED: usize = 64;
const ROWS_FOR_EACH: usize = 10;

/// The true Hessian costs about as much as one product with it for every so many unknowns. Past that, an estimate
/// is given up.
const UNKNOWNS_PER_PRODUCT: usize = 8;

/// `remaining` is the share of the first gradient that is left.
pub fn direction(softmax: &Softmax, p: &Array1<f64>, gradient: &Array1<f64>, remaining: f64) -> Array1<f64> {
    solve(softmax, p, gradient, remaining.sqrt().min(0.1))
}

/// −H⁻¹·`gradient`, where the rows have the probabilities `p`. `accuracy` is for conjugate gradients.
pub fn solve(softmax: &Softmax, p: &Array1<f64>, gradient: &Array1<f64>, accuracy: f64) -> Array1<f64> {
    let standardise = |gradient: &Array1<f64>| softmax.by_column(gradient, Objective::standardise);
    let unstandardise = |step: &Array1<f64>| softmax.by_column(step, Objective::unstandardise);
    let hessian_times = |v: &Array1<f64>| standardise(&softmax.hessian_times(p, &unstandardise(v)));
    let gradient = standardise(gradient);
    let unknowns = (softmax.classes - 1) * (softmax.column.n() + 1);
    if matches!(*softmax.column.x, Matrix::Sparse(_)) || unknowns > MOST_FACTORED {
        return unstandardise(&conjugate_gradients::unguided(hessian_times, &gradient, accuracy));
    }
    let hessian = Hessian::new(softmax, p);
    let is_tall = unknowns >= LEAST_ESTIMATED && softmax.y.len() >= ROWS_FOR_EACH * unknowns;
    if is_tall {
        let most_products = unknowns / UNKNOWNS_PER_PRODUCT;
        let iterate =
            conjugate_gradients::guided(hessian_times, hessian.estimated_inverse(), &gradient, accuracy, most_products);
        if iterate.is_accurate {
            return unstandardise(&iterate.x);
        }
    }
    unstandardise(&-hessian.solve(&gradient))
}
