//! How the active rows stand against the KKT conditions between two blocks, and which of them stand worst.

use super::dual::Dual;
use super::state::SmoState;
use crate::numeric::lanes::with_simd;
use crate::numeric::scalar::ordered;

#[derive(Default)]
pub struct Standing {
    /// For each active row, −F if its α·y can rise, and F if it can fall; else infinity. Lower is worse on both sides.
    keys: [Vec<f64>; 2],
    /// The lowest key on each side.
    lowest: [f64; 2],
}

#[inline(always)]
fn lesser(a: f64, b: f64) -> f64 {
    if b < a { b } else { a }
}

/// For each place up to `period`, the least of the keys that stand a multiple of `period` from it.
fn least_by_period(keys: &[f64], period: usize) -> Vec<f64> {
    let mut least = vec![f64::INFINITY; period];
    with_simd!(|_simd| for keys in keys.chunks(period) {
        for (least, &key) in least.iter_mut().zip(keys) {
            *least = lesser(*least, key);
        }
    });
    least
}

impl Standing {
    pub fn measure(&mut self, dual: &Dual, state: &SmoState) {
        self.keys.iter_mut().for_each(|keys| keys.resize(state.active.len(), 0.0));
        let [rising, falling] = &mut self.keys;
        for ((&row, rising), falling) in state.active.iter().zip(rising).zip(falling) {
            let (implied, barriers) =
                (state.implied[row as usize], dual.barriers(row as usize, state.alpha[row as usize]));
            (*rising, *falling) = (-(implied + barriers[0]), implied + barriers[1]);
        }
        self.lowest =
            self.keys.each_ref().map(|keys| least_by_period(keys, 64).into_iter().fold(f64::INFINITY, lesser));
    }

    /// The KKT violation, which is below 0 where there is room to spare.
    pub fn violation(&self) -> f64 {
        -self.lowest[0] - self.lowest[1]
    }

    /// For each row, whether it is at a bound and in no violating pair.
    pub fn settled(&self) -> impl Iterator<Item = bool> {
        let ([rising, falling], lowest) = (&self.keys, self.lowest);
        rising.iter().zip(falling).map(move |(&rising, &falling)| (rising > -lowest[1]) & (falling > -lowest[0]))
    }

    pub fn drop_settled(&mut self) {
        let settled: Vec<bool> = self.settled().collect();
        for keys in &mut self.keys {
            let mut settled = settled.iter();
            keys.retain(|_| settled.next() == Some(&false));
        }
    }

    /// Rules a row out of [`Self::worst`].
    pub fn take(&mut self, place: usize) {
        self.keys.iter_mut().for_each(|keys| keys[place] = f64::INFINITY);
    }

    /// The places of the `count` worst violators on one side, worst first. `rows` are the active rows.
    pub fn worst(&self, side: usize, count: usize, rows: &[u32]) -> Vec<usize> {
        let keys = &self.keys[side];
        // If `count` groups each have a key within the bar, no key beyond it is needed. Few others get past it.
        let bar = least_by_period(keys, 3 * count + 1).select_nth_unstable_by(count, f64::total_cmp).1.min(f64::MAX);
        let mut within = Vec::with_capacity(2 * count);
        for (place, &key) in keys.iter().enumerate() {
            if key <= bar {
                // Ties, as at α = 0, are broken by a scrambled order, so that a sorted file gives a mixed block.
                within.push((ordered(key), rows[place].wrapping_mul(0x9e37_79b9), place as u32));
            }
        }
        if within.len() > 2 * count {
            within.select_nth_unstable(count);
            within.truncate(count);
        }
        within.sort_unstable();
        within.into_iter().take(count).map(|(.., place)| place as usize).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::cases(200))]
        #[test]
        fn the_worst_are_those_that_sorting_finds(keys in prop::collection::vec(prop::option::of(-9..9i8), 1..200), count in 0..40usize) {
            let keys: Vec<f64> = keys.into_iter().map(|key| key.map_or(f64::INFINITY, f64::from)).collect();
            let standing = Standing { keys: [keys.clone(), Vec::new()], lowest: [0.0; 2] };
            let worst = standing.worst(0, count, &(0..keys.len() as u32).collect::<Vec<_>>());
            let mut sorted: Vec<f64> = keys.iter().copied().filter(|key| key.is_finite()).collect();
            sorted.sort_by(f64::total_cmp);
            sorted.truncate(count);
            prop_assert_eq!(worst.into_iter().map(|place| keys[place]).collect::<Vec<_>>(), sorted);
        }
    }
}
