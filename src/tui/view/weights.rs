//! The Weights view: signed bars, the kernel matrix, and one row's features.

use ratatui::layout::{Position, Rect};

use super::{Place, fixed, sequences, with_class};
use crate::numeric;
use crate::text;
use crate::tui::widgets::{Align, Ink, Pen, Words, chart, words};

fn signed_bars(pen: &mut Pen, area: Rect, values: &[(String, f64)], first: usize) {
    let largest = values.iter().map(|value| value.1.abs()).fold(f64::MIN_POSITIVE, f64::max);
    let visible = &values[first.min(values.len().saturating_sub(area.height.into()))..];
    let longest =
        visible.iter().take(area.height.into()).map(|value| pen.theme.width(&words![Plain value.0])).max().unwrap_or(0);
    let name_width = longest.min(usize::from(area.width) / 2) as u16;
    for (row, (name, value)) in (0..area.height).zip(visible) {
        pen.cells(
            area,
            row,
            [(words![Plain name], name_width, Align::Left), (words![Plain fixed(*value)], 8, Align::Right)],
        );
        let bar = Rect {
            x: area.x + name_width + 10,
            y: area.y + row,
            width: area.width.saturating_sub(name_width + 10),
            height: 1,
        };
        chart::signed_bar(pen, bar, value / largest);
    }
}

pub fn bars(pen: &mut Pen, place: &Place) {
    let problem = &place.moment.stage.problem;
    let title = if problem.train.x.sequences().is_some() { "Top motifs" } else { "Weights" };
    let weights = match place.app.results.explanation.get().map(|known| &known.weights) {
        None => return place.prose(pen, title, &Words::new(), &[words![Dim "working…"]]),
        Some(Err(why)) => return place.prose(pen, title, &Words::new(), &[words![Plain why]]),
        Some(Ok(weights)) if weights.iter().all(|weight| weight.1 == 0.0) => {
            let advice = words![Plain "Every weight is still 0. ", Key "f", Plain " finishes the fit, and ", Key "n", Plain " takes a step."];
            return place.prose(pen, title, &Words::new(), &[advice]);
        }
        Some(Ok(weights)) => weights,
    };
    let bias = place.app.figures(0).map(|figures| words![Dim "b = ", Strong text::figure(figures.model.bias())]);
    let within = place.padded_frame(pen, title, &bias.unwrap_or_default());
    signed_bars(pen, within, weights, place.app.line(place.pane));
    pen.footnote(within, &words![Negative format!("◂ {}", problem.classes.negative), Plain "  ", Positive format!("{} ▸", problem.classes.positive)], Align::Right);
}

pub fn matrix(pen: &mut Pen, place: &Place) {
    let within = place.frame(pen, "Kernel matrix", &words![Dim "by class"]);
    let Some(known) = place
        .app
        .results
        .explanation
        .get()
        .filter(|known| !known.matrix.is_empty() && within.width > 2 && within.height > 1)
    else {
        return;
    };
    let (size, plot) = (
        known.sampled.len(),
        Rect { x: within.x + 1, y: within.y + 1, width: within.width - 1, height: within.height - 1 },
    );
    let span = |place: u16, count: u16| {
        let first = usize::from(place) * size / usize::from(count);
        first..(usize::from(place + 1) * size / usize::from(count)).max(first + 1)
    };
    // The diagonal would outshine all that is of interest, so a cell is the mean of its other values.
    let mean = |at: Position| {
        let pairs = span(at.y - plot.y, plot.height).flat_map(|i| span(at.x - plot.x, plot.width).map(move |j| (i, j)));
        let (sum, count) = pairs
            .filter(|(i, j)| i != j)
            .fold((0.0, 0.0), |(sum, count), (i, j)| (sum + known.matrix[i * size + j], count + 1.0));
        sum / count
    };
    let values: Vec<f64> = plot.positions().map(mean).collect();
    let (low, high) = numeric::extent(values.iter().copied()).unwrap_or_default();
    for (at, value) in plot.positions().zip(values) {
        pen.sign(at, chart::shade(if value.is_nan() { 1.0 } else { (value - low) / (high - low) }), Ink::Accent);
    }
    let mut mark = |at: Position, place: usize| {
        let positive = known.moment.stage.problem.train.positive[known.sampled[place] as usize];
        pen.sign(at, if positive { "+" } else { "−" }, Ink::of_class(positive));
    };
    (0..plot.width).for_each(|x| mark(Position::new(plot.x + x, within.y), span(x, plot.width).start));
    (0..plot.height).for_each(|y| mark(Position::new(within.x, plot.y + y), span(y, plot.height).start));
    pen.footnote(within, &words![Dim format!("{} ", text::significant(low, 2)), Accent "░▒▓█", Dim format!(" {}", text::significant(high, 2))], Align::Right);
}

pub fn sample(pen: &mut Pen, place: &Place) {
    let Some(known) = place.app.results.explanation.get() else { return place.prose(pen, "Row", &Words::new(), &[]) };
    let title = if known.shares.is_some() { "Letters of row" } else { "φ(x) of row" };
    let train = &known.moment.stage.problem.train;
    let name = text::abridged(&train.id(known.index), usize::from(place.area.width).saturating_sub(title.len() + 10));
    let mut within = place.padded_frame(pen, title, &with_class(name, train.positive[known.index]));
    if known.shares.is_some() {
        let used = sequences::letters(pen, within, known, place.app.line(place.pane));
        within = Rect { y: within.y + used, height: within.height - used, ..within };
        let features = known
            .features
            .iter()
            .flat_map(|(name, value)| words![Plain format!("{name}\u{a0}"), Dim format!("{}  ", text::short(*value))]);
        let listed = words![Strong "φ(x) ", Dim format!("{} not 0:  ", text::grouped(known.feature_count))]
            .into_iter()
            .chain(features)
            .collect();
        return pen.lines(within, &pen.theme.wrap(&listed, within.width));
    }
    if !known.moment.stage.plan.kernel_spec.kernel.has_feature_map() {
        return pen.paragraphs(
            within,
            &[words![Dim "This kernel's φ(x) cannot be written out; only its inner products, the matrix above, can."]],
            0,
        );
    }
    signed_bars(pen, within, &known.features, place.app.line(place.pane));
}
