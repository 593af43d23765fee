//! Everything that the screen shows, as plain data.

mod app;
mod dialog;
mod kept;
mod pane_id;
mod view;

pub use app::{App, Examined, Loading};
pub use dialog::{Choice, Dialog, Field, Picker, Prompt, Purpose, Question};
pub use kept::{Kept, PaneState};
pub use pane_id::{Identified, PaneId};
pub use view::View;
