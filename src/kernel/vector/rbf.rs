//! The RBF or Gaussian kernel, exp(−γ·|x − x′|²).

use std::f64::consts::LOG2_E;

use pulp::Simd;

use crate::numeric::lanes::{RUN, Real};
use crate::numeric::tile::decay;

/// Past this γ·|x|², the form |x|² + |x′|² − 2·⟨x, x′⟩ would lose more than about 1e-11 of a value.
const DOUBLE_REACH: f64 = 1e5;

/// The same for single precision, which may lose about 1e-5.
const SINGLE_REACH: f64 = 200.0;

/// A row up to this far out may still be taken in single precision, while its α is small.
const OUTLIER_REACH: f64 = 2000.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rbf {
    pub gamma: f64,
}

impl Rbf {
    pub fn of_squared_distance(self, squared_distance: f64) -> f64 {
        (-self.gamma * squared_distance).exp()
    }

    pub fn follows_from_products(self, largest_square: f64) -> bool {
        self.gamma * largest_square <= DOUBLE_REACH
    }

    pub fn suits_single(self, largest_square: f64) -> bool {
        self.gamma * largest_square <= SINGLE_REACH
    }

    pub fn error_growth(self, usual_square: f64) -> f64 {
        (self.gamma * usual_square / 8.0).max(1.0)
    }

    pub fn outlier_growth(self, square: f64) -> Option<f64> {
        (self.gamma * square <= OUTLIER_REACH).then_some(self.gamma * square / 2.0)
    }

    /// K is 2 to the power of this times ⟨x, x′⟩ − |x|²/2 − |x′|²/2.
    #[inline(always)]
    pub fn exponent_scale<T: Real>(self) -> T {
        T::of(2.0 * self.gamma * LOG2_E)
    }

    #[inline(always)]
    pub fn apply<S: Simd, T: Real>(self, simd: S, offset: T, offsets: &[T], line: &mut [T]) {
        let runs = T::lanes_mut::<S>(line).as_chunks_mut::<RUN>().0;
        for (run, others) in runs.iter_mut().zip(T::lanes::<S>(offsets).as_chunks::<RUN>().0) {
            let mut both = *others;
            for sum in &mut both {
                *sum = T::sum(simd, T::splat(simd, offset), *sum);
            }
            *run = decay(simd, *run, both, self.exponent_scale::<T>());
        }
    }
}
