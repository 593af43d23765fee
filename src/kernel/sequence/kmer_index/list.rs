//! Long words. Each position is listed once, under the shortest of them, and compared when it is met.
//!
//! In repeats and in related sequences, too many positions share a word to compare each. Such a word is common: its
//! sums are worked out beforehand, and its positions are told apart by the next longer word.

use std::cmp::Ordering;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::window::{Window, each_window, mask};
use super::{Entrant, Words};
use crate::numeric::vector;

/// Windows that are looked up together.
const GATHERED: usize = 64;

#[derive(Clone, Copy, Default)]
struct Entry {
    code: u128,
    weight: f64,
    /// The endings that were met on both strands, as [`Window::palindromes`] gives them.
    palindromes: u32,
    lane: u16,
    length: u8,
}

pub struct List<'a> {
    beta: &'a [f64],
    shortest: usize,
    /// By length: the worth of a word's endings, down to the shortest.
    worth: Vec<f64>,
    /// A bit for each of many more buckets, set where there are entries. It stays in cache, and ends most look-ups.
    filter: Vec<u32>,
    /// Where each bucket's entries start.
    starts: Vec<u32>,
    /// Within a bucket, those that end alike stand together.
    entries: Vec<Entry>,
    /// A word with more entries than this is common.
    few: usize,
    /// By [`Window::word`]: where its sums start, and its entries.
    common: FxHashMap<u128, (usize, Range<u32>)>,
    /// For each common word and lane, the worth of that word alone.
    sums: Vec<f64>,
}

/// By the last letter, then the one before it, and so on.
fn by_ending(a: u128, b: u128) -> Ordering {
    let first_difference = (a ^ b) & (a ^ b).wrapping_neg();
    (a & first_difference).cmp(&(b & first_difference))
}

/// Which of `buckets` a word is listed in.
#[inline(always)]
fn bucket(word: u128, buckets: usize) -> usize {
    let hash = (word as u64 ^ (word >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((u128::from(hash) * buckets as u128) >> 64) as usize
}

impl<'a> List<'a> {
    pub fn new<const BITS: usize>(words: Words<'a>, entrants: &[Entrant], lanes: usize, shortest: usize) -> Self {
        let of_shortest = mask(BITS * shortest);
        let windows: usize = entrants.iter().map(|entrant| words.strands() * entrant.positions.len()).sum();
        let buckets = 1 + windows.min(2 << (BITS * shortest).min(28));
        let bucket_of = |window: Window| {
            (usize::from(window.length) >= shortest).then(|| bucket(window.code & of_shortest, buckets))
        };
        let mut starts = vec![0u32; buckets + 1];
        let mut filter = vec![0u32; buckets.div_ceil(2)];
        words.each_window::<BITS>(entrants, |_, window| {
            if let Some(own) = bucket_of(window) {
                let bit = bucket(window.code & of_shortest, 32 * filter.len());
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
                let Window { code, length } = window;
                let &Entrant { lane, weight, .. } = entrant;
                let palindromes = if words.revcomp { window.palindromes(shortest) } else { 0 };
                entries[starts[bucket] as usize] = Entry { code, weight, palindromes, lane: lane as u16, length };
            }
        });
        let worth =
            (0..=words.beta.len()).map(|length| words.beta[length.min(shortest - 1)..length].iter().sum()).collect();
        // This keeps the sums to 64 bytes for each entry, whatever ℓ is.
        let few = (lanes * words.beta[shortest - 1..].iter().filter(|&&beta| beta > 0.0).count() / 8).max(16);
        let (common, sums) = Default::default();
        let mut list = Self { beta: words.beta, shortest, worth, filter, starts, entries, few, common, sums };
        list.merge_equal_entries();
        for bucket in 0..buckets {
            list.sum_common::<BITS>(list.starts[bucket] as usize..list.starts[bucket + 1] as usize, shortest, lanes);
        }
        list
    }

    /// The next length that counts.
    fn after(&self, length: usize) -> Option<usize> {
        (length + 1..=self.beta.len()).find(|length| self.beta[length - 1] > 0.0)
    }

    /// Works out the common words of `length` letters or more among some entries.
    fn sum_common<const BITS: usize>(&mut self, mut among: Range<usize>, length: usize, lanes: usize) {
        while among.len() > self.few {
            let word = |entry: &Entry| Window::word::<BITS>(entry.code, length);
            let first = word(&self.entries[among.start]);
            let same =
                among.start..among.start + self.entries[among.clone()].partition_point(|entry| word(entry) == first);
            among.start = same.end;
            if same.len() > self.few {
                let start = self.sums.len();
                self.sums.resize(start + lanes, 0.0);
                for entry in self.entries[same.clone()].iter().filter(|entry| usize::from(entry.length) >= length) {
                    let is_palindrome = length.is_multiple_of(2) && entry.palindromes >> (length / 2) & 1 == 1;
                    self.sums[start + usize::from(entry.lane)] +=
                        entry.weight * self.beta[length - 1] * if is_palindrome { 0.5 } else { 1.0 };
                }
                self.common.insert(first, (start, same.start as u32..same.end as u32));
                if let Some(longer) = self.after(length) {
                    self.sum_common::<BITS>(same, longer, lanes);
                }
            }
        }
    }

    /// Also puts each bucket in order.
    fn merge_equal_entries(&mut self) {
        let order = |a: &Entry, b: &Entry| by_ending(a.code, b.code).then((a.lane, a.length).cmp(&(b.lane, b.length)));
        let mut start = 0;
        let mut kept = 0;
        for end in &mut self.starts[1..] {
            let first = kept;
            let bucket = start..*end as usize;
            if bucket.len() > 1 {
                self.entries[bucket.clone()].sort_unstable_by(order);
            }
            for place in bucket {
                if kept > first && order(&self.entries[kept - 1], &self.entries[place]).is_eq() {
                    self.entries[kept - 1].weight += self.entries[place].weight;
                } else {
                    self.entries[kept] = self.entries[place];
                    kept += 1;
                }
            }
            start = std::mem::replace(end, kept as u32) as usize;
        }
    }

    pub fn add_products<const BITS: usize>(&self, letters: &[u8], out: &mut [f64]) {
        let of_shortest = mask(BITS * self.shortest);
        let filter = &self.filter[..];
        // Windows that may match are gathered first, since a branch on each would often be mispredicted.
        let mut met = [Window::default(); GATHERED];
        let mut count = 0;
        each_window::<BITS>(letters.iter().copied(), self.beta.len(), 0, |window| {
            let bit = bucket(window.code & of_shortest, 32 * filter.len());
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
        let of_shortest = mask(BITS * self.shortest);
        let mut listed = [&self.entries[..0]; GATHERED];
        for (window, entries) in met.iter().zip(&mut listed) {
            let bucket = bucket(window.code & of_shortest, self.starts.len() - 1);
            *entries = &self.entries[self.starts[bucket] as usize..self.starts[bucket + 1] as usize];
            vector::prefetch(&entries[..entries.len().min(4)]);
        }
        for (&window, entries) in met.iter().zip(listed) {
            if entries.len() > self.few {
                self.add_among_many::<BITS>(window, entries, out);
            } else {
                self.compare::<BITS>(window, entries, self.shortest, out);
            }
        }
    }

    /// Adds the window's common endings, and compares the few entries that match it any further.
    fn add_among_many<'b, const BITS: usize>(&'b self, window: Window, mut entries: &'b [Entry], out: &mut [f64]) {
        let mut next = Some(self.shortest);
        while let Some(length) = next.filter(|&length| length <= usize::from(window.length)) {
            let word = Window::word::<BITS>(window.code, length);
            let Some((start, same)) = self.common.get(&word) else {
                let order = |entry: &Entry| by_ending(Window::word::<BITS>(entry.code, length), word);
                let from = &entries[entries.partition_point(|entry| order(entry).is_lt())..];
                let same = from.iter().take_while(|entry| order(entry).is_eq()).count();
                return self.compare::<BITS>(window, &from[..same], length, out);
            };
            vector::add_scaled(out, 1.0, &self.sums[*start..][..out.len()]);
            (entries, next) = (&self.entries[same.start as usize..same.end as usize], self.after(length));
        }
    }

    /// Adds the worth of the endings of `from` letters or more that the window shares with each entry.
    #[inline(always)]
    fn compare<const BITS: usize>(&self, window: Window, entries: &[Entry], from: usize, out: &mut [f64]) {
        let below = self.worth[from - 1];
        for entry in entries {
            let same = ((window.code ^ entry.code).trailing_zeros() as usize / BITS)
                .min(window.length.min(entry.length).into());
            let mut worth = self.worth[same.max(from - 1)] - below;
            if entry.palindromes != 0 {
                let twice = (from.div_ceil(2)..=same / 2).filter(|half| entry.palindromes >> half & 1 == 1);
                worth -= twice.map(|half| self.beta[2 * half - 1]).sum::<f64>() / 2.0;
            }
            out[usize::from(entry.lane)] += entry.weight * worth;
        }
    }
}
