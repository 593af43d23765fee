//! Leaps: steps that move many α at once, where pair steps would zigzag.
//!
//! A leap keeps α feasible, and is dropped unless it raises the dual. Pair steps still finish the run, so `converged`
//! means the same with leaps as without.

mod free_rows;
mod interior;
mod landing;
mod schedule;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use landing::{Landing, Takeoff};
pub use schedule::Schedule;
use schedule::Sizes;

use super::problem::DualProblem;
use super::warm_start::made_feasible;
use crate::data::{Features, Matrix};
use crate::kernel::{FeatureMap, KernelSpec};
use crate::numeric::Threads;
use crate::solver::record::LeapKind;

/// The most explicit features for an interior-point leap, and the most values in a copy of them.
const MOST_FEATURES: f64 = 1000.0;
const MOST_COPIED: f64 = (1 << 22) as f64;

/// The memory that a leap's matrices may take.
pub const LEAP_BYTES: usize = 48 << 20;

/// Under a linear kernel no rows are cached, so the leap's rows may take half of what the cache has by default.
const UNUSED_CACHE_BYTES: usize = 512 << 20;

/// What leaps need beyond the dual problem.
pub struct Leaps {
    pub sizes: Sizes,
    x: Features,
}

/// How many explicit features the kernel gives these rows, if they are few enough for an interior-point leap.
pub fn few_features(kernel_spec: &KernelSpec, x: &Features) -> Option<usize> {
    let rows = x.rows();
    let count = FeatureMap::dimension(kernel_spec, x).filter(|&count| count <= MOST_FEATURES.min(rows as f64))?;
    let own_bytes = interior::BYTES_PER_ROW * rows;
    let fits_in_memory = if kernel_spec.is_identity() {
        own_bytes <= UNUSED_CACHE_BYTES.max(x.bytes())
    } else {
        own_bytes <= LEAP_BYTES && count * rows as f64 <= MOST_COPIED
    };
    fits_in_memory.then_some(count as usize)
}

impl Leaps {
    /// `None` for an indefinite kernel, whose dual has no one maximum to leap to.
    pub fn new(dual: &DualProblem, x: &Features) -> Option<Self> {
        let fitted = &dual.gram.fitted;
        let sizes = Sizes {
            rows: dual.len(),
            per_value: dual.gram.embedded.cost() as f64 / 3.0 + 4.0,
            is_linear: fitted.is_linear(),
            features: few_features(&fitted.kernel_spec, x),
        };
        dual.gram.is_definite().then(|| Self { sizes, x: x.clone() })
    }

    /// `None` if it would not raise the dual.
    pub fn try_one(&self, kind: LeapKind, from: &Takeoff, threads: &Threads) -> Option<Landing> {
        let landing = match kind {
            LeapKind::FreeRows => free_rows::walk(from.dual, from.alpha, from.gradient, threads),
            LeapKind::InteriorPoint => self.by_interior_point(from, threads),
        };
        landing.filter(|landing| landing.gain > 0.0 && landing.gain.is_finite())
    }

    /// φ(X).
    fn features(&self, dual: &DualProblem, threads: &Threads) -> Option<Arc<Matrix>> {
        let features = FeatureMap::fit(&dual.gram.fitted.kernel_spec, &self.x).ok()?.apply(&self.x, threads);
        let matrix = features.matrix()?;
        Some(match &**matrix {
            Matrix::Sparse(sparse) if sparse.is_mostly_full() => Arc::new(Matrix::Dense(sparse.to_dense())),
            Matrix::Sparse(_) | Matrix::Dense(_) => matrix.clone(),
        })
    }

    fn by_interior_point(&self, from: &Takeoff, threads: &Threads) -> Option<Landing> {
        let dual = from.dual;
        // At an optimum |w|² ≤ Σ α. So if any α reaches this bound, |w| / Σ α proves that there is no hard margin.
        let highest = from.narrowest.map_or(f64::INFINITY, |narrowest| narrowest.powi(-2));
        let bounds: Vec<f64> = dual.bounds.iter().map(|bound| bound.min(highest)).collect();
        let (alpha, iterations) =
            interior::Problem { x: &*self.features(dual, threads)?, y: &dual.y, bounds: &bounds, threads }.solve();
        let mut alpha = made_feasible(dual, alpha);

        let gradient = dual.gradient(&alpha, threads);
        let mut gain = dual.objective(&alpha, &gradient) - from.objective;

        // Putting α on their bounds has moved w a little, which the free rows can make up for.
        if let Some(walk) = free_rows::walk(dual, &alpha, &gradient, threads).filter(|walk| walk.gain > 0.0) {
            walk.write_into(&mut alpha);
            gain += walk.gain;
        }
        let moved = (0..).zip(alpha).filter(|&(row, alpha): &(u32, f64)| alpha != from.alpha[row as usize]);
        let (rows, alpha) = moved.unzip();
        Some(Landing { rows, alpha, iterations, gain })
    }
}
