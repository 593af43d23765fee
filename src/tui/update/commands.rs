//! The `:` command line: what it takes, and its completions.

use std::path::PathBuf;

use super::{act, open, settings, tell};
use crate::error::{Error, Result};
use crate::run::Breakpoint;
use crate::run::validation::log::Log;
use crate::settings::{Kind, SPECS, Settings, Spec};
use crate::text;
use crate::tui::controller::Command;
use crate::tui::jobs::Tuning;
use crate::tui::keys::{Action, BINDINGS};
use crate::tui::message::{Effect, Message};
use crate::tui::notice::Notice;
use crate::tui::preferences::PREFERENCES;
use crate::tui::state::{App, Dialog, Prompt, View};
use crate::tui::{export, jobs, saves};

/// Each command, what follows it, and what it does. Keys with a name in the key table are commands too.
pub const COMMANDS: &[(&str, &str, &str)] = &[
    ("set", "NAME VALUE", "change a setting or a preference"),
    ("unset", "NAME", "return a setting to its default"),
    ("goto", "STEP", "go to a step, or to end"),
    (
        "break",
        "CONDITION",
        "pause at step = 500, nll < 40, gap < 0.1, sv > 100, row 17 changes or held-out worsens; clear",
    ),
    ("open", "FILE [FILE]", "open a file, a dataset, or a pair of FASTA files"),
    ("save", "[FILE]", "save the workbench, for marginscope resume"),
    ("model", "FILE", "save the model, for marginscope predict"),
    ("export", "FILE", "write the focused pane's table (.csv) or plot (.svg), or the model for LIBSVM (.libsvm)"),
    ("grid", "FILE...", "show logs of cv --log in the Tune view; with none, the live grid"),
    ("command", "", "show the headless command, and copy it"),
];

fn names() -> impl Iterator<Item = &'static str> {
    COMMANDS
        .iter()
        .map(|command| command.0)
        .chain(BINDINGS.iter().map(|binding| binding.command).filter(|name| !name.is_empty()))
}

fn first_word(line: &str) -> (&str, &str) {
    let (word, rest) = line.trim().split_once([' ', '=']).unwrap_or((line.trim(), ""));
    (word, rest.trim().trim_start_matches('=').trim())
}

pub fn execute(app: &mut App, line: &str) -> Result<Vec<Effect>> {
    let effects = interpret(app, line)?;
    if effects.iter().any(|effect| matches!(effect, Effect::Write(_))) {
        app.notice = Some(Notice::info("Writing the file…"));
    }
    Ok(effects)
}

fn interpret(app: &mut App, line: &str) -> Result<Vec<Effect>> {
    let (name, rest) = first_word(line);
    let no_data = || Error::usage("no data is open. Press o.");
    let usage = || {
        Error::usage(
            COMMANDS
                .iter()
                .find(|command| command.0 == name)
                .map(|command| format!("usage: {} {}", command.0, command.1))
                .unwrap_or_default(),
        )
    };
    match (name, rest) {
        ("", _) => Ok(Vec::new()),
        ("q" | "q!" | "wq", "") => act(app, Action::Quit),
        ("set", _) => match first_word(rest) {
            ("", _) => Err(usage()),
            (name, value) if PREFERENCES.iter().any(|preference| preference.0 == name) => {
                settings::prefer(app, name, value)
            }
            (name, "") => match Settings::spec(name)? {
                // As on the command line, naming a switch turns it on.
                spec if matches!(spec.kind, Kind::Switch) => {
                    settings::assign(app, vec![(spec.name, Some("true".into()))])
                }
                spec => Err(Error::usage(format!("{} needs a value: {}.", spec.name, spec.kind.range()))),
            },
            (name, value) => {
                let spec = Settings::spec(name)?;
                let is_default =
                    spec.kind.canonical(value).is_none() && ["none", "auto", "default", "off"].contains(&value);
                settings::assign(app, vec![(spec.name, (!is_default).then(|| value.into()))])
            }
        },
        ("unset" | "goto", "") => Err(usage()),
        ("unset", name) => settings::assign(app, vec![(Settings::spec(name)?.name, None)]),
        ("goto", "end") => tell(Command::GoTo(app.shown(0).ok_or_else(no_data)?.head)),
        ("goto", step) => {
            let step = step
                .replace(',', "")
                .parse()
                .map_err(|_| Error::usage(format!("goto needs a step from 0 up, or end, not {}.", text::quoted(step))));
            tell(Command::GoTo(step?))
        }
        ("break", "") => {
            let set = &app.snapshot.as_ref().ok_or_else(no_data)?.breakpoints;
            app.notice = Some(Notice::info(if set.is_empty() {
                "No breakpoints. Try :break step = 20".into()
            } else {
                format!("Breakpoints: {}", set.join(", "))
            }));
            Ok(Vec::new())
        }
        ("break", "clear") => tell(Command::ClearBreakpoints),
        ("break", condition) => {
            let breakpoint = Breakpoint::parse(condition, app.prepared().ok_or_else(no_data)?)?;
            app.notice =
                Some(Notice::info(format!("Space or f will pause when this becomes true: {}", breakpoint.text)));
            tell(Command::Break(breakpoint))
        }
        ("open", "") => act(app, Action::Open),
        ("open", files) => open::open_named(app, &paths(files)?),
        ("save", "") => save(app, None).ok_or_else(no_data),
        ("save", file) => save(app, Some(output(app, file)?)).ok_or_else(no_data),
        ("model" | "export", "") => Err(usage()),
        ("model", "svm" | "logistic") => settings::assign(app, vec![("model", Some(rest.into()))]),
        ("model", file) => Ok(vec![export::save_model(app, output(app, file)?, false)?]),
        ("export", file) => Ok(vec![export::export(app, output(app, file)?)?]),
        ("grid", files) => {
            app.view = View::Tune;
            Ok(vec![read_logs(
                paths(files)?,
                app.prepared().ok_or_else(no_data)?.problem.train.dataset.provenance.fingerprint,
            )])
        }
        ("command", "") => {
            let (snapshot, prepared) = app.snapshot.as_ref().zip(app.prepared()).ok_or_else(no_data)?;
            let command = snapshot.saved.origin.command_for(prepared);
            let caveat = if prepared.setup.edits.is_empty() {
                ""
            } else {
                "\n\nIt reads the file as it is, without the edits made here."
            };
            app.dialog = Some(Dialog::Text(
                "The same run without the screen (offered to the clipboard)",
                format!("{command}{caveat}"),
            ));
            Ok(vec![Effect::Copy(command)])
        }
        _ => match BINDINGS.iter().find(|binding| binding.command == name) {
            Some(binding) if rest.is_empty() => act(app, binding.action),
            _ if names().any(|known| known == name) => Err(Error::usage(format!("{name} takes nothing after it."))),
            _ if Spec::named(name).is_some() => {
                Err(Error::usage(format!("{name} is a setting. Try :set {}", line.trim())))
            }
            _ => Err(Error::usage(format!(
                "there is no command {}.{}",
                text::quoted(name),
                text::suggestion(name, names())
            ))),
        },
    }
}

fn paths(typed: &str) -> Result<Vec<String>> {
    shlex::split(typed).ok_or_else(|| Error::usage("a quote is not closed."))
}

/// A file to write, which must not be the data.
fn output(app: &App, typed: &str) -> Result<PathBuf> {
    let words = paths(typed)?;
    let path = jobs::expand_home(if let [word] = &words[..] { word } else { typed });
    app.snapshot.as_ref().map(|snapshot| snapshot.saved.origin.protect(&path)).transpose()?;
    Ok(path)
}

fn save(app: &App, file: Option<PathBuf>) -> Option<Vec<Effect>> {
    let saved = app.saved()?;
    let automatic = app.save_path();
    Some(vec![Effect::write(move || {
        match &file {
            Some(file) => saved.write(file)?,
            None => saves::write_automatic(&saved, automatic.as_deref())?,
        }
        let name = file.map(|file| text::shell_word(&file.to_string_lossy())).unwrap_or_default();
        Ok(format!("Saved. To reopen it: marginscope resume {name}"))
    })])
}

fn read_logs(words: Vec<String>, data: u32) -> Effect {
    Effect::job(move || match Log::read(&words.iter().flat_map(|word| jobs::expand_star(word)).collect::<Vec<_>>()) {
        Ok(Some(log)) if log.search.data != data => {
            Message::Notice(Notice::error("those logs are of other data. Open that data first."))
        }
        Ok(Some(log)) => {
            let tuning = Tuning::of_log(log);
            Message::Done(Box::new(move |results| results.tuning = Tuning { metric: results.tuning.metric, ..tuning }))
        }
        Ok(None) if words.is_empty() => Message::Done(Box::new(|results| results.tuning = Default::default())),
        Ok(None) => Message::Notice(Notice::error("those logs hold no finished path yet.")),
        Err(error) => Message::Notice(Notice::error(error)),
    })
}

/// The last word, if the command takes a path.
pub fn path_being_typed(line: &str) -> Option<&str> {
    let (command, rest) = line.split_once(' ')?;
    ["open", "save", "model", "export", "grid"].contains(&command).then(|| rest.rsplit(' ').next())?
}

/// The whole lines that the typed one could become.
pub fn completions(app: &App, prompt: &Prompt) -> Vec<String> {
    let line = prompt.input.value();
    let (before, partial) = line.split_at(line.rfind(' ').map_or(0, |space| space + 1));
    let spaced = |word: &str| format!("{word} ");
    let candidates: Vec<String> = match before.split_whitespace().collect::<Vec<_>>()[..] {
        [] => names()
            .map(|name| {
                if COMMANDS.iter().any(|command| command.0 == name && !command.1.is_empty()) {
                    spaced(name)
                } else {
                    name.into()
                }
            })
            .collect(),
        ["set"] => SPECS
            .iter()
            .map(|spec| spec.name)
            .chain(PREFERENCES.iter().map(|preference| preference.0))
            .map(spaced)
            .collect(),
        ["unset"] => SPECS.iter().map(|spec| spec.name.into()).collect(),
        ["set", name] => {
            let dataset = app.prepared().map(|prepared| &prepared.problem.train.dataset);
            let of_preference =
                PREFERENCES.iter().find(|preference| preference.0 == name).map(|preference| preference.1);
            match name {
                "positive" | "negative" => {
                    dataset.and_then(|dataset| Some(dataset.labels.as_ref()?.names.clone())).unwrap_or_default()
                }
                "label" | "id" | "sequence" | "use" | "ignore" => dataset
                    .iter()
                    .flat_map(|dataset| &dataset.provenance.roles)
                    .map(|column| column.0.clone())
                    .collect(),
                _ => of_preference
                    .or(Spec::named(name).map(|spec| spec.kind.words()))
                    .unwrap_or_default()
                    .iter()
                    .map(|word| word.to_string())
                    .collect(),
            }
        }
        ["goto"] => vec!["end".into()],
        ["break"] => app
            .prepared()
            .iter()
            .flat_map(|prepared| Breakpoint::openings(prepared.plan.model()))
            .chain(["clear"])
            .map(spaced)
            .collect(),
        ["break", "row", _] => vec!["changes".into()],
        [command, ..] if path_being_typed(line).is_some() => {
            let files = prompt.listing.iter().flat_map(|(folder, names)| {
                names.iter().map(move |name| format!("{folder}{name}").replace(' ', "\\ "))
            });
            open::built_in().map(|choice| choice.0).filter(|_| command == "open").chain(files).collect()
        }
        _ => Vec::new(),
    };
    let fits = |candidate: &String| candidate.to_lowercase().starts_with(&partial.to_lowercase());
    candidates.into_iter().filter(fits).take(200).map(|candidate| format!("{before}{candidate}")).collect()
}
