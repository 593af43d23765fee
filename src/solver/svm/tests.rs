//! What no setting reaches: any size of block, and a bound of its own for each row.

use proptest::prelude::*;
use rand::RngExt;

use super::cd::Cd;
use super::problem::{Constraint, DualProblem};
use super::smo::Smo;
use super::smo::blocks::BlockPolicy;
use super::solution::DualSolution;
use super::warm_start::made_feasible;
use crate::kernel::Gram;
use crate::numeric::Threads;
use crate::run::Run;
use crate::solver::tests::kernel_settings;
use crate::solver::{Solution, Solver, Status};
use crate::testing::{assert_close, cases, csv, libsvm, read, rows, start};

fn dual_of(run: &Run, constraint: Constraint) -> DualProblem {
    let train = &run.prepared().problem.train;
    let plan = &run.prepared().plan;
    let gram = Gram::new(&plan.kernel_spec, &train.x, None, &Threads::ONE).unwrap();
    DualProblem::classifier(&plan.two_class(train), plan.c().unwrap(), constraint, gram)
}

fn solution_of(solver: &dyn Solver) -> DualSolution {
    let Solution::Dual(solution) = solver.solution() else { panic!("not an SVM") };
    solution
}

#[test]
fn blocks_of_sequences_and_of_very_wide_rows_reach_the_textbook_optimum() {
    let mut rng = crate::numeric::seeded(1);
    let mut record = |row: usize| {
        let letters: String = (0..400).map(|_| ['A', 'C', 'G', 'T'][rng.random_range(0..4)]).collect();
        format!(">s{row} label={}\n{letters}\n", row % 2)
    };
    let fasta: String = (0..160).map(&mut record).collect();
    let mut line = |row: usize| {
        let entries: String =
            (0..700).map(|part| format!(" {}:0.03", 1000 * part + rng.random_range(0..1 + part))).collect();
        format!("{}{entries}\n", row % 2)
    };
    let wide: String = (0..160).map(&mut line).collect();
    for (text, kernel) in [(fasta, "mixed-spectrum length=20"), (wide, "linear")] {
        let mut textbook = start(&read(text, "").unwrap(), &format!("kernel={kernel} C=50 tol=1e-7"));
        textbook.finish();
        let prepared = textbook.prepared();
        assert!(prepared.problem.train.x.matrix().is_none_or(|matrix| matrix.width() > 1 << 16));
        let train = &prepared.problem.train;
        let blocks = BlockPolicy { size: 32, shrinking: true };
        let gram = Gram::new(&prepared.plan.kernel_spec, &train.x, Some(blocks.size), &Threads::ONE).unwrap();
        let dual = DualProblem::classifier(&prepared.plan.two_class(train), 50.0, Constraint::Balanced, gram);
        let mut smo = Smo::from_alpha(dual, vec![0.0; train.len()], &prepared.plan, blocks, Threads::ONE);
        while smo.ending().is_none() {
            smo.step().unwrap();
        }
        assert_close(smo.stats().objective, textbook.objective(), 1e-8);
    }
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn block_cache_shrinking_and_sparseness_do_not_change_the_optimum(
        seed: u64, words in kernel_settings(), size in 4..40usize, cache in 0..2usize, shrinking: bool, sparse: bool,
    ) {
        let rows = rows(seed, 90, 3);
        let words = format!("{words} tol=1e-7 scale=none cache-mb={cache}");
        let mut textbook = start(&read(csv(&rows), "").unwrap(), &words);
        textbook.finish();
        let run = start(&read(if sparse { libsvm(&rows) } else { csv(&rows) }, "").unwrap(), &words);
        let dual = dual_of(&run, Constraint::Balanced);
        let blocks = BlockPolicy { size, shrinking };
        let mut smo = Smo::from_alpha(dual, vec![0.0; 90], &run.prepared().plan, blocks, Threads::ONE);
        for step in 0u64.. {
            // Mid-block, with rows shrunk, a copy must still give every row's true score.
            if step.is_power_of_two() {
                let now = solution_of(&smo);
                let afresh = now.with_alpha(now.alpha.to_vec()).margins(&Threads::ONE);
                now.margins(&Threads::ONE).scores.iter().zip(afresh.scores).for_each(|(&got, wanted)| assert_close(got, wanted, 1e-8));
            }
            if smo.ending().is_some() || smo.step().is_err() {
                break;
            }
        }
        prop_assert_eq!(smo.ending(), Some(Status::Converged));
        assert_close(smo.stats().objective, textbook.objective(), 1e-7);
    }

    #[test]
    fn a_whole_multiple_of_a_rows_bound_equals_that_many_copies_of_it(
        seed: u64, copies in prop::collection::vec(0..4usize, 60), size in 8..80usize, by_cd: bool, is_warm: bool,
    ) {
        let rows = rows(seed, 60, 3);
        let copied: Vec<_> = rows.iter().zip(&copies).flat_map(|(row, &count)| vec![row.clone(); count]).collect();
        let words = if by_cd { "kernel=linear optimizer=cd" } else { "kernel=rbf gamma=0.4" };
        let words = format!("{words} C=0.7 tol=1e-7 scale=none");
        let mut wanted = start(&read(csv(&copied), "").unwrap(), &words);
        prop_assert_eq!(wanted.finish(), Status::Converged);

        let mut plain = start(&read(csv(&rows), "").unwrap(), &words);
        plain.finish();
        let mut dual = dual_of(&plain, if by_cd { Constraint::BoundsOnly } else { Constraint::Balanced });
        dual.bounds.iter_mut().zip(&copies).for_each(|(bound, &count)| *bound *= count as f64);
        let alpha = if is_warm { made_feasible(&dual, plain.step_view().duals().unwrap().alpha.to_vec()) } else { vec![0.0; 60] };
        let mut solver: Box<dyn Solver> = if by_cd {
            Box::new(Cd::from_alpha(dual, alpha, 1e-7).unwrap())
        } else {
            Box::new(Smo::from_alpha(dual, alpha, &plain.prepared().plan, BlockPolicy { size, shrinking: true }, Threads::ONE))
        };
        while solver.ending().is_none() && solver.step().is_ok() {}

        let solution = solution_of(&*solver);
        prop_assert_eq!(solver.ending(), Some(Status::Converged));
        prop_assert!(solution.alpha.iter().zip(&copies).all(|(&alpha, &count)| count > 0 || alpha == 0.0));
        assert_close(solver.stats().objective, wanted.objective(), 1e-6);
        assert_close(solution.margins(&Threads::ONE).primal.unwrap(), wanted.objective(), 1e-5);
    }
}
