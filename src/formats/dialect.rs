//! How a table is spelled: its separator, where it starts, and where its cells and records end.

use rustc_hash::FxHashMap;

use super::ReadOptions;
use super::table::cell::{self, Kind};

/// Stands for runs of spaces and tabs.
pub const SPACES: u8 = b' ';

#[derive(Debug, Clone, Copy)]
pub struct Dialect {
    pub separator: u8,
    /// Lines above the table: a title, comments, Excel's `sep=`.
    pub skip: usize,
    /// Whether the first line kept is a header written as a comment, as NumPy does.
    pub commented_header: bool,
}

/// Rewrites lines as strict CSV: no padding around quotes, and one byte between cells.
pub struct Tidier {
    separator: u8,
    in_quotes: bool,
}

impl Tidier {
    pub fn new(separator: u8) -> Self {
        Self { separator, in_quotes: false }
    }

    /// Whether the record goes on in the next line.
    pub fn is_open(&self) -> bool {
        self.in_quotes
    }

    pub fn separators_in(&self, tidied: &[u8]) -> usize {
        memchr::memchr_iter(self.separator, tidied).count()
    }

    pub fn reader(&self) -> csv::ReaderBuilder {
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(self.separator);
        builder
    }

    pub fn push_line(&mut self, line: &str, out: &mut Vec<u8>) {
        let spaced = self.separator == SPACES;
        let line = if spaced && !self.in_quotes { line.trim() } else { line }.as_bytes();
        if !self.in_quotes && !spaced && memchr::memchr(b'"', line).is_none() {
            out.extend_from_slice(line);
            return out.push(b'\n');
        }
        let (mut at_cell_start, mut just_closed) = (!self.in_quotes, false);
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
                    out.push(self.separator);
                    continue;
                }
            }
            out.push(byte);
        }
        out.push(b'\n');
    }
}

/// A record of the file's head, and the index of its first line.
type Record = (usize, Vec<String>);

fn records(head: &[String], first: usize, separator: u8) -> Vec<Record> {
    let (mut tidier, mut bytes, mut starts) = (Tidier::new(separator), Vec::new(), Vec::new());
    for (index, line) in head.iter().enumerate().skip(first) {
        if !tidier.is_open() {
            if line.trim().is_empty() || is_comment(line) {
                continue;
            }
            starts.push(index);
        }
        // A line of absurd width is refused later, and its start is enough to judge by.
        tidier.push_line(&line[..line.floor_char_boundary(4 << 20)], &mut bytes);
    }
    let cells = |record: csv::StringRecord| record.iter().take(1 << 17).map(|cell| cell.trim().to_owned()).collect();
    let parsed = tidier.reader().from_reader(&bytes[..]).into_records().flatten().map(cells);
    starts.into_iter().zip(parsed).filter(|(_, cells): &Record| cells.iter().any(|cell| !cell.is_empty())).collect()
}

fn is_comment(line: &str) -> bool {
    let first_cell = line.split([',', ';', '\t', '|', ' ']).next().unwrap_or_default();
    line.trim_start().starts_with('#') && (first_cell.is_empty() || !cell::is_missing(first_cell))
}

/// The commonest number of cells; of equals, that of the later records.
fn usual_width(records: &[Record]) -> usize {
    let mut counts = FxHashMap::<usize, (usize, usize)>::default();
    for (line, cells) in records {
        let count = counts.entry(cells.len()).or_default();
        *count = (count.0 + 1, *line);
    }
    counts.into_iter().max_by_key(|&(_, count)| count).map_or(0, |(width, _)| width)
}

/// How well a separator explains the records: whether it splits them evenly, and into cells that make sense.
fn fitness(records: &[Record], separator: u8) -> f64 {
    let width = usual_width(records);
    if width < 2 {
        return 0.0;
    }
    let regular = || records.iter().filter(|(_, cells)| cells.len() == width);
    let cells = || regular().flat_map(|(_, cells)| cells.iter().take(200));
    let is_whole = |cell: &&String| {
        let is_number = cell::classify(cell).0 != Kind::Text;
        let is_two_numbers =
            !cell::is_numeric(cell) && cell.contains(' ') && cell.split_whitespace().all(cell::is_numeric);
        !cell.contains([';', '\t', '|', '"'])
            && !is_two_numbers
            && (!cell.contains(',') || is_number || separator != SPACES)
    };
    let whole = cells().filter(is_whole).count() as f64 / cells().count() as f64;
    // Commas and spaces also occur inside cells, so an equally even split by another sign is likelier.
    let prior = match separator {
        SPACES => 0.6,
        b',' => 0.95,
        _ => 1.0,
    };
    prior * (0.25 + whole * whole) * regular().count() as f64 / records.len() as f64
}

impl Dialect {
    pub fn detect(head: &[String], options: &ReadOptions) -> Self {
        let declared = head.first().and_then(|line| {
            let line = line.trim_matches('"').to_ascii_lowercase();
            line.strip_prefix("sep=").and_then(|rest| rest.bytes().next()).filter(u8::is_ascii)
        });
        let first = options.skip.unwrap_or(usize::from(declared.is_some()));
        let separator = options.separator.or(declared).unwrap_or_else(|| {
            let scored =
                [SPACES, b'|', b'\t', b';', b','].map(|sign| (fitness(&records(head, first, sign), sign), sign));
            scored.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map_or(b',', |(_, sign)| sign)
        });
        if options.skip.is_some() {
            return Self { separator, skip: first, commented_header: false };
        }
        let records = records(head, first, separator);
        let titles = title_count(&records, separator);
        let Some((start, cells)) = records.get(titles) else {
            return Self { separator, skip: first, commented_header: false };
        };
        // A comment just above rows of data, with a cell for each column, is their header.
        let above = (first..*start).rfind(|&line| !head[line].trim().is_empty()).filter(|&line| {
            let bare = head[line].trim_start().strip_prefix('#').map(str::to_owned);
            let names = self::records(bare.as_slice(), 0, separator);
            names.first().is_some_and(|(_, names)| {
                names.len() == cells.len() && !names.iter().any(|name| cell::is_numeric(name))
            }) && cells.iter().any(|cell| cell::is_numeric(cell))
        });
        let commented_header =
            above.is_some_and(|line| !head[line].trim_start()[1..].trim_start().starts_with(char::from(separator)));
        Self { separator, skip: above.unwrap_or(*start), commented_header }
    }
}

/// How many records stand above the table. A short row that holds numbers is broken data, and never a title.
fn title_count(records: &[Record], separator: u8) -> usize {
    let width = usual_width(records);
    let filled = |cells: &[String]| cells.iter().filter(|cell| !cell.is_empty()).count();
    let has_number = |cells: &[String]| cells.iter().any(|cell| cell::is_numeric(cell));
    let fullest =
        records.iter().filter(|(_, cells)| cells.len() == width).map(|(_, cells)| filled(cells)).max().unwrap_or(0);
    let is_header = |cells: &[String]| {
        cells.len() + 1 >= width && filled(cells) + 1 >= fullest && filled(cells) > 1 && !has_number(cells)
    };
    let is_title = |index: usize, cells: &[String]| {
        let header_follows = records.iter().skip(index + 1).take(20).any(|(_, cells)| is_header(cells));
        let next_is_header = records.get(index + 1).is_some_and(|(_, cells)| is_header(cells) && cells.len() == width);
        if cells.len() == width {
            // A spreadsheet pads a title to the table's width.
            let lone_text = filled(cells) == 1 && !has_number(cells);
            // A title of just as many words as there are columns shows by the empty line under it.
            let stands_apart = next_is_header
                && records[index + 1].0 > records[index].0 + 1
                && records.get(index + 2).is_some_and(|third| has_number(&third.1));
            stands_apart
                || lone_text && (header_follows || fullest > 2)
                || header_follows && filled(cells) + 1 < fullest
        } else if is_header(cells) && cells.len() < width {
            // R leaves out the heading of its row names.
            next_is_header
        } else {
            header_follows || !has_number(cells) && (cells.len() == 1 || separator == SPACES)
        }
    };
    if fullest < 2 {
        return 0;
    }
    records.iter().enumerate().take(records.len() - 1).take_while(|(index, (_, cells))| is_title(*index, cells)).count()
}

pub fn separator_name(separator: u8) -> String {
    match separator {
        b',' => "comma".into(),
        b';' => "semicolon".into(),
        b'\t' => "tab".into(),
        b'|' => "pipe".into(),
        SPACES => "space".into(),
        other => char::from(other).into(),
    }
}
