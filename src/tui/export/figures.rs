//! Each pane's plot as a figure for SVG.

use super::Later;
use crate::analysis::Picture;
use crate::numeric;
use crate::plot::svg::{Colour, Figure, Mark};
use crate::plot::{Axis, Field, Plane};
use crate::run::Series;
use crate::solver::Status;
use crate::solver::svm::AlphaStatus;
use crate::tui::jobs::Tuning;
use crate::tui::state::{App, Pane};
use crate::tui::view::curve_subject;

pub fn of(app: &App, pane: Pane) -> Option<Later<Figure>> {
    let explanation = || app.results.explanation.get();
    let figure = match pane {
        Pane::Boundary(side) => {
            let picture = app.results.pictures[side]
                .get()
                .filter(|picture| picture.plane.is_some() || picture.scores.is_some())?
                .clone();
            return Some(Box::new(move || {
                picture.plane.as_ref().map_or_else(|| histogram(&picture), |plane| boundary(&picture, plane))
            }));
        }
        Pane::Curve(side, curve) => {
            let shown = app.shown(side)?;
            let subject = curve_subject(app, app.shown(side)?, side, curve);
            let (across, up) = subject.axes(app, shown);
            let mut figure = Figure::new(subject.title, ["step", ""], [across, up]);
            let line = |curves: &crate::run::Curves, series: Series, colour| {
                Mark::Line(curves.points(series).map(|(step, span)| [step as f64, span[2]]).collect(), colour)
            };
            figure
                .marks
                .extend(app.overlays_of(shown).map(|overlay| line(&overlay.curves, subject.series, Colour::Grey)));
            figure.marks.extend(subject.second.map(|(series, _)| line(&shown.curves, series, Colour::Second)));
            figure.marks.push(line(&shown.curves, subject.series, Colour::First));
            figure.legend.push((Colour::First, shown.step_view.prepared.describe()));
            figure.legend.extend(subject.second.map(|(_, name)| (Colour::Second, name.into())));
            figure
        }
        Pane::Roc | Pane::PrecisionRecall => {
            let (title, names) = if pane == Pane::Roc {
                ("ROC", ["false positive rate", "recall"])
            } else {
                ("Precision-recall", ["recall", "precision"])
            };
            let mut figure = Figure::new(title, names, [Axis::linear((0.0, 1.0)).padded(0.01); 2]);
            for (set, colour) in app
                .judged()
                .into_iter()
                .zip([Colour::First, Colour::Second])
                .filter_map(|(set, colour)| Some((set?, colour)))
            {
                let (points, area) = if pane == Pane::Roc {
                    (&set.roc, set.metrics.auroc)
                } else {
                    (&set.precision_recall, set.metrics.auprc)
                };
                figure.marks.push(Mark::Line(points.clone(), colour));
                figure.legend.push((colour, format!("{}: area {:.4}", set.name(), area.unwrap_or(f64::NAN))));
            }
            figure
        }
        Pane::Bars => bars("Largest weights", explanation()?.weights.as_ref().ok()?),
        Pane::Sample => bars("Largest features of the row", &explanation()?.features),
        Pane::Positions => {
            let profile = explanation()?.profile.as_ref()?;
            let heights: Vec<f64> = (0..profile.effects.len()).map(|position| profile.importance(position)).collect();
            let axes = [
                Axis::linear((0.0, heights.len() as f64 + 1.0)),
                Axis::linear((0.0, 1.05 * numeric::extent(heights.iter().copied())?.1)),
            ];
            let marks = (1..).map(f64::from).zip(heights).map(|(position, height)| {
                Mark::Box([[position - 0.4, 0.0], [position + 0.4, height]], Colour::First, 1.0)
            });
            Figure {
                marks: marks.collect(),
                ..Figure::new("Importance by position", ["position", "spread of the letters' effects"], axes)
            }
        }
        Pane::Matrix => {
            let size = explanation()?.sampled.len();
            let values = &explanation()?.matrix;
            let heat = Axis::linear(numeric::extent(
                values.iter().enumerate().filter(|(place, _)| place % (size + 1) != 0).map(|value| *value.1),
            )?);
            let marks = values
                .iter()
                .enumerate()
                .map(|(place, &value)| cell([place % size, size - 1 - place / size], heat.share(value)));
            Figure {
                marks: marks.collect(),
                ticks: [Some(Vec::new()), Some(Vec::new())],
                ..heat_map("Kernel matrix, positives first", ["", ""], [size; 2])
            }
        }
        Pane::Grid => grid(&app.results.tuning)?,
        Pane::Dataset
        | Pane::Settings
        | Pane::Now
        | Pane::Step
        | Pane::Rows
        | Pane::Detail
        | Pane::Encoding(_)
        | Pane::Checks
        | Pane::Terms
        | Pane::Problem
        | Pane::Optimality
        | Pane::Reading
        | Pane::Columns
        | Pane::Cells
        | Pane::Confusion
        | Pane::Listed
        | Pane::Cell => return None,
    };
    Some(Box::new(|| figure))
}

fn class_legend(picture: &Picture) -> Vec<(Colour, String)> {
    [true, false]
        .map(|positive| (Colour::of_class(positive), picture.step_view.prepared.problem.classes.name(positive).into()))
        .into()
}

fn boundary(picture: &Picture, plane: &Plane) -> Figure {
    let step_view = &picture.step_view;
    let title = if plane.is_slice() { "Boundary (a slice)" } else { "Boundary" };
    let mut figure =
        Figure::new(format!("{title} at step {}", step_view.step), [&plane.names[0], &plane.names[1]], plane.ranges);
    if let Some(field) = &picture.field {
        let columns = 90;
        let rows = 60;
        let corner =
            |[x, y]: [f64; 2], by: f64| plane.point([x + by / f64::from(columns - 1), y + by / f64::from(rows - 1)]);
        let tint = |at: [f64; 2]| {
            Mark::Box(
                [corner(at, -0.5), corner(at, 0.5)],
                Colour::of_class(field.at(at) >= 0.0),
                0.2 * field.at(at).abs().tanh(),
            )
        };
        figure.marks.extend(Field::points(columns as usize, rows as usize).map(tint));
        let levels = [(0.0, Colour::Black), (1.0, Colour::Positive), (-1.0, Colour::Negative)];
        for (level, colour) in levels.into_iter().take(if step_view.duals().is_some() { 3 } else { 1 }) {
            figure.marks.extend(
                field
                    .segments(level)
                    .into_iter()
                    .map(|ends| Mark::Line(ends.map(|end| plane.point(end)).into(), colour)),
            );
        }
    }
    let point = |index: usize| {
        Mark::Point(
            plane.points[index],
            Colour::of_class(step_view.prepared.problem.train.positive[index]),
            step_view.kind(index) != AlphaStatus::Zero,
        )
    };
    figure.marks.extend((0..plane.points.len()).step_by(plane.points.len().div_ceil(20_000)).map(point));
    figure.legend = class_legend(picture);
    figure.legend.extend(step_view.duals().map(|_| (Colour::Black, "f = 0; support vectors are ringed".into())));
    figure
}

fn histogram(picture: &Picture) -> Figure {
    const BINS: usize = 64;
    let (axis, fine) = picture.scores.clone().unwrap_or((Axis::linear((0.0, 1.0)), Default::default()));
    let counts = fine.map(|fine| {
        fine.chunks(fine.len().div_ceil(BINS).max(1))
            .map(|chunk| chunk.iter().sum::<usize>() as f64)
            .collect::<Vec<_>>()
    });
    let tallest = 1.05 * counts.iter().flatten().copied().fold(1.0, f64::max);
    let mut figure = Figure::new("Scores by class", ["f(x)", "rows"], [axis, Axis::linear((0.0, tallest))]);
    for (positive, counts) in [false, true].into_iter().zip(counts) {
        let edge = |bin: usize| axis.value(bin as f64 / BINS as f64);
        figure.marks.extend(counts.into_iter().enumerate().map(|(bin, count)| {
            Mark::Box([[edge(bin), 0.0], [edge(bin + 1), count]], Colour::of_class(positive), 0.6)
        }));
    }
    let levels = [(0.0, Colour::Black), (1.0, Colour::Grey), (-1.0, Colour::Grey)]
        .into_iter()
        .take(if picture.step_view.duals().is_some() { 3 } else { 1 });
    figure.marks.extend(levels.map(|(level, colour)| Mark::Line(vec![[level, 0.0], [level, tallest]], colour)));
    Figure { legend: class_legend(picture), ..figure }
}

fn bars(title: &str, values: &[(String, f64)]) -> Figure {
    let values = &values[..values.len().min(24)];
    let across =
        Axis::linear(numeric::extent(values.iter().map(|value| value.1).chain([0.0])).unwrap_or_default()).padded(0.04);
    let mut figure = Figure::new(title, ["", ""], [across, Axis::linear((0.4 - values.len() as f64, 0.6))]);
    let placed = || (0..).map(|place| -f64::from(place)).zip(values);
    figure
        .marks
        .extend(placed().map(|(y, (_, value))| {
            Mark::Box([[0.0, y - 0.4], [*value, y + 0.4]], Colour::of_class(*value > 0.0), 1.0)
        }));
    figure.ticks[1] = Some(placed().map(|(y, (name, _))| (y, name.chars().take(15).collect())).collect());
    figure
}

fn heat_map(title: impl Into<String>, names: [&str; 2], size: [usize; 2]) -> Figure {
    Figure::new(title, names, size.map(|count| Axis::linear((-0.5, count as f64 - 0.5))))
}

fn cell(place: [usize; 2], heat: f64) -> Mark {
    Mark::Box([-0.5, 0.5].map(|by| place.map(|at| at as f64 + by)), Colour::First, heat.clamp(0.0, 1.0))
}

fn grid(tuning: &Tuning) -> Option<Figure> {
    let axes = tuning.axes.as_ref()?;
    let mut figure =
        heat_map(format!("Cross-validated {}", tuning.metric.name()), [axes[0].name, axes[1].name], tuning.size());
    figure.ticks = [0, 1].map(|axis| Some((0..).map(f64::from).zip(axes[axis].values.clone()).collect()));
    figure.legend.push((Colour::First, "darker is better; * is the best, and ! did not converge".into()));
    let best = tuning.best();
    let heat = tuning.heat();
    for (place, known) in tuning.known() {
        let mark = if known.status != Status::Converged {
            "!"
        } else if Some(known) == best {
            "*"
        } else {
            ""
        };
        let words = known.figure(tuning.metric).map_or("n/a".into(), |value| format!("{value:.3}{mark}"));
        figure.marks.extend([cell(place, 0.8 * heat(known)), Mark::Text(place.map(|at| at as f64), words)]);
    }
    Some(figure)
}
