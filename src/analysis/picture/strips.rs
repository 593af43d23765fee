//! Among many classes, each one's rows on a strip of their own, by the score that they get for it.

use super::scatter;
use crate::data::Problem;
use crate::model::Scores;
use crate::numeric;
use crate::plot::{Axis, Colour, Figure, Point, Sheet, Stroke};
use crate::run::StepView;

/// The share of a strip's height that its rows are spread over.
const SPREAD: f64 = 0.6;

pub fn sheet(step_view: &StepView, scores: &Scores) -> Sheet {
    let Problem { train, classes, preparation, .. } = &*step_view.prepared.problem;
    let lead = |row: usize| scores.of(row, train.class[row]) - scores.of(row, scores.rival(row, train.class[row]));
    // The data's only column stands in for the scores while they are all 0.
    let only_column = train.x.matrix().filter(|matrix| matrix.width() == 1 && step_view.step == 0);
    let units = preparation.units();
    let across =
        |row: usize| only_column.map_or_else(|| lead(row), |matrix| matrix.row(row).get(0) * units[0].1 + units[0].0);
    // Steps of the golden ratio spread any rows evenly.
    let up = |row: usize| SPREAD * ((row as f64 * 0.618_034).fract() - 0.5) - train.class[row].index() as f64;
    let places: Vec<Point> = (0..train.len()).map(|row| [across(row), up(row)]).collect();

    let in_sight = only_column.is_none().then_some([-1.0, 1.0]).into_iter().flatten();
    let extent = numeric::extent(places.iter().map(|place| place[0]).chain(in_sight)).unwrap_or_default();
    let name = match (only_column, step_view.is_svm()) {
        (Some(_), _) => preparation.feature_names().get(0).to_owned(),
        (None, true) => "lead in votes".into(),
        (None, false) => "lead in log-odds".into(),
    };
    let axes = [Axis::linear(extent).padded(0.04), Axis::linear((0.5 - classes.len() as f64, 0.5))];
    let mut figure = Figure::new([&name, "class"], axes);
    let ticks = classes.iter().zip(classes.glyphs()).map(|(class, glyph)| (-(class.index() as f64), glyph.into()));
    figure.ticks[1] = Some(ticks.collect());
    let mut caption = Vec::new();
    if only_column.is_none() {
        figure.rule(0.0, Colour::Black, Stroke::Solid);
        caption.push("A row left of the line is called another class.".into());
    }
    figure.marks.push(scatter::rows(step_view, places.into()));
    Sheet { legend: scatter::class_legend(step_view), caption, ..Sheet::of("Rows by class", figure) }
}
