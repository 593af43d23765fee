//! Colours by meaning. Text and background stay the terminal's own, and the rest reads on light and on dark.
//!
//! The classes are orange and blue, which every common kind of colour blindness tells apart.

use crate::data::Class;
use ratatui::style::{Color, Modifier, Style};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Colours {
    True,
    Indexed,
    Basic,
    None,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Background {
    Dark,
    Light,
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
    pub background: Option<Background>,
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
        if class.is_positive() { Self::Positive } else { Self::Negative }
    }

    /// In true colour, among the 256, and among the 16.
    fn colours(self) -> Option<([u8; 3], u8, Color)> {
        Some(match self {
            Self::Plain | Self::Strong | Self::Selected => return None,
            Self::Dim => ([128, 134, 144], 244, Color::DarkGray),
            Self::Accent | Self::Key => ([22, 160, 150], 36, Color::Cyan),
            Self::Second => ([178, 106, 214], 134, Color::Magenta),
            Self::Positive => ([222, 128, 16], 172, Color::Yellow),
            Self::Negative => ([56, 140, 232], 33, Color::LightBlue),
            Self::Good => ([46, 160, 90], 35, Color::Green),
            Self::Warning => ([226, 76, 76], 167, Color::Red),
        })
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
            | TextRole::Good => Modifier::empty(),
        };
        Style::new().fg(colour).remove_modifier(Modifier::all()).add_modifier(emphasis)
    }

    /// A faint background in a class's colour, at a strength from 0 to 1, where the terminal allows one.
    pub fn tint(self, positive: bool, strength: f64) -> Option<Color> {
        let base = if self.background? == Background::Dark { 20.0 } else { 252.0 };
        let (colour, ..) = TextRole::of_sign(positive).colours().filter(|_| self.colours == Colours::True)?;
        // Few levels make long runs of one colour, which cost few bytes.
        let share = 0.05 + 0.06 * (3.0 * strength.clamp(0.0, 1.0)).floor();
        let [r, g, b] = colour.map(|channel| (base + share * (f64::from(channel) - base)) as u8);
        Some(Color::Rgb(r, g, b))
    }
}
