//! Explicit feature maps: a φ with named features and K(x, x′) = ⟨φ(x), φ(x′)⟩.

mod columns;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use columns::Columns;
use rustc_hash::FxHashSet;

use super::sequence::kmers::{self, Counting, Key, LIST_ALL, Numbering};
use super::spec::{Family, KernelSpec};
use super::vector::monomials::Monomials;
use super::vector::{Polynomial, VectorKernel};
use crate::data::{Alphabet, Features, Matrix, Row, Sparse, Texts};
use crate::diagnostic::{say, setting};
use crate::error::{Error, Result};
use crate::numeric::{RankedSet, Threads};
use crate::{system, text};

#[derive(Debug, Clone)]
enum Expansion {
    Identity(usize),
    Monomials(Monomials),
    Kmers(Counting, Alphabet),
}

#[derive(Debug, Clone)]
pub struct FeatureMap {
    expansion: Expansion,
    normalize: bool,
    /// The features in column order; empty for the identity.
    keys: Vec<Key>,
    columns: OnceLock<Columns>,
}

impl FeatureMap {
    /// The map whose columns are `keys`, on rows like those of `x`.
    pub fn with_keys(kernel_spec: &KernelSpec, x: &Features, keys: Vec<Key>) -> Result<Self> {
        let kernel = &kernel_spec.kernel;
        let width = x.matrix().map(|matrix| matrix.width());
        let expansion = match kernel.family() {
            Family::Spectrum(counting) | Family::WeightedDegree(counting) => {
                x.sequences().map(|sequences| Expansion::Kmers(counting, sequences.alphabet))
            }
            Family::Vector(VectorKernel::Linear) => width.map(Expansion::Identity),
            Family::Vector(VectorKernel::Poly(Polynomial { degree, gamma, coef0 })) => {
                width.map(|columns| Expansion::Monomials(Monomials { degree, gamma, coef0, columns }))
            }
            Family::Vector(VectorKernel::Rbf(_) | VectorKernel::Tanh(_)) | Family::Inexact(_) | Family::Precomputed => {
                None
            }
        };
        let expansion = expansion.filter(|_| kernel.has_feature_map()).ok_or_else(|| {
            Error::usage(say![
                format!("the {} kernel has no finite feature map to write out. Use ", kernel.name()),
                setting!("kernel"),
                " linear, poly (with ",
                setting!("coef0"),
                " 0 or more), or a sequence kernel that allows no mismatch."
            ])
        })?;
        Ok(Self { expansion, normalize: kernel_spec.normalize, keys, columns: OnceLock::new() })
    }

    /// How many features the kernel can give rows like `x`, if finitely many.
    pub fn dimension(kernel_spec: &KernelSpec, x: &Features) -> Option<f64> {
        Some(match Self::with_keys(kernel_spec, x, Vec::new()).ok()?.expansion {
            Expansion::Identity(width) => width as f64,
            Expansion::Monomials(monomials) => monomials.count(monomials.columns),
            Expansion::Kmers(counting, alphabet) => counting.dimension(alphabet, x.sequences()?.length_range().1),
        })
    }

    /// The map with the features of `x`. One too large for memory is refused with its size.
    pub fn fit(kernel_spec: &KernelSpec, x: &Features) -> Result<Self> {
        let mut map = Self::with_keys(kernel_spec, x, Vec::new())?;
        let length = x.sequences().map_or(0, |sequences| sequences.length_range().1);
        let (dimension, values) = match (&map.expansion, x) {
            (Expansion::Monomials(monomials), Features::Vectors { matrix, .. }) => {
                let values = (0..matrix.rows()).map(|row| monomials.count(matrix.row(row).values().len())).sum::<f64>();
                (monomials.count(matrix.width()), if monomials.fit_in_keys() { values } else { values.max(1e15) })
            }
            (Expansion::Kmers(counting, alphabet), Features::Sequences(sequences)) => {
                let dimension = counting.dimension(*alphabet, length);
                (
                    dimension,
                    (dimension * x.rows() as f64).min((sequences.total_letters() * counting.lengths().count()) as f64),
                )
            }
            (Expansion::Identity(_) | Expansion::Monomials(_) | Expansion::Kmers(..), _) => return Ok(map),
        };
        system::reserve(24.0 * values + 64.0 * dimension.min(values), || {
            let size = format!("{} features in {}", text::significant(dimension, 3), text::counted(x.rows(), "row"));
            (
                format!("the feature map of the {} kernel ({size})", kernel_spec.kernel.name()),
                say!["Lower ", setting!("degree"), " or ", setting!("length"), ", or use ", setting!("sample"), "."],
            )
        })?;
        if let Some(numbering) = map.numbering(|counting| counting.places(1, length)).filter(|_| dimension > LIST_ALL) {
            let set = RankedSet::new(numbering.count(), |add| {
                (0..x.rows()).for_each(|row| map.each(x, row, |key, _| add(numbering.number(key))));
            });
            map.keys = set.members().map(|number| numbering.key(number)).collect();
            return Ok(map);
        }
        let mut keys = FxHashSet::default();
        match &map.expansion {
            Expansion::Kmers(counting, alphabet) if dimension <= LIST_ALL => {
                keys.extend(counting.all_keys(*alphabet, length))
            }
            Expansion::Monomials(monomials) if dimension <= LIST_ALL => {
                let ones = Monomials { gamma: 1.0, coef0: f64::from(monomials.coef0 > 0.0), ..*monomials };
                ones.each(Row::Dense(&vec![1.0; monomials.columns]), &mut |key, _| _ = keys.insert(key));
            }
            Expansion::Identity(_) | Expansion::Kmers(..) | Expansion::Monomials(_) => {
                (0..x.rows()).for_each(|row| map.each(x, row, |key, _| _ = keys.insert(key)));
            }
        }
        map.keys = keys.into_iter().collect();
        map.keys.sort_unstable();
        Ok(map)
    }

    fn numbering(&self, places: impl Fn(&Counting) -> usize) -> Option<Numbering> {
        let Expansion::Kmers(counting, alphabet) = &self.expansion else { return None };
        Numbering::new(*alphabet, counting.beta.len(), places(counting))
    }

    /// Whether keys from a file are ones that this map could have.
    pub fn is_well_formed(&self) -> bool {
        match &self.expansion {
            Expansion::Identity(_) => self.keys.is_empty(),
            Expansion::Monomials(monomials) => monomials.fit_in_keys(),
            Expansion::Kmers(counting, _) => {
                self.keys.iter().all(|&key| (1..=counting.beta.len()).contains(&kmers::length_of(key)))
            }
        }
    }

    pub fn keys(&self) -> &[Key] {
        &self.keys
    }

    pub fn len(&self) -> usize {
        if let Expansion::Identity(width) = self.expansion { width } else { self.keys.len() }
    }

    pub fn key(&self, column: usize) -> Key {
        self.keys.get(column).copied().unwrap_or(column as Key)
    }

    /// Whether φ(x) is x itself.
    pub fn is_identity(&self) -> bool {
        matches!(self.expansion, Expansion::Identity(_)) && !self.normalize
    }

    /// A feature's name, given those of the prepared columns.
    pub fn name(&self, key: Key, columns: &Texts) -> String {
        match &self.expansion {
            Expansion::Identity(_) => columns.get(key as usize).into(),
            Expansion::Monomials(monomials) => monomials.name(key, columns),
            Expansion::Kmers(counting, alphabet) => counting.name(*alphabet, key),
        }
    }

    #[inline]
    fn each(&self, x: &Features, row: usize, mut visit: impl FnMut(Key, f64)) {
        system::cancel::check();
        match (&self.expansion, x) {
            (Expansion::Kmers(counting, alphabet), Features::Sequences(sequences)) => {
                counting.each(*alphabet, sequences.get(row), |key, value, _| visit(key, value));
            }
            (Expansion::Monomials(monomials), Features::Vectors { matrix, .. }) => {
                monomials.each(matrix.row(row), &mut visit)
            }
            (_, Features::Vectors { matrix, .. }) => {
                matrix.row(row).for_each(|column, value| visit(column as Key, value))
            }
            (_, Features::Sequences(_)) => {}
        }
    }

    /// φ of one row in key order, with features outside this map's columns too.
    pub fn features_of(&self, x: &Features, row: usize) -> Vec<(Key, f64)> {
        let mut entries = Vec::new();
        self.each(x, row, |key, value| entries.push((key, value)));
        merge(&mut entries);
        let factor = self.normaliser(x, row, entries.iter().map(|entry| entry.1 * entry.1).sum());
        entries.iter_mut().for_each(|entry| entry.1 *= factor);
        entries
    }

    /// What makes a row's length 1, when the sum of its squared features is `squares`.
    fn normaliser(&self, x: &Features, row: usize, squares: f64) -> f64 {
        let own = match (&self.expansion, x.matrix()) {
            _ if !self.normalize => return 1.0,
            (&Expansion::Monomials(Monomials { degree, gamma, coef0, .. }), Some(matrix)) => {
                let length: f64 = matrix.row(row).values().iter().map(|value| value * value).sum();
                (coef0 + gamma * (length + x.unseen(row))).powi(degree as i32)
            }
            (Expansion::Identity(_) | Expansion::Monomials(_) | Expansion::Kmers(..), _) => squares + x.unseen(row),
        };
        if own > 0.0 { own.sqrt().recip() } else { 0.0 }
    }

    /// φ(X). What falls outside this map's columns is kept as each row's unseen length.
    pub fn apply(&self, x: &Features, threads: &Threads) -> Features {
        if self.is_identity() {
            return x.clone();
        }
        let columns = self.columns.get_or_init(|| {
            Columns::new(&self.keys, self.numbering(|_| self.keys.last().map_or(0, |&last| kmers::place_of(last) + 1)))
        });
        let column_of = |key: Key| {
            if self.keys.is_empty() { (key < self.len() as Key).then_some(key as u32) } else { columns.get(key) }
        };
        let of_piece = |rows: Range<usize>| {
            let mut piece = Sparse::default();
            let mut unseen = Vec::new();
            let mut known = Vec::new();
            let mut unknown = Vec::new();
            for row in rows {
                self.each(x, row, |key, value| match column_of(key) {
                    Some(column) => known.push((column, value)),
                    None => unknown.push((key, value)),
                });
                merge(&mut known);
                merge(&mut unknown);
                let outside: f64 = unknown.drain(..).map(|entry| entry.1 * entry.1).sum();
                let factor =
                    self.normaliser(x, row, outside + known.iter().map(|entry| entry.1 * entry.1).sum::<f64>());
                known.drain(..).for_each(|(column, value)| piece.push(column as usize, factor * value));
                piece.end_row();
                unseen.push(factor * factor * outside);
            }
            (piece, unseen)
        };
        let mut mapped = Sparse::with_width(self.len());
        let mut unseen = Vec::new();
        let pieces: Vec<_> = (0..x.rows()).step_by(64).map(|first| first..x.rows().min(first + 64)).collect();
        // A few pieces at a time, so that φ is never held twice.
        for (piece, lengths) in pieces.chunks(16).flat_map(|few| threads.map(few.iter().cloned(), of_piece)) {
            mapped.append(&piece);
            unseen.extend(lengths);
        }
        Features::Vectors { matrix: Arc::new(Matrix::Sparse(mapped)), unseen: unseen.into() }
    }
}

/// Sorts entries, and adds up those that share a key.
fn merge<K: Ord + Copy>(entries: &mut Vec<(K, f64)>) {
    entries.sort_unstable_by_key(|entry| entry.0);
    entries.dedup_by(|later, kept| {
        let same = later.0 == kept.0;
        if same {
            kept.1 += later.1;
        }
        same
    });
}
