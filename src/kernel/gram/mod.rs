//! Many kernel values at once: rows of the kernel matrix, their weighted sums, and a cache of them.
//!
//! A [`FittedKernel`] turns features into [`EmbeddedRows`], on which every kernel is a function of one inner product.
//! A [`Gram`] is the two together, for a set of training rows.
//! [`PackedRows`] lays a set of them out for the vector tiles, and [`BlockGram`] holds a small set's whole matrix.
//! [`SharedRows`] lets the fits of a cross-validation share their kernel values.

mod block;
mod budget;
mod cache;
mod embedded;
mod fitted;
mod inverted;
mod lazy;
mod line_store;
mod many_sums;
mod matrix;
mod packed_chunk;
mod packed_rows;
mod shared_rows;
mod sums;
mod whole;

pub use block::BlockGram;
pub use budget::{Budget, Loan};
pub use cache::RowCache;
pub use embedded::EmbeddedRows;
pub use fitted::FittedKernel;
pub use lazy::LazyGram;
pub use many_sums::ManySums;
pub use matrix::Gram;
pub use packed_rows::PackedRows;
pub use shared_rows::{Keeps, SharedRows, Subset};
