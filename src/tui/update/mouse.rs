//! Clicks and the wheel. Nothing needs them.

use crossterm::event::{KeyCode, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};

use super::{act, boundary, navigate, press, tell};
use crate::data::Edit;
use crate::error::Result;
use crate::tui::controller::Command;
use crate::tui::keys::Action;
use crate::tui::message::Effect;
use crate::tui::state::{App, Pane, inside, window};
use crate::tui::view::{plot_area, timeline_area};

pub fn react(app: &mut App, event: MouseEvent) -> Result<Vec<Effect>> {
    let at = Position::new(event.column, event.row);
    let layout = app.layout();
    let wheel =
        isize::from(event.kind == MouseEventKind::ScrollDown) - isize::from(event.kind == MouseEventKind::ScrollUp);
    if app.dialog.is_some() {
        return if wheel == 0 {
            Ok(Vec::new())
        } else {
            press(app, if wheel > 0 { KeyCode::Down } else { KeyCode::Up }.into())
        };
    }
    let is_click = event.kind == MouseEventKind::Down(MouseButton::Left);
    if is_click && layout.tabs.contains(at) {
        let tab = app
            .view
            .tabs(app.size.0)
            .into_iter()
            .find(|(_, start, label)| (*start..start + label.len() as u16).contains(&at.x));
        return tab.map_or(Ok(Vec::new()), |tab| act(app, Action::Show(tab.0)));
    }
    if let Some((timeline, shown)) =
        Some(timeline_area(app, layout.status)).filter(|area| is_click && area.contains(at)).zip(app.shown(0))
    {
        return tell(Command::GoTo(
            (f64::from(at.x - timeline.x) / f64::from(timeline.width.max(2) - 1) * shown.head as f64).round() as u64,
        ));
    }
    let Some(&(pane, area)) = layout.panes.iter().find(|pane| pane.1.contains(at)) else { return Ok(Vec::new()) };
    if is_click && layout.focusable.contains(&pane) {
        (app.focus, app.notice) = (pane, None);
    }
    if wheel != 0 {
        if matches!(pane, Pane::Curve(..) | Pane::Boundary(_)) {
            return act(app, Action::Move(wheel as i64));
        }
        navigate::scroll(app, pane, if matches!(pane, Pane::Settings | Pane::Reading) { wheel } else { 3 * wheel });
    } else if let Pane::Boundary(side) = pane {
        return in_boundary(app, side, area, event);
    } else if is_click && inside(area).contains(at) {
        pick_line(app, pane, inside(area), at.y);
    }
    Ok(Vec::new())
}

fn pick_line(app: &mut App, pane: Pane, area: Rect, y: u16) {
    let header = u16::from(matches!(pane, Pane::Rows | Pane::Columns));
    let line =
        |selected, count| window(selected, count, area.height - header).nth((y - area.y).checked_sub(header)?.into());
    match (pane, app.results.ranking.get()) {
        (Pane::Rows, Some(ranking)) => {
            let selected = app.selected_row().and_then(|row| ranking.place_of(row)).unwrap_or(0);
            if let Some(place) = line(selected, ranking.indices.len()) {
                navigate::select_place(app, place);
            }
        }
        (Pane::Settings | Pane::Reading | Pane::Columns, _) => {
            if let Some(line) = line(app.line(pane), app.line_count(pane)) {
                navigate::set_line(app, pane, line);
            }
        }
        _ => {}
    }
}

/// A click picks a point, and letting go elsewhere moves it. The right button flips a point or adds a negative one;
/// the middle button removes a point or adds a positive one.
#[expect(clippy::wildcard_enum_match_arm, reason = "an enum of another crate")]
fn in_boundary(app: &mut App, side: usize, pane: Rect, event: MouseEvent) -> Result<Vec<Effect>> {
    let area = app.results.pictures[side]
        .get()
        .and_then(|picture| Some(plot_area(pane, picture.plane.as_ref()?)))
        .unwrap_or_default();
    if !area.contains(Position::new(event.column, event.row)) {
        app.carried = None;
        return Ok(Vec::new());
    }
    let share = |offset: u16, size: u16| (f64::from(offset) + 0.5) / f64::from(size);
    let shares = [share(event.column - area.x, area.width), 1.0 - share(event.row - area.y, area.height)];
    match event.kind {
        MouseEventKind::Down(button) => {
            app.carried = None;
            match (button, boundary::point_at(app, side, shares)) {
                (MouseButton::Left, row) => app.carried = row,
                (MouseButton::Right, Some(row)) => return tell(Command::Edit(Edit::Flip { row })),
                (MouseButton::Middle, Some(row)) => return tell(Command::Edit(Edit::Remove { row })),
                (button, None) => return boundary::add(app, button == MouseButton::Middle),
            }
        }
        MouseEventKind::Up(_) => {
            if let Some(row) = app.carried.take().filter(|_| app.cursor != Some(shares)) {
                app.cursor = Some(shares);
                return tell(Command::Edit(Edit::Move { row, to: boundary::cursor_point(app)? }));
            }
        }
        _ => {}
    }
    Ok(Vec::new())
}
