//! The kernels against their definitions, by brute force.

use proptest::prelude::*;

use super::{Inexact, KmerWeights, PackedMatches, ShortWords, Tolerance};
use crate::data::{Alphabet, UNKNOWN, reverse_complement};
use crate::numeric::Threads;
use crate::testing::{assert_close, cases};

fn distance(u: &[u8], v: &[u8]) -> usize {
    u.iter().zip(v).filter(|(a, b)| a != b).count()
}

fn words(sequence: &[u8], length: usize) -> Vec<&[u8]> {
    sequence.windows(length).filter(|word| !word.contains(&UNKNOWN)).collect()
}

/// Σ worth(u, v) over the ℓ-mers of `a` and of `b`, and with `revcomp` of `b`'s other strand.
fn brute_force(inexact: Inexact, a: &[u8], b: &[u8], worth: impl Fn(&[u8], &[u8]) -> f64) -> f64 {
    let other_strand = if inexact.revcomp { reverse_complement(b) } else { Vec::new() };
    let theirs = [words(b, inexact.length), words(&other_strand, inexact.length)].concat();
    words(a, inexact.length).into_iter().flat_map(|u| theirs.iter().map(|v| worth(u, v)).collect::<Vec<_>>()).sum()
}

/// Holds the single product, the packed ones and, if it is small, the table against `worth`.
fn check(inexact: Inexact, alphabet: Alphabet, texts: &[String], worth: impl Fn(&[u8], &[u8]) -> f64) {
    let kernel = inexact.on(alphabet);
    let codes: Vec<Vec<u8>> = texts.iter().map(|text| alphabet.encode(text.as_bytes())).collect();
    // The copies reach into a second group of lanes.
    let many: Vec<&[u8]> = codes.iter().map(Vec::as_slice).cycle().take(260).collect();
    let mut packed = vec![0.0f64; many.len()];
    PackedMatches::pack(&kernel, &many).products(&codes[0], &mut packed);
    if let Some(words) = ShortWords::pack(&kernel, &many) {
        let mut looked_up = vec![0.0f64; many.len()];
        words.products(&codes[0], &mut looked_up);
        assert_eq!(looked_up, packed);
    }
    let is_small = kernel.table_size().is_some_and(|size| size <= 1 << 18);
    let table = is_small.then(|| KmerWeights::new(&kernel, [(&codes[0][..], 1.0)].into_iter(), &Threads::ONE).unwrap());
    for (place, other) in codes.iter().enumerate() {
        let single = kernel.product(&codes[0], other);
        assert_close(single, brute_force(inexact, &codes[0], other, &worth), 1e-10);
        assert_eq!(single, kernel.product(other, &codes[0]));
        assert!(packed[place..].iter().step_by(codes.len()).all(|&value| value == single));
        table.iter().for_each(|table| assert_close(table.sum(other), single, 1e-8));
    }
}

/// Random, with unknown letters; repeats, where many pairs are near; and longer than a register.
fn dna() -> impl Strategy<Value = Vec<String>> {
    prop::collection::vec("[AACCGGTTACGTacgtN]{0,45}|(AT|ACGT|G){10,30}|A{50,60}[CN]T{9}|[AAAC]{250,300}", 1..4)
}

fn all_words(letters: usize, length: usize) -> Vec<Vec<u8>> {
    let word = |number: usize| (0..length as u32).map(|place| (number / letters.pow(place) % letters) as u8).collect();
    (0..letters.pow(length as u32)).map(word).collect()
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn gapped_counts_the_ways_to_choose_k_places_that_agree(
        texts in dna(),
        (length, gaps) in prop::sample::select(vec![(1, 0), (2, 1), (6, 2), (9, 8), (11, 4), (12, 3), (20, 5), (50, 20)]),
        share in 0.0..1.0f64,
        revcomp: bool,
    ) {
        let informative = length - gaps;
        let mismatches = (share * (gaps + 1) as f64) as usize;
        let inexact = Inexact { tolerance: Tolerance::Gapped { informative }, length, mismatches, revcomp };
        let ways = |agreeing: usize| (0..informative).map(|i| (agreeing - i) as f64 / (i + 1) as f64).product();
        check(inexact, Alphabet::Dna, &texts, |u, v| if distance(u, v) <= mismatches { ways(length - distance(u, v)) } else { 0.0 });
    }

    #[test]
    fn gkm_has_the_coefficients_of_ls_gkm(texts in dna(), revcomp: bool) {
        let inexact = Inexact { tolerance: Tolerance::Gkm { informative: 7 }, length: 11, mismatches: 3, revcomp };
        let c = inexact.on(Alphabet::Dna).coefficients;
        c.iter().zip([0.22000499, 0.06041188, 0.01331924, 0.00177483]).for_each(|(&c, known)| assert_close(c, known, 1e-8));
        check(inexact, Alphabet::Dna, &texts, |u, v| c.get(distance(u, v)).copied().unwrap_or(0.0));
    }

    #[test]
    fn mismatch_counts_the_words_that_are_near_both(
        of_dna in prop::collection::vec("[ACGTACGTN]{0,16}", 1..4),
        of_protein in prop::collection::vec("[ACDYWWX]{0,10}", 1..4),
        (length, mismatches) in prop::sample::select(vec![(1, 0), (2, 1), (3, 1), (3, 2), (5, 1), (5, 2)]),
        revcomp: bool,
    ) {
        let of_each = [(Alphabet::Dna, &of_dna, revcomp), (Alphabet::Protein, &of_protein, false)];
        for (alphabet, texts, revcomp) in of_each.into_iter().take(if length <= 3 { 2 } else { 1 }) {
            let all = all_words(alphabet.letters().len(), length);
            let near_both = |u: &[u8], v: &[u8]| all.iter().filter(|w| distance(u, w).max(distance(v, w)) <= mismatches).count() as f64;
            check(Inexact { tolerance: Tolerance::Neighbourhood, length, mismatches, revcomp }, alphabet, texts, near_both);
        }
    }
}

#[test]
fn only_a_cut_kernel_can_be_indefinite() {
    let gapped = |mismatches| Inexact {
        tolerance: Tolerance::Gapped { informative: 7 },
        length: 11,
        mismatches,
        revcomp: false,
    };
    assert_eq!([2, 4].map(|d| gapped(d).on(Alphabet::Dna).is_always_definite()), [false, true]);
}
