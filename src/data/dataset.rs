//! A file's rows as they were read, before any class is chosen or column scaled.

use std::sync::Arc;

use super::{Labels, Matching, Matrix, Provenance, Role, Sequences, Sparse, Texts};
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::text;

/// The code of a missing category or label.
pub const MISSING: u32 = u32::MAX;

/// Rows of numbers, categories or sequences, with their labels and ids. Clones share the values.
#[derive(Debug, Clone)]
pub struct Dataset {
    pub(crate) name: String,
    pub(crate) ids: Arc<RowIds>,
    pub(crate) labels: Option<Arc<Labels>>,
    /// How many rows each counts for. Without them, each counts once.
    pub(crate) weights: Option<Arc<Vec<f64>>>,
    pub(crate) content: Content,
    pub(crate) provenance: Arc<Provenance>,
}

/// Whether a number can be a row's weight. Sums of larger ones could overflow.
pub fn is_weight(number: f64) -> bool {
    (0.0..=1e100).contains(&number)
}

#[derive(Debug, Clone)]
pub enum Content {
    Table(Arc<[Column]>),
    /// Column `j` is the feature called `names[j]`. The matrix is dense only where that takes no more room.
    Sparse {
        matrix: Arc<Matrix>,
        names: Arc<Texts>,
    },
    Sequences(Arc<Sequences>),
}

/// The most levels that a column may have.
pub const MOST_CATEGORIES: usize = 1_000;

#[derive(Debug, Clone)]
pub struct Column {
    pub name: String,
    pub values: Values,
}

#[derive(Debug, Clone)]
pub enum Values {
    /// NaN where missing.
    Numbers(Vec<f64>),
    /// Places in `names`, or [`MISSING`].
    Categories { names: Vec<String>, codes: Vec<u32>, matching: Matching },
}

/// What lets a user find a row in their own file.
#[derive(Debug, Clone, Default)]
pub struct RowIds {
    pub lines: Vec<u32>,
    /// The ids of the first rows, or of none; an empty id falls back on the line.
    pub names: Texts,
}

impl Dataset {
    pub(crate) fn column_in_role(&self, role: &Role) -> Option<String> {
        self.provenance.roles.iter().find(|column| column.1 == *role).map(|column| column.0.clone())
    }

    /// The file's name, or the bundled dataset's.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of rows, with or without a label.
    pub fn len(&self) -> usize {
        self.ids.lines.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A row's id where it has one, else its line number in the file.
    ///
    /// # Panics
    /// If there is no such row.
    pub fn row_id(&self, row: usize) -> String {
        match (row < self.ids.names.len()).then(|| self.ids.names.get(row)) {
            Some(name) if !name.is_empty() => name.into(),
            _ => self.ids.lines[row].to_string(),
        }
    }

    /// A row's id; or its line, as `line 17`, where several rows have that id.
    pub(crate) fn distinct_ids(&self) -> impl Fn(usize) -> String {
        // Counting takes a pass over every row, which a caller with no row to name is spared.
        let counts = std::cell::LazyCell::new(|| {
            let mut counts = rustc_hash::FxHashMap::<String, u32>::default();
            (0..self.len()).for_each(|row| *counts.entry(self.row_id(row)).or_default() += 1);
            counts
        });
        move |row| Some(self.row_id(row)).filter(|id| counts[id] == 1).unwrap_or_else(|| self.line_id(row))
    }

    pub(crate) fn line_id(&self, row: usize) -> String {
        format!("line {}", self.ids.lines[row])
    }

    /// Every guess made and every row or column left out while reading. [`Run::notes`](crate::Run::notes) adds those of
    /// preparing and fitting.
    pub fn notes(&self) -> &[String] {
        let provenance = &self.provenance;
        provenance.worded_notes.get_or_init(|| provenance.notes.iter().map(ToString::to_string).collect())
    }

    pub(crate) fn weight(&self, row: u32) -> f64 {
        self.weights.as_ref().map_or(1.0, |weights| weights[row as usize])
    }

    pub(crate) fn sequences(&self) -> Option<&Arc<Sequences>> {
        match &self.content {
            Content::Sequences(sequences) => Some(sequences),
            Content::Table(_) | Content::Sparse { .. } => None,
        }
    }

    pub(crate) fn columns(&self) -> &[Column] {
        match &self.content {
            Content::Table(columns) => columns,
            Content::Sparse { .. } | Content::Sequences(_) => &[],
        }
    }

    /// The feature column that a user's word names.
    pub(crate) fn column_named(&self, word: &str) -> Result<&Column> {
        let names = || self.columns().iter().map(|column| column.name.as_str());
        let place = names().position(|name| name == word);
        let place = place.or_else(|| names().position(|name| name.to_lowercase() == word.to_lowercase()));
        place.map(|place| &self.columns()[place]).ok_or_else(|| {
            let known = match text::some_of(names(), 12) {
                none if none.is_empty() => " It is not a table.".into(),
                all => format!("{} Its features are {all}.", text::suggestion(word, names())),
            };
            Error::data(format!("{} has no feature {}.{known}", self.name, text::quoted(word)))
        })
    }

    /// See [`Labels::caveat`].
    pub(crate) fn label_caveat(&self) -> Diagnostic {
        self.labels.as_ref().and_then(|labels| labels.caveat()).unwrap_or_default()
    }

    /// "line 4" or "lines 4, 9 and 2 more"; ids stand by themselves.
    pub(crate) fn name_rows(&self, rows: &[u32]) -> String {
        let ids = text::some_of(rows.iter().map(|&row| self.row_id(row as usize)), 5);
        let noun = if self.ids.names.is_empty() { self.row_noun() } else { "id" };
        format!("{noun}{} {ids}", if rows.len() == 1 { "" } else { "s" })
    }

    /// An error at a row's place in its file.
    pub(crate) fn error_at(&self, row: usize, message: impl Into<Diagnostic>) -> Error {
        let error = Error::at_line(&self.name, self.ids.lines[row], message);
        if self.provenance.format.has_lines() { error } else { error.by_rows() }
    }

    /// Whether there is a file, and it names none of its rows. Those that were added to it have names and no lines.
    fn goes_by_place(&self) -> bool {
        let is_unnamed = |(name, &line): (&str, &u32)| name.is_empty() || line == 0;
        self.provenance.format != super::Format::Toy && self.ids.names.iter().zip(&self.ids.lines).all(is_unnamed)
    }

    /// What [`Self::row_id`] gives, as a heading.
    pub(crate) fn id_noun(&self) -> &'static str {
        if self.goes_by_place() { self.row_noun() } else { "id" }
    }

    /// The word that goes before a row's id.
    pub(crate) fn row_noun(&self) -> &'static str {
        if self.provenance.format.has_lines() && self.goes_by_place() { "line" } else { "row" }
    }

    /// A row's values as they were read, by column.
    pub(crate) fn cells(&self, row: usize, most: usize) -> Vec<(String, String)> {
        match &self.content {
            Content::Table(columns) => {
                columns.iter().take(most).map(|column| (column.name.clone(), column.values.cell(row))).collect()
            }
            Content::Sparse { matrix, names } => {
                let mut cells = Vec::new();
                matrix.row(row).for_each(|column, value| {
                    cells.extend(
                        (value != 0.0 && cells.len() < most).then(|| (names.get(column).into(), text::exact(value))),
                    )
                });
                cells
            }
            Content::Sequences(sequences) => vec![("sequence".into(), sequences.spell(row, 2000))],
        }
    }
}

impl Content {
    /// The sparse features that `is_kept` picks by name.
    pub fn sparse_among(matrix: &Matrix, names: &Texts, is_kept: impl Fn(&str) -> bool) -> Self {
        let mut kept = Texts::default();
        let mut keep = |name| {
            kept.push(name);
            kept.len() - 1
        };
        let places: Vec<Option<usize>> = names.iter().map(|name| is_kept(name).then(|| keep(name))).collect();
        let mut chosen = Sparse::with_width(kept.len());
        for row in 0..matrix.rows() {
            matrix.row(row).for_each(|column, value| {
                if let Some(place) = places[column] {
                    chosen.push(place, value);
                }
            });
            chosen.end_row();
        }
        Self::Sparse { matrix: Arc::new(chosen.compact()), names: Arc::new(kept) }
    }
}

impl Values {
    pub fn is_missing(&self, row: usize) -> bool {
        match self {
            Self::Numbers(numbers) => numbers[row].is_nan(),
            Self::Categories { codes, .. } => codes[row] == MISSING,
        }
    }

    pub fn missing(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.iter().filter(|number| number.is_nan()).count(),
            Self::Categories { codes, .. } => codes.iter().filter(|&&code| code == MISSING).count(),
        }
    }

    /// The range or the categories, and how many values are missing.
    pub fn summary(&self) -> String {
        let values = match self {
            Self::Numbers(numbers) => {
                let (low, high) = crate::numeric::extent(numbers.iter().copied()).unwrap_or_default();
                format!("{} to {}", text::short(low), text::short(high))
            }
            Self::Categories { names, .. } => text::some_of(names, 4),
        };
        if self.missing() > 0 { format!("{values}; {} missing", text::grouped(self.missing())) } else { values }
    }

    pub fn text(&self, row: usize) -> String {
        match self {
            _ if self.is_missing(row) => "missing".into(),
            Self::Numbers(numbers) => text::exact(numbers[row]),
            Self::Categories { names, codes, .. } => names[codes[row] as usize].clone(),
        }
    }

    /// As [`Self::text`], with a long whole number spelled out: an account or a time can then be found in the file.
    pub fn cell(&self, row: usize) -> String {
        match self {
            Self::Numbers(numbers) if numbers[row].fract() == 0.0 && (1e9..1e16).contains(&numbers[row].abs()) => {
                numbers[row].to_string()
            }
            Self::Numbers(_) | Self::Categories { .. } => self.text(row),
        }
    }
}
