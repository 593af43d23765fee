//! Sums over slices, in an order that is fixed so that results repeat to the bit.

use pulp::Simd;

use super::lanes::{RUN, Real, with_simd};

/// ⟨a, b⟩.
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    with_simd!(|simd| dot_with(simd, a, b))
}

#[inline(always)]
pub fn dot_with<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let (a, a_rest) = S::as_simd_f64s(a);
    let (b, b_rest) = S::as_simd_f64s(b);
    let (a_fours, a_last) = a.as_chunks::<4>();
    let (b_fours, b_last) = b.as_chunks::<4>();
    let mut sums = [simd.splat_f64s(0.0); 4];
    for (a, b) in a_fours.iter().zip(b_fours) {
        for k in 0..4 {
            sums[k] = simd.mul_add_e_f64s(a[k], b[k], sums[k]);
        }
    }
    for (&a, &b) in a_last.iter().zip(b_last) {
        sums[0] = simd.mul_add_e_f64s(a, b, sums[0]);
    }
    let mut sum = simd.reduce_sum_f64s(simd.add_f64s(simd.add_f64s(sums[0], sums[1]), simd.add_f64s(sums[2], sums[3])));
    for (a, b) in a_rest.iter().zip(b_rest) {
        sum += a * b;
    }
    sum
}

/// |a − b|².
pub fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    sum_of_terms([a, b, b], |a, b, _| (a - b) * (a - b))
}

/// ⟨a − origin, w⟩.
pub fn centred_dot(a: &[f64], origin: &[f64], w: &[f64]) -> f64 {
    sum_of_terms([a, origin, w], |a, origin, w| (a - origin) * w)
}

#[inline(always)]
fn sum_of_terms(slices: [&[f64]; 3], term: impl Fn(f64, f64, f64) -> f64) -> f64 {
    let [(a, a_rest), (b, b_rest), (c, c_rest)] = slices.map(<[f64]>::as_chunks::<8>);
    let mut sums = [0.0; 8];
    with_simd!(|_simd| for ((a, b), c) in a.iter().zip(b).zip(c) {
        for k in 0..8 {
            sums[k] += term(a[k], b[k], c[k]);
        }
    });
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).zip(c_rest).map(|((&a, &b), &c)| term(a, b, c)).sum::<f64>()
}

/// out += factor·x.
pub fn add_scaled(out: &mut [f64], factor: f64, x: &[f64]) {
    with_simd!(|simd| add_scaled_with(simd, out, factor, x));
}

#[inline(always)]
pub fn add_scaled_with<S: Simd, T: Real>(_: S, out: &mut [f64], factor: f64, x: &[T]) {
    for (out, x) in out.iter_mut().zip(x) {
        *out = x.widen().times_plus::<S>(factor, *out);
    }
}

/// The same to the bit as three calls of [`add_scaled_with`], in one pass over `out`.
#[inline(always)]
pub fn add_three_scaled<S: Simd, T: Real>(_: S, out: &mut [f64], [(a, x), (b, y), (c, z)]: [(f64, &[T]); 3]) {
    for (((out, x), y), z) in out.iter_mut().zip(x).zip(y).zip(z) {
        *out = z.widen().times_plus::<S>(c, y.widen().times_plus::<S>(b, x.widen().times_plus::<S>(a, *out)));
    }
}

/// out = exp(x − ceiling), where no x is above `ceiling`.
pub fn exp_below(out: &mut [f64], x: &[f64], ceiling: f64) {
    /// A run of the widest registers that [`with_simd`] has.
    const LENGTH: usize = 4 * RUN;
    with_simd!(|simd| for (out, x) in out.chunks_mut(LENGTH).zip(x.chunks(LENGTH)) {
        let mut powers = [0.0; LENGTH];
        powers.iter_mut().zip(x).for_each(|(power, x)| *power = (x - ceiling) * std::f64::consts::LOG2_E);
        exp2_in_place(simd, &mut powers);
        out.iter_mut().zip(powers).for_each(|(out, power)| *out = power);
    });
}

#[inline(always)]
fn exp2_in_place<S: Simd>(simd: S, powers: &mut [f64]) {
    for run in f64::lanes_mut::<S>(powers).as_chunks_mut::<RUN>().0 {
        *run = <f64 as Real>::exp2(simd, *run, 0.0);
    }
}

/// The Euclidean norm, which does not overflow while the values themselves are finite.
pub fn norm(x: &[f64]) -> f64 {
    let squares = dot(x, x);
    if (1e-280..1e280).contains(&squares) || squares.is_nan() {
        return squares.sqrt();
    }
    x.iter().fold(0.0, |norm, &value| f64::hypot(norm, value))
}

/// A hint that `values` will be read soon.
#[inline]
pub fn prefetch<T>(values: &[T]) {
    for _place in (0..values.len()).step_by(64 / size_of::<T>()) {
        #[cfg(target_arch = "x86_64")]
        #[allow(unsafe_code)]
        // SAFETY: every x86-64 processor has SSE, and a prefetch neither reads nor writes as far as the program can tell.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(
                values.as_ptr().wrapping_add(_place).cast(),
            );
        }
    }
}
