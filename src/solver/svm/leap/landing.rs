//! Where a leap starts, and where it ends.

use crate::solver::svm::problem::DualProblem;

pub struct Takeoff<'a> {
    pub dual: &'a DualProblem,
    pub alpha: &'a [f64],
    /// Up to date on the free rows.
    pub gradient: &'a [f64],
    pub objective: f64,
    /// Under a hard margin, the margin that counts as none.
    pub narrowest: Option<f64>,
}

pub struct Landing {
    /// The rows that move, and their new α.
    pub rows: Vec<u32>,
    pub alpha: Vec<f64>,
    /// As in [`crate::Leap`].
    pub iterations: u32,
    pub gain: f64,
}

impl Landing {
    pub fn write_into(&self, alpha: &mut [f64]) {
        self.rows.iter().zip(&self.alpha).for_each(|(&row, &value)| alpha[row as usize] = value);
    }
}
