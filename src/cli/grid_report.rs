//! What `cv` prints of a search, whether it was just run or merged from logs.

use std::process::ExitCode;

use serde_json::{Map, Value, json};

use super::{Outcome, output};
use crate::run::validation::log::Log;
use crate::run::validation::{Cell, Metric, best};
use crate::settings::Spec;
use crate::solver::Status;
use crate::text;

fn as_json(cell: &Cell, best: Option<&Cell>, chosen: Metric) -> Value {
    let typed = |(name, value): &(String, String)| {
        (name.clone(), Spec::named(name).map_or(json!(value), |spec| spec.json(value)))
    };
    let settings: Map<_, _> = cell.point.iter().map(typed).collect();
    let by_metric = |of: &dyn Fn(Metric) -> Value| -> Map<_, _> {
        Metric::ALL.into_iter().map(|metric| (metric.name().into(), of(metric))).collect()
    };
    let mut result = Map::from_iter([("settings".into(), settings.into()), ("status".into(), json!(cell.status))]);
    result.extend(by_metric(&|metric| cell.figure(metric).into()));
    result.insert("sd".into(), by_metric(&|metric| cell.sd(metric).into()).into());
    result.insert("by_fold".into(), by_metric(&|metric| cell.by_fold(metric).into()).into());
    result.insert("near_best".into(), best.is_some_and(|best| cell.is_near(best, chosen)).into());
    result.into()
}

/// A strong penalty can rank rows well and still put nearly all of them in one class.
fn poor_threshold(log: &Log, metric: Metric) -> Option<String> {
    let [chosen, highest] = [metric, Metric::Accuracy].map(|metric| best(log.cells(), metric)?.accuracy);
    let (chosen, highest) = chosen.zip(highest).filter(|(chosen, highest)| highest - chosen >= 0.05)?;
    let name = metric.name();
    let chosen = text::percent(chosen);
    let highest = text::percent(highest);
    Some(format!(
        "the best cell by {name} has an accuracy of {chosen}, and another {highest}. If you need classes and not \
         scores, use --threshold or --metric accuracy."
    ))
}

/// `is_whole` is false for one shard of a search, which is not expected to hold every path.
pub fn print(log: &Log, metric: Metric, wants_json: bool, is_whole: bool) -> Outcome {
    let best = best(log.cells(), metric);
    let failed = log.cells().filter(|cell| cell.status != Status::Converged).count();
    let is_one_cell = log.cells().all(|cell| cell.point.is_empty());
    let shortfall = log.shortfall().filter(|_| is_whole);
    if let Some(missing) = shortfall {
        output::say("warning", &format!("{missing}; run the rest with the same --log"));
    }
    if let Some(caveat) = poor_threshold(log, metric).filter(|_| is_whole) {
        output::say("note", &caveat);
    }
    if let count @ 1.. = log.cells().filter(|cell| cell.figure(metric).is_none()).count() {
        let why =
            "their threshold cannot be met, they have no probabilities, or their log is from an earlier marginscope";
        output::say("warning", &format!("there is no {} for {}: {why}", metric.name(), text::counted(count, "cell")));
    }
    if failed > 0 {
        let warning = if is_one_cell {
            "the fit did not converge in every fold; `marginscope train` with the same settings says why".into()
        } else {
            format!(
                "{} did not converge in every fold, and cannot be the best; `marginscope train` with a cell's settings \
                 says why",
                text::counted(failed, "cell")
            )
        };
        output::say("warning", &warning);
    }
    if wants_json {
        let as_json = |cell| as_json(cell, best, metric);
        let results: Vec<Value> = log.cells().map(as_json).collect();
        let complete = log.shortfall().is_none();
        output::print_json(
            &json!({"folds": log.search.folds, "metric": metric.name(), "complete": complete, "results": results, "best": best.map(as_json)}),
        )?;
    } else if let Some(first) = log.cells().next() {
        // The metric that chooses comes last, beside its spread.
        let usual = [Metric::Auroc, Metric::Auprc, Metric::Accuracy].into_iter().filter(|&usual| usual != metric);
        let shown: Vec<Metric> = usual.chain([metric]).collect();
        let titles = shown.iter().map(|metric| metric.name()).chain(["sd"]);
        let heading = first.point.iter().map(|setting| setting.0.clone()).chain(titles.map(String::from));
        let line = |cell: &Cell| {
            let figures = shown.iter().map(|&metric| cell.figure(metric)).chain([cell.sd(metric)]);
            let figures = figures.map(|figure| figure.map_or("-".into(), |figure| format!("{figure:.4}")));
            let remark = match cell.status {
                Status::Converged if is_one_cell => format!("over {} folds", log.search.folds),
                Status::Converged if Some(cell) == best => format!("best, over {} folds", log.search.folds),
                Status::Converged if best.is_some_and(|best| cell.is_near(best, metric)) => {
                    "within one standard error".into()
                }
                Status::Converged => String::new(),
                failed @ (Status::MaxSteps
                | Status::MaxSeconds
                | Status::Stalled
                | Status::Diverged
                | Status::Separable
                | Status::NotSeparable
                | Status::Interrupted) => failed.name().into(),
            };
            cell.point.iter().map(|setting| setting.1.clone()).chain(figures).chain([remark]).collect()
        };
        output::print_table(
            &[heading.chain([String::new()]).collect()].into_iter().chain(log.cells().map(line)).collect::<Vec<_>>(),
        )?;
    }
    Ok(if is_whole && best.is_none() { ExitCode::from(3) } else { ExitCode::SUCCESS })
}
