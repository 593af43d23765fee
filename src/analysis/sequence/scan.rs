//! Windows along sequences that arrive a piece at a time.

use super::{BATCH_LETTERS, Scorer};
use crate::data::UNKNOWN;
use crate::error::Error;

pub struct Scan<'a> {
    scorer: &'a Scorer<'a>,
    window: usize,
    step: usize,
    /// The sequences that the waiting windows are of. The last is being read.
    ids: Vec<String>,
    /// Its letters from `next_start` on, and how many it has had.
    held: Vec<u8>,
    next_start: usize,
    length: usize,
    /// Windows to be scored: each one's sequence and start, and all their letters.
    waiting: Vec<(usize, usize)>,
    letters: Vec<u8>,
    /// How many sequences were too short for a window, and how many windows had no known letter.
    pub too_short: usize,
    pub unknown: usize,
}

/// Takes a window's sequence, its start from 0, and its score.
type Take<'t, E> = &'t mut dyn FnMut(&str, usize, f64) -> Result<(), E>;

impl<'a> Scan<'a> {
    pub fn new(scorer: &'a Scorer<'a>, window: usize, step: usize) -> Self {
        Self {
            scorer,
            window,
            step,
            ids: Vec::new(),
            held: Vec::new(),
            next_start: 0,
            length: 0,
            waiting: Vec::new(),
            letters: Vec::new(),
            too_short: 0,
            unknown: 0,
        }
    }

    /// Goes on to the next sequence.
    pub fn begin(&mut self, id: &str) {
        self.end();
        self.ids.push(id.into());
    }

    fn end(&mut self) {
        if !self.ids.is_empty() && self.length < self.window {
            self.too_short += 1;
            self.ids.pop();
        }
        self.held.clear();
        self.next_start = 0;
        self.length = 0;
    }

    /// Adds letters to the sequence, and scores its windows as they fill batches.
    pub fn extend<E: From<Error>>(&mut self, letters: &[u8], take: Take<E>) -> Result<(), E> {
        let skipped = self.next_start.saturating_sub(self.length).min(letters.len());
        self.held.extend(self.scorer.alphabet.encode(&letters[skipped..]));
        self.length += letters.len();

        let mut used = 0;
        while let Some(window) = self.held.get(used..).and_then(|rest| rest.get(..self.window)) {
            self.unknown += usize::from(window.iter().all(|&code| code == UNKNOWN));
            self.letters.extend_from_slice(window);
            self.waiting.push((self.ids.len() - 1, self.next_start));
            self.next_start += self.step;
            used += self.step;
            if self.letters.len() >= BATCH_LETTERS {
                self.score_waiting(take)?;
            }
        }
        self.held.drain(..used.min(self.held.len()));
        Ok(())
    }

    pub fn finish<E: From<Error>>(&mut self, take: Take<E>) -> Result<(), E> {
        self.end();
        self.score_waiting(take)
    }

    fn score_waiting<E: From<Error>>(&mut self, take: Take<E>) -> Result<(), E> {
        let scores = self.scorer.scores(self.letters.chunks(self.window))?;
        for ((sequence, start), score) in self.waiting.drain(..).zip(scores) {
            take(&self.ids[sequence], start, score)?;
        }
        self.letters.clear();
        self.ids.drain(..self.ids.len().saturating_sub(1));
        Ok(())
    }
}
