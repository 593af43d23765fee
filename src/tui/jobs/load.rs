//! Opening data, off the drawing thread.

use std::path::PathBuf;

use crate::data::Inputs;
use crate::error::{Error, Result};
use crate::formats::Progress;
use crate::run::{Origin, Run, Saved};
use crate::settings::{Group, Setting, Settings};
use crate::tui::controller::Workspace;
use crate::tui::message::Message;

/// What to open. It comes back with the outcome, so that it can be tried again with a question answered.
#[derive(Clone)]
pub struct Attempt {
    pub(in crate::tui) origin: Origin,
    pub(in crate::tui) settings: Settings,
    /// Kept from an earlier try whose question did not concern reading.
    pub(in crate::tui) inputs: Option<Inputs>,
    pub(in crate::tui) is_reread: bool,
    pub(in crate::tui) edits: Vec<crate::data::Edit>,
    pub(in crate::tui) saved: Option<Saved>,
}

impl Attempt {
    pub fn open(origin: Origin, settings: Settings) -> Self {
        Self { origin, settings, inputs: None, is_reread: false, edits: Vec::new(), saved: None }
    }

    pub fn resume(saved: Saved) -> Self {
        Self { saved: Some(saved.clone()), ..Self::open(saved.origin, Settings::new()) }
    }

    /// Changes a setting, or with no value returns it to its default.
    pub(in crate::tui) fn amend(&mut self, name: &str, value: Option<String>) -> Result<()> {
        let concerns_reading = Settings::spec(name)?.group == Group::Reading;
        self.inputs.take_if(|_| concerns_reading);
        match value {
            Some(value) => self.settings.set(name, value)?,
            None => self.settings.unset(name),
        }
        Ok(())
    }

    pub(in crate::tui) fn carry_out(&mut self, progress: &Progress) -> Result<Box<Workspace>> {
        if let Some(mut saved) = self.saved.clone() {
            let runs = saved.reopen(progress)?;
            return Workspace::resumed(saved, runs).map(Box::new).ok_or_else(|| Error::data("the save holds no run"));
        }
        self.origin = self.origin.repeatable()?;
        let inputs = self.inputs.take().map_or_else(|| self.origin.load(&self.settings, progress), Ok)?;
        let mut settings = self.settings.clone();
        // From here on each model keeps its own run, so a later --kernel must not change which this one is.
        settings.set(Setting::Model.name(), settings.params().model_kind(inputs.train.sequences().is_some()).name())?;
        settings.adopt_suggestions(&[Group::Rows, Group::Reading]);
        let run = Run::start(
            self.inputs.insert(inputs).clone(),
            crate::run::Setup { settings, edits: self.edits.clone() },
            true,
        )?;
        let mut workspace = Workspace::new(self.origin.clone(), run);
        workspace.is_reread = self.is_reread;
        Ok(Box::new(workspace))
    }
}

/// Lists a folder, given as it was typed: empty, or ending in a slash.
pub fn list_folder(folder: String) -> Message {
    Message::Listed(folder.clone(), names_in(&folder))
}

fn names_in(folder: &str) -> Vec<String> {
    let entries =
        std::fs::read_dir(expand_home(if folder.is_empty() { "." } else { folder })).into_iter().flatten().flatten();
    let name = |entry: std::fs::DirEntry| {
        Some(entry.file_name().into_string().ok()? + if entry.path().is_dir() { "/" } else { "" })
    };
    let mut names: Vec<String> = entries.take(20_000).filter_map(name).filter(|name| !name.starts_with('.')).collect();
    names.sort_by_key(|name| (name.ends_with('/'), name.to_lowercase()));
    names
}

/// There is no shell here to expand `~/`.
pub fn expand_home(typed: &str) -> PathBuf {
    typed.strip_prefix("~/").zip(std::env::home_dir()).map_or_else(|| typed.into(), |(rest, home)| home.join(rest))
}

/// The files that a path with one `*` in its last part stands for, or else the path itself.
pub fn expand_star(typed: &str) -> Vec<PathBuf> {
    let (folder, pattern) = typed.split_at(typed.rfind('/').map_or(0, |slash| slash + 1));
    let fits = |name: &&String| {
        pattern
            .split_once('*')
            .is_some_and(|(start, end)| name.starts_with(start) && name[start.len()..].ends_with(end))
    };
    let found: Vec<PathBuf> =
        names_in(folder).iter().filter(fits).map(|name| expand_home(&format!("{folder}{name}"))).collect();
    if found.is_empty() { vec![expand_home(typed)] } else { found }
}
