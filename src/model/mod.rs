//! A fitted model, free of the solver that made it: it predicts and explains.

mod explain;
mod file;
mod libsvm;
pub mod metrics;
mod scoring;
mod support;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use explain::Profile;
pub use metrics::Metrics;

use serde::{Deserialize, Serialize};
use support::Support;

use crate::data::{Class, Classes, Features, Preparation, Problem, Role};
use crate::error::Result;
use crate::kernel::{FeatureMap, Kernel, KernelSpec};
use crate::numeric::Threads;
use crate::settings::{ModelKind, Plan};
use crate::solver::logistic::Weights;
use crate::solver::svm::DualSolution;

/// A decision function `f(x)`, with the preparation that turns a file's values into its features.
#[derive(Debug, Clone)]
pub struct Model {
    pub(crate) classes: Classes,
    pub(crate) preparation: Preparation,
    pub(crate) kernel_spec: KernelSpec,
    pub(crate) about: About,
    bias: f64,
    predictor: Predictor,
}

/// How a model came to be, and how its data was read.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct About {
    pub model: ModelKind,
    /// As used, with the defaults filled in.
    pub settings: serde_json::Map<String, serde_json::Value>,
    /// The training file's columns for the label and the sequences.
    pub label: Option<String>,
    pub sequence: Option<String>,
    pub spelling: crate::data::Spelling,
    /// The one length of the sequences, for a kernel that needs one.
    pub length: Option<usize>,
    /// The lengths of the shortest training sequence and the longest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lengths: Option<(usize, usize)>,
    pub platt: Option<Platt>,
    pub vectors: Vec<SupportVector>,
}

/// p = σ(slope·f(x) + offset), with a slope above 0.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Platt {
    pub slope: f64,
    pub offset: f64,
}

/// A training row whose α is above 0.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SupportVector {
    /// Its id, or its line in the file.
    pub row: String,
    /// Whether its class is the positive one.
    pub positive: bool,
    /// Its α.
    pub alpha: f64,
    /// Whether α is at its bound, C.
    pub bounded: bool,
    /// `y·f(x)`.
    pub margin: f64,
}

#[derive(Debug, Clone)]
enum Predictor {
    /// f(x) = ⟨w, φ(x)⟩ + b.
    Weights { map: Arc<FeatureMap>, w: Vec<f64> },
    /// f(x) = Σ coefficient·K(support vector, x) + b.
    Support(Arc<Support>),
}

impl Model {
    fn new(problem: &Problem, plan: &Plan, bias: f64, predictor: Predictor) -> Self {
        let classes = problem.classes.clone();
        let preparation = problem.preparation.clone();
        let dataset = &problem.train.dataset;
        let sequences = problem.train.x.sequences();
        let about = About {
            model: plan.model(),
            settings: serde_json::Map::new(),
            label: dataset.column_in_role(&Role::Label),
            sequence: dataset.column_in_role(&Role::Sequence),
            spelling: dataset.provenance.spelling.clone(),
            length: sequences
                .filter(|_| matches!(plan.kernel_spec.kernel, Kernel::WeightedDegree { .. }))
                .map(|all| all.length_range().1),
            lengths: sequences.map(|all| all.length_range()),
            platt: None,
            vectors: Vec::new(),
        };
        Self { classes, preparation, kernel_spec: plan.kernel_spec.clone(), about, bias, predictor }
    }

    /// The model that gives every row a score of 0.
    pub(crate) fn zero(problem: &Problem, plan: &Plan) -> Self {
        Self::new(problem, plan, 0.0, Predictor::Support(Arc::new(Support::among(&problem.train.x, Vec::new()))))
    }

    pub(crate) fn of_weights(problem: &Problem, plan: &Plan, weights: &Weights) -> Self {
        Self::new(
            problem,
            plan,
            weights.bias(),
            Predictor::Weights { map: weights.objective.map.clone(), w: weights.w().to_vec() },
        )
    }

    /// `bias` is the solver's, which goes with its centred rows.
    pub(crate) fn of_duals(problem: &Problem, plan: &Plan, duals: &DualSolution, bias: f64) -> Self {
        let dual = &duals.dual;
        let terms = duals.terms();
        if plan.kernel_spec.kernel == Kernel::Linear
            && let Some(w) = dual.gram.combined(&terms)
            && let Ok(map) = FeatureMap::fit(&plan.kernel_spec, &problem.train.x)
        {
            let offset = dual.gram.fitted.shift().map_or(0.0, |shift| shift.dot(&ndarray::aview1(&w)));
            return Self::new(problem, plan, bias - offset, Predictor::Weights { map: Arc::new(map), w });
        }
        Self::new(problem, plan, bias, Predictor::Support(Arc::new(Support::among(&problem.train.x, terms))))
    }

    /// The kernel, with its defaults filled in.
    pub fn kernel(&self) -> &Kernel {
        &self.kernel_spec.kernel
    }

    /// `b`.
    pub fn bias(&self) -> f64 {
        self.bias
    }

    /// The classes' names: the negative one, and then the positive one.
    pub fn classes(&self) -> Vec<&str> {
        Class::BOTH.map(|class| self.classes.name(class)).into()
    }

    /// The class that a score predicts: the positive one from 0 up.
    pub fn class_of(&self, score: f64) -> &str {
        self.classes.name(Class::of_score(score))
    }

    /// The probability of the positive class at a score. An SVM has one only if it was fitted with `probability`.
    pub fn probability(&self, score: f64) -> Option<f64> {
        let of_logistic = (self.about.model == ModelKind::Logistic).then_some(score);
        of_logistic
            .or(self.about.platt.map(|platt| platt.slope * score + platt.offset))
            .map(crate::numeric::scalar::sigmoid)
    }

    /// An SVM's support vectors, in file order.
    pub fn support_vectors(&self) -> &[SupportVector] {
        &self.about.vectors
    }

    /// `f(x)` for prepared rows.
    pub(crate) fn score(&self, x: &Features, threads: &Threads) -> Result<Vec<f64>> {
        let sums = match &self.predictor {
            Predictor::Weights { map, w } => {
                map.apply(x, threads).matrix().map(|phi| phi.times(w, threads).to_vec()).unwrap_or_default()
            }
            Predictor::Support(support) => support.sums(&self.kernel_spec, x, threads)?,
        };
        Ok(sums.into_iter().map(|sum| sum + self.bias).collect())
    }

    /// Roughly how many operations one score takes.
    pub(crate) fn cost(&self) -> usize {
        let width = self.preparation.width();
        match &self.predictor {
            Predictor::Weights { w, .. } => 10 * w.len(),
            Predictor::Support(support) => support.len() * (width + 20),
        }
    }
}
