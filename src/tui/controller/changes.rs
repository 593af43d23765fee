//! Changes to the runs, and undoing them.

use std::sync::Arc;

use super::command::Assignment;
use super::motion::Motion;
use super::pairs::among_all;
use super::snapshot::Before;
use super::state::{Controller, Undo};
use super::workspace::{SHARED, Workspace};
use crate::data::Edit;
use crate::diagnostic::{Diagnostic, say};
use crate::error::Result;
use crate::run::{Overlay, Run, Setup};
use crate::settings::{Setting, Spec};
use crate::tui::notice::Notice;

/// A pair may not outlast a change of these.
const OF_CLASSES: [Setting; 3] = [Setting::Classes, Setting::Positive, Setting::Negative];

impl Controller {
    fn remember(&mut self, undo: Undo) {
        self.undo.push(undo);
        // A replaced run holds its whole history, so only a few are kept.
        let is_heavy = |undo: &Undo| !matches!(undo, Undo::Setup(_));
        while self.undo.iter().filter(|undo| is_heavy(undo)).count() > 4 || self.undo.len() > 1000 {
            self.undo.remove(0);
        }
    }

    pub(super) fn open(&mut self, mut workspace: Workspace) {
        let refit = workspace.is_reread && self.workspace.as_ref().is_some_and(|old| old.front.status().is_some());
        if let Some(old) = self.workspace.as_mut().filter(|_| workspace.is_reread) {
            self.notices.extend(
                old.around.as_ref().map(|_| Notice::info("The file was read again, so all the classes are back.")),
            );
            if old.front.head() > 0 && old.around.is_none() {
                old.keep_overlay(false);
            }
            let alike = |other: &Run| {
                let mut setup =
                    Setup { settings: other.settings().clone(), ..workspace.front.prepared().setup.clone() };
                setup.settings.copy_groups(workspace.front.settings(), SHARED);
                Run::start(workspace.front.inputs().clone(), setup, true).ok()
            };
            workspace.save_name.clone_from(&old.save_name);
            workspace.other = old.other.as_ref().and_then(alike);
            workspace.side_by_side = old.side_by_side && workspace.other.is_some();
            (workspace.overlays, workspace.breakpoints) = (old.overlays.clone(), old.breakpoints.clone());
        }
        (self.motion, self.before) = (if refit { Motion::Full } else { Motion::Paused }, None);
        self.saved = None;
        self.past_separable = false;
        if let Some(old) = self.workspace.replace(workspace) {
            self.remember(Undo::Open(Box::new(old)));
        }
    }

    pub(super) fn restart(&mut self) -> Result<()> {
        let Some(workspace) = &mut self.workspace else { return Ok(()) };
        let afresh = |run: &Run| Run::of_prepared(run.inputs().clone(), run.prepared().clone(), true);
        let fresh = afresh(&workspace.front)?;
        // Whoever has pinned a run has said what to compare with.
        let model = workspace.front.prepared().plan.model();
        let stands_in = |overlay: &Overlay| {
            overlay.pinned && overlay.model == model || *overlay.curves == *workspace.front.curves()
        };
        if workspace.front.head() > 0 && !workspace.overlays.iter().any(stands_in) {
            workspace.keep_overlay(false);
        }
        let old = [
            Some(std::mem::replace(&mut workspace.front, fresh)),
            workspace.beside().map(|other| afresh(other).map(|fresh| std::mem::replace(other, fresh))).transpose()?,
        ];
        (self.motion, self.before) = (Motion::Paused, None);
        let old: Vec<Run> = old.into_iter().flatten().filter(|old| old.head() > 0).collect();
        if !old.is_empty() {
            self.remember(Undo::Runs(old, "the restart"));
        }
        Ok(())
    }

    pub(super) fn switch_model(&mut self) -> Result<()> {
        let Some(workspace) = &mut self.workspace else { return Ok(()) };
        let was_finished = workspace.other.as_ref().is_some_and(|other| other.status().is_some());
        workspace.ready_other()?;
        if let Some(other) = &mut workspace.other {
            std::mem::swap(&mut workspace.front, other);
        }
        self.past_separable = false;
        (self.motion, self.before) = (if was_finished { Motion::Full } else { Motion::Paused }, None);
        Ok(())
    }

    pub(super) fn assign(&mut self, assignments: &[Assignment]) -> Result<()> {
        if assignments.iter().any(|(name, _)| OF_CLASSES.map(Setting::name).contains(name)) {
            self.leave_pair()?;
        }
        let Some(mut setup) = self.workspace.as_ref().map(|workspace| workspace.front.prepared().setup.clone()) else {
            return Ok(());
        };
        for (name, value) in assignments {
            match value {
                Some(value) => setup.settings.set(name, value)?,
                None => setup.settings.unset(name),
            }
        }
        if let Some(undo) = self.change(setup)? {
            self.remember(undo);
        }
        if let Some(prepared) = self.workspace.as_ref().map(|workspace| workspace.front.prepared()) {
            let was_just_set = |ignored: &(&Spec, Diagnostic)| assignments.iter().any(|set| set.0 == ignored.0.name);
            let ignored =
                prepared.settings().ignored(&prepared.plan, &prepared.problem).into_iter().filter(was_just_set);
            self.notices.extend(ignored.map(|(spec, why)| Notice::info(say![spec.name, " is ignored: ", why])));
        }
        Ok(())
    }

    pub(super) fn edit(&mut self, edit: Edit) -> Result<()> {
        let Some(front) = self.workspace.as_ref().map(|workspace| &workspace.front) else { return Ok(()) };
        let mut setup = front.prepared().setup.clone();
        let edit = among_all(edit, &front.prepared().problem)?;
        let step_view = front.step_view();
        let before = Before { figures: step_view.examine(&front.threads()), step_view, edit };
        setup.edits.push(edit);
        if let Some(undo) = self.change(setup)? {
            self.remember(undo);
        }
        self.before = Some(Arc::new(before));
        Ok(())
    }

    pub(super) fn change_edits(&mut self, change: impl FnOnce(&mut Vec<Edit>)) -> Result<()> {
        let Some(workspace) = &self.workspace else { return Ok(()) };
        let mut setup = workspace.front.prepared().setup.clone();
        change(&mut setup.edits);
        if let Some(undo) = self.change(setup)? {
            self.remember(undo);
        }
        Ok(())
    }

    /// Moves the front run to a new setup, and if it differs returns the way back. A finished run refits at once.
    pub(super) fn change(&mut self, setup: Setup) -> Result<Option<Undo>> {
        let Some(workspace) = self.workspace.as_mut().filter(|workspace| workspace.front.prepared().setup != setup)
        else {
            return Ok(None);
        };
        let old = workspace.front.prepared().setup.clone();
        let was_finished = workspace.front.status().is_some();
        let overlays = workspace.overlays.clone();
        let branches = workspace.front.steps() < workspace.front.head();
        let undo =
            if branches { Undo::Runs(vec![workspace.front.duplicate()?], "the branch") } else { Undo::Setup(old) };
        if branches {
            workspace.keep_overlay(false);
        }
        workspace.front.change_setup(setup).inspect_err(|_| workspace.overlays = overlays)?;
        if branches {
            self.notices.push(Notice::info(format!(
                "Branched at step {}. The earlier run stays as a dim curve.",
                workspace.front.steps()
            )));
        }
        if workspace.side_by_side {
            workspace.ready_other()?;
        }
        self.before = None;
        self.past_separable = false;
        if was_finished {
            self.motion = Motion::Full;
        }
        Ok(Some(undo))
    }

    /// Goes into the pair that runs to be put back are of, or out to all the classes.
    fn go_where_undo_applies(&mut self) -> Result<()> {
        let (Some(Undo::Runs(runs, _)), Some(workspace)) = (self.undo.last(), &self.workspace) else { return Ok(()) };
        match runs[0].prepared().setup.pair.clone() {
            pair if pair == workspace.front.prepared().setup.pair => Ok(()),
            Some(pair) => self.enter_pair(&pair),
            None => self.leave_pair(),
        }
    }

    pub(super) fn undo(&mut self) -> Result<()> {
        self.go_where_undo_applies()?;
        let (Some(undo), Some(workspace)) = (self.undo.pop(), &mut self.workspace) else {
            self.notices.push(Notice::info("There is nothing to undo."));
            return Ok(());
        };
        let front_model = workspace.front.prepared().plan.model();
        let dataset = workspace.front.inputs().train.clone();
        let what = match undo {
            Undo::Open(old) => {
                *workspace = *old;
                self.saved = None;
                (self.motion, self.before) = (Motion::Paused, None);
                "the open"
            }
            Undo::Runs(runs, what) => {
                let is_of_the_other = runs.iter().all(|old| old.prepared().plan.model() != front_model);
                for old in runs {
                    if old.prepared().plan.model() == front_model {
                        workspace.front = old
                    } else {
                        workspace.other = Some(old)
                    }
                }
                if let Some(other) = workspace.other.as_mut().filter(|_| is_of_the_other) {
                    std::mem::swap(&mut workspace.front, other);
                }
                if workspace.side_by_side {
                    workspace.ready_other()?;
                }
                (self.motion, self.before) = (Motion::Paused, None);
                what
            }
            Undo::Setup(setup) => {
                let is_of_same_classes =
                    setup.settings.differences(workspace.front.settings()).all(|spec| !OF_CLASSES.contains(&spec.id));
                let is_edit = setup.edits != workspace.front.prepared().setup.edits;
                let pair = workspace.front.prepared().setup.pair.clone().filter(|_| is_of_same_classes);
                if pair.is_none() {
                    self.leave_pair()?;
                }
                let setup = Setup { pair, ..setup };
                if setup.settings.params().model_kind(&dataset) != front_model {
                    self.switch_model()?;
                }
                // The change may lie ahead of the step on screen.
                self.workspace.as_mut().map(|workspace| workspace.front.go_to(workspace.front.head())).transpose()?;
                self.change(setup)?;
                if is_edit { "the edit" } else { "the change of settings" }
            }
        };
        self.notices.push(Notice::info(format!("Undid {what}.")));
        Ok(())
    }
}
