//! DNA and protein sequences, held as one small code a letter.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

/// The code of a letter outside the alphabet.
pub const UNKNOWN: u8 = 0xff;

/// The letters that sequences are written in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::EnumString, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Alphabet {
    /// A, C, G and T, with U read as T.
    Dna,
    /// The twenty amino acids.
    Protein,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "Spelled", into = "Spelled")]
pub struct Sequences {
    pub alphabet: Alphabet,
    codes: Vec<u8>,
    ends: Vec<usize>,
}

/// The stored form, which people can read.
#[derive(Serialize, Deserialize)]
struct Spelled {
    alphabet: Alphabet,
    letters: Vec<String>,
}

impl Alphabet {
    pub(crate) fn letters(self) -> &'static [u8] {
        match self {
            Self::Dna => b"ACGT",
            Self::Protein => b"ACDEFGHIKLMNPQRSTVWY",
        }
    }

    pub(crate) fn name(self) -> &'static str {
        self.into()
    }

    /// DNA if 90% of the letters are ACGTUN. Gaps and other signs do not vote.
    pub(crate) fn detect(text: &[u8]) -> Self {
        let mut counts = [0usize; 256];
        text.iter().for_each(|&byte| counts[usize::from(byte.to_ascii_uppercase())] += 1);
        let total =
            |letters: &mut dyn Iterator<Item = u8>| letters.map(|letter| counts[usize::from(letter)]).sum::<usize>();
        if 10 * total(&mut b"ACGTUN".iter().copied()) >= 9 * total(&mut (b'A'..=b'Z')) {
            Self::Dna
        } else {
            Self::Protein
        }
    }

    pub(crate) fn letter(self, code: u8) -> char {
        let unknown = if self == Self::Dna { b'N' } else { b'X' };
        char::from(self.letters().get(usize::from(code)).copied().unwrap_or(unknown))
    }

    pub(crate) fn encode(self, letters: &[u8]) -> Vec<u8> {
        let table = self.code_table();
        letters.iter().map(|&letter| table[usize::from(letter)]).collect()
    }

    fn code_table(self) -> [u8; 256] {
        let mut table = [UNKNOWN; 256];
        let uracil = (self == Self::Dna).then_some((3, &b'U'));
        for (code, letter) in self.letters().iter().enumerate().chain(uracil) {
            table[usize::from(*letter)] = code as u8;
            table[usize::from(letter.to_ascii_lowercase())] = code as u8;
        }
        table
    }
}

impl Sequences {
    /// Takes the letters of all sequences, one after another, and where each sequence ends.
    pub fn new(mut letters: Vec<u8>, ends: Vec<usize>, alphabet: Option<Alphabet>) -> Self {
        let alphabet = alphabet.unwrap_or_else(|| Alphabet::detect(&letters));
        let table = alphabet.code_table();
        letters.iter_mut().for_each(|letter| *letter = table[usize::from(*letter)]);
        Self { alphabet, codes: letters, ends }
    }

    /// Takes codes, not letters.
    pub fn from_codes<S: AsRef<[u8]>>(alphabet: Alphabet, sequences: impl IntoIterator<Item = S>) -> Self {
        let mut all = Self { alphabet, codes: Vec::new(), ends: Vec::new() };
        for sequence in sequences {
            all.codes.extend_from_slice(sequence.as_ref());
            all.ends.push(all.codes.len());
        }
        all
    }

    pub fn from_texts<S: AsRef<str>>(texts: impl IntoIterator<Item = S>, alphabet: Option<Alphabet>) -> Self {
        let mut letters = Vec::new();
        let mut ends = Vec::new();
        for text in texts {
            letters.extend(text.as_ref().chars().map(|letter| u8::try_from(letter).unwrap_or(b'?')));
            ends.push(letters.len());
        }
        Self::new(letters, ends, alphabet)
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn get(&self, row: usize) -> &[u8] {
        &self.codes[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.len()).map(|row| self.get(row))
    }

    pub fn total_letters(&self) -> usize {
        self.codes.len()
    }

    /// The lengths of the shortest and the longest.
    pub fn length_range(&self) -> (usize, usize) {
        let lengths = || self.iter().map(<[u8]>::len);
        (lengths().min().unwrap_or(0), lengths().max().unwrap_or(0))
    }

    /// The first `most` letters of a sequence.
    pub fn spell(&self, row: usize, most: usize) -> String {
        self.get(row).iter().take(most).map(|&code| self.alphabet.letter(code)).collect()
    }

    pub fn select(&self, rows: &[u32]) -> Self {
        Self::from_codes(self.alphabet, rows.iter().map(|&row| self.get(row as usize)))
    }
}

impl From<Spelled> for Sequences {
    fn from(spelled: Spelled) -> Self {
        Self::from_texts(spelled.letters, Some(spelled.alphabet))
    }
}

impl From<Sequences> for Spelled {
    fn from(sequences: Sequences) -> Self {
        let letters = (0..sequences.len()).map(|row| sequences.spell(row, usize::MAX)).collect();
        Self { alphabet: sequences.alphabet, letters }
    }
}

/// The other strand of DNA, as codes.
pub fn reverse_complement(codes: &[u8]) -> Vec<u8> {
    codes.iter().rev().map(|&code| if code == UNKNOWN { code } else { 3 - code }).collect()
}

/// A sequence, and then its other strand if `revcomp` is set.
pub fn strands(codes: &[u8], revcomp: bool) -> impl Iterator<Item = Cow<'_, [u8]>> {
    std::iter::once(codes.into()).chain(revcomp.then(|| reverse_complement(codes).into()))
}
