//! Finding rows that are equal.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::{Features, Row, reverse_complement};
use crate::numeric::Threads;

/// So many leading values tell most rows apart, and spare reading the rest.
const LEADING: usize = 4;

#[derive(PartialEq)]
enum Identity<'a> {
    Vector(Row<'a>),
    Sequence(Cow<'a, [u8]>),
}

/// The rows of one or more parts, numbered straight through.
pub struct Rows<'a> {
    pub parts: &'a [&'a Features],
    /// Whether a DNA sequence equals its reverse complement.
    pub either_strand: bool,
}

impl Rows<'_> {
    /// Each set of two or more equal rows. The sets and their members ascend.
    pub fn twins(&self, threads: &Threads) -> Vec<Vec<usize>> {
        let all: Vec<usize> = (0..self.parts.iter().map(|part| part.rows()).sum()).collect();
        let alike = self.colliding(&all, LEADING, threads).concat();
        let mut twins = Vec::new();
        for mut rest in self.colliding(&alike, usize::MAX, threads) {
            rest.sort_unstable();
            while let Some(&first) = rest.first() {
                let identity = self.identity(first);
                let equal: Vec<usize> =
                    rest.extract_if(.., |row| *row == first || self.identity(*row) == identity).collect();
                twins.extend(Some(equal).filter(|equal| equal.len() > 1));
            }
        }
        twins.sort_unstable();
        twins
    }

    /// Each set of two or more of `rows` whose first `most` values have one hash.
    fn colliding(&self, rows: &[usize], most: usize, threads: &Threads) -> Vec<Vec<usize>> {
        let hashed = |rows: &[usize]| rows.iter().map(|&row| (self.hash(row, most), row)).collect::<Vec<_>>();
        let mut hashes = threads.map(rows.chunks(8192), hashed).concat();
        hashes.sort_unstable_by_key(|hash| hash.0);
        let sets = hashes.chunk_by(|a, b| a.0 == b.0).filter(|set| set.len() > 1);
        sets.map(|set| set.iter().map(|hash| hash.1).collect()).collect()
    }

    fn hash(&self, row: usize, most: usize) -> u64 {
        let mut hasher = FxHasher::default();
        match self.identity(row) {
            // Adding 0 turns −0 into 0.
            Identity::Vector(row) => row
                .first(most)
                .for_each(|column, value| hasher.write_u64((value + 0.0).to_bits().rotate_left(32) ^ column as u64)),
            Identity::Sequence(letters) => letters.hash(&mut hasher),
        }
        hasher.finish()
    }

    fn identity(&self, mut row: usize) -> Identity<'_> {
        let mut part = 0;
        while row >= self.parts[part].rows() {
            row -= self.parts[part].rows();
            part += 1;
        }
        match self.parts[part] {
            Features::Vectors { matrix, .. } => Identity::Vector(matrix.row(row)),
            Features::Sequences(sequences) if self.either_strand => {
                Identity::Sequence(lesser_strand(sequences.get(row)))
            }
            Features::Sequences(sequences) => Identity::Sequence(sequences.get(row).into()),
        }
    }
}

/// Whichever of a sequence and its reverse complement sorts first.
fn lesser_strand(letters: &[u8]) -> Cow<'_, [u8]> {
    Cow::from(letters).min(reverse_complement(letters).into())
}
