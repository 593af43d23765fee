//! Products by look-up, for ℓ-mers so short that a sequence's whole table takes less time than comparing them.
//!
//! It is only for kernels whose c are whole. Rounding then makes the table exact, and the products have the bits of counted ones.

use super::{KmerWeights, MismatchKernel};
use crate::numeric::Threads;
use crate::numeric::lanes::Real;

const MOST_KMERS: usize = 4096;

pub struct ShortWords {
    kernel: MismatchKernel,
    /// Each sequence's ℓ-mers, by their numbers.
    numbers: Vec<Vec<u16>>,
}

impl ShortWords {
    /// `None` if the kernel does not suit.
    pub fn pack(kernel: &MismatchKernel, sequences: &[&[u8]]) -> Option<Self> {
        kernel
            .table_size()
            .filter(|&size| size <= MOST_KMERS && kernel.coefficients.iter().all(|c| c.fract() == 0.0))?;
        let numbers_of = |sequence: &&[u8]| {
            let mut numbers = Vec::with_capacity(sequence.len());
            kernel.each_number(sequence, |number, _| numbers.push(number as u16));
            numbers
        };
        Some(Self { kernel: kernel.clone(), numbers: sequences.iter().map(numbers_of).collect() })
    }

    /// Fills `out` with the product of `sequence` and each packed one.
    pub fn products<T: Real>(&self, sequence: &[u8], out: &mut [T]) {
        let Some(table) = KmerWeights::new(&self.kernel, [(sequence, 1.0)].into_iter(), &Threads::ONE) else { return };
        let whole: Vec<u64> = table.weights.iter().map(|weight| (weight + 0.5) as u64).collect();
        for (out, numbers) in out.iter_mut().zip(&self.numbers) {
            *out = T::of(numbers.iter().map(|&number| whole[usize::from(number)]).sum::<u64>() as f64);
        }
    }
}
