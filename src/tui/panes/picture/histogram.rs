//! Drawing each class's histogram of f(x).

use ratatui::layout::{Position, Rect};

use crate::analysis::Histogram;
use crate::data::Class;
use crate::run::StepView;
use crate::text;
use crate::tui::notation::class_name;
use crate::tui::panes::Place;
use crate::tui::panes::shared::selection;
use crate::tui::widgets::{Align, Dots, Painter, TextRole, chart, styled};

pub fn draw(painter: &mut Painter, place: &Place, within: Rect, step_view: &StepView, histogram: &Histogram) {
    let Histogram { axis, counts, values, column } = histogram;
    let problem = &step_view.prepared.problem;
    let half = within.height.saturating_sub(1) / 2;
    let plot = Rect { height: 2 * half, ..within };

    let mut rule = |level: f64, sign: &str, text_role| {
        let Some(at) = Dots::cell(plot, [axis.share(level), 1.0]) else { return };
        (plot.top()..plot.bottom()).for_each(|y| painter.sign(Position::new(at.x, y), sign, text_role));
    };
    let has_margins = step_view.duals().is_some() && column.is_none();
    if has_margins {
        rule(-1.0, "┊", TextRole::Dim);
        rule(1.0, "┊", TextRole::Dim);
    }
    if column.is_none() {
        rule(0.0, "│", TextRole::Plain);
    }

    for (class, y, align) in [(Class::POSITIVE, plot.y, Align::Left), (Class::NEGATIVE, plot.y + half, Align::Right)] {
        let area = Rect { y, height: half, ..plot };
        let text_role = TextRole::of_class(class);
        let peak = bars(painter, area, &counts[class.index()], text_role);
        let name = class_name(&problem.classes, class, 22);
        painter.aligned(area, 0, &styled![(text_role) name, Dim format!(" peak {}", text::grouped(peak))], align);
    }

    let ticks = Rect { y: plot.bottom(), height: within.height.min(1), ..within };
    chart::ticks_across(painter, ticks, axis, 0.0);
    let score_of = |row| Some(values[problem.train.index_of(row)?]);
    let selected = selection::row(place.app).and_then(score_of);
    if let Some(at) = selected.and_then(|score| Dots::cell(ticks, [axis.share(score), 0.5])) {
        painter.sign(at, "▲", TextRole::Selected);
    }
    let legend = column.as_deref().unwrap_or(if has_margins { "│ boundary  ┊ margins" } else { "│ boundary" });
    painter.footnote(within, &styled![Dim legend], Align::Right);
}

/// Adds fine bins together into one bar for each column, and returns the tallest count.
fn bars(painter: &mut Painter, area: Rect, fine: &[usize], text_role: TextRole) -> usize {
    let width = usize::from(area.width);
    let edge = |column: usize| column * fine.len() / width;
    let counts: Vec<usize> = (0..width).map(|column| fine[edge(column)..edge(column + 1)].iter().sum()).collect();
    let peak = counts.iter().copied().max().unwrap_or(0).max(1);
    for (x, count) in (0..).zip(counts) {
        chart::column(painter, area, x, count as f64 / peak as f64, text_role);
    }
    peak
}
