//! Fits that share their work, against fits that share nothing.

use std::fmt::Write;

use rand::RngExt;

use super::{Trial, Validation, Visits};
use crate::data::Dataset;
use crate::numeric::seeded;
use crate::run::Run;
use crate::solver::Status;
use crate::solver::svm::ONE_BLOCK;
use crate::testing::{assert_close, csv, libsvm, read, rows, settings, start};

const COSTS: [f64; 3] = [0.05, 1.0, 20.0];

/// Enough rows for each of five folds to train on more than one block.
const MANY: usize = ONE_BLOCK * 4 / 3;

/// A FASTA record for each of `count` sequences. Those of one class have more A in their first half.
fn records(count: usize, length: usize) -> Vec<String> {
    let mut rng = seeded(5);
    let record = |row: usize| {
        let mut text = format!(">s{row} label={}\n", row % 2);
        for place in 0..length {
            let is_marked = row % 2 == 1 && 2 * place < length && rng.random_bool(0.15);
            text.push(if is_marked { 'A' } else { b"ACGT"[rng.random_range(0..4)].into() });
        }
        writeln!(text).unwrap();
        text
    };
    (0..count).map(record).collect()
}

fn validation(data: &Dataset, words: &str) -> Validation {
    Validation::usual(start(data, words).prepared(), Visits::Mixed { kernels: 2 }).unwrap()
}

fn path_of(validation: &Validation, fold: usize, words: &str) -> Vec<Trial> {
    let at = |c: f64| settings(&format!("{words} C={c}"));
    validation.try_path(fold, &COSTS.map(at), 1).unwrap()
}

/// Holds a path to cold fits on a file of the fold's own rows. `text_of` makes a file of the rows that it is given.
fn assert_path_is_cold_fits(count: usize, text_of: impl Fn(&[usize]) -> String, words: &str) {
    let all: Vec<usize> = (0..count).collect();
    let validation = validation(&read(text_of(&all), words).unwrap(), words);
    for fold in [0, 3] {
        let (held, train): (Vec<usize>, Vec<usize>) =
            all.iter().partition(|&&row| validation.folds.of_row[row] == fold);
        let [held, train] = [held, train].map(|rows| read(text_of(&rows), words).unwrap());
        for (c, trial) in COSTS.into_iter().zip(path_of(&validation, fold, words)) {
            let mut cold = Run::without_history(&train, &settings(&format!("{words} C={c}"))).unwrap();
            assert_eq!((cold.finish(), trial.status), (Status::Converged, Status::Converged), "{words}");
            let wanted = cold.model().scores(&held).unwrap();
            assert_eq!(trial.scores.len(), wanted.len());
            trial.scores.of_positive().iter().zip(wanted).for_each(|(&got, wanted)| assert_close(got, wanted, 2e-3));
        }
    }
}

#[test]
fn a_path_on_a_table_gives_the_scores_of_cold_fits() {
    for (count, words) in [
        (150, "kernel=rbf"),
        (150, "kernel=rbf scale=none class-weight=balanced"),
        (150, "kernel=poly degree=2 scale=none normalize=true"),
        (150, "kernel=linear"),
        (150, "kernel=tanh gamma=0.001 coef0=0 scale=none"),
        (MANY, "kernel=rbf scale=none gamma=0.003"),
    ] {
        let table = rows(1, count, 40);
        let chosen = |places: &[usize]| places.iter().map(|&row| table[row].clone()).collect::<Vec<_>>();
        assert_path_is_cold_fits(count, |places| csv(&chosen(places)), &format!("{words} tol=1e-5"));
    }
}

#[test]
fn a_path_on_sequences_gives_the_scores_of_cold_fits() {
    let records = records(120, 60);
    for words in ["kernel=weighted-degree length=4", "kernel=spectrum length=3", "kernel=mixed-spectrum length=12"] {
        let text_of = |places: &[usize]| places.iter().map(|&row| &records[row][..]).collect();
        assert_path_is_cold_fits(records.len(), text_of, &format!("{words} tol=1e-5"));
    }
}

#[test]
fn any_cache_thread_count_or_earlier_fit_gives_the_same_bits() {
    for (text, words, other_kernel) in [
        (csv(&rows(2, MANY, 64)), "kernel=rbf scale=none", "gamma=0.001"),
        (csv(&rows(2, 300, 64)), "kernel=rbf", "gamma=0.001"),
        (csv(&rows(2, 300, 150)), "kernel=rbf scale=none", "gamma=0.001"),
        (libsvm(&rows(2, 300, 90)), "kernel=poly", "degree=2"),
        (records(MANY, 80).concat(), "kernel=weighted-degree length=3", "normalize=false"),
        (records(200, 80).concat(), "kernel=spectrum length=12", "normalize=false"),
    ] {
        let data = read(text, "").unwrap();
        let scores = |more: &str, is_first: bool| {
            let words = format!("{words} {more}");
            let validation = validation(&data, &words);
            if !is_first {
                path_of(&validation, 1, &format!("{words} {other_kernel}"));
            }
            path_of(&validation, 2, &words).into_iter().map(|trial| trial.scores).collect::<Vec<_>>()
        };
        let alone = scores("cache-mb=0 threads=1", true);
        assert_eq!(scores("threads=2", false), alone, "{words}");
        // Room for a part of the products.
        assert_eq!(scores("cache-mb=16 threads=2", false), alone, "{words}");
    }
}
