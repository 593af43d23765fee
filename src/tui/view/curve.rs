//! A curve over the steps, with earlier runs behind it and the steps still to come dimmed.

use ratatui::layout::{Position, Rect};

use super::{Place, figure_or_pending};
use crate::numeric;
use crate::plot::Axis;
use crate::run::{Curves, Series};
use crate::settings::ModelKind;
use crate::text;
use crate::tui::controller::Shown;
use crate::tui::state::{App, Curve};
use crate::tui::widgets::chart::Frame;
use crate::tui::widgets::{Align, Dots, Painter, StyledLine, TextRole, styled};

/// What a curve pane shows.
pub struct Subject {
    pub title: &'static str,
    pub series: Series,
    /// With its name.
    pub second: Option<(Series, &'static str)>,
    value: Option<f64>,
    remark: StyledLine,
}

pub fn subject(app: &App, shown: &Shown, side: usize, curve: Curve) -> Subject {
    let stats = &shown.step_view.stats;
    let prepared = &shown.step_view.prepared;
    let margins = app.figures(side).and_then(|figures| figures.margins.as_ref());
    let plain = |title, series, value: Option<f64>| Subject {
        title,
        series,
        second: None,
        value,
        remark: styled![Strong figure_or_pending(value)],
    };
    match (prepared.plan.model(), curve) {
        (ModelKind::Logistic, Curve::Objective) => {
            let is_plain = prepared.plan.l2() == 0.0 && prepared.plan.class_weights == [1.0; 2];
            Subject {
                second: (!is_plain).then_some((Series::Objective, "objective")),
                ..plain("NLL", Series::Nll, stats.nll)
            }
        }
        (ModelKind::Logistic, Curve::Residual) => plain("Gradient norm (log)", Series::Residual, stats.residual),
        (ModelKind::Logistic, Curve::Size) if prepared.problem.test.is_some() => {
            let value = shown.curves.points(Series::HeldOut).take_while(|point| point.0 <= shown.step_view.step).last();
            plain("Held-out NLL", Series::HeldOut, value.map(|point| point.1[2]))
        }
        (ModelKind::Logistic, Curve::Size) => plain("Weight norm", Series::WeightNorm, stats.weight_norm),
        (ModelKind::Svm, Curve::Objective) => {
            let second = shown.curves.points(Series::Primal).nth(3).map(|_| (Series::Primal, "primal"));
            Subject { second, ..plain("Dual objective", Series::Objective, Some(stats.objective)) }
        }
        (ModelKind::Svm, Curve::Residual) => {
            plain("KKT violation (log)", Series::Residual, margins.map(|margins| margins.violation).or(stats.residual))
        }
        (ModelKind::Svm, Curve::Size) => {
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
    pub fn axes(&self, app: &App, shown: &Shown) -> (Axis, Axis) {
        let Self { series, second, .. } = *self;
        let all = || app.overlays_of(shown).map(|overlay| &*overlay.curves).chain([&shown.curves]);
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

pub fn draw(painter: &mut Painter, place: &Place, side: usize, curve: Curve) {
    let Some(shown) = place.app.shown(side) else { return };
    let subject = subject(place.app, shown, side, curve);
    let overlays = place.app.overlays_of(shown).collect::<Vec<_>>();
    let (across, up) = subject.axes(place.app, shown);
    let Subject { title, series, second, value, remark } = subject;
    let within = place.frame(painter, title, &remark);
    let plot =
        Frame { across: &across, up: &up, finest: [1.0, f64::from(series == Series::Support)] }.draw(painter, within);
    let step = shown.step_view.step;
    for at in shown.marks.iter().filter_map(|&mark| Dots::cell(plot, [across.share(mark as f64), 1.0])) {
        (plot.top()..plot.bottom()).for_each(|y| painter.sign(Position::new(at.x, y), "┊", TextRole::Dim));
    }
    let mut dots = Dots::new(plot, painter.theme.marks);
    let mut trace = |curves: &Curves, series, text_role: TextRole| {
        trace(&mut dots, curves, series, (&across, &up), |at| if at > step { TextRole::Dim } else { text_role })
    };
    overlays.iter().for_each(|overlay| trace(&overlay.curves, series, TextRole::Dim));
    if let Some((series, _)) = second {
        trace(&shown.curves, series, TextRole::Second);
    }
    trace(&shown.curves, series, TextRole::Accent);
    dots.draw(painter);
    if let Some(at) =
        value.and_then(|value| Dots::cell(plot, [across.share(step as f64), up.share(value).clamp(0.0, 1.0)]))
    {
        painter.sign(at, "●", TextRole::Key);
    }
    legend(
        painter,
        within,
        second.map(|second| second.1),
        overlays.last().filter(|_| curve == Curve::Objective).map(|overlay| overlay.pinned),
        &across,
    );
}

fn trace(
    dots: &mut Dots,
    curves: &Curves,
    series: Series,
    (across, up): (&Axis, &Axis),
    text_role: impl Fn(u64) -> TextRole,
) {
    let mut before = None;
    for (step, [low, high, last]) in curves.points(series) {
        let at = |value: f64| [across.share(step as f64), up.share(value).max(0.0)];
        dots.line(before.unwrap_or(at(last)), at(last), text_role(step));
        dots.line(at(low), at(high), text_role(step));
        before = Some(at(last));
    }
}

fn legend(painter: &mut Painter, within: Rect, second: Option<&str>, overlay_is_pinned: Option<bool>, across: &Axis) {
    let mut legend = second.map_or(StyledLine::new(), |name| styled![Second format!("━ {name}  ")]);
    legend.extend(
        overlay_is_pinned.map(|pinned| (TextRole::Dim, format!("━ {}  ", if pinned { "pinned" } else { "earlier" }))),
    );
    legend.extend(styled![Dim if across.is_logarithmic() { "step (log)" } else { "step" }]);
    painter.footnote(within, &legend, Align::Right);
}
