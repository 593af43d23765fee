//! Opening data, off the drawing thread.

use std::path::PathBuf;

use super::controller::Workspace;
use crate::data::{Edit, Inputs};
use crate::error::Result;
use crate::formats::{Progress, read_edits};
use crate::run::{Origin, Run, Saved, Setup};
use crate::settings::{Group, Setting, Settings};

/// What to open. It comes back with the outcome, so that it can be tried again with a question answered.
#[derive(Clone)]
pub struct Attempt {
    pub(super) origin: Origin,
    pub(super) settings: Settings,
    /// Kept from an earlier try whose question did not concern reading.
    pub(super) inputs: Option<Inputs>,
    pub(super) is_reread: bool,
    pub(super) edits: Vec<Edit>,
    /// Read after the data, in the place of `edits`.
    pub(super) edits_file: Option<PathBuf>,
    pub(super) saved: Option<Saved>,
}

impl Attempt {
    pub fn open(origin: Origin, settings: Settings) -> Self {
        Self { origin, settings, inputs: None, is_reread: false, edits: Vec::new(), edits_file: None, saved: None }
    }

    pub fn edited_by(self, edits_file: Option<PathBuf>) -> Self {
        Self { edits_file, ..self }
    }

    pub fn resume(saved: Saved) -> Self {
        Self { saved: Some(saved.clone()), ..Self::open(saved.origin, Settings::new()) }
    }

    /// Changes a setting, or with no value returns it to its default.
    pub(super) fn amend(&mut self, name: &str, value: Option<String>) -> Result<()> {
        let concerns_reading = Settings::spec(name)?.group == Group::Reading;
        self.inputs.take_if(|_| concerns_reading);
        match value {
            Some(value) => self.settings.set(name, value)?,
            None => self.settings.unset(name),
        }
        Ok(())
    }

    pub(super) fn carry_out(&mut self, progress: &Progress) -> Result<Box<Workspace>> {
        if let Some(mut saved) = self.saved.clone() {
            let runs = saved.reopen(progress)?;
            return Workspace::resumed(saved, runs);
        }
        self.origin = self.origin.repeatable()?;
        let inputs = self.inputs.take().map_or_else(|| self.origin.load(&self.settings, progress), Ok)?;
        let mut settings = self.settings.clone();
        // From here on each model keeps its own run, so a later --kernel must not change which this one is.
        settings.set(Setting::Model.name(), settings.params().model_kind(&inputs.train).name())?;
        settings.adopt_suggestions(&[Group::Rows, Group::Reading]);
        if self.is_reread {
            settings.drop_references_lacking_in(&inputs.train)?;
        }
        if let Some(file) = &self.edits_file {
            self.edits = read_edits(file, &inputs.train)?;
        }
        let run = Run::start(
            self.inputs.insert(inputs).clone(),
            Setup { settings, edits: self.edits.clone(), pair: None },
            true,
        )?;
        let mut workspace = Workspace::new(self.origin.clone(), run);
        workspace.is_reread = self.is_reread;
        Ok(Box::new(workspace))
    }
}
