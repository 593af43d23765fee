//! One step of a run, copied so that looking at it changes nothing.

use std::sync::Arc;

use super::diagnosis::{self, Code, Finding};
use super::{Prepared, Setup};
use crate::data::{Class, Part, Problem};
use crate::diagnostic::say;
use crate::error::{Error, Result};
use crate::model::{InPair, Metrics, Model, Scores, SupportVector, log_odds};
use crate::numeric::Threads;
use crate::numeric::scalar::softplus;
use crate::settings::ModelKind;
use crate::solver::logistic::{Formula, SoftmaxWeights, Weights};
use crate::solver::pairs::{PairFits, RowSupport};
use crate::solver::svm::{AlphaStatus, DualSolution, Margins};
use crate::solver::{Solution, Status, Step, StepStats};
use crate::text;

#[derive(Clone)]
pub struct StepView {
    pub prepared: Arc<Prepared>,
    pub step: u64,
    pub status: Option<Status>,
    /// The step that led here.
    pub last: Option<Step>,
    /// What the setup was, if it has been changed since that step.
    pub setup_before: Option<Setup>,
    pub leap_is_next: bool,
    /// Whether there is a next step, if need be past `separable`.
    pub can_step_on: bool,
    pub stats: StepStats,
    pub solution: Solution,
}

/// Scores, and how good they are.
#[derive(Debug, Clone)]
pub struct Scored {
    pub scores: Scores,
    pub metrics: Metrics,
}

/// What takes a pass over every row to know.
pub struct Figures {
    pub model: Model,
    pub train: Scored,
    pub test: Option<Scored>,
    pub margins: Option<Margins>,
    /// Of the data and of the fit, warnings first.
    pub findings: Vec<Finding>,
}

impl Figures {
    /// The warnings, or else the notes, with their remedies as flags.
    pub fn said(&self, warnings: bool) -> Vec<String> {
        self.findings.iter().filter(|finding| finding.is_warning == warnings).map(ToString::to_string).collect()
    }
}

impl Scored {
    pub fn new(scores: Scores, part: &Part) -> Self {
        Self { metrics: Metrics::new(&scores, part.truth()), scores }
    }
}

impl StepView {
    pub fn duals(&self) -> Option<&DualSolution> {
        if let Solution::Dual(duals) = &self.solution { Some(duals) } else { None }
    }

    pub fn weights(&self) -> Option<&Weights> {
        if let Solution::Weights(weights) = &self.solution { Some(weights) } else { None }
    }

    pub fn softmax(&self) -> Option<&SoftmaxWeights> {
        if let Solution::Softmax(weights) = &self.solution { Some(weights) } else { None }
    }

    pub fn pairs(&self) -> Option<&PairFits> {
        if let Solution::Pairs(fits, _) = &self.solution { Some(fits) } else { None }
    }

    /// A training row's part in the pairs of many classes.
    pub fn support_of(&self, index: usize) -> Option<RowSupport> {
        if let Solution::Pairs(_, rows) = &self.solution { Some(rows[index]) } else { None }
    }

    pub fn has_many_classes(&self) -> bool {
        self.prepared.problem.classes.are_many()
    }

    pub fn is_svm(&self) -> bool {
        self.prepared.plan.model() == ModelKind::Svm
    }

    /// Primal − dual, summed over the pairs that have begun.
    pub fn gap(&self, threads: &Threads) -> Option<f64> {
        match self.pairs() {
            Some(fits) => fits
                .begun()
                .map(|fit| Some((fit.primal? - fit.dual).max(0.0)))
                .sum::<Option<f64>>()
                .filter(|_| self.step > 0),
            None => self.duals()?.margins(threads).gap(),
        }
    }

    /// The data, the settings and the step, to go under a figure's title.
    pub fn source(&self) -> String {
        let Prepared { problem, setup, .. } = &*self.prepared;
        let rows = text::counted(problem.train.len(), "training row");
        let edits = (!setup.edits.is_empty()).then(|| format!(", {}", text::counted(setup.edits.len(), "edit")));
        let data = format!("{}, {rows}{}", problem.train.dataset.name, edits.unwrap_or_default());
        let classes = problem.classes.summary();
        let state = self.status.map_or("paused", Status::name);
        format!("{data} · {classes} · {} · {state} at step {}", self.prepared.describe(), self.step)
    }

    /// Where a training row's α stands. Logistic regression has no support vectors.
    pub fn kind(&self, index: usize) -> AlphaStatus {
        match &self.solution {
            Solution::Dual(duals) => duals.status(index),
            Solution::Pairs(_, rows) => rows[index].status,
            Solution::Weights(_) | Solution::Softmax(_) | Solution::Zero => AlphaStatus::Zero,
        }
    }

    /// A model that scores rows and has nothing else to tell; for an SVM also the margins that its bias comes from.
    pub fn scorer(&self, threads: &Threads) -> (Model, Option<Margins>) {
        let Prepared { problem, plan, .. } = &*self.prepared;
        match &self.solution {
            Solution::Weights(weights) => (Model::of_weights(problem, plan, weights), None),
            Solution::Softmax(weights) => (Model::of_softmax(problem, plan, weights), None),
            Solution::Pairs(fits, _) => (Model::of_pairs(problem, plan, fits), None),
            Solution::Zero => (Model::zero(problem, plan), None),
            Solution::Dual(duals) => {
                let margins =
                    Margins { has_margin: self.status != Some(Status::NotSeparable), ..duals.margins(threads) };
                (Model::of_duals(problem, plan, duals, margins.bias), Some(margins))
            }
        }
    }

    /// As [`Self::scorer`], with all else that a saved model holds. Its probabilities or threshold may take five fits.
    pub fn fit(&self, threads: &Threads) -> (Model, Option<Margins>) {
        let (mut model, margins) = self.scorer(threads);
        let Prepared { problem, plan, .. } = &*self.prepared;
        model.about.settings = self.prepared.settings().used_json(plan, problem);
        model.about.edits = self.prepared.corrections().counts();
        self.prepared.decided().give_to(&mut model);
        if let Some((duals, margins)) = self.duals().zip(margins.as_ref()) {
            let train = &problem.train;
            let vector = |index: usize| {
                let class = train.class[index];
                let is_bounded = self.kind(index) == AlphaStatus::Bounded;
                SupportVector::of_two(
                    train.id(index),
                    class.is_positive(),
                    duals.alpha[index],
                    is_bounded,
                    class.sign() * margins.scores[index],
                )
            };
            model.about.vectors = (0..train.len()).filter(|&index| duals.alpha[index] > 0.0).map(vector).collect();
        }
        if let Some(fits) = self.pairs() {
            model.about.vectors = self.vectors_of_pairs(fits);
        }
        (model, margins)
    }

    /// Refuses what [`Self::fit`] gave if it is not finite, or lacks the probabilities or the threshold that were asked for.
    pub fn check_model(&self, model: &Model) -> Result<()> {
        if !model.is_finite() {
            return Err(Error::data("the model's numbers are not finite. Mend the fit first."));
        }
        let lacking = self.prepared.decided().findings(&self.prepared).find(|finding| finding.is_warning);
        lacking.map_or(Ok(()), |lacking| Err(Error::data(lacking.diagnostic)))
    }

    fn vectors_of_pairs(&self, fits: &PairFits) -> Vec<SupportVector> {
        let Problem { train, classes, .. } = &*self.prepared.problem;
        // Each row may be in every pair of its class, so the names are shared and the lists have no spare room.
        let names: Vec<Arc<str>> = classes.iter().map(|class| classes.name(class).into()).collect();
        let mut counts = vec![0; train.len()];
        fits.begun().flat_map(|fit| &fit.support).for_each(|vector| counts[vector.index as usize] += 1);
        let mut by_row: Vec<Vec<InPair>> = counts.into_iter().map(Vec::with_capacity).collect();
        for (fit, [negative, positive]) in fits.0.iter().zip(classes.pairs()) {
            for vector in fit.iter().flat_map(|fit| &fit.support) {
                let index = vector.index as usize;
                let against = if train.class[index] == positive { negative } else { positive };
                by_row[index].push(InPair {
                    against: names[against.index()].clone(),
                    alpha: vector.alpha,
                    bounded: vector.is_bounded,
                    margin: vector.margin,
                });
            }
        }
        let vectors = by_row.into_iter().enumerate().filter(|(_, pairs)| !pairs.is_empty());
        vectors
            .map(|(index, pairs)| SupportVector::of_many(train.id(index), classes.name(train.class[index]), pairs))
            .collect()
    }

    /// The model for a picture of a large run in motion, with a bias that needs no pass over the rows.
    pub fn rough_model(&self) -> Option<Model> {
        let Some(duals) = self.duals() else { return Some(self.scorer(&Threads::ONE).0) };
        Some(Model::of_duals(&self.prepared.problem, &self.prepared.plan, duals, duals.rough_bias()?))
    }

    /// Whether [`Self::examine`] takes no more than a few milliseconds.
    pub fn is_quick_to_examine(&self) -> bool {
        let problem = &self.prepared.problem;
        let size = |x: &crate::data::Features| {
            x.matrix().map_or_else(|| x.rows() * 200, |matrix| matrix.stored() + 20 * x.rows())
        };
        let kernel_values =
            self.pairs().map_or(0, |_| problem.train.len() * (self.stats.free + self.stats.bounded) as usize);
        let times = if self.has_many_classes() { problem.classes.len() } else { 1 };
        self.prepared.is_decided()
            && kernel_values < 200_000
            && times * size(&problem.train.x) < 200_000
            && problem.test.as_ref().is_none_or(|test| size(&test.x) < 20_000)
            && self.duals().is_none_or(DualSolution::is_up_to_date)
    }

    pub fn examine(&self, threads: &Threads) -> Figures {
        let problem = &self.prepared.problem;
        let (model, margins) = self.fit(threads);
        let zeros = || Scores::zeros(problem.train.len(), problem.classes.len());
        let scores = match (&self.solution, &margins) {
            (Solution::Weights(weights), _) => Scores::of_two(weights.z.to_vec()),
            (Solution::Softmax(weights), _) => {
                let classes = problem.classes.len();
                let mut odds = vec![0.0; weights.z.len()];
                odds.chunks_mut(classes)
                    .enumerate()
                    .for_each(|(row, odds)| log_odds(weights.objective.of_row(&weights.z, row), odds));
                Scores::of_many(classes, odds)
            }
            (Solution::Dual(duals), Some(margins)) => {
                Scores::of_two(self.as_predicted(duals, &model, threads).unwrap_or_else(|| margins.scores.clone()))
            }
            (Solution::Pairs(..), _) => model.score(&problem.train.x, threads).unwrap_or_else(|_| zeros()),
            (Solution::Dual(_) | Solution::Zero, _) => zeros(),
        };
        let train = Scored::new(scores.under(model.decision()), &problem.train);
        let mut findings = diagnosis::of_fit(self, &train.scores, margins.as_ref());
        findings.extend(self.prepared.decided().findings(&self.prepared));
        let test = problem.test.as_ref().and_then(|test| {
            let scores = model.score(&test.x, threads).ok()?;
            if let Some(row) = scores.first_not_finite() {
                let file = &test.dataset.name;
                let at = test.name_rows([row]);
                findings.push(Finding::warning(
                    Code::NotFinite,
                    say!["the score at {at} is not finite, so there are no test figures."].in_file(file),
                ));
                return None;
            }
            Some(Scored::new(scores, test))
        });
        findings.extend_from_slice(self.prepared.findings());
        findings.sort_by_key(|finding| (!finding.is_warning, finding.remedy.is_empty()));
        Figures { model, train, test, margins, findings }
    }

    /// The training rows' scores as `predict` gives them, if rows repeat and the distinct ones are few.
    ///
    /// Whole groups of such rows lie on the margin, where rounding alone orders them, and that order moves the auROC.
    fn as_predicted(&self, duals: &DualSolution, model: &Model, threads: &Threads) -> Option<Vec<f64>> {
        const MOST_OPERATIONS: usize = 20_000_000;
        let x = &self.prepared.problem.train.x;
        let twins = Some(duals.dual.gram.twins(threads)).filter(|twins| !twins.is_empty())?;
        let mut first_of: Vec<u32> = (0..x.rows() as u32).collect();
        for set in twins {
            set.iter().for_each(|&row| first_of[row] = set[0] as u32);
        }
        let distinct: Vec<u32> = (0..x.rows() as u32).filter(|&row| first_of[row as usize] == row).collect();
        let support = (self.stats.free + self.stats.bounded) as usize;
        if distinct.len() * support * (duals.dual.gram.embedded.cost() + 20) > MOST_OPERATIONS {
            return None;
        }
        let scores = model.score(&x.select(&distinct), threads).ok()?;
        first_of.iter().map(|first| Some(scores[distinct.binary_search(first).ok()?])).collect()
    }

    /// The held-out rows' NLL, or for an SVM their hinge loss, summed over their pairs.
    pub fn held_out_loss(&self, threads: &Threads) -> Option<f64> {
        let test = self.prepared.problem.test.as_ref()?;
        let plan = &self.prepared.plan;
        let model = self.scorer(threads).0;
        let scores = if plan.is_one_against_one() {
            model.leads_of(&test.class, &test.x, threads)
        } else {
            model.score(&test.x, threads)
        };
        let scores = scores.ok()?;
        let hinge = |margin: f64| (1.0 - margin).max(0.0);
        let loss = |row: usize, class: Class| match (plan.model(), self.has_many_classes()) {
            (ModelKind::Logistic, false) => {
                (Formula::of(plan.encoding).loss)(plan.encoding.label(class.is_positive()), scores[row])
            }
            (ModelKind::Logistic, true) => softplus(-scores.of(row, class)),
            (ModelKind::Svm, false) => hinge(scores.of(row, class)),
            (ModelKind::Svm, true) => scores.row(row).iter().copied().map(hinge).sum::<f64>() - hinge(0.0),
        };
        Some(test.class.iter().enumerate().map(|(row, &class)| test.weight(row) * loss(row, class)).sum())
    }
}
