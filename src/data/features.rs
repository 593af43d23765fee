//! What a model is given: prepared vectors, or sequences.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Matrix, Sequences};

/// Clones share the values.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Features {
    Vectors {
        matrix: Arc<Matrix>,
        /// Per row, the squared length in features that training never saw. Empty when there are none.
        #[serde(skip)]
        unseen: Arc<[f64]>,
    },
    Sequences(Arc<Sequences>),
}

impl From<Matrix> for Features {
    fn from(matrix: Matrix) -> Self {
        Self::Vectors { matrix: Arc::new(matrix), unseen: Arc::default() }
    }
}

impl Features {
    pub fn rows(&self) -> usize {
        match self {
            Self::Vectors { matrix, .. } => matrix.rows(),
            Self::Sequences(sequences) => sequences.len(),
        }
    }

    pub fn matrix(&self) -> Option<&Arc<Matrix>> {
        match self {
            Self::Vectors { matrix, .. } => Some(matrix),
            Self::Sequences(_) => None,
        }
    }

    pub fn is_dense(&self) -> bool {
        self.matrix().is_some_and(|matrix| matches!(**matrix, Matrix::Dense(_)))
    }

    pub fn sequences(&self) -> Option<&Arc<Sequences>> {
        match self {
            Self::Vectors { .. } => None,
            Self::Sequences(sequences) => Some(sequences),
        }
    }

    /// The size of the values or letters, were each an `f64`.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Vectors { matrix, .. } => 8 * matrix.stored(),
            Self::Sequences(sequences) => 8 * sequences.total_letters(),
        }
    }

    /// Whether one is a clone of the other.
    pub fn shares_values_with(&self, other: &Self) -> bool {
        self.matrix().zip(other.matrix()).is_some_and(|(a, b)| Arc::ptr_eq(a, b))
            || self.sequences().zip(other.sequences()).is_some_and(|(a, b)| Arc::ptr_eq(a, b))
    }

    /// Whether these are the rows of `all` at `places`.
    pub fn are_among(&self, all: &Self, places: &[u32]) -> bool {
        let mut pairs = places.iter().map(|&place| place as usize).enumerate();
        match (self, all) {
            (Self::Vectors { matrix, .. }, Self::Vectors { matrix: all, .. }) => {
                matrix.width() == all.width() && pairs.all(|(row, place)| matrix.row(row) == all.row(place))
            }
            (Self::Sequences(own), Self::Sequences(all)) => pairs.all(|(row, place)| own.get(row) == all.get(place)),
            (Self::Vectors { .. }, Self::Sequences(_)) | (Self::Sequences(_), Self::Vectors { .. }) => false,
        }
    }

    pub fn unseen(&self, row: usize) -> f64 {
        match self {
            Self::Vectors { unseen, .. } => unseen.get(row).copied().unwrap_or(0.0),
            Self::Sequences(_) => 0.0,
        }
    }

    /// A copy in which some features have `value(row, feature)`. Sequences have none to change.
    pub fn with_columns(&self, features: Range<usize>, value: impl Fn(usize, usize) -> f64) -> Self {
        match self {
            Self::Vectors { matrix, unseen } => {
                Self::Vectors { matrix: Arc::new(matrix.with_columns(features, value)), unseen: unseen.clone() }
            }
            Self::Sequences(_) => self.clone(),
        }
    }

    pub fn select(&self, rows: &[u32]) -> Self {
        match self {
            Self::Vectors { matrix, unseen } => Self::Vectors {
                matrix: Arc::new(matrix.select(rows)),
                unseen: rows.iter().filter_map(|&row| unseen.get(row as usize).copied()).collect(),
            },
            Self::Sequences(sequences) => Self::Sequences(Arc::new(sequences.select(rows))),
        }
    }
}
