//! One row in full: its figures, its α over time, its score taken apart, its neighbours and its values.

use ratatui::layout::Rect;

use super::{Place, fixed, row_name};
use crate::analysis::{Detail, Field};
use crate::text;
use crate::tui::widgets::{Painter, StyledLine, TextRole, chart, styled};

pub fn draw(painter: &mut Painter, place: &Place) {
    let Some(detail) = place.app.results.detail.get() else {
        return place.prose(
            painter,
            "Detail",
            &StyledLine::new(),
            &[styled![Dim "Shown once this step's scores are known."]],
        );
    };
    let step_view = &detail.step_view;
    let index = detail.index;
    let problem = &step_view.prepared.problem;
    let positive = step_view.prepared.problem.train.positive[index];
    let remark = styled![(TextRole::of_class(positive)) problem.classes.name(positive), Dim format!(" {}", step_view.kind(index).name())];
    let within = place.padded_frame(painter, &format!("Row {}", problem.train.id(index)), &remark);
    let first = place.app.line(place.pane);
    if within.width >= 64 {
        let left = Rect { width: within.width / 2 - 1, ..within };
        let right = Rect { x: left.right() + 2, width: within.width - left.width - 2, ..within };
        painter.paragraphs(left, &[figures(place, detail, left.width), parts(detail)].concat(), first);
        painter.paragraphs(right, &surroundings(detail), first);
    } else {
        painter.paragraphs(
            within,
            &[figures(place, detail, within.width), parts(detail), surroundings(detail)].concat(),
            first,
        );
    }
}

fn figures(place: &Place, detail: &Detail, width: u16) -> Vec<StyledLine> {
    let step_view = &detail.step_view;
    let index = detail.index;
    let listed = |field: &Field| {
        let value = fixed(field.value(step_view, Some(&detail.figures), index)?);
        Some(styled![Dim format!("{} ", field.title()), Strong format!("{value}  ")])
    };
    let numbers = Field::of(step_view.prepared.plan.model())
        .iter()
        .filter(|field| !matches!(field, Field::Id | Field::Class | Field::Kind | Field::Score));
    let mut lines: Vec<StyledLine> =
        numbers.filter_map(listed).collect::<Vec<_>>().chunks(2).map(<[StyledLine]>::concat).collect();
    if let Some((duals, snapshot)) = step_view.duals().zip(place.app.snapshot.as_ref()).filter(|_| step_view.step > 0) {
        let (since, moves) = &snapshot.watched;
        let now = duals.alpha[index];
        let since = step_view.step.min(*since);
        let at = |step: u64| moves.get(moves.partition_point(|moved| moved.0 <= step)).map_or(now, |next| next.1[0]);
        let course: Vec<f64> = (1..=u64::from(width))
            .map(|column| at(since + column * (step_view.step - since) / u64::from(width)))
            .collect();
        let tallest = course.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        lines.push(styled![Dim format!("α since step {since}: {}", text::counted(moves.len(), "move"))]);
        lines.push(
            course
                .iter()
                .map(|&alpha| {
                    (
                        if alpha > 0.0 { TextRole::Accent } else { TextRole::Dim },
                        chart::level((alpha / tallest).max(1e-9)).to_owned(),
                    )
                })
                .collect(),
        );
    }
    lines
}

fn parts(detail: &Detail) -> Vec<StyledLine> {
    let is_svm = detail.step_view.duals().is_some();
    let signed = |value: f64, what: String| styled![(TextRole::of_class(value >= 0.0)) format!("{:>9} ", fixed(value)), Plain what];
    let score = detail.figures.train.scores[detail.index];
    let mut lines = vec![
        styled![Strong format!("f(x) = {}", fixed(score)), Dim if is_svm { " = Σ α·y·K + b" } else { " = Σ w·x + b" }],
    ];
    lines.extend(
        detail
            .terms
            .iter()
            .map(|(name, value)| signed(*value, if is_svm { format!("row {name}") } else { name.clone() })),
    );
    lines.extend(
        (detail.others > 0).then(|| signed(detail.rest, format!("the other {}", text::grouped(detail.others)))),
    );
    lines.push(signed(detail.figures.model.bias(), "b".into()));
    lines
}

fn surroundings(detail: &Detail) -> Vec<StyledLine> {
    let step_view = &detail.step_view;
    let train = &detail.step_view.prepared.problem.train;
    let mut lines = vec![styled![Strong "Values"]];
    let cells = train.dataset.cells(train.rows[detail.index] as usize, 200);
    let value = |(name, value): &(String, String)| styled![Dim format!("{name} "), Plain value];
    let (first, rest) = cells.split_at(cells.len().min(6));
    lines.extend(first.iter().map(value));
    lines.push(styled![Strong "Nearest in feature space"]);
    let neighbour = |&(other, value): &(usize, f64)| {
        [
            styled![Dim "K ", Plain format!("{:8}", fixed(value))],
            row_name(step_view, other),
            styled![Dim format!(" {}", step_view.kind(other).name())],
        ]
        .concat()
    };
    lines.extend(detail.nearest.iter().map(neighbour));
    lines.extend((!rest.is_empty()).then(|| styled![Strong "More values"]));
    lines.extend(rest.iter().map(value));
    lines
}
