//! The rows that train, or those that test.

use std::sync::OnceLock;

use super::edit::Labelled;
use super::{Class, ClassPair, Dataset, Features, Moments, Preparation};
use crate::diagnostic::Diagnostic;
use crate::error::Result;
use crate::numeric::Threads;
use crate::text;

#[derive(Debug, Clone)]
pub struct Part {
    pub dataset: Dataset,
    /// Places in `dataset`, ascending.
    pub rows: Vec<u32>,
    pub class: Vec<Class>,
    /// How many rows each counts for, if the dataset says. None is 0.
    pub weights: Option<Vec<f64>>,
    pub x: Features,
    class_count: usize,
    moments: OnceLock<Moments>,
}

/// What scores are judged against.
#[derive(Debug, Clone, Copy)]
pub struct Truth<'a> {
    pub classes: &'a [Class],
    pub weights: Option<&'a [f64]>,
}

impl Truth<'_> {
    pub fn weight(self, index: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[index])
    }
}

impl Part {
    pub(super) fn new(
        dataset: &Dataset,
        rows: &[Labelled],
        class_count: usize,
        preparation: &Preparation,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        let (rows, class): (Vec<u32>, Vec<Class>) = rows.iter().copied().unzip();
        Ok(Self {
            x: preparation.apply(dataset, &rows, notes)?,
            weights: dataset.weights.as_ref().map(|_| rows.iter().map(|&row| dataset.weight(row)).collect()),
            dataset: dataset.clone(),
            rows,
            class,
            class_count,
            moments: OnceLock::new(),
        })
    }

    /// The indices of two classes' rows.
    pub fn indices_in(&self, pair: ClassPair) -> Vec<u32> {
        (0..).zip(&self.class).filter(|(_, class)| pair.contains(class)).map(|(index, _)| index).collect()
    }

    /// The rows of two classes, prepared as they are here.
    pub fn of_pair(&self, pair: ClassPair) -> Self {
        let indices = self.indices_in(pair);
        let each = || indices.iter().map(|&index| index as usize);
        Self {
            dataset: self.dataset.clone(),
            rows: each().map(|index| self.rows[index]).collect(),
            class: each().map(|index| Class::of_side(self.class[index] == pair[1])).collect(),
            weights: self.weights.as_ref().map(|weights| each().map(|index| weights[index]).collect()),
            x: self.x.select(&indices),
            class_count: 2,
            moments: OnceLock::new(),
        }
    }

    pub fn truth(&self) -> Truth<'_> {
        Truth { classes: &self.class, weights: self.weights.as_deref() }
    }

    pub fn weight(&self, index: usize) -> f64 {
        self.truth().weight(index)
    }

    /// What all the rows count for.
    pub fn total_weight(&self) -> f64 {
        (0..self.len()).map(|index| self.weight(index)).sum()
    }

    /// What each class's rows count for.
    pub fn class_totals(&self) -> Vec<f64> {
        let mut totals = vec![0.0; self.class_count];
        self.class.iter().enumerate().for_each(|(index, class)| totals[class.index()] += self.weight(index));
        totals
    }

    /// Each class's number of rows.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.class_count];
        self.class.iter().for_each(|class| counts[class.index()] += 1);
        counts
    }

    /// Of the features, if they are vectors.
    pub fn moments(&self, threads: &Threads) -> Option<&Moments> {
        self.x.matrix().map(|matrix| self.moments.get_or_init(|| matrix.moments(|index| self.weight(index), threads)))
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn id(&self, index: usize) -> String {
        self.dataset.row_id(self.rows[index] as usize)
    }

    /// The id as it fits in a sentence on the screen.
    pub fn short_id(&self, index: usize) -> String {
        text::abridged(&self.id(index), 12)
    }

    pub fn count(&self, class: Class) -> usize {
        self.class.iter().filter(|&&own| own == class).count()
    }

    /// The rows of the rarest class.
    pub fn least_count(&self) -> usize {
        self.counts().into_iter().min().unwrap_or(0)
    }

    /// The indices of one class's rows.
    pub fn indices_of(&self, class: Class) -> impl Iterator<Item = usize> {
        (0..self.len()).filter(move |&index| self.class[index] == class)
    }

    /// Where a row of the dataset stands in this part.
    pub fn index_of(&self, row: u32) -> Option<usize> {
        self.rows.binary_search(&row).ok()
    }

    /// Names some of this part's rows for a message.
    pub fn name_rows(&self, indices: impl IntoIterator<Item = usize>) -> String {
        self.dataset.name_rows(&indices.into_iter().map(|index| self.rows[index]).collect::<Vec<_>>())
    }
}
