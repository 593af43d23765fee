use proptest::prelude::*;

use crate::data::Dataset;
use crate::solver::Status;
use crate::testing::{cases, csv, libsvm, read, rows_of_many, start};

/// The worst breach of the optimality conditions, with the gradient worked out afresh from the model's probabilities.
fn worst_breach(rows: &[(Vec<f64>, u8)], data: &Dataset, words: &str, [l1, l2]: [f64; 2]) -> f64 {
    let mut run = start(data, &format!("{words} l1={l1} l2={l2} scale=none tol=1e-10"));
    assert_eq!(run.finish(), Status::Converged);
    let model = run.model();
    let p = model.probabilities(data).unwrap().unwrap();
    let mut worst = 0.0f64;
    for set in model.weights_by_class(usize::MAX).unwrap() {
        let class: u8 = set.class.parse().unwrap();
        let slope = |x: &dyn Fn(&[f64]) -> f64| -> f64 {
            let error = |row: usize| p[[row, class.into()]] - f64::from(rows[row].1 == class);
            (0..rows.len()).map(|row| x(&rows[row].0) * error(row)).sum()
        };
        for (name, weight) in &set.weights {
            let column = name.trim_start_matches('f').parse::<usize>().unwrap() - 1;
            let slope = slope(&|values| values[column]) + l2 * weight;
            worst = worst.max(if *weight == 0.0 { slope.abs() - l1 } else { (slope + l1 * weight.signum()).abs() });
        }
        worst = worst.max(if words.contains("no-intercept") { set.bias.abs() } else { slope(&|_| 1.0).abs() });
    }
    worst
}

proptest! {
    #![proptest_config(cases(60))]

    #[test]
    fn solutions_meet_the_optimality_conditions(
        seed in 0..1000u64,
        classes in 2..5u8,
        width in 1..40usize,
        log_l1 in -2.0..1.5f64,
        l2 in prop::sample::select(vec![0.0, 0.0, 2.0]),
        words in prop::sample::select(vec!["", "no-intercept=true", "encoding=pm1"]),
        offset in prop::sample::select(vec![0.0, 0.0, 500.0]),
    ) {
        let mut rows = rows_of_many(seed, 60, width, classes);
        for (values, _) in &mut rows {
            values[0] += offset;
            // A copy of a column leaves the minimum with no one place.
            values.push(values[width / 2]);
        }
        for text in [csv(&rows), libsvm(&rows)] {
            let breach = worst_breach(&rows, &read(text, "").unwrap(), words, [10f64.powf(log_l1), l2]);
            prop_assert!(breach < 1e-6 * (1.0 + offset), "{}", breach);
        }
    }
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn no_shift_of_a_feature_s_weights_has_a_lower_penalty_than_the_best_centre(
        mut weights in prop::collection::vec(-3.0..3.0f64, 3..9),
        l2 in prop::sample::select(vec![0.0, 0.1, 10.0]),
    ) {
        let centre = super::centre::best_centre(&mut weights, 1.0, l2);
        let penalty = |c: f64| weights.iter().map(|w| (w - c).abs() + l2 / 2.0 * (w - c).powi(2)).sum::<f64>();
        prop_assert!((-300..300).all(|c| penalty(centre) <= penalty(f64::from(c) / 100.0) + 1e-12));
        prop_assert!(l2 > 0.0 || weights.contains(&centre));
    }
}

#[test]
fn wide_sparse_rows_meet_them_too() {
    let mut rows = rows_of_many(3, 120, 400, 3);
    for (row, (values, _)) in rows.iter_mut().enumerate() {
        values.iter_mut().enumerate().filter(|(column, _)| (row + column) % 7 > 0).for_each(|(_, value)| *value = 0.0);
    }
    assert!(worst_breach(&rows, &read(libsvm(&rows), "").unwrap(), "", [0.3, 0.0]) < 1e-6);
}

#[test]
fn the_first_weight_leaves_zero_at_the_steepest_slope() {
    // Xᵀ(y − ȳ) is 3 − 3/2 = 1.5.
    let data = read("x,label\n0,0\n0,0\n0,0\n1,1\n1,1\n1,1\n", "").unwrap();
    let weight = |l1: f64| {
        let mut run = start(&data, &format!("scale=none l1={l1}"));
        assert_eq!(run.finish(), Status::Converged);
        run.weights().unwrap()[0].1
    };
    assert_eq!(weight(1.5), 0.0);
    // Each side's three rows have an error of λ₁ / 3.
    assert!((weight(1.0) - 2.0 * 2f64.ln()).abs() < 1e-5);
}
