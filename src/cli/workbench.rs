//! `marginscope [DATA]` and `marginscope resume [FILE]`: the workbench.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Arg, ArgMatches, Command};

use super::{Outcome, flags};
use crate::error::Result;
use crate::formats::Source;
use crate::run::{Origin, Saved};

use crate::tui::{self, Attempt, PREFERENCES, Preferences};

/// Opened when no data is named: small, real, and worth watching.
const FIRST_DATASET: &str = "penguins";

pub const RESUME: &str = "resume";

fn looks() -> impl Iterator<Item = Arg> {
    let choices = PREFERENCES.iter().map(|&(name, values, help)| {
        Arg::new(name).long(name).value_name("HOW").value_parser(values.to_vec()).help(help)
    });
    let switches =
        [flags::switch("ascii", "The same as --plots ascii"), flags::switch("no-mouse", "The same as --mouse off")];
    choices.chain(switches).map(|arg| arg.help_heading("Screen"))
}

pub fn command() -> Command {
    Command::new("marginscope")
        .bin_name("marginscope")
        .about("A debugger for classifiers: step through logistic regression and kernel SVMs")
        .after_help("With no command it opens the workbench, where ? lists the keys.")
        .args([flags::data().required(false), flags::test(), flags::edits()])
        .args(flags::settings(flags::ALL_GROUPS))
        .args(looks())
}

pub fn resume_command() -> Command {
    let file = flags::path("file", "FILE", "From :save or train --checkpoint. Default: the latest automatic save");
    Command::new(RESUME).about("Reopen a saved workbench").arg(file).args(looks())
}

pub fn run(matches: &ArgMatches) -> Outcome {
    let mut origin = flags::origin(matches);
    if origin.data.is_empty() {
        // Data that is piped in is meant to be opened, with or without the dash.
        let is_piped = rustix::fs::fstat(io::stdin())
            .is_ok_and(|about| rustix::fs::FileType::from_raw_mode(about.st_mode).is_fifo());
        origin.data = if is_piped {
            Origin::named(&["-"], &[]).data
        } else {
            Source::built_in(FIRST_DATASET).into_iter().collect()
        };
    }

    let settings = origin.suit(&flags::given_settings(matches)?);
    open(Attempt::open(origin, settings).edited_by(flags::path_given(matches, "edits").cloned()), matches)
}

pub fn resume(matches: &ArgMatches) -> Outcome {
    let path = matches.get_one::<PathBuf>("file").cloned().map_or_else(tui::latest_save, Ok)?;
    open(Attempt::resume(Saved::read(&path)?), matches)
}

fn preferences(matches: &ArgMatches) -> Result<Preferences> {
    let mut chosen = Preferences::default();
    let named = PREFERENCES
        .iter()
        .filter_map(|preference| Some((preference.0, matches.get_one::<String>(preference.0)?.as_str())));
    let switched = [("ascii", ("plots", "ascii")), ("no-mouse", ("mouse", "off"))]
        .into_iter()
        .filter(|switch| matches.get_flag(switch.0));
    named.chain(switched.map(|switch| switch.1)).try_for_each(|(name, value)| chosen.set(name, value)).map(|()| chosen)
}

fn open(attempt: Attempt, matches: &ArgMatches) -> Outcome {
    tui::check_terminal()?;
    Ok(ExitCode::from(tui::run(attempt, &preferences(matches)?)?.0))
}
