//! Laying out a table to be scored as the training file was, where that fits it.
//!
//! The training file may have needed `--separator`, `--skip` or `--header`. They are tried and not forced, since the
//! rows to score often come from another program.

use rustc_hash::FxHashSet;

use super::dialect::{self, Dialect};
use crate::data::{Alphabet, Format, Input, Matching, Preparation};
use crate::formats::table::{LABEL_NAMES, cell, unique_names};
use crate::formats::{Layout, ReadOptions, Rules, Schema};

/// How many of the first rows must look like the training rows.
const ROWS_CHECKED: usize = 3;

/// The dialect, and whether there is a header. `None` if the training file's do not fit.
pub fn layout(head: &[String], options: &ReadOptions) -> Option<(Dialect, bool)> {
    let schema =
        options.like.as_ref().filter(|schema| matches!(schema.layout.format, Some(Format::Csv | Format::Xlsx)))?;
    let given = options.layout;
    let trained = schema.layout;
    let separator = given.separator.or(trained.separator)?;
    let has_header = given.header.or(trained.header)?;
    let starting_at =
        |skip| Dialect::detect(head, &Layout { separator: Some(separator), skip, ..given }, options.rules);
    let detected = starting_at(given.skip);
    let as_trained = starting_at(given.skip.or(trained.skip));
    // Where both start at one line, the detected one also knows a header that is written as a comment.
    let candidates = if detected.skip == as_trained.skip { [detected, as_trained] } else { [as_trained, detected] };
    let table = Candidate { head, schema, rules: options.rules };
    let fits = |dialect: &Dialect| match has_header {
        true => table.names_the_columns(dialect),
        false => table.starts_with_rows(dialect) && (given.skip.is_some() || table.skips_no_row(dialect)),
    };
    candidates.into_iter().find(fits).map(|dialect| (dialect, has_header))
}

/// A checksum of the lines above a table.
pub fn checksum_above(head: &[String], skip: usize) -> Option<u32> {
    head.get(..skip).filter(|above| !above.is_empty()).map(|above| crc32fast::hash(above.join("\n").as_bytes()))
}

struct Candidate<'a> {
    head: &'a [String],
    schema: &'a Schema,
    rules: Rules,
}

impl Candidate<'_> {
    fn needed(&self) -> impl Iterator<Item = &str> {
        self.schema.preparation.inputs().iter().map(Input::name).chain(self.schema.sequence.as_deref())
    }

    fn are_needed_among(&self, cells: &[String]) -> bool {
        let names: FxHashSet<String> =
            unique_names(cells.iter().map(|cell| Some(&**cell))).map(|(name, _)| name.to_lowercase()).collect();
        self.needed().all(|name| names.contains(&name.to_lowercase()))
    }

    fn records(&self, lines: &[String], separator: u8) -> Vec<Vec<String>> {
        dialect::records(lines, 0, separator, self.rules).into_iter().map(|record| record.1).collect()
    }

    fn names_the_columns(&self, dialect: &Dialect) -> bool {
        let mut lines = self.head.iter().skip(dialect.skip).skip_while(|line| line.trim().is_empty());
        let Some(first) = lines.next().map(|line| line.trim_start_matches(' ')) else { return false };
        // A heading may start with #, and must then not be passed over as a comment.
        let bare = first.trim_start_matches('#');
        let lines: Vec<String> = [bare.to_owned()].into_iter().chain(lines.take(20).cloned()).collect();
        let mut records = self.records(&lines, dialect.separator);
        let Some(name) = records.first_mut().and_then(|names| names.first_mut()) else { return false };
        if !dialect.commented_header {
            name.insert_str(0, &first[..first.len() - bare.len()]);
        }
        self.are_needed_among(&records[0])
    }

    fn starts_with_rows(&self, dialect: &Dialect) -> bool {
        let lines = self.head.get(dialect.skip..).unwrap_or_default();
        let records = self.records(lines, dialect.separator);
        // Any line is a row of one cell.
        let is_uncut = || {
            let usual = Dialect::detect(lines, &Layout::default(), self.rules);
            dialect::usual_width(&dialect::records(lines, usual.skip, usual.separator, self.rules)) > 1
        };
        records.first().is_some_and(|first| (first.len() > 1 || !is_uncut()) && !self.is_header(first))
            && records.iter().take(ROWS_CHECKED).all(|cells| self.is_row(cells))
    }

    fn is_header(&self, cells: &[String]) -> bool {
        let names_a_label =
            cells.iter().any(|cell| cell.len() > 1 && LABEL_NAMES.contains(&cell.to_lowercase().as_str()));
        let names_all = self.needed().all(|name| cells.iter().any(|cell| cell.eq_ignore_ascii_case(name)));
        names_a_label && !cells.iter().any(|cell| self.schema.classes.contains(cell)) || names_all
    }

    /// Lines that look like rows are skipped only if they are the very lines that training skipped.
    fn skips_no_row(&self, dialect: &Dialect) -> bool {
        let above = &self.head[..dialect.skip.min(self.head.len())];
        checksum_above(self.head, dialect.skip) == self.schema.spelling.above
            || !self.records(above, dialect.separator).iter().any(|cells| self.is_row(cells))
    }

    /// Whether a record has values like training's in the columns x1, x2, … that the model needs.
    fn is_row(&self, cells: &[String]) -> bool {
        let schema = self.schema;
        let cell_of = |name: &str| cells.get(name.strip_prefix('x')?.parse::<usize>().ok()?.checked_sub(1)?);
        let is_among = |known: &[String], cell: &str| {
            let key = Matching::AnyCase.key(cell);
            cell::is_missing(cell) || known.iter().any(|name| Matching::AnyCase.key(name) == key)
        };
        let has_known_label =
            schema.label.as_deref().and_then(cell_of).is_some_and(|cell| is_among(&schema.classes, cell));
        if let Preparation::Sequences(alphabet) = schema.preparation {
            let is_of_the_alphabet = |cell: &str| match alphabet {
                Alphabet::Dna => Alphabet::detect(cell.as_bytes()) == alphabet,
                Alphabet::Protein => !["seq", "sequence", "peptide", "protein"].contains(&cell.to_lowercase().as_str()),
            };
            let fits = |cell: &String| has_known_label || cell::is_sequence(cell) && is_of_the_alphabet(cell);
            return schema.sequence.as_deref().and_then(cell_of).is_some_and(fits);
        }
        let mut has_known_value = has_known_label;
        for input in schema.preparation.inputs() {
            let Some(cell) = cell_of(input.name()) else { return false };
            match input {
                Input::Number { .. } if cell::is_numeric(cell) || cell::is_missing(cell) || cell::is_stop(cell) => {
                    has_known_value = true;
                }
                Input::Number { .. } => return false,
                Input::Category { categories, .. } => has_known_value = has_known_value || is_among(categories, cell),
            }
        }
        has_known_value
    }
}
