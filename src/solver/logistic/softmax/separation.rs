//! Classes that a plane parts from others. With no penalty, their weights grow without end.

use ndarray::Array1;

use super::{SoftmaxWeights, newton};
use crate::data::{Class, ClassPair, class_pairs, pair_of, place_of_pair};
use crate::numeric;
use crate::solver::logistic::likelihood::Likelihood;

/// The operations that the search for separated pairs may take.
const MOST_OPERATIONS: f64 = 2e10;

/// At a true minimum Newton's step is tiny. Where rows are separated it adds about 1 to their margins, and takes from
/// no other row's.
const LEAST_GAIN: f64 = 0.3;
const MOST_LOSS: f64 = 0.02;

/// A row with a wider margin gains from any tiny step, and proves nothing.
const FAR_OUT: f64 = 60.0;

impl SoftmaxWeights {
    /// The classes that one plane parts from all the others, as these weights show.
    pub fn separated_classes(&self) -> Vec<Class> {
        let softmax = &*self.objective;
        let z = |row: usize| softmax.of_row(&self.z, row);
        let rows = || 0..softmax.y.len();
        let parts = |class: Class, score: &dyn Fn(usize) -> f64| {
            let of_own = numeric::extent(rows().filter(|&row| softmax.y[row] == class).map(score));
            of_own.is_some_and(|(least, _)| rows().all(|row| softmax.y[row] == class || score(row) < least))
        };
        let is_separated = |&class: &Class| {
            let k = class.index();
            parts(class, &|row| z(row)[k]) || (0..softmax.classes).any(|l| parts(class, &|row| z(row)[k] - z(row)[l]))
        };
        Class::first(softmax.classes).filter(is_separated).collect()
    }

    /// The pairs of classes between which some rows' margins would grow for ever. It holds only at the end of a fit.
    pub fn separated_pairs(&self) -> Vec<ClassPair> {
        let softmax = &*self.objective;
        let operations = softmax.column.x.stored() as f64 * softmax.classes as f64 * self.theta.len().min(1000) as f64;
        if operations > MOST_OPERATIONS {
            return Vec::new();
        }
        let gradient = softmax.pull_back(&self.theta, &softmax.slopes(&self.z));
        let dz = softmax.scores(&newton::solve(softmax, &softmax.probabilities(&self.z), &gradient, 1e-6));
        let mut gains = vec![0.0f64; class_pairs(softmax.classes).count()];
        for (row, &own) in softmax.y.iter().enumerate() {
            let margin = |z: &Array1<f64>, other: Class| {
                softmax.of_row(z, row)[own.index()] - softmax.of_row(z, row)[other.index()]
            };
            for other in Class::first(softmax.classes).filter(|&other| other != own && margin(&self.z, other) < FAR_OUT)
            {
                let gain = margin(&dz, other);
                if gain < -MOST_LOSS {
                    return Vec::new();
                }
                let most = &mut gains[place_of_pair(pair_of(own, other), softmax.classes)];
                *most = most.max(gain);
            }
        }
        class_pairs(softmax.classes).zip(gains).filter(|(_, gain)| *gain >= LEAST_GAIN).map(|(pair, _)| pair).collect()
    }
}
