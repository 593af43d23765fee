//! Newton's direction −H⁻¹∇.

use ndarray::{Array1, Array2, s};

use super::objective::{Objective, slice};
use crate::data::Matrix;
use crate::numeric::{cholesky, gram};

/// Past this many features the Hessian is never formed.
const MOST_FACTORED: usize = 1000;

/// A change in θ. `accuracy` is the share of the gradient that the solution may leave unexplained.
pub fn direction(objective: &Objective, z: &Array1<f64>, gradient: &Array1<f64>, accuracy: f64) -> Array1<f64> {
    let curvatures = objective.curvatures(z);
    match &*objective.x {
        Matrix::Dense(x) if x.ncols() <= MOST_FACTORED => factored(objective, x, curvatures, gradient, accuracy),
        _ => objective.unstandardise(&conjugate_gradients(
            objective,
            &curvatures,
            &objective.standardise(gradient),
            accuracy,
        )),
    }
}

/// Centring the columns on their means under the current curvatures parts the bias from the weights. It also keeps
/// a far-off row, whose curvature has vanished, from drowning the others in rounding.
fn factored(
    objective: &Objective,
    x: &Array2<f64>,
    curvatures: Array1<f64>,
    gradient: &Array1<f64>,
    accuracy: f64,
) -> Array1<f64> {
    let (n, total) = (objective.n(), curvatures.sum());
    let has_bias = objective.units[n] > 0.0 && total > 0.0;
    let centre = if has_bias {
        objective.x.transposed_times(slice(&curvatures), &objective.threads) / total
    } else {
        Array1::zeros(n)
    };
    let hessian_from = |stride: usize| {
        let sums = objective.x.sum_over_rows(&objective.threads, n * n, |rows, sum| {
            let sampled = rows
                .filter(|row| row % stride == 0)
                .map(|row| (objective.x.row(row).values(), stride as f64 * curvatures[row]));
            gram::add_lower(sum, slice(&centre), sampled);
        });
        // A constant column is left with rounding error alone, which must not pass for curvature.
        let counts = |j: usize| f64::from(objective.varies[j]);
        Array2::from_shape_fn((n, n), |(i, j)| {
            sums[i * n + j] * counts(i) * counts(j) + if i == j { objective.l2 } else { 0.0 }
        })
    };
    // Far from the minimum of a tall problem, every eighth row gives as good a direction, if it sees every column.
    let sees_all = |hessian: &Array2<f64>| {
        (0..n).all(|j| !objective.varies[j] || (hessian[[j, j]] - objective.l2) * objective.units[j].powi(2) > 1e-3)
    };
    let sampled = (accuracy > 1e-3 && x.nrows() >= 50_000.max(1000 * n)).then(|| hessian_from(8)).filter(sees_all);
    let of_weights =
        cholesky::solve(sampled.unwrap_or_else(|| hessian_from(1)), &(&centre * gradient[n] - gradient.slice(s![..n])));
    let of_bias = if has_bias { -gradient[n] / total - centre.dot(&of_weights) } else { 0.0 };
    of_weights.into_iter().chain([of_bias]).collect()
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
