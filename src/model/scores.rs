//! What a model makes of some rows.

use std::ops::Index;

use super::Decision;
use crate::data::Class;

/// Of two classes, each row's f(x). Of many, each row's score for each class, of which the greatest wins.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Scores {
    /// The scores that a row has.
    width: usize,
    values: Vec<f64>,
    pub decision: Decision,
}

impl Scores {
    pub fn of_two(values: Vec<f64>) -> Self {
        Self { width: 1, values, ..Self::default() }
    }

    /// `values` go row by row.
    pub fn of_many(classes: usize, values: Vec<f64>) -> Self {
        Self { width: classes, values, ..Self::default() }
    }

    /// Of a model that has learnt nothing.
    pub fn zeros(rows: usize, classes: usize) -> Self {
        let width = if classes > 2 { classes } else { 1 };
        Self { width, values: vec![0.0; rows * width], ..Self::default() }
    }

    /// From rows that each have the same number of scores.
    pub fn gather<'a>(rows: impl IntoIterator<Item = &'a [f64]>) -> Self {
        let mut all = Self::default();
        rows.into_iter().for_each(|row| all.push(row));
        all
    }

    /// The same scores, to be read in this way.
    pub fn under(self, decision: Decision) -> Self {
        Self { decision, ..self }
    }

    /// A row's log-odds of a class against the rest, if there are probabilities.
    pub fn log_odds(&self, row: usize, class: Class) -> Option<f64> {
        let platt = self.decision.platt?;
        Some(if self.are_of_many() {
            platt.log_odds(self.of(row, class))
        } else {
            class.sign() * platt.log_odds(self.values[row])
        })
    }

    pub fn push(&mut self, row: &[f64]) {
        self.width = row.len();
        self.values.extend_from_slice(row);
    }

    pub fn len(&self) -> usize {
        self.values.len() / self.width.max(1)
    }

    pub fn are_of_many(&self) -> bool {
        self.width > 1
    }

    pub fn class_count(&self) -> usize {
        self.width.max(2)
    }

    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.width..][..self.width]
    }

    pub fn rows(&self) -> impl Iterator<Item = &[f64]> {
        self.values.chunks(self.width.max(1))
    }

    /// Each row's f(x). For two classes only.
    pub fn of_positive(&self) -> &[f64] {
        debug_assert!(!self.are_of_many());
        &self.values
    }

    /// A row's score for a class.
    pub fn of(&self, row: usize, class: Class) -> f64 {
        if self.are_of_many() { self.row(row)[class.index()] } else { class.sign() * self.values[row] }
    }

    /// Of equal scores, the earlier class's wins.
    pub fn predicted(&self, row: usize) -> Class {
        match self.row(row) {
            [score] => Class::of_side(*score >= self.decision.threshold),
            scores => Class::at((1..scores.len()).fold(0, |best, k| if scores[k] > scores[best] { k } else { best })),
        }
    }

    /// The class other than `own` that has a row's greatest score.
    pub fn rival(&self, row: usize, own: Class) -> Class {
        let others = Class::first(self.class_count()).rev().filter(|&class| class != own);
        others.max_by(|&a, &b| self.of(row, a).total_cmp(&self.of(row, b))).unwrap_or(own)
    }

    /// The one number that is written for a row: f(x), or the score of the class that wins.
    pub fn single(&self, row: usize) -> f64 {
        if self.are_of_many() { self.of(row, self.predicted(row)) } else { self.values[row] }
    }

    pub fn first_not_finite(&self) -> Option<usize> {
        self.rows().position(|scores| scores.iter().any(|score| !score.is_finite()))
    }
}

/// A row's f(x). For two classes only.
impl Index<usize> for Scores {
    type Output = f64;

    fn index(&self, row: usize) -> &f64 {
        &self.of_positive()[row]
    }
}
