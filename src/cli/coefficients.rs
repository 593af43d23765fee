//! `marginscope coefficients`

use clap::{ArgMatches, Command};

use super::{Outcome, exit_code, flags, output};
use crate::analysis::Coefficients;
use crate::plot::Sheet;
use crate::solver::Status;
use crate::text;

pub fn command() -> Command {
    Command::new("coefficients")
        .about("Fit logistic regression, and list its coefficients with their errors, as CSV")
        .args([flags::data(), flags::edits(), flags::out_or_plot()])
        .args(flags::settings(flags::ALL_GROUPS))
}

pub fn run(matches: &ArgMatches) -> Outcome {
    let (_, mut run) = flags::start(matches, false)?;
    Coefficients::check(run.prepared())?;
    let spinner = output::spinner("fitting");
    let status = run.finish();
    let coefficients = run.coefficients()?;
    let findings = run.diagnose();
    drop(spinner);

    output::say_findings(&findings);
    output::say("note", &coefficients.units());
    coefficients.notes.iter().for_each(|note| output::say("note", note));
    let plot = || Sheet { source: run.step_view().source(), ..coefficients.sheet() };
    output::write_table_or_plot(matches, &coefficients.table(text::exact), plot)?;
    Ok(exit_code(status == Status::Converged))
}
