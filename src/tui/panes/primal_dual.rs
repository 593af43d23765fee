//! The SVM's primal, Lagrangian and dual, with the current numbers.

use super::{Pane, Place};
use crate::settings::Optimizer;
use crate::text::{self, figure, short};
use crate::tui::widgets::{Painter, styled};

#[derive(Hash)]
pub struct PrimalDual;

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
        let lagrangian = vec![
            styled![Strong "Lagrangian"],
            styled![Accent "L = ½|w|² − Σ αᵢ·(yᵢ·f(xᵢ) − 1)"],
            styled![Dim "  = ", Strong shown(half_norm.and(margins).map(|margins| margins.dual)), Dim " where it is stationary:"],
            styled![Accent "w = Σ αᵢ·yᵢ·φ(xᵢ)"],
        ];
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
}
