//! Taking commands, and giving snapshots.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::command::{Assignment, Command};
use super::motion::Motion;
use super::snapshot::{Shown, Snapshot};
use super::state::Controller;
use crate::error::Result;

use crate::solver::svm::ONE_BLOCK;
use crate::tui::notice::Notice;

impl Controller {
    /// Carries out commands in order, as far as it can without waiting.
    pub fn take(&mut self, commands: Vec<Command>, now: Instant) {
        self.waiting.extend(commands);
        while let Some(next) = self.waiting.front() {
            // Anything but another move applies to the step that was asked for, so the run must get there first.
            if matches!(self.motion, Motion::Seeking(_))
                && !matches!(next, Command::Move(_) | Command::GoTo(_) | Command::Watch(_))
            {
                if !self.waiting.iter().any(Command::stops_the_run) {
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
            Command::Edits(edits) => self.change_edits(|all| all.extend(edits))?,
            Command::Restore(row) => self.change_edits(|all| all.retain(|edit| edit.corrected_row() != Some(row)))?,
            Command::Undo => self.undo()?,
            Command::SwitchModel => self.switch_model()?,
            Command::SideBySide => {
                workspace.ready_other()?;
                workspace.side_by_side = !workspace.side_by_side;
            }
            Command::EnterPair(pair) => self.enter_pair(&pair)?,
            Command::LeavePair => self.leave_pair()?,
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

    /// Whether the step being travelled to is far enough to be worth showing from the log first.
    pub fn is_on_a_long_way(&self) -> bool {
        let (Motion::Seeking(target), Some(workspace)) = (self.motion, &self.workspace) else { return false };
        workspace.front.prepared().problem.train.len() > ONE_BLOCK && target > workspace.front.steps() + 10
    }

    pub fn snapshot(&mut self, now: Instant) -> Option<Snapshot> {
        let workspace = self.workspace.as_ref()?;
        let glimpse = if let Motion::Seeking(target) = self.motion { workspace.front.glimpse(target) } else { None };
        let is_recent = |(at, _): &(Instant, _)| self.motion != Motion::Paused && now - *at < Duration::from_secs(1);
        let recent = self.saved.take().filter(is_recent);
        let (_, saved) = self.saved.insert(recent.unwrap_or_else(|| (now, Arc::new(workspace.to_saved()))));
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
