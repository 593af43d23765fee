//! How many cores a piece of work may use.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::system::cancel::{self, Limits};

/// How long a caller waits awake for a helper's last piece. Waking from sleep would take about as long.
const PATIENCE: Duration = Duration::from_micros(300);

/// A share of the machine. Results never depend on its size: work is cut into the same pieces for any.
#[derive(Debug, Clone, Default)]
pub struct Threads(Option<Arc<Helpers>>);

/// The threads that work beside a caller.
#[derive(Debug)]
struct Helpers {
    pool: rayon::ThreadPool,
    idle: AtomicUsize,
    /// A fork has none of its parent's threads.
    process: u32,
}

#[derive(Clone, Copy)]
enum Worker {
    Caller,
    Helper,
}

/// One helper's time on a job. Dropping it makes the helper idle again, also when the job is given up.
struct Hire<'a> {
    idle: &'a AtomicUsize,
    busy: &'a AtomicUsize,
}

impl Drop for Hire<'_> {
    fn drop(&mut self) {
        self.idle.fetch_add(1, Ordering::AcqRel);
        self.busy.fetch_sub(1, Ordering::AcqRel);
    }
}

impl Helpers {
    fn start(count: usize) -> Option<Self> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(count).thread_name(|_| "helper".into()).build().ok()?;
        Some(Self { pool, idle: AtomicUsize::new(count), process: std::process::id() })
    }

    fn are_here(&self) -> bool {
        self.process == std::process::id()
    }

    /// Runs `work` on the calling thread and on up to `wanted` helpers. Only idle ones are asked, so that a
    /// short job never queues behind a long one.
    fn join_in(&self, wanted: usize, work: &(dyn Fn(Worker) + Sync)) {
        if !self.are_here() {
            return work(Worker::Caller);
        }
        let before =
            self.idle.fetch_update(Ordering::AcqRel, Ordering::Acquire, |idle| Some(idle.saturating_sub(wanted)));
        let hired = before.unwrap_or(0).min(wanted);
        let busy = AtomicUsize::new(hired);
        self.pool.in_place_scope(|scope| {
            for _ in 0..hired {
                let hire = Hire { idle: &self.idle, busy: &busy };
                let limits = Limits::current();
                scope.spawn(move |_| {
                    limits.apply(|| work(Worker::Helper));
                    drop(hire);
                });
            }
            work(Worker::Caller);
            let since = Instant::now();
            while busy.load(Ordering::Acquire) > 0 && since.elapsed() < PATIENCE {
                std::thread::yield_now();
            }
        });
    }
}

impl Threads {
    /// The calling thread alone.
    pub const ONE: Self = Self(None);

    /// The cores this process may use, but at most 8, since login nodes are shared.
    pub fn default_count() -> usize {
        std::thread::available_parallelism().map_or(1, |cores| cores.get().min(8))
    }

    /// Runs of one process share their helpers. If none can be started, the work is done on the calling thread.
    pub fn new(count: usize) -> Self {
        static SHARED: Mutex<Threads> = Mutex::new(Threads::ONE);
        if count <= 1 {
            return Self::ONE;
        }
        let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        if shared.0.as_ref().is_some_and(|helpers| !helpers.are_here()) {
            // Dropping the pool would try to wake threads that are gone.
            std::mem::forget(std::mem::take(&mut *shared));
        }
        if shared.count() != count {
            *shared = Self(Helpers::start(count - 1).map(Arc::new));
        }
        shared.clone()
    }

    pub fn count(&self) -> usize {
        self.0.as_ref().map_or(1, |helpers| helpers.pool.current_num_threads() + 1)
    }

    /// Applies `work` to each piece, and returns the results in order. The work can be given up between pieces.
    pub fn map<P: Send, R: Send>(&self, pieces: impl IntoIterator<Item = P>, work: impl Fn(P) -> R + Sync) -> Vec<R> {
        let work = |piece| {
            cancel::check();
            work(piece)
        };
        let pieces: Vec<P> = pieces.into_iter().collect();
        let count = pieces.len();
        let Some(helpers) = self.0.as_ref().filter(|_| count > 1) else {
            return pieces.into_iter().map(work).collect();
        };
        let mut results: Vec<Option<R>> = std::iter::repeat_with(|| None).take(count).collect();
        let queue = Mutex::new(pieces.into_iter().zip(&mut results));
        // Starting from opposite ends, a core tends to meet the pieces that the last pass left in its cache.
        let next = |worker| {
            let mut queue = queue.lock().unwrap_or_else(PoisonError::into_inner);
            match worker {
                Worker::Caller => queue.next(),
                Worker::Helper => queue.next_back(),
            }
        };
        helpers.join_in(count - 1, &|worker| {
            while let Some((piece, result)) = next(worker) {
                *result = Some(work(piece));
            }
        });
        drop(queue);
        results.into_iter().flatten().collect()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order_when_work_is_nested() {
        let threads = Threads(Helpers::start(2).map(Arc::new));
        let sums = threads.map(0..50, |outer| threads.map(0..outer, |inner| inner).into_iter().sum::<i32>());
        assert_eq!(sums, (0..50).map(|n| n * (n - 1) / 2).collect::<Vec<_>>());
    }

    #[test]
    fn work_that_is_called_off_stops_on_every_thread_and_frees_the_helpers() {
        let threads = Threads(Helpers::start(2).map(Arc::new));
        let flag = cancel::Cancel::default();
        let done = AtomicUsize::new(0);
        let work = |_| {
            flag.cancel();
            done.fetch_add(1, Ordering::Relaxed)
        };
        assert_eq!(flag.run(|| threads.map(0..100, work)), None);
        assert!(done.into_inner() <= 3);
        assert_eq!(threads.0.unwrap().idle.load(Ordering::Relaxed), 2);
    }
}
