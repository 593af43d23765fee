//! The kernel matrix over a sample of the rows, as a square heat map with one entry to a dot.

use ratatui::layout::{Position, Rect};

use super::shared::{explanation, selection};
use super::{Later, Pane, Place};
use crate::analysis::Explanation;
use crate::numeric;
use crate::plot::{Axis, Figure, Mark, Sheet};
use crate::text;
use crate::tui::jobs::Need;
use crate::tui::message::Reply;
use crate::tui::state::App;
use crate::tui::widgets::{Align, Marks, Painter, TextRole, chart, styled};

const TITLE: &str = "Kernel matrix";

#[derive(Hash)]
pub struct KernelMatrix;

/// The colours span the entries off the diagonal, which would otherwise outshine all that is of interest.
fn scale(known: &Explanation) -> Option<Axis> {
    let size = known.sampled.len();
    let off_diagonal = known.matrix.iter().enumerate().filter(|(place, _)| place % (size + 1) != 0);
    let (low, high) = numeric::extent(off_diagonal.map(|entry| *entry.1))?;
    let typical_own = known.matrix.iter().step_by(size + 1).sum::<f64>() / size as f64;
    // Some room is left at the top, so that a higher diagonal stands out.
    Some(Axis::linear((low, high.max(typical_own.min(high + (high - low) / 3.0)))))
}

fn ends(known: &Explanation, scale: Axis) -> [String; 2] {
    let [low, high] = [scale.low, scale.high].map(|value| text::significant(value, 2));
    let is_passed = known.matrix.iter().any(|&value| scale.share(value) > 1.01);
    [low, if is_passed { format!("≥ {high}") } else { high }]
}

impl Pane for KernelMatrix {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let within = place.frame(painter, TITLE, &styled![Dim "by class"]);
        let Some((known, scale)) =
            place.app.results.get::<Explanation>().and_then(|known| Some((known, scale(known)?)))
        else {
            return;
        };
        if within.width <= 2 || within.height <= 1 {
            return;
        }
        // A half block is about square. Without colours an entry is a whole cell, and two of them if there is room.
        let has_halves = painter.theme.heat(0.0).is_some() && painter.theme.marks != Marks::Ascii;
        let room = [within.width - 1, (within.height - 1) * (1 + u16::from(has_halves))].map(usize::from);
        let count = known.sampled.len().min(room[0]).min(room[1]);
        let [wide, tall] = room.map(|room| room / count);
        let wide = wide.min(if has_halves { 3 * tall } else { 4 * tall });
        let sampled = |number: usize| number * known.sampled.len() / count;
        let heat = |down: usize, across: usize| {
            (down < count * tall)
                .then(|| scale.share(known.matrix[sampled(down / tall) * known.sampled.len() + sampled(across / wide)]))
        };

        let dots_in_cell = 1 + usize::from(has_halves);
        let width = (count * wide) as u16;
        let x = within.x + 1 + (within.width - 1 - width) / 2;
        let plot = Rect::new(x, within.y + 1, width, (count * tall).div_ceil(dots_in_cell) as u16);
        for at in plot.positions() {
            let [across, down] = [at.x - plot.x, at.y - plot.y].map(usize::from);
            let upper = heat(down * dots_in_cell, across).unwrap_or(0.0);
            if has_halves {
                chart::heat_halves(painter, at, upper, heat(2 * down + 1, across));
            } else if down / tall == across / wide && painter.theme.heat(upper).is_none() {
                // Five shades are too few for the diagonal to stand out.
                painter.sign(at, "\\", TextRole::Strong);
            } else {
                chart::heat_cell(painter, at, upper);
            }
        }

        let classes = &known.step_view.prepared.problem.classes;
        let glyphs = if classes.are_many() { classes.glyphs() } else { vec!["−", "+"] };
        let mut mark_class = |at: Position, number: usize| {
            let class = known.step_view.prepared.problem.train.class[known.sampled[sampled(number)] as usize];
            painter.sign(at, glyphs[class.index()], TextRole::of_class(class));
        };
        (0..plot.width).for_each(|x| mark_class(Position::new(plot.x + x, within.y), usize::from(x) / wide));
        (0..plot.height)
            .for_each(|y| mark_class(Position::new(plot.x - 1, plot.y + y), usize::from(y) * dots_in_cell / tall));
        painter.footnote(within, &styled![Dim text::counted(count, "row")], Align::Right);
        chart::heat_scale(painter, within, &ends(known, scale));
    }

    fn needs(&self, app: &App) -> Vec<Need> {
        explanation::needs(app)
    }

    fn figure(&self, app: &App) -> Option<Later<Sheet>> {
        let known = app.results.get::<Explanation>()?.clone();
        let scale = scale(&known)?;
        Some(Box::new(move || {
            let size = known.sampled.len();
            let cell = |(place, &value): (usize, &f64)| {
                Mark::Cell([place % size, size - 1 - place / size], Some(scale.share(value)), String::new())
            };
            let order = if known.step_view.has_many_classes() { "class by class" } else { "positives first" };
            let rows = format!("{}, {order}", text::counted(size, "training row"));
            let figure = Figure {
                marks: known.matrix.iter().enumerate().map(cell).collect(),
                ticks: [Some(Vec::new()), Some(Vec::new())],
                ..Figure::heat_map([&rows, "the same rows, from the top"], [size; 2])
            };
            Sheet { scale: Some(ends(&known, scale)), ..Sheet::of(TITLE, figure) }
        }))
    }

    fn topics(&self, _app: &App) -> Vec<&'static str> {
        vec!["kernel-matrix", "kernel"]
    }

    fn scroll(&self, app: &mut App, by: isize) -> Reply {
        selection::move_by(app, by)
    }
}
