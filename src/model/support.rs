//! The support vectors of a kernel model, and their weighted sum of kernels.

use std::sync::OnceLock;

use serde::{Serialize, Serializer};

use crate::data::{Features, Matrix};
use crate::error::Result;
use crate::kernel::mismatch::KmerWeights;
use crate::kernel::{EmbeddedRows, FittedKernel, KernelSpec, Term};
use crate::numeric::Threads;

/// Dense support vectors are centred on the mean of about so many of them.
const CENTRED_ON: usize = 64;

#[derive(Debug)]
pub struct Support {
    /// The support vectors alone; or, where they are most of a dense table, the whole table, to spare a copy.
    pool: Features,
    /// Each one's row in the pool, ascending, and its α·y.
    terms: Vec<Term>,
    fitted_rows: OnceLock<Result<(FittedKernel, EmbeddedRows)>>,
    table: OnceLock<Option<KmerWeights>>,
}

impl Support {
    /// With a coefficient for each row of `x`.
    pub fn new(x: Features, coefficients: impl IntoIterator<Item = f64>) -> Self {
        let terms = (0..).zip(coefficients).map(|(row, weight)| Term { row, weight }).collect();
        Self { pool: x, terms, fitted_rows: OnceLock::new(), table: OnceLock::new() }
    }

    /// Those rows of `x` that have a term.
    pub fn among(x: &Features, terms: Vec<Term>) -> Self {
        let shared = Self { pool: x.clone(), terms, fitted_rows: OnceLock::new(), table: OnceLock::new() };
        if x.is_dense() && 2 * shared.len() > x.rows() {
            shared
        } else {
            Self::new(shared.features(), shared.coefficients())
        }
    }

    pub fn len(&self) -> usize {
        self.terms.len()
    }

    fn rows(&self) -> Vec<u32> {
        self.terms.iter().map(|term| term.row).collect()
    }

    pub fn coefficients(&self) -> Vec<f64> {
        self.terms.iter().map(|term| term.weight).collect()
    }

    pub fn features(&self) -> Features {
        if self.len() == self.pool.rows() { self.pool.clone() } else { self.pool.select(&self.rows()) }
    }

    /// Σ α·y·K(support vector, row) for each row. The pool's other rows change no bit of it.
    pub fn sums(&self, kernel_spec: &KernelSpec, x: &Features, threads: &Threads) -> Result<Vec<f64>> {
        if self.terms.is_empty() {
            return Ok(vec![0.0; x.rows()]);
        }
        let (fitted, embedded) = self.fitted_rows(kernel_spec, threads)?;
        let own = fitted.embed(x, threads);
        let rows: Vec<u32> = (0..x.rows() as u32).collect();
        if fitted.is_worth_a_table(embedded, &self.terms)
            && let Some(table) = self.table(kernel_spec, threads)
        {
            return Ok(own.sums_by(table, &rows, threads));
        }
        Ok(fitted.sums(embedded, &self.terms, &own, &rows, threads))
    }

    /// Each ℓ-mer's weight, under a kernel that allows mismatches. `None` if there are too many ℓ-mers.
    pub fn table(&self, kernel_spec: &KernelSpec, threads: &Threads) -> Option<&KmerWeights> {
        let make = || {
            let (fitted, embedded) = self.fitted_rows(kernel_spec, threads).ok()?;
            fitted.table(embedded, &self.terms, threads)
        };
        self.table.get_or_init(make).as_ref()
    }

    fn fitted_rows(&self, kernel_spec: &KernelSpec, threads: &Threads) -> Result<&(FittedKernel, EmbeddedRows)> {
        let embed = || fit_kernel(kernel_spec, &self.pool, &self.rows(), threads);
        self.fitted_rows.get_or_init(embed).as_ref().map_err(Clone::clone)
    }
}

/// The kernel, ready for sums over `rows` of `pool`. There is at least one.
pub fn fit_kernel(
    kernel_spec: &KernelSpec,
    pool: &Features,
    rows: &[u32],
    threads: &Threads,
) -> Result<(FittedKernel, EmbeddedRows)> {
    let sample = || pool.select(&rows.iter().copied().step_by(rows.len().div_ceil(CENTRED_ON)).collect::<Vec<_>>());
    let fitted = FittedKernel::fit(kernel_spec, &if pool.is_dense() { sample() } else { pool.clone() }, threads)?;
    let embedded = fitted.embed_for(pool, rows, threads);
    Ok((fitted, embedded))
}

/// Writes what [`Support::features`] would, without making them.
impl Serialize for Support {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        #[serde(rename_all = "lowercase")]
        enum Written<'a> {
            Vectors { matrix: &'a Written<'a> },
            Dense { v: u8, dim: [usize; 2], data: Values<'a> },
        }

        struct Values<'a>(&'a Matrix, &'a [Term]);

        impl Serialize for Values<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
                serializer.collect_seq(self.1.iter().flat_map(|term| self.0.row(term.row as usize).values()))
            }
        }

        match self.pool.matrix().filter(|matrix| matrix.rows() > self.len()) {
            Some(pool) => {
                let matrix = &Written::Dense { v: 1, dim: [self.len(), pool.width()], data: Values(pool, &self.terms) };
                Written::Vectors { matrix }.serialize(serializer)
            }
            None => self.pool.serialize(serializer),
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;
    use crate::kernel::Kernel;

    #[test]
    fn a_shared_table_scores_and_is_written_as_a_copy_is() {
        // The last row is so far out that, as a support vector, it would change how distances are found.
        let value = |(row, column)| if row == 199 { 1e6 } else { 50.0 + ((row * 7 + column * 3) as f64).sin() };
        let x = Features::from(Matrix::Dense(Array2::from_shape_fn((200, 3), value)));
        let terms = (0..199).filter(|row| row % 5 > 0).map(|row| Term { row, weight: f64::from(row).cos() }).collect();
        let shared = Support::among(&x, terms);
        let copy = Support::new(shared.features(), shared.coefficients());
        assert_eq!([shared.pool.rows(), copy.pool.rows()], [200, 159]);

        let kernel_spec = KernelSpec { kernel: Kernel::Rbf { gamma: 0.3 }, normalize: false };
        let [of_shared, of_copy] =
            [&shared, &copy].map(|support| support.sums(&kernel_spec, &x, &Threads::ONE).unwrap());
        assert_eq!(of_shared, of_copy);
        assert_eq!(serde_json::to_string(&shared).unwrap(), serde_json::to_string(&copy.pool).unwrap());
    }
}
