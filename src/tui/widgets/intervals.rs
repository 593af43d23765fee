//! One line of a forest plot.

use ratatui::layout::{Position, Rect};

use super::{Dots, Painter, TextRole};
use crate::plot::{Axis, Interval};

/// Draws the rule at 0, the interval and its value on a row.
pub fn draw(painter: &mut Painter, row: Rect, axis: &Axis, interval: &Interval) {
    let cell = |value: f64| Dots::cell(row, [axis.share(value).clamp(0.0, 1.0), 0.5]);
    let text_role = TextRole::from(interval.colour);
    let zero = cell(0.0).filter(|_| (axis.low..=axis.high).contains(&0.0));
    zero.into_iter().for_each(|at| painter.sign(at, "│", TextRole::Dim));
    if let Some((low, high)) = interval.ends.and_then(|[low, high]| cell(low).zip(cell(high))) {
        for at in (low.x..=high.x).map(|x| Position::new(x, row.y)) {
            painter.sign(at, if Some(at) == zero { "┼" } else { "─" }, text_role);
        }
    }
    cell(interval.value).into_iter().for_each(|at| painter.sign(at, interval.sign(axis), text_role));
}
