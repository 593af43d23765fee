//! Which columns a reader may leave unread.

use rustc_hash::FxHashSet;

use super::column::{Cells, Declared};
use super::label::{LABEL_NAMES, MOST_LABEL_VALUES};
use super::{Table, roles};
use crate::data::{Input, Preparation};
use crate::formats::ReadOptions;

/// How many unused columns are sampled in search of the ids, apart from those that are named so.
const MOST_SAMPLED: usize = 8;

/// Gives some cells the first rows of a column.
type Sampler<'a> = &'a dyn Fn(usize, &mut Cells);

impl Table {
    pub fn reads(&self, column: usize) -> bool {
        !self.columns[column].heading.is_unread
    }

    pub fn name_of(&self, column: usize) -> &str {
        &self.columns[column].name
    }

    fn places<'a>(&'a self, words: impl IntoIterator<Item = &'a String>) -> impl Iterator<Item = usize> {
        words.into_iter().filter_map(|word| roles::place_of(&self.columns, word))
    }

    /// The columns to which the user or the training file has given a role other than a feature's.
    fn with_roles(&self, options: &ReadOptions) -> FxHashSet<usize> {
        let given = [&options.label, &options.weight, &options.group, &options.sequence, &options.chosen.id];
        let trained =
            options.like.iter().flat_map(|schema| [&schema.label, &schema.weight, &schema.sequence, &schema.id]);
        self.places(given.into_iter().chain(trained).flatten()).collect()
    }

    fn read_only(&mut self, is_read: impl Fn(usize, &Cells) -> bool) {
        for (column, cells) in self.columns.iter_mut().enumerate() {
            cells.heading.is_unread = !is_read(column, cells);
        }
    }

    /// Leaves unread the columns that can be neither features nor the label nor the ids.
    pub fn leave_unneeded_unread(&mut self, options: &ReadOptions, sampler: Sampler) {
        let sample = |column: usize| {
            let mut cells = self.columns[column].emptied();
            sampler(column, &mut cells);
            cells
        };
        let ignored: FxHashSet<usize> =
            self.places(&options.chosen.ignore).filter(|_| options.like.is_none()).collect();
        let open = || (0..self.width()).filter(|column| !ignored.contains(column));
        let is_named_as_label =
            |&column: &usize| LABEL_NAMES.iter().any(|name| self.name_of(column).eq_ignore_ascii_case(name));
        let mut needed = self.with_roles(options);
        match &options.like {
            Some(schema) => {
                let inputs: FxHashSet<String> =
                    schema.preparation.inputs().iter().map(Input::name).map(str::to_lowercase).collect();
                let seeks_sequences = matches!(schema.preparation, Preparation::Sequences(_))
                    && self.places(options.sequence.iter().chain(&schema.sequence)).next().is_none();
                let is_needed = |cells: &Cells| {
                    inputs.contains(&cells.name.to_lowercase())
                        || seeks_sequences && cells.heading.declared == Some(Declared::Strings)
                };
                needed.extend(open().filter(|&column| is_needed(&self.columns[column])));
            }
            None if options.chosen.only.is_empty() => needed.extend(open()),
            None => {
                needed.extend(self.places(&options.chosen.only).filter(|column| !ignored.contains(column)));
                if options.label.is_none() {
                    let has_few_values =
                        |column| (1..=MOST_LABEL_VALUES).contains(&sample(column).distinct(MOST_LABEL_VALUES));
                    let is_evident = open().filter(is_named_as_label).any(has_few_values);
                    // A guess by position needs to see every column.
                    needed.extend(open().filter(|column| !is_evident || is_named_as_label(column)));
                }
            }
        }
        if options.chosen.id.is_none() {
            let rest =
                || open().filter(|column| !needed.contains(column) && !self.columns[*column].heading.is_fractional);
            let mut candidates: Vec<usize> = rest().take(MOST_SAMPLED).collect();
            candidates.extend(rest().skip(MOST_SAMPLED).filter(|&column| self.columns[column].is_named_as_id()));
            let is_id = |cells: Cells| cells.is_id(cells.nature(), options.rules);
            needed.extend(candidates.into_iter().find(|&column| is_id(sample(column))));
        }
        self.read_only(|column, _| needed.contains(&column));
    }

    /// Leaves unread the columns that can only be features, for a reader that keeps those itself.
    pub fn leave_features_unread(&mut self, options: &ReadOptions) {
        let needed = self.with_roles(options);
        let is_numeric = |cells: &Cells| cells.heading.declared == Some(Declared::Numeric);
        // Among the counts of a text's words, "class" and "target" are words.
        let last = self.width() - 1;
        let ends_are_numbers = [0, last].iter().all(|&end| is_numeric(&self.columns[end]));
        self.read_only(|column, cells| {
            let is_named = LABEL_NAMES.iter().any(|name| cells.name.eq_ignore_ascii_case(name));
            let may_be_label = (is_named || column == last) && (ends_are_numbers || !is_numeric(cells));
            let is_text = matches!(cells.heading.declared, Some(Declared::Text | Declared::Date));
            // The first may be the label or the ids.
            column == 0 || needed.contains(&column) || may_be_label || is_text
        });
    }
}
