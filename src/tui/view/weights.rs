//! The Weights view: signed bars, the kernel matrix, and one row's features.

use ratatui::layout::{Position, Rect};

use super::{Place, fixed, sequences, with_class};
use crate::numeric;
use crate::text;
use crate::tui::widgets::{Align, Painter, StyledLine, TextRole, chart, styled};

fn signed_bars(painter: &mut Painter, area: Rect, values: &[(String, f64)], first: usize) {
    let largest = values.iter().map(|value| value.1.abs()).fold(f64::MIN_POSITIVE, f64::max);
    let visible = &values[first.min(values.len().saturating_sub(area.height.into()))..];
    let longest = visible
        .iter()
        .take(area.height.into())
        .map(|value| painter.theme.width(&styled![Plain value.0]))
        .max()
        .unwrap_or(0);
    let name_width = longest.min(usize::from(area.width) / 2) as u16;
    for (row, (name, value)) in (0..area.height).zip(visible) {
        painter.cells(
            area,
            row,
            [(styled![Plain name], name_width, Align::Left), (styled![Plain fixed(*value)], 8, Align::Right)],
        );
        let bar = Rect {
            x: area.x + name_width + 10,
            y: area.y + row,
            width: area.width.saturating_sub(name_width + 10),
            height: 1,
        };
        chart::signed_bar(painter, bar, value / largest);
    }
}

pub fn bars(painter: &mut Painter, place: &Place) {
    let problem = &place.step_view.prepared.problem;
    let title = if problem.train.x.sequences().is_some() { "Top motifs" } else { "Weights" };
    let weights = match place.app.results.explanation.get().map(|known| &known.weights) {
        None => return place.prose(painter, title, &StyledLine::new(), &[styled![Dim "working…"]]),
        Some(Err(why)) => {
            return place.prose(painter, title, &StyledLine::new(), &[styled![Plain crate::tui::notice::worded(why)]]);
        }
        Some(Ok(weights)) if weights.iter().all(|weight| weight.1 == 0.0) => {
            let advice = styled![Plain "Every weight is still 0. ", Key "f", Plain " finishes the fit, and ", Key "n", Plain " takes a step."];
            return place.prose(painter, title, &StyledLine::new(), &[advice]);
        }
        Some(Ok(weights)) => weights,
    };
    let bias = place.app.figures(0).map(|figures| styled![Dim "b = ", Strong text::figure(figures.model.bias())]);
    let within = place.padded_frame(painter, title, &bias.unwrap_or_default());
    signed_bars(painter, within, weights, place.app.line(place.pane));
    painter.footnote(within, &styled![Negative format!("◂ {}", problem.classes.negative), Plain "  ", Positive format!("{} ▸", problem.classes.positive)], Align::Right);
}

pub fn matrix(painter: &mut Painter, place: &Place) {
    let within = place.frame(painter, "Kernel matrix", &styled![Dim "by class"]);
    let Some(known) = place
        .app
        .results
        .explanation
        .get()
        .filter(|known| !known.matrix.is_empty() && within.width > 2 && within.height > 1)
    else {
        return;
    };
    let size = known.sampled.len();
    let plot = Rect { x: within.x + 1, y: within.y + 1, width: within.width - 1, height: within.height - 1 };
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
        painter.sign(
            at,
            chart::shade(if value.is_nan() { 1.0 } else { (value - low) / (high - low) }),
            TextRole::Accent,
        );
    }
    let mut mark = |at: Position, place: usize| {
        let positive = known.step_view.prepared.problem.train.positive[known.sampled[place] as usize];
        painter.sign(at, if positive { "+" } else { "−" }, TextRole::of_class(positive));
    };
    (0..plot.width).for_each(|x| mark(Position::new(plot.x + x, within.y), span(x, plot.width).start));
    (0..plot.height).for_each(|y| mark(Position::new(within.x, plot.y + y), span(y, plot.height).start));
    painter.footnote(within, &styled![Dim format!("{} ", text::significant(low, 2)), Accent "░▒▓█", Dim format!(" {}", text::significant(high, 2))], Align::Right);
}

pub fn sample(painter: &mut Painter, place: &Place) {
    let Some(known) = place.app.results.explanation.get() else {
        return place.prose(painter, "Row", &StyledLine::new(), &[]);
    };
    let title = if known.shares.is_some() { "Letters of row" } else { "φ(x) of row" };
    let train = &known.step_view.prepared.problem.train;
    let name = text::abridged(&train.id(known.index), usize::from(place.area.width).saturating_sub(title.len() + 10));
    let mut within = place.padded_frame(painter, title, &with_class(name, train.positive[known.index]));
    if known.shares.is_some() {
        let used = sequences::letters(painter, within, known, place.app.line(place.pane));
        within = Rect { y: within.y + used, height: within.height - used, ..within };
        let features = known
            .features
            .iter()
            .flat_map(|(name, value)| styled![Plain format!("{name}\u{a0}"), Dim format!("{}  ", text::short(*value))]);
        let listed = styled![Strong "φ(x) ", Dim format!("{} not 0:  ", text::grouped(known.feature_count))]
            .into_iter()
            .chain(features)
            .collect();
        return painter.lines(within, &painter.theme.wrap(&listed, within.width));
    }
    if !known.step_view.prepared.plan.kernel_spec.kernel.has_feature_map() {
        return painter.paragraphs(
            within,
            &[styled![Dim "This kernel's φ(x) cannot be written out; only its inner products, the matrix above, can."]],
            0,
        );
    }
    signed_bars(painter, within, &known.features, place.app.line(place.pane));
}
