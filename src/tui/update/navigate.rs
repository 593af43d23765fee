//! Arrows, pages and Enter, whose meaning depends on the focused pane.

use super::{act, boundary, judge, settings, tell};
use crate::error::Result;
use crate::tui::controller::Command;
use crate::tui::keys::Action;
use crate::tui::message::Effect;
use crate::tui::notice::Notice;
use crate::tui::state::{App, Pane, View};

pub fn next_pane(app: &mut App, forward: bool) {
    let panes = app.layout().focusable;
    if let Some(place) = panes.iter().position(|&pane| pane == app.focus) {
        app.focus = panes[(place + if forward { 1 } else { panes.len() - 1 }) % panes.len()];
    }
}

/// Undoes the innermost of the things that the user has gone into.
pub fn back_out(app: &mut App) {
    if let Some(loading) = app.loading.take() {
        app.notice = Some(Notice::info(format!("Stopped reading {}.", loading.name)));
        return;
    }
    let left_one = app.carried.take().is_some()
        || std::mem::take(&mut app.zoomed)
        || std::mem::take(&mut app.rows.shows_detail)
        || app.view == View::Vectors && !std::mem::take(&mut app.rows.order.filter).is_empty()
        || app.cursor.take().is_some();
    if !left_one {
        app.view = View::Train;
    }
}

pub fn set_line(app: &mut App, pane: Pane, line: usize) {
    app.lines.retain(|known| known.0 != pane);
    app.lines.push((pane, line));
}

pub fn select_place(app: &mut App, place: usize) {
    if let Some(ranking) = app.results.ranking.get() {
        app.rows.place = place.min(ranking.indices.len().saturating_sub(1));
        app.rows.selected = ranking.row_at(app.rows.place);
    }
}

pub fn scroll(app: &mut App, pane: Pane, by: isize) {
    if matches!(pane, Pane::Rows | Pane::Sample | Pane::Matrix) {
        let place = app.results.ranking.get().zip(app.selected_row()).and_then(|(ranking, row)| ranking.place_of(row));
        select_place(app, place.unwrap_or(0).saturating_add_signed(by));
    } else {
        set_line(app, pane, app.line(pane).saturating_add_signed(by));
    }
}

pub fn in_pane(app: &mut App, action: Action) -> Result<Vec<Effect>> {
    let pane = app.focus;
    let page = app
        .layout()
        .panes
        .iter()
        .find(|shown| shown.0 == pane)
        .map_or(1, |shown| shown.1.height.saturating_sub(3).max(1)) as isize;
    let setting = || app.setting_rows(pane).get(app.line(pane)).map(|row| row.0.name);
    match (pane, action) {
        (Pane::Settings | Pane::Reading, Action::Arrow(by, 0)) => {
            return setting().map_or(Ok(Vec::new()), |name| settings::nudge(app, name, by));
        }
        (Pane::Settings | Pane::Reading, Action::Enter) => {
            setting().map(|name| settings::offer(app, name)).transpose().map(drop)?
        }
        (Pane::Boundary(side), Action::Arrow(across, down)) => boundary::move_cursor(app, side, across, down),
        (Pane::Boundary(_), Action::Enter) => return boundary::pick_up_or_drop(app),
        (Pane::Grid, _) => return judge::in_grid(app, action),
        (Pane::Confusion | Pane::Listed | Pane::Roc | Pane::PrecisionRecall, Action::Arrow(by, 0)) => {
            judge::move_threshold(app, by)
        }
        (Pane::Confusion | Pane::Listed, Action::Enter) => {
            (app.rows.shows_detail, app.focus) =
                if pane == Pane::Confusion { (true, Pane::Listed) } else { (false, Pane::Confusion) };
            set_line(app, Pane::Listed, 0);
        }
        (Pane::Columns, Action::Enter) => return settings::toggle_column(app),
        (Pane::Rows | Pane::Detail, Action::Enter) => {
            app.rows.selected = app.selected_row();
            (app.rows.shows_detail, app.zoomed) = (!app.rows.shows_detail, false);
            let is_hidden = app.layout().panes.iter().all(|shown| shown.0 != Pane::Detail);
            app.focus = if app.rows.shows_detail && is_hidden { Pane::Detail } else { Pane::Rows };
        }
        (Pane::Curve(..), Action::End(end)) => {
            return tell(Command::GoTo(if end < 0 { 0 } else { app.shown(0).map_or(0, |shown| shown.head) }));
        }
        (Pane::Curve(..), Action::Page(by)) => return act(app, Action::Move(10 * i64::from(by))),
        (Pane::Positions | Pane::Sample, Action::Arrow(by, 0)) => set_line(
            app,
            pane,
            app.line(pane).saturating_add_signed(by as isize * if pane == Pane::Positions { 10 } else { 1 }),
        ),
        (_, Action::Arrow(by, 0)) => return act(app, Action::Move(by.into())),
        (_, Action::Arrow(_, by)) => scroll(app, pane, by.into()),
        (_, Action::Page(by)) => scroll(app, pane, page * isize::from(by)),
        (_, Action::End(end)) => scroll(app, pane, isize::from(end) * (isize::MAX / 2)),
        _ => app.zoomed = !app.zoomed,
    }
    Ok(Vec::new())
}
