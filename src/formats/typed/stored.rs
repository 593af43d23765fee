//! A binary file, which unlike text must be read out of order.

use std::fs::File;
use std::io::{BufReader, Cursor, Read, Seek};
use std::path::PathBuf;

use bytes::Bytes;
use zip::ZipArchive;

use super::decoding;
use crate::error::{Error, Result};
use crate::formats::source::{cannot_open, drain};
use crate::text;

/// What a file's first bytes say that it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Container {
    Parquet,
    Npy,
    Zip,
    /// Microsoft's compound file: an `.xls` workbook, or any under a password.
    Compound,
}

impl Container {
    pub fn of(start: &[u8]) -> Option<Self> {
        match start {
            // A table's heading may be PAR1, but text has no control codes or zeros after it.
            [b'P', b'A', b'R', b'1', rest @ ..] if rest.first() == Some(&0x15) || rest.contains(&0) => {
                Some(Self::Parquet)
            }
            [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => Some(Self::Npy),
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Some(Self::Zip),
            [0xd0, 0xcf, 0x11, 0xe0, ..] => Some(Self::Compound),
            _ => None,
        }
    }

    fn what(self) -> &'static str {
        match self {
            Self::Parquet => "a Parquet file",
            Self::Npy => "a NumPy array",
            Self::Zip => "a workbook, an .npz file or another zip archive",
            Self::Compound => "an Excel workbook",
        }
    }
}

pub struct Stored {
    pub name: String,
    pub container: Container,
    pub size: u64,
    pub(super) place: Place,
}

pub(super) enum Place {
    File(PathBuf),
    Memory(Bytes),
}

pub(super) trait Seekable: Read + Seek {}
impl<T: Read + Seek> Seekable for T {}

pub(super) type Reader = Box<dyn Seekable>;

/// A file within a zip archive.
pub(super) struct Member {
    pub name: String,
    /// Unpacked.
    pub size: u64,
    pub packed_size: u64,
}

impl Stored {
    pub fn in_file(name: String, container: Container, path: PathBuf, size: u64) -> Self {
        Self { name, container, size, place: Place::File(path) }
    }

    /// For a pipe or a gzip file, which can be read only from end to end.
    pub fn in_memory(name: String, container: Container, stream: impl Read) -> Result<Self> {
        let bytes = drain(&name, stream)?;
        Ok(Self { name, container, size: bytes.len() as u64, place: Place::Memory(bytes.into()) })
    }

    pub(super) fn reader(&self) -> Result<Reader> {
        Ok(match &self.place {
            Place::File(path) => Box::new(BufReader::new(File::open(path).map_err(|error| cannot_open(path, &error))?)),
            Place::Memory(bytes) => Box::new(Cursor::new(bytes.clone())),
        })
    }

    pub(super) fn archive(&self) -> Result<ZipArchive<Reader>> {
        let reader = self.reader()?;
        decoding(self, || ZipArchive::new(reader))
    }

    pub(super) fn members(&self) -> Result<Vec<Member>> {
        let mut archive = self.archive()?;
        let member = |index| {
            let member = decoding(self, || archive.by_index_raw(index))?;
            if member.encrypted() {
                return Err(self.encrypted());
            }
            Ok(Member {
                name: String::from_utf8_lossy(member.name_raw()).into(),
                size: member.size(),
                packed_size: member.compressed_size(),
            })
        };
        (0..self.archive()?.len()).map(member).collect()
    }

    pub(super) fn damaged(&self, why: &str) -> Error {
        let why = why.lines().next().unwrap_or_default().trim_start_matches("Parquet error: ");
        let why = text::visible(&why[..why.floor_char_boundary(100)]);
        let or = if self.container == Container::Parquet { ", or has encrypted columns" } else { "" };
        Error::data(format!("{} is damaged or cut short{or} ({why}). Copy it or save it again.", self.name))
    }

    pub(super) fn encrypted(&self) -> Error {
        Error::data(format!("{} is encrypted. Save a copy with no password.", self.name))
    }

    /// For where only text will do.
    pub fn not_text(&self) -> Error {
        Error::data(format!("{} is {}, but text is needed here. Save it as text.", self.name, self.container.what()))
    }
}
