//! The two passes over a block that one SMO step makes.
//!
//! Slices are padded to a multiple of [`PADDING`]. `up` and `low` are masks for I_up and I_low: 0 for a member, and
//! else the infinity that loses the search, which costs less than a branch. Ties go to the first row on every instruction set.

use pulp::Simd;
use pulp::bytemuck::{cast_slice, cast_slice_mut};

use super::lanes::{Real, with_widest_simd};

/// Two registers of the widest instruction set.
pub const PADDING: usize = 16;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Extremes {
    /// The greatest gradient over I_up, and its place.
    pub up_max: f64,
    pub up_place: usize,
    /// The least over I_low.
    pub low_min: f64,
}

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
struct ExtremesSearch<S: Simd> {
    greatest: Greatest<S>,
    least: [S::f64s; 2],
}

impl<S: Simd> ExtremesSearch<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self { greatest: Greatest::above(simd, f64::NEG_INFINITY), least: [simd.splat_f64s(f64::INFINITY); 2] }
    }

    #[inline(always)]
    fn see(&mut self, simd: S, gradient: &[S::f64s; 2], up: &[S::f64s; 2], low: &[S::f64s; 2]) {
        self.greatest.see(simd, [simd.add_f64s(gradient[0], up[0]), simd.add_f64s(gradient[1], up[1])]);
        for k in 0..2 {
            self.least[k] = simd.min_f64s(self.least[k], simd.add_f64s(gradient[k], low[k]));
        }
    }

    #[inline(always)]
    fn found(&self, simd: S) -> Extremes {
        let (up_place, up_max) = self.greatest.found(simd);
        let low_min = simd.reduce_min_f64s(simd.min_f64s(self.least[0], self.least[1]));
        Extremes { up_max, up_place, low_min }
    }
}

pub fn extremes(gradients: &[f64], up: &[f64], low: &[f64]) -> Extremes {
    with_widest_simd!(|simd| extremes_with(simd, gradients, up, low))
}

#[inline(always)]
fn extremes_with<S: Simd>(simd: S, gradients: &[f64], up: &[f64], low: &[f64]) -> Extremes {
    let mut search = ExtremesSearch::new(simd);
    for ((gradient, up), low) in pairs::<S>(gradients).iter().zip(pairs::<S>(up)).zip(pairs::<S>(low)) {
        search.see(simd, gradient, up, low);
    }
    search.found(simd)
}

/// gradients −= step·(first − second), and then their [`extremes`].
pub fn update_gradient<T: Real>(
    gradients: &mut [f64],
    step: f64,
    lines: [&[T]; 2],
    up: &[f64],
    low: &[f64],
) -> Extremes {
    with_widest_simd!(|simd| update_gradient_with(simd, gradients, step, lines, up, low))
}

#[inline(always)]
fn update_gradient_with<S: Simd, T: Real>(
    simd: S,
    gradients: &mut [f64],
    step: f64,
    [first, second]: [&[T]; 2],
    up: &[f64],
    low: &[f64],
) -> Extremes {
    let mut search = ExtremesSearch::new(simd);
    let step = simd.splat_f64s(step);
    let gradients = S::as_mut_simd_f64s(gradients).0.as_chunks_mut::<2>().0;
    let lines = first.chunks_exact(2 * S::F64_LANES).zip(second.chunks_exact(2 * S::F64_LANES));
    for (((gradient, up), low), (first, second)) in
        gradients.iter_mut().zip(pairs::<S>(up)).zip(pairs::<S>(low)).zip(lines)
    {
        let first = widened(simd, first);
        let second = widened(simd, second);
        for k in 0..2 {
            gradient[k] = simd.sub_f64s(gradient[k], simd.mul_f64s(step, simd.sub_f64s(first[k], second[k])));
        }
        search.see(simd, gradient, up, low);
    }
    search.found(simd)
}

/// What [`second_order_partner`] needs to know of the pair's first row, `i`.
pub struct First<'a, T> {
    pub gradient: f64,
    pub diagonal: f64,
    /// K(xᵢ, x) for each row x.
    pub kernel: &'a [T],
    pub tau: f64,
}

/// The row t of I_low that maximises bᵢₜ² / āᵢₜ, where bᵢₜ = gradientᵢ − gradientₜ > 0 and
/// āᵢₜ = max(Kᵢᵢ + Kₜₜ − 2Kᵢₜ, τ).
pub fn second_order_partner<T: Real>(first: &First<T>, gradients: &[f64], low: &[f64], diagonal: &[f64]) -> usize {
    with_widest_simd!(|simd| second_order_partner_with(simd, first, gradients, low, diagonal))
}

#[inline(always)]
fn second_order_partner_with<S: Simd, T: Real>(
    simd: S,
    first: &First<T>,
    gradients: &[f64],
    low: &[f64],
    diagonal: &[f64],
) -> usize {
    let zero = simd.splat_f64s(0.0);
    let minus_two = simd.splat_f64s(-2.0);
    let gradient_i = simd.splat_f64s(first.gradient);
    let k_ii = simd.splat_f64s(first.diagonal);
    let tau = simd.splat_f64s(first.tau);
    let mut best = Greatest::above(simd, 0.0);
    let rows = pairs::<S>(gradients).iter().zip(pairs::<S>(low)).zip(pairs::<S>(diagonal));
    for (((gradient, low), diagonal), kernel) in rows.zip(first.kernel.chunks_exact(2 * S::F64_LANES)) {
        let mut keys = widened(simd, kernel);
        for k in 0..2 {
            let violation = simd.max_f64s(simd.sub_f64s(gradient_i, simd.add_f64s(gradient[k], low[k])), zero);
            let curvature = simd.mul_add_e_f64s(keys[k], minus_two, simd.add_f64s(k_ii, diagonal[k]));
            keys[k] = simd.div_f64s(simd.mul_f64s(violation, violation), simd.max_f64s(curvature, tau));
        }
        best.see(simd, keys);
    }
    best.found(simd).0
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::numeric::lanes::at_every_width;

    #[test]
    fn vector_and_plain_searches_agree() {
        let mut rng = crate::numeric::seeded(1);
        for _ in 0..200 {
            let mut draw = |pick: &dyn Fn(u8) -> f64| (0..48).map(|_| pick(rng.random_range(0..8))).collect::<Vec<_>>();
            let gradients = draw(&f64::from);
            let kernel = draw(&|k| f64::from(k) / 8.0);
            let other = draw(&f64::from);
            let up = draw(&|k| if k < 3 { f64::NEG_INFINITY } else { 0.0 });
            let low = draw(&|k| if k < 3 { f64::INFINITY } else { 0.0 });
            let plain = pulp::Scalar::new();
            let found = extremes(&gradients, &up, &low);
            assert_eq!(found, extremes_with(plain, &gradients, &up, &low));
            assert!(at_every_width!(|simd| extremes_with(simd, &gradients, &up, &low) == found).iter().all(|&is| is));
            assert_eq!(Some(found.up_place), (0..48).find(|&t| up[t] == 0.0 && gradients[t] == found.up_max));

            let first = First { gradient: found.up_max, diagonal: 1.0, kernel: &kernel, tau: 1e-12 };
            let gain = |t: &usize| (found.up_max - gradients[*t] - low[*t]).max(0.0).powi(2) / (2.0 - 2.0 * kernel[*t]);
            let partner = (0..48).rev().max_by(|a, b| gain(a).total_cmp(&gain(b))).unwrap();
            assert_eq!(second_order_partner(&first, &gradients, &low, &[1.0; 48]), partner);
            assert_eq!(second_order_partner_with(plain, &first, &gradients, &low, &[1.0; 48]), partner);
            let partners =
                at_every_width!(|simd| second_order_partner_with(simd, &first, &gradients, &low, &[1.0; 48]));
            assert!(partners.iter().all(|&found| found == partner));

            let wanted: Vec<f64> = (0..48).map(|t| gradients[t] - 0.5 * (kernel[t] - other[t])).collect();
            let expected = (extremes(&wanted, &up, &low), wanted);
            let updated = |update: &dyn Fn(&mut [f64]) -> Extremes| {
                let mut gradients = gradients.clone();
                (update(&mut gradients), gradients)
            };
            let lines = [&kernel[..], &other];
            assert_eq!(updated(&|all| update_gradient(all, 0.5, lines, &up, &low)), expected);
            assert_eq!(updated(&|all| update_gradient_with(plain, all, 0.5, lines, &up, &low)), expected);
            let all = at_every_width!(|simd| updated(&|all| update_gradient_with(simd, all, 0.5, lines, &up, &low)));
            assert!(all.iter().all(|found| *found == expected));
        }
    }
}
