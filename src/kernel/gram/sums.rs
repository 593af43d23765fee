//! Many kernel values at once, by whichever way suits the kernel, with nothing kept.

use super::cache::RowCache;
use super::embedded::EmbeddedRows;
use super::fitted::FittedKernel;
use super::packed_chunk::Layout;
use super::packed_rows::{PackedRows, SLICE_BYTES};
use crate::kernel::Term;
use crate::kernel::sequence::mismatch::KmerWeights;
use crate::numeric::Threads;
use crate::numeric::lanes::Real;

impl FittedKernel {
    /// Σ weight·K(term, x) for each of `rows`, in double precision. Terms are rows of `left`.
    pub fn sums(
        &self,
        left: &EmbeddedRows,
        terms: &[Term],
        own: &EmbeddedRows,
        rows: &[u32],
        threads: &Threads,
    ) -> Vec<f64> {
        self.sums_in::<f64>(left, terms, own, rows, threads)
    }

    /// As [`Self::sums`], with kernel values in the precision `T`. No cache is used, and little memory.
    pub fn sums_in<T: Real>(
        &self,
        left: &EmbeddedRows,
        terms: &[Term],
        own: &EmbeddedRows,
        rows: &[u32],
        threads: &Threads,
    ) -> Vec<f64> {
        if terms.is_empty() {
            return vec![0.0; rows.len()];
        }
        if let (Some(w), Some(matrix)) = (self.combined(left, terms), own.x.matrix()) {
            let score = |&row: &u32| own.dot(matrix.row(row as usize), &w) * own.factors[row as usize];
            let pieces = rows.chunks((1usize << 16).div_ceil(own.cost().max(1)));
            return threads.map(pieces, |rows| rows.iter().map(score).collect::<Vec<_>>()).concat();
        }
        if let Some(((spectrum, of_terms), of_rows)) = self.spectrum_of(left).zip(own.x.sequences()) {
            let normalised = |&Term { row, weight }: &Term| Term { row, weight: weight * left.factors[row as usize] };
            let sums =
                spectrum.sums(of_terms, &terms.iter().map(normalised).collect::<Vec<_>>(), of_rows, rows, threads);
            return rows.iter().zip(sums).map(|(&row, sum)| sum * own.factors[row as usize]).collect();
        }
        if left.whole_with(own).is_none()
            && self.is_worth_a_table(left, terms)
            && let Some(table) = self.table(left, terms, threads)
        {
            return own.sums_by(&table, rows, threads);
        }
        let slice = |rows| {
            let packed = PackedRows::<T>::new(self, left, own, rows, threads);
            packed.sums(self, (left, terms), own, (&mut RowCache::default(), &|_| false), threads)
        };
        let chunk_for_each_thread = Layout::of(left).chunk_rows::<T>(left).min(256) * threads.count();
        rows.chunks((SLICE_BYTES / PackedRows::<T>::bytes(left, 1)).max(chunk_for_each_thread))
            .flat_map(slice)
            .collect()
    }

    /// The terms' weight for every ℓ-mer, under a kernel that allows mismatches. `None` if there are too many ℓ-mers.
    pub fn table(&self, left: &EmbeddedRows, terms: &[Term], threads: &Threads) -> Option<KmerWeights> {
        let sequences = left.x.sequences()?;
        let weighted =
            |&Term { row, weight }: &Term| (sequences.get(row as usize), weight * left.factors[row as usize]);
        KmerWeights::new(self.mismatches()?, terms.iter().map(weighted), threads)
    }

    /// Whether sums go through [`Self::table`]. The terms alone decide, so that no score depends on the rows beside it.
    pub fn is_worth_a_table(&self, left: &EmbeddedRows, terms: &[Term]) -> bool {
        self.mismatches().zip(left.x.sequences()).is_some_and(|(kernel, sequences)| {
            kernel.is_worth_a_table(terms.iter().map(|term| sequences.get(term.row as usize).len()).sum())
        })
    }

    /// Σ weight·x over the terms, if the kernel is the plain inner product of the embedded vectors.
    pub fn combined(&self, embedded: &EmbeddedRows, terms: &[Term]) -> Option<Vec<f64>> {
        let matrix = embedded.x.matrix().filter(|_| self.is_linear())?;
        let mut w = vec![0.0; matrix.width()];
        for &Term { row, weight } in terms {
            let weight = weight * embedded.factors[row as usize];
            embedded.for_each(matrix.row(row as usize), |feature, value| w[feature] += weight * value);
        }
        Some(w)
    }

    /// K between each of `rows` and each of `columns`, line by line.
    pub fn matrix(&self, embedded: &EmbeddedRows, rows: &[u32], columns: &[u32], threads: &Threads) -> Vec<f64> {
        let mut out = vec![0.0; rows.len() * columns.len()];
        if self.spectrum_of(embedded).is_some() {
            let store = |line: &mut [f64], column: usize, value| line[column] = value;
            self.fill_from_letters(embedded, [rows, columns], (&mut out, |_| 0), store, threads);
        } else {
            let packed = PackedRows::new(self, embedded, embedded, columns, threads);
            packed.fill_columns(self, (embedded, rows), embedded, (&mut out, 0, &|_| columns.len()), threads);
        }
        out
    }

    /// For a spectrum kernel that reads letters, calls `store` with each of `rows`' line in `out`, a column and the
    /// value there. Columns before a line's `first_needed` may be left out.
    pub(super) fn fill_from_letters<T: Send>(
        &self,
        embedded: &EmbeddedRows,
        [rows, columns]: [&[u32]; 2],
        (out, first_needed): (&mut [T], impl Fn(usize) -> usize + Sync),
        store: impl Fn(&mut [T], usize, f64) + Sync,
        threads: &Threads,
    ) {
        let Some((spectrum, sequences)) = self.spectrum_of(embedded) else { return };
        let stored =
            embedded.stored.as_ref().inspect(|stored| stored.fill_for_matrix::<f64>(rows, columns.len(), threads));
        let kept = stored.and_then(|stored| rows.iter().map(|&row| stored.line(row)).collect::<Option<Vec<&[f64]>>>());
        let Some((stored, kept)) = stored.zip(kept) else {
            let store = |line: &mut [T], i: usize, j: usize, product| {
                store(line, j, embedded.normalised(rows[i], columns[j], product))
            };
            return spectrum.fill((sequences, rows, columns), (out, first_needed), store, threads);
        };
        let stride = out.len() / rows.len().max(1);
        for (i, line) in out.chunks_mut(stride.max(1)).enumerate() {
            for (j, &column) in columns.iter().enumerate().skip(first_needed(i)) {
                store(line, j, kept[i][stored.places[column as usize] as usize]);
            }
        }
    }
}

impl EmbeddedRows {
    /// The sum that `table` stands for, for each of `rows`.
    pub fn sums_by(&self, table: &KmerWeights, rows: &[u32], threads: &Threads) -> Vec<f64> {
        let Some(sequences) = self.x.sequences() else { return vec![0.0; rows.len()] };
        let score = |&row: &u32| table.sum(sequences.get(row as usize)) * self.factors[row as usize];
        threads.map(rows.chunks(256), |rows| rows.iter().map(score).collect::<Vec<_>>()).concat()
    }
}
