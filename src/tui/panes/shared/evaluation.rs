//! The Evaluate view's sets of scores, and its threshold.

use crate::analysis::Judged;
use crate::error::Result;
use crate::tui::jobs::{Need, subject_of_fit};
use crate::tui::message::{DONE, Reply};
use crate::tui::state::{App, PaneState};
use crate::tui::widgets::TextRole;

/// The colours of the two sets.
pub const ROLES: [TextRole; 2] = [TextRole::Accent, TextRole::Second];

/// The score from which a row is called positive.
#[derive(Default, Clone)]
struct Threshold(f64);

impl PaneState for Threshold {}

struct AtThisStep {
    train: Judged,
    test: Option<Judged>,
}

pub fn needs(app: &App) -> Vec<Need> {
    let Some(prepared) = app.prepared() else { return Vec::new() };
    let mut needs = Vec::new();
    if let Some(figures) = app.figures(0).cloned() {
        let problem = prepared.problem.clone();
        let judge = move || {
            let test = figures.test.as_ref().map(|test| Judged::new("held out", &problem, true, &test.scores));
            Some(AtThisStep { train: Judged::new("training", &problem, false, &figures.train.scores), test })
        };
        needs.push(Need::of_step(prepared, app.step_key(), judge).unawaited());
    }
    if prepared.problem.test.is_none() {
        let prepared = prepared.clone();
        needs.push(Need::of_fits(subject_of_fit(&prepared, &[], ()), move || Judged::by_folds(&prepared)));
    }
    needs
}

pub fn folds(app: &App) -> Option<&Result<Judged>> {
    Some(app.results.get::<Result<Judged>>()?)
}

/// The training rows' scores, and then the honest ones: of held-out rows, or else of folds.
pub fn sets(app: &App) -> [Option<&Judged>; 2] {
    let Some(known) = app.results.get::<AtThisStep>() else { return [None; 2] };
    [Some(&known.train), known.test.as_ref().or_else(|| folds(app)?.as_ref().ok())]
}

pub fn threshold(app: &App) -> f64 {
    app.kept.copy::<Threshold>().0
}

pub fn move_threshold(app: &mut App, by: i8) -> Reply {
    // Logistic scores spread wider than an SVM's, so their steps are longer.
    let steps_per_unit = if app.step_view().is_some_and(|step_view| step_view.duals().is_some()) { 10.0 } else { 4.0 };
    let steps = (threshold(app) * steps_per_unit).round() + f64::from(by);
    app.kept.set(Threshold(steps / steps_per_unit));
    DONE
}
