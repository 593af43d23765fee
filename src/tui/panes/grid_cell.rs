//! The Tune view's selected cell in full, and which is the best.

use super::shared::tuning::{self, BEST, NEAR, Tuning, describe};
use super::{Pane, Place};
use crate::run::validation::{Cell, Metric};
use crate::solver::Status;
use crate::tui::jobs::Need;
use crate::tui::notice::worded;
use crate::tui::state::App;
use crate::tui::widgets::{Painter, StyledLine, styled};

#[derive(Hash)]
pub struct SelectedCell;

impl Pane for SelectedCell {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let Some(tuning) = place.app.kept.get::<Tuning>() else { return place.waiting(painter, "Cell", "") };
        let room = usize::from(place.area.width.saturating_sub(4));
        let mut lines = match tuning.cell(tuning.cursor) {
            None => vec![styled![Dim "This cell is still to come."]],
            Some(Err(error)) => vec![styled![Warning worded(error.diagnostic())]],
            Some(Ok(cell)) => vec![chosen_figure(cell, tuning.metric), other_figures(cell, tuning.metric, room)],
        };
        lines.extend(best(tuning));
        let shortfall = tuning.log.as_ref().and_then(|log| log.shortfall()).map(|missing| styled![Warning missing]);
        let own = (tuning.current == Some(tuning.cursor)).then(|| styled![Dim "▸ the current settings"]);
        let within = place.padded_frame(painter, "Cell", &shortfall.or(own).unwrap_or_default());
        painter.lines(within, &lines);
    }

    fn catch_up(&self, app: &mut App) {
        tuning::catch_up(app);
    }

    fn needs(&self, app: &App) -> Vec<Need> {
        tuning::needs(app)
    }

    fn takes_focus(&self) -> bool {
        false
    }
}

fn chosen_figure(cell: &Cell, metric: Metric) -> StyledLine {
    let mut line = styled![Strong describe(&cell.point)];
    if cell.status != Status::Converged {
        line.extend(styled![Warning format!("  ! {}", cell.status.name())]);
    }
    let figure = cell.figure(metric).map_or("n/a".into(), |figure| format!("{figure:.4}"));
    line.extend(styled![Dim format!("  {} ", metric.name()), Strong figure]);
    if let Some(sd) = cell.sd(metric) {
        line.extend(
            styled![Dim ", s.d. ", Plain format!("{sd:.4}"), Dim format!(" over {} folds", cell.by_fold(metric).len())],
        );
    }
    line
}

/// As many as fit in `room`.
fn other_figures(cell: &Cell, chosen: Metric, mut room: usize) -> StyledLine {
    let mut line = StyledLine::new();
    for metric in Metric::ALL.into_iter().filter(|&metric| metric != chosen) {
        let Some(figure) = cell.figure(metric).map(|figure| format!(" {figure:.4}  ")) else { continue };
        let Some(left) = room.checked_sub(metric.name().len() + figure.len()) else { break };
        room = left;
        line.extend(styled![Dim metric.name(), Plain figure]);
    }
    line
}

fn best(tuning: &Tuning) -> Option<StyledLine> {
    let settings = describe(&tuning.best()?.point);
    let mut line = styled![Positive format!("{BEST} best: "), Plain settings, Dim " (", Key "Home", Dim ")"];
    let mark = tuning.marks();
    let near = tuning.known().filter(|(_, cell)| mark(cell) == NEAR).count();
    if near > 0 {
        line.extend(styled![Positive format!("  {NEAR} "), Plain near, Dim " more within one standard error"]);
    }
    Some(line)
}
