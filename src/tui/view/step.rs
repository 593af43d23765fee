//! The Step pane: what just happened, with its real numbers. The first two lines must tell the story alone.

use super::{Place, encoding_name, row_name};
use crate::data::Edit;
use crate::run::{Figures, Setup, StepView};
use crate::settings::{Encoding, ModelKind, Optimizer};
use crate::solver::svm::AlphaStatus;
use crate::solver::{Descent, PairStep, Status, Step};
use crate::text::{self, figure};
use crate::tui::controller::Before;
use crate::tui::widgets::{Painter, StyledLine, styled};

pub fn draw(painter: &mut Painter, place: &Place) {
    let app = place.app;
    let step_view = place.step_view;
    let before = app
        .snapshot
        .as_ref()
        .and_then(|snapshot| snapshot.before.as_deref())
        .filter(|before| step_view.step >= before.step_view.step);
    let is_brief = place.area.height <= 4;
    let (title, mut paragraphs) = match (before, &step_view.setup_before, &step_view.last) {
        (Some(before), ..)
            if step_view.status.is_some()
                || step_view.step == before.step_view.step
                || app.view != crate::tui::state::View::Train =>
        {
            ("What the edit changed".into(), edit(before, step_view, app.figures(0).map(|known| &**known)))
        }
        (_, Some(setup), _) => (format!("Step {}", step_view.step), change(place, setup)),
        (.., Some(Step::Descent(step))) => (format!("Step {}", step_view.step), descent(step_view, step)),
        (.., Some(Step::Pair(step))) => (format!("Step {}", step_view.step), pair(step_view, step, is_brief)),
        (.., Some(Step::Sweep(step))) => {
            let visited = text::counted(step.visited as usize, "row");
            let moved = text::grouped(step.moved);
            let lines = [
                format!("One pass over {visited} in random order moved {moved} α, each to its best value."),
                format!("The dual rose by {}.", figure(step.gain)),
            ];
            (format!("Step {}", step_view.step), lines.map(|line| styled![Plain line]).into())
        }
        (.., None) => ("Step 0".into(), start(step_view)),
    };
    if step_view.status == Some(Status::Converged) && !is_brief && before.is_none() {
        let what = if step_view.prepared.plan.model() == ModelKind::Svm {
            "no pair breaks the KKT conditions by more than"
        } else {
            "the scaled gradient has fallen by a factor of"
        };
        paragraphs
            .push(styled![Good "Converged: ", Plain format!("{what} {}.", text::short(step_view.prepared.plan.tol))]);
    }
    place.prose(painter, &title, &StyledLine::new(), &paragraphs);
}

fn start(step_view: &StepView) -> Vec<StyledLine> {
    let first = match step_view.stats.nll {
        Some(nll) => format!(
            "With w = 0 every row has p = ½, so the NLL is {} × ln 2 = {}.",
            text::grouped(step_view.prepared.problem.train.len()),
            figure(nll)
        ),
        None => "Every α is 0, so there are no support vectors yet and the dual is 0.".into(),
    };
    let keys = styled![Key "space", Plain " runs, ", Key "n", Plain " steps, ", Key "v", Plain " shows the boundary, ", Key "o", Plain " opens other data."];
    vec![styled![Plain first], keys]
}

fn descent(step_view: &StepView, step: &Descent) -> Vec<StyledLine> {
    let plan = &step_view.prepared.plan;
    let direction = match plan.optimizer() {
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
    let moved = format!(
        "The NLL {} by {} to {}.",
        if after <= before { "fell" } else { "rose" },
        figure((before - after).abs()),
        figure(after)
    );
    let lead = step_view.weights().filter(|weights| (step.lead as usize) < weights.w().len()).map(|weights| {
        let map = &weights.objective.map;
        format!(
            " Most moved: {} ({}).",
            map.name(map.key(step.lead as usize), &step_view.prepared.problem.preparation.feature_names()),
            figure(step.lead_change)
        )
    });
    vec![
        styled![Plain format!("w moved {} along {direction} at rate {} ({how}).", figure(step.distance), figure(step.rate))],
        styled![Plain moved, Dim lead.unwrap_or_default()],
    ]
}

fn pair(step_view: &StepView, step: &PairStep, is_brief: bool) -> Vec<StyledLine> {
    let (Some(duals), train) = (step_view.duals(), &step_view.prepared.problem.train) else { return Vec::new() };
    let rows = step.rows.map(|row| (row as usize).min(train.len() - 1));
    let among = if train.len() > crate::solver::svm::ONE_BLOCK { "best in the block" } else { "the best pair" };
    let reason = format!(", {among}, break KKT by {}.", text::significant(step.violation, 3));
    let is_tight = is_brief && rows.iter().any(|&row| train.id(row).len() > 10);
    let chosen = [
        styled![Plain if is_tight { "" } else { "Rows " }],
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

fn change(place: &Place, before: &Setup) -> Vec<StyledLine> {
    let step_view = place.step_view;
    let settings = place.step_view.prepared.settings();
    let encoding = step_view.prepared.plan.encoding;
    let changed: Vec<&str> = settings.differences(&before.settings).map(|spec| spec.name).collect();
    if changed != ["encoding"] {
        let describe = |name: &&str| {
            format!(
                "{name} {} → {}",
                before.settings.get(name).unwrap_or("default"),
                settings.get(name).unwrap_or("default")
            )
        };
        let what = if changed.is_empty() {
            "the rows".into()
        } else {
            changed.iter().map(describe).collect::<Vec<_>>().join(", ")
        };
        let then = match step_view.prepared.plan.kernel_spec.kernel.is_definite() {
            _ if step_view.step == 0 => {
                return [vec![styled![Plain "Changed ", Strong what, Plain "."]], start(step_view).split_off(1)]
                    .concat();
            }
            true => "The run goes on from the current solution, made feasible.",
            false => "This kernel's result depends on its start, so α begins again at 0.",
        };
        return vec![styled![Plain "Changed ", Strong what, Plain "."], styled![Plain then]];
    }
    if step_view.prepared.plan.model() == ModelKind::Svm {
        let shown = styled![Plain "Labels are now shown as ", Strong encoding_name(encoding), Plain "."];
        return vec![shown, styled![Plain "The dual always uses ±1, so α, the margin and the curves are unchanged."]];
    }
    let formula = if encoding == Encoding::ZeroOne {
        "NLL = Σ −y·z + log(1 + exp(z))"
    } else {
        "NLL = Σ log(1 + exp(−y·z))"
    };
    let comparison = place.app.results.comparison.get().filter(|known| known.step_view.step == step_view.step);
    let both = comparison.map_or(styled![Dim "…"], |known| {
        let [zero_one, plus_minus] = [0, 1].map(|side| known.right[side].nll);
        let first = text::significant(zero_one, 8);
        let second = text::significant(plus_minus, 8);
        let apart = text::significant((zero_one - plus_minus).abs(), 2);
        styled![Dim "0/1: ", Strong first, Dim "  ±1: ", Strong second, Dim "  difference ", Strong apart, Plain ". ", Key "3", Plain " shows why."]
    });
    vec![styled![Plain "Labels are now ", Strong encoding_name(encoding), Plain ", w is kept: ", Accent formula], both]
}

fn edit(before: &Before, step_view: &StepView, figures: Option<&Figures>) -> Vec<StyledLine> {
    let old = &before.step_view.prepared.problem.train;
    let new = &step_view.prepared.problem.train;
    let named = |row: u32| old.index_of(row).map(|index| row_name(&before.step_view, index)).unwrap_or_default();
    let what = match before.edit {
        Edit::Remove { row } => [styled![Plain "Removed row "], named(row)].concat(),
        Edit::Flip { row } => [styled![Plain "Flipped the label of row "], named(row)].concat(),
        Edit::Move { row, .. } => [styled![Plain "Moved row "], named(row)].concat(),
        Edit::Add { positive, .. } => {
            styled![Plain format!("Added a row of class {}", step_view.prepared.problem.classes.name(positive))]
        }
    };
    let undo = styled![Plain " ", Key "u", Plain " undoes it."];
    let Some(figures) = figures.filter(|_| step_view.status.is_some()) else {
        return vec![
            [what, styled![Plain ". ", Key "f", Plain " finishes the fit and shows what changed."], undo].concat(),
        ];
    };
    let side_now = |index: usize| Some(figures.train.scores[new.index_of(old.rows[index])?] >= 0.0);
    let flipped =
        (0..old.len()).filter(|&index| side_now(index) == Some(before.figures.train.scores[index] < 0.0)).count();
    let moved = |name: &str, from: String, to: String| styled![Dim format!("{name} "), Plain format!("{from} → "), Strong to, Plain "   "];
    let was = &before.step_view.stats;
    let is = &step_view.stats;
    let mut changes = moved(
        if is.nll.is_some() { "NLL" } else { "dual" },
        figure(was.nll.unwrap_or(was.objective)),
        figure(is.nll.unwrap_or(is.objective)),
    );
    let margin = |figures: &Figures| figures.margins.as_ref()?.margin().map(figure);
    changes.extend(
        margin(&before.figures).zip(margin(figures)).map(|(from, to)| moved("margin", from, to)).unwrap_or_default(),
    );
    if is.nll.is_none() {
        changes.extend(moved("support", (was.free + was.bounded).to_string(), (is.free + is.bounded).to_string()));
    }
    let more = [
        moved("bias", figure(before.figures.model.bias()), figure(figures.model.bias())),
        moved(
            "accuracy",
            text::percent(before.figures.train.metrics.accuracy),
            text::percent(figures.train.metrics.accuracy),
        ),
    ];
    vec![
        [what, styled![Plain format!(": {} changed.", text::counted(flipped, "prediction"))], undo].concat(),
        changes,
        more.concat(),
    ]
}
