//! A model's weights, and the kernel values and features behind them.

use std::sync::Arc;

use crate::data::Class;
use crate::diagnostic::Diagnostic;
use crate::kernel::{FeatureMap, FittedKernel, Term};
use crate::model::{Model, Profile};
use crate::numeric::{self, Threads};
use crate::run::{Figures, StepView};

/// Rows and columns in the kernel matrix's heat map, at most.
const SAMPLED: usize = 128;
const LISTED: usize = 500;

pub struct Explanation {
    pub step_view: Arc<StepView>,
    /// The class that a positive weight speaks for.
    pub class: Class,
    /// Largest magnitude first; or why there are none. Where the kernel has no features, they are the rows' α·y.
    pub weights: Result<Vec<(String, f64)>, Diagnostic>,
    pub bias: Option<f64>,
    pub profile: Option<Profile>,
    /// Some training rows, class by class, and the kernel matrix over them.
    pub sampled: Vec<u32>,
    pub matrix: Vec<f64>,
    /// The selected training row, its largest features and how many it has.
    pub index: usize,
    pub features: Vec<(String, f64)>,
    pub feature_count: usize,
    /// Each of its letters' share of its score, and the bias that completes the score.
    pub shares: Option<(Vec<f64>, f64)>,
}

/// The largest support vectors' α·y. Among many classes, its mean over the pairs of `class`, with that as the positive one.
pub fn weights_of_rows(step_view: &StepView, class: Class, most: usize) -> Vec<(String, f64)> {
    let train = &step_view.prepared.problem.train;
    let classes = &step_view.prepared.problem.classes;
    let mut terms = step_view.duals().map(|duals| duals.terms()).unwrap_or_default();
    if let Some(fits) = step_view.pairs() {
        let mut weights = vec![0.0; train.len()];
        let own = fits.0.iter().zip(classes.pairs()).filter(|(_, pair)| pair.contains(&class));
        for vector in own.flat_map(|(fit, _)| fit.iter().flat_map(|fit| &fit.support)) {
            let index = vector.index as usize;
            weights[index] +=
                Class::of_side(train.class[index] == class).sign() * vector.alpha / (classes.len() - 1) as f64;
        }
        terms.extend((0..).zip(weights).map(|(row, weight)| Term { row, weight }).filter(|term| term.weight != 0.0));
    }
    let noun = train.dataset.row_noun();
    let largest = numeric::largest(terms, most, |term| term.weight.abs());
    largest.into_iter().map(|term| (format!("{noun} {}", train.id(term.row as usize)), term.weight)).collect()
}

impl Explanation {
    pub fn new(step_view: Arc<StepView>, figures: Option<Arc<Figures>>, index: usize, class: Class) -> Self {
        let problem = &step_view.prepared.problem;
        let kernel_spec = &step_view.prepared.plan.kernel_spec;
        let train = &problem.train;
        let threads = &Threads::ONE;
        let rough = figures.is_none().then(|| step_view.rough_model()).flatten();
        let model = figures.as_ref().map(|figures| &figures.model).or(rough.as_ref());
        let of_class = model.filter(|_| problem.classes.are_many()).map(|model| model.of_class(class));
        let model = of_class.as_ref().or(model);
        let weights = match model {
            _ if !kernel_spec.kernel.has_weights() => Ok(weights_of_rows(&step_view, class, LISTED)),
            Some(model) => model.weights(LISTED).map_err(Diagnostic::from),
            None => Ok(Vec::new()),
        };
        let stride = train.len().div_ceil(SAMPLED);
        let of_class = |class| train.indices_of(class).step_by(stride).map(|index| index as u32);
        let sampled: Vec<u32> = problem.classes.listed().into_iter().flat_map(of_class).collect();
        let x = train.x.select(&sampled);
        let all = (0..sampled.len() as u32).collect::<Vec<_>>();
        let matrix = FittedKernel::fit(kernel_spec, &x, threads)
            .map(|fitted| fitted.matrix(&fitted.embed(&x, threads), &all, &all, threads));

        let one = train.x.select(&[index as u32]);
        let columns = problem.preparation.feature_names();
        let mapped = FeatureMap::fit(kernel_spec, &one).ok().map(|map| (map.features_of(&one, 0), map));
        let named = |(features, map): &(Vec<(u128, f64)>, FeatureMap)| {
            numeric::largest(features, 200, |feature| feature.1.abs())
                .into_iter()
                .map(|&(key, value)| (map.name(key, &columns), value))
                .collect()
        };
        Self {
            class,
            weights,
            bias: model.map(Model::bias),
            profile: model.and_then(|model| model.profile(&train.x)),
            sampled,
            matrix: matrix.unwrap_or_default(),
            index,
            features: mapped.as_ref().map(named).unwrap_or_default(),
            feature_count: mapped.map_or(0, |(features, _)| features.len()),
            shares: model.and_then(|model| Some((model.letter_shares(&train.x, index)?, model.bias()))),
            step_view,
        }
    }
}
