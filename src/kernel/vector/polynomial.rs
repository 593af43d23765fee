//! The polynomial kernel, (c + γ·⟨x, x′⟩)ᵈ.

use pulp::Simd;

use crate::numeric::lanes::{RUN, Real};

/// The largest value that leaves single precision room for sums.
const LARGEST_SINGLE: f64 = 1e24;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Polynomial {
    pub degree: u32,
    pub gamma: f64,
    pub coef0: f64,
}

impl Polynomial {
    pub fn is_definite(self) -> bool {
        self.coef0 >= 0.0
    }

    pub fn of_product(self, product: f64) -> f64 {
        (self.coef0 + self.gamma * product).powi(self.degree as i32)
    }

    pub fn suits_single(self, largest_square: f64) -> bool {
        Self { coef0: self.coef0.abs(), ..self }.of_product(largest_square) < LARGEST_SINGLE
    }

    #[inline(always)]
    pub fn apply<S: Simd, T: Real>(self, simd: S, line: &mut [T]) {
        let gamma = T::splat(simd, T::of(self.gamma));
        let coef0 = T::splat(simd, T::of(self.coef0));
        for run in T::lanes_mut::<S>(line).as_chunks_mut::<RUN>().0 {
            let mut base = *run;
            for base in &mut base {
                *base = T::fused(simd, *base, gamma, coef0);
            }
            let mut power = base;
            for _ in 1..self.degree {
                for k in 0..RUN {
                    power[k] = T::product(simd, power[k], base[k]);
                }
            }
            *run = power;
        }
    }
}
