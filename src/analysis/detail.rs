//! One row's score, taken apart.

use std::sync::Arc;

use crate::kernel::{EmbeddedRows, FittedKernel, Term};
use crate::numeric::{self, Threads};
use crate::run::{Figures, StepView};

const LISTED: usize = 6;

pub struct Detail {
    pub step_view: Arc<StepView>,
    pub figures: Arc<Figures>,
    pub index: usize,
    /// The largest terms of f(x), by name. With `rest` and the bias they add up to it.
    pub terms: Vec<(String, f64)>,
    pub rest: f64,
    pub others: usize,
    /// The nearest rows in the kernel's feature space, and K with each.
    pub nearest: Vec<(usize, f64)>,
}

impl Detail {
    pub fn new(step_view: Arc<StepView>, figures: Arc<Figures>, index: usize) -> Self {
        let problem = &step_view.prepared.problem;
        let plan = &step_view.prepared.plan;
        let train = &problem.train;
        let threads = &Threads::ONE;
        // Not the solver's own kernel, whose linear kernel is centred.
        let fitted_rows = FittedKernel::fit(&plan.kernel_spec, &train.x, threads)
            .ok()
            .map(|fitted| (fitted.embed(&train.x, threads), fitted));
        let all: Vec<u32> = (0..train.len() as u32).collect();
        let kernel_row = |(embedded, fitted): &(EmbeddedRows, FittedKernel)| {
            fitted.sums(embedded, &[Term { row: index as u32, weight: 1.0 }], embedded, &all, threads)
        };
        let kernel = fitted_rows.as_ref().map(kernel_row).unwrap_or_default();
        let closeness = |&(other, value): &(usize, f64)| {
            2.0 * value - fitted_rows.as_ref().map_or(0.0, |(embedded, _)| embedded.diagonal[other])
        };
        let nearest =
            numeric::largest(kernel.iter().copied().enumerate().filter(|row| row.0 != index), LISTED, closeness);

        let mut parts: Vec<(usize, f64)> = Vec::new();
        if let Some(duals) = step_view.duals() {
            parts.extend(
                duals
                    .dual
                    .terms(&duals.alpha)
                    .iter()
                    .filter_map(|term| Some((term.row as usize, term.weight * kernel.get(term.row as usize)?))),
            );
        } else if let Some(weights) = step_view.weights() {
            let objective = &weights.objective;
            objective.x.row(index).for_each(|feature, value| {
                parts.push((feature, weights.w()[feature] * (value + objective.shift[feature])))
            });
        }
        let largest = numeric::largest(parts.iter().copied(), LISTED, |part| part.1.abs());
        let columns = problem.preparation.feature_names();
        let name = |place: usize| {
            step_view.weights().map_or_else(
                || train.short_id(place),
                |weights| weights.objective.map.name(weights.objective.map.key(place), &columns),
            )
        };
        let rest = parts.iter().filter(|part| largest.iter().all(|listed| listed.0 != part.0)).map(|part| part.1).sum();
        let terms = largest.iter().map(|&(place, value)| (name(place), value)).collect();
        let others = parts.len() - largest.len();
        Self { step_view, figures, index, terms, rest, others, nearest }
    }
}
