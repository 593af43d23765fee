//! What a model is given: prepared vectors, or sequences.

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

    pub fn unseen(&self, row: usize) -> f64 {
        match self {
            Self::Vectors { unseen, .. } => unseen.get(row).copied().unwrap_or(0.0),
            Self::Sequences(_) => 0.0,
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
