//! CSV and its relatives, read record by record into a table.

mod dialect;
mod header;
mod orange;
mod records;
mod sheet;
mod tidier;
mod trained;

use rustc_hash::FxHashSet;

use super::lines::Lines;
use super::table::{Heading, Table, cell};
use super::{Batches, ReadOptions};
use crate::data::{Dataset, Format, Provenance};
use crate::diagnostic::{say, setting};
use crate::error::{Error, Result};
use crate::text;
use dialect::{Dialect, separator_name};
use records::{Record, Records};
pub use sheet::headings_of_cut_rows;

/// Whether a file to be scored can be read as the training file was.
pub fn is_as_trained(head: &[String], options: &ReadOptions) -> bool {
    trained::layout(head, options).is_some()
}

pub fn read(lines: &mut Lines, options: &ReadOptions, batches: &mut Batches) -> Result<Dataset> {
    let name = lines.name.clone();
    let mut provenance = Provenance { format: Format::Csv, ..Provenance::default() };
    let first_lines = lines.head(options.lines_above())?;
    let as_trained = trained::layout(first_lines, options);
    let dialect =
        as_trained.map_or_else(|| Dialect::detect(first_lines, &options.layout, options.rules), |layout| layout.0);
    provenance.spelling.above = trained::checksum_above(first_lines, dialect.skip);
    skip_to_table(lines, dialect, options, &mut provenance)?;

    let mut records = Records::new(lines, dialect, options.rules);
    let mut head = first_records(&mut records)?;
    let has_header = as_trained.map(|layout| layout.1).or(options.layout.header);
    let headings = take_headings(&name, &mut head, has_header, dialect, options, &mut provenance);
    let table = Table::of_text(records.lines(), headings, options)?;
    let mut body = Body { table, separator: dialect.separator, options, comments: 0, wrapped: Vec::new() };
    for record in head {
        body.push(&record, records.lines())?;
    }
    let mut record = Record::default();
    while records.next(&mut record)? {
        batches.offer(body.table.held(), || {
            body.table.drain().into_dataset(provenance.clone(), options, dialect.separator)
        })?;
        body.push(&record, records.lines())?;
    }
    if body.comments > 0 {
        provenance
            .notes
            .push(say![format!("skipped {} starting with #", text::counted(body.comments, "line"))].in_file(&name));
    }
    if !body.wrapped.is_empty() {
        let which = text::some_of(&body.wrapped, 5);
        provenance.notes.push(say!["a quoted cell runs over several lines in the rows at line {which}"].in_file(&name));
    }
    if !records.stray_quotes().is_empty() {
        let which = text::some_of(records.stray_quotes(), 5);
        provenance.notes.push(say!["took a quote that is not closed as text, at line {which}"].in_file(&name));
    }
    body.table.into_dataset(provenance, options, dialect.separator)
}

/// A small table's records as plain text, each with its line.
pub fn plain_records(lines: &mut Lines) -> Result<Vec<(u32, Vec<String>)>> {
    let options = ReadOptions::default();
    let dialect = Dialect::detect(lines.head(0)?, &options.layout, options.rules);
    skip_to_table(lines, dialect, &options, &mut Provenance::default())?;
    let mut records = Records::new(lines, dialect, options.rules);
    let mut record = Record::default();
    let mut all = Vec::new();
    while records.next(&mut record)? {
        all.push((record.line, record.cells.iter().map(|cell| cell.trim().to_owned()).collect()));
        records.lines().check_memory(100 * all.len())?;
    }
    Ok(all)
}

fn skip_to_table(
    lines: &mut Lines,
    dialect: Dialect,
    options: &ReadOptions,
    provenance: &mut Provenance,
) -> Result<()> {
    let mut skipped = 0;
    while (lines.number as usize) < dialect.skip && lines.advance()? {
        skipped += usize::from(!lines.text().trim().is_empty());
    }
    let name = &lines.name;
    note_skipped(name, skipped, options, provenance);

    if dialect.commented_header {
        provenance.notes.push(
            say!["took the line that starts with # as the header; ", setting!("skip"), " overrides"].in_file(name),
        );
    }
    provenance.guesses.push(("separator", separator_name(dialect.separator)));
    provenance.guesses.push(("skip", dialect.skip.to_string()));
    Ok(())
}

fn note_skipped(file: &str, skipped: usize, options: &ReadOptions, provenance: &mut Provenance) {
    if skipped > 0 && options.layout.skip.is_none() {
        let count = text::counted(skipped, if provenance.format.has_lines() { "line" } else { "row" });
        provenance.notes.push(say!["skipped {count} above the table; ", setting!("skip"), " overrides"].in_file(file));
    }
}

/// Enough records to tell a header by.
fn first_records(records: &mut Records) -> Result<Vec<Record>> {
    let mut head = Vec::new();
    let mut record = Record::default();
    let mut cells_held = 0;
    while head.len() < 1000 && (cells_held < 1 << 18 || head.len() < 3) && records.next(&mut record)? {
        cells_held += record.cells.len() + record.cells.as_slice().len() / 16;
        head.push(record.clone());
    }
    Ok(head)
}

/// Takes any header off the front of `head`. `has_header` is `None` where it must be guessed.
fn take_headings(
    file: &str,
    head: &mut Vec<Record>,
    has_header: Option<bool>,
    dialect: Dialect,
    options: &ReadOptions,
    provenance: &mut Provenance,
) -> Vec<Heading> {
    let orange = orange::Header::find(head).filter(|_| has_header != Some(false) && options.has_current_rules());
    let has_header = has_header
        .unwrap_or_else(|| dialect.commented_header || orange.is_some() || header::starts_with_header(head, options));
    if !has_header && options.layout.header.is_none() && !head.is_empty() {
        provenance.notes.push(
            say!["no header, so the columns are x1, x2, ...; ", setting!("header"), " true overrides"].in_file(file),
        );
    }
    provenance.guesses.push(("header", has_header.to_string()));
    if let Some(orange) = &orange {
        head.drain(1..=orange.extra_records);
        provenance.notes.push(say!["took the two rows under the names as Orange's types and roles"].in_file(file));
    }
    let mut headings = header::headings(head, has_header);
    if let Some(orange) = orange {
        orange.describe(&mut headings);
    }
    head.drain(..usize::from(has_header).min(head.len()));
    headings
}

struct Body<'a> {
    table: Table,
    separator: u8,
    options: &'a ReadOptions,
    comments: usize,
    /// The lines where records of several lines start.
    wrapped: Vec<u32>,
}

impl Body<'_> {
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
                say!["A quote here runs on to line {last_line}; close it."]
            } else {
                say![
                    "Add or remove cells, quote any cell that holds the separator, or use ",
                    setting!("separator"),
                    "."
                ]
            };
            let found = text::counted(cells.len(), "cell");
            return Err(Error::at_line(
                &lines.name,
                *line,
                say!["this row has {found}, but the table has {width} columns. ", advice],
            ));
        }
        if last_line > line {
            if self.options.has_current_rules() && self.swallows_rows(record) {
                let message = format!(
                    "a quote opens here and runs over the rows down to line {last_line}. Close it, or write a quote inside a cell as \"\"."
                );
                return Err(Error::at_line(&lines.name, *line, message));
            }
            self.wrapped.push(*line);
        }
        self.table.push_row(lines, *line, cells.iter())
    }

    /// Whether each line of a record is a whole row by itself, and they are alike as rows are. Prose is not.
    fn swallows_rows(&self, record: &Record) -> bool {
        let separator = char::from(self.separator);
        let unquoted = record.cells.iter().collect::<Vec<_>>().join(&separator.to_string());
        let lines = unquoted.lines().filter(|line| !line.trim().is_empty());
        let rows: Vec<Vec<&str>> = lines.map(|line| line.split(separator).map(str::trim).collect()).collect();
        let width = self.table.width();
        let are_numbers = |column: usize| rows.iter().all(|row| cell::is_numeric(row[column]));
        // Two lines of a letter can have a comma each.
        let recur = |column: usize| {
            let values = || rows.iter().map(|row| row[column]).filter(|value| !value.is_empty());
            rows.len() > 2 && values().collect::<FxHashSet<_>>().len() < values().count()
        };
        rows.len() > 1
            && rows.iter().all(|row| row.len() == width)
            && (0..width).any(|column| are_numbers(column) || recur(column))
    }
}
