//! The means of drawing. All text passes through a [`Painter`], and all plots through [`Dots`].

mod ascii;
pub mod chart;
pub mod class_grid;
mod dots;
pub mod figure;
mod geometry;
pub mod intervals;
mod painter;
pub mod scatter;
mod theme;

pub use dots::Dots;
pub use geometry::{below, inside, lines_under_heading, window};
pub(crate) use painter::styled;
pub use painter::{Align, Painter, StyledLine};
pub use theme::{Colours, DARK, LIGHT, Marks, TextRole, Theme};
