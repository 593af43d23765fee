//! The variance of a combination of the weights, cᵀH⁻¹c, at an unpenalised minimum.
//!
//! H is singular where columns are collinear, as a category's always are with the bias. A combination still has a
//! variance if it is at right angles to H's null space. Rows that are separated perfectly are left out first: in the
//! limit that the fit is heading for, they have no curvature.

use ndarray::{Array1, s};

use super::least_norm::scatter;
use super::objective::{Objective, slice};
use super::weights::Weights;
use crate::numeric::cholesky::Factor;
use crate::settings::LogisticMethod;

/// A column is collinear if the earlier ones explain all but this share of it.
const LEAST_PIVOT: f64 = 1e-10;
/// The cosine under which a combination is at right angles to a null vector.
const RIGHT_ANGLE: f64 = 1e-6;
/// Newton's step adds about 1 or more to a separated row's margin, and next to nothing to any other's.
const SEPARATED_GAIN: f64 = 0.3;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Variance {
    Of(f64),
    Collinear,
    Separated,
}

pub struct Covariance<'a> {
    /// Of the rows that are not separated.
    information: Information<'a>,
    /// Of all rows alike, if any are separated. It tells the two causes apart.
    design: Option<Information<'a>>,
}

/// H, with the columns centred so that the bias parts from the weights.
struct Information<'a> {
    objective: &'a Objective,
    centre: Array1<f64>,
    /// The bias's curvature.
    total: f64,
    factor: Factor,
    /// Of unit length in the scaled coordinates.
    null_vectors: Vec<Array1<f64>>,
}

impl<'a> Covariance<'a> {
    pub fn of(weights: &'a Weights) -> Self {
        let objective = &*weights.objective;
        let step = objective.theta_of_plain(weights.next_direction(LogisticMethod::Newton));
        let mut curvatures = objective.curvatures(&weights.z);
        let mut is_any_separated = false;
        for (row, change) in objective.scores(&step).into_iter().enumerate() {
            let sign = if objective.positive[row] { 1.0 } else { -1.0 };
            if sign * change > SEPARATED_GAIN && sign * weights.z[row] > 0.0 {
                curvatures[row] = 0.0;
                is_any_separated = true;
            }
        }
        Self {
            information: Information::new(objective, &curvatures),
            design: is_any_separated.then(|| Information::new(objective, &(&objective.weights / 4.0))),
        }
    }

    /// `combination` has a factor for each weight and then for the bias, with the features as given.
    pub fn variance(&self, combination: &Array1<f64>) -> Variance {
        let is_in_design = || self.design.as_ref().is_some_and(|design| design.variance(combination).is_some());
        match self.information.variance(combination) {
            Some(variance) => Variance::Of(variance),
            None if is_in_design() => Variance::Separated,
            None => Variance::Collinear,
        }
    }
}

impl<'a> Information<'a> {
    fn new(objective: &'a Objective, curvatures: &Array1<f64>) -> Self {
        let n = objective.n();
        let total = curvatures.sum();
        let centre = match objective.has_bias() && total > 0.0 {
            true => objective.x.transposed_times(slice(curvatures), &objective.threads) / total,
            false => Array1::zeros(n),
        };
        let mut h = scatter(objective, &centre, |row| curvatures[row]);
        // In these units a column's entry is 1 at w = 0. One that is constant on these rows has only rounding left.
        let units = scaling(objective);
        let is_constant = |j: usize| h[[j, j]] * units[j].powi(2) <= 1e-12 * total / objective.weights.sum();
        let scales: Vec<f64> = (0..n).map(|j| if is_constant(j) { 0.0 } else { units[j] }).collect();
        h.indexed_iter_mut().for_each(|((i, j), entry)| *entry *= scales[i] * scales[j]);

        let factor = Factor::new(h, LEAST_PIVOT);
        let null_vectors = factor.null_vectors().into_iter().map(|v| &v / v.dot(&v).sqrt()).collect();
        Self { objective, centre, total, factor, null_vectors }
    }

    fn variance(&self, combination: &Array1<f64>) -> Option<f64> {
        let objective = self.objective;
        let of_bias = if objective.has_bias() { combination[objective.n()] } else { 0.0 };
        let given = combination.slice(s![..-1]);
        let units = scaling(objective);
        let mean = (&objective.shift + &self.centre) * of_bias;
        let size = ((given.abs() + mean.abs()) * &units).pow2().sum().sqrt();
        let scaled = (&given - &mean) * &units;

        let is_estimable = self.null_vectors.iter().all(|v| v.dot(&scaled).abs() <= RIGHT_ANGLE * size);
        let variance =
            self.factor.inverse_form(&scaled) + if of_bias == 0.0 { 0.0 } else { of_bias * of_bias / self.total };
        (is_estimable && variance.is_finite()).then_some(variance)
    }
}

/// The weights' units. A column that never varies has none of its own.
fn scaling(objective: &Objective) -> Array1<f64> {
    objective.units.slice(s![..-1]).mapv(|unit| if unit > 0.0 { unit } else { 1.0 })
}
