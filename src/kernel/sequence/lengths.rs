//! Sequences that a kernel cannot take, or can make little of.

use super::kmers;
use super::mismatch::LONGEST_SEQUENCE;
use crate::data::{Dataset, Features, Part, UNKNOWN};
use crate::diagnostic::{Diagnostic, say, setting};
use crate::error::{Error, Result};
use crate::kernel::Kernel;
use crate::text;

/// A sequence so many times as long as training's longest, or as short as its shortest, is reported.
const FAR: usize = 2;

impl Kernel {
    /// Notes on the sequences among `rows`. `trained` is the range of the training sequences' lengths.
    pub(crate) fn odd_sequences(
        &self,
        dataset: &Dataset,
        rows: &[u32],
        x: &Features,
        trained: Option<(usize, usize)>,
    ) -> Vec<Diagnostic> {
        let Some((sequences, counting)) = x.sequences().zip(self.counting()) else { return Vec::new() };
        let mut notes = Vec::new();
        let mut report = |is_odd: &dyn Fn(&[u8]) -> bool, what: String| {
            let odd: Vec<u32> =
                sequences.iter().zip(rows).filter(|(sequence, _)| is_odd(sequence)).map(|(_, &row)| row).collect();
            if !odd.is_empty() {
                let count = text::counted(odd.len(), "sequence");
                let which = dataset.name_rows(&odd);
                notes.push(say!["{count} {what} ({which})"].in_file(&dataset.name));
            }
        };
        let letters = String::from_utf8_lossy(sequences.alphabet.letters());
        report(&|sequence| sequence.contains(&UNKNOWN), format!("with letters outside {letters}, which match nothing"));
        let length = counting.beta.len();
        report(&|sequence| sequence.len() < length, format!("empty or shorter than the motif length {length}"));
        if let Some((shortest, longest)) = trained.filter(|lengths| lengths.1 > 0) {
            let unlike = |how: &str, letters: usize| {
                format!(
                    "far {how} than training's {} letters, so that the scores are not comparable",
                    text::grouped(letters)
                )
            };
            report(&|sequence| sequence.len() > FAR * longest, unlike("longer", longest));
            report(&|sequence| FAR * sequence.len() < shortest, unlike("shorter", shortest));
        }
        notes
    }

    /// Refuses sequences that are too long to compare, or that the weighted-degree kernel cannot line up.
    ///
    /// `length` is that of the training rows.
    pub(crate) fn check_lengths(
        &self,
        dataset: &Dataset,
        rows: &[u32],
        x: &Features,
        length: Option<usize>,
    ) -> Result<()> {
        let limited = x.sequences().filter(|_| self.inexact().is_some());
        let too_long =
            limited.and_then(|all| all.iter().zip(rows).find(|(sequence, _)| sequence.len() > LONGEST_SEQUENCE));
        if let Some((sequence, &row)) = too_long {
            return Err(Error::data(format!(
                "{}: {} has {} letters, and the {} kernel takes at most {}. Cut it into windows, as `marginscope scan` does.",
                dataset.name,
                dataset.row_id(row as usize),
                text::grouped(sequence.len()),
                self.name(),
                text::grouped(LONGEST_SEQUENCE)
            )));
        }
        let Some(sequences) = x.sequences().filter(|_| matches!(self, Self::WeightedDegree { .. })) else {
            return Ok(());
        };
        let usual = length.unwrap_or_else(|| {
            let mut counts = rustc_hash::FxHashMap::<usize, usize>::default();
            sequences.iter().for_each(|sequence| *counts.entry(sequence.len()).or_default() += 1);
            counts.into_iter().max_by_key(|&(length, count)| (count, length)).map_or(0, |(length, _)| length)
        });
        let odd: Vec<_> = sequences.iter().zip(rows).filter(|(sequence, _)| sequence.len() != usual).collect();
        if odd.is_empty() && usual < kmers::MOST_POSITIONS {
            return Ok(());
        }
        let which = text::some_of(
            odd.iter().map(|(sequence, row)| format!("{} has {}", dataset.row_id(**row as usize), sequence.len())),
            5,
        );
        Err(Error::data(say!["the weighted-degree kernel needs sequences of one length, under four million. The usual length is {usual}, but {which}. Trim or align them, or use ", setting!("kernel"), " spectrum, which takes any lengths."].in_file(&dataset.name)))
    }

    /// As [`Self::check_lengths`], for the training rows and then the test rows.
    pub(crate) fn check_parts(&self, train: &Part, test: Option<&Part>) -> Result<()> {
        self.check_lengths(&train.dataset, &train.rows, &train.x, None)?;
        let length = train.x.sequences().map(|sequences| sequences.length_range().1);
        test.map_or(Ok(()), |test| self.check_lengths(&test.dataset, &test.rows, &test.x, length))
    }
}
