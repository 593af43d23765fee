//! Why a fit goes wrong, and the setting that mends it.

mod classes;
mod coded;
mod data;
mod definiteness;
mod finding;
mod fit;
mod probabilities;
mod repeats;
mod sequences;

pub use data::{of_prepared, of_sequences};
pub use finding::{Code, Finding};
pub use fit::{of_ending, of_fit};
pub use repeats::across_folds;
