//! From a message to new state and effects, with no I/O.

mod actions;
mod commands;
mod dialogs;
mod keyboard;
mod mouse;

use std::time::Instant;

use super::controller::{Command, Motion};
use super::jobs::Need;
use super::layout::Layout;
use super::message::{DONE, Effect, Message, Reply};
use super::notice::Notice;
use super::requests::open;
use super::saves;
use super::state::App;
use crate::diagnostic::say;
use crate::error::Error;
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
    let layout = Layout::of(app);
    app.focus = layout.focused().map(|pane| pane.id()).or(app.focus);
    app.on_screen = layout.on_screen().map(|(pane, area)| (pane.id(), area)).collect();
    layout.on_screen().for_each(|(pane, _)| pane.catch_up(app));

    let watched = layout.on_screen().find_map(|(pane, _)| pane.watched_row(app));
    if std::mem::replace(&mut app.watched, watched) != watched {
        effects.push(Effect::Controller(Command::Watch(watched)));
    }
    app.sent += effects.iter().filter(|effect| matches!(effect, Effect::Controller(_))).count() as u64;
    effects.extend(start_jobs(app, &layout));
    effects.extend(autosave(app));
    app.writes += effects.iter().filter(|effect| matches!(effect, Effect::Write(_))).count();
    effects
}

fn react(app: &mut App, message: Message) -> Reply {
    match message {
        Message::Key(key) => return keyboard::press(app, key),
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
            let sides = [Some(&snapshot.front), snapshot.beside.as_ref()];
            app.results.keep_only_of(sides.map(|shown| Some(&*shown?.step_view.prepared)));
            app.snapshot = Some(snapshot.into());
            if !app.is_waiting_for_controller() {
                (app.expects_running, app.pending) = (None, Vec::new());
            }
            return Ok(save.into_iter().collect());
        }
        Message::Background(colour) => app.detected.background = Some(colour),
        Message::Notice(notice) => app.notice = Some(notice),
        Message::Finished(finished) => app.results.take_in(finished),
        Message::Rest(rest) => return rest(app),
        Message::Written(outcome) => {
            app.writes -= 1;
            app.notice = outcome?.map(Notice::info).or(app.notice.take());
        }
        Message::Tick => {}
    }
    DONE
}

fn start_jobs(app: &mut App, layout: &Layout) -> Vec<Effect> {
    // On a large SVM every row's score costs as much as many steps, so it waits for a pause.
    let is_worth_examining = |side: &usize| {
        app.motion() == Motion::Paused || app.shown(*side).is_some_and(|shown| !shown.step_view.is_svm())
    };
    let mut needs: Vec<Need> = (0..2).filter(is_worth_examining).filter_map(|side| app.need_figures(side)).collect();
    needs.extend(layout.on_screen().flat_map(|(pane, _)| pane.needs(app)));
    let hurried = (app.motion() == Motion::Full).then_some(app.now);
    let jobs = app.results.renew(needs, hurried);
    jobs.into_iter().map(|job| Effect::job(|| Message::Finished(job()))).collect()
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
    let failed = |error: Error| Error::data(say!["the automatic save failed: ", error]);
    Some(Effect::Write(Box::new(move || {
        saves::write_automatic(&saved, path.as_deref()).map(|()| None).map_err(failed)
    })))
}
