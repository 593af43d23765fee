//! Whether a file's sequences are DNA or protein.

use super::ReadOptions;
use crate::data::{Alphabet, Preparation, Provenance};
use crate::diagnostic::{say, setting};
use crate::error::{Error, Result};

/// So many letters are enough to judge by.
const SAMPLE: usize = 1 << 16;

/// Whether over 60% of the letters are ACGTUN. In proteins about a quarter are. A masking X has no say.
pub fn is_mostly_bases(letters: impl Iterator<Item = u8>) -> bool {
    let mut bases = 0;
    let mut all = 0;
    for letter in letters.filter(u8::is_ascii_alphabetic).map(|letter| letter.to_ascii_uppercase()).take(SAMPLE) {
        bases += usize::from(b"ACGTUN".contains(&letter));
        all += usize::from(letter != b'X');
    }
    all == 0 || 10 * bases > 6 * all
}

/// The alphabet to read `letters` in: the model's, the user's, or else the one that they suggest.
pub fn choose(file: &str, letters: &[u8], options: &ReadOptions, provenance: &mut Provenance) -> Result<Alphabet> {
    let looks_like_dna = is_mostly_bases(letters.iter().copied());
    if let Some(schema) = &options.like
        && let Preparation::Sequences(trained) = schema.preparation
    {
        let is_meant = options.alphabet == Some(trained) || schema.spelling.is_dna_by_force;
        match trained {
            Alphabet::Dna if !looks_like_dna && !is_meant && options.has_current_rules() => {
                return Err(Error::data(say![
                    "{file} looks like protein, but the model was trained on DNA. Give it DNA, or ",
                    setting!("alphabet"),
                    " dna if this is."
                ]));
            }
            Alphabet::Protein if !is_meant && !letters.is_empty() && Alphabet::detect(letters) == Alphabet::Dna => {
                provenance.notes.push(say!["looks like DNA, but is read as protein, as in training"].in_file(file));
            }
            Alphabet::Dna | Alphabet::Protein => {}
        }
        return Ok(trained);
    }
    let alphabet = options.alphabet.unwrap_or_else(|| Alphabet::detect(letters));
    provenance.spelling.is_dna_by_force = alphabet == Alphabet::Dna && !looks_like_dna;
    if options.alphabet.is_none() && alphabet == Alphabet::Protein && looks_like_dna {
        provenance.notes.push(
            say![
                "read as protein, since under 90% of the letters are ACGTUN; ",
                setting!("alphabet"),
                " dna overrides"
            ]
            .in_file(file),
        );
    }
    Ok(alphabet)
}
