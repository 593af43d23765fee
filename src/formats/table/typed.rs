//! Filling a table with values that have types of their own, and so need no parsing.

use std::ops::{Range, RangeInclusive};

use super::Table;
use super::cell::{self, Kind};
use super::column::{Cells, Declared, Heading};
use super::nature::Nature;
use crate::data::{Dataset, Provenance};
use crate::error::Result;
use crate::formats::ReadOptions;

/// From here on a whole number may not survive as an `f64`, so its digits are kept.
const TOO_MANY_DIGITS: u128 = 1_000_000_000_000_000;

/// As pandas spells it.
pub fn truth(value: bool) -> &'static str {
    if value { "True" } else { "False" }
}

impl Cells {
    pub fn push_missing(&mut self) {
        self.push_value(Kind::Missing, f64::NAN);
    }

    #[inline]
    pub fn push_number(&mut self, number: f64) {
        if number.is_nan() {
            self.push_missing();
        } else if number.is_infinite() {
            // It is refused only if the column is used, as in a CSV file.
            self.push_text(&number.to_string());
        } else {
            self.push_value(if number as i64 as f64 == number { Kind::Whole } else { Kind::Fraction }, number);
        }
    }

    pub fn push_whole(&mut self, number: i128) {
        if number.unsigned_abs() < TOO_MANY_DIGITS {
            self.push_value(Kind::Whole, number as i64 as f64);
        } else {
            self.push_text(&number.to_string());
        }
    }

    pub fn push_truth(&mut self, value: bool) {
        self.push_text(truth(value));
    }

    /// Only an empty string is missing: `NA` may be Namibia.
    pub fn push_string(&mut self, string: &str) {
        match string.trim() {
            "" => self.push_missing(),
            string => _ = self.push_text(string),
        }
    }

    /// Bytes that are not text, such as a UUID's, are spelled in hexadecimal.
    pub fn push_bytes(&mut self, bytes: &[u8]) {
        match str::from_utf8(bytes).ok().filter(|string| !string.contains('\0')) {
            Some(string) => self.push_string(string),
            None => self.push_string(&bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>()),
        }
    }

    /// Whether it is stored as strings, most of which spell numbers.
    pub(super) fn spells_numbers(&self) -> bool {
        let sample = || self.texts().iter().filter(|text| !cell::is_missing(text)).take(200);
        self.heading.declared == Some(Declared::Strings)
            && 2 * sample().filter(|text| cell::is_numeric(text)).count() > sample().count()
    }

    /// Reads strings as a CSV file's cells are read.
    pub(super) fn parse_strings(&mut self) {
        if self.heading.declared == Some(Declared::Strings) {
            *self = self.parsed();
        }
    }

    fn parsed(&self) -> Self {
        let mut parsed =
            Self::new(self.name.clone(), Heading { declared: None, was_text: true, ..self.heading.clone() });
        (0..self.len()).for_each(|row| _ = parsed.push(&self.text(row).unwrap_or_default()));
        parsed
    }

    /// One stray `?` makes pandas store a column of measurements as strings. Bare whole numbers are as likely codes.
    pub(super) fn parse_measurements(&mut self) {
        if !self.spells_numbers() || self.heading.is_verbatim {
            return;
        }
        let parsed = self.parsed();
        let has_fraction = parsed.number_kinds().any(|kind| !matches!(kind, Kind::Whole | Kind::Missing | Kind::Text));
        let has_unit = parsed.usual_unit() != ("", "");
        let has_stand_in = parsed.present() < self.present();
        if parsed.nature() == Nature::Numbers && (has_fraction || has_unit || has_stand_in) {
            *self = parsed;
        }
    }
}

impl Table {
    /// Adds to one column. `fill` is also told how many bytes the others take.
    pub fn fill<T>(&mut self, column: usize, fill: impl FnOnce(&mut Cells, usize) -> T) -> T {
        let cells = &mut self.columns[column];
        let others = self.held - cells.bytes();
        let outcome = fill(cells, others);
        self.held = others + cells.bytes();
        outcome
    }

    /// Fills some columns that were empty.
    pub fn fill_all(&mut self, columns: Range<usize>, fill: impl FnOnce(&mut [Cells]) -> Result<()>) -> Result<()> {
        let columns = &mut self.columns[columns];
        fill(columns)?;
        self.held += columns.iter().map(Cells::bytes).sum::<usize>();
        Ok(())
    }

    /// Ends the rows that each column has been given.
    pub fn number_rows(&mut self, numbers: RangeInclusive<u32>) {
        self.held += 16 * numbers.clone().count();
        self.lines.extend(numbers);
    }

    /// Its fingerprint is of the values, since the file's bytes were not all read.
    pub fn into_typed_dataset(self, mut provenance: Provenance, options: &ReadOptions) -> Result<Dataset> {
        let mut checksum = crc32fast::Hasher::new();
        self.columns.iter().for_each(|cells| cells.add_to_checksum(&mut checksum));
        provenance.fingerprint = checksum.finalize();
        self.into_dataset(provenance, options, b',')
    }
}
