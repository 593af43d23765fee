//! The words of a few sequences, arranged so that one pass over another sequence gives its products with them.
//!
//! A product is the sum, over pairs of positions, of the worth of the longest word that ends at both. Short words are
//! added up beforehand in a table. For the long ones each position is listed once, under the shortest of them, and
//! compared when it is met. So the memory taken does not grow with ℓ.

use super::kmers::bits;
use crate::data::{Alphabet, UNKNOWN};
use crate::numeric::lanes::with_simd;
use crate::numeric::vector;

/// Windows that are looked up together.
const GATHERED: usize = 64;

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
#[derive(Clone, Copy)]
pub struct Entrant<'a> {
    pub letters: &'a [u8],
    pub lane: usize,
    pub weight: f64,
}

/// The letters up to one position, the latest lowest.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Window {
    code: u128,
    /// How many are known, up to ℓ.
    length: u8,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    code: u128,
    weight: f64,
    /// Bit k is set if the last 2k letters are their own reverse complement, and so were met on both strands.
    palindromes: u32,
    lane: u16,
    length: u8,
}

pub struct Lexicon<'a> {
    words: Words<'a>,
    lanes: usize,
    /// The longest word in the table; 0 if there is no table.
    short: usize,
    /// By length, word and lane: the worth of the word and of all its endings.
    table: Vec<f64>,
    /// The shortest word that counts and is not in the table; more than ℓ if there is none.
    long: usize,
    /// By length: the worth of a word's endings that are not in the table.
    worth: Vec<f64>,
    /// A bit for each of many more buckets, set where there are entries. It stays in a core's cache, and ends most look-ups.
    filter: Vec<u32>,
    /// Where each bucket's entries start.
    starts: Vec<u32>,
    entries: Vec<Entry>,
}

fn mask(bits: usize) -> u128 {
    (1 << bits) - 1
}

/// Of a DNA word.
fn reverse_complement(code: u128, length: usize) -> u128 {
    const LOW_BITS: u128 = u128::MAX / 3;
    let reversed = (!code).reverse_bits();
    ((reversed & LOW_BITS) << 1 | reversed >> 1 & LOW_BITS).unbounded_shr(128 - 2 * length as u32)
}

#[inline(always)]
fn each_window<const BITS: usize>(codes: impl Iterator<Item = u8>, longest: usize, mut visit: impl FnMut(Window)) {
    let (mut window, mask) = (Window::default(), mask(BITS * longest));
    for code in codes {
        if code == UNKNOWN {
            window = Window::default();
        } else {
            window = Window {
                code: (window.code << BITS | u128::from(code)) & mask,
                length: (window.length + 1).min(longest as u8),
            };
            visit(window);
        }
    }
}

/// Where the words of a length start in the table.
#[inline(always)]
fn level<const BITS: usize>(length: usize) -> usize {
    ((1 << (BITS * length)) - 1) / ((1 << BITS) - 1)
}

/// The place in the table of a window's ending, as long as the table allows.
#[inline(always)]
fn place<const BITS: usize>(window: Window, short: usize, last_level: usize) -> usize {
    if usize::from(window.length) >= short {
        last_level + (window.code as usize & ((1 << (BITS * short)) - 1))
    } else {
        level::<BITS>(window.length.into()) + window.code as usize
    }
}

/// Which of `buckets` a word is listed in.
#[inline(always)]
fn bucket(word: u128, buckets: usize) -> usize {
    let hash = (word as u64 ^ (word >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((u128::from(hash) * buckets as u128) >> 64) as usize
}

impl<'a> Lexicon<'a> {
    pub fn new(words: Words<'a>, entrants: &[Entrant], lanes: usize) -> Self {
        let counts = |length: &usize| words.beta[length - 1] > 0.0;
        let fitting = (words.table_size.max(1).ilog2() / bits(words.alphabet)) as usize;
        let short = (1..=fitting.min(words.beta.len())).rfind(counts).unwrap_or(0);
        let long = (short + 1..=words.beta.len()).find(counts).unwrap_or(words.beta.len() + 1);
        let worth = (0..=words.beta.len()).map(|length| words.beta[short.min(length)..length].iter().sum()).collect();
        let mut lexicon = Self {
            words,
            lanes,
            short,
            table: Vec::new(),
            long,
            worth,
            filter: Vec::new(),
            starts: Vec::new(),
            entries: Vec::new(),
        };
        match words.alphabet {
            Alphabet::Dna => lexicon.take_in::<2>(entrants),
            Alphabet::Protein => lexicon.take_in::<5>(entrants),
        }
        lexicon
    }

    fn take_in<const BITS: usize>(&mut self, entrants: &[Entrant]) {
        if self.short > 0 {
            self.tabulate::<BITS>(entrants);
        }
        if self.long <= self.words.beta.len() {
            self.list::<BITS>(entrants);
            self.merge_equal_entries();
        }
    }

    fn tabulate<const BITS: usize>(&mut self, entrants: &[Entrant]) {
        let (words, lanes, short, last_level) = (self.words, self.lanes, self.short, level::<BITS>(self.short));
        let mut table = vec![0.0; level::<BITS>(short + 1) * lanes];
        words.each_window::<BITS>(entrants, |entrant, window| {
            table[place::<BITS>(window, short, last_level) * lanes + entrant.lane] += entrant.weight;
        });
        // Each word's count goes to its ending. Then each takes its own worth, and its ending's.
        for length in (2..=short).rev() {
            let (endings, counts) =
                table[..level::<BITS>(length + 1) * lanes].split_at_mut(level::<BITS>(length) * lanes);
            let endings = &mut endings[level::<BITS>(length - 1) * lanes..];
            for counts in counts.chunks_exact(endings.len()) {
                endings.iter_mut().zip(counts).for_each(|(ending, count)| *ending += count);
            }
        }
        for (length, beta) in (1..=short).zip(words.beta) {
            let (endings, counts) =
                table[..level::<BITS>(length + 1) * lanes].split_at_mut(level::<BITS>(length) * lanes);
            let endings = &endings[level::<BITS>(length - 1) * lanes..];
            for half in (0..1 << length).filter(|_| words.revcomp && length % 2 == 0) {
                let palindrome = half << length | reverse_complement(half as u128, length / 2) as usize;
                counts[palindrome * lanes..][..lanes].iter_mut().for_each(|count| *count /= 2.0);
            }
            for counts in counts.chunks_exact_mut(endings.len()) {
                counts.iter_mut().zip(endings).for_each(|(count, ending)| *count = beta * *count + ending);
            }
        }
        self.table = table;
    }

    fn list<const BITS: usize>(&mut self, entrants: &[Entrant]) {
        let (words, long, of_long) = (self.words, self.long, mask(BITS * self.long));
        let windows: usize = entrants.iter().map(|entrant| words.strands() * entrant.letters.len()).sum();
        let buckets = 1 + windows.min(2 << (BITS * long).min(28));
        let bucket_of =
            |window: Window| (usize::from(window.length) >= long).then(|| bucket(window.code & of_long, buckets));
        let (mut starts, mut filter) = (vec![0u32; buckets + 1], vec![0u32; buckets.div_ceil(2)]);
        words.each_window::<BITS>(entrants, |_, window| {
            if let Some(own) = bucket_of(window) {
                let bit = bucket(window.code & of_long, 32 * filter.len());
                filter[bit / 32] |= 1 << (bit % 32);
                starts[own] += 1;
            }
        });
        let total = starts.iter_mut().fold(0, |before, count| {
            *count += before;
            *count
        });
        let mut entries = vec![Entry::default(); total as usize];
        words.each_window::<BITS>(entrants, |entrant, window| {
            if let Some(bucket) = bucket_of(window) {
                starts[bucket] -= 1;
                let (Window { code, length }, Entrant { lane, weight, .. }) = (window, *entrant);
                let palindromes = if words.revcomp { window.palindromes(long) } else { 0 };
                entries[starts[bucket] as usize] = Entry { code, weight, palindromes, lane: lane as u16, length };
            }
        });
        (self.filter, self.starts, self.entries) = (filter, starts, entries);
    }

    /// Repeats would otherwise cost the square of their number. It also fixes the order of each lane's entries.
    fn merge_equal_entries(&mut self) {
        let key = |entry: &Entry| (entry.lane, entry.code, entry.length);
        let (mut start, mut kept) = (0, 0);
        for end in &mut self.starts[1..] {
            let (first, bucket) = (kept, start..*end as usize);
            if bucket.len() > 1 {
                self.entries[bucket.clone()].sort_by_key(key);
            }
            for place in bucket {
                if kept > first && key(&self.entries[kept - 1]) == key(&self.entries[place]) {
                    self.entries[kept - 1].weight += self.entries[place].weight;
                } else {
                    self.entries[kept] = self.entries[place];
                    kept += 1;
                }
            }
            start = std::mem::replace(end, kept as u32) as usize;
        }
    }

    /// Adds to each lane of `out` its product with `letters`.
    pub fn add_products(&self, letters: &[u8], out: &mut [f64]) {
        match self.words.alphabet {
            Alphabet::Dna => self.add_products_of::<2>(letters, out),
            Alphabet::Protein => self.add_products_of::<5>(letters, out),
        }
    }

    fn add_products_of<const BITS: usize>(&self, letters: &[u8], out: &mut [f64]) {
        if self.short > 0 {
            self.add_short::<BITS>(letters, out);
        }
        if !self.entries.is_empty() {
            self.add_long::<BITS>(letters, out);
        }
    }

    fn add_short<const BITS: usize>(&self, letters: &[u8], out: &mut [f64]) {
        let (short, lanes, last_level, codes) =
            (self.short, self.lanes, level::<BITS>(self.short), letters.iter().copied());
        if let [out] = out {
            let mut sum = *out;
            each_window::<BITS>(codes, short, |window| sum += self.table[place::<BITS>(window, short, last_level)]);
            *out = sum;
        } else {
            with_simd!(|_simd| each_window::<BITS>(
                codes,
                short,
                #[inline(always)]
                |window| {
                    let worths = &self.table[place::<BITS>(window, short, last_level) * lanes..][..lanes];
                    for (out, worth) in out.iter_mut().zip(worths) {
                        *out += worth;
                    }
                }
            ));
        }
    }

    fn add_long<const BITS: usize>(&self, letters: &[u8], out: &mut [f64]) {
        let (of_long, filter) = (mask(BITS * self.long), &self.filter[..]);
        // Windows that may match are gathered first, since a branch on each would often be mispredicted.
        let (mut met, mut count) = ([Window::default(); GATHERED], 0);
        each_window::<BITS>(letters.iter().copied(), self.words.beta.len(), |window| {
            let bit = bucket(window.code & of_long, 32 * filter.len());
            met[count % GATHERED] = window;
            count += (filter[bit / 32] >> (bit % 32) & 1) as usize;
            if count == GATHERED {
                self.add_matches::<BITS>(&met, out);
                count = 0;
            }
        });
        self.add_matches::<BITS>(&met[..count], out);
    }

    fn add_matches<const BITS: usize>(&self, met: &[Window], out: &mut [f64]) {
        let (of_long, mut listed) = (mask(BITS * self.long), [&self.entries[..0]; GATHERED]);
        for (window, entries) in met.iter().zip(&mut listed) {
            let bucket = bucket(window.code & of_long, self.starts.len() - 1);
            *entries = &self.entries[self.starts[bucket] as usize..self.starts[bucket + 1] as usize];
            vector::prefetch(&entries[..entries.len().min(4)]);
        }
        for (window, entries) in met.iter().zip(listed) {
            for entry in entries {
                let same = ((window.code ^ entry.code).trailing_zeros() as usize / BITS)
                    .min(window.length.min(entry.length).into());
                let mut worth = self.worth[same];
                if entry.palindromes != 0 {
                    let twice = (1..=same / 2).filter(|half| entry.palindromes >> half & 1 == 1);
                    worth -= twice.map(|half| self.words.beta[2 * half - 1]).sum::<f64>() / 2.0;
                }
                out[usize::from(entry.lane)] += entry.weight * worth;
            }
        }
    }
}

impl Window {
    /// As [`Entry::palindromes`], for the words of at least `shortest` letters.
    fn palindromes(self, shortest: usize) -> u32 {
        let length = usize::from(self.length);
        let opposite = reverse_complement(self.code, length);
        let is_palindrome = |half: &usize| self.code & mask(4 * half) == opposite >> (2 * (length - 2 * half));
        (shortest.div_ceil(2)..=length / 2).filter(is_palindrome).map(|half| 1 << half).sum()
    }
}

impl Words<'_> {
    pub fn strands(&self) -> usize {
        1 + usize::from(self.revcomp)
    }

    #[inline(always)]
    fn each_window<const BITS: usize>(&self, entrants: &[Entrant], mut visit: impl FnMut(&Entrant, Window)) {
        for entrant in entrants {
            let codes = entrant.letters.iter().copied();
            each_window::<BITS>(codes.clone(), self.beta.len(), |window| visit(entrant, window));
            if self.revcomp {
                let opposite = codes.rev().map(|code| if code == UNKNOWN { code } else { 3 - code });
                each_window::<BITS>(opposite, self.beta.len(), |window| visit(entrant, window));
            }
        }
    }
}
