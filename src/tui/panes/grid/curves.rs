//! The grid as curves, where one of its settings has few values.

use ratatui::layout::Rect;

use crate::analysis::GridAxis;
use crate::numeric;
use crate::plot::{Axis, Colour, Figure, Mark, Point, Sheet, Stroke};
use crate::tui::panes::shared::tuning::{BEST, NEAR, Tuning};
use crate::tui::widgets::{Align, Dots, Painter, TextRole, below, figure, styled};

/// Each curve's sign and colour.
const LOOKS: [(&str, Colour); 4] =
    [("●", Colour::First), ("○", Colour::Second), ("◆", Colour::Positive), ("◇", Colour::Negative)];

/// The axis that curves run along, if the other has few enough values for a curve each.
pub fn along(tuning: &Tuning) -> Option<usize> {
    let size = tuning.size();
    (0..2).find(|&axis| size[1 - axis] <= LOOKS.len() && size[axis] > LOOKS.len())
}

fn point(tuning: &Tuning, place: [usize; 2], along: usize) -> Option<Point> {
    Some([place[along] as f64, tuning.cell(place)?.ok()?.figure(tuning.metric)?])
}

pub fn sheet(tuning: &Tuning, axes: &[GridAxis; 2], along: usize) -> Sheet {
    let figures = tuning.places().filter_map(|place| Some(point(tuning, place, along)?[1]));
    let up = Axis::linear(numeric::extent(figures).unwrap_or((0.5, 1.0))).padded(0.1);
    let across = Axis::linear((-0.5, axes[along].values.len() as f64 - 0.5));
    let mut figure = Figure::new([axes[along].name, tuning.metric.name()], [across, up]);
    figure.ticks[0] = Some((0..).map(f64::from).zip(axes[along].values.clone()).collect());

    let other = &axes[1 - along];
    let mark = tuning.marks();
    let metric = tuning.metric;
    let bar = tuning.best().and_then(|best| Some(best.figure(metric)? - metric.merit(best.standard_error(metric)?)));
    let rule = |bar| Mark::Line(vec![[across.low, bar], [across.high, bar]], Colour::Grey, Stroke::Dashed);
    figure.marks.extend(bar.filter(|bar| (up.low..=up.high).contains(bar)).map(rule));
    let mut legend = Vec::new();
    let mut signs = Vec::new();
    for (number, (value, (sign, colour))) in other.values.iter().zip(LOOKS).enumerate() {
        let places = || tuning.places().filter(move |place| place[1 - along] == number);
        let points = places().filter_map(|place| point(tuning, place, along));
        figure.marks.push(Mark::Line(points.collect(), colour, Stroke::Solid));
        for (place, cell) in tuning.known().filter(|known| known.0[1 - along] == number) {
            let sign = Some(mark(cell)).filter(|mark| !mark.is_empty()).unwrap_or(sign);
            signs.extend(point(tuning, place, along).map(|at| (sign == BEST, Mark::Sign(at, sign, colour))));
        }
        legend.extend((!other.name.is_empty()).then(|| (sign, colour, format!("{} {value}", other.name))));
    }
    signs.sort_by_key(|(is_best, _)| *is_best);
    figure.marks.extend(signs.into_iter().map(|(_, sign)| sign));
    let marks = [(BEST, "best"), (NEAR, "within 1 s.e."), ("!", "unconverged")].into_iter();
    let in_use = marks.filter(|(sign, _)| tuning.known().any(|(_, cell)| mark(cell) == *sign));
    legend.extend(in_use.map(|(sign, words)| (sign, Colour::Grey, words.into())));
    Sheet { figures: vec![figure], legend, ..Sheet::default() }
}

pub fn draw(painter: &mut Painter, within: Rect, tuning: &Tuning, axes: &[GridAxis; 2], along: usize) {
    let sheet = sheet(tuning, axes, along);
    let curves = &sheet.figures[0];
    painter.line(within, 0, &figure::legend(painter.theme, &sheet.legend));
    painter.footnote(within, &figure::axis_names(curves), Align::Right);
    let plot = figure::draw_aligned(painter, below(within, 1), curves);
    let selected = point(tuning, tuning.cursor, along);
    let Some((at, [_, value])) = selected.and_then(|point| Some((Dots::cell(plot, curves.shares(point))?, point)))
    else {
        return;
    };
    let words = format!("{} {value:.4}", LOOKS[tuning.cursor[1 - along]].0);
    let width = words.chars().count() as u16;
    let area = Rect::new(at.x.min(plot.right().saturating_sub(width)), at.y, width, 1).intersection(plot);
    painter.line(area, 0, &styled![(TextRole::Selected) words]);
}
