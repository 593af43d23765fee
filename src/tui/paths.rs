//! Paths as they are typed in the workbench, where no shell expands them.

use std::path::PathBuf;

use crate::error::{Error, Result};

/// The part of a typed path up to its last slash.
pub fn folder_of(typed: &str) -> &str {
    &typed[..typed.rfind('/').map_or(0, |slash| slash + 1)]
}

/// The names in a folder, given as it was typed. Those of folders come last, and end in a slash.
pub fn names_in(folder: &str) -> Vec<String> {
    let entries =
        std::fs::read_dir(expand_home(if folder.is_empty() { "." } else { folder })).into_iter().flatten().flatten();
    let name = |entry: std::fs::DirEntry| {
        Some(entry.file_name().into_string().ok()? + if entry.path().is_dir() { "/" } else { "" })
    };
    let mut names: Vec<String> = entries.take(20_000).filter_map(name).filter(|name| !name.starts_with('.')).collect();
    names.sort_by_key(|name| (name.ends_with('/'), name.to_lowercase()));
    names
}

pub fn expand_home(typed: &str) -> PathBuf {
    typed.strip_prefix("~/").zip(std::env::home_dir()).map_or_else(|| typed.into(), |(rest, home)| home.join(rest))
}

/// The files that a path with one `*` in its last part stands for, or else the path itself.
pub fn expand_star(typed: &str) -> Vec<PathBuf> {
    let (folder, pattern) = typed.split_at(folder_of(typed).len());
    let fits = |name: &&String| {
        pattern
            .split_once('*')
            .is_some_and(|(start, end)| name.starts_with(start) && name[start.len()..].ends_with(end))
    };
    let found: Vec<PathBuf> =
        names_in(folder).iter().filter(fits).map(|name| expand_home(&format!("{folder}{name}"))).collect();
    if found.is_empty() { vec![expand_home(typed)] } else { found }
}

/// The words of a line, with quotes as in a shell.
pub fn words(typed: &str) -> Result<Vec<String>> {
    shlex::split(typed).ok_or_else(|| Error::usage("a quote is not closed."))
}

/// The one file that is named, whose name may have spaces in it.
pub fn one(typed: &str) -> Result<PathBuf> {
    let words = words(typed)?;
    Ok(expand_home(if let [word] = &words[..] { word } else { typed }))
}
