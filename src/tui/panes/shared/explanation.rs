//! The Weights view's side job, and its ways of drawing a signed value.

use ratatui::layout::{Position, Rect};
use ratatui::style::Modifier;

use super::selection;
use crate::analysis::Explanation;
use crate::data::{Class, Classes};
use crate::numeric;
use crate::plot::{Axis, Colour, Figure, Mark, Sheet};
use crate::text;
use crate::tui::jobs::Need;
use crate::tui::message::{DONE, Reply};
use crate::tui::notation::fixed;
use crate::tui::requests::run;
use crate::tui::state::{App, PaneState};
use crate::tui::widgets::{Align, Painter, TextRole, chart, styled};

pub const SIGNS: [TextRole; 2] = [TextRole::Negative, TextRole::Positive];
/// The most bars in an exported figure.
const MOST_BARS: usize = 24;

/// The cells that a long name leaves to its bar.
const LEAST_BAR: u16 = 9;

/// Of many classes, the one whose weights are shown, by its place.
#[derive(Default, Clone)]
struct ShownClass(usize);

impl PaneState for ShownClass {}

/// The class that a positive weight speaks for.
pub fn class(app: &App) -> Class {
    let classes = app.prepared().map(|prepared| &prepared.problem.classes).filter(|classes| classes.are_many());
    classes.map_or(Class::POSITIVE, |classes| Class::at(app.kept.copy::<ShownClass>().0 % classes.len()))
}

pub fn next_class(app: &mut App, by: i8) -> Reply {
    let count = app.prepared().map_or(1, |prepared| prepared.problem.classes.len());
    app.kept.set(ShownClass((class(app).index() + count).saturating_add_signed(by.into()) % count));
    DONE
}

/// What ← and → do: go through the classes where there are many, and else through the steps.
pub fn next_class_or_step(app: &mut App, by: i8) -> Reply {
    if app.has_many_classes() { next_class(app, by) } else { run::move_by(app, by.into()) }
}

/// What a negative weight and a positive one speak for, in the explanation on screen.
pub fn sides(app: &App) -> [&str; 2] {
    let Some(known) = app.results.get::<Explanation>() else { return [""; 2] };
    sides_of(&known.step_view.prepared.problem.classes, known.class)
}

pub fn sides_of(classes: &Classes, class: Class) -> [&str; 2] {
    [if classes.are_many() { "the rest" } else { classes.name(Class::NEGATIVE) }, classes.name(class)]
}

/// The explanation of the selected row, and the ranking that says which that is.
pub fn needs(app: &App) -> Vec<Need> {
    let Some(step_view) = app.step_view() else { return Vec::new() };
    let figures = app.figures(0).cloned();
    let index = selection::index(app);
    let class = class(app);
    let of_job = step_view.clone();
    let explain = move || Some(Explanation::new(of_job, figures, index.unwrap_or(0), class));
    let explanation = Need::of_step(&step_view.prepared, (app.step_key(), index, class), explain);
    selection::need_ranking(app).into_iter().chain([explanation]).collect()
}

/// The colours of what speaks against the class shown, and for it. The rest of many classes have none of their own.
pub fn side_roles(app: &App) -> [TextRole; 2] {
    if app.has_many_classes() { [TextRole::Dim, TextRole::of_class(class(app))] } else { SIGNS }
}

/// `roles` are for values below 0, and above.
pub fn signed_bars(painter: &mut Painter, area: Rect, values: &[(String, f64)], first: usize, roles: [TextRole; 2]) {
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
        chart::signed_bar(painter, bar, value / largest, roles[usize::from(*value > 0.0)]);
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
