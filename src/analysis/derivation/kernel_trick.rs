//! ⟨φ(x), φ(x′)⟩ term by term beside K(x, x′), on two rows.

use super::Line;
use crate::analysis::PictureKind::Features;
use crate::data::Row;
use crate::kernel::{FeatureMap, FittedKernel, Kernel};
use crate::numeric::{self, Threads};
use crate::run::StepView;
use crate::text::{self, short};

/// The most features of one row that are written out.
const MOST_FEATURES: f64 = 1e6;
const LISTED: usize = 6;

/// Of the RBF kernel's series.
const MOST_DEGREES: f64 = 400.0;

const NAME: &str = "term by term";
const FORMULA: &str = "⟨φ(x), φ(x′)⟩ = Σ φₖ(x)·φₖ(x′)";

pub fn kernel_formula(kernel: &Kernel) -> String {
    match kernel {
        Kernel::Linear => "⟨x, x′⟩".into(),
        Kernel::Poly { degree, gamma, coef0 } => format!("({} + {}·⟨x, x′⟩)^{degree}", short(*coef0), short(*gamma)),
        Kernel::Gaussian { sigma } => format!("exp(−|x − x′|² / (2·{}²))", short(*sigma)),
        Kernel::Rbf { gamma } => format!("exp(−{}·|x − x′|²)", short(*gamma)),
        Kernel::Tanh { k1, k2 } => format!("tanh({}·⟨x, x′⟩ + {})", short(*k1), short(*k2)),
        Kernel::Spectrum { length, .. } => format!("⟨counts of {length}-mers in x, in x′⟩"),
        Kernel::MixedSpectrum { beta, .. } => format!("Σ β·⟨counts of d-mers in x, in x′⟩ for d up to {}", beta.len()),
        Kernel::WeightedDegree { beta } => format!("Σ β·(d-mers that match in place) for d up to {}", beta.len()),
        Kernel::Gkm { length, .. } | Kernel::Gapped { length, .. } | Kernel::Mismatch { length, .. } => {
            format!("Σ c[mismatches] over the pairs of {length}-mers of x and x′")
        }
        Kernel::Precomputed => "the matrix's value for x and x′".into(),
    }
}

/// φ, if one row's features are few enough to list.
pub fn explicit_map(step_view: &StepView) -> Option<FeatureMap> {
    let spec = &step_view.prepared.plan.kernel_spec;
    let x = &step_view.prepared.problem.train.x;
    let is_short = !matches!(spec.kernel, Kernel::Poly { .. }) || FeatureMap::dimension(spec, x)? <= MOST_FEATURES;
    FeatureMap::with_keys(spec, x, Vec::new()).ok().filter(|map| is_short && map.is_well_formed())
}

pub fn lines(step_view: &StepView, rows: [usize; 2]) -> Vec<Line> {
    let spec = &step_view.prepared.plan.kernel_spec;
    let x = &step_view.prepared.problem.train.x;
    let two = x.select(&rows.map(|row| row as u32));
    let threads = &Threads::ONE;
    // Not the solver's own kernel, whose linear kernel is centred.
    let kernel = FittedKernel::fit(spec, &two, threads)
        .map_or(f64::NAN, |fitted| fitted.matrix(&fitted.embed(&two, threads), &[0], &[1], threads)[0]);

    let work = match (x.matrix(), x.sequences()) {
        (Some(_), _) if spec.kernel == Kernel::Precomputed => "one look-up".into(),
        (None, Some(_)) if spec.kernel.inexact().is_some() => "comparing every pair of ℓ-mers".into(),
        (Some(matrix), _) => format!("one pass over {}", text::counted(matrix.width(), "column")),
        (None, letters) => {
            format!("one pass over {}", text::counted(letters.map_or(0, |all| all.get(rows[0]).len()), "letter"))
        }
    };
    let scaled = if spec.normalize { " It is then scaled so that K(x, x) = 1." } else { "" };
    let direct = Line::new(
        "kernel",
        format!("K = {}", kernel_formula(&spec.kernel)),
        kernel,
        format!("The same number from {work}, with φ never written out. That is the trick.{scaled}"),
    );
    let long_way = match (explicit_map(step_view), spec.kernel.decay(), x.matrix()) {
        (Some(map), ..) => by_features(step_view, &map, rows),
        (None, Some(gamma), Some(matrix)) => {
            by_series(gamma, rows.map(|row| matrix.row(row))).held_to(kernel, 1e-7, |_| {
                "As written the series overflows or cancels, since γ·⟨x, x′⟩ is large. K itself does not.".into()
            })
        }
        _ => Line::new(NAME, FORMULA, f64::NAN, "The long way: write φ out for both rows, and multiply.")
            .without_value(if spec.kernel == Kernel::Precomputed {
                "Only this kernel's values are known, and not its φ."
            } else if spec.kernel.is_definite() {
                "This kernel's φ has too many features to be written out."
            } else {
                "This kernel is not positive semi-definite, so it is no inner product of any φ."
            }),
    };
    vec![long_way.beside(Features), direct.beside(Features)]
}

fn by_features(step_view: &StepView, map: &FeatureMap, rows: [usize; 2]) -> Line {
    let problem = &step_view.prepared.problem;
    let [first, second] = rows.map(|row| map.features_of(&problem.train.x, row));
    let in_second = |key| Some(second[second.binary_search_by_key(&key, |feature| feature.0).ok()?].1);
    let shared: Vec<_> = first.iter().filter_map(|&(key, value)| Some((key, value, in_second(key)?))).collect();
    let total: f64 = shared.iter().map(|term| term.1 * term.2).sum();

    let columns = problem.preparation.feature_names();
    let named = |&(key, own, other): &(_, f64, f64)| {
        let [own_text, other_text] = [own, other].map(|value| text::significant(value, 3));
        (format!("{}: {own_text} × {other_text}", map.name(key, &columns)), own * other)
    };
    let mut working: Vec<_> =
        numeric::largest(&shared, LISTED, |term| (term.1 * term.2).abs()).into_iter().map(named).collect();
    if let others @ 1.. = shared.len() - working.len() {
        let rest = total - working.iter().map(|term| term.1).sum::<f64>();
        working.push((format!("the other {}", text::grouped(others)), rest));
    }
    let dimension = FeatureMap::dimension(&step_view.prepared.plan.kernel_spec, &problem.train.x).unwrap_or_default();
    let dimension = if dimension < 1e9 { text::grouped(dimension) } else { text::significant(dimension, 3) };
    let reason = format!("The long way: write out {dimension} features for both rows, and multiply them in turn.");
    Line { working, ..Line::new(NAME, FORMULA, total, reason) }
}

/// exp(−γ|x − x′|²) = exp(−γ|x|²)·exp(−γ|x′|²)·Σ (2γ⟨x, x′⟩)ᵏ / k!, and term k is that of all monomials of degree k.
pub fn series(gamma: f64, [x, other]: [Row; 2]) -> impl Iterator<Item = f64> + use<> {
    let ratio = 2.0 * gamma * x.sum_with(other, |a, b| a * b);
    let first = (-gamma * x.sum_with(other, |a, b| a * a + b * b)).exp();
    // Past this degree the terms are under rounding error.
    let degrees = (3.0 * ratio.abs() + 30.0).min(MOST_DEGREES) as u32;
    (1..=degrees).scan(first, move |term, next| Some(std::mem::replace(term, *term * ratio / f64::from(next))))
}

fn by_series(gamma: f64, rows: [Row; 2]) -> Line {
    let terms: Vec<f64> = series(gamma, rows).collect();
    let (first, rest) = terms.split_at(LISTED - 1);
    let mut working: Vec<_> =
        first.iter().enumerate().map(|(degree, &term)| (format!("degree {degree}"), term)).collect();
    working.push(("all higher".into(), rest.iter().sum()));
    let reason = "The long way never ends: φ has a feature for every monomial of every degree. These are their products, \
                  a degree at a time.";
    Line { working, ..Line::new(NAME, FORMULA, terms.iter().sum(), reason) }
}
