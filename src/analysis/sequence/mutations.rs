//! What each change of one letter does to a sequence's score.

use std::ops::Range;

use ndarray::Array2;

use super::{BATCH_LETTERS, Scorer};
use crate::data::Alphabet;
use crate::error::Result;
use crate::model::{Model, all_cores};
use crate::text;

pub struct Effects {
    pub alphabet: Alphabet,
    /// As codes.
    pub sequence: Vec<u8>,
    pub score: f64,
    /// The positions that were changed, from 0.
    pub positions: Range<usize>,
    /// By position among those, and then by letter. The letter that is there has 0.
    pub deltas: Array2<f64>,
}

impl Effects {
    pub const HEADING: [&str; 5] = ["row", "position", "from", "to", "delta"];

    /// For each sequence, at those of `positions` that it has.
    pub fn of_each(scorer: &Scorer, sequences: &[&[u8]], positions: Range<usize>) -> Result<Vec<Self>> {
        let alphabet = scorer.alphabet;
        let letters = alphabet.letters().len();
        let unchanged = |(sequence, score): (&&[u8], f64)| {
            let positions = positions.start.min(sequence.len())..positions.end.min(sequence.len());
            Self {
                alphabet,
                sequence: sequence.to_vec(),
                score,
                deltas: Array2::zeros((positions.len(), letters)),
                positions,
            }
        };
        let mut all: Vec<Self> = sequences.iter().zip(scorer.scores(sequences)?).map(unchanged).collect();

        let of_sequence = |(number, own): (usize, &Self)| {
            own.changes().map(|(position, to)| (number, position, to)).collect::<Vec<_>>()
        };
        let changes: Vec<(usize, usize, u8)> = all.iter().enumerate().flat_map(of_sequence).collect();
        let longest = sequences.iter().map(|sequence| sequence.len()).max().unwrap_or(0);
        for batch in changes.chunks(BATCH_LETTERS.div_ceil(longest.max(1))) {
            let changed = |&(number, position, to): &(usize, usize, u8)| {
                let mut sequence = sequences[number].to_vec();
                sequence[position] = to;
                sequence
            };
            for (&(number, position, to), score) in batch.iter().zip(scorer.scores(batch.iter().map(changed))?) {
                let own = &mut all[number];
                own.deltas[[position - own.positions.start, to.into()]] = score - own.score;
            }
        }
        Ok(all)
    }

    /// How many sequences of this length make a batch of changed ones.
    pub fn batch_size(alphabet: Alphabet, length: usize) -> usize {
        const MOST_SEQUENCES: usize = 4096;
        BATCH_LETTERS.div_ceil(alphabet.letters().len() * length.max(1).pow(2)).min(MOST_SEQUENCES)
    }

    /// Each position with each letter that it does not have.
    fn changes(&self) -> impl Iterator<Item = (usize, u8)> {
        let with_letters = |position: usize| (0..self.deltas.ncols() as u8).map(move |to| (position, to));
        self.positions.clone().flat_map(with_letters).filter(|&(position, to)| self.sequence[position] != to)
    }

    /// 0 outside the positions that were changed.
    pub fn delta(&self, position: usize, to: u8) -> f64 {
        let place = position.checked_sub(self.positions.start);
        place.and_then(|place| self.deltas.get([place, to.into()])).copied().unwrap_or(0.0)
    }

    /// How much the score owes to the letter at a position: what it loses, on average, to the others.
    pub fn worth(&self, position: usize) -> f64 {
        let letters = self.deltas.ncols() as u8;
        -(0..letters).map(|to| self.delta(position, to)).sum::<f64>() / f64::from(letters - 1)
    }

    /// The change that moves the score most.
    pub fn strongest(&self) -> Option<(usize, u8)> {
        let size = |&(position, to): &(usize, u8)| self.delta(position, to).abs();
        self.changes().min_by(|a, b| size(b).total_cmp(&size(a)))
    }

    /// Under [`Self::HEADING`].
    pub fn lines(&self, row: &str) -> impl Iterator<Item = [String; 5]> {
        self.changes().map(move |(position, to)| {
            let [from, letter] = [self.sequence[position], to].map(|code| self.alphabet.letter(code).to_string());
            [row.into(), (position + 1).to_string(), from, letter, text::exact(self.delta(position, to))]
        })
    }
}

impl Model {
    /// A line for each position of `sequence`, with the change in score if each letter stood there. The letters are
    /// A, C, G and T, or the amino acids in alphabetical order.
    ///
    /// ```
    /// use marginscope::{Alphabet, Dataset, Run, Settings};
    ///
    /// let settings = Settings::new().with("length", 1)?.with("normalize", false)?.with("C", 10)?;
    /// let data = Dataset::from_sequences(["AA", "CC"], Alphabet::Dna).with_labels(&["yes", "no"])?;
    /// let mut run = Run::new(&data, &settings)?;
    /// run.finish();
    /// // The score is half of the A's less the C's.
    /// assert_eq!(run.model().mutations("AG")?.row(0).to_vec(), [0.0, -1.0, -0.5, -0.5]);
    /// # Ok::<(), marginscope::Error>(())
    /// ```
    pub fn mutations(&self, sequence: &str) -> Result<Array2<f64>> {
        let scorer = Scorer::new(self, None, all_cores())?;
        let codes = scorer.alphabet.encode(sequence.as_bytes());
        scorer.check_length("the sequence", codes.len())?;
        Ok(Effects::of_each(&scorer, &[&codes], 0..codes.len())?.remove(0).deltas)
    }
}
