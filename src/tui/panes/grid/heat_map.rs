//! The grid as a heat map, on the screen and as a sheet.

use ratatui::layout::Rect;

use crate::analysis::GridAxis;
use crate::plot::{Colour, Figure, Mark, Sheet};
use crate::solver::Status;
use crate::tui::panes::shared::tuning::{BEST, NEAR, Tuning};
use crate::tui::widgets::{Align, Painter, TextRole, chart, styled, window};

/// Five characters of a figure, with a mark on either side.
const LABEL_WIDTH: u16 = 7;

/// A share to as many places as fit, since good cells often differ only in the fourth.
fn five_characters(share: f64) -> String {
    let full = format!("{share:.4}");
    full.strip_prefix('0').map_or_else(|| format!("{share:.3}"), String::from)
}

fn scale(tuning: &Tuning) -> Option<[String; 2]> {
    tuning.range().map(|ends| ends.map(|figure| format!("{figure:.4}")))
}

pub fn draw(painter: &mut Painter, within: Rect, tuning: &Tuning, [across, up]: &[GridAxis; 2]) {
    let [column_count, row_count] = tuning.size();
    painter.footnote(within, &styled![Dim format!("↑ {}  → {}", up.name, across.name)], Align::Right);
    scale(tuning).iter().for_each(|ends| chart::heat_scale(painter, within, ends));

    let gutter = up.values.iter().map(|value| value.len() as u16).max().unwrap_or(0).min(16) + 1;
    let room = within.width.saturating_sub(gutter);
    let height = within.height.saturating_sub(1);
    let bottom = within.y + height;
    let columns = window(tuning.cursor[0], column_count, room / LABEL_WIDTH);
    let rows = window(tuning.cursor[1], row_count, height);
    // The cells share the room as evenly as they can.
    let left_of = |before: usize| within.x + gutter + (before * usize::from(room) / columns.len().max(1)) as u16;
    let top_of = |below: usize| bottom - (below * usize::from(height) / rows.len().max(1)) as u16;

    let mark = tuning.marks();
    let heat = tuning.heat();
    for (x, column) in columns.clone().enumerate() {
        let width = left_of(x + 1) - left_of(x);
        let tick = format!("{:^1$}", across.values[column], width.into());
        painter.line(Rect::new(left_of(x), bottom, width, 1).intersection(within), 0, &styled![Dim tick]);
        for (y, row) in rows.clone().enumerate() {
            let area = Rect::new(left_of(x), top_of(y + 1), width, top_of(y) - top_of(y + 1));
            let label = Rect::new(area.x + (width - LABEL_WIDTH) / 2, area.y + (area.height - 1) / 2, LABEL_WIDTH, 1);
            let tick = Rect { x: within.x, width: gutter - 1, ..label }.intersection(within);
            painter.aligned(tick, 0, &styled![Dim up.values[row]], Align::Right);

            let cell = tuning.cell([column, row]);
            let (figure, text_role) = match cell {
                None => ("  ·".into(), TextRole::Dim),
                Some(Err(_)) => (" n/a".into(), TextRole::Dim),
                Some(Ok(cell)) => {
                    let figure = cell.figure(tuning.metric).map_or("n/a".into(), five_characters) + mark(cell);
                    (figure, if cell.status == Status::Converged { TextRole::Plain } else { TextRole::Warning })
                }
            };
            let heat = cell.and_then(Result::ok).and_then(&heat);
            heat.iter().for_each(|&heat| area.positions().for_each(|at| chart::heat_cell(painter, at, heat)));
            let lead = if tuning.current == Some([column, row]) { "▸" } else { " " };
            let is_selected = tuning.cursor == [column, row];
            if is_selected {
                painter.clear(area);
                (0..area.height).for_each(|row| painter.select(area, row));
            }
            painter.line(
                label,
                0,
                &styled![(if is_selected { TextRole::Selected } else { text_role }) format!("{lead}{figure:6}")],
            );
            heat.filter(|_| !is_selected).into_iter().for_each(|heat| chart::heat_words(painter, label, heat));
        }
    }
}

pub fn sheet(tuning: &Tuning, axes: &[GridAxis; 2]) -> Sheet {
    let mut figure = Figure::heat_map([axes[0].name, axes[1].name], tuning.size());
    figure.ticks = axes.each_ref().map(|axis| Some((0..).map(f64::from).zip(axis.values.clone()).collect()));
    let mark = tuning.marks();
    let heat = tuning.heat();
    for (place, cell) in tuning.known() {
        let label = cell.figure(tuning.metric).map_or("n/a".into(), |value| format!("{value:.4}{}", mark(cell)));
        figure.marks.push(Mark::Cell(place, heat(cell), label));
    }
    let legend = [(BEST, "the best"), (NEAR, "within one standard error of it"), ("!", "did not converge")];
    let legend = legend.map(|(sign, words)| (sign, Colour::Black, words.into())).into();
    Sheet { figures: vec![figure], legend, scale: scale(tuning), ..Sheet::default() }
}
