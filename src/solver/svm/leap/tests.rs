//! Leaps against the KKT conditions, the duality gap and pair steps alone.

use std::path::Path;

use proptest::prelude::*;
use proptest::sample::select;
use rand::RngExt;

use super::few_features;
use crate::data::{Dataset, Features, Matrix};
use crate::formats::Progress;
use crate::kernel::{Kernel, KernelSpec};
use crate::run::{Breakpoint, Run, Saved};
use crate::solver::svm::ONE_BLOCK;
use crate::solver::tests::recomputed;
use crate::solver::{LeapKind, Status, Step};
use crate::system::cancel::Cancel;
use crate::testing::{assert_close, cases, libsvm, read, rows, settings, start, table};

/// Settings under which pair steps zigzag on overlapping classes.
const HARD: [&str; 6] = [
    "kernel=linear C=3000",
    "kernel=linear C=3000 class-weight=1=7",
    "kernel=linear C=30000 normalize=true",
    "kernel=poly degree=2 C=1000",
    "kernel=rbf gamma=0.02 C=100000",
    "kernel=rbf gamma=0.05 C=30000 class-weight=balanced",
];

/// Runs to the end, holding every leap to the constraints and to a rising dual. Returns the leaps' steps and kinds.
fn leaps_of(run: &mut Run) -> Vec<(u64, LeapKind)> {
    let mut leaps = Vec::new();
    let mut before = run.objective();
    // A large problem starts in single precision, and its running dual is corrected when it leaves that.
    let rounding = if run.training_rows().len() > ONE_BLOCK { 1e-4 } else { 1e-9 };
    while run.step() {
        assert!(run.objective() >= before * (1.0 - rounding), "the dual fell at step {}", run.steps());
        if let Some(Step::Leap(leap)) = run.last_step() {
            let step_view = run.step_view();
            let solution = step_view.duals().unwrap();
            let alpha = &solution.alpha;
            assert!(alpha.iter().zip(&solution.dual.bounds).all(|(alpha, &bound)| (0.0..=bound).contains(alpha)));
            let balance: f64 = alpha.iter().zip(&solution.dual.y).map(|(alpha, y)| alpha * y).sum();
            assert!(balance.abs() <= 1e-11 * alpha.iter().sum::<f64>(), "Σ α·y is {balance}");
            assert!(leap.gain > 0.0);
            leaps.push((run.steps(), leap.kind));
        }
        before = run.objective();
    }
    leaps
}

fn assert_optimal(run: &Run) {
    let (violation, dual) = recomputed(run);
    assert_eq!(run.status(), Some(Status::Converged));
    assert!(violation <= 1.01 * run.prepared().plan.tol, "{violation}");
    assert_close(run.objective(), dual, 1e-6);
}

fn bundled(name: &str, words: &str) -> Run {
    start(&Dataset::open(name, &settings(words)).unwrap(), words)
}

proptest! {
    #![proptest_config(cases(30))]

    #[test]
    fn leaps_stay_feasible_and_keep_the_optimum(seed: u64, words in select(HARD.to_vec()), is_sparse: bool) {
        let data = if is_sparse { read(libsvm(&rows(seed, 70, 3)), "").unwrap() } else { table(seed, 70, 3) };
        let mut leaping = start(&data, words);
        leaps_of(&mut leaping);
        assert_optimal(&leaping);
        let mut plain = start(&data, &format!("{words} leaps=false"));
        prop_assert_eq!(leaps_of(&mut plain), []);
        prop_assert!(leaping.objective() >= plain.objective() * (1.0 - 1e-5));
    }
}

#[test]
fn the_interior_point_leap_reaches_a_known_optimum_from_cold_and_from_warm() {
    // The value is that of an interior-point method in NumPy, with a gap under 1e-9.
    let words = "kernel=linear scale=none C=100";
    let mut cold = bundled("breast-cancer", words);
    assert_eq!(leaps_of(&mut cold)[0].1, LeapKind::InteriorPoint);
    assert_optimal(&cold);
    assert_close(cold.objective(), 2892.0885, 1e-7);

    let mut warm = bundled("breast-cancer", "kernel=linear scale=none C=1");
    warm.finish();
    warm.change(&settings(words)).unwrap();
    assert!(!leaps_of(&mut warm).is_empty());
    assert_close(warm.objective(), 2892.0885, 1e-7);
}

#[test]
fn a_hard_margin_is_found_where_there_is_one_and_refuted_where_there_is_none() {
    let mut separable = bundled("sonar", "kernel=linear C=inf");
    assert!(!leaps_of(&mut separable).is_empty());
    assert_optimal(&separable);
    for kernel in ["linear", "poly degree=2"] {
        let mut overlapping = start(&table(5, 400, 2), &format!("kernel={kernel} C=inf"));
        assert_eq!(overlapping.finish(), Status::NotSeparable);
    }
}

#[test]
fn short_spectra_and_sparse_rows_have_explicit_features_too() {
    let mut rng = crate::numeric::seeded(2);
    let mut line = |row: usize| {
        let entries = (0..4).map(|part| format!(" {}:{}", 10 * part + rng.random_range(1..11), rng.random_range(1..9)));
        format!("{}{}\n", row % 2, entries.collect::<String>())
    };
    let sparse = read((0..300).map(&mut line).collect::<String>(), "").unwrap();
    for mut run in
        [start(&sparse, "kernel=linear C=1000"), bundled("splice", "positive=donor length=2 sample=300 C=100000")]
    {
        assert!(leaps_of(&mut run).iter().any(|leap| leap.1 == LeapKind::InteriorPoint));
        assert_optimal(&run);
    }
}

#[test]
fn going_back_and_any_thread_count_or_cache_give_the_same_bits() {
    let data = table(3, 2200, 4);
    for (words, kind) in [("kernel=linear C=1000", LeapKind::InteriorPoint), ("kernel=rbf C=300", LeapKind::FreeRows)] {
        let mut run = start(&data, &format!("{words} threads=2"));
        let leaps = leaps_of(&mut run);
        assert!(leaps.iter().any(|leap| leap.1 == kind), "{words}: {leaps:?}");
        assert_optimal(&run);
        let end = (run.steps(), run.alpha());

        let mut lean = start(&data, &format!("{words} threads=1 cache-mb=0"));
        assert_eq!(leaps_of(&mut lean), leaps);
        assert_eq!((lean.steps(), lean.alpha()), end);

        run.go_to(leaps[0].0 - 1).unwrap();
        assert_eq!(leaps_of(&mut run), leaps);
        assert_eq!((run.steps(), run.alpha()), end);
    }
}

#[test]
fn an_interrupted_leap_changes_nothing_and_a_breakpoint_sees_the_rows_that_it_moves() {
    let mut run = bundled("breast-cancer", "kernel=linear scale=none C=100");
    let leap = leaps_of(&mut run)[0].0;
    run.go_to(leap).unwrap();
    let after = run.alpha().unwrap();
    run.go_to(leap - 1).unwrap();
    let before = run.alpha().unwrap();
    assert!(run.leap_is_next());

    let raised = Cancel::default();
    raised.cancel();
    assert!(!raised.interrupting(|| run.step()));
    assert_eq!((run.steps(), run.status(), run.alpha().unwrap()), (leap - 1, None, before.clone()));

    let mut breakpoints = [true, false].map(|moves| {
        let index = (0..before.len()).find(|&index| (before[index] != after[index]) == moves).unwrap();
        let condition = format!("row {} changes", run.prepared().problem.train.id(index));
        Breakpoint::parse(&condition, run.prepared()).unwrap()
    });
    breakpoints.iter_mut().for_each(|breakpoint| breakpoint.arm(&run));
    assert!(run.step());
    assert_eq!(run.alpha().unwrap(), after);
    assert!(!run.leap_is_next());
    assert_eq!(breakpoints.map(|mut breakpoint| breakpoint.fires(&run)), [true, false]);
}

#[test]
fn a_row_s_moves_join_up_across_leaps() {
    let mut run = bundled("breast-cancer", "kernel=linear scale=none C=100");
    let leaps = leaps_of(&mut run);
    let mut moves_by_leap = 0;
    for (index, alpha) in run.alpha().unwrap().into_iter().enumerate() {
        let mut known = 0.0;
        for (step, [before, after]) in run.moves_of(index).1 {
            assert_eq!(before, known);
            known = after;
            moves_by_leap += usize::from(leaps.iter().any(|leap| leap.0 == step));
        }
        assert_eq!(known, alpha);
    }
    assert!(moves_by_leap > 0);
}

#[test]
fn pair_steps_that_take_rows_straight_to_their_bounds_are_no_zigzag() {
    let mut run = start(&table(7, 12_000, 2), "kernel=rbf C=0.01");
    assert_eq!(leaps_of(&mut run), []);
    assert!(run.steps() > 3000);
}

#[test]
fn a_tall_narrow_table_has_few_features_unless_they_must_be_copied() {
    let x = Features::from(Matrix::Dense(ndarray::Array2::zeros((400_000, 4))));
    let features = |kernel| few_features(&KernelSpec { kernel, normalize: false }, &x);
    assert_eq!(features(Kernel::Linear), Some(4));
    assert_eq!(features(Kernel::Poly { degree: 3, gamma: 1.0, coef0: 1.0 }), None);
    assert_eq!(features(Kernel::Rbf { gamma: 1.0 }), None);
}

#[test]
fn a_run_that_rounding_defeats_says_so_soon() {
    let rows = "use=bill_length_mm,bill_depth_mm positive=Chinstrap negative=Adelie";
    let mut run = bundled("penguins", &format!("{rows} kernel=poly scale=none C=10000"));
    assert_eq!(run.finish(), Status::Stalled);
    assert!(run.steps() < 200_000);
}

#[test]
fn a_save_from_before_leaps_goes_back_through_its_pair_steps() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/v1-zigzag.workbench");
    let mut old = Saved::read(&path).unwrap().reopen(&Progress::default()).unwrap().remove(0);
    let at_its_end = old.objective();
    old.go_to(4999).unwrap();
    assert!(matches!(old.last_step(), Some(Step::Pair(_))));
    assert!(old.objective() < at_its_end && old.objective() > 0.99 * at_its_end);
}
