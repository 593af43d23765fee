//! The penalties that a path can go along, and the values at which it is fitted.

use std::sync::Arc;

use crate::analysis::GridAxis;
use crate::data::Inputs;
use crate::diagnostic::say;
use crate::error::{Error, Result};
use crate::run::{Prepared, Run, Setup};
use crate::settings::{ModelKind, Setting};
use crate::solver::logistic::Likelihood;
use crate::text;

/// The round values that divide a power of ten into about equal ratios.
const SIXTHS: &[f64] = &[1.0, 1.5, 2.0, 3.0, 5.0, 7.0];
const THIRDS: &[f64] = &[1.0, 2.0, 5.0];
const HALVES: &[f64] = &[1.0, 3.0];

const L1_POINTS: usize = 16;
const L2_POINTS: usize = 15;
const C_POINTS: usize = 11;
const GREATEST_C: f64 = 300.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Penalty {
    L1,
    L2,
    C,
}

impl Penalty {
    pub fn setting(self) -> Setting {
        match self {
            Self::L1 => Setting::L1,
            Self::L2 => Setting::L2,
            Self::C => Setting::C,
        }
    }

    pub fn name(self) -> &'static str {
        self.setting().name()
    }

    /// Whether a greater value is a stronger penalty. C is the inverse of one.
    pub fn strengthens_upwards(self) -> bool {
        match self {
            Self::L1 | Self::L2 => true,
            Self::C => false,
        }
    }

    /// Whether its path counts support vectors, and not weights.
    pub(super) fn counts_rows(self) -> bool {
        match self {
            Self::L1 | Self::L2 => false,
            Self::C => true,
        }
    }

    /// Those of a model, the usual one first.
    pub fn all_of(model: ModelKind) -> &'static [Self] {
        match model {
            ModelKind::Logistic => &[Self::L1, Self::L2],
            ModelKind::Svm => &[Self::C],
        }
    }

    /// With no name, the model's usual one.
    pub fn named(name: &str, model: ModelKind) -> Result<Self> {
        let all = Self::all_of(model);
        all.iter().copied().find(|own| name.is_empty() || own.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let known: Vec<&str> = all.iter().map(|own| own.name()).collect();
            Error::usage(say![format!(
                "the {} model's path goes along {}, not {}.",
                model.name(),
                known.join(" or "),
                text::quoted(name)
            )])
        })
    }

    /// Round values, ascending. Those of λ₁ end where every weight is 0.
    pub fn axis(self, prepared: &Prepared) -> Result<GridAxis> {
        let train = &prepared.problem.train;
        let values = match self {
            Self::L1 => {
                let (median, steepest) = slopes_at_zero(prepared)?;
                // Unscaled columns enter far apart, and the path must still reach well below most of them.
                let decades = (steepest / (median / 3.0)).log10();
                let reaches = |rungs: &&[f64]| decades * rungs.len() as f64 <= L1_POINTS as f64;
                let rungs = [SIXTHS, THIRDS, HALVES].into_iter().find(reaches).unwrap_or(&[1.0]);
                ladder(rungs, steepest, L1_POINTS)
            }
            Self::L2 => ladder(THIRDS, train.total_weight(), L2_POINTS),
            // Row weights multiply C, so the path is placed by their mean.
            Self::C => ladder(HALVES, GREATEST_C * train.len() as f64 / train.total_weight(), C_POINTS),
        };
        Ok(GridAxis { name: self.name(), values: values.into_iter().map(text::exact).collect() })
    }

    pub(super) fn setup_at(self, prepared: &Prepared, value: &str) -> Result<Setup> {
        Ok(Setup { settings: prepared.settings().clone().with(self.name(), value)?, ..prepared.setup.clone() })
    }

    pub(super) fn run_at(self, prepared: &Prepared, value: &str) -> Result<Run> {
        let inputs = Inputs { train: prepared.problem.train.dataset.clone(), test: None };
        let at_value = Prepared::of_problem(prepared.problem.clone(), self.setup_at(prepared, value)?)?;
        Run::of_prepared(inputs, Arc::new(at_value), false)
    }
}

/// So many round values, ascending to the first that is at least `top`.
fn ladder(rungs: &[f64], top: f64, count: usize) -> Vec<f64> {
    let decade = top.clamp(1e-100, 1e100).log10().floor() as i32;
    // Parsing gives the nearest `f64`, which multiplying by a power of ten would not.
    let in_decade = |power| rungs.iter().flat_map(move |rung| format!("{rung}e{power}").parse::<f64>());
    let all: Vec<f64> = (decade - count as i32..=decade + 1).flat_map(in_decade).collect();
    let last = all.partition_point(|&rung| rung < top).clamp(count - 1, all.len() - 1);
    all[last + 1 - count..=last].into()
}

/// The median and the greatest |∇ⱼ| where only the bias is fitted. The greatest is the least λ₁ that leaves every weight 0.
fn slopes_at_zero(prepared: &Prepared) -> Result<(f64, f64)> {
    let mut run = Penalty::L1.run_at(prepared, "1e300")?;
    run.finish();
    let step_view = run.step_view();
    let of_two = step_view.weights().map(|fit| fit.objective.weights_of(&fit.plain_slopes()[0]).collect());
    let of_many = step_view.softmax().map(|fit| fit.objective.weights_of(&fit.plain_slopes()[0]).collect());
    let slopes: Vec<f64> = of_two.or(of_many).unwrap_or_default();
    let mut sizes: Vec<f64> = slopes.into_iter().map(f64::abs).filter(|&size| size > 0.0).collect();
    sizes.sort_by(f64::total_cmp);
    Ok(sizes.last().map_or((1.0, 1.0), |&steepest| (sizes[sizes.len() / 2], steepest)))
}
