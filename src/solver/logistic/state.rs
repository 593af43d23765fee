//! Everything that decides the next step of logistic regression. Saves hold it under these names.

use ndarray::Array1;
use serde::{Deserialize, Serialize};

use super::lbfgs;
use super::search::noise;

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

impl Checks {
    /// Puts convergence off for one more step, or lets it come.
    pub(super) fn hold(&mut self, is_held: bool) {
        self.wait = is_held.into();
    }

    pub(super) fn is_held(self) -> bool {
        self.wait > 0
    }
}

/// Steps without a new low in the objective or the gradient, after which none is expected.
pub(super) const PATIENCE: u32 = 200;

impl LogisticState {
    pub(super) fn new(theta: Array1<f64>, z: Array1<f64>) -> Self {
        Self {
            theta,
            z,
            memory: lbfgs::Memory::default(),
            lows: [f64::INFINITY; 2],
            idle: 0,
            rises: 0,
            has_slowed: false,
            checks: Checks::default(),
        }
    }

    /// After a step that lowered the objective by `fall`, and left the scaled gradient with this norm.
    pub(super) fn note_progress(&mut self, objective: f64, gradient: f64, fall: f64) {
        let fell = objective < self.lows[0] - noise(objective) || gradient < self.lows[1];
        self.idle = if fell { 0 } else { self.idle + 1 };
        self.has_slowed |= gradient > self.lows[1] / 2.0;
        self.lows = [self.lows[0].min(objective), self.lows[1].min(gradient)];
        self.rises += u32::from(-fall > 1e3 * noise(objective));
    }

    /// A copy to keep. Many classes' scores would be most of it, and they follow from θ.
    pub(super) fn to_keep(&self, columns: usize) -> Self {
        let z = if columns == 1 { self.z.clone() } else { Array1::zeros(0) };
        Self { theta: self.theta.clone(), z, memory: self.memory.clone(), ..*self }
    }

    /// Whether a kept state has this one's sizes.
    pub(super) fn fits(&self, kept: &Self) -> bool {
        let length = self.theta.len();
        kept.theta.len() == length && [0, self.z.len()].contains(&kept.z.len()) && kept.memory.has_length(length)
    }

    pub fn bytes(&self) -> usize {
        8 * (self.z.len() + self.theta.len() * (1 + 2 * self.memory.len()))
    }
}
