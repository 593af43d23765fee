//! How logistic regression's largest weights came to be.

use super::WeightNames;
use crate::numeric;
use crate::plot::{Axis, Colour, Figure, Mark, Sheet, Stroke};
use crate::run::{StepView, Trail};
use crate::solver::logistic::Likelihood;

const COLOURS: [Colour; 5] = [Colour::First, Colour::Second, Colour::Positive, Colour::Negative, Colour::Third];

/// Each course ends in its number, so that it is known without its colour too.
const NUMBERS: [&str; 5] = ["1", "2", "3", "4", "5"];

pub struct Courses(pub Sheet);

impl Courses {
    pub const TITLE: &str = "Weights over the steps";

    pub fn new(step_view: &StepView, trail: &Trail) -> Option<Self> {
        let (objective, now) = match step_view.softmax() {
            Some(weights) => (weights.objective.column(), weights.plain_theta()),
            None => step_view.weights().map(|weights| (&*weights.objective, weights.plain_theta()))?,
        };
        let waypoints: Vec<_> = trail.within(step_view.prepared.feature_space(), now.len()).collect();
        // Chosen by the furthest step, so that going back keeps the same lines.
        let last = waypoints.last()?;
        let names = WeightNames::of(step_view, objective);
        let is_free = |&place: &usize| objective.has_bias() || objective.is_weight(place);
        let places = numeric::largest((0..now.len()).filter(is_free), COLOURS.len(), |&place| last.theta[place].abs());
        let values = waypoints.iter().flat_map(|point| places.iter().map(|&place| point.theta[place]));
        let up = Axis::linear(numeric::extent(values.chain([0.0]))?).padded(0.05);
        let steps = last.step.max(step_view.step).max(5);
        let mut figure = Figure::new(["step", "weight"], [Axis::steps(steps, steps > 50), up]);
        let mut legend = Vec::new();
        let mut ends = Vec::new();
        for ((&place, colour), number) in places.iter().zip(COLOURS).zip(NUMBERS) {
            let course = waypoints.iter().map(|point| [point.step as f64, point.theta[place]]);
            figure.marks.push(Mark::Line(course.collect(), colour, Stroke::Solid));
            ends.push(Mark::Sign([step_view.step as f64, now[place]], number, colour));
            legend.push((number, colour, names.name(place)));
        }
        figure.marks.extend(ends);
        Some(Self(Sheet { legend, ..Sheet::of(Self::TITLE, figure) }))
    }
}
