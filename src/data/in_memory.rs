//! Datasets from values that a program already holds.

use std::sync::Arc;

use ndarray::ArrayView2;

use super::dataset::{Column, Content, Dataset, MOST_CATEGORIES, RowIds, Values};
use super::{Alphabet, Format, Labels, Provenance, Sequences, Sparse, Tally};
use crate::diagnostic::say;
use crate::error::{Error, Result};
use crate::text;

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
        Self::table(columns, labels.len())?.with_labels(labels)
    }

    /// A table with no labels from a matrix, NaN where missing. Its columns are named `x1`, `x2`, ….
    ///
    /// ```
    /// use marginscope::{Dataset, Run, Settings, ndarray::array};
    ///
    /// let x = array![[0.0, 1.0], [1.0, 1.0], [3.0, 0.0], [4.0, 1.0]];
    /// let data = Dataset::from_array(x.view())?.with_labels(&["low", "low", "top", "top"])?;
    /// let mut run = Run::new(&data, &Settings::new().with("l2", 1)?)?;
    /// run.finish();
    /// let new = Dataset::from_array(array![[5.0, 0.0], [-1.0, f64::NAN]].view())?;
    /// assert_eq!(run.model().predict(&new)?, ["top", "low"]);
    /// # Ok::<(), marginscope::Error>(())
    /// ```
    pub fn from_array(x: ArrayView2<f64>) -> Result<Self> {
        let columns = (1..).zip(x.columns()).map(|(number, column)| (format!("x{number}"), column.to_vec()));
        Self::table(columns, x.nrows())
    }

    /// Sparse vectors with no labels, from each row's `(index, value)` pairs in any order.
    ///
    /// They are treated as LIBSVM text is: a feature is named by its index, and is not scaled unless that is asked for.
    ///
    /// ```
    /// use marginscope::{Dataset, Run, Settings};
    ///
    /// let rows = [vec![(7, 1.0)], vec![(1_000_000, 1.0)]];
    /// let data = Dataset::from_sparse_rows(rows)?.with_labels(&["1", "-1"])?;
    /// let mut run = Run::new(&data, &Settings::new().with("kernel", "linear")?)?;
    /// run.finish();
    /// assert_eq!(run.weights()?, [("7".into(), 1.0), ("1000000".into(), -1.0)]);
    /// assert!(Dataset::from_sparse_rows([[(3, 1.0), (3, 2.0)]]).is_err());
    /// # Ok::<(), marginscope::Error>(())
    /// ```
    pub fn from_sparse_rows<R: IntoIterator<Item = (usize, f64)>>(rows: impl IntoIterator<Item = R>) -> Result<Self> {
        let rows = (1..).zip(rows).map(|(number, row)| sorted_pairs(number, row)).collect::<Result<Vec<_>>>()?;
        let mut indices: Vec<usize> = rows.iter().flatten().map(|&(index, _)| index).collect();
        indices.sort_unstable();
        indices.dedup();
        let mut matrix = Sparse::with_width(indices.len());
        for row in &rows {
            row.iter().for_each(|&(index, value)| matrix.push(indices.partition_point(|&other| other < index), value));
            matrix.end_row();
        }
        let names = Arc::new(indices.iter().map(ToString::to_string).collect());
        let content = Content::Sparse { matrix: Arc::new(matrix.compact()), names };
        Ok(Self::unlabelled("the vectors", Format::Libsvm, content, rows.len()))
    }

    /// Sequences with no labels. Case is ignored, and any character outside the alphabet is an unknown letter.
    ///
    /// ```
    /// use marginscope::{Alphabet, Dataset, Run, Settings};
    ///
    /// let sites = ["TATAAT", "TATATT", "GCGCGG", "GGCGCC"];
    /// let data = Dataset::from_sequences(sites, Alphabet::Dna).with_labels(&["yes", "yes", "no", "no"])?;
    /// let mut run = Run::new(&data, &Settings::new())?;
    /// run.finish();
    /// assert_eq!(run.model().predict(&Dataset::from_sequences(["ctataa"], Alphabet::Dna))?, ["yes"]);
    /// # Ok::<(), marginscope::Error>(())
    /// ```
    pub fn from_sequences(sequences: impl IntoIterator<Item = impl AsRef<str>>, alphabet: Alphabet) -> Self {
        let sequences = Sequences::from_texts(sequences, Some(alphabet));
        let rows = sequences.len();
        Self::unlabelled("the sequences", Format::Fasta, Content::Sequences(Arc::new(sequences)), rows)
    }

    /// The same rows with these labels, one for each, in the place of any that they had.
    pub fn with_labels(mut self, labels: &[impl AsRef<str>]) -> Result<Self> {
        if labels.len() != self.len() {
            let counts = format!("{} labels for {} rows", labels.len(), self.len());
            return Err(Error::data(format!("{} was given {counts}. Give one for each row.", self.name)));
        }
        let mut tally = Tally::default();
        labels.iter().for_each(|label| tally.push(Some(label.as_ref())));
        let labels = Labels::new(None, tally);
        let merged = |pair| say!["the labels {pair} differ only in case, and count as one; rename any that do differ"];
        Arc::make_mut(&mut self.provenance).notes.extend(labels.merged.iter().map(merged));
        self.labels = Some(Arc::new(labels));
        Ok(self)
    }

    /// The same rows, each counting for so many. A whole weight equals that many copies, and 0 leaves a row out.
    ///
    /// ```
    /// use marginscope::{Dataset, Run, Settings};
    ///
    /// let data = Dataset::from_columns([("dose", vec![0.0, 0.0, 1.0, 1.0])], &["no", "yes", "no", "yes"])?;
    /// let mut run = Run::new(&data.clone().with_weights(&[3.0, 1.0, 1.0, 1.0])?, &Settings::new())?;
    /// run.finish();
    /// let at_dose_0 = run.model().scores(&data)?[0];
    /// assert!((at_dose_0.exp() - 1.0 / 3.0).abs() < 1e-5);
    /// # Ok::<(), marginscope::Error>(())
    /// ```
    pub fn with_weights(self, weights: &[f64]) -> Result<Self> {
        if weights.len() != self.len() {
            let counts = format!("{} weights for {} rows", weights.len(), self.len());
            return Err(Error::data(format!("{} was given {counts}. Give one for each row.", self.name)));
        }
        if let Some(row) = weights.iter().position(|&weight| !super::is_weight(weight)) {
            return Err(self.error_at(row, "a weight must be a number from 0 up."));
        }
        Ok(Self { weights: Some(Arc::new(weights.into())), ..self })
    }

    /// The same table, with the numbers in these columns taken as the names of categories. Rows to be scored need it too.
    ///
    /// ```
    /// use marginscope::{Dataset, Run, Settings};
    ///
    /// let data = Dataset::from_columns([("region", vec![10.0, 20.0, 30.0])], &["no", "yes", "no"])?;
    /// let run = Run::new(&data.with_categories(&["region"])?, &Settings::new())?;
    /// assert_eq!(run.weights()?[1].0, "region=20");
    /// # Ok::<(), marginscope::Error>(())
    /// ```
    pub fn with_categories(mut self, columns: &[impl AsRef<str>]) -> Result<Self> {
        for word in columns {
            let Column { name, values } = self.column_named(word.as_ref())?;
            let Values::Numbers(numbers) = values else { continue };
            let mut tally = Tally::default();
            numbers.iter().for_each(|&x| tally.push((!x.is_nan()).then(|| text::exact(x)).as_deref()));
            let matching = tally.matching;
            let (names, codes) = tally.finish();
            if names.len() > MOST_CATEGORIES {
                return Err(Error::data(format!("column {name} has more than the limit of 1,000 categories.")));
            }
            let coded = Column { name: name.clone(), values: Values::Categories { names, codes, matching } };
            let replaced = self.columns().iter().map(|column| if column.name == coded.name { &coded } else { column });
            self.content = Content::Table(replaced.cloned().collect());
        }
        Ok(self)
    }

    fn table<N: Into<String>>(columns: impl IntoIterator<Item = (N, Vec<f64>)>, rows: usize) -> Result<Self> {
        let mut table = Vec::new();
        let mut names = rustc_hash::FxHashSet::default();
        for (name, numbers) in columns {
            let name = name.into();
            if numbers.len() != rows || numbers.iter().any(|number| number.is_infinite()) || !names.insert(name.clone())
            {
                return Err(Error::data(format!(
                    "column {name} needs a name of its own, and a finite number or NaN for each of the {rows} rows."
                )));
            }
            table.push(Column { name, values: Values::Numbers(numbers) });
        }
        Ok(Self::unlabelled("the table", Format::Csv, Content::Table(table.into()), rows))
    }

    /// Rows are known by their numbers from 1, as a file's are by their lines.
    pub(crate) fn unlabelled(name: &str, format: Format, content: Content, rows: usize) -> Self {
        let ids = Arc::new(RowIds { lines: (1..=rows as u32).collect(), ..RowIds::default() });
        let provenance = Arc::new(Provenance { format, ..Provenance::default() });
        Self { name: name.into(), ids, labels: None, weights: None, content, provenance }
    }
}

fn sorted_pairs(row_number: usize, pairs: impl IntoIterator<Item = (usize, f64)>) -> Result<Vec<(usize, f64)>> {
    let mut pairs: Vec<_> = pairs.into_iter().collect();
    pairs.sort_unstable_by_key(|&(index, _)| index);
    let repeated = pairs.windows(2).find(|two| two[0].0 == two[1].0).map(|two| &two[0]);
    match repeated.or_else(|| pairs.iter().find(|(_, value)| !value.is_finite())) {
        Some((index, _)) => Err(Error::data(format!("row {row_number}: index {index} needs one finite value."))),
        None => Ok(pairs),
    }
}
