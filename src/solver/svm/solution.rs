//! An SVM's solution, copied out of its solver, and the figures that follow from it.

use std::sync::Arc;

use super::problem::{AlphaStatus, BiasLimits, Constraint, DualProblem};
use super::smo::state::SmoState;
use crate::kernel::{EmbeddedRows, Gram, Term};
use crate::numeric::Threads;

#[derive(Clone)]
pub struct DualSolution {
    pub dual: Arc<DualProblem>,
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

impl DualSolution {
    /// The solution with other α, whose scores must be found from scratch.
    pub fn with_alpha(&self, alpha: Vec<f64>) -> Self {
        Self { dual: self.dual.clone(), alpha: alpha.into(), state: None }
    }

    pub fn status(&self, row: usize) -> AlphaStatus {
        self.dual.status(row, self.alpha[row])
    }

    /// The terms αₜyₜK(xₜ, ·) of the support vectors.
    pub fn terms(&self) -> Vec<Term> {
        self.dual.terms(&self.alpha)
    }

    /// Whether [`Self::margins`] needs no kernel values.
    pub fn is_up_to_date(&self) -> bool {
        self.state.as_ref().is_some_and(|state| state.is_up_to_date())
    }

    pub fn margins(&self, threads: &Threads) -> Margins {
        let gradient = match &self.state {
            Some(state) => state.gradient_now(&self.dual, threads),
            None => self.dual.gradient(&self.alpha, threads),
        };
        let mut margins = Margins::new(&self.dual, &self.alpha, &gradient);
        // Equal rows gather different rounding errors along the way, which would break their tie in a ranking.
        for set in self.dual.gram.twins(threads) {
            let score = margins.scores[set[0]];
            set.iter().for_each(|&row| margins.scores[row] = score);
        }
        margins
    }

    /// f(x) for each of `rows`, which the same kernel has embedded.
    pub fn scores_of(&self, rows: &EmbeddedRows, threads: &Threads) -> Vec<f64> {
        let Gram { fitted, embedded, .. } = &*self.dual.gram;
        let bias = self.margins(threads).bias;
        let all: Vec<u32> = (0..rows.x.rows() as u32).collect();
        fitted.sums(embedded, &self.terms(), rows, &all, threads).into_iter().map(|sum| sum + bias).collect()
    }

    /// The bias as the current block alone implies it, which takes no work.
    pub fn rough_bias(&self) -> Option<f64> {
        let block = &self.state.as_ref()?.block;
        let rows = block.rows.iter().map(|&row| row as usize);
        Some(self.dual.bias(&self.alpha, rows.zip(block.gradient.iter().copied())))
    }
}

impl Margins {
    pub(super) fn new(dual: &DualProblem, alpha: &[f64], gradient: &[f64]) -> Self {
        let y = &dual.y;
        let rows = || 0..dual.len();
        let with_gradients = || rows().map(|row| (row, gradient[row]));
        let BiasLimits { up_max, low_min } = dual.bias_limits(alpha, with_gradients());
        let (bias, violation, bias_penalty) = match dual.constraint {
            Constraint::Balanced => (dual.bias(alpha, with_gradients()), (up_max - low_min).max(0.0), 0.0),
            Constraint::BoundsOnly => {
                let bias: f64 = rows().map(|row| alpha[row] * y[row]).sum();
                (bias, (up_max - bias).max(0.0) + (bias - low_min).max(0.0), bias * bias)
            }
        };
        let scores: Vec<f64> = rows().map(|row| y[row] - gradient[row] + bias).collect();
        let squared_norm = rows().map(|row| alpha[row] * (1.0 - y[row] * gradient[row])).sum::<f64>().max(0.0);
        let margin = |row: usize| y[row] * scores[row];
        let (slack_cost, primal) = if dual.is_hard() {
            // The only feasible multiple of (w, b) to hand is the one that puts the nearest row on its margin.
            let nearest = rows().filter(|&row| dual.bounds[row] > 0.0).map(margin).fold(f64::INFINITY, f64::min);
            (0.0, (nearest > 0.0).then(|| squared_norm / 2.0 / (nearest * nearest)))
        } else {
            let cost: f64 = rows().map(|row| dual.bounds[row] * (1.0 - margin(row)).max(0.0)).sum();
            (cost, Some((squared_norm + bias_penalty) / 2.0 + cost))
        };
        let is_definite = dual.gram.is_definite();
        Self {
            scores,
            bias,
            dual: dual.objective(alpha, gradient) - bias_penalty / 2.0,
            violation,
            squared_norm: is_definite.then_some(squared_norm),
            slack_cost,
            has_margin: true,
            primal: primal.filter(|_| is_definite),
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
