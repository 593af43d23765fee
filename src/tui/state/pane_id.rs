//! Telling panes apart without knowing them.

use std::any::{Any, TypeId};
use std::hash::{BuildHasher, Hash};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct PaneId(TypeId, u64);

/// A pane is known by its type and its fields, so it need only derive `Hash`.
pub trait Identified {
    fn id(&self) -> PaneId;
}

impl<T: Any + Hash> Identified for T {
    fn id(&self) -> PaneId {
        PaneId(TypeId::of::<T>(), rustc_hash::FxBuildHasher.hash_one(self))
    }
}
