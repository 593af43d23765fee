//! Rewriting lines as strict CSV: no padding around quotes, and one byte between cells.

use crate::formats::Rules;

/// Stands for runs of spaces and tabs.
pub const SPACES: u8 = b' ';

pub struct Tidier {
    separator: u8,
    in_quotes: bool,
    /// Whether a quote that is left open may be plain text. Programs that write tabs or bars seldom quote at all.
    allows_stray_quotes: bool,
    /// How many separators the last whole record had, and the present one has so far.
    separators_before: usize,
    separators: usize,
}

impl Tidier {
    pub fn new(separator: u8, rules: Rules) -> Self {
        let allows_stray_quotes = matches!(separator, b'\t' | b'|') && rules == Rules::Current;
        Self { separator, in_quotes: false, allows_stray_quotes, separators_before: 0, separators: 0 }
    }

    /// Whether the record goes on in the next line.
    pub fn is_open(&self) -> bool {
        self.in_quotes
    }

    /// Whether [`Self::push_line`] needs to see the line after this one.
    pub fn looks_ahead_of(&self, line: &str) -> bool {
        self.allows_stray_quotes && !self.in_quotes && line.contains('"')
    }

    pub fn separators_in(&self, text: &[u8]) -> usize {
        memchr::memchr_iter(self.separator, text).count()
    }

    pub fn reader(&self) -> csv::ReaderBuilder {
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(self.separator);
        builder
    }

    /// Adds a line to `out`, and says whether a quote in it was taken as text. `next` is the next line that is not blank.
    pub fn push_line(&mut self, line: &str, next: Option<&str>, out: &mut Vec<u8>) -> bool {
        let starts_record = !self.in_quotes;
        if starts_record {
            self.separators_before = std::mem::take(&mut self.separators);
        }
        let before = out.len();
        self.push_with_quoting(line, out);
        let is_stray = starts_record && self.in_quotes && self.allows_stray_quotes && self.is_whole_row(line, next);
        if is_stray {
            out.truncate(before);
            self.push_cell_by_cell(line, out);
        }
        is_stray
    }

    /// Whether a line is a row like those around it, so that no cell of it can run on.
    fn is_whole_row(&self, line: &str, next: Option<&str>) -> bool {
        let own = self.separators_in(line.as_bytes());
        let is_like_the_next = next.is_none_or(|next| self.separators_in(next.as_bytes()) == own);
        let is_full = match self.separators_before {
            0 => !next.is_some_and(|next| next.contains('"')),
            before => own >= before,
        };
        own > 0 && is_like_the_next && is_full
    }

    /// Cuts at every separator. A cell keeps its quotes as text unless it is wholly within them.
    fn push_cell_by_cell(&mut self, line: &str, out: &mut Vec<u8>) {
        let separator = char::from(self.separator);
        let quoted = |cell: &str| {
            let inner = cell.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
            let text = inner.map_or_else(|| cell.to_owned(), |inner| inner.replace("\"\"", "\""));
            format!("\"{}\"", text.replace('"', "\"\""))
        };
        out.extend(line.split(separator).map(quoted).collect::<Vec<_>>().join(&separator.to_string()).bytes());
        out.push(b'\n');
        self.in_quotes = false;
        self.separators = self.separators_in(line.as_bytes());
    }

    fn push_with_quoting(&mut self, line: &str, out: &mut Vec<u8>) {
        let spaced = self.separator == SPACES;
        let line = if spaced && !self.in_quotes { line.trim() } else { line }.as_bytes();
        if !self.in_quotes && !spaced && memchr::memchr(b'"', line).is_none() {
            if self.allows_stray_quotes {
                self.separators = self.separators_in(line);
            }
            out.extend_from_slice(line);
            return out.push(b'\n');
        }
        let mut at_cell_start = !self.in_quotes;
        let mut just_closed = false;
        for &byte in line {
            let blank = byte == b' ' || byte == b'\t';
            let separates = if spaced { blank } else { byte == self.separator };
            let was_closed = std::mem::take(&mut just_closed);
            if self.in_quotes {
                (self.in_quotes, just_closed) = (byte != b'"', byte == b'"');
            } else if blank && at_cell_start && (spaced || !separates) {
                continue;
            } else {
                self.in_quotes = byte == b'"' && (at_cell_start || was_closed);
                at_cell_start = separates;
                if separates {
                    self.separators += 1;
                    out.push(self.separator);
                    continue;
                }
            }
            out.push(byte);
        }
        out.push(b'\n');
    }
}
