//! A file as numbered lines of UTF-8, whatever its packing, character set and line ends.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use encoding_rs::{Decoder, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::source::{Bytes, Source, cannot_read, unpack};
use crate::error::{Error, Result};
use crate::system;

/// The longest line or record, in bytes.
pub const LONGEST: usize = 256 << 20;
const CHUNK: usize = 1 << 17;

/// Lets another thread watch a read, and call it off.
#[derive(Debug, Clone, Default)]
pub struct Progress(Arc<Counters>);

#[derive(Debug, Default)]
struct Counters {
    done: AtomicU64,
    total: AtomicU64,
    cancelled: AtomicBool,
}

impl Progress {
    /// Bytes read, and bytes in all, which is 0 for a pipe.
    pub fn bytes(&self) -> (u64, u64) {
        (self.0.done.load(Relaxed), self.0.total.load(Relaxed))
    }

    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }
}

struct Counted(Bytes, Progress);

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.0.done.fetch_add(count as u64, Relaxed);
        Ok(count)
    }
}

pub struct Lines {
    pub name: String,
    /// The number of the line last returned.
    pub number: u32,
    bytes: Bytes,
    progress: Progress,
    /// Absent for UTF-8, which needs no decoding.
    decoder: Option<Decoder>,
    charset_was_given: bool,
    met_legacy_bytes: bool,
    buffer: Vec<u8>,
    /// Where the next line starts in `buffer`.
    start: usize,
    ended: bool,
    /// Lines that were looked at ahead of their turn.
    ahead: VecDeque<String>,
    current: String,
    checksum: crc32fast::Hasher,
}

impl Lines {
    pub fn open(source: &Source, charset: Option<&'static Encoding>, progress: &Progress) -> Result<Self> {
        let (name, (stored, size)) = (source.name(), source.open()?);
        progress.0.total.fetch_add(size, Relaxed);
        let (first, rest) = unpack(&name, Box::new(Counted(stored, progress.clone())))?;
        let (encoding, mark) =
            Encoding::for_bom(&first).unwrap_or_else(|| (charset.unwrap_or_else(|| sniff(&first)), 0));
        let control = |byte: &&u8| matches!(byte, 0..=8 | 14..=26 | 28..=31);
        if encoding.is_ascii_compatible() && first.iter().filter(control).count() > 2 + first.len() / 20 {
            return Err(Error::data(format!(
                "{name} is a binary file, not text. Export the data as CSV, LIBSVM text, ARFF or FASTA."
            )));
        }
        Ok(Self {
            name,
            number: 0,
            bytes: Box::new(io::Cursor::new(first[mark..].to_vec()).chain(rest)),
            progress: progress.clone(),
            decoder: (encoding != UTF_8).then(|| encoding.new_decoder_without_bom_handling()),
            charset_was_given: charset.is_some(),
            met_legacy_bytes: false,
            buffer: Vec::new(),
            start: 0,
            ended: false,
            ahead: VecDeque::new(),
            current: String::new(),
            checksum: crc32fast::Hasher::new(),
        })
    }

    pub fn charset(&self) -> &'static str {
        match self.decoder.as_ref().map(Decoder::encoding) {
            Some(encoding) if encoding == UTF_16LE => "utf-16le",
            Some(encoding) if encoding == UTF_16BE => "utf-16be",
            None if !self.met_legacy_bytes => "utf-8",
            _ => "windows-1252",
        }
    }

    pub fn guessed_legacy_charset(&self) -> bool {
        self.met_legacy_bytes
    }

    pub fn checksum(&self) -> u32 {
        self.checksum.clone().finalize()
    }

    /// An error at the line last returned.
    pub fn error(&self, message: impl AsRef<str>) -> Error {
        Error::at_line(&self.name, self.number, message)
    }

    /// Refuses to go on once a reader holds so much that preparing and fitting it would not fit in memory.
    pub fn check_memory(&self, held: usize) -> Result<()> {
        system::reserve(3.0 * held as f64, || {
            (format!("{}, by line {},", self.name, self.number), "Use part of the file, or a machine with more memory.")
        })
    }

    /// The next few hundred lines, which stay to be read.
    pub fn head(&mut self) -> Result<&[String]> {
        let mut size: usize = self.ahead.iter().map(String::len).sum();
        let mut filled = self.ahead.iter().filter(|line| !line.trim().is_empty()).count();
        while filled < 500 && self.ahead.len() < 100_000 && (size < 1 << 20 || filled < 3) && self.read_line()? {
            size += self.current.len();
            filled += usize::from(!self.current.trim().is_empty());
            self.ahead.push_back(std::mem::take(&mut self.current));
        }
        Ok(self.ahead.make_contiguous())
    }

    /// Moves on to the next line, if there is one.
    pub fn advance(&mut self) -> Result<bool> {
        match self.ahead.pop_front() {
            Some(line) => self.current = line,
            None if self.read_line()? => {}
            None => return Ok(false),
        }
        self.number =
            self.number.checked_add(1).ok_or_else(|| self.error("the file has too many lines. Use part of it."))?;
        Ok(true)
    }

    /// The current line, without its line end.
    pub fn text(&self) -> &str {
        &self.current
    }

    fn read_line(&mut self) -> Result<bool> {
        let mut searched = 0;
        let (length, ending) = loop {
            let rest = &self.buffer[self.start..];
            match memchr::memchr2(b'\n', b'\r', &rest[searched..]).map(|offset| searched + offset) {
                Some(end) if rest[end] == b'\n' => break (end, 1),
                // Whether a CR stands alone is not known until the bytes after it are.
                Some(end) if end + 2 < rest.len() || self.ended => {
                    let ending = [&b"\r\r\n"[..], b"\r\n"].into_iter().find(|ending| rest[end..].starts_with(ending));
                    break (end, ending.map_or(1, <[u8]>::len));
                }
                None if self.ended && rest.is_empty() => return Ok(false),
                None if self.ended => break (rest.len(), 0),
                found => searched = found.unwrap_or(rest.len()),
            }
            if searched > LONGEST {
                return Err(self
                    .error_ahead("the line is longer than the limit of 256 MiB. Check that this is the right file."));
            }
            self.refill()?;
        };
        let line = &self.buffer[self.start..self.start + length];
        self.current.clear();
        match std::str::from_utf8(line) {
            // Files joined end to end keep a byte order mark at each seam.
            Ok(text) => self.current.push_str(text.trim_start_matches('\u{feff}')),
            Err(_) if self.charset_was_given => {
                return Err(self.error_ahead("this is not UTF-8. Try --charset windows-1252."));
            }
            Err(_) => {
                self.current.push_str(&WINDOWS_1252.decode_without_bom_handling(line).0);
                self.met_legacy_bytes = true;
            }
        }
        self.start += length + ending;
        Ok(true)
    }

    fn error_ahead(&self, message: &str) -> Error {
        Error::at_line(&self.name, self.number.saturating_add(self.ahead.len() as u32 + 1), message)
    }

    fn refill(&mut self) -> Result<()> {
        if self.progress.0.cancelled.load(Relaxed) {
            return Err(Error::data(format!("reading {} was called off", self.name)));
        }
        self.buffer.drain(..std::mem::take(&mut self.start));
        let kept = self.buffer.len();
        self.check_memory(kept)?;
        let read = (&mut self.bytes).take(CHUNK as u64).read_to_end(&mut self.buffer);
        self.ended = read.map_err(|error| cannot_read(&self.name, &error))? < CHUNK;
        self.checksum.update(&self.buffer[kept..]);
        if let Some(decoder) = &mut self.decoder {
            let raw = self.buffer.split_off(kept);
            let mut text = String::with_capacity(3 * raw.len() + 16);
            let _ = decoder.decode_to_string(&raw, &mut text, self.ended);
            self.buffer.extend_from_slice(text.as_bytes());
        }
        Ok(())
    }
}

/// Without a byte order mark, UTF-16 shows as a zero in every other byte.
fn sniff(start: &[u8]) -> &'static Encoding {
    let zeros = |first: usize| start.iter().skip(first).step_by(2).filter(|&&byte| byte == 0).count();
    match (zeros(0), zeros(1)) {
        (even, odd) if 4 * odd > start.len() && 10 * even < odd => UTF_16LE,
        (even, odd) if 4 * even > start.len() && 10 * odd < even => UTF_16BE,
        _ => UTF_8,
    }
}
