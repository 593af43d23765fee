//! The panes. Each has a file that holds its state, keys, drawing and export, behind the [`Pane`] trait.

pub mod by_class;
pub mod cells;
pub mod coefficients;
pub mod columns;
pub mod confusion;
pub mod courses;
pub mod curve;
pub mod dataset;
pub mod derivation;
pub mod detail;
pub mod edits;
pub mod encoding;
pub mod features;
pub mod grid;
pub mod grid_cell;
pub mod importance;
pub mod kernel_matrix;
pub mod letters;
pub mod logos;
pub mod now;
pub mod optimality;
pub mod pairs;
pub mod path;
pub mod picture;
pub mod positions;
pub mod primal_dual;
pub mod rows;
pub mod settings;
pub mod step;
pub mod suspects;
pub mod terms;
pub mod weight_table;
pub mod weights;

mod pane;
mod roc;
pub(super) mod shared;
mod table;

use pane::{Key, RankedHint};
pub use pane::{Pane, Place};
use table::Later;
pub use table::Table;
