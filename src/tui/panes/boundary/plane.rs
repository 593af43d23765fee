//! Drawing the rows on a plane, with the level lines of f(x).

use ratatui::layout::{Position, Rect};
use ratatui::style::Modifier;

use crate::analysis::Picture;
use crate::data::Class;
use crate::plot::{Field, Plane};
use crate::settings::ModelKind;
use crate::solver::Step;
use crate::solver::svm::AlphaStatus;
use crate::tui::notation::glyph;
use crate::tui::panes::Place;
use crate::tui::panes::shared::selection;
use crate::tui::state::PaneState;
use crate::tui::widgets::chart::Frame;
use crate::tui::widgets::{Align, Colours, Dots, Marks, Painter, TextRole, inside, styled};

/// Past this many rows, a sample of them is drawn.
const MOST_POINTS: usize = 4000;

#[derive(Default, Clone, Copy)]
pub struct Cursor {
    /// In the unit square.
    pub at: Option<[f64; 2]>,
    /// The row of the dataset that it has picked up.
    pub carried: Option<u32>,
}

impl PaneState for Cursor {
    const POINTS_AT_ROWS: bool = true;
}

fn frame(plane: &Plane) -> Frame<'_> {
    Frame { across: &plane.ranges[0], up: &plane.ranges[1], finest: [0.0; 2] }
}

/// Where in a boundary pane the plane is drawn.
pub fn plot_area(pane: Rect, plane: &Plane) -> Rect {
    frame(plane).plot_area(inside(pane))
}

pub fn draw(painter: &mut Painter, place: &Place, within: Rect, picture: &Picture, plane: &Plane) {
    painter.footnote(within, &styled![Dim format!("↑ {}  → {}", plane.names[1], plane.names[0])], Align::Right);
    let plot = frame(plane).draw(painter, within);
    let is_svm = picture.step_view.prepared.plan.model() == ModelKind::Svm;
    let field = picture.field.as_ref().filter(|_| picture.step_view.step > 0);
    if let Some(field) = field {
        shading(painter, plot, field, is_svm);
        level_lines(painter, plot, field, is_svm);
    }
    points(painter, plot, picture, plane);
    // Where rows crowd the cells, the line must still show.
    if let Some(field) = field.filter(|_| plane.points.len() > 2 * plot.area() as usize) {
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
                    TextRole::of_sign(score >= 0.0),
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
    let classes = &picture.step_view.prepared.problem.train.class;
    // For each cell and class: how many rows fall there, and the highest status among them.
    let mut cells = vec![Class::BOTH.map(|_| (0u32, AlphaStatus::Zero)); plot.area() as usize];
    for index in (0..plane.points.len()).step_by(plane.points.len().div_ceil(MOST_POINTS)) {
        let Some(at) = Dots::cell(plot, plane.shares(plane.points[index])) else { continue };
        let cell = usize::from(at.y - plot.y) * usize::from(plot.width) + usize::from(at.x - plot.x);
        let (count, kind) = &mut cells[cell][classes[index].index()];
        *count += 1;
        *kind = picture.step_view.kind(index).max(*kind);
    }
    for (at, cell) in plot.positions().zip(cells) {
        // A cell shows a class with a support vector there, and else its commoner class.
        let present = Class::BOTH.into_iter().zip(cell).filter(|(_, (count, _))| *count > 0);
        let shown = present.rev().max_by_key(|&(_, (count, kind))| (kind != AlphaStatus::Zero, count));
        let Some((class, (_, kind))) = shown else { continue };
        painter.sign(at, glyph(class, kind), TextRole::of_class(class));
        if kind != AlphaStatus::Zero {
            painter.emphasise(Rect::new(at.x, at.y, 1, 1), Modifier::BOLD);
        }
    }
}

/// The pair being moved in round brackets, the selected row in square ones, and the cursor.
fn highlights(painter: &mut Painter, place: &Place, plot: Rect, picture: &Picture, plane: &Plane) {
    let cursor = place.app.kept.copy::<Cursor>();
    let step_view = &picture.step_view;
    let train = &step_view.prepared.problem.train;
    let mark = |index: usize, shares: Option<[f64; 2]>, brackets: [&'static str; 2], text_role: TextRole| {
        Some((index, Dots::cell(plot, shares.unwrap_or(plane.shares(*plane.points.get(index)?)))?, brackets, text_role))
    };
    let mut marks = Vec::new();
    if let (Some(Step::Pair(pair)), None, None) = (step_view.last, step_view.status, &step_view.setup_before) {
        let rows = pair.rows.map(|row| row as usize);
        marks.extend(
            rows.into_iter().filter_map(|row| mark(row, None, ["(", ")"], TextRole::of_class(train.class[row]))),
        );
    }
    let selected = selection::row(place.app).and_then(|row| train.index_of(row));
    marks.extend(selected.and_then(|index| mark(index, cursor.carried.and(cursor.at), ["[", "]"], TextRole::Selected)));
    // All brackets come first, so that none hides a marked neighbour.
    for &(_, at, [open, close], _) in &marks {
        let sides = [(at.x.saturating_sub(1), open), (at.x + 1, close)];
        for (x, sign) in sides.into_iter().filter(|side| (plot.x..plot.right()).contains(&side.0)) {
            painter.sign(Position::new(x, at.y), sign, TextRole::Key);
        }
    }
    marks.iter().for_each(|&(index, at, _, text_role)| {
        painter.sign(at, glyph(train.class[index], step_view.kind(index)), text_role)
    });
    if let Some(at) = cursor.at.filter(|_| place.is_focused).and_then(|shares| Dots::cell(plot, shares)) {
        painter.emphasise(Rect::new(at.x, at.y, 1, 1), Modifier::REVERSED);
    }
}
