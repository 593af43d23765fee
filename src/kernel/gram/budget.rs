//! Memory that several holders draw on.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The bytes that are still free.
#[derive(Debug)]
pub struct Budget(AtomicUsize);

/// What one holder has taken. The budget gets it back when this is dropped.
#[derive(Debug)]
pub struct Loan {
    budget: Arc<Budget>,
    bytes: AtomicUsize,
}

impl Budget {
    pub fn new(bytes: usize) -> Self {
        Self(bytes.into())
    }

    pub fn room(&self) -> usize {
        self.0.load(Ordering::Relaxed)
    }
}

impl Loan {
    pub fn new(budget: Arc<Budget>) -> Self {
        Self { budget, bytes: 0.into() }
    }

    /// How much more could be taken.
    pub fn room(&self) -> usize {
        self.budget.room()
    }

    /// Takes so much more if the budget has it, and says whether it had.
    pub fn take(&self, bytes: usize) -> bool {
        let taken = self.budget.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |free| free.checked_sub(bytes));
        if taken.is_ok() {
            self.bytes.fetch_add(bytes, Ordering::Relaxed);
        }
        taken.is_ok()
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        self.budget.0.fetch_add(*self.bytes.get_mut(), Ordering::Relaxed);
    }
}
