//! The title and the header of a workbook's sheet, told as those of its CSV file would be.

use super::dialect::Dialect;
use super::records::Record;
use super::{note_skipped, take_headings, trained};
use crate::data::Provenance;
use crate::formats::table::Heading;
use crate::formats::{Layout, ReadOptions};

/// The headings, and the number of the first row of data. `head` is the first rows that have cells, with their numbers.
pub fn headings_of_cut_rows(
    file: &str,
    head: Vec<(u32, Vec<String>)>,
    options: &ReadOptions,
    provenance: &mut Provenance,
) -> (Vec<Heading>, u32) {
    let last = head.last().map_or(0, |row| row.0);
    let mut lines = vec![String::new(); last.min(MOST_ROWS) as usize];
    for (number, cells) in &head {
        let quoted = |cell: &String| format!("\"{}\"", cell.replace(['"', '\n', '\r'], " "));
        if let Some(line) = lines.get_mut(*number as usize - 1) {
            *line = cells.iter().map(quoted).collect::<Vec<_>>().join(",");
        }
    }
    let options = &ReadOptions { layout: Layout { separator: Some(b','), ..options.layout }, ..options.clone() };
    let as_trained = trained::layout(&lines, options);
    let dialect = as_trained.map_or_else(|| Dialect::detect(&lines, &options.layout, options.rules), |layout| layout.0);
    provenance.spelling.above = trained::checksum_above(&lines, dialect.skip);
    provenance.guesses.push(("skip", dialect.skip.to_string()));

    let (titles, table): (Vec<_>, Vec<_>) = head.into_iter().partition(|row| row.0 as usize <= dialect.skip);
    note_skipped(file, titles.len(), options, provenance);
    let record = |(line, cells): (u32, Vec<String>)| Record { cells: cells.into(), line, last_line: line };
    let mut records = table.into_iter().map(record).collect();
    let has_header = as_trained.map(|layout| layout.1).or(options.layout.header);
    let headings = take_headings(file, &mut records, has_header, dialect, options, provenance);
    (headings, records.first().map_or(last.saturating_add(1), |first| first.line))
}

/// The rows of an Excel sheet.
const MOST_ROWS: u32 = 1 << 20;
