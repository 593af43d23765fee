//! Each class's histogram of f(x).

use super::{PictureKind, scatter};
use crate::data::{Class, Problem};
use crate::numeric;
use crate::plot::{Axis, Colour, Figure, Mark, Sheet, Stroke, histogram};
use crate::run::StepView;
use crate::text::exact;

/// Finer than any pane, which adds neighbouring bins together.
const FINE_BINS: usize = 2048;
const EXPORTED_BINS: usize = 64;

pub struct Histogram {
    pub axis: Axis,
    /// In the negative class and the positive one.
    pub counts: [Vec<usize>; 2],
    /// Each row's place on the axis.
    pub values: Vec<f64>,
    /// The data's only column, which stands in for the scores while they are all 0.
    pub column: Option<String>,
}

impl Histogram {
    pub fn new(step_view: &StepView, scores: &[f64]) -> Self {
        let Problem { train, preparation, .. } = &*step_view.prepared.problem;
        let only_column = train.x.matrix().filter(|matrix| matrix.width() == 1 && step_view.step == 0);
        let (values, column, in_sight): (Vec<f64>, _, &[f64]) = match only_column {
            Some(matrix) => {
                let (centre, divisor) = preparation.units()[0];
                let values = (0..train.len()).map(|row| matrix.row(row).get(0) * divisor + centre);
                (values.collect(), Some(preparation.feature_names().get(0).into()), &[])
            }
            None => (scores.into(), None, &[-1.2, 1.2]),
        };
        let axis =
            Axis::linear(numeric::extent(values.iter().chain(in_sight).copied()).unwrap_or_default()).padded(0.03);
        let of_class = |class| train.indices_of(class).map(|index| values[index]);
        let counts = Class::BOTH.map(|class| histogram(of_class(class), &axis, FINE_BINS));
        Self { axis, counts, values, column }
    }

    /// Each exported bin's ends, and each class's count in it.
    fn coarse(&self) -> impl Iterator<Item = ([f64; 2], [usize; 2])> {
        const MERGED: usize = FINE_BINS / EXPORTED_BINS;
        (0..EXPORTED_BINS).map(|bin| {
            let ends = [bin, bin + 1].map(|edge| self.axis.value(edge as f64 / EXPORTED_BINS as f64));
            (ends, self.counts.each_ref().map(|fine| fine[bin * MERGED..][..MERGED].iter().sum()))
        })
    }

    pub fn sheet(&self, step_view: &StepView) -> Sheet {
        let tallest = self.coarse().flat_map(|bin| bin.1).max().unwrap_or(1);
        let mut figure = Figure::new(
            [self.column.as_deref().unwrap_or("f(x)"), "training rows"],
            [self.axis, Axis::linear((0.0, 1.05 * tallest as f64))],
        );
        for ([from, to], counts) in self.coarse() {
            let bar = |class: Class| {
                Mark::Box([[from, 0.0], [to, counts[class.index()] as f64]], Colour::of_class(class), 0.6)
            };
            figure.marks.extend(Class::BOTH.map(bar));
        }
        let legend = scatter::class_legend(step_view);
        if let Some(column) = &self.column {
            return Sheet { legend, ..Sheet::of(format!("{column} by class"), figure) };
        }
        figure.rule(0.0, Colour::Black, Stroke::Solid);
        if step_view.duals().is_some() {
            [-1.0, 1.0].into_iter().for_each(|margin| figure.rule(margin, Colour::Grey, Stroke::Dashed));
        }
        Sheet { legend, ..Sheet::of(PictureKind::Histogram.title(), figure) }
    }

    pub fn table(&self) -> Vec<Vec<String>> {
        let heading = ["from", "to", "negatives", "positives"].map(String::from).into();
        let line = |(ends, counts): ([f64; 2], [usize; 2])| [ends.map(exact), counts.map(|n| n.to_string())].concat();
        [heading].into_iter().chain(self.coarse().map(line)).collect()
    }
}
