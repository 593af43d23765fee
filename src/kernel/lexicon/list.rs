//! Long words. Each position is listed once, under the shortest of them, and compared when it is met.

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
    entries: Vec<Entry>,
}

/// Which of `buckets` a word is listed in.
#[inline(always)]
fn bucket(word: u128, buckets: usize) -> usize {
    let hash = (word as u64 ^ (word >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((u128::from(hash) * buckets as u128) >> 64) as usize
}

impl<'a> List<'a> {
    pub fn new<const BITS: usize>(words: Words<'a>, entrants: &[Entrant], shortest: usize) -> Self {
        let of_shortest = mask(BITS * shortest);
        let windows: usize = entrants.iter().map(|entrant| words.strands() * entrant.letters.len()).sum();
        let buckets = 1 + windows.min(2 << (BITS * shortest).min(28));
        let bucket_of = |window: Window| {
            (usize::from(window.length) >= shortest).then(|| bucket(window.code & of_shortest, buckets))
        };
        let (mut starts, mut filter) = (vec![0u32; buckets + 1], vec![0u32; buckets.div_ceil(2)]);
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
                let (Window { code, length }, Entrant { lane, weight, .. }) = (window, *entrant);
                let palindromes = if words.revcomp { window.palindromes(shortest) } else { 0 };
                entries[starts[bucket] as usize] = Entry { code, weight, palindromes, lane: lane as u16, length };
            }
        });
        let worth =
            (0..=words.beta.len()).map(|length| words.beta[length.min(shortest - 1)..length].iter().sum()).collect();
        let mut list = Self { beta: words.beta, shortest, worth, filter, starts, entries };
        list.merge_equal_entries();
        list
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

    pub fn add_products<const BITS: usize>(&self, letters: &[u8], out: &mut [f64]) {
        let (of_shortest, filter) = (mask(BITS * self.shortest), &self.filter[..]);
        // Windows that may match are gathered first, since a branch on each would often be mispredicted.
        let (mut met, mut count) = ([Window::default(); GATHERED], 0);
        each_window::<BITS>(letters.iter().copied(), self.beta.len(), |window| {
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
        let (of_shortest, mut listed) = (mask(BITS * self.shortest), [&self.entries[..0]; GATHERED]);
        for (window, entries) in met.iter().zip(&mut listed) {
            let bucket = bucket(window.code & of_shortest, self.starts.len() - 1);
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
                    worth -= twice.map(|half| self.beta[2 * half - 1]).sum::<f64>() / 2.0;
                }
                out[usize::from(entry.lane)] += entry.weight * worth;
            }
        }
    }
}
