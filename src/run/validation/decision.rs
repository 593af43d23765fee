//! A model's probabilities and threshold, where they have to be fitted on out-of-fold scores.

use std::sync::Arc;

use super::{Trial, Validation, Visits, platt};
use crate::data::{Part, Truth};
use crate::diagnostic::say;
use crate::error::{Error, Result};
use crate::model::{Decision, Metrics, Model, Platt, Scores};
use crate::run::Prepared;
use crate::run::diagnosis::{Code, Finding};
use crate::settings::{Policy, Settings};
use crate::solver::Status;

/// Each training row's scores from a fit that was made without it.
#[derive(Clone)]
pub struct OutOfFold {
    pub folds: usize,
    pub scores: Scores,
    /// See [`Trial::leads`].
    pub leads: Scores,
    /// How a fit ended, if one did not converge.
    pub failure: Option<Status>,
}

/// What a run's settings add to its scores. None of it depends on the step.
pub struct Decided {
    /// An SVM's, for each pair of classes; empty unless they were asked for.
    pub platts: Result<Vec<Platt>>,
    pub threshold: Result<Option<f64>>,
}

impl Validation {
    pub fn gathered(&self, trials: &[Trial]) -> OutOfFold {
        let decision = trials.first().map(|trial| trial.scores.decision).unwrap_or_default();
        let of_logistic = decision.platt.filter(|&platt| platt == Platt::IDENTITY);
        OutOfFold {
            folds: self.folds.count,
            scores: self.pooled_scores(trials).under(Decision { threshold: 0.0, platt: of_logistic }),
            leads: self.pooled(trials.iter().map(|trial| &trial.leads)),
            failure: Trial::failure_among(trials),
        }
    }

    /// The decision that the settings come to on the out-of-fold scores of the training rows that `is_used` picks.
    fn decision_on(&self, settings: &Settings, all: &Scores, is_used: impl Fn(usize) -> bool) -> Result<Decision> {
        let train = &self.prepared.problem.train;
        let used: Vec<usize> = (0..train.len()).filter(|&index| is_used(index)).collect();
        let classes: Vec<_> = used.iter().map(|&index| train.class[index]).collect();
        let weights: Vec<_> = used.iter().map(|&index| train.weight(index)).collect();
        let truth = Truth { classes: &classes, weights: Some(&weights) };
        let mut scores = Scores::gather(used.iter().map(|&index| all.row(index))).under(all.decision);

        if all.decision.platt.is_none() && !all.are_of_many() && settings.params().probability == Some(true) {
            scores.decision.platt = platt::of_two(&scores, truth).ok();
        }
        let threshold = settings.params().threshold.map(|policy| policy.threshold_on(&scores, truth)).transpose()?;
        Ok(Decision { threshold: threshold.unwrap_or(0.0), ..scores.decision })
    }

    pub fn pooled_decision(&self, settings: &Settings, trials: &[Trial]) -> Result<Decision> {
        self.decision_on(settings, &self.gathered(trials).scores, |_| true)
    }

    /// Judges each fold under the threshold and probabilities that the other folds' scores give, so that its own
    /// labels have no say in them.
    pub(super) fn decide(&self, settings: &Settings, trials: &mut [Trial]) {
        let params = settings.params();
        if params.threshold.is_none() && params.probability != Some(true) || self.prepared.problem.classes.are_many() {
            return;
        }
        let train: &Part = &self.prepared.problem.train;
        let scores = self.gathered(trials).scores;
        let on_all = self.decision_on(settings, &scores, |_| true);
        for (fold, trial) in trials.iter_mut().enumerate() {
            let Ok(on_all) = on_all else {
                trial.has_threshold = false;
                continue;
            };
            let is_held = |index: usize| self.folds.of_row[index] == fold;
            trial.scores.decision = self.decision_on(settings, &scores, |index| !is_held(index)).unwrap_or(on_all);
            let held = || (0..train.len()).filter(|&index| is_held(index));
            let classes: Vec<_> = held().map(|index| train.class[index]).collect();
            let weights: Vec<_> = held().map(|index| train.weight(index)).collect();
            trial.metrics = Metrics::new(&trial.scores, Truth { classes: &classes, weights: Some(&weights) });
        }
    }
}

impl Prepared {
    /// On the usual five folds, unless others were adopted. They are fitted once.
    pub fn out_of_fold(self: &Arc<Self>) -> Result<&OutOfFold> {
        let fit = || {
            let validation = Validation::usual(self, Visits::Once)?;
            Ok(validation.gathered(&validation.try_all(self.settings())?))
        };
        self.folds.get_or_init(fit).as_ref().map_err(Error::clone)
    }

    /// Puts these in the place of the usual folds, if those have not been fitted. An error says why there are none.
    pub fn adopt_folds(&self, folds: Result<OutOfFold>) {
        let _ = self.folds.set(folds);
    }

    /// Whether [`Self::decided`] takes fits of its own.
    pub fn needs_folds(&self) -> bool {
        self.wants_platt() || self.settings().params().threshold.is_some_and(Policy::is_chosen)
    }

    /// Whether [`Self::decided`] answers at once.
    pub fn is_decided(&self) -> bool {
        !self.needs_folds() || self.decided.get().is_some()
    }

    pub fn decided(self: &Arc<Self>) -> &Decided {
        self.decided.get_or_init(|| {
            let platts = if self.wants_platt() { self.fit_platts() } else { Ok(Vec::new()) };
            let threshold = self.settings().params().threshold.map(|policy| self.threshold(policy, &platts));
            Decided { threshold: threshold.transpose(), platts }
        })
    }

    /// Says why a policy cannot be met by this setup's fits, if it cannot. It may take five fits.
    pub fn check_threshold(self: &Arc<Self>, policy: Policy) -> Result<()> {
        self.threshold(policy, &self.decided().platts).map(drop)
    }

    fn fit_platts(self: &Arc<Self>) -> Result<Vec<Platt>> {
        platt::check_size(&self.problem)?;
        platt::of_folds(&self.problem, self.out_of_fold()?)
    }

    fn threshold(self: &Arc<Self>, policy: Policy, platts: &Result<Vec<Platt>>) -> Result<f64> {
        if !policy.is_chosen() {
            let platt = platts.as_ref().map(|platts| platts.first().copied().unwrap_or(Platt::IDENTITY));
            let lacking = |why: Option<&Error>| {
                Error::data(say![
                    "a threshold on p needs probabilities, and the model has none: ",
                    why.map(Error::diagnostic).cloned().unwrap_or_default()
                ])
            };
            return policy.threshold_by(platt.ok()).ok_or_else(|| lacking(platt.err()));
        }
        let folds = self.out_of_fold().map_err(|why| Error::data(say!["no threshold can be chosen: ", why]))?;
        if let Some(status) = folds.failure {
            return Err(policy.unmet(&format!("a fold that it would be chosen on ended as {}", status.name())));
        }
        policy.threshold_on(&folds.scores, self.problem.train.truth())
    }
}

impl Decided {
    pub fn give_to(&self, model: &mut Model) {
        let platts = self.platts.clone().unwrap_or_default();
        if model.classes.are_many() {
            model.about.platts = platts;
        } else {
            model.about.platt = platts.first().copied();
        }
        model.about.threshold = self.threshold.clone().ok().flatten();
    }

    /// What was asked for and could not be had.
    pub fn findings(&self, prepared: &Prepared) -> impl Iterator<Item = Finding> + use<> {
        let of_platts = match &self.platts {
            Ok(platts) => platt::flat_pairs(&prepared.problem, platts),
            Err(why) => {
                Some(Finding::warning(Code::Uncalibrated, say!["The model gives no probabilities: ", why.clone()]))
            }
        };
        let of_threshold = self.threshold.clone().err().map(Finding::unmet_threshold);
        of_threshold.into_iter().chain(of_platts)
    }
}
