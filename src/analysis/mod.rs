//! What can be worked out from a step of a run, as plain data. None of it knows of a terminal or changes the run.

mod audit;
mod coefficients;
mod columns;
mod courses;
mod derivation;
mod detail;
mod edits;
mod evaluation;
mod formula;
pub mod glossary;
mod grid;
mod penalty_path;
mod picture;
mod reliance;
mod report;
mod rows;
pub mod sequence;
mod tradeoff;
mod weight_names;
mod weight_table;
mod weights;

pub use audit::{Audit, Doubt, Suspect};
pub use coefficients::{Coefficient, Coefficients};
pub use columns::{ColumnSummary, summarise_columns};
pub use courses::Courses;
pub use derivation::{Chain, Choices, Line, NEXT_STEP, gradient_formula, kernel_formula, lagrangian_formula};
pub use detail::Detail;
pub use edits::edits_table;
pub use evaluation::{Confusion, Judged, Outcome};
pub use formula::Comparison;
pub use grid::{GridAxis, try_cell};
pub use penalty_path::{PathPoint, Penalty, PenaltyPath};
pub use picture::{AxisNames, Content, Histogram, Path, Picture, PictureKind, Request, Subproblem, column_names};
pub use reliance::{DEPENDENCE_ROWS, Dependence, Importance, Importances, Probe, SHUFFLED_ROWS, check_shuffling};
pub use report::report;
pub use rows::{Field, Order, Ranking};
pub use tradeoff::{Tradeoff, Tradeoffs};
pub use weight_names::WeightNames;
pub use weight_table::WeightTable;
pub use weights::{Explanation, weights_of_rows};

/// The most names that a user is offered to choose among.
const MOST_CHOICES: usize = 5000;
