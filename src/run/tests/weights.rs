//! A whole weight is that many copies of its row, in everything that is worked out from the rows.

use std::fmt::Write;

use proptest::prelude::*;
use proptest::sample::select;

use crate::solver::Status;
use crate::testing::{assert_close, cases, read, rows_of_many, start};

/// Each row's cells, with a gap now and then and a category, and its weight.
fn lines(seed: u64, classes: u8) -> Vec<(String, usize)> {
    let line = |(row, (x, class)): (usize, (Vec<f64>, u8))| {
        let first = if row % 11 == 5 { String::new() } else { x[0].to_string() };
        let site = if row % 13 == 2 { "" } else { ["north", "south", "east"][row / 5 % 3] };
        (format!("{first},{},{site},c{class}", x[1]), (x[2].abs() * 100.0) as usize % 4 + usize::from(row < 20))
    };
    rows_of_many(seed, 50, 3, classes).into_iter().enumerate().map(line).collect()
}

proptest! {
    #![proptest_config(cases(80))]

    #[test]
    fn whole_weights_equal_repeated_rows(
        seed: u64,
        classes in 2..5u8,
        model in select(vec!["l2=1", "l2=1 optimizer=lbfgs", "kernel=rbf", "kernel=poly degree=2", "kernel=linear optimizer=cd"]),
        more in select(vec!["", "class-weight=balanced", "scale=none", "scale=maxabs class-weight=c1=3"]),
    ) {
        let mut weighted = String::from("n,a,b,site,label\n");
        let mut repeated = String::from("a,b,site,label\n");
        for (cells, weight) in lines(seed, classes) {
            writeln!(weighted, "{weight},{cells}").unwrap();
            repeated += &format!("{cells}\n").repeat(weight);
        }
        let [(weighted, its_rows), (repeated, copies)] = [(weighted, "weight=n"), (repeated, "")].map(|(text, weight)| {
            let words = format!("{model} {more} {weight} label=label id=none tol=1e-10");
            let mut run = start(&read(&text, &words).unwrap(), &words);
            assert_eq!(run.finish(), Status::Converged, "{words}");
            let metrics = run.step_view().examine(&run.threads()).train.metrics;
            (run, metrics)
        });
        assert_close(weighted.objective(), repeated.objective(), 1e-7);
        // An SVM's scores tie at ±1, or at 0 where w is, and rounding orders them.
        if model.starts_with("l2") { assert_close(its_rows.accuracy, copies.accuracy, 1e-9);
            assert_close(its_rows.auroc.unwrap(), copies.auroc.unwrap(), 1e-9);
            assert_close(its_rows.auprc.unwrap(), copies.auprc.unwrap(), 1e-9);
        }
    }
}

#[test]
fn a_bad_weight_is_an_error_with_its_line() {
    for weight in ["-1", "", "NA", "many", "inf"] {
        let error = read(format!("x,n,label\n1,1,a\n2,{weight},b\n3,2,b\n"), "weight=n").unwrap_err().to_string();
        assert!(error.contains("line 3") && error.contains("\"n\""), "{weight}: {error}");
    }
}
