//! The Now pane: the current figures, the most needed first.

use super::{Place, figure_or_pending};
use crate::model::Metrics;
use crate::solver::Step;
use crate::text;
use crate::tui::widgets::{Painter, StyledLine, styled};

fn line(name: &str, value: String, remark: String) -> StyledLine {
    styled![Dim format!("{name:10}"), Strong format!("{value:8}"), Dim format!(" {remark}")]
}

fn change(by: f64) -> String {
    format!("{} {}", if by >= 0.0 { "▲" } else { "▼" }, text::significant(by.abs(), 3))
}

pub fn draw(painter: &mut Painter, place: &Place) {
    let step_view = place.step_view;
    let figures = place.app.figures(0);
    let stats = &step_view.stats;
    let plan = &step_view.prepared.plan;
    let within = place.padded_frame(painter, "Now", &StyledLine::new());
    let is_wide = within.width > 30;
    let score = |name: &str, metrics: Option<&Metrics>| {
        let area = metrics
            .and_then(|metrics| metrics.auroc)
            .map(|area| format!("{} {area:.3}", if is_wide { "auROC" } else { "AUC" }));
        line(name, metrics.map_or("…".into(), |metrics| text::percent(metrics.accuracy)), area.unwrap_or_default())
    };
    let mut scores = vec![score("accuracy", figures.map(|known| &known.train.metrics))];
    scores.extend(
        step_view
            .prepared
            .problem
            .test
            .as_ref()
            .map(|_| score("held out", figures.and_then(|known| Some(&known.test.as_ref()?.metrics)))),
    );
    let bias = line("bias", figure_or_pending(figures.map(|known| known.model.bias())), String::new());
    let last_change = match step_view.last.filter(|_| step_view.setup_before.is_none()) {
        Some(Step::Descent(step)) => change(step.nll[1] - step.nll[0]),
        Some(Step::Pair(step)) => change(step.gain),
        Some(Step::Sweep(step)) => change(step.gain),
        None => String::new(),
    };
    // In a short pane, what the curves' titles already say is left out.
    let (in_titles, mut lines) = if let Some(nll) = stats.nll {
        let mut lines = vec![line("|w|", figure_or_pending(stats.weight_norm), String::new())];
        if plan.l2() > 0.0 || plan.class_weights != [1.0; 2] {
            lines.insert(
                0,
                line(
                    "objective",
                    text::figure(stats.objective),
                    if plan.l2() > 0.0 { "with l2" } else { "weighted" }.into(),
                ),
            );
        }
        (
            vec![
                line("NLL", text::figure(nll), last_change),
                line("gradient", figure_or_pending(stats.residual), String::new()),
            ],
            [lines, scores].concat(),
        )
    } else {
        let margins = figures.and_then(|known| known.margins.as_ref());
        let defined = |value: Option<f64>| margins.map_or("…".into(), |_| value.map_or("n/a".into(), text::figure));
        let gap = margins
            .and_then(|margins| margins.gap())
            .map(|gap| {
                if (0.01..1e5).contains(&gap) || gap == 0.0 {
                    format!("gap {}", text::significant(gap, 2))
                } else {
                    format!("gap {gap:.0e}")
                }
            })
            .unwrap_or_default();
        let violation = margins.map(|margins| margins.violation).or(stats.residual);
        let lines = vec![
            line(
                "violation",
                figure_or_pending(violation),
                format!("{} {}", if is_wide { "stop at" } else { "tol" }, text::short(plan.tol)),
            ),
            line("primal", defined(margins.and_then(|margins| margins.primal)), gap),
        ];
        let named = format!("◆ {} free  ■ {} at C", stats.free, stats.bounded);
        let has_room = "support   ".len() + named.chars().count() <= usize::from(within.width);
        let counts = if has_room { named } else { format!("◆ {}  ■ {}", stats.free, stats.bounded) };
        let counts = styled![Dim "support   ", Plain counts];
        let margin = line("margin", defined(margins.and_then(|margins| margins.margin())), String::new());
        (vec![line("dual", text::figure(stats.objective), last_change)], [lines, scores, vec![counts, margin]].concat())
    };
    lines.push(bias);
    painter.lines(within, in_titles.iter().filter(|_| within.height > 4).chain(&lines));
}
