//! Where a key goes: to the open dialog, or else to its action.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::actions::act;
use super::dialogs;
use crate::tui::keys;
use crate::tui::message::{DONE, Effect, Reply};
use crate::tui::state::App;

pub fn press(app: &mut App, key: KeyEvent) -> Reply {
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
        None => keys::action_of(key).map_or(DONE, |action| act(app, action)),
    }
}
