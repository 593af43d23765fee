//! Side jobs: whatever a pane needs that takes a pass over the rows. The drawing thread computes none of it.
//!
//! After every message, [`wanted`] compares what the visible panes need with what has been worked out. Each kind of
//! result has at most one job in flight, and the next is always for the newest state. A job that no pane
//! asks for any more is called off.

mod load;
mod slot;
mod tuning;

use std::sync::Arc;

pub use load::{Attempt, expand_home, expand_star, list_folder};
use slot::{Asking, Slot, hash};
pub use tuning::Tuning;

use super::controller::Motion;
use super::message::Effect;
use super::state::{App, Pane};
use crate::analysis::{
    self, ColumnSummary, Comparison, Detail, Explanation, GridAxis, Judged, Picture, PictureKind, Ranking,
};
use crate::numeric::Threads;
use crate::run::{Figures, Prepared, StepView};
use crate::settings::{SPECS, Setting, Spec};

#[derive(Default)]
pub struct Results {
    /// By side: the front run, then the one beside it.
    pub figures: [Slot<(Arc<StepView>, Arc<Figures>)>; 2],
    pub pictures: [Slot<Picture>; 2],
    pub ranking: Slot<Ranking>,
    pub detail: Slot<Detail>,
    pub comparison: Slot<Comparison>,
    pub explanation: Slot<Explanation>,
    pub columns: Slot<Vec<ColumnSummary>>,
    /// The training rows and any test rows, at the step on screen.
    pub judged: Slot<(Judged, Option<Judged>)>,
    pub folds: Slot<crate::error::Result<Judged>>,
    pub tuning: Tuning,
}

impl Results {
    pub fn is_busy(&self) -> bool {
        self.pictures.iter().any(Slot::is_busy)
            || self.ranking.is_busy()
            || self.detail.is_busy()
            || self.comparison.is_busy()
            || self.explanation.is_busy()
    }

    fn call_off_unwanted(&mut self) {
        // Taken apart, so that the compiler names any slot that is left out.
        let Self { figures, pictures, ranking, detail, comparison, explanation, columns, judged, folds, tuning } = self;
        let single = [
            &mut ranking.job,
            &mut detail.job,
            &mut comparison.job,
            &mut explanation.job,
            &mut columns.job,
            &mut judged.job,
            &mut folds.job,
        ];
        let jobs = (single.into_iter())
            .chain(figures.iter_mut().map(|slot| &mut slot.job))
            .chain(pictures.iter_mut().map(|slot| &mut slot.job))
            .chain(tuning.cells.iter_mut().map(|slot| &mut slot.job));
        for job in jobs {
            job.take_if(|job| !std::mem::take(&mut job.is_wanted));
        }
    }
}

/// The jobs to start now.
pub fn wanted(app: &mut App) -> Vec<Effect> {
    let Some(snapshot) = app.snapshot.clone() else { return Vec::new() };
    let panes: Vec<Pane> = app.layout().panes.iter().map(|(pane, _)| *pane).collect();
    let sides = [Some(&snapshot.front), snapshot.beside.as_ref()];
    let figures = [0, 1].map(|side| app.figures(side).cloned());
    let kind = app.picture_kind();
    let selected = app.selected_index();
    let order = app.rows.order.clone();
    let front = &snapshot.front.step_view;
    let is_moving = snapshot.motion != Motion::Paused;
    let subject =
        hash((Arc::as_ptr(&front.prepared.problem.train.dataset.provenance), front.prepared.plan.model().name()));
    let hurried = (snapshot.motion == Motion::Full).then_some(app.now);
    let mut asking = Asking { results: &mut app.results, effects: Vec::new(), subject, setup: 0, hurried };

    for (side, shown) in sides.into_iter().enumerate().filter_map(|(side, shown)| Some((side, shown?))) {
        let step_view = shown.step_view.clone();
        let known = figures[side].clone();
        asking.setup = hash(Arc::as_ptr(&step_view.prepared));
        let shows_picture = panes.contains(&Pane::Boundary(side));
        // On a large problem every row's score costs as much as many steps, so it waits for a pause.
        let is_needed = !is_moving
            || step_view.weights().is_some()
            || shows_picture && kind == PictureKind::Histogram && snapshot.motion.is_running();
        if shown.figures.is_none() && is_needed {
            let (step_view, threads) =
                (step_view.clone(), Threads::new(if is_moving { 1 } else { step_view.prepared.plan.threads }));
            asking.want(
                move |all| &mut all.figures[side],
                snapshot.number,
                move || Some((step_view.clone(), Arc::new(step_view.examine(&threads)))),
            );
        }
        if shows_picture {
            let earlier = asking.results.pictures[side].get().cloned();
            let known = known.map(|figures| (step_view.clone(), figures));
            let scored = known.or_else(|| {
                asking.results.figures[side].get().filter(|_| kind == PictureKind::Histogram).map(|old| (**old).clone())
            });
            let key = (snapshot.number, scored.as_ref().map(|scored| scored.0.step), kind);
            let (step_view, known) =
                scored.map_or((step_view, None), |(step_view, figures)| (step_view, Some(figures)));
            asking.want(
                move |all| &mut all.pictures[side],
                key,
                move || Some(Picture::new(step_view, known, kind, earlier.as_deref())),
            );
        }
    }
    asking.setup = hash(Arc::as_ptr(&front.prepared));
    let known = &figures[0];
    let key = (snapshot.number, figures[0].is_some());
    let shows = |wanted: &[Pane]| wanted.iter().any(|pane| panes.contains(pane));
    if shows(&[Pane::Rows, Pane::Detail, Pane::Bars, Pane::Sample]) {
        let step_view = front.clone();
        let known = known.clone();
        asking.want(|all| &mut all.ranking, (key, order.clone()), move || Some(Ranking::new(step_view, known, order)));
    }
    if let (true, Some(known), Some(index)) = (shows(&[Pane::Detail]), known.clone(), selected) {
        let step_view = front.clone();
        asking.want(|all| &mut all.detail, (key, index), move || Some(Detail::new(step_view, known, index)));
    }
    if front.weights().is_some()
        && (shows(&[Pane::Encoding(0), Pane::Encoding(1), Pane::Checks]) || front.setup_before.is_some())
    {
        let step_view = front.clone();
        asking.want(|all| &mut all.comparison, snapshot.number, move || Comparison::new(step_view));
    }
    if shows(&[Pane::Bars, Pane::Positions, Pane::Matrix, Pane::Sample]) {
        let step_view = front.clone();
        let known = known.clone();
        asking.want(
            |all| &mut all.explanation,
            (key, selected),
            move || Some(Explanation::new(step_view, known, selected.unwrap_or(0))),
        );
    }
    if shows(&[Pane::Columns]) {
        let problem = front.prepared.problem.clone();
        asking.want(
            |all| &mut all.columns,
            (Arc::as_ptr(&problem), problem.train.len()),
            move || Some(analysis::summarise_columns(&problem)),
        );
    }
    let evaluates = shows(&[Pane::Confusion, Pane::Listed, Pane::Roc, Pane::PrecisionRecall]);
    if let (true, Some(known)) = (evaluates, known.clone()) {
        let problem = front.prepared.problem.clone();
        asking.want(
            |all| &mut all.judged,
            key,
            move || {
                let test = known.test.as_ref().map(|test| Judged::new("held out", &problem, true, &test.scores));
                Some((Judged::new("training", &problem, false, &known.train.scores), test))
            },
        );
    }
    // The fits below do not depend on the step, and their subjects hold the settings that matter to them.
    asking.setup = 0;
    if evaluates && front.prepared.problem.test.is_none() {
        let prepared = front.prepared.clone();
        asking.subject = setup_hash(subject, &prepared, &[]);
        asking.want(|all| &mut all.folds, (), move || Some(Judged::by_folds(&prepared)));
    }
    if shows(&[Pane::Grid, Pane::Cell]) {
        asking.want_grid(subject, &front.prepared);
    }
    asking.results.call_off_unwanted();
    asking.effects
}

/// Stands for the data and everything set that bears on a finished fit, but for the settings in `varied`.
fn setup_hash(subject: u64, prepared: &Prepared, varied: &[&str]) -> u64 {
    let idle = [Setting::Encoding, Setting::Threads, Setting::CacheMb];
    let bears = |spec: &&Spec| !idle.contains(&spec.id) && !varied.contains(&spec.name);
    let values: Vec<_> = SPECS.iter().filter(bears).map(|spec| prepared.settings().text(spec.id)).collect();
    hash((subject, values, format!("{:?}", prepared.setup.edits)))
}

impl Asking<'_> {
    /// Keeps as many of the grid's cells in flight as may run at once.
    fn want_grid(&mut self, subject: u64, prepared: &Arc<Prepared>) {
        let tuning = &mut self.results.tuning;
        let choices = GridAxis::choices(prepared);
        if tuning.log.is_some() {
            return;
        }
        let axes = tuning
            .axes
            .clone()
            .filter(|axes| axes.iter().all(|axis| choices.contains(&axis.name)))
            .unwrap_or_else(|| GridAxis::usual(prepared));
        self.subject = hash((setup_hash(subject, prepared, &[axes[0].name, axes[1].name]), &axes));
        if tuning.cells.is_empty() || tuning.cells.iter().any(|slot| ![0, self.subject].contains(&slot.subject)) {
            tuning.show(axes);
        }
        let columns = tuning.size()[0];
        let mut next: Vec<_> = (tuning.coarse_first().into_iter())
            .map(|place| (place[1] * columns + place[0], tuning.point(place)))
            .filter(|(cell, _)| tuning.cells[*cell].get().is_none())
            .collect();
        next.sort_by_key(|(cell, _)| !tuning.cells[*cell].is_busy());
        next.truncate(prepared.fits_at_once());
        for (cell, point) in next {
            let prepared = prepared.clone();
            self.want(move |all| &mut all.tuning.cells[cell], (), move || Some(analysis::try_cell(&prepared, point)));
        }
    }
}
