//! What an L1 penalty adds to the smooth objective F.

use super::{Line, Section};
use crate::analysis::PictureKind::Landscape;
use crate::analysis::WeightNames;
use crate::numeric;
use crate::run::StepView;
use crate::solver::logistic::{Fitted, Likelihood, shrink};

const LISTED: usize = 3;

/// `None` without one.
pub fn section<L: Likelihood>(step_view: &StepView, weights: &Fitted<L>) -> Option<Section> {
    let objective = &*weights.objective;
    let l1 = Some(objective.column().l1).filter(|&l1| l1 > 0.0)?;
    let names = WeightNames::of(step_view, objective.column());
    let [gradient, subgradient] = weights.plain_slopes();
    let zeros =
        || (0..gradient.len()).filter(|&place| objective.column().is_weight(place) && weights.theta[place] == 0.0);

    let whole = Line::new(
        "objective",
        "F + λ₁·Σ|wⱼ|",
        objective.value(&weights.theta, &weights.z).objective + objective.l1_penalty(&weights.theta),
        "Each weight costs λ₁ for each unit of its size, however small it is. So there is a corner at 0.",
    );
    let least = Line::new(
        "subgradient",
        "∇ⱼ + λ₁·sign(wⱼ); at 0, ∇ⱼ shrunk by λ₁",
        subgradient.dot(&subgradient).sqrt(),
        "At the corner every slope from ∇ⱼ − λ₁ to ∇ⱼ + λ₁ holds. The one nearest 0 takes the gradient's place.",
    );
    let steepest = numeric::largest(zeros(), LISTED, |&place| gradient[place].abs());
    let held = Line::new(
        "held at 0",
        "wⱼ = 0 and |∇ⱼ| ≤ λ₁",
        zeros().filter(|&place| shrink(gradient[place], l1) == 0.0).count() as f64,
        "Such a weight would gain less by moving than it would cost. A step minimises Newton's model of F with the \
         penalty, one weight at a time, and leaves these exactly 0.",
    );
    let working = steepest.into_iter().map(|place| (format!("∇ {}", names.name(place)), gradient[place])).collect();
    let lines = [whole, least.valued_as("its length"), Line { working, ..held }.of_counts().valued_as("weights")];
    Some(Section {
        title: "With the L1 penalty".into(),
        is_equal: false,
        lines: lines.map(|line| line.beside(Landscape)).into(),
    })
}
