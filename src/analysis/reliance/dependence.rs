//! Partial dependence: the model's mean answer when every row is given the same value of one column.

use super::{Probe, columns};
use crate::data::{Class, Dataset, Features, Input};
use crate::error::{Error, Result};
use crate::model::{Model, all_cores};
use crate::numeric::{self, Threads};
use crate::plot::{Axis, Colour, Figure, Mark, Sheet, Stroke};
use crate::system::cancel;
use crate::text;

const MOST_ROWS: usize = 1000;
/// The values of a number that are tried, and the commonest levels of a category.
const MOST_VALUES: usize = 21;
/// The share of a number's values, at either end, that is left out as too thin to speak of.
const TAIL: f64 = 0.025;

/// How a model's mean answer follows one column.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Dependence {
    /// The column's name.
    pub column: String,
    /// Numbers in the column's own units, or levels.
    pub values: Vec<String>,
    /// The classes that there are means for: of two, only the positive one.
    pub classes: Vec<String>,
    /// By value, and then by class.
    pub means: Vec<Vec<f64>>,
    /// Whether they are of probabilities. A model without any gives its scores.
    pub is_probability: bool,
    /// Where each value lies on an axis; `None` for levels.
    numbers: Option<Vec<f64>>,
}

/// A value to try: its name, and what it makes of each of the column's features.
type Setting = (String, Vec<f64>);

impl Probe {
    fn levels(&self, levels: &[String], first: usize) -> Vec<Setting> {
        let count = |&level: &usize| (0..self.classes.len()).map(|row| self.value(row, first + level)).sum();
        let mut commonest = numeric::largest(0..levels.len(), MOST_VALUES, count);
        commonest.sort_unstable();
        let one_hot = |level: usize| (0..levels.len()).map(|place| f64::from(place == level)).collect();
        commonest.into_iter().map(|level| (levels[level].clone(), one_hot(level))).collect()
    }

    /// In the file's units: all its values if they are few, and else even steps across most of them.
    fn numbers(&self, feature: usize, (centre, divisor): (f64, f64)) -> Vec<f64> {
        // Rounding takes off what scaling there and back has added.
        let own =
            |row: usize| format!("{:.11e}", self.value(row, feature) * divisor + centre).parse().unwrap_or(centre);
        let mut values: Vec<f64> = (0..self.classes.len()).map(own).collect();
        values.iter_mut().filter(|value| value.abs() < 1e-12 * centre.abs()).for_each(|value| *value = 0.0);
        values.sort_by(f64::total_cmp);
        let tail = (TAIL * values.len() as f64) as usize;
        let bulk = Some((values[tail], values[values.len() - 1 - tail])).filter(|(low, high)| low < high);
        let axis = Axis::linear(bulk.unwrap_or((values[0], values[values.len() - 1])));
        values.dedup();
        if values.len() <= MOST_VALUES {
            return values;
        }
        (0..MOST_VALUES).map(|step| axis.value(step as f64 / (MOST_VALUES - 1) as f64)).collect()
    }

    fn mean_answers(&self, x: &Features, classes: &[Class], threads: &Threads) -> Result<Vec<f64>> {
        let scores = &self.model.score(x, threads)?;
        let probabilities = self.model.probabilities_of(x, scores, threads)?;
        let answer = |row: usize, class: Class| match &probabilities {
            Some(p) => p[row * self.model.classes.len() + class.index()],
            None => scores.of(row, class),
        };
        let total: f64 = self.weights.iter().sum();
        let mean = |&class: &Class| {
            self.weights.iter().enumerate().map(|(row, weight)| weight * answer(row, class)).sum::<f64>() / total
        };
        Ok(classes.iter().map(mean).collect())
    }
}

impl Dependence {
    pub(crate) fn new(probe: &Probe, column: &str, threads: &Threads) -> Result<Self> {
        let model = &probe.model;
        let columns = columns(model)?;
        let names = || columns.iter().map(|column| column.0);
        let place = names().position(|name| name == column).ok_or_else(|| {
            let near = text::suggestion(column, names());
            Error::data(format!(
                "the model has no column {}.{near} It has {}.",
                text::quoted(column),
                text::some_of(names(), 12)
            ))
        })?;
        let features = &columns[place].1;

        let (settings, numbers) = match model.preparation.inputs().get(place) {
            Some(Input::Category { categories, .. }) => (probe.levels(categories, features.start), None),
            Some(Input::Number { .. }) | None => {
                let (centre, divisor) = model.preparation.units()[features.start];
                let numbers = probe.numbers(features.start, (centre, divisor));
                (numbers.iter().map(|&x| (text::exact(x), vec![(x - centre) / divisor])).collect(), Some(numbers))
            }
        };
        let classes: Vec<Class> = model.classes.reported().collect();
        let at = |(_, values): &Setting| {
            cancel::check();
            let x = probe.x.with_columns(features.clone(), |_, feature| values[feature - features.start]);
            probe.mean_answers(&x, &classes, threads)
        };
        Ok(Self {
            column: column.into(),
            means: settings.iter().map(at).collect::<Result<_>>()?,
            values: settings.into_iter().map(|setting| setting.0).collect(),
            classes: classes.iter().map(|&class| model.classes.name(class).into()).collect(),
            is_probability: model.has_probabilities(),
            numbers,
        })
    }

    fn answer(&self) -> &'static str {
        if self.is_probability { "probability" } else { "score" }
    }

    /// What goes up. `class` is a place in `classes`.
    pub(crate) fn units(&self, class: usize) -> String {
        format!("mean {} of {}", self.answer(), self.classes[class % self.classes.len()])
    }

    /// Each level with its mean; `None` for a number.
    pub(crate) fn by_level(&self, class: usize) -> Option<Vec<(String, f64)>> {
        let means = self.means.iter().map(|means| means[class % means.len()]);
        self.numbers.is_none().then(|| self.values.iter().cloned().zip(means).collect())
    }

    /// With the heading as the first line.
    pub(crate) fn table(&self) -> Vec<Vec<String>> {
        let title = |class: &String| {
            if self.classes.len() > 1 { format!("{}:{class}", self.answer()) } else { self.answer().into() }
        };
        let heading = ["value".into()].into_iter().chain(self.classes.iter().map(title)).collect();
        let line = |(value, means): (&String, &Vec<f64>)| {
            [value.clone()].into_iter().chain(means.iter().map(|&mean| text::exact(mean))).collect()
        };
        [heading].into_iter().chain(self.values.iter().zip(&self.means).map(line)).collect()
    }

    pub(crate) fn sheet(&self, class: usize) -> Sheet {
        let title = format!("Dependence on {}", self.column);
        let means = || self.means.iter().map(|means| means[class % means.len()]);
        let of_means = Axis::linear(numeric::extent(means()).unwrap_or_default()).padded(0.08);
        let Some(numbers) = &self.numbers else {
            let mut figure =
                Figure::new([&self.units(class), ""], [of_means, Axis::linear((0.4 - self.values.len() as f64, 0.6))]);
            let heights = || (0..).map(|place| -f64::from(place));
            figure.ticks[1] = Some(heights().zip(self.values.clone()).collect());
            figure.marks.extend(means().zip(heights()).map(|(mean, y)| Mark::Sign([mean, y], "●", Colour::First)));
            return Sheet::of(title, figure);
        };
        let across = Axis::linear(numeric::extent(numbers.iter().copied()).unwrap_or_default()).padded(0.02);
        let mut figure = Figure::new([&self.column, &self.units(class)], [across, of_means]);
        figure.marks.push(Mark::Line(
            numbers.iter().zip(means()).map(|(&x, mean)| [x, mean]).collect(),
            Colour::First,
            Stroke::Solid,
        ));
        Sheet::of(title, figure)
    }
}

impl Model {
    /// The partial dependence on a column, as a mean over at most 1,000 of these rows.
    pub fn dependence(&self, data: &Dataset, column: &str) -> Result<Dependence> {
        self.dependence_on(data, column, &all_cores())
    }

    pub(crate) fn dependence_on(&self, data: &Dataset, column: &str, threads: &Threads) -> Result<Dependence> {
        Dependence::new(&Probe::of_dataset(self, data, MOST_ROWS, false, threads)?, column, threads)
    }
}
