//! A file as numbered lines of text, whatever its packing, encoding and line ends.

use std::collections::VecDeque;

use super::Progress;
use super::decode::{Charset, Decoding, is_utf16};
use super::source::{Bytes, Source, cannot_read};
use super::unpack::{Unpacked, unpack};
use crate::diagnostic::{Diagnostic, say, setting};
use crate::error::{Error, Result};
use crate::system;

/// The longest line or record, in bytes.
pub const LONGEST: usize = 256 << 20;

pub struct Lines {
    pub name: String,
    /// The number of the line last returned.
    pub number: u32,
    pub decoding: Decoding,
    buffer: String,
    /// Where the next line starts in `buffer`.
    start: usize,
    /// Lines that were looked at ahead of their turn.
    ahead: VecDeque<String>,
    current: String,
}

impl Lines {
    pub fn open(source: &Source, charset: Charset, progress: &Progress) -> Result<Self> {
        match unpack(source, progress)? {
            Unpacked::Text(first, rest) => Self::new(source.name(), &first, rest, charset),
            Unpacked::Typed(stored) => Err(stored.not_text()),
        }
    }

    pub fn new(name: String, first: &[u8], rest: Bytes, charset: Charset) -> Result<Self> {
        let decoding = Decoding::new(first, rest, charset);
        let control = |byte: &&u8| matches!(byte, 0..=8 | 14..=26 | 28..=31);
        if !is_utf16(decoding.encoding()) && first.iter().filter(control).count() > 2 + first.len() / 20 {
            return Err(Error::data(format!(
                "{name} is a binary file, not text. Export the data as CSV, Parquet, LIBSVM text, ARFF or FASTA."
            )));
        }
        Ok(Self {
            name,
            number: 0,
            decoding,
            buffer: String::new(),
            start: 0,
            ahead: VecDeque::new(),
            current: String::new(),
        })
    }

    /// An error at the line last returned.
    pub fn error(&self, message: impl Into<Diagnostic>) -> Error {
        Error::at_line(&self.name, self.number, message)
    }

    /// Whether a piece of this file's text stands for bytes that did not decode.
    pub fn is_garbled(&self, text: &str) -> bool {
        self.decoding.has_faults && text.contains(char::REPLACEMENT_CHARACTER)
    }

    /// The error for such bytes in `what`, such as "the label".
    pub fn garbled(&self, line: u32, what: &str) -> Error {
        let charset = self.decoding.encoding().name();
        let advice = say!["Retype it, or name the file's encoding with ", setting!("charset"), "."];
        Error::at_line(&self.name, line, say!["{what} has bytes that are not {charset}. ", advice])
    }

    /// Refuses to go on once a reader holds so much that preparing and fitting it would not fit in memory.
    pub fn check_memory(&self, held: usize) -> Result<()> {
        system::reserve(3.0 * held as f64, || {
            (format!("{}, by line {},", self.name, self.number), "Use part of the file, or a machine with more memory.")
        })
    }

    /// The next `skip` lines and a few hundred more, which all stay to be read.
    pub fn head(&mut self, skip: usize) -> Result<&[String]> {
        let mut size = 0;
        let mut filled = 0;
        let mut place = 0;
        while filled < 500 && place < 100_000 && (size < 1 << 20 || filled < 3) && self.look_ahead(place)? {
            if place >= skip {
                size += self.ahead[place].len();
                filled += usize::from(!self.ahead[place].trim().is_empty());
            }
            place += 1;
        }
        Ok(&self.ahead.make_contiguous()[..place])
    }

    /// The current line, and the next one that is not blank.
    pub fn text_and_next(&mut self) -> Result<(&str, Option<&str>)> {
        let mut place = 0;
        while place < 100 && self.look_ahead(place)? && self.ahead[place].trim().is_empty() {
            place += 1;
        }
        Ok((&self.current, self.ahead.get(place).map(String::as_str)))
    }

    /// Makes sure that `ahead` reaches `place`, if the file does.
    fn look_ahead(&mut self, place: usize) -> Result<bool> {
        if place == self.ahead.len() {
            let Some(line) = self.find_line()? else { return Ok(false) };
            self.ahead.push_back(without_mark(&self.buffer[line]).into());
        }
        Ok(true)
    }

    /// Moves on to the next line, if there is one.
    pub fn advance(&mut self) -> Result<bool> {
        match self.ahead.pop_front() {
            Some(line) => self.current = line,
            None => {
                let Some(line) = self.find_line()? else { return Ok(false) };
                self.current.clear();
                self.current.push_str(without_mark(&self.buffer[line]));
            }
        }
        self.number =
            self.number.checked_add(1).ok_or_else(|| self.error("the file has too many lines. Use part of it."))?;
        Ok(true)
    }

    /// The current line, without its line end.
    pub fn text(&self) -> &str {
        &self.current
    }

    /// Takes the next line from the file, and says where it lies in the buffer.
    fn find_line(&mut self) -> Result<Option<std::ops::Range<usize>>> {
        let mut searched = 0;
        let (length, ending) = loop {
            let rest = &self.buffer.as_bytes()[self.start..];
            let has_ended = self.decoding.has_ended;
            match memchr::memchr2(b'\n', b'\r', &rest[searched..]).map(|offset| searched + offset) {
                Some(end) if rest[end] == b'\n' => break (end, 1),
                // Whether a CR stands alone is not known until the bytes after it are.
                Some(end) if end + 2 < rest.len() || has_ended => {
                    let ending = [&b"\r\r\n"[..], b"\r\n"].into_iter().find(|ending| rest[end..].starts_with(ending));
                    break (end, ending.map_or(1, <[u8]>::len));
                }
                None if has_ended && rest.is_empty() => return Ok(None),
                None if has_ended => break (rest.len(), 0),
                found => searched = found.unwrap_or(rest.len()),
            }
            if searched > LONGEST {
                let number = self.number.saturating_add(self.ahead.len() as u32 + 1);
                let message = "the line is longer than the limit of 256 MiB. Check that this is the right file.";
                return Err(Error::at_line(&self.name, number, message));
            }
            self.refill()?;
        };
        let line = self.start..self.start + length;
        self.start = line.end + ending;
        Ok(Some(line))
    }

    fn refill(&mut self) -> Result<()> {
        system::cancel::check();
        self.buffer.drain(..std::mem::take(&mut self.start));
        self.check_memory(self.buffer.len())?;
        self.decoding.decode_more(&mut self.buffer).map_err(|error| cannot_read(&self.name, &error))
    }
}

/// Files joined end to end keep a byte order mark at each seam.
fn without_mark(line: &str) -> &str {
    line.trim_start_matches('\u{feff}')
}
