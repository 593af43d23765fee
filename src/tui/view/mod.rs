//! Drawing: a file for each pane. It reads the state and changes nothing.

mod boundary;
mod chrome;
mod curve;
mod data;
mod dataset;
mod detail;
mod dialog;
mod encodings;
mod evaluate;
mod help;
mod now;
mod rows;
mod sequences;
mod settings;
mod step;
mod svm_formulas;
mod tune;
mod weights;

pub use boundary::plot_area;
pub use chrome::{farewell, timeline_area};
pub use curve::subject as curve_subject;
pub use dialog::overflow as dialog_overflow;
use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Rect};

use super::state::{App, Pane};
use super::widgets::{Painter, StyledLine, TextRole, styled};
use crate::run::StepView;
use crate::settings::Encoding;
use crate::solver::svm::AlphaStatus;
use crate::text;

/// One pane, about to be drawn.
struct Place<'a> {
    app: &'a App,
    /// The step on screen, of the run in front.
    step_view: &'a StepView,
    pane: Pane,
    area: Rect,
}

impl Place<'_> {
    fn is_focused(&self) -> bool {
        self.app.focus == self.pane
    }

    fn frame(&self, painter: &mut Painter, title: &str, remark: &StyledLine) -> Rect {
        painter.frame(self.area, title, remark, self.is_focused())
    }

    /// As [`Self::frame`], with a space left inside the border.
    fn padded_frame(&self, painter: &mut Painter, title: &str, remark: &StyledLine) -> Rect {
        self.frame(painter, title, remark).inner(Margin::new(1, 0))
    }

    /// A pane of text that scrolls.
    fn prose(&self, painter: &mut Painter, title: &str, remark: &StyledLine, paragraphs: &[StyledLine]) {
        let within = self.padded_frame(painter, title, remark);
        painter.paragraphs(within, paragraphs, self.app.line(self.pane));
    }
}

pub fn draw(app: &App) -> Buffer {
    let mut buffer = Buffer::empty(Rect::new(0, 0, app.size.0, app.size.1));
    let painter = &mut Painter { buffer: &mut buffer, theme: app.theme() };
    let layout = app.layout();
    for (&(pane, area), step_view) in layout.panes.iter().zip(app.step_view().into_iter().cycle()) {
        let place = &Place { app, step_view, pane, area };
        match pane {
            Pane::Dataset => dataset::draw(painter, place),
            Pane::Settings | Pane::Reading => settings::draw(painter, place),
            Pane::Now => now::draw(painter, place),
            Pane::Boundary(side) => boundary::draw(painter, place, side),
            Pane::Curve(side, curve) => curve::draw(painter, place, side, curve),
            Pane::Step => step::draw(painter, place),
            Pane::Rows => rows::draw(painter, place),
            Pane::Detail => detail::draw(painter, place),
            Pane::Encoding(side) => encodings::formulas(painter, place, side),
            Pane::Checks => encodings::checks(painter, place),
            Pane::Terms => encodings::terms(painter, place),
            Pane::Problem => svm_formulas::problem(painter, place),
            Pane::Optimality => svm_formulas::optimality(painter, place),
            Pane::Columns => data::columns(painter, place),
            Pane::Cells => data::cells(painter, place),
            Pane::Bars => weights::bars(painter, place),
            Pane::Matrix => weights::matrix(painter, place),
            Pane::Sample => weights::sample(painter, place),
            Pane::Positions => sequences::positions(painter, place),
            Pane::Confusion => evaluate::confusion(painter, place),
            Pane::Listed => evaluate::listed(painter, place),
            Pane::Roc | Pane::PrecisionRecall => evaluate::curve(painter, place),
            Pane::Grid => tune::grid(painter, place),
            Pane::Cell => tune::cell(painter, place),
        }
    }
    chrome::draw(painter, app, &layout);
    dialog::draw(painter, app, &layout);
    buffer
}

/// Class and kind are told by shape as well as by colour: filled for positive, hollow for negative.
fn glyph(positive: bool, kind: AlphaStatus) -> &'static str {
    let (hollow, filled) = match kind {
        AlphaStatus::Zero => ("○", "●"),
        AlphaStatus::Free => ("◇", "◆"),
        AlphaStatus::Bounded => ("□", "■"),
    };
    if positive { filled } else { hollow }
}

/// A training row's id and its class's glyph.
fn row_name(step_view: &StepView, index: usize) -> StyledLine {
    let train = &step_view.prepared.problem.train;
    with_class(train.short_id(index), train.positive[index])
}

fn with_class(name: String, positive: bool) -> StyledLine {
    styled![Strong name, (TextRole::of_class(positive)) format!(" {}", glyph(positive, AlphaStatus::Zero))]
}

/// A figure, or a sign that it is still being worked out.
fn figure_or_pending(value: Option<f64>) -> String {
    value.map_or("…".into(), text::figure)
}

/// A number for a table, where decimal points should line up.
fn fixed(x: f64) -> String {
    if x.abs() >= 1e4 || x != 0.0 && x.abs() < 5e-4 {
        format!("{x:.1e}")
    } else {
        format!("{x:.*}", if x.abs() < 100.0 { 3 } else { 1 }).replace("-0.000", "0.000")
    }
}

/// A label as an encoding writes it.
fn label(encoding: Encoding, positive: bool) -> &'static str {
    match (encoding, positive) {
        (Encoding::ZeroOne, false) => "0",
        (Encoding::ZeroOne, true) => "1",
        (Encoding::PlusMinus, false) => "−1",
        (Encoding::PlusMinus, true) => "+1",
    }
}

fn encoding_name(encoding: Encoding) -> &'static str {
    match encoding {
        Encoding::ZeroOne => "0/1",
        Encoding::PlusMinus => "±1",
    }
}
