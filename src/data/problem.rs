//! A dataset made into a problem: rows chosen, split and prepared.

use std::sync::OnceLock;

use super::{Class, Classes, Dataset, Edit, Features, Gaps, Missing, Moments, Preparation, Scale, split};
use crate::diagnostic::{Diagnostic, say, setting};
use crate::error::{Error, Result};
use crate::numeric::Threads;
use crate::text;

/// The data that a run is given.
#[derive(Debug, Clone)]
pub struct Inputs {
    pub train: Dataset,
    pub test: Option<Dataset>,
}

#[derive(Debug, Clone, PartialEq, Default)]
pub struct ProblemOptions {
    pub positive: Option<String>,
    pub negative: Option<String>,
    pub missing: Missing,
    pub scale: Scale,
    pub holdout: Option<f64>,
    pub sample: Option<usize>,
    pub seed: u64,
}

/// The rows that train, or those that test.
#[derive(Debug, Clone)]
pub struct Part {
    pub dataset: Dataset,
    /// Places in `dataset`, ascending.
    pub rows: Vec<u32>,
    pub class: Vec<Class>,
    pub x: Features,
    moments: OnceLock<Moments>,
}

#[derive(Debug)]
pub struct Problem {
    pub train: Part,
    pub test: Option<Part>,
    pub classes: Classes,
    pub preparation: Preparation,
    /// What was left out or filled in.
    pub notes: Vec<Diagnostic>,
}

/// A row's place in its dataset, and its class.
type Labelled = (u32, Class);

impl Part {
    fn new(
        dataset: &Dataset,
        rows: &[Labelled],
        preparation: &Preparation,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        let (rows, class): (Vec<u32>, Vec<Class>) = rows.iter().copied().unzip();
        Ok(Self {
            x: preparation.apply(dataset, &rows, notes)?,
            dataset: dataset.clone(),
            rows,
            class,
            moments: OnceLock::new(),
        })
    }

    /// Of the features, if they are vectors.
    pub fn moments(&self, threads: &Threads) -> Option<&Moments> {
        self.x.matrix().map(|matrix| self.moments.get_or_init(|| matrix.moments(|_| 1.0, threads)))
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn id(&self, index: usize) -> String {
        self.dataset.row_id(self.rows[index] as usize)
    }

    /// The id as it fits in a sentence on the screen.
    pub fn short_id(&self, index: usize) -> String {
        text::abridged(&self.id(index), 12)
    }

    pub fn count(&self, class: Class) -> usize {
        self.class.iter().filter(|&&own| own == class).count()
    }

    /// The rows of the rarest class.
    pub fn least_count(&self) -> usize {
        Class::BOTH.map(|class| self.count(class)).into_iter().min().unwrap_or(0)
    }

    /// The indices of one class's rows.
    pub fn indices_of(&self, class: Class) -> impl Iterator<Item = usize> {
        (0..self.len()).filter(move |&index| self.class[index] == class)
    }

    /// Where a row of the dataset stands in this part.
    pub fn index_of(&self, row: u32) -> Option<usize> {
        self.rows.binary_search(&row).ok()
    }

    /// Names some of this part's rows for a message.
    pub fn name_rows(&self, indices: impl IntoIterator<Item = usize>) -> String {
        self.dataset.name_rows(&indices.into_iter().map(|index| self.rows[index]).collect::<Vec<_>>())
    }
}

impl Problem {
    pub fn new(inputs: &Inputs, options: &ProblemOptions, edits: &[Edit]) -> Result<Self> {
        let file = &inputs.train;
        let mut notes = Vec::new();
        let labels = file.labels.as_ref().ok_or_else(|| no_labels(file))?;
        let classes = Classes::choose(&file.name, labels, options.positive.as_deref(), options.negative.as_deref())?;
        let mut train = usable_rows(file, &classes, options.missing, &mut notes)?;
        if let Some(count) = options.sample.filter(|&count| count < train.len()) {
            notes.push(say![
                format!("sampled {} of {} (", text::grouped(count), text::counted(train.len(), "row")),
                setting!("sample"),
                ")"
            ]);
            train = divide(&train, count, 0, options.seed).0;
        }
        // The split comes before the edits, so that an edit never moves other rows across it.
        let mut test = None;
        let edited = file.with_points(edits, &classes);
        if let Some(test_file) = &inputs.test {
            test = Some((test_file, usable_rows(test_file, &classes, options.missing, &mut notes)?));
        } else if let Some(share) = options.holdout {
            let (held, rest) = divide(&train, (share * train.len() as f64).round() as usize, 1, options.seed);
            (test, train) = (Some((file, held)), rest);
        }
        if let Some((test_file, _)) = test.as_ref().filter(|(_, rows)| rows.is_empty()) {
            let advice = say!["Give --test labelled rows of the two classes, or ", setting!("holdout"), " more data."];
            return Err(Error::data(say![format!("{} leaves no labelled row to test on. ", test_file.name), advice]));
        }
        apply_edits(&mut train, edits, file.len() as u32..edited.len() as u32);
        Self::assemble(
            (&edited, &train),
            test.as_ref().map(|(file, rows)| (*file, &rows[..])),
            classes,
            options.scale,
            notes,
        )
    }

    /// The problem that trains on the training rows not `held`, and tests on those that are.
    pub fn fold(&self, held: impl Fn(usize) -> bool, scale: Scale) -> Result<Self> {
        let Part { dataset, rows, class, .. } = &self.train;
        let side = |wanted: bool| -> Vec<Labelled> {
            (0..rows.len()).filter(|&index| held(index) == wanted).map(|index| (rows[index], class[index])).collect()
        };
        Self::assemble((dataset, &side(false)), Some((dataset, &side(true))), self.classes.clone(), scale, Vec::new())
    }

    fn assemble(
        (dataset, rows): (&Dataset, &[Labelled]),
        test: Option<(&Dataset, &[Labelled])>,
        classes: Classes,
        scale: Scale,
        mut notes: Vec<Diagnostic>,
    ) -> Result<Self> {
        if let Some(absent) = Class::BOTH.into_iter().rfind(|&class| rows.iter().all(|row| row.1 != class)) {
            let file = &dataset.name;
            let class = classes.name(absent);
            return Err(Error::data(say![
                "{file} has no row of class {class} left to train on. Keep at least one of each class.",
                dataset.label_caveat()
            ]));
        }
        let preparation = Preparation::fit(dataset, &rows.iter().map(|row| row.0).collect::<Vec<_>>(), scale);
        if preparation.width() == 0 && dataset.sequences().is_none() {
            let advice = say![
                "Check ",
                setting!("use"),
                ", ",
                setting!("ignore"),
                " and ",
                setting!("separator"),
                ", or name short sequences with ",
                setting!("sequence"),
                "; `marginscope info` shows how each column was read."
            ];
            return Err(Error::data(say![
                format!("{} has no feature to learn from. ", dataset.name),
                advice,
                dataset.label_caveat()
            ]));
        }
        let train = Part::new(dataset, rows, &preparation, &mut notes)?;
        let test = test.map(|(dataset, rows)| Part::new(dataset, rows, &preparation, &mut notes)).transpose()?;
        Ok(Self { train, test, classes, preparation, notes })
    }
}

fn no_labels(dataset: &Dataset) -> Error {
    let advice = match dataset.sequences() {
        Some(_) => say!["Put label=NAME in each header, or give two files: the positives, then the negatives."],
        None => {
            say!["Name the label's column with ", setting!("label"), "; a test file needs the training file's header."]
        }
    };
    let first =
        if dataset.is_empty() { String::new() } else { format!(" (the first row is {})", dataset.name_rows(&[0])) };
    Error::data(say![format!("{} has no labels{first}. ", dataset.name), advice])
}

fn divide(rows: &[Labelled], count: usize, spare: usize, seed: u64) -> (Vec<Labelled>, Vec<Labelled>) {
    let mut chosen = split::choose(&rows.iter().map(|row| row.1).collect::<Vec<_>>(), count, spare, seed).into_iter();
    rows.iter().partition(|_| chosen.next() == Some(true))
}

fn apply_edits(train: &mut Vec<Labelled>, edits: &[Edit], mut added: std::ops::Range<u32>) {
    for &edit in edits {
        match edit {
            Edit::Remove { row } => train.retain(|kept| kept.0 != row),
            Edit::Flip { row } => {
                train.iter_mut().filter(|kept| kept.0 == row).for_each(|kept| kept.1 = kept.1.opposite())
            }
            Edit::Add { positive, .. } => train.extend(added.next().map(|row| (row, Class::of_side(positive)))),
            Edit::Move { .. } => {}
        }
    }
}

/// The rows on either side, less those that `missing` rules out.
fn usable_rows(
    dataset: &Dataset,
    classes: &Classes,
    missing: Missing,
    notes: &mut Vec<Diagnostic>,
) -> Result<Vec<Labelled>> {
    let labels = dataset.labels.as_ref().ok_or_else(|| no_labels(dataset))?;
    let of_rows = classes.of_rows(dataset, notes)?;
    let mut rows: Vec<Labelled> = (0..).zip(of_rows).filter_map(|(row, class)| Some((row, class?))).collect();
    let others = labels.counts().iter().sum::<usize>() - rows.len();
    if others > 0 {
        let count = text::counted(others, "row");
        let which = text::some_of(&classes.left_out, 5);
        notes.push(say!["left out {count} of other classes ({which})"].in_file(&dataset.name));
    }
    let left_out = Gaps::find(dataset, rows.iter().map(|row| row.0)).settle(missing, notes)?;
    rows.retain(|row| left_out.binary_search(&row.0).is_err());
    Ok(rows)
}
