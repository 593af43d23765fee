//! The Settings pane, and the Data view's pane of how the file was read.

use crossterm::event::MouseEvent;
use ratatui::layout::{Margin, Rect};

use super::pane::clicked_line;
use super::{Pane, Place, RankedHint};
use crate::analysis::glossary::meaning;
use crate::settings::{Group, Kind, Setting, Spec};
use crate::text;
use crate::tui::keys::Rank;
use crate::tui::message::{DONE, Reply};
use crate::tui::notice::Notice;
use crate::tui::requests::nudge::nudge;
use crate::tui::requests::settings::offer;
use crate::tui::state::{App, Identified, PaneState};
use crate::tui::widgets::{Align, Painter, StyledLine, below, inside, styled, window};

/// The rows at the foot of the pane that say what the selected line means, if it has this many in all.
const MEANING_ROWS: u16 = 4;
const ROOMY: u16 = 12;

#[derive(Hash, PartialEq)]
pub enum Settings {
    All,
    OfReading,
}

/// The settings that are folded away until they are asked for. Those that shape the model are in none.
#[derive(Clone, Copy, PartialEq, strum::IntoStaticStr, strum::VariantArray)]
enum Fold {
    Rows,
    Fitting,
    Reading,
}

#[derive(Default, Clone)]
struct Unfolded(Vec<Fold>);

impl PaneState for Unfolded {}

enum Entry {
    /// With its value.
    Setting(&'static Spec, Option<String>),
    /// With how many settings it has, and those that have been given a value.
    Heading { fold: Fold, is_open: bool, count: usize, given: Vec<&'static str> },
}

impl Fold {
    fn of(spec: &Spec) -> Option<Self> {
        use Setting::{
            ClassWeight, Encoding, Holdout, MaxSteps, NoIntercept, Normalize, Probability, Reference, Scale, Threshold,
            Tol,
        };
        match spec.group {
            Group::Model
                if [Normalize, Probability, NoIntercept, Threshold, Reference, Tol, MaxSteps].contains(&spec.id) =>
            {
                Some(Self::Fitting)
            }
            Group::Model => None,
            Group::Rows if [Encoding, Scale, ClassWeight, Holdout].contains(&spec.id) => None,
            Group::Rows => Some(Self::Rows),
            Group::Limits => Some(Self::Fitting),
            Group::Reading => Some(Self::Reading),
        }
    }

    fn meaning(self) -> &'static str {
        match self {
            Self::Rows => "Which classes and rows are fitted.",
            Self::Fitting => "When a run stops, what it may use, and the model's rarer options.",
            Self::Reading => "How the file is read. The Data view shows what came of it.",
        }
    }

    fn toggle(self, app: &mut App) -> Reply {
        app.kept.change(|Unfolded(open): &mut Unfolded| match open.iter().position(|&fold| fold == self) {
            Some(place) => _ = open.remove(place),
            None => open.push(self),
        });
        DONE
    }
}

impl Entry {
    fn meaning(&self) -> &'static str {
        match self {
            Self::Setting(spec, _) => meaning(spec.id),
            Self::Heading { fold, .. } => fold.meaning(),
        }
    }
}

impl Settings {
    fn entries(&self, app: &App) -> Vec<Entry> {
        let used = app.settings();
        let entry = |(spec, value): &(&'static Spec, Option<String>)| Entry::Setting(spec, value.clone());
        if *self == Self::OfReading {
            let of_rows = [Setting::Classes, Setting::Positive, Setting::Negative, Setting::Missing];
            return used
                .iter()
                .filter(|(spec, _)| spec.group == Group::Reading || of_rows.contains(&spec.id))
                .map(entry)
                .collect();
        }
        let within = |fold: Option<Fold>| used.iter().filter(move |(spec, _)| Fold::of(spec) == fold);
        let is_given =
            |spec: &&Spec| app.prepared().is_some_and(|prepared| prepared.settings().text(spec.id).is_some());
        let mut entries: Vec<Entry> = within(None).map(entry).collect();
        for &fold in <Fold as strum::VariantArray>::VARIANTS {
            let is_open = app.kept.get::<Unfolded>().is_some_and(|open| open.0.contains(&fold));
            let given = within(Some(fold)).map(|used| used.0).filter(is_given).map(|spec| spec.name).collect();
            entries.push(Entry::Heading { fold, is_open, count: within(Some(fold)).count(), given });
            entries.extend(within(Some(fold)).filter(|_| is_open).map(entry));
        }
        entries
    }

    fn selected(&self, app: &App) -> Option<Entry> {
        self.entries(app).into_iter().nth(self.line(app))
    }
}

/// The part of the pane's inside that the list has.
fn list_area(within: Rect) -> Rect {
    Rect { height: within.height - if within.height >= ROOMY { MEANING_ROWS } else { 0 }, ..within }
}

impl Pane for Settings {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let entries = self.entries(place.app);
        let within = place.frame(painter, if *self == Self::All { "Settings" } else { "Read as" }, &StyledLine::new());
        let list = list_area(within);
        let visible = window(place.line, entries.len(), list.height);
        let name_length = |entry: &Entry| if let Entry::Setting(spec, _) = entry { spec.name.len() } else { 0 };
        let name_width = entries[visible.clone()].iter().map(name_length).max().unwrap_or(0);
        for (row, line) in (0..).zip(visible.clone()) {
            let is_selected = line == place.line && place.is_focused;
            painter.line(list, row, &words(place, &entries[line], is_selected, name_width));
        }
        if visible.end < entries.len() {
            painter.footnote(within, &styled![Dim format!("▼ {} more", entries.len() - visible.end)], Align::Right);
        }
        if let Some(entry) = entries.get(place.line).filter(|_| list != within) {
            painter.paragraphs(
                below(within, list.height + 1).inner(Margin::new(1, 0)),
                &[styled![Dim entry.meaning()]],
                0,
            );
        }
    }

    fn topics(&self, app: &App) -> Vec<&'static str> {
        let mut entries = self.entries(app);
        entries.rotate_left(self.line(app));
        entries
            .iter()
            .filter_map(|entry| if let Entry::Setting(spec, _) = entry { Some(spec.name) } else { None })
            .collect()
    }

    fn hints(&self, _app: &App) -> &'static [RankedHint] {
        if *self == Self::All { &[(Rank::Third, ("←→", "change"))] } else { &[] }
    }

    fn across(&self, app: &mut App, by: i8) -> Reply {
        match self.selected(app) {
            Some(Entry::Setting(spec, _)) => nudge(app, spec.id, by),
            Some(Entry::Heading { fold, is_open, .. }) if is_open != (by > 0) => fold.toggle(app),
            Some(Entry::Heading { .. }) | None => DONE,
        }
    }

    fn enter(&self, app: &mut App) -> Reply {
        match self.selected(app) {
            Some(Entry::Setting(spec, _)) => offer(app, spec.id),
            Some(Entry::Heading { fold, .. }) => fold.toggle(app),
            None => DONE,
        }
    }

    fn wheel(&self, app: &mut App, by: i8) -> Reply {
        self.scroll(app, by.into())
    }

    fn mouse(&self, app: &mut App, event: MouseEvent, area: Rect) -> Reply {
        let around_list = list_area(inside(area)).outer(Margin::new(1, 1));
        let Some(line) = clicked_line(event, around_list, 0, self.line(app), self.line_count(app)) else { return DONE };
        self.set_line(app, line)?;
        if let Some(Entry::Heading { fold, .. }) = self.selected(app) { fold.toggle(app) } else { DONE }
    }

    fn line_count(&self, app: &App) -> usize {
        self.entries(app).len()
    }

    /// Where the pane has no room for the line's meaning, the footer gives it.
    fn set_line(&self, app: &mut App, line: usize) -> Reply {
        app.lines.insert(self.id(), line);
        if app.area_of(self.id()).is_some_and(|area| inside(area).height < ROOMY) {
            app.notice = self.selected(app).map(|entry| Notice::info(entry.meaning()));
        }
        DONE
    }
}

fn words(place: &Place, entry: &Entry, is_selected: bool, name_width: usize) -> StyledLine {
    match entry {
        Entry::Setting(spec, value) => {
            let name = format!("{:name_width$}", spec.name);
            let value = match (spec.id, value) {
                (Setting::Negative, None) if place.step_view.has_many_classes() => "none".into(),
                _ => shown_value(spec, value.as_deref()),
            };
            if is_selected {
                styled![Key "▸", Strong name, Key " ◂ ", Strong value, Key " ▸"]
            } else if place.step_view.prepared.settings().text(spec.id).is_some() {
                styled![Dim format!(" {name}   "), Strong value]
            } else {
                styled![Dim format!(" {name}   "), Plain value]
            }
        }
        Entry::Heading { fold, is_open, count, given } => {
            let title = format!("{} {}", if *is_open { "−" } else { "+" }, <&str>::from(fold));
            let inside = match &given[..] {
                _ if *is_open => String::new(),
                [] => text::counted(*count, "setting"),
                given => given.join(", "),
            };
            let title = if is_selected { styled![Key "▸", Key title] } else { styled![Plain " ", Accent title] };
            let padding = " ".repeat((name_width + 1).saturating_sub(<&str>::from(fold).len()).max(1));
            [title, styled![Dim padding, Dim inside]].concat()
        }
    }
}

fn shown_value(spec: &Spec, value: Option<&str>) -> String {
    match (spec.id, value) {
        (Setting::Encoding, Some("01")) => "[0/1]  ±1".into(),
        (Setting::Encoding, _) => "0/1  [±1]".into(),
        (Setting::Model, Some("svm")) => "SVM".into(),
        (Setting::Lr, None) => "line search".into(),
        (Setting::Negative, None) => "the others".into(),
        (Setting::Classes, None) => "two".into(),
        (Setting::Threshold, None) => "score=0".into(),
        (Setting::Reference, None) => "commonest".into(),
        (Setting::Sample, None) => "all rows".into(),
        (Setting::C, Some("inf")) => "inf (hard)".into(),
        (_, None)
            if spec.group == Group::Reading
                && ![Setting::Ignore, Setting::Weight, Setting::Categorical].contains(&spec.id) =>
        {
            "auto".into()
        }
        (_, None) => "none".into(),
        (_, Some(value)) if matches!(spec.kind, Kind::Number(..) | Kind::Weights) => {
            value.split(',').flat_map(str::parse).map(text::short).collect::<Vec<_>>().join(",")
        }
        (_, Some(value)) => value.into(),
    }
}
