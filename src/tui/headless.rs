//! The command that makes the workbench's run again, with a file for its edits.

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::panes::Table;
use super::saves;
use super::state::App;
use crate::analysis::edits_table;
use crate::data::Corrections;
use crate::error::{Error, Result};
use crate::formats::read_edits;
use crate::run::{Origin, Prepared};

/// What the command is made from. Making it may read and write a file.
pub struct Headless {
    origin: Origin,
    prepared: Arc<Prepared>,
    edits_file: Option<PathBuf>,
    save_folder: Option<PathBuf>,
}

impl Headless {
    pub fn of(app: &App) -> Option<Self> {
        Some(Self {
            origin: app.snapshot.as_ref()?.saved.origin.clone(),
            prepared: app.prepared()?.clone(),
            edits_file: app.edits_file.clone(),
            save_folder: app.save_folder.clone(),
        })
    }

    /// The command, and what of the run it leaves out.
    pub fn command(&self) -> (String, Option<String>) {
        let corrections = self.prepared.corrections();
        let file = (!corrections.by_row.is_empty()).then(|| self.file_of(&corrections)).transpose();
        let caveat = match &file {
            Err(why) => Some(format!("It leaves out the edits: {why}")),
            Ok(_) => (corrections.points > 0).then(|| "It leaves out the points that were added or moved.".into()),
        };
        (self.origin.command_for(&self.prepared, file.ok().flatten().as_deref()), caveat)
    }

    /// The user's own file while it says what the run has, and else one beside the automatic saves.
    fn file_of(&self, corrections: &Corrections) -> Result<PathBuf> {
        let problem = &self.prepared.problem;
        let is_up_to_date = |file: &&Path| {
            let edits = read_edits(file, &problem.train.dataset);
            edits.is_ok_and(|edits| Corrections::of(&edits, problem).by_row == corrections.by_row)
        };
        if let Some(file) = self.edits_file.as_deref().filter(is_up_to_date) {
            return Ok(file.into());
        }
        let folder =
            self.save_folder.as_ref().ok_or_else(|| Error::data("there is no home folder to keep them in."))?;
        // It is named by its content, so that later edits leave an earlier command as it was.
        let lines = edits_table(&self.prepared);
        let file = folder.join(format!("edits-{:016x}.csv", rustc_hash::FxBuildHasher.hash_one(&lines)));
        saves::make_folder_for(&file)?;
        Table::with_heading(Table::EDITS, || lines).write(&file).map(|()| file)
    }
}
