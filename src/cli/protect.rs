//! Checks on a command's output paths, made before any work is done or any file is touched.

use std::io;
use std::path::{Path, PathBuf};

use clap::ArgMatches;

use super::flags;
use crate::error::{Error, Result};
use crate::formats::Source;

use crate::system::{self, Destination};

const OUTPUTS: [&str; 6] = ["out", "trace", "checkpoint", "scores", "log", "range"];

/// The outputs that the next run reads.
const READ_BACK: [&str; 2] = ["checkpoint", "log"];

/// Refuses an output that would replace one of the command's own inputs, or another output.
/// `implied` is one more output, whose name the command has chosen itself.
pub fn outputs(matches: &ArgMatches, implied: Option<&PathBuf>) -> Result<()> {
    let mut inputs = flags::origin(matches);
    let others = ["MODEL", "edits"].into_iter().filter_map(|name| flags::path_given(matches, name));
    inputs.test.extend(others.cloned().map(Source::File));
    // A setting that is out of range is for the command to report.
    let inputs = inputs.with_side_files(&flags::given_settings(matches).unwrap_or_default());
    let outputs: Vec<&PathBuf> =
        OUTPUTS.into_iter().filter_map(|name| flags::path_given(matches, name)).chain(implied).collect();
    for (place, output) in outputs.iter().enumerate() {
        inputs.protect(output)?;
        if is_written_twice(output, &outputs[..place]) {
            let name = output.display();
            return Err(Error::usage(format!("two outputs lead to the same file, {name}. Give each its own file.")));
        }
    }
    for (flag, path) in READ_BACK.into_iter().filter_map(|flag| Some((flag, flags::path_given(matches, flag)?))) {
        if Destination::of(path).is_ok_and(|destination| !matches!(destination, Destination::File(_))) {
            let name = path.display();
            return Err(Error::usage(format!("--{flag} is read again later, and {name} cannot be. Name a file.")));
        }
    }
    Ok(())
}

/// Pipes and devices may be shared, since writing to them replaces nothing.
fn is_written_twice(output: &Path, others: &[&PathBuf]) -> bool {
    let is_replaced = |path: &Path| Destination::file(path).is_some();
    let is_redirected = system::is_open_as(output, io::stdout()) || system::is_open_as(output, io::stderr());
    is_replaced(output) && is_redirected
        || others.iter().any(|other| system::is_same_file(other, output) && (is_replaced(output) || is_replaced(other)))
}
