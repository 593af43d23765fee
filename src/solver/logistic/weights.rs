//! A logistic solution, copied out of its solver.

use std::sync::Arc;

use ndarray::{Array1, Zip};

use super::likelihood::{Likelihood, Point};
use super::objective::{Objective, slice};
use super::search::Ray;
use super::{lasso, lbfgs, least_norm, newton};
use crate::data::Problem;
use crate::numeric;
use crate::settings::LogisticMethod;

/// A score test's χ² on one degree of freedom that chance gives once in 10,000 times.
const TELLING: f64 = 15.1;

/// Of two classes.
pub type Weights = Fitted<Objective>;

#[derive(Clone)]
pub struct Fitted<L> {
    pub objective: Arc<L>,
    pub theta: Array1<f64>,
    /// Each training row's score, or its score for each of many classes.
    pub z: Array1<f64>,
    /// How many steps have raised the objective.
    pub rises: u32,
    /// Directions in which the columns differ by too little for the fit to follow.
    pub(super) faint: Arc<[Array1<f64>]>,
    pub(super) memory: lbfgs::Memory,
}

impl<L: Likelihood> Fitted<L> {
    /// θ for another objective over the same features. Where only their scaling differs, the scores stay the same.
    pub(super) fn carried_over(&self, from: &Problem, objective: &L, to: &Problem) -> Option<Array1<f64>> {
        let old = &self.objective.column().map;
        let new = objective.column();
        if old.keys() != new.map.keys()
            || old.len() != new.map.len()
            || from.preparation.feature_names() != to.preparation.feature_names()
        {
            return None;
        }
        let carry = |old: &Objective, column: &Array1<f64>| {
            let mut w = slice(column)[..old.n()].to_vec();
            let mut bias = old.plain_bias(column);
            if old.map.is_identity() && new.map.is_identity() {
                for ((weight, (old_centre, old_divisor)), (centre, divisor)) in
                    w.iter_mut().zip(from.preparation.units()).zip(to.preparation.units())
                {
                    bias += *weight * (centre - old_centre) / old_divisor;
                    *weight *= divisor / old_divisor;
                }
            }
            new.theta_of_plain(w.into_iter().chain([if new.has_bias() { bias } else { 0.0 }]).collect())
        };
        Some(self.objective.by_column(&self.theta, carry))
    }

    /// The smooth part's gradient, and the whole objective's least subgradient, for the features as given.
    pub fn plain_slopes(&self) -> [Array1<f64>; 2] {
        let (_, _, gradient) = self.objective.all_at(&self.theta);
        [
            self.objective.by_column(&gradient, Objective::plain_gradient),
            lasso::plain_subgradient(&*self.objective, &self.theta, &gradient),
        ]
    }

    /// θ for the features as given.
    pub fn plain_theta(&self) -> Array1<f64> {
        self.objective.by_column(&self.theta, Objective::plain_theta)
    }
}

impl Weights {
    pub fn w(&self) -> &[f64] {
        &slice(&self.theta)[..self.objective.n()]
    }

    pub fn bias(&self) -> f64 {
        self.objective.plain_bias(&self.theta)
    }

    /// The direction of a method's next step from here, for the features as given.
    pub fn next_direction(&self, method: LogisticMethod) -> Array1<f64> {
        let objective = &*self.objective;
        let gradient = objective.gradient(&self.theta, &self.z);
        match method {
            _ if objective.l1 > 0.0 => objective.plain_theta(&lasso::direction(
                objective,
                &Point { theta: &self.theta, z: &self.z, gradient: &gradient },
            )),
            LogisticMethod::Gd { .. } => -objective.plain_gradient(&gradient),
            LogisticMethod::Newton => {
                objective.plain_theta(&newton::direction(objective, &self.z, &gradient, 1e-4, false).0)
            }
            LogisticMethod::Lbfgs => {
                let scaled = self.memory.direction(&objective.standardise(&gradient));
                objective.plain_theta(&objective.unstandardise(&scaled))
            }
        }
    }

    /// The objective's derivative in one weight, or in the bias, by central differences.
    pub fn finite_difference(&self, place: usize) -> f64 {
        let objective = &*self.objective;
        let direction = objective.theta_of_plain(Array1::from_shape_fn(self.theta.len(), |k| f64::from(k == place)));
        let ray = Ray::new(objective, &self.theta, &self.z, direction);
        let step = 1e-5 / ray.farthest().max(1e-5);
        (ray.objective_at(step) - ray.objective_at(-step)) / (2.0 * step)
    }

    /// The features whose weights can grow without end, because they separate some of the rows.
    ///
    /// At a true minimum Newton's step is tiny. Where rows are separated it stays large: it adds about 1 to their
    /// margins, and takes from no other row's.
    pub fn runaway_features(&self) -> Vec<usize> {
        let objective = &*self.objective;
        if objective.is_penalised() || self.z.iter().all(|z| z.abs() < 5.0) {
            return Vec::new();
        }
        let one_sided = self.one_sided_features();
        if !one_sided.is_empty() || objective.x.stored() * objective.n().min(500) > 1 << 27 {
            return one_sided;
        }
        // As if hardly any of the gradient remained, so that the direction is found closely.
        let (change, _) =
            newton::direction(objective, &self.z, &objective.gradient(&self.theta, &self.z), 1e-12, false);
        let changes = objective.scores(&change);
        let step = Zip::from(&change)
            .and(&objective.units)
            .map_collect(|change, &unit| if unit > 0.0 { change / unit } else { 0.0 });
        // A row that is far out already gains from any tiny step, and proves nothing.
        let near = (0..changes.len()).filter(|&row| self.z[row].abs() < 60.0);
        let (worst, best) =
            numeric::extent(near.map(|row| if objective.positive[row] { changes[row] } else { -changes[row] }))
                .unwrap_or_default();
        if best < 0.3 || worst < -0.02 {
            return Vec::new();
        }
        let largest = step.iter().take(objective.n()).fold(0.0, |most: f64, size| most.max(size.abs()));
        (0..objective.n()).filter(|&feature| step[feature].abs() > 0.1 * largest).collect()
    }

    /// Nearly collinear features whose difference the fit could not use, though a score test says that it tells the class.
    pub fn overlooked_features(&self) -> Vec<usize> {
        let objective = &*self.objective;
        let is_telling = |v: &&Array1<f64>| {
            let terms = objective.slopes(&self.z) * least_norm::centred_scores(objective, v.view());
            terms.sum().powi(2) > TELLING * terms.dot(&terms)
        };
        let Some(v) = self.faint.iter().find(is_telling) else { return Vec::new() };
        let share = |j: usize| if objective.varies[j] { (v[j] / objective.units[j]).abs() } else { 0.0 };
        let largest = (0..objective.n()).map(share).fold(0.0, f64::max);
        (0..objective.n()).filter(|&j| share(j) > 1e-3 * largest).collect()
    }

    /// Features for which y·x never changes sign.
    fn one_sided_features(&self) -> Vec<usize> {
        let objective = &*self.objective;
        let mut signs = Array1::from_elem(objective.n(), [false; 2]);
        for (row, &positive) in objective.positive.iter().enumerate() {
            objective.x.row(row).for_each(|feature, value| {
                let value = value + objective.shift[feature];
                signs[feature][usize::from((value > 0.0) == positive)] |= value != 0.0;
            });
        }
        Zip::indexed(&signs).fold(Vec::new(), |mut found, feature, [against, with]| {
            found.extend((against != with).then_some(feature));
            found
        })
    }
}
