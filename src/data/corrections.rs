//! What a list of edits comes to, row by row.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Edit, Problem};
use crate::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Correction {
    Remove,
    /// To a label, by its place among the file's.
    Relabel(u32),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Corrections {
    /// By row of the file. One whose edits undo each other is not among them.
    pub by_row: BTreeMap<u32, Correction>,
    /// How many edits add or move a point, or concern an added one. No file of edits can say those.
    pub points: usize,
}

/// How a model's training data differed from its file. Models hold it under these names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EditCounts {
    /// Rows that were given another label.
    pub relabelled: usize,
    /// Rows that were left out.
    pub removed: usize,
    /// Points that were added or moved.
    pub points: usize,
}

impl Corrections {
    /// `problem` is the one that the edits have made.
    pub fn of(edits: &[Edit], problem: &Problem) -> Self {
        let Problem { train, classes, .. } = problem.whole.as_ref().map_or(problem, |whole| &whole.problem);
        let dataset = &train.dataset;
        let mut net = Self::default();
        let Some(labels) = &dataset.labels else { return net };
        let class_of = |label: u32| classes.of_label(labels.names.get(label as usize)?);
        let rows_in_file = dataset.len().saturating_sub(edits.iter().filter(|edit| edit.adds_a_row()).count());
        for &edit in edits.iter().filter(|edit| !(edit.needs_two_sides() && classes.are_many())) {
            let Some(row) = edit.corrected_row().filter(|&row| (row as usize) < rows_in_file) else {
                net.points += 1;
                continue;
            };
            let original = labels.codes[row as usize];
            let now = match net.by_row.get(&row) {
                Some(Correction::Remove) => continue,
                Some(&Correction::Relabel(label)) => label,
                None => original,
            };
            let correction = match (edit, class_of(now)) {
                (Edit::Relabel { label, .. }, _) => Correction::Relabel(label),
                (Edit::Flip { .. }, None) => continue,
                (Edit::Flip { .. }, Some(class)) if Some(class.opposite()) == class_of(original) => {
                    Correction::Relabel(original)
                }
                (Edit::Flip { .. }, Some(class)) => {
                    Correction::Relabel(dataset.label_code(&classes.members(class.opposite())[0]))
                }
                _ => Correction::Remove,
            };
            if correction == Correction::Relabel(original) {
                net.by_row.remove(&row);
            } else {
                net.by_row.insert(row, correction);
            }
        }
        net
    }

    /// `None` if nothing is changed.
    pub fn counts(&self) -> Option<EditCounts> {
        let removed = self.by_row.values().filter(|&&correction| correction == Correction::Remove).count();
        let counts = EditCounts { relabelled: self.by_row.len() - removed, removed, points: self.points };
        (self.by_row.len() + self.points > 0).then_some(counts)
    }
}

/// Such as "2 rows relabelled, 1 row removed".
impl fmt::Display for EditCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kinds = [
            (self.relabelled, "row", "relabelled"),
            (self.removed, "row", "removed"),
            (self.points, "point", "added or moved"),
        ];
        let told = kinds
            .iter()
            .filter(|kind| kind.0 > 0)
            .map(|(count, noun, how)| format!("{} {how}", text::counted(*count, noun)));
        f.write_str(&text::some_of(told, kinds.len()))
    }
}
