//! A run's figures over its steps, in a size that grows only with the logarithm of their number.

use serde::{Deserialize, Serialize};

use crate::solver::StepStats;

/// Buckets for each e-fold of the step number. Below this many steps, every step has its own.
pub(super) const RESOLUTION: u64 = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Series {
    Objective,
    /// The gradient's norm, or the KKT violation.
    Residual,
    Nll,
    WeightNorm,
    HeldOut,
    Primal,
    Support,
    Bounded,
}

/// The least, the greatest and the last value in a bucket, so that no spike is lost.
pub type Span = [f64; 3];

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Bucket {
    first: u64,
    last: u64,
    spans: [Option<Span>; 5],
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    has_leap: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Curves(Vec<Bucket>);

impl Series {
    /// A run is of one model, so the two models' series share slots.
    fn slot(self) -> usize {
        match self {
            Self::Objective => 0,
            Self::Residual => 1,
            Self::Nll | Self::Support => 2,
            Self::WeightNorm | Self::Bounded => 3,
            Self::HeldOut | Self::Primal => 4,
        }
    }
}

impl Curves {
    /// Whether a reading at `step` would start a bucket.
    pub fn starts_bucket(&self, step: u64) -> bool {
        self.0.last().is_none_or(|bucket| step == bucket.last || step - bucket.first > bucket.first / RESOLUTION)
    }

    /// `extra` is the held-out NLL or the primal. A second reading at one step is a jump, as after a change.
    pub fn push(&mut self, step: u64, stats: &StepStats, extra: Option<f64>) {
        if self.starts_bucket(step) {
            self.0.push(Bucket { first: step, last: step, spans: [None; 5], has_leap: false });
        }
        let Some(bucket) = self.0.last_mut() else { return };
        let support = f64::from(stats.free + stats.bounded);
        let bounded = f64::from(stats.bounded);
        let values = [
            Some(stats.objective),
            stats.residual,
            stats.nll.or(Some(support)),
            stats.weight_norm.or(Some(bounded)),
            extra,
        ];
        bucket.last = step;
        for (span, value) in bucket.spans.iter_mut().zip(values) {
            if let Some(value) = value.filter(|value| value.is_finite()) {
                *span = Some(span.map_or([value; 3], |[low, high, _]| [low.min(value), high.max(value), value]));
            }
        }
    }

    /// Notes that the last step was a leap.
    pub fn mark_leap(&mut self) {
        if let Some(bucket) = self.0.last_mut() {
            bucket.has_leap = true;
        }
    }

    /// The last step of each bucket that has a leap in it.
    pub fn leaps(&self) -> impl Iterator<Item = u64> {
        self.0.iter().filter(|bucket| bucket.has_leap).map(|bucket| bucket.last)
    }

    /// Forgets what came after `step`.
    pub fn truncate(&mut self, step: u64) {
        self.0.truncate(self.0.partition_point(|bucket| bucket.last <= step));
    }

    pub fn last_step(&self) -> u64 {
        self.0.last().map_or(0, |bucket| bucket.last)
    }

    /// Each bucket's last step and its span.
    pub fn points(&self, series: Series) -> impl Iterator<Item = (u64, Span)> + Clone {
        self.0.iter().filter_map(move |bucket| Some((bucket.last, bucket.spans[series.slot()]?)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_million_steps_stay_small_and_keep_a_spike() {
        let mut curves = Curves::default();
        for step in 0..1_000_000 {
            curves.push(
                step,
                &StepStats { objective: if step == 777_777 { 9.0 } else { 1.0 }, ..StepStats::default() },
                None,
            );
        }
        assert!(curves.0.len() < 2_000);
        assert_eq!(curves.points(Series::Objective).filter(|point| point.1[1] == 9.0).count(), 1);
    }
}
