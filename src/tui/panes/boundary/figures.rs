//! The boundary's pictures as figures for SVG.

use crate::analysis::Picture;
use crate::data::Class;
use crate::plot::svg::{Colour, Figure, Mark};
use crate::plot::{Axis, Field, Plane};
use crate::solver::svm::AlphaStatus;

/// The tiles of the shading, across and up.
const TILES: [usize; 2] = [90, 60];
const MOST_POINTS: usize = 20_000;
const BINS: usize = 64;

pub fn title(plane: &Plane) -> &'static str {
    if plane.is_slice() { "Boundary (a slice)" } else { "Boundary" }
}

fn class_legend(picture: &Picture) -> Vec<(Colour, String)> {
    let classes = &picture.step_view.prepared.problem.classes;
    [Class::POSITIVE, Class::NEGATIVE].map(|class| (Colour::of_class(class), classes.name(class).into())).into()
}

/// The boundary's level, and for an SVM the margins' in the colours given.
fn levels(picture: &Picture, [above, below]: [Colour; 2]) -> Vec<(f64, Colour)> {
    let margins = picture.step_view.duals().into_iter().flat_map(|_| [(1.0, above), (-1.0, below)]);
    [(0.0, Colour::Black)].into_iter().chain(margins).collect()
}

fn shading(plane: &Plane, field: &Field) -> Vec<Mark> {
    let [across, up] = TILES.map(|count| (count - 1) as f64);
    let tile = |[x, y]: [f64; 2]| {
        let corners = [-0.5, 0.5].map(|by| plane.point([x + by / across, y + by / up]));
        let score = field.at([x, y]);
        Mark::Box(corners, Colour::of_class(Class::of_score(score)), 0.2 * score.abs().tanh())
    };
    Field::points(TILES[0], TILES[1]).map(tile).collect()
}

pub fn plane(picture: &Picture, plane: &Plane) -> Figure {
    let step_view = &picture.step_view;
    let title = format!("{} at step {}", title(plane), step_view.step);
    let mut figure = Figure::new(title, [&plane.names[0], &plane.names[1]], plane.ranges);
    if let Some(field) = &picture.field {
        figure.marks = shading(plane, field);
        for (level, colour) in levels(picture, [Colour::Positive, Colour::Negative]) {
            let line = |ends: [[f64; 2]; 2]| Mark::Line(ends.map(|end| plane.point(end)).into(), colour);
            figure.marks.extend(field.segments(level).into_iter().map(line));
        }
    }
    for index in (0..plane.points.len()).step_by(plane.points.len().div_ceil(MOST_POINTS)) {
        let colour = Colour::of_class(step_view.prepared.problem.train.class[index]);
        figure.marks.push(Mark::Point(plane.points[index], colour, step_view.kind(index) != AlphaStatus::Zero));
    }
    figure.legend = class_legend(picture);
    figure.legend.extend(step_view.duals().map(|_| (Colour::Black, "f = 0; support vectors are ringed".into())));
    figure
}

pub fn histogram(picture: &Picture, axis: Axis, fine: &[Vec<usize>; 2]) -> Figure {
    let coarse = |fine: &Vec<usize>| -> Vec<f64> {
        fine.chunks(fine.len().div_ceil(BINS).max(1)).map(|bins| bins.iter().sum::<usize>() as f64).collect()
    };
    let counts = fine.each_ref().map(coarse);
    let top = 1.05 * counts.iter().flatten().copied().fold(1.0, f64::max);
    let edge = |bin: usize| axis.value(bin as f64 / BINS as f64);
    let mut figure = Figure::new("Scores by class", ["f(x)", "rows"], [axis, Axis::linear((0.0, top))]);
    for class in Class::BOTH {
        for (bin, &count) in counts[class.index()].iter().enumerate() {
            figure.marks.push(Mark::Box([[edge(bin), 0.0], [edge(bin + 1), count]], Colour::of_class(class), 0.6));
        }
    }
    for (level, colour) in levels(picture, [Colour::Grey; 2]) {
        figure.marks.push(Mark::Line(vec![[level, 0.0], [level, top]], colour));
    }
    Figure { legend: class_legend(picture), ..figure }
}
