//! From a score to a class and a probability.

use serde::{Deserialize, Serialize};

use super::metrics::{Cut, cuts};
use super::{Model, Scores};
use crate::data::{Class, Truth};
use crate::diagnostic::{say, setting};
use crate::error::{Error, Result};
use crate::settings::{ModelKind, Policy};
use crate::text;

/// p = σ(slope·f(x) + offset), with a slope above 0.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Platt {
    pub slope: f64,
    pub offset: f64,
}

/// How scores are read.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Decision {
    /// Of two classes, the score from which a row is called positive.
    pub threshold: f64,
    /// What makes a score the log-odds of its class, if anything does.
    pub platt: Option<Platt>,
}

impl Platt {
    /// Logistic regression's scores are log-odds already.
    pub const IDENTITY: Self = Self { slope: 1.0, offset: 0.0 };

    pub fn log_odds(self, score: f64) -> f64 {
        self.slope * score + self.offset
    }
}

impl Model {
    pub(crate) fn decision(&self) -> Decision {
        let platt = if self.about.model == ModelKind::Logistic { Some(Platt::IDENTITY) } else { self.about.platt };
        Decision { threshold: self.threshold(), platt }
    }

    /// Of two classes, the score from which a row is called positive. It is 0 unless `threshold` was set.
    ///
    /// ```
    /// use marginscope::{Dataset, Run, Settings};
    ///
    /// let settings = Settings::new().with("l2", 1)?.with("threshold", "p=0.2")?;
    /// let mut run = Run::new(&Dataset::open("breast-cancer", &settings)?, &settings)?;
    /// run.finish();
    /// let model = run.try_model()?;
    /// assert!((model.threshold() - 0.25f64.ln()).abs() < 1e-12);
    /// assert_eq!(model.class_of(-1.0), "malignant");
    /// # Ok::<(), marginscope::Error>(())
    /// ```
    pub fn threshold(&self) -> f64 {
        self.about.threshold.unwrap_or(0.0)
    }
}

impl Policy {
    /// The threshold, if it follows without any rows.
    pub fn threshold_by(self, platt: Option<Platt>) -> Option<f64> {
        match self {
            Self::Score(score) => Some(score),
            Self::Probability(p) => platt.map(|platt| ((p / (1.0 - p)).ln() - platt.offset) / platt.slope),
            Self::Recall(_) | Self::Precision(_) | Self::Cost(_) => None,
        }
    }

    /// The threshold for a model whose out-of-fold scores these are. One that is chosen lies midway between two scores.
    pub fn threshold_on(self, scores: &Scores, truth: Truth) -> Result<f64> {
        let all: Vec<Cut> = cuts(scores, truth, Class::POSITIVE).collect();
        let positives = all.last().map_or(0.0, |last| last.true_positives);
        // Sums of weights are rounded, and a share that is met exactly must count as met.
        let reaches = |share: f64, wanted: f64| share >= wanted * (1.0 - 1e-12);
        let places = 0..all.len();
        let place = match self {
            Self::Score(_) | Self::Probability(_) => {
                return self
                    .threshold_by(scores.decision.platt)
                    .ok_or_else(|| self.unmet("the model has no probabilities"));
            }
            Self::Recall(wanted) => {
                places.into_iter().find(|&place| reaches(all[place].true_positives / positives, wanted))
            }
            Self::Precision(wanted) => {
                let precise = places.filter(|&place| reaches(all[place].precision(), wanted));
                precise.rev().max_by(|&a, &b| all[a].true_positives.total_cmp(&all[b].true_positives))
            }
            Self::Cost(of_miss) => {
                let saving = |place: usize| of_miss * all[place].true_positives - all[place].false_positives;
                let best = places.rev().max_by(|&a, &b| saving(a).total_cmp(&saving(b)));
                if best.is_some_and(|place| saving(place) < 0.0) {
                    return Err(self.unmet("on out-of-fold scores it is cheapest to call no row positive"));
                }
                best
            }
        };
        let place = place.ok_or_else(|| {
            let highest = text::significant(all.iter().map(Cut::precision).fold(0.0, f64::max), 3);
            self.unmet(&format!("on out-of-fold scores the highest precision is {highest}"))
        })?;
        let score = all[place].score;
        Ok(all
            .get(place + 1)
            .map(|next| score.midpoint(next.score))
            .filter(|&middle| middle > all[place + 1].score)
            .unwrap_or(score))
    }

    pub fn unmet(self, why: &str) -> Error {
        Error::data(say![setting!("threshold"), " {self} cannot be met: {why}. Give another, or improve the fit."])
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// True and false positives from `threshold` up.
    fn counted(rows: &[(i8, bool)], threshold: f64) -> [f64; 2] {
        [true, false]
            .map(|side| rows.iter().filter(|row| row.1 == side && f64::from(row.0) >= threshold).count() as f64)
    }

    proptest! {
        #![proptest_config(crate::testing::cases(200))]

        #[test]
        fn a_chosen_threshold_is_the_best_of_all(mut rows in prop::collection::vec((-6..6i8, any::<bool>()), 0..30), share in 0.05..1.0f64) {
            rows.extend([(0, true), (1, false)]);
            let scores = Scores::of_two(rows.iter().map(|row| row.0.into()).collect());
            let classes: Vec<Class> = rows.iter().map(|row| Class::of_side(row.1)).collect();
            let choose = |policy: Policy| {
                policy.threshold_on(&scores, Truth { classes: &classes, weights: None }).ok().map(|at| counted(&rows, at))
            };
            let all: Vec<[f64; 2]> = (-6..=6).map(|at| counted(&rows, at.into())).collect();

            let fewest_alarms = all.iter().rfind(|[hits, _]| hits / all[0][0] >= share);
            prop_assert_eq!(choose(Policy::Recall(share)), fewest_alarms.copied());

            let most_hits = all.iter().find(|[hits, alarms]| hits / (hits + alarms) >= share);
            prop_assert_eq!(choose(Policy::Precision(share)).map(|counts| counts[0]), most_hits.map(|counts| counts[0]));

            let cost = |[hits, alarms]: [f64; 2]| 4.0 * share * (all[0][0] - hits) + alarms;
            let least = all.iter().map(|&counts| cost(counts)).fold(f64::INFINITY, f64::min);
            prop_assert!(cost(choose(Policy::Cost(4.0 * share)).unwrap_or_default()) <= least + 1e-9);
        }
    }
}
