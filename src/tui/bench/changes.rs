//! Changes to the runs, and undoing them.

use std::sync::Arc;

use super::{Assignment, Before, Bench, Desk, Motion, Undo};
use crate::data::Edit;
use crate::error::Result;
use crate::run::{Run, Setup};
use crate::settings::{Group, ModelKind, SPECS, Scope, Setting, Spec};
use crate::tui::message::Notice;

/// The groups of settings that the two models share.
const SHARED: &[Group] = &[Group::Rows, Group::Reading, Group::Limits];

impl Desk {
    /// Starts the other model's run, or brings its shared settings and edits up to date.
    pub(super) fn ready_other(&mut self) -> Result<()> {
        let stage = self.front.stage();
        let Some(other) = &mut self.other else {
            let mut setup = stage.setup.clone();
            // A sequence kernel suits both models; on vectors each has its own default.
            let has_sequences = stage.problem.train.x.sequences().is_some();
            let is_own = |spec: &&Spec| match spec.scope {
                Scope::Logistic | Scope::Gd => stage.plan.model() == ModelKind::Logistic,
                Scope::Svm => stage.plan.model() == ModelKind::Svm,
                Scope::Kernel => !has_sequences,
                Scope::Always | Scope::Smo | Scope::Data | Scope::NoTestFile => spec.group == Group::Model,
            };
            for spec in SPECS.iter().filter(is_own).filter(|spec| stage.settings().is_given(spec.id)) {
                setup.settings.unset(spec.name);
            }
            setup.settings.set(Setting::Model.name(), stage.plan.model().other().name())?;
            self.other = Some(Run::start(self.front.inputs().clone(), setup, true)?);
            return Ok(());
        };
        let mut setup = Setup { settings: other.settings().clone(), edits: stage.setup.edits.clone() };
        setup.settings.copy_groups(stage.settings(), SHARED);
        if setup.edits != other.stage().setup.edits || setup.settings.differences(other.settings()).next().is_some() {
            // At its furthest step, so that none of its steps is lost.
            other.go_to(other.head())?;
            other.change_setup(setup)?;
        }
        Ok(())
    }
}

impl Bench {
    fn remember(&mut self, undo: Undo) {
        self.undo.push(undo);
        // A replaced run holds its whole history, so only a few are kept.
        let is_heavy = |undo: &Undo| !matches!(undo, Undo::Setup(_));
        while self.undo.iter().filter(|undo| is_heavy(undo)).count() > 4 || self.undo.len() > 1000 {
            self.undo.remove(0);
        }
    }

    pub(super) fn open(&mut self, mut desk: Desk) {
        let refit = desk.is_reread && self.desk.as_ref().is_some_and(|old| old.front.status().is_some());
        if let Some(old) = self.desk.as_mut().filter(|_| desk.is_reread) {
            if old.front.head() > 0 {
                old.keep_overlay(false);
            }
            let alike = |other: &Run| {
                let mut setup =
                    Setup { settings: other.settings().clone(), edits: desk.front.stage().setup.edits.clone() };
                setup.settings.copy_groups(desk.front.settings(), SHARED);
                Run::start(desk.front.inputs().clone(), setup, true).ok()
            };
            desk.save_name.clone_from(&old.save_name);
            desk.other = old.other.as_ref().and_then(alike);
            desk.side_by_side = old.side_by_side && desk.other.is_some();
            (desk.overlays, desk.breakpoints) = (old.overlays.clone(), old.breakpoints.clone());
        }
        (self.motion, self.before) = (if refit { Motion::Full } else { Motion::Paused }, None);
        self.saved = None;
        if let Some(old) = self.desk.replace(desk) {
            self.remember(Undo::Open(Box::new(old)));
        }
    }

    pub(super) fn restart(&mut self) -> Result<()> {
        let Some(desk) = &mut self.desk else { return Ok(()) };
        let afresh = |run: &Run| Run::of_stage(run.inputs().clone(), run.stage().clone(), true);
        let fresh = afresh(&desk.front)?;
        if desk.front.head() > 0 && desk.overlays.iter().all(|overlay| *overlay.curves != *desk.front.curves()) {
            desk.keep_overlay(false);
        }
        let old = [
            Some(std::mem::replace(&mut desk.front, fresh)),
            desk.beside().map(|other| afresh(other).map(|fresh| std::mem::replace(other, fresh))).transpose()?,
        ];
        (self.motion, self.before) = (Motion::Paused, None);
        let old: Vec<Run> = old.into_iter().flatten().filter(|old| old.head() > 0).collect();
        if !old.is_empty() {
            self.remember(Undo::Runs(old, "the restart"));
        }
        Ok(())
    }

    pub(super) fn switch_model(&mut self) -> Result<()> {
        let Some(desk) = &mut self.desk else { return Ok(()) };
        let was_finished = desk.other.as_ref().is_some_and(|other| other.status().is_some());
        desk.ready_other()?;
        if let Some(other) = &mut desk.other {
            std::mem::swap(&mut desk.front, other);
        }
        (self.motion, self.before) = (if was_finished { Motion::Full } else { Motion::Paused }, None);
        Ok(())
    }

    pub(super) fn assign(&mut self, assignments: &[Assignment]) -> Result<()> {
        let Some(mut setup) = self.desk.as_ref().map(|desk| desk.front.stage().setup.clone()) else { return Ok(()) };
        for (name, value) in assignments {
            match value {
                Some(value) => setup.settings.set(name, value)?,
                None => setup.settings.unset(name),
            }
        }
        if let Some(undo) = self.change(setup)? {
            self.remember(undo);
        }
        if let Some(stage) = self.desk.as_ref().map(|desk| desk.front.stage()) {
            let was_just_set = |ignored: &(&Spec, String)| assignments.iter().any(|set| set.0 == ignored.0.name);
            let ignored = stage.settings().ignored(&stage.plan, &stage.problem).into_iter().filter(was_just_set);
            self.notices.extend(ignored.map(|(spec, why)| Notice::info(format!("{} is ignored: {why}", spec.name))));
        }
        Ok(())
    }

    pub(super) fn edit(&mut self, edit: Edit) -> Result<()> {
        let Some(front) = self.desk.as_ref().map(|desk| &desk.front) else { return Ok(()) };
        let (mut setup, moment) = (front.stage().setup.clone(), front.moment());
        let before = Before { figures: moment.examine(&front.threads()), moment, edit };
        setup.edits.push(edit);
        if let Some(undo) = self.change(setup)? {
            self.remember(undo);
        }
        self.before = Some(Arc::new(before));
        Ok(())
    }

    /// Moves the front run to a new setup, and if it differs returns the way back. A finished run refits at once.
    fn change(&mut self, setup: Setup) -> Result<Option<Undo>> {
        let Some(desk) = self.desk.as_mut().filter(|desk| desk.front.stage().setup != setup) else { return Ok(None) };
        let (old, was_finished) = (desk.front.stage().setup.clone(), desk.front.status().is_some());
        let (overlays, branches) = (desk.overlays.clone(), desk.front.steps() < desk.front.head());
        let undo = if branches { Undo::Runs(vec![desk.front.duplicate()?], "the branch") } else { Undo::Setup(old) };
        if branches {
            desk.keep_overlay(false);
        }
        desk.front.change_setup(setup).inspect_err(|_| desk.overlays = overlays)?;
        if branches {
            self.notices.push(Notice::info(format!(
                "Branched at step {}. The earlier run stays as a dim curve.",
                desk.front.steps()
            )));
        }
        if desk.side_by_side {
            desk.ready_other()?;
        }
        self.before = None;
        if was_finished {
            self.motion = Motion::Full;
        }
        Ok(Some(undo))
    }

    pub(super) fn undo(&mut self) -> Result<()> {
        let (Some(undo), Some(desk)) = (self.undo.pop(), &mut self.desk) else {
            self.notices.push(Notice::info("There is nothing to undo."));
            return Ok(());
        };
        let (front_model, has_sequences) =
            (desk.front.stage().plan.model(), desk.front.inputs().train.sequences().is_some());
        let what = match undo {
            Undo::Open(old) => {
                *desk = *old;
                self.saved = None;
                (self.motion, self.before) = (Motion::Paused, None);
                "the open"
            }
            Undo::Runs(runs, what) => {
                let is_of_the_other = runs.iter().all(|old| old.stage().plan.model() != front_model);
                for old in runs {
                    if old.stage().plan.model() == front_model { desk.front = old } else { desk.other = Some(old) }
                }
                if let Some(other) = desk.other.as_mut().filter(|_| is_of_the_other) {
                    std::mem::swap(&mut desk.front, other);
                }
                if desk.side_by_side {
                    desk.ready_other()?;
                }
                (self.motion, self.before) = (Motion::Paused, None);
                what
            }
            Undo::Setup(setup) => {
                let is_edit = setup.edits != desk.front.stage().setup.edits;
                if setup.settings.params().model_kind(has_sequences) != front_model {
                    self.switch_model()?;
                }
                // The change may lie ahead of the step on screen.
                self.desk.as_mut().map(|desk| desk.front.go_to(desk.front.head())).transpose()?;
                self.change(setup)?;
                if is_edit { "the edit" } else { "the change of settings" }
            }
        };
        self.notices.push(Notice::info(format!("Undid {what}.")));
        Ok(())
    }
}
