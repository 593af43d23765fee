//! A curve over the steps, with earlier runs behind it and the steps still to come dimmed.

use std::collections::BTreeMap;

use ratatui::layout::{Position, Rect};

use super::shared::pins::{self, Pin};
use super::{Later, Pane, Place, Table};
use crate::numeric;
use crate::plot::{Axis, Colour, Figure, Mark, Sheet, Stroke};
use crate::run::{Curves, Series};
use crate::settings::ModelKind;
use crate::solver::Status;
use crate::text;
use crate::tui::controller::{Command, Shown};
use crate::tui::message::Reply;
use crate::tui::notation::figure_or_pending;
use crate::tui::requests::run;
use crate::tui::state::App;
use crate::tui::widgets::chart::Frame;
use crate::tui::widgets::{Align, Dots, Painter, StyledLine, TextRole, styled};

/// The number is the run's side: 0 for the one in front, 1 for the other.
#[derive(Hash)]
pub struct Curve(pub usize, pub Of);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Of {
    /// The NLL, or the dual.
    Objective,
    /// The gradient's norm, or the KKT violation.
    Residual,
    /// The weights' norm or the held-out NLL; or the support vectors.
    Size,
}

impl Pane for Curve {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let Self(side, of) = *self;
        let Some(shown) = place.app.shown(side) else { return };
        let subject = subject(place.app, shown, side, of);
        if place.area.height == 1 {
            return painter.title_bar(place.area, subject.title, &subject.remark, place.is_focused);
        }
        let pins = pins::behind(place.app, shown);
        let (across, up) = subject.axes(&pins, shown);
        let within = place.frame(painter, subject.title, &subject.remark);
        let finest = [1.0, f64::from(subject.series == Series::Support)];
        let plot = Frame::new(&across, &up, finest).draw(painter, within);
        for at in shown.marks.iter().filter_map(|&mark| Dots::cell(plot, [across.share(mark as f64), 1.0])) {
            (plot.top()..plot.bottom()).for_each(|y| painter.sign(Position::new(at.x, y), "┊", TextRole::Dim));
        }

        let step = shown.step_view.step;
        let mut dots = Dots::new(plot, painter.theme.marks);
        let axes = (&across, &up);
        pins.iter().for_each(|pin| trace(&mut dots, &pin.overlay.curves, subject.series, axes, |_| pin.colour.into()));
        let second = subject.second.map(|(series, _)| (series, TextRole::Second));
        for (series, text_role) in second.into_iter().chain([(subject.series, TextRole::Accent)]) {
            trace(&mut dots, &shown.curves, series, axes, |at| if at > step { TextRole::Dim } else { text_role });
        }
        dots.draw(painter);

        // Along the edge that the curve leaves clear.
        let edge = if of == Of::Residual { 1.0 } else { 0.0 };
        for at in shown.curves.leaps().filter_map(|leap| Dots::cell(plot, [across.share(leap as f64), edge])) {
            painter.sign(at, "▲", TextRole::Good);
        }
        let now = subject.value.map(|value| [across.share(step as f64), up.share(value).clamp(0.0, 1.0)]);
        if let Some(at) = now.and_then(|shares| Dots::cell(plot, shares)) {
            painter.sign(at, "●", TextRole::Key);
        }
        if of == Of::Objective {
            name_pins(painter, plot, &pins, shown.step_view.is_svm());
        }
        let has_leaps = shown.curves.leaps().next().is_some();
        legend(painter, within, subject.second.map(|second| second.1), has_leaps, &across);
    }

    /// Late in a long run a line stands for several steps; `train --trace` writes them all.
    fn table(&self, app: &App) -> Option<Table> {
        let shown = app.shown(self.0)?;
        let columns = columns(shown.step_view.prepared.plan.model());
        let mut by_step = BTreeMap::<u64, [Option<f64>; 5]>::new();
        for (column, (_, series)) in columns.into_iter().enumerate() {
            for (step, [.., last]) in shown.curves.points(series) {
                by_step.entry(step).or_default()[column] = Some(last);
            }
        }
        let heading = [&["step"], &columns.map(|column| column.0)[..]].concat();
        let row =
            |(step, values): (u64, [_; 5])| [step.to_string()].into_iter().chain(values.map(Table::cell)).collect();
        Some(Table::new("the curves", &heading, by_step.into_iter().map(row)))
    }

    fn figure(&self, app: &App) -> Option<Later<Sheet>> {
        let shown = app.shown(self.0)?;
        let subject = subject(app, shown, self.0, self.1);
        let pins = pins::behind(app, shown);
        let mut figure = Figure::new(["step", subject.title], subject.axes(&pins, shown).into());
        let mut legend = Vec::new();
        shown.curves.leaps().for_each(|step| figure.rule(step as f64, Colour::Third, Stroke::Dashed));
        legend.extend(shown.curves.leaps().next().map(|_| ("┊", Colour::Third, "a leap".into())));
        let mut add = |curves: &Curves, series, colour, name: &str| {
            let points = corners(curves, series).into_iter().map(|(step, [.., last])| [step as f64, last]);
            figure.marks.push(Mark::Line(points.collect(), colour, Stroke::Solid));
            legend.push(("─", colour, name.into()));
        };
        pins.iter().for_each(|pin| add(&pin.overlay.curves, subject.series, pin.colour, &pin.name));
        subject.second.iter().for_each(|&(series, name)| add(&shown.curves, series, Colour::Second, name));
        add(&shown.curves, subject.series, Colour::First, "this run");
        let sheet = Sheet { legend, source: shown.step_view.source(), ..Sheet::of(subject.title, figure) };
        Some(Box::new(|| sheet))
    }

    fn topics(&self, app: &App) -> Vec<&'static str> {
        let Some(shown) = app.shown(self.0) else { return Vec::new() };
        match subject(app, shown, self.0, self.1).series {
            Series::Nll | Series::HeldOut => vec!["nll"],
            Series::Objective | Series::Primal => vec!["dual", "primal"],
            Series::Residual if shown.step_view.is_svm() => vec!["violation"],
            Series::Residual => vec!["gradient"],
            Series::WeightNorm => vec!["weights"],
            Series::Support | Series::Bounded => vec!["support"],
        }
    }

    fn page(&self, app: &mut App, by: i8) -> Reply {
        run::move_by(app, 10 * i64::from(by))
    }

    fn end(&self, app: &mut App, end: i8) -> Reply {
        run::tell(Command::GoTo(app.shown(0).filter(|_| end > 0).map_or(0, |shown| shown.head)))
    }

    fn wheel(&self, app: &mut App, by: i8) -> Reply {
        run::move_by(app, by.into())
    }
}

fn columns(model: ModelKind) -> [(&'static str, Series); 5] {
    match model {
        ModelKind::Logistic => [
            ("objective", Series::Objective),
            ("nll", Series::Nll),
            ("gradient_norm", Series::Residual),
            ("weight_norm", Series::WeightNorm),
            ("held_out_nll", Series::HeldOut),
        ],
        ModelKind::Svm => [
            ("dual", Series::Objective),
            ("primal", Series::Primal),
            ("kkt_violation", Series::Residual),
            ("support_vectors", Series::Support),
            ("bounded", Series::Bounded),
        ],
    }
}

/// What a curve pane shows.
struct Subject {
    title: &'static str,
    series: Series,
    /// With its name.
    second: Option<(Series, &'static str)>,
    value: Option<f64>,
    remark: StyledLine,
}

fn subject(app: &App, shown: &Shown, side: usize, of: Of) -> Subject {
    let stats = &shown.step_view.stats;
    let prepared = &shown.step_view.prepared;
    let margins = app.figures(side).and_then(|figures| figures.margins.as_ref());
    let is_separable = shown.step_view.status == Some(Status::Separable);
    let plain = |title, series, value: Option<f64>| Subject {
        title,
        series,
        second: None,
        value,
        remark: styled![Strong figure_or_pending(value)],
    };
    match (prepared.plan.model(), of) {
        (ModelKind::Logistic, Of::Objective) => {
            let is_plain = prepared.plan.minimises_plain_nll();
            Subject {
                second: (!is_plain).then_some((Series::Objective, "objective")),
                ..plain("NLL", Series::Nll, stats.nll)
            }
        }
        (ModelKind::Logistic, Of::Residual) if prepared.plan.l1() > 0.0 => {
            plain("Least subgradient (log)", Series::Residual, stats.residual)
        }
        (ModelKind::Logistic, Of::Residual) => plain("Gradient norm (log)", Series::Residual, stats.residual),
        (ModelKind::Logistic, Of::Size) if prepared.problem.test.is_some() && !is_separable => {
            let value = shown.curves.points(Series::HeldOut).take_while(|point| point.0 <= shown.step_view.step).last();
            plain("Held-out NLL", Series::HeldOut, value.map(|point| point.1[2]))
        }
        (ModelKind::Logistic, Of::Size) => plain("Weight norm", Series::WeightNorm, stats.weight_norm),
        (ModelKind::Svm, Of::Objective) => {
            let second = shown.curves.points(Series::Primal).nth(3).map(|_| (Series::Primal, "primal"));
            Subject {
                second,
                ..plain(
                    if prepared.plan.is_one_against_one() { "Sum of the pairs' duals" } else { "Dual objective" },
                    Series::Objective,
                    Some(stats.objective),
                )
            }
        }
        (ModelKind::Svm, Of::Residual) => {
            plain("KKT violation (log)", Series::Residual, margins.map(|margins| margins.violation).or(stats.residual))
        }
        (ModelKind::Svm, Of::Size) => {
            let total = stats.free + stats.bounded;
            let remark = styled![Strong text::grouped(total), Dim format!(", {} at C", text::grouped(stats.bounded))];
            Subject {
                second: Some((Series::Bounded, "at C")),
                remark,
                ..plain("Support vectors", Series::Support, Some(total.into()))
            }
        }
    }
}

/// Whether nearly all of a run's progress is in the first part of it.
fn flattens_early(curves: &Curves) -> bool {
    let points = || curves.points(Series::Objective);
    let (Some(first), Some(last)) = (points().next(), points().last()) else { return false };
    let is_nearly_there =
        |point: &(u64, [f64; 3])| (point.1[2] - last.1[2]).abs() <= 0.1 * (first.1[2] - last.1[2]).abs();
    last.0 >= 40 && points().find(is_nearly_there).is_some_and(|point| 6 * point.0 < last.0)
}

impl Subject {
    /// Axes that hold this run's curve and those behind it.
    fn axes(&self, pins: &[Pin], shown: &Shown) -> (Axis, Axis) {
        let Self { series, second, .. } = *self;
        let all = || pins.iter().map(|pin| &*pin.overlay.curves).chain([&shown.curves]);
        let longest = all().max_by_key(|curves| curves.last_step()).unwrap_or(&shown.curves);
        let across = Axis::steps(longest.last_step().max(5), flattens_early(longest));

        let values = all().flat_map(|curves| curves.points(series)).flat_map(|point| point.1);
        let up = if series == Series::Residual {
            Axis::log(numeric::extent(values.filter(|&value| value > 0.0)).unwrap_or((0.1, 1.0))).padded(0.04)
        } else {
            let (low, high) = numeric::extent(values.chain([0.0])).unwrap_or_default();
            // The primal starts far above the dual, and would flatten it.
            let of_second =
                second.and_then(|(series, _)| numeric::extent(shown.curves.points(series).map(|point| point.1[2])));
            Axis::linear((
                low,
                of_second.map_or(high, |(least, most)| most.min((2.0 * high).max(1.05 * least)).max(high)) * 1.04,
            ))
        };
        (across, up)
    }
}

/// A series' points. On a large problem a figure is known only now and then, and one that a leap changed is held up to it.
fn corners(curves: &Curves, series: Series) -> Vec<(u64, [f64; 3])> {
    let mut corners: Vec<(u64, [f64; 3])> = Vec::new();
    let mut leaps = curves.leaps().peekable();
    for (step, span) in curves.points(series) {
        let last_leap = std::iter::from_fn(|| leaps.next_if(|&leap| leap <= step)).last();
        if let Some((leap, &(_, [.., before]))) = last_leap.zip(corners.last()) {
            corners.extend([(leap, [before; 3]), (leap, [span[2]; 3])]);
        }
        corners.push((step, span));
    }
    corners
}

fn trace(
    dots: &mut Dots,
    curves: &Curves,
    series: Series,
    (across, up): (&Axis, &Axis),
    text_role: impl Fn(u64) -> TextRole,
) {
    let mut before = None;
    for (step, [low, high, last]) in corners(curves, series) {
        let at = |value: f64| [across.share(step as f64), up.share(value).max(0.0)];
        dots.line(before.unwrap_or(at(last)), at(last), text_role(step));
        dots.line(at(low), at(high), text_role(step));
        before = Some(at(last));
    }
}

/// In the corner that the curve leaves clear.
fn name_pins(painter: &mut Painter, plot: Rect, pins: &[Pin], curve_rises: bool) {
    for (row, pin) in (0..plot.height / 2).zip(pins.iter().rev()) {
        let name = text::abridged(&pin.name, plot.width.saturating_sub(4).into());
        let row = if curve_rises { plot.height - 1 - row } else { row };
        painter.aligned(plot, row, &styled![(TextRole::from(pin.colour)) format!("━ {name}")], Align::Right);
    }
}

fn legend(painter: &mut Painter, within: Rect, second: Option<&str>, has_leaps: bool, across: &Axis) {
    let mut legend = second.map_or(StyledLine::new(), |name| styled![Second format!("━ {name}  ")]);
    legend.extend(has_leaps.then(|| (TextRole::Good, "▲ leap  ".into())));
    legend.extend(styled![Dim if across.is_logarithmic() { "step (log)" } else { "step" }]);
    painter.footnote(within, &legend, Align::Right);
}
