//! The spectrum kernels straight from the letters, for ℓ-mer counts that would outweigh the sequences.
//!
//! Only a small share of the letters is in a [`KmerIndex`] at any time. Values here are not yet normalised.

use std::ops::Range;

use super::kmer_index::{Entrant, KmerIndex, Words};
use super::kmers::Counting;
use crate::data::{Alphabet, Sequences};
use crate::kernel::Term;
use crate::numeric::Threads;
use crate::numeric::tile::SPARSEST_PACKED;

/// Columns of a matrix that share an index. More would take it out of a core's cache.
const LANES: usize = 128;

#[derive(Debug)]
pub struct Spectrum {
    /// β is in multiples of `unit`.
    counting: Counting,
    unit: f64,
    /// Whether sums are of whole numbers and so exact. A value then has the same bits however it is found.
    pub is_exact: bool,
    alphabet: Alphabet,
    usual_length: usize,
    /// How many letters are in indexes at once. Those take up to about 150 bytes for each on each strand.
    share: usize,
}

/// Whether to write out the ℓ-mer counts instead, which is faster. That is done where they are fewer than the letters.
/// For a solver that packs `block` rows at a time, it is also done where they keep within its memory bound.
pub fn suits_counts(counting: &Counting, sequences: &Sequences, block: Option<usize>) -> bool {
    let rows = sequences.len() as f64;
    let letters = sequences.total_letters() as f64;
    let of_length = |(length, _)| counting.features_of_length(sequences.alphabet, length, 0);
    let (features, in_a_row) = counting.lengths().map(of_length).fold((0.0, 0.0), |(all, in_a_row), features| {
        (all + features.min(letters), in_a_row + features.min(letters / rows))
    });
    // In bytes: a count has a column and a value, a feature has a key and a weight, and a packed row has its zeros.
    let counts = 12.0 * in_a_row * rows;
    let keys = 80.0 * features;
    let packed_row = 8.0 * features.min(SPARSEST_PACKED as f64 * in_a_row);
    // The bound is 24 bytes a letter and 100 MiB, less what the letters, the block's matrix and the program take.
    let room = 20.0 * letters + 50e6;
    2.0 * counting.dimension(sequences.alphabet, 0) * rows <= letters
        || block.is_some_and(|block| counts + keys + packed_row * block as f64 <= room)
}

/// Cuts `0..count` into runs of at most `most` whose lengths add up to no more than `share`. A longer one stands alone.
fn groups(count: usize, most: usize, share: usize, length: impl Fn(usize) -> usize) -> Vec<Range<usize>> {
    let mut groups: Vec<Range<usize>> = Vec::new();
    let mut letters = 0;
    for place in 0..count {
        match groups.last_mut().filter(|group| group.len() < most && letters + length(place) <= share) {
            Some(group) => (group.end, letters) = (place + 1, letters + length(place)),
            None => {
                groups.push(place..place + 1);
                letters = length(place);
            }
        }
    }
    groups
}

impl Spectrum {
    pub fn new(mut counting: Counting, sequences: &Sequences) -> Self {
        let least = counting.beta.iter().copied().filter(|&beta| beta > 0.0).fold(f64::MAX, f64::min);
        let whole: Vec<f64> = counting.beta.iter().map(|beta| (beta / least).round()).collect();
        let largest_sum = whole.iter().sum::<f64>() * (sequences.length_range().1 as f64).powi(2);
        let is_exact = largest_sum < 1e15
            && counting.beta.iter().zip(&whole).all(|(beta, whole)| (beta / least - whole).abs() <= 1e-15 * whole);
        if is_exact {
            counting.beta = whole;
        }
        let letters = sequences.total_letters();
        Self {
            unit: if is_exact { least } else { 1.0 },
            is_exact,
            alphabet: sequences.alphabet,
            usual_length: (letters / sequences.len().max(1)).max(1),
            share: (letters / 12).clamp(1 << 18, 1 << 26) >> u32::from(counting.revcomp),
            counting,
        }
    }

    /// With a table that leaves few matches for the list, where a lane has so many letters.
    fn words(&self, letters: usize) -> Words<'_> {
        let table_size = 4 * letters.min(self.share);
        Words { alphabet: self.alphabet, beta: &self.counting.beta, revcomp: self.counting.revcomp, table_size }
    }

    /// One side of the split.
    fn part<'a>(&self, side: usize, sequence: &'a [u8]) -> &'a [u8] {
        let (left, right) =
            sequence.split_at(self.counting.split.map_or(sequence.len(), |split| split.min(sequence.len())));
        [left, right][side]
    }

    fn sides(&self) -> Range<usize> {
        0..1 + usize::from(self.counting.split.is_some())
    }

    pub fn product(&self, a: &[u8], b: &[u8]) -> f64 {
        self.sums_of(&[(a, 1.0)], &[b], &Threads::ONE)[0]
    }

    /// Σ weight·K(term, x) for each of `rows` of `own`. Terms are rows of `left`.
    pub fn sums(&self, left: &Sequences, terms: &[Term], own: &Sequences, rows: &[u32], threads: &Threads) -> Vec<f64> {
        let terms: Vec<_> = terms.iter().map(|term| (left.get(term.row as usize), term.weight)).collect();
        self.sums_of(&terms, &rows.iter().map(|&row| own.get(row as usize)).collect::<Vec<_>>(), threads)
    }

    fn sums_of(&self, terms: &[(&[u8], f64)], rows: &[&[u8]], threads: &Threads) -> Vec<f64> {
        let mut sums = vec![0.0; rows.len()];
        for side in self.sides() {
            let mut entrants = Vec::new();
            for (letters, weight) in terms.iter().map(|&(sequence, weight)| (self.part(side, sequence), weight)) {
                let stretch = |start: usize| start..letters.len().min(start + self.share);
                let stretches = (0..letters.len()).step_by(self.share).map(stretch);
                entrants.extend(stretches.map(|positions| Entrant { letters, positions, lane: 0, weight }));
            }
            let length = |place: usize| entrants[place].positions.len();
            for group in groups(entrants.len(), usize::MAX, self.share, length) {
                let index = KmerIndex::new(self.words(group.clone().map(length).sum()), &entrants[group], 1);
                threads.fill(&mut sums, (1usize << 15).div_ceil(self.usual_length), |start, sums| {
                    for (row, sum) in rows[start..].iter().zip(sums.chunks_mut(1)) {
                        index.add_products(self.part(side, row), sum);
                    }
                });
            }
        }
        sums.iter_mut().for_each(|sum| *sum *= self.unit);
        sums
    }

    /// An index for each side of the split, with a lane for each of the sequences.
    fn in_lanes(&self, sequences: &[&[u8]]) -> Vec<KmerIndex<'_>> {
        let of_side = |side| {
            let parts = sequences.iter().map(|sequence| self.part(side, sequence)).enumerate();
            let entrants: Vec<_> = parts
                .map(|(lane, letters)| Entrant { letters, positions: 0..letters.len(), lane, weight: 1.0 })
                .collect();
            KmerIndex::new(self.words(self.usual_length), &entrants, sequences.len())
        };
        self.sides().map(of_side).collect()
    }

    /// `out` has a line for each of `rows`. `store` is given a line, its row's place, a column's place and their value:
    /// for the columns from `first_needed` of the row's place on, which never falls, and maybe for some before.
    pub fn fill<T: Send>(
        &self,
        (sequences, rows, columns): (&Sequences, &[u32], &[u32]),
        (out, first_needed): (&mut [T], impl Fn(usize) -> usize + Sync),
        store: impl Fn(&mut [T], usize, usize, f64) + Sync,
        threads: &Threads,
    ) {
        let stride = out.len() / rows.len().max(1);
        let [rows, columns] =
            [rows, columns].map(|rows| rows.iter().map(|&row| sequences.get(row as usize)).collect::<Vec<_>>());
        for group in groups(columns.len(), self.share / self.usual_length, self.share, |place| columns[place].len()) {
            if columns[group.start].len() > self.share {
                let needed = (0..rows.len()).take_while(|&place| first_needed(place) < group.end).count();
                let sums = self.sums_of(&[(columns[group.start], 1.0)], &rows[..needed], threads);
                out.chunks_mut(stride)
                    .zip(sums)
                    .enumerate()
                    .for_each(|(place, (line, sum))| store(line, place, group.start, sum));
                continue;
            }
            let bands = group.clone().step_by(LANES).map(|first| first..group.end.min(first + LANES));
            let indexes = threads.map(bands, |band| (self.in_lanes(&columns[band.clone()]), band));
            threads.fill(out, 32 * stride, |start, out| {
                for (sides, band) in &indexes {
                    let lines = (start / stride..).zip(out.chunks_mut(stride));
                    for (place, line) in lines.filter(|&(place, _)| first_needed(place) < band.end) {
                        let sums = &mut [0.0; LANES][..band.len()];
                        for (side, index) in sides.iter().enumerate() {
                            index.add_products(self.part(side, rows[place]), sums);
                        }
                        band.clone().zip(sums).for_each(|(column, sum)| store(line, place, column, self.unit * *sum));
                    }
                }
            });
        }
    }
}
