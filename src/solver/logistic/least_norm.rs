//! Of all the weights that give the same scores, those of least |w|.
//!
//! With no penalty, collinear columns leave many minimisers. A category's 0/1 columns always are collinear, since they
//! add up to the bias's. The least |w| is the limit as λ → 0, and does not depend on the optimiser.

use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayView1, s};

use super::objective::{Objective, slice};
use crate::data::{Matrix, Row};
use crate::numeric::{cholesky, gram};

/// Up to this many features, the null space is written out.
const MOST_FACTORED: usize = 500;

/// A column is a candidate if the earlier ones explain all but this share of its variance.
const LEAST_PIVOT: f64 = 1e-10;

/// A direction counts as null if it changes the scores by this share of what its terms would alone.
const NULL: f64 = 1e-9;

/// So many rows, and at least four for each feature, are tried first. If they leave no null space, all rows do not.
const SAMPLED_ROWS: usize = 2000;

const MOST_ITERATIONS: usize = 5000;

/// Under this share, a change in the scores is rounding error.
const ROUNDING: f64 = 1e-13;

pub struct NullSpace {
    /// An orthonormal basis of the changes in w that move every score alike, so that the bias can undo them.
    basis: Vec<Array1<f64>>,
    /// Changes in w that move the scores by more than rounding error, but by too little for the Hessian to show.
    pub faint: Arc<[Array1<f64>]>,
}

impl NullSpace {
    /// `None` if there are too many features.
    pub fn of(objective: &Objective) -> Option<Self> {
        let n = objective.n();
        if n > MOST_FACTORED {
            return None;
        }
        let stride = objective.x.rows() / SAMPLED_ROWS.max(4 * n);
        if stride > 1
            && cholesky::null_vectors(
                scatter(objective, &objective.centre, |row| f64::from(row % stride == 0)),
                LEAST_PIVOT,
            )
            .is_empty()
        {
            return Some(Self { basis: Vec::new(), faint: Arc::default() });
        }
        let scatter = scatter(objective, &objective.centre, |_| 1.0);
        let lengths = scatter.diag().mapv(|squares| squares.max(0.0).sqrt());
        let effect = |v: &Array1<f64>| {
            let changes = centred_scores(objective, v.view());
            // A constant column is null whatever its rounding.
            let is_constant = (0..n).all(|j| v[j] == 0.0 || !objective.varies[j]);
            if is_constant { 0.0 } else { changes.dot(&changes).sqrt() / v.abs().dot(&lengths) }
        };
        let mut basis: Vec<Array1<f64>> = Vec::new();
        let mut faint = Vec::new();
        for mut v in cholesky::null_vectors(scatter, LEAST_PIVOT) {
            let effect = effect(&v);
            faint.extend((effect > ROUNDING).then(|| v.clone()));
            if effect > NULL {
                continue;
            }
            // Gram and Schmidt, twice over, since once loses orthogonality to rounding.
            for u in basis.iter().chain(&basis) {
                v -= &(u.dot(&v) * u);
            }
            basis.push(&v / v.dot(&v).sqrt());
        }
        Some(Self { basis, faint: faint.into() })
    }

    pub fn project_out(&self, objective: &Objective, theta: &Array1<f64>) -> Array1<f64> {
        let mut w = theta.slice(s![..-1]).to_owned();
        for u in &self.basis {
            w -= &(u.dot(&w) * u);
        }
        with_weights(objective, theta, &w)
    }
}

/// The same projection without the null space: conjugate gradients from 0 on X·u = X·w stay in the rows' span.
/// `None` if they do not reproduce the scores.
pub fn by_iteration(objective: &Objective, theta: &Array1<f64>) -> Option<Array1<f64>> {
    let pull_back =
        |r: &Array1<f64>| objective.x.transposed_times(slice(r), &objective.threads) - r.sum() * &objective.centre;
    let mut residual = centred_scores(objective, theta.slice(s![..-1]));
    let enough = NULL * NULL * residual.dot(&residual);
    let mut u = Array1::zeros(objective.n());
    let mut search = pull_back(&residual);
    let mut squares = search.dot(&search);
    for _ in 0..MOST_ITERATIONS {
        if residual.dot(&residual) <= enough {
            return Some(with_weights(objective, theta, &u));
        }
        let product = centred_scores(objective, search.view());
        let rate = Some(squares / product.dot(&product)).filter(|rate| rate.is_finite())?;
        u.scaled_add(rate, &search);
        residual.scaled_add(-rate, &product);
        let downhill = pull_back(&residual);
        let before = std::mem::replace(&mut squares, downhill.dot(&downhill));
        search = downhill + squares / before * search;
    }
    None
}

/// θ with other weights, and the bias that keeps the mean score.
fn with_weights(objective: &Objective, theta: &Array1<f64>, w: &Array1<f64>) -> Array1<f64> {
    let bias = theta[objective.n()] + objective.centre.dot(&(&theta.slice(s![..-1]) - w));
    w.iter().copied().chain([bias]).collect()
}

/// (X − 1·centreᵀ)·v.
pub fn centred_scores(objective: &Objective, v: ArrayView1<f64>) -> Array1<f64> {
    objective.x.times(&v.to_vec(), &objective.threads) - objective.centre.dot(&v)
}

/// The lower triangle of Σ weight·(x − centre)(x − centre)ᵀ.
pub fn scatter(objective: &Objective, centre: &Array1<f64>, weight: impl Fn(usize) -> f64 + Sync) -> Array2<f64> {
    let Objective { x, threads, varies, .. } = objective;
    let n = objective.n();
    let sampled = |rows: std::ops::Range<usize>| rows.map(|row| (x.row(row), weight(row))).filter(|row| row.1 > 0.0);
    let lower = match **x {
        Matrix::Dense(_) => x.sum_over_rows(threads, n * n, |rows, sum| {
            gram::add_lower(sum, slice(centre), sampled(rows).map(|(row, weight)| (row.values(), weight)));
        }),
        Matrix::Sparse(_) => sparse_scatter(sampled(0..x.rows()), centre),
    };
    // A constant column is left with rounding error alone, which must not pass for spread.
    Array2::from_shape_fn((n, n), |(i, j)| if varies[i] && varies[j] { lower[i * n + j] } else { 0.0 })
}

/// Centring sparse rows would fill them in, so the centre is taken from the sums instead.
fn sparse_scatter<'a>(rows: impl Iterator<Item = (Row<'a>, f64)>, centre: &Array1<f64>) -> Array1<f64> {
    let n = centre.len();
    let mut products = vec![0.0; n * n];
    let mut sums = vec![0.0; n];
    let mut count = 0.0;
    for (row, weight) in rows {
        row.for_each(|i, value| row.add_to(&mut products[i * n..][..n], weight * value));
        row.add_to(&mut sums, weight);
        count += weight;
    }
    let centred = |(i, j): (usize, usize)| {
        products[i * n + j] - sums[i] * centre[j] - centre[i] * sums[j] + count * centre[i] * centre[j]
    };
    (0..n * n).map(|place| centred((place / n, place % n))).collect()
}
