//! `marginscope completions` and `marginscope man`, both made from the definition of the flags.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{Arg, ArgMatches, Command, value_parser};
use clap_complete::Shell;
use clap_mangen::Man;

use super::Outcome;

pub fn completions() -> Command {
    Command::new("completions")
        .about("Print a shell's completions")
        .arg(Arg::new("SHELL").value_name("SHELL").required(true).value_parser(value_parser!(Shell)))
}

pub fn man() -> Command {
    Command::new("man").about("Print the manual page, for `man -l -`")
}

pub fn run_completions(matches: &ArgMatches) -> Outcome {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    matches
        .get_one::<Shell>("SHELL")
        .into_iter()
        .for_each(|&shell| clap_complete::generate(shell, &mut super::command(), "marginscope", &mut script));
    io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}

/// One page: the program's flags, then each command with the flags that are its own.
pub fn run_man() -> Outcome {
    let program = super::command().disable_help_subcommand(true);
    let out = &mut io::stdout().lock();
    let page = Man::new(program.clone());
    for render in [
        Man::render_title,
        Man::render_name_section,
        Man::render_synopsis_section,
        Man::render_description_section,
        Man::render_options_section,
    ] {
        render(&page, out)?;
    }
    writeln!(out, ".SH COMMANDS\nThose that fit or read data also take the settings above.")?;
    for command in program.get_subcommands() {
        let own = || command.get_arguments().filter(|arg| arg.get_help_heading().is_none());
        let value = |arg: &Arg| arg.get_value_names().map_or(String::new(), |names| format!(" {}", names[0]));
        let positional: String = own().filter(|arg| arg.is_positional()).map(value).collect();
        writeln!(
            out,
            ".SS marginscope {}{positional}\n{}",
            command.get_name(),
            command.get_about().map(ToString::to_string).unwrap_or_default()
        )?;
        for (arg, long) in own().filter_map(|arg| Some((arg, arg.get_long()?))) {
            writeln!(
                out,
                ".TP\n\\fB\\-\\-{long}\\fR{}\n{}",
                value(arg),
                arg.get_help().map(ToString::to_string).unwrap_or_default()
            )?;
        }
    }
    writeln!(
        out,
        ".SH EXIT STATUS\n0 converged or done; 1 bad data or files; 2 a wrong call; 3 no solution, or none yet; 130 interrupted."
    )?;
    Ok(ExitCode::SUCCESS)
}
