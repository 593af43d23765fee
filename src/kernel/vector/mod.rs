//! Kernels on vectors, a file for each family. Each has a plain value, and a vector form that starts from ⟨x, x′⟩.

pub mod monomials;
mod polynomial;
mod rbf;
mod tanh;

pub use polynomial::Polynomial;
use pulp::Simd;
pub use rbf::Rbf;
pub use tanh::Tanh;

use crate::data::Row;
use crate::numeric::lanes::Real;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum VectorKernel {
    Linear,
    Poly(Polynomial),
    Rbf(Rbf),
    Tanh(Tanh),
}

impl VectorKernel {
    pub fn is_definite(self) -> bool {
        match self {
            Self::Linear | Self::Rbf(_) => true,
            Self::Poly(polynomial) => polynomial.is_definite(),
            Self::Tanh(_) => false,
        }
    }

    pub fn has_feature_map(self) -> bool {
        match self {
            Self::Linear => true,
            Self::Poly(polynomial) => polynomial.is_definite(),
            Self::Rbf(_) | Self::Tanh(_) => false,
        }
    }

    /// Whether moving every row by one vector changes no value.
    pub fn is_shift_invariant(self) -> bool {
        match self {
            Self::Rbf(_) => true,
            Self::Linear | Self::Poly(_) | Self::Tanh(_) => false,
        }
    }

    /// K(a, b). `unseen` is the squared length of `b` in features that `a` does not have.
    pub fn value(self, a: Row, b: Row, unseen: f64) -> f64 {
        let product = || a.sum_with(b, |p, q| p * q);
        match self {
            Self::Linear => product(),
            Self::Poly(polynomial) => polynomial.of_product(product()),
            Self::Rbf(rbf) => rbf.of_squared_distance(a.sum_with(b, |p, q| (p - q) * (p - q)) + unseen),
            Self::Tanh(tanh) => tanh.of_product(product()),
        }
    }

    /// K(x, x), from |x|².
    pub fn on_diagonal(self, square: f64) -> f64 {
        match self {
            Self::Linear => square,
            Self::Poly(polynomial) => polynomial.of_product(square),
            Self::Rbf(rbf) => rbf.of_squared_distance(0.0),
            Self::Tanh(tanh) => tanh.of_product(square),
        }
    }

    /// Whether [`Self::apply`] gives accurate values for rows with |x|² up to `largest_square`. If not, each value is
    /// found by itself.
    pub fn follows_from_products(self, largest_square: f64) -> bool {
        match self {
            Self::Linear | Self::Poly(_) | Self::Tanh(_) => true,
            Self::Rbf(rbf) => rbf.follows_from_products(largest_square),
        }
    }

    /// Turns a line of inner products into kernel values. `offset` is −|x|²/2 for the line's row, and `offsets` the
    /// same for each column.
    #[inline(always)]
    pub fn apply<S: Simd, T: Real>(self, simd: S, offset: T, offsets: &[T], line: &mut [T]) {
        match self {
            Self::Linear => {}
            Self::Poly(polynomial) => polynomial.apply(simd, line),
            Self::Rbf(rbf) => rbf.apply(simd, offset, offsets, line),
            Self::Tanh(tanh) => tanh.apply(simd, line),
        }
    }

    /// By how much it magnifies the rounding error in an inner product of rows whose mean |x|² is `usual_square`.
    pub fn error_growth(self, usual_square: f64) -> f64 {
        match self {
            Self::Linear | Self::Tanh(_) => 1.0,
            Self::Poly(polynomial) => f64::from(polynomial.degree),
            Self::Rbf(rbf) => rbf.error_growth(usual_square),
        }
    }

    /// The same for one row that single precision does not suit. `None` if it is of no use there.
    pub fn outlier_growth(self, square: f64) -> Option<f64> {
        match self {
            Self::Linear | Self::Poly(_) | Self::Tanh(_) => None,
            Self::Rbf(rbf) => rbf.outlier_growth(square),
        }
    }

    /// Whether single precision neither overflows nor cancels badly for rows with |x|² up to `largest_square`.
    pub fn suits_single(self, largest_square: f64) -> bool {
        match self {
            Self::Linear => true,
            Self::Poly(polynomial) => polynomial.suits_single(largest_square),
            Self::Rbf(rbf) => rbf.suits_single(largest_square),
            Self::Tanh(tanh) => tanh.suits_single(largest_square),
        }
    }
}
