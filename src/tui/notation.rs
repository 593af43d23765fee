//! How classes, rows, labels and numbers are written, in every pane alike.

use super::widgets::scatter::glyph;
use super::widgets::{StyledLine, TextRole, styled};
use crate::data::{Class, Classes};
use crate::run::StepView;
use crate::settings::Encoding;
use crate::solver::svm::AlphaStatus;
use crate::text;

/// A class's glyph and name.
pub fn class_name(classes: &Classes, class: Class) -> String {
    format!("{} {}", glyph(class, AlphaStatus::Zero), classes.name(class))
}

/// A training row's id and its class's glyph.
pub fn row_name(step_view: &StepView, index: usize) -> StyledLine {
    let train = &step_view.prepared.problem.train;
    with_class(train.short_id(index), train.class[index])
}

pub fn with_class(name: String, class: Class) -> StyledLine {
    styled![Strong name, (TextRole::of_class(class)) format!(" {}", glyph(class, AlphaStatus::Zero))]
}

/// A figure, or a sign that it is still being worked out.
pub fn figure_or_pending(value: Option<f64>) -> String {
    value.map_or("…".into(), text::figure)
}

/// A number for a table, where decimal points should line up.
pub fn fixed(x: f64) -> String {
    if x.abs() >= 1e4 || x != 0.0 && x.abs() < 5e-4 {
        format!("{x:.1e}")
    } else {
        format!("{x:.*}", if x.abs() < 100.0 { 3 } else { 1 }).replace("-0.000", "0.000")
    }
}

/// A label as an encoding writes it.
pub fn label(encoding: Encoding, class: Class) -> &'static str {
    match (encoding, class.is_positive()) {
        (Encoding::ZeroOne, false) => "0",
        (Encoding::ZeroOne, true) => "1",
        (Encoding::PlusMinus, false) => "−1",
        (Encoding::PlusMinus, true) => "+1",
    }
}

pub fn encoding_name(encoding: Encoding) -> &'static str {
    match encoding {
        Encoding::ZeroOne => "0/1",
        Encoding::PlusMinus => "±1",
    }
}
