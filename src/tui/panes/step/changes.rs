//! A change of settings, or an edit, in words.

use super::moves::start;
use crate::analysis::Comparison;
use crate::data::{Class, Edit};
use crate::run::{Figures, Setup, StepView};
use crate::settings::{Encoding, ModelKind};
use crate::text::{self, figure};
use crate::tui::controller::Before;
use crate::tui::notation::{encoding_name, row_name};
use crate::tui::panes::Place;
use crate::tui::widgets::{StyledLine, styled};

pub fn settings(place: &Place, before: &Setup) -> Vec<StyledLine> {
    let step_view = place.step_view;
    let settings = step_view.prepared.settings();
    let changed: Vec<&str> = settings.differences(&before.settings).map(|spec| spec.name).collect();
    let describe = |name: &&str| {
        let [from, to] = [&before.settings, settings].map(|settings| settings.get(name).unwrap_or("default"));
        format!("{name} {from} → {to}")
    };
    let what = match changed[..] {
        ["encoding"] => return encoding(place),
        [] => "the rows".into(),
        _ => changed.iter().map(describe).collect::<Vec<_>>().join(", "),
    };
    let then = if step_view.step == 0 {
        start(step_view).pop().unwrap_or_default()
    } else if matches!(changed[..], ["threshold" | "reference"]) {
        styled![Plain "The fit itself is unchanged."]
    } else if step_view.pairs().is_some() {
        styled![Plain format!("{} of the pairs stand. The others are fitted from α = 0.", text::grouped(step_view.stats.pairs))]
    } else if changed.contains(&"optimizer") {
        styled![Plain "It goes on from here. ", Key "r", Plain " restarts, to show its own way."]
    } else if step_view.prepared.plan.kernel_spec.kernel.is_definite() {
        styled![Plain "The run goes on from the current solution, made feasible."]
    } else {
        styled![Plain "This kernel's result depends on its start, so α begins again at 0."]
    };
    vec![styled![Plain "Changed ", Strong what, Plain "."], then]
}

fn encoding(place: &Place) -> Vec<StyledLine> {
    let plan = &place.step_view.prepared.plan;
    let name = encoding_name(plan.encoding);
    if plan.class_count() > 2 {
        let shown = match plan.model() {
            ModelKind::Svm => styled![Plain "Only a pair has two labels. ", Key "V", Plain " opens one."],
            ModelKind::Logistic => {
                styled![Plain "Softmax has a 0/1 column for each class. ", Key "3", Plain " shows it become either formula."]
            }
        };
        return vec![styled![Plain "Two labels are now written ", Strong name, Plain ". The fit is unchanged."], shown];
    }
    if plan.model() == ModelKind::Svm {
        return vec![
            styled![Plain "Labels are now shown as ", Strong name, Plain "."],
            styled![Plain "The dual always uses ±1, so α, the margin and the curves are unchanged."],
        ];
    }
    let formula = match plan.encoding {
        Encoding::ZeroOne => "NLL = Σ −y·z + log(1 + exp(z))",
        Encoding::PlusMinus => "NLL = Σ log(1 + exp(−y·z))",
    };
    let known = place.app.results.get::<Comparison>().filter(|known| known.step_view.step == place.step_view.step);
    let both = known.map_or(styled![Dim "…"], |known| {
        let nll = |encoding| text::significant(known.right(encoding).nll, 8);
        styled![
            Dim "0/1: ", Strong nll(Encoding::ZeroOne),
            Dim "  ±1: ", Strong nll(Encoding::PlusMinus),
            Dim "  difference ", Strong text::significant(known.nll_difference(), 2),
            Plain ". ", Key "3", Plain " shows why.",
        ]
    });
    vec![styled![Plain "Labels are now ", Strong name, Plain ", w is kept: ", Accent formula], both]
}

pub fn edit(before: &Before, step_view: &StepView, figures: Option<&Figures>) -> Vec<StyledLine> {
    let old = &before.step_view.prepared.problem.train;
    let new = &step_view.prepared.problem.train;
    let named = |row: u32| {
        let name = old.index_of(row).map(|index| row_name(&before.step_view, index)).unwrap_or_default();
        [styled![Plain format!("{} ", old.dataset.row_noun())], name].concat()
    };
    let label_name = |label: u32| {
        new.dataset.labels.as_ref().and_then(|labels| labels.names.get(label as usize)).map_or("", String::as_str)
    };
    let what = match before.edit {
        Edit::Remove { row } => [styled![Plain "Removed "], named(row)].concat(),
        Edit::Flip { row } => [styled![Plain "Flipped the label of "], named(row)].concat(),
        Edit::Relabel { row, label } => {
            [styled![Plain "Made "], named(row), styled![Plain format!(" class {}", label_name(label))]].concat()
        }
        Edit::Place { label, .. } => styled![Plain format!("Added a row of class {}", label_name(label))],
        Edit::Move { row, .. } => [styled![Plain "Moved "], named(row)].concat(),
        Edit::Add { positive, .. } => {
            styled![Plain format!("Added a row of class {}", step_view.prepared.problem.classes.name(Class::of_side(positive)))]
        }
    };
    let undo = styled![Plain " ", Key "u", Plain " undoes it."];
    let Some(figures) = figures.filter(|_| step_view.status.is_some()) else {
        return vec![
            [what, styled![Plain ". ", Key "f", Plain " finishes the fit and shows what changed."], undo].concat(),
        ];
    };
    let called_now = |index: usize| Some(figures.train.scores.predicted(new.index_of(old.rows[index])?));
    let flipped = (0..old.len())
        .filter(|&index| called_now(index).is_some_and(|now| now != before.figures.train.scores.predicted(index)))
        .count();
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
        if step_view.has_many_classes() {
            StyledLine::new()
        } else {
            moved("bias", figure(before.figures.model.bias()), figure(figures.model.bias()))
        },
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
