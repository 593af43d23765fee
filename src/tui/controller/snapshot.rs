//! What the screen is told of the controller.

use std::sync::Arc;

use super::motion::{Motion, Pace};
use crate::data::Edit;
use crate::numeric::Threads;
use crate::run::{Curves, Figures, Overlay, Run, Saved, StepView, Trail};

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
    pub trail: Trail,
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
    pub(super) fn new(run: &Run, step_view: StepView) -> Self {
        // The data's findings are worked out here, and never on the drawing thread.
        step_view.prepared.findings();
        Self {
            figures: step_view.is_quick_to_examine().then(|| Arc::new(step_view.examine(&Threads::ONE))),
            step_view: Arc::new(step_view),
            curves: run.curves().clone(),
            trail: run.trail().clone(),
            head: run.head(),
            marks: run.changes().iter().map(|change| change.step).filter(|&step| step > 0).collect(),
        }
    }
}
