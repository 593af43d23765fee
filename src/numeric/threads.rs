//! How many cores a piece of work may use.

use std::sync::{Arc, Mutex, PoisonError};

use rayon::prelude::*;

/// A share of the machine. Results never depend on its size: work is cut into the same pieces for any.
#[derive(Debug, Clone, Default)]
pub struct Threads(Option<Arc<rayon::ThreadPool>>);

impl Threads {
    /// The calling thread alone.
    pub const ONE: Self = Self(None);

    /// The cores this process may use, but at most 8, since login nodes are shared.
    pub fn default_count() -> usize {
        std::thread::available_parallelism().map_or(1, |cores| cores.get().min(8))
    }

    /// Runs of one process share a pool. If none can be started, the work is done on the calling thread.
    pub fn new(count: usize) -> Self {
        static POOL: Mutex<Threads> = Mutex::new(Threads::ONE);
        if count <= 1 {
            return Self::ONE;
        }
        let mut pool = POOL.lock().unwrap_or_else(PoisonError::into_inner);
        if pool.count() != count {
            *pool = Self(rayon::ThreadPoolBuilder::new().num_threads(count).build().ok().map(Arc::new));
        }
        pool.clone()
    }

    pub fn count(&self) -> usize {
        self.0.as_ref().map_or(1, |pool| pool.current_num_threads())
    }

    /// Applies `work` to each piece, and returns the results in order.
    pub fn map<P: Send, R: Send>(&self, pieces: impl IntoIterator<Item = P>, work: impl Fn(P) -> R + Sync) -> Vec<R> {
        let pieces: Vec<P> = pieces.into_iter().collect();
        match &self.0 {
            Some(pool) if pieces.len() > 1 => {
                pool.install(|| pieces.into_par_iter().with_max_len(1).map(&work).collect())
            }
            _ => pieces.into_iter().map(work).collect(),
        }
    }

    /// Applies `work` to `0..len` in ranges of `size`.
    pub fn ranges<R: Send>(
        &self,
        len: usize,
        size: usize,
        work: impl Fn(std::ops::Range<usize>) -> R + Sync,
    ) -> Vec<R> {
        self.map((0..len).step_by(size.max(1)).map(|start| start..len.min(start + size.max(1))), work)
    }

    /// Fills `out` in chunks of `size`; `work` is also given where its chunk starts.
    pub fn fill<T: Send>(&self, out: &mut [T], size: usize, work: impl Fn(usize, &mut [T]) + Sync) {
        let size = size.max(1);
        self.map(out.chunks_mut(size).enumerate(), |(index, chunk)| work(index * size, chunk));
    }
}
