//! The boundary: rows on a plane with the level lines of f(x), or each class's histogram of f(x).

use ratatui::layout::{Position, Rect};
use ratatui::style::Modifier;

use super::{Place, glyph};
use crate::plot::{Axis, Field, Plane};
use crate::settings::ModelKind;
use crate::solver::Step;
use crate::solver::svm::AlphaStatus;
use crate::text;
use crate::tui::jobs::Picture;
use crate::tui::state::inside;
use crate::tui::widgets::chart::{self, Frame};
use crate::tui::widgets::{Align, Colours, Dots, Ink, Marks, Pen, Words, words};

/// Past this many rows, a sample of them is drawn.
const MOST_POINTS: usize = 4000;

fn frame(plane: &Plane) -> Frame<'_> {
    Frame { across: &plane.ranges[0], up: &plane.ranges[1], finest: [0.0; 2] }
}

/// Where in a boundary pane the plane is drawn.
pub fn plot_area(pane: Rect, plane: &Plane) -> Rect {
    frame(plane).plot_area(inside(pane))
}

pub fn draw(pen: &mut Pen, place: &Place, side: usize) {
    let Some(picture) = place.app.results.pictures[side].get() else {
        return place.prose(pen, "Boundary", &Words::new(), &[words![Dim "drawing…"]]);
    };
    let is_svm = picture.moment.stage.plan.model() == ModelKind::Svm;
    let title =
        |usual: &str| match place.app.shown(side).filter(|_| place.app.shown(1).is_some()).map(|shown| &shown.moment) {
            Some(moment) => {
                let (model, state) =
                    (if is_svm { "SVM" } else { "Logistic" }, moment.status.map_or("at", |status| status.name()));
                format!("{}{model} {state} step {}", if side == 0 { "▸ " } else { "" }, moment.step)
            }
            None => usual.into(),
        };
    let lag = place.app.shown(side).filter(|shown| shown.figures.is_none() && shown.moment.step != picture.moment.step);
    let lag = lag.map_or(Words::new(), |_| words![Dim format!("at step {}", picture.moment.step)]);
    let Some(plane) = &picture.plane else {
        let within = place.frame(pen, &title("Scores f(x) by class"), &lag);
        return picture.scores.iter().for_each(|(axis, counts)| histogram(pen, place, within, picture, axis, counts));
    };
    let legend = if is_svm { words![Dim "◆ free ■ at C"] } else { words![Dim "p = ½"] };
    let within = place.frame(
        pen,
        &title(if plane.is_slice() { "Boundary (a slice)" } else { "Boundary" }),
        if lag.is_empty() { &legend } else { &lag },
    );
    pen.footnote(within, &words![Dim format!("↑ {}  → {}", plane.names[1], plane.names[0])], Align::Right);
    let plot = frame(plane).draw(pen, within);
    if let Some(field) = picture.field.as_ref().filter(|_| picture.moment.step > 0) {
        shading(pen, plot, field, is_svm);
        level_lines(pen, plot, field, is_svm);
    }
    points(pen, plot, picture, plane);
    // Where rows crowd the cells, the line must still show.
    if let Some(field) =
        picture.field.as_ref().filter(|_| picture.moment.step > 0 && plane.points.len() > 2 * plot.area() as usize)
    {
        level_lines(pen, plot, field, false);
    }
    highlights(pen, place, plot, picture, plane);
}

/// Tints each side. Where no tint is safe, dots the ground beyond the margins and leaves the band between them clear.
fn shading(pen: &mut Pen, plot: Rect, field: &Field, is_svm: bool) {
    for at in plot.positions() {
        let (column, row) = (at.x - plot.x, at.y - plot.y);
        let score = field.at([
            (f64::from(column) + 0.5) / f64::from(plot.width),
            1.0 - (f64::from(row) + 0.5) / f64::from(plot.height),
        ]);
        let strength = score.abs() / if is_svm { 1.5 } else { 3.0 };
        match pen.theme.tint(score >= 0.0, strength) {
            Some(colour) => pen.tint(at, colour),
            None if strength >= 2.0 / 3.0
                && (column + 2 * row) % 4 == 0
                && (score > 0.0 || pen.theme.colours != Colours::None) =>
            {
                pen.sign(at, if pen.theme.marks == Marks::Ascii { "." } else { "·" }, Ink::of_class(score >= 0.0));
                pen.emphasise(Rect::new(at.x, at.y, 1, 1), Modifier::DIM);
            }
            None => {}
        }
    }
}

fn level_lines(pen: &mut Pen, plot: Rect, field: &Field, with_margins: bool) {
    for (level, ink) in [(-1.0, Ink::Negative), (1.0, Ink::Positive), (0.0, Ink::Strong)]
        .into_iter()
        .filter(|line| with_margins || line.0 == 0.0)
    {
        let mut dots = Dots::new(plot, pen.theme.marks);
        let (width, height) = dots.size();
        // In a class's colour, a half block would pass for a bounded support vector.
        let ink = if level != 0.0 && pen.theme.marks == Marks::Blocks { Ink::Dim } else { ink };
        // The margins are dashed, so that they differ from the boundary without colour too.
        let is_drawn = |&(x, y): &(usize, usize)| level == 0.0 || (x + y) % 2 == 0;
        field.contour(level, width, height).into_iter().filter(is_drawn).for_each(|(x, y)| dots.set(x, y, ink));
        dots.draw(pen);
    }
}

fn points(pen: &mut Pen, plot: Rect, picture: &Picture, plane: &Plane) {
    let positive = &picture.moment.stage.problem.train.positive;
    // A cell with several rows shows its commoner class, and a support vector before the others.
    let mut cells = vec![[(0u32, AlphaStatus::Zero); 2]; plot.area() as usize];
    for index in (0..plane.points.len()).step_by(plane.points.len().div_ceil(MOST_POINTS)) {
        if let Some(at) = Dots::cell(plot, plane.shares(plane.points[index])) {
            let cell = &mut cells[usize::from(at.y - plot.y) * usize::from(plot.width) + usize::from(at.x - plot.x)]
                [usize::from(positive[index])];
            *cell = (cell.0 + 1, cell.1.max(picture.moment.kind(index)));
        }
    }
    for (at, [negatives, positives]) in plot.positions().zip(cells).filter(|(_, cell)| cell[0].0 + cell[1].0 > 0) {
        let side = (positives.1 != AlphaStatus::Zero, positives.0) > (negatives.1 != AlphaStatus::Zero, negatives.0);
        let kind = if side { positives.1 } else { negatives.1 };
        pen.sign(at, glyph(side, kind), Ink::of_class(side));
        if kind != AlphaStatus::Zero {
            pen.emphasise(Rect::new(at.x, at.y, 1, 1), Modifier::BOLD);
        }
    }
}

/// The pair being moved in round brackets, the selected row in square ones, and the cursor.
fn highlights(pen: &mut Pen, place: &Place, plot: Rect, picture: &Picture, plane: &Plane) {
    let (app, moment) = (place.app, &picture.moment);
    let train = &moment.stage.problem.train;
    let mark = |index: usize, shares: Option<[f64; 2]>, brackets: [&'static str; 2], ink: Ink| {
        Some((index, Dots::cell(plot, shares.unwrap_or(plane.shares(*plane.points.get(index)?)))?, brackets, ink))
    };
    let mut marks = Vec::new();
    if let (Some(Step::Pair(pair)), None, None) = (moment.last, moment.status, &moment.setup_before) {
        let rows = pair.rows.map(|row| row as usize);
        marks
            .extend(rows.into_iter().filter_map(|row| mark(row, None, ["(", ")"], Ink::of_class(train.positive[row]))));
    }
    let selected = app.selected_row().and_then(|row| train.index_of(row));
    marks.extend(selected.and_then(|index| mark(index, app.carried.and(app.cursor), ["[", "]"], Ink::Selected)));
    // All brackets come first, so that none hides a marked neighbour.
    for &(_, at, [open, close], _) in &marks {
        let sides = [(at.x.saturating_sub(1), open), (at.x + 1, close)];
        for (x, sign) in sides.into_iter().filter(|side| (plot.x..plot.right()).contains(&side.0)) {
            pen.sign(Position::new(x, at.y), sign, Ink::Key);
        }
    }
    marks.iter().for_each(|&(index, at, _, ink)| pen.sign(at, glyph(train.positive[index], moment.kind(index)), ink));
    if let Some(at) = app.cursor.filter(|_| place.is_focused()).and_then(|shares| Dots::cell(plot, shares)) {
        pen.emphasise(Rect::new(at.x, at.y, 1, 1), Modifier::REVERSED);
    }
}

fn histogram(pen: &mut Pen, place: &Place, within: Rect, picture: &Picture, axis: &Axis, counts: &[Vec<usize>; 2]) {
    let (problem, half) = (&picture.moment.stage.problem, within.height.saturating_sub(1) / 2);
    let plot = Rect { height: 2 * half, ..within };
    let levels: &[f64] = if picture.moment.duals().is_some() { &[-1.0, 1.0, 0.0] } else { &[0.0] };
    for (level, at) in levels.iter().filter_map(|&level| Some((level, Dots::cell(plot, [axis.share(level), 1.0])?))) {
        (plot.top()..plot.bottom()).for_each(|y| {
            pen.sign(
                Position::new(at.x, y),
                if level == 0.0 { "│" } else { "┊" },
                if level == 0.0 { Ink::Plain } else { Ink::Dim },
            )
        });
    }
    for (positive, area) in
        [(true, Rect { height: half, ..plot }), (false, Rect { y: plot.y + half, height: half, ..plot })]
    {
        let (fine, width) = (&counts[usize::from(positive)], usize::from(area.width));
        let bins: Vec<usize> =
            (0..width).map(|x| fine[x * fine.len() / width..(x + 1) * fine.len() / width].iter().sum()).collect();
        let tallest = bins.iter().copied().max().unwrap_or(0).max(1);
        (0..).zip(&bins).for_each(|(x, &count)| {
            chart::column(pen, area, x, count as f64 / tallest as f64, Ink::of_class(positive))
        });
        let name = format!("{} {}", glyph(positive, AlphaStatus::Zero), problem.classes.name(positive));
        pen.aligned(
            area,
            0,
            &words![(Ink::of_class(positive)) name, Dim format!(" peak {}", text::grouped(tallest))],
            if positive { Align::Left } else { Align::Right },
        );
    }
    let ticks = Rect { y: plot.bottom(), height: within.height.min(1), ..within };
    chart::ticks_across(pen, ticks, axis, 0.0);
    let score = place
        .app
        .selected_row()
        .and_then(|row| Some(picture.figures.as_ref()?.train.scores[problem.train.index_of(row)?]));
    score
        .and_then(|score| Dots::cell(ticks, [axis.share(score), 0.5]))
        .into_iter()
        .for_each(|at| pen.sign(at, "▲", Ink::Selected));
    pen.footnote(
        within,
        &words![Dim if levels.len() > 1 { "│ boundary  ┊ margins" } else { "│ boundary" }],
        Align::Right,
    );
}
