//! The Formula view for logistic regression: each encoding's formulas, and why they agree.

use super::{Pane, Place};
use crate::analysis::{Comparison, gradient_formula};
use crate::data::Class;
use crate::settings::Encoding;
use crate::text::{self, figure, significant};
use crate::tui::jobs::Need;
use crate::tui::notation::encoding_name;
use crate::tui::state::App;
use crate::tui::widgets::{Painter, StyledLine, TextRole, styled};

#[derive(Hash)]
pub struct Formulas(pub Encoding);

#[derive(Hash)]
pub struct Agreement;

pub fn need_comparison(app: &App) -> Vec<Need> {
    let Some(step_view) = app.step_view().filter(|step_view| step_view.weights().is_some()) else { return Vec::new() };
    let of_job = step_view.clone();
    vec![Need::of_step(&step_view.prepared, app.snapshot_number(), || Comparison::new(of_job))]
}

impl Pane for Formulas {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let encoding = self.0;
        let [nll, slip] = match encoding {
            Encoding::ZeroOne => ["NLL = −yᵀz + 1ᵀlog(1 + exp(z))", "it has no lower bound"],
            Encoding::PlusMinus => ["NLL = 1ᵀlog(1 + exp(−y ⊙ z))", "negatives add ln 2, and no gradient"],
        };
        let gradient = gradient_formula(&place.step_view.prepared.plan, encoding);
        let is_active = place.step_view.prepared.plan.encoding == encoding;
        let text_role = if is_active { TextRole::Accent } else { TextRole::Plain };
        let known = place.app.results.get::<Comparison>();
        let right = known.map(|known| known.right(encoding));
        let value = |value: Option<f64>| value.map_or("…".into(), |value| significant(value, 13));
        let gap = (place.area.height > 10).then(StyledLine::new);

        let mut lines = vec![styled![(text_role) nll]];
        lines.push(styled![Dim "    = ", Strong value(right.map(|right| right.nll))]);
        lines.extend(gap.clone());
        lines.push(styled![(text_role) gradient]);
        lines.push(styled![Dim "|∇| = ", Strong value(right.map(|right| right.gradient_norm()))]);
        lines.extend(gap);
        lines.push(styled![Warning "Wrong pairing", Dim format!(", with {} labels:", encoding_name(encoding.other()))]);
        if let Some(wrong) = known.map(|known| known.wrong(encoding)) {
            lines.push(styled![Dim "NLL ", Plain figure(wrong.nll), Dim ", |∇| ", Plain figure(wrong.gradient_norm())]);
        }
        lines.push(styled![Dim slip]);
        let remark = if is_active { styled![Selected " active "] } else { styled![Key "e", Dim " switches"] };
        place.prose(painter, &format!("Labels {}", encoding_name(encoding)), &remark, &lines);
    }

    fn needs(&self, app: &App) -> Vec<Need> {
        need_comparison(app)
    }

    fn topics(&self, _app: &App) -> Vec<&'static str> {
        vec!["nll", "gradient", "sigmoid", "encoding"]
    }
}

impl Pane for Agreement {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let mut lines = vec![styled![
            Accent "z = Xw + b", Plain ", ", Accent "σ(z) = 1/(1 + exp(−z))", Plain ". Both charge a positive row ",
            Accent "−log σ(z)", Plain " and a negative row ", Accent "−log σ(−z)", Plain ": one function of w, so one curve.",
        ]];
        lines.extend(place.app.results.get::<Comparison>().into_iter().flat_map(|known| checks(known)));
        let plan = &place.step_view.prepared.plan;
        if plan.is_weighted() || plan.l2() > 0.0 {
            let [negative, positive] = Class::BOTH.map(|class| text::short(plan.class_weights[class]));
            let l2 = text::short(plan.l2());
            let times = if plan.has_row_weights { ", times the row's weight" } else { "" };
            let terms = format!("c is {negative} for negatives and {positive} for positives{times}, and λ = {l2}");
            lines.insert(1, styled![Dim format!("∇ is the objective's: {terms}.")]);
        }
        if plan.l1() > 0.0 {
            lines.insert(
                1,
                styled![Dim "∇ leaves out the L1 penalty, which has a corner at 0. ", Key "D", Dim " shows its part."],
            );
        }
        place.prose(painter, "Why they agree", &StyledLine::new(), &lines);
    }

    fn needs(&self, app: &App) -> Vec<Need> {
        need_comparison(app)
    }
}

/// The two encodings against each other, and the active one against finite differences.
fn checks(known: &Comparison) -> Vec<StyledLine> {
    let gradient = &known.right(known.step_view.prepared.plan.encoding).gradient;
    let errors = known.checks.iter().map(|(_, place, estimate)| (gradient[*place] - estimate).abs());
    let mut lines = vec![
        styled![
            Dim "Difference in NLL ", Strong significant(known.nll_difference(), 2),
            Dim ", in gradient ", Strong significant(known.gradient_difference, 2), Dim " (rounding)",
        ],
        styled![Dim "Finite differences match the gradient to ", Strong significant(errors.fold(0.0, f64::max), 2)],
    ];
    for (name, place, estimate) in &known.checks {
        let [formula, estimate] = [gradient[*place], *estimate].map(|value| format!("{:<15}", significant(value, 8)));
        lines.push(styled![Dim "  formula ", Plain formula, Dim "finite difference ", Plain estimate, Plain name]);
    }
    lines
}
