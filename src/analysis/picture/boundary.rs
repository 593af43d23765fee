//! The rows on a plane through their own columns, with the level lines of f(x).

use super::{AxisNames, PictureKind, scatter, telling};
use crate::analysis::MOST_CHOICES;
use crate::data::Problem;
use crate::plot::{Axes, Colour, Figure, Plane, Sheet, Stroke};
use crate::run::{Figures, StepView};
use crate::text;

/// Operations spent on the shading. A rough one, of a large run in motion, takes little from the solver.
const FINE: f64 = 3e8;
const ROUGH: f64 = 4e7;

pub fn column_names(problem: &Problem) -> Vec<String> {
    problem.preparation.feature_names().iter().take(MOST_CHOICES).map(String::from).collect()
}

pub fn plane(problem: &Problem, kind: PictureKind, names: &AxisNames) -> Option<Plane> {
    let matrix = problem.train.x.matrix().filter(|matrix| matrix.width() >= 2)?;
    if kind == PictureKind::Components {
        return Some(Plane::new(problem, matrix, Axes::Components));
    }
    let known = problem.preparation.feature_names();
    let given = names.each_ref().map(|name| known.iter().position(|known| Some(known) == name.as_deref()));
    let inputs = problem.preparation.inputs().iter().enumerate();
    let columns: Vec<usize> = inputs.flat_map(|(column, input)| vec![column; input.width()]).collect();
    let column = |feature: usize| columns.get(feature).copied().unwrap_or(feature);
    let [across, up] = telling::pair_of_features(matrix, &problem.train.class, given, column)?;
    Some(Plane::new(problem, matrix, Axes::Columns(across, up)))
}

pub fn sheet(step_view: &StepView, figures: Option<&Figures>, plane: &Plane) -> Sheet {
    let rough = figures.is_none().then(|| step_view.rough_model()).flatten();
    let fine = figures.map(|figures| (&figures.model, FINE));
    let model = fine.or(rough.as_ref().map(|model| (model, ROUGH))).filter(|_| step_view.step > 0);
    let scores = figures.map(|figures| &figures.train.scores);
    let mut figure = Figure::new([&plane.names[0], &plane.names[1]], plane.ranges);
    let newest = step_view.last.filter(|_| step_view.status.is_none()).and_then(|step| step.class_pair());
    let misplaced = model.and_then(|(model, operations)| {
        if step_view.has_many_classes() {
            let regions = plane.regions(model, operations)?;
            scatter::add_regions(&mut figure, step_view, &regions);
            if let Some(field) = newest.and_then(|pair| plane.field(&model.of_pair(pair), operations)) {
                figure.contour(&field, 0.0, Colour::First, Stroke::Solid);
            }
            return Some(scores.map(|scores| scatter::misplaced_among(&figure, &plane.points, &regions, scores)));
        }
        let field = plane.field(model, operations)?;
        scatter::add_boundary(&mut figure, step_view, &field);
        if let Some(threshold) = model.about.threshold {
            figure.contour(&field, threshold, Colour::Second, Stroke::Solid);
        }
        Some(scores.map(|scores| scatter::misplaced(&figure, &plane.points, &field, scores.of_positive())))
    });
    let mut caption: Vec<String> =
        misplaced.filter(|_| plane.is_slice()).into_iter().flat_map(about_the_slice).collect();
    figure.marks.push(scatter::rows(step_view, plane.points.clone()));
    caption.extend(scatter::outside(&figure, &plane.points));

    let mut legend = scatter::class_legend(step_view);
    legend.push((
        "─",
        Colour::Black,
        if step_view.has_many_classes() {
            "where one class beats all the others"
        } else if step_view.is_svm() {
            "f = 0"
        } else {
            "p = ½"
        }
        .into(),
    ));
    let threshold = model.and_then(|(model, _)| model.about.threshold);
    legend.extend(threshold.map(|_| ("─", Colour::Second, "threshold".into())));
    let classes = &step_view.prepared.problem.classes;
    legend.extend(newest.map(|pair| ("─", Colour::First, classes.pair_name(pair))));
    legend.extend(step_view.duals().map(|_| ("┈", Colour::Grey, "f = ±1".into())));
    let title = if plane.is_slice() { "Boundary (a slice)" } else { "Boundary" };
    Sheet { legend, caption, ..Sheet::of(title, figure) }
}

fn about_the_slice(misplaced: Option<usize>) -> [String; 2] {
    let count = match misplaced {
        None => "Rows may look misplaced in this slice.".into(),
        Some(0) => "No row looks misplaced in this slice.".into(),
        Some(1) => "1 row looks misplaced in this slice.".into(),
        Some(count) => format!("{} rows look misplaced in this slice.", text::grouped(count)),
    };
    [count, "The model goes by all of a row's features, and the line by these two alone.".into()]
}
