//! Softmax against its definition, finite differences and its own other routes.

use ndarray::Array1;
use proptest::prelude::*;
use proptest::sample::select;
use rand::RngExt;

use super::{Softmax, newton};
use crate::data::Dataset;
use crate::numeric::seeded;
use crate::solver::Status;
use crate::solver::logistic::Likelihood;
use crate::testing::{assert_close, cases, csv, libsvm, read, rows_of_many, start, table_of_many};

const STEP: f64 = 1e-5;

fn softmax(data: &Dataset, words: &str) -> Softmax {
    (*start(data, words).step_view().softmax().unwrap().objective).clone()
}

fn random_theta(softmax: &Softmax, seed: u64) -> Array1<f64> {
    let mut rng = seeded(seed);
    (0..softmax.classes * (softmax.column.n() + 1)).map(|_| rng.random_range(-0.5..0.5)).collect()
}

fn objective(softmax: &Softmax, theta: &Array1<f64>) -> f64 {
    softmax.value(theta, &softmax.scores(theta)).objective
}

fn gradient(softmax: &Softmax, theta: &Array1<f64>) -> Array1<f64> {
    softmax.all_at(theta).2
}

/// A dense table, or rows wide and empty enough to stay sparse.
fn data(seed: u64, classes: u8, is_sparse: bool) -> Dataset {
    if !is_sparse {
        return table_of_many(seed, 45, 3, classes);
    }
    let spread = |(row, (values, class)): (usize, (Vec<f64>, u8))| ([vec![0.0; row * 8], values].concat(), class);
    read(libsvm(&rows_of_many(seed, 45, 12, classes).into_iter().enumerate().map(spread).collect::<Vec<_>>()), "")
        .unwrap()
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn the_derivatives_match_finite_differences(
        seed: u64,
        classes in 3..7u8,
        is_sparse: bool,
        words in select(vec!["", "l2=2", "l2=0.3 class-weight=1=4", "class-weight=balanced scale=none"]),
    ) {
        let softmax = softmax(&data(seed, classes, is_sparse), words);
        let theta = random_theta(&softmax, seed);
        let direction = random_theta(&softmax, !seed);
        let ahead = &theta + STEP * &direction;
        let behind = &theta - STEP * &direction;

        let slope = (objective(&softmax, &ahead) - objective(&softmax, &behind)) / (2.0 * STEP);
        assert_close(gradient(&softmax, &theta).dot(&direction), slope, 1e-6);

        let change = (gradient(&softmax, &ahead) - gradient(&softmax, &behind)) / (2.0 * STEP);
        let z = softmax.scores(&theta);
        let product = softmax.hessian_times(&softmax.probabilities(&z), &direction);
        product.iter().zip(&change).for_each(|(&got, &wanted)| assert_close(got, wanted, 1e-6));

        let of_penalty = softmax.column.l2 * softmax.dot_of_weights(&direction, &direction);
        assert_close(softmax.curvature_along(&z, &softmax.scores(&direction)) + of_penalty, change.dot(&direction), 1e-6);
    }

    #[test]
    fn the_optimisers_agree_on_weights_that_sum_to_zero(seed: u64, classes in 3..6u8, is_sparse: bool) {
        let data = data(seed, classes, is_sparse);
        let [gd, newton, lbfgs] = ["gd", "newton", "lbfgs"].map(|optimizer| {
            let mut run = start(&data, &format!("l2=1 tol=1e-8 optimizer={optimizer}"));
            assert_eq!(run.finish(), Status::Converged);
            let by_class = run.model().weights_by_class(usize::MAX).unwrap();
            let of_f2 = by_class.iter().flat_map(|class| &class.weights).filter(|weight| weight.0.ends_with('2'));
            assert_close(of_f2.map(|weight| weight.1).sum(), 0.0, 1e-9);
            assert_close(run.model().biases().iter().sum(), 0.0, 1e-9);
            run.objective()
        });
        assert_close(gd, newton, 1e-7);
        assert_close(lbfgs, newton, 1e-7);
    }
}

#[test]
fn the_objective_is_as_defined() {
    let rows = rows_of_many(1, 30, 2, 4);
    let softmax = softmax(&read(csv(&rows), "").unwrap(), "scale=none l2=3");
    let theta = random_theta(&softmax, 2);
    let z = |x: &[f64], k: usize| theta[3 * k] * x[0] + theta[3 * k + 1] * x[1] + theta[3 * k + 2];
    let loss = |(x, y): &(Vec<f64>, u8)| (0..4).map(|k| z(x, k).exp()).sum::<f64>().ln() - z(x, usize::from(*y));
    let squares: f64 = (0..12).filter(|place| place % 3 < 2).map(|place| theta[place].powi(2)).sum();
    assert_close(objective(&softmax, &theta), rows.iter().map(loss).sum::<f64>() + 1.5 * squares, 1e-13);
}

#[test]
fn newton_s_step_undoes_the_gradient_whether_the_hessian_is_whole_or_estimated() {
    for (rows, accuracy) in [(200, 1e-9), (1500, 1e-9), (1500, 0.01)] {
        let mut run = start(&table_of_many(3, rows, 12, 7), "l2=0.5 optimizer=gd");
        run.go_to(3).unwrap();
        let weights = run.step_view().softmax().unwrap().clone();
        let softmax = &weights.objective;
        let p = softmax.probabilities(&weights.z);
        let gradient = gradient(softmax, &weights.theta);
        let left = softmax.hessian_times(&p, &newton::solve(softmax, &p, &gradient, accuracy)) + &gradient;
        assert!(left.dot(&left).sqrt() < 10.0 * accuracy * gradient.dot(&gradient).sqrt(), "{rows} rows");
    }
}
