//! Vector instructions chosen at run time, and the two precisions that they work in.

use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub};

use pulp::Simd;

/// Evaluates `$body` with `$simd` bound to the best instruction set of this processor.
///
/// Only code inlined into the body is compiled for that set, so whatever it calls must be `#[inline(always)]`.
macro_rules! with_simd {
    (|$simd:ident| $body:expr) => {
        match pulp::Arch::new() {
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V3($simd) => pulp::Simd::vectorize(
                $simd,
                #[inline(always)]
                || $body,
            ),
            #[cfg(target_arch = "aarch64")]
            pulp::Arch::Neon($simd) => pulp::Simd::vectorize(
                $simd,
                #[inline(always)]
                || $body,
            ),
            _ => {
                let $simd = pulp::Scalar::new();
                $body
            }
        }
    };
}
pub(crate) use with_simd;

/// Values that go through exp together.
pub const RUN: usize = 32;

/// `f32` or `f64`.
pub trait Real:
    Copy
    + Default
    + PartialOrd
    + Send
    + Sync
    + pulp::bytemuck::Pod
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + AddAssign
{
    /// One register of these.
    type Lanes<S: Simd>: Copy;

    fn of(x: f64) -> Self;
    fn widen(self) -> f64;
    /// `self·b + c`, fused where the instruction set can.
    fn times_plus<S: Simd>(self, b: Self, c: Self) -> Self;
    /// Replaces each x by exp(min(x, 0)), a stage at a time and without branches, so that several registers are in flight.
    fn exp_of_negatives<S: Simd>(values: &mut [Self; RUN]);
    fn splat<S: Simd>(simd: S, x: Self) -> Self::Lanes<S>;
    fn fused<S: Simd>(simd: S, a: Self::Lanes<S>, b: Self::Lanes<S>, c: Self::Lanes<S>) -> Self::Lanes<S>;
    fn lanes<S: Simd>(values: &[Self]) -> &[Self::Lanes<S>];
    fn lanes_mut<S: Simd>(values: &mut [Self]) -> &mut [Self::Lanes<S>];
}

/// 1/k! for k = 0, 1, 2, …
const TAYLOR: [f64; 14] = {
    let mut terms = [1.0; 14];
    let mut k = 1;
    while k < terms.len() {
        terms[k] = terms[k - 1] / k as f64;
        k += 1;
    }
    terms
};

/// ln 2 in two parts. The first is short, so that its product with a whole number is exact.
const LN2_HEAD: f64 = 0.693_359_375;
const LN2_TAIL: f64 = -2.121_944_400_546_905_8e-4;

macro_rules! real {
    ($float:ident, $lanes:ident, $splat:ident, $fused:ident, $view:ident, $view_mut:ident, $degree:expr, $floor:expr) => {
        impl Real for $float {
            type Lanes<S: Simd> = S::$lanes;

            #[inline(always)]
            fn of(x: f64) -> Self {
                x as _
            }

            #[inline(always)]
            fn widen(self) -> f64 {
                self.into()
            }

            #[inline(always)]
            fn times_plus<S: Simd>(self, b: Self, c: Self) -> Self {
                if S::F64_LANES > 1 { self.mul_add(b, c) } else { self * b + c }
            }

            /// exp(x) = 2ᵏ·exp(r), where k is the whole number nearest x / ln 2.
            #[inline(always)]
            fn exp_of_negatives<S: Simd>(values: &mut [Self; RUN]) {
                const FRACTION_BITS: u32 = $float::MANTISSA_DIGITS - 1;
                // Adding this rounds to a whole number, and leaves k plus the exponent's bias in the low bits.
                const ROUNDER: $float = (3u64 << (FRACTION_BITS - 1)) as $float + ($float::MAX_EXP - 1) as $float;
                let (mut r, mut series) = ([0.0; RUN], [Self::of(TAYLOR[$degree]); RUN]);
                for lane in 0..RUN {
                    let x = if values[lane] < 0.0 { values[lane] } else { 0.0 };
                    let rounded = x.times_plus::<S>(Self::of(std::f64::consts::LOG2_E), ROUNDER);
                    let k = rounded - ROUNDER;
                    let rest = k.times_plus::<S>(Self::of(-LN2_TAIL), k.times_plus::<S>(Self::of(-LN2_HEAD), x));
                    r[lane] = if x > $floor { rest } else { 0.0 };
                    values[lane] = if x > $floor { $float::from_bits(rounded.to_bits() << FRACTION_BITS) } else { 0.0 };
                }
                for power in (0..$degree).rev() {
                    for lane in 0..RUN {
                        series[lane] = series[lane].times_plus::<S>(r[lane], Self::of(TAYLOR[power]));
                    }
                }
                for lane in 0..RUN {
                    values[lane] *= series[lane];
                }
            }

            #[inline(always)]
            fn splat<S: Simd>(simd: S, x: Self) -> S::$lanes {
                simd.$splat(x)
            }

            #[inline(always)]
            fn fused<S: Simd>(simd: S, a: S::$lanes, b: S::$lanes, c: S::$lanes) -> S::$lanes {
                simd.$fused(a, b, c)
            }

            #[inline(always)]
            fn lanes<S: Simd>(values: &[Self]) -> &[S::$lanes] {
                S::$view(values).0
            }

            #[inline(always)]
            fn lanes_mut<S: Simd>(values: &mut [Self]) -> &mut [S::$lanes] {
                S::$view_mut(values).0
            }
        }
    };
}

// The floors keep results, and their products with α, clear of the slow subnormal range.
real!(f32, f32s, splat_f32s, mul_add_e_f32s, as_simd_f32s, as_mut_simd_f32s, 7, -80.0);
real!(f64, f64s, splat_f64s, mul_add_e_f64s, as_simd_f64s, as_mut_simd_f64s, 13, -650.0);

#[cfg(test)]
mod tests {
    use super::*;

    fn exp<T: Real, S: Simd>(x: T) -> T {
        let mut values = [x; RUN];
        T::exp_of_negatives::<S>(&mut values);
        values[RUN - 1]
    }

    fn worst_error<T: Real, S: Simd>(_: S, floor: f64) -> f64 {
        let error = |x: T| (exp::<T, S>(x).widen() / x.widen().exp() - 1.0).abs();
        (0..20_000).map(|i| error(T::of(floor * (i as f64 / 20_000.0).powi(2)))).fold(0.0, f64::max)
    }

    #[test]
    fn exp_is_accurate_on_every_instruction_set() {
        assert!(with_simd!(|simd| worst_error::<f64, _>(simd, -640.0)) < 5e-16);
        assert!(with_simd!(|simd| worst_error::<f32, _>(simd, -79.0)) < 2e-7);
        assert!(worst_error::<f64, _>(pulp::Scalar::new(), -640.0) < 5e-16);
        assert!(worst_error::<f32, _>(pulp::Scalar::new(), -79.0) < 2e-7);
        assert_eq!(exp::<_, pulp::Scalar>(0f64), 1.0);
        assert_eq!(exp::<_, pulp::Scalar>(f32::NEG_INFINITY), 0.0);
    }
}
