//! What `train --json` says of a run. The field names are a promise to scripts.

use serde::Serialize;
use serde_json::{Map, Value};

use super::{Figures, StepView};
use crate::kernel::Kernel;
use crate::model::Metrics;
use crate::solver::Status;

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
    pub bias: f64,
    pub weights: Option<Map<String, Value>>,
    pub nll: Option<f64>,
    pub gradient_norm: Option<f64>,
    pub primal: Option<f64>,
    pub gap: Option<f64>,
    pub kkt_violation: Option<f64>,
    pub margin: Option<f64>,
    pub support_vectors: Option<SupportCounts>,
    pub train: Metrics,
    pub test: Option<Metrics>,
    pub seconds: Seconds,
    pub warnings: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct ClassNames {
    pub negative: String,
    pub positive: String,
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

impl Report {
    pub fn new(step_view: &StepView, figures: &Figures) -> Self {
        let prepared = &step_view.prepared;
        let stats = &step_view.stats;
        let margins = figures.margins.as_ref();
        let problem = &prepared.problem;
        let kernel = &prepared.plan.kernel_spec.kernel;
        let features = match kernel.counting().zip(problem.train.x.sequences()) {
            Some((counting, sequences)) => counting.dimension(sequences.alphabet, sequences.length_range().1),
            None => problem.preparation.width() as f64,
        };
        let is_linear = step_view.weights().is_some() || *kernel == Kernel::Linear;
        let weights = is_linear.then(|| figures.model.weights(1000).ok()).flatten();
        Self {
            status: step_view.status,
            steps: step_view.step,
            rows: problem.train.len(),
            features: if features < 1e18 { (features as u64).into() } else { features.into() },
            classes: ClassNames {
                negative: problem.classes.negative.clone(),
                positive: problem.classes.positive.clone(),
            },
            settings: prepared.settings().used_json(&prepared.plan, problem),
            objective: margins.map_or(stats.objective, |margins| margins.dual),
            bias: figures.model.bias(),
            weights: weights.map(|weights| weights.into_iter().map(|(name, weight)| (name, weight.into())).collect()),
            nll: stats.nll,
            gradient_norm: stats.residual.filter(|_| margins.is_none()),
            primal: margins.and_then(|margins| margins.primal),
            gap: margins.and_then(|margins| margins.gap()),
            kkt_violation: margins.map(|margins| margins.violation),
            margin: margins.and_then(|margins| margins.margin()),
            support_vectors: margins.map(|_| SupportCounts {
                total: stats.free + stats.bounded,
                free: stats.free,
                bounded: stats.bounded,
            }),
            train: figures.train.metrics,
            test: figures.test.as_ref().map(|test| test.metrics),
            seconds: Seconds::default(),
            warnings: figures.said(true),
            notes: figures.said(false),
        }
    }
}
