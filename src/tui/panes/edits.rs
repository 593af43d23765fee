//! The user's edits, row by row, and files of them.

use std::sync::Arc;

use super::suspects::Suspects;
use super::{Key, Pane, Place, RankedHint, Table};
use crate::analysis::edits_table;
use crate::data::EditCounts;
use crate::error::Error;
use crate::formats::read_edits;
use crate::text;
use crate::tui::controller::Command;
use crate::tui::jobs::Need;
use crate::tui::keys::{PaneAction, Rank};
use crate::tui::message::{DONE, Effect, Reply};
use crate::tui::notice::Notice;
use crate::tui::paths;
use crate::tui::requests::run::{no_data, tell};
use crate::tui::state::{App, Identified, Question};
use crate::tui::widgets::{Align, Painter, StyledLine, styled, window};

#[derive(Hash)]
pub struct Edits;

struct Listed {
    /// As in their file, under its heading.
    lines: Vec<Vec<String>>,
    /// The dataset's row for each edit.
    rows: Vec<u32>,
    counts: Option<EditCounts>,
}

impl Pane for Edits {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let Some((Listed { lines, .. }, counts)) =
            place.app.results.get::<Listed>().and_then(|listed| Some((&**listed, listed.counts?)))
        else {
            let advice = styled![
                Dim "None yet. ", Key "t", Dim " relabels the selected row, ", Key "x", Dim " removes it, and ",
                Key ":edits FILE", Dim " applies a file of them.",
            ];
            return place.prose(painter, "Edits", &StyledLine::new(), &[advice]);
        };
        let within = place.padded_frame(painter, "Edits", &styled![Dim counts]);
        let how = if place.is_focused { "" } else { "Tab, " };
        painter.footnote(within, &styled![Dim format!("{how}:export FILE.csv for --edits")], Align::Right);
        let noun = place.step_view.prepared.problem.train.dataset.row_noun();
        let shown = window(place.line, lines.len() - 1, within.height);
        for (row, line) in (0..).zip(&lines[1..][shown.clone()]) {
            let [id, action, label] = &line[..] else { continue };
            let noun = if id.starts_with("line ") { "the row at" } else { noun };
            let row_name = format!(" {noun} {}", text::abridged(id, 24));
            let new_label = if label.is_empty() { StyledLine::new() } else { styled![Dim " as ", Strong label] };
            painter.line(within, row, &[styled![Dim format!("{action:7}"), Plain row_name], new_label].concat());
        }
        if place.is_focused {
            painter.select(within, place.line.saturating_sub(shown.start) as u16);
        }
    }

    fn needs(&self, app: &App) -> Vec<Need> {
        let Some(prepared) = app.prepared() else { return Vec::new() };
        let own = prepared.clone();
        let list = move || {
            let corrections = own.corrections();
            Some(Listed {
                lines: edits_table(&own),
                counts: corrections.counts(),
                rows: corrections.by_row.into_keys().collect(),
            })
        };
        vec![Need::of_step(prepared, app.snapshot_number(), list)]
    }

    fn table(&self, app: &App) -> Option<Table> {
        let prepared = app.prepared()?.clone();
        Some(Table::with_heading(Table::EDITS, move || edits_table(&prepared)))
    }

    fn hints(&self, _app: &App) -> &'static [RankedHint] {
        &[(Rank::First, ("x", "take back")), (Rank::Second, ("A", "leave"))]
    }

    fn keys(&self) -> &'static [Key] {
        &[(PaneAction::Remove, take_back), (PaneAction::Flip, take_back)]
    }

    fn answer(&self, app: &mut App, question: Question, file: &str) -> Option<Reply> {
        (question == Question::Edits).then(|| if file.is_empty() { show(app) } else { apply(app, file) })
    }

    fn line_count(&self, app: &App) -> usize {
        app.results.get::<Listed>().map_or(0, |listed| listed.lines.len() - 1)
    }
}

fn show(app: &mut App) -> Reply {
    Suspects::show(app);
    app.focus = Some(Edits.id());
    DONE
}

fn take_back(app: &mut App) -> Reply {
    let row = app.results.get::<Listed>().and_then(|listed| listed.rows.get(Edits.line(app)).copied());
    row.map_or(DONE, |row| tell(Command::Restore(row)))
}

fn apply(app: &App, typed: &str) -> Reply {
    let file = paths::one(typed)?;
    let dataset = app.prepared().ok_or_else(no_data)?.problem.train.dataset.clone();
    let read = move || Ok((read_edits(&file, &dataset)?, file, dataset));
    Ok(vec![Effect::then(read, |app, (edits, file, dataset)| {
        let is_still_open = |open: &Arc<_>| Arc::ptr_eq(open, &dataset.provenance);
        if !app.prepared().is_some_and(|prepared| is_still_open(&prepared.problem.train.dataset.provenance)) {
            return Err(Error::usage("other data was opened while the edits were read, so they were not applied."));
        }
        app.notice = Some(Notice::info(format!("Applied {}. u takes them back.", text::counted(edits.len(), "edit"))));
        app.edits_file = Some(file);
        tell(Command::Edits(edits))
    })])
}
