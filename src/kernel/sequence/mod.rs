//! Kernels on sequences, a file for each family, and the ℓ-mers that they all count.

mod kmer_index;
pub mod kmers;
mod lengths;
pub mod mismatch;
pub mod spectrum;
pub mod weighted_degree;

pub use weighted_degree::default_beta;
