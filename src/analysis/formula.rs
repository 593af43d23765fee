//! Both encodings at the current weights, each by its own code.

use std::sync::Arc;

use super::WeightNames;
use crate::numeric::{self, vector::norm};
use crate::run::StepView;
use crate::settings::Encoding::{self, PlusMinus, ZeroOne};
use crate::solver::logistic::slice;

pub struct Evaluated {
    pub nll: f64,
    /// For the columns as given, with the bias's last.
    pub gradient: Vec<f64>,
}

pub struct Comparison {
    pub step_view: Arc<StepView>,
    /// The 0/1 formula and the ±1 formula, each on its own labels.
    right: [Evaluated; 2],
    /// Each formula on the other's labels.
    wrong: [Evaluated; 2],
    pub gradient_difference: f64,
    /// The largest components of the gradient: their names and places, and central differences of the objective.
    pub checks: Vec<(String, usize, f64)>,
}

impl Evaluated {
    pub fn gradient_norm(&self) -> f64 {
        norm(&self.gradient)
    }
}

impl Comparison {
    /// An encoding's formula on its own labels.
    pub fn right(&self, formula: Encoding) -> &Evaluated {
        of_encoding(&self.right, formula)
    }

    /// An encoding's formula on the other's labels.
    pub fn wrong(&self, formula: Encoding) -> &Evaluated {
        of_encoding(&self.wrong, formula)
    }

    pub fn nll_difference(&self) -> f64 {
        (self.right(ZeroOne).nll - self.right(PlusMinus).nll).abs()
    }

    pub fn new(step_view: Arc<StepView>) -> Option<Self> {
        let weights = step_view.weights()?;
        let objective = &weights.objective;
        let theta = &weights.theta;
        let z = &weights.z;
        let outcome = |formula: Encoding, labels: Encoding| {
            let paired = objective.paired(formula, labels);
            Evaluated {
                nll: paired.value(theta, z).nll,
                gradient: slice(&paired.plain_gradient(&paired.gradient(theta, z))).to_vec(),
            }
        };
        let right = [ZeroOne, PlusMinus].map(|encoding| outcome(encoding, encoding));
        let wrong = [ZeroOne, PlusMinus].map(|encoding| outcome(encoding, encoding.other()));
        let apart: Vec<f64> = right[0].gradient.iter().zip(&right[1].gradient).map(|(a, b)| a - b).collect();
        let n = objective.n();
        let names = WeightNames::of(&step_view, objective);
        let steepest = numeric::largest(0..n, 3, |&feature| right[0].gradient[feature].abs());
        let check = |place: usize| (names.name(place), place, weights.finite_difference(place));
        let checks =
            steepest.into_iter().chain(step_view.prepared.plan.logistic()?.intercept.then_some(n)).map(check).collect();
        Some(Self { gradient_difference: norm(&apart), checks, right, wrong, step_view })
    }
}

fn of_encoding([zero_one, plus_minus]: &[Evaluated; 2], encoding: Encoding) -> &Evaluated {
    match encoding {
        ZeroOne => zero_one,
        PlusMinus => plus_minus,
    }
}
