//! A set of rows on parts of which many fits are made, and the kernel work that those share.

use std::sync::{Arc, Mutex, PoisonError};

use super::budget::Budget;
use super::embedded::EmbeddedRows;
use super::line_store::{LineStore, StoredRows};
use super::matrix::Gram;
use super::packed_chunk::Output;
use crate::data::Features;
use crate::error::Result;
use crate::kernel::KernelSpec;
use crate::numeric::Threads;

pub struct SharedRows {
    x: Features,
    keeps: Keeps,
    budget: Arc<Budget>,
    /// Of all the rows, under the kernels last asked for, oldest first.
    grams: Mutex<Vec<Arc<Gram>>>,
}

/// Which lines are kept.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Keeps {
    Nothing,
    /// For vectors alone.
    Products,
    /// For as long as a fit has them, and beyond that for the last so many kernels, which may be none.
    Values {
        kernels: usize,
    },
}

/// The rows that one fit trains on, or those that it holds out.
#[derive(Clone, Copy)]
pub struct Subset<'a> {
    pub x: &'a Features,
    /// Where they stand among the shared rows, if they are among them.
    pub places: Option<&'a [u32]>,
}

impl SharedRows {
    pub fn new(x: Features, keeps: Keeps, budget: Arc<Budget>) -> Self {
        Self { x, keeps, budget, grams: Mutex::default() }
    }

    /// The kernel is fitted to all the rows, whatever is kept, so that the budget changes no bit.
    fn gram(&self, spec: &KernelSpec, block_size: usize, threads: &Threads) -> Result<Arc<Gram>> {
        let mut grams = self.grams.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(gram) = grams.iter().find(|gram| gram.fitted.kernel_spec == *spec) {
            return Ok(gram.clone());
        }
        let mut gram = Gram::new(spec, &self.x, Some(block_size.min(self.x.rows())), threads)?;
        let store = self.store_for(&gram, grams.last().map(Arc::as_ref));
        gram.embedded.stored = store.map(|store| StoredRows { store, places: gram.all_rows().into() });
        let gram = Arc::new(gram);
        grams.push(gram.clone());
        let most = if let Keeps::Values { kernels } = self.keeps { kernels } else { 1 };
        if grams.len() > most {
            grams.remove(0);
        }
        Ok(gram)
    }

    fn store_for(&self, gram: &Gram, last: Option<&Gram>) -> Option<Arc<LineStore>> {
        let new =
            |holds| Arc::new(LineStore::new(gram.fitted.clone(), gram.embedded.clone(), holds, self.budget.clone()));
        match self.keeps {
            _ if !gram.fitted.has_repeatable_products(&gram.embedded) => None,
            Keeps::Nothing => None,
            Keeps::Values { .. } => Some(new(Output::KernelValues)),
            Keeps::Products => {
                let last = last.and_then(|last| Some(last.embedded.stored.as_ref()?.store.clone()));
                Some(
                    last.filter(|store| store.fitted.has_products_of(&gram.fitted))
                        .unwrap_or_else(|| new(Output::Products)),
                )
            }
        }
    }

    /// The kernel matrix of `train`, for SMO in blocks of `block_size`, and `held` as that kernel takes them.
    pub fn split(
        &self,
        spec: &KernelSpec,
        block_size: usize,
        [train, held]: [Subset; 2],
        threads: &Threads,
    ) -> Result<(Gram, EmbeddedRows)> {
        let whole = self.gram(spec, block_size, threads)?;
        let embed = |Subset { x, places }| match places {
            // Rows that the kernel takes as they are need no second copy.
            Some(places) if whole.embedded.x.shares_values_with(&self.x) => whole.embedded.select(places, x.clone()),
            Some(places) if places.len() == self.x.rows() => whole.embedded.clone(),
            Some(places) => whole.embedded.select(places, whole.embedded.x.select(places)),
            None => whole.fitted.embed(x, threads),
        };
        Ok((Gram::of(whole.fitted.clone(), embed(train)), embed(held)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::Kernel;
    use crate::testing::{start, table};

    #[test]
    fn products_are_kept_within_the_budget_and_serve_every_gamma() {
        let x = start(&table(1, 400, 200), "").prepared().problem.train.x.clone();
        let all: Vec<u32> = (0..400).collect();
        let rows = Subset { x: &x, places: Some(&all) };
        for (bytes, holds_all) in [(4 << 20, true), (1 << 20, false)] {
            let budget = Arc::new(Budget::new(bytes));
            let shared = SharedRows::new(x.clone(), Keeps::Products, budget.clone());
            let room_after = [0.01, 0.002].map(|gamma| {
                let spec = KernelSpec { kernel: Kernel::Rbf { gamma }, normalize: false };
                let (gram, _) = shared.split(&spec, 400, [rows, rows], &Threads::ONE).unwrap();
                let alone = Gram::new(&spec, &x, Some(400), &Threads::ONE).unwrap();
                assert_eq!(gram.matrix(&all, &Threads::ONE), alone.matrix(&all, &Threads::ONE));
                let stored = gram.embedded.stored.as_ref().unwrap();
                assert!(stored.line::<f64>(0).is_some());
                assert_eq!(all.iter().all(|&row| stored.line::<f64>(row).is_some()), holds_all);
                budget.room()
            });
            assert_eq!(room_after[0], room_after[1]);
            drop(shared);
            assert_eq!(budget.room(), bytes);
        }
    }
}
