//! Each kernel against brute force, and against the inner product of its features.

use proptest::prelude::*;
use rand::RngExt;

use super::{BlockGram, FeatureMap, FittedKernel, Kernel, KernelSpec, Term, default_beta};
use crate::data::{Alphabet, Features, Matrix, Sequences, Sparse};
use crate::numeric::Threads;
use crate::testing::{assert_close, cases, csv, read, rows, start};

const ONE: &Threads = &Threads::ONE;

/// Holds the tiles, their sums, the plain loop and, where there is one, the feature map against `plain`.
fn check(kernel: Kernel, normalize: bool, x: &Features, plain: impl Fn(usize, usize) -> f64) {
    let kernel_spec = KernelSpec { kernel, normalize };
    check_fitted(&FittedKernel::fit(&kernel_spec, x, ONE).unwrap(), x, &plain);
    if x.sequences().is_some() {
        check_fitted(&FittedKernel::fit_for(&kernel_spec, x, Some(x.rows()), ONE).unwrap(), x, &plain);
    }
}

fn check_fitted(fitted: &FittedKernel, x: &Features, plain: impl Fn(usize, usize) -> f64) {
    let kernel_spec = &fitted.kernel_spec;
    let all = (0..x.rows() as u32).collect::<Vec<_>>();
    let embedded = fitted.embed(x, ONE);
    let phi = kernel_spec.kernel.has_feature_map().then(|| FeatureMap::fit(kernel_spec, x).unwrap().apply(x, ONE));
    let terms: Vec<Term> = all.iter().map(|&row| Term { row, weight: f64::from(row) - 1.3 }).collect();
    let mut sums = fitted.sums(&embedded, &terms, &embedded, &all, ONE);
    let mut sizes = vec![0.0; all.len()];
    for (place, tiled) in fitted.matrix(&embedded, &all, &all, ONE).into_iter().enumerate() {
        let i = place / all.len();
        let j = place % all.len();
        let own = plain(i, i).max(0.0) * plain(j, j).max(0.0);
        let wanted = if !kernel_spec.normalize {
            plain(i, j)
        } else if own > 0.0 {
            plain(i, j) / own.sqrt()
        } else {
            0.0
        };
        let mapped = phi.as_ref().and_then(Features::matrix).map(|phi| phi.row(i).sum_with(phi.row(j), |a, b| a * b));
        [tiled, fitted.value(&embedded, i, &embedded, j)]
            .into_iter()
            .chain(mapped)
            .for_each(|got| assert_close(got, wanted, 1e-10));
        sums[j] -= terms[i].weight * wanted;
        sizes[j] += (terms[i].weight * wanted).abs();
    }
    assert!(sums.iter().zip(sizes).all(|(left_over, size)| left_over.abs() <= 1e-10 * size.max(1.0)), "{sums:?}");
}

/// Counts the pairs of places at which two sequences have the same d-mer.
fn matches(a: &str, b: &str, d: usize, split: Option<usize>, revcomp: bool) -> f64 {
    let words = |text: &str| {
        let within_a_part = |start: &usize| split.is_none_or(|cut| *start >= cut || start + d <= cut);
        let starts = (0..(text.len() + 1).saturating_sub(d)).filter(within_a_part);
        let place = |start: usize| usize::from(split.is_some_and(|cut| start >= cut));
        starts
            .map(|start| (place(start), text[start..start + d].to_uppercase().replace('U', "T")))
            .filter(|word| !word.1.contains(['N', 'X', '-']))
            .collect::<Vec<_>>()
    };
    let complement = |word: &str| {
        word.chars().rev().map(|letter| char::from(b"TGCA"["ACGT".find(letter).unwrap()])).collect::<String>()
    };
    let theirs = words(b);
    let same = |mine: &(usize, String)| {
        theirs
            .iter()
            .filter(|other| other.0 == mine.0 && (other.1 == mine.1 || revcomp && other.1 == complement(&mine.1)))
            .count()
    };
    words(a).iter().map(same).sum::<usize>() as f64
}

fn check_spectra(
    texts: &[String],
    alphabet: Alphabet,
    length: usize,
    split: Option<usize>,
    revcomp: bool,
    normalize: bool,
) {
    let x = Features::Sequences(Sequences::from_texts(texts, Some(alphabet)).into());
    let of_pair = |a: &String, b: &String| (1..=length).map(|d| matches(a, b, d, split, revcomp)).collect::<Vec<_>>();
    let counts: Vec<Vec<_>> = texts.iter().map(|a| texts.iter().map(|b| of_pair(a, b)).collect()).collect();
    check(Kernel::Spectrum { length, split, revcomp }, normalize, &x, |i, j| counts[i][j][length - 1]);
    for beta in [default_beta(length), uneven_beta(length)] {
        let mixed = |i: usize, j: usize| beta.iter().zip(&counts[i][j]).map(|(beta, count)| beta * count).sum();
        check(Kernel::MixedSpectrum { beta: beta.clone(), split, revcomp }, normalize, &x, mixed);
    }
}

/// With gaps, and in no whole ratio.
fn uneven_beta(length: usize) -> Vec<f64> {
    (1..=length).map(|d| ((d % 3 * d) as f64).sqrt()).collect()
}

fn dna(texts: &[String]) -> Features {
    Features::Sequences(Sequences::from_texts(texts, Some(Alphabet::Dna)).into())
}

#[test]
fn far_rows_that_are_near_each_other_keep_their_distance() {
    let outlier = |row: usize| if row % 7 < 2 { 1e7 } else { 0.0 };
    let rows = ndarray::Array2::from_shape_fn((30, 2), |(row, column)| outlier(row) + (row * (column + 1) % 5) as f64);
    let distance = |i: usize, j: usize| (&rows.row(i) - &rows.row(j)).pow2().sum();
    let x = Features::from(Matrix::Dense(rows.clone()));
    check(Kernel::Rbf { gamma: 0.1 }, false, &x, |i, j| (-0.1 * distance(i, j)).exp());
}

#[test]
fn a_block_of_very_wide_rows_is_the_same_in_parts() {
    let wide = ndarray::Array2::from_shape_fn((70, 66_000), |(row, column)| ((row * column) % 11) as f64);
    let x = Features::from(Matrix::Dense(wide));
    let all = (0..70).collect::<Vec<_>>();
    let fitted =
        FittedKernel::fit(&KernelSpec { kernel: Kernel::Rbf { gamma: 1e-6 }, normalize: false }, &x, ONE).unwrap();
    let embedded = fitted.embed(&x, ONE);
    let mut block = BlockGram::<f64>::default();
    block.cover(&fitted, &embedded, &all, ONE);
    assert!((0..70).flat_map(|place| &block.line(place)[..70]).eq(&fitted.matrix(&embedded, &all, &all, ONE)));
}

#[test]
fn imperfect_repeats_have_the_spectra_of_their_features() {
    let mut rng = crate::numeric::seeded(4);
    let mut redrawn = |letter: char| {
        if rng.random_range(0..12) > 0 { letter } else { ['A', 'C', 'G', 'T', 'N'][rng.random_range(0..5)] }
    };
    let texts: Vec<String> =
        (0..24).map(|row| ["CA", "AT", "AAA"][row % 3].repeat(150).chars().map(&mut redrawn).collect()).collect();
    let x = dna(&texts);
    for (beta, revcomp) in [(default_beta(20), false), (default_beta(9), true), (uneven_beta(30), true)] {
        let kernel_spec = KernelSpec { kernel: Kernel::MixedSpectrum { beta, split: None, revcomp }, normalize: false };
        let phi = FeatureMap::fit(&kernel_spec, &x).unwrap().apply(&x, ONE).matrix().unwrap().clone();
        check(kernel_spec.kernel, false, &x, |i, j| phi.row(i).sum_with(phi.row(j), |a, b| a * b));
    }
}

#[test]
fn a_spectrum_of_more_letters_than_one_index_takes_is_that_of_its_features() {
    let mut rng = crate::numeric::seeded(3);
    let mut text = |length: usize| (0..length).map(|_| ['A', 'C', 'G', 'T'][rng.random_range(0..4)]).collect();
    let x = dna(&[100_000, 300, 0, 150_000, 20_000, 280_000].map(&mut text));
    let kernel = Kernel::Spectrum { length: 12, split: None, revcomp: true };
    let map = FeatureMap::fit(&KernelSpec { kernel: kernel.clone(), normalize: false }, &x).unwrap();
    let phi = map.apply(&x, ONE).matrix().unwrap().clone();
    check(kernel.clone(), false, &x, |i, j| phi.row(i).sum_with(phi.row(j), |a, b| a * b));

    let weights = [1.0, -2.0, 3.0, 0.5, -1.0, 2.0];
    let mut sums = Vec::new();
    kernel.counting().unwrap().each_sum(x.sequences().unwrap(), &weights, &mut |key, sum| sums.push((key, sum)));
    sums.sort_unstable_by_key(|sum| sum.0);
    assert!(sums.into_iter().eq(map.keys().iter().copied().zip(phi.transposed_times(&weights, ONE))));
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn vector_kernels(seed: u64, width in 1..5usize, padding in prop::sample::select(vec![None, Some(0), Some(200)]), degree in 1..4u32, normalize: bool) {
        let rows = rows(seed, 12, width);
        let mut sparse = Sparse::with_width(width + padding.unwrap_or(0));
        for (values, _) in &rows {
            values.iter().enumerate().for_each(|(column, &value)| sparse.push(column, value));
            sparse.end_row();
        }
        let x = Features::from(if padding.is_some() { Matrix::Sparse(sparse) } else { Matrix::Dense(sparse.to_dense()) });
        let sum = |i: usize, j: usize, term: fn(f64, f64) -> f64| rows[i].0.iter().zip(&rows[j].0).map(|(&a, &b)| term(a, b)).sum::<f64>();
        let (dot, distance) = (|i, j| sum(i, j, |a, b| a * b), |i, j| sum(i, j, |a, b| (a - b).powi(2)));
        check(Kernel::Linear, normalize, &x, dot);
        for coef0 in [0.0, 1.5] {
            check(Kernel::Poly { degree, gamma: 0.7, coef0 }, normalize, &x, |i, j| (coef0 + 0.7 * dot(i, j)).powi(degree as i32));
        }
        check(Kernel::Rbf { gamma: 0.3 }, normalize, &x, |i, j| (-0.3 * distance(i, j)).exp());
        check(Kernel::Gaussian { sigma: 0.001 }, normalize, &x, |i, j| (-distance(i, j) / 2e-6).exp());
        check(Kernel::Tanh { k1: 0.2, k2: -0.3 }, false, &x, |i, j| (0.2 * dot(i, j) - 0.3).tanh());
    }

    #[test]
    fn spectrum_kernels(
        texts in prop::collection::vec("[AACCGTTuaN-]{0,30}|[AT]{20,40}|(AT|ACGT|G){10,30}|A{50,60}[CN]T{9}", 1..6),
        length in prop::sample::select(vec![1usize, 2, 3, 4, 7, 12, 20, 50]),
        split in prop::option::of(1..25usize), revcomp: bool, normalize: bool,
    ) {
        check_spectra(&texts, Alphabet::Dna, length, split, revcomp, normalize);
    }

    #[test]
    fn spectrum_kernels_on_protein(
        texts in prop::collection::vec("[ACDYWX]{0,30}|[WY]{20,40}|(Y{9}W){1,30}", 1..5),
        length in prop::sample::select(vec![1usize, 2, 3, 13, 20]), split in prop::option::of(1..25usize), normalize: bool,
    ) {
        check_spectra(&texts, Alphabet::Protein, length, split, false, normalize);
    }

    #[test]
    fn weighted_degree(
        texts in prop::sample::select(vec![1, 9, 40, 270]).prop_flat_map(|size| {
            prop::collection::vec(prop::string::string_regex(&format!("[AAAAAAAAACGtN]{{{size}}}|A{{{size}}}")).unwrap(), 1..4)
        }),
        length in prop::sample::select(vec![1usize, 3, 8, 22, 23]), own_weights: bool, normalize: bool,
    ) {
        let beta = if own_weights { (0..length).map(|below| ((below + 1) % 3) as f64).collect() } else { default_beta(length) };
        let same = |i: usize, j: usize, p: usize| texts[i].as_bytes()[p] == texts[j].as_bytes()[p] && texts[i].as_bytes()[p] != b'N';
        let count = |i, j, d: usize| (0..(texts[0].len() + 1).saturating_sub(d)).filter(|&start| (start..start + d).all(|p| same(i, j, p))).count() as f64;
        check(Kernel::WeightedDegree { beta: beta.clone() }, normalize, &dna(&texts), |i, j| (1..).zip(&beta).map(|(d, beta)| beta * count(i, j, d)).sum());
    }

    #[test]
    fn a_block_matrix_has_the_same_bits_whatever_it_held_before(
        texts in prop::collection::vec("[AACGT]{70}", 40), kept in prop::sample::subsequence((0..20u32).collect::<Vec<_>>(), 0..20),
        kernel in prop::sample::select(vec![
            Kernel::WeightedDegree { beta: default_beta(3) },
            Kernel::Spectrum { length: 2, split: None, revcomp: false },
            Kernel::MixedSpectrum { beta: default_beta(8), split: None, revcomp: false },
            Kernel::MixedSpectrum { beta: uneven_beta(8), split: Some(30), revcomp: true },
        ]),
    ) {
        let x = dna(&texts);
        let fitted = FittedKernel::fit(&KernelSpec { kernel, normalize: true }, &x, ONE).unwrap();
        let embedded = fitted.embed(&x, ONE);
        let rows = kept.into_iter().chain(20..).take(20).collect::<Vec<_>>();
        let mut used = BlockGram::<f64>::default();
        let mut fresh = BlockGram::default();
        used.cover(&fitted, &embedded, &(0..20).collect::<Vec<_>>(), ONE);
        let [used, fresh] = [&mut used, &mut fresh].map(|block| {
            block.cover(&fitted, &embedded, &rows, ONE);
            (0..20).flat_map(|place| &block.line(place)[..20]).copied().collect::<Vec<f64>>()
        });
        prop_assert_eq!(&used, &fresh);
let rounding = if fitted.spectrum_of(&embedded).is_none_or(|(spectrum, _)| spectrum.is_exact) { 0.0 } else { 1e-14 };
        used.into_iter().zip(fitted.matrix(&embedded, &rows, &rows, ONE)).for_each(|(got, wanted)| assert_close(got, wanted, rounding));
    }

    #[test]
    fn a_kernel_svm_is_a_linear_one_on_its_features(
        texts in prop::collection::vec("[ACGTN]{12}", 12),
        kernel in prop::sample::select(vec!["spectrum length=2 revcomp=true", "mixed-spectrum length=2 split=5", "weighted-degree length=2", "poly degree=2"]),
    ) {
        let fasta: String = texts.iter().enumerate().map(|(row, text)| format!(">s{row} label={}\n{text}\n", row % 2)).collect();
        let data = read(if kernel.starts_with("poly") { csv(&rows(texts[0].bytes().map(u64::from).sum(), 12, 2)) } else { fasta }, "").unwrap();
        let mut run = start(&data, &format!("kernel={kernel} tol=1e-9"));
        run.finish();
        let train = &run.prepared().problem.train;
        let kernel_spec = &run.prepared().plan.kernel_spec;
        let map = FeatureMap::fit(kernel_spec, &train.x).unwrap();
        let names = run.prepared().problem.preparation.feature_names();
        let phi = map.apply(&train.x, ONE);
        let row = |row: usize| ((0..map.len()).map(|column| phi.matrix().unwrap().row(row).get(column)).collect(), train.class[row].is_positive());
        let mut linear = start(&read(csv(&(0..12).map(row).collect::<Vec<_>>()), "").unwrap(), "kernel=linear scale=none tol=1e-9");
        linear.finish();
        assert_close(run.objective(), linear.objective(), 1e-7);

        let model = run.model();
        let recovered = run.model().weights(usize::MAX).unwrap();
        for (column, weight) in linear.model().weights(usize::MAX).unwrap() {
            let name = map.name(map.key(column[1..].parse::<usize>().unwrap() - 1), &names);
            assert_close(recovered.iter().find(|known| known.0 == name).map_or(0.0, |known| known.1), weight, 1e-4);
        }
        if let Some(shares) = model.letter_shares(&train.x, 3) {
            assert_close(shares.iter().sum::<f64>() + model.bias(), model.scores(&data).unwrap()[3], 1e-9);
        }
    }
}
