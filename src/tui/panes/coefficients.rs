//! Logistic regression's coefficients as a forest plot, and the selected one in words.

use std::sync::Arc;

use crossterm::event::MouseEvent;
use ratatui::layout::Rect;

use super::pane::clicked_line;
use super::shared::page::{self, Page};
use super::{Key, Later, Pane, Place, RankedHint, Table};
use crate::analysis::{Coefficient, Coefficients};
use crate::data::Class;
use crate::error::Result;
use crate::plot::{Axis, Interval, Sheet, axis_of};
use crate::text;
use crate::tui::jobs::Need;
use crate::tui::keys::PaneAction;
use crate::tui::message::{DONE, Reply};
use crate::tui::notice::worded;
use crate::tui::state::{App, Question};
use crate::tui::widgets::{Align, Painter, StyledLine, TextRole, below, chart, intervals, styled, window};

/// The least width of the plot. Columns of numbers are left out to keep it.
const LEAST_PLOT: u16 = 18;
/// Room for `0.9999350`, and for the longest title.
const NUMBER_WIDTH: u16 = 10;

#[derive(Hash)]
pub struct Forest;

#[derive(Hash)]
pub struct Reading;

struct Drawn {
    coefficients: Coefficients,
    /// One for each term.
    intervals: Vec<Interval>,
    axis: Axis,
}

/// A column of numbers: its title, and each term's cell.
type Column = (&'static str, fn(&Coefficient) -> Option<String>);

/// The most needed first.
const COLUMNS: [Column; 4] = [
    ("estimate", |term| Some(text::significant(term.estimate, 3))),
    ("p", |term| term.p().map(text::probability)),
    ("odds ratio", |term| Some(text::ratio(term.odds_ratio()))),
    ("std error", |term| term.std_error.map(|error| text::significant(error, 3))),
];

fn known(app: &App) -> Option<&Arc<Result<Drawn>>> {
    app.results.get()
}

fn drawn(app: &App) -> Option<&Drawn> {
    app.results.success()
}

fn needs(app: &App) -> Vec<Need> {
    let Some(step_view) = app.step_view() else { return Vec::new() };
    let of_job = step_view.clone();
    let with_intervals = |coefficients: Coefficients| {
        let intervals: Vec<Interval> = coefficients.terms.iter().map(Coefficient::drawn).collect();
        Drawn { axis: axis_of(&intervals), intervals, coefficients }
    };
    let work = move || Some(Coefficients::new(&of_job).map(with_intervals));
    vec![Need::of_step(&step_view.prepared, app.snapshot_number(), work)]
}

impl Pane for Forest {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let Drawn { coefficients, intervals, axis } = match known(place.app).map(|known| &**known) {
            None => return place.waiting(painter, "Coefficients", "working…"),
            Some(Err(why)) => return place.waiting(painter, "Coefficients", &worded(why.diagnostic())),
            Some(Ok(drawn)) => drawn,
        };
        let terms = &coefficients.terms;
        let positive = place.step_view.prepared.problem.classes.short_name(Class::POSITIVE, 16);
        let units = styled![Dim "log-odds of ", Positive positive, Dim ", in each column's own units"];
        let within = place.padded_frame(painter, "Coefficients", &units);
        let position = format!("{} of {}", place.line + 1, text::grouped(terms.len()));
        painter.footnote(within, &styled![Dim position], Align::Left);
        let has_errors = terms.iter().any(|term| term.std_error.is_some());
        let of_lines = if has_errors { ", with 95% intervals" } else { "" };
        painter.footnote(within, &styled![Dim format!("drawn per s.d. or level{of_lines}")], Align::Right);

        let longest = terms.iter().map(|term| term.term.chars().count() + 2).max().unwrap_or(0);
        let name_width = longest.min(usize::from(within.width) / 3) as u16;
        let room = within.width.saturating_sub(name_width + LEAST_PLOT) / (NUMBER_WIDTH + 1);
        let filled = COLUMNS.iter().filter(|column| terms.iter().any(|term| column.1(term).is_some()));
        let columns: Vec<&Column> = filled.take(room.max(1).into()).collect();
        let lay_out = |name: StyledLine, numbers: Vec<StyledLine>| {
            let numbers = numbers.into_iter().map(|number| (number, NUMBER_WIDTH, Align::Right));
            [(name, name_width, Align::Left)].into_iter().chain(numbers)
        };
        let used = (name_width + columns.len() as u16 * (NUMBER_WIDTH + 1) + 2).min(within.width);
        let plot = Rect { x: within.x + used, width: within.width - used, height: within.height.min(1), ..within };
        let titles = columns.iter().map(|column| styled![Dim column.0]).collect();
        painter.cells(within, 0, lay_out(styled![Dim "term"], titles));
        chart::ticks_across(painter, plot, axis, 0.0);

        let body = below(within, 1);
        for (row, line) in (0..).zip(window(place.line, terms.len(), body.height)) {
            let term = &terms[line];
            let flag = if term.flag.is_some() { " !" } else { "" };
            let name = text::abridged(&term.term, usize::from(name_width).saturating_sub(flag.len()));
            let text_role = if term.estimate == 0.0 { TextRole::Dim } else { TextRole::Plain };
            let numbers = columns.iter().map(|column| styled![(text_role) column.1(term).unwrap_or_default()]);
            painter.cells(body, row, lay_out(styled![(text_role) name, Warning flag], numbers.collect()));
            if !term.is_intercept() {
                intervals::draw(painter, Rect { y: body.y + row, ..plot }, axis, &intervals[line]);
            }
            if line == place.line {
                painter.select(Rect { width: used.saturating_sub(1), ..body }, row);
            }
        }
    }

    fn needs(&self, app: &App) -> Vec<Need> {
        needs(app)
    }

    fn table(&self, app: &App) -> Option<Table> {
        let coefficients = drawn(app)?.coefficients.clone();
        Some(Table::with_heading("the coefficients", move || coefficients.table(text::exact)))
    }

    fn figure(&self, app: &App) -> Option<Later<Sheet>> {
        let coefficients = drawn(app)?.coefficients.clone();
        Some(Box::new(move || coefficients.sheet()))
    }

    fn topics(&self, _app: &App) -> Vec<&'static str> {
        vec!["coefficient", "standard-error", "reference"]
    }

    fn hints(&self, app: &App) -> &'static [RankedHint] {
        page::hints(app)
    }

    fn keys(&self) -> &'static [Key] {
        &[(PaneAction::Sort, page::turn)]
    }

    fn answer(&self, app: &mut App, question: Question, name: &str) -> Option<Reply> {
        name.parse::<Page>().ok().filter(|_| question == Question::Page).map(|page| page.show(app))
    }

    fn mouse(&self, app: &mut App, event: MouseEvent, area: Rect) -> Reply {
        clicked_line(event, area, 1, self.line(app), self.line_count(app)).map_or(DONE, |line| self.set_line(app, line))
    }

    fn line_count(&self, app: &App) -> usize {
        drawn(app).map_or(0, |drawn| drawn.intervals.len())
    }
}

impl Pane for Reading {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let Some(Drawn { coefficients, .. }) = drawn(place.app) else { return place.waiting(painter, "In words", "") };
        let selected = coefficients.terms.get(Forest.line(place.app));
        let of_term = selected.map(|term| styled![Plain coefficients.in_words(term)]);
        let notes = coefficients.notes.iter().map(|note| styled![Dim worded(note)]);
        let paragraphs: Vec<StyledLine> = of_term.into_iter().chain(notes).collect();
        place.prose(painter, "In words", &StyledLine::new(), &paragraphs);
    }

    fn needs(&self, app: &App) -> Vec<Need> {
        needs(app)
    }
}
