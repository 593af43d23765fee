//! Filling, one-hot coding and scaling: fitted on training rows, and applied to any.

mod table;
mod vectors;

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
pub use table::Input;

use super::{Alphabet, Content, Dataset, Features, Matrix, Texts};
use crate::diagnostic::{Diagnostic, say};
use crate::error::{Error, Result};
use crate::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, strum::EnumString, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Scale {
    #[default]
    None,
    Standard,
    MaxAbs,
}

/// How a dataset's values become a model's features.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Preparation {
    Table(Vec<Input>),
    /// Sparse features are divided but never centred, which would fill in their zeros.
    Sparse {
        names: Arc<Texts>,
        divisors: Vec<f64>,
        dense: bool,
    },
    Sequences(Alphabet),
}

impl Preparation {
    pub fn fit(dataset: &Dataset, rows: &[u32], scale: Scale) -> Self {
        let weight = |row| dataset.weight(row);
        match &dataset.content {
            Content::Table(columns) => {
                Self::Table(columns.iter().map(|column| Input::fit(column, rows, weight, scale)).collect())
            }
            Content::Sparse { matrix, names } => {
                let divisors = vectors::divisors(matrix, rows, weight, scale);
                Self::Sparse { names: names.clone(), divisors, dense: matches!(**matrix, Matrix::Dense(_)) }
            }
            Content::Sequences(sequences) => Self::Sequences(sequences.alphabet),
        }
    }

    /// The number of features; sequences have none until a kernel gives them some.
    pub fn width(&self) -> usize {
        match self {
            Self::Table(inputs) => inputs.iter().map(Input::width).sum(),
            Self::Sparse { names, .. } => names.len(),
            Self::Sequences(_) => 0,
        }
    }

    /// A table's columns; other data has none.
    pub fn inputs(&self) -> &[Input] {
        if let Self::Table(inputs) = self { inputs } else { &[] }
    }

    /// Each of the file's columns, and the features that it became.
    pub fn columns(&self) -> Vec<(&str, Range<usize>)> {
        let mut end = 0;
        let widths: Vec<(&str, usize)> = match self {
            Self::Table(inputs) => inputs.iter().map(|input| (input.name(), input.width())).collect(),
            Self::Sparse { names, .. } => names.iter().map(|name| (name, 1)).collect(),
            Self::Sequences(_) => Vec::new(),
        };
        widths
            .into_iter()
            .map(|(name, width)| {
                end += width;
                (name, end - width..end)
            })
            .collect()
    }

    pub fn feature_names(&self) -> Arc<Texts> {
        let names_of = |input: &Input| match input {
            Input::Number { name, .. } => vec![name.clone()],
            Input::Category { name, categories, .. } => {
                categories.iter().map(|value| format!("{name}={value}")).collect()
            }
        };
        match self {
            Self::Table(inputs) => Arc::new(inputs.iter().flat_map(names_of).collect()),
            Self::Sparse { names, .. } => names.clone(),
            Self::Sequences(_) => Arc::default(),
        }
    }

    /// For each feature, the `(centre, divisor)` that turns it back into the file's units.
    pub fn units(&self) -> Vec<(f64, f64)> {
        let units_of = |input: &Input| match input {
            Input::Number { centre, divisor, .. } => vec![(*centre, *divisor)],
            Input::Category { categories, .. } => vec![(0.0, 1.0); categories.len()],
        };
        match self {
            Self::Table(inputs) => inputs.iter().flat_map(units_of).collect(),
            Self::Sparse { divisors, .. } => divisors.iter().map(|&divisor| (0.0, divisor)).collect(),
            Self::Sequences(_) => Vec::new(),
        }
    }

    /// The features of `rows`, which ascend. Columns are matched by name.
    pub fn apply(&self, dataset: &Dataset, rows: &[u32], notes: &mut Vec<Diagnostic>) -> Result<Features> {
        match (self, &dataset.content) {
            (Self::Table(inputs), Content::Table(_)) => table::apply(inputs, dataset, rows, notes).map(Features::from),
            (Self::Sparse { names, divisors, dense }, Content::Sparse { matrix, names: theirs }) => {
                let x = vectors::apply((names, divisors, *dense), matrix, theirs, rows);
                let count = (0..rows.len()).filter(|&row| x.unseen(row) > 0.0).count();
                notes.extend((count > 0).then(|| {
                    let count = text::counted(count, "row");
                    say!["{count} with indices that training never saw; those count in distances, and have no weight"]
                        .in_file(&dataset.name)
                }));
                Ok(x)
            }
            (Self::Sequences(alphabet), Content::Sequences(sequences)) if *alphabet == sequences.alphabet => {
                let all = rows.len() == sequences.len();
                Ok(Features::Sequences(if all { sequences.clone() } else { Arc::new(sequences.select(rows)) }))
            }
            _ => Err(Error::data(format!(
                "{} holds {}, but the model was trained on {}. Give it data of that kind.",
                dataset.name,
                Self::fit(dataset, &[], Scale::None).kind(),
                self.kind()
            ))),
        }
    }

    fn kind(&self) -> &'static str {
        match self {
            Self::Table(_) => "a table",
            Self::Sparse { .. } => "sparse vectors (LIBSVM text or sparse ARFF)",
            Self::Sequences(Alphabet::Dna) => "DNA sequences",
            Self::Sequences(Alphabet::Protein) => "protein sequences",
        }
    }
}
