//! The whole dual by a primal-dual interior-point method with Mehrotra's corrector, for few explicit features.
//!
//! With f = Xw + b, the optimum has w = Xᵀ(α ⊙ y), Σ α·y = 0 and y·f = 1 + surplus − slack, and in every row
//! α·surplus = 0 and (C − α)·slack = 0. The method keeps those two products near a μ that it drives to 0. Newton's
//! equations for all this come down to one system in (w, b), of the form I + XᵀDX.

use ndarray::{Array1, Array2, s};

use crate::data::Matrix;
use crate::numeric::factor::Factor;
use crate::numeric::{Threads, gram, vector};

const MOST_ITERATIONS: u32 = 200;

/// It stops when the duality gap is this share of Σ α, or when rounding has kept the gap from falling for a while.
const GAP: f64 = 1e-8;
const PATIENCE: u32 = 12;

/// The share of the way to the nearest bound that a step goes.
const SHORT_OF_BOUND: f64 = 0.995;

/// A row whose y·f is farther than this from 1 belongs at a bound.
const OFF_MARGIN: f64 = 1e-5;

/// Rows in a piece of parallel work.
const PIECE: usize = 8192;

/// The most memory for the pieces' sums of outer products.
const PARTIAL_SUM_BYTES: usize = 32 << 20;

/// What the method holds for each row.
pub const BYTES_PER_ROW: usize = 220;

pub struct Problem<'a> {
    pub x: &'a Matrix,
    pub y: &'a [f64],
    /// Finite. A row whose bound is 0 takes no part.
    pub bounds: &'a [f64],
    pub threads: &'a Threads,
}

/// One row's variables, which are all kept positive.
#[derive(Clone, Copy)]
struct Variables {
    alpha: f64,
    /// C − α, kept by itself so that it stays accurate when it is small.
    room: f64,
    surplus: f64,
    slack: f64,
}

struct Point {
    w: Array1<f64>,
    /// y·f for each row.
    margins: Vec<f64>,
    rows: Vec<Variables>,
}

/// What α·surplus and room·slack should change by.
#[derive(Clone, Copy)]
struct Target {
    lower: f64,
    upper: f64,
}

struct Direction {
    w: Array1<f64>,
    margins: Vec<f64>,
    rows: Vec<Variables>,
    /// The longest step, up to 1, that keeps every variable positive.
    reach: f64,
}

/// I + XᵀDX, with the columns centred on their means under D. That parts b from w.
struct System {
    d: Vec<f64>,
    total: f64,
    centre: Array1<f64>,
    matrix: Array2<f64>,
}

/// The right side of Newton's equations, in which Δα = D·(wanted − Δ(y·f)).
struct Side {
    wanted: Vec<f64>,
    /// y·(α + D·wanted), each row's pull on (w, b).
    pulls: Vec<f64>,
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

    /// The greatest share of itself by which `change` lowers a variable.
    fn steepest_fall(self, change: Self) -> f64 {
        let of_alpha = (-change.alpha / self.alpha).max(-change.room / self.room);
        of_alpha.max(-change.surplus / self.surplus).max(-change.slack / self.slack)
    }
}

impl Problem<'_> {
    /// α at the optimum, with each that belongs at a bound on it, and the number of iterations. Σ α·y is nearly 0.
    pub fn solve(&self) -> (Vec<f64>, u32) {
        let mut point = self.start();
        let mut least_gap = f64::INFINITY;
        let mut last_fall = 0;
        let mut iterations = 0;
        while iterations < MOST_ITERATIONS && iterations - last_fall < PATIENCE {
            let gap = self.sum(|t| point.rows[t].gap());
            if gap <= GAP * self.sum(|t| point.rows[t].alpha) {
                break;
            }
            if gap < 0.99 * least_gap {
                least_gap = gap;
                last_fall = iterations;
            }
            let Some(next) = self.iterate(&point, gap) else { break };
            point = next;
            iterations += 1;
        }
        let on_its_bound = |t: usize| match point.rows[t] {
            _ if !self.takes_part(t) => 0.0,
            Variables { surplus, slack, .. } if surplus > OFF_MARGIN.max(slack) => 0.0,
            Variables { slack, .. } if slack > OFF_MARGIN => self.bounds[t],
            Variables { alpha, .. } => alpha.min(self.bounds[t]),
        };
        (self.each(on_its_bound), iterations)
    }

    fn takes_part(&self, t: usize) -> bool {
        self.bounds[t] > 0.0
    }

    fn each<T: Send>(&self, of_row: impl Fn(usize) -> T + Sync) -> Vec<T> {
        let pieces = self.threads.ranges(self.y.len(), PIECE, |rows| rows.map(&of_row).collect::<Vec<_>>());
        let mut all = Vec::with_capacity(self.y.len());
        pieces.into_iter().for_each(|piece| all.extend(piece));
        all
    }

    /// Over the rows that take part.
    fn sum(&self, of_row: impl Fn(usize) -> f64 + Sync) -> f64 {
        let of_piece = |rows: std::ops::Range<usize>| rows.filter(|&t| self.takes_part(t)).map(&of_row).sum::<f64>();
        self.threads.ranges(self.y.len(), PIECE, of_piece).into_iter().sum()
    }

    fn start(&self) -> Point {
        let middle = |t: usize| {
            let half = if self.takes_part(t) { self.bounds[t] / 2.0 } else { 1.0 };
            Variables { alpha: half, room: half, surplus: 1.0, slack: 1.0 }
        };
        Point { w: Array1::zeros(self.x.width()), margins: vec![0.0; self.y.len()], rows: self.each(middle) }
    }

    /// One predictor and one corrector. `None` once rounding gives numbers that are not finite.
    fn iterate(&self, point: &Point, gap: f64) -> Option<Point> {
        let d = self.each(|t| {
            let Variables { alpha, room, surplus, slack } = point.rows[t];
            f64::from(self.takes_part(t)) / (surplus / alpha + slack / room)
        });
        let to_zero = |t: usize| {
            let Variables { alpha, room, surplus, slack } = point.rows[t];
            Target { lower: -alpha * surplus, upper: -room * slack }
        };
        let side = self.side(point, &d, to_zero);
        let [weighted_sum, pull] = self.transposed_times_both([&d, &side.pulls]);
        let system = self.system(d, weighted_sum);
        let predictor = self.direction(point, &system, side, pull, to_zero);
        let predicted_gap = self.sum(|t| point.rows[t].moved(predictor.rows[t], predictor.reach).gap());
        let mu = gap / self.sum(|_| 2.0) * (predicted_gap / gap).powi(3);
        let to_mu = |t: usize| {
            let Target { lower, upper } = to_zero(t);
            let change = predictor.rows[t];
            Target { lower: lower + mu - change.alpha * change.surplus, upper: upper + mu - change.room * change.slack }
        };
        let side = self.side(point, &system.d, to_mu);
        let pull = self.x.transposed_times(&side.pulls, self.threads);
        let corrector = self.direction(point, &system, side, pull, to_mu);
        let length = SHORT_OF_BOUND * corrector.reach;
        let next = Point {
            w: &point.w + length * &corrector.w,
            margins: self.each(|t| point.margins[t] + length * corrector.margins[t]),
            rows: self.each(|t| point.rows[t].moved(corrector.rows[t], length)),
        };
        self.sum(|t| next.rows[t].gap()).is_finite().then_some(next)
    }

    /// Xᵀa and Xᵀb in one pass. On tall data, fetching the rows is most of the work.
    fn transposed_times_both(&self, [a, b]: [&[f64]; 2]) -> [Array1<f64>; 2] {
        let n = self.x.width();
        let both = self.x.sum_over_rows(self.threads, 2 * n, |rows, sums| {
            let (of_a, of_b) = sums.split_at_mut(n);
            for t in rows {
                self.x.row(t).add_to(of_a, a[t]);
                self.x.row(t).add_to(of_b, b[t]);
            }
        });
        [both.slice(s![..n]).to_owned(), both.slice(s![n..]).to_owned()]
    }

    /// `weighted_sum` is Xᵀd.
    fn system(&self, d: Vec<f64>, weighted_sum: Array1<f64>) -> System {
        let n = self.x.width();
        let total = self.sum(|t| d[t]);
        let centre = weighted_sum / total;
        let most_pieces = (PARTIAL_SUM_BYTES / (8 * n * n)).max(1);
        let piece = self.x.piece_rows().max(d.len().div_ceil(most_pieces));
        let pieces = self.threads.ranges(d.len(), piece, |rows| {
            let mut sum = vec![0.0; n * n];
            match self.x {
                Matrix::Dense(_) => {
                    gram::add_lower(&mut sum, &centre.to_vec(), rows.map(|t| (self.x.row(t).values(), d[t])))
                }
                Matrix::Sparse(_) => rows.for_each(|t| {
                    let row = self.x.row(t);
                    row.for_each(|i, value| row.add_to(&mut sum[i * n..][..n], d[t] * value));
                }),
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
        System { d, total, centre, matrix }
    }

    fn side(&self, point: &Point, d: &[f64], target: impl Fn(usize) -> Target + Sync) -> Side {
        let wanted = self.each(|t| {
            let Variables { alpha, room, surplus, slack } = point.rows[t];
            let Target { lower, upper } = target(t);
            1.0 + surplus - slack - point.margins[t] + lower / alpha - upper / room
        });
        let pulls =
            self.each(|t| if self.takes_part(t) { self.y[t] * (point.rows[t].alpha + d[t] * wanted[t]) } else { 0.0 });
        Side { wanted, pulls }
    }

    /// Newton's direction, with the products to change by `target`. `pull` is Xᵀ·pulls.
    fn direction(
        &self,
        point: &Point,
        system: &System,
        side: Side,
        pull: Array1<f64>,
        target: impl Fn(usize) -> Target + Sync,
    ) -> Direction {
        let Side { wanted, pulls } = side;
        let pull_on_bias = self.sum(|t| pulls[t]);
        let pull_on_w = pull - pull_on_bias * &system.centre - &point.w;
        let matrix = system.matrix.as_slice().unwrap_or_default();
        let factor = Factor::new(matrix, 1e-15, &[&pull_on_w.to_vec()], self.threads);
        let w = factor.back_substitute(&factor.half_solved(0));
        let bias = pull_on_bias / system.total - vector::dot(&system.centre.to_vec(), &w);

        let scores = self.x.times(&w, self.threads);
        let margins = self.each(|t| self.y[t] * (scores[t] + bias));
        let rows = self.each(|t| {
            let Variables { alpha, room, surplus, slack } = point.rows[t];
            let Target { lower, upper } = target(t);
            let change = system.d[t] * (wanted[t] - margins[t]);
            let takes_part = f64::from(self.takes_part(t));
            Variables {
                alpha: change,
                room: -change,
                surplus: takes_part * (lower - surplus * change) / alpha,
                slack: takes_part * (upper + slack * change) / room,
            }
        });
        let steepest = self
            .threads
            .ranges(rows.len(), PIECE, |piece| piece.map(|t| point.rows[t].steepest_fall(rows[t])).fold(1.0, f64::max));
        Direction { w: w.into(), margins, rows, reach: steepest.into_iter().fold(1.0, f64::max).recip() }
    }
}
