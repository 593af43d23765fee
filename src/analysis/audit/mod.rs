//! Suspect labels: rows that models fitted without them are surest belong to another class.

mod scores;

use std::sync::Arc;

use crate::data::{Class, Content, Problem};
use crate::error::Result;
use crate::numeric::scalar::sigmoid;
use crate::run::{Prepared, Run};
use crate::solver::Status;
use crate::text;

/// The most values of a sparse row that are listed.
const MOST_SPARSE: usize = 50;

/// A training row whose label is in doubt.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Suspect {
    /// Its id, or its line in the file.
    pub row: String,
    /// Its class.
    pub label: String,
    /// The likeliest other class.
    pub suggested: String,
    /// By how much its own class beats that one out of fold. Below 0 it loses. With two classes and a `probability`, it is
    /// in log-odds.
    pub margin: f64,
    /// The out-of-fold probability of its own class. An SVM has one only for two classes of ten rows or more.
    pub probability: Option<f64>,
}

pub struct Doubt {
    /// Among the training rows.
    pub index: usize,
    pub rival: Class,
    pub margin: f64,
    pub probability: Option<f64>,
}

pub struct Audit {
    pub problem: Arc<Problem>,
    /// Every training row, the most suspect first.
    pub ranked: Vec<Doubt>,
    /// How many of them the folds give another class.
    pub disputed: usize,
    pub failure: Option<Status>,
    /// Whether class weights act on the scores, with no calibration to take that back.
    is_bent: bool,
}

impl Audit {
    pub fn new(prepared: &Arc<Prepared>) -> Result<Self> {
        let (scores, failure) = scores::out_of_fold(prepared)?;
        let train = &prepared.problem.train;

        let doubt = |(index, &own): (usize, &Class)| {
            let rival = scores.rival(index, own);
            let of_rival = if scores.are_of_many() { scores.of(index, rival) } else { 0.0 };
            Doubt {
                index,
                rival,
                margin: scores.of(index, own) - of_rival,
                probability: scores.log_odds(index, own).map(sigmoid),
            }
        };
        let mut ranked: Vec<Doubt> = train.class.iter().enumerate().map(doubt).collect();
        // Rows that would be given another class come first, and then the least likely labels.
        let rank = |doubt: &Doubt| {
            (doubt.margin >= 0.0, scores.log_odds(doubt.index, train.class[doubt.index]).unwrap_or(doubt.margin))
        };
        ranked.sort_by(|a, b| rank(a).0.cmp(&rank(b).0).then(rank(a).1.total_cmp(&rank(b).1)));
        Ok(Self {
            problem: prepared.problem.clone(),
            disputed: ranked.partition_point(|doubt| doubt.margin < 0.0),
            ranked,
            failure,
            is_bent: prepared.problem.classes.are_many() && !prepared.plan.class_weights.are_all_one(),
        })
    }

    /// The first so many; with no number, those that the folds give another class.
    pub fn top(&self, count: Option<usize>) -> &[Doubt] {
        &self.ranked[..count.unwrap_or(self.disputed).min(self.ranked.len())]
    }

    pub fn about(&self) -> String {
        let of_failure = self
            .failure
            .map(|status| format!(" A fold ended as {}, so the figures' sizes mean little.", status.name()));
        let of_weights = if self.is_bent { " Class weights make the heavier classes likelier." } else { "" };
        format!(
            "Models fitted without them give {} of {} another class.{of_weights}{}",
            text::grouped(self.disputed),
            text::counted(self.ranked.len(), "row"),
            of_failure.unwrap_or_default()
        )
    }

    fn suspect(&self, doubt: &Doubt) -> Suspect {
        let Problem { train, classes, .. } = &*self.problem;
        Suspect {
            row: train.id(doubt.index),
            label: classes.name(train.class[doubt.index]).into(),
            suggested: classes.name(doubt.rival).into(),
            margin: doubt.margin,
            probability: doubt.probability,
        }
    }

    /// With the heading as the first line, and up to `most_columns` of each row's values.
    pub fn table(&self, count: Option<usize>, most_columns: usize, spell: fn(f64) -> String) -> Vec<Vec<String>> {
        let train = &self.problem.train;
        let figure = if self.ranked.iter().any(|doubt| doubt.probability.is_some()) { "probability" } else { "margin" };
        let mut heading: Vec<String> = ["row", "label", "suggested", figure].map(String::from).into();
        let names: Vec<&str> = match &train.dataset.content {
            _ if train.dataset.provenance.is_gram => Vec::new(),
            Content::Table(columns) => columns.iter().take(most_columns).map(|column| &*column.name).collect(),
            Content::Sparse { .. } => vec!["values"],
            Content::Sequences(_) => vec!["sequence"],
        };
        for name in names {
            heading.push(if heading.iter().any(|title| title == name) {
                format!("{name} (column)")
            } else {
                name.into()
            });
        }

        let values = |row: usize| -> Vec<String> {
            let cells = train.dataset.cells(row, most_columns).into_iter();
            match &train.dataset.content {
                _ if train.dataset.provenance.is_gram => Vec::new(),
                Content::Table(columns) => cells
                    .zip(&**columns)
                    .map(|(cell, column)| if column.values.is_missing(row) { String::new() } else { cell.1 })
                    .collect(),
                Content::Sparse { .. } => vec![
                    cells
                        .take(MOST_SPARSE)
                        .map(|(index, value)| format!("{index}:{value}"))
                        .collect::<Vec<_>>()
                        .join(" "),
                ],
                Content::Sequences(_) => cells.map(|cell| cell.1).collect(),
            }
        };
        let name_of = train.dataset.distinct_ids();
        let line = |doubt: &Doubt| {
            let Suspect { label, suggested, margin, probability, .. } = self.suspect(doubt);
            let row = train.rows[doubt.index] as usize;
            [vec![name_of(row), label, suggested, spell(probability.unwrap_or(margin))], values(row)].concat()
        };
        [heading].into_iter().chain(self.top(count).iter().map(line)).collect()
    }
}

impl Run {
    /// The `top` training rows whose labels are most in doubt; with no number, all that the folds give another class.
    /// It fits fifteen folds.
    ///
    /// ```
    /// use marginscope::{Dataset, Run, Settings};
    ///
    /// let labels = ["no", "yes", "no", "no", "no", "yes", "yes", "yes", "yes", "yes"];
    /// let data = Dataset::from_columns([("x", (0..10).map(f64::from).collect())], &labels)?;
    /// let suspects = Run::new(&data, &Settings::new().with("l2", 1)?)?.audit(Some(1))?;
    /// assert_eq!((&*suspects[0].row, &*suspects[0].suggested), ("2", "no"));
    /// # Ok::<(), marginscope::Error>(())
    /// ```
    pub fn audit(&self, top: Option<usize>) -> Result<Vec<Suspect>> {
        let audit = Audit::new(self.prepared())?;
        Ok(audit.top(top).iter().map(|doubt| audit.suspect(doubt)).collect())
    }
}
