//! The rows as a binary solver sees them: on one side or the other, and each with a weight.

use std::ops::Index;

use super::{Class, Part};

/// What a row of each class counts for.
#[derive(Debug, Clone, PartialEq)]
pub struct ClassWeights(pub Vec<f64>);

pub struct TwoClass<'a> {
    pub rows: &'a Part,
    pub positive: Vec<bool>,
    /// cᵢ. A row of weight 0 takes no part in the fit.
    pub weights: Vec<f64>,
}

impl ClassWeights {
    pub fn are_all_one(&self) -> bool {
        self.0.iter().all(|&weight| weight == 1.0)
    }
}

impl Index<Class> for ClassWeights {
    type Output = f64;

    fn index(&self, class: Class) -> &f64 {
        &self.0[class.index()]
    }
}

impl<'a> TwoClass<'a> {
    /// One class against all the others.
    pub fn new(rows: &'a Part, positive: Class, class_weights: &ClassWeights) -> Self {
        Self {
            rows,
            positive: rows.class.iter().map(|&class| class == positive).collect(),
            weights: (0..rows.len()).map(|index| class_weights[rows.class[index]] * rows.weight(index)).collect(),
        }
    }

    /// The labels as +1 and −1.
    pub fn signs(&self) -> Vec<f64> {
        self.positive.iter().map(|&positive| if positive { 1.0 } else { -1.0 }).collect()
    }

    /// Whether the classes add nothing to the rows' own weights.
    pub fn weighs_as_given(&self) -> bool {
        let factor = |index: usize| self.weights[index] / self.rows.weight(index);
        (1..self.weights.len()).all(|index| factor(index) == factor(0))
    }
}
