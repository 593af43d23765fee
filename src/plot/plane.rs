//! A plane through the features, with the training rows projected on it.

use std::sync::Arc;

use ndarray::{Array1, Array2};

use super::{Axis, Field};
use crate::data::{Class, Features, Matrix, Problem};
use crate::error::Result;
use crate::model::{Model, Scores};
use crate::numeric::{Threads, cholesky, pca};
use crate::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Axes {
    Columns(usize, usize),
    Components,
}

pub struct Plane {
    pub axes: Axes,
    pub names: [String; 2],
    /// In the file's units for columns.
    pub ranges: [Axis; 2],
    /// Each training row's place.
    pub points: Arc<[[f64; 2]]>,
    /// The features at the plane's (0, 0), and their change per unit along each axis.
    origin: Array1<f64>,
    directions: [Array1<f64>; 2],
}

/// Each feature's least-squares slopes on two of them, whose `values` are given.
fn trends(matrix: &Matrix, means: &Array1<f64>, columns: [usize; 2], values: &[Array1<f64>; 2]) -> [Array1<f64>; 2] {
    let products = [0, 1].map(|k| {
        let centred = &values[k] - means[columns[k]];
        matrix.transposed_times(&centred.to_vec(), &Threads::ONE) - means * centred.sum()
    });
    let normal = Array2::from_shape_fn((2, 2), |(j, k)| products[j][columns[k]]);
    [0, 1].map(|k| {
        let inverse = cholesky::solve(normal.clone(), &Array1::from_shape_fn(2, |j| f64::from(j == k)));
        let mut slopes = inverse[0] * &products[0] + inverse[1] * &products[1];
        // These two are exact, even where the columns are collinear.
        slopes[columns[k]] = 1.0;
        slopes[columns[1 - k]] = 0.0;
        slopes
    })
}

impl Plane {
    /// Columns that are not shown follow their linear trend in those that are, so that the plane runs through the rows.
    pub fn new(problem: &Problem, matrix: &Matrix, axes: Axes) -> Self {
        let n = matrix.width();
        let threads = &Threads::ONE;
        let mut origin = matrix.moments(|_| 1.0, threads).mean;
        let (names, directions, places): ([String; 2], [Array1<f64>; 2], [Array1<f64>; 2]) = match axes {
            Axes::Columns(first, second) => {
                let names = problem.preparation.feature_names();
                let units = problem.preparation.units();
                let columns = [first, second];
                let values = columns.map(|j| Array1::from_shape_fn(matrix.rows(), |row| matrix.row(row).get(j)));
                let places = [0, 1].map(|k| &values[k] * units[columns[k]].1 + units[columns[k]].0);
                let mut directions = trends(matrix, &origin, columns, &values);
                for (direction, j) in directions.iter_mut().zip(columns) {
                    *direction /= units[j].1;
                }
                let centre = columns.map(|j| origin[j] * units[j].1 + units[j].0);
                origin = origin - centre[0] * &directions[0] - centre[1] * &directions[1];
                (columns.map(|j| names.get(j).into()), directions, places)
            }
            Axes::Components => {
                let rows: Vec<u32> = (0..matrix.rows() as u32).step_by(matrix.stored() / 400_000 + 1).collect();
                let sample = matrix.select(&rows);
                let project = |matrix: &Matrix, v: &Array1<f64>| matrix.times(&v.to_vec(), threads) - origin.dot(v);
                let components = pca::leading(2, n, |v| {
                    let along = project(&sample, v);
                    (sample.transposed_times(&along.to_vec(), threads) - &origin * along.sum()) / rows.len() as f64
                });
                let total = sample.moments(|_| 1.0, threads).variance.sum().max(f64::MIN_POSITIVE);
                let names = [0, 1].map(|k| format!("PC{} {}", k + 1, text::percent(components[k].1 / total)));
                let places = [0, 1].map(|k| project(matrix, &components[k].0));
                (names, [0, 1].map(|k| components[k].0.clone()), places)
            }
        };
        let ranges = [0, 1].map(|k| Axis::around_bulk(places[k].iter().copied()).padded(0.06));
        Self {
            axes,
            names,
            ranges,
            points: places[0].iter().zip(&places[1]).map(|(&x, &y)| [x, y]).collect(),
            origin,
            directions,
        }
    }

    /// Whether there are more features than the plane shows.
    pub fn is_slice(&self) -> bool {
        self.origin.len() > 2
    }

    /// Where a point lies in the unit square.
    pub fn shares(&self, point: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|k| self.ranges[k].share(point[k]))
    }

    pub fn point(&self, shares: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|k| self.ranges[k].value(shares[k]))
    }

    /// `f(x)` over the plane, as finely as so many `operations` allow. `None` if it is not finite.
    pub fn field(&self, model: &Model, operations: f64) -> Option<Field> {
        let (columns, scores) = self.sampled(model, operations, Model::score)?;
        scores.first_not_finite().is_none().then(|| Field::new(columns, scores.of_positive().into()))
    }

    /// For each of many classes that wins anywhere on the plane, its least lead over another.
    pub fn regions(&self, model: &Model, operations: f64) -> Option<Vec<(Class, Field)>> {
        let (columns, leads) = self.sampled(model, operations, Model::least_leads)?;
        let field =
            |class| (class, Field::new(columns, (0..leads.len()).map(|point| leads.of(point, class)).collect()));
        Some(model.classes.iter().map(field).filter(|(_, field)| field.rises_above(0.0)).collect())
    }

    /// The number of points across, and what `score` makes of each point.
    fn sampled(
        &self,
        model: &Model,
        operations: f64,
        score: fn(&Model, &Features, &Threads) -> Result<Scores>,
    ) -> Option<(usize, Scores)> {
        let n = self.origin.len();
        let cells = (operations / (model.cost() + 50 * n) as f64).clamp(100.0, 72.0 * 48.0);
        let columns = (1.5 * cells).sqrt() as usize;
        let rows = (cells / 1.5).sqrt() as usize;
        let places = Field::points(columns, rows).map(|shares| self.point(shares)).collect::<Vec<_>>();
        let mut scores = Scores::default();
        for band in places.chunks(((1 << 20) / n).clamp(1, 1024)) {
            let feature = |(i, j): (usize, usize)| {
                self.origin[j] + band[i][0] * self.directions[0][j] + band[i][1] * self.directions[1][j]
            };
            let x = Features::from(Matrix::Dense(Array2::from_shape_fn((band.len(), n), feature)));
            score(model, &x, &Threads::ONE).ok()?.rows().for_each(|point| scores.push(point));
        }
        Some((columns, scores))
    }
}
