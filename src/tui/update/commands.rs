//! Carrying out a line typed after `:`.

use std::path::PathBuf;

use super::actions::{act, answer};
use crate::analysis::glossary;
use crate::error::{Error, Result};
use crate::run::Breakpoint;
use crate::settings::{Kind, Settings, Spec};
use crate::text;
use crate::tui::command_line::{COMMANDS, names};
use crate::tui::controller::Command;
use crate::tui::headless::Headless;
use crate::tui::keys::{Action, BINDINGS};
use crate::tui::message::{DONE, Effect, Reply};
use crate::tui::notice::Notice;
use crate::tui::preferences::PREFERENCES;
use crate::tui::requests::run::{no_data, tell};
use crate::tui::requests::{open, pair, settings};
use crate::tui::state::{App, Dialog, Question, View};
use crate::tui::{export, paths, saves};

pub fn execute(app: &mut App, line: &str) -> Reply {
    let effects = interpret(app, line)?;
    if effects.iter().any(|effect| matches!(effect, Effect::Write(_))) {
        app.notice.get_or_insert(Notice::info("Writing the file…"));
    }
    Ok(effects)
}

fn first_word(line: &str) -> (&str, &str) {
    let (word, rest) = line.trim().split_once([' ', '=']).unwrap_or((line.trim(), ""));
    (word, rest.trim().trim_start_matches('=').trim())
}

fn interpret(app: &mut App, line: &str) -> Reply {
    let (name, rest) = first_word(line);
    match (name, rest) {
        ("", _) => DONE,
        ("q" | "q!" | "wq", "") => act(app, Action::Quit),
        ("unset" | "goto" | "model" | "export" | "report", "") => Err(usage(name)),
        ("set", _) => set(app, rest),
        ("unset", name) => settings::assign(app, vec![(Settings::spec(name)?.name, None)]),
        ("goto", step) => go_to(app, step),
        ("break", "") => list_breakpoints(app),
        ("break", "clear") => tell(Command::ClearBreakpoints),
        ("break", condition) => add_breakpoint(app, condition),
        ("open", "") => act(app, Action::Open),
        ("open", files) => open::open_named(app, &paths::words(files)?),
        ("save", "") => save(app, None).ok_or_else(no_data),
        ("save", file) => save(app, Some(output(app, file)?)).ok_or_else(no_data),
        ("model", "svm" | "logistic") => settings::assign(app, vec![("model", Some(rest.into()))]),
        ("model", file) => Ok(vec![export::save_model(app, output(app, file)?, false)?]),
        ("export", file) => output(app, file).and_then(|path| Ok(vec![export::export(app, path)?])),
        ("report", file) => output(app, file).and_then(|path| export::report(app, path)),
        ("coefficients" | "importance" | "motifs", "") => ask_of_a_run(app, Question::Page, name),
        ("mutate", change) => ask_of_a_run(app, Question::Mutate, change),
        ("path", penalty) => ask_of_a_run(app, Question::Penalty, penalty),
        ("edits", file) => ask_of_a_run(app, Question::Edits, file),
        ("grid", files) => {
            app.prepared().ok_or_else(no_data)?;
            app.view = View::Tune;
            answer(app, Question::Logs, files)
        }
        ("picture", name) if !name.is_empty() => answer(app, Question::Picture, name),
        ("derive", direction) => ask_of_a_run(app, Question::Direction, direction),
        ("explain", word) if !word.is_empty() => explain(app, word),
        ("pair", names) if !names.is_empty() => match &paths::words(names)?[..] {
            [one, other] => pair::open_named(app, one, other),
            _ => Err(usage("pair")),
        },
        ("command", "") => show_headless_command(app),
        _ => match BINDINGS.iter().find(|binding| binding.command == name) {
            Some(binding) if rest.is_empty() => act(app, binding.action),
            _ => Err(mistake(name, line.trim())),
        },
    }
}

fn ask_of_a_run(app: &mut App, question: Question, text: &str) -> Reply {
    app.prepared().ok_or_else(no_data)?;
    answer(app, question, text)
}

fn usage(name: &str) -> Error {
    let takes = COMMANDS.iter().find(|command| command.0 == name).map_or("", |command| command.1);
    Error::usage(format!("usage: {name} {takes}"))
}

fn mistake(name: &str, line: &str) -> Error {
    Error::usage(if names().any(|known| known == name) {
        format!("{name} takes nothing after it.")
    } else if Spec::named(name).is_some() {
        format!("{name} is a setting. Try :set {line}")
    } else {
        format!("there is no command {}.{}", text::quoted(name), text::suggestion(name, names()))
    })
}

fn set(app: &mut App, typed: &str) -> Reply {
    let (name, value) = first_word(typed);
    if name.is_empty() {
        return Err(usage("set"));
    }
    if PREFERENCES.iter().any(|preference| preference.0 == name) {
        return settings::prefer(app, name, value);
    }
    let spec = Settings::spec(name)?;
    let value = match value {
        // As on the command line, naming a switch turns it on.
        "" if matches!(spec.kind, Kind::Switch) => Some("true"),
        "" => return Err(Error::usage(format!("{} needs a value: {}.", spec.name, spec.kind.range()))),
        "none" | "auto" | "default" | "off" if spec.kind.canonical(value).is_none() => None,
        value => Some(value),
    };
    settings::assign(app, vec![(spec.name, value.map(String::from))])
}

fn go_to(app: &App, typed: &str) -> Reply {
    let no_step = |_| Error::usage(format!("goto needs a step from 0 up, or end, not {}.", text::quoted(typed)));
    tell(Command::GoTo(match typed {
        "end" => app.shown(0).ok_or_else(no_data)?.head,
        step => step.replace(',', "").parse().map_err(no_step)?,
    }))
}

fn explain(app: &mut App, typed: &str) -> Reply {
    app.prepared().ok_or_else(no_data)?;
    let word = glossary::word_for(typed).ok_or_else(|| {
        let nearest = text::suggestion(typed, glossary::words());
        Error::usage(format!(
            "the glossary has no {}.{nearest} Tab after :explain lists its words.",
            text::quoted(typed)
        ))
    })?;
    app.dialog = Some(Dialog::Explain(vec![word], 0));
    DONE
}

fn list_breakpoints(app: &mut App) -> Reply {
    app.notice = Some(match &app.snapshot.as_ref().ok_or_else(no_data)?.breakpoints[..] {
        [] => Notice::info("No breakpoints. Try :break step = 20"),
        set => Notice::info(format!("Breakpoints: {}", set.join(", "))),
    });
    DONE
}

fn add_breakpoint(app: &mut App, condition: &str) -> Reply {
    let breakpoint = Breakpoint::parse(condition, app.prepared().ok_or_else(no_data)?)?;
    app.notice = Some(Notice::info(format!("Space or f will pause when this becomes true: {}", breakpoint.text)));
    tell(Command::Break(breakpoint))
}

fn show_headless_command(app: &mut App) -> Reply {
    let headless = Headless::of(app).ok_or_else(no_data)?;
    let of_pair = app.open_pair().map(|pair| format!("It fits all the classes, and so {pair} among them."));
    let show = |app: &mut App, (command, caveat): (String, Option<String>)| {
        let page: Vec<String> = [command.clone()].into_iter().chain(caveat).chain(of_pair).collect();
        app.dialog =
            Some(Dialog::Text("The same run without the screen (offered to the clipboard)", page.join("\n\n")));
        Ok(vec![Effect::Copy(command)])
    };
    Ok(vec![Effect::then(move || Ok(headless.command()), show)])
}

/// A file to write, which must not be the data.
fn output(app: &App, typed: &str) -> Result<PathBuf> {
    let path = paths::one(typed)?;
    if let Some((snapshot, prepared)) = app.snapshot.as_ref().zip(app.prepared()) {
        snapshot.saved.origin.with_side_files(prepared.settings()).protect(&path)?;
    }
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
