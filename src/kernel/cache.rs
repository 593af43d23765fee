//! A bounded store of kernel rows. It saves time and never changes a result.

use rustc_hash::FxHashMap;

/// Which rows a panel's strips keep, and in which slot.
#[derive(Debug, Default)]
pub struct RowCache {
    capacity: usize,
    slots: FxHashMap<u32, usize>,
    vacant: Vec<usize>,
}

impl RowCache {
    pub fn new(bytes: usize, bytes_per_row: usize) -> Self {
        Self { capacity: bytes / bytes_per_row.max(1), ..Self::default() }
    }

    pub fn slot(&self, row: u32) -> Option<usize> {
        self.slots.get(&row).copied()
    }

    /// A slot for a new row, if one is free. SMO comes back to its rows in cycles, where pushing out the
    /// least recently used would push out the next one needed; so a full cache keeps what it has.
    pub fn admit(&mut self, row: u32) -> Option<usize> {
        let slot = self.vacant.pop().or((self.slots.len() < self.capacity).then_some(self.slots.len()))?;
        self.slots.insert(row, slot);
        Some(slot)
    }

    pub fn release(&mut self, row: u32) {
        self.vacant.extend(self.slots.remove(&row));
    }
}
