//! Watching a read from another thread.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::source::Bytes;

#[derive(Debug, Clone, Default)]
pub struct Progress(Arc<Counters>);

#[derive(Debug, Default)]
struct Counters {
    done: AtomicU64,
    total: AtomicU64,
}

impl Progress {
    /// Bytes read, and bytes in all, which is 0 for a pipe.
    pub fn bytes(&self) -> (u64, u64) {
        (self.0.done.load(Relaxed), self.0.total.load(Relaxed))
    }

    /// For a file that is read out of order: says how many bytes are still to come.
    pub(super) fn leave(&self, bytes: u64) {
        self.0.done.store(self.0.total.load(Relaxed).saturating_sub(bytes), Relaxed);
    }

    /// The same `size` bytes, counted as they are read.
    pub(super) fn counting(&self, bytes: Bytes, size: u64) -> Bytes {
        self.0.total.fetch_add(size, Relaxed);
        Box::new(Counted(bytes, self.clone()))
    }
}

struct Counted(Bytes, Progress);

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.0.done.fetch_add(count as u64, Relaxed);
        Ok(count)
    }
}
