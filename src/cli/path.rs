//! `marginscope path`

use clap::{Arg, ArgMatches, Command};

use super::{Outcome, flags, output};
use crate::analysis::{Penalty, PenaltyPath};
use crate::plot::Sheet;
use crate::run::validation::best;
use crate::solver::Status;
use crate::text;

pub fn command() -> Command {
    Command::new("path")
        .about("Fit along a penalty, and list the weights or support vectors beside a cross-validated figure, as CSV")
        .args([flags::data(), flags::edits(), flags::out_or_plot(), flags::metric("The cross-validated figure")])
        .arg(Arg::new("along").long("along").value_name("NAME").help("l1 or l2; for an SVM, C. Default: l1, or C"))
        .args(flags::settings(flags::ALL_GROUPS))
}

pub fn run(matches: &ArgMatches) -> Outcome {
    let (_, run) = flags::start(matches, false)?;
    let prepared = run.prepared();
    let penalty = Penalty::named(matches.get_one::<String>("along").map_or("", String::as_str), prepared.plan.model())?;
    let metric = flags::metric_given(matches);
    prepared.check_metric(metric)?;
    output::say_findings(prepared.findings());

    let spinner = output::spinner("fitting along the path");
    let axis = penalty.axis(prepared)?;
    let path = PenaltyPath::new(prepared, penalty, &axis)?;
    let cells = path.cross_validated(prepared, &axis)?;
    drop(spinner);

    let failures = path.points.iter().map(|point| point.status).zip(&cells).zip(&axis.values);
    let failed = failures.filter(|((status, cell), _)| cell.merit(metric).is_none() || *status != Status::Converged);
    let failed = text::some_of(failed.map(|(_, value)| value), 16);
    if !failed.is_empty() {
        let words =
            format!("at {} {failed}, a fit did not converge or the folds could not meet the threshold", penalty.name());
        output::say("warning", &words);
    }

    let mut by_strength: Vec<_> = cells.iter().zip(&axis.values).collect();
    if penalty.strengthens_upwards() {
        by_strength.reverse();
    }
    if let Some(best) = best(by_strength.iter().map(|point| point.0), metric) {
        let name = penalty.name();
        let value = best.value(name).unwrap_or_default();
        let simplest = by_strength.iter().find(|point| point.0.is_near(best, metric)).map_or(value, |point| point.1);
        let words = format!(
            "the best {} is at {name} {value}; the strongest penalty within one standard error is {name} {simplest}",
            metric.name()
        );
        output::say("note", &words);
    }
    let source = format!("{} · {}", prepared.problem.train.dataset.name, prepared.describe());
    output::write_table_or_plot(matches, &path.table(&cells, metric), || Sheet { source, ..path.sheet() })
}
