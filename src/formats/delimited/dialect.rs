//! How a table is spelled: its separator, and where it starts.

use rustc_hash::FxHashMap;

use super::tidier::{SPACES, Tidier};
use crate::formats::table::cell::{self, Kind};
use crate::formats::{Layout, Rules};

#[derive(Debug, Clone, Copy)]
pub struct Dialect {
    pub separator: u8,
    /// Lines above the table: a title, comments, Excel's `sep=`.
    pub skip: usize,
    /// Whether the first line kept is a header written as a comment, as NumPy does.
    pub commented_header: bool,
}

/// A record of the file's head, and the index of its first line.
pub type Record = (usize, Vec<String>);

pub fn records(head: &[String], first: usize, separator: u8, rules: Rules) -> Vec<Record> {
    let mut tidier = Tidier::new(separator, rules);
    let mut bytes = Vec::new();
    let mut starts = Vec::new();
    for (index, line) in head.iter().enumerate().skip(first) {
        if !tidier.is_open() {
            if line.trim().is_empty() || is_comment(line) {
                continue;
            }
            starts.push(index);
        }
        let next = head[index + 1..].iter().take(100).find(|next| !next.trim().is_empty());
        // A line of absurd width is refused later, and its start is enough to judge by.
        tidier.push_line(&line[..line.floor_char_boundary(4 << 20)], next.map(String::as_str), &mut bytes);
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
pub fn usual_width(records: &[Record]) -> usize {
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
    pub fn detect(head: &[String], given: &Layout, rules: Rules) -> Self {
        let declared = head.first().and_then(|line| {
            let line = line.trim_matches('"').to_ascii_lowercase();
            line.strip_prefix("sep=").and_then(|rest| rest.bytes().next()).filter(u8::is_ascii)
        });
        let first = given.skip.unwrap_or(usize::from(declared.is_some()));
        let separator = given.separator.or(declared).unwrap_or_else(|| {
            let scored =
                [SPACES, b'|', b'\t', b';', b','].map(|sign| (fitness(&records(head, first, sign, rules), sign), sign));
            scored.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map_or(b',', |(_, sign)| sign)
        });
        if given.skip.is_some() {
            return Self { separator, skip: first, commented_header: false };
        }
        let records = records(head, first, separator, rules);
        let titles = title_count(&records, separator);
        let Some((start, cells)) = records.get(titles) else {
            return Self { separator, skip: first, commented_header: false };
        };
        // A comment just above rows of data, with a cell for each column, is their header.
        let above = (first..*start).rfind(|&line| !head[line].trim().is_empty()).filter(|&line| {
            let bare = head[line].trim_start().strip_prefix('#').map(str::to_owned);
            let names = self::records(bare.as_slice(), 0, separator, rules);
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
