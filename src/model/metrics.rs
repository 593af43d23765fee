//! How well scores tell the classes apart. Tied scores are handled as in scikit-learn.

use serde::Serialize;

use super::Scores;
use crate::data::{Class, Truth};
use crate::numeric::scalar::{ordered, sigmoid, softplus};

/// A figure that needs a class of which there are no rows is `None`. Of many classes, an area is the mean over each against
/// the rest. Rows count by their weights.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Metrics {
    /// The share of rows whose class is predicted rightly.
    pub accuracy: f64,
    /// The area under the ROC curve.
    pub auroc: Option<f64>,
    /// Average precision.
    pub auprc: Option<f64>,
    /// The mean of the classes' recalls.
    #[serde(rename = "balanced-accuracy")]
    pub balanced_accuracy: Option<f64>,
    /// The harmonic mean of precision and recall. Of many classes, the mean over each against the rest.
    pub f1: Option<f64>,
    /// The share of the rows called positive that are. Only two classes have it.
    pub precision: Option<f64>,
    /// The share of the positive rows that are called so. Only two classes have it.
    pub recall: Option<f64>,
    /// The mean of −log p for each row's own class. It needs probabilities, which an SVM has here for two classes only.
    pub logloss: Option<f64>,
    /// The mean squared error of p. Of many classes it is summed over them.
    pub brier: Option<f64>,
}

/// What one class's rows count for: all of them, those called so, and those that are both.
#[derive(Clone, Copy, Default)]
struct Tally {
    actual: f64,
    called: f64,
    right: f64,
}

fn share(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

/// The mean of those that are defined.
pub fn mean(values: impl IntoIterator<Item = Option<f64>>) -> Option<f64> {
    let (sum, count) = values.into_iter().flatten().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    share(sum, count)
}

/// The standard deviation, with n − 1, of those that are defined.
pub fn deviation(values: impl Iterator<Item = Option<f64>> + Clone) -> Option<f64> {
    let centre = mean(values.clone())?;
    let squares = values.clone().flatten().map(|value| (value - centre).powi(2)).sum();
    share(squares, values.flatten().count() as f64 - 1.0).map(f64::sqrt)
}

/// What calling every row from one score up positive would give.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Cut {
    pub score: f64,
    pub true_positives: f64,
    pub false_positives: f64,
}

/// A cut at each distinct score for `class`, highest first, with that class as the positive one.
pub fn cuts(scores: &Scores, truth: Truth, class: Class) -> impl Iterator<Item = Cut> + use<> {
    // The weight's sign tells a positive row from a negative one.
    let signed_weight = |row: usize| if truth.classes[row] == class { truth.weight(row) } else { -truth.weight(row) };
    let mut ranked: Vec<(f64, f64)> =
        (0..scores.len()).map(|row| (scores.of(row, class), signed_weight(row))).collect();
    ranked.sort_unstable_by_key(|row| !ordered(row.0));
    let mut ranked = ranked.into_iter().peekable();
    let mut cut = Cut::default();
    std::iter::from_fn(move || {
        let first = ranked.next()?;
        cut.score = first.0;
        for (_, weight) in std::iter::successors(Some(first), |_| ranked.next_if(|row| row.0 == first.0)) {
            *if weight > 0.0 { &mut cut.true_positives } else { &mut cut.false_positives } += weight.abs();
        }
        Some(cut)
    })
}

impl Cut {
    pub fn precision(&self) -> f64 {
        self.true_positives / (self.true_positives + self.false_positives)
    }
}

impl Metrics {
    pub(crate) fn new(scores: &Scores, truth: Truth) -> Self {
        let weigh = |counts: &dyn Fn(usize) -> bool| {
            (0..scores.len()).filter(|&row| counts(row)).map(|row| truth.weight(row)).sum::<f64>()
        };
        let accuracy = weigh(&|row| scores.predicted(row) == truth.classes[row]) / weigh(&|_| true) + 0.0;
        let classes: Vec<Class> =
            if scores.are_of_many() { Class::first(scores.class_count()).collect() } else { vec![Class::POSITIVE] };
        let areas: Vec<_> = classes.iter().map(|&class| areas(cuts(scores, truth, class))).collect();
        let [auroc, auprc] = [0, 1].map(|which| mean(areas.iter().map(|areas| areas[which])));

        let mut tallies = vec![Tally::default(); scores.class_count()];
        for (row, &class) in truth.classes.iter().enumerate() {
            let called = scores.predicted(row);
            tallies[class.index()].actual += truth.weight(row);
            tallies[called.index()].called += truth.weight(row);
            tallies[class.index()].right += if called == class { truth.weight(row) } else { 0.0 };
        }
        let f1 = |class: &Class| {
            let Tally { actual, called, right } = tallies[class.index()];
            share(2.0 * right, actual + called)
        };
        let positive = Some(tallies[Class::POSITIVE.index()]).filter(|_| !scores.are_of_many());

        let mean_loss = |loss: &dyn Fn(usize, Class) -> Option<f64>| {
            let losses = truth.classes.iter().enumerate().map(|(row, &own)| Some(truth.weight(row) * loss(row, own)?));
            share(losses.sum::<Option<f64>>()?, weigh(&|_| true))
        };
        let squared_error = |row: usize, own: Class| {
            let error =
                |&class: &Class| Some((sigmoid(scores.log_odds(row, class)?) - f64::from(class == own)).powi(2));
            classes.iter().map(error).sum()
        };
        Self {
            accuracy,
            auroc,
            auprc,
            balanced_accuracy: mean(tallies.iter().map(|tally| share(tally.right, tally.actual))),
            f1: mean(classes.iter().map(f1)),
            precision: positive.and_then(|tally| share(tally.right, tally.called)),
            recall: positive.and_then(|tally| share(tally.right, tally.actual)),
            logloss: mean_loss(&|row, own| Some(softplus(-scores.log_odds(row, own)?))),
            brier: mean_loss(&squared_error),
        }
    }
}

/// The area under the ROC curve, and the average precision.
pub fn areas(cuts: impl Iterator<Item = Cut>) -> [Option<f64>; 2] {
    let mut roc = 0.0;
    let mut precision = 0.0;
    let mut before = Cut::default();
    for cut in cuts {
        roc += (cut.false_positives - before.false_positives) * (cut.true_positives + before.true_positives) / 2.0;
        precision += (cut.true_positives - before.true_positives) * cut.precision();
        before = cut;
    }
    let Cut { true_positives: positives, false_positives: negatives, .. } = before;
    [
        (positives * negatives > 0.0).then(|| roc / (positives * negatives)),
        (positives > 0.0).then(|| precision / positives),
    ]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn of_two(scores: &[f64], classes: &[Class]) -> Metrics {
        Metrics::new(&Scores::of_two(scores.into()), Truth { classes, weights: None })
    }

    #[test]
    fn tied_scores_count_as_one_threshold() {
        let metrics = of_two(&[1.0, 1.0, 0.0, -0.0, -1.0], &[true, false, true, false, false].map(Class::of_side));
        assert_eq!((metrics.accuracy, metrics.auroc, metrics.auprc), (0.6, Some(4.0 / 6.0), Some(0.5)));
    }

    proptest! {
        #![proptest_config(crate::testing::cases(100))]
        #[test]
        fn auroc_is_the_share_of_pairs_in_order(rows in prop::collection::vec((-3i8..3, any::<bool>()), 1..30)) {
            let (scores, positive): (Vec<f64>, Vec<Class>) = rows.iter().map(|row| (f64::from(row.0), Class::of_side(row.1))).unzip();
            let pairs = rows.iter().filter(|a| a.1).flat_map(|a| rows.iter().filter(|b| !b.1).map(move |b| f64::from(a.0.cmp(&b.0) as i8)));
            let (sum, count) = pairs.fold((0.0, 0.0), |(sum, count), order| (sum + (order + 1.0) / 2.0, count + 1.0));
            prop_assert_eq!(of_two(&scores, &positive).auroc, (count > 0.0).then(|| sum / count));
        }
    }
}
