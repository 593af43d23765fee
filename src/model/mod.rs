//! A fitted model, free of the solver that made it: it predicts and explains.

mod decision;
mod explain;
mod file;
mod libsvm;
mod many;
mod metric;
pub mod metrics;
mod scores;
mod scoring;
mod support;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use decision::{Decision, Platt};
pub use explain::Profile;
pub use many::{ClassWeights, log_odds};
use many::{Functions, Sums};
pub use metric::Metric;
pub use metrics::Metrics;
pub use scores::Scores;
pub(crate) use scoring::all_cores;
pub use scoring::{LabelledScores, ScoredRows};

use serde::{Deserialize, Serialize};
use support::Support;

use crate::data::{Class, Classes, EditCounts, Features, Preparation, Problem, Role};
use crate::error::{Error, Result};
use crate::kernel::{FeatureMap, Kernel, KernelSpec};
use crate::numeric::Threads;
use crate::settings::{ModelKind, Plan};
use crate::solver::logistic::{SoftmaxWeights, Weights};
use crate::solver::pairs::PairFits;
use crate::solver::svm::DualSolution;

/// A decision function `f(x)`, or several for many classes, with the preparation that turns a file's values into its
/// features.
#[derive(Debug, Clone)]
pub struct Model {
    pub(crate) classes: Classes,
    pub(crate) preparation: Preparation,
    pub(crate) kernel_spec: KernelSpec,
    pub(crate) about: About,
    rule: Rule,
}

#[derive(Debug, Clone)]
enum Rule {
    Two { bias: f64, predictor: Predictor },
    Many(Arc<Functions>),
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
    /// One for each pair of many classes. A slope of 0 says that the pair's scores tell nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub platts: Vec<Platt>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub threshold: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub edits: Option<EditCounts>,
    pub vectors: Vec<SupportVector>,
}

impl About {
    /// Without what belongs to one rule.
    fn bare(&self) -> Self {
        Self {
            settings: self.settings.clone(),
            label: self.label.clone(),
            sequence: self.sequence.clone(),
            spelling: self.spelling.clone(),
            platt: None,
            platts: Vec::new(),
            threshold: None,
            vectors: Vec::new(),
            ..*self
        }
    }
}

/// A training row whose α is above 0. Among many classes it is listed once, for all the pairs in which that is so.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SupportVector {
    /// Its id, or its line in the file.
    pub row: String,
    /// Whether its class is the positive one of two.
    pub positive: bool,
    /// Its α, summed over its pairs.
    pub alpha: f64,
    /// Whether α is at its bound, C, in any of them.
    pub bounded: bool,
    /// `y·f(x)`, the least over them.
    pub margin: f64,
    /// Its class, where there are many.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
    /// Its part in each pair, where there are many classes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pairs: Vec<InPair>,
}

/// A support vector's part in one pair of classes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct InPair {
    /// The pair's other class.
    pub against: Arc<str>,
    /// Its α.
    pub alpha: f64,
    /// Whether α is at its bound, C.
    pub bounded: bool,
    /// `y·f(x)`.
    pub margin: f64,
}

impl SupportVector {
    pub(crate) fn of_two(row: String, positive: bool, alpha: f64, bounded: bool, margin: f64) -> Self {
        Self { row, positive, alpha, bounded, margin, class: None, pairs: Vec::new() }
    }

    pub(crate) fn of_many(row: String, class: &str, pairs: Vec<InPair>) -> Self {
        Self {
            row,
            positive: false,
            alpha: pairs.iter().map(|own| own.alpha).sum(),
            bounded: pairs.iter().any(|own| own.bounded),
            margin: pairs.iter().map(|own| own.margin).fold(f64::INFINITY, f64::min),
            class: Some(class.into()),
            pairs,
        }
    }
}

#[derive(Debug, Clone)]
enum Predictor {
    /// f(x) = ⟨w, φ(x)⟩ + b.
    Weights { map: Arc<FeatureMap>, w: Vec<f64> },
    /// f(x) = Σ coefficient·K(support vector, x) + b.
    Support(Arc<Support>),
}

impl Model {
    fn new(problem: &Problem, plan: &Plan, rule: Rule) -> Self {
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
            platts: Vec::new(),
            threshold: None,
            edits: None,
            vectors: Vec::new(),
        };
        Self { classes, preparation, kernel_spec: plan.kernel_spec.clone(), about, rule }
    }

    /// The model that gives every row a score of 0.
    pub(crate) fn zero(problem: &Problem, plan: &Plan) -> Self {
        let classes = problem.classes.len();
        let nothing = Predictor::Support(Arc::new(Support::among(&problem.train.x, Vec::new())));
        if classes == 2 {
            return Self::new(problem, plan, Rule::Two { bias: 0.0, predictor: nothing });
        }
        let count = if plan.is_softmax() { classes } else { problem.classes.pairs().count() };
        let sums = Sums::of_support(problem.train.x.select(&[]), vec![Vec::new(); count]);
        Self::new(problem, plan, Rule::Many(Arc::new(Functions { biases: vec![0.0; count], sums })))
    }

    pub(crate) fn of_weights(problem: &Problem, plan: &Plan, weights: &Weights) -> Self {
        let predictor = Predictor::Weights { map: weights.objective.map.clone(), w: weights.w().to_vec() };
        Self::new(problem, plan, Rule::Two { bias: weights.bias(), predictor })
    }

    pub(crate) fn of_softmax(problem: &Problem, plan: &Plan, weights: &SoftmaxWeights) -> Self {
        Self::new(problem, plan, Rule::Many(Arc::new(Functions::of_softmax(weights))))
    }

    pub(crate) fn of_pairs(problem: &Problem, plan: &Plan, fits: &PairFits) -> Self {
        Self::new(problem, plan, Rule::Many(Arc::new(Functions::of_pairs(problem, &plan.kernel_spec, fits))))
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
            return Self::new(
                problem,
                plan,
                Rule::Two { bias: bias - offset, predictor: Predictor::Weights { map: Arc::new(map), w } },
            );
        }
        let pool = plan.kernel_spec.kernel.as_support(problem.train.x.clone());
        let predictor = Predictor::Support(Arc::new(Support::among(&pool, terms)));
        Self::new(problem, plan, Rule::Two { bias, predictor })
    }

    fn functions(&self) -> Option<&Functions> {
        if let Rule::Many(functions) = &self.rule { Some(functions) } else { None }
    }

    /// The one function of two classes.
    fn sole_predictor(&self) -> Option<&Predictor> {
        match &self.rule {
            Rule::Two { predictor, .. } => Some(predictor),
            Rule::Many(_) => None,
        }
    }

    /// As [`Self::sole_predictor`], for a caller who must be told. `instead` names what serves many classes.
    fn predictor(&self, instead: &str) -> Result<&Predictor> {
        self.sole_predictor().ok_or_else(|| {
            Error::usage(format!("this model has {} classes, and so no one f(x). Use {instead}.", self.classes.len()))
        })
    }

    /// The kernel, with its defaults filled in.
    pub fn kernel(&self) -> &Kernel {
        &self.kernel_spec.kernel
    }

    /// `b`. Many classes have no one bias, and give NaN: see [`Self::biases`].
    pub fn bias(&self) -> f64 {
        if let Rule::Two { bias, .. } = self.rule { bias } else { f64::NAN }
    }

    /// Each function's `b`: one for two classes, one for each class under softmax, and else one for each pair, in the
    /// order (0, 1), (0, 2), …, (1, 2), ….
    pub fn biases(&self) -> Vec<f64> {
        self.functions().map_or_else(|| vec![self.bias()], |functions| functions.biases.clone())
    }

    /// The classes' names: the negative one and then the positive one, or many in sorted order.
    pub fn classes(&self) -> Vec<&str> {
        self.classes.names().iter().map(String::as_str).collect()
    }

    /// Of two classes, the one that a score predicts: the positive one from [`Self::threshold`] up. Of many no one score
    /// tells, and the name is empty: see [`Self::predict`].
    pub fn class_of(&self, score: f64) -> &str {
        if self.classes.are_many() { "" } else { self.classes.name(Class::of_side(score >= self.threshold())) }
    }

    /// The probability of the positive class of two at a score. An SVM has one only if it was fitted with
    /// `probability`. For many classes, see [`Self::probabilities`].
    pub fn probability(&self, score: f64) -> Option<f64> {
        self.log_odds(score).map(crate::numeric::scalar::sigmoid)
    }

    fn log_odds(&self, score: f64) -> Option<f64> {
        self.decision().platt.filter(|_| !self.classes.are_many()).map(|platt| platt.log_odds(score))
    }

    /// How its training rows differed from their file, if they were edited.
    pub fn edits(&self) -> Option<EditCounts> {
        self.about.edits
    }

    /// An SVM's support vectors, in file order.
    pub fn support_vectors(&self) -> &[SupportVector] {
        &self.about.vectors
    }

    /// The scores of prepared rows.
    pub(crate) fn score(&self, x: &Features, threads: &Threads) -> Result<Scores> {
        let (bias, predictor) = match &self.rule {
            Rule::Two { bias, predictor } => (bias, predictor),
            Rule::Many(functions) => return Ok(self.scores_of_many(functions, x, threads)?.under(self.decision())),
        };
        let sums = match predictor {
            Predictor::Weights { map, w } => {
                map.apply(x, threads).matrix().map(|phi| phi.times(w, threads).to_vec()).unwrap_or_default()
            }
            Predictor::Support(support) => support.sums(&self.kernel_spec, x, threads)?,
        };
        Ok(Scores::of_two(sums.into_iter().map(|sum| sum + bias).collect()).under(self.decision()))
    }

    /// Roughly how many operations one score takes.
    pub(crate) fn cost(&self) -> usize {
        let width = self.preparation.width();
        match &self.rule {
            Rule::Two { predictor: Predictor::Weights { w, .. }, .. } => 10 * w.len(),
            Rule::Two { predictor: Predictor::Support(support), .. } => support.len() * (width + 20),
            Rule::Many(functions) => functions.cost(width),
        }
    }
}
