//! However a run is driven, it gives the same numbers.

mod classes;
mod weights;

use proptest::prelude::*;

use super::{Breakpoint, Origin, Run, Saved, Setup};
use crate::data::{Dataset, Edit};
use crate::formats::Progress;
use crate::solver::Status;
use crate::testing::{assert_close, cases, csv, read, rows, rows_of_many, settings, start, table, table_of_many};

const SOLVERS: [&str; 8] = [
    "optimizer=gd l2=0.1",
    "optimizer=newton l2=0.1",
    "optimizer=lbfgs l2=0.1",
    "optimizer=lbfgs l2=0.1 class-weight=1=1e7",
    "l1=0.5 l2=0.1",
    "kernel=rbf C=5",
    "kernel=tanh",
    "kernel=linear optimizer=cd",
];

#[derive(Debug, Clone, Copy)]
enum Move {
    Forward(u64),
    Back(u64),
    GoTo(u64),
    Switch,
    Inspect,
}

fn moves(reach: u64) -> impl Strategy<Value = Vec<Move>> {
    let one = prop_oneof![
        (1..reach).prop_map(Move::Forward),
        (1..reach).prop_map(Move::Back),
        (0..3 * reach).prop_map(Move::GoTo),
        Just(Move::Switch),
        Just(Move::Inspect)
    ];
    prop::collection::vec(one, 1..10)
}

fn switch(run: &mut Run) {
    run.change(&run.settings().clone().with("encoding", run.prepared.plan.encoding.other().name()).unwrap()).unwrap();
}

fn play(data: &Dataset, words: &str, moves: &[Move]) {
    let mut run = start(data, words);
    let mut switches = Vec::new();
    for &action in moves {
        match action {
            Move::Forward(by) => run.go_to(run.steps() + by).unwrap(),
            Move::Back(by) => run.go_to(run.steps().saturating_sub(by)).unwrap(),
            Move::GoTo(step) => run.go_to(step).unwrap(),
            Move::Inspect => drop(run.step_view().examine(&run.threads())),
            Move::Switch => {
                switches.retain(|&step| step <= run.steps());
                switches.push(run.steps());
                switch(&mut run);
            }
        }
        let mut straight = Run::start(run.inputs.clone(), settings(words).into(), false).unwrap();
        for &step in switches.iter().filter(|&&step| step <= run.steps()) {
            straight.go_to(step).unwrap();
            switch(&mut straight);
        }
        straight.go_to(run.steps()).unwrap();
        assert!(run.solver.state() == straight.solver.state(), "{action:?} left step {} in another state", run.steps());
        assert_eq!(
            (run.stats(), run.last, run.status(), run.settings()),
            (straight.stats(), straight.last, straight.status(), straight.settings())
        );
        if let Some(glimpse) = run.glimpse(run.steps()) {
            assert!(glimpse.duals().unwrap().alpha == run.step_view().duals().unwrap().alpha);
        }
    }
}

proptest! {
    #![proptest_config(cases(90))]

    #[test]
    fn any_route_to_a_step_gives_the_straight_run(seed: u64, words in prop::sample::select(SOLVERS.to_vec()), moves in moves(20)) {
        play(&table(seed, 40, 3), words, &moves);
    }

    #[test]
    fn any_route_among_many_classes_gives_the_straight_run(seed: u64, words in prop::sample::select(SOLVERS.to_vec()), moves in moves(5)) {
        play(&table_of_many(seed, 60, 3, 5), words, &moves);
    }

    #[test]
    fn a_warm_start_ends_at_the_cold_start_s_optimum(
        seed: u64, words in prop::sample::select(SOLVERS.to_vec()), step in 0..60u64, edit in prop::option::of((0..40u32, any::<bool>())),
        is_of_many: bool,
        change in prop::sample::select(vec!["C=0.1 l2=9", "C=50 l2=0.001", "class-weight=balanced", "scale=none", "gamma=3", "holdout=0.3", "positive=0", "normalize=true"]),
    ) {
        // Against the rest, class 1 has no weight of its own.
 let is_of_many = is_of_many && change != "positive=0";
let data = if is_of_many { table_of_many(seed, 40, 3, 4) } else { table(seed, 40, 3) };
        let words = format!("{words} tol=1e-8 model={}", if words.contains("kernel") { "svm" } else { "logistic" });
        let mut warm = start(&data, &words);
        warm.go_to(step).unwrap();
        let relabel = |row| if is_of_many { Edit::Relabel { row, label: 2 } } else { Edit::Flip { row } };
        let edits = edit.map(|(row, flip)| if flip { relabel(row) } else { Edit::Remove { row } }).into_iter().collect();
        let setup = Setup { settings: settings(&format!("{words} {change}")), edits, pair: None };
        warm.change_setup(setup.clone()).unwrap();
        let mut cold = Run::start(warm.inputs.clone(), setup, false).unwrap();
        prop_assert_eq!([warm.finish(), cold.finish()], [Status::Converged; 2]);
        assert_close(warm.objective(), cold.objective(), 1e-6);
    }
}

proptest! {
    #![proptest_config(cases(4))]

    #[test]
    fn any_route_through_several_blocks_gives_the_straight_run(seed: u64, moves in moves(900)) {
        play(&table(seed, 2100, 3), "kernel=rbf", &moves);
    }
}

#[test]
fn a_saved_run_goes_back_and_on_to_the_same_numbers() {
    let folder = tempfile::tempdir().unwrap();
    let data = folder.path().join("data.csv");
    let path = folder.path().join("saved");
    let of_two = SOLVERS.map(|words| (words, 40, 2)).into_iter().chain([("kernel=rbf", 2100, 2)]);
    for (words, count, classes) in SOLVERS.map(|words| (words, 42, 7)).into_iter().chain(of_two) {
        std::fs::write(
            &data,
            if classes == 2 { csv(&rows(1, count, 3)) } else { csv(&rows_of_many(1, count, 3, classes)) },
        )
        .unwrap();
        let origin = Origin::named(&[&data], &[]);
        let mut run =
            Run::start(origin.load(&settings(words), &Progress::default()).unwrap(), settings(words).into(), true)
                .unwrap();
        run.go_to(count as u64 / 20).unwrap();
        switch(&mut run);
        run.go_to(count as u64 / 3).unwrap();
        run.go_to(run.steps() - 1).unwrap();
        Saved::new(&origin, &run, None).write(&path).unwrap();
        let mut resumed = Saved::read(&path).unwrap().reopen(&Progress::default()).unwrap().remove(0);
        for step in [run.steps(), 1, u64::MAX] {
            run.go_to(step).and(resumed.go_to(step)).unwrap();
            assert!(resumed.solver.state() == run.solver.state() && resumed.curves == run.curves, "{words} at {step}");
        }
    }
    let complaint =
        || Saved::read(&path).and_then(|mut saved| saved.reopen(&Progress::default())).err().unwrap().to_string();
    std::fs::write(&data, csv(&rows(2, 2100, 3))).unwrap();
    assert!(complaint().contains("has changed"));
    std::fs::remove_file(&data).unwrap();
    assert!(complaint().contains("is missing"));
    let whole = std::fs::read(&path).unwrap();
    std::fs::write(&path, &whole[..whole.len() - 9]).unwrap();
    assert!(complaint().contains("damaged"));
    std::fs::write(&path, "marginscope workbench 99\n").unwrap();
    assert!(complaint().contains("newer"));
}

#[test]
fn a_breakpoint_fires_at_the_first_step_that_meets_it() {
    let data = table(1, 60, 3);
    type Holds = fn(&Run) -> bool;
    let conditions: [(&str, &str, Holds); 5] = [
        ("optimizer=gd", "step = 4", |run| run.steps() == 4),
        ("optimizer=gd", "gradient<0.01", |run| run.stats().residual.unwrap() < 0.01),
        ("kernel=rbf", "sv > 10", |run| run.stats().free + run.stats().bounded > 10),
        ("kernel=rbf", "gap < 0.1", |run| run.solver.primal().unwrap() - run.objective() < 0.1),
        ("kernel=rbf", "row 17 changes", |run| run.step_view().duals().unwrap().alpha[15] > 0.0),
    ];
    for (words, typed, holds) in conditions {
        let mut run = start(&data, words);
        let mut breakpoint = Breakpoint::parse(typed, run.prepared()).unwrap();
        breakpoint.arm(&run);
        while run.step() && !breakpoint.fires(&run) {
            assert!(!holds(&run), "{typed} was passed at step {}", run.steps());
        }
        assert!(holds(&run), "{typed} never fired");
    }
}

fn warnings(mut run: Run) -> Vec<super::diagnosis::Finding> {
    run.finish();
    run.step_view().examine(&run.threads()).findings.into_iter().filter(|finding| finding.is_warning).collect()
}

#[test]
fn healthy_runs_get_no_warnings() {
    let names = crate::formats::bundled::BUNDLED
        .iter()
        .map(|bundled| bundled.name)
        .chain(crate::data::toys::TOYS.iter().map(|toy| toy.name));
    for name in names {
        let origin = Origin::named(&[name], &[]);
        for settings in ["", "model=svm"].map(|words| origin.suit(&settings(words))) {
            let run =
                Run::start(origin.load(&settings, &Progress::default()).unwrap(), settings.into(), false).unwrap();
            assert_eq!(warnings(run), [], "{name}");
        }
    }
}

#[test]
fn each_remedy_mends_its_warning() {
    let plain = rows(1, 60, 2);
    let with = |extra: fn(usize, &(Vec<f64>, bool)) -> f64| {
        csv(&plain
            .iter()
            .enumerate()
            .map(|(i, row)| ([&row.0[..], &[extra(i, row)]].concat(), row.1))
            .collect::<Vec<_>>())
    };
    let faults = [
        (with(|_, row| 1e4 * row.0[0].sin()), "scale=none l2=1", "f3 is"),
        (with(|_, row| f64::from(row.1)), "l2=1", "f3 gives the label away"),
        (with(|i, row| f64::from(row.1) * (1 + i) as f64), "l2=1", "f3 gives the label away"),
        (with(|i, row| f64::from(row.1 && i < 10)), "", "separated perfectly by f3"),
        (with(|i, row| row.0[0] + f64::from(row.1 && i < 10)), "", "separated perfectly by f1, f3"),
        (csv(&plain), "optimizer=gd lr=9", "too high"),
        (csv(&plain), "C=1 gamma=1e5", "the identity"),
        (csv(&plain), "C=1e6 gamma=1e-5", "constant"),
        (csv(&plain), "kernel=linear C=inf", "overlap"),
        ("x,y\n0,a\n1,a\n2,b\n".into(), "", "separable"),
    ];
    for (text, words, says) in faults {
        let found = warnings(start(&read(&text, "").unwrap(), words));
        assert!(found.first().is_some_and(|first| first.text().contains(says)), "{says}: {found:?}");
        let kept =
            words.split_whitespace().filter(|word| found[0].remedy.iter().all(|remedy| !word.starts_with(remedy.0)));
        let changed = found[0].remedy.iter().filter_map(|(name, value)| Some(format!("{name}={}", value.as_ref()?)));
        let mended = kept.map(String::from).chain(changed).collect::<Vec<_>>().join(" ");
        assert_eq!(warnings(start(&read(&text, &mended).unwrap(), &mended)), [], "{mended}");
    }
}

#[test]
fn a_stalled_fit_is_told_to_scale_only_if_it_is_unscaled() {
    let remedies = |words: &str| {
        let words = format!("use=bill_length_mm,bill_depth_mm positive=Chinstrap negative=Adelie kernel=poly {words}");
        let found = warnings(start(&crate::data::Dataset::open("penguins", &settings(&words)).unwrap(), &words));
        let stalled = found.iter().find(|finding| finding.text().contains("stalled")).unwrap();
        stalled.remedy.iter().map(|remedy| remedy.0).collect::<Vec<_>>()
    };
    assert_eq!(remedies("scale=none C=10000"), ["scale"]);
    assert_eq!(remedies("gamma=10000 C=10000"), ["C"]);
}

#[test]
fn rows_that_stand_twice_are_reported() {
    let said = |train: &str, test: &str, words: &str| {
        let inputs = crate::data::Inputs { train: read(train, "").unwrap(), test: Some(read(test, "").unwrap()) };
        let run = Run::start(inputs, settings(words).into(), false).unwrap();
        (run.warnings().join("\n"), run.notes().join("\n"))
    };
    let all = rows(1, 40, 5);
    assert!(
        said(&csv(&all[..30]), &csv(&all[25..]), "").0.contains("5 of the 15 rows to test on are also in training")
    );
    assert_eq!(said(&csv(&all[..30]), &csv(&all[30..]), ""), Default::default());

    let train = ">a label=1\nAACGTG\n>b label=0\nCACGTT\n>c label=0\nGGGGCA\n";
    let test = format!(">d label=0\nTGCCCC\n>e label=1\n{}\n", "AC".repeat(9));
    let (warnings, notes) = said(train, &test, "length=2 revcomp=true");
    for part in [
        "reverse complements in 1 case (a and b)",
        "opposite labels",
        "also in training, on either strand (id d)",
        "far longer",
    ] {
        assert!(notes.contains(part) || warnings.contains(part), "{part}: {notes}");
    }
    assert!(!said(train, &test, "length=2").1.contains("a and b"));
}
