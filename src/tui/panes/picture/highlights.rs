//! Over any picture of rows: the pair being moved in round brackets, and the selected row in square ones.

use ratatui::layout::{Position, Rect};

use super::cursor::Cursor;
use crate::plot::Figure;
use crate::run::StepView;
use crate::solver::Step;
use crate::tui::notation::row_glyph;
use crate::tui::panes::shared::selection;
use crate::tui::state::App;

use crate::tui::widgets::{Dots, Painter, TextRole};

pub fn draw(painter: &mut Painter, app: &App, step_view: &StepView, figure: &Figure, plot: Rect) {
    let Some(rows) = figure.rows() else { return };
    let cursor = app.kept.copy::<Cursor>();
    let train = &step_view.prepared.problem.train;
    let mark = |index: usize, shares: Option<[f64; 2]>, brackets: [&'static str; 2], text_role: TextRole| {
        let shares = shares.unwrap_or(figure.shares(*rows.places.get(index)?));
        Some((index, Dots::cell(plot, shares)?, brackets, text_role))
    };
    let mut marks = Vec::new();
    if let (Some(Step::Pair(pair)), None, None) = (step_view.last, step_view.status, &step_view.setup_before) {
        let moved = pair.rows.map(|row| row as usize).into_iter();
        marks.extend(moved.filter_map(|row| mark(row, None, ["(", ")"], TextRole::of_class(train.class[row]))));
    }
    let selected = selection::row(app).and_then(|row| train.index_of(row));
    marks.extend(selected.and_then(|index| mark(index, cursor.carried.and(cursor.at), ["[", "]"], TextRole::Selected)));

    // All brackets come first, so that none hides a marked neighbour.
    for &(_, at, [open, close], _) in &marks {
        let sides = [(at.x.saturating_sub(1), open), (at.x + 1, close)];
        for (x, sign) in sides.into_iter().filter(|side| (plot.x..plot.right()).contains(&side.0)) {
            painter.sign(Position::new(x, at.y), sign, TextRole::Key);
        }
    }
    for (index, at, _, text_role) in marks {
        painter.sign(
            at,
            row_glyph(&step_view.prepared.problem.classes, train.class[index], step_view.kind(index)),
            text_role,
        );
    }
}
