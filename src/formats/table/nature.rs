//! What a column's cells amount to: numbers, dates, codes, words, sequences or the rows' ids.

use rustc_hash::FxHashSet;

use super::cell::{self, Kind};
use super::column::{Cells, Declared, fits};
use crate::formats::Rules;

/// The most levels that a count with an open end, such as `3+`, is taken to have.
const MOST_LEVELS: usize = 25;

/// With fewer rows, numbers that rise by one or words that all differ may do so by chance.
pub const ENOUGH_ROWS: usize = 20;

const ROW_NUMBERS: [&str; 4] = ["row.names", "rownames", "row", "index"];

/// What a table is often sorted by.
const QUANTITIES: [&str; 12] =
    ["age", "year", "month", "week", "day", "hour", "time", "dose", "temperature", "depth", "length", "size"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Nature {
    Empty,
    Numbers,
    Dates,
    /// Serial numbers, some of them with a prefix.
    Codes,
    Words,
}

impl Cells {
    pub fn nature(&self) -> Nature {
        match &self.heading.declared {
            _ if self.present() == 0 => Nature::Empty,
            Some(Declared::Numeric) => Nature::Numbers,
            Some(Declared::Date) => Nature::Dates,
            Some(Declared::Nominal(_) | Declared::Text) => Nature::Words,
            Some(Declared::Strings) => self.dates_or_words(),
            None if !self.is_meant_as_numbers() => self.dates_or_words(),
            None if self.is_capped_count() => Nature::Words,
            None if self.holds_codes() => Nature::Codes,
            None => Nature::Numbers,
        }
    }

    fn dates_or_words(&self) -> Nature {
        let dates = self.texts().iter().filter(|text| cell::is_date(text)).count();
        if 10 * dates >= 9 * self.present() { Nature::Dates } else { Nature::Words }
    }

    /// Whether any words in it must be slips.
    fn is_meant_as_numbers(&self) -> bool {
        let present = self.present();
        let unit = self.usual_unit();
        let is_dressed = |text: &&str| {
            cell::dressed(text).is_some_and(|dressed| fits(dressed.unit, unit)) || cell::is_infinite(text)
        };
        let plain = if fits(("", ""), unit) { present - self.texts().len() } else { 0 };
        let numbers = plain + self.texts().iter().filter(is_dressed).count();
        // A lone word is a slip in a column of any length, and a measurement stays one however many there are.
        let has_few_strays = 10 * numbers >= 9 * present || numbers + 1 == present && present >= 4;
        let is_measured = || {
            self.number_kinds().any(|kind| !matches!(kind, Kind::Whole | Kind::Missing | Kind::Text))
                || self.distinct(12) > 12
        };
        has_few_strays || 2 * numbers > present && is_measured()
    }

    /// A few counts that recur, and a level such as `3+`.
    fn is_capped_count(&self) -> bool {
        let has_few_levels = || self.distinct(MOST_LEVELS) <= MOST_LEVELS.min(self.present() / 2);
        !self.texts().is_empty()
            && self.texts().iter().all(cell::is_open_level)
            && self.numbers().all(|number| number.fract() == 0.0 && number >= 0.0)
            && has_few_levels()
    }

    /// Whole numbers, of which several different ones have a prefix. One or two such cells are slips.
    fn holds_codes(&self) -> bool {
        let strays = || self.texts().iter().filter(|text| !cell::is_numeric(text));
        let codes: Vec<&str> = strays().filter(|text| cell::is_prefixed_code(text)).collect();
        codes.iter().collect::<FxHashSet<_>>().len() >= 3
            && 4 * codes.len() >= 3 * strays().count()
            && self.numbers().all(|number| number.fract() == 0.0 && number >= 0.0)
    }

    pub fn holds_sequences(&self) -> bool {
        if 10 * self.texts().len() < 9 * self.present() || self.texts().is_empty() {
            return false;
        }
        let mut lengths: Vec<usize> = self.texts().iter().map(str::len).collect();
        let median = *lengths.select_nth_unstable(self.texts().len() / 2).1;
        median >= 15
            && 10 * self.texts().iter().filter(|text| cell::is_sequence(text)).count() >= 9 * self.texts().len()
            && 2 * self.texts().iter().collect::<FxHashSet<_>>().len() > self.texts().len()
    }

    /// Whether no value stands twice.
    pub fn has_no_repeats(&self) -> bool {
        self.distinct(self.present()) == self.present()
    }

    pub fn is_whole_numbers(&self) -> bool {
        self.texts().is_empty()
            && self.number_kinds().all(|kind| matches!(kind, Kind::Whole | Kind::Point | Kind::Missing))
            && self.numbers().all(|number| number.fract() == 0.0)
    }

    /// The share of the steps from one number to the next that are exactly 1, if every step is up.
    fn share_counting_up(&self) -> Option<f64> {
        let steps = || self.numbers().zip(self.numbers().skip(1)).map(|(before, after)| after - before);
        let rises = steps().all(|step| step > 0.0) && self.is_whole_numbers();
        rises.then(|| steps().filter(|&step| step == 1.0).count() as f64 / steps().count().max(1) as f64)
    }

    /// How many of its steps must be 1 for the column to count the rows, going by its name.
    fn least_share_for_a_count(&self) -> f64 {
        let lower = self.name.to_lowercase();
        let mut words = lower.split(|c: char| !c.is_alphabetic());
        if ROW_NUMBERS.contains(&lower.as_str()) {
            0.0
        } else if words.any(|word| QUANTITIES.contains(&word.trim_end_matches('s'))) {
            1.0
        } else {
            0.75
        }
    }

    pub fn is_named_as_id(&self) -> bool {
        let lower = self.name.to_lowercase();
        ["id", "unnamed: 0"].contains(&lower.as_str())
            || self.name.ends_with("Id")
            || ["_id", " id", ".id"].iter().any(|end| lower.ends_with(end))
    }

    /// Whether it names the rows. Rows that were dropped leave gaps in a count, and some ids may be blank.
    pub fn is_id(&self, nature: Nature, rules: Rules) -> bool {
        let present = self.present();
        let is_full = present == self.len();
        let is_named = self.is_named_as_id() || self.heading.name.as_deref() == Some("");
        let is_nominal = matches!(self.heading.declared, Some(Declared::Nominal(_)));
        let is_text = matches!(nature, Nature::Words | Nature::Codes) && !is_nominal;
        let counts_up = |least: f64| self.share_counting_up().is_some_and(|share| share >= least);
        let could_be = match rules {
            Rules::Version1 => is_full && (is_named || is_text || present >= ENOUGH_ROWS && counts_up(1.0)),
            Rules::Current => {
                let least_share = self.least_share_for_a_count();
                let is_mostly_full = 2 * present > self.len();
                self.is_named_as_id() && present > 1
                    || is_named && is_mostly_full
                    || is_text && is_full
                    || present >= ENOUGH_ROWS && is_mostly_full && (is_text || counts_up(least_share))
            }
        };
        could_be && self.has_no_repeats()
    }
}
