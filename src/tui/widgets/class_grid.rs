//! A table with a class down its side and a class across its top. It scrolls to keep its cursor in sight.

use std::ops::Range;

use ratatui::layout::{Position, Rect};

use super::{Align, Painter, TextRole, chart, styled, window};
use crate::data::{Class, Classes};

/// The widest that a name down the side, and a cell, are made.
const WIDEST_NAME: u16 = 14;
const WIDEST_CELL: u16 = 12;

/// The class down the side, and the one across the top.
pub type At = [Class; 2];

pub struct GridCell {
    pub words: String,
    pub text_role: TextRole,
    /// From 0 to 1.
    pub heat: Option<f64>,
}

pub struct ClassGrid<'a> {
    classes: &'a Classes,
    area: Rect,
    cursor: At,
    /// The classes in sight, down and across.
    visible: [Range<usize>; 2],
    hidden: [usize; 2],
    gutter: u16,
    cell_size: [u16; 2],
}

impl<'a> ClassGrid<'a> {
    /// `ranges` are the classes down and across. A cell is at least `least_width` wide.
    pub fn new(classes: &'a Classes, area: Rect, ranges: [Range<usize>; 2], cursor: At, least_width: u16) -> Self {
        let [down, across] = ranges.each_ref().map(|range| range.len() as u16);
        let longest =
            classes.names().iter().map(|name| name.chars().count()).max().unwrap_or(0).min(WIDEST_NAME.into()) as u16;
        // Names give way to the cells, down to their glyphs.
        let spare = area.width.saturating_sub(across * least_width);
        let gutter = match longest {
            2.. if spare >= 8 => (longest + 3).min(spare),
            ..=4 if spare > longest => longest + 1,
            _ => 2,
        };
        let room = [area.height.saturating_sub(1), area.width.saturating_sub(gutter)];
        let width = (room[1] / across).min(WIDEST_CELL).max(least_width);
        let height = (room[0] / down).min(width / 3).clamp(1, 3);
        let visible = [(0, height), (1, width)].map(|(side, size)| {
            let range = &ranges[side];
            let places = window(cursor[side].index().saturating_sub(range.start), range.len(), room[side] / size);
            range.start + places.start..range.start + places.end
        });
        let hidden = [0, 1].map(|side| ranges[side].len() - visible[side].len());
        Self { classes, area, cursor, visible, hidden, gutter, cell_size: [height, width] }
    }

    /// The rows that it takes up.
    pub fn height(&self) -> u16 {
        1 + self.visible[0].len() as u16 * self.cell_size[0]
    }

    /// Says what is out of sight, if anything is.
    pub fn more(&self) -> Option<String> {
        let arrows = [("↑↓", self.hidden[0]), ("←→", self.hidden[1])].into_iter().filter(|(_, count)| *count > 0);
        Some(arrows.map(|(arrows, count)| format!("{arrows} {count} more")).collect::<Vec<_>>().join("  "))
            .filter(|more| !more.is_empty())
    }

    fn cells(&self) -> impl Iterator<Item = (At, Rect)> {
        let [height, width] = self.cell_size;
        let [down, across] = self.visible.clone().map(|range| (0..).zip(range.map(Class::at)));
        down.flat_map(move |(y, side): (u16, _)| {
            let area = move |x: u16| {
                Rect::new(self.area.x + self.gutter + x * width, self.area.y + 1 + y * height, width, height)
            };
            across.clone().map(move |(x, top)| ([side, top], area(x)))
        })
    }

    pub fn cell_at(&self, position: Position) -> Option<At> {
        self.cells().find(|(_, area)| area.contains(position)).map(|(at, _)| at)
    }

    /// Words that do not fit their cell are left out, and its heat stands for them.
    pub fn draw(&self, painter: &mut Painter, cell: impl Fn(At) -> Option<GridCell>) {
        let glyphs = self.classes.glyphs();
        let [height, width] = self.cell_size;
        let fits = |class: Class| self.classes.name(class).chars().count() < width.into();
        let names_fit = self.visible[1].clone().map(Class::at).all(fits);
        for (at @ [side, top], area) in self.cells() {
            let middle = Rect { y: area.y + (height - 1) / 2, height: 1, ..area };
            let padded = Rect { width: width - u16::from(width > 4), ..middle };
            if top.index() == self.visible[1].start {
                let name = self.classes.name(side);
                let glyph = glyphs[side.index()];
                let room = usize::from(self.gutter.saturating_sub(3));
                let label = match name.chars().count() {
                    length if length <= room && name != glyph => format!("{glyph} {name}"),
                    length if length < self.gutter.into() => name.into(),
                    _ if room > 0 => format!("{glyph} {}", self.classes.short_name(side, room)),
                    _ => glyph.into(),
                };
                painter.line(
                    Rect { x: self.area.x, width: self.gutter, ..middle },
                    0,
                    &styled![(TextRole::of_class(side)) label],
                );
            }
            if side.index() == self.visible[0].start {
                let title = if names_fit { self.classes.name(top) } else { glyphs[top.index()] };
                painter.aligned(
                    Rect { y: self.area.y, ..padded },
                    0,
                    &styled![(TextRole::of_class(top)) title],
                    Align::Right,
                );
            }
            let Some(GridCell { words, text_role, heat }) = cell(at) else { continue };
            let has_words = words.chars().count() < width.into() || heat.is_none() && words.chars().count() == 1;
            let is_selected = at == self.cursor;
            let heat = heat.filter(|&heat| !is_selected && (!has_words || painter.theme.heat(heat).is_some()));
            heat.iter().for_each(|&heat| area.positions().for_each(|at| chart::heat_cell(painter, at, heat)));
            if has_words {
                painter.aligned(padded, 0, &styled![(text_role) words], Align::Right);
                heat.into_iter().for_each(|heat| chart::heat_words(painter, middle, heat));
            }
            if is_selected {
                (0..height).for_each(|row| painter.select(area, row));
            }
        }
    }
}
