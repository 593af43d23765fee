//! Parts of an area, and of a list.

use ratatui::layout::{Margin, Rect};

/// The area within a pane's border.
pub fn inside(area: Rect) -> Rect {
    area.inner(Margin::new(1, 1))
}

/// The lines of a list to show, so that the selected one stays near the middle.
pub fn window(selected: usize, count: usize, height: u16) -> std::ops::Range<usize> {
    let first = selected.saturating_sub(usize::from(height) / 2).min(count.saturating_sub(height.into()));
    first..count.min(first + usize::from(height))
}

/// What is left of an area below its first rows.
pub fn below(area: Rect, rows: u16) -> Rect {
    Rect { y: area.y + rows, height: area.height.saturating_sub(rows), ..area }
}

/// The lines to show under a heading, from `first` on or else the last ones that fill the area.
pub fn lines_under_heading(first: usize, count: usize, area: Rect) -> std::ops::Range<usize> {
    let room = usize::from(area.height.saturating_sub(1));
    let first = first.min(count.saturating_sub(room.max(1)));
    first..count.min(first + room)
}
