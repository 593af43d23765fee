//! The command line: a file for each command.

mod cv;
mod datasets;
mod flags;
mod grid_report;
mod info;
mod inspect;
mod manual;
mod matrices;
mod output;
mod predict;
mod train;
mod workbench;

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use clap::{ArgMatches, Command};

use crate::error::{Error, ErrorKind};

/// Why a command stopped short.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    Refused(#[from] Error),
    #[error("cannot write the output: {}", crate::system::reason(.0))]
    Output(#[from] std::io::Error),
}

type Outcome = Result<ExitCode, Failure>;

/// A flag that Ctrl-C or SIGTERM raises. A second signal ends the program without waiting for a report.
fn catch_interrupts() -> std::io::Result<Arc<AtomicBool>> {
    let interrupted = Arc::new(AtomicBool::new(false));
    for signal in [signal_hook::consts::SIGINT, signal_hook::consts::SIGTERM] {
        signal_hook::flag::register_conditional_default(signal, interrupted.clone())?;
        signal_hook::flag::register(signal, interrupted.clone())?;
    }
    Ok(interrupted)
}

/// A command's definition, and what carries it out.
type Entry = (fn() -> Command, fn(&ArgMatches) -> Outcome);

const COMMANDS: &[Entry] = &[
    (train::command, train::run),
    (predict::command, predict::run),
    (cv::command, cv::run),
    (info::command, info::run),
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
    let matches = command().get_matches();
    let chosen = matches
        .subcommand()
        .and_then(|(name, matches)| Some((COMMANDS.iter().find(|entry| entry.0().get_name() == name)?, matches)));
    let outcome = match chosen {
        Some((entry, matches)) => flags::protect_inputs(matches).map_err(Failure::from).and_then(|()| entry.1(matches)),
        None => workbench::run(&matches),
    };
    match outcome {
        Ok(code) => code,
        Err(Failure::Output(error)) if error.kind() == std::io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(failure) => {
            output::say("error", &failure);
            ExitCode::from(if matches!(failure, Failure::Refused(error) if error.kind() == ErrorKind::Usage) {
                2
            } else {
                1
            })
        }
    }
}
