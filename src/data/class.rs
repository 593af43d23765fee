//! A row's class within a problem.

/// An index into the problem's [`super::Classes`]. Of two classes, the negative one comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct Class(u8);

/// The most classes that a problem can have.
pub const MOST_CLASSES: usize = 200;

impl Class {
    pub const NEGATIVE: Self = Self(0);
    pub const POSITIVE: Self = Self(1);
    /// The classes of a two-class problem, in order.
    pub const BOTH: [Self; 2] = [Self::NEGATIVE, Self::POSITIVE];

    /// The first `count` classes.
    pub fn first(count: usize) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        (0..count).map(Self::at)
    }

    pub fn at(index: usize) -> Self {
        debug_assert!(index < MOST_CLASSES);
        Self(index as u8)
    }

    pub fn index(self) -> usize {
        self.0.into()
    }

    pub fn of_side(is_positive: bool) -> Self {
        if is_positive { Self::POSITIVE } else { Self::NEGATIVE }
    }

    /// The class that a score of f(x) predicts.
    pub fn of_score(score: f64) -> Self {
        Self::of_side(score >= 0.0)
    }

    /// This, and all that rests on it, is for two classes only.
    pub fn is_positive(self) -> bool {
        debug_assert!(Self::BOTH.contains(&self));
        self == Self::POSITIVE
    }

    /// The label as +1 or −1.
    pub fn sign(self) -> f64 {
        if self.is_positive() { 1.0 } else { -1.0 }
    }

    pub fn opposite(self) -> Self {
        Self::of_side(!self.is_positive())
    }
}

/// Two of many classes. The earlier is the negative one, and the later the positive.
pub type ClassPair = [Class; 2];

/// Every pair among `count` classes, in LIBSVM's order: (0, 1), (0, 2), …, (1, 2), ….
pub fn class_pairs(count: usize) -> impl Iterator<Item = ClassPair> + Clone {
    (0..count).flat_map(move |earlier| (earlier + 1..count).map(move |later| [earlier, later].map(Class::at)))
}

/// A pair's place in [`class_pairs`].
pub fn place_of_pair([earlier, later]: ClassPair, count: usize) -> usize {
    let before = earlier.index() * (2 * count - earlier.index() - 1) / 2;
    before + later.index() - earlier.index() - 1
}

/// The pair of two classes, in whichever order they come.
pub fn pair_of(one: Class, other: Class) -> ClassPair {
    [one.min(other), one.max(other)]
}
