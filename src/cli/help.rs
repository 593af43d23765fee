//! The program's first page of help, and what a mistyped command gets.

use std::ffi::OsStr;
use std::path::Path;

use clap::Command;

use super::COMMANDS;
use crate::error::{Error, Result};
use crate::formats::Source;
use crate::settings::{SPECS, Setting, Spec};
use crate::text;

const TO_BEGIN: &str = "\
A debugger for classifiers: step through logistic regression and kernel SVMs

  marginscope                                 watch a fit of real data; ? lists the keys
  marginscope data.csv                        open your own
  marginscope train data.csv --out m.json     the same fit without the screen
  marginscope predict m.json new.csv          use the model";

/// The settings that the first page explains. It only names the others.
const COMMON: [Setting; 9] = [
    Setting::Model,
    Setting::Kernel,
    Setting::C,
    Setting::Gamma,
    Setting::L2,
    Setting::Holdout,
    Setting::Positive,
    Setting::Label,
    Setting::Ignore,
];

/// The program with a short first page. The completions and the manual page are made from the whole one.
pub fn abridged(program: Command) -> Command {
    let others: Vec<String> = SPECS.iter().filter(|spec| !COMMON.contains(&spec.id)).map(Spec::flag).collect();
    let others = format!("More settings, which `marginscope train --help` explains:\n{}", others.join(" "));
    let program = program.about(TO_BEGIN).after_help(others);
    SPECS.iter().fold(program, |program, spec| {
        program.mut_arg(spec.name, |arg| arg.hide(!COMMON.contains(&spec.id)).help_heading("Common settings"))
    })
}

/// A first word that names no data, and is nearly a command or the start of one, was meant as that command.
pub fn refuse_mistyped_command(word: &OsStr) -> Result<()> {
    let is_data = Path::new(word).exists() || !matches!(Source::named(word.as_ref()), Source::File(_));
    let word = word.to_string_lossy();
    let names: Vec<String> = COMMANDS.iter().map(|entry| entry.0().get_name().into()).chain(["help".into()]).collect();
    if is_data || word.starts_with('-') || names.iter().any(|name| *name == word) {
        return Ok(());
    }
    let lower = word.to_lowercase();
    let distance = |name: &&String| strsim::damerau_levenshtein(&lower, name);
    let is_near =
        |name: &&String| distance(name) <= (name.len() / 3).clamp(1, 2) || lower.len() >= 3 && name.starts_with(&lower);
    match names.iter().filter(is_near).min_by_key(distance) {
        Some(name) => {
            Err(Error::usage(format!("there is no command or file {}. Did you mean {name}?", text::quoted(&word))))
        }
        None => Ok(()),
    }
}
