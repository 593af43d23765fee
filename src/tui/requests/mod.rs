//! What the frame and the panes alike can ask for: to move the run, to open data, and to change settings.

pub mod nudge;
pub mod open;
pub mod pair;
pub mod run;
pub mod settings;
