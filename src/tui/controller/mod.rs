//! The runs behind the screen, and everything that can be done to them. It lives on the worker thread.

mod changes;
mod command;
mod dispatch;
mod motion;
mod pairs;
mod snapshot;
mod state;
mod stepping;
mod workspace;

pub use command::{Assignment, Command};
pub use motion::{Motion, SLICE};
pub use snapshot::{Before, Shown, Snapshot};
pub use state::Controller;
pub use workspace::Workspace;
