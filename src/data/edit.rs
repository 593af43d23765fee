//! What-if changes to the rows. They never touch the file.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{Class, Classes, Content, Dataset, MISSING, Values};

/// Rows are places in the dataset, and points are in the file's units.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Edit {
    Remove {
        row: u32,
    },
    Flip {
        row: u32,
    },
    Move {
        row: u32,
        to: [f64; 2],
    },
    Add {
        at: [f64; 2],
        positive: bool,
    },
    /// A row is given a label, by its place among the file's.
    Relabel {
        row: u32,
        label: u32,
    },
    /// Among many classes, a row is added with a label.
    Place {
        at: [f64; 2],
        label: u32,
    },
}

/// A row's place in its dataset, and its class.
pub(super) type Labelled = (u32, Class);

impl Edit {
    pub fn adds_a_row(self) -> bool {
        matches!(self, Self::Add { .. } | Self::Place { .. })
    }

    /// The row that it removes or gives another class.
    pub fn corrected_row(self) -> Option<u32> {
        match self {
            Self::Remove { row } | Self::Flip { row } | Self::Relabel { row, .. } => Some(row),
            Self::Move { .. } | Self::Add { .. } | Self::Place { .. } => None,
        }
    }

    /// Whether it speaks of a positive and a negative side, and so means nothing among many classes.
    pub fn needs_two_sides(self) -> bool {
        matches!(self, Self::Flip { .. } | Self::Add { .. })
    }
}

/// `rows` ascend. `edited` is the dataset with the edits' points, and the first that they added is `first_added`.
pub(super) fn apply(rows: &mut Vec<Labelled>, edits: &[Edit], edited: &Dataset, first_added: u32, classes: &Classes) {
    let mut added = first_added..edited.len() as u32;
    let class_of = |label: u32| classes.of_label(edited.labels.as_ref()?.names.get(label as usize)?);
    let mut removed = FxHashSet::default();
    for &edit in edits {
        let new_row = edit.adds_a_row().then(|| added.next()).flatten();
        let place = edit.corrected_row().and_then(|row| rows.binary_search_by_key(&row, |kept| kept.0).ok());
        match (edit, place) {
            _ if edit.needs_two_sides() && classes.are_many() => {}
            (Edit::Remove { row }, _) => _ = removed.insert(row),
            (Edit::Flip { .. }, Some(place)) => rows[place].1 = rows[place].1.opposite(),
            (Edit::Relabel { row, label }, Some(place)) => match class_of(label) {
                Some(class) => rows[place].1 = class,
                None => _ = removed.insert(row),
            },
            (Edit::Add { positive, .. }, _) => rows.extend(new_row.map(|row| (row, Class::of_side(positive)))),
            (Edit::Place { label, .. }, _) => rows.extend(new_row.zip(class_of(label))),
            (Edit::Flip { .. } | Edit::Relabel { .. } | Edit::Move { .. }, _) => {}
        }
    }
    rows.retain(|kept| !removed.contains(&kept.0));
}

impl Dataset {
    /// Whether rows are points in a plane, and so can be added and moved.
    pub(crate) fn is_plane(&self) -> bool {
        self.columns().len() == 2 && self.columns().iter().all(|column| matches!(column.values, Values::Numbers(_)))
    }

    /// A copy with the edits' points added and moved. Added rows follow the file's.
    pub(super) fn with_points(&self, edits: &[Edit], classes: &Classes) -> Self {
        let mut edited = self.clone();
        if !self.is_plane() || !edits.iter().any(|edit| edit.adds_a_row() || matches!(edit, Edit::Move { .. })) {
            return edited;
        }
        let mut columns = self.columns().to_vec();
        let mut place = |row: usize, point: [f64; 2]| {
            for (column, value) in columns.iter_mut().zip(point) {
                if let Values::Numbers(numbers) = &mut column.values {
                    if row < numbers.len() { numbers[row] = value } else { numbers.push(value) }
                }
            }
        };
        for &edit in edits {
            match edit {
                Edit::Move { row, to } if (row as usize) < edited.len() => place(row as usize, to),
                Edit::Add { at, positive } => {
                    place(edited.len(), at);
                    let side = &classes.members(Class::of_side(positive))[0];
                    edited.add_row(self.len(), self.label_code(side));
                }
                Edit::Place { at, label } => {
                    place(edited.len(), at);
                    edited.add_row(self.len(), label);
                }
                Edit::Remove { .. } | Edit::Flip { .. } | Edit::Relabel { .. } | Edit::Move { .. } => {}
            }
        }
        Self { content: Content::Table(columns.into()), ..edited }
    }

    /// A label's place among the file's.
    pub(crate) fn label_code(&self, label: &str) -> u32 {
        let place = self.labels.as_ref().and_then(|labels| labels.names.iter().position(|name| name == label));
        place.map_or(MISSING, |code| code as u32)
    }

    fn add_row(&mut self, rows_in_file: usize, label: u32) {
        let id = format!("new{}", self.len() - rows_in_file + 1);
        let ids = Arc::make_mut(&mut self.ids);
        while ids.names.len() < ids.lines.len() {
            ids.names.push("");
        }
        ids.names.push(&id);
        ids.lines.push(0);
        if let Some(labels) = self.labels.as_mut().map(Arc::make_mut) {
            labels.codes.push(if (label as usize) < labels.names.len() { label } else { MISSING });
        }
        if let Some(weights) = self.weights.as_mut().map(Arc::make_mut) {
            weights.push(1.0);
        }
    }
}
