//! What a model makes use of, found by changing one of the file's columns at a time and scoring again.

mod dependence;
mod importance;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use dependence::Dependence;
pub use importance::{Importance, Importances};

use crate::data::{Class, Dataset, Features, Part, Preparation, split};
use crate::error::{Error, Result};
use crate::kernel::Kernel;
use crate::model::{Model, ScoredRows};
use crate::numeric::Threads;
use crate::text;

/// Each column takes several passes over the rows.
const MOST_COLUMNS: usize = 1000;
/// The most rows that the workbench and the report shuffle, and take a dependence over. Someone is waiting for those.
pub const SHUFFLED_ROWS: usize = 2000;
pub const DEPENDENCE_ROWS: usize = 300;

/// A model, and labelled rows to try it on.
pub struct Probe {
    model: Model,
    x: Features,
    classes: Vec<Class>,
    weights: Vec<f64>,
    /// How many rows these were chosen from.
    out_of: usize,
}

/// Says why the columns cannot be tried, if they cannot.
pub fn check_shuffling(preparation: &Preparation, kernel: &Kernel) -> Result<()> {
    let count = match preparation {
        _ if *kernel == Kernel::Precomputed => {
            return Err(Error::usage(
                "a kernel matrix has no columns to shuffle. Its support vectors tell what the model uses.",
            ));
        }
        Preparation::Table(inputs) => inputs.len(),
        Preparation::Sparse { .. } => preparation.width(),
        Preparation::Sequences(_) => {
            return Err(Error::usage("sequences have no columns to shuffle. Their weights tell what the model uses."));
        }
    };
    if count > MOST_COLUMNS {
        return Err(Error::usage(format!(
            "there are {}, and at most {} can be shuffled. The weights tell what a linear model uses.",
            text::counted(count, "column"),
            text::grouped(MOST_COLUMNS)
        )));
    }
    Ok(())
}

/// The file's columns, each with its features.
fn columns(model: &Model) -> Result<Vec<(&str, Range<usize>)>> {
    check_shuffling(&model.preparation, model.kernel()).map(|()| model.preparation.columns())
}

impl Probe {
    /// Keeps about `most` of `rows`, in the classes' proportions. Each is a place in `x`, a class and a weight.
    fn new(model: Model, x: &Features, rows: &[(u32, Class, f64)], most: usize) -> Self {
        let classes: Vec<Class> = rows.iter().map(|row| row.1).collect();
        let is_kept = if rows.len() > most { split::choose(&classes, most, 0, 0) } else { vec![true; rows.len()] };
        let kept = || rows.iter().zip(&is_kept).filter(|row| *row.1).map(|row| row.0);
        Self {
            model,
            x: x.select(&kept().map(|row| row.0).collect::<Vec<_>>()),
            classes: kept().map(|row| row.1).collect(),
            weights: kept().map(|row| row.2).collect(),
            out_of: rows.len(),
        }
    }

    pub fn of_part(model: Model, part: &Part, most: usize) -> Self {
        let rows: Vec<_> = (0..part.len()).map(|index| (index as u32, part.class[index], part.weight(index))).collect();
        Self::new(model, &part.x, &rows, most)
    }

    /// On the rows of the model's classes. Where `needs_labels` is false and there are none, on all rows.
    fn of_dataset(model: &Model, data: &Dataset, most: usize, needs_labels: bool, threads: &Threads) -> Result<Self> {
        columns(model)?;
        // Scoring finds any row whose score is not finite.
        let ScoredRows { x, .. } = model.score_dataset(data, threads)?;
        let classes = model.classes.of_rows(data, &mut Vec::new())?;
        let stand_in = (!needs_labels && classes.iter().all(Option::is_none)).then_some(Class::NEGATIVE);
        let rows = (0..).zip(classes).filter_map(|(row, class)| Some((row, class.or(stand_in)?, data.weight(row))));
        let rows: Vec<_> = rows.filter(|row| row.2 > 0.0).collect();
        if rows.is_empty() {
            return Err(Error::data(format!("{} has no row of the model's classes. Give it labels.", data.name)));
        }
        Ok(Self::new(model.clone(), &x, &rows, most))
    }

    fn value(&self, row: usize, feature: usize) -> f64 {
        self.x.matrix().map_or(0.0, |matrix| matrix.row(row).get(feature))
    }
}
