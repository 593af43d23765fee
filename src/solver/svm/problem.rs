//! The dual problem: maximise D(α) = Σ αₜ − ½·ΣΣ αₛαₜyₛyₜKₛₜ, with 0 ≤ αₜ ≤ Cₜ.

use std::sync::Arc;

use crate::data::TwoClass;
use crate::kernel::{Gram, Term};
use crate::numeric::Threads;

pub struct DualProblem {
    /// ±1.
    pub y: Vec<f64>,
    /// Cₜ for each row. It is infinite under a hard margin, and 0 for a row that takes no part.
    pub bounds: Vec<f64>,
    pub constraint: Constraint,
    pub gram: Arc<Gram>,
}

/// What the bias becomes in the dual.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Constraint {
    /// The bias is free, and so Σ αₜyₜ = 0.
    Balanced,
    /// The bias is the penalised weight of a column of ones, and so b = Σ αₜyₜ. Only the bounds constrain α.
    BoundsOnly,
}

/// Where a row's α stands between its bounds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum AlphaStatus {
    Zero,
    Free,
    Bounded,
}

/// The numbers of support vectors.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct SupportCounts {
    pub free: u32,
    pub bounded: u32,
}

/// Which index sets a row is in, as masks to add to its gradient: 0 for a member, and else the infinity that loses
/// the search over that set. Branches on membership would be mispredicted half the time.
#[derive(Debug, Clone, Copy)]
pub struct IndexSets {
    /// I_up: the rows whose α·y can rise. It is searched for its greatest gradient.
    pub up: f64,
    /// I_low: the rows whose α·y can fall. It is searched for its least.
    pub low: f64,
}

/// The greatest gradient over I_up, m(α), and the least over I_low, M(α). An optimal bias lies between them.
#[derive(Debug, Clone, Copy)]
pub struct BiasLimits {
    pub up_max: f64,
    pub low_min: f64,
}

impl AlphaStatus {
    pub fn name(self) -> &'static str {
        match self {
            Self::Zero => "",
            Self::Free => "free",
            Self::Bounded => "bounded",
        }
    }
}

impl SupportCounts {
    /// Counts a row's move from one status to another.
    pub fn note_move(&mut self, from: AlphaStatus, to: AlphaStatus) {
        let moved = |count: u32, status| (count + u32::from(to == status)).saturating_sub(u32::from(from == status));
        self.free = moved(self.free, AlphaStatus::Free);
        self.bounded = moved(self.bounded, AlphaStatus::Bounded);
    }
}

impl IndexSets {
    pub const NEITHER: Self = Self { up: f64::NEG_INFINITY, low: f64::INFINITY };
    const UP: Self = Self { up: 0.0, ..Self::NEITHER };
    const LOW: Self = Self { low: 0.0, ..Self::NEITHER };
    const BOTH: Self = Self { up: 0.0, low: 0.0 };
}

impl DualProblem {
    /// The soft- or hard-margin classifier of the training rows.
    pub fn classifier(sides: &TwoClass, c: f64, constraint: Constraint, gram: impl Into<Arc<Gram>>) -> Self {
        let gram = gram.into();
        // ∞ × 0 is no number, and a row of weight 0 takes no part under a hard margin either.
        let bound = |&weight: &f64| if weight > 0.0 { c * weight } else { 0.0 };
        Self { y: sides.signs(), bounds: sides.weights.iter().map(bound).collect(), constraint, gram }
    }

    pub fn len(&self) -> usize {
        self.y.len()
    }

    pub fn is_hard(&self) -> bool {
        self.bounds.contains(&f64::INFINITY)
    }

    pub fn status(&self, row: usize, alpha: f64) -> AlphaStatus {
        if alpha <= 0.0 {
            AlphaStatus::Zero
        } else if alpha < self.bounds[row] {
            AlphaStatus::Free
        } else {
            AlphaStatus::Bounded
        }
    }

    pub fn count_support(&self, alpha: &[f64]) -> SupportCounts {
        let count = |status| (0..).zip(alpha).filter(|&(row, &alpha)| self.status(row, alpha) == status).count() as u32;
        SupportCounts { free: count(AlphaStatus::Free), bounded: count(AlphaStatus::Bounded) }
    }

    /// I_up = {t | αₜ < Cₜ, yₜ = 1 or αₜ > 0, yₜ = −1}, and I_low = {t | αₜ < Cₜ, yₜ = −1 or αₜ > 0, yₜ = 1}.
    #[inline]
    pub fn index_sets(&self, row: usize, alpha: f64) -> IndexSets {
        use IndexSets as I;
        // By y = 1, then α > 0, then α < C.
        static SETS: [[[IndexSets; 2]; 2]; 2] =
            [[[I::NEITHER, I::LOW], [I::UP, I::BOTH]], [[I::NEITHER, I::UP], [I::LOW, I::BOTH]]];
        SETS[usize::from(self.y[row] > 0.0)][usize::from(alpha > 0.0)][usize::from(alpha < self.bounds[row])]
    }

    /// m(α) and M(α) over some rows, each given with its gradient.
    pub fn bias_limits(&self, alpha: &[f64], rows: impl Iterator<Item = (usize, f64)>) -> BiasLimits {
        let mut up_max = f64::NEG_INFINITY;
        let mut low_min = f64::INFINITY;
        for (row, gradient) in rows {
            let sets = self.index_sets(row, alpha[row]);
            up_max = if gradient + sets.up > up_max { gradient + sets.up } else { up_max };
            low_min = if gradient + sets.low < low_min { gradient + sets.low } else { low_min };
        }
        BiasLimits { up_max, low_min }
    }

    /// The mean gradient of the free rows. With none, the middle of what the others allow.
    pub fn bias(&self, alpha: &[f64], rows: impl Iterator<Item = (usize, f64)> + Clone) -> f64 {
        let free = rows.clone().filter(|&(row, _)| self.status(row, alpha[row]) == AlphaStatus::Free);
        let (sum, count) = free.fold((0.0, 0.0), |(sum, count), (_, gradient)| (sum + gradient, count + 1.0));
        if count > 0.0 {
            return sum / count;
        }
        let BiasLimits { up_max, low_min } = self.bias_limits(alpha, rows);
        [up_max.midpoint(low_min), up_max, low_min].into_iter().find(|bias| bias.is_finite()).unwrap_or(0.0)
    }

    /// The terms αₜyₜK(xₜ, ·) of the support vectors.
    pub fn terms(&self, alpha: &[f64]) -> Vec<Term> {
        let support = (0..).zip(alpha).filter(|(_, alpha)| **alpha > 0.0);
        support.map(|(row, alpha)| Term { row, weight: alpha * self.y[row as usize] }).collect()
    }

    /// Every row's −yₜ∇f(α)ₜ, from scratch.
    pub fn gradient(&self, alpha: &[f64], threads: &Threads) -> Vec<f64> {
        self.gradient_from(self.gram.sums(&self.terms(alpha), &self.gram.all_rows(), threads))
    }

    /// The same, given every row's Σ αₛyₛKₛₜ.
    pub fn gradient_from(&self, sums: Vec<f64>) -> Vec<f64> {
        self.y.iter().zip(sums).map(|(y, sum)| y - sum).collect()
    }

    /// D(α) = ½·Σ αₜ·(1 − ∇f(α)ₜ), which needs no kernel values.
    pub fn objective(&self, alpha: &[f64], gradient: &[f64]) -> f64 {
        (0..self.len()).map(|row| alpha[row] * (1.0 + self.y[row] * gradient[row])).sum::<f64>() / 2.0
    }
}
