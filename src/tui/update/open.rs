//! Opening data: the file picker, the load, and the questions that a file can raise.

use super::settings;
use crate::data::toys::TOYS;
use crate::error::{Error, Result};
use crate::formats::bundled::BUNDLED;
use crate::formats::{Progress, Source};
use crate::run::Origin;
use crate::settings::{Group, Settings};
use crate::system::cancel::Cancel;
use crate::tui::controller::{Assignment, Command, Workspace};
use crate::tui::jobs::{self, Attempt};
use crate::tui::message::{Effect, Message};
use crate::tui::notice::Notice;
use crate::tui::state::{App, Choice, Dialog, Loading, Picker, Purpose, Rows, View};

const ALL_OTHERS: &str = "all the others";

/// Starts reading. The current run stays, and answers keys, until the new one is ready.
pub fn load(app: &mut App, mut attempt: Attempt) -> Vec<Effect> {
    let progress = Progress::default();
    let name = attempt.origin.data.first().map(Source::name).unwrap_or_default();
    let cancel = Cancel::default();
    app.loading = Some(Loading { name, progress: progress.clone(), cancel: cancel.clone(), bytes: (0, 0) });
    app.loads += 1;
    let number = app.loads;
    vec![Effect::job(move || {
        let outcome = cancel.run(|| attempt.carry_out(&progress));
        outcome.map_or(Message::Tick, |outcome| Message::Loaded(number, Box::new(attempt), outcome))
    })]
}

pub fn loaded(app: &mut App, number: u64, attempt: Attempt, outcome: Result<Box<Workspace>>) -> Vec<Effect> {
    if number != app.loads || app.loading.take().is_none() {
        return Vec::new();
    }
    let workspace = match outcome {
        Ok(workspace) => workspace,
        Err(error) => {
            fail(app, error, attempt);
            return Vec::new();
        }
    };
    app.failed = None;
    if !attempt.is_reread {
        (app.picture, app.lines, app.threshold, app.results.tuning) = (None, Vec::new(), 0.0, Default::default());
        app.view = attempt
            .saved
            .as_ref()
            .and_then(|saved| View::ALL.get(usize::from(saved.content.view)))
            .copied()
            .unwrap_or(View::Train);
    }
    (app.rows, app.cursor, app.carried) = (Rows { watched: app.rows.watched, ..Rows::default() }, None, None);
    app.notice.take_if(|_| app.loads > 1);
    if let Some(doubt) = workspace
        .front()
        .inputs()
        .train
        .provenance
        .doubt
        .clone()
        .filter(|_| attempt.saved.is_none() && !attempt.is_reread)
    {
        app.dialog = Some(Picker::dialog(doubt.prompt, Purpose::Set(doubt.setting), doubt.choices));
    }
    vec![Effect::Controller(Command::Open(workspace))]
}

/// Tries the open that failed again, with other settings.
pub fn retry(app: &mut App, assignments: Vec<Assignment>) -> Result<Vec<Effect>> {
    let mut attempt = app.failed.clone().ok_or_else(|| Error::usage("no data is open. Press o."))?;
    for (name, value) in assignments {
        attempt.amend(name, value)?;
    }
    Ok(load(app, attempt))
}

fn fail(app: &mut App, error: Error, attempt: Attempt) {
    app.failed = (app.snapshot.is_none() && attempt.saved.is_none()).then(|| attempt.clone());
    app.dialog = match error.question().cloned() {
        Some(question) => Some(Picker::dialog(
            question.prompt,
            Purpose::Answer(question.setting, Box::new(attempt)),
            question.choices,
        )),
        None => {
            app.snapshot.is_some().then(|| Dialog::Text("Cannot open", crate::tui::notice::worded(error.diagnostic())))
        }
    };
    app.notice = app.snapshot.is_none().then(|| Notice::error(error));
}

/// Opens other data afresh. Only the limits carry over, since they belong to the machine.
pub fn open_named(app: &mut App, words: &[String]) -> Result<Vec<Effect>> {
    let origin = Origin::named(&words.iter().map(|word| jobs::expand_home(word)).collect::<Vec<_>>(), &[]);
    if origin.data.iter().any(|source| matches!(source, Source::Stdin)) {
        return Err(Error::usage("standard input can be read only at the start: cat FILE | marginscope -"));
    }
    let mut settings = Settings::new();
    if let Some(prepared) = app.prepared() {
        settings.copy_groups(prepared.settings(), &[Group::Limits]);
    }
    Ok(load(app, Attempt::open(origin.clone(), origin.suit(&settings))))
}

pub fn built_in() -> impl Iterator<Item = (String, String)> {
    let bundled = BUNDLED.iter().map(|bundled| (bundled.name.into(), bundled.about.into()));
    bundled.chain(TOYS.iter().map(|toy| (toy.name.into(), format!("toy: {}", toy.about))))
}

/// Shows the file picker on a folder, with `typed` in its field.
pub fn browse(app: &mut App, typed: String) -> Vec<Effect> {
    let folder = folder_of(&typed).to_owned();
    let mut dialog = Picker::dialog(
        "Open a dataset, a toy or a file",
        Purpose::Open(folder.clone()),
        built_in().filter(|_| folder.is_empty()),
    );
    if let Dialog::Picker(picker) = &mut dialog {
        picker.input = typed.into();
    }
    app.dialog = Some(dialog);
    vec![Effect::job(move || jobs::list_folder(folder))]
}

pub fn folder_of(typed: &str) -> &str {
    &typed[..typed.rfind('/').map_or(0, |slash| slash + 1)]
}

pub fn listed(app: &mut App, folder: String, names: Vec<String>) {
    match &mut app.dialog {
        Some(Dialog::Command(prompt)) => prompt.listing = Some((folder, names)),
        Some(Dialog::Picker(picker)) if matches!(&picker.purpose, Purpose::Open(shown) if *shown == folder) => {
            picker.choices.retain(|choice| !choice.remark.is_empty());
            picker.choices.extend(
                names
                    .into_iter()
                    .chain(["../".into()])
                    .map(|name| Choice { value: format!("{folder}{name}"), remark: String::new() }),
            );
        }
        _ => {}
    }
}

/// Acts on a picker's choice.
pub fn choose(app: &mut App, picker: Picker, value: String) -> Result<Vec<Effect>> {
    let ask_negative = |app: &mut App, attempt| {
        let others = picker
            .choices
            .iter()
            .filter(|choice| choice.value != value)
            .map(|choice| (choice.value.clone(), choice.remark.clone()));
        let choices = [(ALL_OTHERS.into(), String::new())].into_iter().chain(others);
        app.dialog = Some(Picker::dialog(
            format!("{value} against which class?"),
            Purpose::Negative(value.clone(), attempt),
            choices,
        ));
        Ok(Vec::new())
    };
    match picker.purpose {
        Purpose::Open(_) if value.ends_with('/') => Ok(browse(app, value)),
        Purpose::Open(_) => open_named(app, &[value]),
        Purpose::Set("positive") if picker.choices.len() > 2 => ask_negative(app, None),
        Purpose::Answer("positive", attempt) if picker.choices.len() > 2 => ask_negative(app, Some(attempt)),
        Purpose::Set("positive") => settings::assign(app, vec![("positive", Some(value)), ("negative", None)]),
        Purpose::Set(name) => settings::assign(app, vec![(name, Some(value))]),
        Purpose::Answer(name, mut attempt) => {
            attempt.amend(name, Some(value))?;
            Ok(load(app, *attempt))
        }
        Purpose::Negative(positive, attempt) => {
            let negative = Some(value).filter(|value| value != ALL_OTHERS);
            let Some(mut attempt) = attempt else {
                return settings::assign(app, vec![("positive", Some(positive)), ("negative", negative)]);
            };
            attempt.amend("positive", Some(positive))?;
            attempt.amend("negative", negative)?;
            Ok(load(app, *attempt))
        }
        Purpose::GridAxis(axis) => super::judge::choose_axis(app, axis, &value).map(|()| Vec::new()),
        Purpose::Axis(axis) => {
            super::boundary::choose_axis(app, axis, &value);
            Ok(Vec::new())
        }
    }
}
