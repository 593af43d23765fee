//! A picture of dots finer than the cells: Braille, half blocks or ASCII.

use ratatui::layout::{Position, Rect};

use super::{Marks, Painter, TextRole};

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

    pub fn size(&self) -> (usize, usize) {
        (self.grain().0 * usize::from(self.area.width), self.grain().1 * usize::from(self.area.height))
    }

    /// Counted from the top left.
    pub fn set(&mut self, x: usize, y: usize, text_role: TextRole) {
        let (across, down) = self.grain();
        let (width, height) = self.size();
        if x < width && y < height {
            let cell = &mut self.cells[y / down * usize::from(self.area.width) + x / across];
            *cell = (cell.0 | 1 << (y % down * across + x % across), text_role);
        }
    }

    /// Joins two points of the unit square. What lies outside it is left out.
    pub fn line(&mut self, from: [f64; 2], to: [f64; 2], text_role: TextRole) {
        let width = self.size().0 as f64;
        let height = self.size().1 as f64;
        let dot = |[x, y]: [f64; 2]| [x.clamp(-1.0, 2.0) * (width - 1.0), (1.0 - y.clamp(-1.0, 2.0)) * (height - 1.0)];
        let from = dot(from);
        let to = dot(to);
        let length = (to[0] - from[0]).abs().max((to[1] - from[1]).abs()).ceil().max(1.0);
        for step in 0..=length as usize {
            let [x, y] = [0, 1].map(|k| (from[k] + (to[k] - from[k]) * step as f64 / length).round());
            if x >= 0.0 && y >= 0.0 {
                self.set(x as usize, y as usize, text_role);
            }
        }
    }

    pub fn draw(&self, painter: &mut Painter) {
        for (at, &(bits, text_role)) in self.area.positions().zip(&self.cells).filter(|(_, cell)| cell.0 != 0) {
            let sign = match self.marks {
                Marks::Braille => ratatui::symbols::braille::BRAILLE[usize::from(bits)],
                Marks::Blocks => [' ', '▀', '▄', '█'][usize::from(bits)],
                Marks::Ascii => [' ', '\'', '-', ':', '.', ':', ':', '|'][usize::from(bits)],
            };
            painter.sign(at, sign.encode_utf8(&mut [0; 4]), text_role);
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
