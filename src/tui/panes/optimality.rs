//! The SVM's KKT conditions, margins, decision function and kernel, with the current numbers.

use super::{Pane, Place};
use crate::analysis::{Field, kernel_formula};
use crate::solver::svm::AlphaStatus;
use crate::text::{figure, short};
use crate::tui::notation::figure_or_pending;
use crate::tui::state::App;
use crate::tui::widgets::{Painter, StyledLine, styled};

const CONDITIONS: [(AlphaStatus, &str); 3] = [
    (AlphaStatus::Zero, "α = 0     ⇒ y·f ≥ 1"),
    (AlphaStatus::Free, "0 < α < C ⇒ y·f = 1"),
    (AlphaStatus::Bounded, "α = C     ⇒ y·f ≤ 1"),
];

#[derive(Hash)]
pub struct Optimality;

impl Pane for Optimality {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let kernel_spec = &place.step_view.prepared.plan.kernel_spec;
        let decision = vec![
            styled![Strong "Decision"],
            styled![Accent "f(x) = Σ αᵢ·yᵢ·K(xᵢ, x) + b"],
            styled![Dim "b = ", Strong figure_or_pending(place.app.figures(0).map(|known| known.model.bias()))],
        ];
        let mut kernel = vec![
            styled![Strong "Kernel ", Dim kernel_spec.kernel.name()],
            styled![Accent format!("K = {}", kernel_formula(&kernel_spec.kernel))],
        ];
        kernel.extend(kernel_spec.normalize.then(|| styled![Dim "scaled so that K(x, x) = 1"]));
        let sections = place.sections(&[conditions(place), margins(place), decision, kernel]);
        place.prose(painter, "At the optimum", &StyledLine::new(), &sections);
    }

    fn topics(&self, _app: &App) -> Vec<&'static str> {
        vec!["kkt", "violation", "margin", "score", "bias", "kernel"]
    }
}

fn value(place: &Place, field: Field, index: usize) -> Option<f64> {
    field.value(place.step_view, place.app.figures(0).map(|known| &**known), index)
}

fn conditions(place: &Place) -> Vec<StyledLine> {
    let prepared = &place.step_view.prepared;
    let figures = place.app.figures(0);
    let tol = prepared.plan.tol;
    let mut lines = vec![styled![Strong "KKT conditions", Dim "       rows"]];
    for (status, condition) in CONDITIONS {
        let rows = || (0..prepared.problem.train.len()).filter(|&index| place.step_view.kind(index) == status);
        let verdict = match rows().filter(|&index| value(place, Field::Violation, index) > Some(tol)).count() {
            _ if figures.is_none() => styled![Dim " …"],
            0 => styled![Good " ✓"],
            broken => styled![Warning format!(" {broken} off")],
        };
        lines.push([styled![Accent condition, Plain format!(" {:>5}", rows().count())], verdict].concat());
    }
    let violation = figure_or_pending(figures.and_then(|known| Some(known.margins.as_ref()?.violation)));
    lines.push(styled![Dim "violation ", Strong violation, Dim format!(", stop at {}", short(tol))]);
    lines
}

fn margins(place: &Place) -> Vec<StyledLine> {
    let margins = place.app.figures(0).and_then(|figures| figures.margins.as_ref());
    let missing = if margins.is_some() { "not defined" } else { "…" };
    let shown = |value: Option<f64>| value.map_or(missing.into(), figure);
    let rows = 0..place.step_view.prepared.problem.train.len();
    let least = rows.filter_map(|index| value(place, Field::Margin, index)).fold(f64::INFINITY, f64::min);
    let margin = margins.and_then(|margins| margins.margin());
    vec![
        styled![Strong "Margins"],
        styled![Accent "1/|w|", Dim " the model's = ", Strong shown(margin)],
        styled![Accent "y·f", Dim " functional, least = ", Strong shown(margins.map(|_| least))],
        styled![Accent "y·f/|w|", Dim " geometric = ", Strong shown(margin.map(|margin| margin * least))],
    ]
}
