//! Side jobs: whatever a pane needs that takes a pass over the rows. The drawing thread computes none of it.
//!
//! After every message, [`wanted`] compares what the visible panes need with what has been worked out. Each kind of
//! result has at most one job in flight, and the next is always for the newest state.

mod columns;
mod detail;
mod evaluation;
mod formula;
mod load;
mod picture;
mod rows;
mod slot;
mod tuning;
mod weights;

use std::sync::Arc;

pub use columns::ColumnSummary;
pub use detail::Detail;
pub use evaluation::{Judged, OUTCOMES};
pub use formula::Comparison;
pub use load::{Attempt, expand_home, expand_star, list_folder};
pub use picture::{Picture, PictureKind};
pub use rows::{Field, Order, Ranking};
use slot::{Asking, Slot, hash};
pub use tuning::{GridAxis, Tuning};
pub use weights::Explanation;

use super::bench::Motion;
use super::message::Effect;
use super::state::{App, Pane};
use crate::numeric::Threads;
use crate::run::{Figures, Moment, Stage};
use crate::settings::{SPECS, Spec};

#[derive(Default)]
pub struct Results {
    /// By side: the front run, then the one beside it.
    pub figures: [Slot<(Arc<Moment>, Arc<Figures>)>; 2],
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
}

/// The jobs to start now.
pub fn wanted(app: &mut App) -> Vec<Effect> {
    let Some(snapshot) = app.snapshot.clone() else { return Vec::new() };
    let panes: Vec<Pane> = app.layout().panes.iter().map(|(pane, _)| *pane).collect();
    let sides = [Some(&snapshot.front), snapshot.beside.as_ref()];
    let figures = [0, 1].map(|side| app.figures(side).cloned());
    let (kind, selected, order) = (app.picture_kind(), app.selected_index(), app.rows.order.clone());
    let (front, is_moving) = (&snapshot.front.moment, snapshot.motion != Motion::Paused);
    let subject = hash((Arc::as_ptr(&front.stage.problem.train.dataset.reading), front.stage.plan.model.name()));
    let hurried = (snapshot.motion == Motion::Full).then_some(app.now);
    let mut asking = Asking { results: &mut app.results, effects: Vec::new(), subject, hurried };

    for (side, shown) in sides.into_iter().enumerate().filter_map(|(side, shown)| Some((side, shown?))) {
        let (moment, known) = (shown.moment.clone(), figures[side].clone());
        let shows_picture = panes.contains(&Pane::Boundary(side));
        // On a large problem every row's score costs as much as many steps, so it waits for a pause.
        let is_needed = !is_moving
            || moment.weights().is_some()
            || shows_picture && kind == PictureKind::Histogram && snapshot.motion.is_running();
        if shown.figures.is_none() && is_needed {
            let (moment, threads) =
                (moment.clone(), Threads::new(if is_moving { 1 } else { moment.stage.plan.threads }));
            asking.want(
                move |all| &mut all.figures[side],
                snapshot.number,
                move |_| Some((moment.clone(), Arc::new(moment.examine(&threads)))),
            );
        }
        if shows_picture {
            let earlier = asking.results.pictures[side].get().cloned();
            let known = known.map(|figures| (moment.clone(), figures));
            let scored = known.or_else(|| {
                asking.results.figures[side].get().filter(|_| kind == PictureKind::Histogram).map(|old| (**old).clone())
            });
            let key = (snapshot.number, scored.as_ref().map(|scored| scored.0.step), kind);
            let (moment, known) = scored.map_or((moment, None), |(moment, figures)| (moment, Some(figures)));
            asking.want(
                move |all| &mut all.pictures[side],
                key,
                move |cancelled| Some(Picture::new(moment, known, kind, earlier.as_deref(), cancelled)),
            );
        }
    }
    let (known, key) = (&figures[0], (snapshot.number, figures[0].is_some()));
    let shows = |wanted: &[Pane]| wanted.iter().any(|pane| panes.contains(pane));
    if shows(&[Pane::Rows, Pane::Detail, Pane::Bars, Pane::Sample]) {
        let (moment, known) = (front.clone(), known.clone());
        asking.want(|all| &mut all.ranking, (key, order.clone()), move |_| Some(Ranking::new(moment, known, order)));
    }
    if let (true, Some(known), Some(index)) = (shows(&[Pane::Detail]), known.clone(), selected) {
        let moment = front.clone();
        asking.want(|all| &mut all.detail, (key, index), move |_| Some(Detail::new(moment, known, index)));
    }
    if front.weights().is_some()
        && (shows(&[Pane::Encoding(0), Pane::Encoding(1), Pane::Checks]) || front.setup_before.is_some())
    {
        let moment = front.clone();
        asking.want(|all| &mut all.comparison, snapshot.number, move |_| Comparison::new(moment));
    }
    if shows(&[Pane::Bars, Pane::Positions, Pane::Matrix, Pane::Sample]) {
        let (moment, known) = (front.clone(), known.clone());
        asking.want(
            |all| &mut all.explanation,
            (key, selected),
            move |_| Some(Explanation::new(moment, known, selected.unwrap_or(0))),
        );
    }
    if shows(&[Pane::Columns]) {
        let problem = front.stage.problem.clone();
        asking.want(
            |all| &mut all.columns,
            (Arc::as_ptr(&problem), problem.train.len()),
            move |_| Some(columns::summarise(&problem)),
        );
    }
    if let (true, Some(known)) =
        (shows(&[Pane::Confusion, Pane::Listed, Pane::Roc, Pane::PrecisionRecall]), known.clone())
    {
        let (stage, problem) = (front.stage.clone(), front.stage.problem.clone());
        asking.want(
            |all| &mut all.judged,
            key,
            move |_| {
                let test = known.test.as_ref().map(|test| Judged::new("held out", &problem, true, &test.scores));
                Some((Judged::new("training", &problem, false, &known.train.scores), test))
            },
        );
        if stage.problem.test.is_none() {
            asking.subject = setup_hash(subject, &stage, &[]);
            asking.want(|all| &mut all.folds, (), move |cancelled| Some(Judged::by_folds(&stage, cancelled)));
        }
    }
    if shows(&[Pane::Grid, Pane::Cell]) {
        asking.want_grid(subject, &front.stage);
    }
    asking.effects
}

/// Stands for the data and everything set that bears on a finished fit, but for the settings in `varied`.
fn setup_hash(subject: u64, stage: &Stage, varied: &[&str]) -> u64 {
    let bears =
        |spec: &&Spec| !["encoding", "threads", "cache-mb"].contains(&spec.name) && !varied.contains(&spec.name);
    let values: Vec<_> = SPECS.iter().filter(bears).map(|spec| stage.settings().get(spec.name)).collect();
    hash((subject, values, format!("{:?}", stage.setup.edits)))
}

impl Asking<'_> {
    /// Keeps as many of the grid's cells in flight as there are threads.
    fn want_grid(&mut self, subject: u64, stage: &Arc<Stage>) {
        let (tuning, choices) = (&mut self.results.tuning, GridAxis::choices(stage));
        if tuning.log.is_some() {
            return;
        }
        let axes = tuning
            .axes
            .clone()
            .filter(|axes| axes.iter().all(|axis| choices.contains(&axis.name)))
            .unwrap_or_else(|| GridAxis::usual(stage));
        self.subject = hash((setup_hash(subject, stage, &[axes[0].name, axes[1].name]), &axes));
        if tuning.cells.is_empty() || tuning.cells.iter().any(|slot| ![0, self.subject].contains(&slot.subject)) {
            tuning.show(axes);
        }
        let (columns, in_flight) = (tuning.size()[0], tuning.cells.iter().filter(|slot| slot.is_busy()).count());
        let waiting =
            tuning.coarse_first().into_iter().map(|place| (place[1] * columns + place[0], tuning.point(place)));
        let next: Vec<_> = waiting
            .filter(|(cell, _)| tuning.cells[*cell].subject == 0)
            .take(stage.plan.threads.saturating_sub(in_flight))
            .collect();
        for (cell, point) in next {
            let stage = stage.clone();
            self.want(
                move |all| &mut all.tuning.cells[cell],
                (),
                move |cancelled| Some(tuning::try_cell(&stage, point, cancelled)),
            );
        }
    }
}
