//! The Formula view for an SVM, with the current numbers.

use super::Place;
use crate::analysis::Field;
use crate::kernel::Kernel;
use crate::settings::Optimizer;
use crate::text::{self, figure, short};
use crate::tui::widgets::{Painter, StyledLine, styled};

fn sections(place: &Place, sections: Vec<Vec<StyledLine>>) -> Vec<StyledLine> {
    sections.join(if place.area.height >= 20 { const { &[StyledLine::new()] } } else { &[][..] })
}

pub fn problem(painter: &mut Painter, place: &Place) {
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
        &sections(place, vec![primal, lagrangian, dual, gap]),
    );
}

pub fn optimality(painter: &mut Painter, place: &Place) {
    let step_view = place.step_view;
    let plan = &place.step_view.prepared.plan;
    let figures = place.app.figures(0);
    let train = &step_view.prepared.problem.train;
    let margins = figures.and_then(|figures| figures.margins.as_ref());
    let mut counts = [0usize; 3];
    let mut broken = [0usize; 3];
    let mut smallest = f64::INFINITY;
    for index in 0..train.len() {
        let kind = step_view.kind(index) as usize;
        let value = |field: Field| field.value(step_view, figures.map(|known| &**known), index);
        counts[kind] += 1;
        broken[kind] += usize::from(value(Field::Violation).is_some_and(|violation| violation > plan.tol));
        smallest = smallest.min(value(Field::Margin).unwrap_or(f64::INFINITY));
    }
    let condition = |(kind, rule): (usize, &str)| {
        let verdict = match broken[kind] {
            _ if figures.is_none() => styled![Dim " …"],
            0 => styled![Good " ✓"],
            count => styled![Warning format!(" {count} off")],
        };
        [styled![Accent rule, Plain format!(" {:>5}", counts[kind])], verdict].concat()
    };
    let mut kkt = vec![styled![Strong "KKT conditions", Dim "       rows"]];
    kkt.extend(
        ["α = 0     ⇒ y·f ≥ 1", "0 < α < C ⇒ y·f = 1", "α = C     ⇒ y·f ≤ 1"].into_iter().enumerate().map(condition),
    );
    kkt.push(styled![Dim "violation ", Strong super::figure_or_pending(margins.map(|margins| margins.violation)), Dim format!(", stop at {}", short(plan.tol))]);
    let defined = |value: Option<f64>| value.map_or(if margins.is_some() { "not defined" } else { "…" }.into(), figure);
    let margin = margins.and_then(|margins| margins.margin());
    let widths = vec![
        styled![Strong "Margins"],
        styled![Accent "1/|w|", Dim " the model's = ", Strong defined(margin)],
        styled![Accent "y·f", Dim " functional, least = ", Strong defined(margins.map(|_| smallest))],
        styled![Accent "y·f/|w|", Dim " geometric = ", Strong defined(margin.map(|margin| margin * smallest))],
    ];
    let decision = vec![
        styled![Strong "Decision"],
        styled![Accent "f(x) = Σ αᵢ·yᵢ·K(xᵢ, x) + b"],
        styled![Dim "b = ", Strong super::figure_or_pending(figures.map(|known| known.model.bias()))],
    ];
    let mut kernel = vec![
        styled![Strong "Kernel ", Dim plan.kernel_spec.kernel.name()],
        styled![Accent format!("K = {}", formula(&plan.kernel_spec.kernel))],
    ];
    kernel.extend(plan.kernel_spec.normalize.then(|| styled![Dim "scaled so that K(x, x) = 1"]));
    place.prose(painter, "At the optimum", &StyledLine::new(), &sections(place, vec![kkt, widths, decision, kernel]));
}

fn formula(kernel: &Kernel) -> String {
    match kernel {
        Kernel::Linear => "⟨x, x′⟩".into(),
        Kernel::Poly { degree, gamma, coef0 } => format!("({} + {}·⟨x, x′⟩)^{degree}", short(*coef0), short(*gamma)),
        Kernel::Gaussian { sigma } => format!("exp(−|x − x′|² / (2·{}²))", short(*sigma)),
        Kernel::Rbf { gamma } => format!("exp(−{}·|x − x′|²)", short(*gamma)),
        Kernel::Tanh { k1, k2 } => format!("tanh({}·⟨x, x′⟩ + {})", short(*k1), short(*k2)),
        Kernel::Spectrum { length, .. } => format!("⟨counts of {length}-mers in x, in x′⟩"),
        Kernel::MixedSpectrum { beta, .. } => format!("Σ β·⟨counts of d-mers in x, in x′⟩ for d up to {}", beta.len()),
        Kernel::WeightedDegree { beta } => format!("Σ β·(d-mers that match in place) for d up to {}", beta.len()),
    }
}
