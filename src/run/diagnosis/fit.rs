//! What the course of a fit says: how it ended, and whether its result is of use.

use super::finding::{Code, Finding};
use super::{classes, probabilities};
use crate::data::{Class, Input};
use crate::diagnostic::{say, setting};
use crate::kernel::Kernel;
use crate::model::Scores;
use crate::run::StepView;
use crate::settings::{ModelKind, Optimizer, Setting};
use crate::solver::Status;
use crate::solver::logistic::Weights;
use crate::solver::svm::{Margins, few_features};
use crate::{numeric, text};

pub fn of_fit(step_view: &StepView, scores: &Scores, margins: Option<&Margins>) -> Vec<Finding> {
    let cause = cause(step_view, margins);
    let others = [
        runaway_weights(step_view),
        overlooked_difference(step_view),
        classes::separated(step_view),
        if step_view.has_many_classes() {
            classes::never_predicted(step_view, scores)
        } else {
            one_class(step_view, scores)
        },
        slow_linear(step_view),
        probabilities::bent(step_view, scores),
        probabilities::against_label(step_view, scores),
    ];
    [cause].into_iter().chain(others).flatten().collect()
}

/// Why the run has ended without converging, if it has, without a pass over the rows.
pub fn of_ending(step_view: &StepView) -> Option<Finding> {
    cause(step_view, None)
}

fn cause(step_view: &StepView, margins: Option<&Margins>) -> Option<Finding> {
    rate_too_high(step_view).or_else(|| Some(classes::naming_pairs(step_view, ending(step_view, margins)?)))
}

fn rate_too_high(step_view: &StepView) -> Option<Finding> {
    let rate = step_view.prepared.plan.rate()?;
    let rises =
        step_view.weights().map(|weights| weights.rises).or(step_view.softmax().map(|weights| weights.rises))?;
    let is_failing =
        rises > 0 && step_view.status != Some(Status::Converged) && step_view.status != Some(Status::Separable);
    let text = format!(
        "The rate {} is too high: steps overshoot and raise the objective. A line search needs no rate.",
        text::exact(rate)
    );
    (is_failing || step_view.status == Some(Status::Diverged))
        .then(|| Finding::warning(Code::RateTooHigh, text).unset(Setting::Lr))
}

fn ending(step_view: &StepView, margins: Option<&Margins>) -> Option<Finding> {
    Some(match step_view.status? {
        Status::Converged => return None,
        Status::Interrupted => Finding::warning(Code::Interrupted, "The run was interrupted before it converged."),
        Status::Separable => {
            let why = "every row is on its right side, so with no penalty the weights would grow for ever";
            Finding::warning(Code::Separable, format!("The classes are separable: {why}.")).set(Setting::L2, 1)
        }
        Status::NotSeparable if step_view.has_many_classes() => {
            Finding::warning(Code::NotSeparable, "Some classes overlap or all but touch, so they have no hard margin.")
                .set(Setting::C, 1)
        }
        Status::NotSeparable => overlap(step_view, margins)?,
        Status::Diverged => {
            let text = "The objective is no longer finite; the features are probably too large.";
            Finding::warning(Code::Diverged, text).set(Setting::Scale, "standard")
        }
        Status::Stalled => stalled(step_view, margins),
        limit @ (Status::MaxSteps | Status::MaxSeconds) => out_of_budget(step_view, limit),
    })
}

fn stalled(step_view: &StepView, margins: Option<&Margins>) -> Finding {
    let plan = &step_view.prepared.plan;
    if plan.optimizer() == Optimizer::Gd {
        return Finding::warning(Code::Stalled, "Gradient descent stalled: its steps are lost in rounding.")
            .set(Setting::Optimizer, "newton");
    }
    let reached = margins.map_or(step_view.stats.remaining.unwrap_or(10.0) * plan.tol, |margins| margins.violation);
    let tol = text::exact(plan.tol);
    let finding = Finding::warning(
        Code::Stalled,
        format!("The fit stalled: rounding leaves no progress to make towards a tolerance of {tol}."),
    );
    match 10f64.powf(reached.max(plan.tol).log10().ceil() + 1.0) {
        within_reach if within_reach <= 0.01 && reached > plan.tol => {
            finding.set(Setting::Tol, text::short(within_reach))
        }
        _ if plan.optimizer() == Optimizer::Lbfgs => finding.set(Setting::Optimizer, "newton"),
        _ if step_view.prepared.is_unscaled() => finding.set(Setting::Scale, "standard"),
        _ if plan.c() > Some(1.0) => finding.set(Setting::C, 1),
        _ => finding,
    }
}

fn overlap(step_view: &StepView, margins: Option<&Margins>) -> Option<Finding> {
    let alpha = &step_view.duals()?.alpha;
    let bound = margins?.squared_norm.map_or(String::new(), |squared| {
        format!(" (none is wider than {})", text::figure(squared.sqrt() / alpha.iter().sum::<f64>()))
    });
    let heaviest = numeric::largest((0..alpha.len()).filter(|&row| alpha[row] > 0.0), 4, |&row| alpha[row]);
    let rows = step_view.prepared.problem.train.name_rows(heaviest);
    Some(
        Finding::warning(
            Code::NotSeparable,
            format!(
                "The classes overlap or all but touch, so there is no hard margin{bound}. The most α is held by {rows}."
            ),
        )
        .set(Setting::C, 1),
    )
}

fn out_of_budget(step_view: &StepView, limit: Status) -> Finding {
    let plan = &step_view.prepared.plan;
    let stopped = format!("Stopped by {} before converging", limit.name());
    let has_cause = step_view.prepared.findings().iter().any(|finding| finding.code == Code::UnevenScales);
    let steps = if plan.is_one_against_one() && limit == Status::MaxSteps { plan.max_steps } else { step_view.step };
    let is_long = steps >= 1000.max(10 * step_view.prepared.problem.train.len() as u64);
    match (plan.optimizer(), plan.max_seconds.filter(|_| limit == Status::MaxSeconds)) {
        (_, Some(seconds)) if step_view.leap_is_next => {
            Finding::warning(Code::OutOfBudget, format!("{stopped}, within a leap, which must be taken in one go."))
                .set(Setting::MaxSeconds, text::short((10.0 * seconds).max(1.0)))
        }
        _ if has_cause && is_long => {
            Finding::warning(Code::OutOfBudget, format!("{stopped}, probably because of the columns' scales."))
                .set(Setting::Scale, "standard")
        }
        (Optimizer::Gd, _) if step_view.step >= 1000 => Finding::warning(
            Code::OutOfBudget,
            format!("{stopped}: gradient descent crawls when columns are correlated or the rate is low."),
        )
        .set(Setting::Optimizer, "newton"),
        (Optimizer::Smo, _) if is_long && plan.c() > Some(10.0) => Finding::warning(
            Code::OutOfBudget,
            format!("{stopped}: a large C is slow when the margin is thin or the classes overlap."),
        )
        .set(Setting::C, 1),
        (_, Some(seconds)) => Finding::warning(Code::OutOfBudget, format!("{stopped}."))
            .set(Setting::MaxSeconds, text::short((10.0 * seconds).max(1.0))),
        _ => Finding::warning(Code::OutOfBudget, format!("{stopped}."))
            .set(Setting::MaxSteps, plan.max_steps.saturating_mul(10).max(100_000)),
    }
}

fn runaway_weights(step_view: &StepView) -> Option<Finding> {
    let weights = step_view
        .weights()
        .filter(|_| matches!(step_view.status, Some(Status::Converged | Status::MaxSteps | Status::Stalled)))?;
    let names = feature_names(step_view, weights, &weights.runaway_features());
    let mut text = format!(
        "Some rows are separated perfectly by {}, so those weights grow without end and their size means nothing.",
        text::some_of(&names, 5)
    );
    let has_runaway_level =
        |input: &&Input| input.categories().iter().any(|level| names.contains(&format!("{}={level}", input.name())));
    if let Some(input) = step_view.prepared.problem.preparation.inputs().iter().find(has_runaway_level) {
        text += &format!(" Nor does the score of a row whose {} is blank or new.", input.name());
    }
    (!names.is_empty()).then(|| Finding::warning(Code::RunawayWeights, text).set(Setting::L2, 1))
}

fn overlooked_difference(step_view: &StepView) -> Option<Finding> {
    let weights =
        step_view.weights().filter(|_| matches!(step_view.status, Some(Status::Converged | Status::Stalled)))?;
    let names = feature_names(step_view, weights, &weights.overlooked_features());
    (!names.is_empty()).then(|| {
        Finding::warning(Code::Collinear, format!(
            "The fit is not at its minimum: {} are collinear to within rounding, but their small difference tells the \
             class. Give that difference a column of its own.",
            text::some_of(&names, 5)
        ))
    })
}

fn feature_names(step_view: &StepView, weights: &Weights, features: &[usize]) -> Vec<String> {
    let map = &weights.objective.map;
    let columns = step_view.prepared.problem.preparation.feature_names();
    features.iter().map(|&feature| map.name(map.key(feature), &columns)).collect()
}

fn one_class(step_view: &StepView, scores: &Scores) -> Option<Finding> {
    let problem = &step_view.prepared.problem;
    let plan = &step_view.prepared.plan;
    let predicted = scores.predicted(0);
    if step_view.status != Some(Status::Converged) || (0..scores.len()).any(|row| scores.predicted(row) != predicted) {
        return None;
    }
    let of_rows = problem.train.class_totals();
    let share = text::percent(of_rows[predicted.index()] / problem.train.total_weight());
    let text =
        format!("Every row is predicted to be {}, the class of {share} of them.", problem.classes.name(predicted));
    let finding = Finding::warning(Code::OneClass, &text);
    let totals = Class::BOTH.map(|class| plan.class_weights[class] * of_rows[class.index()]);
    let is_unbalanced = totals[0].max(totals[1]) >= 1.5 * totals[0].min(totals[1]);
    // The hinge loss can give up on a small class with w = 0, and then no threshold tells the rows apart.
    let (lowest, highest) = numeric::extent(scores.of_positive().iter().copied())?;
    let is_flat = highest - lowest < 10.0 * plan.tol;
    Some(match plan.model() {
        _ if step_view.stats.nonzero == Some(0) && plan.l1() > 0.0 => {
            Finding::warning(Code::OneClass, text + " The L1 penalty leaves no weight.")
                .set(Setting::L1, text::short(plan.l1() / 10.0))
        }
        _ if scores.decision.threshold != 0.0 => finding.unset(Setting::Threshold),
        ModelKind::Svm if is_unbalanced && is_flat => {
            Finding::warning(Code::OneClass, text + " The scores are all alike, so no threshold would mend that.")
                .set(Setting::ClassWeight, "balanced")
        }
        _ if is_unbalanced => {
            let advice = say![
                text,
                " A threshold mends that most simply; failing that, ",
                setting!("class-weight"),
                " balanced does."
            ];
            Finding::warning(Code::OneClass, advice)
                .set(Setting::Threshold, probabilities::balancing_threshold(&step_view.prepared))
        }
        _ if plan.tol > 0.1 => finding.unset(Setting::Tol),
        ModelKind::Svm if plan.c() < Some(1.0) => finding.set(Setting::C, 1),
        ModelKind::Logistic if plan.l2() > 1.0 => finding.set(Setting::L2, 1),
        ModelKind::Svm if plan.kernel_spec.kernel == Kernel::Linear => finding.set(Setting::Kernel, "rbf"),
        ModelKind::Logistic | ModelKind::Svm => finding,
    })
}

fn slow_linear(step_view: &StepView) -> Option<Finding> {
    let plan = &step_view.prepared.plan;
    let train = &step_view.prepared.problem.train;
    let could_use_cd = plan.optimizer() == Optimizer::Smo
        && plan.kernel_spec.kernel == Kernel::Linear
        && plan.c().is_some_and(f64::is_finite);
    let will_leap = plan.leaps && few_features(&plan.kernel_spec, &train.x).is_some();
    let is_slow = train.len() > 5_000
        && (step_view.step > 200_000 || step_view.step > 20_000 && train.x.matrix()?.width() > 5_000);
    let text = "SMO is slow on large linear problems. Coordinate descent is faster, though it penalises the bias.";
    (could_use_cd && is_slow && !will_leap)
        .then(|| Finding::note(Code::SlowOptimizer, text).set(Setting::Optimizer, "cd"))
}
