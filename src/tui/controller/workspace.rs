//! One dataset, and the work done on it.

use crate::error::{Error, Result};
use crate::run::{Breakpoint, Origin, Overlay, Run, Saved, Setup};
use crate::settings::{Group, ModelKind, SPECS, Scope, Setting, Spec};
use crate::solver::Status;
use crate::tui::saves;

/// The groups of settings that the two models share.
pub(super) const SHARED: &[Group] = &[Group::Rows, Group::Reading, Group::Limits];

const MOST_OVERLAYS: usize = 6;

pub struct Workspace {
    pub(super) origin: Origin,
    /// The file name of its automatic save.
    pub(super) save_name: String,
    pub(super) front: Run,
    /// The other model's run.
    pub(super) other: Option<Run>,
    pub(super) side_by_side: bool,
    pub(super) overlays: Vec<Overlay>,
    pub(super) breakpoints: Vec<Breakpoint>,
    /// Where the runs are of one pair of classes, the work on all of them.
    pub(super) around: Option<Box<Self>>,
    /// Whether it is the same file read another way, so that a finished fit should be finished again.
    pub is_reread: bool,
}

impl Workspace {
    pub fn new(origin: Origin, front: Run) -> Self {
        Self {
            origin,
            save_name: saves::fresh_name(),
            front,
            other: None,
            side_by_side: false,
            overlays: Vec::new(),
            breakpoints: Vec::new(),
            around: None,
            is_reread: false,
        }
    }

    pub fn resumed(saved: Saved, runs: Vec<Run>) -> Result<Box<Self>> {
        let mut runs = runs.into_iter();
        let front = runs.next().ok_or_else(|| Error::data("the save holds no run"))?;
        let around = saved.around(front.inputs())?.map(|(saved, runs)| Self::resumed(saved, runs)).transpose()?;
        let Saved { origin, content } = saved;
        let workspace = Self::new(origin, front);
        Ok(Box::new(Self {
            other: runs.next(),
            side_by_side: content.side_by_side,
            overlays: content.overlays,
            breakpoints: content.breakpoints,
            around,
            ..workspace
        }))
    }

    pub(super) fn to_saved(&self) -> Saved {
        let mut saved = Saved::new(&self.origin, &self.front, self.other.as_ref());
        saved.content.breakpoints.clone_from(&self.breakpoints);
        saved.content.overlays.clone_from(&self.overlays);
        saved.content.side_by_side = self.side_by_side;
        saved.content.around = self.around.as_ref().map(|around| Box::new(around.to_saved().content));
        saved
    }

    pub fn front(&self) -> &Run {
        &self.front
    }

    pub(super) fn is_separable(&self) -> bool {
        self.front.status() == Some(Status::Separable)
    }

    /// The other model's run, if it is on screen and so moves along.
    pub(super) fn beside(&mut self) -> Option<&mut Run> {
        self.other.as_mut().filter(|_| self.side_by_side)
    }

    /// Keeps the front run's curves to draw over. Of those not pinned, only the newest is kept.
    pub(super) fn keep_overlay(&mut self, pinned: bool) {
        let new = Overlay::of(&self.front, pinned);
        self.overlays.retain(|overlay| overlay.pinned || overlay.model != new.model);
        self.overlays.push(new);
        if self.overlays.len() > MOST_OVERLAYS {
            self.overlays.remove(0);
        }
    }

    /// Starts the other model's run, or brings its shared settings and edits up to date.
    pub(super) fn ready_other(&mut self) -> Result<()> {
        let prepared = self.front.prepared();
        let Some(other) = &mut self.other else {
            let mut setup = prepared.setup.clone();
            // A sequence kernel suits both models; on vectors each has its own default.
            let has_sequences = prepared.problem.train.x.sequences().is_some();
            let is_own = |spec: &&Spec| match spec.scope {
                Scope::Logistic | Scope::Gd => prepared.plan.model() == ModelKind::Logistic,
                Scope::Svm => prepared.plan.model() == ModelKind::Svm,
                Scope::Kernel => !has_sequences,
                Scope::Always | Scope::Smo | Scope::Data | Scope::NoTestFile => spec.group == Group::Model,
            };
            for spec in SPECS.iter().filter(is_own).filter(|spec| prepared.settings().is_given(spec.id)) {
                setup.settings.unset(spec.name);
            }
            setup.settings.set(Setting::Model.name(), prepared.plan.model().other().name())?;
            self.other = Some(Run::start(self.front.inputs().clone(), setup, true)?);
            return Ok(());
        };
        let mut setup = Setup { settings: other.settings().clone(), ..prepared.setup.clone() };
        setup.settings.copy_groups(prepared.settings(), SHARED);
        if setup.edits != other.prepared().setup.edits || setup.settings.differences(other.settings()).next().is_some()
        {
            // At its furthest step, so that none of its steps is lost.
            other.go_to(other.head())?;
            other.change_setup(setup)?;
        }
        Ok(())
    }
}
