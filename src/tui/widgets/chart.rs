//! Axes with their ticks, and bars.

use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Style};

use super::{Align, Dots, Painter, TextRole, styled};
use crate::plot::Axis;

pub struct Frame<'a> {
    pub across: &'a Axis,
    pub up: &'a Axis,
    /// The least distance between ticks on each axis: 1 where the values are whole.
    pub finest: [f64; 2],
    /// Labels to use in place of an axis's round ticks.
    pub named_ticks: [Option<&'a [(f64, String)]>; 2],
}

impl<'a> Frame<'a> {
    pub fn new(across: &'a Axis, up: &'a Axis, finest: [f64; 2]) -> Self {
        Self { across, up, finest, named_ticks: [None; 2] }
    }

    fn ticks_up(&self, height: u16) -> Vec<(f64, String)> {
        let most = usize::from(height / 2).clamp(2, 7);
        let round = || Some(self.up.ticks(most, self.finest[1])).filter(|ticks| ticks.len() >= 2);
        self.named_ticks[1].map(Vec::from).or_else(round).unwrap_or_else(|| self.up.ticks(2 * most, self.finest[1]))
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
        let row = Rect { y: plot.bottom(), height: 1, ..plot };
        match self.named_ticks[0] {
            Some(ticks) => labels_across(painter, row, self.across, ticks),
            None => ticks_across(painter, row, self.across, self.finest[0]),
        }
        plot
    }
}

pub fn ticks_across(painter: &mut Painter, row: Rect, axis: &Axis, finest: f64) {
    let fitting = usize::from(row.width / 7).clamp(2, 12);
    // One tick alone gives no scale.
    let ticks = (fitting..fitting + 4).map(|most| axis.ticks(most, finest)).find(|ticks| ticks.len() > 1);
    labels_across(painter, row, axis, &ticks.unwrap_or_else(|| axis.ticks(fitting, finest)));
}

/// Writes labels along a row, each centred on its true place, and none over another.
fn labels_across(painter: &mut Painter, row: Rect, axis: &Axis, ticks: &[(f64, String)]) {
    let mut free = row.x;
    for (value, label) in ticks {
        let (Some(at), length) = (Dots::cell(row, [axis.share(*value), 0.5]), label.len() as u16) else { continue };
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
fn shade(share: f64) -> &'static str {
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
pub fn signed_bar(painter: &mut Painter, row: Rect, share: f64, text_role: TextRole) {
    let half = row.width.saturating_sub(1) / 2;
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

/// A cell of a heat map: a colour where the terminal has enough of them, and else a shade.
pub fn heat_cell(painter: &mut Painter, at: Position, heat: f64) {
    match painter.theme.heat(heat) {
        Some([ground, _]) => painter.tint(at, ground),
        None => painter.sign(at, shade(heat), TextRole::Accent),
    }
}

/// Two cells of a heat map in one, the lower of which may be absent. It needs colours.
pub fn heat_halves(painter: &mut Painter, at: Position, upper: f64, lower: Option<f64>) {
    let theme = painter.theme;
    let colour = |heat: Option<f64>| heat.and_then(|heat| theme.heat(heat)).map_or(Color::Reset, |[ground, _]| ground);
    if let Some(cell) = painter.buffer.cell_mut(at) {
        cell.set_char('▀').set_fg(colour(Some(upper))).set_bg(colour(lower));
    }
}

/// Makes the words in an area of a heat map readable on it.
pub fn heat_words(painter: &mut Painter, area: Rect, heat: f64) {
    if let Some([_, ink]) = painter.theme.heat(heat) {
        painter.buffer.set_style(area, Style::new().fg(ink));
    }
}

/// A heat map's scale between its two ends, at the left of the border below `within`.
pub fn heat_scale(painter: &mut Painter, within: Rect, [low, high]: &[String; 2]) {
    let steps = (within.width / 6).clamp(5, 16);
    let words = styled![Dim format!("{low} {} {high}", " ".repeat(steps.into()))];
    if painter.theme.width(&words) + 2 > within.width.into() {
        return;
    }
    painter.footnote(within, &words, Align::Left);
    for step in 0..steps {
        let at = Position::new(within.x + low.len() as u16 + 2 + step, within.bottom());
        heat_cell(painter, at, f64::from(step) / f64::from(steps - 1));
    }
}
