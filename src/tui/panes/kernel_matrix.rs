//! The kernel matrix over a sample of the rows, as a heat map.

use std::ops::Range;

use ratatui::layout::{Position, Rect};

use super::shared::{explanation, selection};
use super::{Later, Pane, Place};
use crate::analysis::Explanation;
use crate::numeric;
use crate::plot::Axis;
use crate::plot::svg::{Figure, Mark};
use crate::text;
use crate::tui::jobs::Need;
use crate::tui::message::Reply;
use crate::tui::state::App;
use crate::tui::widgets::{Align, Painter, TextRole, chart, styled};

#[derive(Hash)]
pub struct KernelMatrix;

impl Pane for KernelMatrix {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let within = place.frame(painter, "Kernel matrix", &styled![Dim "by class"]);
        let Some(known) = place.app.results.get::<Explanation>() else { return };
        if known.matrix.is_empty() || within.width <= 2 || within.height <= 1 {
            return;
        }
        let plot = Rect { x: within.x + 1, y: within.y + 1, width: within.width - 1, height: within.height - 1 };
        let rows_at = |y: u16| span(known, y - plot.y, plot.height);
        let columns_at = |x: u16| span(known, x - plot.x, plot.width);
        let means: Vec<f64> = plot.positions().map(|at| mean(known, rows_at(at.y), columns_at(at.x))).collect();
        let (low, high) = numeric::extent(means.iter().copied()).unwrap_or_default();
        for (at, mean) in plot.positions().zip(means) {
            let heat = if mean.is_nan() { 1.0 } else { (mean - low) / (high - low) };
            painter.sign(at, chart::shade(heat), TextRole::Accent);
        }

        let mut mark_class = |at: Position, sampled: usize| {
            let class = known.step_view.prepared.problem.train.class[known.sampled[sampled] as usize];
            painter.sign(at, if class.is_positive() { "+" } else { "−" }, TextRole::of_class(class));
        };
        (plot.left()..plot.right()).for_each(|x| mark_class(Position::new(x, within.y), columns_at(x).start));
        (plot.top()..plot.bottom()).for_each(|y| mark_class(Position::new(within.x, y), rows_at(y).start));
        let [low, high] = [low, high].map(|value| text::significant(value, 2));
        painter.footnote(within, &styled![Dim format!("{low} "), Accent "░▒▓█", Dim format!(" {high}")], Align::Right);
    }

    fn needs(&self, app: &App) -> Vec<Need> {
        explanation::needs(app)
    }

    fn figure(&self, app: &App) -> Option<Later<Figure>> {
        let known = app.results.get::<Explanation>()?;
        let size = known.sampled.len();
        let entries = || known.matrix.iter().enumerate().map(|(place, &value)| (place / size, place % size, value));
        let off_diagonal = entries().filter(|(i, j, _)| i != j).map(|entry| entry.2);
        let heat = Axis::linear(numeric::extent(off_diagonal)?);
        let figure = Figure {
            marks: entries().map(|(i, j, value)| Mark::cell([j, size - 1 - i], heat.share(value))).collect(),
            ticks: [Some(Vec::new()), Some(Vec::new())],
            ..Figure::heat_map("Kernel matrix, positives first", ["", ""], [size; 2])
        };
        Some(Box::new(|| figure))
    }

    fn scroll(&self, app: &mut App, by: isize) -> Reply {
        selection::move_by(app, by)
    }
}

/// The sampled rows that one of so many cells stands for.
fn span(known: &Explanation, cell: u16, cells: u16) -> Range<usize> {
    let edge = |cell: u16| usize::from(cell) * known.sampled.len() / usize::from(cells);
    edge(cell)..edge(cell + 1).max(edge(cell) + 1)
}

/// The diagonal would outshine all that is of interest, so it is left out. A cell of nothing else is NaN.
fn mean(known: &Explanation, rows: Range<usize>, columns: Range<usize>) -> f64 {
    let pairs = rows.flat_map(|i| columns.clone().map(move |j| (i, j))).filter(|(i, j)| i != j);
    let values = pairs.map(|(i, j)| known.matrix[i * known.sampled.len() + j]);
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}
