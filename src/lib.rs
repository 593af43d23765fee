//! A debugger for classifiers: logistic regression and kernel SVMs that can be stepped, taken back and inspected.
//!
//! Open a [`Dataset`], choose [`Settings`], drive a [`Run`], and leave with a [`Model`]. The `marginscope`
//! program's workbench and commands go through the same types, and under the same settings give the same numbers.
//! They add a bundled dataset's own settings with [`Settings::suited_to`], and print what [`Run::warnings`],
//! [`Run::notes`] and [`Model::scores_with_notes`] return. The library itself prints nothing.
//!
//! ```
//! use marginscope::{Dataset, Run, Settings, Status};
//!
//! let settings = Settings::new().with("l2", 1)?;
//! let data = Dataset::open("breast-cancer", &settings)?;
//! let mut run = Run::new(&data, &settings)?;
//! while run.step() {
//!     println!("step {}: {}", run.steps(), run.objective());
//! }
//! assert_eq!(run.status(), Some(Status::Converged));
//! assert_eq!(run.model().weights(1)?[0].0, "worst_texture");
//! # Ok::<(), marginscope::Error>(())
//! ```
//!
//! | to | see |
//! |---|---|
//! | use data in memory | [`Dataset::from_array`], [`Dataset::from_sparse_rows`], [`Dataset::from_sequences`] |
//! | look at a step | [`Run::last_step`], [`Run::alpha`], [`Run::weights`], [`Run::go_to`] |
//! | fit and no more | [`Run::without_history`], [`Run::finish_unless`] |
//! | judge a fit | [`Run::diagnose`], [`Run::held_out_metrics`], [`Run::cross_validate`] |
//! | fit many classes, or weigh rows | [`Model::class_scores`], [`Model::probabilities`], [`Model::weights_by_class`], [`Model::pair`], [`Run::pair`], [`Dataset::with_weights`] |
//! | defend a fit | [`Run::coefficients`], [`Run::importance`], [`Model::dependence`], [`Run::path`], [`Run::audit`], [`Run::apply_edits`], [`Run::report`] |
//! | use a model | [`Model::predict`], [`Model::metrics`], [`Model::save`], [`Model::to_json`] |
#![warn(clippy::wildcard_enum_match_arm)]

// Each module imports only from those listed above it.
mod text;

mod diagnostic;

mod error;

mod system;

mod numeric;

mod data;

mod formats;

mod kernel;

mod settings;

mod solver;

mod model;

mod run;

mod plot;

mod analysis;

mod tui;

mod cli;

#[cfg(feature = "python")]
mod python;

#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzz;

#[cfg(test)]
mod testing;

pub use analysis::sequence::Motif;
pub use analysis::{Coefficient, Coefficients, Dependence, Importance, PathPoint, PenaltyPath, Suspect};
pub use cli::main;
pub use data::{Alphabet, Dataset, EditCounts};
pub use error::{Error, ErrorKind, Result};
pub use kernel::Kernel;
pub use model::{ClassWeights, InPair, Metrics, Model, SupportVector};
pub use ndarray;
pub use run::Run;
pub use run::diagnosis::Finding;
pub use run::validation::CrossValidation;
pub use settings::Settings;
pub use solver::{ClassPairStep, Descent, Leap, LeapKind, PairStep, Status, Step, Sweep};
pub use system::cancel::Cancel;
