//! The objective over a plane through the current θ: F(θ + a·u + b·v) − F(θ), for orthonormal u and v.

use ndarray::{Array1, s};

use crate::numeric;
use crate::plot::Point;
use crate::solver::logistic::{Objective, Weights};
use crate::system::cancel;

/// On more rows than this, the heights come from the half of them with most loss and a sample of the others.
const MOST_ROWS: usize = 1500;

/// Where no score moves by more than this, the quadratic model is truer than a difference of two sums.
const SMALL_MOVE: f64 = 1e-3;

/// g·d + ½·dᵀHd.
#[derive(Debug, Clone, Copy, Default)]
pub struct Quadratic {
    pub gradient: [f64; 2],
    pub hessian: [[f64; 2]; 2],
}

/// One row's part in the heights.
struct Term {
    weight: f64,
    y: f64,
    z: f64,
    /// The change in z along u and along v.
    dz: [f64; 2],
}

pub struct Slice<'a> {
    objective: &'a Objective,
    terms: Vec<Term>,
    /// The most that any score changes along u and along v.
    steepest: [f64; 2],
    penalty: Quadratic,
    /// Under L1, each weight that the plane moves: its value, and its change along u and along v.
    corners: Vec<(f64, [f64; 2])>,
    /// Newton's model of the whole objective, from all rows.
    pub model: Quadratic,
}

fn dot(a: [f64; 2], b: [f64; 2]) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

impl Quadratic {
    pub fn at(&self, d: Point) -> f64 {
        dot(self.gradient, d) + self.curvature_along(d) / 2.0
    }

    pub fn curvature_along(&self, d: Point) -> f64 {
        dot(d, self.hessian.map(|line| dot(line, d)))
    }

    /// H's eigenvalues, the greater first, and the angle of its eigenvector.
    fn eigen(&self) -> ([f64; 2], f64) {
        let [[a, b], [_, c]] = self.hessian;
        let greater = a.midpoint(c) + ((a - c) / 2.0).hypot(b);
        ([greater, (a * c - b * b) / greater], (2.0 * b).atan2(a - c) / 2.0)
    }

    /// How many times as sharply it curves across its valley as along it. `None` if it is flat along it.
    pub fn condition(&self) -> Option<f64> {
        let ([greater, lesser], _) = self.eigen();
        (lesser > 1e-14 * greater).then(|| greater / lesser)
    }

    /// −H⁻¹g.
    pub fn bottom(&self) -> Option<Point> {
        self.condition()?;
        let [[a, b], [_, c]] = self.hessian;
        let [g, h] = self.gradient;
        Some([b * h - c * g, b * g - a * h].map(|entry| entry / (a * c - b * b)))
    }

    /// The lowest point along −g.
    pub fn steepest_step(&self) -> Point {
        let rate = dot(self.gradient, self.gradient) / self.curvature_along(self.gradient);
        self.gradient.map(|slope| -rate * slope)
    }

    /// What the lowest point along −g gains, as a share of what the bottom does.
    pub fn gradient_share(&self) -> Option<f64> {
        Some(self.at(self.steepest_step()) / self.at(self.bottom()?)).filter(|share| share.is_finite())
    }

    /// Its level line through d = 0.
    pub fn ellipse(&self) -> Option<Vec<Point>> {
        const POINTS: u32 = 720;
        let centre = self.bottom()?;
        let (curvatures, angle) = self.eigen();
        let [across, along] = curvatures.map(|curvature| (-2.0 * self.at(centre) / curvature).sqrt());
        let (sine, cosine) = angle.sin_cos();
        let first = (sine * centre[0] - cosine * centre[1]) / along;
        let start = first.atan2(-(cosine * centre[0] + sine * centre[1]) / across);
        let point = |number: u32| {
            // The points crowd near d = 0, which is all that a close view shows.
            let turn = start + std::f64::consts::PI * (2.0 * f64::from(number) / f64::from(POINTS) - 1.0).powi(3);
            let [p, q] = [across * turn.cos(), along * turn.sin()];
            [centre[0] + cosine * p - sine * q, centre[1] + sine * p + cosine * q]
        };
        Some((0..=POINTS).map(point).collect())
    }
}

impl<'a> Slice<'a> {
    /// `directions` are for the features as given.
    pub fn new(weights: &'a Weights, directions: &[Array1<f64>; 2]) -> Self {
        let objective = &*weights.objective;
        let z = &weights.z;
        let dz = directions.each_ref().map(|direction| objective.scores(&objective.theta_of_plain(direction.clone())));
        let dw = directions.each_ref().map(|direction| direction.slice(s![..-1]));
        let w = weights.theta.slice(s![..-1]);
        let penalty = Quadratic {
            gradient: dw.map(|dw| objective.l2 * w.dot(&dw)),
            hessian: dw.map(|first| dw.map(|second| objective.l2 * first.dot(&second))),
        };
        let slopes = objective.slopes(z);
        let curvatures = objective.curvatures(z);
        let model = Quadratic {
            gradient: [0, 1].map(|j| slopes.dot(&dz[j]) + penalty.gradient[j]),
            hessian: [0, 1].map(|j| [0, 1].map(|k| (&curvatures * &dz[j]).dot(&dz[k]) + penalty.hessian[j][k])),
        };

        let mut shares = vec![0.0; z.len()];
        let stride = if z.len() > MOST_ROWS { z.len().div_ceil(MOST_ROWS / 2) } else { 1 };
        shares.iter_mut().step_by(stride).for_each(|share| *share = stride as f64);
        numeric::largest(0..z.len(), MOST_ROWS / 2, |&row| slopes[row].abs())
            .into_iter()
            .for_each(|row| shares[row] = 1.0);
        let term = |row: usize| Term {
            weight: shares[row] * objective.weights[row],
            y: objective.y[row],
            z: z[row],
            dz: [dz[0][row], dz[1][row]],
        };
        let terms = (0..z.len()).filter(|&row| shares[row] > 0.0).map(term).collect();
        let steepest = dz.each_ref().map(|dz| dz.fold(0.0, |most: f64, change| most.max(change.abs())));
        let moved = (0..w.len()).map(|j| (w[j], [dw[0][j], dw[1][j]]));
        let corners = moved.filter(|weight| objective.l1 > 0.0 && weight.1 != [0.0; 2]).collect();
        Self { objective, terms, steepest, penalty, corners, model }
    }

    pub fn rows_used(&self) -> usize {
        self.terms.len()
    }

    /// The rise in the objective at each of `moves`.
    ///
    /// Its slope is that of all rows. The terms add only what is beyond their own slopes, so a sample stays true nearby.
    pub fn heights(&self, moves: &[Point]) -> Vec<f64> {
        let of_l1 = |d: Point| self.corners.iter().map(|&(w, dw)| (w + dot(dw, d)).abs() - w.abs()).sum::<f64>();
        self.smooth_heights(moves)
            .into_iter()
            .zip(moves)
            .map(|(height, &d)| height + self.objective.l1 * of_l1(d))
            .collect()
    }

    fn smooth_heights(&self, moves: &[Point]) -> Vec<f64> {
        if moves.iter().all(|d| dot(self.steepest, d.map(f64::abs)) < SMALL_MOVE) {
            return moves.iter().map(|&d| self.model.at(d)).collect();
        }
        let formula = self.objective.formula;
        let of_start = |&d: &Point| dot(self.model.gradient, d) + self.penalty.curvature_along(d) / 2.0;
        let mut heights: Vec<f64> = moves.iter().map(of_start).collect();
        for &Term { weight, y, z, dz } in &self.terms {
            cancel::check();
            let loss = (formula.loss)(y, z);
            let slope = (formula.slope)(y, z);
            for (height, &d) in heights.iter_mut().zip(moves) {
                let change = dot(dz, d);
                *height += weight * ((formula.loss)(y, z + change) - loss - slope * change);
            }
        }
        heights
    }
}
