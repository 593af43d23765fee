//! The sigmoid kernel, tanh(k₁·⟨x, x′⟩ + k₂).

use std::f64::consts::LOG2_E;

use pulp::Simd;

use crate::numeric::lanes::{RUN, Real};

/// Past this argument, single precision's error in the inner product shows in the value.
const SINGLE_REACH: f64 = 20.0;

/// tanh x is 1 to rounding well before e²ˣ reaches 2 to this power.
const LARGEST_POWER: f64 = 60.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Tanh {
    pub k1: f64,
    pub k2: f64,
}

impl Tanh {
    pub fn of_product(self, product: f64) -> f64 {
        (self.k1 * product + self.k2).tanh()
    }

    pub fn suits_single(self, largest_square: f64) -> bool {
        self.k1.abs() * largest_square <= SINGLE_REACH
    }

    /// tanh x = (e²ˣ − 1) / (e²ˣ + 1).
    #[inline(always)]
    pub fn apply<S: Simd, T: Real>(self, simd: S, line: &mut [T]) {
        let k1 = T::splat(simd, T::of(2.0 * LOG2_E * self.k1));
        let k2 = T::splat(simd, T::of(2.0 * LOG2_E * self.k2));
        let one = T::splat(simd, T::of(1.0));
        let minus_one = T::splat(simd, T::of(-1.0));
        for run in T::lanes_mut::<S>(line).as_chunks_mut::<RUN>().0 {
            let mut powers = *run;
            for power in &mut powers {
                *power = T::fused(simd, *power, k1, k2);
            }
            for (value, grown) in run.iter_mut().zip(T::exp2(simd, powers, T::of(LARGEST_POWER))) {
                *value = T::quotient(simd, T::sum(simd, grown, minus_one), T::sum(simd, grown, one));
            }
        }
    }
}
