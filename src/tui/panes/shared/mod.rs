//! State and side jobs that several panes have in common.

pub mod derivation;
pub mod evaluation;
pub mod explanation;
pub mod page;
pub mod pins;
pub mod selection;
pub mod trial;
pub mod tuning;
pub mod values;
