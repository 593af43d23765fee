//! An SVM's solution, copied out of its solver, and the figures that follow from it.

use std::sync::Arc;

use super::dual::Dual;
use super::state::SmoState;
use crate::numeric::Threads;

#[derive(Clone)]
pub struct Duals {
    pub dual: Arc<Dual>,
    pub alpha: Arc<[f64]>,
    /// SMO's state, which spares most of the work of finding every row's score.
    pub(super) state: Option<Arc<SmoState>>,
}

/// What needs every row's score.
#[derive(Debug, Clone, PartialEq)]
pub struct Margins {
    /// f(x) for each training row.
    pub scores: Vec<f64>,
    /// The bias that goes with the solver's own, possibly centred, rows.
    pub bias: f64,
    pub dual: f64,
    pub violation: f64,
    /// |w|², which like the primal is not defined for an indefinite kernel.
    pub squared_norm: Option<f64>,
    /// Σ Cᵢ·ξᵢ.
    pub slack_cost: f64,
    pub primal: Option<f64>,
    /// False once the classes are known to allow no hard margin.
    pub has_margin: bool,
}

impl Duals {
    /// The solution with other α, whose scores must be found from scratch.
    pub fn with_alpha(&self, alpha: Vec<f64>) -> Self {
        Self { dual: self.dual.clone(), alpha: alpha.into(), state: None }
    }

    /// Whether [`Self::margins`] needs no kernel values.
    pub fn is_up_to_date(&self) -> bool {
        self.state.as_ref().is_some_and(|state| state.is_up_to_date())
    }

    pub fn margins(&self, threads: &Threads) -> Margins {
        let implied = match &self.state {
            Some(state) => state.implied_now(&self.dual, threads),
            None => self.dual.implied(&self.alpha, threads),
        };
        let mut margins = Margins::new(&self.dual, &self.alpha, &implied);
        // Equal rows gather different rounding errors along the way, which would break their tie in a ranking.
        for set in self.dual.twins(threads) {
            let score = margins.scores[set[0]];
            set.iter().for_each(|&row| margins.scores[row] = score);
        }
        margins
    }

    /// The bias as the current block alone implies it, which takes no work.
    pub fn rough_bias(&self) -> Option<f64> {
        let block = &self.state.as_ref()?.block;
        Some(self.dual.bias(&self.alpha, block.rows.iter().map(|&row| row as usize).zip(block.implied.iter().copied())))
    }
}

impl Margins {
    pub(super) fn new(dual: &Dual, alpha: &[f64], implied: &[f64]) -> Self {
        let (rows, y) = (0..dual.len(), &dual.y);
        let each = || implied[..dual.len()].iter().copied().enumerate();
        let (least, most) = dual.bias_limits(alpha, each());
        let (bias, violation, of_bias) = if dual.penalised_bias {
            let bias: f64 = rows.clone().map(|row| alpha[row] * y[row]).sum();
            (bias, (least - bias).max(0.0) + (bias - most).max(0.0), bias * bias)
        } else {
            (dual.bias(alpha, each()), (least - most).max(0.0), 0.0)
        };
        let scores: Vec<f64> = rows.clone().map(|row| y[row] - implied[row] + bias).collect();
        let squared_norm = rows.clone().map(|row| alpha[row] * (1.0 - y[row] * implied[row])).sum::<f64>().max(0.0);
        let (slack_cost, primal) = if dual.is_hard() {
            let smallest = rows.map(|row| y[row] * scores[row]).fold(f64::INFINITY, f64::min);
            (0.0, (smallest > 0.0).then(|| squared_norm / 2.0 / (smallest * smallest)))
        } else {
            let cost: f64 = rows.map(|row| dual.bound(row) * (1.0 - y[row] * scores[row]).max(0.0)).sum();
            (cost, Some((squared_norm + of_bias) / 2.0 + cost))
        };
        Self {
            scores,
            bias,
            dual: dual.value(alpha, implied) - of_bias / 2.0,
            violation,
            squared_norm: dual.is_definite().then_some(squared_norm),
            slack_cost,
            has_margin: true,
            primal: primal.filter(|_| dual.is_definite()),
        }
    }

    pub fn norm(&self) -> Option<f64> {
        self.squared_norm.map(f64::sqrt).filter(|&norm| norm > 0.0)
    }

    /// 1 / |w|.
    pub fn margin(&self) -> Option<f64> {
        self.norm().filter(|_| self.has_margin).map(f64::recip)
    }

    /// Primal − dual, which certifies the result. Rounding can take it just under 0.
    pub fn gap(&self) -> Option<f64> {
        self.primal.map(|primal| (primal - self.dual).max(0.0))
    }
}
