//! What can be worked out from a step of a run, as plain data. None of it knows of a terminal or changes the run.

mod columns;
mod detail;
mod evaluation;
mod formula;
mod grid;
mod picture;
mod rows;
mod weights;

pub use columns::{ColumnSummary, summarise_columns};
pub use detail::Detail;
pub use evaluation::{Confusion, Judged, Outcome};
pub use formula::Comparison;
pub use grid::{GridAxis, try_cell};
pub use picture::{Picture, PictureKind};
pub use rows::{Field, Order, Ranking};
pub use weights::Explanation;
