//! Where bytes come from, and unpacking them.

use std::fs::File;
use std::io::{self, Cursor, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::bundled::{BUNDLED, Bundled};
use crate::data::toys::{TOYS, Toy};
use crate::error::{Error, Result};
use crate::{system, text};

#[derive(Clone)]
pub enum Source {
    File(PathBuf),
    Stdin,
    /// What a pipe held, kept so that it can be read again.
    Memory {
        name: String,
        bytes: Arc<[u8]>,
    },
    Bundled(&'static Bundled),
    Toy(&'static Toy),
}

pub type Bytes = Box<dyn Read + Send>;

impl Source {
    /// A path, `-`, or the name of a bundled dataset or toy. A file of that name wins.
    pub fn named(word: &Path) -> Self {
        let name = word.to_str().filter(|_| !word.is_file()).unwrap_or_default();
        Self::built_in(name).unwrap_or_else(|| if name == "-" { Self::Stdin } else { Self::File(word.into()) })
    }

    pub fn built_in(name: &str) -> Option<Self> {
        Bundled::named(name).map(Self::Bundled).or_else(|| Toy::named(name).map(Self::Toy))
    }

    pub fn name(&self) -> String {
        match self {
            Self::File(path) => path.display().to_string(),
            Self::Stdin => "standard input".into(),
            Self::Memory { name, .. } => name.clone(),
            Self::Bundled(bundled) => bundled.name.into(),
            Self::Toy(toy) => toy.name.into(),
        }
    }

    /// The word that names it on a command line.
    pub fn argument(&self) -> String {
        if matches!(self, Self::Stdin | Self::Memory { .. }) { "-".into() } else { self.name() }
    }

    /// The settings that a built-in dataset brings.
    pub fn suggests(&self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Bundled(bundled) => bundled.suggests,
            Self::Toy(toy) => toy.suggests,
            Self::File(_) | Self::Stdin | Self::Memory { .. } => &[],
        }
    }

    /// Whether it can be read only once.
    pub fn is_pipe(&self) -> bool {
        match self {
            Self::File(path) => !path.is_file(),
            Self::Stdin => true,
            Self::Memory { .. } | Self::Bundled(_) | Self::Toy(_) => false,
        }
    }

    /// A source that can be read more than once: a pipe is drained into memory.
    pub fn repeatable(&self) -> Result<Self> {
        if !self.is_pipe() {
            return Ok(self.clone());
        }
        let name = self.name();
        let bytes = drain(&name, self.open()?.0)?;
        Ok(Self::Memory { name, bytes: bytes.into() })
    }

    /// The bytes as stored, and how many there are if that is known.
    pub(super) fn open(&self) -> Result<(Bytes, u64)> {
        Ok(match self {
            Self::File(path) => {
                let file = File::open(path).map_err(|error| cannot_open(path, &error))?;
                let size = file.metadata().map_or(0, |about| about.len());
                (Box::new(file), size)
            }
            Self::Stdin if io::stdin().is_terminal() => {
                return Err(Error::usage(
                    "`-` reads data from standard input, but nothing is piped in. Try: cat FILE | marginscope -",
                ));
            }
            Self::Stdin => (Box::new(io::stdin()), 0),
            Self::Memory { bytes, .. } => (Box::new(Cursor::new(bytes.clone())), bytes.len() as u64),
            Self::Bundled(bundled) => (Box::new(bundled.content.as_bytes()), bundled.content.len() as u64),
            Self::Toy(_) => (Box::new(io::empty()), 0),
        })
    }
}

/// All of a stream, unless it is too large to hold.
pub(super) fn drain(name: &str, stream: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut stream = stream.take((system::memory_limit() / 5.0) as u64);
    stream.read_to_end(&mut bytes).map_err(|error| cannot_read(name, &error))?;
    system::reserve(4.0 * bytes.len() as f64, || (name.into(), "Save it to a file, unpacked, and open that."))?;
    Ok(bytes)
}

pub(super) fn cannot_open(path: &Path, error: &io::Error) -> Error {
    let name = path.display().to_string();
    if error.kind() != io::ErrorKind::NotFound {
        return cannot_read(&name, error);
    }
    let built_in = BUNDLED.iter().map(|bundled| bundled.name).chain(TOYS.iter().map(|toy| toy.name));
    let advice = match text::nearest(&name, built_in).filter(|near| strsim::jaro_winkler(near, &name) > 0.85) {
        Some(near) => format!("Did you mean the bundled dataset {near}?"),
        None => "Check the path; `marginscope datasets` lists the bundled data.".into(),
    };
    Error::data(format!("cannot open {name}: no such file. {advice}"))
}

#[expect(clippy::wildcard_enum_match_arm, reason = "an enum of another crate")]
pub(super) fn cannot_read(name: &str, error: &io::Error) -> Error {
    use io::ErrorKind::{InvalidData, InvalidInput, IsADirectory, UnexpectedEof};
    let advice = match error.kind() {
        IsADirectory => "Name one file. A dataset in parts must be saved as one first.",
        InvalidData | InvalidInput | UnexpectedEof => "The compressed file is damaged or cut short; copy it again.",
        _ => "Check the file and its permissions.",
    };
    Error::data(format!("cannot read {name}: {}. {advice}", system::reason(error)))
}
