//! A picture of dots finer than the cells: Braille, half blocks or ASCII.

use ratatui::layout::{Position, Rect};

use super::{Marks, Painter, TextRole};
use crate::plot::{Stroke, clipped};

pub struct Dots {
    area: Rect,
    marks: Marks,
    /// Each cell's dots as bits, row by row, and the ink of the last one set.
    cells: Vec<(u8, TextRole)>,
}

impl Dots {
    pub fn new(area: Rect, marks: Marks) -> Self {
        Self { area, marks, cells: vec![(0, TextRole::Plain); area.area() as usize] }
    }

    /// Dots across and down in a cell.
    fn grain(&self) -> (usize, usize) {
        match self.marks {
            Marks::Braille => (2, 4),
            Marks::Blocks => (1, 2),
            Marks::Ascii => (1, 3),
        }
    }

    fn size(&self) -> (usize, usize) {
        (self.grain().0 * usize::from(self.area.width), self.grain().1 * usize::from(self.area.height))
    }

    /// Counted from the top left.
    fn set(&mut self, x: usize, y: usize, text_role: TextRole) {
        let (across, down) = self.grain();
        let (width, height) = self.size();
        if x < width && y < height {
            let cell = &mut self.cells[y / down * usize::from(self.area.width) + x / across];
            *cell = (cell.0 | 1 << (y % down * across + x % across), text_role);
        }
    }

    /// Joins two points of the unit square. What lies outside it is left out.
    pub fn line(&mut self, from: [f64; 2], to: [f64; 2], text_role: TextRole) {
        self.stroke(from, to, text_role, Stroke::Solid);
    }

    pub fn stroke(&mut self, from: [f64; 2], to: [f64; 2], text_role: TextRole, stroke: Stroke) {
        let Some(ends) = clipped(from, to).filter(|_| !self.area.is_empty()) else { return };
        let (width, height) = self.size();
        let dot = |share: f64, count: usize| (share * count as f64).clamp(0.0, count as f64 - 0.5);
        let [from, to] = ends.map(|[x, y]| [dot(x, width), dot(1.0 - y, height)]);
        let [across, down] = [0, 1].map(|k| (to[k] - from[k]).abs());
        let length = across.max(down).ceil().max(1.0);
        for step in 0..=length as usize {
            let [x, y] = [0, 1].map(|k| (from[k] + (to[k] - from[k]) * step as f64 / length) as usize);
            // Dashes go by place, so that they line up from piece to piece.
            if stroke == Stroke::Solid || (if across > down { x } else { y }).is_multiple_of(2) {
                self.set(x, y, text_role);
            }
        }
    }

    pub fn draw(&self, painter: &mut Painter) {
        self.draw_as(painter, None);
    }

    /// With `letter` in every cell that has a dot, if one is given.
    pub fn draw_as(&self, painter: &mut Painter, letter: Option<char>) {
        for (at, &(bits, text_role)) in self.area.positions().zip(&self.cells).filter(|(_, cell)| cell.0 != 0) {
            let sign = match self.marks {
                Marks::Braille => ratatui::symbols::braille::BRAILLE[usize::from(bits)],
                Marks::Blocks => [' ', '▀', '▄', '█'][usize::from(bits)],
                Marks::Ascii => [' ', '\'', '-', ':', '.', ':', ':', '|'][usize::from(bits)],
            };
            painter.sign(at, letter.unwrap_or(sign).encode_utf8(&mut [0; 4]), text_role);
        }
    }

    /// The cell of an area that a point of the unit square falls in.
    pub fn cell(area: Rect, [x, y]: [f64; 2]) -> Option<Position> {
        let place = |share: f64, size: u16| {
            ((0.0..=1.0).contains(&share) && size > 0).then(|| ((share * f64::from(size)) as u16).min(size - 1))
        };
        Some(Position::new(area.x + place(x, area.width)?, area.y + place(1.0 - y, area.height)?))
    }
}
