//! Everything that the screen shows, as plain data.

mod dialog;
mod layout;
mod pane;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use dialog::{Choice, Dialog, Picker, Prompt, Purpose};
pub use layout::{Layout, inside, window};
pub use pane::{Curve, Pane, View};

use super::controller::{Assignment, Motion, Shown, Snapshot};
use super::jobs::{Attempt, Results};
use super::notice::Notice;
use super::preferences::Preferences;
use super::widgets::Theme;
use crate::analysis::{Judged, OUTCOMES, Order, PictureKind};
use crate::formats::Progress;
use crate::run::diagnosis::Finding;
use crate::run::{AUTOSAVE, Figures, Prepared, Saved, StepView};
use crate::settings::{Group, Spec};
use crate::system::cancel::Cancel;

pub struct App {
    pub size: (u16, u16),
    /// When the last message came.
    pub now: Instant,
    pub detected: Theme,
    pub preferences: Preferences,

    pub snapshot: Option<Arc<Snapshot>>,
    pub results: Results,
    /// How many commands have gone to the controller.
    pub sent: u64,
    /// Whether the run should be going, and the settings asked for, until the controller has caught up.
    pub expects_running: Option<bool>,
    pub pending: Vec<Assignment>,
    pub loading: Option<Loading>,
    pub loads: u64,
    /// With no data open, the attempt that failed. `:set` tries it again.
    pub failed: Option<Attempt>,

    pub view: View,
    pub focus: Pane,
    pub zoomed: bool,
    pub boundary_first: bool,
    pub picture: Option<PictureKind>,
    /// The boundary's cursor in the unit square, and the row that it has picked up.
    pub cursor: Option<[f64; 2]>,
    pub carried: Option<u32>,
    pub rows: Rows,
    /// The score from which the Evaluate view calls a row positive.
    pub threshold: f64,
    /// The selected line, or the first one shown, of each pane that has lines.
    pub lines: Vec<(Pane, usize)>,

    pub dialog: Option<Dialog>,
    pub notice: Option<Notice>,
    pub command_history: Vec<String>,
    /// How many files are being written.
    pub writes: usize,
    /// Where automatic saves go.
    pub save_folder: Option<PathBuf>,
    /// When the last automatic save was made, and of which snapshot.
    pub last_save: (Instant, u64),
}

/// A load in flight. Dropping it calls it off.
pub struct Loading {
    pub name: String,
    pub progress: Progress,
    pub cancel: Cancel,
    /// Bytes read and in all, as of the last message.
    pub bytes: (u64, u64),
}

impl Drop for Loading {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

#[derive(Default)]
pub struct Rows {
    pub order: Order,
    /// A row of the dataset. Until the user picks one, the first listed is selected.
    pub selected: Option<u32>,
    /// The place at which it was last listed, for when it is removed.
    pub place: usize,
    pub shows_detail: bool,
    /// The row whose α the controller has been asked to follow.
    pub watched: Option<u32>,
}

impl App {
    pub fn new(
        size: (u16, u16),
        detected: Theme,
        preferences: Preferences,
        save_folder: Option<PathBuf>,
        now: Instant,
    ) -> Self {
        Self {
            size,
            now,
            detected,
            preferences,
            snapshot: None,
            results: Results::default(),
            sent: 0,
            expects_running: None,
            pending: Vec::new(),
            loading: None,
            loads: 0,
            failed: None,
            view: View::Train,
            focus: Pane::Settings,
            zoomed: false,
            boundary_first: false,
            picture: None,
            cursor: None,
            carried: None,
            rows: Rows::default(),
            threshold: 0.0,
            lines: Vec::new(),
            dialog: None,
            notice: None,
            command_history: Vec::new(),
            writes: 0,
            save_folder,
            last_save: (now, 0),
        }
    }

    pub fn theme(&self) -> Theme {
        self.preferences.theme(self.detected)
    }

    /// Side 0 is the run in front, and side 1 the one beside it.
    pub fn shown(&self, side: usize) -> Option<&Shown> {
        let snapshot = self.snapshot.as_ref()?;
        if side == 0 { Some(&snapshot.front) } else { snapshot.beside.as_ref() }
    }

    pub fn step_view(&self) -> Option<&Arc<StepView>> {
        Some(&self.shown(0)?.step_view)
    }

    pub fn prepared(&self) -> Option<&Arc<Prepared>> {
        Some(&self.step_view()?.prepared)
    }

    /// The figures of the step on screen, and never of another.
    pub fn figures(&self, side: usize) -> Option<&Arc<Figures>> {
        let shown = self.shown(side)?;
        let is_this_step = |step_view: &StepView| {
            Arc::ptr_eq(&step_view.prepared, &shown.step_view.prepared)
                && (step_view.step, step_view.status) == (shown.step_view.step, shown.step_view.status)
        };
        shown
            .figures
            .as_ref()
            .or_else(|| self.results.figures[side].get().filter(|known| is_this_step(&known.0)).map(|known| &known.1))
    }

    pub fn findings(&self) -> &[Finding] {
        self.figures(0)
            .map(|figures| &figures.findings[..])
            .or(self.prepared().map(|prepared| prepared.findings()))
            .unwrap_or_default()
    }

    /// The finding to put before the user: a warning, or else a note with something to try.
    pub fn headline(&self) -> Option<&Finding> {
        let all = self.findings();
        all.iter().find(|finding| finding.is_warning).or(all.iter().find(|finding| !finding.remedy.is_empty()))
    }

    pub fn is_running(&self) -> bool {
        self.expects_running.or(self.snapshot.as_ref().map(|snapshot| snapshot.motion.is_running())).unwrap_or(false)
    }

    pub fn is_waiting_for_bench(&self) -> bool {
        self.snapshot.as_ref().map_or(0, |snapshot| snapshot.taken) < self.sent
    }

    /// Whether more of the same change is about to arrive.
    pub fn is_settling(&self) -> bool {
        !self.is_running() && (self.is_waiting_for_bench() || self.results.is_busy())
    }

    pub fn has_unsaved_work(&self) -> bool {
        self.snapshot.as_ref().is_some_and(|snapshot| snapshot.number != self.last_save.1 && snapshot.front.head > 0)
    }

    /// When time alone next changes anything. An idle workbench has no such time.
    pub fn next_tick(&self) -> Option<Instant> {
        let is_moving = self.snapshot.as_ref().is_some_and(|snapshot| snapshot.motion != Motion::Paused);
        let autosave = (self.has_unsaved_work() && !is_moving).then(|| self.last_save.0 + AUTOSAVE);
        self.loading.as_ref().map(|_| self.now + Duration::from_millis(100)).or(autosave)
    }

    /// The automatic save of the data that is open.
    pub fn save_path(&self) -> Option<PathBuf> {
        Some(self.save_folder.as_ref()?.join(&self.snapshot.as_ref()?.save_name))
    }

    pub fn saved(&self) -> Option<Saved> {
        let mut saved = Saved::clone(&self.snapshot.as_ref()?.saved);
        saved.content.view = self.view as u8;
        Some(saved)
    }

    /// The training rows' scores, and then the honest ones: of held-out rows, or else of folds.
    pub fn judged(&self) -> [Option<&Judged>; 2] {
        let Some((train, test)) = self.results.judged.get().map(|judged| &**judged) else { return [None; 2] };
        [Some(train), test.as_ref().or_else(|| self.results.folds.get()?.as_ref().as_ref().ok())]
    }

    /// The earlier runs to draw behind one.
    pub fn overlays_of<'a>(&'a self, shown: &'a Shown) -> impl Iterator<Item = &'a crate::run::Overlay> {
        self.snapshot
            .iter()
            .flat_map(|snapshot| &snapshot.overlays)
            .filter(|overlay| overlay.model == shown.step_view.prepared.plan.model())
    }

    pub fn picture_kind(&self) -> PictureKind {
        let Some(problem) = self.prepared().map(|prepared| &prepared.problem) else { return PictureKind::Histogram };
        let choices = PictureKind::choices(problem);
        let fits = |kind: &PictureKind| match *kind {
            PictureKind::Plane(crate::plot::Axes::Columns(across, up)) => {
                across.max(up) < problem.preparation.width() && across != up
            }
            kind @ (PictureKind::Plane(_) | PictureKind::Histogram) => choices.contains(&kind),
        };
        self.picture.filter(fits).unwrap_or(choices[0])
    }

    /// The selected row of the dataset.
    pub fn selected_row(&self) -> Option<u32> {
        let train = &self.prepared()?.problem.train;
        let ranking = self.results.ranking.get();
        let lists_rows = self.view != View::Train;
        let is_listed = |row: &u32| {
            train.index_of(*row).is_some()
                && (!lists_rows || ranking.is_none_or(|ranking| ranking.place_of(*row).is_some()))
        };
        let at_its_place = || {
            ranking
                .filter(|_| lists_rows)
                .and_then(|ranking| ranking.row_at(self.rows.place.min(ranking.indices.len().checked_sub(1)?)))
        };
        self.rows.selected.filter(is_listed).or_else(at_its_place)
    }

    /// Its place among the training rows.
    pub fn selected_index(&self) -> Option<usize> {
        self.prepared()?.problem.train.index_of(self.selected_row()?)
    }

    pub fn line(&self, pane: Pane) -> usize {
        self.lines
            .iter()
            .find(|line| line.0 == pane)
            .map_or(0, |line| line.1)
            .min(self.line_count(pane).saturating_sub(1))
    }

    /// How far a pane's line can go.
    pub fn line_count(&self, pane: Pane) -> usize {
        let explanation = self.results.explanation.get();
        match pane {
            Pane::Settings | Pane::Reading => self.setting_rows(pane).len(),
            Pane::Columns => self.results.columns.get().map_or(0, |columns| columns.len()),
            Pane::Terms | Pane::Cells => self.prepared().map_or(0, |prepared| prepared.problem.train.len()),
            Pane::Bars => explanation.and_then(|known| known.weights.as_ref().ok()).map_or(0, Vec::len),
            Pane::Positions => {
                explanation.and_then(|known| known.profile.as_ref()).map_or(0, |profile| profile.effects.len())
            }
            Pane::Confusion => OUTCOMES.len() * self.judged().iter().flatten().count(),
            Pane::Listed => Some(self.line(Pane::Confusion))
                .and_then(|cell| Some(self.judged()[cell / 4]?.rows(OUTCOMES[cell % 4], self.threshold).len()))
                .unwrap_or(0),
            Pane::Dataset
            | Pane::Now
            | Pane::Boundary(_)
            | Pane::Curve(..)
            | Pane::Step
            | Pane::Rows
            | Pane::Detail
            | Pane::Encoding(_)
            | Pane::Checks
            | Pane::Problem
            | Pane::Optimality
            | Pane::Matrix
            | Pane::Sample
            | Pane::Roc
            | Pane::PrecisionRecall
            | Pane::Grid
            | Pane::Cell => 40,
        }
    }

    /// The settings that a pane lists, with the values in force or just asked for.
    pub fn setting_rows(&self, pane: Pane) -> Vec<(&'static Spec, Option<String>)> {
        let Some(prepared) = self.prepared() else { return Vec::new() };
        let mut rows = prepared.settings().used(&prepared.plan, &prepared.problem);
        rows.retain(|(spec, _)| {
            pane == Pane::Settings
                || spec.group == Group::Reading
                || ["positive", "negative", "missing"].contains(&spec.name)
        });
        for (name, value) in &self.pending {
            rows.iter_mut().filter(|row| row.0.name == *name).for_each(|row| row.1.clone_from(value));
        }
        rows
    }
}
