//! Named values, each with an interval around it: a forest plot.

use super::{Axis, Colour, Figure, Mark, Stroke};
use crate::numeric;

#[derive(Debug, Clone, PartialEq)]
pub struct Interval {
    pub name: String,
    pub value: f64,
    pub ends: Option<[f64; 2]>,
    pub colour: Colour,
    /// Whether the axis must hold it. One that has run away would flatten all the others.
    pub sets_scale: bool,
}

/// Holds 0 and the values, and of the intervals as much as leaves the values room.
pub fn axis_of(intervals: &[Interval]) -> Axis {
    let scaling = || intervals.iter().filter(|interval| interval.sets_scale);
    let reach = 3.0 * scaling().fold(0.0, |most: f64, interval| most.max(interval.value.abs()));
    let ends = scaling().flat_map(|interval| interval.ends.into_iter().flatten());
    let ends = ends.map(|end| if reach > 0.0 && intervals.len() > 3 { end.clamp(-reach, reach) } else { end });
    let values = scaling().map(|interval| interval.value).chain(ends).chain([0.0]);
    Axis::linear(numeric::extent(values).unwrap_or_default()).padded(0.03)
}

impl Figure {
    /// The first is at the top.
    pub fn of_intervals(unit: &str, intervals: &[Interval]) -> Self {
        let across = axis_of(intervals);
        let mut figure = Self::new([unit, ""], [across, Axis::linear((0.4 - intervals.len() as f64, 0.6))]);
        figure.rule(0.0, Colour::Grey, Stroke::Dashed);
        let mut ticks = Vec::new();
        for (place, interval) in (0..).zip(intervals) {
            let y = -f64::from(place);
            let shown = |x: f64| [x.clamp(across.low, across.high), y];
            figure
                .marks
                .extend(interval.ends.map(|ends| Mark::Line(ends.map(shown).into(), interval.colour, Stroke::Solid)));
            figure.marks.push(Mark::Sign(shown(interval.value), interval.sign(&across), interval.colour));
            ticks.push((y, interval.name.clone()));
        }
        figure.ticks[1] = Some(ticks);
        figure
    }
}

impl Interval {
    /// It is hollow where the interval holds 0, and an arrow beyond the axis.
    pub fn sign(&self, axis: &Axis) -> &'static str {
        match self.ends {
            _ if self.value < axis.low => "◂",
            _ if self.value > axis.high => "▸",
            Some([low, high]) if low <= 0.0 && high >= 0.0 => "○",
            _ if self.value == 0.0 => "○",
            _ => "●",
        }
    }
}
