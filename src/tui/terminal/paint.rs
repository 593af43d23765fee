//! Changed cells as the bytes that draw them.
//!
//! crossterm spells the 16 basic colours in the codes of the 256, which a terminal with only 16 does not know.

use std::fmt::Write;

use ratatui::buffer::Cell;
use ratatui::style::{Color, Modifier};

const EMPHASES: [(Modifier, u8); 5] = [
    (Modifier::BOLD, 1),
    (Modifier::DIM, 2),
    (Modifier::ITALIC, 3),
    (Modifier::UNDERLINED, 4),
    (Modifier::REVERSED, 7),
];

/// The first of the codes for the text's colour, and of those for the background's.
const FOREGROUND: u8 = 30;
const BACKGROUND: u8 = 40;

#[derive(Clone, Copy, PartialEq, Default)]
struct Look {
    foreground: Color,
    background: Color,
    emphasis: Modifier,
}

/// Draws `cells`, which are in reading order. The terminal's look is plain before and after.
pub fn cells<'a>(out: &mut String, cells: impl Iterator<Item = (u16, u16, &'a Cell)>) {
    let mut look = Look::default();
    let mut cursor: Option<(u16, u16)> = None;
    for (x, y, cell) in cells {
        let _ = match cursor {
            Some(cursor) if cursor == (x, y) => Ok(()),
            Some((_, row)) if row == y => write!(out, "\x1b[{}G", x + 1),
            _ => write!(out, "\x1b[{};{}H", y + 1, x + 1),
        };
        let wanted = Look { foreground: cell.fg, background: cell.bg, emphasis: cell.modifier };
        change_look(out, std::mem::replace(&mut look, wanted), wanted);
        out.push_str(cell.symbol());
        cursor = Some((x + 1, y));
    }
    change_look(out, look, Look::default());
}

fn change_look(out: &mut String, mut from: Look, to: Look) {
    if from == to {
        return;
    }
    let mut codes = Vec::new();
    if to == Look::default() || !to.emphasis.contains(from.emphasis) {
        codes.push("0".into());
        from = Look::default();
    }
    let added = to.emphasis - from.emphasis;
    codes.extend(EMPHASES.iter().filter(|known| added.contains(known.0)).map(|known| known.1.to_string()));
    codes.extend((to.foreground != from.foreground).then(|| colour_code(to.foreground, FOREGROUND)));
    codes.extend((to.background != from.background).then(|| colour_code(to.background, BACKGROUND)));
    let _ = write!(out, "\x1b[{}m", codes.join(";"));
}

fn colour_code(colour: Color, first: u8) -> String {
    const BRIGHT: u8 = 60;
    let offset = match colour {
        Color::Rgb(red, green, blue) => return format!("{};2;{red};{green};{blue}", first + 8),
        Color::Indexed(index) => return format!("{};5;{index}", first + 8),
        Color::Black => 0,
        Color::Red => 1,
        Color::Green => 2,
        Color::Yellow => 3,
        Color::Blue => 4,
        Color::Magenta => 5,
        Color::Cyan => 6,
        Color::Gray => 7,
        Color::Reset => 9,
        Color::DarkGray => BRIGHT,
        Color::LightRed => BRIGHT + 1,
        Color::LightGreen => BRIGHT + 2,
        Color::LightYellow => BRIGHT + 3,
        Color::LightBlue => BRIGHT + 4,
        Color::LightMagenta => BRIGHT + 5,
        Color::LightCyan => BRIGHT + 6,
        Color::White => BRIGHT + 7,
    };
    (first + offset).to_string()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use ratatui::buffer::Buffer;
    use ratatui::layout::Rect;
    use ratatui::style::Style;

    use super::*;

    #[expect(clippy::wildcard_enum_match_arm, reason = "an enum of another crate")]
    fn as_emulated(colour: Color) -> vt100::Color {
        match colour {
            Color::Rgb(red, green, blue) => vt100::Color::Rgb(red, green, blue),
            Color::Indexed(index) => vt100::Color::Idx(index),
            Color::Cyan => vt100::Color::Idx(6),
            Color::LightBlue => vt100::Color::Idx(12),
            _ => vt100::Color::Default,
        }
    }

    proptest! {
        #![proptest_config(crate::testing::cases(100))]

        #[test]
        fn an_emulator_shows_what_was_drawn(frames in prop::collection::vec(prop::collection::vec((
            0..12u16, 0..3u16, select(vec!["a", "α b", "漢"]),
            prop::array::uniform2(select(vec![Color::Reset, Color::Cyan, Color::LightBlue, Color::Indexed(200), Color::Rgb(1, 2, 3)])),
            select(vec![Modifier::empty(), Modifier::BOLD, Modifier::REVERSED, Modifier::BOLD | Modifier::REVERSED]),
        ), 0..6), 1..4)) {
            let area = Rect::new(0, 0, 16, 3);
            let mut emulator = vt100::Parser::new(3.try_into().unwrap(), 16.try_into().unwrap(), 0);
            let mut shown = Buffer::empty(area);
            for strings in frames {
                let mut frame = Buffer::empty(area);
                let mut bytes = String::new();
                for (x, y, text, [fg, bg], emphasis) in strings {
                    frame.set_string(x / 4 * 4, y, format!("{text:3}"), Style::new().fg(fg).bg(bg).add_modifier(emphasis));
                }
                cells(&mut bytes, shown.diff(&frame).into_iter());
                emulator.process(bytes.as_bytes());
                for place in area.positions().filter(|&place| frame[place].symbol() != " ") {
                    let got = emulator.screen().cell(place.y, place.x).unwrap();
                    let wanted = &frame[place];
                    prop_assert_eq!(got.contents(), wanted.symbol());
                    prop_assert_eq!([got.fgcolor(), got.bgcolor()], [wanted.fg, wanted.bg].map(as_emulated));
                    prop_assert_eq!([got.bold(), got.inverse()], [Modifier::BOLD, Modifier::REVERSED].map(|one| wanted.modifier.contains(one)));
                }
                shown = frame;
            }
        }
    }
}
