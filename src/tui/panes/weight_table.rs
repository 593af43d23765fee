//! The largest weights of many classes, a column for each.

use ratatui::layout::Rect;

use super::shared::explanation;
use super::{Pane, Place, RankedHint, Table};
use crate::analysis::WeightTable;
use crate::data::Class;
use crate::text;
use crate::tui::jobs::Need;
use crate::tui::keys::Rank;
use crate::tui::message::Reply;
use crate::tui::state::App;
use crate::tui::widgets::{Align, Painter, TextRole, lines_under_heading, styled, window};

const TITLE: &str = "Weights by class";
const LEAST_WIDTH: u16 = 6;
const WIDEST: u16 = 13;

/// Under this share of the largest, a weight is written faintly.
const FAINT: f64 = 0.1;

#[derive(Hash)]
pub struct WeightsByClass;

/// In five characters where it can be.
fn brief(weight: f64) -> String {
    match weight.abs() {
        ..9.995 => format!("{weight:.2}").replace("-0.00", "0.00"),
        ..99.95 => format!("{weight:.1}"),
        ..9999.5 => format!("{weight:.0}"),
        _ => format!("{weight:.0e}"),
    }
}

impl Pane for WeightsByClass {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let Some(table) = place.app.results.get::<WeightTable>() else {
            return place.waiting(painter, TITLE, "working…");
        };
        let classes = &place.step_view.prepared.problem.classes;
        let within = place.padded_frame(painter, TITLE, &styled![Dim "scaled units"]);
        let lines = &table.lines[lines_under_heading(place.line, table.lines.len(), within)];
        let longest = lines.iter().map(|line| line.0.chars().count()).max().unwrap_or(0);
        let name_width = longest.min(usize::from(within.width / 3)) as u16;
        let room = within.width - name_width;
        let width = (room / classes.len() as u16).clamp(LEAST_WIDTH, WIDEST);
        let shown = explanation::class(place.app);
        let visible = window(shown.index(), classes.len(), room / width);
        let glyphs = classes.glyphs();
        let names_fit = classes.names().iter().all(|name| name.chars().count() < width.into());

        for (row, (name, _)) in (1..).zip(lines) {
            painter.line(within, row, &styled![Plain text::abridged(name, name_width.into())]);
        }
        for (x, class) in (0..).zip(visible.clone().map(Class::at)) {
            let column = Rect { x: within.x + name_width + x * width, width, ..within };
            let title = if names_fit { classes.name(class) } else { glyphs[class.index()] };
            painter.aligned(
                column,
                0,
                &styled![Key if class == shown { "▸" } else { "" }, (TextRole::of_class(class)) title],
                Align::Right,
            );
            for (row, (_, weights)) in (1..).zip(lines) {
                let Some(weight) = weights[class.index()] else { continue };
                let share = weight.abs() / table.largest.max(f64::MIN_POSITIVE);
                let text_role = match weight {
                    _ if share < FAINT => TextRole::Dim,
                    0.0.. => TextRole::of_class(class),
                    _ => TextRole::Plain,
                };
                painter.aligned(column, row, &styled![(text_role) brief(weight)], Align::Right);
                let ground = painter
                    .theme
                    .tint(text_role, 0.1 * (3.0 * share).floor())
                    .filter(|_| weight > 0.0 && share >= 1.0 / 3.0);
                let cell = Rect { y: column.y + row, height: 1, ..column };
                ground.into_iter().for_each(|ground| cell.positions().for_each(|at| painter.tint(at, ground)));
            }
        }
        if let hidden @ 1.. = classes.len() - visible.len() {
            painter.footnote(within, &styled![Dim format!("←→ {hidden} more")], Align::Right);
        }
    }

    fn needs(&self, app: &App) -> Vec<Need> {
        let Some((prepared, figures)) = app.prepared().zip(app.figures(0).cloned()) else { return Vec::new() };
        vec![Need::of_step(prepared, app.step_key(), move || WeightTable::new(&figures.model))]
    }

    fn table(&self, app: &App) -> Option<Table> {
        let table = app.results.get::<WeightTable>()?;
        let names = app.prepared()?.problem.classes.names().iter().map(String::as_str);
        let line = |(name, weights): &(String, Vec<Option<f64>>)| {
            [name.clone()].into_iter().chain(weights.iter().copied().map(Table::cell)).collect()
        };
        Some(Table::new(
            "the weights by class",
            &["feature"].into_iter().chain(names).collect::<Vec<_>>(),
            table.lines.iter().map(line),
        ))
    }

    fn topics(&self, app: &App) -> Vec<&'static str> {
        vec!["weights", if app.is_svm() { "pairs" } else { "softmax" }]
    }

    fn hints(&self, _app: &App) -> &'static [RankedHint] {
        &[(Rank::First, ("←→", "class"))]
    }

    fn across(&self, app: &mut App, by: i8) -> Reply {
        explanation::next_class(app, by)
    }

    fn line_count(&self, app: &App) -> usize {
        app.results.get::<WeightTable>().map_or(0, |table| table.lines.len())
    }
}
