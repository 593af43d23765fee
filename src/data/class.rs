//! A row's class within a problem.

/// An index into the problem's [`super::Classes`]. Of two classes, the negative one comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Class(u8);

impl Class {
    pub const NEGATIVE: Self = Self(0);
    pub const POSITIVE: Self = Self(1);
    /// The classes of a two-class problem, in order.
    pub const BOTH: [Self; 2] = [Self::NEGATIVE, Self::POSITIVE];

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
