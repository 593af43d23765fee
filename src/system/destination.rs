//! What an output's path leads to, however it is spelled.

use std::fs::{self, Metadata};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// The kernel's own limit on a chain of links.
const MOST_LINKS: usize = 40;

#[derive(Debug, Clone, PartialEq)]
pub enum Destination {
    /// An ordinary file, which need not exist yet. The path is absolute and has no links in it.
    File(PathBuf),
    StandardOutput,
    StandardError,
    /// A pipe, a device or an inherited descriptor. It is written to and never replaced.
    Stream(PathBuf),
}

impl Destination {
    pub fn of(path: &Path) -> io::Result<Self> {
        if path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/") {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        // Links are followed one at a time, since the last may dangle or stand for a descriptor.
        let mut path = std::path::absolute(path)?;
        for _ in 0..MOST_LINKS {
            let (parent, name) = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::NotFound)?;
            let folder = fs::canonicalize(parent)?;
            let resolved = folder.join(name);
            if lists_descriptors(&folder) {
                return Ok(match name.to_str() {
                    Some("1") => Self::StandardOutput,
                    Some("2") => Self::StandardError,
                    _ => Self::Stream(resolved),
                });
            }
            match fs::read_link(&resolved) {
                Ok(target) => path = folder.join(target),
                Err(_) if resolved.exists() && !resolved.is_file() => return Ok(Self::Stream(resolved)),
                Err(_) => return Ok(Self::File(resolved)),
            }
        }
        Err(rustix::io::Errno::LOOP.into())
    }

    /// The ordinary file that `path` leads to, if it leads to one.
    pub fn file(path: &Path) -> Option<PathBuf> {
        if let Ok(Self::File(file)) = Self::of(path) { Some(file) } else { None }
    }
}

/// Whether a folder's entries are this process's open descriptors.
fn lists_descriptors(folder: &Path) -> bool {
    ["/dev/fd", "/proc/self/fd"].iter().any(|known| fs::canonicalize(known).is_ok_and(|known| known == folder))
}

/// The device and inode of an ordinary file. Finding them must not open it, which would wait on a named pipe.
fn identity(about: io::Result<Metadata>) -> Option<(u64, u64)> {
    about.ok().filter(Metadata::is_file).map(|file| (file.dev(), file.ino()))
}

/// Whether two paths lead to one ordinary file, or would once it is written.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    identity(fs::metadata(a)).is_some_and(|file| Some(file) == identity(fs::metadata(b)))
        || Destination::file(a).is_some_and(|file| Some(file) == Destination::file(b))
}

/// Whether the shell has redirected `stream` from or to the ordinary file at `path`.
pub fn is_open_as(path: &Path, stream: impl AsFd) -> bool {
    let open = stream.as_fd().try_clone_to_owned().and_then(|stream| fs::File::from(stream).metadata());
    identity(open).is_some_and(|file| Some(file) == identity(fs::metadata(path)))
}
