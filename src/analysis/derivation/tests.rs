//! Every line of each chain is held to the others, and to the solver.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::select;

use super::{Chain, Choices, Line};
use crate::data::Dataset;
use crate::numeric::Threads;
use crate::run::Run;
use crate::testing::{assert_close, cases, csv, libsvm, read, rows, settings, start, table};

fn chain_of(run: &Run, direction: Option<&str>) -> Chain {
    let step_view = Arc::new(run.step_view());
    let figures = step_view.examine(&Threads::ONE);
    Chain::new(step_view, Some(&figures), &Choices { direction: direction.map(String::from), row: None }).unwrap()
}

fn line<'a>(chain: &'a Chain, name: &str) -> &'a Line {
    chain.lines().find(|line| line.name == name).unwrap()
}

fn value(chain: &Chain, name: &str) -> f64 {
    line(chain, name).value.unwrap()
}

#[track_caller]
fn assert_sections_agree(chain: &Chain) {
    for section in chain.sections.iter().filter(|section| section.is_equal) {
        let last = section.lines.last().unwrap().value.unwrap();
        for line in &section.lines {
            assert_close(line.value.unwrap(), last, if line.name == "measured" { 1e-5 } else { 1e-9 });
        }
    }
}

proptest! {
    #![proptest_config(cases(120))]

    #[test]
    fn the_logistic_chain_has_one_number_down_each_section(
        seed in 0..1000u64,
        steps in 0..3u64,
        is_sparse: bool,
        encoding in select(vec!["01", "pm1"]),
        optimizer in select(vec!["gd", "newton", "lbfgs"]),
        others in select(vec!["", "l2=0.7", "class-weight=1=3", "l2=2 class-weight=balanced no-intercept=true", "kernel=poly degree=2 l2=5"]),
        direction in select(vec![None, Some("bias"), Some("f2"), Some("2")]),
    ) {
        let rows = rows(seed, 60, 3);
        let data = read(if is_sparse { libsvm(&rows) } else { csv(&rows) }, "").unwrap();
        let mut run = start(&data, &format!("model=logistic encoding={encoding} optimizer={optimizer} {others}"));
        run.go_to(steps).unwrap();
        let chain = chain_of(&run, direction);
        assert_sections_agree(&chain);
        assert_close(value(&chain, "likelihood"), run.objective(), 1e-10);
        prop_assert_eq!(line(&chain, "gradient").formula.contains("λw"), others.contains("l2"));
        prop_assert_eq!(line(&chain, "gradient").formula.contains("c ⊙"), others.contains("class-weight"));
    }

    #[test]
    fn the_next_step_is_the_one_that_the_solver_takes(
        seed in 0..1000u64,
        steps in 0..3u64,
        optimizer in select(vec!["gd", "newton", "lbfgs"]),
    ) {
        let mut run = start(&table(seed, 60, 3), &format!("optimizer={optimizer} scale=none"));
        run.go_to(steps).unwrap();
        let slope = value(&chain_of(&run, None), "gradient");
        let weights = run.step_view().weights().unwrap().clone();
        run.step();
        let moved = &run.step_view().weights().unwrap().theta - &weights.theta;
        let gradient = weights.objective.gradient(&weights.theta, &weights.z);
        assert_close(slope, gradient.dot(&moved) / moved.dot(&moved).sqrt(), 1e-7);
    }

    #[test]
    fn the_svm_chain_has_one_number_from_the_lagrangian_to_the_dual(
        seed in 0..1000u64,
        steps in select(vec![1, 7, 1000u64]),
        words in select(vec![
            "kernel=linear", "kernel=linear optimizer=cd", "kernel=poly degree=2 C=0.1", "kernel=poly normalize=true",
            "kernel=rbf class-weight=1=3", "kernel=gaussian sigma=2 C=10", "kernel=rbf gamma=0.8 C=inf",
        ]),
    ) {
        let mut run = start(&table(seed, 40, 4), words);
        run.go_to(steps).unwrap();
        let chain = chain_of(&run, None);
        assert_sections_agree(&chain);
        assert_close(value(&chain, "Lagrangian"), run.objective(), 1e-9);
        assert_close(value(&chain, "dual"), run.objective(), 1e-9);
        assert_close(value(&chain, "∂L/∂w = 0").powi(2) / 2.0, value(&chain, "widest"), 1e-9);
        let margins = chain.step_view.examine(&Threads::ONE).margins.unwrap();
        assert_close(value(&chain, "∂L/∂b = 0"), if words.contains("cd") { margins.bias } else { 0.0 }, 1e-9);
        let is_soft = !words.contains("inf");
        prop_assert_eq!(line(&chain, "Lagrangian").formula.contains("μᵢξᵢ"), is_soft);
        if is_soft {
            assert_close(value(&chain, "slack"), margins.primal.unwrap(), 1e-9);
            let greatest = chain.step_view.duals().unwrap().alpha.iter().copied().fold(0.0, f64::max);
            assert_close(value(&chain, "∂L/∂ξᵢ = 0"), greatest, 1e-12);
        }
    }
}

#[test]
fn sequence_kernels_are_their_motifs_term_by_term() {
    for words in ["kernel=spectrum", "kernel=mixed-spectrum revcomp=true", "kernel=weighted-degree normalize=false"] {
        let mut run = start(&Dataset::open("motif", &settings("")).unwrap(), words);
        run.go_to(20).unwrap();
        let chain = chain_of(&run, None);
        assert_sections_agree(&chain);
        let terms = &line(&chain, "term by term").working;
        assert_close(terms.iter().map(|term| term.1).sum(), value(&chain, "kernel"), 1e-12);
    }
}

#[test]
fn a_column_far_from_zero_has_the_gradient_of_its_own_units() {
    let far: Vec<_> = rows(1, 60, 2).into_iter().map(|(x, y)| (vec![x[0] + 1e3, x[1]], y)).collect();
    let mut run = start(&read(csv(&far), "").unwrap(), "scale=none l2=1");
    run.step();
    let z = run.step_view().weights().unwrap().z.clone();
    let by_hand: f64 = far.iter().zip(&z).map(|((x, y), z)| x[0] * (1.0 / (1.0 + (-z).exp()) - f64::from(*y))).sum();
    let chain = chain_of(&run, Some("f1"));
    assert_sections_agree(&chain);
    assert_close(value(&chain, "gradient"), by_hand + run.step_view().weights().unwrap().w()[0], 1e-9);
}

#[test]
fn a_literal_form_that_overflows_says_so_and_the_safe_ones_hold() {
    let mut run = start(&read("x,label\n-9,0\n-0.1,0\n0.2,0\n0.1,1\n0.3,1\n9,1\n", "").unwrap(), "");
    run.finish();
    let chain = chain_of(&run, None);
    assert!(!value(&chain, "likelihood").is_finite());
    assert!(line(&chain, "likelihood").caveat.as_ref().unwrap().contains("overflows"));
    assert_close(value(&chain, "as matrices"), run.objective(), 1e-12);
    assert_eq!(line(&chain, "as matrices").caveat, None);
}

#[test]
fn an_indefinite_kernel_has_a_dual_and_no_w() {
    let mut run = start(&table(3, 40, 3), "kernel=tanh");
    run.go_to(10).unwrap();
    let chain = chain_of(&run, None);
    assert_close(value(&chain, "dual"), run.objective(), 1e-9);
    for name in ["geometric", "widest", "slack", "∂L/∂w = 0", "put in w", "term by term"] {
        assert!(line(&chain, name).value.is_none() && line(&chain, name).caveat.as_ref().unwrap().contains("definite"));
    }
}
