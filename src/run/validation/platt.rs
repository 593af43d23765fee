//! Platt scaling: logistic regression on an SVM's out-of-fold scores.

use super::OutOfFold;
use crate::data::{Class, ClassPair, Dataset, Problem, Truth};
use crate::error::{Error, Result};
use crate::model::{Platt, Scores};
use crate::run::Run;
use crate::run::diagnosis::{Code, Finding};
use crate::settings::{Setting, Settings};
use crate::text;

/// With fewer rows in a class, two parameters fitted to their scores would be noise.
const FEWEST: usize = 10;

pub fn check_size(problem: &Problem) -> Result<()> {
    if problem.train.least_count() < FEWEST {
        return Err(Error::data(format!("there is too little data; they need {FEWEST} rows of each class.")));
    }
    Ok(())
}

/// One for each pair of classes.
pub fn of_folds(problem: &Problem, folds: &OutOfFold) -> Result<Vec<Platt>> {
    let truth = problem.train.truth();
    if let Some(status) = folds.failure {
        return Err(Error::data(format!("a fold that they would be fitted on ended as {}.", status.name())));
    }
    if !problem.classes.are_many() {
        return Ok(vec![of_two(&folds.scores, truth)?]);
    }
    let of_pair = |pair @ [negative, positive]: ClassPair| {
        fit(truth, pair, |index| folds.leads.of(index, negative) - folds.leads.of(index, positive))
    };
    problem.classes.pairs().map(of_pair).collect()
}

pub fn of_two(scores: &Scores, truth: Truth) -> Result<Platt> {
    let unrelated = "on held-out rows its scores are reversed or unrelated to the labels, so any would mislead.";
    Some(fit(truth, Class::BOTH, |index| scores[index])?)
        .filter(|platt| platt.slope > 0.0)
        .ok_or_else(|| Error::data(unrelated))
}

pub fn flat_pairs(problem: &Problem, platts: &[Platt]) -> Option<Finding> {
    let classes = &problem.classes;
    let flat = classes.pairs().zip(platts).filter(|(_, platt)| platt.slope == 0.0);
    let names =
        Some(text::some_of(flat.map(|(pair, _)| classes.pair_name(pair)), 4)).filter(|names| !names.is_empty())?;
    let text = format!(
        "On held-out rows the scores of {names} tell nothing, so there the probabilities go by the classes' shares."
    );
    Some(Finding::note(Code::Uncalibrated, text))
}

/// On the rows of two classes. Where their scores are reversed or tell nothing, it gives every row the classes' shares.
fn fit(truth: Truth, pair: ClassPair, score: impl Fn(usize) -> f64) -> Result<Platt> {
    let each = || (0..truth.classes.len()).filter(|&index| pair.contains(&truth.classes[index]));
    let labels: Vec<&str> = each().map(|index| if truth.classes[index] == pair[1] { "1" } else { "0" }).collect();
    let weights: Vec<f64> = each().map(|index| truth.weight(index)).collect();
    let scores = Dataset::from_columns([("score", each().map(score).collect())], &labels)?.with_weights(&weights)?;
    // A light penalty on the standardised score keeps the slope finite where the folds separate the classes.
    let settings = Settings::new()
        .with(Setting::L2.name(), 0.1)?
        .with(Setting::Tol.name(), 1e-9)?
        .with(Setting::Threads.name(), 1)?;
    let mut run = Run::without_history(&scores, &settings)?;
    run.finish();
    let model = run.model();
    let problem = &run.prepared().problem;
    let (centre, divisor) = problem.preparation.units()[0];
    let slope = model.weights(1)?.first().map_or(0.0, |weight| weight.1) / divisor;
    if slope > 0.0 && slope.is_finite() {
        return Ok(Platt { slope, offset: model.bias() - slope * centre });
    }
    let totals = problem.train.class_totals();
    Ok(Platt { slope: 0.0, offset: (totals[1] / totals[0]).ln() })
}
