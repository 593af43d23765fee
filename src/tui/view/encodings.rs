//! The Formula view for logistic regression: both encodings, their agreement, and each row's terms.

use ratatui::layout::Rect;

use super::{Place, encoding_name, fixed, label, row_name};
use crate::settings::Encoding::{self, PlusMinus, ZeroOne};
use crate::solver::logistic::Formula;
use crate::text::{self, figure, significant};
use crate::tui::widgets::{Align, Painter, StyledLine, TextRole, styled};

const ENCODINGS: [Encoding; 2] = [ZeroOne, PlusMinus];

pub fn formulas(painter: &mut Painter, place: &Place, side: usize) {
    let encoding = ENCODINGS[side];
    let known = place.app.results.comparison.get();
    let is_active = place.step_view.prepared.plan.encoding == encoding;
    let text_role = if is_active { TextRole::Accent } else { TextRole::Plain };
    let is_roomy = place.area.height > 10;
    let [nll, gradient, slip] = match encoding {
        ZeroOne => ["NLL = −yᵀz + 1ᵀlog(1 + exp(z))", "∇w = Xᵀ(σ(z) − y)", "it has no lower bound"],
        PlusMinus => {
            ["NLL = 1ᵀlog(1 + exp(−y ⊙ z))", "∇w = Xᵀ(−y ⊙ 1/(1 + exp(y ⊙ z)))", "negatives add ln 2, and no gradient"]
        }
    };
    let value = |value: Option<f64>| value.map_or("…".into(), |value| significant(value, 13));
    let right = known.map(|known| &known.right[side]);
    let wrong = known.map(|known| &known.wrong[side]);
    let gap = is_roomy.then(StyledLine::new);
    let mut lines = vec![styled![(text_role) nll], styled![Dim "    = ", Strong value(right.map(|right| right.nll))]];
    lines.extend(gap.clone());
    lines.extend([
        styled![(text_role) gradient],
        styled![Dim "|∇| = ", Strong value(right.map(|right| right.gradient_norm()))],
    ]);
    lines.extend(gap);
    lines.push(styled![Warning "Wrong pairing", Dim format!(", with {} labels:", encoding_name(encoding.other()))]);
    lines.extend(
        wrong.map(
            |wrong| styled![Dim "NLL ", Plain figure(wrong.nll), Dim ", |∇| ", Plain figure(wrong.gradient_norm())],
        ),
    );
    lines.push(styled![Dim slip]);
    let remark = if is_active { styled![Selected " active "] } else { styled![Key "e", Dim " switches"] };
    place.prose(painter, &format!("Labels {}", encoding_name(encoding)), &remark, &lines);
}

pub fn checks(painter: &mut Painter, place: &Place) {
    let mut lines = vec![
        styled![Plain "With z = Xw + b, both charge a positive row ", Accent "log(1 + exp(−z))", Plain " and a negative row ", Accent "log(1 + exp(z))", Plain ": one function of w, so one curve."],
    ];
    if let Some(known) = place.app.results.comparison.get() {
        let apart = (known.right[0].nll - known.right[1].nll).abs();
        let active = &known.right[known.step_view.prepared.plan.encoding as usize];
        lines.push(styled![Dim "Difference in NLL ", Strong significant(apart, 2), Dim ", in gradient ", Strong significant(known.gradient_difference, 2), Dim " (rounding)"]);
        let worst = known
            .checks
            .iter()
            .map(|(_, place, estimate)| (active.gradient[*place] - estimate).abs())
            .fold(0.0, f64::max);
        lines.push(styled![Dim "Finite differences match the gradient to ", Strong significant(worst, 2)]);
        let check = |(name, place, estimate): &(String, usize, f64)| styled![Dim "  formula ", Plain format!("{:<15}", significant(active.gradient[*place], 8)), Dim "finite difference ", Plain format!("{:<15}", significant(*estimate, 8)), Plain name];
        lines.extend(known.checks.iter().map(check));
    }
    let plan = &place.step_view.prepared.plan;
    if plan.l2() > 0.0 || plan.class_weights != [1.0; 2] {
        let [negative, positive] = plan.class_weights.map(text::short);
        lines.push(styled![Dim format!("The gradient is the objective's: class weights {negative} and {positive}, plus λ·w with λ = {}.", text::short(plan.l2()))]);
    }
    place.prose(painter, "Why they agree", &StyledLine::new(), &lines);
}

pub fn terms(painter: &mut Painter, place: &Place) {
    let step_view = place.step_view;
    let train = &place.step_view.prepared.problem.train;
    let within = place.padded_frame(painter, "Each row's terms", &styled![Dim "slope is the loss's derivative in z"]);
    let Some(weights) = step_view.weights() else { return };
    let first = place.app.line(place.pane).min(train.len().saturating_sub(usize::from(within.height.max(2)) - 1));
    let wide = within.width.saturating_sub(41) / 4;
    let widths = [10, 8, 7, wide, wide, 7, wide, wide];
    let lay_out = |cells: [StyledLine; 8]| {
        cells
            .into_iter()
            .zip(widths)
            .enumerate()
            .map(|(column, (words, width))| (words, width, if column == 0 { Align::Left } else { Align::Right }))
    };
    painter.cells(
        within,
        0,
        lay_out(["row", "z", "y 0/1", "loss", "slope", "y ±1", "loss", "slope"].map(|title| styled![Dim title])),
    );
    let number = |value: f64| if wide > 12 { significant(value, 9) } else { fixed(value) };
    for (row, index) in (0..within.height.saturating_sub(1)).zip(first..train.len()) {
        let z = weights.z[index];
        let positive = train.positive[index];
        let [[y0, loss0, slope0], [y1, loss1, slope1]] = ENCODINGS.map(|encoding| {
            let formula = Formula::of(encoding);
            let y = encoding.label(positive);
            let text_role =
                if step_view.prepared.plan.encoding == encoding { TextRole::Accent } else { TextRole::Plain };
            [label(encoding, positive).into(), number((formula.loss)(y, z)), number((formula.slope)(y, z))]
                .map(|text| styled![(text_role) text])
        });
        painter.cells(
            Rect { y: within.y + 1, height: within.height - 1, ..within },
            row,
            lay_out([row_name(step_view, index), styled![Plain fixed(z)], y0, loss0, slope0, y1, loss1, slope1]),
        );
    }
}
