//! The selected training row, and the order in which the rows are listed.

use crate::analysis::{Order, Ranking};
use crate::tui::jobs::Need;
use crate::tui::message::{DONE, Reply};
use crate::tui::state::{App, PaneState, View};

#[derive(Default, Clone)]
pub struct Selection {
    pub order: Order,
    /// A row of the dataset. With none picked, the one that is listed at `place` is selected.
    pub row: Option<u32>,
    place: usize,
}

impl PaneState for Selection {
    const POINTS_AT_ROWS: bool = true;
}

pub fn need_ranking(app: &App) -> Option<Need> {
    let step_view = app.step_view()?.clone();
    let figures = app.figures(0).cloned();
    let order = app.kept.copy::<Selection>().order;
    let key = (app.step_key(), order.clone());
    Some(Need::of_step(app.prepared()?, key, move || Some(Ranking::new(step_view, figures, order))))
}

/// The selected row of the dataset.
pub fn row(app: &App) -> Option<u32> {
    let train = &app.prepared()?.problem.train;
    let (picked, place) = app.kept.get::<Selection>().map_or((None, 0), |selection| (selection.row, selection.place));
    let picked = picked.filter(|&row| train.index_of(row).is_some());
    // The Train view has no list, and so no row is selected there until one is picked.
    let Some(ranking) = app.results.get::<Ranking>().filter(|_| app.view != View::Train) else { return picked };
    let at_its_place = || ranking.row_at(place.min(ranking.indices.len().checked_sub(1)?));
    picked.filter(|&row| ranking.place_of(row).is_some()).or_else(at_its_place)
}

/// Its index among the training rows.
pub fn index(app: &App) -> Option<usize> {
    app.prepared()?.problem.train.index_of(row(app)?)
}

/// Its place in the list.
pub fn place(app: &App) -> Option<usize> {
    app.results.get::<Ranking>()?.place_of(row(app)?)
}

pub fn select(app: &mut App, row: Option<u32>) {
    app.kept.change(|selection: &mut Selection| selection.row = row);
}

/// Selects whichever row comes to be listed at a place.
pub fn hold_place(app: &mut App, place: usize) {
    app.kept.change(|selection: &mut Selection| {
        selection.row = None;
        selection.place = place;
    });
}

pub fn select_place(app: &mut App, place: usize) -> Reply {
    if let Some(ranking) = app.results.get::<Ranking>() {
        app.kept.change(|selection: &mut Selection| {
            selection.place = place.min(ranking.indices.len().saturating_sub(1));
            selection.row = ranking.row_at(selection.place);
        });
    }
    DONE
}

pub fn move_by(app: &mut App, by: isize) -> Reply {
    select_place(app, place(app).unwrap_or(0).saturating_add_signed(by))
}
