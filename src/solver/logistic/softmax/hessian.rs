//! Softmax's Hessian, in the centred and scaled coordinates. Its block (k, l) is Xᵀ diag(c ⊙ pₖ ⊙ (δₖₗ − pₗ)) X + δₖₗ·λI.
//!
//! Adding one vector to every class's weights changes no probability. So one class is held at 0, and the others are
//! measured from it. The penalty of the W that sums to zero then has the blocks (δₖₗ − 1/K)·λI.

use std::ops::Range;

use ndarray::{Array1, Array2, Axis, s};

use super::{Softmax, sum_but};
use crate::data::{Class, class_pairs, place_of_pair};
use crate::numeric::factor::Factor;
use crate::numeric::{cholesky, gram};
use crate::solver::logistic::objective::{Objective, slice};

/// The rows whose terms are written out at a time, and the most pieces that the rows are cut into.
const BAND: usize = 128;
const MOST_PIECES: usize = 16;

/// A smaller probability adds nothing, and its products would be subnormal numbers, which are slow.
const NEGLIGIBLE: f64 = 1e-100;

/// The share of a class's mean curvature that an estimate adds to its diagonal, for the directions that it missed.
const FLOOR: f64 = 1e-4;

/// Multiples of these, less their whole parts, cover the unit square evenly.
const EVEN_STEPS: [f64; 2] = [0.754_877_666_246_692_7, 0.569_840_290_998_053_2];

pub struct Hessian<'a> {
    softmax: &'a Softmax,
    p: &'a Array1<f64>,
    /// Each class's Σ c·p·(1 − p).
    curvatures: Vec<f64>,
    /// Every class but the one that is held at 0.
    free: Vec<usize>,
    /// The length of a class's column of θ.
    size: usize,
}

impl<'a> Hessian<'a> {
    pub fn new(softmax: &'a Softmax, p: &'a Array1<f64>) -> Self {
        let mut curvatures = vec![0.0; softmax.classes];
        for (row, weight) in softmax.column.weights.iter().enumerate() {
            curvatures.iter_mut().zip(softmax.of_row(p, row)).for_each(|(sum, p)| *sum += weight * p * (1.0 - p));
        }
        // Holding the class of most curvature leaves a separated class its own small block, where nothing cancels.
        let held = (0..softmax.classes).max_by(|&a, &b| curvatures[a].total_cmp(&curvatures[b]));
        let free = (0..softmax.classes).filter(|&class| Some(class) != held).collect();
        Self { softmax, p, curvatures, free, size: softmax.column.n() + 1 }
    }

    fn unknowns(&self) -> usize {
        self.free.len() * self.size
    }

    /// Some rows' centred and scaled features, each with the bias's after them.
    fn features(&self, rows: impl Iterator<Item = usize>) -> Vec<f64> {
        let Objective { x, centre, units, varies, .. } = &self.softmax.column;
        let mut features = Vec::with_capacity(rows.size_hint().0 * self.size);
        for row in rows {
            let columns = x.row(row).values().iter().zip(slice(centre)).zip(slice(units)).zip(varies);
            features
                .extend(columns.map(|(((value, centre), unit), &varies)| f64::from(varies) * (value - centre) * unit));
            features.push(units[self.size - 1]);
        }
        features
    }

    /// The lower triangle of the rows' part.
    fn of_rows(&self, rows: Range<usize>) -> Array2<f64> {
        let Self { softmax, size, .. } = *self;
        let unknowns = self.unknowns();
        let origin = vec![0.0; unknowns];
        let mut between = vec![0.0; unknowns * unknowns];
        let mut within = vec![0.0; self.free.len() * size * size];
        let mut products = vec![0.0; BAND * unknowns];
        for band in rows.collect::<Vec<_>>().chunks(BAND) {
            let features = self.features(band.iter().copied());
            let terms = || {
                band.iter()
                    .zip(features.chunks(size))
                    .map(|(&row, x)| (softmax.column.weights[row], softmax.of_row(self.p, row), x))
            };

            // Σ c·(p ⊗ x)(p ⊗ x)ᵀ
            for (line, (_, p, x)) in products.chunks_mut(unknowns).zip(terms()) {
                for (block, &class) in line.chunks_mut(size).zip(&self.free) {
                    let p = if p[class] > NEGLIGIBLE { p[class] } else { 0.0 };
                    block.iter_mut().zip(x).for_each(|(product, x)| *product = p * x);
                }
            }
            gram::add_lower(&mut between, &origin, products.chunks(unknowns).zip(terms().map(|(c, ..)| c)));

            // Σ c·pₖ(1 − pₖ)·xxᵀ
            for (block, &class) in within.chunks_mut(size * size).zip(&self.free) {
                let counted = terms().filter(|(_, p, _)| p[class] > NEGLIGIBLE);
                gram::add_lower(block, &origin[..size], counted.map(|(c, p, x)| (x, c * variance(p, class))));
            }
        }
        Array2::from_shape_fn((unknowns, unknowns), |(i, j)| {
            if i / size == j / size { within[i * size + j % size] } else { -between[i * unknowns + j] }
        })
    }

    fn add_penalty(&self, hessian: &mut Array2<f64>) {
        let Objective { units, l2, .. } = &self.softmax.column;
        let share = (self.softmax.classes as f64).recip();
        for (k, l) in ndarray::indices([self.free.len(); 2]) {
            for j in 0..self.size - 1 {
                hessian[[k * self.size + j, l * self.size + j]] +=
                    (f64::from(k == l) - share) * l2 * units[j] * units[j];
            }
        }
    }

    /// A gradient's part for the free classes.
    fn of_free(&self, gradient: &Array1<f64>) -> Vec<f64> {
        self.free
            .iter()
            .flat_map(|class| gradient.slice(s![class * self.size..(class + 1) * self.size]))
            .copied()
            .collect()
    }

    /// A step of the free classes, as one of all that sums to zero.
    fn for_all(&self, of_free: &[f64]) -> Array1<f64> {
        let mut step = Array2::zeros((self.softmax.classes, self.size));
        for (block, &class) in of_free.chunks(self.size).zip(&self.free) {
            step.row_mut(class).assign(&ndarray::aview1(block));
        }
        let mean = step.sum_axis(Axis(0)) / self.softmax.classes as f64;
        (step - mean).into_iter().collect()
    }

    /// H⁻¹·`gradient`.
    pub fn solve(&self, gradient: &Array1<f64>) -> Array1<f64> {
        let rows = self.softmax.y.len();
        let piece = rows.div_ceil(MOST_PIECES).next_multiple_of(4 * BAND);
        let pieces = self.softmax.column.threads.ranges(rows, piece, |rows| self.of_rows(rows));
        let mut hessian = pieces.into_iter().reduce(|total, piece| total + piece).unwrap_or_default();
        self.add_penalty(&mut hessian);
        self.for_all(&cholesky::solve(hessian, &self.of_free(gradient).into()).to_vec())
    }

    /// A row's diag(p) − ppᵀ is Σ pₖpₗ·(eₖ − eₗ)(eₖ − eₗ)ᵀ over the pairs of classes. This draws one pair in
    /// proportion to pₖpₗ, and gives its place and the sum for them all.
    fn draw_pair(&self, row: usize) -> Option<(usize, f64)> {
        let p = self.softmax.of_row(self.p, row);
        let [first, second] = EVEN_STEPS.map(|step| (step * (row + 1) as f64).fract());
        let variances = p.iter().map(|p| p * (1.0 - p));
        let total = Some(variances.clone().sum::<f64>()).filter(|&total| total > NEGLIGIBLE)?;
        let k = place_at(first * total, variances)?;
        let l = place_at(second * sum_but(p, k), (0..p.len()).map(|l| if l == k { 0.0 } else { p[l] }))?;
        Some((place_of_pair([k.min(l), k.max(l)].map(Class::at), p.len()), total / 2.0))
    }

    /// Roughly H⁻¹, from one pair of classes for each row. Forming it takes 1/K² of the true one's work.
    pub fn estimated_inverse(&self) -> impl Fn(&Array1<f64>) -> Array1<f64> {
        let Self { softmax, size, .. } = *self;
        let Objective { threads, weights, .. } = &softmax.column;
        let drawn = threads.ranges(weights.len(), 2048, |rows| rows.map(|row| self.draw_pair(row)).collect::<Vec<_>>());
        let mut by_pair = vec![Vec::new(); class_pairs(softmax.classes).count()];
        for (row, drawn) in drawn.into_iter().flatten().enumerate() {
            drawn.into_iter().for_each(|(pair, total)| by_pair[pair].push((row, weights[row] * total)));
        }
        let scatters = threads.map(&by_pair, |rows| {
            let mut scatter = vec![0.0; size * size];
            for band in rows.chunks(8 * BAND) {
                let features = self.features(band.iter().map(|&(row, _)| row));
                gram::add_lower(
                    &mut scatter,
                    &vec![0.0; size],
                    features.chunks(size).zip(band.iter().map(|&(_, weight)| weight)),
                );
            }
            Array2::from_shape_fn((size, size), |(i, j)| scatter[i.max(j) * size + i.min(j)])
        });

        let mut hessian = Array2::zeros([self.unknowns(); 2]);
        for (pair, scatter) in class_pairs(softmax.classes).zip(scatters) {
            let [k, l] = pair.map(|class| self.free.binary_search(&class.index()).ok());
            for (down, across, sign) in [(k, k, 1.0), (l, l, 1.0), (k, l, -1.0), (l, k, -1.0)] {
                let Some((down, across)) = down.zip(across) else { continue };
                hessian
                    .slice_mut(s![down * size..(down + 1) * size, across * size..(across + 1) * size])
                    .scaled_add(sign, &scatter);
            }
        }
        self.add_penalty(&mut hessian);
        // At w = 0 a class has this curvature, and the coordinates make its diagonal 1.
        let at_zero = weights.sum() * (softmax.classes - 1) as f64 / softmax.classes.pow(2) as f64;
        for (place, entry) in hessian.diag_mut().iter_mut().enumerate() {
            *entry += FLOOR * self.curvatures[self.free[place / size]] / at_zero;
        }
        let factor = Factor::new(hessian.as_slice().unwrap_or_default(), 1e-9, &[], threads);
        move |gradient| self.for_all(&factor.solve(&self.of_free(gradient)))
    }
}

/// pₖ(1 − pₖ).
fn variance(p: &[f64], class: usize) -> f64 {
    p[class] * if p[class] > 0.5 { sum_but(p, class) } else { 1.0 - p[class] }
}

/// The share at which a running sum of them passes `level`.
fn place_at(level: f64, shares: impl Iterator<Item = f64>) -> Option<usize> {
    let mut sum = 0.0;
    shares.into_iter().position(|share| {
        sum += share;
        sum > level
    })
}
