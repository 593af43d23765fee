//! Opening data: the file picker, the load, and the questions that a file can raise.

use super::run::no_data;
use crate::data::toys::TOYS;
use crate::error::{Error, Result};
use crate::formats::bundled::BUNDLED;
use crate::formats::{Progress, Source};
use crate::run::Origin;
use crate::settings::{Group, Settings};
use crate::system::cancel::Cancel;
use crate::tui::attempt::Attempt;
use crate::tui::controller::{Assignment, Command, Workspace};
use crate::tui::message::{Effect, Message, Reply};
use crate::tui::notice::Notice;
use crate::tui::paths;
use crate::tui::state::{App, Choice, Dialog, Kept, Loading, Picker, Purpose, View};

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
    app.shows_detail = false;
    app.notice.take_if(|_| app.loads > 1);
    if attempt.is_reread {
        app.kept.forget_rows();
        if attempt.edits.is_empty() && app.prepared().is_some_and(|before| !before.setup.edits.is_empty()) {
            app.notice = Some(Notice::info("The file was read again, without your edits. u brings both back."));
        }
    } else {
        app.kept = Kept::default();
        app.lines.clear();
        app.edits_file.clone_from(&attempt.edits_file);
        let saved_view = attempt.saved.as_ref().and_then(|saved| View::ALL.get(usize::from(saved.content.view)));
        app.view = saved_view.copied().unwrap_or(View::Train);
    }
    let is_first_reading = attempt.saved.is_none() && !attempt.is_reread;
    if let Some(doubt) = workspace.front().inputs().train.provenance.doubt.clone().filter(|_| is_first_reading) {
        app.dialog = Some(Picker::dialog(doubt.prompt, Purpose::Set(doubt.setting), doubt.choices));
    }
    vec![Effect::Controller(Command::Open(workspace))]
}

/// Tries the open that failed again, with other settings.
pub fn retry(app: &mut App, assignments: Vec<Assignment>) -> Reply {
    let mut attempt = app.failed.clone().ok_or_else(no_data)?;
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
        // Here `:set` would change the data that is open, so the settings are named as flags.
        None => app.snapshot.is_some().then(|| Dialog::Text("Cannot open", error.to_string())),
    };
    app.notice = app.snapshot.is_none().then(|| Notice::error(error));
}

/// Opens other data afresh. Only the limits carry over, since they belong to the machine.
pub fn open_named(app: &mut App, words: &[String]) -> Reply {
    let origin = Origin::named(&words.iter().map(|word| paths::expand_home(word)).collect::<Vec<_>>(), &[]);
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
    let folder = paths::folder_of(&typed).to_owned();
    let mut dialog = Picker::dialog(
        "Open a dataset, a toy or a file",
        Purpose::Open(folder.clone()),
        built_in().filter(|_| folder.is_empty()),
    );
    if let Dialog::Picker(picker) = &mut dialog {
        picker.input = typed.into();
    }
    app.dialog = Some(dialog);
    vec![list(folder)]
}

pub fn list(folder: String) -> Effect {
    Effect::job(move || Message::Listed(folder.clone(), paths::names_in(&folder)))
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
