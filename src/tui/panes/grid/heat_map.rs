//! Drawing the grid, on the screen and as a figure.

use ratatui::layout::Rect;

use crate::analysis::GridAxis;
use crate::plot::svg::{Colour, Figure, Mark};
use crate::run::validation::Cell;
use crate::solver::Status;
use crate::tui::panes::Place;
use crate::tui::panes::shared::tuning::Tuning;
use crate::tui::widgets::{Align, Painter, TextRole, chart, styled, window};

/// Five characters of a figure, and one for its mark.
const LABEL_WIDTH: u16 = 6;

/// A share to as many places as fit, since good cells often differ only in the fourth.
fn five_characters(share: f64) -> String {
    let full = format!("{share:.4}");
    full.strip_prefix('0').map_or_else(|| format!("{share:.3}"), String::from)
}

/// What follows a cell's figure, and the colour of both.
fn mark(cell: &Cell, best: Option<&Cell>) -> (&'static str, TextRole) {
    if cell.status != Status::Converged {
        ("!", TextRole::Warning)
    } else if Some(cell) == best {
        ("*", TextRole::Positive)
    } else {
        ("", TextRole::Plain)
    }
}

pub fn draw(painter: &mut Painter, place: &Place, tuning: &Tuning, [across, up]: &[GridAxis; 2]) {
    let [column_count, row_count] = tuning.size();
    let source = if tuning.log.is_some() { "logged" } else { "cross-validated" };
    let done = tuning.places().filter(|&place| tuning.cell(place).is_some()).count();
    let progress = styled![Dim format!("{done} of {} cells", column_count * row_count)];
    let within = place.padded_frame(painter, &format!("Tune: {source} {}", tuning.metric.name()), &progress);
    painter.footnote(within, &styled![Dim format!("↑ {}  → {}", up.name, across.name)], Align::Right);

    let gutter = up.values.iter().map(|value| value.len() as u16).max().unwrap_or(0).min(16) + 1;
    let room = within.width.saturating_sub(gutter);
    let width = (room / column_count.max(1) as u16).max(LABEL_WIDTH + 1);
    let height = within.height.saturating_sub(1);
    let bottom = within.y + height;
    let columns = window(tuning.cursor[0], column_count, room / width);
    let rows = window(tuning.cursor[1], row_count, height);
    // Rows share the height as evenly as they can, and tall ones are set apart.
    let top_of = |rows_below: usize| bottom - (rows_below * usize::from(height) / rows.len().max(1)) as u16;
    let gap = u16::from(usize::from(height) >= 4 * rows.len());

    let best = tuning.best();
    let heat = tuning.heat();
    for (x, column) in (0..).zip(columns) {
        let left = within.x + gutter + x * width;
        let tick = Rect::new(left + (width - LABEL_WIDTH) / 2, bottom, width, 1).intersection(within);
        painter.line(tick, 0, &styled![Dim format!("{:^5}", across.values[column])]);
        for (y, row) in rows.clone().enumerate() {
            let top = top_of(y + 1) + gap;
            let area = Rect::new(left, top, width - 1, top_of(y) - top).intersection(within);
            let label = Rect::new(area.x + (width - 1 - LABEL_WIDTH) / 2, area.y + area.height / 2, LABEL_WIDTH, 1);
            let label = label.intersection(within);
            let tick = Rect { x: within.x, width: gutter - 1, ..label }.intersection(within);
            painter.aligned(tick, 0, &styled![Dim up.values[row]], Align::Right);
            let (text, text_role) = match tuning.cell([column, row]) {
                None => ("  ·".into(), TextRole::Dim),
                Some(Err(_)) => (" n/a".into(), TextRole::Dim),
                Some(Ok(cell)) => {
                    if cell.status == Status::Converged {
                        area.positions().for_each(|at| painter.sign(at, chart::shade(heat(cell)), TextRole::Accent));
                    }
                    let (mark, text_role) = mark(cell, best);
                    (cell.figure(tuning.metric).map_or("n/a".into(), five_characters) + mark, text_role)
                }
            };
            let text_role = if tuning.cursor == [column, row] { TextRole::Selected } else { text_role };
            painter.line(label, 0, &styled![(text_role) format!("{text:6}")]);
        }
    }
}

pub fn figure(tuning: &Tuning) -> Option<Figure> {
    let axes = tuning.axes.as_ref()?;
    let title = format!("Cross-validated {}", tuning.metric.name());
    let mut figure = Figure::heat_map(title, [axes[0].name, axes[1].name], tuning.size());
    figure.ticks = axes.each_ref().map(|axis| Some((0..).map(f64::from).zip(axis.values.clone()).collect()));
    figure.legend.push((Colour::First, "darker is better; * is the best, and ! did not converge".into()));
    let best = tuning.best();
    let heat = tuning.heat();
    for (place, cell) in tuning.known() {
        let (mark, _) = mark(cell, best);
        let label = cell.figure(tuning.metric).map_or("n/a".into(), |value| format!("{value:.3}{mark}"));
        figure.marks.push(Mark::cell(place, 0.8 * heat(cell)));
        figure.marks.push(Mark::Text(place.map(|at| at as f64), label));
    }
    Some(figure)
}
