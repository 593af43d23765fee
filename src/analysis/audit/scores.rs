//! The scores that labels are judged by: a mean over several divisions into folds.

use std::sync::Arc;

use crate::data::{Class, Part, Truth};
use crate::error::Result;
use crate::model::{Decision, Platt, Scores};
use crate::numeric::Threads;
use crate::run::Prepared;
use crate::run::validation::{Validation, Visits, platt};
use crate::settings::ModelKind;
use crate::solver::Status;

/// The rows are divided into folds so many times, so that a rank owes less to which rows shared a fold.
const DIVISIONS: u64 = 3;

/// Each training row's scores from fits that were made without it, and how one ended if it did not converge.
pub fn out_of_fold(prepared: &Arc<Prepared>) -> Result<(Scores, Option<Status>)> {
    let Prepared { problem, plan, .. } = &**prepared;
    let first = prepared.out_of_fold()?;
    let can_calibrate = !problem.classes.are_many() && platt::check_size(problem).is_ok();
    // A wrong label far from the boundary pulls hard on logistic regression, and so hides others.
    let set_aside = (can_calibrate && first.failure.is_none() && plan.model() == ModelKind::Logistic)
        .then(|| as_log_odds(&problem.train, &first.scores))
        .flatten()
        .map(|log_odds| surest_disputed(&problem.train, &log_odds));

    let mut divisions = vec![first.scores.clone()];
    let mut failure = first.failure;
    for division in 1..DIVISIONS {
        let seed = prepared.settings().seed().wrapping_add(division);
        let validation = Validation::seeded(prepared, seed, Visits::Once)?;
        if let Some(scores) = set_aside.as_ref().and_then(|rows| scores_without(&validation, rows)) {
            divisions.push(scores);
        } else {
            let folds = validation.gathered(&validation.try_all(prepared.settings())?);
            failure = failure.or(folds.failure);
            divisions.push(folds.scores);
        }
    }
    let mean = mean_of(&divisions).under(first.scores.decision);
    let log_odds = can_calibrate.then(|| as_log_odds(&problem.train, &mean)).flatten();
    Ok((log_odds.unwrap_or(mean), failure))
}

/// In each class, the half of the rows given another class that lost by most.
fn surest_disputed(train: &Part, scores: &Scores) -> Vec<bool> {
    let margin = |index: usize| scores.of(index, train.class[index]);
    let mut is_among = vec![false; train.len()];
    for class in Class::BOTH {
        let mut disputed: Vec<usize> =
            (0..train.len()).filter(|&index| train.class[index] == class && margin(index) < 0.0).collect();
        disputed.sort_by(|&a, &b| margin(a).total_cmp(&margin(b)));
        disputed[..disputed.len() / 2].iter().for_each(|&index| is_among[index] = true);
    }
    is_among
}

/// Out-of-fold scores of two classes, from fits that also leave out the rows set aside. `None` if a fit fails, as it
/// does where those rows were all that kept the classes from separating.
fn scores_without(validation: &Validation, is_set_aside: &[bool]) -> Option<Scores> {
    let threads = Threads::new(validation.prepared.plan.threads);
    let fold_of = &validation.folds.of_row;
    let mut scores = vec![0.0; fold_of.len()];
    for fold in 0..validation.folds.count {
        let is_left_out = |index: usize| fold_of[index] == fold || is_set_aside[index];
        let (problem, model, _) = validation.fit_without(&is_left_out).ok().filter(|fit| fit.2 == Status::Converged)?;
        let of_left_out = model.score(&problem.test.as_ref()?.x, &threads).ok()?;
        let left_out = (0..fold_of.len()).filter(|&index| is_left_out(index));
        for (index, &score) in left_out.zip(of_left_out.of_positive()).filter(|row| fold_of[row.0] == fold) {
            scores[index] = score;
        }
    }
    Some(Scores::of_two(scores))
}

fn mean_of(divisions: &[Scores]) -> Scores {
    let mut means = Scores::default();
    for (index, of_first) in divisions[0].rows().enumerate() {
        let mean = |k: usize| divisions.iter().map(|scores| scores.row(index)[k]).sum::<f64>() / divisions.len() as f64;
        means.push(&(0..of_first.len()).map(mean).collect::<Vec<_>>());
    }
    means
}

/// Platt's fit makes the two classes' scores comparable. It takes back the bend that class weights give, and the sureness
/// that setting rows aside adds.
fn as_log_odds(train: &Part, scores: &Scores) -> Option<Scores> {
    let weights: Vec<f64> = (0..train.len()).map(|index| train.weight(index)).collect();
    let platt = platt::of_two(scores, Truth { classes: &train.class, weights: Some(&weights) }).ok()?;
    let log_odds = scores.of_positive().iter().map(|&score| platt.log_odds(score)).collect();
    Some(Scores::of_two(log_odds).under(Decision { threshold: 0.0, platt: Some(Platt::IDENTITY) }))
}
