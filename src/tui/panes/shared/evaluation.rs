//! The Evaluate view's sets of scores, and its threshold.

use crate::analysis::{Judged, Outcome};
use crate::data::Class;
use crate::error::{Error, Result};
use crate::run::Prepared;
use crate::settings::{Policy, Setting};
use crate::tui::jobs::{Need, subject_of_fit};
use crate::tui::message::{DONE, Reply};
use crate::tui::requests::settings::assign;
use crate::tui::state::{App, PaneState};
use crate::tui::widgets::TextRole;

/// The colours of the two sets.
pub const ROLES: [TextRole; 2] = [TextRole::Accent, TextRole::Second];

/// Whether the user has asked how true the probabilities are.
#[derive(Default, Clone)]
pub struct ShowsReliability(pub bool);

impl PaneState for ShowsReliability {}

/// Among many classes, the cell that the user has picked, and whether they have asked for the training rows.
#[derive(Default, Clone)]
pub struct AmongMany {
    pub cell: Option<Outcome>,
    pub shows_training: bool,
}

impl PaneState for AmongMany {}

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
        needs.push(Need::of_fits(subject_of_fit(&prepared, &[Setting::Threshold.name()], ()), move || {
            Judged::by_folds(&prepared)
        }));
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

/// The one set that many classes' matrix is of, with its number: the honest one, once it is known.
pub fn shown_set(app: &App) -> Option<(usize, &Judged)> {
    let [training, honest] = sets(app);
    honest.filter(|_| !app.kept.copy::<AmongMany>().shows_training).map(|set| (1, set)).or(training.map(|set| (0, set)))
}

/// Its selected cell. Until the user picks one, that of the two classes that are confused most.
pub fn shown_cell(app: &App) -> Outcome {
    let count = app.prepared().map_or(0, |prepared| prepared.problem.classes.len());
    let picked = app.kept.copy::<AmongMany>().cell.filter(|cell| cell.actual.max(cell.predicted).index() < count);
    let most_confused = || Some(shown_set(app)?.1.most_confused()?.0);
    picked.or_else(most_confused).unwrap_or(Outcome { actual: Class::at(0), predicted: Class::at(0) })
}

/// The class that figures and curves take as the positive one.
pub fn positive(app: &App) -> Class {
    if app.has_many_classes() { shown_cell(app).actual } else { Class::POSITIVE }
}

/// The model's own, or the one just asked for.
pub fn threshold(app: &App) -> f64 {
    let asked = app.pending.iter().rfind(|assignment| assignment.0 == Setting::Threshold.name());
    if let Some(Policy::Score(score)) = asked.and_then(|assignment| assignment.1.as_ref()?.parse().ok()) {
        return score;
    }
    let decided = app.prepared().filter(|prepared| prepared.is_decided()).map(Prepared::decided);
    let in_force = || app.prepared()?.settings().params().threshold?.threshold_by(None);
    decided.and_then(|decided| *decided.threshold.as_ref().ok()?).or_else(in_force).unwrap_or(0.0)
}

pub fn shows_reliability(app: &App) -> bool {
    app.kept.copy::<ShowsReliability>().0
}

/// Many classes have no threshold, and the same keys go through the classes.
pub fn move_threshold(app: &mut App, by: i8) -> Reply {
    if app.has_many_classes() {
        return move_cell(app, by.into(), 0);
    }
    if app.open_pair().is_some() {
        return Err(Error::usage(
            "each pair of many classes votes at 0. To set a threshold, choose two classes with P.",
        ));
    }
    // Logistic scores spread wider than an SVM's, so their steps are longer.
    let steps_per_unit = if app.is_svm() { 10.0 } else { 4.0 };
    // From between two steps, the first move is to the nearer one on its way.
    let now = threshold(app) * steps_per_unit + 1e-6 * f64::from(by);
    let steps = if by > 0 { now.ceil() } else { now.floor() };
    let policy = (steps != 0.0).then(|| Policy::Score(steps / steps_per_unit).to_string());
    assign(app, vec![(Setting::Threshold.name(), policy)])
}

pub fn move_cell(app: &mut App, down: isize, across: isize) -> Reply {
    let last = app.prepared().map_or(0, |prepared| prepared.problem.classes.len() - 1);
    let moved = |class: Class, by| Class::at(class.index().saturating_add_signed(by).min(last));
    let Outcome { actual, predicted } = shown_cell(app);
    let cell = Outcome { actual: moved(actual, down), predicted: moved(predicted, across) };
    app.kept.change(|chosen: &mut AmongMany| chosen.cell = Some(cell));
    DONE
}
