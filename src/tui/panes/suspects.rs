//! The rows whose labels are most in doubt, to be walked through and mended.

use std::sync::Arc;

use crossterm::event::MouseEvent;
use ratatui::layout::Rect;

use super::pane::clicked_line;
use super::shared::{selection, values};
use super::{Key, Pane, Place, RankedHint, Table, detail};
use crate::analysis::{Audit, Doubt};
use crate::data::{ClassPair, Edit, pair_of};
use crate::error::{Error, Result};
use crate::run::Prepared;
use crate::settings::Setting;
use crate::text;
use crate::tui::controller::Command;
use crate::tui::jobs::{Need, subject_of_settings};
use crate::tui::keys::{PaneAction, Rank};
use crate::tui::message::{DONE, Reply};
use crate::tui::notation::fixed;
use crate::tui::notice::worded;
use crate::tui::requests::pair::other_labels;
use crate::tui::requests::run::tell;
use crate::tui::state::{App, PaneState, Picker, Purpose, Question, View};
use crate::tui::widgets::{Align, Painter, StyledLine, TextRole, below, styled, window};

/// The least that a long class name is cut to. A wide pane gives it more.
const CLASS_WIDTH: usize = 9;

#[derive(Hash)]
pub struct Suspects;

/// While the audit is open, the edits that it began with. Later ones leave its list as it is.
#[derive(Default, Clone)]
struct Opened(Option<String>);

impl PaneState for Opened {}

impl Suspects {
    pub fn is_shown(app: &App) -> bool {
        app.kept.get::<Opened>().is_some_and(|opened| opened.0.is_some())
    }

    pub fn show(app: &mut App) {
        if !Self::is_shown(app) {
            let edits = app.prepared().map(|prepared| format!("{:?}", prepared.setup.edits));
            app.kept.set(Opened(edits));
        }
        app.go_to(View::Vectors);
        app.shows_detail = false;
        app.focus = None;
    }
}

fn known(app: &App) -> Option<&Arc<Result<Audit>>> {
    app.results.get()
}

fn audit(app: &App) -> Option<&Audit> {
    app.results.success()
}

/// The selected suspect, and its row of the dataset.
fn selected(app: &App) -> Option<(&Doubt, u32)> {
    let audit = audit(app)?;
    let doubt = audit.ranked.get(Suspects.line(app))?;
    Some((doubt, audit.problem.train.rows[doubt.index]))
}

impl Pane for Suspects {
    fn draw(&self, painter: &mut Painter, place: &Place) {
        let audit = match known(place.app).map(|known| &**known) {
            None => return place.waiting(painter, "Suspect labels", "Fitting the folds…"),
            Some(Err(why)) => return place.waiting(painter, "Suspect labels", &worded(why.diagnostic())),
            Some(Ok(audit)) => audit,
        };
        let remark = match audit.failure {
            Some(status) => styled![Warning format!("a fold ended as {}", status.name())],
            None => styled![Strong text::grouped(audit.disputed), Dim " get another class out of fold"],
        };
        let within = place.padded_frame(painter, "Suspect labels", &remark);
        let position = format!("{} of {}", place.line + 1, text::grouped(audit.ranked.len()));
        painter.footnote(within, &styled![Dim position], Align::Left);

        let names = audit.problem.classes.names();
        let widest = CLASS_WIDTH.max(usize::from(within.width) / 7);
        let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0).clamp(5, widest);
        let figure = if audit.ranked.iter().take(1).any(|doubt| doubt.probability.is_some()) { "p" } else { "margin" };
        let title = format!("  {:width$} {:width$} {figure:>7}", "label", "rival");
        let shown = window(place.line, audit.ranked.len(), within.height.saturating_sub(1));
        let line = |doubt: &Doubt| (doubt.index, verdict(audit, doubt, &place.step_view.prepared, width));
        values::draw(painter, within, &audit.problem.train, &title, audit.ranked[shown.clone()].iter().map(line));
        painter.select(below(within, 1), place.line.saturating_sub(shown.start) as u16);
    }

    /// The other panes show the selected suspect.
    fn catch_up(&self, app: &mut App) {
        if let Some((_, row)) = selected(app) {
            selection::select(app, Some(row));
        }
    }

    fn needs(&self, app: &App) -> Vec<Need> {
        let Some(prepared) = app.prepared().cloned() else { return Vec::new() };
        let subject = subject_of_settings(&prepared, &[Setting::Threshold.name()], app.kept.copy::<Opened>().0);
        vec![Need::of_fits(subject, move || Audit::new(&prepared))]
    }

    fn table(&self, app: &App) -> Option<Table> {
        let known = known(app).filter(|known| known.is_ok())?.clone();
        let lines = move || known.iter().flat_map(|audit| audit.table(None, usize::MAX, text::exact)).collect();
        Some(Table::with_heading("the suspects", lines))
    }

    fn topics(&self, _app: &App) -> Vec<&'static str> {
        vec!["suspect", "folds"]
    }

    fn pair(&self, app: &App) -> Option<ClassPair> {
        let (doubt, _) = selected(app)?;
        Some(pair_of(audit(app)?.problem.train.class[doubt.index], doubt.rival))
    }

    fn hints(&self, _app: &App) -> &'static [RankedHint] {
        &[(Rank::First, ("t", "relabel")), (Rank::Second, ("Enter", "detail")), (Rank::Second, ("A", "leave"))]
    }

    fn enter(&self, app: &mut App) -> Reply {
        detail::toggle(app, app.is_small())
    }

    fn keys(&self) -> &'static [Key] {
        &[
            (PaneAction::Audit, toggle),
            (PaneAction::Flip, relabel),
            (PaneAction::Filter, keep_order),
            (PaneAction::Sort, keep_order),
            (PaneAction::Reverse, keep_order),
            (PaneAction::Remove, |app| edit_and_go_on(app, |row| Edit::Remove { row })),
        ]
    }

    fn answer(&self, app: &mut App, question: Question, name: &str) -> Option<Reply> {
        let label = app.prepared().filter(|_| question == Question::Relabel)?.problem.train.dataset.label_code(name);
        Some(edit_and_go_on(app, |row| Edit::Relabel { row, label }))
    }

    fn back_out(&self, app: &mut App) -> bool {
        app.view == View::Vectors && app.kept.change(|opened: &mut Opened| opened.0.take().is_some())
    }

    fn close(&self, app: &mut App) {
        self.back_out(app);
    }

    fn mouse(&self, app: &mut App, event: MouseEvent, area: Rect) -> Reply {
        clicked_line(event, area, 1, self.line(app), self.line_count(app)).map_or(DONE, |line| self.set_line(app, line))
    }

    fn line_count(&self, app: &App) -> usize {
        audit(app).map_or(0, |audit| audit.ranked.len())
    }
}

/// What has been done about a row, its class, its rival and its figure.
fn verdict(audit: &Audit, doubt: &Doubt, now: &Prepared, width: usize) -> StyledLine {
    let then = &audit.problem;
    let own = then.train.class[doubt.index];
    let done = match now.problem.train.index_of(then.train.rows[doubt.index]) {
        None => "x",
        Some(index) if now.problem.train.class[index] != own => "*",
        Some(_) => " ",
    };
    let name = |class| (TextRole::of_class(class), format!(" {:width$}", then.classes.short_name(class, width)));
    let figure = doubt.probability.map_or_else(|| fixed(doubt.margin), text::probability);
    let text_role = if doubt.margin < 0.0 { TextRole::Warning } else { TextRole::Dim };
    vec![(TextRole::Strong, done.into()), name(own), name(doubt.rival), (text_role, format!(" {figure:>7}"))]
}

fn keep_order(_app: &mut App) -> Reply {
    Err(Error::usage("suspects are listed by doubt. A goes back to the table that can be sorted and filtered."))
}

fn toggle(app: &mut App) -> Reply {
    if !Suspects.back_out(app) {
        Suspects::show(app);
    }
    DONE
}

/// Where it has to ask for the label, the rival comes first.
fn relabel(app: &mut App) -> Reply {
    let Some(((doubt, _), audit)) = selected(app).zip(audit(app)) else { return DONE };
    let Some(mut choices) = other_labels(app, audit.problem.train.class[doubt.index]) else {
        return edit_and_go_on(app, |row| Edit::Flip { row });
    };
    choices.sort_by_key(|choice| choice.0 != audit.problem.classes.name(doubt.rival));
    let train = &audit.problem.train;
    let title = format!("Make {} {} which class?", train.dataset.row_noun(), train.short_id(doubt.index));
    app.dialog = Some(Picker::dialog(title, Purpose::Pane(Question::Relabel), choices));
    DONE
}

fn edit_and_go_on(app: &mut App, edit: impl Fn(u32) -> Edit) -> Reply {
    let Some(((_, row), prepared)) = selected(app).zip(app.prepared()) else { return DONE };
    if prepared.problem.train.index_of(row).is_none() {
        return Err(Error::usage("this row is removed. In the Edits pane, x brings it back."));
    }
    Suspects.scroll(app, 1)?;
    tell(Command::Edit(edit(row)))
}
