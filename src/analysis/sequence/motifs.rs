//! The heaviest ℓ-mers, gathered into position weight matrices.
//!
//! The heaviest that is left seeds a matrix. Each other joins at the shift, and on the strand, that fits the matrix best,
//! if that fits well enough. Shifts and variants of one site then come out as one motif.

use std::fmt::Write;

use ndarray::{Array2, Axis, s};

use super::Scorer;
use crate::data::{Alphabet, strands};
use crate::error::Result;
use crate::model::{Model, all_cores};
use crate::system::cancel;

/// The ℓ-mers that are gathered: at most so many, with at least this share of the greatest weight.
const MOST_KMERS: usize = 5000;
const LEAST_SHARE: f64 = 0.3;
/// Each pass lets in what the matrix has come to fit.
const PASSES: usize = 3;
/// An ℓ-mer joins if half of its letters agree, and so many bits: over four bases, or two amino acids.
const LEAST_AGREEMENT: f64 = 8.4;
const MOST_SEEDS: usize = 30;
/// Each column is also given this share of the fullest one's weight, evenly, so that one with few ℓ-mers says little.
const PRIOR: f64 = 0.05;
/// The columns at either end are dropped while they have less information than this, in bits.
const LEAST_BITS: f64 = 0.3;

/// A position weight matrix.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Motif {
    /// The likeliest letter at each position.
    pub consensus: String,
    /// A line for each position, with each letter's probability: A, C, G and T, or the amino acids in alphabetical order.
    pub probabilities: Array2<f64>,
    /// How many ℓ-mers it gathers.
    pub kmers: usize,
    /// The sum of their weights.
    pub weight: f64,
}

/// The weights that lie on each letter of each column. The seed starts at `reach`, and others up to that far from it.
struct Pile {
    weights: Array2<f64>,
    reach: usize,
    kmers: usize,
    weight: f64,
}

impl Pile {
    fn new((seed, weight): &(Vec<u8>, f64), letters: usize) -> Self {
        let reach = seed.len() / 2;
        let mut pile = Self { weights: Array2::zeros((seed.len() + 2 * reach, letters)), reach, kmers: 0, weight: 0.0 };
        pile.add(seed, reach, *weight);
        pile
    }

    fn add(&mut self, word: &[u8], start: usize, weight: f64) {
        (start..).zip(word).for_each(|(column, &code)| self.weights[[column, code.into()]] += weight);
        self.kmers += 1;
        self.weight += weight;
    }

    fn probabilities(&self) -> Array2<f64> {
        let fullest = self.weights.sum_axis(Axis(1)).fold(0.0, |most: f64, &sum| most.max(sum));
        let smoothed = &self.weights + PRIOR * fullest / self.weights.ncols() as f64;
        &smoothed / &smoothed.sum_axis(Axis(1)).insert_axis(Axis(1))
    }

    /// Takes in those of `left` that fit.
    fn gather(&mut self, left: &mut Vec<(Vec<u8>, f64)>, both_strands: bool) {
        // A letter that a column is sure of counts nearly 1, and one that chance would give counts 0.
        let chance = (self.weights.ncols() as f64).recip();
        let worth = (self.probabilities() - chance) / (1.0 - chance);
        left.retain(|(word, weight)| {
            let fit = |&(word, start): &(&[u8], usize)| {
                (start..).zip(word).map(|(column, &code)| worth[[column, code.into()]]).sum::<f64>()
            };
            let strands: Vec<_> = strands(word, both_strands).collect();
            let ways = strands.iter().flat_map(|strand| (0..=2 * self.reach).map(|start| (&**strand, start)));
            let enough = (0.5 * word.len() as f64).max(LEAST_AGREEMENT / -chance.log2());
            let best = ways.max_by(|a, b| fit(a).total_cmp(&fit(b))).filter(|way| fit(way) >= enough);
            best.inspect(|&(word, start)| self.add(word, start, *weight)).is_none()
        });
    }

    fn into_motif(self, alphabet: Alphabet) -> Motif {
        let all = self.probabilities();
        let telling = || (0..all.nrows()).filter(|&column| information(all.row(column).iter()) >= LEAST_BITS);
        let kept = telling().next().unwrap_or(0)..telling().next_back().map_or(all.nrows(), |last| last + 1);
        let probabilities = all.slice(s![kept, ..]).to_owned();
        let likeliest = |column: ndarray::ArrayView1<f64>| {
            alphabet.letter((0..column.len()).max_by(|&a, &b| column[a].total_cmp(&column[b])).unwrap_or(0) as u8)
        };
        Motif {
            consensus: probabilities.rows().into_iter().map(likeliest).collect(),
            probabilities,
            kmers: self.kmers,
            weight: self.weight,
        }
    }
}

/// Of a column, in bits, against even chances.
pub(super) fn information<'a>(probabilities: impl ExactSizeIterator<Item = &'a f64>) -> f64 {
    (probabilities.len() as f64).log2() + probabilities.map(|p| p * p.log2()).sum::<f64>()
}

impl Scorer<'_> {
    /// Up to `most`, the heaviest first. They speak for the positive class.
    pub fn motifs(&self, most: usize) -> Result<Vec<Motif>> {
        let mut left = self.model.heaviest_kmers(MOST_KMERS)?;
        let greatest = left.first().map_or(0.0, |first| first.1);
        left.retain(|kmer| kmer.1 >= LEAST_SHARE * greatest);
        let mut motifs = Vec::new();
        while !left.is_empty() && motifs.len() < MOST_SEEDS.max(most) {
            cancel::check();
            let mut pile = Pile::new(&left.remove(0), self.alphabet.letters().len());
            (0..PASSES).for_each(|_| pile.gather(&mut left, self.has_both_strands()));
            motifs.push(pile.into_motif(self.alphabet));
        }
        motifs.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        motifs.truncate(most);
        Ok(motifs)
    }

    pub fn has_both_strands(&self) -> bool {
        self.model.kernel().counting().is_some_and(|counting| counting.revcomp)
    }
}

/// MEME's minimal format, which Tomtom and FIMO read. There is no E-value, so each is 0.
pub fn to_meme(motifs: &[Motif], alphabet: Alphabet, both_strands: bool) -> String {
    let letters = String::from_utf8_lossy(alphabet.letters());
    let mut meme = format!("MEME version 4\n\nALPHABET= {letters}\n\n");
    if alphabet == Alphabet::Dna {
        meme += if both_strands { "strands: + -\n\n" } else { "strands: +\n\n" };
    }
    let even: Vec<String> =
        letters.chars().map(|letter| format!("{letter} {}", (letters.len() as f64).recip())).collect();
    let _ = writeln!(meme, "Background letter frequencies\n{}", even.join(" "));
    for (number, Motif { consensus, probabilities, kmers, .. }) in (1..).zip(motifs) {
        let (width, size) = probabilities.dim();
        let _ = writeln!(meme, "\nMOTIF {number}-{consensus} {consensus}");
        let _ = writeln!(meme, "letter-probability matrix: alength= {size} w= {width} nsites= {kmers} E= 0");
        for column in probabilities.rows() {
            let _ = writeln!(meme, "{}", column.iter().map(|p| format!(" {p:.6}")).collect::<String>());
        }
    }
    meme
}

impl Model {
    /// The heaviest ℓ-mers of a two-class sequence model, gathered into at most so many motifs, the heaviest first.
    ///
    /// ```
    /// use marginscope::{Dataset, Run, Settings};
    ///
    /// let settings = Settings::new().with("length", 6)?;
    /// let mut run = Run::new(&Dataset::open("motif", &settings)?, &settings)?;
    /// run.finish();
    /// assert!(run.model().motifs(1)?[0].consensus.contains("TGACTCA"));
    /// # Ok::<(), marginscope::Error>(())
    /// ```
    pub fn motifs(&self, most: usize) -> Result<Vec<Motif>> {
        Scorer::new(self, None, all_cores())?.motifs(most)
    }
}
