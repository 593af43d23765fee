//! Newton's direction −H⁻¹∇, in the centred and scaled coordinates.

use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, ArrayViewMut2, Zip, s};

use super::objective::Objective;
use crate::data::Matrix;
use crate::numeric::cholesky;

/// Past this many features the Hessian is never formed.
const MOST_FACTORED: usize = 1000;

/// `accuracy` is the share of the gradient that an iterative solution may leave unexplained.
pub fn direction(objective: &Objective, z: &Array1<f64>, gradient: &Array1<f64>, accuracy: f64) -> Array1<f64> {
    let curvatures = objective.curvatures(z);
    match &*objective.x {
        Matrix::Dense(x) if x.ncols() <= MOST_FACTORED => {
            cholesky::solve(hessian(objective, x, &curvatures), &-gradient)
        }
        _ => conjugate_gradients(objective, &curvatures, gradient, accuracy),
    }
}

/// XᵀDX + λI, from a band of rows at a time.
fn hessian(objective: &Objective, x: &Array2<f64>, curvatures: &Array1<f64>) -> Array2<f64> {
    const BAND: usize = 256;
    let (n, units) = (objective.n(), &objective.units);
    let sums = objective.x.sum_over_rows(&objective.threads, (n + 1) * (n + 1), |rows, sum| {
        let Ok(mut sum) = ArrayViewMut2::from_shape((n + 1, n + 1), sum) else { return };
        let mut band = Array2::zeros((BAND, n + 1));
        for start in rows.clone().step_by(BAND) {
            let mut band = band.slice_mut(s![..BAND.min(rows.end - start), ..]);
            for (row, mut out) in (start..).zip(band.rows_mut()) {
                let root = curvatures[row].sqrt();
                out[n] = root;
                Zip::from(out.slice_mut(s![..n]))
                    .and(x.row(row))
                    .and(&objective.centre)
                    .for_each(|out, x, centre| *out = root * (x - centre));
            }
            general_mat_mul(1.0, &band.t(), &band, 1.0, &mut sum);
        }
    });
    let penalty = |i: usize, j: usize| if i == j && i < n { objective.l2 } else { 0.0 };
    Array2::from_shape_fn((n + 1, n + 1), |(i, j)| (sums[i * (n + 1) + j] + penalty(i, j)) * units[i] * units[j])
}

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
