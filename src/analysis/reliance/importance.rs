//! Permutation importance: how much a figure worsens when one column is shuffled among the rows.

use std::ops::Range;

use rand::seq::SliceRandom;

use super::{Probe, columns};
use crate::data::{Dataset, Features, Truth};
use crate::error::{Error, Result};
use crate::model::metrics::{deviation, mean};
use crate::model::{Metric, Metrics, Model, all_cores};
use crate::numeric::{Threads, seeded};
use crate::plot::{Colour, Figure, Interval, Sheet};
use crate::run::validation::{Validation, Visits};
use crate::run::{Run, StepView};
use crate::solver::Status;
use crate::system::cancel;
use crate::text;

/// The shuffles of each column on one set of rows, and on each of five folds.
const SHUFFLES: u64 = 10;
const SHUFFLES_OF_A_FOLD: u64 = 2;
const MOST_ROWS: usize = 10_000;
const MOST_DRAWN: usize = 24;

/// How much a figure worsens when a column is shuffled.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Importance {
    /// A column of the file, with all its categories as one.
    pub column: String,
    /// The mean over the shuffles. Near or below 0, the model does as well without the column.
    pub mean: f64,
    /// Their standard deviation.
    pub sd: f64,
}

pub struct Importances {
    /// The most important first.
    pub columns: Vec<Importance>,
    pub metric: Metric,
    /// The figure with nothing shuffled.
    pub baseline: f64,
    /// Such as "200 held-out rows".
    pub rows: String,
}

impl Probe {
    fn figure(&self, x: &Features, metric: Metric) -> Option<f64> {
        let scores = self.model.score(x, &Threads::ONE).ok()?;
        metric.of(&Metrics::new(&scores, Truth { classes: &self.classes, weights: Some(&self.weights) }))
    }

    fn shuffled(&self, features: Range<usize>, seed: u64) -> Features {
        let mut donors: Vec<usize> = (0..self.classes.len()).collect();
        donors.shuffle(&mut seeded(seed));
        self.x.with_columns(features, |row, feature| self.value(donors[row], feature))
    }
}

impl Importance {
    pub(crate) fn drawn(&self) -> Interval {
        let ends = Some([self.mean - self.sd, self.mean + self.sd]);
        Interval { name: self.column.clone(), value: self.mean, ends, colour: Colour::First, sets_scale: true }
    }
}

impl Importances {
    /// `noun` says what the probes' rows are. The probes share their columns, though not their features.
    fn new(probes: &[Probe], noun: &str, metric: Metric, threads: &Threads) -> Result<Self> {
        let baselines: Vec<_> = probes.iter().map(|probe| probe.figure(&probe.x, metric)).collect();
        let baseline = mean(baselines.iter().copied()).ok_or_else(|| {
            let needs = if metric.is_loss() { "a model with probabilities" } else { "rows of two classes" };
            Error::data(format!("there is no {} to judge the columns by: it needs {needs}.", metric.name()))
        })?;
        let all_columns = probes.iter().map(|probe| columns(&probe.model)).collect::<Result<Vec<_>>>()?;
        let shuffles = if probes.len() == 1 { SHUFFLES } else { SHUFFLES_OF_A_FOLD };

        let of_column = |column: usize| {
            let mut losses = Vec::new();
            for ((probe, columns), baseline) in probes.iter().zip(&all_columns).zip(&baselines) {
                for seed in 0..shuffles {
                    cancel::check();
                    let shuffled = probe.figure(&probe.shuffled(columns[column].1.clone(), seed), metric);
                    losses.push(baseline.zip(shuffled).map(|(before, after)| metric.merit(before - after)));
                }
            }
            let sd = deviation(losses.iter().copied()).unwrap_or(0.0);
            Importance { column: all_columns[0][column].0.into(), mean: mean(losses).unwrap_or(0.0) + 0.0, sd }
        };
        let mut columns = threads.map(0..all_columns[0].len(), of_column);
        columns.sort_by(|a, b| b.mean.total_cmp(&a.mean));

        let used: usize = probes.iter().map(|probe| probe.classes.len()).sum();
        let all: usize = probes.iter().map(|probe| probe.out_of).sum();
        let sample = if used < all { format!("{} of the ", text::grouped(used)) } else { String::new() };
        Ok(Self { columns, metric, baseline, rows: sample + &text::counted(all, noun) })
    }

    pub fn of_dataset(model: &Model, data: &Dataset, metric: Metric, threads: &Threads) -> Result<Self> {
        Self::new(&[Probe::of_dataset(model, data, MOST_ROWS, true, threads)?], "row", metric, threads)
    }

    /// Of a step's own model on the held-out rows; if there are none, of each fold's finished model on that fold.
    pub fn of_step(step_view: &StepView, most_rows: usize, threads: &Threads) -> Result<Self> {
        let prepared = &step_view.prepared;
        super::check_shuffling(&prepared.problem.preparation, &prepared.plan.kernel_spec.kernel)?;
        if let Some(test) = &prepared.problem.test {
            let probe = Probe::of_part(step_view.scorer(threads).0, test, most_rows);
            return Self::new(&[probe], "held-out row", Metric::default(), threads);
        }
        let validation = Validation::usual(prepared, Visits::Once)?;

        let mut probes = Vec::new();
        let mut failure = None;
        for fold in 0..validation.folds.count {
            let (problem, model, status) = validation.fit_without(&|index| validation.folds.of_row[index] == fold)?;
            failure = failure.or(Some(status).filter(|&status| status != Status::Converged));
            probes.extend(
                problem.test.as_ref().map(|held| Probe::of_part(model, held, most_rows / validation.folds.count)),
            );
        }
        let mut found = Self::new(&probes, "out-of-fold row", Metric::default(), threads)?;
        found.rows.extend(failure.map(|status| format!(" (a fold ended as {})", status.name())));
        Ok(found)
    }

    pub fn units(&self) -> String {
        format!("{} in {} when shuffled", if self.metric.is_loss() { "rise" } else { "fall" }, self.metric.name())
    }

    pub fn about(&self) -> String {
        format!("The {}, from {:.4} on {}, with its s.d. over the shuffles.", self.units(), self.baseline, self.rows)
    }

    /// With the heading as the first line.
    pub fn table(&self, spell: fn(f64) -> String) -> Vec<Vec<String>> {
        let line = |found: &Importance| vec![found.column.clone(), spell(found.mean), spell(found.sd)];
        [["column", "importance", "sd"].map(String::from).into()]
            .into_iter()
            .chain(self.columns.iter().map(line))
            .collect()
    }

    pub fn sheet(&self) -> Sheet {
        let intervals: Vec<Interval> = self.columns.iter().take(MOST_DRAWN).map(Importance::drawn).collect();
        Sheet {
            caption: vec![self.about()],
            ..Sheet::of("Importance", Figure::of_intervals(&self.units(), &intervals))
        }
    }
}

impl Model {
    /// Each column's importance by a figure such as `auroc` or `logloss`, the greatest first. The rows should be ones
    /// that the model was not fitted to. At most 10,000 of them are used.
    ///
    /// ```
    /// use marginscope::{Dataset, Run, Settings};
    ///
    /// let columns = [("noise", vec![1.0, 2.0, 2.0, 1.0]), ("dose", vec![1.0, 2.0, 3.0, 4.0])];
    /// let data = Dataset::from_columns(columns, &["no", "no", "yes", "yes"])?;
    /// let mut run = Run::new(&data, &Settings::new().with("l2", 1)?)?;
    /// run.finish();
    /// assert_eq!(run.model().importance(&data, "auroc")?[0].column, "dose");
    /// # Ok::<(), marginscope::Error>(())
    /// ```
    pub fn importance(&self, data: &Dataset, metric: &str) -> Result<Vec<Importance>> {
        Ok(Importances::of_dataset(self, data, Metric::named(metric)?, &all_cores())?.columns)
    }
}

impl Run {
    /// Each column's importance by auROC: on the held-out rows, or else on five folds that are fitted for it.
    pub fn importance(&self) -> Result<Vec<Importance>> {
        Ok(Importances::of_step(&self.step_view(), MOST_ROWS, &self.threads())?.columns)
    }
}
