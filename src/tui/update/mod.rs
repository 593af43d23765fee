//! From a message to new state and effects, with no I/O.

mod boundary;
mod commands;
mod dialogs;
mod judge;
mod mouse;
mod navigate;
mod open;
mod settings;

use std::time::Instant;

pub use commands::{COMMANDS, completions};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
pub use open::load;

use super::controller::{Command, Motion};
use super::jobs;
use super::keys::{self, Action};
use super::message::{Effect, Message};
use super::notice::Notice;
use super::saves;
use super::state::{App, Dialog, Pane, Prompt, View};
use super::widgets::Marks;
use crate::analysis::Field;
use crate::data::Edit;
use crate::error::{Error, Result};
use crate::run::AUTOSAVE;

pub fn update(app: &mut App, message: Message, now: Instant) -> Vec<Effect> {
    app.now = now;
    let mut effects = react(app, message).unwrap_or_else(|error| {
        app.notice = Some(Notice::error(error));
        Vec::new()
    });
    if let Some(loading) = &mut app.loading {
        loading.bytes = loading.progress.bytes();
    }
    let layout = app.layout();
    if !layout.focusable.contains(&app.focus) {
        app.focus = layout.focusable.first().copied().unwrap_or(app.focus);
    }
    let watched = app.selected_row().filter(|_| layout.panes.iter().any(|pane| pane.0 == Pane::Detail));
    if std::mem::replace(&mut app.rows.watched, watched) != watched {
        effects.push(Effect::Controller(Command::Watch(watched)));
    }
    app.sent += effects.iter().filter(|effect| matches!(effect, Effect::Controller(_))).count() as u64;
    effects.extend(jobs::wanted(app));
    effects.extend(autosave(app));
    app.writes += effects.iter().filter(|effect| matches!(effect, Effect::Write(_))).count();
    effects
}

fn react(app: &mut App, message: Message) -> Result<Vec<Effect>> {
    match message {
        Message::Key(key) => return press(app, key),
        Message::Mouse(event) => return mouse::react(app, event),
        Message::Paste(text) => return dialogs::paste(app, &text),
        Message::Loaded(number, attempt, outcome) => return Ok(open::loaded(app, number, *attempt, outcome)),
        Message::Listed(folder, names) => open::listed(app, folder, names),
        Message::Resize(width, height) => {
            app.size = (width, height);
            return Ok(vec![Effect::Repaint]);
        }
        Message::Snapshot(snapshot) => {
            // When other data comes to the front, by an open or its undoing, the work so far keeps its own save.
            let is_other_data = app.snapshot.as_ref().is_some_and(|old| old.save_name != snapshot.save_name);
            let save = is_other_data.then(|| save_any_work(app)).flatten();
            app.snapshot = Some(snapshot.into());
            if !app.is_waiting_for_bench() {
                (app.expects_running, app.pending) = (None, Vec::new());
            }
            return Ok(save.into_iter().collect());
        }
        Message::Notice(notice) => app.notice = Some(notice),
        Message::Done(deliver) => deliver(&mut app.results),
        Message::Written(outcome) => {
            app.writes -= 1;
            app.notice = outcome?.map(Notice::info).or(app.notice.take());
        }
        Message::Tick => {}
    }
    Ok(Vec::new())
}

fn autosave(app: &mut App) -> Option<Effect> {
    if app.now >= app.last_save.0 + AUTOSAVE { save_any_work(app) } else { None }
}

fn save_any_work(app: &mut App) -> Option<Effect> {
    if !app.has_unsaved_work() {
        return None;
    }
    let saved = app.saved()?;
    let path = app.save_path();
    app.last_save = (app.now, app.snapshot.as_ref()?.number);
    let failed = |error| Error::data(format!("the automatic save failed: {error}"));
    Some(Effect::Write(Box::new(move || {
        saves::write_automatic(&saved, path.as_deref()).map(|()| None).map_err(failed)
    })))
}

fn press(app: &mut App, key: KeyEvent) -> Result<Vec<Effect>> {
    match (key.modifiers.contains(KeyModifiers::CONTROL), key.code) {
        (true, KeyCode::Char('c')) => return Ok(vec![Effect::Quit { interrupted: true }]),
        (true, KeyCode::Char('z')) => return Ok(vec![Effect::Suspend]),
        (true, KeyCode::Char('l')) => return Ok(vec![Effect::Repaint]),
        // Some terminals send a line feed for Enter.
        (true, KeyCode::Char('j')) => return press(app, KeyCode::Enter.into()),
        _ => {}
    }
    // With no run to show, the reason for that stays.
    app.notice.take_if(|_| app.snapshot.is_some());
    match app.dialog.take() {
        Some(dialog) => dialogs::press(app, dialog, key),
        None => keys::action_of(key).map_or(Ok(Vec::new()), |action| act(app, action)),
    }
}

fn tell(command: Command) -> Result<Vec<Effect>> {
    Ok(vec![Effect::Controller(command)])
}

#[expect(clippy::wildcard_enum_match_arm, reason = "any other action is for another part of the screen")]
fn act(app: &mut App, action: Action) -> Result<Vec<Effect>> {
    match action {
        Action::Quit => return Ok(vec![Effect::Quit { interrupted: false }]),
        Action::Open => return Ok(open::browse(app, String::new())),
        Action::Help => app.dialog = Some(Dialog::Help(0)),
        Action::CommandLine => app.dialog = Some(Dialog::Command(Prompt::default())),
        Action::Escape => navigate::back_out(app),
        Action::NextMarks => {
            let next = if app.theme().marks == Marks::Braille { "blocks" } else { "braille" };
            if app.detected.marks == Marks::Ascii && app.theme().marks == Marks::Ascii {
                return Err(Error::usage(
                    "the locale is not UTF-8, so plots are ASCII. :set plots braille overrides that.",
                ));
            }
            return settings::prefer(app, "plots", next);
        }
        _ if app.snapshot.is_some() => return act_on_run(app, action),
        _ => {}
    }
    Ok(Vec::new())
}

fn act_on_run(app: &mut App, action: Action) -> Result<Vec<Effect>> {
    let Some(prepared) = app.prepared().cloned() else { return Ok(Vec::new()) };
    let can_run = app.step_view().is_some_and(|step_view| step_view.status.is_none()) || app.is_waiting_for_bench();
    match action {
        Action::RunOrPause => {
            let was_going = app.is_running()
                || app.snapshot.as_ref().is_some_and(|snapshot| matches!(snapshot.motion, Motion::Seeking(_)));
            app.expects_running = Some(!was_going && can_run);
            return tell(if was_going { Command::Pause } else { Command::Run });
        }
        Action::Finish => {
            app.expects_running = Some(can_run);
            return tell(Command::Finish);
        }
        Action::Move(by) => {
            app.expects_running = Some(false);
            return tell(Command::Move(by));
        }
        Action::Restart => return tell(Command::Restart),
        Action::Faster(faster) => return tell(Command::Faster(faster)),
        Action::SwitchModel => return tell(Command::SwitchModel),
        Action::Pin => return tell(Command::Pin),
        Action::Undo => return tell(Command::Undo),
        Action::SideBySide => {
            (app.view, app.zoomed, app.focus) = (View::Train, false, Pane::Settings);
            return tell(Command::SideBySide);
        }
        Action::SwitchEncoding => return settings::nudge(app, "encoding", 1),
        Action::Remedy => {
            let remedy = app.headline().map(|finding| finding.remedy.clone()).filter(|remedy| !remedy.is_empty());
            return settings::assign(
                app,
                remedy.ok_or_else(|| Error::usage("there is no remedy to apply. d lists the notes."))?,
            );
        }
        Action::Remove | Action::Flip => {
            let row = app.selected_row().ok_or_else(|| {
                Error::usage("no row is selected. Press 2 and pick one, or pick a point in the boundary.")
            })?;
            app.rows.selected = Some(row);
            return tell(Command::Edit(if action == Action::Remove {
                Edit::Remove { row }
            } else {
                Edit::Flip { row }
            }));
        }
        Action::Add(positive) => return boundary::add(app, positive),
        Action::Arrow(..) | Action::Page(_) | Action::End(_) | Action::Enter => return navigate::in_pane(app, action),
        Action::NextPane(forward) => navigate::next_pane(app, forward),
        Action::Show(view) => (app.view, app.zoomed, app.carried, app.rows.shows_detail) = (view, false, None, false),
        Action::Zoom => app.zoomed = !app.zoomed,
        Action::SwapBoundary => {
            (app.boundary_first, app.view, app.zoomed) =
                (!app.boundary_first || app.view != View::Train, View::Train, false);
        }
        Action::NextPicture => boundary::next_picture(app),
        Action::ChooseAxis(axis) if app.view == View::Tune => judge::offer_axes(app, axis)?,
        Action::Sort if app.view == View::Tune => judge::next_metric(&mut app.results.tuning),
        Action::ChooseAxis(axis) => boundary::offer_axes(app, axis)?,
        Action::ChooseLabel => settings::offer(app, "label")?,
        Action::ChoosePositive => settings::offer(app, "positive")?,
        Action::Findings => app.dialog = Some(Dialog::Findings(0)),
        Action::Filter => {
            app.view = View::Vectors;
            app.dialog = Some(Dialog::Filter(app.rows.order.filter.as_str().into(), app.rows.order.filter.clone()));
        }
        Action::Sort => {
            let order = &mut app.rows.order;
            let fields = Field::of(prepared.plan.model());
            let next = fields
                .iter()
                .position(|&field| field == order.field(prepared.plan.model()))
                .map_or(0, |place| (place + 1) % fields.len());
            (order.field, order.reversed, app.view) = (Some(fields[next]), false, View::Vectors);
        }
        Action::Reverse => app.rows.order.reversed = !app.rows.order.reversed,
        Action::Quit | Action::Open | Action::Help | Action::CommandLine | Action::Escape | Action::NextMarks => {}
    }
    Ok(Vec::new())
}
