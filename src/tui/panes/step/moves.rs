//! Each kind of step in words.

use crate::analysis::WeightNames;
use crate::data::{Class, place_of_pair};
use crate::run::StepView;
use crate::settings::Optimizer;
use crate::solver::logistic::Likelihood;
use crate::solver::svm::AlphaStatus;
use crate::solver::{ClassPairStep, Descent, Leap, LeapKind, PairStep, Status, Sweep};
use crate::text::amount;
use crate::text::{self, figure};
use crate::tui::notation::row_name;
use crate::tui::widgets::{StyledLine, styled};

pub fn start(step_view: &StepView) -> Vec<StyledLine> {
    let problem = &step_view.prepared.problem;
    if let Some(fits) = step_view.pairs() {
        let first = format!("An SVM for each of the {} of classes. ", text::counted(fits.0.len(), "pair"));
        return vec![
            styled![Plain first, Key "n", Plain " fits one, and ", Key "b", Plain " takes it back."],
            within_a_pair(),
        ];
    }
    let count = problem.classes.len();
    let chance = if count == 2 { "½".into() } else { format!("1/{count}") };
    let first = match step_view.stats.nll {
        Some(nll) => format!(
            "With w = 0 every row has p = {chance}, so the NLL is {} × ln {count} = {}.",
            amount(problem.train.total_weight()),
            figure(nll)
        ),
        None => "Every α is 0, so there are no support vectors yet and the dual is 0.".into(),
    };
    let run = styled![Key "space", Plain " runs, ", Key "n", Plain " steps, "];
    let next = match step_view.is_svm() {
        true => styled![Key "2", Plain " lists the support vectors, ", Key "g", Plain " shows pictures."],
        false => styled![Key "e", Plain " switches the labels, ", Key "m", Plain " shows an SVM's vectors."],
    };
    vec![styled![Plain first], [run, next].concat()]
}

pub fn descent(step_view: &StepView, step: &Descent) -> Vec<StyledLine> {
    let plan = &step_view.prepared.plan;
    let direction = match plan.optimizer() {
        Optimizer::Newton if plan.l1() > 0.0 => "the proximal Newton direction",
        Optimizer::Newton => "Newton's direction",
        Optimizer::Lbfgs => "the L-BFGS direction",
        Optimizer::Gd | Optimizer::Smo | Optimizer::Cd => "the gradient, downhill,",
    };
    let how = match step.halvings {
        _ if plan.rate().is_some() => "fixed".into(),
        0 => "line search".into(),
        halvings => format!("halved {halvings}×"),
    };
    let [before, after] = step.nll;
    let moved = match step_view.stats.nonzero.filter(|_| plan.l1() > 0.0) {
        Some(count) => format!(
            "The objective fell by {}, with {} not 0.",
            figure(step.objective_fall),
            text::counted(count, "weight")
        ),
        None => format!(
            "The NLL {} by {} to {}.",
            if after <= before { "fell" } else { "rose" },
            figure((before - after).abs()),
            figure(after)
        ),
    };
    let of_softmax = step_view.softmax().map(|weights| (weights.objective.column(), weights.theta.len()));
    let known = of_softmax.or(step_view.weights().map(|weights| (&*weights.objective, weights.w().len())));
    let lead = known.filter(|&(_, places)| (step.lead as usize) < places).map(|(objective, _)| {
        format!(
            " Most moved: {} ({}).",
            WeightNames::of(step_view, objective).name(step.lead as usize),
            figure(step.lead_change)
        )
    });
    vec![
        styled![Plain format!("w moved {} along {direction} at rate {} ({how}).", figure(step.distance), figure(step.rate))],
        styled![Plain moved, Dim lead.unwrap_or_default()],
    ]
}

pub fn pair(step_view: &StepView, step: &PairStep, is_brief: bool) -> Vec<StyledLine> {
    let (Some(duals), train) = (step_view.duals(), &step_view.prepared.problem.train) else { return Vec::new() };
    let rows = step.rows.map(|row| (row as usize).min(train.len() - 1));
    let among = if train.len() > crate::solver::svm::ONE_BLOCK { "best in the block" } else { "the best pair" };
    let reason = format!(", {among}, break KKT by {}.", text::significant(step.violation, 3));
    let is_tight = is_brief && rows.iter().any(|&row| train.id(row).len() > 10);
    let chosen = [
        styled![Plain if is_tight { String::new() } else { format!("{}s ", text::capitalised(train.dataset.row_noun())) }],
        row_name(step_view, rows[0]),
        styled![Plain " and "],
        row_name(step_view, rows[1]),
        styled![Plain reason],
    ]
    .concat();
    let moved = |side: usize| {
        let outcome = match duals.dual.status(rows[side], step.after[side]) {
            AlphaStatus::Zero => "clipped at 0",
            AlphaStatus::Free => "free",
            AlphaStatus::Bounded => "clipped at C",
        };
        let name = if is_brief { "α".into() } else { format!("α({}) ", train.short_id(rows[side])) };
        styled![Plain format!("{name} {} → ", text::significant(step.before[side], 3)), Strong text::significant(step.after[side], 3), Dim format!(" {outcome}")]
    };
    if is_brief {
        return vec![
            chosen,
            [
                moved(0),
                styled![Plain ", "],
                moved(1),
                styled![Plain format!("; dual +{}", text::significant(step.gain, 3))],
            ]
            .concat(),
        ];
    }
    vec![chosen, moved(0), moved(1), styled![Plain format!("The dual rose by {}.", figure(step.gain))]]
}

fn within_a_pair() -> StyledLine {
    styled![Key "V", Plain " opens a pair, where ", Key "n", Plain " is one step of its solver and ", Key "e", Plain " shows its labels."]
}

pub fn class_pair(step_view: &StepView, step: &ClassPairStep) -> Vec<StyledLine> {
    let classes = &step_view.prepared.problem.classes;
    let pair = step.classes.map(|class| Class::at(class as usize));
    let of_these = step_view.pairs().filter(|_| pair[1].index() < classes.len());
    let Some(fit) = of_these.and_then(|fits| fits.0[place_of_pair(pair, classes.len())].as_ref()) else {
        return Vec::new();
    };
    let steps = text::counted(step.steps as usize, "step");
    let how = match step.status {
        Some(Status::Converged) => styled![Plain format!(" took {steps}: ")],
        Some(status) => styled![Plain " ended as ", Warning status.name(), Plain format!(" after {steps}: ")],
        None => styled![Plain format!(" is at {steps}, and goes on: ")],
    };
    let what = format!("{}, dual {}.", text::counted(fit.support.len(), "support vector"), figure(fit.dual));
    vec![[styled![Strong classes.pair_name(pair)], how, styled![Plain what]].concat(), within_a_pair()]
}

pub fn sweep(step: &Sweep) -> Vec<StyledLine> {
    let visited = text::counted(step.visited as usize, "row");
    let moved = text::grouped(step.moved);
    vec![
        styled![Plain format!("One pass over {visited} in random order moved {moved} α, each to its best value.")],
        styled![Plain format!("The dual rose by {}.", figure(step.gain))],
    ]
}

pub fn leap(step: &Leap) -> Vec<StyledLine> {
    let why = format!(": {} pair steps were zigzagging, with far still to go.", text::grouped(step.pair_steps));
    let moved = text::grouped(step.moved);
    let iterations = text::grouped(step.iterations);
    let (what, how) = match step.kind {
        LeapKind::FreeRows => (
            format!("{moved} free α moved at once; {iterations} met a bound."),
            "With the other α fixed, the best free α solve one linear system in their kernel matrix.",
        ),
        LeapKind::InteriorPoint => (
            format!("{moved} α moved in {iterations} interior-point iterations."),
            "With few features, each iteration is one small linear system in w and b, as in Newton's method.",
        ),
    };
    vec![
        styled![Second "A leap", Plain why],
        styled![Plain what, Plain " The dual rose by ", Strong text::significant(step.gain, 3), Plain "."],
        styled![Dim how],
    ]
}
