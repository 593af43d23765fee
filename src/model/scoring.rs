//! Scoring new data: reading it as the training data was read, and saying what is odd about it.

use std::path::Path;

use ndarray::Array2;

use super::{Metrics, Model, Predictor, Scores};
use crate::data::{Alphabet, Class, ColumnChoice, Content, Dataset, Features, Format, Gaps, Preparation, Truth};
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::formats::{self, Progress, ReadOptions, Schema, Source};
use crate::kernel::Kernel;
use crate::numeric::Threads;
use crate::settings::Settings;

/// A dataset's rows as the model takes them, and their scores.
pub struct ScoredRows {
    pub x: Features,
    pub scores: Scores,
    pub notes: Vec<Diagnostic>,
}

/// Rows of the model's classes, gathered to be judged.
#[derive(Default)]
pub struct LabelledScores {
    scores: Scores,
    classes: Vec<Class>,
    weights: Vec<f64>,
}

impl LabelledScores {
    /// Adds those of `data`'s rows that have a class and count for anything.
    pub fn extend(
        &mut self,
        model: &Model,
        data: &Dataset,
        scores: &Scores,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<()> {
        self.scores.decision = scores.decision;
        for (row, class) in (0..).zip(model.classes.of_rows(data, notes)?) {
            if let Some(class) = class.filter(|_| data.weight(row) > 0.0) {
                self.scores.push(scores.row(row as usize));
                self.classes.push(class);
                self.weights.push(data.weight(row));
            }
        }
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.classes.len()
    }

    /// About the most memory that judging them takes, with the lists' spare room and the sorted copies.
    pub fn bytes_to_judge(&self) -> f64 {
        (self.len() * (16 * self.scores.class_count() + 64)) as f64
    }

    pub fn is_weighted(&self) -> bool {
        self.weights.iter().any(|&weight| weight != 1.0)
    }

    pub fn metrics(&self) -> Option<Metrics> {
        (self.len() > 0)
            .then(|| Metrics::new(&self.scores, Truth { classes: &self.classes, weights: Some(&self.weights) }))
    }
}

pub(crate) fn all_cores() -> Threads {
    Threads::new(Threads::default_count())
}

impl Model {
    /// The letters of its sequences. It is an error for a model of other data.
    pub(crate) fn alphabet(&self) -> Result<Alphabet> {
        match self.preparation {
            Preparation::Sequences(alphabet) => Ok(alphabet),
            Preparation::Table(_) | Preparation::Sparse { .. } => {
                Err(Error::data("this model was not trained on sequences. Give one that was."))
            }
        }
    }

    /// Reads a file to be scored. It needs no labels, and is read as the training file was wherever that fits it.
    pub fn read(&self, path: impl AsRef<Path>) -> Result<Dataset> {
        formats::read(&[Source::named(path.as_ref())], &self.read_options(&Settings::new()), &Progress::default())
    }

    /// `f(x)` for each row. Columns are matched by name. A score that is not finite is an error, and so is a model of
    /// many classes, which has [`Self::class_scores`].
    pub fn scores(&self, data: &Dataset) -> Result<Vec<f64>> {
        self.scores_with_notes(data).map(|(scores, _)| scores)
    }

    /// Each row's predicted class.
    pub fn predict(&self, data: &Dataset) -> Result<Vec<&str>> {
        let scores = self.score_dataset(data, &all_cores())?.scores;
        Ok((0..scores.len()).map(|row| self.classes.name(scores.predicted(row))).collect())
    }

    /// A line for each row, with a score for each of [`Self::classes`]. The greatest wins.
    ///
    /// Under softmax it is the class's log-odds against the rest. An SVM's is its votes, and under a third of a vote
    /// for the sum of its pairs' scores. Of two classes they are `−f(x)` and `f(x)`, whatever the threshold.
    pub fn class_scores(&self, data: &Dataset) -> Result<Array2<f64>> {
        let scores = self.score_dataset(data, &all_cores())?.scores;
        Ok(Array2::from_shape_fn((scores.len(), self.classes.len()), |(row, class)| scores.of(row, Class::at(class))))
    }

    /// A line for each row, with its probability of each of [`Self::classes`]. An SVM has them only if it was fitted with
    /// `probability`.
    ///
    /// ```
    /// use marginscope::{Dataset, Run, Settings};
    ///
    /// let data = Dataset::from_columns([("x", vec![0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0])], &["a", "a", "b", "c", "a", "b", "c"])?;
    /// let mut run = Run::new(&data, &Settings::new())?;
    /// run.finish();
    /// let p = run.model().probabilities(&data)?.unwrap();
    /// assert!((p[[0, 0]] - 0.5).abs() < 1e-5 && (p[[6, 2]] - 1.0 / 3.0).abs() < 1e-5);
    /// # Ok::<(), marginscope::Error>(())
    /// ```
    pub fn probabilities(&self, data: &Dataset) -> Result<Option<Array2<f64>>> {
        let ScoredRows { x, scores, .. } = self.score_dataset(data, &all_cores())?;
        let p = self.probabilities_of(&x, &scores, &all_cores())?;
        Ok(p.and_then(|p| Array2::from_shape_vec((scores.len(), self.classes.len()), p).ok()))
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
        let mut labelled = LabelledScores::default();
        labelled.extend(self, data, &self.score_dataset(data, &all_cores())?.scores, &mut Vec::new())?;
        labelled
            .metrics()
            .ok_or_else(|| Error::data(format!("{} has no row of the model's classes. Give it labels.", data.name)))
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
        self.predictor("class_scores or predict")?;
        let ScoredRows { scores, notes, .. } = self.score_dataset(data, &all_cores())?;
        Ok((scores.of_positive().into(), notes.iter().map(ToString::to_string).collect()))
    }

    /// The notes that `predict` gives on these rows, for any number of classes.
    pub fn notes_on(&self, data: &Dataset) -> Result<Vec<String>> {
        Ok(self.prepare(data)?.1.iter().map(ToString::to_string).collect())
    }

    /// A dataset's rows as the model takes them, and what is odd about them.
    pub(crate) fn prepare(&self, data: &Dataset) -> Result<(Features, Vec<Diagnostic>)> {
        let data = &self.without_dropped_features(data);
        let rows: Vec<u32> = (0..data.len() as u32).collect();
        let mut notes = data.provenance.notes.clone();
        let x = self.preparation.apply(data, &rows, &mut notes)?;
        self.kernel().check_lengths(data, &rows, &x, self.about.length)?;
        notes.extend(Gaps::find(data, rows.iter().copied()).filled());
        notes.extend(self.kernel().odd_sequences(data, &rows, &x, self.training_lengths()));
        Ok((x, notes))
    }

    pub(crate) fn score_dataset(&self, data: &Dataset, threads: &Threads) -> Result<ScoredRows> {
        let (x, notes) = self.prepare(data)?;
        let scores = self.score(&x, threads)?;
        match scores.first_not_finite() {
            Some(row) => {
                let message = "the score is not finite. Check this row for huge values.";
                Err(data.error_at(row, message))
            }
            None => Ok(ScoredRows { x, scores, notes }),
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
            weight: trained.weight,
            sheet: trained.sheet,
            is_gram: *self.kernel() == Kernel::Precomputed,
            layout: trained.layout,
            id: self.about.spelling.id.clone().or(trained.chosen.id),
            spelling: self.about.spelling.clone(),
        })
    }

    fn training_options(&self) -> ReadOptions {
        Settings::of_reading(&self.about.settings).read_options()
    }

    /// Whether its features are LIBSVM's indices. Those of a table and of sparse ARFF have names.
    pub(crate) fn goes_by_indices(&self) -> bool {
        matches!(self.preparation, Preparation::Sparse { .. })
            && self.training_options().layout.format != Some(Format::Arff)
    }

    /// Which indices of a LIBSVM file were kept, if some were dropped.
    pub(crate) fn chosen_features(&self) -> Option<ColumnChoice> {
        Some(self.training_options().chosen).filter(|chosen| self.goes_by_indices() && !chosen.keeps_all())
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
    pub(crate) fn training_lengths(&self) -> Option<(usize, usize)> {
        self.about.lengths.or_else(|| match self.sole_predictor()? {
            Predictor::Support(support) if matches!(self.preparation, Preparation::Sequences(_)) => {
                Features::sequences(&support.features()).map(|sequences| sequences.length_range())
            }
            Predictor::Support(_) | Predictor::Weights { .. } => None,
        })
    }
}
