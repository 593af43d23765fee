//! Newton's direction −H⁻¹∇.

use std::ops::Range;

use ndarray::{Array1, Array2, s};

use super::objective::{Objective, slice};
use crate::data::Matrix;
use crate::numeric::{cholesky, gram, vector};

/// Past this many features the Hessian is never formed.
const MOST_FACTORED: usize = 1000;

/// A change in θ. An iterative solution may leave the share `accuracy` of the gradient unexplained.
///
/// With `may_sample`, a tall problem takes its Hessian from every eighth row, which gives nearly the same direction.
pub fn direction(
    objective: &Objective,
    z: &Array1<f64>,
    gradient: &Array1<f64>,
    accuracy: f64,
    may_sample: bool,
) -> Array1<f64> {
    let (curvatures, n) = (objective.curvatures(z), objective.n());
    let can_factor = matches!(*objective.x, Matrix::Dense(_)) && n <= MOST_FACTORED;
    let strides = [8, 1]
        .into_iter()
        .filter(|&stride| can_factor && (stride == 1 || may_sample && z.len() >= 50_000.max(1000 * n)));
    let iterated = || {
        objective.unstandardise(&conjugate_gradients(
            objective,
            &curvatures,
            &objective.standardise(gradient),
            accuracy,
        ))
    };
    strides.into_iter().find_map(|stride| factored(objective, &curvatures, gradient, stride)).unwrap_or_else(iterated)
}

/// Centring the columns on their means under the current curvatures parts the bias from the weights. It also keeps
/// a far-off row, whose curvature has vanished, from drowning the others in rounding.
/// Only every `stride`-th row is used, and `None` says that those miss some column.
fn factored(
    objective: &Objective,
    curvatures: &Array1<f64>,
    gradient: &Array1<f64>,
    stride: usize,
) -> Option<Array1<f64>> {
    let (n, x, threads) = (objective.n(), &objective.x, &objective.threads);
    let sampled = |rows: Range<usize>| {
        rows.filter(move |row| row % stride == 0).map(|row| (x.row(row).values(), stride as f64 * curvatures[row]))
    };
    let total: f64 = sampled(0..x.rows()).map(|row| row.1).sum();
    let has_bias = objective.units[n] > 0.0 && total > 0.0;
    let add_shares = |rows, sum: &mut [f64]| {
        sampled(rows).for_each(|(row, curvature)| vector::add_scaled(sum, curvature / total, row))
    };
    let centre = if has_bias { x.sum_over_rows(threads, n, add_shares) } else { Array1::zeros(n) };
    let sums = x.sum_over_rows(threads, n * n, |rows, sum| gram::add_lower(sum, slice(&centre), sampled(rows)));
    if stride > 1 && (0..n).any(|j| objective.varies[j] && sums[j * n + j] * objective.units[j].powi(2) < 1e-3) {
        return None;
    }
    // A constant column is left with rounding error alone, which must not pass for curvature.
    let entry = |(i, j)| {
        sums[i * n + j] * f64::from(objective.varies[i] && objective.varies[j]) + f64::from(i == j) * objective.l2
    };
    let of_weights =
        cholesky::solve(Array2::from_shape_fn((n, n), entry), &(&centre * gradient[n] - gradient.slice(s![..n])));
    let of_bias = if has_bias { -gradient[n] / total - centre.dot(&of_weights) } else { 0.0 };
    Some(of_weights.into_iter().chain([of_bias]).collect())
}

/// Solves in the centred and scaled coordinates.
fn conjugate_gradients(
    objective: &Objective,
    curvatures: &Array1<f64>,
    gradient: &Array1<f64>,
    accuracy: f64,
) -> Array1<f64> {
    let hessian_times = |v: &Array1<f64>| {
        let change = objective.unstandardise(v);
        objective.standardise(&objective.pull_back(&change, &(objective.scores(&change) * curvatures)))
    };
    let (mut solution, mut residual) = (Array1::zeros(gradient.len()), -gradient);
    let (mut search, mut squares) = (residual.clone(), residual.dot(&residual));
    let enough = accuracy * accuracy * squares;
    for _ in 0..500 {
        let product = hessian_times(&search);
        let curvature = search.dot(&product);
        if curvature <= 1e-14 * search.dot(&search) {
            break;
        }
        solution.scaled_add(squares / curvature, &search);
        residual.scaled_add(-squares / curvature, &product);
        let before = std::mem::replace(&mut squares, residual.dot(&residual));
        if squares <= enough {
            break;
        }
        search = search * (squares / before) + &residual;
    }
    solution
}
