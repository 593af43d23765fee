//! The Formula view's derivation: its side job, and which line is selected.

use super::selection::Selection;
use crate::analysis::{Chain, Choices, Line, PictureKind};
use crate::tui::jobs::Need;
use crate::tui::state::{App, PaneState};

#[derive(Default, Clone)]
pub struct Walk {
    /// The selected line of logistic regression's chain, and of the SVM's.
    lines: [usize; 2],
    pub direction: Option<String>,
}

impl PaneState for Walk {}

pub fn needs(app: &App) -> Vec<Need> {
    let Some(step_view) = app.step_view().cloned() else { return Vec::new() };
    let figures = app.figures(0).cloned();
    // Until a large run pauses, the last chain stays.
    if app.is_svm() && figures.is_none() {
        return Vec::new();
    }
    let picked = app.kept.get::<Selection>().and_then(|selection| selection.row);
    let row = picked.and_then(|row| step_view.prepared.problem.train.index_of(row));
    let choices = Choices { direction: app.kept.copy::<Walk>().direction, row };
    let prepared = step_view.prepared.clone();
    let key = (app.snapshot_number(), choices.clone());
    vec![Need::of_step(&prepared, key, move || Chain::new(step_view, figures.as_deref(), &choices))]
}

pub fn line_count(app: &App) -> usize {
    app.results.get::<Chain>().map_or(0, |chain| chain.lines().count())
}

pub fn place(app: &App) -> usize {
    app.kept
        .get::<Walk>()
        .map_or(0, |walk| walk.lines[usize::from(app.is_svm())])
        .min(line_count(app).saturating_sub(1))
}

pub fn select(app: &mut App, line: usize) {
    let model = usize::from(app.is_svm());
    app.kept.change(|walk: &mut Walk| walk.lines[model] = line);
}

pub fn selected(app: &App) -> Option<&Line> {
    app.results.get::<Chain>()?.lines().nth(place(app))
}

/// The picture that suits the selected line, where there are two classes.
pub fn picture(app: &App) -> PictureKind {
    let of_first = if app.is_svm() { PictureKind::Features } else { PictureKind::Loss };
    selected(app).map_or(of_first, |line| line.picture)
}
