//! A pane's numbers on their way to a CSV file.

use std::path::Path;

use crate::error::Result;
use crate::{system, text};

/// Work that holds what it needs of the state, so that it can be done off the drawing thread.
pub type Later<T> = Box<dyn FnOnce() -> T + Send>;

pub struct Table {
    /// Such as "the weights".
    pub what: &'static str,
    /// The heading first.
    lines: Later<Result<Vec<Vec<String>>>>,
}

impl Table {
    /// What the table is that `--edits` reads.
    pub const EDITS: &str = "the edits";

    /// A table that is quick to make.
    pub fn new(what: &'static str, heading: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        let rows = Vec::from_iter(rows);
        Self::later(what, heading, || rows)
    }

    pub fn later(
        what: &'static str,
        heading: &[&str],
        rows: impl FnOnce() -> Vec<Vec<String>> + Send + 'static,
    ) -> Self {
        Self::attempted(what, heading, || Ok(rows()))
    }

    /// As [`Self::later`], where the work can fail.
    pub fn attempted(
        what: &'static str,
        heading: &[&str],
        rows: impl FnOnce() -> Result<Vec<Vec<String>>> + Send + 'static,
    ) -> Self {
        let heading: Vec<String> = heading.iter().map(|title| title.to_string()).collect();
        Self { what, lines: Box::new(|| Ok([heading].into_iter().chain(rows()?).collect())) }
    }

    /// From lines whose first is the heading.
    pub fn with_heading(what: &'static str, lines: impl FnOnce() -> Vec<Vec<String>> + Send + 'static) -> Self {
        Self { what, lines: Box::new(|| Ok(lines())) }
    }

    /// A number in full precision, or an empty cell.
    pub fn cell(value: Option<f64>) -> String {
        value.map(text::exact).unwrap_or_default()
    }

    pub fn write(self, path: &Path) -> Result<()> {
        let lines = (self.lines)()?;
        system::write_atomically(path, |file| {
            let mut csv = csv::WriterBuilder::new().flexible(true).from_writer(file);
            for row in &lines {
                csv.write_record(row.iter().map(|cell| text::csv_cell(cell)))?;
            }
            csv.flush()
        })
    }
}
