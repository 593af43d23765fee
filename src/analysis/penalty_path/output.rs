//! A path in words, as a table and as a plot.

use super::{PathPoint, PenaltyPath};
use crate::model::Metric;
use crate::plot::{Axis, Colour, Figure, Mark, Sheet, Stroke};
use crate::run::validation::Cell;
use crate::solver::Status;
use crate::{numeric, text};

/// Those that are drawn in colour. Each ends in its number, so that it is known without its colour too.
const NAMED: [(&str, Colour); 6] = [
    ("1", Colour::First),
    ("2", Colour::Second),
    ("3", Colour::Positive),
    ("4", Colour::Negative),
    ("5", Colour::Third),
    ("6", Colour::Class(4)),
];
const MOST_DRAWN: usize = 40;

impl PenaltyPath {
    fn noun(&self) -> &'static str {
        if self.penalty.counts_rows() { "support vector" } else { "weight" }
    }

    /// One point in words, which name up to `most_names` of what came and went.
    pub(crate) fn about(&self, place: usize, most_names: usize) -> Option<String> {
        let point = self.points.get(place)?;
        let mut words = text::counted(point.size, self.noun());
        words += &if self.penalty.counts_rows() {
            format!(", {} at C", text::grouped(point.bounded))
        } else {
            " not 0".into()
        };
        words.extend((point.status != Status::Converged).then(|| format!(" ({})", point.status.name())));
        let is_strongest = place == if self.penalty.strengthens_upwards() { self.points.len() - 1 } else { 0 };
        for (verb, names) in [("in", &point.came), ("out", &point.went)].into_iter().filter(|_| !is_strongest) {
            let told = if most_names == 0 {
                format!("{} {verb}", text::grouped(names.len()))
            } else {
                format!("{verb}: {}", text::some_of(names, most_names))
            };
            words.extend((!names.is_empty()).then(|| format!("; {told}")));
        }
        Some(words)
    }

    /// With the heading as the first line. `cells` add a metric, if there is one for each point.
    pub(crate) fn table(&self, cells: &[Cell], metric: Metric) -> Vec<Vec<String>> {
        let counts: &[&str] = if self.penalty.counts_rows() { &["support_vectors", "bounded"] } else { &["nonzero"] };
        let of_cells: &[&str] = if cells.is_empty() { &[] } else { &[metric.name(), "sd"] };
        let heading = [&[self.penalty.name(), "status"], of_cells, counts, &["came", "went"]]
            .concat()
            .into_iter()
            .map(String::from);
        let line = |(place, point): (usize, &PathPoint)| {
            let figures = cells.get(place).into_iter().flat_map(|cell| [cell.figure(metric), cell.sd(metric)]);
            let counts =
                [point.size, point.bounded].into_iter().take(counts.len()).chain([point.came.len(), point.went.len()]);
            [text::exact(point.value), point.status.name().into()]
                .into_iter()
                .chain(figures.map(|figure| figure.map(text::exact).unwrap_or_default()))
                .chain(counts.map(|count| count.to_string()))
                .chain(point.weights.iter().map(|&weight| text::exact(weight)))
                .collect()
        };
        let heading = heading.chain(self.features.iter().map(|name| format!("weight:{name}"))).collect();
        [heading].into_iter().chain(self.points.iter().enumerate().map(line)).collect()
    }

    /// The points lie evenly across, as the cells of a grid do.
    pub(crate) fn sheet(&self) -> Sheet {
        let course = |of: &dyn Fn(&PathPoint) -> f64| {
            (0..).zip(&self.points).map(|(place, point)| [f64::from(place), of(point)]).collect::<Vec<_>>()
        };
        let (title, up, courses): (_, _, Vec<_>) = if self.penalty.counts_rows() {
            let all = ("all".to_owned(), course(&|point| point.size as f64));
            let bounded = ("at C".to_owned(), course(&|point| point.bounded as f64));
            let free = ("free".to_owned(), course(&|point| (point.size - point.bounded) as f64));
            ("Support vectors", "rows", vec![all, bounded, free])
        } else {
            let of_feature = |(place, name): (usize, &String)| (name.clone(), course(&|point| point.weights[place]));
            (
                "Weights",
                "weight, in the scaled units",
                self.features.iter().take(MOST_DRAWN).enumerate().map(of_feature).collect(),
            )
        };
        let heights = courses.iter().flat_map(|course| &course.1).map(|point| point[1]).chain([0.0]);
        let axes = [
            Axis::linear((-0.5, self.points.len() as f64 - 0.5)),
            Axis::linear(numeric::extent(heights).unwrap_or_default()).padded(0.05),
        ];
        let mut figure = Figure::new([self.penalty.name(), up], axes);
        figure.ticks[0] =
            Some((0..).zip(&self.points).map(|(place, point)| (f64::from(place), text::short(point.value))).collect());

        for (number, (_, points)) in courses.iter().enumerate().rev() {
            figure.marks.push(Mark::Line(
                points.clone(),
                NAMED.get(number).map_or(Colour::Grey, |looks| looks.1),
                Stroke::Solid,
            ));
        }
        let mut legend = Vec::new();
        for ((name, points), (sign, colour)) in courses.into_iter().zip(NAMED) {
            figure.marks.push(Mark::Sign(points[0], sign, colour));
            legend.push((sign, colour, name));
        }
        Sheet { legend, ..Sheet::of(format!("{title} along {}", self.penalty.name()), figure) }
    }
}
