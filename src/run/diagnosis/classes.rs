//! What can go wrong only among many classes.

use super::finding::{Code, Finding};
use crate::data::{Class, Problem};
use crate::diagnostic::{say, setting};
use crate::model::Scores;
use crate::run::{Prepared, StepView};
use crate::settings::{ModelKind, Setting, join_list};
use crate::solver::Status;
use crate::solver::logistic::Likelihood;
use crate::text;

fn names(problem: &Problem, classes: &[Class]) -> String {
    text::some_of(classes.iter().map(|&class| problem.classes.name(class)), 5)
}

/// Classes of one row: often a slip in a label, or a sign that the label is a measurement.
pub fn rare(prepared: &Prepared) -> Option<Finding> {
    let problem = &prepared.problem;
    let Problem { train, classes, .. } = &**problem;
    let counts = train.counts();
    let (lone, others): (Vec<Class>, Vec<Class>) = classes.iter().partition(|class| counts[class.index()] == 1);
    if lone.is_empty() || !classes.are_many() {
        return None;
    }
    let rows = train.name_rows(lone.iter().flat_map(|&class| train.indices_of(class)));
    let found = match lone[..] {
        [_] => format!("Class {} has only one training row ({rows})", names(problem, &lone)),
        _ => format!(
            "{} of the {} classes have only one training row ({}; {rows})",
            lone.len(),
            classes.len(),
            names(problem, &lone)
        ),
    };
    if lone.len() >= others.len() && classes.len() > 5 {
        let text =
            say!["{found}. If the label is a measurement or a name, choose another with ", setting!("label"), "."];
        return Some(Finding::warning(Code::RareClass, text));
    }
    let finding =
        Finding::warning(Code::RareClass, format!("{found}, too few to learn from or to test on. Check the spelling."));
    let kept: Vec<String> = others.iter().map(|&class| classes.name(class).into()).collect();
    Some(if kept.len() >= 2 { finding.set(Setting::Classes, join_list(&kept)) } else { finding })
}

/// Softmax with no penalty, where a plane parts some classes from others.
pub fn separated(step_view: &StepView) -> Option<Finding> {
    let problem = &step_view.prepared.problem;
    let has_ended = matches!(step_view.status, Some(Status::Converged | Status::MaxSteps | Status::Stalled));
    let weights = step_view.softmax().filter(|weights| has_ended && !weights.objective.column().is_penalised())?;
    let found = match &weights.separated_classes()[..] {
        [] => {
            let pairs = Some(weights.separated_pairs()).filter(|pairs| !pairs.is_empty())?;
            let pairs = text::some_of(pairs.into_iter().map(|pair| problem.classes.pair_name(pair)), 4);
            format!("Some rows are separated perfectly ({pairs}), so some")
        }
        one @ [_] => format!("Class {} is separated from the rest, so its", names(problem, one)),
        several => format!("Classes {} are each separated from the rest, so their", names(problem, several)),
    };
    let text = format!("{found} weights grow without end and their size means nothing.");
    Some(Finding::warning(Code::RunawayWeights, text).set(Setting::L2, 1))
}

/// Adds the pairs that an SVM's ending is true of.
pub fn naming_pairs(step_view: &StepView, finding: Finding) -> Finding {
    let Prepared { problem, plan, .. } = &*step_view.prepared;
    let Some(fits) = step_view.pairs() else { return finding };
    let ended_so = fits
        .0
        .iter()
        .zip(problem.classes.pairs())
        .filter(|(fit, _)| fit.as_ref().is_some_and(|fit| fit.status(plan.max_steps) == step_view.status));
    let pairs: Vec<String> = ended_so.map(|(_, pair)| problem.classes.pair_name(pair)).collect();
    let all = text::counted(fits.0.len(), "pair");
    let which = match pairs.len() {
        0 => format!(" {} of {all} are fitted, and only those that have begun vote.", step_view.stats.pairs),
        count => format!(" That is so in {count} of {all}: {}.", text::some_of(&pairs, 3)),
    };
    Finding { diagnostic: say![finding.diagnostic, which], ..finding }
}

pub fn never_predicted(step_view: &StepView, scores: &Scores) -> Option<Finding> {
    let Prepared { problem, plan, .. } = &*step_view.prepared;
    let mut is_predicted = vec![false; problem.classes.len()];
    (0..scores.len()).for_each(|row| is_predicted[scores.predicted(row).index()] = true);
    // A class of one row has a finding of its own.
    let counts = problem.train.counts();
    let missed: Vec<Class> =
        problem.classes.iter().filter(|class| !is_predicted[class.index()] && counts[class.index()] > 1).collect();
    if step_view.status != Some(Status::Converged) || missed.is_empty() {
        return None;
    }
    let finding =
        Finding::warning(Code::NeverPredicted, format!("No row is predicted to be {}.", names(problem, &missed)));
    let of_rows = problem.train.class_totals();
    let total = |class: Class| plan.class_weights[class] * of_rows[class.index()];
    let heaviest = problem.classes.iter().map(total).fold(0.0, f64::max);
    // Small weights act as a small C, or as a strong penalty.
    let mean_weight = problem.train.total_weight() / problem.train.len() as f64;
    Some(match plan.model() {
        ModelKind::Logistic if step_view.stats.nonzero == Some(0) && plan.l1() > 0.0 => {
            finding.set(Setting::L1, text::short(plan.l1() / 10.0))
        }
        ModelKind::Svm if plan.c() < Some(0.1 / mean_weight) => {
            finding.set(Setting::C, text::short(mean_weight.recip()))
        }
        ModelKind::Logistic if plan.l2() > 10.0 * mean_weight => finding.set(Setting::L2, text::short(mean_weight)),
        _ if missed.iter().any(|&class| 1.5 * total(class) <= heaviest) => {
            finding.set(Setting::ClassWeight, "balanced")
        }
        ModelKind::Svm if plan.c() < Some(1.0) => finding.set(Setting::C, 1),
        ModelKind::Logistic if plan.l2() > 1.0 => finding.set(Setting::L2, 1),
        ModelKind::Logistic | ModelKind::Svm => finding,
    })
}
