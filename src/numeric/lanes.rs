//! Vector instructions chosen at run time, and the two precisions that they work in.

use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub};

use pulp::Simd;

/// Evaluates `$body` compiled for the instruction set `$simd`.
///
/// Only code inlined into the body is compiled for that set, so whatever it calls must be `#[inline(always)]`.
macro_rules! compiled_for {
    ($simd:ident, $body:expr) => {
        pulp::Simd::vectorize(
            $simd,
            $crate::numeric::lanes::once(
                #[inline(always)]
                || $body,
            ),
        )
    };
}

/// Evaluates `$body` with `$simd` bound to this processor's best instruction set of at most 256 bits.
///
/// A sum across a register's lanes belongs here, so that it has the same bits with AVX-512 as with AVX2.
macro_rules! with_simd {
    (|$simd:ident| $body:expr) => {
        'done: {
            #[cfg(target_arch = "x86_64")]
            if let Some($simd) = pulp::x86::V3::try_new() {
                break 'done $crate::numeric::lanes::compiled_for!($simd, $body);
            }
            #[cfg(target_arch = "aarch64")]
            if let Some($simd) = pulp::aarch64::Neon::try_new() {
                break 'done $crate::numeric::lanes::compiled_for!($simd, $body);
            }
            let $simd = pulp::Scalar::new();
            $body
        }
    };
}

/// As [`with_simd`], with AVX-512 where there is any. For work whose lanes never meet, so that the width changes no bit.
macro_rules! with_widest_simd {
    (|$simd:ident| $body:expr) => {
        'done: {
            #[cfg(target_arch = "x86_64")]
            if let Some($simd) = pulp::x86::V4::try_new() {
                break 'done $crate::numeric::lanes::compiled_for!($simd, $body);
            }
            $crate::numeric::lanes::with_simd!(|$simd| $body)
        }
    };
}
pub(crate) use {compiled_for, with_simd, with_widest_simd};

/// Evaluates `$body` with each instruction set that fuses its multiply-adds, real or imitated, and lists the results.
#[cfg(test)]
macro_rules! at_every_width {
    (|$simd:ident| $body:expr) => {{
        let mut results = vec![];
        let $simd = pulp::Scalar128b;
        results.push($body);
        let $simd = pulp::Scalar256b;
        results.push($body);
        let $simd = pulp::Scalar512b;
        results.push($body);
        #[cfg(target_arch = "x86_64")]
        {
            results.extend(pulp::x86::V3::try_new().map(|$simd| $body));
            results.extend(pulp::x86::V4::try_new().map(|$simd| $body));
        }
        results
    }};
}
#[cfg(test)]
pub(crate) use at_every_width;

/// Makes a closure `FnOnce` and no more. Any other is called through a shim, which the compiler leaves out of line
/// when the body is large, and then every vector instruction in it becomes a call.
#[inline(always)]
pub fn once<R, F: FnOnce() -> R>(work: F) -> F {
    work
}

/// Registers that go through a long chain of operations together, so that the processor always has one ready.
pub const RUN: usize = 4;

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
    /// 2^min(x, ceiling) for each x, and 0 where that would be too small to matter.
    fn exp2<S: Simd>(simd: S, run: [Self::Lanes<S>; RUN], ceiling: Self) -> [Self::Lanes<S>; RUN];
    fn sum<S: Simd>(simd: S, a: Self::Lanes<S>, b: Self::Lanes<S>) -> Self::Lanes<S>;
    fn product<S: Simd>(simd: S, a: Self::Lanes<S>, b: Self::Lanes<S>) -> Self::Lanes<S>;
    fn quotient<S: Simd>(simd: S, a: Self::Lanes<S>, b: Self::Lanes<S>) -> Self::Lanes<S>;
    fn splat<S: Simd>(simd: S, x: Self) -> Self::Lanes<S>;
    fn fused<S: Simd>(simd: S, a: Self::Lanes<S>, b: Self::Lanes<S>, c: Self::Lanes<S>) -> Self::Lanes<S>;
    fn lanes<S: Simd>(values: &[Self]) -> &[Self::Lanes<S>];
    fn lanes_mut<S: Simd>(values: &mut [Self]) -> &mut [Self::Lanes<S>];
}

/// The series of 2ˣ: (ln 2)ᵏ / k! for k = 0, 1, 2, …
const TAYLOR: [f64; 14] = {
    let mut terms = [1.0; 14];
    let mut k = 1;
    while k < terms.len() {
        terms[k] = terms[k - 1] * std::f64::consts::LN_2 / k as f64;
        k += 1;
    }
    terms
};

/// Its first eight terms as seven. On ±½, x⁷ is within 2⁻¹³ of the lower terms of its Chebyshev polynomial.
const SHORT_SERIES: [f64; 7] = {
    let [c0, c1, c2, c3, c4, c5, c6, c7, ..] = TAYLOR;
    [c0, c1 + c7 * 7.0 / 4096.0, c2, c3 - c7 * 7.0 / 128.0, c4, c5 + c7 * 7.0 / 16.0, c6]
};

macro_rules! real {
    (
        $float:ident, $bits:ident, $lanes:ident, series $series:expr, floor $floor:expr,
        [$splat:ident, $add:ident, $sub:ident, $mul:ident, $div:ident, $fused:ident],
        [$min:ident, $max:ident, $greater:ident, $select:ident, $view:ident, $view_mut:ident]
    ) => {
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

            /// 2ˣ = 2ᵏ·2ʳ, where k is the whole number nearest x.
            #[inline(always)]
            fn exp2<S: Simd>(simd: S, run: [S::$lanes; RUN], ceiling: Self) -> [S::$lanes; RUN] {
                const FRACTION_BITS: u32 = $float::MANTISSA_DIGITS - 1;
                // Adding this rounds to a whole number, and leaves k plus the exponent's bias in the low bits.
                const ROUNDER: $float = (3u64 << (FRACTION_BITS - 1)) as $float + ($float::MAX_EXP - 1) as $float;
                let rounder = simd.$splat(ROUNDER);
                let floor = simd.$splat($floor);
                let zero = simd.$splat(0.0);
                let mut r = run;
                let mut scale = run;
                let mut series = [simd.$splat(Self::of($series[$series.len() - 1])); RUN];
                for k in 0..RUN {
                    let x = simd.$max(simd.$min(run[k], simd.$splat(ceiling)), floor);
                    let mut rounded = [simd.$add(x, rounder)];
                    r[k] = simd.$sub(x, simd.$sub(rounded[0], rounder));
                    for bits in pulp::bytemuck::cast_slice_mut::<_, $bits>(&mut rounded) {
                        *bits <<= FRACTION_BITS;
                    }
                    // An exponent field of 0 is the number 0 already.
                    let is_zero_at_floor = $floor == (1 - $float::MAX_EXP) as $float;
                    scale[k] = if is_zero_at_floor {
                        rounded[0]
                    } else {
                        simd.$select(simd.$greater(x, floor), rounded[0], zero)
                    };
                }
                for power in (0..$series.len() - 1).rev() {
                    for k in 0..RUN {
                        series[k] = simd.$fused(series[k], r[k], simd.$splat(Self::of($series[power])));
                    }
                }
                for k in 0..RUN {
                    series[k] = simd.$mul(series[k], scale[k]);
                }
                series
            }

            #[inline(always)]
            fn sum<S: Simd>(simd: S, a: S::$lanes, b: S::$lanes) -> S::$lanes {
                simd.$add(a, b)
            }

            #[inline(always)]
            fn product<S: Simd>(simd: S, a: S::$lanes, b: S::$lanes) -> S::$lanes {
                simd.$mul(a, b)
            }

            #[inline(always)]
            fn quotient<S: Simd>(simd: S, a: S::$lanes, b: S::$lanes) -> S::$lanes {
                simd.$div(a, b)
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

// Products with α are taken in `f64`, whose floor keeps them clear of the slow subnormal range.
real! {
    f32, u32, f32s, series SHORT_SERIES, floor -127.0,
    [splat_f32s, add_f32s, sub_f32s, mul_f32s, div_f32s, mul_add_e_f32s],
    [min_f32s, max_f32s, greater_than_f32s, select_f32s, as_simd_f32s, as_mut_simd_f32s]
}
real! {
    f64, u64, f64s, series TAYLOR, floor -940.0,
    [splat_f64s, add_f64s, sub_f64s, mul_f64s, div_f64s, mul_add_e_f64s],
    [min_f64s, max_f64s, greater_than_f64s, select_f64s, as_simd_f64s, as_mut_simd_f64s]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn exp2<T: Real, S: Simd>(simd: S, x: T) -> T {
        let mut values = [T::default(); 16];
        T::lanes_mut::<S>(&mut values)[0] = T::exp2(simd, [T::splat(simd, x); RUN], T::of(0.0))[RUN - 1];
        values[0]
    }

    fn worst_error<T: Real, S: Simd>(simd: S, floor: f64) -> f64 {
        let error = |x: T| (exp2(simd, x).widen() / x.widen().exp2() - 1.0).abs();
        (0..20_000).map(|i| error(T::of(floor * (i as f64 / 20_000.0).powi(2)))).fold(0.0, f64::max)
    }

    #[test]
    fn exp_is_accurate_on_every_instruction_set() {
        assert!(at_every_width!(|simd| worst_error::<f64, _>(simd, -930.0)).iter().all(|&error| error < 5e-16));
        assert!(at_every_width!(|simd| worst_error::<f32, _>(simd, -114.0)).iter().all(|&error| error < 2e-7));
        assert!(worst_error::<f64, _>(pulp::Scalar::new(), -930.0) < 5e-16);
        assert!(worst_error::<f32, _>(pulp::Scalar::new(), -114.0) < 2e-7);
        assert_eq!(exp2(pulp::Scalar::new(), 0f64), 1.0);
        assert_eq!(exp2(pulp::Scalar::new(), f32::NEG_INFINITY), 0.0);
    }
}
