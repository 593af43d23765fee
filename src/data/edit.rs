//! What-if changes to the rows. They never touch the file.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Class, Classes, Content, Dataset, MISSING, Values};

/// Rows are places in the dataset, and points are in the file's units.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Edit {
    Remove { row: u32 },
    Flip { row: u32 },
    Move { row: u32, to: [f64; 2] },
    Add { at: [f64; 2], positive: bool },
}

impl Dataset {
    /// Whether rows are points in a plane, and so can be added and moved.
    pub(crate) fn is_plane(&self) -> bool {
        self.columns().len() == 2 && self.columns().iter().all(|column| matches!(column.values, Values::Numbers(_)))
    }

    /// A copy with the edits' points added and moved. Added rows follow the file's.
    pub(super) fn with_points(&self, edits: &[Edit], classes: &Classes) -> Self {
        let mut edited = self.clone();
        if !self.is_plane() || !edits.iter().any(|edit| matches!(edit, Edit::Move { .. } | Edit::Add { .. })) {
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
                    let class = &classes.members(Class::of_side(positive))[0];
                    edited.add_row(&format!("new{}", edited.len() - self.len() + 1), class);
                }
                Edit::Remove { .. } | Edit::Flip { .. } | Edit::Move { .. } => {}
            }
        }
        Self { content: Content::Table(columns.into()), ..edited }
    }

    fn add_row(&mut self, id: &str, class: &str) {
        let ids = Arc::make_mut(&mut self.ids);
        while ids.names.len() < ids.lines.len() {
            ids.names.push("");
        }
        ids.names.push(id);
        ids.lines.push(0);
        if let Some(labels) = self.labels.as_mut().map(Arc::make_mut) {
            labels.codes.push(labels.names.iter().position(|name| name == class).map_or(MISSING, |code| code as u32));
        }
    }
}
