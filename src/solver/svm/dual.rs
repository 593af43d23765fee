//! The dual problem: labels, bounds and the kernel.

use std::sync::OnceLock;

use super::duals::Duals;
use crate::data::{Problem, twins};
use crate::error::{Error, Result};
use crate::kernel::{EmbeddedRows, FittedKernel, Term};
use crate::numeric::Threads;
use crate::settings::Plan;
use crate::solver::{Solution, Start};

/// Where a row's α stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Zero,
    Free,
    Bounded,
}

impl Kind {
    pub fn name(self) -> &'static str {
        ["", "free", "bounded"][self as usize]
    }
}

pub struct Dual {
    pub fitted: FittedKernel,
    pub embedded: EmbeddedRows,
    /// ±1.
    pub y: Vec<f64>,
    /// C for the negative class and the positive one.
    bounds: [f64; 2],
    /// Whether the bias is a penalised weight, and Σ α·y = 0 is no constraint.
    pub penalised_bias: bool,
    twins: OnceLock<Vec<Vec<usize>>>,
}

impl Dual {
    /// `smo_block` is the size of SMO's blocks. Without it, the problem is that of coordinate descent.
    pub fn new(problem: &Problem, plan: &Plan, smo_block: Option<usize>, threads: &Threads) -> Result<Self> {
        let (train, penalised_bias) = (&problem.train, smo_block.is_none());
        let fitted = FittedKernel::fit_for(&plan.kernel_spec, &train.x, smo_block, threads)?;
        let embedded = fitted.embed(&train.x, threads);
        if !embedded.diagonal.iter().all(|value| value.abs() < 1e140) {
            return Err(Error::data(
                "the kernel's values are too large to compute with. Use --scale standard, or a lower --degree or --gamma.",
            ));
        }
        let y = (0..train.len()).map(|row| train.sign(row)).collect();
        Ok(Self {
            fitted,
            embedded,
            y,
            bounds: [plan.bound(false), plan.bound(true)],
            penalised_bias,
            twins: OnceLock::new(),
        })
    }

    pub fn len(&self) -> usize {
        self.y.len()
    }

    pub fn all_rows(&self) -> Vec<u32> {
        (0..self.len() as u32).collect()
    }

    /// The sets of rows that the kernel cannot tell apart.
    pub fn twins(&self, threads: &Threads) -> &[Vec<usize>] {
        let either_strand = self.fitted.kernel_spec.kernel.ignores_strand();
        self.twins.get_or_init(|| twins::Rows { parts: &[&self.embedded.x], either_strand }.twins(threads))
    }

    pub fn bound(&self, row: usize) -> f64 {
        self.bounds[usize::from(self.y[row] > 0.0)]
    }

    pub fn is_hard(&self) -> bool {
        self.bounds[0] == f64::INFINITY
    }

    pub fn is_definite(&self) -> bool {
        self.fitted.kernel_spec.kernel.is_definite()
    }

    pub fn kind(&self, row: usize, alpha: f64) -> Kind {
        if alpha <= 0.0 {
            Kind::Zero
        } else if alpha < self.bound(row) {
            Kind::Free
        } else {
            Kind::Bounded
        }
    }

    /// The numbers of free and of bounded support vectors.
    pub fn count_kinds(&self, alpha: &[f64]) -> [u32; 2] {
        [Kind::Free, Kind::Bounded]
            .map(|kind| (0..).zip(alpha).filter(|&(row, &alpha)| self.kind(row, alpha) == kind).count() as u32)
    }

    /// How far α·y can rise, and how far it can fall.
    pub fn room(&self, row: usize, alpha: f64) -> [f64; 2] {
        let to_bound = self.bound(row) - alpha;
        if self.y[row] > 0.0 { [to_bound, alpha] } else { [alpha, to_bound] }
    }

    /// What to add to a row's F in a search for the highest that can rise, and for the lowest that can fall:
    /// 0, or the infinity that rules it out. A lookup, since branches on these would be mispredicted half the time.
    #[inline]
    pub fn barriers(&self, row: usize, alpha: f64) -> [f64; 2] {
        const NO: f64 = f64::INFINITY;
        static BY_LABEL_AND_KIND: [[[f64; 2]; 3]; 2] =
            [[[-NO, 0.0], [0.0, 0.0], [0.0, NO]], [[0.0, NO], [0.0, 0.0], [-NO, 0.0]]];
        let kind = usize::from(alpha > 0.0) + usize::from(alpha >= self.bound(row));
        BY_LABEL_AND_KIND[usize::from(self.y[row] > 0.0)][kind]
    }

    /// The least and the most that the KKT conditions let the bias be, going by these rows and their F.
    pub fn bias_limits(&self, alpha: &[f64], rows: impl Iterator<Item = (usize, f64)>) -> (f64, f64) {
        let (mut least, mut most) = (f64::NEG_INFINITY, f64::INFINITY);
        for (row, implied) in rows {
            let [rising, falling] = self.barriers(row, alpha[row]).map(|barrier| implied + barrier);
            least = if rising > least { rising } else { least };
            most = if falling < most { falling } else { most };
        }
        (least, most)
    }

    /// The mean of what the free rows imply; with none, the middle of what the others allow.
    pub fn bias(&self, alpha: &[f64], rows: impl Iterator<Item = (usize, f64)> + Clone) -> f64 {
        let free = rows.clone().filter(|&(row, _)| self.kind(row, alpha[row]) == Kind::Free);
        match free.fold((0.0, 0.0), |(sum, count), (_, implied)| (sum + implied, count + 1.0)) {
            (_, 0.0) => {
                let (least, most) = self.bias_limits(alpha, rows);
                [least.midpoint(most), least, most].into_iter().find(|bias| bias.is_finite()).unwrap_or(0.0)
            }
            (sum, count) => sum / count,
        }
    }

    /// The terms α·y·K of the support vectors.
    pub fn terms(&self, alpha: &[f64]) -> Vec<Term> {
        (0..)
            .zip(alpha)
            .filter(|(_, alpha)| **alpha > 0.0)
            .map(|(row, alpha)| Term { row, weight: alpha * self.y[row as usize] })
            .collect()
    }

    /// Every row's F, from scratch.
    pub fn implied(&self, alpha: &[f64], threads: &Threads) -> Vec<f64> {
        let sums = self.fitted.sums(&self.embedded, &self.terms(alpha), &self.embedded, &self.all_rows(), threads);
        self.y.iter().zip(sums).map(|(y, sum)| y - sum).collect()
    }

    /// D(α) = ½·Σ α·(1 + y·F).
    pub fn value(&self, alpha: &[f64], implied: &[f64]) -> f64 {
        (0..self.len()).map(|row| alpha[row] * (1.0 + self.y[row] * implied[row])).sum::<f64>() / 2.0
    }

    /// A lower bound on the rows' radius in feature space: half the distance between two that are far apart.
    pub fn radius(&self, threads: &Threads) -> f64 {
        let (embedded, diagonal) = (&self.embedded, &self.embedded.diagonal);
        let farthest = |from: usize| {
            let values = self.fitted.sums(
                embedded,
                &[Term { row: from as u32, weight: 1.0 }],
                embedded,
                &self.all_rows(),
                threads,
            );
            let squared =
                values.into_iter().enumerate().map(|(row, value)| (row, diagonal[from] + diagonal[row] - 2.0 * value));
            squared.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
        };
        farthest(farthest(0).0).1.max(0.0).sqrt() / 2.0
    }

    /// The α to begin with: zeros, or an earlier solution made feasible.
    pub fn first_alpha(&self, problem: &Problem, start: Start) -> Vec<f64> {
        match start {
            // An indefinite kernel has local optima, and must not reach different ones by different routes.
            Start::Warm(Solution::Duals(earlier), its_problem) if self.is_definite() => {
                self.made_feasible(earlier, its_problem, problem)
            }
            _ => vec![0.0; self.len()],
        }
    }

    fn made_feasible(&self, earlier: &Duals, from: &Problem, to: &Problem) -> Vec<f64> {
        let carried = |row: usize| {
            let same = from
                .train
                .index_of(to.train.rows[row])
                .filter(|&old| from.train.positive[old] == to.train.positive[row]);
            same.map_or(0.0, |old| earlier.alpha[old])
        };
        let mut alpha: Vec<f64> = (0..self.len()).map(carried).collect();
        // Scaling all alike keeps Σ α·y, and keeps bounded rows bounded when C falls.
        let fit = (0..self.len()).map(|row| self.bound(row) / alpha[row]).fold(1.0, f64::min);
        for (row, alpha) in alpha.iter_mut().enumerate() {
            *alpha = if *alpha * fit > self.bound(row) * (1.0 - 1e-14) { self.bound(row) } else { *alpha * fit };
        }
        // What a lost row leaves unbalanced is taken from the other class, from its free rows first.
        let mut excess: f64 = alpha.iter().zip(&self.y).map(|(alpha, y)| alpha * y).sum();
        let rounding = 1e-14 * alpha.iter().sum::<f64>();
        for kind in [Kind::Free, Kind::Bounded].into_iter().filter(|_| !self.penalised_bias) {
            for (row, alpha) in alpha.iter_mut().enumerate() {
                if excess * self.y[row] > rounding && self.kind(row, *alpha) == kind {
                    let taken = if *alpha < excess.abs() + rounding { *alpha } else { excess.abs() };
                    *alpha -= taken;
                    excess -= taken * self.y[row];
                }
            }
        }
        alpha
    }
}
