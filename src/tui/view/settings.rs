//! The Settings pane, and the Data view's pane of how the file was read.

use super::Place;
use crate::settings::{Group, Kind, Setting, Spec};
use crate::text;
use crate::tui::state::{Pane, window};
use crate::tui::widgets::{Align, Painter, StyledLine, TextRole, styled};

fn shown_value(spec: &Spec, value: Option<&str>) -> String {
    match (spec.name, value) {
        ("encoding", Some("01")) => "[0/1]  ±1".into(),
        ("encoding", _) => "0/1  [±1]".into(),
        ("model", Some("svm")) => "SVM".into(),
        ("lr", None) => "line search".into(),
        ("negative", None) => "the others".into(),
        ("sample", None) => "all rows".into(),
        ("C", Some("inf")) => "inf (hard)".into(),
        (_, None) if spec.group == Group::Reading && spec.id != Setting::Ignore => "auto".into(),
        (_, None) => "none".into(),
        (_, Some(value)) if matches!(spec.kind, Kind::Number(..) | Kind::Weights) => {
            value.split(',').flat_map(str::parse).map(text::short).collect::<Vec<_>>().join(",")
        }
        (_, Some(value)) => value.into(),
    }
}

pub fn draw(painter: &mut Painter, place: &Place) {
    let rows = place.app.setting_rows(place.pane);
    let selected = place.app.line(place.pane);
    let within =
        place.frame(painter, if place.pane == Pane::Settings { "Settings" } else { "Read as" }, &StyledLine::new());
    let visible = window(selected, rows.len(), within.height);
    let name_width = rows[visible.clone()].iter().map(|row| row.0.name.len()).max().unwrap_or(0);
    for (row, line) in (0..).zip(visible.clone()) {
        let spec = rows[line].0;
        let value = shown_value(rows[line].0, rows[line].1.as_deref());
        let name = format!("{:name_width$}", spec.name);
        let is_set = place.step_view.prepared.settings().get(spec.name).is_some();
        let words = if line == selected && place.is_focused() {
            styled![Key "▸", Strong name, Key " ◂ ", Strong value, Key " ▸"]
        } else {
            styled![Dim format!(" {name}   "), (if is_set { TextRole::Strong } else { TextRole::Plain }) value]
        };
        painter.line(within, row, &words);
    }
    if visible.end < rows.len() {
        painter.footnote(within, &styled![Dim format!("▼ {} more", rows.len() - visible.end)], Align::Right);
    }
    // With room to spare, the selected setting explains itself.
    let spare = within.height.saturating_sub(rows.len() as u16 + 1);
    if let Some((spec, _)) = rows.get(selected).filter(|_| spare >= 2 && place.is_focused()) {
        let area = ratatui::layout::Rect {
            x: within.x + 1,
            y: within.bottom() - spare,
            width: within.width.saturating_sub(2),
            height: spare,
        };
        painter.paragraphs(area, &[styled![Dim spec.help]], 0);
    }
}
