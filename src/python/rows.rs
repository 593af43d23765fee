//! The forms in which Python hands over rows.

use std::path::PathBuf;
use std::sync::Arc;

use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::data::{Alphabet, Content, Dataset, Format, Matrix, Sequences, Sparse, Texts};
use crate::error::{Error, Result};
use crate::formats::{self, Source};
use crate::numeric::pages;

/// What messages call the rows.
const NAME: &str = "X";

/// A file: its content, or a path or a bundled dataset's name.
#[derive(FromPyObject)]
pub enum File<'py> {
    Content(Bound<'py, PyBytes>),
    Named(PathBuf),
}

impl File<'_> {
    pub fn source(&self) -> Source {
        match self {
            Self::Content(bytes) => in_memory(bytes.as_bytes()),
            Self::Named(path) => Source::named(path),
        }
    }
}

pub fn in_memory(bytes: &[u8]) -> Source {
    Source::Memory { name: NAME.into(), bytes: bytes.into() }
}

/// Rows that need no preparation. The package has checked that their numbers are finite.
#[derive(FromPyObject)]
pub enum Rows<'py> {
    Dense(PyReadonlyArray2<'py, f64>),
    /// SciPy's `indptr`, `indices` and `data`, and the width.
    Sparse(PyReadonlyArray1<'py, usize>, PyReadonlyArray1<'py, u32>, PyReadonlyArray1<'py, f64>, usize),
    Sequences(Vec<String>),
}

impl Rows<'_> {
    fn matrix(&self) -> Result<Matrix> {
        match self {
            Self::Dense(values) => {
                let values = values.as_array();
                let mut copy = pages::zeros(values.nrows(), values.ncols());
                copy.assign(&values);
                Ok(Matrix::Dense(copy))
            }
            Self::Sparse(starts, columns, values, width) => {
                let sparse = Sparse {
                    width: *width,
                    ends: starts.as_array().iter().skip(1).copied().collect(),
                    columns: columns.as_array().to_vec(),
                    values: values.as_array().to_vec(),
                };
                let matrix = Matrix::Sparse(sparse);
                let is_sound = matrix.is_well_formed();
                is_sound.then_some(matrix).ok_or_else(|| Error::data("X is a damaged sparse matrix. Build it again."))
            }
            Self::Sequences(_) => Err(Error::data("X holds strings, which need a sequence kernel.")),
        }
    }

    /// Vectors take these `names`, or else scikit-learn's: `x0`, `x1`, …. Sequences are in `alphabet`, or in the one that they show.
    pub fn dataset(&self, names: Option<Arc<Texts>>, alphabet: Option<Alphabet>) -> Result<Dataset> {
        if let Self::Sequences(texts) = self {
            let content = Content::Sequences(Arc::new(Sequences::from_texts(texts, alphabet)));
            return Ok(Dataset::unlabelled(NAME, Format::Npy, content, texts.len()));
        }
        let matrix = match self.matrix()? {
            Matrix::Sparse(sparse) => sparse.compact(),
            dense @ Matrix::Dense(_) => dense,
        };
        let names = names.unwrap_or_else(|| Arc::new((0..matrix.width()).map(|j| format!("x{j}")).collect()));
        if names.len() != matrix.width() {
            return Err(Error::data("X needs a name for each column."));
        }
        let rows = matrix.rows();
        Ok(Dataset::unlabelled(NAME, Format::Npy, Content::Sparse { matrix: matrix.into(), names }, rows))
    }

    /// As a kernel matrix: of the training rows, or of new rows against them.
    pub fn gram(&self, is_training: bool) -> Result<Dataset> {
        match self {
            Self::Dense(values) if !is_training || values.as_array().is_square() => {
                let bare =
                    Dataset::unlabelled(NAME, Format::Npy, Content::Table(Arc::default()), values.as_array().nrows());
                formats::gram_of_array(bare, values.as_array(), is_training)
            }
            Self::Dense(_) | Self::Sparse(..) | Self::Sequences(_) => {
                Err(Error::data("a precomputed kernel needs a dense, square matrix as X."))
            }
        }
    }
}
