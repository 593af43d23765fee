//! Undoing gzip, and naming the binary files that cannot be read.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use flate2::bufread::GzDecoder;

use super::Progress;
use super::source::{Bytes, Source, cannot_read};
use super::typed::{Container, Stored};
use crate::error::{Error, Result};

/// How a binary file starts, what it is, and how to turn it into text.
const BINARY: &[(&[u8], &str, &str)] = &[
    (b"ARROW1\0", "an Arrow or Feather file", "Convert it with pandas: read_feather(FILE).to_parquet(OUT)."),
    (b"\x89HDF", "an HDF5 file", "Export the table as CSV."),
    (b"SQLite format", "an SQLite database", "Export the table with `sqlite3 -csv -header`."),
    (b"%PDF-", "a PDF document", "Export the table as CSV."),
    (b"BZh91AY", "compressed with bzip2", "Pipe it in: bzcat FILE | marginscope -"),
    (b"\xfd7zXZ", "compressed with xz", "Pipe it in: xzcat FILE | marginscope -"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd", "Pipe it in: zstdcat FILE | marginscope -"),
];

/// What a source holds, under any gzip.
pub enum Unpacked {
    /// Its first bytes, and the rest.
    Text(Vec<u8>, Bytes),
    Typed(Stored),
}

/// Undoes gzip, and refuses the binary files that cannot be read.
pub fn unpack(source: &Source, progress: &Progress) -> Result<Unpacked> {
    let name = &source.name();
    let (stored, size) = source.open()?;
    let mut bytes = progress.counting(stored, size);
    let mut is_as_stored = true;
    let mut start = Vec::new();
    // Twice packed is an easy slip; deeper than that is not data.
    for _ in 0..3 {
        (&mut bytes).take(4096).read_to_end(&mut start).map_err(|error| cannot_read(name, &error))?;
        if !start.starts_with(b"\x1f\x8b") {
            break;
        }
        is_as_stored = false;
        bytes = Box::new(Members::new(Box::new(Cursor::new(std::mem::take(&mut start)).chain(bytes))));
    }
    if let Some((kind, advice)) = unreadable(&start) {
        return Err(Error::data(format!("{name} is {kind}. {advice}")));
    }
    match (Container::of(&start), source) {
        (None, _) => Ok(Unpacked::Text(start, bytes)),
        (Some(container), Source::File(path)) if is_as_stored && !source.is_pipe() => {
            Ok(Unpacked::Typed(Stored::in_file(name.clone(), container, path.clone(), size)))
        }
        (Some(container), _) => {
            Stored::in_memory(name.clone(), container, Cursor::new(start).chain(bytes)).map(Unpacked::Typed)
        }
    }
}

/// What a binary file is, and how to turn it into one that can be read.
fn unreadable(start: &[u8]) -> Option<(&'static str, &'static str)> {
    match start {
        [0x80, 2..=5, ..] => {
            Some(("a Python pickle, which is not safe to read", "In Python, save the table with to_parquet."))
        }
        [b'P', b'A', b'R', b'E', rest @ ..] if rest.contains(&0) => {
            Some(("an encrypted Parquet file", "Save a copy with no encryption."))
        }
        _ => BINARY.iter().find(|(magic, ..)| start.starts_with(magic)).map(|&(_, kind, advice)| (kind, advice)),
    }
}

/// A gzip file's members, one after another. Tapes and `dd` pad the last with zeros, which `MultiGzDecoder` refuses.
struct Members(Option<GzDecoder<BufReader<Bytes>>>);

impl Members {
    fn new(packed: Bytes) -> Self {
        Self(Some(GzDecoder::new(BufReader::with_capacity(1 << 15, packed))))
    }
}

impl Read for Members {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let has_more = skip_zeros(member.get_mut())?;
            self.0 = self.0.take().filter(|_| has_more).map(|member| GzDecoder::new(member.into_inner()));
        }
        Ok(0)
    }
}

/// Says whether anything follows the zeros.
fn skip_zeros(bytes: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let available = bytes.fill_buf()?;
        match available.iter().take_while(|&&byte| byte == 0).count() {
            0 => return Ok(!available.is_empty()),
            zeros => bytes.consume(zeros),
        }
    }
}
