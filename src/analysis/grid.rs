//! A grid of two settings: the values to try along each, and one cross-validated cell.

use crate::error::Result;
use crate::kernel::Kernel;
use crate::kernel::mismatch::{Inexact, Tolerance};
use crate::run::Prepared;
use crate::run::validation::log::Log;
use crate::run::validation::{Cell, Point, Validation};
use crate::settings::{Kind, ModelKind, Setting, Spec};
use crate::text;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct GridAxis {
    pub name: &'static str,
    pub values: Vec<String>,
}

/// The values of ℓ, k or d that go with the other two.
fn motif_sizes(kernel: &Kernel, name: &str) -> std::ops::RangeInclusive<usize> {
    let Some(Inexact { tolerance, length, mismatches, .. }) = kernel.inexact() else { return 1..=8 };
    // The letters that must agree.
    let fixed = match tolerance {
        Tolerance::Gapped { informative } | Tolerance::Gkm { informative } => informative,
        Tolerance::Neighbourhood => 1,
    };
    match name {
        "length" => (fixed + mismatches).max(length.saturating_sub(2))..=length + 1,
        "informative" => fixed.saturating_sub(2).max(1)..=(length - mismatches).min(fixed + 2),
        _ => 0..=(length - fixed).min(mismatches + 1),
    }
}

impl GridAxis {
    /// The settings that a grid can vary for this model.
    pub fn choices(prepared: &Prepared) -> Vec<&'static str> {
        let fixed = [Setting::Model, Setting::Beta, Setting::MaxSteps, Setting::Probability, Setting::Threshold];
        let can_vary = |spec: &Spec| spec.shapes_the_fit() && !fixed.contains(&spec.id);
        prepared
            .settings()
            .used(&prepared.plan, &prepared.problem)
            .into_iter()
            .map(|used| used.0)
            .filter(|spec| can_vary(spec))
            .map(|spec| spec.name)
            .collect()
    }

    /// The second axis of a grid that varies only one setting.
    pub fn none() -> Self {
        Self { name: "", values: vec![String::new()] }
    }

    /// A penalty across, and what shapes the kernel up.
    pub fn usual(prepared: &Prepared) -> [Self; 2] {
        let shape = match prepared.plan.kernel_spec.kernel {
            Kernel::Rbf { .. } => Setting::Gamma,
            Kernel::Gaussian { .. } => Setting::Sigma,
            Kernel::Poly { .. } => Setting::Degree,
            Kernel::Tanh { .. } => Setting::K1,
            Kernel::Linear | Kernel::Precomputed => Setting::ClassWeight,
            Kernel::Gkm { .. } | Kernel::Gapped { .. } | Kernel::Mismatch { .. } => Setting::Mismatches,
            Kernel::Spectrum { .. } | Kernel::MixedSpectrum { .. } | Kernel::WeightedDegree { .. } => Setting::Length,
        };
        let penalty = match prepared.plan.model() {
            ModelKind::Svm => Setting::C,
            ModelKind::Logistic => Setting::L2,
        };
        [penalty, shape].map(|setting| Self::new(prepared, setting.name()))
    }

    /// Numbers go by half decades around the value in force, which is always among them.
    pub fn new(prepared: &Prepared, name: &'static str) -> Self {
        let now = in_force(prepared, name).and_then(|value| value.parse::<f64>().ok());
        let around = |centre: f64, reach: i32| {
            let middle = (2.0 * centre.log10()).round() as i32;
            (middle - reach..=middle + reach)
                .flat_map(|half| match half {
                    _ if half == middle => Ok(centre),
                    _ => format!("{}e{}", 1 + 2 * half.rem_euclid(2), half.div_euclid(2)).parse(),
                })
                .map(text::short)
                .collect()
        };
        let listed = |words: &[&str]| words.iter().map(|word| word.to_string()).collect();
        let sequences = prepared.problem.train.x.sequences();
        let spec = Spec::named(name);
        let mut values: Vec<String> = match (name, spec.map(|spec| spec.kind)) {
            ("coef0" | "k2", _) => listed(&["-1", "-0.5", "0", "0.5", "1", "2"]),
            ("degree", _) => listed(&["1", "2", "3", "4"]),
            ("length" | "informative" | "mismatches", _) => {
                motif_sizes(&prepared.plan.kernel_spec.kernel, name).map(|size| size.to_string()).collect()
            }
            ("split", _) => (1..8)
                .map(|eighth| (eighth * sequences.map_or(8, |all| all.length_range().1.max(8)) / 8).to_string())
                .collect(),
            (_, Some(Kind::Number(..))) => around(
                now.filter(|now| now.is_normal() && *now > 0.0).unwrap_or(1.0),
                if ["C", "l2", "l1"].contains(&name) { 4 } else { 3 },
            ),
            _ => spec.map(|spec| prepared.choices(spec)).unwrap_or_default(),
        };
        if let Some(now) = now.filter(|now| now.is_finite()).map(text::short).filter(|now| !values.contains(now)) {
            values.push(now);
            sort_numbers(&mut values);
        }
        Self { name, values }
    }

    /// Where the run's own value stands among the values, if it is one of them.
    pub fn place_in_force(&self, prepared: &Prepared) -> Option<usize> {
        let rounded = |value: &str| value.parse().map_or(value.into(), text::short);
        let now = if self.name.is_empty() { String::new() } else { rounded(&in_force(prepared, self.name)?) };
        self.values.iter().position(|value| rounded(value) == now)
    }

    /// The two settings that vary most in a log.
    pub fn of_log(log: &Log) -> [Self; 2] {
        let axis = |name: &'static str| {
            let mut values: Vec<String> = Vec::new();
            log.cells()
                .filter_map(|cell| cell.value(name))
                .for_each(|value| values.extend((!values.iter().any(|known| known == value)).then(|| value.into())));
            sort_numbers(&mut values);
            Self { name, values }
        };
        let mut axes: Vec<Self> = log
            .cells()
            .take(1)
            .flat_map(|cell| cell.point.iter().rev())
            .filter_map(|setting| Some(axis(Spec::named(&setting.0)?.name)))
            .collect();
        axes.sort_by_key(|axis| std::cmp::Reverse(axis.values.len()));
        let mut axes = axes.into_iter();
        [(); 2].map(|()| axes.next().unwrap_or_else(Self::none))
    }
}

fn in_force(prepared: &Prepared, name: &str) -> Option<String> {
    prepared.settings().used(&prepared.plan, &prepared.problem).into_iter().find(|used| used.0.name == name)?.1
}

/// Words keep their order.
fn sort_numbers(values: &mut [String]) {
    values.sort_by(|a, b| a.parse::<f64>().unwrap_or(0.0).total_cmp(&b.parse().unwrap_or(0.0)));
}

/// Cells are tried several at a time, each on one thread.
pub fn try_cell(validation: &Validation, point: Point) -> Result<Cell> {
    let prepared = &validation.prepared;
    let mut settings = prepared.settings().at(&point)?.with(Setting::Threads.name(), 1)?;
    if point.iter().any(|setting| setting.0 == Setting::Length.name()) {
        settings.unset(Setting::Beta.name());
    }
    let trials = validation.try_all_beside(prepared.fits_at_once() - 1, &settings)?;
    Ok(Cell::new(point, &trials))
}
