//! What the screen is told of the controller.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Controller, Motion, Pace};
use crate::data::Edit;
use crate::numeric::Threads;
use crate::run::{Curves, Figures, Overlay, Run, Saved, StepView};
use crate::solver::svm::ONE_BLOCK;

pub struct Snapshot {
    /// Counts up, so that work done on one snapshot can be told from work on another.
    pub number: u64,
    /// How many commands it reflects.
    pub taken: u64,
    pub front: Shown,
    pub beside: Option<Shown>,
    pub motion: Motion,
    pub pace: Pace,
    pub overlays: Vec<Overlay>,
    pub breakpoints: Vec<String>,
    pub before: Option<Arc<Before>>,
    /// Since which step the watched row's α is known; and the steps at which it moved, from and to.
    pub watched: (u64, Vec<(u64, [f64; 2])>),
    /// Ready to be written at any moment. While running it may be a second old.
    pub saved: Arc<Saved>,
    pub save_name: String,
}

/// One run at its current step.
pub struct Shown {
    pub step_view: Arc<StepView>,
    /// Present if they were quick to work out; otherwise they come from a side job.
    pub figures: Option<Arc<Figures>>,
    pub curves: Curves,
    pub head: u64,
    /// The steps at which the setup was changed.
    pub marks: Vec<u64>,
}

/// A fit as it was before an edit.
pub struct Before {
    pub edit: Edit,
    pub step_view: StepView,
    pub figures: Figures,
}

impl Shown {
    fn new(run: &Run, step_view: StepView) -> Self {
        // The data's findings are worked out here, and never on the drawing thread.
        step_view.prepared.findings();
        Self {
            figures: step_view.is_quick_to_examine().then(|| Arc::new(step_view.examine(&Threads::ONE))),
            step_view: Arc::new(step_view),
            curves: run.curves().clone(),
            head: run.head(),
            marks: run.changes().iter().map(|change| change.step).filter(|&step| step > 0).collect(),
        }
    }
}

impl Controller {
    /// Whether the step being travelled to is far enough to be worth showing from the log first.
    pub fn is_on_a_long_way(&self) -> bool {
        let is_large = |run: &Run| run.prepared().problem.train.len() > ONE_BLOCK;
        matches!((self.motion, &self.workspace), (Motion::Seeking(target), Some(workspace)) if is_large(&workspace.front) && target > workspace.front.steps() + 10)
    }

    pub fn snapshot(&mut self, now: Instant) -> Option<Snapshot> {
        let workspace = self.workspace.as_ref()?;
        let glimpse = if let Motion::Seeking(target) = self.motion { workspace.front.glimpse(target) } else { None };
        let is_recent = |(at, _): &(Instant, _)| self.motion != Motion::Paused && now - *at < Duration::from_secs(1);
        let (_, saved) = self.saved.insert(self.saved.clone().filter(is_recent).unwrap_or_else(|| {
            let mut saved = Saved::new(&workspace.origin, &workspace.front, workspace.other.as_ref());
            let content = &mut saved.content;
            (content.breakpoints, content.overlays, content.side_by_side) =
                (workspace.breakpoints.clone(), workspace.overlays.clone(), workspace.side_by_side);
            (now, Arc::new(saved))
        }));
        let watched = self.watched.and_then(|row| workspace.front.prepared().problem.train.index_of(row));
        self.published += 1;
        Some(Snapshot {
            number: self.published,
            taken: self.taken,
            front: Shown::new(&workspace.front, glimpse.unwrap_or_else(|| workspace.front.step_view())),
            beside: workspace
                .other
                .as_ref()
                .filter(|_| workspace.side_by_side)
                .map(|other| Shown::new(other, other.step_view())),
            motion: self.motion,
            pace: self.pace,
            overlays: workspace.overlays.clone(),
            breakpoints: workspace.breakpoints.iter().map(|breakpoint| breakpoint.text.clone()).collect(),
            before: self.before.clone(),
            watched: watched.map(|index| workspace.front.moves_of(index)).unwrap_or_default(),
            saved: saved.clone(),
            save_name: workspace.save_name.clone(),
        })
    }
}
