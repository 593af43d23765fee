//! Opening data, off the drawing thread.

use std::path::PathBuf;

use crate::data::Inputs;
use crate::error::{Error, Result};
use crate::formats::Progress;
use crate::run::{Origin, Run, Saved};
use crate::settings::{Group, Settings};
use crate::tui::bench::Desk;
use crate::tui::message::Message;

/// What to open. It comes back with the outcome, so that it can be tried again with a question answered.
#[derive(Clone)]
pub struct Attempt {
    pub(in crate::tui) origin: Origin,
    pub(in crate::tui) settings: Settings,
    /// Kept from an earlier try whose question did not concern reading.
    pub(in crate::tui) inputs: Option<Inputs>,
    pub(in crate::tui) is_reread: bool,
    pub(in crate::tui) saved: Option<Saved>,
}

impl Attempt {
    pub fn open(origin: Origin, settings: Settings) -> Self {
        Self { origin, settings, inputs: None, is_reread: false, saved: None }
    }

    pub fn resume(saved: Saved) -> Self {
        Self { saved: Some(saved.clone()), ..Self::open(saved.origin, Settings::new()) }
    }

    pub(in crate::tui) fn carry_out(&mut self, progress: &Progress) -> Result<Box<Desk>> {
        if let Some(saved) = self.saved.clone() {
            let runs = saved.reopen(progress)?;
            return Desk::resumed(saved, runs).map(Box::new).ok_or_else(|| Error::data("the save holds no run"));
        }
        self.origin = self.origin.repeatable()?;
        let inputs = self.inputs.take().map_or_else(|| self.origin.load(&self.settings, progress), Ok)?;
        let mut settings = self.settings.clone();
        // From here on each model keeps its own run, so a later --kernel must not change which this one is.
        settings.set("model", settings.model_kind(inputs.train.sequences().is_some()).name())?;
        settings.adopt_suggestions(&[Group::Rows, Group::Reading]);
        let run = Run::start(self.inputs.insert(inputs).clone(), settings.into(), true)?;
        let mut desk = Desk::new(self.origin.clone(), run);
        desk.is_reread = self.is_reread;
        Ok(Box::new(desk))
    }
}

/// Lists a folder, given as it was typed: empty, or ending in a slash.
pub fn list_folder(folder: String) -> Message {
    let entries =
        std::fs::read_dir(expand_home(if folder.is_empty() { "." } else { &folder })).into_iter().flatten().flatten();
    let name = |entry: std::fs::DirEntry| {
        Some(entry.file_name().into_string().ok()? + if entry.path().is_dir() { "/" } else { "" })
    };
    let mut names: Vec<String> = entries.take(20_000).filter_map(name).filter(|name| !name.starts_with('.')).collect();
    names.sort_by_key(|name| (name.ends_with('/'), name.to_lowercase()));
    Message::Listed(folder, names)
}

/// There is no shell here to expand `~/`.
pub fn expand_home(typed: &str) -> PathBuf {
    typed.strip_prefix("~/").zip(std::env::home_dir()).map_or_else(|| typed.into(), |(rest, home)| home.join(rest))
}
