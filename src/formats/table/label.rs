//! Guessing which column is the label.

use super::column::Cells;
use super::nature::Nature;
use crate::data::Provenance;
use crate::diagnostic::{say, setting};
use crate::error::{Error, Question, Result};
use crate::formats::ReadOptions;
use crate::text;

/// In order of preference.
pub const LABEL_NAMES: [&str; 5] = ["label", "class", "target", "outcome", "y"];

/// A column with more values than this is not taken as the label for its place alone.
pub const MOST_LABEL_VALUES: usize = 20;

pub struct Guessing<'a> {
    pub file: &'a str,
    pub columns: &'a [Cells],
    pub natures: &'a [Nature],
    pub options: &'a ReadOptions,
}

impl Guessing<'_> {
    /// The label among the `open` columns. `None` if none stands out and none is needed.
    pub fn among(&self, open: &[usize], provenance: &mut Provenance) -> Result<Option<usize>> {
        // A label column that was left empty must not pass the role on to a feature.
        let may_be = |&column: &usize| self.natures[column] != Nature::Empty || self.is_named(column, LABEL_NAMES[0]);
        let candidates: Vec<usize> = open.iter().copied().filter(may_be).collect();
        if let Some(column) = self.by_name(&candidates) {
            return Ok(Some(column));
        }
        let two_valued: Vec<usize> = candidates.iter().copied().filter(|&column| self.values(column) == 2).collect();
        let Some(guess) = self.by_place(&candidates) else {
            return if self.options.needs_label { Err(self.cannot_tell(&candidates, &two_valued)) } else { Ok(None) };
        };
        let others: Vec<usize> = two_valued.into_iter().filter(|&column| column != guess).collect();
        let name = text::quoted(&self.columns[guess].name);
        let mut note = say!["guessed from its position that {name} is the label"].in_file(self.file);
        if !others.is_empty() {
            note = say![note, "; others with two values: ", self.names(&others)];
            provenance.doubt = Some(self.question(&[&[guess], &others[..]].concat()));
        } else if let Some(words) = self.lone_words(&candidates).filter(|_| self.values(guess) > 2) {
            provenance.doubt = Some(self.question(&[guess, words]));
        }
        provenance.notes.push(say![note, "; ", setting!("label"), " overrides"]);
        Ok(Some(guess))
    }

    /// A first column of words that recur, before numbers alone, is as likely the label as the last is.
    fn lone_words(&self, candidates: &[usize]) -> Option<usize> {
        let (&first, rest) = candidates.split_first()?;
        let recur = 5 * self.columns[first].distinct(crate::data::MOST_CLASSES) <= self.columns[first].len();
        let before_numbers = rest.len() > 1 && rest.iter().all(|&column| self.natures[column] == Nature::Numbers);
        (self.natures[first] == Nature::Words && self.values(first) > 2 && recur && before_numbers).then_some(first)
    }

    fn by_name(&self, candidates: &[usize]) -> Option<usize> {
        let first_named = |names: &[&str], fits: &dyn Fn(usize) -> bool| {
            let named = |name| candidates.iter().copied().find(|&column| self.is_named(column, name) && fits(column));
            names.iter().copied().find_map(named)
        };
        let has_few_values = |column: usize| self.values(column) <= MOST_LABEL_VALUES;
        let has_many_classes = |column: usize| self.options.has_current_rules() && self.has_many_classes(column);
        let (surest, others) = LABEL_NAMES.split_at(2);
        // The last name, y, is as often a coordinate.
        let (telling, weak) = LABEL_NAMES.split_at(LABEL_NAMES.len() - 1);
        // A target of many values is as often a gene or a host, beside the true label.
        let last_is_binary = candidates.last().is_some_and(|&last| self.values(last) == 2);
        first_named(telling, &has_few_values)
            .or_else(|| first_named(surest, &has_many_classes))
            .or_else(|| first_named(weak, &has_few_values))
            .or_else(|| first_named(others, &has_many_classes).filter(|_| !last_is_binary))
    }

    /// Whether a column's many values are classes, and not measurements or the rows' own names.
    fn has_many_classes(&self, column: usize) -> bool {
        let cells = &self.columns[column];
        // A target or an outcome in numbers may well be an amount.
        let numbers_classes =
            ["label", "class"].iter().any(|name| self.is_named(column, name)) && cells.is_whole_numbers();
        (self.natures[column] == Nature::Words || numbers_classes) && !cells.has_no_repeats()
    }

    /// The last column, or else the first; and failing those, the same with the ids passed over.
    fn by_place(&self, candidates: &[usize]) -> Option<usize> {
        // A command that needs no label must not lose a feature to a weak guess.
        let could_be = |&column: &usize| {
            let values = self.values(column);
            let is_no_feature = values == 2 && self.columns[column].len() > 2 || self.natures[column] == Nature::Words;
            (2..=MOST_LABEL_VALUES).contains(&values) && (self.options.needs_label || is_no_feature)
        };
        let at_either_end = |first: Option<usize>, last: Option<usize>| {
            last.filter(could_be).or(first.filter(|column| self.values(*column) == 2 && could_be(column)))
        };
        let no_ids = || {
            candidates
                .iter()
                .copied()
                .filter(|&column| !self.columns[column].is_id(self.natures[column], self.options.rules))
        };
        at_either_end(candidates.first().copied(), candidates.last().copied())
            .or_else(|| at_either_end(no_ids().next(), no_ids().next_back().filter(|&column| self.values(column) == 2)))
    }

    fn cannot_tell(&self, candidates: &[usize], two_valued: &[usize]) -> Error {
        let hint = match (two_valued, candidates.last()) {
            ([], Some(&last)) if self.values(last) == 1 => {
                format!("The last, {}, has only one class.", text::quoted(&self.columns[last].name))
            }
            ([], _) => "No column has exactly two classes.".into(),
            _ => format!("These have two values: {}.", self.names(two_valued)),
        };
        let file = self.file;
        let error = Error::data(
            say!["cannot tell which column is the label. {hint} Name it with ", setting!("label"), " COLUMN."]
                .in_file(file),
        );
        let few_valued: Vec<usize> = candidates
            .iter()
            .copied()
            .filter(|&column| (2..=MOST_LABEL_VALUES).contains(&self.values(column)))
            .collect();
        if few_valued.is_empty() { error } else { error.asking(self.question(&few_valued)) }
    }

    fn question(&self, offered: &[usize]) -> Question {
        let choice = |&column: &usize| {
            let cells = &self.columns[column];
            (cells.name.clone(), text::some_of(cells.tally().finish().0, 4))
        };
        let choices = offered.iter().take(200).map(choice).collect();
        Question { setting: "label", prompt: "Which column is the label?".into(), choices }
    }

    fn is_named(&self, column: usize, name: &str) -> bool {
        self.columns[column].name.eq_ignore_ascii_case(name)
    }

    /// How many different values a column has, counted to just past [`MOST_LABEL_VALUES`].
    fn values(&self, column: usize) -> usize {
        self.columns[column].distinct(MOST_LABEL_VALUES)
    }

    fn names(&self, columns: &[usize]) -> String {
        text::some_of(columns.iter().map(|&column| &self.columns[column].name), 8)
    }
}
