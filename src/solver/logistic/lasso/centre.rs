//! Softmax is the same if one number is added to a feature's weight in every class, or to every bias.
//!
//! Only the penalty changes along such a line. Coordinate descent would crawl along it, and conjugate gradients would
//! find no curvature there, so the model goes straight to its best point (Friedman, Hastie and Tibshirani 2010, §4.1).

use super::model::Model;
use crate::solver::logistic::objective::slice;

/// The c that minimises Σ `l1`·|w − c| + (`l2`/2)·(w − c)². With no `l2` it is a median, which leaves a weight at 0.
pub fn best_centre(weights: &mut [f64], l1: f64, l2: f64) -> f64 {
    weights.sort_by(f64::total_cmp);
    let count = weights.len() as f64;
    let mean = weights.iter().sum::<f64>() / count;
    let slope = |c: f64, below: usize| l2 * count * (c - mean) + l1 * (2.0 * below as f64 - count);
    let below = (0..weights.len()).find(|&k| slope(weights[k], k + 1) >= 0.0).unwrap_or(0);
    // The slope passes 0 at this weight's kink, or on the straight piece before it.
    let excess = slope(weights[below], below);
    if excess > 0.0 { weights[below] - excess / (l2 * count) } else { weights[below] }
}

impl Model<'_> {
    /// Centres each feature that is in every class's working set.
    pub fn centre_weights(&mut self) {
        if self.blocks.len() == 1 {
            return;
        }
        let stride = self.objective.n() + 1;
        let mut classes_using = vec![0; stride];
        self.places().for_each(|place| classes_using[place % stride] += 1);
        for feature in (0..stride).filter(|&feature| classes_using[feature] == self.blocks.len()) {
            let mut weights: Vec<f64> = self.blocks.iter().map(|block| self.target[block.start + feature]).collect();
            let centre = best_centre(&mut weights, self.objective.l1, self.objective.l2);
            self.blocks.iter().for_each(|block| self.target[block.start + feature] -= centre);
        }
    }

    /// The biases have no penalty, and are kept summing to 0.
    pub fn centre_biases(&mut self) {
        if self.blocks.len() == 1 || !self.objective.has_bias() {
            return;
        }
        let n = self.objective.n();
        let plain = |column: &[f64]| self.objective.plain_bias(&column.iter().copied().collect());
        let mean = slice(&self.target).chunks(n + 1).map(plain).sum::<f64>() / self.blocks.len() as f64;
        self.blocks.iter().for_each(|block| self.target[block.start + n] -= mean);
    }
}
