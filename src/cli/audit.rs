//! `marginscope audit`

use clap::{Arg, ArgMatches, Command, value_parser};

use super::{Outcome, flags, output};
use crate::analysis::Audit;
use crate::text;

pub fn command() -> Command {
    let top = Arg::new("top").long("top").value_name("N").value_parser(value_parser!(usize));
    Command::new("audit")
        .about("Rank the rows whose labels are most in doubt, as CSV")
        .args([flags::data(), flags::edits(), flags::out()])
        .arg(top.help("List this many. Default: those that the folds give another class"))
        .args(flags::settings(flags::ALL_GROUPS))
}

pub fn run(matches: &ArgMatches) -> Outcome {
    let (_, run) = flags::start(matches, false)?;
    let prepared = run.prepared();
    output::say_findings(prepared.findings());
    if let Some(test) = &prepared.problem.test {
        output::say("note", &format!("the {} are not audited", text::counted(test.len(), "held-out row")));
    }
    if prepared.settings().params().threshold.is_some() {
        output::say("note", &"--threshold is ignored: a label is judged by its probability");
    }
    let spinner = output::spinner("fitting the folds");
    let audit = Audit::new(prepared)?;
    drop(spinner);
    output::say(if audit.failure.is_some() { "warning" } else { "note" }, &audit.about());
    output::write_table(matches, &audit.table(matches.get_one("top").copied(), usize::MAX, text::exact))
}
