//! The names of logistic regression's weights, and of its bias.

use std::sync::Arc;

use super::MOST_CHOICES;
use crate::data::Texts;
use crate::run::StepView;
use crate::solver::logistic::Objective;

/// In brackets, so that it is no column's name.
const BIAS: &str = "(bias)";

pub struct WeightNames<'a> {
    objective: &'a Objective,
    columns: Arc<Texts>,
    /// Under softmax, the classes that θ has a column for.
    classes: Vec<String>,
}

impl<'a> WeightNames<'a> {
    pub fn of(step_view: &StepView, objective: &'a Objective) -> Self {
        let problem = &step_view.prepared.problem;
        let classes = if problem.classes.are_many() { problem.classes.names().into() } else { Vec::new() };
        Self { objective, columns: problem.preparation.feature_names(), classes }
    }

    /// Of a place in θ.
    pub fn name(&self, place: usize) -> String {
        let map = &self.objective.map;
        let n = self.objective.n();
        let feature = place % (n + 1);
        let name = if feature == n { BIAS.into() } else { map.name(map.key(feature), &self.columns) };
        self.classes.get(place / (n + 1)).map_or(name.clone(), |class| format!("{name} for {class}"))
    }

    /// The places that a user can choose among.
    pub fn places(&self) -> impl Iterator<Item = usize> + use<> {
        let n = self.objective.n();
        (0..n.min(MOST_CHOICES)).chain(self.objective.has_bias().then_some(n))
    }

    pub fn all(&self) -> Vec<String> {
        self.places().map(|place| self.name(place)).collect()
    }

    /// The bias answers to its plain names too, unless a feature has them.
    pub fn place_of(&self, name: &str) -> Option<usize> {
        let as_bias = (self.objective.has_bias() && ["b", "bias"].contains(&name)).then_some(self.objective.n());
        self.places().find(|&place| self.name(place) == name).or(as_bias)
    }
}
