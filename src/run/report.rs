//! What `train --json` says of a run. The field names are a promise to scripts.

use serde::Serialize;
use serde_json::{Map, Value};

use super::{Figures, Prepared, StepView};
use crate::data::{ClassPair, EditCounts};
use crate::kernel::Kernel;
use crate::model::Metrics;
use crate::solver::Status;
use crate::solver::pairs::{PairFit, PairFits};

#[derive(Serialize)]
pub struct Report {
    pub status: Option<Status>,
    pub steps: u64,
    pub rows: usize,
    /// For sequences, how many features the kernel has.
    pub features: Value,
    pub classes: ClassNames,
    pub settings: Map<String, Value>,
    pub objective: f64,
    /// `None` for many classes.
    pub bias: Option<f64>,
    /// Under softmax, by class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub biases: Option<Map<String, Value>>,
    /// By feature; under softmax, by class and then by feature.
    pub weights: Option<Map<String, Value>>,
    /// How many of logistic regression's weights are not 0.
    pub nonzero: Option<usize>,
    /// The score from which a row is called positive, if one was set.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threshold: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edits: Option<EditCounts>,
    pub nll: Option<f64>,
    pub gradient_norm: Option<f64>,
    pub primal: Option<f64>,
    pub gap: Option<f64>,
    pub kkt_violation: Option<f64>,
    pub margin: Option<f64>,
    pub support_vectors: Option<SupportCounts>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pairs: Option<Vec<PairReport>>,
    pub train: Metrics,
    pub test: Option<Metrics>,
    pub seconds: Seconds,
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum ClassNames {
    Two { negative: String, positive: String },
    Many { names: Vec<String> },
}

/// One pair's SVM. One that has not begun has no status and no steps.
#[derive(Serialize)]
pub struct PairReport {
    pub negative: String,
    pub positive: String,
    pub status: Option<Status>,
    pub steps: u64,
    pub rows: usize,
    pub objective: f64,
    pub bias: f64,
    pub kkt_violation: Option<f64>,
    pub margin: Option<f64>,
    pub support_vectors: SupportCounts,
}

#[derive(Serialize)]
pub struct SupportCounts {
    pub total: u32,
    pub free: u32,
    pub bounded: u32,
}

#[derive(Serialize, Default)]
pub struct Seconds {
    pub read: f64,
    pub fit: f64,
}

/// The most weights that are listed, for each class.
const MOST_WEIGHTS: usize = 1000;

fn by_name<T: Into<Value>>(entries: impl IntoIterator<Item = (String, T)>) -> Map<String, Value> {
    entries.into_iter().map(|(name, value)| (name, value.into())).collect()
}

impl SupportCounts {
    fn new(free: u32, bounded: u32) -> Self {
        Self { total: free + bounded, free, bounded }
    }
}

impl PairReport {
    pub fn all(step_view: &StepView, fits: &PairFits) -> Vec<Self> {
        let Prepared { problem, plan, .. } = &*step_view.prepared;
        let counts = problem.train.counts();
        let unbegun = PairFit::default();
        let report = |(fit, [negative, positive]): (Option<&PairFit>, ClassPair)| {
            let known = fit.unwrap_or(&unbegun);
            let support = known.counts();
            Self {
                negative: problem.classes.name(negative).into(),
                positive: problem.classes.name(positive).into(),
                status: fit.and_then(|fit| fit.status(plan.max_steps)),
                steps: known.steps,
                rows: counts[negative.index()] + counts[positive.index()],
                objective: known.dual,
                bias: known.bias,
                kkt_violation: fit.map(|fit| fit.violation),
                margin: known.margin,
                support_vectors: SupportCounts::new(support.free, support.bounded),
            }
        };
        fits.0.iter().map(Option::as_deref).zip(problem.classes.pairs()).map(report).collect()
    }
}

impl Report {
    pub fn new(step_view: &StepView, figures: &Figures) -> Self {
        let prepared = &step_view.prepared;
        let stats = &step_view.stats;
        let margins = figures.margins.as_ref();
        let problem = &prepared.problem;
        let kernel = &prepared.plan.kernel_spec.kernel;
        let features = match kernel.counting().zip(problem.train.x.sequences()) {
            Some((counting, sequences)) => counting.dimension(sequences.alphabet, sequences.length_range().1),
            // A kernel matrix's first column only numbers its rows.
            None => (problem.preparation.width() - usize::from(*kernel == Kernel::Precomputed)) as f64,
        };
        let is_linear = step_view.weights().is_some() || *kernel == Kernel::Linear;
        let weights = is_linear.then(|| figures.model.weights(MOST_WEIGHTS).ok()).flatten().map(by_name);
        let by_class = step_view.softmax().and_then(|_| figures.model.weights_by_class(MOST_WEIGHTS).ok());
        let biases = by_class.as_ref().map(|sets| by_name(sets.iter().map(|set| (set.class.clone(), set.bias))));
        let by_class = by_class.map(|sets| by_name(sets.into_iter().map(|set| (set.class, by_name(set.weights)))));
        let fits = step_view.pairs();
        let primal_of_pairs = fits.and_then(|fits| fits.0.iter().map(|fit| fit.as_ref()?.primal).sum::<Option<f64>>());
        Self {
            status: step_view.status,
            steps: step_view.step,
            rows: problem.train.len(),
            features: if features < 1e18 { (features as u64).into() } else { features.into() },
            classes: match problem.classes.names() {
                [negative, positive] => ClassNames::Two { negative: negative.clone(), positive: positive.clone() },
                names => ClassNames::Many { names: names.into() },
            },
            settings: prepared.settings().used_json(&prepared.plan, problem),
            objective: margins.map_or(stats.objective, |margins| margins.dual),
            bias: (!problem.classes.are_many()).then(|| figures.model.bias()),
            biases,
            weights: weights.or(by_class),
            nonzero: stats.nonzero,
            threshold: figures.model.about.threshold,
            edits: figures.model.edits(),
            nll: stats.nll,
            gradient_norm: stats.residual.filter(|_| !step_view.is_svm()),
            primal: margins.and_then(|margins| margins.primal).or(primal_of_pairs),
            gap: margins
                .and_then(|margins| margins.gap())
                .or(primal_of_pairs.map(|primal| (primal - stats.objective).max(0.0))),
            kkt_violation: margins.map(|margins| margins.violation).or(fits.and(stats.residual)),
            margin: margins.and_then(|margins| margins.margin()),
            support_vectors: (margins.is_some() || fits.is_some())
                .then(|| SupportCounts::new(stats.free, stats.bounded)),
            pairs: fits.map(|fits| PairReport::all(step_view, fits)),
            train: figures.train.metrics,
            test: figures.test.as_ref().map(|test| test.metrics),
            seconds: Seconds::default(),
            warnings: figures.said(true),
            notes: figures.said(false),
        }
    }
}
