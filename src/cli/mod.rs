//! The command line: a file for each command.

mod datasets;
mod flags;
mod info;
mod matrices;
mod output;
mod train;
mod workbench;

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use clap::Command;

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

fn command() -> Command {
    let commands = [
        train::command(),
        info::command(),
        matrices::gram(),
        matrices::features(),
        workbench::resume_command(),
        datasets::command(),
    ];
    workbench::command()
        .version(env!("CARGO_PKG_VERSION"))
        .args_conflicts_with_subcommands(true)
        .args_override_self(true)
        .subcommands(commands)
}

/// Runs the `marginscope` program on this process's arguments.
pub fn main() -> ExitCode {
    let matches = command().get_matches();
    let outcome = match matches.subcommand() {
        Some(("train", matches)) => train::run(matches),
        Some(("info", matches)) => info::run(matches),
        Some(("gram", matches)) => matrices::run_gram(matches),
        Some(("features", matches)) => matrices::run_features(matches),
        Some(("resume", matches)) => workbench::resume(matches),
        Some(("datasets", _)) => datasets::run(),
        _ => workbench::run(&matches),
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
