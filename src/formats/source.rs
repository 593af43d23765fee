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

const SPREADSHEET: &str = "Save the sheet as CSV, or run `libreoffice --headless --convert-to csv FILE`.";

/// How a binary file starts, what it is, and how to turn it into text.
const BINARY: &[(&[u8], &str, &str)] = &[
    (b"PK\x03\x04", "a spreadsheet (.xlsx, .ods) or a zip archive", "Save the sheet as CSV, or unzip the archive."),
    (b"\xd0\xcf\x11\xe0", "an Excel spreadsheet (.xls)", SPREADSHEET),
    (b"PAR1\x15", "a Parquet file", "Convert it with pandas: read_parquet(FILE).to_csv(OUT)."),
    (b"ARROW1\0", "an Arrow or Feather file", "Convert it with pandas: read_feather(FILE).to_csv(OUT)."),
    (b"\x93NUMPY", "a NumPy array", "Convert it with numpy.savetxt(OUT, array, delimiter=',')."),
    (b"\x89HDF", "an HDF5 file", "Export the table as CSV."),
    (b"SQLite format", "an SQLite database", "Export the table with `sqlite3 -csv -header`."),
    (b"%PDF-", "a PDF document", "Export the table as CSV."),
    (b"BZh91AY", "compressed with bzip2", "Pipe it in: bzcat FILE | marginscope -"),
    (b"\xfd7zXZ", "compressed with xz", "Pipe it in: xzcat FILE | marginscope -"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd", "Pipe it in: zstdcat FILE | marginscope -"),
];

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
            _ => &[],
        }
    }

    /// A source that can be read more than once: a pipe is drained into memory.
    pub fn repeatable(&self) -> Result<Self> {
        match self {
            Self::File(path) if path.is_file() => Ok(self.clone()),
            Self::File(_) | Self::Stdin => {
                let (name, mut bytes) = (self.name(), Vec::new());
                let mut reader = self.open()?.0.take((system::memory_limit() / 5.0) as u64);
                reader.read_to_end(&mut bytes).map_err(|error| cannot_read(&name, &error))?;
                system::reserve(4.0 * bytes.len() as f64, || (name.clone(), "Save it to a file, and open that."))?;
                Ok(Self::Memory { name, bytes: bytes.into() })
            }
            _ => Ok(self.clone()),
        }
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

fn cannot_open(path: &Path, error: &io::Error) -> Error {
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

pub(super) fn cannot_read(name: &str, error: &io::Error) -> Error {
    use io::ErrorKind::{InvalidData, InvalidInput, IsADirectory, UnexpectedEof};
    let advice = match error.kind() {
        IsADirectory => "Name a file inside it.",
        InvalidData | InvalidInput | UnexpectedEof => "The compressed file is damaged or cut short; copy it again.",
        _ => "Check the file and its permissions.",
    };
    Error::data(format!("cannot read {name}: {}. {advice}", system::reason(error)))
}

/// Undoes gzip and refuses other binary files. Returns the text's first bytes, and the rest.
pub(super) fn unpack(name: &str, mut bytes: Bytes) -> Result<(Vec<u8>, Bytes)> {
    let mut start = Vec::new();
    // Twice packed is an easy slip; deeper than that is not data.
    for _ in 0..3 {
        (&mut bytes).take(4096).read_to_end(&mut start).map_err(|error| cannot_read(name, &error))?;
        if !start.starts_with(b"\x1f\x8b") {
            break;
        }
        bytes = Box::new(flate2::read::MultiGzDecoder::new(Cursor::new(std::mem::take(&mut start)).chain(bytes)));
    }
    match BINARY.iter().find(|(magic, ..)| start.starts_with(magic)) {
        Some((_, kind, advice)) => Err(Error::data(format!("{name} is {kind}, not text. {advice}"))),
        None => Ok((start, bytes)),
    }
}
