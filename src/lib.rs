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

// Each module imports only from those listed above it.
mod text;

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

mod tui;

mod cli;

#[cfg(test)]
mod testing;

pub use cli::main;
pub use data::Dataset;
pub use error::{Error, ErrorKind, Result};
pub use kernel::Kernel;
pub use model::{Model, SupportVector};
pub use run::Run;
pub use settings::Settings;
pub use solver::Status;
