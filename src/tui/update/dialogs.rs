//! Keys while a dialog is open. A text field takes every printable one.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use tui_input::{Input, InputRequest};

use super::{act, commands, open};
use crate::error::Result;
use crate::tui::jobs;
use crate::tui::keys::{self, Action};
use crate::tui::message::Effect;
use crate::tui::state::{App, Dialog, Picker, Prompt, Purpose};
use crate::tui::view::dialog_overflow;

fn edit(input: &mut Input, key: KeyEvent) {
    let request = match (key.modifiers.contains(KeyModifiers::CONTROL), key.code) {
        (false, KeyCode::Char(letter)) => InputRequest::InsertChar(letter),
        (_, KeyCode::Backspace) | (true, KeyCode::Char('h')) => InputRequest::DeletePrevChar,
        (_, KeyCode::Delete) => InputRequest::DeleteNextChar,
        (_, KeyCode::Left) => InputRequest::GoToPrevChar,
        (_, KeyCode::Right) => InputRequest::GoToNextChar,
        (_, KeyCode::Home) | (true, KeyCode::Char('a')) => InputRequest::GoToStart,
        (_, KeyCode::End) | (true, KeyCode::Char('e')) => InputRequest::GoToEnd,
        (true, KeyCode::Char('w')) => InputRequest::DeletePrevWord,
        (true, KeyCode::Char('u')) => InputRequest::DeleteLine,
        (true, KeyCode::Char('k')) => InputRequest::DeleteTillEnd,
        _ => return,
    };
    input.handle(request);
}

/// Pasted text goes to a text field, and is never taken for keys.
pub fn paste(app: &mut App, text: &str) -> Result<Vec<Effect>> {
    let mut effects = Vec::new();
    for letter in text.chars().filter(|letter| !letter.is_control()).take(4096) {
        if let Some(dialog) =
            app.dialog.take_if(|dialog| matches!(dialog, Dialog::Command(_) | Dialog::Filter(..) | Dialog::Picker(_)))
        {
            effects.extend(press(app, dialog, KeyCode::Char(letter).into())?);
        }
    }
    Ok(effects)
}

/// The dialog has been taken from `app`, and is put back if it stays open.
#[expect(clippy::wildcard_enum_match_arm, reason = "any other action is for another part of the screen")]
pub fn press(app: &mut App, dialog: Dialog, key: KeyEvent) -> Result<Vec<Effect>> {
    let overflow = dialog_overflow(app, &dialog);
    let scrolled = |first: usize| match keys::action_of(key)? {
        Action::Arrow(0, by) => Some(first.saturating_add_signed(by.into()).min(overflow)),
        Action::Page(by) => Some(first.saturating_add_signed(10 * isize::from(by)).min(overflow)),
        Action::End(end) => Some(if end < 0 { 0 } else { overflow }),
        _ => None,
    };
    app.dialog = match dialog {
        Dialog::Command(prompt) => return command_line(app, prompt, key),
        Dialog::Picker(picker) => return pick(app, picker, key),
        Dialog::Help(first) => scrolled(first).map(Dialog::Help),
        Dialog::Findings(first) => scrolled(first).map(Dialog::Findings),
        Dialog::Text(..) => None,
        Dialog::Filter(mut input, earlier) => {
            edit(&mut input, key);
            app.rows.order.filter = if key.code == KeyCode::Esc { earlier.clone() } else { input.value().into() };
            app.dialog = (!matches!(key.code, KeyCode::Esc | KeyCode::Enter)).then_some(Dialog::Filter(input, earlier));
            return Ok(Vec::new());
        }
    };
    // Any other key closes a page of text, and the keys that it tells of work from it.
    let closes_only = |action: &Action| {
        matches!(
            action,
            Action::Help | Action::Findings | Action::Escape | Action::Enter | Action::Quit | Action::Arrow(..)
        )
    };
    keys::action_of(key)
        .filter(|action| app.dialog.is_none() && !closes_only(action))
        .map_or(Ok(Vec::new()), |action| act(app, action))
}

#[expect(clippy::wildcard_enum_match_arm, reason = "an enum of another crate")]
fn command_line(app: &mut App, mut prompt: Prompt, key: KeyEvent) -> Result<Vec<Effect>> {
    let line = prompt.input.value().to_owned();
    match key.code {
        KeyCode::Esc => return Ok(Vec::new()),
        KeyCode::Backspace if line.is_empty() => return Ok(Vec::new()),
        KeyCode::Enter => {
            app.command_history.retain(|earlier| *earlier != line);
            app.command_history.extend((!line.trim().is_empty()).then(|| line.clone()));
            return commands::execute(app, &line);
        }
        KeyCode::Tab | KeyCode::BackTab => {
            let (lines, last) =
                prompt.completing.take().unwrap_or_else(|| (commands::completions(app, &prompt), usize::MAX));
            if !lines.is_empty() {
                let next = if key.code == KeyCode::Tab {
                    last.wrapping_add(1)
                } else {
                    last.min(lines.len()) + lines.len() - 1
                } % lines.len();
                prompt.input = lines[next].as_str().into();
                prompt.completing = (lines.len() > 1).then_some((lines, next));
            }
        }
        KeyCode::Up | KeyCode::Down => {
            let history = &app.command_history;
            prompt.recalled =
                prompt.recalled.saturating_add_signed(if key.code == KeyCode::Up { 1 } else { -1 }).min(history.len());
            (prompt.input, prompt.completing) =
                (history.get(history.len() - prompt.recalled).cloned().unwrap_or_default().into(), None);
        }
        _ => {
            edit(&mut prompt.input, key);
            prompt.completing = None;
        }
    }
    let folder = commands::path_being_typed(prompt.input.value()).map(|path| open::folder_of(path).to_owned());
    let unlisted = folder.filter(|folder| prompt.listing.as_ref().is_none_or(|listing| listing.0 != *folder));
    app.dialog = Some(Dialog::Command(prompt));
    Ok(unlisted.map(|folder| Effect::job(move || jobs::list_folder(folder))).into_iter().collect())
}

fn pick(app: &mut App, mut picker: Box<Picker>, key: KeyEvent) -> Result<Vec<Effect>> {
    let matching = picker.matching();
    let last = matching.len().saturating_sub(1);
    let chosen = matching.get(picker.selected).map(|choice| choice.value.clone());
    let is_file_picker = matches!(picker.purpose, Purpose::Open(_));
    match (key.code, chosen) {
        (KeyCode::Esc, _) => return Ok(Vec::new()),
        (KeyCode::Enter, Some(value)) => return open::choose(app, *picker, value),
        (KeyCode::Enter, None) if is_file_picker => return open::open_named(app, &[picker.input.value().into()]),
        (KeyCode::Tab, Some(value)) => (picker.input, picker.selected) = (value.into(), 0),
        (KeyCode::Up, _) => picker.selected = picker.selected.saturating_sub(1),
        (KeyCode::Down, _) => picker.selected = last.min(picker.selected + 1),
        (KeyCode::PageUp, _) => picker.selected = picker.selected.saturating_sub(10),
        (KeyCode::PageDown, _) => picker.selected = last.min(picker.selected + 10),
        _ => {
            edit(&mut picker.input, key);
            picker.selected = 0;
        }
    }
    if matches!(&picker.purpose, Purpose::Open(folder) if folder != open::folder_of(picker.input.value())) {
        return Ok(open::browse(app, picker.input.value().into()));
    }
    app.dialog = Some(Dialog::Picker(picker));
    Ok(Vec::new())
}
