//! Kernels that are positive semi-definite on some rows and not on others.

use ndarray::Array2;

use super::{Code, Finding};
use crate::kernel::{FittedKernel, Kernel};
use crate::numeric::{Threads, cholesky};
use crate::run::Prepared;

/// The most rows that are tried, evenly spaced, and the most operations that their kernel values may take.
const MOST_ROWS: usize = 1500;
const MOST_OPERATIONS: usize = 30_000_000;
/// An eigenvalue may be this share of the greatest value below 0, as it is after rounding for a file.
const ROUNDING: f64 = 1e-4;

pub fn of_prepared(prepared: &Prepared) -> Option<Finding> {
    let spec = &prepared.plan.kernel_spec;
    let x = &prepared.problem.train.x;
    let cost = match spec.kernel.inexact().zip(x.sequences()) {
        Some((inexact, sequences)) => {
            let kernel = Some(inexact.on(sequences.alphabet)).filter(|kernel| !kernel.is_always_definite())?;
            kernel.cost(sequences.length_range().1)
        }
        None => (spec.kernel == Kernel::Precomputed).then_some(1)?,
    };
    let count = (MOST_OPERATIONS / cost.max(1)).isqrt().min(MOST_ROWS).min(x.rows());
    let sample = x.select(&(0..count).map(|place| (place * x.rows() / count) as u32).collect::<Vec<_>>());

    let threads = Threads::new(prepared.plan.threads);
    let fitted = FittedKernel::fit(spec, &sample, &threads).ok()?;
    let all: Vec<u32> = (0..count as u32).collect();
    let values = fitted.matrix(&fitted.embed(&sample, &threads), &all, &all, &threads);
    let slack = ROUNDING * values.iter().fold(1e-100, |most: f64, value| most.max(value.abs()));
    let matrix = Array2::from_shape_vec((count, count), values).ok()? + slack * Array2::eye(count);
    (!cholesky::is_definite(matrix)).then(|| {
        let effect = "SMO ends at a local optimum, and |w|, the margin and the gap may mislead";
        Finding::warning(
            Code::IndefiniteKernel,
            format!("The {} kernel is not positive semi-definite on these rows: {effect}.", spec.kernel.name()),
        )
    })
}
