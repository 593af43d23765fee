//! What the operating system allows and guarantees: memory, and files that are whole or absent.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::OnceLock;

use crate::error::{Error, Result};
use crate::text;

/// The least of the machine's memory, `ulimit -v`, `ulimit -d` and the control group's limit, in bytes.
pub fn memory_limit() -> f64 {
    static LIMIT: OnceLock<f64> = OnceLock::new();
    *LIMIT.get_or_init(|| {
        use rustix::process::{Resource, getrlimit};
        let limits = [getrlimit(Resource::As).current, getrlimit(Resource::Data).current, machine(), control_group()];
        limits.into_iter().flatten().min().unwrap_or(16 << 30) as f64
    })
}

fn machine() -> Option<u64> {
    let info = fs::read_to_string("/proc/meminfo").ok()?;
    let total = info.lines().find_map(|line| line.strip_prefix("MemTotal:"))?;
    Some(total.split_whitespace().next()?.parse::<u64>().ok()? * 1024)
}

/// A batch scheduler may set its limit on any ancestor of the job's group.
fn control_group() -> Option<u64> {
    let groups = fs::read_to_string("/proc/self/cgroup").ok()?;
    let limit_of = |line: &str| {
        let (controller, group) = line.split_once(':')?.1.split_once(":/")?;
        let file = if controller == "memory" { "memory.limit_in_bytes" } else { "memory.max" };
        let folder = Path::new("/sys/fs/cgroup").join(controller).join(group);
        folder.ancestors().filter_map(|at| fs::read_to_string(at.join(file)).ok()?.trim().parse().ok()).min()
    };
    groups.lines().filter_map(limit_of).min()
}

/// Refuses work that needs more than three quarters of the memory this process may use.
pub fn reserve(bytes: f64, describe: impl FnOnce() -> (String, &'static str)) -> Result<()> {
    if bytes <= 0.75 * memory_limit() {
        return Ok(());
    }
    let (what, advice) = describe();
    let (needed, limit) = (text::bytes(bytes), text::bytes(memory_limit()));
    Err(Error::data(format!(
        "{what} would need {needed} of memory or more, and this process may use {limit}. {advice}"
    )))
}

/// An I/O error without its "(os error N)".
pub fn reason(error: &io::Error) -> String {
    let message = error.to_string();
    message.split(" (os error").next().unwrap_or_default().to_lowercase()
}

/// A file that appears under its name only once it is whole.
pub struct AtomicFile {
    path: std::path::PathBuf,
    writer: BufWriter<fs::File>,
    /// Absent for a device or a pipe, which cannot be replaced by renaming.
    temporary: Option<tempfile::TempPath>,
}

impl AtomicFile {
    /// Fails at once if `path` cannot be written, before any long work is spent on its content.
    pub fn create(path: &Path) -> Result<Self> {
        Self::open(path).map_err(|error| cannot_write(path, &error))
    }

    fn open(path: &Path) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|file| !file.is_file()) {
            return Ok(Self { path: path.into(), writer: BufWriter::new(fs::File::create(path)?), temporary: None });
        }
        // Follow a link, so that the file it points to is replaced and not the link.
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        fs::metadata(folder)?;
        let mode = existing.map_or(fs::Permissions::from_mode(0o666), |file| file.permissions());
        let temporary = tempfile::Builder::new().prefix(".marginscope-").permissions(mode).tempfile_in(folder)?;
        let (file, temporary) = temporary.into_parts();
        Ok(Self { path, writer: BufWriter::with_capacity(1 << 16, file), temporary: Some(temporary) })
    }

    /// Puts the file in place.
    pub fn commit(mut self) -> Result<()> {
        let mut finish = || {
            self.writer.flush()?;
            let Some(temporary) = self.temporary.take() else { return Ok(()) };
            self.writer.get_ref().sync_all()?;
            temporary.persist(&self.path).map_err(|failure| failure.error)
        };
        finish().map_err(|error| cannot_write(&self.path, &error))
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

/// Writes a whole file, or leaves the old one as it was.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut AtomicFile) -> io::Result<()>) -> Result<()> {
    let mut file = AtomicFile::create(path)?;
    write(&mut file).map_err(|error| cannot_write(path, &error))?;
    file.commit()
}

pub fn write_text(path: &Path, text: &str) -> Result<()> {
    write_atomically(path, |file| file.write_all(text.as_bytes()))
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path)
        .map_err(|error| Error::data(format!("cannot read {}: {}. Check the path.", path.display(), reason(&error))))
}

/// Whether two paths lead to one existing file.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let identity = |path| fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|file| (file.dev(), file.ino()));
    identity(a).is_some() && identity(a) == identity(b)
}

/// The message for a failed write.
pub fn cannot_write(path: &Path, error: &io::Error) -> Error {
    let advice = match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "Free some space, or choose another disk.",
        io::ErrorKind::NotFound => "Create the folder, or choose another path.",
        _ => "Choose another path.",
    };
    Error::data(format!("cannot write {}: {}. {advice}", path.display(), reason(error)))
}
