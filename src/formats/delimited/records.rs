//! A table's records, each with the lines that it stands on.

use std::collections::VecDeque;
use std::io::{self, Read};

use super::dialect::Dialect;
use super::tidier::Tidier;
use crate::error::{Error, Result};
use crate::formats::Rules;
use crate::formats::lines::{LONGEST, Lines};
use crate::formats::table::{MOST_COLUMNS, check_width};

/// Hands whole records to the `csv` crate. It keeps the true line numbers and notices an unclosed quote,
/// neither of which the crate does.
struct Feed<'a> {
    lines: &'a mut Lines,
    tidier: Tidier,
    strip_comment_sign: bool,
    pending: Vec<u8>,
    handed: usize,
    /// The first and last line of each record not yet parsed.
    spans: VecDeque<(u32, u32)>,
    /// The lines in which a quote was taken as text.
    stray_quotes: Vec<u32>,
    failure: Option<Error>,
}

impl Feed<'_> {
    fn gather_record(&mut self) -> Result<()> {
        let mut first = 0;
        while self.lines.advance()? {
            let number = self.lines.number;
            let looks_ahead = self.tidier.looks_ahead_of(self.lines.text());
            let (mut line, next) = if looks_ahead { self.lines.text_and_next()? } else { (self.lines.text(), None) };
            if !self.tidier.is_open() {
                if line.trim_matches(['\u{1a}', ' ', '\t']).is_empty() {
                    continue;
                }
                first = number;
            }
            if std::mem::take(&mut self.strip_comment_sign) {
                line = line.trim_start().trim_start_matches('#');
            }
            if self.tidier.push_line(line, next, &mut self.pending) {
                self.stray_quotes.push(number);
            }
            if line.len() > MOST_COLUMNS && !line.contains('"') {
                check_width(&self.lines.name, 1 + self.tidier.separators_in(&self.pending))?;
            }
            if !self.tidier.is_open() {
                self.spans.push_back((first, self.lines.number));
                return Ok(());
            }
            if self.pending.len() > LONGEST {
                break;
            }
        }
        if self.tidier.is_open() {
            let message = "a quote opens here and is never closed. Close it, or write a quote inside a cell as \"\".";
            return Err(Error::at_line(&self.lines.name, first, message));
        }
        Ok(())
    }
}

impl Read for Feed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.handed == self.pending.len() {
            self.pending.clear();
            self.handed = 0;
            self.failure = self.gather_record().err();
        }
        if self.failure.is_some() {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let count = (&self.pending[self.handed..]).read(buffer)?;
        self.handed += count;
        Ok(count)
    }
}

#[derive(Clone, Default)]
pub struct Record {
    pub cells: csv::StringRecord,
    pub line: u32,
    pub last_line: u32,
}

pub struct Records<'a>(csv::Reader<Feed<'a>>);

impl<'a> Records<'a> {
    pub fn new(lines: &'a mut Lines, dialect: Dialect, rules: Rules) -> Self {
        let tidier = Tidier::new(dialect.separator, rules);
        let builder = tidier.reader();
        Self(builder.from_reader(Feed {
            lines,
            tidier,
            strip_comment_sign: dialect.commented_header,
            pending: Vec::new(),
            handed: 0,
            spans: VecDeque::new(),
            stray_quotes: Vec::new(),
            failure: None,
        }))
    }

    /// Reads the next record that has something in it.
    pub fn next(&mut self, record: &mut Record) -> Result<bool> {
        loop {
            let found = self.0.read_record(&mut record.cells);
            let feed = self.0.get_mut();
            if !found.map_err(|error| feed.failure.take().unwrap_or_else(|| feed.lines.error(error.to_string())))? {
                return Ok(false);
            }
            (record.line, record.last_line) = feed.spans.pop_front().unwrap_or_default();
            if record.cells.iter().any(|cell| !cell.trim().is_empty()) {
                return Ok(true);
            }
        }
    }

    pub fn stray_quotes(&self) -> &[u32] {
        &self.0.get_ref().stray_quotes
    }

    pub fn lines(&self) -> &Lines {
        self.0.get_ref().lines
    }
}
