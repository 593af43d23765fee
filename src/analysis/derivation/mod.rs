//! Derivations. Each line is computed by its own code, as it is written, so that one number runs down a chain.

mod kernel_trick;
mod lasso;
mod logistic;
mod softmax;
mod svm;
#[cfg(test)]
mod tests;

use std::sync::Arc;

mod votes;

pub use kernel_trick::kernel_formula;
pub use logistic::{NEXT_STEP, gradient_formula};
pub use svm::lagrangian_formula;

use super::PictureKind;
use crate::run::{Figures, StepView};
use crate::text::exact;

/// What a derivation is asked to use, where it has a choice.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Choices {
    /// The name of the weight to differentiate along. With none it is the next step.
    pub direction: Option<String>,
    /// A training row to take as the example.
    pub row: Option<usize>,
}

pub struct Chain {
    pub step_view: Arc<StepView>,
    /// The symbols that the lines use.
    pub definitions: String,
    pub sections: Vec<Section>,
}

pub struct Section {
    pub title: String,
    /// Whether all its lines are one quantity, and so have one value.
    pub is_equal: bool,
    pub lines: Vec<Line>,
}

pub struct Line {
    pub name: &'static str,
    pub formula: String,
    pub reason: String,
    /// `None` where it cannot be worked out, and then the caveat says why.
    pub value: Option<f64>,
    /// Whether the value is a whole number by its nature.
    pub is_count: bool,
    /// What the value is, where the formula is of a vector or a condition.
    pub value_of: &'static str,
    /// Why the value is not that of its neighbours, as where a literal form overflows or cancels.
    pub caveat: Option<String>,
    /// Terms of the value, each with its name.
    pub working: Vec<(String, f64)>,
    pub picture: PictureKind,
}

impl Line {
    fn new(name: &'static str, formula: impl Into<String>, value: f64, reason: impl Into<String>) -> Self {
        Self {
            name,
            formula: formula.into(),
            reason: reason.into(),
            // A sum of nothing is −0.
            value: Some(value + 0.0),
            is_count: false,
            value_of: "",
            caveat: None,
            working: Vec::new(),
            picture: PictureKind::Loss,
        }
    }

    fn beside(self, picture: PictureKind) -> Self {
        Self { picture, ..self }
    }

    fn of_counts(self) -> Self {
        Self { is_count: true, ..self }
    }

    fn valued_as(self, value_of: &'static str) -> Self {
        Self { value_of, ..self }
    }

    fn without_value(self, why: impl Into<String>) -> Self {
        Self { value: None, caveat: Some(why.into()), ..self }
    }

    /// Adds a caveat if the value is not `truth` to within a share of it.
    fn held_to(self, truth: f64, share: f64, why: impl FnOnce(f64) -> String) -> Self {
        let is_true = |value: &f64| (value - truth).abs() <= share * truth.abs();
        Self { caveat: self.value.filter(|value| !is_true(value)).map(why).or(self.caveat), ..self }
    }
}

impl Chain {
    /// An SVM's needs the step's figures.
    pub fn new(step_view: Arc<StepView>, figures: Option<&Figures>, choices: &Choices) -> Option<Self> {
        let (definitions, sections) = match (step_view.weights(), step_view.duals()) {
            (Some(weights), _) => logistic::chain(&step_view, weights, choices.direction.as_deref())?,
            (_, Some(duals)) => svm::chain(&step_view, duals, figures?.margins.as_ref()?, choices.row),
            (None, None) => match (step_view.softmax(), step_view.pairs()) {
                (Some(weights), _) => softmax::chain(&step_view, weights, choices.row),
                (_, Some(fits)) => votes::chain(&step_view, fits, figures?, choices.row)?,
                (None, None) => return None,
            },
        };
        Some(Self { step_view, definitions, sections })
    }

    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        self.sections.iter().flat_map(|section| &section.lines)
    }

    /// With the heading as the first line.
    pub fn table(&self) -> Vec<Vec<String>> {
        let mut table =
            vec![["section", "line", "formula", "value_of", "value", "reason", "caveat"].map(String::from).into()];
        for section in &self.sections {
            for line in &section.lines {
                let value = line.value.map(exact).unwrap_or_default();
                let caveat = line.caveat.as_deref().unwrap_or_default();
                table.push(
                    [&section.title, line.name, &line.formula, line.value_of, &value, &line.reason, caveat]
                        .map(String::from)
                        .into(),
                );
            }
        }
        table
    }
}
