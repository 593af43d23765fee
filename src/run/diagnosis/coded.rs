//! Columns of whole numbers that are codes, such as regions numbered 10 to 50.

use super::finding::{Code, Finding};
use crate::data::{Column, Problem, Values};
use crate::kernel::Kernel;
use crate::model::metrics::{Cut, areas, mean};
use crate::run::Prepared;
use crate::settings::{Setting, join_list, split_list};
use crate::{numeric, text};

const MOST_LEVELS: usize = 30;
/// The least gain in a column's own auROC that is worth a word.
const LEAST_GAIN: f64 = 0.1;
/// Past this many classes the pairs cost too much to go through for every column.
const MOST_CLASSES_TRIED: usize = 30;

/// A value, and what each class's rows with it count for.
type Level = (f64, Vec<f64>);

/// A linear model follows a number only up or down, where as categories each value has its own weight.
pub fn coded_categories(prepared: &Prepared) -> Option<Finding> {
    let problem = &prepared.problem;
    if prepared.plan.kernel_spec.kernel != Kernel::Linear || problem.classes.len() > MOST_CLASSES_TRIED {
        return None;
    }
    let columns = problem.train.dataset.columns().iter();
    let found =
        numeric::largest(columns.filter_map(|column| Some((column, two_areas(column, problem)?))), 5, |(_, areas)| {
            areas[1] - areas[0]
        });
    let (first, [as_number, as_categories]) = found.first()?;

    let mut text = format!(
        "Column {} is read as a number, but may be codes: by itself it gives an auROC of {as_categories:.2} as \
         categories, against {as_number:.2}.",
        first.name
    );
    let names: Vec<String> = found.iter().map(|(column, _)| column.name.clone()).collect();
    text.extend((names.len() > 1).then(|| format!(" So may {}.", text::some_of(&names[1..], 4))));
    let already = prepared.settings().text(Setting::Categorical).map(split_list).unwrap_or_default();
    Some(Finding::note(Code::CodedCategories, text).set(Setting::Categorical, join_list(&[already, names].concat())))
}

/// In ascending order. `None` unless the column is a few whole numbers.
fn levels(column: &Column, problem: &Problem) -> Option<Vec<Level>> {
    let Values::Numbers(numbers) = &column.values else { return None };
    let train = &problem.train;
    let mut levels: Vec<Level> = Vec::new();
    for (index, value) in train.rows.iter().map(|&row| numbers[row as usize]).enumerate().filter(|row| !row.1.is_nan())
    {
        let place = levels.partition_point(|level| level.0 < value);
        if levels.get(place).is_none_or(|level| level.0 != value) {
            (value.fract() == 0.0 && levels.len() < MOST_LEVELS).then_some(())?;
            levels.insert(place, (value, vec![0.0; problem.classes.len()]));
        }
        levels[place].1[train.class[index].index()] += train.weight(index);
    }
    (levels.len() > 2).then_some(levels)
}

/// The column's auROC as a number and as categories, each the mean over the pairs of classes, if the second is
/// greater by much, and by more than chance would make it.
fn two_areas(column: &Column, problem: &Problem) -> Option<[f64; 2]> {
    let levels = levels(column, problem)?;
    let counts = problem.train.counts();
    let of_pair = |pair: [usize; 2]| {
        let mut sides: Vec<[f64; 2]> = levels.iter().map(|level| pair.map(|class| level.1[class])).collect();
        sides.retain(|sides| sides[0] + sides[1] > 0.0);
        let in_order = area(&sides)?;
        sides.sort_by(|a, b| (b[1] / b[0]).total_cmp(&(a[1] / a[0])));
        // An auROC's standard error where the score tells nothing. Each level that is placed freely adds to it.
        let error = (pair.iter().map(|&class| (counts[class] as f64).recip()).sum::<f64>() / 12.0).sqrt();
        Some([in_order.max(1.0 - in_order), area(&sides)?, error * ((sides.len() as f64).sqrt() + 1.0)])
    };
    let pairs: Vec<_> = problem.classes.pairs().map(|pair| of_pair(pair.map(|class| class.index()))).collect();
    let [as_number, as_categories, by_chance] =
        [0, 1, 2].map(|which| mean(pairs.iter().map(|pair| Some((*pair)?[which]))));
    (as_categories? - as_number? >= by_chance?.max(LEAST_GAIN)).then_some([as_number?, as_categories?])
}

/// The auROC of levels that are ranked as they come.
fn area(sides: &[[f64; 2]]) -> Option<f64> {
    let cuts = sides.iter().scan(Cut::default(), |cut, [negatives, positives]| {
        cut.false_positives += negatives;
        cut.true_positives += positives;
        Some(*cut)
    });
    areas(cuts)[0]
}
