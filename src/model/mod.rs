//! A fitted model, free of the solver that made it: it predicts and explains.

mod explain;
pub mod metrics;

use std::sync::{Arc, OnceLock};

pub use explain::Profile;
pub use metrics::Metrics;

use crate::data::{Classes, Dataset, Features, Preparation, Problem};
use crate::error::Result;
use crate::kernel::{FeatureMap, Kernel, Points, Similarity, Space, Term};
use crate::numeric::Threads;
use crate::settings::Plan;
use crate::solver::logistic::Weights;
use crate::solver::svm::Duals;

/// A decision function `f(x)`, with the preparation that turns a file's values into its features.
#[derive(Debug)]
pub struct Model {
    pub(crate) classes: Classes,
    pub(crate) preparation: Preparation,
    pub(crate) similarity: Similarity,
    bias: f64,
    predictor: Predictor,
}

#[derive(Debug)]
enum Predictor {
    /// f(x) = ⟨w, φ(x)⟩ + b.
    Weights { map: Arc<FeatureMap>, w: Vec<f64> },
    /// f(x) = Σ coefficient·K(support vector, x) + b.
    Support { x: Features, coefficients: Vec<f64>, embedded: OnceLock<Result<(Space, Points)>> },
}

impl Model {
    fn new(problem: &Problem, plan: &Plan, bias: f64, predictor: Predictor) -> Self {
        let (classes, preparation) = (problem.classes.clone(), problem.preparation.clone());
        Self { classes, preparation, similarity: plan.similarity.clone(), bias, predictor }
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
    pub(crate) fn of_duals(problem: &Problem, plan: &Plan, duals: &Duals, bias: f64) -> Self {
        let (dual, terms) = (&duals.dual, duals.dual.terms(&duals.alpha));
        if plan.similarity.kernel == Kernel::Linear
            && let Some(w) = dual.space.combined(&dual.points, &terms)
            && let Ok(map) = FeatureMap::fit(&plan.similarity, &problem.train.x)
        {
            let offset = dual.space.shift().map_or(0.0, |shift| shift.dot(&ndarray::aview1(&w)));
            return Self::new(problem, plan, bias - offset, Predictor::Weights { map: Arc::new(map), w });
        }
        let (rows, coefficients): (Vec<u32>, _) = terms.iter().map(|term| (term.row, term.weight)).unzip();
        Self::new(
            problem,
            plan,
            bias,
            Predictor::Support { x: problem.train.x.select(&rows), coefficients, embedded: OnceLock::new() },
        )
    }

    /// The kernel, with its defaults filled in.
    pub fn kernel(&self) -> &Kernel {
        &self.similarity.kernel
    }

    /// `b`.
    pub fn bias(&self) -> f64 {
        self.bias
    }

    /// The class that a score predicts: the positive one from 0 up.
    pub fn class_of(&self, score: f64) -> &str {
        self.classes.name(score >= 0.0)
    }

    /// `f(x)` for each row. Columns are matched by name.
    pub fn scores(&self, data: &Dataset) -> Result<Vec<f64>> {
        let rows: Vec<u32> = (0..data.len() as u32).collect();
        let x = self.preparation.apply(data, &rows, &mut Vec::new())?;
        let length = match &self.predictor {
            Predictor::Support { x, .. } => {
                x.sequences().filter(|known| known.len() > 0).map(|known| known.length_range().1)
            }
            Predictor::Weights { .. } => None,
        };
        self.kernel().check_lengths(data, &rows, &x, length)?;
        self.score(&x, &Threads::new(Threads::default_count()))
    }

    /// `f(x)` for prepared rows.
    pub(crate) fn score(&self, x: &Features, threads: &Threads) -> Result<Vec<f64>> {
        let sums = match &self.predictor {
            Predictor::Weights { map, w } => {
                map.apply(x, threads).matrix().map(|phi| phi.times(w, threads).to_vec()).unwrap_or_default()
            }
            Predictor::Support { coefficients, .. } if coefficients.is_empty() => vec![0.0; x.rows()],
            Predictor::Support { x: support, coefficients, embedded } => {
                let embed = || {
                    let space = Space::fit(&self.similarity, support, false, threads)?;
                    let points = space.embed(support, threads);
                    Ok((space, points))
                };
                let (space, support) = embedded.get_or_init(embed).as_ref().map_err(Clone::clone)?;
                let terms: Vec<Term> = (0..).zip(coefficients).map(|(row, &weight)| Term { row, weight }).collect();
                space.sums(
                    support,
                    &terms,
                    &space.embed(x, threads),
                    &(0..x.rows() as u32).collect::<Vec<_>>(),
                    threads,
                )
            }
        };
        Ok(sums.into_iter().map(|sum| sum + self.bias).collect())
    }

    /// Roughly how many operations one score takes.
    pub(crate) fn cost(&self) -> usize {
        let width = self.preparation.width();
        match &self.predictor {
            Predictor::Weights { w, .. } => 10 * w.len(),
            Predictor::Support { coefficients, .. } => coefficients.len() * (width + 20),
        }
    }
}
