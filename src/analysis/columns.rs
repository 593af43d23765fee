//! A summary of each column.

use crate::data::{Class, Content, Problem, Role, Values};
use crate::plot::{Axis, histogram};
use crate::{numeric, text};

pub const BINS: usize = 10;

pub struct ColumnSummary {
    pub name: String,
    pub role: Role,
    pub kind: &'static str,
    pub missing: usize,
    /// The range or the categories.
    pub about: String,
    /// For the negative class and the positive one.
    pub histograms: [Vec<usize>; 2],
    /// In their place among many classes: where each one's mean lies, from 0 for the lowest value to 1.
    pub means: Vec<f64>,
}

impl ColumnSummary {
    fn plain(name: &str, role: Role, kind: &'static str, about: String) -> Self {
        Self { name: name.into(), role, kind, missing: 0, about, histograms: Default::default(), means: Vec::new() }
    }

    /// `value` gives a row of the dataset's number, or NaN.
    fn counting(self, problem: &Problem, value: impl Fn(usize) -> f64) -> Self {
        let train = &problem.train;
        let value = &value;
        let of_class = |class| train.indices_of(class).map(move |index| value(train.rows[index] as usize));
        let all = || train.rows.iter().map(|&row| value(row as usize));
        let (low, high) = numeric::extent(all()).unwrap_or_default();
        let about =
            if self.about.is_empty() { format!("{} to {}", text::short(low), text::short(high)) } else { self.about };
        let axis = Axis::linear((low, high));
        let summary = Self { about, missing: all().filter(|value| value.is_nan()).count(), ..self };
        if !problem.classes.are_many() {
            return Self { histograms: Class::BOTH.map(|class| histogram(of_class(class), &axis, BINS)), ..summary };
        }
        let mut sums = vec![(0.0, 0.0); problem.classes.len()];
        for (value, class) in all().zip(&train.class).filter(|(value, _)| !value.is_nan()) {
            sums[class.index()].0 += axis.share(value);
            sums[class.index()].1 += 1.0;
        }
        Self { means: sums.into_iter().map(|(sum, count)| sum / count).collect(), ..summary }
    }
}

pub fn summarise_columns(problem: &Problem) -> Vec<ColumnSummary> {
    let dataset = &problem.train.dataset;
    let letters = |name: &str| {
        let sequences = dataset.sequences()?;
        Some(
            ColumnSummary::plain(name, Role::Sequence, sequences.alphabet.name(), String::new())
                .counting(problem, |row| sequences.get(row).len() as f64),
        )
    };
    if let Content::Sparse { matrix, names } = &dataset.content {
        let value = |row: usize, column: usize| matrix.row(row).get(column);
        let summary = |(column, name)| {
            ColumnSummary::plain(name, Role::Feature, "number", String::new())
                .counting(problem, |row| value(row, column))
        };
        return names
            .iter()
            .enumerate()
            .take((20_000_000 / problem.train.len()).clamp(20, 2000))
            .map(summary)
            .collect();
    }
    let mut features = dataset.columns().iter();
    let summary = |(name, role): &(String, Role)| {
        let plain = |kind, about| ColumnSummary::plain(name, role.clone(), kind, about);
        Some(match role {
            Role::Feature => match &features.next()?.values {
                Values::Numbers(numbers) => plain("number", String::new()).counting(problem, |row| numbers[row]),
                Values::Categories { names, codes, .. } => {
                    let code =
                        |row: usize| if (codes[row] as usize) < names.len() { f64::from(codes[row]) } else { f64::NAN };
                    plain("category", text::some_of(names, 4)).counting(problem, code)
                }
            },
            Role::Sequence => letters(name)?,
            Role::Label => plain("label", text::some_of(&dataset.labels.as_ref()?.names, 4)),
            Role::Weight => plain("weight", "weighs the rows".into()),
            Role::Id => plain("id", "names the rows".into()),
            Role::Unused(_) => plain("unused", String::new()),
        })
    };
    let summaries: Vec<_> = dataset.provenance.roles.iter().filter_map(summary).collect();
    if summaries.is_empty() { letters("length").into_iter().collect() } else { summaries }
}
