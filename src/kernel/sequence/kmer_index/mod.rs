//! The words of a few sequences, arranged so that one pass over another sequence gives its products with them.
//!
//! A product is the sum, over pairs of positions, of the worth of the longest word that ends at both. Short words go
//! in a table and long ones in a list, and neither takes more memory as ℓ grows.

mod list;
mod table;
mod window;

use std::ops::Range;

use list::List;
use table::Table;
use window::{Window, each_window};

use crate::data::{Alphabet, UNKNOWN};

/// The words that count, and how they are looked up.
#[derive(Debug, Clone, Copy)]
pub struct Words<'a> {
    pub alphabet: Alphabet,
    /// The weight of each length from 1.
    pub beta: &'a [f64],
    /// Whether a word also matches its reverse complement.
    pub revcomp: bool,
    /// The table may have about so many words.
    pub table_size: usize,
}

/// A sequence to be taken in. Those of one lane are added up.
pub struct Entrant<'a> {
    pub letters: &'a [u8],
    /// Only the words that end at these are taken, on either strand.
    pub positions: Range<usize>,
    pub lane: usize,
    pub weight: f64,
}

pub struct KmerIndex<'a> {
    alphabet: Alphabet,
    table: Option<Table>,
    list: Option<List<'a>>,
}

impl<'a> KmerIndex<'a> {
    pub fn new(words: Words<'a>, entrants: &[Entrant], lanes: usize) -> Self {
        match words.alphabet {
            Alphabet::Dna => Self::of_letters::<2>(words, entrants, lanes),
            Alphabet::Protein => Self::of_letters::<5>(words, entrants, lanes),
        }
    }

    /// `BITS` is how many a letter takes.
    fn of_letters<const BITS: usize>(words: Words<'a>, entrants: &[Entrant], lanes: usize) -> Self {
        let counts = |length: &usize| words.beta[length - 1] > 0.0;
        let fitting = words.beta.len().min(words.table_size.max(1).ilog2() as usize / BITS);
        Self {
            alphabet: words.alphabet,
            table: (1..=fitting).rfind(counts).map(|longest| Table::new::<BITS>(words, entrants, lanes, longest)),
            list: (fitting + 1..=words.beta.len())
                .find(counts)
                .map(|shortest| List::new::<BITS>(words, entrants, lanes, shortest)),
        }
    }

    /// Adds to each lane of `out` its product with `letters`.
    pub fn add_products(&self, letters: &[u8], out: &mut [f64]) {
        match self.alphabet {
            Alphabet::Dna => self.add_products_of::<2>(letters, out),
            Alphabet::Protein => self.add_products_of::<5>(letters, out),
        }
    }

    fn add_products_of<const BITS: usize>(&self, letters: &[u8], out: &mut [f64]) {
        self.table.iter().for_each(|table| table.add_products::<BITS>(letters, out));
        self.list.iter().for_each(|list| list.add_products::<BITS>(letters, out));
    }
}

impl Words<'_> {
    fn strands(&self) -> usize {
        1 + usize::from(self.revcomp)
    }

    #[inline(always)]
    fn each_window<const BITS: usize>(&self, entrants: &[Entrant], mut visit: impl FnMut(&Entrant, Window)) {
        let longest = self.beta.len();
        for entrant @ Entrant { letters, positions, .. } in entrants {
            crate::system::cancel::check();
            let lead = positions.start.min(longest);
            let codes = letters[positions.start - lead..positions.end].iter().copied();
            each_window::<BITS>(codes, longest, lead, |window| visit(entrant, window));
            if self.revcomp {
                let lead = (letters.len() - positions.end).min(longest);
                let complement = |&code: &u8| if code == UNKNOWN { code } else { 3 - code };
                let codes = letters[positions.start..positions.end + lead].iter().rev().map(complement);
                each_window::<BITS>(codes, longest, lead, |window| visit(entrant, window));
            }
        }
    }
}
