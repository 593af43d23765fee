//! The boundary's axes and cursor, and editing points in it.

use std::sync::Arc;

use super::tell;
use crate::analysis::PictureKind;
use crate::data::Edit;
use crate::error::{Error, Result};
use crate::plot::{Axes, Plane};
use crate::tui::controller::Command;
use crate::tui::message::Effect;
use crate::tui::notice::Notice;
use crate::tui::state::{App, Pane, Picker, Purpose, View};
use crate::tui::view::plot_area;

/// Brings the boundary on screen, for a key that concerns it.
fn reveal(app: &mut App) {
    if app.layout().panes.iter().all(|pane| pane.0 != Pane::Boundary(0)) {
        (app.view, app.boundary_first, app.zoomed, app.focus) = (View::Train, true, false, Pane::Boundary(0));
    }
}

pub fn next_picture(app: &mut App) {
    let Some(choices) = app.prepared().map(|prepared| PictureKind::choices(&prepared.problem)) else { return };
    let now = match app.picture_kind() {
        PictureKind::Plane(Axes::Columns(..)) => PictureKind::Plane(Axes::Columns(0, 1)),
        other @ (PictureKind::Plane(_) | PictureKind::Histogram) => other,
    };
    app.picture = choices.iter().position(|&kind| kind == now).map(|place| choices[(place + 1) % choices.len()]);
    reveal(app);
}

pub fn offer_axes(app: &mut App, axis: usize) -> Result<()> {
    let names =
        app.prepared().map(|prepared| prepared.problem.preparation.feature_names()).filter(|names| names.len() >= 2);
    let names =
        names.ok_or_else(|| Error::usage("a plane needs two features, so this data has the histogram only."))?;
    let title = ["Which column goes across?", "Which column goes up?"][axis];
    app.dialog = Some(Picker::dialog(
        title,
        Purpose::Axis(axis),
        names.iter().take(5000).map(|name| (name.into(), String::new())),
    ));
    Ok(())
}

pub fn choose_axis(app: &mut App, axis: usize, name: &str) {
    let Some(column) = app
        .prepared()
        .and_then(|prepared| prepared.problem.preparation.feature_names().iter().position(|known| known == name))
    else {
        return;
    };
    let mut columns =
        if let PictureKind::Plane(Axes::Columns(across, up)) = app.picture_kind() { [across, up] } else { [0, 1] };
    if columns[1 - axis] == column {
        columns.swap(0, 1);
    }
    columns[axis] = column;
    app.picture = Some(PictureKind::Plane(Axes::Columns(columns[0], columns[1])));
    reveal(app);
}

fn plane(app: &App, side: usize) -> Option<Arc<Plane>> {
    app.results.pictures[side].get()?.plane.clone()
}

/// The size of the plot in cells.
fn cells(app: &App, side: usize) -> Option<[f64; 2]> {
    let pane = app.layout().panes.into_iter().find(|pane| pane.0 == Pane::Boundary(side))?.1;
    let area = plot_area(pane, &*plane(app, side)?);
    (!area.is_empty()).then(|| [area.width.into(), area.height.into()])
}

/// Puts the cursor at a place in the unit square. Returns the row that is drawn there, and selects it.
pub fn point_at(app: &mut App, side: usize, shares: [f64; 2]) -> Option<u32> {
    app.cursor = Some(shares);
    let size = cells(app, side)?;
    let picture = app.results.pictures[side].get().filter(|_| app.carried.is_none())?;
    let plane = picture.plane.as_ref()?;
    let cell = |shares: [f64; 2]| [(shares[0] * size[0]) as usize, ((1.0 - shares[1]) * size[1]) as usize];
    // Of several rows in one cell, a support vector is the one drawn.
    let here = (0..plane.points.len()).filter(|&index| cell(plane.shares(plane.points[index])) == cell(shares));
    let row = here
        .max_by_key(|&index| picture.step_view.kind(index))
        .map(|index| picture.step_view.prepared.problem.train.rows[index]);
    app.rows.selected = row.or(app.rows.selected.filter(|_| app.view != View::Train));
    row
}

pub fn move_cursor(app: &mut App, side: usize, across: i8, down: i8) {
    let (Some(size), Some(plane)) = (cells(app, side), plane(app, side)) else { return };
    let on_selection = app.selected_index().and_then(|index| plane.points.get(index)).map(|&point| plane.shares(point));
    let [x, y] = app.cursor.or(on_selection).unwrap_or([0.5; 2]);
    let moved =
        |share: f64, by: i8, size: f64| (((share * size).floor() + f64::from(by)).clamp(0.0, size - 1.0) + 0.5) / size;
    point_at(app, side, [moved(x, across, size[0]), 1.0 - moved(1.0 - y, down, size[1])]);
}

/// The cursor's place as the values of the two columns, in file order.
pub fn cursor_point(app: &App) -> Result<[f64; 2]> {
    if !app.prepared().is_some_and(|prepared| prepared.problem.train.dataset.is_plane()) {
        return Err(Error::usage(
            "points can be added and moved only in data with two columns of numbers. o lists some toys.",
        ));
    }
    let (plane, shares) = plane(app, 0)
        .zip(app.cursor.or((app.focus == Pane::Boundary(0)).then_some([0.5; 2])))
        .ok_or_else(|| Error::usage("first Tab to the boundary (v shows it), and place its cursor with the arrows."))?;
    let [across, up] = plane.point(shares);
    Ok(if plane.axes == Axes::Columns(0, 1) { [across, up] } else { [up, across] })
}

pub fn add(app: &mut App, positive: bool) -> Result<Vec<Effect>> {
    let at = cursor_point(app)?;
    app.cursor.get_or_insert([0.5; 2]);
    tell(Command::Edit(Edit::Add { at, positive }))
}

pub fn pick_up_or_drop(app: &mut App) -> Result<Vec<Effect>> {
    let to = cursor_point(app)?;
    if let Some(row) = app.carried.take() {
        return tell(Command::Edit(Edit::Move { row, to }));
    }
    app.carried = Some(
        point_at(app, 0, app.cursor.unwrap_or([0.5; 2]))
            .ok_or_else(|| Error::usage("there is no point under the cursor to pick up."))?,
    );
    app.notice = Some(Notice::info("Picked up. Arrows move it, Enter puts it down, Esc leaves it."));
    Ok(Vec::new())
}
