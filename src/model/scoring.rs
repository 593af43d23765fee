//! Scoring new data: reading it as the training data was read, and saying what is odd about it.

use std::path::Path;

use super::{Metrics, Model, Predictor};
use crate::data::{Class, ColumnChoice, Content, Dataset, Features, Gaps, Preparation};
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::formats::{self, Progress, ReadOptions, Schema, Source};
use crate::numeric::Threads;
use crate::settings::Settings;

impl Model {
    /// Reads a file to be scored. It needs no labels, and is read as the training file was wherever that fits it.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Dataset> {
        formats::read(&[Source::named(path.as_ref())], &self.read_options(&Settings::new()), &Progress::default())
    }

    /// `f(x)` for each row. Columns are matched by name. A score that is not finite is an error.
    pub fn scores(&self, data: &Dataset) -> Result<Vec<f64>> {
        self.scores_with_notes(data).map(|(scores, _)| scores)
    }

    /// Each row's predicted class.
    pub fn predict(&self, data: &Dataset) -> Result<Vec<&str>> {
        Ok(self.scores(data)?.into_iter().map(|score| self.class_of(score)).collect())
    }

    /// How well it does on the rows of `data` that are of its classes.
    ///
    /// ```
    /// use marginscope::{Dataset, Run, Settings};
    ///
    /// let labels = ["no", "no", "yes", "yes"];
    /// let train = Dataset::from_columns([("dose", vec![1.0, 2.0, 3.0, 4.0])], &labels)?;
    /// let mut run = Run::new(&train, &Settings::new().with("l2", 1)?)?;
    /// run.finish();
    /// let model = run.model();
    /// assert_eq!(model.classes(), ["no", "yes"]);
    /// let metrics = model.metrics(&Dataset::from_columns([("dose", vec![1.0, 3.0, 4.0, 5.0])], &labels)?)?;
    /// assert_eq!((metrics.accuracy, metrics.auroc), (0.75, Some(1.0)));
    /// # Ok::<(), marginscope::Error>(())
    /// ```
    pub fn metrics(&self, data: &Dataset) -> Result<Metrics> {
        let (scores, classes) = self.labelled_scores(data, &self.scores(data)?, &mut Vec::new())?;
        if scores.is_empty() {
            return Err(Error::data(format!("{} has no row of the model's classes. Give it labels.", data.name)));
        }
        Ok(Metrics::new(&scores, &classes))
    }

    /// The scores of the rows that are of the model's classes, and those rows' classes.
    pub(crate) fn labelled_scores(
        &self,
        data: &Dataset,
        scores: &[f64],
        notes: &mut Vec<Diagnostic>,
    ) -> Result<(Vec<f64>, Vec<Class>)> {
        let classes = self.classes.of_rows(data, notes)?;
        Ok(scores.iter().zip(classes).filter_map(|(&score, class)| Some((score, class?))).unzip())
    }

    /// As [`Self::scores`], with the notes that `predict` gives: of values filled in, unseen categories and the like.
    ///
    /// ```
    /// use marginscope::{Dataset, Run, Settings};
    ///
    /// let labels = ["no", "yes", "no", "yes"];
    /// let mut run = Run::new(&Dataset::from_columns([("dose", vec![1.0, 2.0, 3.0, 4.0])], &labels)?, &Settings::new())?;
    /// run.finish();
    /// let new = Dataset::from_columns([("dose", vec![f64::NAN])], &["no"])?;
    /// let (scores, notes) = run.model().scores_with_notes(&new)?;
    /// assert!(scores[0].abs() < 1e-6 && notes[0].contains("filled 1 missing number"));
    /// # Ok::<(), marginscope::Error>(())
    /// ```
    pub fn scores_with_notes(&self, data: &Dataset) -> Result<(Vec<f64>, Vec<String>)> {
        let (scores, notes) = self.score_dataset(data, &Threads::new(Threads::default_count()))?;
        Ok((scores, notes.iter().map(ToString::to_string).collect()))
    }

    pub(crate) fn score_dataset(&self, data: &Dataset, threads: &Threads) -> Result<(Vec<f64>, Vec<Diagnostic>)> {
        let data = &self.without_dropped_features(data);
        let rows: Vec<u32> = (0..data.len() as u32).collect();
        let mut notes = data.provenance.notes.clone();
        let x = self.preparation.apply(data, &rows, &mut notes)?;
        self.kernel().check_lengths(data, &rows, &x, self.about.length)?;
        notes.extend(Gaps::find(data, rows.iter().copied()).filled());
        notes.extend(self.kernel().odd_sequences(data, &rows, &x, self.training_lengths()));
        let scores = self.score(&x, threads)?;
        match scores.iter().position(|score| !score.is_finite()) {
            Some(row) => {
                let message = "the score is not finite. Check this row for huge values.";
                Err(Error::at_line(&data.name, data.ids.lines[row], message))
            }
            None => Ok((scores, notes)),
        }
    }

    /// How to read a file to be scored. `settings` outrank what the model remembers.
    pub(crate) fn read_options(&self, settings: &Settings) -> ReadOptions {
        let trained = self.training_options();
        settings.read_options().like(Schema {
            preparation: self.preparation.clone(),
            classes: self.classes.all().cloned().collect(),
            label: self.about.label.clone(),
            sequence: self.about.sequence.clone(),
            layout: trained.layout,
            id: self.about.spelling.id.clone().or(trained.chosen.id),
            spelling: self.about.spelling.clone(),
        })
    }

    fn training_options(&self) -> ReadOptions {
        Settings::of_reading(&self.about.settings).read_options()
    }

    /// Which indices of a LIBSVM file were kept, if some were dropped.
    pub(super) fn chosen_features(&self) -> Option<ColumnChoice> {
        let is_sparse = matches!(self.preparation, Preparation::Sparse { .. });
        Some(self.training_options().chosen).filter(|chosen| is_sparse && !chosen.keeps_all())
    }

    /// An index that training dropped must not count in a distance, as one that it never saw does.
    fn without_dropped_features(&self, data: &Dataset) -> Dataset {
        let (Some(chosen), Content::Sparse { matrix, names }) = (self.chosen_features(), &data.content) else {
            return data.clone();
        };
        let known = self.preparation.feature_names();
        let known: rustc_hash::FxHashSet<&str> = known.iter().collect();
        let is_kept = |name: &str| known.contains(name) || chosen.keeps(name);
        if names.iter().all(is_kept) {
            return data.clone();
        }
        Dataset { content: Content::sparse_among(matrix, names, is_kept), ..data.clone() }
    }

    /// A file that does not record them has the support vectors to go by.
    fn training_lengths(&self) -> Option<(usize, usize)> {
        self.about.lengths.or_else(|| match &self.predictor {
            Predictor::Support(support) if matches!(self.preparation, Preparation::Sequences(_)) => {
                Features::sequences(&support.features()).map(|sequences| sequences.length_range())
            }
            Predictor::Support(_) | Predictor::Weights { .. } => None,
        })
    }
}
