//! Everything that decides the next step of logistic regression. Saves hold it under these names.

use ndarray::Array1;
use serde::{Deserialize, Serialize};

use super::lbfgs;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LogisticState {
    pub(super) theta: Array1<f64>,
    pub(super) z: Array1<f64>,
    pub(super) memory: lbfgs::Memory,
    /// The lowest objective and scaled gradient so far, and the steps taken since either fell.
    pub(super) lows: [f64; 2],
    pub(super) idle: u32,
    /// How many steps have raised the objective.
    pub(super) rises: u32,
    /// Whether any step has failed to halve the gradient, after which Newton takes no short cuts.
    #[serde(default)]
    pub(super) has_slowed: bool,
    #[serde(default)]
    pub(super) checks: Checks,
}

/// When the distance from the minimum is next bounded. A bound costs a Newton step, and so the cheaper methods wait
/// longer after each that fails.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Checks {
    pub(super) failed: u32,
    /// Steps until the next. It is 0 unless the last was put off or failed.
    pub(super) wait: u32,
}

impl LogisticState {
    pub fn bytes(&self) -> usize {
        8 * (self.z.len() + self.theta.len() * (1 + 2 * self.memory.len()))
    }
}
