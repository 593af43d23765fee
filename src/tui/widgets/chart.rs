//! Axes with their ticks, and bars.

use ratatui::layout::{Position, Rect};

use super::{Align, Dots, Painter, TextRole, styled};
use crate::plot::Axis;

pub struct Frame<'a> {
    pub across: &'a Axis,
    pub up: &'a Axis,
    /// The least distance between ticks on each axis: 1 where the values are whole.
    pub finest: [f64; 2],
}

impl Frame<'_> {
    fn ticks_up(&self, height: u16) -> Vec<(f64, String)> {
        let most = usize::from(height / 2).clamp(2, 7);
        Some(self.up.ticks(most, self.finest[1]))
            .filter(|ticks| ticks.len() >= 2)
            .unwrap_or_else(|| self.up.ticks(2 * most, self.finest[1]))
    }

    /// What is left of `area` for the plot itself.
    pub fn plot_area(&self, area: Rect) -> Rect {
        let height = area.height.saturating_sub(1);
        let gutter = self.ticks_up(height).iter().map(|tick| tick.1.len() as u16).max().unwrap_or(0).max(3) + 1;
        if area.width < gutter + 8 || height < 2 {
            area
        } else {
            Rect { x: area.x + gutter, width: area.width - gutter, height, ..area }
        }
    }

    /// Draws the axes, and returns the plot's area.
    pub fn draw(&self, painter: &mut Painter, area: Rect) -> Rect {
        let plot = self.plot_area(area);
        if plot == area {
            return plot;
        }
        (plot.top()..plot.bottom()).for_each(|y| painter.sign(Position::new(plot.x - 1, y), "│", TextRole::Dim));
        let mut last_row = None;
        for (value, label) in self.ticks_up(plot.height) {
            let Some(at) =
                Dots::cell(plot, [0.0, self.up.share(value)]).filter(|at| last_row.replace(at.y) != Some(at.y))
            else {
                continue;
            };
            painter.aligned(
                Rect { width: plot.x - area.x, ..area },
                at.y - area.y,
                &styled![Dim format!("{label}┤")],
                Align::Right,
            );
        }
        ticks_across(painter, Rect { y: plot.bottom(), height: 1, ..plot }, self.across, self.finest[0]);
        plot
    }
}

/// Writes an axis's labels along a row, each centred on its true place, and none over another.
pub fn ticks_across(painter: &mut Painter, row: Rect, axis: &Axis, finest: f64) {
    let mut free = row.x;
    for (value, label) in axis.ticks(usize::from(row.width / 7).clamp(2, 12), finest) {
        let (Some(at), length) = (Dots::cell(row, [axis.share(value), 0.5]), label.len() as u16) else { continue };
        let x = at.x.saturating_sub(length / 2).min(row.right().saturating_sub(length)).max(row.x);
        if x >= free && x + length <= row.right() {
            painter.line(Rect { x, width: length, ..row }, 0, &styled![Dim label]);
            free = x + length + 1;
        }
    }
}

/// A block of a height from 0 to 1; anything above 0 shows.
pub fn level(share: f64) -> &'static str {
    [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"]
        [if share > 0.0 { ((8.0 * share).round() as usize).clamp(1, 8) } else { 0 }]
}

/// A cell of a density from 0 to 1.
pub fn shade(share: f64) -> &'static str {
    [" ", "░", "▒", "▓", "█"][((5.0 * share) as usize).min(4)]
}

/// Draws a bar up from the bottom of one column of `area`, to a share of its height.
pub fn column(painter: &mut Painter, area: Rect, x: u16, share: f64, text_role: TextRole) {
    for row in 0..area.height {
        let filled = share * f64::from(area.height) - f64::from(row);
        if filled > 0.0 {
            painter.sign(Position::new(area.x + x, area.bottom() - 1 - row), level(filled.min(1.0)), text_role);
        }
    }
}

/// Draws a bar left or right from the middle of a row, to a share from −1 to 1.
pub fn signed_bar(painter: &mut Painter, row: Rect, share: f64) {
    let half = row.width.saturating_sub(1) / 2;
    let text_role = TextRole::of_sign(share > 0.0);
    if half > 0 && row.height > 0 {
        painter.sign(Position::new(row.x + half, row.y), "│", TextRole::Dim);
        for step in 1..=((share.abs().min(1.0) * f64::from(half)).round() as u16) {
            painter.sign(
                Position::new(if share > 0.0 { row.x + half + step } else { row.x + half - step }, row.y),
                "▇",
                text_role,
            );
        }
    }
}
