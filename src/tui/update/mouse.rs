//! Clicks and the wheel. Nothing needs them.

use crossterm::event::{KeyCode, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::actions::act;
use super::keyboard::press;
use crate::tui::controller::Command;
use crate::tui::keys::Action;
use crate::tui::layout::Layout;
use crate::tui::message::{DONE, Reply};
use crate::tui::requests::run::tell;
use crate::tui::state::App;
use crate::tui::view::timeline_area;

pub fn react(app: &mut App, event: MouseEvent) -> Reply {
    let wheel = i8::from(event.kind == MouseEventKind::ScrollDown) - i8::from(event.kind == MouseEventKind::ScrollUp);
    if app.dialog.is_some() {
        return match wheel {
            0 => DONE,
            1.. => press(app, KeyCode::Down.into()),
            _ => press(app, KeyCode::Up.into()),
        };
    }
    let at = Position::new(event.column, event.row);
    let layout = Layout::of(app);
    let is_click = event.kind == MouseEventKind::Down(MouseButton::Left);
    if is_click && layout.tabs.contains(at) {
        let mut tabs = app.view.tabs(app.size.0).into_iter();
        let tab = tabs.find(|(_, start, label)| (*start..start + label.len() as u16).contains(&at.x));
        return tab.map_or(DONE, |tab| act(app, Action::Show(tab.0)));
    }
    let timeline = timeline_area(app, layout.status);
    if let Some(shown) = app.shown(0).filter(|_| is_click && timeline.contains(at)) {
        let share = f64::from(at.x - timeline.x) / f64::from(timeline.width.max(2) - 1);
        return tell(Command::GoTo((share * shown.head as f64).round() as u64));
    }
    let Some((pane, area)) = layout.on_screen().find(|(_, area)| area.contains(at)) else { return DONE };
    if is_click && layout.focusable().any(|other| other.id() == pane.id()) {
        app.focus = Some(pane.id());
        app.notice = None;
    }
    if wheel == 0 { pane.mouse(app, event, area) } else { pane.wheel(app, wheel) }
}
