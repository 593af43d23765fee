//! The confusion matrix, and the rows in its selected cell.

mod many;
mod two;

pub use many::ClassMatrix;
pub use two::Matrix;

use super::shared::evaluation::{self, threshold};
use super::shared::values;
use super::{Pane, Place, RankedHint, Table};
use crate::analysis::{Judged, Outcome};
use crate::data::{Class, ClassPair};
use crate::text;
use crate::tui::jobs::Need;
use crate::tui::keys::Rank;
use crate::tui::message::Reply;
use crate::tui::notation::fixed;
use crate::tui::notice::worded;
use crate::tui::state::{App, Identified};
use crate::tui::widgets::{Painter, lines_under_heading, styled};

#[derive(Hash)]
pub struct CellRows;

/// The selected cell's set, and the cell.
fn selected(app: &App) -> Option<(&Judged, Outcome)> {
    if app.has_many_classes() {
        Some((evaluation::shown_set(app)?.1, evaluation::shown_cell(app)))
    } else {
        two::selected(app)
    }
}

/// Goes into the selected cell's rows, or back out to the matrix.
fn show_rows(app: &mut App, shows_rows: bool) -> Reply {
    app.shows_detail = shows_rows;
    app.focus = shows_rows.then(|| CellRows.id());
    CellRows.set_line(app, 0)
}

/// A word on the sets of rows.
fn about(place: &Place) -> String {
    if place.step_view.prepared.problem.test.is_some() {
        return "Majority is the accuracy of always naming the larger class.".into();
    }
    match evaluation::folds(place.app) {
        Some(Err(error)) => worded(error.diagnostic()),
        Some(Ok(_)) => "Training flatters. Folds pool scores from fits made without each row.".into(),
        None => "Fitting five folds in the background…".into(),
    }
}

impl Pane for CellRows {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let Some((set, outcome)) = selected(place.app) else { return place.waiting(painter, "Rows", "") };
        let classes = &place.step_view.prepared.problem.classes;
        let rows = set.rows(outcome, threshold(place.app));
        let title = format!("{} predicted {}", classes.name(outcome.actual), classes.name(outcome.predicted));
        let remark = format!("{}, {}", set.name(), text::counted(rows.len(), "row"));
        let within = place.padded_frame(painter, &title, &styled![Dim remark]);
        if rows.is_empty() {
            return painter.line(within, 0, &styled![Dim "There are none."]);
        }
        let part = set.part();
        let scored = |line: usize| {
            // The most confident come first, on either side of the threshold.
            let is_negative = !classes.are_many() && outcome.predicted == Class::NEGATIVE;
            let (score, index) = rows[if is_negative { rows.len() - 1 - line } else { line }];
            (index as usize, styled![Strong format!("{:>7}", fixed(score))])
        };
        let listed = lines_under_heading(place.line, rows.len(), within).map(scored);
        values::draw(painter, within, part, if classes.are_many() { "  score" } else { "   f(x)" }, listed);
    }

    fn needs(&self, app: &App) -> Vec<Need> {
        evaluation::needs(app)
    }

    fn table(&self, app: &App) -> Option<Table> {
        let (set, outcome) = selected(app)?;
        let row = |&(score, index): &(f64, u32)| vec![set.part().id(index as usize), text::exact(score)];
        Some(Table::new("the cell's rows", &["row", "score"], set.rows(outcome, threshold(app)).iter().map(row)))
    }

    fn pair(&self, app: &App) -> Option<ClassPair> {
        ClassMatrix.pair(app)
    }

    fn hints(&self, app: &App) -> &'static [RankedHint] {
        const BACK: RankedHint = (Rank::First, ("Esc", "back"));
        if app.has_many_classes() { &[BACK, (Rank::First, ("V", "open pair"))] } else { &[BACK] }
    }

    fn across(&self, app: &mut App, by: i8) -> Reply {
        if app.has_many_classes() { ClassMatrix.across(app, by) } else { evaluation::move_threshold(app, by) }
    }

    fn enter(&self, app: &mut App) -> Reply {
        show_rows(app, false)
    }

    fn line_count(&self, app: &App) -> usize {
        selected(app).map_or(0, |(set, outcome)| set.rows(outcome, threshold(app)).len())
    }
}
