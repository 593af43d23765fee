//! What any model goes by: each column's importance, and how the answer follows the selected one.

use std::sync::Arc;

use crossterm::event::MouseEvent;
use ratatui::layout::Rect;

use super::pane::clicked_line;
use super::shared::{explanation, page};
use super::{Key, Later, Pane, Place, RankedHint, Table};
use crate::analysis::{DEPENDENCE_ROWS, Dependence, Importance, Importances, Probe, SHUFFLED_ROWS};
use crate::error::Result;
use crate::numeric::{self, Threads};
use crate::plot::{Axis, Colour, Interval, Sheet, axis_of};
use crate::settings::Setting;
use crate::text;
use crate::tui::jobs::{Need, subject_of_fit};
use crate::tui::keys::PaneAction;
use crate::tui::message::{DONE, Reply};
use crate::tui::notation::fixed;
use crate::tui::notice::worded;
use crate::tui::state::App;
use crate::tui::widgets::{
    Align, Painter, StyledLine, below, chart, figure, intervals, lines_under_heading, styled, window,
};

const VALUE_WIDTH: u16 = 7;
const LEAST_PLOT: u16 = 12;

#[derive(Hash)]
pub struct ByImportance;

#[derive(Hash)]
pub struct PartialDependence;

fn known(app: &App) -> Option<&Arc<Result<Importances>>> {
    app.results.get()
}

fn importances(app: &App) -> Option<&Importances> {
    app.results.success()
}

fn dependence(app: &App) -> Option<&Dependence> {
    app.results.success()
}

/// With held-out rows it follows the step. Without, it is of the folds' finished fits.
fn need_importances(app: &App) -> Option<Need> {
    let prepared = app.prepared()?;
    let step_view = app.step_view()?.clone();
    let threads = Threads::new(prepared.plan.threads);
    let work = move || Importances::of_step(&step_view, SHUFFLED_ROWS, &threads);
    Some(match prepared.problem.test {
        Some(_) => Need::of_step(prepared, app.snapshot_number(), move || Some(work())).unawaited(),
        None => Need::of_fits(subject_of_fit(prepared, &[Setting::Threshold.name()], ()), work),
    })
}

fn need_dependence(app: &App) -> Option<Need> {
    let column = importances(app)?.columns.get(ByImportance.line(app))?.column.clone();
    let figures = app.figures(0)?.clone();
    let prepared = app.prepared()?;
    let problem = prepared.problem.clone();
    let key = (app.step_key(), column.clone());
    let work = move || {
        let probe = Probe::of_part(figures.model.clone(), &problem.train, DEPENDENCE_ROWS);
        Some(Dependence::new(&probe, &column, &Threads::ONE))
    };
    Some(Need::of_step(prepared, key, work).unawaited())
}

/// Lists names and values beside their plot, under its ticks. Returns the area of the names and values.
fn list(painter: &mut Painter, area: Rect, shown: &[Interval], axis: &Axis, longest_name: usize) -> Rect {
    let name_width =
        longest_name.min(area.width.saturating_sub(VALUE_WIDTH + 2 + LEAST_PLOT).max(area.width * 2 / 5).into()) as u16;
    let used = (name_width + VALUE_WIDTH + 2).min(area.width);
    let plot = Rect { x: area.x + used, width: area.width - used, height: area.height.min(1), ..area };
    chart::ticks_across(painter, plot, axis, 0.0);
    let body = below(area, 1);
    for (row, interval) in (0..body.height).zip(shown) {
        let name = styled![Plain text::abridged(&interval.name, name_width.into())];
        let value = styled![Plain if interval.value.abs() < 9.9 { format!("{:.4}", interval.value) } else { fixed(interval.value) }];
        painter.cells(body, row, [(name, name_width, Align::Left), (value, VALUE_WIDTH, Align::Right)]);
        intervals::draw(painter, Rect { y: body.y + row, ..plot }, axis, interval);
    }
    Rect { width: used.saturating_sub(1), ..body }
}

fn longest_name(all: &[Interval]) -> usize {
    all.iter().map(|interval| interval.name.chars().count()).max().unwrap_or(0)
}

impl Pane for ByImportance {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let found = match known(place.app).map(|known| &**known) {
            None => return place.waiting(painter, "Importance", "Shuffling each column in turn…"),
            Some(Err(why)) => return place.waiting(painter, "Importance", &worded(why.diagnostic())),
            Some(Ok(found)) => found,
        };
        let within = place.padded_frame(painter, "Importance", &styled![Dim found.rows]);
        painter.footnote(within, &styled![Dim format!("{}, ± s.d.", found.units())], Align::Right);
        let all: Vec<Interval> = found.columns.iter().map(Importance::drawn).collect();
        let shown = window(place.line, all.len(), within.height.saturating_sub(1));
        let names = list(painter, within, &all[shown.clone()], &axis_of(&all), longest_name(&all));
        painter.select(names, place.line.saturating_sub(shown.start) as u16);
    }

    fn needs(&self, app: &App) -> Vec<Need> {
        need_importances(app).into_iter().collect()
    }

    fn table(&self, app: &App) -> Option<Table> {
        let lines = importances(app)?.table(text::exact);
        Some(Table::with_heading("the importance", || lines))
    }

    fn figure(&self, app: &App) -> Option<Later<Sheet>> {
        let sheet = importances(app)?.sheet();
        Some(Box::new(|| sheet))
    }

    fn topics(&self, _app: &App) -> Vec<&'static str> {
        vec!["importance", "auroc"]
    }

    fn hints(&self, app: &App) -> &'static [RankedHint] {
        page::hints(app)
    }

    fn across(&self, app: &mut App, by: i8) -> Reply {
        explanation::next_class_or_step(app, by)
    }

    fn keys(&self) -> &'static [Key] {
        &[(PaneAction::Sort, page::turn)]
    }

    fn mouse(&self, app: &mut App, event: MouseEvent, area: Rect) -> Reply {
        clicked_line(event, area, 1, self.line(app), self.line_count(app)).map_or(DONE, |line| self.set_line(app, line))
    }

    fn line_count(&self, app: &App) -> usize {
        importances(app).map_or(0, |found| found.columns.len())
    }
}

impl Pane for PartialDependence {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let Some(dependence) = dependence(place.app) else { return place.waiting(painter, "Dependence", "") };
        if place.step_view.step == 0 {
            let advice = styled![Plain "The model is not fitted yet. ", Key "f", Plain " finishes the fit."];
            return place.prose(painter, "Dependence", &StyledLine::new(), &[advice]);
        }
        let class = explanation::class(place.app).index();
        let title =
            format!("Dependence on {}", text::abridged(&dependence.column, place.area.width.saturating_sub(18).into()));
        let within = place.padded_frame(painter, &title, &StyledLine::new());
        painter.footnote(within, &styled![Dim dependence.units(class)], Align::Right);
        let Some(levels) = dependence.by_level(class) else {
            return dependence.sheet(class).figures.iter().for_each(|curve| _ = figure::draw(painter, within, curve));
        };
        let axis = Axis::linear(numeric::extent(levels.iter().map(|level| level.1)).unwrap_or_default()).padded(0.08);
        let drawn = |(name, value)| Interval { name, value, ends: None, colour: Colour::First, sets_scale: true };
        let all: Vec<Interval> = levels.into_iter().map(drawn).collect();
        list(painter, within, &all[lines_under_heading(place.line, all.len(), within)], &axis, longest_name(&all));
    }

    fn needs(&self, app: &App) -> Vec<Need> {
        need_importances(app).into_iter().chain(need_dependence(app)).collect()
    }

    fn table(&self, app: &App) -> Option<Table> {
        let lines = dependence(app)?.table();
        Some(Table::with_heading("the dependence", || lines))
    }

    fn figure(&self, app: &App) -> Option<Later<Sheet>> {
        let sheet = dependence(app)?.sheet(explanation::class(app).index());
        Some(Box::new(|| sheet))
    }

    fn topics(&self, _app: &App) -> Vec<&'static str> {
        vec!["dependence"]
    }

    fn across(&self, app: &mut App, by: i8) -> Reply {
        explanation::next_class_or_step(app, by)
    }

    fn line_count(&self, app: &App) -> usize {
        dependence(app).map_or(0, |dependence| dependence.values.len())
    }
}
