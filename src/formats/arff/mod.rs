//! Weka's ARFF, dense and sparse.

mod header;
mod rows;
mod sparse;
mod tokens;

use super::lines::Lines;
use super::table::{Declared, Heading, Table};
use super::{Batches, ReadOptions};
use crate::data::{Dataset, Format, Provenance};
use crate::error::Result;
use sparse::SparseRows;
use tokens::Token;

pub fn read(lines: &mut Lines, options: &ReadOptions, batches: &mut Batches) -> Result<Dataset> {
    let headings = header::read(lines, options)?;
    let mut has_row = next_row(lines)?;
    if has_row && sparse::suits(&headings, lines.text().trim(), options) {
        let mut rows = SparseRows::new(lines, &headings, options);
        while has_row {
            batches.offer(rows.held(), || rows.drain(options))?;
            rows.push(lines, &entries(lines, &headings)?)?;
            has_row = next_row(lines)?;
        }
        return rows.drain(options);
    }
    let mut table = Table::of_text(lines, headings.clone(), options)?;
    while has_row {
        let mut tokens: Vec<Token> = headings.iter().map(rows::omitted).collect();
        entries(lines, &headings)?.into_iter().for_each(|(attribute, token)| tokens[attribute] = token);
        batches.offer(table.held(), || finish(table.drain(), options))?;
        table.push_marked_row(lines, tokens.iter().zip(&headings).map(|(token, heading)| marked(token, heading)))?;
        has_row = next_row(lines)?;
    }
    finish(table, options)
}

/// Moves on to the next line that is neither blank nor a comment.
fn next_row(lines: &mut Lines) -> Result<bool> {
    while lines.advance()? {
        let line = lines.text().trim();
        if !line.is_empty() && !line.starts_with('%') {
            return Ok(true);
        }
    }
    Ok(false)
}

fn entries<'a>(lines: &'a Lines, headings: &[Heading]) -> Result<rows::Entries<'a>> {
    rows::entries(lines.text().trim(), headings).map_err(|message| lines.error(message))
}

/// A value, and whether it is text whatever it looks like.
fn marked<'a>(token: &'a Token, heading: &Heading) -> (&'a str, bool) {
    (&token.0, !rows::is_missing(token) && matches!(heading.declared, Some(Declared::Nominal(_) | Declared::Text)))
}

fn finish(table: Table, options: &ReadOptions) -> Result<Dataset> {
    table.into_dataset(Provenance { format: Format::Arff, ..Provenance::default() }, options, b',')
}
