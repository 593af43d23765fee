//! Rows that stand twice: with opposite labels, on both strands, or on both sides of a split.

use super::finding::{Code, Finding};
use crate::data::twins::Rows;
use crate::data::{Features, Part};
use crate::numeric::Threads;
use crate::run::Prepared;
use crate::settings::Setting;
use crate::text;

/// The sets of equal rows among the training rows and, numbered after them, those of `test`.
fn twins(prepared: &Prepared, test: Option<&Part>) -> Vec<Vec<usize>> {
    let parts: Vec<&Features> = [&prepared.problem.train].into_iter().chain(test).map(|part| &part.x).collect();
    let either_strand = prepared.plan.kernel_spec.kernel.ignores_strand();
    Rows { parts: &parts, either_strand }.twins(&Threads::new(prepared.plan.threads))
}

fn noun(prepared: &Prepared) -> &'static str {
    if prepared.problem.train.x.sequences().is_some() { "sequence" } else { "row" }
}

fn strands(prepared: &Prepared) -> &'static str {
    if prepared.plan.kernel_spec.kernel.ignores_strand() { ", on either strand" } else { "" }
}

pub fn of_prepared(prepared: &Prepared) -> impl Iterator<Item = Finding> {
    let train = &prepared.problem.train;
    let sets = twins(prepared, prepared.problem.test.as_ref());
    let (in_training, in_test): (Vec<&[usize]>, Vec<&[usize]>) =
        sets.iter().map(|set| set.split_at(set.partition_point(|&row| row < train.len()))).unzip();
    [
        contradictions(prepared, &in_training),
        reverse_complements(prepared, &in_training),
        leak(prepared, &in_training, &in_test),
    ]
    .into_iter()
    .flatten()
}

/// From each set, its first row and the first other that `differs` from it.
fn pairs(train: &Part, sets: &[&[usize]], differs: impl Fn(usize, usize) -> bool) -> Vec<String> {
    let pair = |set: &&[usize]| {
        let (&first, others) = set.split_first()?;
        let &other = others.iter().find(|&&other| differs(first, other))?;
        Some(format!("{} and {}", train.id(first), train.id(other)))
    };
    sets.iter().filter_map(pair).collect()
}

fn contradictions(prepared: &Prepared, sets: &[&[usize]]) -> Option<Finding> {
    let train = &prepared.problem.train;
    let plan = &prepared.plan;
    let pairs = pairs(train, sets, |a, b| train.class[a] != train.class[b]);
    let text = format!(
        "Equal {}s have {} labels in {}{} ({}), so no model gets them all right.",
        noun(prepared),
        if plan.class_count() > 2 { "different" } else { "opposite" },
        text::counted(pairs.len(), "case"),
        strands(prepared),
        text::some_of(&pairs, 3)
    );
    let is_hard = plan.c() == Some(f64::INFINITY);
    (!pairs.is_empty()).then(|| {
        if is_hard {
            Finding::warning(Code::Contradictions, text).set(Setting::C, 1)
        } else {
            Finding::note(Code::Contradictions, text)
        }
    })
}

fn reverse_complements(prepared: &Prepared, sets: &[&[usize]]) -> Option<Finding> {
    let train = &prepared.problem.train;
    let sequences = train.x.sequences()?;
    let pairs = pairs(train, sets, |a, b| sequences.get(a) != sequences.get(b));
    (!pairs.is_empty()).then(|| {
        let count = text::counted(pairs.len(), "case");
        let which = text::some_of(&pairs, 3);
        Finding::note(
            Code::ReverseComplements,
            format!("Sequences are reverse complements in {count} ({which}), and so are duplicates under revcomp."),
        )
    })
}

/// Test rows that the model has been trained on.
fn leak(prepared: &Prepared, in_training: &[&[usize]], in_test: &[&[usize]]) -> Option<Finding> {
    let train = &prepared.problem.train;
    let test = prepared.problem.test.as_ref()?;
    let shared = in_training.iter().zip(in_test).filter(|(trained, _)| !trained.is_empty());
    let mut seen: Vec<usize> = shared.flat_map(|(_, tested)| tested.iter().map(|row| row - train.len())).collect();
    seen.sort_unstable();
    let text = format!(
        "{} of the {} to test on {} also in training{} ({}), so the test figures may flatter the model.",
        text::grouped(seen.len()),
        text::counted(test.len(), noun(prepared)),
        if seen.len() == 1 { "is" } else { "are" },
        strands(prepared),
        test.name_rows(seen.iter().copied())
    );
    // Where the training rows repeat among themselves as often, the features just take few values.
    let repeats: usize = in_training.iter().filter(|set| set.len() > 1).map(|set| set.len()).sum();
    let is_telling = seen.len() as f64 / test.len() as f64 > 0.1 + 2.0 * repeats as f64 / train.len() as f64;
    (!seen.is_empty())
        .then(|| if is_telling { Finding::warning(Code::Leak, text) } else { Finding::note(Code::Leak, text) })
}

/// Rows that are held out while an equal row trains.
pub fn across_folds(prepared: &Prepared, fold_of: &[usize]) -> Option<Finding> {
    let is_split = |set: &Vec<usize>| set.iter().any(|&row| fold_of[row] != fold_of[set[0]]);
    let mut rows: Vec<usize> = twins(prepared, None).into_iter().filter(is_split).flatten().collect();
    rows.sort_unstable();
    (!rows.is_empty()).then(|| {
        Finding::note(
            Code::Leak,
            format!(
                "{} are also in another fold{} ({}), so the figures may flatter the model.",
                text::counted(rows.len(), noun(prepared)),
                strands(prepared),
                prepared.problem.train.name_rows(rows.iter().copied())
            ),
        )
    })
}
