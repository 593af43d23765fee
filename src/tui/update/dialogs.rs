//! Keys while a dialog is open. A text field takes every printable one.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use tui_input::{Input, InputRequest};

use super::actions::{act, answer};
use super::commands;
use crate::data::ALL_CLASSES;
use crate::tui::command_line::{completions, path_being_typed};
use crate::tui::keys::{self, Action, Navigation};
use crate::tui::message::{DONE, Reply};
use crate::tui::paths::folder_of;
use crate::tui::requests::{open, pair, settings};
use crate::tui::state::{App, Dialog, Field, Picker, Prompt, Purpose};
use crate::tui::view::dialog_overflow;

const ALL_OTHERS: &str = "all the others";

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
pub fn paste(app: &mut App, text: &str) -> Reply {
    let mut effects = Vec::new();
    for letter in text.chars().filter(|letter| !letter.is_control()).take(4096) {
        if let Some(dialog) =
            app.dialog.take_if(|dialog| matches!(dialog, Dialog::Command(_) | Dialog::Field(_) | Dialog::Picker(_)))
        {
            effects.extend(press(app, dialog, KeyCode::Char(letter).into())?);
        }
    }
    Ok(effects)
}

/// The dialog has been taken from `app`, and is put back if it stays open.
pub fn press(app: &mut App, dialog: Dialog, key: KeyEvent) -> Reply {
    let action = keys::action_of(key);
    let overflow = dialog_overflow(app, &dialog);
    app.dialog = match dialog {
        Dialog::Command(prompt) => return command_line(app, prompt, key),
        Dialog::Picker(picker) => return pick(app, picker, key),
        Dialog::Field(field) => return type_in(app, field, key),
        Dialog::Help(first) => scrolled(first, overflow, action).map(Dialog::Help),
        Dialog::Findings(first) => scrolled(first, overflow, action).map(Dialog::Findings),
        Dialog::Explain(words, place) => turned(place, words.len(), action).map(|place| Dialog::Explain(words, place)),
        Dialog::Text(..) => None,
    };
    // Any other key closes a page of text, and the keys that it tells of work from it.
    action.filter(|&action| app.dialog.is_none() && !only_closes(action)).map_or(DONE, |action| act(app, action))
}

/// A page's new first line, if the action scrolls it.
fn scrolled(first: usize, last: usize, action: Option<Action>) -> Option<usize> {
    let Action::Navigate(navigation) = action? else { return None };
    match navigation {
        Navigation::Down(by) => Some(first.saturating_add_signed(by.into()).min(last)),
        Navigation::Page(by) => Some(first.saturating_add_signed(10 * isize::from(by)).min(last)),
        Navigation::End(end) => Some(if end < 0 { 0 } else { last }),
        Navigation::Across(_) | Navigation::Enter => None,
    }
}

/// Which of `count` words is explained next, if the action goes to another.
fn turned(place: usize, count: usize, action: Option<Action>) -> Option<usize> {
    let Action::Navigate(Navigation::Across(by) | Navigation::Down(by)) = action? else { return None };
    Some((place + count).saturating_add_signed(by.into()) % count)
}

fn only_closes(action: Action) -> bool {
    matches!(action, Action::Help | Action::Findings | Action::Explain | Action::Escape | Action::Quit)
        || matches!(action, Action::Navigate(Navigation::Enter | Navigation::Across(_) | Navigation::Down(_)))
}

fn type_in(app: &mut App, mut field: Field, key: KeyEvent) -> Reply {
    edit(&mut field.input, key);
    let text = if key.code == KeyCode::Esc { &field.earlier } else { field.input.value() };
    let reply = answer(app, field.question, text);
    app.dialog = (!matches!(key.code, KeyCode::Esc | KeyCode::Enter)).then_some(Dialog::Field(field));
    reply
}

#[expect(clippy::wildcard_enum_match_arm, reason = "an enum of another crate")]
fn command_line(app: &mut App, mut prompt: Prompt, key: KeyEvent) -> Reply {
    let line = prompt.input.value().to_owned();
    match key.code {
        KeyCode::Esc => return DONE,
        KeyCode::Backspace if line.is_empty() => return DONE,
        KeyCode::Enter => {
            app.command_history.retain(|earlier| *earlier != line);
            app.command_history.extend((!line.trim().is_empty()).then(|| line.clone()));
            return commands::execute(app, &line);
        }
        KeyCode::Tab | KeyCode::BackTab => {
            let (lines, last) = prompt.completing.take().unwrap_or_else(|| (completions(app, &prompt), usize::MAX));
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
    let folder = path_being_typed(prompt.input.value()).map(|path| folder_of(path).to_owned());
    let unlisted = folder.filter(|folder| prompt.listing.as_ref().is_none_or(|listing| listing.0 != *folder));
    app.dialog = Some(Dialog::Command(prompt));
    Ok(unlisted.map(open::list).into_iter().collect())
}

fn pick(app: &mut App, mut picker: Box<Picker>, key: KeyEvent) -> Reply {
    let matching = picker.matching();
    let last = matching.len().saturating_sub(1);
    let chosen = matching.get(picker.selected).map(|choice| choice.value.clone());
    let is_file_picker = matches!(picker.purpose, Purpose::Open(_));
    match (key.code, chosen) {
        (KeyCode::Esc, _) => return DONE,
        (KeyCode::Enter, Some(value)) => return choose(app, *picker, value),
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
    if matches!(&picker.purpose, Purpose::Open(folder) if folder != folder_of(picker.input.value())) {
        return Ok(open::browse(app, picker.input.value().into()));
    }
    app.dialog = Some(Dialog::Picker(picker));
    DONE
}

/// Acts on a picker's choice.
fn choose(app: &mut App, picker: Picker, value: String) -> Reply {
    let ask_negative = |app: &mut App, attempt| {
        let others = picker
            .choices
            .iter()
            .filter(|choice| choice.value != value && choice.value != settings::EVERY_CLASS)
            .map(|choice| (choice.value.clone(), choice.remark.clone()));
        let choices = [(ALL_OTHERS.into(), String::new())].into_iter().chain(others);
        app.dialog = Some(Picker::dialog(
            format!("{value} against which class?"),
            Purpose::Negative(value.clone(), attempt),
            choices,
        ));
        DONE
    };
    match picker.purpose {
        Purpose::Open(_) if value.ends_with('/') => Ok(open::browse(app, value)),
        Purpose::Open(_) => open::open_named(app, &[value]),
        Purpose::Set("positive") if value == settings::EVERY_CLASS => {
            settings::assign(app, vec![("classes", Some(ALL_CLASSES.into()))])
        }
        Purpose::Pair(None) => pair::ask(app, Some(value)),
        Purpose::Pair(Some(first)) => pair::open_named(app, &first, &value),
        Purpose::Set("positive") if picker.choices.len() > 2 => ask_negative(app, None),
        Purpose::Answer("positive", attempt) if picker.choices.len() > 2 => ask_negative(app, Some(attempt)),
        Purpose::Set("positive") => settings::assign(app, vec![("positive", Some(value)), ("negative", None)]),
        Purpose::Set(name) => settings::assign(app, vec![(name, Some(value))]),
        Purpose::Answer(name, mut attempt) => {
            attempt.amend(name, Some(value))?;
            Ok(open::load(app, *attempt))
        }
        Purpose::Negative(positive, attempt) => {
            let negative = Some(value).filter(|value| value != ALL_OTHERS);
            let Some(mut attempt) = attempt else {
                return settings::assign(
                    app,
                    vec![("classes", None), ("positive", Some(positive)), ("negative", negative)],
                );
            };
            attempt.amend("positive", Some(positive))?;
            attempt.amend("negative", negative)?;
            Ok(open::load(app, *attempt))
        }
        Purpose::Pane(question) => answer(app, question, &value),
    }
}
