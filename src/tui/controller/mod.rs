//! The runs behind the screen, and everything that can be done to them. It lives on the worker thread.

mod changes;
mod motion;
mod snapshot;

use std::sync::Arc;
use std::time::Instant;

pub use motion::{Motion, Pace, SLICE};
pub use snapshot::{Before, Shown, Snapshot};

use super::notice::Notice;
use crate::data::Edit;
use crate::error::Result;
use crate::run::{Breakpoint, Origin, Overlay, Run, Saved, Setup};

/// A setting's name and new value; `None` is its default.
pub type Assignment = (&'static str, Option<String>);

pub enum Command {
    Open(Box<Workspace>),
    Run,
    Pause,
    Finish,
    /// Forwards or back by this many steps.
    Move(i64),
    GoTo(u64),
    Restart,
    /// Doubles or halves the pace.
    Faster(bool),
    Set(Vec<Assignment>),
    Edit(Edit),
    Undo,
    SwitchModel,
    SideBySide,
    Pin,
    Break(Breakpoint),
    ClearBreakpoints,
    /// Names the row whose α is followed over time.
    Watch(Option<u32>),
}

/// One dataset, and the work done on it.
pub struct Workspace {
    origin: Origin,
    /// The file name of its automatic save.
    save_name: String,
    front: Run,
    /// The other model's run.
    other: Option<Run>,
    side_by_side: bool,
    overlays: Vec<Overlay>,
    breakpoints: Vec<Breakpoint>,
    /// Whether it is the same file read another way, so that a finished fit should be finished again.
    pub is_reread: bool,
}

enum Undo {
    Setup(Setup),
    /// Runs as they were before a restart or a branch, and which it was.
    Runs(Vec<Run>, &'static str),
    Open(Box<Workspace>),
}

#[derive(Default)]
pub struct Controller {
    workspace: Option<Workspace>,
    waiting: std::collections::VecDeque<Command>,
    undo: Vec<Undo>,
    motion: Motion,
    pace: Pace,
    watched: Option<u32>,
    /// The fit before the last edit, to say what the edit changed.
    before: Option<Arc<Before>>,
    notices: Vec<Notice>,
    /// How many commands have been taken, and how many snapshots given.
    taken: u64,
    published: u64,
    saved: Option<(Instant, Arc<Saved>)>,
}

impl Workspace {
    pub fn new(origin: Origin, front: Run) -> Self {
        Self {
            origin,
            save_name: super::saves::fresh_name(),
            front,
            other: None,
            side_by_side: false,
            overlays: Vec::new(),
            breakpoints: Vec::new(),
            is_reread: false,
        }
    }

    pub fn resumed(saved: Saved, runs: Vec<Run>) -> Option<Self> {
        let mut runs = runs.into_iter();
        let Saved { origin, content } = saved;
        let workspace = Self::new(origin, runs.next()?);
        Some(Self {
            other: runs.next(),
            side_by_side: content.side_by_side,
            overlays: content.overlays,
            breakpoints: content.breakpoints,
            ..workspace
        })
    }

    pub fn front(&self) -> &Run {
        &self.front
    }

    /// The other model's run, if it is on screen and so moves along.
    fn beside(&mut self) -> Option<&mut Run> {
        self.other.as_mut().filter(|_| self.side_by_side)
    }

    /// Keeps the front run's curves to draw over. Of those not pinned, only the newest is kept.
    fn keep_overlay(&mut self, pinned: bool) {
        let prepared = self.front.prepared();
        let curves = Arc::new(self.front.curves().clone());
        self.overlays.retain(|overlay| overlay.pinned || overlay.model != prepared.plan.model());
        self.overlays.push(Overlay { model: prepared.plan.model(), label: prepared.describe(), pinned, curves });
        if self.overlays.len() > 6 {
            self.overlays.remove(0);
        }
    }
}

impl Controller {
    /// Carries out commands in order, as far as it can without waiting.
    pub fn take(&mut self, commands: Vec<Command>, now: Instant) {
        self.waiting.extend(commands);
        while let Some(next) = self.waiting.front() {
            // Anything but another move applies to the step that was asked for, so the run must get there first.
            if matches!(self.motion, Motion::Seeking(_))
                && !matches!(next, Command::Move(_) | Command::GoTo(_) | Command::Watch(_))
            {
                if !self
                    .waiting
                    .iter()
                    .any(|command| matches!(command, Command::Pause | Command::Restart | Command::Open(_)))
                {
                    return;
                }
                self.motion = Motion::Paused;
            }
            // Of several settings in a row only the outcome is fitted, unless one of them is refused.
            let in_a_row = self.waiting.iter().map_while(|command| {
                if let Command::Set(assignments) = command { Some(assignments.clone()) } else { None }
            });
            let in_a_row: Vec<Vec<Assignment>> = in_a_row.collect();
            if in_a_row.len() > 1 && self.assign(&in_a_row.concat()).is_ok() {
                self.taken += self.waiting.drain(..in_a_row.len()).len() as u64;
            } else if let Some(command) = self.waiting.pop_front() {
                self.taken += 1;
                self.carry_out(command, now).unwrap_or_else(|error| self.notices.push(Notice::error(error)));
            }
        }
    }

    fn carry_out(&mut self, command: Command, now: Instant) -> Result<()> {
        let Some(workspace) = &mut self.workspace else {
            if let Command::Open(workspace) = command {
                self.workspace = Some(*workspace);
            }
            return Ok(());
        };
        match command {
            Command::Open(new) => self.open(*new),
            Command::Run => self.set_going(Motion::paced(now)),
            Command::Finish => self.set_going(Motion::Full),
            Command::Pause => self.motion = Motion::Paused,
            Command::Move(by) => self.move_by(by)?,
            Command::GoTo(step) => {
                workspace.beside().map(|other| other.go_to(step.min(other.head()))).transpose()?;
                self.seek(step)?;
            }
            Command::Faster(faster) => self.change_pace(faster, now),
            Command::Restart => self.restart()?,
            Command::Set(assignments) => self.assign(&assignments)?,
            Command::Edit(edit) => self.edit(edit)?,
            Command::Undo => self.undo()?,
            Command::SwitchModel => self.switch_model()?,
            Command::SideBySide => {
                workspace.ready_other()?;
                workspace.side_by_side = !workspace.side_by_side;
            }
            Command::Pin => self.pin(),
            Command::Break(mut breakpoint) => {
                breakpoint.arm(&workspace.front);
                workspace.breakpoints.retain(|known| known.text != breakpoint.text);
                workspace.breakpoints.push(breakpoint);
            }
            Command::ClearBreakpoints => workspace.breakpoints.clear(),
            Command::Watch(row) => self.watched = row,
        }
        Ok(())
    }

    /// Pins the front run; pinning the same run again takes all pins away.
    fn pin(&mut self) {
        let Some(workspace) = &mut self.workspace else { return };
        if workspace.overlays.iter().any(|overlay| overlay.pinned && *overlay.curves == *workspace.front.curves()) {
            workspace.overlays.clear();
            return self.notices.push(Notice::info("Removed the overlays."));
        }
        workspace.keep_overlay(true);
        self.notices.push(Notice::info(
            "Pinned: later runs are drawn over this one. Change a setting and press r. p again unpins.",
        ));
    }

    pub fn notices(&mut self) -> Vec<Notice> {
        std::mem::take(&mut self.notices)
    }
}
