//! What the course of a fit says: how it ended, and whether its result is of use.

use super::Finding;
use crate::data::Input;
use crate::kernel::Kernel;
use crate::run::Moment;
use crate::settings::{ModelKind, Optimizer, Setting};
use crate::solver::Status;
use crate::solver::logistic::Weights;
use crate::solver::svm::Margins;
use crate::{numeric, text};

pub fn of_fit(moment: &Moment, scores: &[f64], margins: Option<&Margins>) -> Vec<Finding> {
    let cause = rate_too_high(moment).or_else(|| ending(moment, margins));
    let others =
        [runaway_weights(moment), overlooked_difference(moment), one_class(moment, scores), slow_linear(moment)];
    [cause].into_iter().chain(others).flatten().collect()
}

fn rate_too_high(moment: &Moment) -> Option<Finding> {
    let (rate, rises) = (moment.stage.plan.rate()?, moment.weights()?.rises);
    let is_failing = rises > 0 && moment.status != Some(Status::Converged) && moment.status != Some(Status::Separable);
    let text = format!(
        "The rate {} is too high: steps overshoot and raise the objective. A line search needs no rate.",
        text::exact(rate)
    );
    (is_failing || moment.status == Some(Status::Diverged)).then(|| Finding::warning(text).unset(Setting::Lr))
}

fn ending(moment: &Moment, margins: Option<&Margins>) -> Option<Finding> {
    Some(match moment.status? {
        Status::Converged => return None,
        Status::Interrupted => Finding::warning("The run was interrupted before it converged."),
        Status::Separable => {
            let why = "every row is on its right side, so with no penalty the weights would grow for ever";
            Finding::warning(format!("The classes are separable: {why}.")).set(Setting::L2, 1)
        }
        Status::NotSeparable => overlap(moment, margins)?,
        Status::Diverged => {
            let text = "The objective is no longer finite; the features are probably too large.";
            Finding::warning(text).set(Setting::Scale, "standard")
        }
        Status::Stalled => stalled(moment, margins),
        limit @ (Status::MaxSteps | Status::MaxSeconds) => out_of_budget(moment, limit),
    })
}

fn stalled(moment: &Moment, margins: Option<&Margins>) -> Finding {
    let plan = &moment.stage.plan;
    if plan.optimizer() == Optimizer::Gd {
        return Finding::warning("Gradient descent stalled: its steps are lost in rounding.")
            .set(Setting::Optimizer, "newton");
    }
    let reached = margins.map_or(moment.stats.remaining.unwrap_or(10.0) * plan.tol, |margins| margins.violation);
    let tol = text::exact(plan.tol);
    let finding =
        Finding::warning(format!("The fit stalled: rounding leaves no progress to make towards a tolerance of {tol}."));
    match 10f64.powf(reached.max(plan.tol).log10().ceil() + 1.0) {
        within_reach if within_reach <= 0.01 && reached > plan.tol => {
            finding.set(Setting::Tol, text::short(within_reach))
        }
        _ if plan.optimizer() == Optimizer::Lbfgs => finding.set(Setting::Optimizer, "newton"),
        _ => finding.set(Setting::Scale, "standard"),
    }
}

fn overlap(moment: &Moment, margins: Option<&Margins>) -> Option<Finding> {
    let alpha = &moment.duals()?.alpha;
    let bound = margins?.squared_norm.map_or(String::new(), |squared| {
        format!(" (none is wider than {})", text::figure(squared.sqrt() / alpha.iter().sum::<f64>()))
    });
    let heaviest = numeric::largest((0..alpha.len()).filter(|&row| alpha[row] > 0.0), 4, |&row| alpha[row]);
    let rows = moment.stage.problem.train.name_rows(heaviest);
    Some(
        Finding::warning(format!(
            "The classes overlap or all but touch, so there is no hard margin{bound}. The most α is held by {rows}."
        ))
        .set(Setting::C, 1),
    )
}

fn out_of_budget(moment: &Moment, limit: Status) -> Finding {
    let plan = &moment.stage.plan;
    let stopped = format!("Stopped by {} before converging", limit.name());
    let has_cause = moment
        .stage
        .findings()
        .iter()
        .any(|finding| finding.is_warning && finding.remedy.iter().any(|remedy| remedy.0 == "scale"));
    let is_long = moment.step >= 1000.max(10 * moment.stage.problem.train.len() as u64);
    match (plan.optimizer(), plan.max_seconds.filter(|_| limit == Status::MaxSeconds)) {
        _ if has_cause && is_long => Finding::warning(format!("{stopped}, probably because of the columns' scales."))
            .set(Setting::Scale, "standard"),
        (Optimizer::Gd, _) if moment.step >= 1000 => Finding::warning(format!(
            "{stopped}: gradient descent crawls when columns are correlated or the rate is low."
        ))
        .set(Setting::Optimizer, "newton"),
        (Optimizer::Smo, _) if is_long && plan.c() > Some(10.0) => {
            Finding::warning(format!("{stopped}: a large C is slow when the margin is thin or the classes overlap."))
                .set(Setting::C, 1)
        }
        (_, Some(seconds)) => {
            Finding::warning(format!("{stopped}.")).set(Setting::MaxSeconds, text::short((10.0 * seconds).max(1.0)))
        }
        _ => Finding::warning(format!("{stopped}."))
            .set(Setting::MaxSteps, plan.max_steps.saturating_mul(10).max(100_000)),
    }
}

fn runaway_weights(moment: &Moment) -> Option<Finding> {
    let weights = moment
        .weights()
        .filter(|_| matches!(moment.status, Some(Status::Converged | Status::MaxSteps | Status::Stalled)))?;
    let names = feature_names(moment, weights, &weights.runaway_features());
    let mut text = format!(
        "Some rows are separated perfectly by {}, so those weights grow without end and their size means nothing.",
        text::some_of(&names, 5)
    );
    let has_runaway_level =
        |input: &&Input| input.categories().iter().any(|level| names.contains(&format!("{}={level}", input.name())));
    if let Some(input) = moment.stage.problem.preparation.inputs().iter().find(has_runaway_level) {
        text += &format!(" Nor does the score of a row whose {} is blank or new.", input.name());
    }
    (!names.is_empty()).then(|| Finding::warning(text).set(Setting::L2, 1))
}

fn overlooked_difference(moment: &Moment) -> Option<Finding> {
    let weights = moment.weights().filter(|_| matches!(moment.status, Some(Status::Converged | Status::Stalled)))?;
    let names = feature_names(moment, weights, &weights.overlooked_features());
    (!names.is_empty()).then(|| {
        Finding::warning(format!(
            "The fit is not at its minimum: {} are collinear to within rounding, but their small difference tells the \
             class. Give that difference a column of its own.",
            text::some_of(&names, 5)
        ))
    })
}

fn feature_names(moment: &Moment, weights: &Weights, features: &[usize]) -> Vec<String> {
    let map = &weights.objective.map;
    let columns = moment.stage.problem.preparation.feature_names();
    features.iter().map(|&feature| map.name(map.key(feature), &columns)).collect()
}

fn one_class(moment: &Moment, scores: &[f64]) -> Option<Finding> {
    let (problem, plan, side) = (&moment.stage.problem, &moment.stage.plan, *scores.first()? >= 0.0);
    if moment.status != Some(Status::Converged) || scores.iter().any(|&score| (score >= 0.0) != side) {
        return None;
    }
    let share = text::percent(problem.train.count(side) as f64 / scores.len() as f64);
    let finding = Finding::warning(format!(
        "Every row is predicted to be {}, the class of {share} of them.",
        problem.classes.name(side)
    ));
    let totals = [false, true].map(|side| plan.weight(side) * problem.train.count(side) as f64);
    Some(match plan.model() {
        _ if totals[0].max(totals[1]) >= 1.5 * totals[0].min(totals[1]) => {
            finding.set(Setting::ClassWeight, "balanced")
        }
        _ if plan.tol > 0.1 => finding.unset(Setting::Tol),
        ModelKind::Svm if plan.c() < Some(1.0) => finding.set(Setting::C, 1),
        ModelKind::Logistic if plan.l2() > 1.0 => finding.set(Setting::L2, 1),
        ModelKind::Svm if plan.kernel_spec.kernel == Kernel::Linear => finding.set(Setting::Kernel, "rbf"),
        ModelKind::Logistic | ModelKind::Svm => finding,
    })
}

fn slow_linear(moment: &Moment) -> Option<Finding> {
    let (plan, train) = (&moment.stage.plan, &moment.stage.problem.train);
    let could_use_cd = plan.optimizer() == Optimizer::Smo
        && plan.kernel_spec.kernel == Kernel::Linear
        && plan.c().is_some_and(f64::is_finite);
    let is_slow =
        train.len() > 5_000 && (moment.step > 200_000 || moment.step > 20_000 && train.x.matrix()?.width() > 5_000);
    let text = "SMO is slow on large linear problems. Coordinate descent is faster, though it penalises the bias.";
    (could_use_cd && is_slow).then(|| Finding::note(text).set(Setting::Optimizer, "cd"))
}
