//! The means of drawing. All text passes through a [`Pen`], and all plots through [`Dots`].

mod ascii;
pub mod chart;
mod dots;
mod pen;
mod theme;

pub use dots::Dots;
pub(crate) use pen::words;
pub use pen::{Align, Pen, Words};
pub use theme::{Background, Colours, Ink, Marks, Theme};
