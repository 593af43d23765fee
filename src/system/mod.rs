//! What the operating system allows and guarantees: memory, files that are whole or absent, and ways to stop.

pub mod cancel;
mod contain;
mod destination;
mod memory;
mod output;
pub mod signals;
mod stream;

use std::io;
use std::path::Path;

pub use contain::contain;
pub use destination::{Destination, is_open_as, is_same_file};
pub use memory::{memory_limit, most_reserved, reserve};
pub use output::{AtomicFile, check_writable, discard_unfinished, write_atomically, write_text};
pub use stream::IgnoreClosed;

use crate::error::{Error, Result};

/// An I/O error without its "(os error N)".
pub fn reason(error: &io::Error) -> String {
    let message = error.to_string();
    message.split(" (os error").next().unwrap_or_default().to_lowercase()
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path)
        .map_err(|error| Error::data(format!("cannot read {}: {}. Check the path.", path.display(), reason(&error))))
}

/// The message for a failed write.
#[expect(clippy::wildcard_enum_match_arm, reason = "an enum of another crate")]
pub fn cannot_write(path: &Path, error: &io::Error) -> Error {
    if error.kind() == io::ErrorKind::TimedOut && signals::is_stopping() {
        return Error::interrupted(format!("{} is not written whole: nothing was reading it.", path.display()));
    }
    let advice = match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "Free some space, or choose another disk.",
        io::ErrorKind::FileTooLarge => "Raise the limit on a file's size (ulimit -f), or choose another disk.",
        io::ErrorKind::NotFound => "Create the folder, or choose another path.",
        _ => "Choose another path.",
    };
    Error::data(format!("cannot write {}: {}. {advice}", path.display(), reason(error)))
}
