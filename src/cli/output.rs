//! Results to standard output; notes, warnings and progress to standard error.

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use clap::ArgMatches;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use super::{Failure, Outcome, flags};
use crate::diagnostic::Diagnostic;
use crate::plot::Sheet;
use crate::run::diagnosis::Finding;
use crate::system::{AtomicFile, IgnoreClosed, cannot_write};
use crate::text;

/// A dead standard error is no reason to lose a result, so failures to write there are ignored.
pub fn say(kind: &str, message: &dyn Display) {
    let _ = writeln!(io::stderr(), "{kind}: {}", text::visible(&message.to_string()));
}

pub fn say_findings<'a>(findings: impl IntoIterator<Item = &'a Finding>) {
    findings.into_iter().for_each(|finding| say(if finding.is_warning { "warning" } else { "note" }, finding));
}

pub fn print_json(value: &impl Serialize) -> io::Result<()> {
    writeln!(IgnoreClosed(io::stdout()), "{}", serde_json::to_string_pretty(value)?)
}

/// Prints rows with their cells lined up.
pub fn print_table(rows: &[Vec<String>]) -> io::Result<()> {
    use unicode_width::UnicodeWidthStr;
    let cell = |row: &Vec<String>, column: usize| text::visible(&row[column]).into_owned();
    let width = |column: usize| {
        rows.iter().filter(|row| column + 1 < row.len()).map(|row| cell(row, column).width()).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
    let mut out = IgnoreClosed(io::stdout().lock());
    for row in rows {
        let padded = |column: usize| {
            cell(row, column) + &" ".repeat(2 + widths[column].saturating_sub(cell(row, column).width()))
        };
        writeln!(out, "{}", (0..row.len()).map(padded).collect::<String>().trim_end())?;
    }
    Ok(())
}

/// Writes CSV, and reports failures as the I/O errors that they are.
pub struct Csv<W: Write>(csv::Writer<W>);

impl<W: Write> Csv<W> {
    pub fn new(out: W) -> Self {
        Self(csv::Writer::from_writer(out))
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "an enum of another crate")]
    pub fn row<T: AsRef<[u8]>>(&mut self, cells: impl IntoIterator<Item = T>) -> io::Result<()> {
        self.0.write_record(cells).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => io::Error::other(format!("{other:?}")),
        })
    }

    pub fn finish(self) -> io::Result<W> {
        self.0.into_inner().map_err(csv::IntoInnerError::into_error)
    }
}

/// A bar on standard error, hidden when that is no terminal. It vanishes when dropped.
pub fn progress_bar(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{elapsed:>4} [{bar:24}] {wide_msg}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(length)
        .with_style(style.progress_chars("=> "))
        .with_finish(indicatif::ProgressFinish::AndClear);
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    bar
}

/// Gives `write` the file named by `--out`, which appears only if all goes well, or else standard output.
pub fn write_result(
    matches: &ArgMatches,
    write: impl FnOnce(&mut dyn Write) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let Some(path) = flags::path_given(matches, "out") else { return write(&mut io::stdout().lock()) };
    let mut file = AtomicFile::create(path)?;
    match write(&mut file) {
        Err(Failure::Output(error)) => Err(cannot_write(path, &error).into()),
        outcome => outcome.and_then(|()| Ok(file.commit()?)),
    }
}

/// Writes lines, of which the first is the heading, as CSV.
pub fn write_table(matches: &ArgMatches, table: &[Vec<String>]) -> Outcome {
    write_result(matches, |out| {
        let mut csv = Csv::new(out);
        table.iter().try_for_each(|line| csv.row(line.iter().map(|cell| text::csv_cell(cell))))?;
        Ok(csv.finish()?.flush()?)
    })?;
    Ok(ExitCode::SUCCESS)
}

pub fn wants_plot(matches: &ArgMatches) -> bool {
    flags::out_ending(matches).is_some_and(|ending| ending == "svg")
}

/// Writes the plot if `--out` ends in `.svg`, and else the table.
pub fn write_table_or_plot(matches: &ArgMatches, table: &[Vec<String>], plot: impl FnOnce() -> Sheet) -> Outcome {
    if !wants_plot(matches) {
        return write_table(matches, table);
    }
    write_result(matches, |out| Ok(out.write_all(plot().to_svg().as_bytes())?))?;
    Ok(ExitCode::SUCCESS)
}

/// Shows that work of unknown length is going on, until it is dropped.
pub fn spinner(doing: &'static str) -> ProgressBar {
    let bar = progress_bar(1).with_message(doing);
    bar.set_style(
        ProgressStyle::with_template("{elapsed:>4} {msg}").unwrap_or_else(|_| ProgressStyle::default_spinner()),
    );
    bar
}

/// The notes on a file that is read in batches, each of which has its own.
#[derive(Default)]
pub struct Notes(Vec<Diagnostic>);

impl Notes {
    const MOST: usize = 20;

    pub fn add(&mut self, notes: Vec<Diagnostic>) {
        for note in notes {
            if self.0.len() < Self::MOST && !self.0.contains(&note) {
                self.0.push(note);
            }
        }
    }

    pub fn say(&self) {
        self.0.iter().for_each(|note| say("note", note));
    }
}
