//! How far the active rows are from the optimality condition m(α) ≤ M(α), and which of them are farthest.

use super::state::SmoState;
use crate::numeric::lanes::with_simd;
use crate::numeric::scalar::ordered;
use crate::solver::svm::problem::DualProblem;

#[derive(Debug, Clone, Copy)]
pub enum IndexSet {
    Up,
    Low,
}

/// Each list has a key for each active row. A lower key is a worse violator, and a row outside the set has infinity.
#[derive(Default)]
pub struct Violators {
    /// Minus the gradient, over I_up.
    up: Vec<f64>,
    /// The gradient, over I_low.
    low: Vec<f64>,
    /// m(α) and M(α).
    up_max: f64,
    low_min: f64,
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

fn least(keys: &[f64]) -> f64 {
    least_by_period(keys, 64).into_iter().fold(f64::INFINITY, lesser)
}

/// The places of the `count` lowest finite keys, lowest first. `rows` are the rows that the keys belong to.
fn lowest(keys: &[f64], count: usize, rows: &[u32]) -> Vec<usize> {
    // If `count` groups each have a key within the threshold, no key beyond it is needed. Few others get past it.
    let mut least_of_groups = least_by_period(keys, 3 * count + 1);
    let threshold = least_of_groups.select_nth_unstable_by(count, f64::total_cmp).1.min(f64::MAX);
    let mut within = Vec::with_capacity(2 * count);
    for (place, &key) in keys.iter().enumerate() {
        if key <= threshold {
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

impl Violators {
    /// Takes up the active rows, and returns m(α) − M(α) over them. That is below 0 where there is room to spare.
    pub fn measure(&mut self, dual: &DualProblem, state: &SmoState) -> f64 {
        self.up.resize(state.active.len(), 0.0);
        self.low.resize(state.active.len(), 0.0);
        for ((&row, up), low) in state.active.iter().zip(&mut self.up).zip(&mut self.low) {
            let gradient = state.gradient[row as usize];
            let sets = dual.index_sets(row as usize, state.alpha[row as usize]);
            *up = -(gradient + sets.up);
            *low = gradient + sets.low;
        }
        self.up_max = -least(&self.up);
        self.low_min = least(&self.low);
        self.up_max - self.low_min
    }

    /// For each row, whether it is in no violating pair: under M(α) if it is in I_up, and over m(α) if in I_low.
    pub fn settled(&self) -> impl Iterator<Item = bool> {
        let Self { up_max, low_min, .. } = *self;
        self.up.iter().zip(&self.low).map(move |(&up, &low)| (-up < low_min) & (low > up_max))
    }

    pub fn drop_settled(&mut self) {
        let settled: Vec<bool> = self.settled().collect();
        for keys in [&mut self.up, &mut self.low] {
            let mut settled = settled.iter();
            keys.retain(|_| settled.next() == Some(&false));
        }
    }

    /// Keeps the row at a place from being taken.
    pub fn exclude(&mut self, place: usize) {
        self.up[place] = f64::INFINITY;
        self.low[place] = f64::INFINITY;
    }

    /// The `count` worst violators in one set, worst first, which are then excluded.
    pub fn take_worst(&mut self, set: IndexSet, count: usize, active: &[u32]) -> Vec<u32> {
        let keys = match set {
            IndexSet::Up => &self.up,
            IndexSet::Low => &self.low,
        };
        let places = lowest(keys, count, active);
        places.iter().for_each(|&place| self.exclude(place));
        places.into_iter().map(|place| active[place]).collect()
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
            let worst = lowest(&keys, count, &(0..keys.len() as u32).collect::<Vec<_>>());
            let mut sorted: Vec<f64> = keys.iter().copied().filter(|key| key.is_finite()).collect();
            sorted.sort_by(f64::total_cmp);
            sorted.truncate(count);
            prop_assert_eq!(worst.into_iter().map(|place| keys[place]).collect::<Vec<_>>(), sorted);
        }
    }
}
