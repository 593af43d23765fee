//! A table's columns as features.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Scale;
use crate::data::{Column, Dataset, Matching, Matrix, Sparse, Values, merged_note};
use crate::diagnostic::{Diagnostic, say, setting};
use crate::error::{Error, Result};
use crate::{numeric, system, text};

/// One column of a table.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Input {
    /// The feature is `(value − centre) / divisor`, with `fill` for a missing value.
    Number { name: String, fill: f64, centre: f64, divisor: f64 },
    /// A 0/1 feature for each category.
    Category {
        name: String,
        categories: Vec<String>,
        #[serde(default, skip_serializing_if = "Matching::is_default")]
        matching: Matching,
    },
}

impl Input {
    pub fn name(&self) -> &str {
        let (Self::Number { name, .. } | Self::Category { name, .. }) = self;
        name
    }

    /// A number has none.
    pub fn categories(&self) -> &[String] {
        if let Self::Category { categories, .. } = self { categories } else { &[] }
    }

    pub fn width(&self) -> usize {
        match self {
            Self::Number { .. } => 1,
            Self::Category { categories, .. } => categories.len(),
        }
    }

    pub(super) fn fit(column: &Column, rows: &[u32], weight: impl Fn(u32) -> f64, scale: Scale) -> Self {
        let name = column.name.clone();
        match &column.values {
            Values::Numbers(numbers) => {
                let all = || rows.iter().map(|&row| (weight(row), numbers[row as usize]));
                let present = || all().filter(|(_, value)| !value.is_nan());
                let (low, high) = numeric::extent(present().map(|(_, value)| value)).unwrap_or((0.0, 0.0));
                // Sums are taken in units of the largest value, so that they neither overflow nor vanish.
                let size = low.abs().max(high.abs()).max(f64::MIN_POSITIVE);
                let unit = size.log2().floor().exp2();
                let above_low = present().map(|(c, value)| c * (value / unit - low / unit)).sum::<f64>();
                let mean = low / unit + above_low / present().map(|(c, _)| c).sum::<f64>().max(f64::MIN_POSITIVE);
                let squares = present().map(|(c, value)| c * (value / unit - mean).powi(2)).sum::<f64>();
                let variance = squares / all().map(|(c, _)| c).sum::<f64>();
                let (centre, divisor) = match scale {
                    Scale::None => (0.0, 1.0),
                    Scale::Standard => (mean * unit, variance.sqrt() * unit),
                    Scale::MaxAbs => (0.0, size),
                };
                Self::Number { name, fill: mean * unit, centre, divisor: if low < high { divisor } else { 1.0 } }
            }
            Values::Categories { names, codes, matching } => {
                let mut seen = vec![false; names.len()];
                rows.iter().filter_map(|&row| usize::try_from(codes[row as usize]).ok()).for_each(|code| {
                    if let Some(seen) = seen.get_mut(code) {
                        *seen = true;
                    }
                });
                let categories = names.iter().zip(seen).filter(|(_, seen)| *seen).map(|(name, _)| name.clone());
                Self::Category { name, categories: categories.collect(), matching: *matching }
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

pub fn apply(inputs: &[Input], dataset: &Dataset, rows: &[u32], notes: &mut Vec<Diagnostic>) -> Result<Matrix> {
    let by_name: FxHashMap<&str, &Column> = dataset.columns().iter().map(|column| (&*column.name, column)).collect();
    let mut feeds = Vec::new();
    let mut width = 0;
    for input in inputs {
        feeds.push((width, feed(input, by_name.get(input.name()).copied(), dataset, rows, notes)?));
        width += input.width();
    }
    // Columns of many categories are mostly zeros.
    if width > 4 * inputs.len() + 64 {
        let mut sparse = Sparse::with_width(width);
        for &row in rows {
            for (first, feed) in &feeds {
                if let Some((place, value)) = feed.at(row as usize) {
                    sparse.push(first + place, value);
                }
            }
            sparse.end_row();
        }
        return Ok(Matrix::Sparse(sparse));
    }
    system::reserve(8.0 * rows.len() as f64 * width as f64, || {
        (
            format!("the {} of {}", text::counted(width, "feature"), dataset.name),
            say!["Use fewer with ", setting!("use"), " or ", setting!("sample"), "."],
        )
    })?;
    let mut dense = numeric::pages::zeros(rows.len(), width);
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

fn feed<'a>(
    input: &Input,
    column: Option<&'a Column>,
    dataset: &Dataset,
    rows: &[u32],
    notes: &mut Vec<Diagnostic>,
) -> Result<Feed<'a>> {
    let file = &dataset.name;
    let name = text::quoted(input.name());
    match (input, column.map(|column| &column.values)) {
        (&Input::Number { fill, centre, divisor, .. }, Some(Values::Numbers(numbers))) => {
            Ok(Feed::Number { numbers, fill, centre, divisor })
        }
        (Input::Category { categories, matching, .. }, Some(Values::Categories { names, codes, .. })) => {
            let known: FxHashMap<String, usize> = categories.iter().map(|name| matching.key(name)).zip(0..).collect();
            let places: Vec<_> = names.iter().map(|name| known.get(&matching.key(name)).copied()).collect();
            let merged = names.iter().zip(&places).find_map(|(spelling, place)| {
                let known = &categories[(*place)?];
                matching.merges_by_case(known, spelling).then(|| format!("{known} and {spelling} in {}", input.name()))
            });
            notes.extend(merged_note(file, merged.as_slice()));
            let codes_used = rows.iter().map(|&row| codes[row as usize] as usize);
            let mut unseen: Vec<usize> = codes_used.filter(|&code| places.get(code) == Some(&None)).collect();
            let count = text::counted(unseen.len(), "row");
            unseen.sort_unstable();
            unseen.dedup();
            if !unseen.is_empty() {
                let which = text::some_of(unseen.iter().map(|&code| &names[code]), 5);
                notes.push(say!["in {count}, {name} has a category that training never saw ({which}); it counts as none of the known ones"].in_file(file));
            }
            Ok(Feed::Category { codes, places })
        }
        (_, None) => Err(Error::data(format!("{file} has no column {name}, which the model needs. Add or rename it."))),
        (_, Some(_)) => Err(Error::data(say!["column {name} is text in one file and numbers in the other. Give it values like those it had in training."].in_file(file))),
    }
}
