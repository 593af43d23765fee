//! The ℓ-mers of a sequence, each packed into one sortable key.

use rustc_hash::FxHashMap;

use crate::data::{Alphabet, Sequences, UNKNOWN};
use crate::system::cancel;

/// Up to this many features, all are listed; past it, only those that occur.
pub const LIST_ALL: f64 = 10_000.0;

/// From the top: the place (a position, or a side of the split), the length, and the letters.
pub type Key = u128;

const LETTER_BITS: u32 = 100;
const LENGTH_BITS: u32 = 6;
pub const MOST_POSITIONS: usize = 1 << (128 - LETTER_BITS - LENGTH_BITS);

/// The greatest ℓ whose letters fit in a key.
pub fn longest(alphabet: Alphabet) -> usize {
    (LETTER_BITS / bits(alphabet)) as usize
}

fn bits(alphabet: Alphabet) -> u32 {
    if alphabet == Alphabet::Dna { 2 } else { 5 }
}

fn key(place: usize, length: usize, letters: u128) -> Key {
    ((place as u128) << LENGTH_BITS | length as u128) << LETTER_BITS | letters
}

/// The key of these letters, in no place.
pub fn key_of(codes: &[u8], alphabet: Alphabet) -> Key {
    key(0, codes.len(), codes.iter().fold(0, |letters, &code| letters << bits(alphabet) | u128::from(code)))
}

pub fn place_of(key: Key) -> usize {
    (key >> (LETTER_BITS + LENGTH_BITS)) as usize
}

pub fn length_of(key: Key) -> usize {
    (key >> LETTER_BITS) as usize % (1 << LENGTH_BITS)
}

pub fn codes_of(key: Key, alphabet: Alphabet) -> impl DoubleEndedIterator<Item = u8> {
    let bits = bits(alphabet);
    (0..length_of(key) as u32).rev().map(move |after| key.unbounded_shr(after * bits) as u8 % (1 << bits))
}

/// Numbers the ℓ-mers up to some length and place in the order of their keys, leaving few numbers unused.
#[derive(Debug, Clone, Copy)]
pub struct Numbering {
    letter_bits: usize,
    /// A 1 stands before the letters, and tells their length.
    word_bits: usize,
    places: usize,
}

impl Numbering {
    /// `None` if there would be more numbers than a small table of bits can hold.
    pub fn new(alphabet: Alphabet, longest: usize, places: usize) -> Option<Self> {
        let letter_bits = bits(alphabet) as usize;
        let word_bits = letter_bits * longest + 1;
        (word_bits <= 26 && places <= 1 << (26 - word_bits)).then_some(Self { letter_bits, word_bits, places })
    }

    pub fn count(self) -> usize {
        self.places << self.word_bits
    }

    #[inline]
    pub fn number(self, key: Key) -> usize {
        place_of(key) << self.word_bits | 1 << (self.letter_bits * length_of(key)) | key as u32 as usize
    }

    pub fn key(self, number: usize) -> Key {
        let word = number % (1 << self.word_bits);
        let letter_bits = word.checked_ilog2().unwrap_or(0) as usize;
        key(number >> self.word_bits, letter_bits / self.letter_bits, (word % (1 << letter_bits)) as u128)
    }
}

/// What a sequence kernel counts.
#[derive(Debug, Clone, PartialEq)]
pub struct Counting {
    /// The weight of each length from 1. A length of weight 0 has no features.
    pub beta: Vec<f64>,
    pub split: Option<usize>,
    pub revcomp: bool,
    /// Whether an ℓ-mer at one position differs from the same letters at another.
    pub positional: bool,
}

impl Counting {
    /// The ℓ-mers of one length, wherever they are.
    pub fn of_length(length: usize, split: Option<usize>, revcomp: bool) -> Self {
        Self { beta: (1..=length).map(|d| f64::from(d == length)).collect(), split, revcomp, positional: false }
    }

    /// Each length that counts, with the value of one occurrence: √β, so that products carry β.
    pub fn lengths(&self) -> impl Iterator<Item = (usize, f64)> {
        (1..).zip(&self.beta).filter(|(_, beta)| **beta > 0.0).map(|(length, beta)| (length, beta.sqrt()))
    }

    /// Visits every occurrence with its key, its value and where it starts.
    #[inline]
    pub fn each(&self, alphabet: Alphabet, sequence: &[u8], mut visit: impl FnMut(Key, f64, usize)) {
        let cut = self.split.map_or(sequence.len(), |split| split.min(sequence.len()));
        for (length, value) in self.lengths() {
            cancel::check();
            for (side, range) in [0..cut, cut..sequence.len()].into_iter().enumerate() {
                let first = range.start;
                self.windows(alphabet, &sequence[range], length, |letters, start| {
                    visit(key(if self.positional { start } else { side }, length, letters), value, first + start);
                });
            }
        }
    }

    /// Visits each feature of Σ weight·φ(sequence). They are added up a part at a time, since all of them can be
    /// hundreds of times the size of the sequences.
    pub fn each_sum(&self, sequences: &Sequences, weights: &[f64], visit: &mut dyn FnMut(Key, f64)) {
        let (alphabet, mut sums) = (sequences.alphabet, FxHashMap::<Key, f64>::default());
        let weighted = || sequences.iter().zip(weights);
        if self.positional {
            for position in 0..sequences.length_range().0 {
                cancel::check();
                for (sequence, weight) in weighted() {
                    self.each_at(alphabet, sequence, position, |key, value| {
                        *sums.entry(key).or_default() += weight * value
                    });
                }
                sums.drain().for_each(|(key, sum)| visit(key, sum));
            }
            return;
        }
        let letters = sequences.total_letters();
        for (length, _) in self.lengths() {
            let mut one_length = Self { beta: vec![0.0; length], ..*self };
            one_length.beta[length - 1] = self.beta[length - 1];
            if self.dimension(alphabet, 0) <= LIST_ALL {
                sums.extend(one_length.all_keys(alphabet, 0).into_iter().map(|key| (key, 0.0)));
            }
            let parts = (one_length.dimension(alphabet, 0) as usize).min(letters).div_ceil((letters / 8).max(1 << 19));
            let parts = parts.next_power_of_two() as Key;
            for part in 0..parts {
                for (sequence, weight) in weighted() {
                    one_length.each(alphabet, sequence, |key, value, _| {
                        if key & (parts - 1) == part {
                            *sums.entry(key).or_default() += weight * value;
                        }
                    });
                }
                sums.drain().for_each(|(key, sum)| visit(key, sum));
            }
        }
    }

    /// Visits the occurrences that start at `position`, for positional counting.
    fn each_at(&self, alphabet: Alphabet, sequence: &[u8], position: usize, mut visit: impl FnMut(Key, f64)) {
        let mut letters = 0;
        let known = sequence[position..].iter().take_while(|&&code| code != UNKNOWN);
        for ((length, beta), &code) in (1..).zip(&self.beta).zip(known) {
            letters = letters << bits(alphabet) | u128::from(code);
            if *beta > 0.0 {
                visit(key(position, length, letters), beta.sqrt());
            }
        }
    }

    #[inline]
    fn windows(&self, alphabet: Alphabet, sequence: &[u8], length: usize, mut visit: impl FnMut(u128, usize)) {
        let bits = bits(alphabet);
        let mask = (1 << (bits as usize * length)) - 1;
        let mut forward = 0u128;
        let mut backward = 0u128;
        let mut known = 0;
        for (index, &code) in sequence.iter().enumerate() {
            known = if code == UNKNOWN { 0 } else { known + 1 };
            forward = (forward << bits | u128::from(code % (1 << bits))) & mask;
            if self.revcomp {
                backward = backward >> 2 | u128::from(3 - code % 4) << (2 * (length - 1));
            }
            if known >= length {
                visit(if self.revcomp { forward.min(backward) } else { forward }, index + 1 - length);
            }
        }
    }

    pub fn places(&self, length: usize, sequence_length: usize) -> usize {
        if self.positional {
            (sequence_length + 1).saturating_sub(length)
        } else {
            1 + usize::from(self.split.is_some())
        }
    }

    /// How many features of one length there could be.
    pub fn features_of_length(&self, alphabet: Alphabet, length: usize, sequence_length: usize) -> f64 {
        let all = (alphabet.letters().len() as f64).powi(length as i32);
        let palindromes = if length.is_multiple_of(2) { all.sqrt() } else { 0.0 };
        self.places(length, sequence_length) as f64 * if self.revcomp { (all + palindromes) / 2.0 } else { all }
    }

    /// How many there could be in all.
    pub fn dimension(&self, alphabet: Alphabet, sequence_length: usize) -> f64 {
        self.lengths().map(|(length, _)| self.features_of_length(alphabet, length, sequence_length)).sum()
    }

    /// Every feature that there could be, for a small [`Self::dimension`].
    pub fn all_keys(&self, alphabet: Alphabet, sequence_length: usize) -> Vec<Key> {
        let size = alphabet.letters().len();
        let mut keys = Vec::new();
        for (length, _) in self.lengths().filter(|&(length, _)| self.places(length, sequence_length) > 0) {
            for number in 0..size.pow(length as u32) {
                let word: Vec<u8> = (0..length as u32).map(|digit| (number / size.pow(digit) % size) as u8).collect();
                self.windows(alphabet, &word, length, |letters, _| {
                    keys.extend((0..self.places(length, sequence_length)).map(|place| key(place, length, letters)));
                });
            }
        }
        keys
    }

    /// `AC`, `left:AC` or `GT@31`.
    pub fn name(&self, alphabet: Alphabet, key: Key) -> String {
        let word: String = codes_of(key, alphabet).map(|code| alphabet.letter(code)).collect();
        match self.split {
            _ if self.positional => format!("{word}@{}", place_of(key) + 1),
            Some(_) => format!("{}:{word}", if place_of(key) == 0 { "left" } else { "right" }),
            None => word,
        }
    }
}
