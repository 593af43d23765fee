//! The Now pane: the current figures, the most needed first.

use super::{Pane, Place};
use crate::model::Metrics;
use crate::run::StepView;
use crate::solver::Step;
use crate::text;
use crate::tui::notation::figure_or_pending;
use crate::tui::state::App;
use crate::tui::widgets::{Painter, StyledLine, styled};

/// Past this width, remarks are written out.
const WIDE: u16 = 30;

#[derive(Hash)]
pub struct Now;

impl Pane for Now {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let within = place.padded_frame(painter, "Now", &StyledLine::new());
        let step_view = place.step_view;
        let mut lines = Vec::new();
        // In a short pane, what the curves' titles already say is left out.
        if within.height > 4 {
            lines.extend(of_curves(step_view));
        }
        let room = usize::from(within.height).saturating_sub(lines.len());
        if step_view.stats.nll.is_some() {
            lines.extend(making_room(of_logistic(step_view), accuracies(place, within.width), room));
        } else if let Some(fits) = step_view.pairs() {
            lines.push(line(
                "pairs",
                text::grouped(step_view.stats.pairs),
                &format!("of {}", text::grouped(fits.0.len())),
            ));
            lines.extend(accuracies(place, within.width));
            lines.push(line("support", text::grouped(step_view.stats.free + step_view.stats.bounded), "rows"));
            lines.push(line("violation", step_view.stats.residual.map_or("n/a".into(), text::figure), "worst pair"));
        } else {
            lines.extend(making_room(of_optimality(place, within.width), accuracies(place, within.width), room));
            lines.extend(of_support(place, within.width));
        }
        if !step_view.has_many_classes() {
            lines.push(line("bias", figure_or_pending(place.app.figures(0).map(|known| known.model.bias())), ""));
        }
        painter.lines(within, &lines);
    }

    fn topics(&self, app: &App) -> Vec<&'static str> {
        if app.is_svm() {
            vec!["dual", "violation", "primal", "gap", "accuracy", "auroc", "support", "margin", "bias"]
        } else {
            vec!["nll", "gradient", "weights", "accuracy", "auroc", "bias"]
        }
    }

    fn takes_focus(&self) -> bool {
        false
    }
}

/// As many of the `first` lines as leave `room` for all the `needed` ones, and then those.
fn making_room(first: impl IntoIterator<Item = StyledLine>, needed: Vec<StyledLine>, room: usize) -> Vec<StyledLine> {
    first.into_iter().take(room.saturating_sub(needed.len())).chain(needed).collect()
}

fn line(name: &str, value: String, remark: &str) -> StyledLine {
    styled![Dim format!("{name:10}"), Strong format!("{value:8}"), Dim format!(" {remark}")]
}

fn last_change(step_view: &StepView) -> String {
    let by = match step_view.last.filter(|_| step_view.setup_before.is_none()) {
        Some(Step::Descent(step)) => step.nll[1] - step.nll[0],
        Some(Step::Pair(step)) => step.gain,
        Some(Step::Sweep(step)) => step.gain,
        Some(Step::Leap(step)) => step.gain,
        Some(Step::ClassPair(step)) => step.gain,
        None => return String::new(),
    };
    format!("{} {}", if by >= 0.0 { "▲" } else { "▼" }, text::significant(by.abs(), 3))
}

fn of_curves(step_view: &StepView) -> Vec<StyledLine> {
    let stats = &step_view.stats;
    let change = last_change(step_view);
    match stats.nll {
        Some(nll) => {
            vec![
                line("NLL", text::figure(nll), &change),
                line(
                    if step_view.prepared.plan.l1() > 0.0 { "subgrad." } else { "gradient" },
                    figure_or_pending(stats.residual),
                    "",
                ),
            ]
        }
        None => vec![line("dual", text::figure(stats.objective), &change)],
    }
}

fn of_logistic(step_view: &StepView) -> Vec<StyledLine> {
    let plan = &step_view.prepared.plan;
    let mut lines = Vec::new();
    if !plan.minimises_plain_nll() {
        let remark = if plan.l1() > 0.0 {
            "with l1"
        } else if plan.l2() > 0.0 {
            "with l2"
        } else {
            "weighted"
        };
        lines.push(line("objective", text::figure(step_view.stats.objective), remark));
    }
    let nonzero =
        step_view.stats.nonzero.filter(|_| plan.l1() > 0.0).map(|count| format!("{} not 0", text::grouped(count)));
    lines.push(line("|w|", figure_or_pending(step_view.stats.weight_norm), &nonzero.unwrap_or_default()));
    lines
}

fn accuracies(place: &Place, width: u16) -> Vec<StyledLine> {
    let figures = place.app.figures(0);
    let area_name = if width > WIDE { "auROC" } else { "AUC" };
    let accuracy = |name: &str, metrics: Option<&Metrics>| {
        let Some(metrics) = metrics else { return line(name, "…".into(), "") };
        let area = metrics.auroc.map(|area| format!("{area_name} {area:.3}"));
        line(name, text::percent(metrics.accuracy), &area.unwrap_or_default())
    };
    let mut lines = vec![accuracy("accuracy", figures.map(|known| &known.train.metrics))];
    if place.step_view.prepared.problem.test.is_some() {
        lines.push(accuracy("held out", figures.and_then(|known| Some(&known.test.as_ref()?.metrics))));
    }
    lines
}

/// The outer `None` is a figure still being worked out, and the inner one a figure that is not defined.
fn if_defined(value: Option<Option<f64>>) -> String {
    value.map_or("…".into(), |value| value.map_or("n/a".into(), text::figure))
}

fn of_optimality(place: &Place, width: u16) -> [StyledLine; 2] {
    let margins = place.app.figures(0).and_then(|known| known.margins.as_ref());
    let violation = margins.map(|margins| margins.violation).or(place.step_view.stats.residual);
    let tol = text::short(place.step_view.prepared.plan.tol);
    let tol = format!("{} {tol}", if width > WIDE { "stop at" } else { "tol" });
    let gap = match margins.and_then(|margins| margins.gap()) {
        Some(gap @ (0.0 | 0.01..1e5)) => format!("gap {}", text::significant(gap, 2)),
        Some(gap) => format!("gap {gap:.0e}"),
        None => String::new(),
    };
    [
        line("violation", figure_or_pending(violation), &tol),
        line("primal", if_defined(margins.map(|margins| margins.primal)), &gap),
    ]
}

fn of_support(place: &Place, width: u16) -> [StyledLine; 2] {
    let stats = &place.step_view.stats;
    let margins = place.app.figures(0).and_then(|known| known.margins.as_ref());
    let name = "support   ";

    let mut counts = format!("◆ {} free  ■ {} at C", stats.free, stats.bounded);
    if name.len() + counts.chars().count() > width.into() {
        counts = format!("◆ {}  ■ {}", stats.free, stats.bounded);
    }
    [styled![Dim name, Plain counts], line("margin", if_defined(margins.map(|margins| margins.margin())), "")]
}
