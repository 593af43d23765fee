//! The Step pane: what just happened, with its real numbers. The first two lines must tell the story alone.

mod changes;
mod moves;

use super::{Pane, Place, encoding};
use crate::settings::ModelKind;
use crate::solver::{Status, Step};
use crate::text;
use crate::tui::jobs::Need;
use crate::tui::state::{App, View};
use crate::tui::widgets::{Painter, StyledLine, styled};

#[derive(Hash)]
pub struct LastStep;

impl Pane for LastStep {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let Place { app, step_view, .. } = *place;
        let before_edit = app.snapshot.as_ref().and_then(|snapshot| snapshot.before.as_deref());
        let before_edit = before_edit.filter(|before| step_view.step >= before.step_view.step);
        // In the Train view, the steps of the refit are told as usual.
        if let Some(before) = before_edit
            && (step_view.status.is_some() || step_view.step == before.step_view.step || app.view != View::Train)
        {
            let paragraphs = changes::edit(before, step_view, app.figures(0).map(|known| &**known));
            return place.prose(painter, "What the edit changed", &StyledLine::new(), &paragraphs);
        }
        let is_brief = place.area.height <= 4;
        let mut paragraphs = match (&step_view.setup_before, &step_view.last) {
            (Some(setup), _) => changes::settings(place, setup),
            (None, Some(Step::Descent(step))) => moves::descent(step_view, step),
            (None, Some(Step::Pair(step))) => moves::pair(step_view, step, is_brief),
            (None, Some(Step::Sweep(step))) => moves::sweep(step),
            (None, Some(Step::Leap(step))) => moves::leap(step),
            (None, Some(Step::ClassPair(step))) => moves::class_pair(step_view, step),
            (None, None) => moves::start(step_view),
        };
        if step_view.status == Some(Status::Converged) && !is_brief && before_edit.is_none() {
            let plan = &step_view.prepared.plan;
            let rule = match plan.model() {
                ModelKind::Svm if plan.is_one_against_one() => "no SVM breaks the KKT conditions by more than",
                ModelKind::Svm => "no pair breaks the KKT conditions by more than",
                ModelKind::Logistic if plan.l1() > 0.0 => "the scaled least subgradient has fallen by a factor of",
                ModelKind::Logistic => "the scaled gradient has fallen by a factor of",
            };
            paragraphs.push(styled![Good "Converged: ", Plain format!("{rule} {}.", text::short(plan.tol))]);
        }
        if step_view.status == Some(Status::Separable) && step_view.can_step_on && step_view.setup_before.is_none() {
            let norm = text::figure(step_view.stats.weight_norm.unwrap_or_default());
            let onward = styled![Plain "|w| is ", Strong norm, Plain ", and ", Key "n", Plain " steps on: it grows for ever as the NLL sinks towards 0."];
            paragraphs.drain(..usize::from(is_brief));
            paragraphs.push(onward);
        }
        place.prose(painter, &format!("Step {}", step_view.step), &StyledLine::new(), &paragraphs);
    }

    /// A switch of encoding is told with both NLLs.
    fn needs(&self, app: &App) -> Vec<Need> {
        let follows_a_change = app.step_view().is_some_and(|step_view| step_view.setup_before.is_some());
        if follows_a_change { encoding::need_comparison(app) } else { Vec::new() }
    }

    fn topics(&self, app: &App) -> Vec<&'static str> {
        let Some(step_view) = app.step_view() else { return Vec::new() };
        let of_step = match step_view.last {
            Some(Step::Pair(_)) => &["pair", "clipping"][..],
            Some(Step::Leap(_)) => &["leap"],
            Some(Step::ClassPair(_)) => &["pairs"],
            Some(Step::Descent(_)) if step_view.prepared.plan.l1() > 0.0 => &["subgradient"],
            Some(Step::Descent(_) | Step::Sweep(_)) | None => &[],
        };
        let of_status = step_view.status.filter(|status| matches!(status, Status::Converged | Status::Separable));
        of_step.iter().copied().chain(of_status.map(Status::name)).collect()
    }

    fn takes_focus(&self) -> bool {
        false
    }
}
