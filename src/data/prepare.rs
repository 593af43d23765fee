//! Filling, one-hot coding and scaling: fitted on training rows, and applied to any.

use std::sync::Arc;

use ndarray::Array2;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::classes::key;
use super::{Alphabet, Column, Content, Dataset, Features, Matrix, Sparse, Texts, Values};
use crate::error::{Error, Result};
use crate::{numeric, system, text};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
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

/// One column of a table.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Input {
    /// The feature is `(value − centre) / divisor`, with `fill` for a missing value.
    Number { name: String, fill: f64, centre: f64, divisor: f64 },
    /// A 0/1 feature for each category.
    Category { name: String, categories: Vec<String> },
}

impl Input {
    pub fn name(&self) -> &str {
        let (Self::Number { name, .. } | Self::Category { name, .. }) = self;
        name
    }

    pub fn width(&self) -> usize {
        match self {
            Self::Number { .. } => 1,
            Self::Category { categories, .. } => categories.len(),
        }
    }

    fn fit(column: &Column, rows: &[u32], scale: Scale) -> Self {
        let name = column.name.clone();
        match &column.values {
            Values::Numbers(numbers) => {
                let present = || rows.iter().map(|&row| numbers[row as usize]).filter(|value| !value.is_nan());
                let (low, high) = numeric::extent(present()).unwrap_or((0.0, 0.0));
                // Sums are taken in units of the largest value, so that they neither overflow nor vanish.
                let size = low.abs().max(high.abs()).max(f64::MIN_POSITIVE);
                let unit = size.log2().floor().exp2();
                let above_low = present().map(|value| value / unit - low / unit).sum::<f64>();
                let mean = low / unit + above_low / present().count().max(1) as f64;
                let variance = present().map(|value| (value / unit - mean).powi(2)).sum::<f64>() / rows.len() as f64;
                let (centre, divisor) = match scale {
                    Scale::None => (0.0, 1.0),
                    Scale::Standard => (mean * unit, variance.sqrt() * unit),
                    Scale::MaxAbs => (0.0, size),
                };
                Self::Number { name, fill: mean * unit, centre, divisor: if low < high { divisor } else { 1.0 } }
            }
            Values::Categories { names, codes } => {
                let mut seen = vec![false; names.len()];
                rows.iter().filter_map(|&row| usize::try_from(codes[row as usize]).ok()).for_each(|code| {
                    seen.get_mut(code).into_iter().for_each(|seen| *seen = true);
                });
                let categories = names.iter().zip(seen).filter(|(_, seen)| *seen).map(|(name, _)| name.clone());
                Self::Category { name, categories: categories.collect() }
            }
        }
    }
}

/// An input joined to the column that feeds it.
enum Feed<'a> {
    Number {
        numbers: &'a [f64],
        fill: f64,
        centre: f64,
        divisor: f64,
    },
    /// `places` gives the feature of each of the column's own codes.
    Category {
        codes: &'a [u32],
        places: Vec<Option<usize>>,
    },
}

impl Feed<'_> {
    /// The feature that this row sets, counted from the input's first, and its value.
    #[inline]
    fn at(&self, row: usize) -> Option<(usize, f64)> {
        match self {
            Self::Number { numbers, fill, centre, divisor } => {
                let value = if numbers[row].is_nan() { *fill } else { numbers[row] };
                Some((0, (value - centre) / divisor))
            }
            Self::Category { codes, places } => Some(((*places.get(codes[row] as usize)?)?, 1.0)),
        }
    }
}

impl Preparation {
    pub fn fit(dataset: &Dataset, rows: &[u32], scale: Scale) -> Self {
        match &dataset.content {
            Content::Table(columns) => {
                Self::Table(columns.iter().map(|column| Input::fit(column, rows, scale)).collect())
            }
            Content::Sparse { matrix, names } => {
                let divisors = sparse_divisors(matrix, rows, scale);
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

    pub fn feature_names(&self) -> Arc<Texts> {
        let names_of = |input: &Input| match input {
            Input::Number { name, .. } => vec![name.clone()],
            Input::Category { name, categories } => categories.iter().map(|value| format!("{name}={value}")).collect(),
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
    pub fn apply(&self, dataset: &Dataset, rows: &[u32], notes: &mut Vec<String>) -> Result<Features> {
        match (self, &dataset.content) {
            (Self::Table(inputs), Content::Table(_)) => {
                self.apply_to_table(inputs, dataset, rows, notes).map(Features::from)
            }
            (Self::Sparse { names, divisors, dense }, Content::Sparse { matrix, names: theirs }) => {
                Ok(apply_to_sparse((names, divisors, *dense), matrix, theirs, rows))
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
            Self::Sparse { .. } => "sparse vectors (LIBSVM text)",
            Self::Sequences(Alphabet::Dna) => "DNA sequences",
            Self::Sequences(Alphabet::Protein) => "protein sequences",
        }
    }

    fn apply_to_table(
        &self,
        inputs: &[Input],
        dataset: &Dataset,
        rows: &[u32],
        notes: &mut Vec<String>,
    ) -> Result<Matrix> {
        let by_name: FxHashMap<&str, &Column> =
            dataset.columns().iter().map(|column| (&*column.name, column)).collect();
        let (mut feeds, mut width) = (Vec::new(), 0);
        for input in inputs {
            feeds.push((width, feed(input, by_name.get(input.name()).copied(), dataset, rows, notes)?));
            width += input.width();
        }
        // Columns of many categories are mostly zeros.
        if width > 4 * inputs.len() + 64 {
            let mut sparse = Sparse::with_width(width);
            for &row in rows {
                for (first, feed) in &feeds {
                    feed.at(row as usize).into_iter().for_each(|(place, value)| sparse.push(first + place, value));
                }
                sparse.end_row();
            }
            return Ok(Matrix::Sparse(sparse));
        }
        system::reserve(8.0 * rows.len() as f64 * self.width() as f64, || {
            (
                format!("the {} of {}", text::counted(width, "feature"), dataset.name),
                "Use fewer with --use or --sample.",
            )
        })?;
        let mut dense = Array2::zeros((rows.len(), width));
        // A band of rows at a time, so that the rows being written stay in the processor's cache.
        for (band, rows) in rows.chunks(128).enumerate() {
            for (first, feed) in &feeds {
                for (offset, &row) in rows.iter().enumerate() {
                    if let Some((place, value)) = feed.at(row as usize) {
                        dense[[band * 128 + offset, first + place]] = value;
                    }
                }
            }
        }
        Ok(Matrix::Dense(dense))
    }
}

fn feed<'a>(
    input: &Input,
    column: Option<&'a Column>,
    dataset: &Dataset,
    rows: &[u32],
    notes: &mut Vec<String>,
) -> Result<Feed<'a>> {
    let (file, name) = (&dataset.name, text::quoted(input.name()));
    match (input, column.map(|column| &column.values)) {
        (&Input::Number { fill, centre, divisor, .. }, Some(Values::Numbers(numbers))) => {
            Ok(Feed::Number { numbers, fill, centre, divisor })
        }
        (Input::Category { categories, .. }, Some(Values::Categories { names, codes })) => {
            let known: FxHashMap<String, usize> = categories.iter().map(|name| key(name)).zip(0..).collect();
            let places: Vec<_> = names.iter().map(|name| known.get(&key(name)).copied()).collect();
            let codes_used = rows.iter().map(|&row| codes[row as usize] as usize);
            let mut unseen: Vec<usize> = codes_used.filter(|&code| places.get(code) == Some(&None)).collect();
            let count = text::counted(unseen.len(), "row");
            unseen.sort_unstable();
            unseen.dedup();
            if !unseen.is_empty() {
                let which = text::some_of(unseen.iter().map(|&code| &names[code]), 5);
                notes.push(format!(
                    "{file}: in {count}, {name} has a category that training never saw ({which}); it counts as none of the known ones"
                ));
            }
            Ok(Feed::Category { codes, places })
        }
        (_, None) => Err(Error::data(format!("{file} has no column {name}, which the model needs. Add or rename it."))),
        (_, Some(_)) => Err(Error::data(format!(
            "{file}: column {name} is text in one file and numbers in the other. Give it values like those it had in training."
        ))),
    }
}

fn sparse_divisors(matrix: &Matrix, rows: &[u32], scale: Scale) -> Vec<f64> {
    if scale == Scale::None {
        return vec![1.0; matrix.width()];
    }
    let each_value = |visit: &mut dyn FnMut(usize, f64)| {
        rows.iter().for_each(|&row| matrix.row(row as usize).for_each(&mut *visit));
    };
    let (m, n) = (rows.len() as f64, matrix.width());
    let (mut count, mut sum, mut size, mut squares) = (vec![0.0; n], vec![0.0; n], vec![0.0; n], vec![0.0; n]);
    each_value(&mut |j, value| {
        (count[j], sum[j], size[j]) = (count[j] + 1.0, sum[j] + value, value.abs().max(size[j]))
    });
    each_value(&mut |j, value| squares[j] += (value - sum[j] / m).powi(2));
    let divisor = |j: usize| {
        let deviation = ((squares[j] + (m - count[j]) * (sum[j] / m).powi(2)) / m).sqrt();
        match scale {
            _ if deviation <= 1e-13 * size[j] || !deviation.is_finite() => 1.0,
            Scale::MaxAbs => size[j],
            _ => deviation,
        }
    };
    (0..n).map(divisor).collect()
}

fn apply_to_sparse(
    known: (&Arc<Texts>, &[f64], bool),
    matrix: &Arc<Matrix>,
    names: &Arc<Texts>,
    rows: &[u32],
) -> Features {
    let (known, divisors, dense) = known;
    if Arc::ptr_eq(known, names) && rows.len() == matrix.rows() && divisors.iter().all(|&divisor| divisor == 1.0) {
        return Features::Vectors { matrix: matrix.clone(), unseen: Arc::default() };
    }
    let places: Vec<Option<usize>> = if Arc::ptr_eq(known, names) {
        (0..names.len()).map(Some).collect()
    } else {
        let by_name: FxHashMap<&str, usize> = known.iter().zip(0..).collect();
        names.iter().map(|name| by_name.get(name).copied()).collect()
    };
    let mut unseen = vec![0.0; if places.contains(&None) { rows.len() } else { 0 }];
    let mut each_value = |index: usize, store: &mut dyn FnMut(usize, f64)| {
        matrix.row(rows[index] as usize).for_each(|column, value| match places[column] {
            Some(place) => store(place, value / divisors[place]),
            None => unseen[index] += value * value,
        });
    };
    let prepared = if dense {
        let mut dense = Array2::zeros((rows.len(), known.len()));
        (0..rows.len()).for_each(|index| each_value(index, &mut |place, value| dense[[index, place]] = value));
        Matrix::Dense(dense)
    } else {
        let (mut sparse, mut entries) = (Sparse::with_width(known.len()), Vec::new());
        for index in 0..rows.len() {
            each_value(index, &mut |place, value| entries.push((place, value)));
            entries.sort_unstable_by_key(|&(place, _)| place);
            entries.drain(..).for_each(|(place, value)| sparse.push(place, value));
            sparse.end_row();
        }
        Matrix::Sparse(sparse)
    };
    Features::Vectors { matrix: Arc::new(prepared), unseen: unseen.into() }
}
