//! What a step did, where it left the figures, and how a run ended.

use serde::{Deserialize, Serialize};

use crate::data::{Class, ClassPair};

/// How a run ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    /// The stopping rule holds on all rows.
    Converged,
    /// The limit on steps was reached first.
    MaxSteps,
    /// The limit on time was reached first.
    MaxSeconds,
    /// Rounding leaves no step that makes progress.
    Stalled,
    /// The objective keeps rising, or is no longer finite.
    Diverged,
    /// Every row is on its right side and there is no penalty, so the NLL has no minimum.
    Separable,
    /// The classes overlap, so there is no hard margin.
    NotSeparable,
    /// The user stopped it.
    Interrupted,
}

impl Status {
    /// The word for it in reports, such as `max-steps`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Converged => "converged",
            Self::MaxSteps => "max-steps",
            Self::MaxSeconds => "max-seconds",
            Self::Stalled => "stalled",
            Self::Diverged => "diverged",
            Self::Separable => "separable",
            Self::NotSeparable => "not-separable",
            Self::Interrupted => "interrupted",
        }
    }
}

/// What one step did. Saves hold these records under these names.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Step {
    /// Of logistic regression.
    Descent(Descent),
    /// Of SMO.
    Pair(PairStep),
    /// Of coordinate descent.
    Sweep(Sweep),
    /// Of SMO, where pair steps zigzag.
    Leap(Leap),
    /// Of an SVM on many classes.
    #[serde(rename = "class-pair")]
    ClassPair(ClassPairStep),
}

impl Step {
    /// The pair of classes that it fitted, if it is of that kind.
    pub(crate) fn class_pair(&self) -> Option<ClassPair> {
        let Self::ClassPair(step) = self else { return None };
        Some(step.classes.map(|class| Class::at(class as usize)))
    }
}

/// A step of logistic regression: w ← w + rate·direction.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Descent {
    /// The multiple of the direction that was taken.
    pub rate: f64,
    /// How far (w, b) moved.
    pub distance: f64,
    /// How often the line search halved the rate.
    pub halvings: u32,
    /// The feature whose weight moved most, by its place from 0. Of many classes, each one's weights and bias are
    /// counted in turn.
    pub lead: u32,
    /// The change in that weight.
    pub lead_change: f64,
    /// The negative log-likelihood, before and after.
    pub nll: [f64; 2],
    /// How much the objective fell.
    pub objective_fall: f64,
}

/// A step of SMO: two α move, and Σ α·y stays 0.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PairStep {
    /// i and j, as places among the training rows.
    pub rows: [u32; 2],
    /// Their α before the step.
    pub before: [f64; 2],
    /// Their α after it.
    pub after: [f64; 2],
    /// By how much the pair broke the KKT conditions.
    pub violation: f64,
    /// How much the dual rose.
    pub gain: f64,
    /// The dual after the step.
    pub dual: f64,
    /// Whether a bound cut the move short.
    pub clipped: bool,
}

/// A step of one against one: one pair of classes is fitted. A pair that takes long is spread over several.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClassPairStep {
    /// The negative class and the positive one, as places among [`crate::Model::classes`].
    pub classes: [u32; 2],
    /// How many steps the pair's own solver has taken in all.
    pub steps: u64,
    /// How the pair's fit has ended; `None` if it goes on.
    pub status: Option<Status>,
    /// How much the sum of the duals rose.
    pub gain: f64,
}

/// A step that moves many α at once.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Leap {
    /// How it was found.
    pub kind: LeapKind,
    /// The pair steps since the last leap, which had cost about as much.
    pub pair_steps: u64,
    /// How many α it changed.
    pub moved: u32,
    /// The interior-point iterations; or over the free rows, how many of them met a bound.
    pub iterations: u32,
    /// How much the dual rose.
    pub gain: f64,
}

/// The method behind a [`Leap`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum LeapKind {
    /// To the dual's maximum over the free rows, with the others fixed.
    FreeRows,
    /// To the maximum over all rows, where the features are explicit and few.
    InteriorPoint,
}

/// A step of coordinate descent: one pass over the rows.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sweep {
    /// How many rows it looked at.
    pub visited: u32,
    /// How many of their α it changed.
    pub moved: u32,
    /// How much the dual rose.
    pub gain: f64,
}

/// The figures at one step. One that the solver does not know, or that is not defined, is `None`.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct StepStats {
    /// The weighted NLL plus the penalty, or the dual.
    pub objective: f64,
    /// The gradient's norm, or the KKT violation.
    pub residual: Option<f64>,
    /// The residual as the stopping rule measures it, in units of the tolerance.
    pub remaining: Option<f64>,
    pub nll: Option<f64>,
    pub weight_norm: Option<f64>,
    /// How many of logistic regression's weights are not 0.
    pub nonzero: Option<usize>,
    /// Among many classes, a row is bounded if it is so in any pair.
    pub free: u32,
    pub bounded: u32,
    /// How many pairs of classes have been fitted.
    pub pairs: u32,
}
