//! The two passes over a block that one SMO step makes.
//!
//! Slices are padded to a multiple of [`PADDING`]. A row is barred from a search by an infinite penalty,
//! which costs less than a branch. Ties go to the first row on every instruction set.

use pulp::Simd;

use super::lanes::{Real, with_simd};

/// Two registers of the widest instruction set.
pub const PADDING: usize = 8;

/// Fills `keys` with `value + can_rise`, and returns the place of the greatest, its key,
/// and the least `value + can_fall`.
pub fn extremes(values: &[f64], can_rise: &[f64], can_fall: &[f64], keys: &mut [f64]) -> (usize, f64, f64) {
    with_simd!(|simd| extremes_with(simd, values, can_rise, can_fall, keys))
}

#[inline(always)]
fn pairs<S: Simd>(values: &[f64]) -> &[[S::f64s; 2]] {
    S::as_simd_f64s(values).0.as_chunks().0
}

#[inline(always)]
fn extremes_with<S: Simd>(simd: S, values: &[f64], rise: &[f64], fall: &[f64], keys: &mut [f64]) -> (usize, f64, f64) {
    let (mut high, mut low) = ([simd.splat_f64s(f64::NEG_INFINITY); 2], [simd.splat_f64s(f64::INFINITY); 2]);
    let out = S::as_mut_simd_f64s(keys).0.as_chunks_mut::<2>().0;
    for (((value, rise), fall), key) in pairs::<S>(values).iter().zip(pairs::<S>(rise)).zip(pairs::<S>(fall)).zip(out) {
        for k in 0..2 {
            key[k] = simd.add_f64s(value[k], rise[k]);
            high[k] = simd.max_f64s(high[k], key[k]);
            low[k] = simd.min_f64s(low[k], simd.add_f64s(value[k], fall[k]));
        }
    }
    let high = simd.reduce_max_f64s(simd.max_f64s(high[0], high[1]));
    (place_of(simd, keys, high), high, simd.reduce_min_f64s(simd.min_f64s(low[0], low[1])))
}

/// What [`best_partner`] needs to know of the pair's first row, `i`.
pub struct Leader<'a, T> {
    pub value: f64,
    pub diagonal: f64,
    /// K(xᵢ, x) for each row x.
    pub kernel: &'a [T],
    pub least_curvature: f64,
}

/// The row `j` that maximises `(valueᵢ − valueⱼ)² / (Kᵢᵢ + Kⱼⱼ − 2Kᵢⱼ)` among those of lower value that can fall.
pub fn best_partner<T: Real>(
    leader: &Leader<T>,
    values: &[f64],
    can_fall: &[f64],
    diagonal: &[f64],
    keys: &mut [f64],
) -> usize {
    with_simd!(|simd| best_partner_with(simd, leader, values, can_fall, diagonal, keys))
}

#[inline(always)]
fn best_partner_with<S: Simd, T: Real>(
    simd: S,
    leader: &Leader<T>,
    values: &[f64],
    fall: &[f64],
    diagonal: &[f64],
    keys: &mut [f64],
) -> usize {
    let (zero, minus_two) = (simd.splat_f64s(0.0), simd.splat_f64s(-2.0));
    let (top, own) = (simd.splat_f64s(leader.value), simd.splat_f64s(leader.diagonal));
    let floor = simd.splat_f64s(leader.least_curvature);
    let mut best = [zero; 2];
    for (key, value) in keys.iter_mut().zip(leader.kernel) {
        *key = value.widen();
    }
    let out = S::as_mut_simd_f64s(keys).0.as_chunks_mut::<2>().0;
    let rows = pairs::<S>(values).iter().zip(pairs::<S>(fall)).zip(pairs::<S>(diagonal));
    for (((value, fall), diagonal), key) in rows.zip(out) {
        for k in 0..2 {
            let gap = simd.max_f64s(simd.sub_f64s(top, simd.add_f64s(value[k], fall[k])), zero);
            let curvature = simd.mul_add_e_f64s(key[k], minus_two, simd.add_f64s(own, diagonal[k]));
            key[k] = simd.div_f64s(simd.mul_f64s(gap, gap), simd.max_f64s(curvature, floor));
            best[k] = simd.max_f64s(best[k], key[k]);
        }
    }
    place_of(simd, keys, simd.reduce_max_f64s(simd.max_f64s(best[0], best[1])))
}

/// The first place of `greatest`, which no key exceeds.
#[inline(always)]
fn place_of<S: Simd>(simd: S, keys: &[f64], greatest: f64) -> usize {
    const STRETCH: usize = 4 * PADDING;
    let mut start = 0;
    for stretch in keys.as_chunks::<STRETCH>().0 {
        let mut high = [simd.splat_f64s(f64::NEG_INFINITY); 2];
        for pair in pairs::<S>(stretch) {
            high = [simd.max_f64s(high[0], pair[0]), simd.max_f64s(high[1], pair[1])];
        }
        if simd.reduce_max_f64s(simd.max_f64s(high[0], high[1])) == greatest {
            break;
        }
        start += STRETCH;
    }
    keys[start..].iter().position(|&key| key == greatest).map_or(0, |place| start + place)
}

/// values −= step·(first − second).
pub fn shift_by_difference<T: Real>(values: &mut [f64], step: f64, first: &[T], second: &[T]) {
    with_simd!(|_simd| for ((value, first), second) in values.iter_mut().zip(first).zip(second) {
        *value -= step * (first.widen() - second.widen());
    });
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn vector_and_plain_searches_agree() {
        let mut rng = crate::numeric::seeded(1);
        for _ in 0..200 {
            let mut draw = |pick: &dyn Fn(u8) -> f64| (0..40).map(|_| pick(rng.random_range(0..8))).collect::<Vec<_>>();
            let (values, kernel) = (draw(&f64::from), draw(&|k| f64::from(k) / 8.0));
            let rise = draw(&|k| if k < 3 { f64::NEG_INFINITY } else { 0.0 });
            let fall = draw(&|k| if k < 3 { f64::INFINITY } else { 0.0 });
            let (plain, mut keys) = (pulp::Scalar::new(), vec![0.0; 40]);
            let found = extremes(&values, &rise, &fall, &mut keys);
            assert_eq!(found, extremes_with(plain, &values, &rise, &fall, &mut keys));
            assert_eq!(Some(found.0), (0..40).find(|&t| rise[t] == 0.0 && values[t] == found.1));
            let leader = Leader { value: found.1, diagonal: 1.0, kernel: &kernel, least_curvature: 1e-12 };
            assert_eq!(
                best_partner(&leader, &values, &fall, &[1.0; 40], &mut keys),
                best_partner_with(plain, &leader, &values, &fall, &[1.0; 40], &mut keys)
            );
        }
    }
}
