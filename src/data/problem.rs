//! A dataset made into a problem: rows chosen, split and prepared.

use std::sync::Arc;

use super::edit::{self, Labelled};
use super::{ClassChoice, ClassPair, Classes, Dataset, Edit, Gaps, Missing, Part, Preparation, Scale, split};
use crate::diagnostic::{Diagnostic, say, setting};
use crate::error::{Error, Result};
use crate::text;

/// The data that a run is given.
#[derive(Debug, Clone)]
pub struct Inputs {
    pub train: Dataset,
    pub test: Option<Dataset>,
}

#[derive(Debug, Clone, PartialEq, Default)]
pub struct ProblemOptions {
    pub classes: ClassChoice,
    pub missing: Missing,
    pub scale: Scale,
    pub holdout: Option<f64>,
    pub sample: Option<usize>,
    pub seed: u64,
}

#[derive(Debug)]
pub struct Problem {
    pub train: Part,
    pub test: Option<Part>,
    pub classes: Classes,
    pub preparation: Preparation,
    /// What was left out or filled in.
    pub notes: Vec<Diagnostic>,
    pub whole: Option<Whole>,
}

/// The problem of many classes that this one is a pair of. Its rows give the preparation and the defaults.
#[derive(Debug)]
pub struct Whole {
    pub problem: Arc<Problem>,
    pub pair: ClassPair,
}

impl Problem {
    pub fn new(inputs: &Inputs, options: &ProblemOptions, edits: &[Edit]) -> Result<Self> {
        let file = &inputs.train;
        let mut notes = Vec::new();
        let labels = file.labels.as_ref().ok_or_else(|| no_labels(file))?;
        let classes = Classes::choose(&file.name, labels, &options.classes)?;
        if classes.are_many() && !options.classes.lists_labels() {
            check_label_is_sure(file)?;
        }
        let mut train = usable_rows(file, &classes, options.missing, &mut notes)?;
        if let Some(count) = options.sample.filter(|&count| count < train.len()) {
            notes.push(say![
                format!("sampled {} of {} (", text::grouped(count), text::counted(train.len(), "row")),
                setting!("sample"),
                ")"
            ]);
            train = divide(file, &train, count, 0, options.seed).0;
        }
        notes.extend(idle_edits(file, &train, edits));
        // The split comes before the edits, so that an edit never moves other rows across it.
        let mut test = None;
        let edited = file.with_points(edits, &classes);
        if let Some(test_file) = &inputs.test {
            if file.weights.is_some() && test_file.weights.is_none() {
                notes.push(say!["it has no weights, so each of its rows counts once"].in_file(&test_file.name));
            }
            test = Some((test_file, usable_rows(test_file, &classes, options.missing, &mut notes)?));
        } else if let Some(share) = options.holdout {
            let (mut held, rest) = divide(file, &train, (share * train.len() as f64).round() as usize, 1, options.seed);
            // Added points are for training, so the held rows are edited as the file has them.
            edit::apply(&mut held, edits, file, file.len() as u32, &classes);
            (test, train) = (Some((file, held)), rest);
        }
        if let Some((test_file, _)) = test.as_ref().filter(|(_, rows)| rows.is_empty()) {
            let advice =
                say!["Give --test labelled rows of the classes in training, or ", setting!("holdout"), " more data."];
            return Err(Error::data(say![format!("{} leaves no labelled row to test on. ", test_file.name), advice]));
        }
        edit::apply(&mut train, edits, &edited, file.len() as u32, &classes);
        if let count @ 1.. = edits.iter().filter(|edit| edit.needs_two_sides() && classes.are_many()).count() {
            notes.push(say![format!(
                "set aside {} of a positive or negative side, which many classes lack",
                text::counted(count, "edit")
            )]);
        }
        Self::assemble(
            (&edited, &train),
            test.as_ref().map(|(file, rows)| (*file, &rows[..])),
            classes,
            options.scale,
            notes,
        )
    }

    /// The two-class problem of one pair.
    pub fn pair(self: &Arc<Self>, pair: ClassPair) -> Self {
        Self {
            train: self.train.of_pair(pair),
            test: self.test.as_ref().map(|test| test.of_pair(pair)).filter(|test| test.len() > 0),
            classes: self.classes.of_pair(pair),
            preparation: self.preparation.clone(),
            notes: self.notes.clone(),
            whole: Some(Whole { problem: self.clone(), pair }),
        }
    }

    /// The problem that trains on the training rows not `held`, and tests on those that are.
    pub fn fold(&self, held: &dyn Fn(usize) -> bool, scale: Scale) -> Result<Self> {
        if let Some(Whole { problem, pair }) = &self.whole {
            let is_held = |index: usize| self.train.index_of(problem.train.rows[index]).is_some_and(held);
            return Ok(Arc::new(problem.fold(&is_held, scale)?).pair(*pair));
        }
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
        if let Some(absent) = classes.iter().rfind(|&class| rows.iter().all(|row| row.1 != class)) {
            let file = &dataset.name;
            let class = classes.name(absent);
            let of_class = |&row: &u32| {
                dataset.labels.as_ref().and_then(|labels| classes.of_label(labels.name_of(row as usize)?))
                    == Some(absent)
            };
            if (0..dataset.len() as u32).filter(of_class).all(|row| dataset.weight(row) == 0.0)
                && dataset.weights.is_some()
            {
                return Err(Error::data(say!["every row of class {class} has a weight of 0. Give it some weight, or choose other classes with ", setting!("classes"), "."].in_file(file)));
            }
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
        let train = Part::new(dataset, rows, classes.len(), &preparation, &mut notes)?;
        let test = test
            .map(|(dataset, rows)| Part::new(dataset, rows, classes.len(), &preparation, &mut notes))
            .transpose()?;
        Ok(Self { train, test, classes, preparation, notes, whole: None })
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

/// A note on edits that relabel rows which are in no part of the problem.
fn idle_edits(file: &Dataset, rows: &[Labelled], edits: &[Edit]) -> Option<Diagnostic> {
    let relabelled =
        edits.iter().filter(|edit| !matches!(edit, Edit::Remove { .. })).filter_map(|edit| edit.corrected_row());
    let is_idle = |&row: &u32| (row as usize) < file.len() && rows.binary_search_by_key(&row, |kept| kept.0).is_err();
    let idle: Vec<u32> = relabelled.filter(is_idle).collect();
    (!idle.is_empty()).then(|| {
        say![format!("relabelling does not bring back rows that are left out ({})", file.name_rows(&idle))]
            .in_file(&file.name)
    })
}

fn divide(
    dataset: &Dataset,
    rows: &[Labelled],
    count: usize,
    spare: usize,
    seed: u64,
) -> (Vec<Labelled>, Vec<Labelled>) {
    let mut chosen = split::choose(&rows.iter().map(|row| row.1).collect::<Vec<_>>(), count, spare, seed);
    split::keep_shuffles_beside(dataset, &rows.iter().map(|row| row.0).collect::<Vec<_>>(), &mut chosen);
    let mut chosen = chosen.into_iter();
    rows.iter().partition(|_| chosen.next() == Some(true))
}

/// A last column of many values is often a mere feature, where another column looks more like a label.
fn check_label_is_sure(dataset: &Dataset) -> Result<()> {
    let Some(doubt) = dataset.provenance.doubt.as_ref().filter(|doubt| doubt.setting == "label") else { return Ok(()) };
    let Some(((guess, values), others)) = doubt.choices.split_first() else { return Ok(()) };
    let message = say![
        format!("cannot tell which column is the label. By its position it is {} ({values}), ", text::quoted(guess)),
        format!("but it could as well be {}. Name it with ", text::some_of(others.iter().map(|other| &other.0), 8)),
        setting!("label"),
        " COLUMN."
    ];
    Err(Error::data(message.in_file(&dataset.name)).asking(doubt.clone()))
}

/// The rows of the classes, less those of weight 0 and those that `missing` rules out.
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
    let weightless: Vec<u32> = rows.extract_if(.., |row| dataset.weight(row.0) == 0.0).map(|row| row.0).collect();
    if !weightless.is_empty() {
        let count = text::counted(weightless.len(), "row");
        let which = dataset.name_rows(&weightless);
        notes.push(say!["left out {count} of weight 0 ({which})"].in_file(&dataset.name));
    }
    let left_out = Gaps::find(dataset, rows.iter().map(|row| row.0)).settle(missing, notes)?;
    rows.retain(|row| left_out.binary_search(&row.0).is_err());
    Ok(rows)
}
