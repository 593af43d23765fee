//! Everything that decides the next pass of coordinate descent. Saves hold it under these names.

use serde::{Deserialize, Serialize};

use crate::solver::record::Status;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CdState {
    pub(super) alpha: Vec<f64>,
    pub(super) w: Vec<f64>,
    pub(super) bias: f64,
    /// The rows not shrunk.
    pub(super) active: Vec<u32>,
    /// A row at a bound whose gradient lies outside these is shrunk.
    pub(super) limits: (f64, f64),
    /// The range of the projected gradient in the last pass.
    pub(super) range: Option<f64>,
    pub(super) passes: u64,
    pub(super) ending: Option<Status>,
}

impl CdState {
    pub fn bytes(&self) -> usize {
        12 * self.alpha.len() + 8 * self.w.len()
    }
}
