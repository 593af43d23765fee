//! Colours by meaning. Text and background stay the terminal's own, and the rest reads on light and on dark.
//!
//! The classes are orange and blue, which every common kind of colour blindness tells apart.

use ratatui::style::{Color, Modifier, Style};

use crate::data::Class;
use crate::plot::{Colour, heat_colour, is_bright};

/// The backgrounds that are assumed where only the word for one is known.
pub const DARK: [u8; 3] = [20; 3];
pub const LIGHT: [u8; 3] = [252; 3];

/// The levels of each channel in the 256 colours' cube.
const CUBE: [u8; 6] = [0, 95, 135, 175, 215, 255];

/// [`Colour::Class`] among the 256 colours, and among the 16.
const MORE_CLASSES: [(u8, Color); 8] = [
    (36, Color::Green),
    (169, Color::Magenta),
    (100, Color::Reset),
    (99, Color::LightMagenta),
    (167, Color::Red),
    (38, Color::Cyan),
    (131, Color::LightRed),
    (103, Color::LightGreen),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Colours {
    True,
    Indexed,
    Basic,
    None,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Marks {
    Braille,
    Blocks,
    Ascii,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Theme {
    pub colours: Colours,
    /// `None` where it is not known, and then nothing is drawn that depends on it.
    pub background: Option<[u8; 3]>,
    pub marks: Marks,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TextRole {
    Plain,
    Strong,
    Dim,
    Accent,
    /// Accent in bold, for keys and the focused title.
    Key,
    /// A second curve.
    Second,
    Positive,
    Negative,
    /// See [`Colour::Class`].
    Class(u8),
    Good,
    Warning,
    Selected,
}

impl TextRole {
    /// The colour of the class that a weight or a score speaks for.
    pub fn of_sign(is_positive: bool) -> Self {
        Self::of_class(Class::of_side(is_positive))
    }

    pub fn of_class(class: Class) -> Self {
        Colour::of_class(class).into()
    }

    /// In true colour, among the 256, and among the 16.
    fn colours(self) -> Option<([u8; 3], u8, Color)> {
        Some(match self {
            Self::Plain | Self::Strong | Self::Selected => return None,
            Self::Dim => (Colour::Grey.rgb(), 244, Color::DarkGray),
            Self::Accent | Self::Key => (Colour::First.rgb(), 36, Color::Cyan),
            Self::Second => (Colour::Second.rgb(), 134, Color::Magenta),
            Self::Positive => (Colour::Positive.rgb(), 172, Color::Yellow),
            Self::Negative => (Colour::Negative.rgb(), 33, Color::LightBlue),
            Self::Class(number) => {
                let (indexed, basic) = MORE_CLASSES[usize::from(number)];
                (Colour::Class(number).rgb(), indexed, basic)
            }
            Self::Good => (Colour::Third.rgb(), 35, Color::Green),
            Self::Warning => ([226, 76, 76], 167, Color::Red),
        })
    }
}

impl From<Colour> for TextRole {
    fn from(colour: Colour) -> Self {
        match colour {
            Colour::Positive => Self::Positive,
            Colour::Negative => Self::Negative,
            Colour::Class(number) => Self::Class(number),
            Colour::First => Self::Accent,
            Colour::Second => Self::Second,
            Colour::Third => Self::Good,
            Colour::Black => Self::Strong,
            Colour::Grey => Self::Dim,
        }
    }
}

impl Theme {
    pub fn style(self, text_role: TextRole) -> Style {
        let colour = text_role.colours().map_or(Color::Reset, |([r, g, b], indexed, basic)| match self.colours {
            Colours::True => Color::Rgb(r, g, b),
            Colours::Indexed => Color::Indexed(indexed),
            Colours::Basic => basic,
            Colours::None => Color::Reset,
        });
        let emphasis = match text_role {
            TextRole::Strong | TextRole::Key | TextRole::Warning => Modifier::BOLD,
            TextRole::Selected => Modifier::REVERSED,
            TextRole::Dim if self.colours == Colours::None => Modifier::DIM,
            TextRole::Plain
            | TextRole::Dim
            | TextRole::Accent
            | TextRole::Second
            | TextRole::Positive
            | TextRole::Negative
            | TextRole::Class(_)
            | TextRole::Good => Modifier::empty(),
        };
        Style::new().fg(colour).remove_modifier(Modifier::all()).add_modifier(emphasis)
    }

    /// The background with a share of a role's colour in it, where the terminal allows one.
    pub fn tint(self, text_role: TextRole, share: f64) -> Option<Color> {
        let background = self.background?;
        let (colour, ..) = text_role.colours()?;
        let [r, g, b] = [0, 1, 2].map(|k| f64::from(background[k]) * (1.0 - share) + f64::from(colour[k]) * share);
        let is_light = background.iter().map(|&channel| u32::from(channel)).sum::<u32>() > 3 * 128;
        match (self.colours, text_role) {
            (Colours::True, _) => Some(Color::Rgb(r as u8, g as u8, b as u8)),
            // Among the 256, few tints are faint enough, and on a dark ground no orange is. The rest are greys.
            (Colours::Indexed, TextRole::Positive | TextRole::Negative) if share < 0.1 => Some(Color::Reset),
            (Colours::Indexed, TextRole::Class(_)) => Some(Color::Reset),
            (Colours::Indexed, TextRole::Positive) => Some(Color::Indexed(if is_light { 230 } else { 236 })),
            (Colours::Indexed, TextRole::Negative) => Some(Color::Indexed(if is_light { 195 } else { 17 })),
            (Colours::Indexed, _) => Some(Color::Indexed(232 + ((g - 8.0) / 10.0).round().clamp(0.0, 23.0) as u8)),
            (Colours::Basic | Colours::None, _) => None,
        }
    }

    /// A heat map's colour, and one for words on it, where the terminal has enough colours.
    pub fn heat(self, heat: f64) -> Option<[Color; 2]> {
        let colours = [heat_colour(heat), if is_bright(heat) { [0; 3] } else { [255; 3] }];
        let nearest = |channel: u8| (0..6).min_by_key(|&level| CUBE[usize::from(level)].abs_diff(channel)).unwrap_or(0);
        let in_cube = |[r, g, b]: [u8; 3]| Color::Indexed(16 + 36 * nearest(r) + 6 * nearest(g) + nearest(b));
        match self.colours {
            Colours::True => Some(colours.map(|[r, g, b]| Color::Rgb(r, g, b))),
            Colours::Indexed => Some(colours.map(in_cube)),
            Colours::Basic | Colours::None => None,
        }
    }
}
