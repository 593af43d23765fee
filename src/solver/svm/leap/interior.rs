//! The whole dual by a primal-dual interior-point method with Mehrotra's corrector, for few explicit features.
//!
//! With f = Xw + b, the optimum has w = Xᵀ(α ⊙ y), Σ α·y = 0 and y·f = 1 + surplus − slack, and in every row
//! α·surplus = 0 and (C − α)·slack = 0. The method keeps those two products near a μ that it drives to 0. Newton's
//! equations for all this come down to one system in (w, b), of the form I + XᵀDX.

use ndarray::{Array1, Array2};

use crate::data::{Matrix, Row};
use crate::numeric::factor::Factor;
use crate::numeric::lanes::with_simd;
use crate::numeric::{Threads, gram, vector};

const MOST_ITERATIONS: u32 = 200;

/// It stops when the duality gap is this share of Σ α, or when rounding has kept the gap from falling for a while.
const GAP: f64 = 1e-8;
const PATIENCE: u32 = 12;

/// The share of the way to the nearest bound that a step goes.
const SHORT_OF_BOUND: f64 = 0.995;

/// A row whose y·f is farther than this from 1 belongs at a bound.
const OFF_MARGIN: f64 = 1e-5;

/// The system's diagonal is raised by this share, against rounding.
const RIDGE: f64 = 1e-15;

/// The most memory for the pieces' sums of outer products.
const PARTIAL_SUM_BYTES: usize = 32 << 20;

/// What the method, and the walk after it, hold for each row.
pub const BYTES_PER_ROW: usize = size_of::<Constraint>() + 6 * size_of::<f64>();

pub struct Problem<'a> {
    pub x: &'a Matrix,
    pub y: &'a [f64],
    /// Finite. A row whose bound is 0 takes no part.
    pub bounds: &'a [f64],
    pub threads: &'a Threads,
}

/// One row's variables, which are all kept positive.
#[derive(Clone, Copy, Default)]
struct Variables {
    alpha: f64,
    /// C − α, kept by itself so that it stays accurate when it is small.
    room: f64,
    surplus: f64,
    slack: f64,
}

/// What α·surplus and room·slack should change by.
#[derive(Clone, Copy, Default)]
struct Target {
    lower: f64,
    upper: f64,
}

/// A row that takes part: where it stands, and its share of Newton's equations.
#[derive(Clone, Copy, Default)]
struct Constraint {
    row: usize,
    y: f64,
    now: Variables,
    /// y·f.
    margin: f64,
    /// Its entry in D.
    d: f64,
    target: Target,
    /// Δα = d·(wanted − Δmargin).
    wanted: f64,
    change: Variables,
    margin_change: f64,
}

/// I + XᵀDX, with the columns centred on their means under D. That parts b from w.
struct System {
    total: f64,
    centre: Array1<f64>,
    matrix: Array2<f64>,
}

/// Σ c·x and Σ c over the rows, for some weights c.
struct WeightedSum {
    rows: Array1<f64>,
    weights: f64,
}

/// Newton's direction. The rows hold their own part of it.
struct Direction {
    w: Array1<f64>,
    /// The longest step, up to 1, that keeps every variable positive.
    reach: f64,
}

impl Variables {
    fn gap(self) -> f64 {
        self.alpha * self.surplus + self.room * self.slack
    }

    fn moved(self, change: Self, length: f64) -> Self {
        Self {
            alpha: self.alpha + length * change.alpha,
            room: self.room + length * change.room,
            surplus: self.surplus + length * change.surplus,
            slack: self.slack + length * change.slack,
        }
    }

    /// The longest step along `change`, up to `limit`, that takes no variable below 0.
    #[inline(always)]
    fn reach(self, change: Self, limit: f64) -> f64 {
        let cut =
            |limit: f64, value: f64, change: f64| if value + limit * change < 0.0 { -value / change } else { limit };
        let limit = cut(limit, self.alpha, change.alpha);
        let limit = cut(limit, self.room, change.room);
        let limit = cut(limit, self.surplus, change.surplus);
        cut(limit, self.slack, change.slack)
    }
}

impl Constraint {
    fn in_the_middle(row: usize, y: f64, bound: f64) -> Self {
        let now = Variables { alpha: bound / 2.0, room: bound / 2.0, surplus: 1.0, slack: 1.0 };
        Self { row, y, now, ..Self::default() }
    }

    fn linearise(&mut self) {
        let Variables { alpha, room, surplus, slack } = self.now;
        self.d = 1.0 / (surplus / alpha + slack / room);
    }

    /// The predictor aims both products at 0.
    fn predictor_target(&self) -> Target {
        Target { lower: -self.now.alpha * self.now.surplus, upper: -self.now.room * self.now.slack }
    }

    /// The corrector aims them at μ, and makes up for the second-order term that the predictor left out.
    fn corrector_target(&self, mu: f64) -> Target {
        let Target { lower, upper } = self.predictor_target();
        let Variables { alpha, room, surplus, slack } = self.change;
        Target { lower: lower + mu - alpha * surplus, upper: upper + mu - room * slack }
    }

    /// Sets the right side of the row's equations, and returns its pull on (w, b).
    fn aim(&mut self, target: Target) -> f64 {
        let Variables { alpha, room, surplus, slack } = self.now;
        self.target = target;
        self.wanted = 1.0 + surplus - slack - self.margin + target.lower / alpha - target.upper / room;
        self.y * (alpha + self.d * self.wanted)
    }

    /// Solves the row's equations, given the change in its score.
    fn follow(&mut self, score_change: f64) {
        let Variables { alpha, room, surplus, slack } = self.now;
        self.margin_change = self.y * score_change;
        let change = self.d * (self.wanted - self.margin_change);
        self.change = Variables {
            alpha: change,
            room: -change,
            surplus: (self.target.lower - surplus * change) / alpha,
            slack: (self.target.upper + slack * change) / room,
        };
    }

    fn gap_after(&self, length: f64) -> f64 {
        self.now.moved(self.change, length).gap()
    }

    fn advance(&mut self, length: f64) {
        self.now = self.now.moved(self.change, length);
        self.margin += length * self.margin_change;
    }

    /// α, on its bound if that is where it belongs.
    fn final_alpha(&self, bound: f64) -> f64 {
        match self.now {
            Variables { surplus, slack, .. } if surplus > OFF_MARGIN.max(slack) => 0.0,
            Variables { slack, .. } if slack > OFF_MARGIN => bound,
            Variables { alpha, .. } => alpha.min(bound),
        }
    }
}

impl WeightedSum {
    fn zero(width: usize) -> Self {
        Self { rows: Array1::zeros(width), weights: 0.0 }
    }

    fn plus(self, other: Self) -> Self {
        Self { rows: self.rows + other.rows, weights: self.weights + other.weights }
    }
}

impl Problem<'_> {
    /// α at the optimum, with each that belongs at a bound on it, and the number of iterations. Σ α·y is nearly 0.
    pub fn solve(&self) -> (Vec<f64>, u32) {
        let taking_part = (0..self.y.len()).filter(|&t| self.bounds[t] > 0.0);
        let mut rows: Vec<_> = taking_part.map(|t| Constraint::in_the_middle(t, self.y[t], self.bounds[t])).collect();
        let mut w = Array1::zeros(self.x.width());
        let mut least_gap = f64::INFINITY;
        let mut last_fall = 0;
        let mut iterations = 0;
        while iterations < MOST_ITERATIONS && iterations - last_fall < PATIENCE {
            let gap = self.sum(&rows, |row| row.now.gap());
            if gap <= GAP * self.sum(&rows, |row| row.now.alpha) {
                break;
            }
            if gap < 0.99 * least_gap {
                least_gap = gap;
                last_fall = iterations;
            }
            let Some(change) = self.iterate(&mut rows, &w, gap) else { break };
            w += &change;
            iterations += 1;
        }
        let mut alpha = vec![0.0; self.y.len()];
        rows.iter().for_each(|row| alpha[row.row] = row.final_alpha(self.bounds[row.row]));
        (alpha, iterations)
    }

    /// One predictor and one corrector, and the change in w. `None` once rounding gives numbers that are not finite.
    fn iterate(&self, rows: &mut [Constraint], w: &Array1<f64>, gap: f64) -> Option<Array1<f64>> {
        let [under_d, pull] = self.weighted_sums(rows, |row| {
            row.linearise();
            [row.d, row.aim(row.predictor_target())]
        });
        let system = self.system(rows, under_d);
        let predictor = self.direction(rows, &system, w, pull);

        let predicted_gap = self.sum(rows, |row| row.gap_after(predictor.reach));
        let mu = gap / (2 * rows.len()) as f64 * (predicted_gap / gap).powi(3);
        let [pull] = self.weighted_sums(rows, |row| [row.aim(row.corrector_target(mu))]);
        let corrector = self.direction(rows, &system, w, pull);

        let length = SHORT_OF_BOUND * corrector.reach;
        if !self.sum(rows, |row| row.gap_after(length)).is_finite() {
            return None;
        }
        self.by_pieces(rows, |piece| piece.iter_mut().for_each(|row| row.advance(length)));
        Some(length * corrector.w)
    }

    fn by_pieces<R: Send>(&self, rows: &mut [Constraint], work: impl Fn(&mut [Constraint]) -> R + Sync) -> Vec<R> {
        self.threads.map(rows.chunks_mut(self.x.piece_rows()), work)
    }

    fn sum(&self, rows: &[Constraint], of_row: impl Fn(&Constraint) -> f64 + Sync) -> f64 {
        self.threads
            .map(rows.chunks(self.x.piece_rows()), |piece| piece.iter().map(&of_row).sum::<f64>())
            .into_iter()
            .sum()
    }

    /// Several in one pass. On tall data, fetching the rows is most of the work.
    fn weighted_sums<const N: usize>(
        &self,
        rows: &mut [Constraint],
        weights_of: impl Fn(&mut Constraint) -> [f64; N] + Sync,
    ) -> [WeightedSum; N] {
        let n = self.x.width();
        let pieces = self.by_pieces(rows, |piece| {
            let mut sums = [(); N].map(|()| (vec![0.0; n], 0.0));
            with_simd!(|simd| for row in piece {
                for ((sum, total), weight) in sums.iter_mut().zip(weights_of(row)) {
                    *total += weight;
                    match self.x.row(row.row) {
                        Row::Dense(x) => vector::add_scaled_with(simd, sum, weight, x),
                        sparse => sparse.add_to(sum, weight),
                    }
                }
            });
            sums
        });
        std::array::from_fn(|k| {
            let each = pieces.iter().map(|sums| WeightedSum { rows: sums[k].0.clone().into(), weights: sums[k].1 });
            each.fold(WeightedSum::zero(n), WeightedSum::plus)
        })
    }

    fn system(&self, rows: &[Constraint], under_d: WeightedSum) -> System {
        let n = self.x.width();
        let total = under_d.weights;
        let centre = under_d.rows / total;
        let most_pieces = (PARTIAL_SUM_BYTES / (8 * n * n)).max(1);
        let piece = self.x.piece_rows().max(rows.len().div_ceil(most_pieces));
        let pieces = self.threads.map(rows.chunks(piece), |piece| {
            let mut sum = vec![0.0; n * n];
            let weighted = piece.iter().map(|row| (self.x.row(row.row), row.d));
            match self.x {
                Matrix::Dense(_) => gram::add_lower(&mut sum, &centre.to_vec(), weighted.map(|(x, d)| (x.values(), d))),
                Matrix::Sparse(_) => {
                    weighted.for_each(|(x, d)| x.for_each(|i, value| x.add_to(&mut sum[i * n..][..n], d * value)));
                }
            }
            Array1::from(sum)
        });
        let lower = pieces.into_iter().fold(Array1::<f64>::zeros(n * n), |total, piece| total + piece);
        // Centring sparse rows would fill them in, so the centre is taken from their sums instead.
        let uncentred = if matches!(self.x, Matrix::Sparse(_)) { total } else { 0.0 };
        let entry = |(i, j): (usize, usize)| {
            lower[i.max(j) * n + i.min(j)] - uncentred * centre[i] * centre[j] + f64::from(i == j)
        };
        let matrix = Array2::from_shape_fn((n, n), entry);
        System { total, centre, matrix }
    }

    /// Solves Newton's equations for (w, b), and then for each row.
    fn direction(&self, rows: &mut [Constraint], system: &System, w: &Array1<f64>, pull: WeightedSum) -> Direction {
        let pull_on_w = pull.rows - pull.weights * &system.centre - w;
        let matrix = system.matrix.as_slice().unwrap_or_default();
        let factor = Factor::new(matrix, RIDGE, &[&pull_on_w.to_vec()], self.threads);
        let w_change = factor.back_substitute(&factor.half_solved(0));
        let bias_change = pull.weights / system.total - vector::dot(&system.centre.to_vec(), &w_change);

        let reaches = self.by_pieces(rows, |piece| {
            let mut reach = 1.0;
            with_simd!(|simd| for row in piece {
                let product = match self.x.row(row.row) {
                    Row::Dense(x) => vector::dot_with(simd, x, &w_change),
                    sparse => sparse.dot(&w_change),
                };
                row.follow(product + bias_change);
                reach = row.now.reach(row.change, reach);
            });
            reach
        });
        Direction { w: w_change.into(), reach: reaches.into_iter().fold(1.0, f64::min) }
    }
}
