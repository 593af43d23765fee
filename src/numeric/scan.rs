//! The two passes over a block that one SMO step makes.
//!
//! Slices are padded to a multiple of [`PADDING`]. A row is barred from a search by an infinite penalty,
//! which costs less than a branch. Ties go to the first row on every instruction set.

use pulp::Simd;
use pulp::bytemuck::{cast_slice, cast_slice_mut};

use super::lanes::{Real, with_simd};

/// Two registers of the widest instruction set.
pub const PADDING: usize = 8;

/// The place of the greatest `value + can_rise`, that sum, and the least `value + can_fall`.
pub type Extremes = (usize, f64, f64);

#[inline(always)]
fn pairs<S: Simd>(values: &[f64]) -> &[[S::f64s; 2]] {
    S::as_simd_f64s(values).0.as_chunks().0
}

/// Two registers from the front of `values`.
#[inline(always)]
fn widened<S: Simd, T: Real>(simd: S, values: &[T]) -> [S::f64s; 2] {
    let mut pair = [simd.splat_f64s(0.0); 2];
    for (out, value) in cast_slice_mut::<_, f64>(&mut pair).iter_mut().zip(values) {
        *out = value.widen();
    }
    pair
}

/// The greatest key that each lane of two registers has seen, and the turn in which it first did.
struct Greatest<S: Simd> {
    keys: [S::f64s; 2],
    turns: [S::f64s; 2],
    turn: S::f64s,
}

impl<S: Simd> Greatest<S> {
    #[inline(always)]
    fn above(simd: S, floor: f64) -> Self {
        Self { keys: [simd.splat_f64s(floor); 2], turns: [simd.splat_f64s(0.0); 2], turn: simd.splat_f64s(0.0) }
    }

    #[inline(always)]
    fn see(&mut self, simd: S, keys: [S::f64s; 2]) {
        for (k, key) in keys.into_iter().enumerate() {
            self.turns[k] = simd.select_f64s(simd.greater_than_f64s(key, self.keys[k]), self.turn, self.turns[k]);
            self.keys[k] = simd.max_f64s(self.keys[k], key);
        }
        self.turn = simd.add_f64s(self.turn, simd.splat_f64s(1.0));
    }

    /// The first place of the greatest key, and that key.
    #[inline(always)]
    fn found(&self, simd: S) -> (usize, f64) {
        let greatest = simd.reduce_max_f64s(simd.max_f64s(self.keys[0], self.keys[1]));
        let (keys, turns) = (cast_slice::<_, f64>(&self.keys), cast_slice::<_, f64>(&self.turns));
        let mut first = f64::INFINITY;
        for lane in 0..keys.len() {
            let place = if keys[lane] == greatest { turns[lane] * keys.len() as f64 + lane as f64 } else { first };
            first = if place < first { place } else { first };
        }
        (if first.is_finite() { first as usize } else { 0 }, greatest)
    }
}

/// The search for [`Extremes`].
struct Bounds<S: Simd> {
    high: Greatest<S>,
    low: [S::f64s; 2],
}

impl<S: Simd> Bounds<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self { high: Greatest::above(simd, f64::NEG_INFINITY), low: [simd.splat_f64s(f64::INFINITY); 2] }
    }

    #[inline(always)]
    fn see(&mut self, simd: S, value: &[S::f64s; 2], rise: &[S::f64s; 2], fall: &[S::f64s; 2]) {
        self.high.see(simd, [simd.add_f64s(value[0], rise[0]), simd.add_f64s(value[1], rise[1])]);
        for k in 0..2 {
            self.low[k] = simd.min_f64s(self.low[k], simd.add_f64s(value[k], fall[k]));
        }
    }

    #[inline(always)]
    fn found(&self, simd: S) -> Extremes {
        let (place, high) = self.high.found(simd);
        (place, high, simd.reduce_min_f64s(simd.min_f64s(self.low[0], self.low[1])))
    }
}

pub fn extremes(values: &[f64], can_rise: &[f64], can_fall: &[f64]) -> Extremes {
    with_simd!(|simd| extremes_with(simd, values, can_rise, can_fall))
}

#[inline(always)]
fn extremes_with<S: Simd>(simd: S, values: &[f64], rise: &[f64], fall: &[f64]) -> Extremes {
    let mut bounds = Bounds::new(simd);
    for ((value, rise), fall) in pairs::<S>(values).iter().zip(pairs::<S>(rise)).zip(pairs::<S>(fall)) {
        bounds.see(simd, value, rise, fall);
    }
    bounds.found(simd)
}

/// values −= step·(first − second), and then their [`extremes`].
pub fn shift<T: Real>(values: &mut [f64], step: f64, lines: [&[T]; 2], can_rise: &[f64], can_fall: &[f64]) -> Extremes {
    with_simd!(|simd| shift_with(simd, values, step, lines, can_rise, can_fall))
}

#[inline(always)]
fn shift_with<S: Simd, T: Real>(
    simd: S,
    values: &mut [f64],
    step: f64,
    [first, second]: [&[T]; 2],
    rise: &[f64],
    fall: &[f64],
) -> Extremes {
    let (mut bounds, step) = (Bounds::new(simd), simd.splat_f64s(step));
    let values = S::as_mut_simd_f64s(values).0.as_chunks_mut::<2>().0;
    let lines = first.chunks_exact(2 * S::F64_LANES).zip(second.chunks_exact(2 * S::F64_LANES));
    for (((value, rise), fall), (first, second)) in
        values.iter_mut().zip(pairs::<S>(rise)).zip(pairs::<S>(fall)).zip(lines)
    {
        let (first, second) = (widened(simd, first), widened(simd, second));
        for k in 0..2 {
            value[k] = simd.sub_f64s(value[k], simd.mul_f64s(step, simd.sub_f64s(first[k], second[k])));
        }
        bounds.see(simd, value, rise, fall);
    }
    bounds.found(simd)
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
pub fn best_partner<T: Real>(leader: &Leader<T>, values: &[f64], can_fall: &[f64], diagonal: &[f64]) -> usize {
    with_simd!(|simd| best_partner_with(simd, leader, values, can_fall, diagonal))
}

#[inline(always)]
fn best_partner_with<S: Simd, T: Real>(
    simd: S,
    leader: &Leader<T>,
    values: &[f64],
    fall: &[f64],
    diagonal: &[f64],
) -> usize {
    let (zero, minus_two) = (simd.splat_f64s(0.0), simd.splat_f64s(-2.0));
    let (top, own) = (simd.splat_f64s(leader.value), simd.splat_f64s(leader.diagonal));
    let floor = simd.splat_f64s(leader.least_curvature);
    let mut best = Greatest::above(simd, 0.0);
    let rows = pairs::<S>(values).iter().zip(pairs::<S>(fall)).zip(pairs::<S>(diagonal));
    for (((value, fall), diagonal), kernel) in rows.zip(leader.kernel.chunks_exact(2 * S::F64_LANES)) {
        let mut keys = widened(simd, kernel);
        for k in 0..2 {
            let gap = simd.max_f64s(simd.sub_f64s(top, simd.add_f64s(value[k], fall[k])), zero);
            let curvature = simd.mul_add_e_f64s(keys[k], minus_two, simd.add_f64s(own, diagonal[k]));
            keys[k] = simd.div_f64s(simd.mul_f64s(gap, gap), simd.max_f64s(curvature, floor));
        }
        best.see(simd, keys);
    }
    best.found(simd).0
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
            let (values, kernel, other) = (draw(&f64::from), draw(&|k| f64::from(k) / 8.0), draw(&f64::from));
            let rise = draw(&|k| if k < 3 { f64::NEG_INFINITY } else { 0.0 });
            let fall = draw(&|k| if k < 3 { f64::INFINITY } else { 0.0 });
            let (plain, found) = (pulp::Scalar::new(), extremes(&values, &rise, &fall));
            assert_eq!(found, extremes_with(plain, &values, &rise, &fall));
            assert_eq!(Some(found.0), (0..40).find(|&t| rise[t] == 0.0 && values[t] == found.1));

            let leader = Leader { value: found.1, diagonal: 1.0, kernel: &kernel, least_curvature: 1e-12 };
            let gain = |t: &usize| (found.1 - values[*t] - fall[*t]).max(0.0).powi(2) / (2.0 - 2.0 * kernel[*t]);
            let partner = (0..40).rev().max_by(|a, b| gain(a).total_cmp(&gain(b))).unwrap();
            assert_eq!(best_partner(&leader, &values, &fall, &[1.0; 40]), partner);
            assert_eq!(best_partner_with(plain, &leader, &values, &fall, &[1.0; 40]), partner);

            let wanted: Vec<f64> = (0..40).map(|t| values[t] - 0.5 * (kernel[t] - other[t])).collect();
            let (mut fast, mut slow, after) = (values.clone(), values, extremes(&wanted, &rise, &fall));
            assert_eq!(shift(&mut fast, 0.5, [&kernel, &other], &rise, &fall), after);
            assert_eq!(shift_with(plain, &mut slow, 0.5, [&kernel, &other], &rise, &fall), after);
            assert_eq!([&fast, &slow], [&wanted; 2]);
        }
    }
}
