//! The SVM's primal, Lagrangian and dual, with the current numbers.

use super::{Pane, Place};
use crate::analysis::lagrangian_formula;
use crate::settings::Optimizer;
use crate::text::{self, figure, short};
use crate::tui::state::App;
use crate::tui::widgets::{Painter, styled};

#[derive(Hash)]
pub struct PrimalDual;

/// Lets a formula be broken only before one of its sums.
fn in_terms(formula: &str) -> String {
    formula.replace(' ', "\u{a0}").replace("\u{a0}−\u{a0}Σ", " −\u{a0}Σ")
}

impl Pane for PrimalDual {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let step_view = place.step_view;
        let plan = &place.step_view.prepared.plan;
        let Some(duals) = step_view.duals() else { return };
        let margins = place.app.figures(0).and_then(|figures| figures.margins.as_ref());
        let shown = |value: Option<f64>| margins.map_or("…".into(), |_| value.map_or("not defined".into(), figure));
        let sum = duals.alpha.iter().sum::<f64>();
        let dual = step_view.stats.objective;
        let balance: f64 = duals.alpha.iter().zip(&duals.dual.y).map(|(alpha, y)| alpha * y).sum();
        let half_norm = margins.and_then(|margins| margins.squared_norm).map(|squared| squared / 2.0);
        let primal = margins.and_then(|margins| margins.primal);
        let mut primal = match plan.c().filter(|c| c.is_finite()) {
            Some(c) => vec![
                styled![Strong "Primal ", Dim format!("minimise, C = {}", short(c))],
                styled![Accent "P = ½|w|² + Σ Cᵢ·ξᵢ"],
                styled![Dim "  = ", Plain format!("{} + {} = ", shown(half_norm), shown(margins.map(|margins| margins.slack_cost))), Strong shown(primal)],
                styled![Dim "with yᵢ·f(xᵢ) ≥ 1 − ξᵢ and ξᵢ ≥ 0"],
            ],
            None => vec![
                styled![Strong "Primal ", Dim "minimise, hard margin"],
                styled![Accent "P = ½|w|² / (min y·f)²"],
                styled![Dim "  = ", Strong shown(primal)],
                styled![Dim "with yᵢ·f(xᵢ) ≥ 1"],
            ],
        };
        primal.extend((plan.optimizer() == Optimizer::Cd).then(|| styled![Dim "cd adds ½b², and frees Σ α·y"]));
        let stationary = half_norm.and(margins).map(|margins| margins.dual);
        let mut lagrangian = vec![
            styled![Strong "Lagrangian ", Dim "= ", Strong shown(stationary), Dim " where stationary"],
            styled![Accent format!("L = {}", in_terms(lagrangian_formula(plan)))],
            styled![Dim "so ", Accent "w = Σ αᵢ·yᵢ·φ(xᵢ)"],
        ];
        if plan.c().is_some_and(f64::is_finite) {
            lagrangian[2].extend(styled![Dim ", ", Accent "αᵢ = Cᵢ − μᵢ"]);
        }
        let dual = vec![
            styled![Strong "Dual ", Dim "maximise"],
            styled![Accent "D = Σ αᵢ − ½ ΣΣ αᵢαⱼyᵢyⱼK(xᵢ, xⱼ)"],
            styled![Dim "  = ", Plain format!("{} − {} = ", figure(sum), figure(sum - dual)), Strong figure(dual)],
            styled![Dim "with 0 ≤ αᵢ ≤ Cᵢ, Σ αᵢ·yᵢ = ", Plain text::significant(balance, 2)],
        ];
        let gap = vec![
            styled![Strong "Duality gap ", Accent "P − D", Dim " = ", Strong shown(margins.and_then(|margins| margins.gap()))],
            styled![Dim "The optimum lies between D and P."],
        ];
        place.prose(
            painter,
            "Primal and dual",
            &styled![Dim "y = ±1"],
            &place.sections(&[primal, lagrangian, dual, gap]),
        );
    }

    fn topics(&self, _app: &App) -> Vec<&'static str> {
        vec!["primal", "slack", "lagrangian", "dual", "gap"]
    }
}
