//! Where automatic saves are kept, which is the latest, and pruning them.

use std::fs;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use etcetera::BaseStrategy;

use crate::error::{Error, Result};
use crate::run::Saved;
use crate::system;

const KEPT: usize = 20;

pub fn folder() -> Option<PathBuf> {
    Some(etcetera::choose_base_strategy().ok()?.state_dir()?.join("marginscope"))
}

/// A name that no other workbench has, on this machine or another that shares the folder.
pub fn fresh_name() -> String {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    format!("auto-{}-{:09}-{}.workbench", now.as_secs(), now.subsec_nanos(), std::process::id())
}

/// Newest first.
fn automatic() -> Vec<PathBuf> {
    let entries = folder().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
    let is_automatic = |entry: &fs::DirEntry| {
        entry.file_name().to_str().is_some_and(|name| name.starts_with("auto-") && name.ends_with(".workbench"))
    };
    let mut saves: Vec<_> = entries
        .filter(is_automatic)
        .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())))
        .collect();
    saves.sort_unstable();
    saves.into_iter().rev().map(|save| save.1).collect()
}

pub fn latest() -> Result<PathBuf> {
    automatic()
        .into_iter()
        .next()
        .ok_or_else(|| Error::data("there is no saved workbench to resume. Quitting the workbench saves one."))
}

/// A save can hold piped data, so the folder is the user's alone.
pub fn make_folder_for(file: &Path) -> Result<()> {
    let create = |folder| fs::DirBuilder::new().recursive(true).mode(0o700).create(folder);
    file.parent().map_or(Ok(()), create).map_err(|error| system::cannot_write(file, &error))
}

/// Writes an automatic save, and removes the oldest.
pub fn write_automatic(saved: &Saved, path: Option<&Path>) -> Result<()> {
    let path =
        path.ok_or_else(|| Error::data("there is no home folder to save in. Set XDG_STATE_HOME, or use :save FILE."))?;
    make_folder_for(path)?;
    saved.write(path)?;
    automatic().into_iter().skip(KEPT).for_each(|old| _ = fs::remove_file(old));
    Ok(())
}
