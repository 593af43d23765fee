//! One column's cells, held compactly until the whole file can say what they mean.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::cell::{self, Kind};
use crate::data::{Matching, Tally, Texts, Values};
use crate::diagnostic::{Diagnostic, say, setting};
use crate::error::Error;
use crate::text;

/// A column with more spellings of numbers than this is not a label, so they need not be kept.
const SPELLINGS: usize = 24;

/// What a number takes: its kind and its value.
pub const CELL_BYTES: usize = 9;

/// What the file says of a column, apart from its cells.
#[derive(Debug, Clone, Default)]
pub struct Heading {
    /// `None` in a table with no header.
    pub name: Option<String>,
    pub line: u32,
    pub declared: Option<Declared>,
    pub purpose: Option<Purpose>,
    pub matching: Matching,
    /// Whether numbers are kept as they are spelled, since they name the rows.
    pub is_verbatim: bool,
    /// Whether the user has said that its values are categories.
    pub is_categorical: bool,
    /// Whether the reader gives it no cells.
    pub is_unread: bool,
    /// Whether its type is for measurements, so that it does not name the rows.
    pub is_fractional: bool,
    /// Whether it was stored as strings, which have been parsed.
    pub was_text: bool,
}

/// What an Orange file says that a column is for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Purpose {
    Label,
    Aside,
    Weights,
}

/// A column's type, in a file that states one.
#[derive(Debug, Clone, PartialEq)]
pub enum Declared {
    Numeric,
    Nominal(Vec<String>),
    Text,
    /// Text in a binary file, which may yet spell dates or measurements.
    Strings,
    Date,
}

pub struct Cells {
    pub name: String,
    pub heading: Heading,
    kinds: Vec<Kind>,
    /// A number's value, or for text its place in `texts`.
    values: Vec<f64>,
    texts: Texts,
    /// Short spellings of numbers, padded with zeros, with their counts.
    spellings: Vec<([u8; 8], u32)>,
    /// The error for its first bytes that did not decode, in case the column is used.
    pub garbled: Option<Box<Error>>,
}

/// A cell that cannot be read, and why.
pub type Fault = (usize, Diagnostic);

/// What of a column cannot be done without, which decides the remedies for a bad cell.
#[derive(Clone, Copy)]
pub enum Need {
    Nothing,
    Column,
    EveryCell,
}

/// Whether a number's unit goes with its column's. Money is often written without its sign, but 2k is not 2.
pub fn fits(unit: (&str, &str), usual: (&str, &str)) -> bool {
    unit == usual || unit == ("", "") && (usual.1.is_empty() || ["€", "$", "£"].contains(&usual.1))
}

impl Cells {
    pub fn new(name: String, heading: Heading) -> Self {
        Self {
            name,
            heading,
            kinds: Vec::new(),
            values: Vec::new(),
            texts: Texts::default(),
            spellings: Vec::new(),
            garbled: None,
        }
    }

    /// Returns the bytes that the cell takes up.
    #[inline]
    pub fn push(&mut self, cell: &str) -> usize {
        let is_plain = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_graphic);
        let cell =
            if is_plain(cell.as_bytes().first()) && is_plain(cell.as_bytes().last()) { cell } else { cell.trim() };
        let (kind, value) = cell::classify(cell);
        if kind == Kind::Text || self.heading.is_verbatim && kind != Kind::Missing {
            return self.push_text(cell);
        }
        if self.spellings.len() <= SPELLINGS && kind != Kind::Missing && cell.len() <= 8 {
            let word = cell.bytes().rev().fold(0, |word, byte| word << 8 | u64::from(byte)).to_le_bytes();
            match self.spellings.iter_mut().find(|spelling| spelling.0 == word) {
                Some(spelling) => spelling.1 += 1,
                None => {
                    // Growing by doubling would leave room to spare in each of up to 100,000 columns.
                    if self.spellings.len() == 4 {
                        self.spellings.reserve_exact(SPELLINGS + 1 - 4);
                    }
                    self.spellings.push((word, 1));
                }
            }
        }
        self.push_value(kind, value);
        CELL_BYTES
    }

    #[inline]
    pub(super) fn push_value(&mut self, kind: Kind, value: f64) {
        self.kinds.push(kind);
        self.values.push(value);
    }

    /// Adds a cell that its format has told to be text (`true`) or not.
    #[inline]
    pub fn push_marked(&mut self, (cell, is_text): (&str, bool)) -> usize {
        if is_text { self.push_text(cell) } else { self.push(cell) }
    }

    /// The same column with no cells.
    pub fn emptied(&self) -> Self {
        Self::new(self.name.clone(), self.heading.clone())
    }

    pub fn reserve(&mut self, rows: usize) {
        self.kinds.reserve(rows);
        self.values.reserve(rows);
    }

    pub fn bytes(&self) -> usize {
        CELL_BYTES * self.len() + 8 * self.texts.len() + self.texts.joined().len()
    }

    pub fn add_to_checksum(&self, checksum: &mut crc32fast::Hasher) {
        checksum.update(self.name.as_bytes());
        checksum.update(pulp::bytemuck::cast_slice(&self.values));
        checksum.update(self.texts.joined().as_bytes());
    }

    /// Adds a cell that is text whatever it looks like.
    pub fn push_text(&mut self, cell: &str) -> usize {
        self.kinds.push(Kind::Text);
        self.values.push(self.texts.len() as f64);
        self.texts.push(cell);
        17 + cell.len()
    }

    pub fn len(&self) -> usize {
        self.kinds.len()
    }

    /// A cell's text. A number comes in the column's commonest spelling of it.
    pub fn text(&self, row: usize) -> Option<Cow<'_, str>> {
        let value = self.values[row];
        match self.kinds[row] {
            Kind::Missing => None,
            Kind::Text => Some(self.texts.get(value as usize).into()),
            Kind::Whole
            | Kind::Point
            | Kind::PointOrThousands
            | Kind::Comma
            | Kind::CommaOrThousands
            | Kind::Fraction => {
                let same = self.spellings.iter().filter_map(|(word, count)| {
                    let spelled = str::from_utf8(word).ok()?.trim_end_matches('\0');
                    (cell::classify(spelled).1 == value).then_some((
                        count,
                        std::cmp::Reverse(u64::from_le_bytes(*word)),
                        spelled,
                    ))
                });
                let spelled = same.max().map(|(.., spelled)| spelled);
                Some(spelled.map_or_else(|| value.to_string(), |spelled| spelled.replace(',', ".")).into())
            }
        }
    }

    pub fn present(&self) -> usize {
        self.kinds.iter().filter(|&&kind| kind != Kind::Missing).count()
    }

    /// How many different values there are, counting no further than `most + 1`.
    pub fn distinct(&self, most: usize) -> usize {
        let mut numbers = FxHashSet::default();
        let mut spellings = FxHashSet::default();
        let mut keys = FxHashSet::default();
        for (&kind, &value) in self.kinds.iter().zip(&self.values) {
            match kind {
                Kind::Missing => {}
                Kind::Text => {
                    let spelling = self.texts.get(value as usize);
                    if spellings.insert(spelling) {
                        keys.insert(self.heading.matching.key(spelling));
                    }
                }
                Kind::Whole
                | Kind::Point
                | Kind::PointOrThousands
                | Kind::Comma
                | Kind::CommaOrThousands
                | Kind::Fraction => _ = numbers.insert((value + 0.0).to_bits().rotate_left(20)),
            }
            if numbers.len() + keys.len() > most {
                break;
            }
        }
        numbers.len() + keys.len()
    }

    /// The plain numbers, in order.
    pub fn numbers(&self) -> impl Iterator<Item = f64> + Clone {
        let is_number = |cell: &(&Kind, &f64)| !matches!(cell.0, Kind::Missing | Kind::Text);
        self.kinds.iter().zip(&self.values).filter(is_number).map(|cell| *cell.1)
    }

    /// The cells that are neither plain numbers nor missing.
    pub fn texts(&self) -> &Texts {
        &self.texts
    }

    /// Makes SAS's and Stata's full stops missing values, if the other cells are numbers. Among words they are words.
    pub fn take_stops_as_missing(&mut self) {
        let stops = self.texts.iter().filter(|text| cell::is_stop(text)).count();
        let words = || self.texts.iter().filter(|text| !cell::is_stop(text) && !cell::is_numeric(text)).count();
        let is_declared_text = !matches!(self.heading.declared, None | Some(Declared::Numeric));
        if stops == 0 || is_declared_text || 2 * words() > self.present() - stops {
            return;
        }
        let old = std::mem::take(&mut self.texts);
        for (kind, value) in self.kinds.iter_mut().zip(&mut self.values).filter(|cell| *cell.0 == Kind::Text) {
            let text = old.get(*value as usize);
            if cell::is_stop(text) {
                (*kind, *value) = (Kind::Missing, f64::NAN);
            } else {
                *value = self.texts.len() as f64;
                self.texts.push(text);
            }
        }
    }

    /// The unit, or the lack of one, that is commonest among the numbers.
    pub fn usual_unit(&self) -> (&str, &str) {
        if self.texts.is_empty() {
            return ("", "");
        }
        let mut counts = rustc_hash::FxHashMap::from_iter([(("", ""), self.present() - self.texts.len())]);
        self.texts.iter().filter_map(cell::dressed).for_each(|dressed| *counts.entry(dressed.unit).or_default() += 1);
        counts
            .into_iter()
            .max_by_key(|&(unit, count)| (count, std::cmp::Reverse(unit)))
            .map_or(("", ""), |usual| usual.0)
    }

    /// Whether most of the cells are plain numbers.
    pub fn is_mostly_numbers(&self) -> bool {
        2 * self.texts.len() < self.present()
    }

    /// The kind of each number, plain or dressed.
    pub fn number_kinds(&self) -> impl Iterator<Item = Kind> {
        let kind_of = |(&kind, &value): (&Kind, &f64)| match kind {
            Kind::Text => cell::dressed(self.texts.get(value as usize)).map_or(Kind::Text, |dressed| dressed.kind),
            plain @ (Kind::Whole
            | Kind::Point
            | Kind::PointOrThousands
            | Kind::Comma
            | Kind::CommaOrThousands
            | Kind::Fraction
            | Kind::Missing) => plain,
        };
        self.kinds.iter().zip(&self.values).map(kind_of)
    }

    pub fn into_numbers(mut self, decimal_comma: bool, need: Need) -> Result<Values, Fault> {
        let unit = (self.usual_unit().0.to_owned(), self.usual_unit().1.to_owned());
        let unit = (unit.0.as_str(), unit.1.as_str());
        let name = text::quoted(&self.name);
        let mut strays = Vec::new();
        for (row, (&kind, value)) in self.kinds.iter().zip(&mut self.values).enumerate() {
            let mut kind = kind;
            if kind == Kind::Text {
                let cell = self.texts.get(*value as usize);
                match cell::dressed(cell).filter(|dressed| fits(dressed.unit, unit)) {
                    Some(dressed) => (kind, *value) = (dressed.kind, dressed.value),
                    None if cell::is_infinite(cell) => {
                        return Err((
                            row,
                            say![
                                "column {name} holds {cell}. Replace it with a finite number, or leave the cell empty."
                            ],
                        ));
                    }
                    None => strays.push((row, cell.to_owned())),
                }
            } else if kind != Kind::Missing && *value != 0.0 && !fits(("", ""), unit) {
                strays.push((row, format!("{} with no {}", text::exact(*value), unit.1)));
            }
            match (kind, decimal_comma) {
                (Kind::PointOrThousands, true) | (Kind::CommaOrThousands, false) => *value = (*value * 1000.0).round(),
                (Kind::Point, true) | (Kind::Comma, false) => {
                    let [usual, odd] = if decimal_comma { ["comma", "point"] } else { ["point", "comma"] };
                    let advice = say!["Use one mark throughout, or use ", setting!("decimal"), "."];
                    return Err((
                        row,
                        say!["column {name} has a decimal {odd} here, but is read with a decimal {usual}. ", advice],
                    ));
                }
                _ => {}
            }
        }
        if let Some(&(row, _)) = strays.first() {
            let mut seen = FxHashSet::default();
            let words = text::some_of(
                strays.iter().filter(|stray| seen.insert(&stray.1)).map(|stray| text::quoted(&stray.1)),
                5,
            );
            let count = text::counted(strays.len(), "cell");
            let flag = text::shell_word(&self.name);
            let remedy = match (need, row) {
                (Need::EveryCell, _) => say!["Correct those cells"],
                (Need::Column, _) => say!["Correct or empty those cells"],
                (Need::Nothing, 0) => say![
                    "Correct or empty those cells, or use ",
                    setting!("ignore"),
                    " {flag}, or ",
                    setting!("skip"),
                    " 1 if the header is here"
                ],
                (Need::Nothing, _) => say!["Correct or empty those cells, or use ", setting!("ignore"), " {flag}"],
            };
            let message = say!["column {name} holds numbers, but also {words} ({count}). ", remedy, "."];
            return Err((row, message));
        }
        Ok(Values::Numbers(self.values))
    }

    pub fn tally(&self) -> Tally {
        let mut tally = Tally::new(self.heading.matching);
        (0..self.len()).for_each(|row| tally.push(self.text(row).as_deref()));
        tally
    }

    pub fn to_texts(&self) -> Texts {
        (0..self.len()).map(|row| self.text(row).unwrap_or_default()).collect()
    }
}
