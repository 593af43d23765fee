//! Putting a sequence model to work: changed letters, variants, windows along a genome, and motifs.
//!
//! Each changed sequence or window is scored whole, by a [`Scorer`], so every kernel is served alike.

mod logo;
mod motifs;
mod mutations;
mod scan;
#[cfg(test)]
mod tests;
mod variants;

use std::borrow::Cow;
use std::sync::Arc;

pub use logo::{letter_colour, logos};
pub use motifs::{Motif, to_meme};
pub use mutations::Effects;
pub use scan::Scan;
pub use variants::Windows;

use crate::data::{Alphabet, Class, Features, Sequences};
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::kernel::mismatch::LONGEST_SEQUENCE;
use crate::model::Model;
use crate::numeric::Threads;
use crate::text;

/// The letters that are scored at a time. Some kernels pass over the support vectors once for each batch.
const BATCH_LETTERS: usize = 4 << 20;

/// One score for each sequence: a two-class model's own, or that of one among many classes against the rest.
pub struct Scorer<'a> {
    model: Cow<'a, Model>,
    pub alphabet: Alphabet,
    threads: Threads,
}

impl<'a> Scorer<'a> {
    /// `class` is needed only among many.
    pub fn new(model: &'a Model, class: Option<Class>, threads: Threads) -> Result<Self> {
        let alphabet = model.alphabet()?;
        let model = match class {
            _ if !model.classes.are_many() => Cow::Borrowed(model),
            Some(class) => Cow::Owned(model.of_class(class)),
            None => {
                return Err(Error::usage(format!(
                    "this model has {} classes, and so no one score. Take two of them with `pair`.",
                    model.classes.len()
                )));
            }
        };
        Ok(Self { model, alphabet, threads })
    }

    /// Each sequence is codes, of a length that [`Self::check_length`] allows.
    pub fn scores<S: AsRef<[u8]>>(&self, sequences: impl IntoIterator<Item = S>) -> Result<Vec<f64>> {
        let x = Features::Sequences(Arc::new(Sequences::from_codes(self.alphabet, sequences)));
        Ok(self.model.score(&x, &self.threads)?.of_positive().into())
    }

    /// That of the longest training sequence.
    pub fn usual_length(&self) -> Option<usize> {
        self.model.training_lengths().map(|lengths| lengths.1)
    }

    /// Refuses a length that the kernel cannot score, and has a note on one that is unlike training's. `what` has it.
    pub fn check_length(&self, what: &str, length: usize) -> Result<Option<Diagnostic>> {
        let kernel = self.model.kernel();
        let has = format!("{what} has {}", text::counted(length, "letter"));
        let motif = kernel.counting().and_then(|counting| counting.lengths().next()).map_or(1, |shortest| shortest.0);
        let needs = match self.model.about.length {
            Some(only) if only != length => format!("exactly {only}, as in training"),
            _ if length < motif => format!("at least {motif}"),
            _ if length > LONGEST_SEQUENCE && kernel.inexact().is_some() => {
                format!("at most {}", text::grouped(LONGEST_SEQUENCE))
            }
            _ => {
                let is_far = |&(shortest, longest): &(usize, usize)| length > 2 * longest || 2 * length < shortest;
                let far_from = self.model.training_lengths().filter(is_far);
                return Ok(far_from.map(|(_, longest)| {
                    format!("{has}, and training's had up to {longest}, so the scores are not comparable with theirs")
                        .into()
                }));
            }
        };
        Err(Error::data(format!("{has}, but this model's {} kernel needs {needs}.", kernel.name())))
    }
}
