//! Files that are whole or absent.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustix::fs::Access;

use super::stream::{IgnoreClosed, Stream};
use super::{Destination, cannot_write};
use crate::error::Result;

const DRAFT_PREFIX: &str = ".marginscope-";
const NEW_FILE_MODE: u32 = 0o666;
const GROUP_BITS: u32 = 0o070;

/// The drafts that have a name, so that they can be removed when the program ends without unwinding.
fn named_drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    static NAMED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    NAMED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes every unfinished file, for a program that is about to end. No new one is begun while the result is held.
pub fn discard_unfinished() -> impl Sized {
    let drafts = named_drafts();
    drafts.iter().for_each(|draft| _ = fs::remove_file(draft));
    drafts
}

/// A file's next content, written beside it.
struct Draft {
    file: File,
    target: PathBuf,
    /// Absent while the draft has no name, so that not even SIGKILL leaves it behind.
    name: Option<PathBuf>,
}

impl Draft {
    fn create(target: PathBuf) -> io::Result<Self> {
        let existing = fs::metadata(&target).ok();
        if existing.as_ref().is_some_and(|file| file.permissions().readonly()) {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
        }
        if existing.is_some() {
            rustix::fs::access(&target, Access::WRITE_OK)?;
        }
        // A private file's content must not be open to others even for a moment.
        let mode = if existing.is_some() { 0o600 } else { NEW_FILE_MODE };
        let draft = match unnamed::create(folder_of(&target), mode) {
            Some(file) => Self { file, target, name: None },
            None => Self::create_named(target, mode)?,
        };
        existing.map(|file| draft.take_ownership_and_mode(&file)).transpose()?;
        Ok(draft)
    }

    fn create_named(target: PathBuf, mode: u32) -> io::Result<Self> {
        let mut drafts = named_drafts();
        let mut builder = tempfile::Builder::new();
        builder.prefix(DRAFT_PREFIX).permissions(fs::Permissions::from_mode(mode));
        let (file, name) = builder.tempfile_in(folder_of(&target))?.keep()?;
        drafts.push(name.clone());
        Ok(Self { file, target, name: Some(name) })
    }

    fn take_ownership_and_mode(&self, existing: &fs::Metadata) -> io::Result<()> {
        // Only root may give a file away, and only a member may give it to a group.
        let _ = fchown(&self.file, Some(existing.uid()), None);
        let _ = fchown(&self.file, None, Some(existing.gid()));
        let keeps_group = self.file.metadata()?.gid() == existing.gid();
        // Another group gets no more than everyone had.
        let of_others = (existing.mode() & 0o007) << 3;
        let mode = if keeps_group { existing.mode() } else { existing.mode() & !GROUP_BITS | of_others };
        match self.file.set_permissions(fs::Permissions::from_mode(mode)) {
            // Some file systems, such as FAT, have no modes to set.
            Err(error) if matches!(error.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::Unsupported) => {
                Ok(())
            }
            outcome => outcome,
        }
    }

    fn commit(mut self) -> io::Result<()> {
        self.file.sync_all()?;
        let folder = folder_of(&self.target);
        let drafts = named_drafts();
        match &self.name {
            Some(name) => fs::rename(name, &self.target)?,
            None => {
                // A link cannot replace a file, so the draft is given a passing name first.
                let link = |name: &Path| unnamed::link(&self.file, name);
                tempfile::Builder::new().prefix(DRAFT_PREFIX).make_in(folder, link)?.persist(&self.target)?;
            }
        }
        drop(drafts);
        // This makes the new name last through a power cut. Not every file system can sync a folder.
        let _ = File::open(folder).and_then(|folder| folder.sync_all());
        self.forget_name();
        Ok(())
    }

    fn forget_name(&mut self) -> Option<PathBuf> {
        self.name.take().inspect(|name| named_drafts().retain(|other| other != name))
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if let Some(name) = &self.name {
            let _ = fs::remove_file(name);
        }
        self.forget_name();
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new("/"))
}

/// Linux's files with no name. NFS, among others, has none.
#[cfg(target_os = "linux")]
mod unnamed {
    use std::fs::File;
    use std::os::fd::AsRawFd;
    use std::path::{Path, PathBuf};

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    fn path_of(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }

    pub fn create(folder: &Path, mode: u32) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(folder, flags, Mode::from_raw_mode(mode)).ok()?);
        path_of(&file).exists().then_some(file)
    }

    pub fn link(file: &File, name: &Path) -> std::io::Result<()> {
        Ok(rustix::fs::linkat(CWD, path_of(file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    pub fn create(_: &std::path::Path, _: u32) -> Option<std::fs::File> {
        None
    }

    pub fn link(_: &std::fs::File, _: &std::path::Path) -> std::io::Result<()> {
        Err(std::io::ErrorKind::Unsupported.into())
    }
}

/// A file that appears under its name only once it is whole. A pipe or a device is simply written to.
pub struct AtomicFile {
    path: PathBuf,
    writer: BufWriter<Box<dyn Write + Send>>,
    draft: Option<Draft>,
}

impl AtomicFile {
    pub fn create(path: &Path) -> Result<Self> {
        Self::open(path).map_err(|error| cannot_write(path, &error))
    }

    fn open(path: &Path) -> io::Result<Self> {
        let mut draft = None;
        let sink: Box<dyn Write + Send> = match Destination::of(path)? {
            Destination::File(target) => Box::new(draft.insert(Draft::create(target)?).file.try_clone()?),
            Destination::StandardOutput => Box::new(IgnoreClosed(io::stdout())),
            Destination::StandardError => Box::new(IgnoreClosed(io::stderr())),
            Destination::Stream(stream) => Box::new(Stream::open(&stream)?),
        };
        Ok(Self { path: path.into(), writer: BufWriter::with_capacity(1 << 16, sink), draft })
    }

    /// Puts the file in place.
    pub fn commit(mut self) -> Result<()> {
        let flushed = self.writer.flush();
        flushed
            .and_then(|()| self.draft.map_or(Ok(()), Draft::commit))
            .map_err(|error| cannot_write(&self.path, &error))
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// Fails if `path` cannot be written, before any long work is spent on its content.
pub fn check_writable(path: &Path) -> Result<()> {
    let check = || match Destination::of(path)? {
        Destination::File(target) => Draft::create(target).map(drop),
        // Opening a named pipe and closing it again would tell its reader that all has been written.
        Destination::Stream(stream) => Ok(rustix::fs::access(&stream, Access::WRITE_OK)?),
        Destination::StandardOutput | Destination::StandardError => Ok(()),
    };
    check().map_err(|error| cannot_write(path, &error))
}

/// Writes a whole file, or leaves the old one as it was.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut AtomicFile) -> io::Result<()>) -> Result<()> {
    let mut file = AtomicFile::create(path)?;
    write(&mut file).map_err(|error| cannot_write(path, &error))?;
    file.commit()
}

pub fn write_text(path: &Path, text: &str) -> Result<()> {
    write_atomically(path, |file| file.write_all(text.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_named_draft_is_listed_until_it_is_committed_or_dropped() {
        let folder = tempfile::tempdir().unwrap();
        let target = folder.path().join("result");
        for is_committed in [false, true] {
            let mut draft = Draft::create_named(target.clone(), NEW_FILE_MODE).unwrap();
            let name = draft.name.clone().unwrap();
            draft.file.write_all(b"whole").unwrap();
            assert!(name.exists() && named_drafts().contains(&name) && !target.exists());
            if is_committed {
                draft.commit().unwrap()
            } else {
                drop(draft)
            }
            assert!(!name.exists() && !named_drafts().contains(&name));
            assert_eq!(fs::read(&target).ok(), is_committed.then(|| b"whole".to_vec()));
        }
    }
}
