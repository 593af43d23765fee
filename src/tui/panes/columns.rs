//! The Data view's columns: their roles, values and spread by class.

use crossterm::event::MouseEvent;
use ratatui::layout::Rect;

use super::pane::clicked_line;
use super::{Key, Pane, Place, RankedHint, Table};
use crate::analysis::{ColumnSummary, summarise_columns};
use crate::data::{Class, Content, Role};
use crate::error::Error;
use crate::settings::{join_list, split_list};
use crate::text;
use crate::tui::jobs::Need;
use crate::tui::keys::{PaneAction, Rank};
use crate::tui::message::{DONE, Reply};
use crate::tui::notice::worded;
use crate::tui::requests::settings::assign;
use crate::tui::state::{App, View};
use crate::tui::widgets::{Align, Painter, StyledLine, TextRole, below, chart, styled, window};

/// From this width on, types are shown and the histograms have all their bins.
const WIDE: u16 = 76;

#[derive(Hash)]
pub struct Columns;

fn summaries(app: &App) -> Option<&[ColumnSummary]> {
    Some(app.results.get::<Vec<ColumnSummary>>()?)
}

impl Pane for Columns {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let Some(columns) = summaries(place.app) else { return place.waiting(painter, "Columns", "counting…") };
        let position = format!("{} of {}", (place.line + 1).min(columns.len()), text::grouped(columns.len()));
        let within = place.frame(painter, "Columns", &styled![Dim position]);
        // Of very wide sparse data, only the first are summed up.
        if let Content::Sparse { names, .. } = &place.step_view.prepared.problem.train.dataset.content
            && names.len() > columns.len()
        {
            let note = format!("the first {} of {}", text::grouped(columns.len()), text::grouped(names.len()));
            painter.footnote(within, &styled![Dim note], Align::Right);
        }
        let is_wide = within.width >= WIDE;
        let longest_name = columns.iter().map(|column| column.name.chars().count()).max().unwrap_or(0) as u16;
        let name_width = longest_name.clamp(6, (within.width / 4).max(6));
        let (kind_width, bars_width) = if is_wide { (9, 21) } else { (0, 11) };
        let about_width = within.width.saturating_sub(name_width + kind_width + bars_width + 10).min(44);
        let lay_out = |[mark, name, kind, about, missing, bars]: [StyledLine; 6]| {
            [
                (mark, 1, Align::Left),
                (name, name_width, Align::Left),
                (kind, kind_width, Align::Left),
                (about, about_width, Align::Left),
                (missing, 4, Align::Right),
                (bars, bars_width, Align::Left),
            ]
        };
        let mut heading = ["", "name", "type", "values", "miss", ""].map(|title| styled![Dim title]);
        let classes = &place.step_view.prepared.problem.classes;
        let glyphs = classes.glyphs();
        heading[5] = if classes.are_many() {
            styled![Dim "class means"]
        } else if is_wide {
            styled![Positive "● positive ", Negative "○ negative"]
        } else {
            styled![Positive "● pos ", Negative "○ neg"]
        };
        painter.cells(within, 0, lay_out(heading));
        let body = below(within, 1);
        for (row, line) in (0..).zip(window(place.line, columns.len(), body.height)) {
            let mut cells = cells(&columns[line], is_wide);
            if classes.are_many() {
                cells[5] = means(&columns[line], &glyphs, bars_width.into());
            }
            painter.cells(body, row, lay_out(cells));
            if line == place.line && place.is_focused {
                painter.select(Rect { width: (name_width + 2).min(body.width), ..body }, row);
            }
        }
    }

    fn needs(&self, app: &App) -> Vec<Need> {
        let Some(prepared) = app.prepared() else { return Vec::new() };
        let problem = prepared.problem.clone();
        let key = (std::sync::Arc::as_ptr(&problem), problem.train.len());
        vec![Need::of_step(prepared, key, move || Some(summarise_columns(&problem))).unawaited()]
    }

    fn table(&self, app: &App) -> Option<Table> {
        let row = |column: &ColumnSummary| {
            vec![column.name.clone(), column.kind.into(), column.missing.to_string(), about(column)]
        };
        Some(Table::new("the columns", &["column", "type", "missing", "values"], summaries(app)?.iter().map(row)))
    }

    fn hints(&self, _app: &App) -> &'static [RankedHint] {
        &[(Rank::First, ("Enter", "use or drop"))]
    }

    /// Leaves the selected column out if it is a feature, and makes it one if it is not.
    fn enter(&self, app: &mut App) -> Reply {
        let Some((prepared, columns)) = app.prepared().zip(summaries(app)) else { return DONE };
        let Some(ColumnSummary { name, role, .. }) = columns.get(self.line(app)) else { return DONE };
        if prepared.problem.train.dataset.provenance.is_gram {
            return Err(Error::usage("a kernel matrix is used whole. To leave out a row, press x in view 2."));
        }
        let [used, ignored] =
            ["use", "ignore"].map(|list| prepared.settings().get(list).map(split_list).unwrap_or_default());
        let is_feature = |column: &&ColumnSummary| column.role == Role::Feature;
        let features: Vec<String> = columns.iter().filter(is_feature).map(|column| column.name.clone()).collect();

        let assignments = match role {
            Role::Weight => vec![("weight", None)],
            Role::Label | Role::Sequence => {
                return Err(Error::usage(format!("{name} is the {}. L chooses another label.", role.name())));
            }
            Role::Feature if features.len() == 1 => {
                return Err(Error::usage("a model needs one feature at least. Add another first."));
            }
            Role::Feature if used.is_empty() => vec![("ignore", with(ignored, name))],
            Role::Feature => vec![("use", without(features, name))],
            _ if used.is_empty() && ignored.contains(name) => vec![("ignore", without(ignored, name))],
            Role::Id | Role::Unused(_) => vec![("use", with(features, name)), ("ignore", None)],
        };
        assign(app, assignments)
    }

    fn keys(&self) -> &'static [Key] {
        &[(PaneAction::Categorical, toggle_categorical)]
    }

    fn mouse(&self, app: &mut App, event: MouseEvent, area: Rect) -> Reply {
        let clicked = clicked_line(event, area, 1, self.line(app), self.line_count(app));
        clicked.map_or(DONE, |line| self.set_line(app, line))
    }

    fn line_count(&self, app: &App) -> usize {
        summaries(app).map_or(0, <[_]>::len)
    }
}

fn with(list: Vec<String>, name: &str) -> Option<String> {
    Some(join_list(&[list, vec![name.into()]].concat()))
}

fn without(mut list: Vec<String>, name: &str) -> Option<String> {
    list.retain(|other| other != name);
    (!list.is_empty()).then(|| join_list(&list))
}

/// Reads the selected column's numbers as categories, or as numbers again.
fn toggle_categorical(app: &mut App) -> Reply {
    let selected = summaries(app).filter(|_| app.view == View::Data).and_then(|all| all.get(Columns.line(app)));
    let Some((prepared, ColumnSummary { name, role, kind, .. })) = app.prepared().zip(selected) else {
        return Err(Error::usage("no column is selected. Press 4 and pick one."));
    };
    let listed = prepared.settings().get("categorical").map(split_list).unwrap_or_default();
    let list = if listed.contains(name) {
        without(listed, name)
    } else if *role != Role::Feature {
        return Err(Error::usage(format!("{name} is no feature, so its type does not matter.")));
    } else if prepared.problem.train.dataset.columns().is_empty() {
        return Err(Error::usage(format!("{name} is a sparse feature, and only a table's columns can be categories.")));
    } else if *kind == "category" {
        return Err(Error::usage(format!("{name} is not made of numbers, so it can only be categories.")));
    } else {
        with(listed, name)
    };
    assign(app, vec![("categorical", list)])
}

/// Its values, or why it is not used.
fn about(column: &ColumnSummary) -> String {
    if let Role::Unused(unused) = column.role { worded(&unused.why()) } else { column.about.clone() }
}

/// Each class's glyph where its mean lies in the column's range. Classes that meet are a star.
fn means(column: &ColumnSummary, glyphs: &[&str], width: usize) -> StyledLine {
    let mut strip = vec![None; if column.means.is_empty() { 0 } else { width }];
    for (class, share) in Class::first(column.means.len()).zip(&column.means).filter(|(_, share)| share.is_finite()) {
        let cell = &mut strip[((share * width as f64) as usize).min(width - 1)];
        *cell = Some(if cell.is_some() {
            (TextRole::Plain, "*")
        } else {
            (TextRole::of_class(class), glyphs[class.index()])
        });
    }
    strip
        .into_iter()
        .map(|cell| cell.unwrap_or((TextRole::Dim, "·")))
        .map(|(text_role, sign)| (text_role, sign.into()))
        .collect()
}

fn cells(column: &ColumnSummary, is_wide: bool) -> [StyledLine; 6] {
    let (mark, text_role) = match column.role {
        Role::Feature | Role::Sequence => ("x", TextRole::Plain),
        Role::Label => ("y", TextRole::Accent),
        Role::Weight => ("c", TextRole::Accent),
        Role::Id | Role::Unused(_) => (" ", TextRole::Dim),
    };
    let bars = |class: Class| -> StyledLine {
        let bins = column.histograms[class.index()].chunks(if is_wide { 1 } else { 2 });
        let counts: Vec<usize> = bins.map(|bins| bins.iter().sum()).collect();
        let tallest = counts.iter().copied().max().unwrap_or(0).max(1) as f64;
        counts.iter().map(|&count| (TextRole::of_class(class), chart::level(count as f64 / tallest).into())).collect()
    };
    [
        styled![Key mark],
        styled![(text_role) column.name],
        styled![Dim column.kind],
        styled![(text_role) about(column)],
        if column.missing > 0 { styled![Strong column.missing] } else { StyledLine::new() },
        [bars(Class::POSITIVE), styled![Plain chart::level(0.0)], bars(Class::NEGATIVE)].concat(),
    ]
}
