//! A file's rows as they were read, before any class is chosen or column scaled.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::classes::Tally;
use super::{Labels, Matrix, Sequences};
use crate::error::{Error, Question, Result};
use crate::text;

/// The code of a missing category or label.
pub const MISSING: u32 = u32::MAX;

/// Rows of numbers, categories or sequences, with their labels and ids. Clones share the values.
#[derive(Debug, Clone)]
pub struct Dataset {
    pub(crate) name: String,
    pub(crate) ids: Arc<RowIds>,
    pub(crate) labels: Option<Arc<Labels>>,
    pub(crate) content: Content,
    pub(crate) reading: Arc<Reading>,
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
    Categories { names: Vec<String>, codes: Vec<u32> },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Format {
    #[default]
    Csv,
    Libsvm,
    Arff,
    Fasta,
    Toy,
}

/// How a file was understood.
#[derive(Debug, Clone, Default)]
pub struct Reading {
    pub format: Format,
    /// Each guess about the file's spelling, as the setting that overrides it and the value taken.
    pub guesses: Vec<(&'static str, String)>,
    /// Every column of a table, in file order.
    pub roles: Vec<(String, Role)>,
    pub notes: Vec<String>,
    /// A guess that is worth confirming when someone is there to ask.
    pub doubt: Option<Question>,
    /// The cells of the column that assigns rows to folds or groups.
    pub groups: Option<Texts>,
    /// A checksum of the file's content, to tell whether it has changed.
    pub fingerprint: u32,
    pub spelling: Spelling,
}

/// What a training file settled, for files that are read after it and may be too small to settle it themselves.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Spelling {
    pub decimal_comma: Option<bool>,
    /// Each column that had a unit, and what stood before and after its numbers.
    pub units: Vec<(String, (String, String))>,
    /// The classes of a pair of FASTA files, in the order given.
    pub pair: Option<[String; 2]>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Role {
    Feature,
    Label,
    Id,
    Sequence,
    /// With the reason.
    Unused(&'static str),
}

/// Many short strings in one allocation.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<String>", into = "Vec<String>")]
pub struct Texts {
    joined: String,
    ends: Vec<usize>,
}

/// What lets a user find a row in their own file.
#[derive(Debug, Clone, Default)]
pub struct RowIds {
    pub lines: Vec<u32>,
    /// The ids of the first rows, or of none; an empty id falls back on the line.
    pub names: Texts,
}

impl Dataset {
    /// A table from named columns of numbers, NaN where missing, and a label for each row.
    ///
    /// ```
    /// let data = marginscope::Dataset::from_columns([("dose", vec![0.5, 1.5, 2.5])], &["no", "no", "yes"])?;
    /// assert_eq!(data.len(), 3);
    /// # Ok::<(), marginscope::Error>(())
    /// ```
    pub fn from_columns<N: Into<String>>(
        columns: impl IntoIterator<Item = (N, Vec<f64>)>,
        labels: &[impl AsRef<str>],
    ) -> Result<Self> {
        let (mut table, mut tally) = (Vec::<Column>::new(), Tally::default());
        for (name, numbers) in columns {
            let name = name.into();
            if numbers.len() != labels.len()
                || numbers.iter().any(|number| number.is_infinite())
                || table.iter().any(|column| column.name == name)
            {
                return Err(Error::data(format!(
                    "column {name} needs a name of its own, and a finite number or NaN for each of the {} labels.",
                    labels.len()
                )));
            }
            table.push(Column { name, values: Values::Numbers(numbers) });
        }
        labels.iter().for_each(|label| tally.push(Some(label.as_ref())));
        let ids = Arc::new(RowIds { lines: (1..=labels.len() as u32).collect(), ..RowIds::default() });
        let labels = Some(Arc::new(Labels::new(None, tally)));
        Ok(Self {
            name: "the table".into(),
            ids,
            labels,
            content: Content::Table(table.into()),
            reading: Arc::default(),
        })
    }

    pub(crate) fn column_in_role(&self, role: &Role) -> Option<String> {
        self.reading.roles.iter().find(|column| column.1 == *role).map(|column| column.0.clone())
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

    /// Every guess made and every row or column left out while reading.
    pub fn notes(&self) -> &[String] {
        &self.reading.notes
    }

    pub(crate) fn sequences(&self) -> Option<&Arc<Sequences>> {
        match &self.content {
            Content::Sequences(sequences) => Some(sequences),
            _ => None,
        }
    }

    pub(crate) fn columns(&self) -> &[Column] {
        match &self.content {
            Content::Table(columns) => columns,
            _ => &[],
        }
    }

    /// "line 4" or "lines 4, 9 and 2 more"; ids stand by themselves.
    pub(crate) fn name_rows(&self, rows: &[u32]) -> String {
        let ids = text::some_of(rows.iter().map(|&row| self.row_id(row as usize)), 5);
        let noun = if self.ids.names.is_empty() { "line" } else { "id" };
        format!("{noun}{} {ids}", if rows.len() == 1 { "" } else { "s" })
    }

    /// A row's values as they were read, by column.
    pub(crate) fn cells(&self, row: usize, most: usize) -> Vec<(String, String)> {
        match &self.content {
            Content::Table(columns) => {
                columns.iter().take(most).map(|column| (column.name.clone(), column.values.text(row))).collect()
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
            Self::Categories { names, codes } => names[codes[row] as usize].clone(),
        }
    }
}

impl Role {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Feature => "feature",
            Self::Label => "label",
            Self::Id => "id",
            Self::Sequence => "sequence",
            Self::Unused(_) => "unused",
        }
    }
}

impl Format {
    pub fn name(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Libsvm => "libsvm",
            Self::Arff => "arff",
            Self::Fasta => "fasta",
            Self::Toy => "toy",
        }
    }
}

impl Texts {
    pub fn push(&mut self, text: &str) {
        self.joined.push_str(text);
        self.ends.push(self.joined.len());
    }

    pub fn get(&self, index: usize) -> &str {
        &self.joined[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }
}

impl<S: AsRef<str>> FromIterator<S> for Texts {
    fn from_iter<I: IntoIterator<Item = S>>(items: I) -> Self {
        let mut texts = Self::default();
        items.into_iter().for_each(|item| texts.push(item.as_ref()));
        texts
    }
}

impl From<Vec<String>> for Texts {
    fn from(items: Vec<String>) -> Self {
        items.into_iter().collect()
    }
}

impl From<Texts> for Vec<String> {
    fn from(texts: Texts) -> Self {
        texts.iter().map(String::from).collect()
    }
}
