//! The Tune view: a heat map of cross-validated cells, and the selected one in full.

use ratatui::layout::Rect;

use super::Place;
use crate::run::validation::{Cell, Metric};
use crate::solver::Status;
use crate::tui::widgets::{Align, Painter, StyledLine, TextRole, chart, styled};

fn settings_of(cell: &Cell) -> String {
    cell.point.iter().map(|(name, value)| format!("{name} {value}")).collect::<Vec<_>>().join(", ")
}

/// A share to as many places as fit, since good cells often differ only in the fourth.
fn five_characters(share: f64) -> String {
    let full = format!("{share:.4}");
    full.strip_prefix('0').map_or_else(|| format!("{share:.3}"), String::from)
}

pub fn grid(painter: &mut Painter, place: &Place) {
    let tuning = &place.app.results.tuning;
    let (Some([across, up]), [columns, rows]) = (&tuning.axes, tuning.size()) else {
        return place.prose(painter, "Tune", &StyledLine::new(), &[]);
    };
    let done = tuning.places().filter(|&place| tuning.cell(place).is_some()).count();
    let source = if tuning.log.is_some() { "logged" } else { "cross-validated" };
    let within = place.padded_frame(
        painter,
        &format!("Tune: {source} {}", tuning.metric.name()),
        &styled![Dim format!("{done} of {} cells", columns * rows)],
    );
    painter.footnote(within, &styled![Dim format!("↑ {}  → {}", up.name, across.name)], Align::Right);
    let gutter = up.values.iter().map(|value| value.len() as u16).max().unwrap_or(0).min(16) + 1;
    let room = within.width.saturating_sub(gutter);
    let tall = within.height.saturating_sub(1);
    let width = (room / columns.max(1) as u16).max(7);
    let shown = [
        crate::tui::state::window(tuning.cursor[0], columns, room / width),
        crate::tui::state::window(tuning.cursor[1], rows, tall),
    ];
    let best = tuning.best();
    let heat = tuning.heat();
    let bottom = within.y + tall;
    // Rows share the height as evenly as they can, and tall ones are set apart.
    let top_of = |y: usize| bottom - (y * usize::from(tall) / shown[1].len().max(1)) as u16;
    for (x, column) in (0..).zip(shown[0].clone()) {
        let left = within.x + gutter + x * width;
        painter.line(
            Rect::new(left + (width - 6) / 2, bottom, width, 1).intersection(within),
            0,
            &styled![Dim format!("{:^5}", across.values[column])],
        );
        for (y, row) in (1..).zip(shown[1].clone()) {
            let height = top_of(y - 1) - top_of(y);
            let gap = u16::from(usize::from(tall) >= 4 * shown[1].len());
            let area = Rect::new(left, top_of(y) + gap, width - 1, height - gap).intersection(within);
            let middle = Rect { x: area.x + (width - 7) / 2, y: area.y + area.height / 2, width: 6, height: 1 }
                .intersection(within);
            painter.aligned(
                Rect { x: within.x, width: gutter - 1, ..middle }.intersection(within),
                0,
                &styled![Dim up.values[row]],
                Align::Right,
            );
            let (text_role, text) = match tuning.cell([column, row]) {
                None => (TextRole::Dim, "  ·".into()),
                Some(Err(_)) => (TextRole::Dim, " n/a".into()),
                Some(Ok(cell)) => {
                    let figure = cell.figure(tuning.metric).map_or("n/a".into(), five_characters);

                    area.positions()
                        .filter(|_| cell.status == Status::Converged)
                        .for_each(|at| painter.sign(at, chart::shade(heat(cell)), TextRole::Accent));
                    match cell.status {
                        Status::Converged if Some(cell) == best => (TextRole::Positive, format!("{figure}*")),
                        Status::Converged => (TextRole::Plain, figure),
                        Status::MaxSteps
                        | Status::MaxSeconds
                        | Status::Stalled
                        | Status::Diverged
                        | Status::Separable
                        | Status::NotSeparable
                        | Status::Interrupted => (TextRole::Warning, format!("{figure}!")),
                    }
                }
            };
            painter.line(
                middle,
                0,
                &styled![(if tuning.cursor == [column, row] { TextRole::Selected } else { text_role }) format!("{text:6}")],
            );
        }
    }
}

pub fn cell(painter: &mut Painter, place: &Place) {
    let tuning = &place.app.results.tuning;
    let selected = match tuning.axes.as_ref().and_then(|_| tuning.cell(tuning.cursor)) {
        None => styled![Dim "This cell is still to come."],
        Some(Err(error)) => styled![Warning error],
        Some(Ok(cell)) => {
            let figure = |metric: Metric| styled![Dim format!("  {} ", metric.name()), Plain cell.figure(metric).map_or("n/a".into(), |figure| format!("{figure:.4}"))];
            let failure =
                (cell.status != Status::Converged).then(|| (TextRole::Warning, format!("  ! {}", cell.status.name())));
            let figures = Metric::ALL.into_iter().flat_map(figure);
            styled![Strong settings_of(cell)].into_iter().chain(failure).chain(figures).collect()
        }
    };
    let best = tuning.best().map_or(
        StyledLine::new(),
        |best| styled![Positive "* best: ", Plain settings_of(best), Plain "  ", Key "Home", Dim " goes there"],
    );
    let missing = tuning.log.as_ref().and_then(|log| log.shortfall()).map(|missing| styled![Warning missing]);
    let within = place.padded_frame(painter, "Cell", &missing.unwrap_or_default());
    painter.lines(within, &[selected, best]);
}
