//! The boundary: rows on a plane with the level lines of f(x), or each class's histogram of f(x).

use ratatui::layout::{Position, Rect};
use ratatui::style::Modifier;

use super::{Place, glyph};
use crate::analysis::Picture;
use crate::plot::{Axis, Field, Plane};
use crate::settings::ModelKind;
use crate::solver::Step;
use crate::solver::svm::AlphaStatus;
use crate::text;
use crate::tui::state::inside;
use crate::tui::widgets::chart::{self, Frame};
use crate::tui::widgets::{Align, Colours, Dots, Marks, Painter, StyledLine, TextRole, styled};

/// Past this many rows, a sample of them is drawn.
const MOST_POINTS: usize = 4000;

fn frame(plane: &Plane) -> Frame<'_> {
    Frame { across: &plane.ranges[0], up: &plane.ranges[1], finest: [0.0; 2] }
}

/// Where in a boundary pane the plane is drawn.
pub fn plot_area(pane: Rect, plane: &Plane) -> Rect {
    frame(plane).plot_area(inside(pane))
}

pub fn draw(painter: &mut Painter, place: &Place, side: usize) {
    let Some(picture) = place.app.results.pictures[side].get() else {
        return place.prose(painter, "Boundary", &StyledLine::new(), &[styled![Dim "drawing…"]]);
    };
    let is_svm = picture.step_view.prepared.plan.model() == ModelKind::Svm;
    let title = |usual: &str| match place
        .app
        .shown(side)
        .filter(|_| place.app.shown(1).is_some())
        .map(|shown| &shown.step_view)
    {
        Some(step_view) => {
            let model = if is_svm { "SVM" } else { "Logistic" };
            let state = step_view.status.map_or("at", |status| status.name());
            format!("{}{model} {state} step {}", if side == 0 { "▸ " } else { "" }, step_view.step)
        }
        None => usual.into(),
    };
    let lag =
        place.app.shown(side).filter(|shown| shown.figures.is_none() && shown.step_view.step != picture.step_view.step);
    let lag = lag.map_or(StyledLine::new(), |_| styled![Dim format!("at step {}", picture.step_view.step)]);
    let Some(plane) = &picture.plane else {
        let within = place.frame(painter, &title("Scores f(x) by class"), &lag);
        return picture
            .scores
            .iter()
            .for_each(|(axis, counts)| histogram(painter, place, within, picture, axis, counts));
    };
    let legend = if is_svm { styled![Dim "◆ free ■ at C"] } else { styled![Dim "p = ½"] };
    let within = place.frame(
        painter,
        &title(if plane.is_slice() { "Boundary (a slice)" } else { "Boundary" }),
        if lag.is_empty() { &legend } else { &lag },
    );
    painter.footnote(within, &styled![Dim format!("↑ {}  → {}", plane.names[1], plane.names[0])], Align::Right);
    let plot = frame(plane).draw(painter, within);
    if let Some(field) = picture.field.as_ref().filter(|_| picture.step_view.step > 0) {
        shading(painter, plot, field, is_svm);
        level_lines(painter, plot, field, is_svm);
    }
    points(painter, plot, picture, plane);
    // Where rows crowd the cells, the line must still show.
    if let Some(field) =
        picture.field.as_ref().filter(|_| picture.step_view.step > 0 && plane.points.len() > 2 * plot.area() as usize)
    {
        level_lines(painter, plot, field, false);
    }
    highlights(painter, place, plot, picture, plane);
}

/// Tints each side. Where no tint is safe, dots the ground beyond the margins and leaves the band between them clear.
fn shading(painter: &mut Painter, plot: Rect, field: &Field, is_svm: bool) {
    for at in plot.positions() {
        let column = at.x - plot.x;
        let row = at.y - plot.y;
        let score = field.at([
            (f64::from(column) + 0.5) / f64::from(plot.width),
            1.0 - (f64::from(row) + 0.5) / f64::from(plot.height),
        ]);
        let strength = score.abs() / if is_svm { 1.5 } else { 3.0 };
        match painter.theme.tint(score >= 0.0, strength) {
            Some(colour) => painter.tint(at, colour),
            None if strength >= 2.0 / 3.0
                && (column + 2 * row).is_multiple_of(4)
                && (score > 0.0 || painter.theme.colours != Colours::None) =>
            {
                painter.sign(
                    at,
                    if painter.theme.marks == Marks::Ascii { "." } else { "·" },
                    TextRole::of_class(score >= 0.0),
                );
                painter.emphasise(Rect::new(at.x, at.y, 1, 1), Modifier::DIM);
            }
            None => {}
        }
    }
}

fn level_lines(painter: &mut Painter, plot: Rect, field: &Field, with_margins: bool) {
    for (level, text_role) in [(-1.0, TextRole::Negative), (1.0, TextRole::Positive), (0.0, TextRole::Strong)]
        .into_iter()
        .filter(|line| with_margins || line.0 == 0.0)
    {
        let mut dots = Dots::new(plot, painter.theme.marks);
        let (width, height) = dots.size();
        // In a class's colour, a half block would pass for a bounded support vector.
        let text_role = if level != 0.0 && painter.theme.marks == Marks::Blocks { TextRole::Dim } else { text_role };
        // The margins are dashed, so that they differ from the boundary without colour too.
        let is_drawn = |&(x, y): &(usize, usize)| level == 0.0 || (x + y) % 2 == 0;
        field.contour(level, width, height).into_iter().filter(is_drawn).for_each(|(x, y)| dots.set(x, y, text_role));
        dots.draw(painter);
    }
}

fn points(painter: &mut Painter, plot: Rect, picture: &Picture, plane: &Plane) {
    let positive = &picture.step_view.prepared.problem.train.positive;
    // A cell with several rows shows its commoner class, and a support vector before the others.
    let mut cells = vec![[(0u32, AlphaStatus::Zero); 2]; plot.area() as usize];
    for index in (0..plane.points.len()).step_by(plane.points.len().div_ceil(MOST_POINTS)) {
        if let Some(at) = Dots::cell(plot, plane.shares(plane.points[index])) {
            let cell = &mut cells[usize::from(at.y - plot.y) * usize::from(plot.width) + usize::from(at.x - plot.x)]
                [usize::from(positive[index])];
            *cell = (cell.0 + 1, cell.1.max(picture.step_view.kind(index)));
        }
    }
    for (at, [negatives, positives]) in plot.positions().zip(cells).filter(|(_, cell)| cell[0].0 + cell[1].0 > 0) {
        let side = (positives.1 != AlphaStatus::Zero, positives.0) > (negatives.1 != AlphaStatus::Zero, negatives.0);
        let kind = if side { positives.1 } else { negatives.1 };
        painter.sign(at, glyph(side, kind), TextRole::of_class(side));
        if kind != AlphaStatus::Zero {
            painter.emphasise(Rect::new(at.x, at.y, 1, 1), Modifier::BOLD);
        }
    }
}

/// The pair being moved in round brackets, the selected row in square ones, and the cursor.
fn highlights(painter: &mut Painter, place: &Place, plot: Rect, picture: &Picture, plane: &Plane) {
    let app = place.app;
    let step_view = &picture.step_view;
    let train = &step_view.prepared.problem.train;
    let mark = |index: usize, shares: Option<[f64; 2]>, brackets: [&'static str; 2], text_role: TextRole| {
        Some((index, Dots::cell(plot, shares.unwrap_or(plane.shares(*plane.points.get(index)?)))?, brackets, text_role))
    };
    let mut marks = Vec::new();
    if let (Some(Step::Pair(pair)), None, None) = (step_view.last, step_view.status, &step_view.setup_before) {
        let rows = pair.rows.map(|row| row as usize);
        marks.extend(
            rows.into_iter().filter_map(|row| mark(row, None, ["(", ")"], TextRole::of_class(train.positive[row]))),
        );
    }
    let selected = app.selected_row().and_then(|row| train.index_of(row));
    marks.extend(selected.and_then(|index| mark(index, app.carried.and(app.cursor), ["[", "]"], TextRole::Selected)));
    // All brackets come first, so that none hides a marked neighbour.
    for &(_, at, [open, close], _) in &marks {
        let sides = [(at.x.saturating_sub(1), open), (at.x + 1, close)];
        for (x, sign) in sides.into_iter().filter(|side| (plot.x..plot.right()).contains(&side.0)) {
            painter.sign(Position::new(x, at.y), sign, TextRole::Key);
        }
    }
    marks.iter().for_each(|&(index, at, _, text_role)| {
        painter.sign(at, glyph(train.positive[index], step_view.kind(index)), text_role)
    });
    if let Some(at) = app.cursor.filter(|_| place.is_focused()).and_then(|shares| Dots::cell(plot, shares)) {
        painter.emphasise(Rect::new(at.x, at.y, 1, 1), Modifier::REVERSED);
    }
}

fn histogram(
    painter: &mut Painter,
    place: &Place,
    within: Rect,
    picture: &Picture,
    axis: &Axis,
    counts: &[Vec<usize>; 2],
) {
    let problem = &picture.step_view.prepared.problem;
    let half = within.height.saturating_sub(1) / 2;
    let plot = Rect { height: 2 * half, ..within };
    let levels: &[f64] = if picture.step_view.duals().is_some() { &[-1.0, 1.0, 0.0] } else { &[0.0] };
    for (level, at) in levels.iter().filter_map(|&level| Some((level, Dots::cell(plot, [axis.share(level), 1.0])?))) {
        (plot.top()..plot.bottom()).for_each(|y| {
            painter.sign(
                Position::new(at.x, y),
                if level == 0.0 { "│" } else { "┊" },
                if level == 0.0 { TextRole::Plain } else { TextRole::Dim },
            )
        });
    }
    for (positive, area) in
        [(true, Rect { height: half, ..plot }), (false, Rect { y: plot.y + half, height: half, ..plot })]
    {
        let fine = &counts[usize::from(positive)];
        let width = usize::from(area.width);
        let bins: Vec<usize> =
            (0..width).map(|x| fine[x * fine.len() / width..(x + 1) * fine.len() / width].iter().sum()).collect();
        let tallest = bins.iter().copied().max().unwrap_or(0).max(1);
        (0..).zip(&bins).for_each(|(x, &count)| {
            chart::column(painter, area, x, count as f64 / tallest as f64, TextRole::of_class(positive))
        });
        let name = format!("{} {}", glyph(positive, AlphaStatus::Zero), problem.classes.name(positive));
        painter.aligned(
            area,
            0,
            &styled![(TextRole::of_class(positive)) name, Dim format!(" peak {}", text::grouped(tallest))],
            if positive { Align::Left } else { Align::Right },
        );
    }
    let ticks = Rect { y: plot.bottom(), height: within.height.min(1), ..within };
    chart::ticks_across(painter, ticks, axis, 0.0);
    let score = place
        .app
        .selected_row()
        .and_then(|row| Some(picture.figures.as_ref()?.train.scores[problem.train.index_of(row)?]));
    score
        .and_then(|score| Dots::cell(ticks, [axis.share(score), 0.5]))
        .into_iter()
        .for_each(|at| painter.sign(at, "▲", TextRole::Selected));
    painter.footnote(
        within,
        &styled![Dim if levels.len() > 1 { "│ boundary  ┊ margins" } else { "│ boundary" }],
        Align::Right,
    );
}
