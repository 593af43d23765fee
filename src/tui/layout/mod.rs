//! Where everything is, for drawing and for the mouse alike. `views/` alone names the panes.

mod views;

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout as Split, Rect};
use views::{Placed, RESIDENTS};

use super::notice::worded_remedy;
use super::panes::Pane;
use super::state::App;

/// A small window shows one pane at a time, of those that a window of this size would have.
const NOMINAL: Rect = Rect::new(0, 0, 120, 40);

pub struct Layout {
    pub tabs: Rect,
    pub banner: Rect,
    pub status: Rect,
    pub footer: Rect,
    /// The view's panes, in the order in which Tab visits them.
    panes: Vec<Placed>,
    /// The focused pane's place among them.
    focus: Option<usize>,
    /// The whole room for panes, if the focused one has it to itself.
    zoom: Option<Rect>,
    is_small: bool,
}

fn banner_height(app: &App) -> u16 {
    let (width, height) = app.size;
    let Some(finding) = app.headline() else { return 0 };
    let length = finding.text().chars().count() + worded_remedy(finding).len() + 24;
    let lines = length.div_ceil(usize::from(width.max(20)) - 4) as u16;
    let most = if app.is_headline_read() { 1 } else { 3 };
    lines.min(most).min(height / 7)
}

impl Layout {
    pub fn of(app: &App) -> Self {
        let (width, height) = app.size;
        let bar = Length(u16::from(height >= 6));
        let rows = Split::vertical([bar, Fill(1), Length(banner_height(app)), Length(1), bar]);
        let [tabs, body, banner, status, footer] = rows.areas(Rect::new(0, 0, width, height));
        let is_small = app.is_small();
        let mut panes = views::arrange(app, if is_small { NOMINAL } else { body });
        panes.retain(|(_, area)| !area.is_empty());

        let focusable = || (0..panes.len()).filter(|&place| is_small || panes[place].0.takes_focus());
        let focus = focusable().find(|&place| Some(panes[place].0.id()) == app.focus).or(focusable().next());
        let zoom = (is_small || app.zoomed).then_some(body);
        Self { tabs, banner, status, footer, panes, focus, zoom, is_small }
    }

    pub fn focused(&self) -> Option<&dyn Pane> {
        Some(&*self.panes[self.focus?].0)
    }

    pub fn on_screen(&self) -> impl Iterator<Item = (&dyn Pane, Rect)> {
        let tiled = self.panes.iter().filter(|_| self.zoom.is_none()).map(|(pane, area)| (&**pane, *area));
        tiled.chain(self.focused().zip(self.zoom))
    }

    /// The panes that Tab visits, on screen or not.
    pub fn focusable(&self) -> impl Iterator<Item = &dyn Pane> {
        self.of_view().filter(|pane| self.is_small || pane.takes_focus())
    }

    /// The panes that a pane's own key is offered to, in order.
    pub fn listeners(&self) -> impl Iterator<Item = &dyn Pane> {
        self.focused().into_iter().chain(self.of_view()).chain(RESIDENTS.iter().copied())
    }

    fn of_view(&self) -> impl Iterator<Item = &dyn Pane> {
        self.panes.iter().map(|(pane, _)| &**pane)
    }
}
