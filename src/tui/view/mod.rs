//! Drawing the panes and the frame around them. It reads the state and changes nothing.

mod chrome;
mod dialog;
mod help;

pub use chrome::{farewell, timeline_area};
pub use dialog::overflow as dialog_overflow;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

use super::layout::Layout;
use super::panes::Place;
use super::state::App;
use super::widgets::Painter;

pub fn draw(app: &App) -> Buffer {
    let mut buffer = Buffer::empty(Rect::new(0, 0, app.size.0, app.size.1));
    let painter = &mut Painter { buffer: &mut buffer, theme: app.theme() };
    let layout = Layout::of(app);
    if let Some(step_view) = app.step_view() {
        for (pane, area) in layout.on_screen() {
            let is_focused = app.focus == Some(pane.id());
            pane.draw(painter, &Place { app, step_view, area, is_focused, line: pane.line(app) });
        }
    }
    chrome::draw(painter, app, &layout);
    dialog::draw(painter, app, &layout);
    buffer
}
