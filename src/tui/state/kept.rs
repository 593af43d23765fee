//! The panes' own state. It is kept by type, so that the frame need know none of it.

use std::any::{Any, TypeId};

use rustc_hash::FxHashMap;

/// Something that a pane remembers until other data is opened.
pub trait PaneState: Any + Default {
    /// Whether it points at rows, and so is also forgotten when the same file is read another way.
    const POINTS_AT_ROWS: bool = false;
}

#[derive(Default)]
pub struct Kept(FxHashMap<TypeId, Entry>);

struct Entry {
    state: Box<dyn Any>,
    points_at_rows: bool,
}

impl Kept {
    /// `None` until it has been set or changed.
    pub fn get<T: PaneState>(&self) -> Option<&T> {
        self.0.get(&TypeId::of::<T>())?.state.downcast_ref()
    }

    pub fn copy<T: PaneState + Clone>(&self) -> T {
        self.get().cloned().unwrap_or_default()
    }

    pub fn set<T: PaneState>(&mut self, state: T) {
        self.0.insert(TypeId::of::<T>(), Entry { state: Box::new(state), points_at_rows: T::POINTS_AT_ROWS });
    }

    pub fn change<T: PaneState, R>(&mut self, change: impl FnOnce(&mut T) -> R) -> R {
        let known = self.0.remove(&TypeId::of::<T>()).and_then(|entry| entry.state.downcast().ok());
        let mut state: T = *known.unwrap_or_default();
        let outcome = change(&mut state);
        self.set(state);
        outcome
    }

    pub fn forget_rows(&mut self) {
        self.0.retain(|_, entry| !entry.points_at_rows);
    }
}
