//! Kernels, their explicit feature maps, and rows of the kernel matrix.
//!
//! A [`Kernel`] belongs to a family in `vector/` or `sequence/`, which holds its mathematics. `gram/` computes many
//! values at once, and `features/` writes φ(x) out where it is finite.

mod features;
mod gram;
pub mod precomputed;
mod sequence;
mod spec;
#[cfg(test)]
mod tests;
mod vector;

pub use features::FeatureMap;
pub use gram::{
    BlockGram, Budget, EmbeddedRows, FittedKernel, Gram, Keeps, LazyGram, Loan, ManySums, PackedRows, RowCache,
    SharedRows, Subset,
};
pub use sequence::{default_beta, kmers, mismatch};
pub(crate) use spec::KernelName;
pub use spec::{Kernel, KernelSpec, gamma_of_width};

/// `weight·K(row, ·)`.
#[derive(Debug, Clone, Copy)]
pub struct Term {
    pub row: u32,
    pub weight: f64,
}
