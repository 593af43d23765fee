//! A figure on the terminal.

use ratatui::layout::{Position, Rect};
use ratatui::style::Modifier;

use super::chart::Frame;
use super::{Colours, Dots, Marks, Painter, StyledLine, TextRole, Theme, scatter, styled};
use crate::data::Class;
use crate::plot::{Colour, Field, Figure, Legend, Mark, Point, Stroke, region_at};
use crate::text;

/// Few levels of tint make long runs of one colour, which cost few bytes.
const SIDE_LEVELS: f64 = 3.0;

fn frame(figure: &Figure) -> Frame<'_> {
    let finest = figure.names.each_ref().map(|name| f64::from(name == "step"));
    Frame {
        across: &figure.axes[0],
        up: &figure.axes[1],
        finest,
        named_ticks: figure.ticks.each_ref().map(Option::as_deref),
    }
}

/// What is left of `area` for the plot itself.
pub fn plot_area(area: Rect, figure: &Figure) -> Rect {
    frame(figure).plot_area(area)
}

pub fn axis_names(figure: &Figure) -> StyledLine {
    styled![Dim format!("↑ {}  → {}", figure.names[1], figure.names[0])]
}

/// In ASCII a line cannot be fine, and may have no colour, so lines that could be confused each get a letter.
fn letter(theme: Theme, colour: Colour, stroke: Stroke) -> Option<char> {
    match (colour, stroke) {
        _ if theme.marks != Marks::Ascii => None,
        (_, Stroke::Dashed) => Some('.'),
        (Colour::First, Stroke::Solid) => Some('*'),
        (Colour::Second, Stroke::Solid) => Some('~'),
        (Colour::Positive, Stroke::Solid) => Some('='),
        (Colour::Negative, Stroke::Solid) => Some('%'),
        (Colour::Class(_) | Colour::Third | Colour::Black | Colour::Grey, Stroke::Solid) => None,
    }
}

/// The entries as one paragraph, in which none is broken.
pub fn legend(theme: Theme, entries: &[Legend]) -> StyledLine {
    let entry = |(sign, colour, words): &Legend| {
        let stroke = [("─", Stroke::Solid), ("┈", Stroke::Dashed)].into_iter().find(|known| known.0 == *sign);
        let sign = stroke.and_then(|(_, stroke)| letter(theme, *colour, stroke)).map_or(sign.to_string(), String::from);
        styled![(TextRole::from(*colour)) format!("{sign} {words}").replace(' ', "\u{a0}"), Plain "  "]
    };
    entries.iter().flat_map(entry).collect()
}

/// In at most `height` lines. Long names are cut, so that each entry is seen.
pub fn wrapped_legend(theme: Theme, entries: &[Legend], width: u16, height: u16) -> Vec<StyledLine> {
    const LEAST_NAME: usize = 10;
    let cut_to = |most: usize| {
        let cut = |(sign, colour, words): &Legend| (*sign, *colour, text::abridged(words, most));
        theme.wrap(&legend(theme, &entries.iter().map(cut).collect::<Vec<_>>()), width)
    };
    let fitting = (LEAST_NAME..usize::from(width)).rev().map(cut_to).find(|lines| lines.len() <= height.into());
    fitting.unwrap_or_else(|| cut_to(LEAST_NAME).into_iter().take(height.into()).collect())
}

/// Draws it with its axes, and returns the plot's area.
pub fn draw(painter: &mut Painter, area: Rect, figure: &Figure) -> Rect {
    let plot = frame(figure).draw(painter, area);
    let cell = |point: Point| Dots::cell(plot, figure.shares(point));
    for mark in &figure.marks {
        match mark {
            Mark::Line(points, colour, stroke) => {
                let pieces = points.windows(2).map(|ends| [ends[0], ends[1]]);
                lines(painter, plot, figure, pieces, (*colour, *stroke));
            }
            Mark::Pieces(pieces, colour, stroke) => {
                lines(painter, plot, figure, pieces.iter().copied(), (*colour, *stroke))
            }
            Mark::Arrow(ends, colour) => arrow(painter, plot, figure, *ends, *colour),
            Mark::Sides(field) => sides(painter, plot, field),
            Mark::Regions(all) => regions(painter, plot, all),
            Mark::Depths(field, levels) => depths(painter, plot, field, levels),
            Mark::Rows(rows) => {
                if scatter::draw(painter, plot, figure, rows) {
                    redraw_boundary(painter, plot, figure);
                }
            }
            Mark::Sign(at, sign, colour) => {
                if let Some(at) = cell(*at) {
                    painter.sign(at, sign, (*colour).into());
                    painter.emphasise(Rect::new(at.x, at.y, 1, 1), Modifier::BOLD);
                }
            }
            Mark::Label(at, words, colour) => {
                cell(*at)
                    .into_iter()
                    .for_each(|at| label(painter, plot, at, &styled![(TextRole::from(*colour)) words]));
            }
            // Bars, logos and heat maps go cell by cell, and so their panes draw them.
            Mark::Box(..) | Mark::Letter(..) | Mark::Cell(..) => {}
        }
    }
    plot
}

/// As [`draw`], with room for any usual ticks, so that plots above each other line up.
pub fn draw_aligned(painter: &mut Painter, area: Rect, figure: &Figure) -> Rect {
    const GUTTER: u16 = 7;
    let spare = GUTTER.saturating_sub(plot_area(area, figure).x - area.x).min(area.width);
    draw(painter, Rect { x: area.x + spare, width: area.width - spare, ..area }, figure)
}

/// Where rows crowd the cells, the line must still show.
fn redraw_boundary(painter: &mut Painter, plot: Rect, figure: &Figure) {
    for mark in &figure.marks {
        if let Mark::Pieces(pieces, colour, Stroke::Solid) = mark {
            lines(painter, plot, figure, pieces.iter().copied(), (*colour, Stroke::Solid));
        }
    }
}

fn lines(
    painter: &mut Painter,
    plot: Rect,
    figure: &Figure,
    pieces: impl Iterator<Item = [Point; 2]>,
    (colour, stroke): (Colour, Stroke),
) {
    // In a class's colour, a half block would pass for a bounded support vector.
    let is_mistakable = painter.theme.marks == Marks::Blocks && stroke == Stroke::Dashed && figure.rows().is_some();
    let text_role = if is_mistakable { TextRole::Dim } else { colour.into() };
    let mut dots = Dots::new(plot, painter.theme.marks);
    pieces.for_each(|[from, to]| dots.stroke(figure.shares(from), figure.shares(to), text_role, stroke));
    dots.draw_as(painter, letter(painter.theme, colour, stroke));
}

fn arrow(painter: &mut Painter, plot: Rect, figure: &Figure, ends: [Point; 2], colour: Colour) {
    lines(painter, plot, figure, [ends].into_iter(), (colour, Stroke::Solid));
    let [from, to] = ends.map(|end| figure.shares(end));
    // A cell is about twice as tall as it is wide.
    let across = (to[0] - from[0]) * f64::from(plot.width);
    let up = (to[1] - from[1]) * f64::from(plot.height) * 2.0;
    let head = match (across.abs() > up.abs(), across > 0.0, up > 0.0) {
        (true, true, _) => "▸",
        (true, false, _) => "◂",
        (false, _, true) => "▲",
        (false, _, false) => "▼",
    };
    Dots::cell(plot, to).into_iter().for_each(|at| painter.sign(at, head, colour.into()));
}

/// To the right of its place, or to the left if that would cut it.
fn label(painter: &mut Painter, plot: Rect, at: Position, words: &StyledLine) {
    let width = painter.theme.width(words) as u16;
    let x = if at.x + 2 + width <= plot.right() { at.x + 2 } else { at.x.saturating_sub(width + 1) };
    painter.line(Rect::new(x, at.y, width, 1).intersection(plot), 0, words);
}

/// Each cell, and where its middle lies in the unit square.
fn middles(plot: Rect) -> impl Iterator<Item = (Position, [f64; 2])> {
    let share = |offset: u16, cells: u16| (f64::from(offset) + 0.5) / f64::from(cells);
    plot.positions().map(move |at| (at, [share(at.x - plot.x, plot.width), 1.0 - share(at.y - plot.y, plot.height)]))
}

/// Each cell, and the field at its middle.
fn sampled(plot: Rect, field: &Field) -> impl Iterator<Item = (Position, f64)> {
    middles(plot).map(|(at, shares)| (at, field.at(shares)))
}

fn regions(painter: &mut Painter, plot: Rect, regions: &[(Class, Field)]) {
    for (at, (class, lead)) in middles(plot).filter_map(|(at, shares)| Some((at, region_at(regions, shares)?))) {
        let level = (SIDE_LEVELS * lead.min(1.0)).floor();
        painter
            .theme
            .tint(TextRole::of_class(class), 0.07 + 0.05 * level)
            .into_iter()
            .for_each(|colour| painter.tint(at, colour));
    }
}

/// Tints each side. Where no tint is safe, dots the ground beyond the margins and leaves the band between them clear.
fn sides(painter: &mut Painter, plot: Rect, field: &Field) {
    let dot = if painter.theme.marks == Marks::Ascii { "." } else { "·" };
    for (at, score) in sampled(plot, field) {
        let text_role = TextRole::of_sign(score >= 0.0);
        let level = (SIDE_LEVELS * score.abs().min(1.0)).floor();
        let is_dotted = level >= 2.0 && (at.x - plot.x + 2 * (at.y - plot.y)).is_multiple_of(4);
        match painter.theme.tint(text_role, 0.05 + 0.06 * level) {
            Some(colour) => painter.tint(at, colour),
            None if is_dotted && (score > 0.0 || painter.theme.colours != Colours::None) => {
                painter.sign(at, dot, text_role);
                painter.emphasise(Rect::new(at.x, at.y, 1, 1), Modifier::DIM);
            }
            None => {}
        }
    }
}

fn depths(painter: &mut Painter, plot: Rect, field: &Field, levels: &[f64]) {
    for (at, height) in sampled(plot, field) {
        let depth = levels.iter().filter(|&&level| height < level).count();
        if let Some(colour) = painter.theme.tint(TextRole::Dim, 0.04 * depth as f64).filter(|_| depth > 0) {
            painter.tint(at, colour);
        }
    }
}
