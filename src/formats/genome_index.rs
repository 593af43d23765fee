//! Checking a genome's `.fai`, and doing without one.

use std::fs::File;
use std::io::{self, BufRead, Seek, SeekFrom};
use std::num::NonZero;
use std::path::Path;

use noodles_fasta::fai::{Index, Record};
use noodles_fasta::io::IndexedReader;

use super::source::cannot_read;
use crate::error::{Error, Result};
use crate::system::cancel;

/// The most of a header that is looked at.
const LONGEST_HEADER: u64 = 4096;

/// Whether the first and the last chromosome each start just after their header. Any change before one would move it.
pub fn fits_its_index(reader: &mut IndexedReader<impl BufRead + Seek>) -> bool {
    let records: &[Record] = reader.index().as_ref();
    let Some(ends) = records.first().cloned().zip(records.last().cloned()) else { return false };
    <[Record; 2]>::from(ends).iter().all(|record| {
        let mut before = vec![0; record.position().min(LONGEST_HEADER) as usize];
        let file = reader.get_mut();
        let read = file
            .seek(SeekFrom::Start(record.position() - before.len() as u64))
            .and_then(|_| file.read_exact(&mut before));
        let header = before.strip_suffix(b"\n").and_then(|text| text.rsplit(|&byte| byte == b'\n').next());
        read.is_ok() && header.and_then(name_in) == Some(record.name())
    })
}

fn name_in(header: &[u8]) -> Option<&[u8]> {
    header.strip_prefix(b">")?.trim_ascii().split(u8::is_ascii_whitespace).next()
}

/// A chromosome, as far as it has been read.
struct Chromosome {
    name: Vec<u8>,
    offset: u64,
    letters: u64,
    /// The bytes that end a line, and the letters of a full one.
    ending: u64,
    width: u64,
    has_short_line: bool,
}

/// One pass that holds no line. Unlike the indexer of `noodles`, it allows blank lines after a chromosome, as samtools does.
pub fn index_of(path: &Path, name: &str) -> Result<Index> {
    let unread = |error: io::Error| cannot_read(name, &error);
    let mut file = io::BufReader::with_capacity(1 << 16, File::open(path).map_err(unread)?);
    let mut chromosomes: Vec<Chromosome> = Vec::new();
    let mut offset = 0;
    for line in 1.. {
        cancel::check();
        let Some(&first) = file.fill_buf().map_err(unread)?.first() else { break };
        if first == b'>' {
            let mut header = Vec::new();
            offset += file.read_until(b'\n', &mut header).map_err(unread)? as u64;
            let name = name_in(&header).unwrap_or_default().into();
            let ending = 1 + u64::from(header.ends_with(b"\r\n"));
            chromosomes.push(Chromosome { name, offset, letters: 0, ending, width: 0, has_short_line: false });
            continue;
        }
        let Line { bytes, letters, has_space } = skip_line(&mut file).map_err(unread)?;
        if has_space {
            let message =
                "this line has a space or a tab, which would count as a letter. Remove those, as `seqkit seq -g` does.";
            return Err(Error::at_line(name, line, message));
        }
        offset += bytes;
        match chromosomes.last_mut() {
            None if letters > 0 => {
                return Err(Error::at_line(name, line, "a genome is FASTA, and starts with a line like >chr1."));
            }
            None => {}
            Some(own) => {
                own.width = if own.letters == 0 { letters } else { own.width };
                let is_too_long = letters > own.width;
                let follows_short_line = letters > 0 && own.has_short_line;
                let ends_otherwise = letters > 0 && bytes > letters && bytes != letters + own.ending;
                if is_too_long || follows_short_line || ends_otherwise {
                    let message = "a chromosome's lines must be of one length, but for its last. Rewrap it, as `seqkit seq` does.";
                    return Err(Error::at_line(name, line, message));
                }
                own.has_short_line |= letters < own.width || letters == 0;
                own.letters += letters;
            }
        }
    }
    let record = |own: Chromosome| {
        let width = NonZero::new(own.width)?;
        Some(Record::new(own.name, own.letters, own.offset, width, width.saturating_add(own.ending)))
    };
    let records: Vec<Record> = chromosomes.into_iter().filter_map(record).collect();
    if records.is_empty() {
        return Err(Error::data(format!("{name} has no sequences. Give the genome as FASTA.")));
    }
    Ok(records.into())
}

struct Line {
    bytes: u64,
    /// The bytes that are not its end.
    letters: u64,
    has_space: bool,
}

fn skip_line(file: &mut impl BufRead) -> io::Result<Line> {
    let mut has_space = false;
    let mut bytes = 0;
    let mut ends = 0;
    loop {
        let buffer = file.fill_buf()?;
        let end = memchr::memchr(b'\n', buffer).map(|place| place + 1);
        let piece = &buffer[..end.unwrap_or(buffer.len())];
        let length = piece.len();
        ends += piece.iter().rev().take_while(|byte| b"\r\n".contains(byte)).count() as u64;
        bytes += length as u64;
        has_space |= memchr::memchr2(b' ', b'\t', piece).is_some();
        file.consume(length);
        if end.is_some() || length == 0 {
            return Ok(Line { bytes, letters: bytes - ends, has_space });
        }
    }
}
