//! The command line: a file for each command.

mod audit;
mod coefficients;
mod cv;
mod datasets;
mod flags;
mod grid_report;
mod help;
mod importance;
mod info;
mod inspect;
mod manual;
mod matrices;
mod output;
mod path;
mod predict;
mod protect;
mod report;
mod sequences;
mod show;
mod train;
mod workbench;

use std::process::ExitCode;

use clap::{ArgMatches, Command};

use crate::error::{Error, ErrorKind};
use crate::system::signals;

/// Why a command stopped short.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Refused(#[from] Error),
    #[error("cannot write the output: {}", crate::system::reason(.0))]
    Output(#[from] std::io::Error),
}

type Outcome = Result<ExitCode, Failure>;

/// A command's definition, and what carries it out.
type Entry = (fn() -> Command, fn(&ArgMatches) -> Outcome);

/// 3 says that there is no solution, or none yet.
fn exit_code(has_converged: bool) -> ExitCode {
    if has_converged { ExitCode::SUCCESS } else { ExitCode::from(3) }
}

const COMMANDS: &[Entry] = &[
    (train::command, train::run),
    (predict::command, predict::run),
    (cv::command, cv::run),
    (report::command, report::run),
    (coefficients::command, coefficients::run),
    (importance::command, importance::run),
    (path::command, path::run),
    (audit::command, audit::run),
    (sequences::mutate::command, sequences::mutate::run),
    (sequences::variants::command, sequences::variants::run),
    (sequences::scan::command, sequences::scan::run),
    (sequences::motifs::command, sequences::motifs::run),
    (info::command, info::run),
    (show::command, show::run),
    (matrices::gram, matrices::run_gram),
    (matrices::features, matrices::run_features),
    (inspect::vectors, inspect::run_vectors),
    (inspect::weights, inspect::run_weights),
    (inspect::export, inspect::run_export),
    (workbench::resume_command, workbench::resume),
    (datasets::command, |_| datasets::run()),
    (manual::completions, manual::run_completions),
    (manual::man, |_| manual::run_man()),
];

fn command() -> Command {
    let program = workbench::command().version(env!("CARGO_PKG_VERSION"));
    program
        .args_conflicts_with_subcommands(true)
        .args_override_self(true)
        .subcommands(COMMANDS.iter().map(|entry| entry.0()))
}

/// Runs the `marginscope` program on this process's arguments.
pub fn main() -> ExitCode {
    run(std::env::args_os().collect())
}

/// The first argument is the program's name.
pub(crate) fn run(arguments: Vec<std::ffi::OsString>) -> ExitCode {
    let outcome = arguments.get(1).map_or(Ok(()), |word| help::refuse_mistyped_command(word));
    match outcome
        .map_err(Failure::from)
        .and_then(|()| carry_out(&help::abridged(command()).get_matches_from(arguments)))
    {
        Ok(code) => code,
        // Only a command that has nothing left to do but print lets a closed pipe stop it.
        Err(Failure::Output(error)) if error.kind() == std::io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(failure) => {
            output::say("error", &failure);
            let kind = if let Failure::Refused(error) = failure { error.kind() } else { ErrorKind::Data };
            ExitCode::from(match kind {
                ErrorKind::Data => 1,
                ErrorKind::Usage => 2,
                ErrorKind::Interrupted => 130,
            })
        }
    }
}

fn carry_out(matches: &ArgMatches) -> Outcome {
    // Without handlers a signal still ends the program, only less tidily.
    let _ = signals::survive_size_limit();
    let entry_of = |name| COMMANDS.iter().find(|entry| entry.0().get_name() == name);
    let Some((name, entry, own)) = matches.subcommand().and_then(|(name, own)| Some((name, entry_of(name)?, own)))
    else {
        return workbench::run(matches);
    };
    // The workbench listens for itself, since it has a terminal to give back.
    if name != workbench::RESUME {
        let _ = signals::listen();
    }
    protect::outputs(own, None)?;
    entry.1(own)
}

/// The settings that a command line gives, with nothing read or written.
#[cfg(any(test, fuzzing))]
pub(crate) fn settings_in(arguments: &[&str]) -> Option<crate::Settings> {
    let matches = command().try_get_matches_from(["marginscope"].iter().chain(arguments)).ok()?;
    flags::given_settings(matches.subcommand().map_or(&matches, |(_, own)| own)).ok()
}
