//! The Settings pane, and the Data view's pane of how the file was read.

use crossterm::event::MouseEvent;
use ratatui::layout::{Margin, Rect};

use super::pane::clicked_line;
use super::{Pane, Place, RankedHint};
use crate::settings::{Group, Kind, Setting, Spec};
use crate::text;
use crate::tui::keys::Rank;
use crate::tui::message::{DONE, Reply};
use crate::tui::requests::nudge::nudge;
use crate::tui::requests::settings::offer;
use crate::tui::state::App;
use crate::tui::widgets::{Align, Painter, StyledLine, below, styled, window};

#[derive(Hash, PartialEq)]
pub enum Settings {
    All,
    OfReading,
}

impl Settings {
    fn listed(&self, app: &App) -> Vec<(&'static Spec, Option<String>)> {
        let of_rows = [Setting::Positive, Setting::Negative, Setting::Missing];
        let mut listed = app.settings();
        listed.retain(|(spec, _)| *self == Self::All || spec.group == Group::Reading || of_rows.contains(&spec.id));
        listed
    }

    fn selected(&self, app: &App) -> Option<Setting> {
        Some(self.listed(app).get(self.line(app))?.0.id)
    }
}

impl Pane for Settings {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let listed = self.listed(place.app);
        let within = place.frame(painter, if *self == Self::All { "Settings" } else { "Read as" }, &StyledLine::new());
        let visible = window(place.line, listed.len(), within.height);
        let name_width = listed[visible.clone()].iter().map(|(spec, _)| spec.name.len()).max().unwrap_or(0);
        for (row, line) in (0..).zip(visible.clone()) {
            let (spec, value) = &listed[line];
            let name = format!("{:name_width$}", spec.name);
            let value = shown_value(spec, value.as_deref());
            let words = if line == place.line && place.is_focused {
                styled![Key "▸", Strong name, Key " ◂ ", Strong value, Key " ▸"]
            } else if place.step_view.prepared.settings().text(spec.id).is_some() {
                styled![Dim format!(" {name}   "), Strong value]
            } else {
                styled![Dim format!(" {name}   "), Plain value]
            };
            painter.line(within, row, &words);
        }
        if visible.end < listed.len() {
            painter.footnote(within, &styled![Dim format!("▼ {} more", listed.len() - visible.end)], Align::Right);
        }
        // With room to spare, the selected setting explains itself.
        let spare = below(within, listed.len() as u16 + 1);
        if let Some((spec, _)) = listed.get(place.line).filter(|_| spare.height >= 2 && place.is_focused) {
            painter.paragraphs(spare.inner(Margin::new(1, 0)), &[styled![Dim spec.help]], 0);
        }
    }

    fn hints(&self) -> &'static [RankedHint] {
        if *self == Self::All { &[(Rank::Third, ("←→", "change"))] } else { &[] }
    }

    fn across(&self, app: &mut App, by: i8) -> Reply {
        self.selected(app).map_or(DONE, |setting| nudge(app, setting, by))
    }

    fn enter(&self, app: &mut App) -> Reply {
        self.selected(app).map_or(DONE, |setting| offer(app, setting))
    }

    fn wheel(&self, app: &mut App, by: i8) -> Reply {
        self.scroll(app, by.into())
    }

    fn mouse(&self, app: &mut App, event: MouseEvent, area: Rect) -> Reply {
        let clicked = clicked_line(event, area, 0, self.line(app), self.line_count(app));
        clicked.map_or(DONE, |line| self.set_line(app, line))
    }

    fn line_count(&self, app: &App) -> usize {
        self.listed(app).len()
    }
}

fn shown_value(spec: &Spec, value: Option<&str>) -> String {
    match (spec.id, value) {
        (Setting::Encoding, Some("01")) => "[0/1]  ±1".into(),
        (Setting::Encoding, _) => "0/1  [±1]".into(),
        (Setting::Model, Some("svm")) => "SVM".into(),
        (Setting::Lr, None) => "line search".into(),
        (Setting::Negative, None) => "the others".into(),
        (Setting::Sample, None) => "all rows".into(),
        (Setting::C, Some("inf")) => "inf (hard)".into(),
        (_, None) if spec.group == Group::Reading && spec.id != Setting::Ignore => "auto".into(),
        (_, None) => "none".into(),
        (_, Some(value)) if matches!(spec.kind, Kind::Number(..) | Kind::Weights) => {
            value.split(',').flat_map(str::parse).map(text::short).collect::<Vec<_>>().join(",")
        }
        (_, Some(value)) => value.into(),
    }
}
