//! The windows of a genome around each allele of a variant.

use super::{BATCH_LETTERS, Scorer};
use crate::data::{Alphabet, UNKNOWN};
use crate::error::Result;
use crate::formats::{Genome, Variant};
use crate::text;

/// Variants that are waiting to be scored.
pub struct Windows {
    genome: Genome,
    window: usize,
    /// Each with, for each alternative, the places of its window and the reference's, if it can be scored.
    waiting: Vec<(Variant, Vec<Option<[usize; 2]>>)>,
    codes: Vec<u8>,
    /// How many alternatives have no score, and how many variants' windows reach past a chromosome's end.
    pub unscored: usize,
    pub overhanging: usize,
}

impl Windows {
    pub const HEADING: [&str; 6] = ["chrom", "pos", "id", "ref", "alt", "delta"];

    pub fn new(genome: Genome, window: usize) -> Self {
        Self { genome, window, waiting: Vec::new(), codes: Vec::new(), unscored: 0, overhanging: 0 }
    }

    /// Says what is wrong with the variant, if it does not fit the genome.
    pub fn add(&mut self, variant: Variant) -> std::result::Result<(), String> {
        let Variant { chromosome, position, reference, .. } = &variant;
        let start = position - 1;
        let end = start + reference.len();
        let found = self.genome.letters(chromosome, start..end)?;
        // Callers of structural variants write N for any letter.
        if !reference.eq_ignore_ascii_case("N")
            && Alphabet::Dna.encode(&found) != Alphabet::Dna.encode(reference.as_bytes())
        {
            let [found, reference] = [&*String::from_utf8_lossy(&found), reference].map(text::quoted);
            return Err(format!(
                "REF is {reference}, but {} has {found} at {chromosome}:{position}. Check that it is the same assembly.",
                self.genome.name
            ));
        }

        // Past a chromosome's end the letters are unknown, and match nothing.
        let flank = self.window / 2;
        let length = self.genome.length(chromosome)?;
        let before = self.genome.letters(chromosome, start.saturating_sub(flank)..start)?;
        let after = self.genome.letters(chromosome, end..length.min(end + flank))?;
        let mut overhangs = false;
        let mut place_of = |allele: &str| {
            let room = self.window.checked_sub(allele.len()).filter(|_| is_spelled(allele))?;
            let [left, right] = [room / 2, room.div_ceil(2)];
            let [before, after] = [&before[before.len().saturating_sub(left)..], &after[..right.min(after.len())]];
            overhangs |= before.len() + after.len() < room;
            let letters = [
                &b"N".repeat(left - before.len()),
                before,
                allele.as_bytes(),
                after,
                &b"N".repeat(right - after.len()),
            ];
            self.codes.extend(Alphabet::Dna.encode(&letters.concat()));
            Some(self.codes.len() / self.window - 1)
        };
        let of_reference = place_of(reference);
        let places: Vec<_> =
            variant.alternatives.iter().map(|allele| Some([of_reference?, place_of(allele)?])).collect();
        self.unscored += places.iter().filter(|places| places.is_none()).count();
        self.overhanging += usize::from(overhangs);
        self.waiting.push((variant, places));
        Ok(())
    }

    pub fn is_full(&self) -> bool {
        // A variant's own fields take about as much room as so many letters.
        const OVERHEAD: usize = 100;
        self.codes.len() + OVERHEAD * self.waiting.len() >= BATCH_LETTERS
    }

    /// Scores those that are waiting, and gives a line under [`Self::HEADING`] for each alternative.
    pub fn take_lines(&mut self, scorer: &Scorer) -> Result<Vec<[String; 6]>> {
        let scores = scorer.scores(std::mem::take(&mut self.codes).chunks(self.window))?;
        let mut lines = Vec::new();
        for (Variant { chromosome, position, id, reference, alternatives }, places) in self.waiting.drain(..) {
            for (allele, places) in alternatives.into_iter().zip(places) {
                let delta = places.map(|[reference, alternative]| text::exact(scores[alternative] - scores[reference]));
                lines.push([
                    chromosome.clone(),
                    position.to_string(),
                    id.clone(),
                    reference.clone(),
                    allele,
                    delta.unwrap_or_default(),
                ]);
            }
        }
        Ok(lines)
    }
}

/// Not `N`, `<DEL>`, `*`, a full stop or a breakend.
fn is_spelled(allele: &str) -> bool {
    !allele.is_empty() && !Alphabet::Dna.encode(allele.as_bytes()).contains(&UNKNOWN)
}
