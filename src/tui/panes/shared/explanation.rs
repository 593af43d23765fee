//! The Weights view's side job, and its ways of drawing a signed value.

use ratatui::layout::{Position, Rect};
use ratatui::style::Modifier;

use super::selection;
use crate::analysis::Explanation;
use crate::data::Class;
use crate::numeric;
use crate::plot::{Axis, Colour, Figure, Mark, Sheet};
use crate::text;
use crate::tui::jobs::Need;
use crate::tui::notation::fixed;
use crate::tui::state::App;
use crate::tui::widgets::{Align, Painter, TextRole, chart, styled};

/// The most bars in an exported figure.
const MOST_BARS: usize = 24;

/// The cells that a long name leaves to its bar.
const LEAST_BAR: u16 = 9;

/// The explanation of the selected row, and the ranking that says which that is.
pub fn needs(app: &App) -> Vec<Need> {
    let Some(step_view) = app.step_view() else { return Vec::new() };
    let figures = app.figures(0).cloned();
    let index = selection::index(app);
    let of_job = step_view.clone();
    let explain = move || Some(Explanation::new(of_job, figures, index.unwrap_or(0)));
    let explanation = Need::of_step(&step_view.prepared, (app.step_key(), index), explain);
    selection::need_ranking(app).into_iter().chain([explanation]).collect()
}

pub fn signed_bars(painter: &mut Painter, area: Rect, values: &[(String, f64)], first: usize) {
    let largest = values.iter().map(|value| value.1.abs()).fold(f64::MIN_POSITIVE, f64::max);
    let visible = &values[first.min(values.len().saturating_sub(area.height.into()))..];
    let longest = visible
        .iter()
        .take(area.height.into())
        .map(|value| painter.theme.width(&styled![Plain value.0]))
        .max()
        .unwrap_or(0);
    let name_width = longest.min(usize::from(area.width.saturating_sub(10 + LEAST_BAR)).max(6)) as u16;
    for (row, (name, value)) in (0..area.height).zip(visible) {
        painter.cells(
            area,
            row,
            [
                (styled![Plain text::abridged(name, name_width.into())], name_width, Align::Left),
                (styled![Plain fixed(*value)], 8, Align::Right),
            ],
        );
        let bar = Rect {
            x: area.x + name_width + 10,
            y: area.y + row,
            width: area.width.saturating_sub(name_width + 10),
            height: 1,
        };
        chart::signed_bar(painter, bar, value / largest);
    }
}

/// Writes a letter as strongly as `share`, from −1 to 1, says: in reverse, in colour, or faintly.
/// One that counts against the positive class is in lower case, so that the sign shows without colour too.
pub fn weighted_letter(painter: &mut Painter, at: Position, letter: char, share: f64, faint: char) {
    let letter = if share < 0.0 { letter.to_ascii_lowercase() } else { letter };
    if share.abs() < 0.15 {
        return painter.sign(at, &faint.to_string(), TextRole::Dim);
    }
    painter.sign(at, &letter.to_string(), TextRole::of_sign(share > 0.0));
    if share.abs() >= 0.6 {
        painter.emphasise(Rect::new(at.x, at.y, 1, 1), Modifier::REVERSED | Modifier::BOLD);
    }
}

pub fn bars_sheet(title: &str, unit: &str, values: &[(String, f64)]) -> Sheet {
    let values = &values[..values.len().min(MOST_BARS)];
    let extent = numeric::extent(values.iter().map(|value| value.1).chain([0.0])).unwrap_or_default();
    let axes = [Axis::linear(extent).padded(0.04), Axis::linear((0.4 - values.len() as f64, 0.6))];
    let mut figure = Figure::new([unit, ""], axes);
    let mut ticks = Vec::new();
    for (place, (name, value)) in (0..).zip(values) {
        let y = -f64::from(place);
        let colour = Colour::of_class(Class::of_side(*value > 0.0));
        figure.marks.push(Mark::Box([[0.0, y - 0.4], [*value, y + 0.4]], colour, 1.0));
        ticks.push((y, name.clone()));
    }
    figure.ticks[1] = Some(ticks);
    Sheet::of(title, figure)
}
