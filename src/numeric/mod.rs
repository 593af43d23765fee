//! Arithmetic that knows nothing of datasets or models.

pub mod cholesky;
pub mod conjugate_gradients;
pub mod factor;
pub mod gram;
pub mod lanes;
pub mod pages;
pub mod pca;
mod ranked;
pub mod scalar;
pub mod scan;
mod threads;
pub mod tile;
pub mod vector;

pub use ranked::RankedSet;
pub use threads::Threads;

/// The seeded generator behind every split and toy. Its stream is the same on every machine.
pub fn seeded(seed: u64) -> rand_pcg::Pcg64 {
    rand::SeedableRng::seed_from_u64(seed)
}

/// The least and the greatest of the finite values.
pub fn extent(values: impl IntoIterator<Item = f64>) -> Option<(f64, f64)> {
    let widen = |(low, high): (f64, f64), x: f64| (low.min(x), high.max(x));
    let (low, high) = values.into_iter().filter(|x| x.is_finite()).fold((f64::INFINITY, f64::NEG_INFINITY), widen);
    (low <= high).then_some((low, high))
}

/// The `count` items of greatest `size`, greatest first. Ties keep their order.
pub fn largest<T>(items: impl IntoIterator<Item = T>, count: usize, size: impl Fn(&T) -> f64) -> Vec<T> {
    let cut = |kept: &mut Vec<T>| {
        kept.sort_by(|a, b| size(b).total_cmp(&size(a)));
        kept.truncate(count);
    };
    let mut kept = Vec::new();
    let mut bar = f64::NEG_INFINITY;
    for item in items {
        if size(&item) >= bar {
            kept.push(item);
        }
        if kept.len() > count.saturating_mul(2).max(64) {
            cut(&mut kept);
            bar = kept.last().map_or(bar, &size);
        }
    }
    cut(&mut kept);
    kept
}
