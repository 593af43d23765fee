//! CSV and its relatives, read record by record into a table.

use std::collections::VecDeque;
use std::io::{self, Read};

use super::dialect::{Dialect, Tidier, separator_name};
use super::lines::{LONGEST, Lines};
use super::table::cell::{self, Kind};
use super::table::{Heading, MOST_COLUMNS, Table, check_width};
use super::{Batches, ReadOptions};
use crate::data::{Dataset, Format, Input, Preparation, Reading, classes};
use crate::error::{Error, Result};
use crate::text;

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
    failure: Option<Error>,
}

impl Feed<'_> {
    fn gather_record(&mut self) -> Result<()> {
        let mut first = 0;
        while self.lines.advance()? {
            let mut line = self.lines.text();
            if !self.tidier.is_open() {
                if line.trim_matches(['\u{1a}', ' ', '\t']).is_empty() {
                    continue;
                }
                first = self.lines.number;
            }
            if std::mem::take(&mut self.strip_comment_sign) {
                line = line.trim_start().trim_start_matches('#');
            }
            self.tidier.push_line(line, &mut self.pending);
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
struct Record {
    cells: csv::StringRecord,
    line: u32,
    last_line: u32,
}

struct Records<'a>(csv::Reader<Feed<'a>>);

impl Records<'_> {
    /// Reads the next record that has something in it.
    fn next(&mut self, record: &mut Record) -> Result<bool> {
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

    fn lines(&self) -> &Lines {
        self.0.get_ref().lines
    }
}

pub fn read(lines: &mut Lines, options: &ReadOptions, batches: &mut Batches) -> Result<Dataset> {
    let name = lines.name.clone();
    let dialect = Dialect::detect(lines.head()?, options);
    let mut reading = Reading { format: Format::Csv, ..Reading::default() };
    let mut skipped = 0;
    while (lines.number as usize) < dialect.skip && lines.advance()? {
        skipped += usize::from(!lines.text().trim().is_empty());
    }
    if skipped > 0 && options.skip.is_none() {
        reading
            .notes
            .push(format!("{name}: skipped {} above the table; --skip overrides", text::counted(skipped, "line")));
    }
    if dialect.commented_header {
        reading.notes.push(format!("{name}: took the line that starts with # as the header; --skip overrides"));
    }
    let tidier = Tidier::new(dialect.separator);
    let (builder, strip_comment_sign) = (tidier.reader(), dialect.commented_header);
    let feed = Feed {
        lines,
        tidier,
        strip_comment_sign,
        pending: Vec::new(),
        handed: 0,
        spans: VecDeque::new(),
        failure: None,
    };
    let mut records = Records(builder.from_reader(feed));

    let (mut head, mut record, mut cells_held) = (Vec::new(), Record::default(), 0);
    while head.len() < 1000 && (cells_held < 1 << 18 || head.len() < 3) && records.next(&mut record)? {
        cells_held += record.cells.len() + record.cells.as_slice().len() / 16;
        head.push(record.clone());
    }
    let has_header = options.header.unwrap_or_else(|| dialect.commented_header || starts_with_header(&head, options));
    let headings = headings(&head, has_header);
    if !has_header && options.header.is_none() && !head.is_empty() {
        reading.notes.push(format!("{name}: no header, so the columns are x1, x2, ...; --header true overrides"));
    }
    reading.guesses.push(("separator", separator_name(dialect.separator)));
    reading.guesses.push(("skip", dialect.skip.to_string()));
    reading.guesses.push(("header", has_header.to_string()));

    let mut body = Body { table: Table::new(&name, headings, options)?, comments: 0, wrapped: Vec::new() };
    for record in head.drain(..).skip(usize::from(has_header)) {
        body.push(&record, records.lines())?;
    }
    while records.next(&mut record)? {
        batches.offer(body.table.held(), || {
            body.table.drain().into_dataset(reading.clone(), options, dialect.separator)
        })?;
        body.push(&record, records.lines())?;
    }
    if body.comments > 0 {
        reading.notes.push(format!("{name}: skipped {} starting with #", text::counted(body.comments, "line")));
    }
    if !body.wrapped.is_empty() {
        let which = text::some_of(&body.wrapped, 5);
        reading.notes.push(format!("{name}: a quoted cell runs over several lines in the rows at line {which}"));
    }
    body.table.into_dataset(reading, options, dialect.separator)
}

struct Body {
    table: Table,
    comments: usize,
    /// The lines where records of several lines start.
    wrapped: Vec<u32>,
}

impl Body {
    fn push(&mut self, record: &Record, lines: &Lines) -> Result<()> {
        let Record { cells, line, last_line } = record;
        let width = self.table.width();
        let fits =
            cells.len() == width || cells.len() > width && cells.iter().skip(width).all(|cell| cell.trim().is_empty());
        if !fits && cells[0].trim_start().starts_with('#') {
            self.comments += 1;
            return Ok(());
        }
        if !fits {
            let advice = if last_line > line {
                format!("A quote here runs on to line {last_line}; close it.")
            } else {
                "Add or remove cells, quote any cell that holds the separator, or set --separator.".into()
            };
            let found = text::counted(cells.len(), "cell");
            return Err(Error::at_line(
                &lines.name,
                *line,
                format!("this row has {found}, but the table has {width} columns. {advice}"),
            ));
        }
        if last_line > line {
            self.wrapped.push(*line);
        }
        lines.check_memory(self.table.push_row(*line, cells.iter()))
    }
}

fn headings(head: &[Record], has_header: bool) -> Vec<Heading> {
    let Some((first, rest)) = head.split_first() else { return Vec::new() };
    if !has_header {
        let width = rest.get(1).filter(|third| third.cells.len() == rest[0].cells.len()).unwrap_or(first).cells.len();
        return vec![Heading::default(); width];
    }
    let mut names: Vec<&str> = first.cells.iter().collect();
    if rest.len() > 1 && rest.iter().all(|record| record.cells.len() == names.len() + 1) {
        // Either every row ends in a separator, or R has left out the heading of its row names.
        let trailing = rest.iter().all(|record| record.cells[names.len()].trim().is_empty());
        let row_names: rustc_hash::FxHashSet<&str> = rest.iter().map(|record| &record.cells[0]).collect();
        if !trailing && row_names.len() == rest.len() {
            names.insert(0, "");
        }
    }
    let widest = rest.iter().map(|record| record.cells.len()).max().unwrap_or(names.len());
    while names.len() > widest && names.last().is_some_and(|name| name.trim().is_empty()) {
        names.pop();
    }
    names.into_iter().map(|name| Heading { name: Some(name.trim().into()), ..Heading::default() }).collect()
}

/// A first row is a header when it is unlike the rows below it.
fn starts_with_header(head: &[Record], options: &ReadOptions) -> bool {
    let Some((first, rest)) = head.split_first() else { return false };
    let cells: Vec<&str> = first.cells.iter().map(str::trim).collect();
    if let Some(Preparation::Table(inputs)) = options.like.as_ref().map(|schema| &schema.preparation) {
        let named = |input: &Input| cells.iter().any(|cell| cell.eq_ignore_ascii_case(input.name()));
        if inputs.iter().take(200).all(named) {
            return true;
        }
    }
    // Files joined end to end repeat their header, which must not make it look like data.
    let has_numbers = cells.iter().any(|cell| cell::is_numeric(cell));
    let is_other = |record: &&Record| {
        record.cells != first.cells
            || has_numbers
            || rest.iter().take(3).all(|record| !record.cells.iter().any(cell::is_numeric))
    };
    let below =
        |column: usize| rest.iter().filter(is_other).filter_map(move |record| record.cells.get(column)).map(str::trim);
    let (mut words, mut recurring, mut numbers, mut heads_classes) = (0, 0, 0, false);
    for (column, &cell) in cells.iter().enumerate() {
        let present = || below(column).filter(|cell| cell::classify(cell).0 != Kind::Missing);
        let numeric_below =
            2 * present().take(50).filter(|cell| cell::is_numeric(cell)).count() > present().take(50).count();
        let key = classes::key(cell);
        match cell::classify(cell).0 {
            Kind::Missing => {}
            _ if cell::is_numeric(cell) => numbers += 1,
            _ if cell::is_sequence(cell) && cell.len() >= 15 && present().all(cell::is_sequence) => recurring += 1,
            _ if present().any(|other| classes::key(other) == key) => recurring += 1,
            _ if numeric_below && !cell::is_infinite(cell) => return true,
            _ if cell::is_date(cell) => numbers += 1,
            _ => {
                words += 1;
                let values: rustc_hash::FxHashSet<&str> = present().collect();
                heads_classes |= 2 * values.len() <= present().count() && values.len() > 1;
            }
        }
    }
    // pandas heads unnamed columns 0, 1, 2, …
    let numbered = cells
        .iter()
        .skip_while(|cell| cell.is_empty())
        .zip(0..)
        .take_while(|(cell, n)| **cell == n.to_string())
        .count();
    let counts_up = numbered >= 2 && numbered + words + usize::from(cells[0].is_empty()) == cells.len();
    let label_like = |cell: &&str| super::table::LABEL_NAMES.contains(&cell.to_lowercase().as_str()) && cell.len() > 1;
    recurring == 0 && (words > 0 && numbers == 0 || heads_classes || cells.iter().any(label_like))
        || counts_up && recurring == 0 && numbered >= 3
}
