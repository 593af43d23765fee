//! Each way of putting a model to work, against scoring each sequence by itself.

use proptest::prelude::*;
use rand::RngExt;

use super::{Scan, Scorer};
use crate::data::{Alphabet, Class, Dataset};
use crate::error::Error;
use crate::model::Model;
use crate::numeric::{Threads, seeded};
use crate::solver::Status;
use crate::testing::{assert_close, cases, start};

const KERNELS: [&str; 7] = [
    "kernel=gkm length=6 informative=4 revcomp=true",
    "kernel=gapped length=13 informative=9",
    "kernel=mismatch normalize=false",
    "kernel=spectrum length=3 split=7",
    "kernel=mixed-spectrum length=4 revcomp=true",
    "kernel=weighted-degree length=3",
    "model=logistic length=2 l2=1",
];

/// Random DNA, with `site` somewhere in every second sequence, on either strand if `turns`.
fn planted(count: usize, length: usize, site: &str, turns: bool) -> Dataset {
    let mut random = seeded(1);
    let other_strand: String =
        site.chars().rev().map(|letter| char::from(b"TGCA"["ACGT".find(letter).unwrap()])).collect();
    let sequence = |row: usize| {
        let mut text: String = (0..length).map(|_| char::from(b"ACGT"[random.random_range(0..4)])).collect();
        let start = random.random_range(0..=length - site.len());
        if row % 2 == 1 {
            text.replace_range(start..start + site.len(), if turns && row % 4 == 1 { &other_strand } else { site });
        }
        text
    };
    let labels: Vec<&str> = (0..count).map(|row| ["no", "yes"][row % 2]).collect();
    Dataset::from_sequences((0..count).map(sequence), Alphabet::Dna).with_labels(&labels).unwrap()
}

fn fitted(data: &Dataset, words: &str) -> Model {
    let mut run = start(data, words);
    assert_eq!(run.finish(), Status::Converged);
    run.model()
}

fn score(model: &Model, text: &str) -> f64 {
    model.scores(&Dataset::from_sequences([text], Alphabet::Dna)).unwrap()[0]
}

proptest! {
    #![proptest_config(cases(20))]

    #[test]
    fn a_mutation_is_the_changed_sequence_s_score_less_the_original_s(text in "[ACGTACGTN]{16}", words in prop::sample::select(&KERNELS)) {
        let model = fitted(&planted(20, 16, "GATTACA", false), words);
        for ((position, code), &delta) in model.mutations(&text).unwrap().indexed_iter() {
            let mut changed = text.clone();
            changed.replace_range(position..=position, &"ACGT"[code..=code]);
            assert_close(delta, score(&model, &changed) - score(&model, &text), 1e-10);
        }
    }

    #[test]
    fn a_scan_scores_each_window_however_its_letters_arrive(
        texts in prop::collection::vec("[ACGTACGTN]{0,70}", 1..4),
        words in prop::sample::select(&KERNELS),
        step in 1..25usize,
        piece in 1..40usize,
    ) {
        let model = fitted(&planted(20, 16, "GATTACA", false), words);
        let scorer = Scorer::new(&model, None, Threads::ONE).unwrap();
        let mut scan = Scan::new(&scorer, 16, step);
        let mut found = Vec::new();
        let mut take = |id: &str, start, score| {
            found.push((id.parse::<usize>().unwrap(), start, score));
            Ok::<(), Error>(())
        };
        for (id, text) in texts.iter().enumerate() {
            scan.begin(&id.to_string());
            text.as_bytes().chunks(piece).for_each(|letters| scan.extend(letters, &mut take).unwrap());
        }
        scan.finish(&mut take).unwrap();

        let starts = |(id, text): (usize, &String)| (0..(text.len() + 1).saturating_sub(16)).step_by(step).map(move |start| (id, start));
        prop_assert!(found.iter().map(|window| (window.0, window.1)).eq(texts.iter().enumerate().flat_map(starts)));
        found.iter().for_each(|&(id, start, got)| assert_close(got, score(&model, &texts[id][start..start + 16]), 1e-10));
    }
}

#[test]
fn shifts_and_strands_of_one_site_come_out_as_one_motif() {
    for words in [
        "kernel=gkm length=8 informative=6 revcomp=true",
        "length=6 revcomp=true",
        "model=logistic length=6 revcomp=true l2=1",
    ] {
        let motifs = fitted(&planted(200, 40, "TTGACGCAAC", true), words).motifs(3).unwrap();
        assert!(
            ["TTGACGCAAC", "GTTGCGTCAA"].iter().any(|site| motifs[0].consensus.contains(site)),
            "{words}: {motifs:?}"
        );
        assert!(motifs[1..].iter().all(|other| other.weight < 0.2 * motifs[0].weight));
        motifs[0].probabilities.rows().into_iter().for_each(|column| assert_close(column.sum(), 1.0, 1e-12));
    }
}

#[test]
fn the_letters_shares_and_the_words_weights_add_up_to_the_score() {
    let data = planted(40, 30, "GATTACA", false);
    let model = fitted(&data, "kernel=gapped length=5 informative=3 normalize=false");
    let weights: std::collections::HashMap<String, f64> = model.weights(usize::MAX).unwrap().into_iter().collect();
    let text = data.sequences().unwrap().spell(3, usize::MAX);
    let of_words: f64 = (0..=25).map(|start| weights[&text[start..start + 5]]).sum();
    assert_close(of_words + model.bias(), score(&model, &text), 1e-10);

    let model = fitted(&data, KERNELS[0]);
    let x = crate::data::Features::Sequences(data.sequences().unwrap().clone());
    assert_close(model.letter_shares(&x, 3).unwrap().iter().sum::<f64>() + model.bias(), score(&model, &text), 1e-10);
}

#[test]
fn blocks_and_a_table_reach_the_optimum_of_the_explicit_features() {
    // With no mismatch and no gap it is the spectrum kernel. So many rows are past what is kept whole.
    let data = planted(2700, 20, "GATTA", false);
    let [inexact, exact] = ["kernel=gapped informative=4 mismatches=0", "kernel=spectrum"].map(|kernel| {
        let mut run = start(&data, &format!("{kernel} length=4 tol=1e-6"));
        assert_eq!(run.finish(), Status::Converged);
        run.objective()
    });
    assert_close(inexact, exact, 1e-7);
}

#[test]
fn each_of_many_classes_has_its_own_motif() {
    let [first, second] = ["TTGACGCAAC", "CCCTAGGTAT"].map(|site| planted(120, 40, site, false));
    let spell = |data: &Dataset, row| data.sequences().unwrap().spell(row, usize::MAX);
    let texts: Vec<String> = (0..60)
        .flat_map(|row| [spell(&first, 2 * row + 1), spell(&second, 2 * row + 1), spell(&first, 2 * row)])
        .collect();
    let labels: Vec<&str> = ["a", "b", "c"].into_iter().cycle().take(180).collect();
    let model = fitted(
        &Dataset::from_sequences(&texts, Alphabet::Dna).with_labels(&labels).unwrap(),
        "kernel=gkm length=8 informative=6",
    );
    assert!(model.motifs(1).is_err());
    let scorer = Scorer::new(&model, Some(Class::at(1)), Threads::ONE).unwrap();

    assert!(scorer.motifs(1).unwrap()[0].consensus.contains("CCCTAGGTAT"));
}
