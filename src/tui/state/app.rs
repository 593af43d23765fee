//! The state that the frame and all the panes share.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ratatui::layout::Rect;
use rustc_hash::FxHashMap;

use super::{Dialog, Kept, PaneId, View};
use crate::formats::Progress;
use crate::numeric::Threads;
use crate::run::diagnosis::{Code, Finding};
use crate::run::{AUTOSAVE, Figures, Prepared, Saved, StepView};
use crate::settings::Spec;
use crate::system::cancel::Cancel;
use crate::tui::attempt::Attempt;
use crate::tui::controller::{Assignment, Motion, Shown, Snapshot};
use crate::tui::jobs::{Need, Results};
use crate::tui::notice::Notice;
use crate::tui::preferences::Preferences;
use crate::tui::widgets::Theme;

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
    /// `None` gives it to the view's first pane.
    pub focus: Option<PaneId>,
    pub zoomed: bool,
    /// The view that a pair of classes was opened from.
    pub view_outside: View,
    /// Where there is no room for both: the boundary and not the curves; a row's or a cell's detail, or
    /// the derivation, and not the panes around it.
    pub boundary_first: bool,
    pub shows_detail: bool,
    /// Where the panes are, as of the last message.
    pub on_screen: Vec<(PaneId, Rect)>,
    pub kept: Kept,
    /// The selected line, or the first one shown, of each pane that has been scrolled.
    pub lines: FxHashMap<PaneId, usize>,
    /// The row whose α the controller has been asked to follow.
    pub watched: Option<u32>,

    pub dialog: Option<Dialog>,
    pub notice: Option<Notice>,
    /// The kinds of finding that the user has read in full.
    pub read: Vec<Code>,
    pub command_history: Vec<String>,
    /// The file of edits that was last read or written.
    pub edits_file: Option<PathBuf>,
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

/// A step's figures, where they took a side job to work out.
#[derive(Clone)]
pub struct Examined {
    pub step_view: Arc<StepView>,
    pub figures: Arc<Figures>,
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
            focus: None,
            zoomed: false,
            view_outside: View::Train,
            boundary_first: false,
            shows_detail: false,
            on_screen: Vec::new(),
            kept: Kept::default(),
            lines: FxHashMap::default(),
            watched: None,
            dialog: None,
            notice: None,
            read: Vec::new(),
            command_history: Vec::new(),
            edits_file: None,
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

    pub fn has_many_classes(&self) -> bool {
        self.step_view().is_some_and(|step_view| step_view.has_many_classes())
    }

    pub fn is_svm(&self) -> bool {
        self.step_view().is_some_and(|step_view| step_view.is_svm())
    }

    /// Such as "3 vs 8", while a pair of classes is open.
    pub fn open_pair(&self) -> Option<String> {
        self.prepared()?.problem.whole.as_ref().map(|whole| whole.problem.classes.pair_name(whole.pair))
    }

    pub fn motion(&self) -> Motion {
        self.snapshot.as_ref().map_or(Motion::Paused, |snapshot| snapshot.motion)
    }

    /// Whether the window has room for only one pane at a time.
    pub fn is_small(&self) -> bool {
        self.size.0 < 72 || self.size.1 < 20
    }

    /// Whether the views have room for all their panes at once.
    pub fn is_large(&self) -> bool {
        self.size.0 >= 116 && self.size.1 >= 29
    }

    pub fn go_to(&mut self, view: View) {
        self.view = view;
        self.zoomed = false;
    }

    pub fn area_of(&self, pane: PaneId) -> Option<Rect> {
        self.on_screen.iter().find(|placed| placed.0 == pane).map(|placed| placed.1)
    }

    /// The figures of the step on screen, and never of another.
    pub fn figures(&self, side: usize) -> Option<&Arc<Figures>> {
        let shown = self.shown(side)?;
        let is_of_this_step = |known: &&Arc<Examined>| {
            Arc::ptr_eq(&known.step_view.prepared, &shown.step_view.prepared)
                && (known.step_view.step, known.step_view.status) == (shown.step_view.step, shown.step_view.status)
        };
        let from_a_job = || self.results.numbered(side).filter(is_of_this_step).map(|known| &known.figures);
        shown.figures.as_ref().or_else(from_a_job)
    }

    /// The job that gives a side its figures, unless they came with the snapshot.
    pub fn need_figures(&self, side: usize) -> Option<Need> {
        let shown = self.shown(side).filter(|shown| shown.figures.is_none())?;
        let step_view = shown.step_view.clone();
        let threads = Threads::new(if self.motion() == Motion::Paused { step_view.prepared.plan.threads } else { 1 });
        let examine = move || Some(Examined { figures: Arc::new(step_view.examine(&threads)), step_view });
        Some(Need::of_step(&shown.step_view.prepared, self.snapshot_number(), examine).numbered(side).unawaited())
    }

    pub fn snapshot_number(&self) -> u64 {
        self.snapshot.as_ref().map_or(0, |snapshot| snapshot.number)
    }

    /// Changes with the step on screen, and again when its figures arrive.
    pub fn step_key(&self) -> (u64, bool) {
        (self.snapshot_number(), self.figures(0).is_some())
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

    /// A headline that has been read gives its room back to the panes.
    pub fn is_headline_read(&self) -> bool {
        self.headline().is_some_and(|finding| self.read.contains(&finding.code))
    }

    pub fn is_running(&self) -> bool {
        self.expects_running.or(self.snapshot.as_ref().map(|snapshot| snapshot.motion.is_running())).unwrap_or(false)
    }

    pub fn is_waiting_for_controller(&self) -> bool {
        self.snapshot.as_ref().map_or(0, |snapshot| snapshot.taken) < self.sent
    }

    /// Whether more of the same change is about to arrive.
    pub fn is_settling(&self) -> bool {
        !self.is_running() && (self.is_waiting_for_controller() || self.results.is_awaited())
    }

    pub fn has_unsaved_work(&self) -> bool {
        self.snapshot.as_ref().is_some_and(|snapshot| snapshot.number != self.last_save.1 && snapshot.front.head > 0)
    }

    /// When time alone next changes anything. An idle workbench has no such time.
    pub fn next_tick(&self) -> Option<Instant> {
        let is_moving = self.motion() != Motion::Paused;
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

    /// The settings that apply, with the values in force or just asked for.
    pub fn settings(&self) -> Vec<(&'static Spec, Option<String>)> {
        let Some(prepared) = self.prepared() else { return Vec::new() };
        let mut used = prepared.settings().used(&prepared.plan, &prepared.problem);
        for (name, value) in &self.pending {
            used.iter_mut().filter(|used| used.0.name == *name).for_each(|used| used.1.clone_from(value));
        }
        used
    }
}
