//! The Tune view's selected cell in full, and which is the best.

use super::shared::tuning::{self, Tuning, describe};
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
        let mut lines = vec![match tuning.cell(tuning.cursor) {
            None => styled![Dim "This cell is still to come."],
            Some(Err(error)) => styled![Warning worded(error.diagnostic())],
            Some(Ok(cell)) => in_full(cell),
        }];
        if let Some(best) = tuning.best() {
            let settings = describe(&best.point);
            lines.push(styled![Positive "* best: ", Plain settings, Plain "  ", Key "Home", Dim " goes there"]);
        }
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

fn in_full(cell: &Cell) -> StyledLine {
    let mut line = styled![Strong describe(&cell.point)];
    if cell.status != Status::Converged {
        line.extend(styled![Warning format!("  ! {}", cell.status.name())]);
    }
    for metric in Metric::ALL {
        let figure = cell.figure(metric).map_or("n/a".into(), |figure| format!("{figure:.4}"));
        line.extend(styled![Dim format!("  {} ", metric.name()), Plain figure]);
    }
    line
}
