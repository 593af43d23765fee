//! Writing text. Here control characters are made visible, ASCII is enforced and long lines are cut.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Modifier};
use ratatui::symbols::border;
use ratatui::widgets::{Block, Clear, Widget};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::{Ink, Marks, Theme, ascii};
use crate::text;

/// A line in several inks.
pub type Words = Vec<(Ink, String)>;

/// `words![Dim "step ", Strong 3]`; an ink that is computed goes in brackets.
macro_rules! words {
    (@ink ($ink:expr)) => { $ink };
    (@ink $ink:ident) => { $crate::tui::widgets::Ink::$ink };
    ($($ink:tt $text:expr),* $(,)?) => { vec![$(($crate::tui::widgets::words!(@ink $ink), $text.to_string())),*] };
}
pub(crate) use words;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
}

pub struct Pen<'a> {
    pub buffer: &'a mut Buffer,
    pub theme: Theme,
}

impl Theme {
    /// Text as it will stand on the screen.
    pub fn spell(self, text: &str) -> String {
        let visible = text::visible(text);
        if self.marks == Marks::Ascii { ascii::spell(&visible) } else { visible.into_owned() }
    }

    pub fn width(self, words: &Words) -> usize {
        words.iter().map(|word| self.spell(&word.1).width()).sum()
    }

    /// Breaks a line between words, or within one that is too long.
    pub fn wrap(self, words: &Words, width: u16) -> Vec<Words> {
        let (width, mut lines) = (usize::from(width.max(2)), Vec::new());
        let (mut line, mut used) = (Words::new(), 0);
        for (ink, text) in words {
            for word in self.spell(text).split_inclusive(' ') {
                let length = word.trim_end().width();
                for (place, letter) in word.chars().enumerate() {
                    let needed = if place == 0 && length <= width { length } else { letter.width().unwrap_or(0) };
                    if used + needed > width && letter != ' ' {
                        lines.push(std::mem::take(&mut line));
                        used = 0;
                    }
                    used += letter.width().unwrap_or(0);
                    match line.last_mut() {
                        _ if used > width => {}
                        Some(last) if last.0 == *ink => last.1.push(letter),
                        _ => line.push((*ink, letter.into())),
                    }
                }
            }
        }
        lines.push(line);
        lines
    }
}

impl Pen<'_> {
    /// Writes on one row of an area. What does not fit ends in an ellipsis.
    pub fn line(&mut self, area: Rect, row: u16, words: &Words) {
        let area = area.intersection(self.buffer.area);
        if row >= area.height || area.width == 0 {
            return;
        }
        let trailing = words.last().map_or(0, |last| last.1.len() - last.1.trim_end().len());
        let overflows = self.theme.width(words).saturating_sub(trailing) > area.width.into();
        let (mut x, y, end) = (area.x, area.y + row, area.right() - u16::from(overflows));
        for (ink, text) in words {
            x = self.buffer.set_stringn(x, y, self.theme.spell(text), (end - x).into(), self.theme.style(*ink)).0;
        }
        if overflows {
            self.sign(Position::new(x, y), "…", Ink::Dim);
        }
    }

    pub fn aligned(&mut self, area: Rect, row: u16, words: &Words, align: Align) {
        let slack = if align == Align::Right {
            usize::from(area.width).saturating_sub(self.theme.width(words)) as u16
        } else {
            0
        };
        self.line(Rect { x: area.x + slack, width: area.width - slack, ..area }, row, words);
    }

    pub fn lines<'a>(&mut self, area: Rect, lines: impl IntoIterator<Item = &'a Words>) {
        (0..area.height).zip(lines).for_each(|(row, words)| self.line(area, row, words));
    }

    /// Wraps paragraphs and writes them from line `first` on, or from the last line that still fills the area.
    pub fn paragraphs(&mut self, area: Rect, paragraphs: &[Words], first: usize) {
        let lines: Vec<Words> =
            paragraphs.iter().flat_map(|paragraph| self.theme.wrap(paragraph, area.width)).collect();
        let first = first.min(lines.len().saturating_sub(area.height.into()));
        self.lines(area, &lines[first..]);
        if first + usize::from(area.height) < lines.len() && area.width > 3 {
            self.sign(Position::new(area.right() - 2, area.bottom()), "▼", Ink::Dim);
        }
    }

    /// Sets one cell, keeping its background.
    pub fn sign(&mut self, at: Position, sign: &str, ink: Ink) {
        let spelled = self.theme.spell(sign);
        if let (Some(cell), Some(sign)) = (self.buffer.cell_mut(at), spelled.chars().next()) {
            cell.set_char(sign).set_style(self.theme.style(ink));
        }
    }

    pub fn tint(&mut self, at: Position, colour: Color) {
        if let Some(cell) = self.buffer.cell_mut(at) {
            cell.set_bg(colour);
        }
    }

    pub fn emphasise(&mut self, area: Rect, emphasis: Modifier) {
        self.buffer.set_style(area, ratatui::style::Style::new().add_modifier(emphasis));
    }

    /// Shows a line of a list as the selected one.
    pub fn select(&mut self, area: Rect, row: u16) {
        if row < area.height {
            self.buffer.set_style(Rect { y: area.y + row, height: 1, ..area }, self.theme.style(Ink::Selected));
        }
    }

    pub fn clear(&mut self, area: Rect) {
        Clear.render(area.intersection(self.buffer.area), self.buffer);
        // Half of a wide letter may be left just outside.
        for y in area.top()..area.bottom() {
            let before = area.x.checked_sub(1).and_then(|x| self.buffer.cell_mut((x, y)));
            if let Some(cell) = before.filter(|cell| cell.symbol().width() > 1) {
                cell.set_char(' ');
            }
        }
    }

    /// Draws a border with a title, and a remark at its right if there is room. Returns the area within.
    pub fn frame(&mut self, area: Rect, title: &str, remark: &Words, focused: bool) -> Rect {
        let horizontal = if focused { "=" } else { "-" };
        let plain = border::Set {
            top_left: "+",
            top_right: "+",
            bottom_left: "+",
            bottom_right: "+",
            vertical_left: "|",
            vertical_right: "|",
            horizontal_top: horizontal,
            horizontal_bottom: horizontal,
        };
        let set = match self.theme.marks {
            Marks::Ascii => plain,
            _ if focused && self.theme.colours == super::Colours::None => border::THICK,
            Marks::Braille | Marks::Blocks => border::ROUNDED,
        };
        let block = Block::bordered().border_set(set).border_style(self.theme.style(if focused {
            Ink::Accent
        } else {
            Ink::Dim
        }));
        let (within, area) = (block.inner(area), area.intersection(self.buffer.area));
        block.render(area, self.buffer);
        let top = Rect { x: within.x, width: within.width, ..area };
        let title = words![(if focused { Ink::Key } else { Ink::Strong }) format!(" {title} ")];
        self.line(top, 0, &title);
        let padded = [words![Plain " "], remark.clone(), words![Plain " "]].concat();
        if !remark.is_empty() && self.theme.width(&title) + self.theme.width(&padded) <= top.width.into() {
            self.aligned(top, 0, &padded, Align::Right);
        }
        within
    }

    /// Writes a remark in the bottom border of the frame around `within`.
    pub fn footnote(&mut self, within: Rect, remark: &Words, align: Align) {
        let padded = [words![Plain " "], remark.clone(), words![Plain " "]].concat();
        self.aligned(Rect { y: within.bottom(), height: 1, ..within }, 0, &padded, align);
    }

    /// Writes cells side by side in columns of these widths, a space apart.
    pub fn cells(&mut self, area: Rect, row: u16, cells: impl IntoIterator<Item = (Words, u16, Align)>) {
        let mut x = area.x;
        for (words, width, align) in cells {
            self.aligned(Rect { x, width, ..area }.intersection(area), row, &words, align);
            x = x.saturating_add(width + 1);
        }
    }
}
