//! What the frame asks of a pane. Only drawing has no default.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Margin, Position, Rect};

use super::table::{Later, Table};
use crate::data::ClassPair;
use crate::plot::Sheet;
use crate::run::StepView;
use crate::tui::jobs::Need;
use crate::tui::keys::{Hint, PaneAction, Rank};
use crate::tui::message::{DONE, Reply};
use crate::tui::requests::run;
use crate::tui::state::{App, Identified, Question};
use crate::tui::widgets::{Painter, StyledLine, below, inside, styled, window};

/// One of a pane's own keys, and what it does.
pub type Key = (PaneAction, fn(&mut App) -> Reply);

pub type RankedHint = (Rank, Hint);

/// How far a pane of text can be scrolled. Its drawing stops at its last line.
const LINES_OF_TEXT: usize = 40;

/// A pane is a small value that derives `Hash`. What it remembers is a `PaneState` in `App::kept`.
pub trait Pane: Identified {
    fn draw(&self, painter: &mut Painter, place: &Place);

    /// Brings its state up to date after a message, while it is on screen.
    fn catch_up(&self, _app: &mut App) {}

    /// The results of side jobs that it draws from.
    fn needs(&self, _app: &App) -> Vec<Need> {
        Vec::new()
    }

    /// The row whose α the controller should follow for it.
    fn watched_row(&self, _app: &App) -> Option<u32> {
        None
    }

    /// Its numbers, for `:export FILE.csv`.
    fn table(&self, _app: &App) -> Option<Table> {
        None
    }

    /// Its plot, for `:export FILE.svg`.
    fn figure(&self, _app: &App) -> Option<Later<Sheet>> {
        None
    }

    /// The words of the glossary that explain what it shows, the selected one first.
    fn topics(&self, _app: &App) -> Vec<&'static str> {
        Vec::new()
    }

    /// Of many classes, the two that its selection is about.
    fn pair(&self, _app: &App) -> Option<ClassPair> {
        None
    }

    // Keys while it has the focus.

    fn takes_focus(&self) -> bool {
        true
    }

    fn hints(&self, _app: &App) -> &'static [RankedHint] {
        &[]
    }

    fn across(&self, app: &mut App, by: i8) -> Reply {
        run::move_by(app, by.into())
    }

    fn down(&self, app: &mut App, by: i8) -> Reply {
        self.scroll(app, by.into())
    }

    fn page(&self, app: &mut App, by: i8) -> Reply {
        let lines = app.area_of(self.id()).map_or(1, |area| area.height.saturating_sub(3).max(1));
        self.scroll(app, lines as isize * isize::from(by))
    }

    fn end(&self, app: &mut App, end: i8) -> Reply {
        self.scroll(app, isize::from(end) * (isize::MAX / 2))
    }

    fn enter(&self, app: &mut App) -> Reply {
        app.zoomed = !app.zoomed;
        DONE
    }

    /// What a pane's key means while this one has the focus.
    fn takes(&self, action: PaneAction) -> PaneAction {
        action
    }

    // Keys that reach it without the focus.

    fn keys(&self) -> &'static [Key] {
        &[]
    }

    /// Takes the user's text, if the question is its own.
    fn answer(&self, _app: &mut App, _question: Question, _text: &str) -> Option<Reply> {
        None
    }

    /// Drops what the user has picked up in it, on Esc or a change of view. Says whether there was anything.
    fn let_go(&self, _app: &mut App) -> bool {
        false
    }

    /// Clears a filter or a cursor on Esc. Says whether there was one.
    fn back_out(&self, _app: &mut App) -> bool {
        false
    }

    /// Leaves the screen, if it has taken the place of its view's usual panes.
    fn close(&self, _app: &mut App) {}

    // The mouse over it.

    fn wheel(&self, app: &mut App, by: i8) -> Reply {
        self.scroll(app, 3 * isize::from(by))
    }

    fn mouse(&self, _app: &mut App, _event: MouseEvent, _area: Rect) -> Reply {
        DONE
    }

    // Its lines.

    fn line_count(&self, _app: &App) -> usize {
        LINES_OF_TEXT
    }

    /// The selected line, or the first one shown.
    fn line(&self, app: &App) -> usize {
        app.lines.get(&self.id()).map_or(0, |&line| line.min(self.line_count(app).saturating_sub(1)))
    }

    fn set_line(&self, app: &mut App, line: usize) -> Reply {
        app.lines.insert(self.id(), line);
        DONE
    }

    fn scroll(&self, app: &mut App, by: isize) -> Reply {
        self.set_line(app, self.line(app).saturating_add_signed(by))
    }
}

/// One pane, about to be drawn.
pub struct Place<'a> {
    pub app: &'a App,
    /// The step on screen, of the run in front.
    pub step_view: &'a StepView,
    pub area: Rect,
    pub is_focused: bool,
    /// See [`Pane::line`].
    pub line: usize,
}

impl Place<'_> {
    pub fn frame(&self, painter: &mut Painter, title: &str, remark: &StyledLine) -> Rect {
        painter.frame(self.area, title, remark, self.is_focused)
    }

    /// As [`Self::frame`], with a space left inside the border.
    pub fn padded_frame(&self, painter: &mut Painter, title: &str, remark: &StyledLine) -> Rect {
        self.frame(painter, title, remark).inner(Margin::new(1, 0))
    }

    /// A pane of text that scrolls.
    pub fn prose(&self, painter: &mut Painter, title: &str, remark: &StyledLine, paragraphs: &[StyledLine]) {
        let within = self.padded_frame(painter, title, remark);
        painter.paragraphs(within, paragraphs, self.line);
    }

    /// A pane whose side job has not finished yet.
    pub fn waiting(&self, painter: &mut Painter, title: &str, words: &str) {
        self.prose(painter, title, &StyledLine::new(), &[styled![Dim words]]);
    }

    /// Joins sections of text, with blank lines between them if there is room.
    pub fn sections(&self, sections: &[Vec<StyledLine>]) -> Vec<StyledLine> {
        if self.area.height >= 20 { sections.join(&StyledLine::new()) } else { sections.concat() }
    }
}

/// The line that a click falls on, in a pane that lists `count` of them around `selected`, under `headings` rows.
pub fn clicked_line(event: MouseEvent, pane: Rect, headings: u16, selected: usize, count: usize) -> Option<usize> {
    let list = below(inside(pane), headings);
    let is_click = event.kind == MouseEventKind::Down(MouseButton::Left);
    if !is_click || !list.contains(Position::new(event.column, event.row)) {
        return None;
    }
    window(selected, count, list.height).nth((event.row - list.y).into())
}
