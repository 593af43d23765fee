//! The spectrum kernels straight from the letters, for ℓ-mer counts that would outweigh the sequences.
//!
//! Only a small share of the letters is in a [`Lexicon`] at any time. Values here are not yet normalised.

use std::ops::Range;

use super::Term;
use super::kmers::Counting;
use super::lexicon::{Entrant, Lexicon, Words};
use crate::data::{Alphabet, Sequences};
use crate::numeric::Threads;

/// Columns of a matrix that share a lexicon. More would take it out of a core's cache.
const LANES: usize = 128;

#[derive(Debug)]
pub struct Spectrum {
    /// β is in multiples of `unit`.
    counting: Counting,
    unit: f64,
    alphabet: Alphabet,
    usual_length: usize,
    /// How many letters are in lexicons at once. Those take up to about a hundred bytes for each on each strand.
    share: usize,
}

/// Whether to write out the ℓ-mer counts instead, which is up to twice as fast. That is done where they are fewer than the
/// letters; and for a solver, which packs `block` rows at a time, also where they keep within its memory bound.
pub fn suits_counts(counting: &Counting, sequences: &Sequences, block: Option<usize>) -> bool {
    let (rows, letters) = (sequences.len() as f64, sequences.total_letters() as f64);
    let of_length = |(length, _)| counting.features_of_length(sequences.alphabet, length, 0);
    let (features, in_a_row) = counting.lengths().map(of_length).fold((0.0, 0.0), |(all, in_a_row), features| {
        (all + features.min(letters), in_a_row + features.min(letters / rows))
    });
    let bytes =
        |block: usize| 12.0 * in_a_row * rows + 80.0 * features + 8.0 * features.min(20.0 * in_a_row) * block as f64;
    2.0 * counting.dimension(sequences.alphabet, 0) * rows <= letters
        || block.is_some_and(|block| bytes(block) <= 20.0 * letters + 50e6)
}

impl Spectrum {
    pub fn new(mut counting: Counting, sequences: &Sequences) -> Self {
        // Sums of whole weights, as the default ones are, are exact. Then K(x, x′) and K(x′, x) have the same bits.
        let least = counting.beta.iter().copied().filter(|&beta| beta > 0.0).fold(f64::MAX, f64::min);
        let is_whole = |beta: &f64| beta / least < 1e3 && (beta / least - (beta / least).round()).abs() < 1e-13;
        let mut unit = 1.0;
        if counting.beta.iter().all(is_whole) {
            counting.beta.iter_mut().for_each(|beta| *beta = (*beta / least).round());
            unit = least;
        }
        let letters = sequences.total_letters();
        let share = (letters / 8).clamp(1 << 18, 1 << 26) >> u32::from(counting.revcomp);
        Self {
            counting,
            unit,
            alphabet: sequences.alphabet,
            usual_length: (letters / sequences.len().max(1)).max(1),
            share,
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

    /// Cuts `0..count` into runs of at most `most` whose sequences fit in the share; a longer one stands alone.
    fn groups(&self, count: usize, most: usize, length: impl Fn(usize) -> usize) -> Vec<Range<usize>> {
        let (mut groups, mut letters): (Vec<Range<usize>>, _) = (Vec::new(), 0);
        for place in 0..count {
            match groups.last_mut().filter(|group| group.len() < most && letters + length(place) <= self.share) {
                Some(group) => (group.end, letters) = (place + 1, letters + length(place)),
                None => {
                    groups.push(place..place + 1);
                    letters = length(place);
                }
            }
        }
        groups
    }

    pub fn product(&self, a: &[u8], b: &[u8]) -> f64 {
        let mut sum = [0.0];
        for side in self.sides() {
            let entrant = Entrant { letters: self.part(side, a), lane: 0, weight: 1.0 };
            Lexicon::new(self.words(entrant.letters.len()), &[entrant], 1).add_products(self.part(side, b), &mut sum);
        }
        self.unit * sum[0]
    }

    /// Σ weight·K(term, x) for each of `rows` of `own`. Terms are rows of `left`.
    pub fn sums(&self, left: &Sequences, terms: &[Term], own: &Sequences, rows: &[u32], threads: &Threads) -> Vec<f64> {
        let (mut sums, of_term) = (vec![0.0; rows.len()], |term: &Term| left.get(term.row as usize));
        for group in self.groups(terms.len(), usize::MAX, |place| of_term(&terms[place]).len()) {
            for side in self.sides() {
                let entrant = |term| Entrant { letters: self.part(side, of_term(term)), lane: 0, weight: term.weight };
                let entrants: Vec<Entrant> = terms[group.clone()].iter().map(entrant).collect();
                let letters: usize = entrants.iter().map(|entrant| entrant.letters.len()).sum();
                let lexicon = Lexicon::new(self.words(letters), &entrants, 1);
                threads.fill(&mut sums, (1usize << 15).div_ceil(self.usual_length), |start, sums| {
                    for (&row, sum) in rows[start..].iter().zip(sums.chunks_mut(1)) {
                        lexicon.add_products(self.part(side, own.get(row as usize)), sum);
                    }
                });
            }
        }
        sums.iter_mut().for_each(|sum| *sum *= self.unit);
        sums
    }

    /// `out` has a line for each of `rows`. `store` is given a line, its row's place, a column's place and their value:
    /// for the columns from `first_needed` of the row's place on, and maybe for some before.
    pub fn fill<T: Send>(
        &self,
        (sequences, rows, columns): (&Sequences, &[u32], &[u32]),
        (out, first_needed): (&mut [T], impl Fn(usize) -> usize + Sync),
        store: impl Fn(&mut [T], usize, usize, f64) + Sync,
        threads: &Threads,
    ) {
        let (stride, get) = (out.len() / rows.len().max(1), |row: u32| sequences.get(row as usize));
        // The table depends on the data alone, so that a value does not depend on what it is computed with.
        let words = self.words(self.usual_length);
        for group in
            self.groups(columns.len(), (self.share / self.usual_length).max(1), |place| get(columns[place]).len())
        {
            let bands = group.clone().step_by(LANES).map(|first| first..group.end.min(first + LANES));
            let lexicons = threads.map(bands, |band| {
                let of_side = |side| {
                    let entrant = |(lane, &row)| Entrant { letters: self.part(side, get(row)), lane, weight: 1.0 };
                    Lexicon::new(
                        words,
                        &columns[band.clone()].iter().enumerate().map(entrant).collect::<Vec<_>>(),
                        band.len(),
                    )
                };
                (self.sides().map(of_side).collect::<Vec<_>>(), band)
            });
            threads.fill(out, 32 * stride, |start, out| {
                for (sides, band) in &lexicons {
                    let lines = (start / stride..).zip(out.chunks_mut(stride));
                    for (place, line) in lines.filter(|&(place, _)| first_needed(place) < band.end) {
                        let sums = &mut [0.0; LANES][..band.len()];
                        for (side, lexicon) in sides.iter().enumerate() {
                            lexicon.add_products(self.part(side, get(rows[place])), sums);
                        }
                        band.clone().zip(sums).for_each(|(column, sum)| store(line, place, column, self.unit * *sum));
                    }
                }
            });
        }
    }
}
