//! The curves of one class against the rest: ROC, precision-recall and reliability.

use super::{Confusion, Judged};
use crate::data::{Class, Part};
use crate::model::Scores;
use crate::model::metrics::{Cut, areas, cuts};
use crate::numeric::scalar::sigmoid;
use crate::plot::{Axis, Colour, Figure, Mark, Point, Sheet, Stroke};

/// Points kept of a curve; more than any pane or picture can show.
const POINTS: usize = 600;
/// A reliability plot has up to so many groups, of about so many rows at the least.
const MOST_GROUPS: usize = 10;
const LEAST_IN_A_GROUP: usize = 25;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Tradeoff {
    Roc,
    PrecisionRecall,
    Reliability,
}

/// One class against the rest, over every threshold.
pub struct Tradeoffs {
    roc: Vec<Point>,
    precision_recall: Vec<Point>,
    /// For groups of rows with like probabilities: their mean, and the share that are of the class.
    reliability: Vec<Point>,
    pub auroc: Option<f64>,
    pub auprc: Option<f64>,
}

impl Tradeoffs {
    pub fn new(scores: &Scores, part: &Part, class: Class) -> Self {
        let all: Vec<Cut> = cuts(scores, part.truth(), class).collect();
        let last = all.last().copied().unwrap_or_default();
        let recall = |cut: &Cut| cut.true_positives / last.true_positives.max(f64::MIN_POSITIVE);
        let false_positive_rate = |cut: &Cut| cut.false_positives / last.false_positives.max(f64::MIN_POSITIVE);
        let kept = || all.iter().step_by(all.len().div_ceil(POINTS).max(1)).chain(all.last());
        let roc = [[0.0; 2]].into_iter().chain(kept().map(|cut| [false_positive_rate(cut), recall(cut)]));
        let at_no_recall = all.first().map(|cut| [0.0, cut.precision()]);
        let precision_recall = at_no_recall.into_iter().chain(kept().map(|cut| [recall(cut), cut.precision()]));
        let [auroc, auprc] = areas(all.iter().copied());
        let groups = (scores.len() / LEAST_IN_A_GROUP).clamp(2, MOST_GROUPS);
        let reliability =
            scores.decision.platt.map(|platt| reliability(&all, groups, |score| sigmoid(platt.log_odds(score))));
        Self {
            roc: roc.collect(),
            precision_recall: precision_recall.collect(),
            reliability: reliability.unwrap_or_default(),
            auroc,
            auprc,
        }
    }
}

/// The groups are of equal weight, as far as ties allow, so that each point is as sure as the next.
fn reliability(cuts: &[Cut], groups: usize, probability: impl Fn(f64) -> f64) -> Vec<Point> {
    let weight = |cut: &Cut| cut.true_positives + cut.false_positives;
    let total = cuts.last().map_or(0.0, weight);
    // For each group: its weight, its sum of probabilities, and its positives.
    let mut sums = vec![[0.0; 3]; groups];
    let mut before = Cut::default();
    for cut in cuts {
        let own = weight(cut) - weight(&before);
        let group = (groups as f64 * (weight(&before) + own / 2.0) / total) as usize;
        let sum = &mut sums[group.min(groups - 1)];
        sum[0] += own;
        sum[1] += own * probability(cut.score);
        sum[2] += cut.true_positives - before.true_positives;
        before = *cut;
    }
    sums.iter()
        .rev()
        .filter(|sum| sum[0] > 0.0)
        .map(|[weight, p, positives]| [p / weight, positives / weight])
        .collect()
}

impl Tradeoff {
    /// The title, and what goes across and up.
    pub fn names(self) -> [&'static str; 3] {
        match self {
            Self::Roc => ["ROC", "false positive rate", "recall"],
            Self::PrecisionRecall => ["Precision-recall", "recall", "precision"],
            Self::Reliability => ["Reliability", "probability", "true share"],
        }
    }

    /// The name of the one number that sums it up.
    pub fn summary(self) -> &'static str {
        if self == Self::Reliability { "Brier" } else { "area" }
    }

    /// A set's curve, and that number.
    pub fn curve(self, set: &Judged, class: Class) -> (&[Point], Option<f64>) {
        let Tradeoffs { roc, precision_recall, reliability, auroc, auprc } = set.tradeoffs(class);
        match self {
            Self::Roc => (roc, *auroc),
            Self::PrecisionRecall => (precision_recall, *auprc),
            Self::Reliability => (reliability, set.metrics.brier),
        }
    }

    /// The points that are marked: the threshold's, or each group's.
    pub fn marked(self, set: &Judged, class: Class, threshold: f64) -> Vec<Point> {
        let confusion: Confusion = set.confusion(class, threshold);
        match self {
            Self::Roc => vec![[confusion.false_positive_rate(), confusion.recall()]],
            Self::PrecisionRecall => vec![[confusion.recall(), confusion.precision()]],
            Self::Reliability => self.curve(set, class).0.into(),
        }
    }

    /// The heights at either end of the line to compare with: that of guessing, or of true probabilities.
    pub fn baseline(self, train: &Part, class: Class) -> [f64; 2] {
        match self {
            Self::Roc | Self::Reliability => [0.0, 1.0],
            Self::PrecisionRecall => [train.class_totals()[class.index()] / train.total_weight(); 2],
        }
    }

    /// The training rows' set comes first, and any other after it.
    pub fn sheet(self, sets: &[&Judged], class: Class, threshold: f64) -> Sheet {
        let [title, across, up] = self.names();
        let mut figure = Figure::new([across, up], [Axis::linear((0.0, 1.0)).padded(0.01); 2]);
        let baseline = sets.first().map(|set| self.baseline(set.part(), class));
        figure.marks.extend(
            baseline.map(|[left, right]| Mark::Line(vec![[0.0, left], [1.0, right]], Colour::Grey, Stroke::Dashed)),
        );
        let mut legend = Vec::new();
        for (set, (sign, colour)) in sets.iter().zip([("○", Colour::First), ("●", Colour::Second)]) {
            let (points, summary) = self.curve(set, class);
            figure.marks.push(Mark::Line(points.into(), colour, Stroke::Solid));
            let marked = self.marked(set, class, threshold).into_iter().filter(|point| !point[1].is_nan());
            figure.marks.extend(marked.map(|point| Mark::Sign(point, sign, colour)));
            legend.extend(
                summary.map(|summary| (sign, colour, format!("{}: {} {summary:.4}", set.name(), self.summary()))),
            );
        }
        Sheet { legend, ..Sheet::of(title, figure) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reliability_sets_each_group_s_share_against_its_mean() {
        let cut = |score, true_positives, false_positives| Cut { score, true_positives, false_positives };
        let cuts = [cut(0.9, 2.0, 0.0), cut(0.7, 3.0, 1.0), cut(0.2, 4.0, 4.0)];
        assert_eq!(reliability(&cuts, 2, |score| score), [[0.2, 0.25], [0.8, 0.75]]);
    }
}
