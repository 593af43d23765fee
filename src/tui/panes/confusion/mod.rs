//! The confusion matrix, and the rows in its selected cell.

mod many;
mod two;

pub use many::ClassMatrix;
pub use two::Matrix;

use super::shared::evaluation::{self, threshold};
use super::shared::trial::{self, Subject};
use super::shared::values;
use super::{Key, Pane, Place, RankedHint, Table};
use crate::analysis::{Judged, Outcome};
use crate::data::{Class, ClassPair};
use crate::text;
use crate::tui::jobs::Need;
use crate::tui::keys::{PaneAction, Rank};
use crate::tui::message::Reply;
use crate::tui::notation::fixed;
use crate::tui::notice::worded;
use crate::tui::state::{App, Identified};
use crate::tui::widgets::{Painter, below, styled, window};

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
        Some(Ok(_)) if place.step_view.status.is_none() => {
            "Training is at this step, but each fold is fitted to its end.".into()
        }
        Some(Ok(_)) => "Training flatters. Folds pool scores from fits made without each row.".into(),
        None => "Fitting five folds in the background…".into(),
    }
}

/// The most confident rows are listed first, on either side of the threshold.
fn place_of(app: &App, outcome: Outcome, line: usize, count: usize) -> usize {
    if !app.has_many_classes() && outcome.predicted == Class::NEGATIVE { count - 1 - line } else { line }
}

/// The selected one of the selected cell's rows.
fn subject(app: &App) -> Option<Subject> {
    let (set, outcome) = selected(app)?;
    let rows = Some(set.rows(outcome, threshold(app))).filter(|rows| !rows.is_empty())?;
    let (_, index) = rows[place_of(app, outcome, CellRows.line(app), rows.len())];
    Some(Subject { is_held_out: set.is_held_out(), row: set.part().rows[index as usize] })
}

/// Shows the letters of that row.
const MUTATE: Key = (PaneAction::Mutate, |app| trial::open(app, subject(app)));

impl Pane for CellRows {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let Some((set, outcome)) = selected(place.app) else { return place.waiting(painter, "Rows", "") };
        let classes = &place.step_view.prepared.problem.classes;
        let rows = set.rows(outcome, threshold(place.app));
        let name = |class| classes.short_name(class, (place.area.width / 4).into());
        let title = format!("{} predicted {}", name(outcome.actual), name(outcome.predicted));
        let remark = format!("{}, {}", set.name(), text::counted(rows.len(), "row"));
        let within = place.padded_frame(painter, &title, &styled![Dim remark]);
        if rows.is_empty() {
            return painter.line(within, 0, &styled![Dim "There are none."]);
        }
        let part = set.part();
        let scored = |line: usize| {
            let (score, index) = rows[place_of(place.app, outcome, line, rows.len())];
            (index as usize, styled![Strong format!("{:>7}", fixed(score))])
        };
        let shown = window(place.line, rows.len(), within.height.saturating_sub(1));
        values::draw(
            painter,
            within,
            part,
            if classes.are_many() { "  score" } else { "   f(x)" },
            shown.clone().map(scored),
        );
        if place.is_focused {
            painter.select(below(within, 1), place.line.saturating_sub(shown.start) as u16);
        }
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
        const ALL: [RankedHint; 3] = [(Rank::First, ("M", "letters")), BACK, (Rank::First, ("V", "open pair"))];
        let has_letters = app.prepared().is_some_and(|prepared| prepared.problem.train.x.sequences().is_some());
        &ALL[usize::from(!has_letters)..2 + usize::from(app.has_many_classes())]
    }

    fn keys(&self) -> &'static [Key] {
        &[MUTATE]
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
