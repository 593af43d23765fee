//! Motifs and the letters' effects, as figures.

use super::motifs::information;
use super::{Effects, Motif};
use crate::data::Alphabet;
use crate::plot::{Axis, Colour, Figure, Mark, Sheet};
use crate::{numeric, text};

/// Half the width of a letter, in positions.
const HALF: f64 = 0.46;

/// The usual colours for bases. Amino acids go by their chemistry.
pub fn letter_colour(alphabet: Alphabet, letter: char) -> Colour {
    const RED: Colour = Colour::Class(4);
    match (alphabet, letter) {
        (Alphabet::Dna, 'A') | (Alphabet::Protein, 'C' | 'G' | 'S' | 'T' | 'Y') => Colour::Third,
        (Alphabet::Dna, 'C') | (Alphabet::Protein, 'H' | 'K' | 'R') => Colour::Negative,
        (Alphabet::Dna, 'G') => Colour::Positive,
        (Alphabet::Dna, 'T') | (Alphabet::Protein, 'D' | 'E') => RED,
        (Alphabet::Protein, 'N' | 'Q') => Colour::Second,
        (Alphabet::Dna | Alphabet::Protein, _) => Colour::Grey,
    }
}

fn letter(alphabet: Alphabet, code: u8, position: usize, [bottom, top]: [f64; 2]) -> Mark {
    let x = (position + 1) as f64;
    let letter = alphabet.letter(code);
    Mark::Letter([[x - HALF, bottom], [x + HALF, top]], letter, letter_colour(alphabet, letter))
}

impl Motif {
    /// A position's letters from the bottom up, the likeliest last, each with its height in bits.
    pub(crate) fn stack(&self, position: usize) -> Vec<(u8, f64)> {
        let column = self.probabilities.row(position);
        let bits = information(column.iter());
        let mut stack: Vec<(u8, f64)> = (0..).zip(column.iter().map(|p| p * bits)).collect();
        stack.sort_by(|a, b| a.1.total_cmp(&b.1));
        stack
    }

    /// The height of a position that is sure of its letter.
    pub(crate) fn most_bits(&self) -> f64 {
        (self.probabilities.ncols() as f64).log2()
    }

    pub(crate) fn about(&self) -> String {
        format!("{}, weight {}", text::counted(self.kmers, "word"), text::significant(self.weight, 3))
    }

    fn logo(&self, alphabet: Alphabet, number: usize) -> Figure {
        let width = self.probabilities.nrows();
        let axes = [Axis::linear((0.5, width as f64 + 0.5)), Axis::linear((0.0, self.most_bits()))];
        let mut figure = Figure::new([&format!("motif {number}: {}", self.about()), "bits"], axes);
        figure.ticks[0] = Some((1..=width).map(|position| (position as f64, position.to_string())).collect());
        for position in 0..width {
            let mut bottom = 0.0;
            for (code, height) in self.stack(position) {
                figure.marks.push(letter(alphabet, code, position, [bottom, bottom + height]));
                bottom += height;
            }
        }
        figure
    }
}

/// `class` is the one that they speak for.
pub fn logos(motifs: &[Motif], alphabet: Alphabet, class: &str) -> Sheet {
    Sheet {
        title: format!("Motifs of {class}"),
        figures: (1..).zip(motifs).map(|(number, motif)| motif.logo(alphabet, number)).collect(),
        caption: vec!["Each gathers shifts and variants of the model's heaviest words.".into()],
        is_stacked: true,
        ..Sheet::default()
    }
}

impl Effects {
    /// Each letter as tall as its [worth](Self::worth).
    pub fn sheet(&self, title: String) -> Sheet {
        let worths = || self.positions.clone().map(|position| self.worth(position));
        let heights = numeric::extent(worths().chain([0.0])).unwrap_or_default();
        let ends = (self.positions.start as f64 + 0.5, self.positions.end as f64 + 0.5);
        let mut figure =
            Figure::new(["position", "mean loss of score"], [Axis::linear(ends), Axis::linear(heights).padded(0.05)]);
        for (position, worth) in self.positions.clone().zip(worths()) {
            figure.marks.push(letter(
                self.alphabet,
                self.sequence[position],
                position,
                [worth.min(0.0), worth.max(0.0)],
            ));
        }
        let caption =
            vec!["A letter is as tall as what the score loses, on average, when another takes its place.".into()];
        Sheet { caption, is_stacked: true, ..Sheet::of(title, figure) }
    }
}
