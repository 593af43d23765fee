//! How well scores tell two classes apart. Tied scores are handled as in scikit-learn.

use serde::Serialize;

use crate::data::Class;
use crate::numeric::scalar::ordered;

/// A figure that needs a class of which there are no rows is `None`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Metrics {
    /// The share of rows whose class is predicted rightly.
    pub accuracy: f64,
    /// The area under the ROC curve.
    pub auroc: Option<f64>,
    /// Average precision.
    pub auprc: Option<f64>,
}

/// What calling every row from one score up positive would give.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Cut {
    pub score: f64,
    pub true_positives: usize,
    pub false_positives: usize,
}

/// A cut at each distinct score, highest first.
pub fn cuts(scores: &[f64], classes: &[Class]) -> impl Iterator<Item = Cut> + use<> {
    let mut ranked: Vec<(f64, Class)> = scores.iter().copied().zip(classes.iter().copied()).collect();
    ranked.sort_unstable_by_key(|row| !ordered(row.0));
    let mut ranked = ranked.into_iter().peekable();
    let mut cut = Cut::default();
    std::iter::from_fn(move || {
        let first = ranked.next()?;
        cut.score = first.0;
        for (_, class) in std::iter::successors(Some(first), |_| ranked.next_if(|row| row.0 == first.0)) {
            *if class.is_positive() { &mut cut.true_positives } else { &mut cut.false_positives } += 1;
        }
        Some(cut)
    })
}

impl Cut {
    pub fn precision(&self) -> f64 {
        self.true_positives as f64 / (self.true_positives + self.false_positives) as f64
    }
}

impl Metrics {
    pub(crate) fn new(scores: &[f64], classes: &[Class]) -> Self {
        let right = scores.iter().zip(classes).filter(|&(&score, &class)| Class::of_score(score) == class).count();
        let mut roc = 0.0;
        let mut precision = 0.0;
        let mut before = Cut::default();
        for cut in cuts(scores, classes) {
            roc += (cut.false_positives - before.false_positives) as f64
                * (cut.true_positives + before.true_positives) as f64
                / 2.0;
            precision += (cut.true_positives - before.true_positives) as f64 * cut.precision();
            before = cut;
        }
        let positives = before.true_positives as f64;
        let negatives = before.false_positives as f64;
        Self {
            accuracy: right as f64 / scores.len() as f64,
            auroc: (positives * negatives > 0.0).then(|| roc / (positives * negatives)),
            auprc: (positives > 0.0).then(|| precision / positives),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn tied_scores_count_as_one_threshold() {
        let metrics =
            Metrics::new(&[1.0, 1.0, 0.0, -0.0, -1.0], &[true, false, true, false, false].map(Class::of_side));
        assert_eq!((metrics.accuracy, metrics.auroc, metrics.auprc), (0.6, Some(4.0 / 6.0), Some(0.5)));
    }

    proptest! {
        #![proptest_config(crate::testing::cases(100))]
        #[test]
        fn auroc_is_the_share_of_pairs_in_order(rows in prop::collection::vec((-3i8..3, any::<bool>()), 1..30)) {
            let (scores, positive): (Vec<f64>, Vec<Class>) = rows.iter().map(|row| (f64::from(row.0), Class::of_side(row.1))).unzip();
            let pairs = rows.iter().filter(|a| a.1).flat_map(|a| rows.iter().filter(|b| !b.1).map(move |b| f64::from(a.0.cmp(&b.0) as i8)));
            let (sum, count) = pairs.fold((0.0, 0.0), |(sum, count), order| (sum + (order + 1.0) / 2.0, count + 1.0));
            prop_assert_eq!(Metrics::new(&scores, &positive).auroc, (count > 0.0).then(|| sum / count));
        }
    }
}
