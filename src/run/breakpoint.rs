//! Conditions that pause a run.

use serde::{Deserialize, Serialize};

use super::{Prepared, Run};
use crate::error::{Error, Result};
use crate::settings::ModelKind;
use crate::solver::Step;
use crate::text;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Figure {
    Step,
    Objective,
    Nll,
    Gradient,
    Norm,
    Dual,
    Gap,
    Violation,
    Sv,
    Free,
    Bounded,
}

const LOGISTIC: Option<ModelKind> = Some(ModelKind::Logistic);
const SVM: Option<ModelKind> = Some(ModelKind::Svm);

/// Each figure's name, and the model that alone has it.
const FIGURES: &[(&str, Figure, Option<ModelKind>)] = &[
    ("step", Figure::Step, None),
    ("objective", Figure::Objective, None),
    ("nll", Figure::Nll, LOGISTIC),
    ("gradient", Figure::Gradient, LOGISTIC),
    ("norm", Figure::Norm, LOGISTIC),
    ("dual", Figure::Dual, SVM),
    ("gap", Figure::Gap, SVM),
    ("violation", Figure::Violation, SVM),
    ("sv", Figure::Sv, SVM),
    ("free", Figure::Free, SVM),
    ("bounded", Figure::Bounded, SVM),
];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Condition {
    /// Whether it holds below, at and above the value.
    Compare(Figure, [bool; 3], f64),
    /// By its place in the dataset.
    RowChanges(u32),
    HeldOutWorsens,
}

/// Fires at the step at which its condition becomes true, so that a run can go on past it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Breakpoint {
    pub text: String,
    condition: Condition,
    /// The last known value of what the condition watches, and whether the condition held.
    #[serde(skip)]
    seen: Option<(f64, bool)>,
}

impl Breakpoint {
    /// What a condition can start with, for completion.
    pub fn openings(model: ModelKind) -> impl Iterator<Item = &'static str> {
        let figures =
            FIGURES.iter().filter(move |figure| figure.2.is_none_or(|only| only == model)).map(|figure| figure.0);
        figures.chain(["held-out worsens"]).chain((model == ModelKind::Svm).then_some("row"))
    }

    pub fn parse(typed: &str, prepared: &Prepared) -> Result<Self> {
        let words: Vec<&str> = typed.split_whitespace().collect();
        let train = &prepared.problem.train;
        let model = prepared.plan.model();
        let condition = match words[..] {
            ["held-out" | "heldout", "worsens"] if prepared.problem.test.is_some() => Condition::HeldOutWorsens,
            ["held-out" | "heldout", "worsens"] => {
                return Err(Error::usage("no rows are held out. First :set holdout 0.2"));
            }
            ["row", .., "changes"] if prepared.plan.is_one_against_one() => {
                return Err(Error::usage("a row has an α in each of its pairs. Enter one of them first."));
            }
            ["row", .., "changes"] if prepared.plan.optimizer() == crate::settings::Optimizer::Cd => {
                return Err(Error::usage(
                    "a step of cd moves every row at once. To follow one row, :set optimizer smo",
                ));
            }
            ["row", .., "changes"] if model == ModelKind::Logistic => {
                return Err(Error::usage("only an SVM's rows have an α to change. Press m."));
            }
            ["row", ref id @ .., "changes"] => {
                let id = id.join(" ");
                let index = (0..train.len()).find(|&index| train.id(index) == id);
                let unknown =
                    || Error::usage(format!("no training row is called {}. View 2 lists them.", text::quoted(&id)));
                Condition::RowChanges(train.rows[index.ok_or_else(unknown)?])
            }
            _ => comparison(typed, model)?,
        };
        Ok(Self { text: words.join(" "), condition, seen: None })
    }

    /// Takes note of where the run stands, so that only a change from there fires.
    pub fn arm(&mut self, run: &Run) {
        self.seen = None;
        self.fires(run);
    }

    /// A leap's record does not list its rows, so the row's α is kept to compare with.
    fn row_has_changed(&mut self, run: &Run, row: u32) -> bool {
        let Some(index) = run.prepared.problem.train.index_of(row) else { return false };
        let was_in_pair = matches!(run.last, Some(Step::Pair(pair)) if pair.rows.contains(&(index as u32)));
        let was_leap = matches!(run.last, Some(Step::Leap(_)));
        if !was_in_pair && !was_leap && self.seen.is_some() {
            return false;
        }
        let alpha = run.step_view().duals().map_or(0.0, |duals| duals.alpha[index]);
        let before = self.seen.replace((alpha, false));
        was_in_pair || before.is_some_and(|before| before.0 != alpha)
    }

    /// To be called after every step.
    pub fn fires(&mut self, run: &Run) -> bool {
        let stats = run.stats();
        // On a large problem these need a pass over the rows, and so are checked between blocks.
        let is_exact = stats.residual.is_some();
        let value = match self.condition {
            Condition::RowChanges(row) => return self.row_has_changed(run, row),
            Condition::HeldOutWorsens => is_exact.then(|| run.step_view().held_out_loss(&run.threads())).flatten(),
            Condition::Compare(figure, ..) => match figure {
                _ if FIGURES
                    .iter()
                    .any(|known| known.1 == figure && known.2 == Some(run.prepared.plan.model().other())) =>
                {
                    None
                }
                Figure::Step => Some(run.step as f64),
                Figure::Objective | Figure::Dual => Some(stats.objective),
                Figure::Nll => stats.nll,
                Figure::Norm => stats.weight_norm,
                Figure::Gradient | Figure::Violation => stats.residual,
                Figure::Gap => is_exact.then(|| run.step_view().gap(&run.threads())).flatten(),
                Figure::Sv => Some(f64::from(stats.free + stats.bounded)),
                Figure::Free => Some(f64::from(stats.free)),
                Figure::Bounded => Some(f64::from(stats.bounded)),
            },
        };
        let Some(value) = value else { return false };
        let before = self.seen.map(|seen| seen.0);
        let holds = match self.condition {
            // A figure that moves in jumps equals a value when it crosses it.
            Condition::Compare(_, [false, true, false], goal) => {
                value == goal || before.is_some_and(|before| (before - goal) * (value - goal) < 0.0)
            }
            Condition::Compare(_, [below, at, above], goal) => {
                below && value < goal || at && value == goal || above && value > goal
            }
            Condition::RowChanges(_) | Condition::HeldOutWorsens => before.is_some_and(|before| value > before),
        };
        let held = self.seen.replace((value, holds)).is_some_and(|seen| seen.1);
        holds && !held
    }
}

fn comparison(typed: &str, model: ModelKind) -> Result<Condition> {
    let examples = "Try step = 500, nll < 40, gap < 0.1, sv > 100, row 17 changes or held-out worsens.";
    let is_sign = |c| matches!(c, '<' | '=' | '>');
    let (name, rest) = typed
        .split_at(typed.find(is_sign).ok_or_else(|| Error::usage(format!("that is not a condition. {examples}")))?);
    let name = name.trim().to_lowercase();
    let number = rest.trim_start_matches(is_sign);
    let signs = &rest[..rest.len() - number.len()];
    let Some(&(_, figure, only)) = FIGURES.iter().find(|figure| figure.0 == name) else {
        return Err(Error::usage(format!(
            "there is no figure {}.{}",
            text::quoted(&name),
            text::suggestion(&name, Breakpoint::openings(model))
        )));
    };
    if only == Some(model.other()) {
        return Err(Error::usage(format!(
            "this model has no {name}. It has {}.",
            text::some_of(Breakpoint::openings(model), 9)
        )));
    }
    match number.trim().parse::<f64>() {
        Ok(goal) if goal.is_finite() && ["<", "<=", "=", "==", ">=", ">"].contains(&signs) => {
            Ok(Condition::Compare(figure, ['<', '=', '>'].map(|sign| signs.contains(sign)), goal))
        }
        _ => Err(Error::usage(format!("{name} must be followed by <, <=, =, >= or > and a number."))),
    }
}
