//! State and side jobs that several panes have in common.

pub mod evaluation;
pub mod explanation;
pub mod selection;
pub mod tuning;
