//! What the pictures of rows have in common.

use std::sync::Arc;

use crate::data::Class;
use crate::model::Scores;
use crate::plot::{Colour, Field, Figure, Legend, Mark, Point, Rows, Stroke, region_at};
use crate::run::StepView;
use crate::text;

/// The scores at which a side's colour is full.
const SURE_OF_SVM: f64 = 1.5;
const SURE_OF_LOGISTIC: f64 = 3.0;

pub fn rows(step_view: &StepView, places: Arc<[Point]>) -> Mark {
    let classes = step_view.prepared.problem.train.class.iter().enumerate();
    let all = &step_view.prepared.problem.classes;
    Mark::Rows(Rows {
        places,
        glyphs: all.are_many().then(|| all.glyphs().into()),
        kinds: classes.map(|(index, &class)| (class, step_view.kind(index))).collect(),
    })
}

pub fn class_legend(step_view: &StepView) -> Vec<Legend> {
    let classes = &step_view.prepared.problem.classes;
    let name = |class| classes.name(class).to_owned();
    if classes.are_many() {
        return classes
            .iter()
            .zip(classes.glyphs())
            .map(|(class, glyph)| (glyph, Colour::of_class(class), name(class)))
            .collect();
    }
    vec![("●", Colour::Positive, name(Class::POSITIVE)), ("○", Colour::Negative, name(Class::NEGATIVE))]
}

/// Adds the two sides of f(x) = 0, that line, and an SVM's margins.
pub fn add_boundary(figure: &mut Figure, step_view: &StepView, scores: &Field) {
    let is_svm = step_view.duals().is_some();
    let sure = if is_svm { SURE_OF_SVM } else { SURE_OF_LOGISTIC };
    figure.marks.push(Mark::Sides(Arc::new(scores.map(|score| score / sure))));
    if is_svm {
        figure.contour(scores, -1.0, Colour::Negative, Stroke::Dashed);
        figure.contour(scores, 1.0, Colour::Positive, Stroke::Dashed);
    }
    figure.contour(scores, 0.0, Colour::Black, Stroke::Solid);
}

/// Adds the ground and the outline of each region in which one of many classes beats all the others.
pub fn add_regions(figure: &mut Figure, step_view: &StepView, regions: &[(Class, Field)]) {
    let sure = if step_view.is_svm() { SURE_OF_SVM } else { SURE_OF_LOGISTIC };
    figure
        .marks
        .push(Mark::Regions(regions.iter().map(|(class, leads)| (*class, leads.map(|lead| lead / sure))).collect()));
    regions.iter().for_each(|(_, leads)| figure.contour(leads, 0.0, Colour::Black, Stroke::Solid));
}

/// How many rows are drawn in the region of another class than their own scores give them.
pub fn misplaced_among(figure: &Figure, places: &[Point], regions: &[(Class, Field)], scores: &Scores) -> usize {
    let is_misplaced = |&row: &usize| {
        figure.holds(places[row])
            && region_at(regions, figure.shares(places[row])).is_some_and(|(class, _)| class != scores.predicted(row))
    };
    (0..places.len()).filter(is_misplaced).count()
}

/// How many rows are drawn on the other side of the line than their own score puts them.
pub fn misplaced(figure: &Figure, places: &[Point], drawn: &Field, scores: &[f64]) -> usize {
    let is_misplaced = |&(&place, &score): &(&Point, &f64)| {
        figure.holds(place) && Class::of_score(drawn.at(figure.shares(place))) != Class::of_score(score)
    };
    places.iter().zip(scores).filter(is_misplaced).count()
}

/// A sentence on the rows that the axes leave out, if there are any.
pub fn outside(figure: &Figure, places: &[Point]) -> Option<String> {
    let count = places.iter().filter(|place| !place[0].is_nan() && !figure.holds(**place)).count();
    (count > 0).then(|| format!("Beyond the axes: {}.", text::counted(count, "row")))
}
