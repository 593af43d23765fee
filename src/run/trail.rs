//! Where logistic regression's weights have been, in a bounded size.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::curves::RESOLUTION;
use crate::settings::Optimizer;

/// The most numbers kept, over all points.
const MOST_VALUES: usize = 250_000;

/// θ = (w, b) at a step, for the features as given.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Waypoint {
    pub step: u64,
    /// See [`super::Prepared::feature_space`].
    space: u32,
    /// The method whose step led here.
    pub optimizer: Optimizer,
    pub theta: Arc<[f64]>,
}

/// Every early step, and then ever fewer.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Trail(Vec<Waypoint>);

impl Trail {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn wants(&self, step: u64) -> bool {
        self.0.last().is_none_or(|last| step == last.step || step - last.step > last.step / RESOLUTION)
    }

    pub fn push(&mut self, step: u64, space: u32, optimizer: Optimizer, theta: Vec<f64>) {
        let most_points = MOST_VALUES / theta.len();
        if most_points < 3 || !theta.iter().all(|value| value.is_finite()) {
            return;
        }
        // A change of settings is no step of the new method.
        let replaced = self.0.pop_if(|last| (last.step, last.space) == (step, space));
        let optimizer = replaced.map_or(optimizer, |replaced| replaced.optimizer);
        while self.0.len() >= most_points {
            let mut places = 0..;
            self.0.retain(|_| places.next().is_some_and(|place| place % 2 == 0));
        }
        self.0.push(Waypoint { step, space, optimizer, theta: theta.into() });
    }

    /// Forgets what came after `step`.
    pub fn truncate(&mut self, step: u64) {
        self.0.truncate(self.0.partition_point(|point| point.step <= step));
    }

    /// The methods that took its steps, in turn.
    pub fn optimizers(&self) -> Vec<Optimizer> {
        let mut optimizers: Vec<_> = self.0.iter().skip(1).map(|point| point.optimizer).collect();
        optimizers.dedup();
        optimizers
    }

    /// The points whose weights go with the same `length − 1` features.
    pub fn within(&self, space: u32, length: usize) -> impl Iterator<Item = &Waypoint> {
        self.0.iter().filter(move |point| point.space == space && point.theta.len() == length)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_or_wide_run_keeps_its_start_and_stays_small() {
        for (steps, length) in [(100_000, 3), (300, 20_000)] {
            let mut trail = Trail::default();
            for step in 0..steps {
                if trail.wants(step) {
                    trail.push(step, 0, Optimizer::Gd, vec![0.0; length]);
                }
            }
            assert_eq!(trail.0[0].step, 0);
            assert!(trail.0.len() < 2_000 && trail.0.len() * length <= MOST_VALUES);
        }
    }
}
