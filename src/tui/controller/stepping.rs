//! Running, pacing, and travelling to a step.

use std::time::{Duration, Instant};

use super::motion::{Motion, Pace, SLICE};
use super::state::Controller;
use super::workspace::Workspace;
use crate::error::Result;
use crate::run::Run;
use crate::tui::notice::Notice;

impl Controller {
    /// How long the worker may sleep; `None` if it has nothing to do until the next command.
    pub fn rest(&self, now: Instant) -> Option<Duration> {
        match self.motion {
            Motion::Paused => (!self.waiting.is_empty()).then_some(Duration::ZERO),
            Motion::Full | Motion::Seeking(_) => Some(Duration::ZERO),
            Motion::Paced { since, reckoned, credit } => {
                let until_due = Duration::from_secs_f64((1.0 - credit).max(0.0) / self.pace.rate(now - since));
                // A solver that is behind its pace gets no rest.
                Some(if credit >= 1.0 {
                    Duration::ZERO
                } else {
                    (reckoned + until_due.max(SLICE)).saturating_duration_since(now)
                })
            }
        }
    }

    pub fn is_about_to_leap(&self) -> bool {
        self.motion != Motion::Paused && self.workspace.as_ref().is_some_and(|workspace| workspace.front.leap_is_next())
    }

    pub fn is_at_full_speed(&self) -> bool {
        self.motion == Motion::Full
    }

    pub(super) fn set_going(&mut self, motion: Motion) {
        let Some(workspace) = &mut self.workspace else { return };
        // Past `separable` there is no end to hurry to.
        self.past_separable = workspace.is_separable() && motion != Motion::Full;
        let can_step = workspace.front.can_step(self.past_separable);
        if !can_step && workspace.beside().is_none_or(|other| other.status().is_some()) {
            return self.notices.push(Notice::info(if workspace.front.can_step(true) {
                "Separable classes leave no minimum to finish at. n or space steps on, and |w| grows."
            } else {
                "The run has ended. r restarts it, b steps back, and changing a setting refits."
            }));
        }
        workspace.breakpoints.iter_mut().for_each(|breakpoint| breakpoint.arm(&workspace.front));
        self.motion = motion;
    }

    pub(super) fn change_pace(&mut self, faster: bool, now: Instant) {
        let running_for = if let Motion::Paced { since, .. } = self.motion { now - since } else { Duration::ZERO };
        let doublings = self.pace.rate(running_for).log2().round() + if faster { 1.0 } else { -1.0 };
        self.pace = Pace(Some(doublings.clamp(-1.0, 20.0).exp2()));
        if self.motion == Motion::Full && !faster {
            self.motion = Motion::paced(now);
        }
    }

    pub(super) fn move_by(&mut self, by: i64) -> Result<()> {
        let Some(workspace) = &mut self.workspace else { return Ok(()) };
        if let Some(other) = workspace.beside() {
            other.go_to(other.steps().saturating_add_signed(by))?;
        }
        let from = if let Motion::Seeking(target) = self.motion { target } else { workspace.front.steps() };
        if by > 0 && !workspace.front.can_step(true) && !workspace.side_by_side {
            self.set_going(Motion::Paused);
        }
        self.seek(from.saturating_add_signed(by))
    }

    pub(super) fn seek(&mut self, step: u64) -> Result<()> {
        self.motion = Motion::Paused;
        self.past_separable = self.workspace.as_ref().is_some_and(Workspace::is_separable);
        self.workspace.as_mut().map(|workspace| workspace.front.approach(step)).transpose()?;
        self.motion = Motion::Seeking(step);
        Ok(())
    }

    /// Takes the steps that are due at `now`, for no longer than about `slice`.
    pub fn work(&mut self, now: Instant, slice: Duration) {
        let Some(workspace) = &mut self.workspace else { return };
        let mut due = match &mut self.motion {
            Motion::Paused => return,
            Motion::Full => u64::MAX,
            Motion::Seeking(target) => target.saturating_sub(workspace.front.steps()),
            Motion::Paced { since, reckoned, credit } => {
                let rate = self.pace.rate(now - *since);
                *credit = (*credit + rate * (now - *reckoned).as_secs_f64()).min(1.0 + rate / 4.0);
                *reckoned = now;
                *credit as u64
            }
        };
        let began = Instant::now();
        let is_running = self.motion.is_running();
        while due > 0 {
            let moved = workspace.front.step_on(self.past_separable);
            let other_moved = is_running && workspace.beside().is_some_and(Run::step);
            due -= 1;
            if let Motion::Paced { credit, .. } = &mut self.motion {
                *credit -= 1.0;
            }
            let fired = workspace
                .breakpoints
                .iter_mut()
                .filter(|_| moved && is_running)
                .filter_map(|point| point.fires(&workspace.front).then_some(&point.text));
            let fired: Vec<&str> = fired.map(String::as_str).collect();
            if !fired.is_empty() {
                self.notices.push(Notice::info(format!(
                    "Breakpoint: {}. Space or f goes on; :break clear removes it.",
                    fired.join(", ")
                )));
            }
            let has_ended = !workspace.front.can_step(self.past_separable) && !other_moved;
            if has_ended || !moved && !other_moved || !fired.is_empty() {
                self.motion = Motion::Paused;
                return;
            }
            // A leap starts a slice, so that the screen can say that it is under way.
            if began.elapsed() >= slice || workspace.front.leap_is_next() {
                break;
            }
        }
        if due == 0 && !is_running {
            self.motion = Motion::Paused;
        }
    }
}
