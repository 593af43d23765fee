//! Many classes: what must not matter, and how one against one is made of its pairs.

use proptest::prelude::*;
use proptest::sample::select;
use rand::seq::SliceRandom;

use crate::data::Dataset;
use crate::formats::Progress;
use crate::numeric::seeded;
use crate::run::{Origin, Run, Saved};
use crate::solver::{Status, Step};
use crate::testing::{assert_close, cases, csv, libsvm, read, rows_of_many, settings, start, table_of_many};

const MODELS: [&str; 6] = [
    "l2=0.5",
    "l2=1 optimizer=lbfgs class-weight=balanced",
    "kernel=rbf C=5",
    "kernel=linear class-weight=balanced",
    "kernel=linear optimizer=cd",
    "kernel=poly degree=2 normalize=true",
];

fn finished(data: &Dataset, words: &str) -> Run {
    let mut run = start(data, &format!("{words} tol=1e-9"));
    assert_eq!(run.finish(), Status::Converged, "{words}");
    run
}

proptest! {
    #![proptest_config(cases(48))]

    #[test]
    fn renaming_classes_or_reordering_rows_changes_nothing(seed: u64, words in select(MODELS.to_vec())) {
        let rows = rows_of_many(seed, 62, 3, 4);
        let mut names = [0, 1, 2, 3];
        names.shuffle(&mut seeded(seed));
        let mut changed: Vec<_> = rows.iter().map(|(x, class)| (x.clone(), names[usize::from(*class)])).collect();
        changed.shuffle(&mut seeded(!seed));
        let data = read(csv(&rows), "").unwrap();
        let first = finished(&data, words);
        let second = finished(&read(csv(&changed), "").unwrap(), words);
        assert_close(second.objective(), first.objective(), 1e-7);

        let [first, second] = [first, second].map(|run| run.model().class_scores(&data).unwrap());
        for ((row, class), &score) in first.indexed_iter() {
            assert_close(second[[row, names[class].into()]], score, 1e-4);
        }
    }

    #[test]
    fn a_pair_by_itself_takes_the_steps_that_it_took_among_all(seed: u64, words in select(MODELS[2..].to_vec()), is_sparse: bool) {
        let rows = rows_of_many(seed, 60, 3, 3);
        let data = read(if is_sparse { libsvm(&rows) } else { csv(&rows) }, "").unwrap();
        let mut run = start(&data, words);
        let mut duals = 0.0;
        while run.step() {
            let Some(Step::ClassPair(step)) = run.last else { panic!("{:?}", run.last) };
            let [one, other] = step.classes.map(|class| class.to_string());
            let mut pair = run.pair(&one, &other).unwrap();
            prop_assert_eq!((Some(pair.finish()), pair.steps()), (step.status, step.steps));
            duals += pair.objective();
            assert_close(run.objective(), duals, 1e-12);
            let from_all = run.model().pair(&one, &other).unwrap().scores(&data).unwrap();
            pair.model().scores(&data).unwrap().into_iter().zip(from_all).for_each(|(own, got)| assert_close(got, own, 1e-9));
        }
        prop_assert_eq!(run.steps(), 3);
    }
}

#[test]
fn the_bits_are_the_same_for_any_threads_and_cache() {
    for (data, words) in [
        (table_of_many(1, 900, 4, 9), "kernel=rbf C=5"),
        (table_of_many(2, 3300, 4, 3), "kernel=rbf"),
        (table_of_many(3, 9000, 12, 8), "l2=1"),
    ] {
        let state = |limits: &str| {
            let mut run = start(&data, &format!("{words} {limits}"));
            assert_eq!(run.finish(), Status::Converged);
            (run.steps(), run.solver.state())
        };
        let usual = state("threads=1");
        assert!(state("threads=3") == usual && state("threads=2 cache-mb=0") == usual, "{words}");
    }
}

#[test]
fn pairs_that_ran_out_of_steps_go_on_from_a_save_to_the_straight_run_s_optimum() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("data.csv");
    std::fs::write(&file, csv(&rows_of_many(4, 120, 3, 4))).unwrap();
    let origin = Origin::named(&[&file], &[]);
    let data = origin.load(&settings(""), &Progress::default()).unwrap().train;

    let mut run = start(&data, "kernel=rbf tol=1e-9 max-steps=20");
    assert_eq!((run.finish(), run.steps()), (Status::MaxSteps, 6));
    let path = folder.path().join("saved");
    Saved::new(&origin, &run, None).write(&path).unwrap();
    let mut resumed = Saved::read(&path).unwrap().reopen(&Progress::default()).unwrap().remove(0);
    resumed.change(&settings("kernel=rbf tol=1e-9")).unwrap();
    assert_eq!(resumed.finish(), Status::Converged);
    assert_close(resumed.objective(), finished(&data, "kernel=rbf").objective(), 1e-9);
}

#[test]
fn a_class_that_a_plane_parts_from_the_rest_is_named() {
    for optimizer in ["gd", "newton", "lbfgs"] {
        let words = format!("optimizer={optimizer} classes=all");
        let found = super::warnings(start(&Dataset::open("iris", &settings(&words)).unwrap(), &words));
        let named = found.iter().find(|finding| finding.text().contains("setosa")).unwrap();
        assert!(!named.text().contains("virginica") && named.remedy[0].0 == "l2", "{found:?}");
    }
}
