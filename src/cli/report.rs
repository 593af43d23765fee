//! `marginscope report`

use clap::{ArgMatches, Command};

use super::{Outcome, exit_code, flags, output};
use crate::analysis;
use crate::solver::Status;

pub fn command() -> Command {
    Command::new("report")
        .about("Fit, and write one HTML page to show a colleague")
        .args([flags::data(), flags::test(), flags::edits(), flags::out()])
        .args(flags::settings(flags::ALL_GROUPS))
}

pub fn run(matches: &ArgMatches) -> Outcome {
    let (origin, mut run) = flags::start(matches, false)?;
    let spinner = output::spinner("fitting the model and its folds");
    let status = run.finish();
    let command = origin.command_for(run.prepared(), flags::path_given(matches, "edits").map(|path| &**path));
    let page = analysis::report(&run.step_view(), run.curves(), Some(&command))?;
    let findings = run.diagnose();
    drop(spinner);
    output::say_findings(&findings);
    output::write_result(matches, |out| Ok(out.write_all(page.as_bytes())?))?;
    Ok(exit_code(status == Status::Converged))
}
