//! The losses against y·f with the rows on them, and the sigmoid against z.

use super::{PictureKind, scatter};
use crate::numeric::scalar::{sigmoid, softplus};
use crate::plot::{Axis, Colour, Figure, Mark, Point, Sheet, Stroke};
use crate::run::StepView;
use crate::text::{self, figure};

/// The least that the axes show on either side of 0.
const LEAST_REACH: f64 = 2.5;

/// Beyond this the logistic loss and the sigmoid are flat, and to show more would squeeze their bends.
const FLAT: f64 = 6.0;

fn logistic(margin: f64) -> f64 {
    softplus(-margin)
}

fn hinge(margin: f64) -> f64 {
    (1.0 - margin).max(0.0)
}

pub fn sheet(step_view: &StepView, scores: &[f64]) -> Sheet {
    let train = &step_view.prepared.problem.train;
    let is_svm = step_view.duals().is_some();
    let own_loss = if is_svm { hinge } else { logistic };
    let margins = train.class.iter().zip(scores).map(|(class, score)| class.sign() * score);
    let places: Vec<Point> = margins.map(|margin| [margin, own_loss(margin)]).collect();
    let total: f64 = places.iter().map(|place| place[1]).sum();
    let wrong = train.class.iter().zip(scores).filter(|&(class, &score)| class.is_positive() != (score >= 0.0)).count();

    let mut figures = vec![losses(step_view, &places)];
    let mut legend = vec![
        ("─", Colour::First, "logistic".into()),
        ("─", Colour::Second, "hinge".into()),
        ("┈", Colour::Black, "0-1".into()),
    ];
    let flat = format!("The 0-1 loss counts mistakes, now {}, but has no slope to follow.", text::grouped(wrong));
    let mut caption = if is_svm {
        let costless = text::counted(places.iter().filter(|place| place[1] == 0.0).count(), "row");
        let sum = format!("The rows' hinge losses are the slacks ξ, and add up to {}.", figure(total));
        vec![format!("{sum} From y·f = 1 on a row costs nothing, as {costless} do."), flat]
    } else {
        figures.push(sigmoid_of(step_view, scores));
        legend.push(("─", Colour::Third, "σ".into()));
        let sum =
            format!("The rows' logistic losses, −log p of their own class, add up to the NLL, {}.", figure(total));
        vec![format!("{sum} None is ever 0, so every row pulls on w."), flat]
    };
    caption.extend(scatter::outside(&figures[0], &places));
    legend.extend(scatter::class_legend(step_view));
    Sheet { title: PictureKind::Loss.title().into(), figures, legend, caption, ..Sheet::default() }
}

fn losses(step_view: &StepView, places: &[Point]) -> Figure {
    let bulk = Axis::around_bulk(places.iter().map(|place| place[0])).holding([-LEAST_REACH, LEAST_REACH]);
    let across = Axis::linear((bulk.low, bulk.high.min(FLAT.max(-bulk.low)))).padded(0.03);
    let Axis { low, high, .. } = across;
    let mut figure = Figure::new(["y·f, with y = ±1", "loss"], [across, Axis::linear((0.0, hinge(low))).padded(0.03)]);
    let steps = vec![[low, 1.0], [0.0, 1.0], [0.0, 0.0], [high, 0.0]];
    figure.marks.push(Mark::Line(steps, Colour::Black, Stroke::Dashed));
    figure.marks.push(Mark::Line(vec![[low, hinge(low)], [1.0, 0.0], [high, 0.0]], Colour::Second, Stroke::Solid));
    figure.graph([low, high], logistic, Colour::First, Stroke::Solid);
    figure.marks.push(scatter::rows(step_view, places.into()));
    figure
}

fn sigmoid_of(step_view: &StepView, z: &[f64]) -> Figure {
    let across = Axis::linear((-FLAT, FLAT)).padded(0.03);
    let mut figure = Figure::new(["z", "p = σ(z)"], [across, Axis::linear((0.0, 1.0)).padded(0.03)]);
    figure.rule(0.0, Colour::Grey, Stroke::Dashed);
    figure.graph([across.low, across.high], sigmoid, Colour::Third, Stroke::Solid);
    figure.marks.push(scatter::rows(step_view, z.iter().map(|&z| [z, sigmoid(z)]).collect()));
    figure
}
