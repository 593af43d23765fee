//! What the controller holds. Its other files each add one thing that it does.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use super::command::Command;
use super::motion::{Motion, Pace};
use super::snapshot::Before;
use super::workspace::Workspace;
use crate::run::{Run, Saved, Setup};
use crate::tui::notice::Notice;

#[derive(Default)]
pub struct Controller {
    pub(super) workspace: Option<Workspace>,
    pub(super) waiting: VecDeque<Command>,
    pub(super) undo: Vec<Undo>,
    pub(super) motion: Motion,
    pub(super) pace: Pace,
    /// Whether the present motion began at `separable`, and so does not end there.
    pub(super) past_separable: bool,
    pub(super) watched: Option<u32>,
    /// The fit before the last edit, to say what the edit changed.
    pub(super) before: Option<Arc<Before>>,
    pub(super) notices: Vec<Notice>,
    /// How many commands have been taken, and how many snapshots given.
    pub(super) taken: u64,
    pub(super) published: u64,
    pub(super) saved: Option<(Instant, Arc<Saved>)>,
}

pub(super) enum Undo {
    Setup(Setup),
    /// Runs as they were before a restart or a branch, and which it was.
    Runs(Vec<Run>, &'static str),
    Open(Box<Workspace>),
}
