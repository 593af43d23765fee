//! Short words, each with its sums worked out beforehand.

use super::window::{Window, each_window, reverse_complement};
use super::{Entrant, Words};
use crate::numeric::lanes::with_simd;

pub struct Table {
    longest: usize,
    /// By length, word and lane: the worth of the word and of all its endings.
    worths: Vec<f64>,
}

/// Where the words of a length start in the table.
#[inline(always)]
fn level<const BITS: usize>(length: usize) -> usize {
    ((1 << (BITS * length)) - 1) / ((1 << BITS) - 1)
}

/// The place in the table of a window's ending, as long as the table allows.
#[inline(always)]
fn place<const BITS: usize>(window: Window, longest: usize, last_level: usize) -> usize {
    if usize::from(window.length) >= longest {
        last_level + (window.code as usize & ((1 << (BITS * longest)) - 1))
    } else {
        level::<BITS>(window.length.into()) + window.code as usize
    }
}

impl Table {
    pub fn new<const BITS: usize>(words: Words, entrants: &[Entrant], lanes: usize, longest: usize) -> Self {
        let last_level = level::<BITS>(longest);
        let mut table = vec![0.0; level::<BITS>(longest + 1) * lanes];
        words.each_window::<BITS>(entrants, |entrant, window| {
            table[place::<BITS>(window, longest, last_level) * lanes + entrant.lane] += entrant.weight;
        });
        // Each word's count goes to its ending. Then each takes its own worth, and its ending's.
        for length in (2..=longest).rev() {
            let (endings, counts) =
                table[..level::<BITS>(length + 1) * lanes].split_at_mut(level::<BITS>(length) * lanes);
            let endings = &mut endings[level::<BITS>(length - 1) * lanes..];
            for counts in counts.chunks_exact(endings.len()) {
                endings.iter_mut().zip(counts).for_each(|(ending, count)| *ending += count);
            }
        }
        for (length, beta) in (1..=longest).zip(words.beta) {
            let (endings, counts) =
                table[..level::<BITS>(length + 1) * lanes].split_at_mut(level::<BITS>(length) * lanes);
            let endings = &endings[level::<BITS>(length - 1) * lanes..];
            // A palindrome was met on both strands.
            for half in (0..1 << length).filter(|_| words.revcomp && length % 2 == 0) {
                let palindrome = half << length | reverse_complement(half as u128, length / 2) as usize;
                counts[palindrome * lanes..][..lanes].iter_mut().for_each(|count| *count /= 2.0);
            }
            for counts in counts.chunks_exact_mut(endings.len()) {
                counts.iter_mut().zip(endings).for_each(|(count, ending)| *count = beta * *count + ending);
            }
        }
        Self { longest, worths: table }
    }

    pub fn add_products<const BITS: usize>(&self, letters: &[u8], out: &mut [f64]) {
        let longest = self.longest;
        let lanes = out.len();
        let codes = letters.iter().copied();
        let last_level = level::<BITS>(longest);
        if let [out] = out {
            let mut sum = *out;
            each_window::<BITS>(codes, longest, 0, |window| {
                sum += self.worths[place::<BITS>(window, longest, last_level)]
            });
            *out = sum;
        } else {
            with_simd!(|_simd| each_window::<BITS>(
                codes,
                longest,
                0,
                #[inline(always)]
                |window| {
                    let worths = &self.worths[place::<BITS>(window, longest, last_level) * lanes..][..lanes];
                    for (out, worth) in out.iter_mut().zip(worths) {
                        *out += worth;
                    }
                }
            ));
        }
    }
}
