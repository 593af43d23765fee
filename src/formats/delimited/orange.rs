//! Orange's three header rows: the columns' names, their types, and what they are for.

use super::records::Record;
use crate::formats::table::{Declared, Heading, Purpose, cell};

pub struct Header {
    /// How many records follow the names. A third row that is blank is none.
    pub extra_records: usize,
    types: Vec<Option<Declared>>,
    purposes: Vec<Option<Purpose>>,
}

fn keyword(cell: &str) -> Option<Declared> {
    match cell {
        "continuous" | "c" | "numeric" | "n" => Some(Declared::Numeric),
        "discrete" | "d" | "categorical" => Some(Declared::Nominal(Vec::new())),
        "string" | "s" | "text" => Some(Declared::Text),
        "time" | "t" => Some(Declared::Date),
        _ => None,
    }
}

/// The outer `None` is for a cell that cannot be a type. An empty one leaves the type to the cells.
fn type_of(cell: &str) -> Option<Option<Declared>> {
    let lists_values = cell.contains(' ').then(|| Declared::Nominal(Vec::new()));
    if cell.is_empty() { Some(None) } else { keyword(cell).or(lists_values).map(Some) }
}

/// The outer `None` is for a cell that cannot be a list of flags.
fn purpose_of(cell: &str) -> Option<Option<Purpose>> {
    cell.split_whitespace().try_fold(None, |purpose, flag| match flag {
        "class" | "c" => Some(Some(Purpose::Label)),
        "meta" | "m" | "ignore" | "i" => Some(Some(Purpose::Aside)),
        "weight" | "w" => Some(Some(Purpose::Weights)),
        _ => flag.contains('=').then_some(purpose),
    })
}

/// A word that stands among a column's values is one of them, and a numeric column has numbers.
fn could_be_type_of(type_cell: &str, rows: &[Record], column: usize) -> bool {
    let values = || rows.iter().filter_map(|row| row.cells.get(column)).map(str::trim);
    let is_word = |value: &str| cell::classify(value).0 == cell::Kind::Text && !cell::is_numeric(value);
    match keyword(type_cell) {
        Some(Declared::Numeric) => 2 * values().filter(|value| is_word(value)).count() <= rows.len(),
        // One letter may be a type and a value too.
        _ => type_cell.len() <= 1 || values().all(|value| value != type_cell),
    }
}

impl Header {
    pub fn find(head: &[Record]) -> Option<Self> {
        let [names, second, third, ..] = head else { return None };
        let cells = |record: &'_ Record| record.cells.iter().map(|cell| cell.trim().to_owned()).collect::<Vec<_>>();
        let type_cells = cells(second);
        let types = type_cells.iter().map(|cell| type_of(cell)).collect::<Option<Vec<_>>>()?;
        let is_third_blank = third.line > second.last_line + 1;
        let flag_cells = if is_third_blank { Vec::new() } else { cells(third) };
        let purposes = flag_cells.iter().map(|cell| purpose_of(cell)).collect::<Option<Vec<_>>>()?;
        // Rows of one-letter codes could pass for all of that, but would have no whole word and no gap.
        let has_word = type_cells.iter().any(|cell| cell.len() > 1 && keyword(cell).is_some())
            || flag_cells.iter().any(|cell| ["class", "meta", "ignore"].contains(&cell.as_str()));
        let has_gap = flag_cells.len() < type_cells.len() || flag_cells.iter().any(String::is_empty);
        let has_only_types = type_cells.len() > 1 && type_cells.iter().all(|cell| keyword(cell).is_some());
        let extra_records = if is_third_blank { 1 } else { 2 };
        let rows = &head[1 + extra_records..];
        let is_header = second.line == names.last_line + 1
            && (has_word || has_gap && has_only_types)
            && type_cells.iter().enumerate().all(|(column, cell)| could_be_type_of(cell, rows, column));
        is_header.then_some(Self { extra_records, types, purposes })
    }

    pub fn describe(self, headings: &mut [Heading]) {
        headings.iter_mut().zip(self.types).for_each(|(heading, declared)| heading.declared = declared);
        headings.iter_mut().zip(self.purposes).for_each(|(heading, purpose)| heading.purpose = purpose);
    }
}
