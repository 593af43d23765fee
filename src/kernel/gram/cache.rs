//! A bounded store of kernel rows. It saves time and never changes a result.

use memmap2::MmapMut;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::numeric::lanes::Real;
use crate::numeric::pages;

/// Memory is taken in slabs of up to this size, large enough for huge pages: faulting in small ones costs about
/// as much as computing the values that fill them.
const SLAB_BYTES: usize = 16 << 20;

/// Fresh memory is slow to touch: on a virtual machine, a byte takes as long as about `OPERATIONS_PER_BYTE` of a
/// kernel's. So rows that are not in use may fill only the first allowance, and more once it has paid for itself.
const FIRST_ALLOWANCE: usize = 48 << 20;
const OPERATIONS_PER_BYTE: usize = 64;

/// A slab holds a few rows, chunk by chunk, so that each chunk's thread has its own part of it.
#[derive(Debug, Default)]
pub struct RowCache {
    slabs: Vec<MmapMut>,
    slab_bytes: usize,
    most_slabs: usize,
    rows_per_slab: usize,
    row_bytes: usize,
    /// Bytes allowed beyond the first allowance.
    earned: usize,
    slots: FxHashMap<u32, Slot>,
    vacant: Vec<Slot>,
    let_go: FxHashSet<u32>,
}

/// Where a row is kept.
#[derive(Debug, Clone, Copy)]
pub struct Slot {
    slab: u32,
    place: u32,
}

/// One chunk's part of every cached row.
pub struct Shelf<'a, T> {
    slabs: Vec<&'a mut [T]>,
    width: usize,
}

impl<T> Shelf<'_, T> {
    #[inline(always)]
    pub fn line(&self, slot: Slot) -> &[T] {
        &self.slabs[slot.slab as usize][slot.place as usize * self.width..][..self.width]
    }

    #[inline(always)]
    pub fn line_mut(&mut self, slot: Slot) -> &mut [T] {
        &mut self.slabs[slot.slab as usize][slot.place as usize * self.width..][..self.width]
    }
}

impl RowCache {
    /// Forgets every row. From now on it holds rows of `row_bytes`, in no more than `bytes`.
    pub fn reset(&mut self, row_bytes: usize, bytes: usize) {
        let slab_bytes = bytes.min(SLAB_BYTES) / 4096 * 4096;
        (self.row_bytes, self.slab_bytes, self.most_slabs) = (row_bytes.max(1), slab_bytes, bytes / slab_bytes.max(1));
        self.rows_per_slab = slab_bytes / self.row_bytes;
        self.slabs.retain(|slab| slab.len() == slab_bytes);
        self.slabs.truncate(self.most_slabs);
        (self.slots, self.vacant, self.let_go) = Default::default();
    }

    /// Raises the allowance for a row that had to be computed: in full if it had been let go, else by a little.
    pub fn count_miss(&mut self, row: u32, operations: usize) {
        let share = if self.let_go.remove(&row) { 1 } else { 10 };
        self.earned = self.earned.saturating_add(operations / OPERATIONS_PER_BYTE / share);
    }

    pub fn slot(&self, row: u32) -> Option<Slot> {
        self.slots.get(&row).copied()
    }

    /// A slot for a new row, if there is room.
    pub fn admit(&mut self, row: u32) -> Option<Slot> {
        let slot = self.vacant.pop().or_else(|| self.fresh_slot())?;
        self.slots.insert(row, slot);
        Some(slot)
    }

    fn fresh_slot(&mut self) -> Option<Slot> {
        let slab = self.slots.len().checked_div(self.rows_per_slab)?;
        let place = self.slots.len() % self.rows_per_slab;
        if slab >= self.slabs.len() {
            self.slabs.push((slab < self.most_slabs).then(|| pages::anonymous(self.slab_bytes))??);
        }
        Some(Slot { slab: slab as u32, place: place as u32 })
    }

    pub fn release(&mut self, row: u32) {
        self.vacant.extend(self.slots.remove(&row));
    }

    /// For a row that goes out of use: keeps it only if that leaves room for `incoming` more. SMO comes back to
    /// its rows in cycles, where pushing out the least recently used instead would push out the next one needed.
    pub fn release_unless_roomy(&mut self, row: u32, incoming: usize) {
        let allowed =
            (FIRST_ALLOWANCE.saturating_add(self.earned) / self.row_bytes).max(self.slabs.len() * self.rows_per_slab);
        if self.slots.len() + incoming > allowed.min(self.most_slabs * self.rows_per_slab)
            && self.slots.contains_key(&row)
        {
            self.release(row);
            self.let_go.insert(row);
        }
    }

    /// A shelf for each of `chunks` chunks of `width` values.
    pub fn shelves<T: Real>(&mut self, chunks: usize, width: usize) -> Vec<Shelf<'_, T>> {
        let rows_per_slab = self.rows_per_slab.max(1);
        let mut shelves: Vec<_> = (0..chunks).map(|_| Shelf { slabs: Vec::new(), width }).collect();
        for slab in &mut self.slabs {
            let parts = pulp::bytemuck::cast_slice_mut::<u8, T>(slab).chunks_mut(rows_per_slab * width);
            shelves.iter_mut().zip(parts).for_each(|(shelf, part)| shelf.slabs.push(part));
        }
        shelves
    }
}
