//! The column of each of a feature map's keys.

use rustc_hash::FxHashMap;

use crate::kernel::sequence::kmers::{Key, Numbering};
use crate::numeric::RankedSet;

#[derive(Debug, Clone)]
pub enum Columns {
    Ranked(Numbering, RankedSet),
    Hashed(FxHashMap<Key, u32>),
}

impl Columns {
    pub fn new(keys: &[Key], numbering: Option<Numbering>) -> Self {
        let ranked = numbering.and_then(|numbering| {
            let set = RankedSet::new(numbering.count(), |add| keys.iter().for_each(|&key| add(numbering.number(key))));
            // Keys from a file could be in any order.
            let is_faithful = set.members().map(|number| numbering.key(number)).eq(keys.iter().copied());
            is_faithful.then_some(Self::Ranked(numbering, set))
        });
        ranked.unwrap_or_else(|| Self::Hashed(keys.iter().copied().zip(0..).collect()))
    }

    #[inline]
    pub fn get(&self, key: Key) -> Option<u32> {
        match self {
            Self::Ranked(numbering, set) => set.rank(numbering.number(key)).map(|column| column as u32),
            Self::Hashed(columns) => columns.get(&key).copied(),
        }
    }
}
