//! Whether a table's first row names its columns, and what it calls them.

use rustc_hash::FxHashSet;

use super::records::Record;
use crate::data::{Input, Matching};
use crate::formats::ReadOptions;
use crate::formats::table::cell::{self, Kind};
use crate::formats::table::{Heading, LABEL_NAMES};

/// A word of this many letters could be a sequence.
const SHORTEST_SEQUENCE: usize = 15;

pub fn headings(head: &[Record], has_header: bool) -> Vec<Heading> {
    let Some((first, rest)) = head.split_first() else { return Vec::new() };
    if !has_header {
        let width = rest.get(1).filter(|third| third.cells.len() == rest[0].cells.len()).unwrap_or(first).cells.len();
        return vec![Heading::default(); width];
    }
    let mut names: Vec<&str> = first.cells.iter().collect();
    if rest.len() > 1 && rest.iter().all(|record| record.cells.len() == names.len() + 1) {
        // Either every row ends in a separator, or R has left out the heading of its row names.
        let trailing = rest.iter().all(|record| record.cells[names.len()].trim().is_empty());
        let row_names: FxHashSet<&str> = rest.iter().map(|record| &record.cells[0]).collect();
        if !trailing && row_names.len() == rest.len() {
            names.insert(0, "");
        }
    }
    let widest = rest.iter().map(|record| record.cells.len()).max().unwrap_or(names.len());
    while names.len() > widest && names.last().is_some_and(|name| name.trim().is_empty()) {
        names.pop();
    }
    names
        .into_iter()
        .map(|name| Heading { name: Some(name.trim().into()), line: first.line, ..Heading::default() })
        .collect()
}

/// What a cell of the first row is, beside the cells below it.
#[derive(Clone, Copy, PartialEq)]
enum Sign {
    Missing,
    Number,
    /// It stands below too, or is a sequence among sequences.
    Recurs,
    WordOverNumbers,
    /// A new word over a few that recur.
    WordOverClasses,
    Word,
}

fn sign_of<'a>(cell: &str, below: impl Iterator<Item = &'a str> + Clone, options: &ReadOptions) -> Sign {
    let is_current = options.has_current_rules();
    let is_missing = |cell: &str| cell::classify(cell).0 == Kind::Missing || is_current && cell::is_stop(cell);
    let present = below.filter(|cell| !is_missing(cell));
    let sample = || present.clone().take(50);
    let is_long = |cell: &str| cell.len() >= SHORTEST_SEQUENCE;
    // Short codes are made of a protein's letters too.
    let over_sequences = || {
        present.clone().all(cell::is_sequence) && (!is_current || sample().next().is_none() || sample().any(is_long))
    };
    let key = Matching::AnyCase.key(cell);
    if is_missing(cell) {
        Sign::Missing
    } else if cell::is_numeric(cell) {
        Sign::Number
    } else if cell::is_sequence(cell) && is_long(cell) && over_sequences()
        || present.clone().any(|other| Matching::AnyCase.key(other) == key)
    {
        Sign::Recurs
    } else if 2 * sample().filter(|cell| cell::is_numeric(cell)).count() > sample().count() && !cell::is_infinite(cell)
    {
        Sign::WordOverNumbers
    } else if cell::is_date(cell) {
        Sign::Number
    } else {
        let values = present.clone().collect::<FxHashSet<_>>().len();
        if values > 1 && 2 * values <= present.count() { Sign::WordOverClasses } else { Sign::Word }
    }
}

/// A first row is a header when it is unlike the rows below it.
pub fn starts_with_header(head: &[Record], options: &ReadOptions) -> bool {
    let Some((first, rest)) = head.split_first() else { return false };
    let cells: Vec<&str> = first.cells.iter().map(str::trim).collect();
    let inputs = options.like.as_ref().map_or(&[][..], |schema| schema.preparation.inputs());
    let is_named = |input: &Input| cells.iter().any(|cell| cell.eq_ignore_ascii_case(input.name()));
    if !inputs.is_empty() && inputs.iter().take(200).all(is_named) {
        return true;
    }
    let is_label_name = |cell: &&str| LABEL_NAMES.contains(&cell.to_lowercase().as_str()) && cell.len() > 1;
    let names_a_label = cells.iter().any(is_label_name);
    // Files joined end to end repeat their header, which must not make it look like data.
    let is_all_text = rest.iter().take(3).all(|record| !record.cells.iter().any(cell::is_numeric));
    let may_repeat_as_data = cells.iter().any(|cell| cell::is_numeric(cell))
        || is_all_text && !(names_a_label && options.has_current_rules());
    let others: Vec<&Record> = rest.iter().filter(|record| may_repeat_as_data || record.cells != first.cells).collect();
    let mut signs = Vec::new();
    for (column, cell) in cells.iter().enumerate() {
        let below = others.iter().filter_map(|record| record.cells.get(column)).map(str::trim);
        match sign_of(cell, below, options) {
            Sign::WordOverNumbers => return true,
            sign @ (Sign::Missing | Sign::Number | Sign::Recurs | Sign::WordOverClasses | Sign::Word) => {
                signs.push(sign)
            }
        }
    }
    let count = |wanted: Sign| signs.iter().filter(|&&sign| sign == wanted).count();
    let over_classes = count(Sign::WordOverClasses);
    let words = over_classes + count(Sign::Word);
    if count(Sign::Recurs) > 0 {
        // A heading may happen to be one of its own column's values, as a column a of the letters a to f.
        let outweighs = over_classes + usize::from(names_a_label) > count(Sign::Recurs);
        let ends_in_a_class = signs.last() == Some(&Sign::Recurs) && !names_a_label;
        return options.has_current_rules() && count(Sign::Number) == 0 && outweighs && !ends_in_a_class;
    }
    // pandas heads unnamed columns 0, 1, 2, …
    let numbered = cells
        .iter()
        .skip_while(|cell| cell.is_empty())
        .zip(0..)
        .take_while(|(cell, n)| **cell == n.to_string())
        .count();
    let counts_up = numbered >= 3 && numbered + words + usize::from(cells[0].is_empty()) == cells.len();
    words > 0 && count(Sign::Number) == 0 || over_classes > 0 || names_a_label || counts_up
}
