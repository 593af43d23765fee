//! Undoing gzip, and naming the binary files that cannot be read.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use flate2::bufread::GzDecoder;

use super::source::{Bytes, cannot_read};
use crate::error::{Error, Result};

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

/// Undoes gzip and refuses other binary files. Returns the text's first bytes, and the rest.
pub fn unpack(name: &str, mut bytes: Bytes) -> Result<(Vec<u8>, Bytes)> {
    let mut start = Vec::new();
    // Twice packed is an easy slip; deeper than that is not data.
    for _ in 0..3 {
        (&mut bytes).take(4096).read_to_end(&mut start).map_err(|error| cannot_read(name, &error))?;
        if !start.starts_with(b"\x1f\x8b") {
            break;
        }
        bytes = Box::new(Members::new(Box::new(Cursor::new(std::mem::take(&mut start)).chain(bytes))));
    }
    match BINARY.iter().find(|(magic, ..)| start.starts_with(magic)) {
        Some((_, kind, advice)) => Err(Error::data(format!("{name} is {kind}, not text. {advice}"))),
        None => Ok((start, bytes)),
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
