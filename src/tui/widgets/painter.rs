//! Writing text. Here control characters are made visible, ASCII is enforced and long lines are cut.

use ratatui::buffer::Buffer;
use ratatui::layout::{Margin, Position, Rect};
use ratatui::style::{Color, Modifier};
use ratatui::symbols::border;
use ratatui::widgets::{Block, Clear, Widget};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::{Marks, TextRole, Theme, ascii};
use crate::text;

/// A line whose parts have several roles.
pub type StyledLine = Vec<(TextRole, String)>;

/// `styled![Dim "step ", Strong 3]`. A role that is computed goes in brackets.
macro_rules! styled {
    (@text_role ($text_role:expr)) => { $text_role };
    (@text_role $text_role:ident) => { $crate::tui::widgets::TextRole::$text_role };
    ($($text_role:tt $text:expr),* $(,)?) => { vec![$(($crate::tui::widgets::styled!(@text_role $text_role), $text.to_string())),*] };
}
pub(crate) use styled;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
}

pub struct Painter<'a> {
    pub buffer: &'a mut Buffer,
    pub theme: Theme,
}

impl Theme {
    /// Text as it will stand on the screen.
    pub fn spell(self, text: &str) -> String {
        let visible = text::visible(text);
        if self.marks == Marks::Ascii { ascii::spell(&visible) } else { visible.into_owned() }
    }

    pub fn width(self, words: &StyledLine) -> usize {
        words.iter().map(|word| self.spell(&word.1).width()).sum()
    }

    /// Breaks a line between words, or within one that is too long.
    pub fn wrap(self, words: &StyledLine, width: u16) -> Vec<StyledLine> {
        let width = usize::from(width.max(2));
        let mut lines = Vec::new();
        let mut line = StyledLine::new();
        let mut used = 0;
        for (text_role, text) in words {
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
                        Some(last) if last.0 == *text_role => last.1.push(letter),
                        _ => line.push((*text_role, letter.into())),
                    }
                }
            }
        }
        lines.push(line);
        lines
    }
}

impl Painter<'_> {
    /// Writes on one row of an area. What does not fit ends in an ellipsis.
    pub fn line(&mut self, area: Rect, row: u16, words: &StyledLine) {
        let area = area.intersection(self.buffer.area);
        if row >= area.height || area.width == 0 {
            return;
        }
        let trailing = words.last().map_or(0, |last| last.1.len() - last.1.trim_end().len());
        let overflows = self.theme.width(words).saturating_sub(trailing) > area.width.into();
        let mut x = area.x;
        let y = area.y + row;
        let end = area.right() - u16::from(overflows);
        for (text_role, text) in words {
            x = self.buffer.set_stringn(x, y, self.theme.spell(text), (end - x).into(), self.theme.style(*text_role)).0;
        }
        if overflows {
            self.sign(Position::new(x, y), "…", TextRole::Dim);
        }
    }

    pub fn aligned(&mut self, area: Rect, row: u16, words: &StyledLine, align: Align) {
        let slack = if align == Align::Right {
            usize::from(area.width).saturating_sub(self.theme.width(words)) as u16
        } else {
            0
        };
        self.line(Rect { x: area.x + slack, width: area.width - slack, ..area }, row, words);
    }

    pub fn lines<'a>(&mut self, area: Rect, lines: impl IntoIterator<Item = &'a StyledLine>) {
        (0..area.height).zip(lines).for_each(|(row, words)| self.line(area, row, words));
    }

    /// Wraps paragraphs and writes them from line `first` on, or from the last line that still fills the area.
    pub fn paragraphs(&mut self, area: Rect, paragraphs: &[StyledLine], first: usize) {
        let lines: Vec<StyledLine> =
            paragraphs.iter().flat_map(|paragraph| self.theme.wrap(paragraph, area.width)).collect();
        let first = first.min(lines.len().saturating_sub(area.height.into()));
        self.lines(area, &lines[first..]);
        // Beside the text, since the border below may hold a footnote.
        if first + usize::from(area.height) < lines.len() && !area.is_empty() {
            self.sign(Position::new(area.right(), area.bottom() - 1), "▼", TextRole::Dim);
        }
    }

    /// Sets one cell, keeping its background.
    pub fn sign(&mut self, at: Position, sign: &str, text_role: TextRole) {
        let spelled = self.theme.spell(sign);
        if let (Some(cell), Some(sign)) = (self.buffer.cell_mut(at), spelled.chars().next()) {
            cell.set_char(sign).set_style(self.theme.style(text_role));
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
            self.buffer.set_style(Rect { y: area.y + row, height: 1, ..area }, self.theme.style(TextRole::Selected));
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
    pub fn frame(&mut self, area: Rect, title: &str, remark: &StyledLine, focused: bool) -> Rect {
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
            TextRole::Accent
        } else {
            TextRole::Dim
        }));
        let within = block.inner(area);
        let area = area.intersection(self.buffer.area);
        block.render(area, self.buffer);
        self.heading(Rect { x: within.x, width: within.width, ..area }, title, remark, focused);
        within
    }

    /// A pane that is folded to one row.
    pub fn title_bar(&mut self, area: Rect, title: &str, remark: &StyledLine, focused: bool) {
        area.positions().for_each(|at| self.sign(at, "─", if focused { TextRole::Accent } else { TextRole::Dim }));
        self.heading(area.inner(Margin::new(1, 0)), title, remark, focused);
    }

    fn heading(&mut self, top: Rect, title: &str, remark: &StyledLine, focused: bool) {
        let title = styled![(if focused { TextRole::Key } else { TextRole::Strong }) format!(" {title} ")];
        self.line(top, 0, &title);
        let padded = [styled![Plain " "], remark.clone(), styled![Plain " "]].concat();
        if !remark.is_empty() && self.theme.width(&title) + self.theme.width(&padded) <= top.width.into() {
            self.aligned(top, 0, &padded, Align::Right);
        }
    }

    /// Writes a remark in the bottom border of the frame around `within`.
    pub fn footnote(&mut self, within: Rect, remark: &StyledLine, align: Align) {
        let padded = [styled![Plain " "], remark.clone(), styled![Plain " "]].concat();
        self.aligned(Rect { y: within.bottom(), height: 1, ..within }, 0, &padded, align);
    }

    /// Writes cells side by side in columns of these widths, a space apart.
    pub fn cells(&mut self, area: Rect, row: u16, cells: impl IntoIterator<Item = (StyledLine, u16, Align)>) {
        let mut x = area.x;
        for (words, width, align) in cells {
            self.aligned(Rect { x, width, ..area }.intersection(area), row, &words, align);
            x = x.saturating_add(width + 1);
        }
    }
}
