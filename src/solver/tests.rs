//! The solvers against what holds of any right answer: closed forms, finite differences and the KKT conditions.

use proptest::prelude::*;

use super::Status;
use super::logistic::{Formula, Weights};
use crate::numeric::Threads;
use crate::run::Run;
use crate::settings::Encoding::{PlusMinus, ZeroOne};
use crate::testing::{assert_close, cases, csv, libsvm, read, rows, start, table};

const KERNELS: [&str; 6] =
    ["linear", "poly degree=2", "poly coef0=0 gamma=0.3", "gaussian sigma=2", "rbf", "poly degree=2 normalize=true"];

pub(super) fn kernel_settings() -> impl Strategy<Value = String> {
    let weights = prop::sample::select(vec!["none", "balanced", "1=3"]);
    (prop::sample::select(KERNELS.to_vec()), prop::sample::select(vec![0.05, 1.0, 20.0]), weights)
        .prop_map(|(kernel, c, weights)| format!("kernel={kernel} C={c} class-weight={weights}"))
}

/// The KKT violation and the dual, from the data and α alone, by plain loops.
pub(super) fn recomputed(run: &Run) -> (f64, f64) {
    let prepared = run.prepared();
    let step_view = run.step_view();
    let train = &prepared.problem.train;
    let alpha = &step_view.duals().unwrap().alpha;
    let fitted = crate::kernel::FittedKernel::fit(&prepared.plan.kernel_spec, &train.x, &Threads::ONE).unwrap();
    let embedded = fitted.embed(&train.x, &Threads::ONE);
    let support = (0..train.len()).filter(|&s| alpha[s] > 0.0).collect::<Vec<_>>();
    let mut highest = f64::NEG_INFINITY;
    let mut lowest = f64::INFINITY;
    let mut dual = 0.0;
    for t in 0..train.len() {
        let sum: f64 =
            support.iter().map(|&s| alpha[s] * train.class[s].sign() * fitted.value(&embedded, s, &embedded, t)).sum();
        let under_bound = alpha[t] < prepared.plan.c().unwrap() * prepared.plan.class_weights[train.class[t]];
        let over_zero = alpha[t] > 0.0;
        let (can_rise, can_fall) =
            if train.class[t].is_positive() { (under_bound, over_zero) } else { (over_zero, under_bound) };
        highest = if can_rise { highest.max(train.class[t].sign() - sum) } else { highest };
        lowest = if can_fall { lowest.min(train.class[t].sign() - sum) } else { lowest };
        dual += alpha[t] * (1.0 - train.class[t].sign() * sum / 2.0);
    }
    (highest - lowest, dual)
}

#[test]
fn both_encodings_are_accurate_far_out() {
    for encoding in [ZeroOne, PlusMinus] {
        let formula = Formula::of(encoding);
        let yes = encoding.label(true);
        let no = encoding.label(false);
        assert_eq!(
            [(formula.loss)(no, 1000.0), (formula.loss)(yes, 1000.0), (formula.slope)(yes, -1000.0)],
            [1000.0, 0.0, -1.0]
        );
        assert_close((formula.loss)(yes, 40.0) * 40f64.exp(), 1.0, 1e-14);
        assert_close((formula.slope)(yes, 40.0) * 40f64.exp(), -1.0, 1e-14);
    }
}

#[test]
fn a_large_offset_changes_no_result() {
    let near = rows(1, 60, 3);
    let far: Vec<_> =
        near.iter().map(|(values, side)| (vec![values[0] + 1.7e9, values[1], values[2]], *side)).collect();
    for words in ["kernel=rbf", "kernel=linear", "kernel=gaussian sigma=0.5", "optimizer=newton", "optimizer=lbfgs"] {
        for write in [csv, libsvm] {
            let [mut near, mut far] = [&near, &far]
                .map(|rows| start(&read(write(rows), "").unwrap(), &format!("{words} scale=none tol=1e-8")));
            assert_eq!([near.finish(), far.finish()], [Status::Converged; 2], "{words}");
            assert_close(far.objective(), near.objective(), 1e-6);
        }
    }
}

#[test]
fn a_large_problem_has_the_same_bits_for_any_threads_and_cache() {
    let data = table(2, 2500, 5);
    let alpha = |words: &str| {
        let mut run = start(&data, &format!("kernel=rbf C=5 {words}"));
        assert_eq!(run.finish(), Status::Converged);
        (run.steps(), run.step_view().duals().unwrap().alpha.clone())
    };
    let usual = alpha("threads=1");
    for words in ["threads=3", "threads=2 cache-mb=0", "threads=1 cache-mb=1"] {
        assert!(alpha(words) == usual, "{words}");
    }
}

#[test]
fn hard_large_problems_converge_truly() {
    let stretched: Vec<_> = rows(4, 2200, 3)
        .into_iter()
        .map(|(values, side)| (vec![300.0 * values[0] + 5e4, values[1], values[2]], side))
        .collect();
    let plain = table(3, 2200, 12);
    let unscaled = read(csv(&stretched), "").unwrap();
    let alike: Vec<_> = rows(5, 2200, 300)
        .into_iter()
        .map(|(values, side)| (values.iter().map(|&value| 1.0 + f64::from(value > 0.0) / 10.0).collect(), side))
        .collect();
    let repeated: Vec<_> = rows(6, 40, 6)
        .into_iter()
        .cycle()
        .zip(0..2200)
        .map(|((values, side), row)| (values, side != (row % 7 == 0)))
        .collect();
    let alike = read(csv(&alike), "").unwrap();
    let repeated = read(csv(&repeated), "").unwrap();
    let problems = [
        (&alike, "kernel=poly normalize=true C=15 scale=none", 1e-3),
        (&repeated, "kernel=poly degree=5 gamma=0.01 C=10", 1e-3),
        (&repeated, "kernel=rbf gamma=0.01 C=30", 1e-3),
        (&plain, "kernel=poly degree=20 coef0=100 normalize=true", 1e-3),
        (&plain, "kernel=rbf", 1e-3),
        (&plain, "C=1000 gamma=0.3", 1e-3),
        (&plain, "C=1 tol=1e-8", 1e-8),
        (&unscaled, "gamma=0.01 C=1 scale=none", 1e-3),
    ];
    for (data, words, tol) in problems {
        let mut run = start(data, words);
        assert_eq!(run.finish(), Status::Converged, "{words}");
        let (violation, dual) = recomputed(&run);
        assert!(violation <= tol, "{words}: {violation}");
        // Single precision may move each score by a tenth of `tol`, and the dual with them.
        assert_close(run.objective(), dual, (tol / 100.0).max(1e-9));
    }
}

#[test]
fn a_tall_problem_goes_by_a_sample_and_reaches_the_same_minimum() {
    // In the second, the sampled rows are all of one class.
    let plain = rows(7, 50_000, 3);
    let periodic: Vec<_> =
        plain.iter().zip(0..).map(|((values, side), row)| (values.clone(), *side || row % 8 == 0)).collect();
    for (rows, is_fair) in [(plain, true), (periodic, false)] {
        let data = read(csv(&rows), "").unwrap();
        let [mut newton, mut lbfgs] = ["newton", "lbfgs"].map(|name| start(&data, &format!("optimizer={name} l2=1")));
        newton.step();
        let step_view = newton.step_view();
        let Weights { objective, theta, z, .. } = step_view.weights().unwrap();
        let along = |factor: f64| objective.value(&(factor * theta), &(factor * z)).objective;
        assert!(!is_fair || along(1.0) < along(0.9).min(along(1.1)), "the first step is as long as is best");
        assert_eq!([newton.finish(), lbfgs.finish()], [Status::Converged; 2]);
        assert_close(newton.objective(), lbfgs.objective(), 1e-10);
    }
}

#[test]
fn coordinate_descent_closes_its_duality_gap() {
    let mut run = start(&read(libsvm(&rows(5, 200, 8)), "").unwrap(), "kernel=linear optimizer=cd tol=1e-8");
    assert_eq!(run.finish(), Status::Converged);
    let model = run.model();
    let data = &run.prepared().problem.train;
    let squares = model.weights(8).unwrap().iter().map(|weight| weight.1.powi(2)).sum::<f64>() + model.bias().powi(2);
    let hinge: f64 = model
        .scores(&data.dataset)
        .unwrap()
        .iter()
        .enumerate()
        .map(|(row, score)| (1.0 - data.class[row].sign() * score).max(0.0))
        .sum();
    assert_close(run.objective(), squares / 2.0 + hinge, 1e-7);
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn the_encodings_agree_and_match_finite_differences(seed: u64, steps in 0..6u64, rate in 0.001..3.0f64, l2 in 0.0..2.0f64) {
        let mut run = start(&table(seed, 30, 3), &format!("optimizer=gd lr={rate} l2={l2} class-weight=balanced scale=none"));
        run.go_to(steps).unwrap();
        let step_view = run.step_view();
        let weights = step_view.weights().unwrap();
        let theta = &weights.theta;
        let z = &weights.z;
        let [zero_one, plus_minus] = [ZeroOne, PlusMinus].map(|encoding| weights.objective.paired(encoding, encoding));
        let nll = zero_one.value(theta, z).nll;
        let gradient = zero_one.gradient(theta, z);
        prop_assert!((nll - plus_minus.value(theta, z).nll).abs() <= 1e-12 * nll);
        let terms: f64 = (0..30).map(|row| zero_one.pull(row, z[row])).sum();
        for (place, other) in plus_minus.gradient(theta, z).into_iter().enumerate() {
            prop_assert!((gradient[place] - other).abs() <= 1e-12 * (terms + other.abs()));
            let moved = |by: f64| {
                let mut theta = theta.clone();
                theta[place] += by;
                zero_one.value(&theta, &zero_one.scores(&theta)).objective
            };
            assert_close((moved(1e-5) - moved(-1e-5)) / 2e-5, other, 1e-5 * nll.max(1.0));
            assert_close(weights.finite_difference(place), other, 1e-5 * nll.max(1.0));
        }
    }

    #[test]
    fn the_optimisers_agree_dense_or_sparse(seed: u64, l2 in 0.01..5.0f64, intercept: bool) {
        let rows = rows(seed, 50, 4);
        let objective = |text: &str, optimizer: &str| {
            let mut run = start(&read(text, "").unwrap(), &format!("optimizer={optimizer} l2={l2} no-intercept={} scale=none", !intercept));
            assert_eq!(run.finish(), Status::Converged);
            run.objective()
        };
        let newton = objective(&csv(&rows), "newton");
        for optimizer in ["gd", "newton", "lbfgs"] {
            assert_close(objective(&libsvm(&rows), optimizer), newton, 1e-9);
        }
    }

    #[test]
    fn smo_stays_feasible_rises_and_ends_at_the_kkt_conditions(seed: u64, words in kernel_settings()) {
        let mut run = start(&table(seed, 30, 3), &words);
        let prepared = run.prepared().clone();
        let mut dual = 0.0;
        while run.step() {
            let alpha = run.step_view().duals().unwrap().alpha.clone();
            let train = &prepared.problem.train;
            prop_assert!((0..30).all(|row| (0.0..=prepared.plan.c().unwrap() * prepared.plan.class_weights[train.class[row]]).contains(&alpha[row])));
            prop_assert!((0..30).map(|row| alpha[row] * train.class[row].sign()).sum::<f64>().abs() < 1e-10);
            if run.steps() < 200 {
                let now = recomputed(&run).1;
                prop_assert!(now >= dual - 1e-10);
                assert_close(run.objective(), now, 1e-9);
                dual = now;
            }
        }
        prop_assert_eq!(run.status(), Some(Status::Converged));
        prop_assert!(recomputed(&run).0 <= 1e-3 + 1e-9);
    }
}

#[test]
fn one_huge_value_on_its_right_side_hides_no_minimum() {
    let plain = rows(6, 200, 2);
    let with_stray = [&plain[..], &[(vec![1e9, 0.0], true)]].concat();
    let mut without = start(&read(csv(&plain), "").unwrap(), "");
    without.finish();
    for optimizer in ["newton", "lbfgs", "gd"] {
        let mut run = start(&read(csv(&with_stray), "").unwrap(), &format!("optimizer={optimizer} max-steps=500"));
        let has_converged = run.finish() == Status::Converged;
        assert!(has_converged || optimizer != "newton");
        has_converged.then(|| assert_close(run.objective(), without.objective(), 1e-5));
        assert!(!has_converged || run.step_view().weights().unwrap().runaway_features().is_empty());
        assert!(run.prepared().findings().iter().any(|finding| finding.text().contains("f1 has 1e9 at line 202")));
    }
}

/// Rows of a number and a category with so many levels, every level with both labels.
fn with_levels(levels: usize) -> String {
    let line = |(row, (values, positive)): (usize, (Vec<f64>, bool))| {
        let positive = if row < 2 * levels { row < levels } else { positive };
        format!("{},{},k{},{}\n", values[0], 2.0 * values[0], row % levels, u8::from(positive))
    };
    format!("x,twice,site,label\n{}", rows(3, 6 * levels + 40, 1).into_iter().enumerate().map(line).collect::<String>())
}

#[test]
fn with_no_penalty_every_optimiser_gives_the_limit_of_a_vanishing_one() {
    // These take the dense path, the sparse one, and the one that is too wide to factor.
    for (levels, optimizers) in
        [(3, &["gd", "newton", "lbfgs"][..]), (400, &["newton", "lbfgs"]), (600, &["newton", "lbfgs"])]
    {
        let data = read(with_levels(levels), "").unwrap();
        let fit = |words: String| {
            let mut run = start(&data, &format!("{words} scale=none tol=1e-11"));
            assert_eq!(run.finish(), Status::Converged, "{words}");
            let mut weights = run.model().weights(usize::MAX).unwrap();
            weights.sort_by(|a, b| a.0.cmp(&b.0));
            (weights, run.model().bias())
        };
        for optimizer in optimizers {
            let (weights, _) = fit(format!("optimizer={optimizer}"));
            let of_sites = weights.iter().filter(|weight| weight.0.starts_with("site")).map(|weight| weight.1);
            assert_close(of_sites.sum(), 0.0, 1e-6);
            assert_close(weights[levels].1, 2.0 * weights[levels + 1].1, 1e-6);
        }
        if levels == 3 {
            let limit = fit("l2=1e-7".into());
            let plain = fit(String::new());
            limit.0.iter().zip(&plain.0).for_each(|(limit, plain)| assert_close(plain.1, limit.1, 1e-5));
            assert_close(plain.1, limit.1, 1e-5);
        }
    }
}

#[test]
fn a_huge_class_weight_gives_the_closed_form_minimum() {
    // With one category, each level's best probability is its weighted share of positives.
    let counts = |level: usize| [1 + level % 3, 2 + level % 4];
    for levels in [3, 350] {
        let rows_of =
            |level: usize| (0..2).map(move |side| format!("k{level},{side}\n").repeat(2 * counts(level)[side]));
        let data = read(format!("site,label\n{}", (0..levels).flat_map(rows_of).collect::<String>()), "").unwrap();
        for weight in [1e-9, 1e6, 1e12] {
            let of_level = |level: usize| {
                let no = 2.0 * counts(level)[0] as f64;
                let yes = 2.0 * weight * counts(level)[1] as f64;
                no * (yes / no).ln_1p() + yes * (no / yes).ln_1p()
            };
            let minimum: f64 = (0..levels).map(of_level).sum();
            for optimizer in ["gd", "newton", "lbfgs"] {
                let mut run = start(&data, &format!("optimizer={optimizer} class-weight=1={weight}"));
                assert_eq!(run.finish(), Status::Converged, "{optimizer}, {levels} levels, {weight}");
                assert_close(run.objective() / minimum, 1.0, 1e-6);
            }
        }
    }
}

proptest! {
    #![proptest_config(cases(60))]

    #[test]
    fn a_converged_objective_is_within_the_tolerance_of_the_minimum(
        seed: u64, power in -9..10i32, l2 in prop::sample::select(vec![0.0, 1e-3, 1.0]), tol in prop::sample::select(vec![1e-2, 1e-6]),
        optimizer in prop::sample::select(vec!["gd", "newton", "lbfgs"]),
    ) {
        let data = table(seed, 80, 2);
        let words = format!("class-weight=1=1e{power} l2={l2}");
        let mut exact = start(&data, &format!("{words} tol=1e-30"));
        exact.finish();
        let mut run = start(&data, &format!("{words} optimizer={optimizer} tol={tol}"));
        prop_assert_eq!(run.finish(), Status::Converged);
        prop_assert!(run.objective() - exact.objective() <= tol * run.objective());
    }

    #[test]
    fn equal_rows_have_equal_training_scores(seed: u64, words in kernel_settings(), count in prop::sample::select(vec![90, 2100])) {
        let distinct = rows(seed, 12, 2);
        let repeated: Vec<_> = (0..count).map(|row| (distinct[row % 12].0.clone(), distinct[row % 12].1 != (row % 7 == 0))).collect();
        let data = read(csv(&repeated), "").unwrap();
        let mut run = start(&data, &format!("{words} max-steps=3000"));
        run.finish();
        let figures = run.step_view().examine(&Threads::ONE);
        let margins = figures.margins.unwrap().scores;
        prop_assert!((12..count).all(|row| margins[row] == margins[row - 12]));
        prop_assert_eq!(figures.train.scores.of_positive(), run.model().scores(&data).unwrap());
    }
}

#[test]
fn a_difference_too_small_to_fit_is_reported_if_it_tells_the_class() {
    for (tells, optimizer) in [(true, "newton"), (true, "lbfgs"), (false, "newton")] {
        let line = |(row, (values, positive)): (usize, (Vec<f64>, bool))| {
            let start = (1.7e12 + 1e10 * values[2]).round();
            let duration = row * 37 % 101 + if tells && positive { 60 } else { 0 };
            format!("{start},{},{}\n", start + duration as f64, u8::from(positive))
        };
        let lines: String = rows(4, 300, 3).into_iter().enumerate().map(line).collect();
        let mut run = start(&read(format!("start,end,label\n{lines}"), "").unwrap(), &format!("optimizer={optimizer}"));
        run.finish();
        assert_eq!(run.warnings().iter().any(|warning| warning.contains("start, end are collinear")), tells);
    }
}

#[test]
fn a_level_of_one_class_is_said_to_spoil_the_scores_of_blanks() {
    let mut run = start(&read(with_levels(3) + "0.5,1,pure,1\n", "").unwrap(), "");
    run.finish();
    assert!(run.warnings().iter().any(|warning| warning.contains("site=pure") && warning.contains("site is blank")));
}
