//! A model of more than two classes: softmax, or one SVM against one.

mod combine;
mod functions;
mod parts;

use combine::Ballot;
pub use combine::log_odds;
pub use functions::{Functions, Sums};
pub use parts::ClassWeights;

use super::{Model, Scores};
use crate::data::{Class, ClassPair, Features, place_of_pair};
use crate::error::Result;
use crate::numeric::Threads;
use crate::numeric::scalar::sigmoid;
use crate::settings::ModelKind;

impl Model {
    /// Each row's values of all the functions, made into a number for each class by `fill`.
    fn by_row(
        &self,
        functions: &Functions,
        x: &Features,
        threads: &Threads,
        fill: impl Fn(usize, &[f64], &mut [f64]) + Sync,
    ) -> Result<Vec<f64>> {
        let classes = self.classes.len();
        functions.reduce(&self.kernel_spec, x, threads, |band| {
            let mut values = Vec::new();
            let mut filled = vec![0.0; band.rows.len() * classes];
            for (offset, filled) in filled.chunks_mut(classes).enumerate() {
                band.fill_row(offset, &mut values);
                fill(band.rows.start + offset, &values, filled);
            }
            filled
        })
    }

    /// Each row's value of each function, row by row, in the order of [`Self::biases`].
    #[cfg(feature = "python")]
    pub(crate) fn function_values(&self, x: &Features, threads: &Threads) -> Result<Vec<f64>> {
        let Some(functions) = self.functions() else { return Ok(self.score(x, threads)?.of_positive().into()) };
        functions.reduce(&self.kernel_spec, x, threads, |band| {
            let mut values = Vec::new();
            (0..band.rows.len())
                .flat_map(|offset| {
                    band.fill_row(offset, &mut values);
                    values.clone()
                })
                .collect()
        })
    }

    /// Each function's w, in the same order.
    #[cfg(feature = "python")]
    pub(crate) fn function_weights(&self) -> Result<Vec<Vec<(String, f64)>>> {
        match self.functions() {
            Some(functions) => {
                (0..functions.len()).map(|place| self.of_function(functions, place).all_weights()).collect()
            }
            None => Ok(vec![self.all_weights()?]),
        }
    }

    /// Each pair that has a vote, with its place. One that is not fitted yet has none.
    fn voters(&self, functions: &Functions) -> Vec<(usize, ClassPair)> {
        self.classes.pairs().enumerate().filter(|&(place, _)| !functions.is_zero(place)).collect()
    }

    /// Softmax's log-odds of each class against the rest, or the SVMs' votes for it.
    pub(super) fn scores_of_many(&self, functions: &Functions, x: &Features, threads: &Threads) -> Result<Scores> {
        let classes = self.classes.len();
        if self.about.model == ModelKind::Logistic {
            return Ok(Scores::of_many(classes, self.by_row(functions, x, threads, |_, z, odds| log_odds(z, odds))?));
        }
        let voters = self.voters(functions);
        let scores = functions.reduce(&self.kernel_spec, x, threads, |band| {
            let mut ballots = vec![Ballot::default(); band.rows.len() * classes];
            for &(place, pair) in &voters {
                ballots
                    .chunks_mut(classes)
                    .zip(band.line(place))
                    .for_each(|(ballots, f)| Ballot::cast(ballots, pair, f));
            }
            ballots.into_iter().map(Ballot::score).collect()
        });
        Ok(Scores::of_many(classes, scores?))
    }

    /// Whether [`Self::probabilities_of`] gives any.
    pub(crate) fn has_probabilities(&self) -> bool {
        self.about.model == ModelKind::Logistic || self.about.platt.is_some() || !self.about.platts.is_empty()
    }

    /// Each row's probability of each class, row by row, given the rows' own `scores`.
    pub(crate) fn probabilities_of(
        &self,
        x: &Features,
        scores: &Scores,
        threads: &Threads,
    ) -> Result<Option<Vec<f64>>> {
        let Some(functions) = self.functions() else {
            let both = |&score: &f64| self.log_odds(score).map(|odds| [sigmoid(-odds), sigmoid(odds)]);
            return Ok(scores.of_positive().iter().map(both).collect::<Option<Vec<_>>>().map(Vec::into_flattened));
        };
        if self.about.model == ModelKind::Logistic {
            return Ok(Some(scores.rows().flatten().copied().map(sigmoid).collect()));
        }
        let couple = |_, f: &[f64], p: &mut [f64]| {
            let of_pairs = f.iter().zip(&self.about.platts).map(|(&f, platt)| sigmoid(platt.log_odds(f)));
            let coupled = combine::couple(p.len(), of_pairs);
            p.iter_mut().zip(coupled).for_each(|(p, coupled)| *p = coupled);
        };
        self.has_probabilities().then(|| self.by_row(functions, x, threads, couple)).transpose()
    }

    /// By how much `class` beats `other`, given a row's values of all the functions.
    fn lead(&self, values: &[f64], class: Class, other: Class) -> f64 {
        match self.about.model {
            _ if class == other => 0.0,
            ModelKind::Logistic => values[class.index()] - values[other.index()],
            ModelKind::Svm if class > other => values[place_of_pair([other, class], self.classes.len())],
            ModelKind::Svm => -values[place_of_pair([class, other], self.classes.len())],
        }
    }

    /// For each row, by how much the class that `own` gives it beats each class.
    pub(crate) fn leads_of(&self, own: &[Class], x: &Features, threads: &Threads) -> Result<Scores> {
        let Some(functions) = self.functions() else { return Ok(Scores::default()) };
        let fill = |row: usize, values: &[f64], leads: &mut [f64]| {
            leads
                .iter_mut()
                .zip(self.classes.iter())
                .for_each(|(lead, other)| *lead = self.lead(values, own[row], other));
        };
        Ok(Scores::of_many(self.classes.len(), self.by_row(functions, x, threads, fill)?))
    }

    /// For each row, each class's least lead over another. It is above 0 where the class beats them all, and unlike
    /// a vote it changes smoothly. A class has NaN until all its pairs have a vote.
    pub(crate) fn least_leads(&self, x: &Features, threads: &Threads) -> Result<Scores> {
        let Some(functions) = self.functions() else { return Ok(Scores::default()) };
        let pairs: Vec<ClassPair> = match self.about.model {
            ModelKind::Logistic => self.classes.pairs().collect(),
            ModelKind::Svm => self.voters(functions).into_iter().map(|(_, pair)| pair).collect(),
        };
        let is_known = |class| pairs.iter().filter(|pair| pair.contains(&class)).count() + 1 == self.classes.len();
        let unknown: Vec<Class> = self.classes.iter().filter(|&class| !is_known(class)).collect();
        let fill = |_, values: &[f64], least: &mut [f64]| {
            least.fill(f64::INFINITY);
            for &[negative, positive] in &pairs {
                let f = self.lead(values, positive, negative);
                least[positive.index()] = least[positive.index()].min(f);
                least[negative.index()] = least[negative.index()].min(-f);
            }
            unknown.iter().for_each(|class| least[class.index()] = f64::NAN);
        };
        Ok(Scores::of_many(self.classes.len(), self.by_row(functions, x, threads, fill)?))
    }
}
