//! The model over the weights that are not 0, with their signs fixed. There it is a plain quadratic.
//!
//! Coordinate descent finds which weights those are quickly, but crawls where their columns are correlated.
//! Conjugate gradients do not.

use ndarray::Array1;

use super::model::{Coordinate, Model};
use crate::solver::logistic::newton::conjugate_gradients;
use crate::solver::logistic::objective::slice;

/// How often the move is halved, with any weight that crosses 0 left there, before it stops at the first crossing.
const MOST_HALVINGS: i32 = 6;

/// A direction in θ of unit curvature: a weight with its share of the bias, or the bias alone.
struct Direction {
    block: usize,
    feature: Option<usize>,
    of_bias: f64,
    unit: f64,
}

impl Model<'_> {
    fn face(&self) -> Vec<Direction> {
        let mut face = Vec::new();
        for (number, block) in self.blocks.iter().enumerate() {
            let direction = |feature, of_bias, curvature: f64| Direction {
                block: number,
                feature,
                of_bias,
                unit: curvature.sqrt().recip(),
            };
            let free = block.coordinates.iter().filter(|own| self.target[block.start + own.feature] != 0.0);
            face.extend(
                free.map(|&Coordinate { feature, mean, curvature }| direction(Some(feature), -mean, curvature)),
            );
            face.extend((block.total > 0.0).then(|| direction(None, 1.0, block.total)));
        }
        face
    }

    fn place_of(&self, direction: &Direction) -> Option<usize> {
        Some(self.blocks[direction.block].start + direction.feature?)
    }

    fn bias_of(&self, block: usize) -> usize {
        self.blocks[block].start + self.objective.n()
    }

    /// The change in each block's scores, for a move of `lengths` along the face's directions as they are unscaled.
    fn scores_along(&self, face: &[Direction], lengths: impl Iterator<Item = f64>) -> Vec<Array1<f64>> {
        let mut dz = vec![vec![0.0; self.objective.y.len()]; self.blocks.len()];
        let mut biases = vec![0.0; self.blocks.len()];
        for (direction, length) in face.iter().zip(lengths) {
            direction
                .feature
                .into_iter()
                .for_each(|feature| self.columns.row(feature).add_to(&mut dz[direction.block], length));
            biases[direction.block] += length * direction.of_bias;
        }
        dz.into_iter().zip(biases).map(|(dz, bias)| Array1::from(dz) + bias).collect()
    }

    /// The rows' part of the slope along each direction, where the scores have changed by `dz`.
    fn slopes_along(&self, face: &[Direction], dz: &[Array1<f64>]) -> Array1<f64> {
        let slopes = self.all_row_slopes(dz);
        let sums: Vec<f64> = slopes.iter().map(|slopes| slopes.sum()).collect();
        let along = |direction: &Direction| {
            let of_weight =
                direction.feature.map(|feature| self.columns.row(feature).dot(slice(&slopes[direction.block])));
            of_weight.unwrap_or(0.0) + direction.of_bias * sums[direction.block]
        };
        face.iter().map(along).collect()
    }

    /// Goes towards the face's minimum. Says whether there is any use in going on, which there is not in mere rounding.
    pub fn descend_on_face(&mut self, enough: f64) -> bool {
        let face = self.face();
        let units: Array1<f64> = face.iter().map(|direction| direction.unit).collect();
        let l1 = self.objective.l1;
        let own_slope = |direction: &Direction| {
            let of_weight =
                self.place_of(direction).map(|place| self.own_slope(place) + l1.copysign(self.target[place]));
            of_weight.unwrap_or(0.0) + direction.of_bias * self.point.gradient[self.bias_of(direction.block)]
        };
        let slopes = self.slopes_along(&face, &self.dz) + face.iter().map(own_slope).collect::<Array1<f64>>();
        let ridge: Array1<f64> =
            face.iter().map(|direction| direction.feature.map_or(0.0, |_| self.objective.l2)).collect();
        let hessian_times = |v: &Array1<f64>| {
            crate::system::cancel::check();
            let lengths = v * &units;
            (self.slopes_along(&face, &self.scores_along(&face, lengths.iter().copied())) + &ridge * &lengths) * &units
        };

        let scaled = |(direction, slope): (&Direction, &f64)| {
            slope * self.objective.units[direction.feature.unwrap_or(self.objective.n())]
        };
        let violation = face.iter().zip(&slopes).map(scaled).fold(0.0, f64::hypot);
        let accuracy = (enough / violation / 2.0).clamp(1e-8, 0.1);
        let lengths = conjugate_gradients(hessian_times, &(slopes * &units), accuracy) * &units;

        let crossing = |(direction, length): (&Direction, &f64)| {
            Some(-self.target[self.place_of(direction)?] / length).filter(|&rate| rate > 0.0)
        };
        let first_crossing = face.iter().zip(&lengths).filter_map(crossing).fold(1.0, f64::min);
        let halved = (0..MOST_HALVINGS).map(|halvings| 0.5f64.powi(halvings)).take_while(|&rate| rate > first_crossing);
        let before = self.value();
        let mut moves = halved.chain([first_crossing]).map(|rate| self.moved(&face, &(rate * &lengths)));
        let found = moves.find(|(target, dz)| self.value_at(target, dz) < before);
        let has_gained = found.is_some();
        if let Some(found) = found {
            (self.target, self.dz) = found;
        }
        has_gained || violation <= enough
    }

    /// The target and the scores after a move. A weight stops at 0.
    fn moved(&self, face: &[Direction], lengths: &Array1<f64>) -> (Array1<f64>, Vec<Array1<f64>>) {
        let mut target = self.target.clone();
        let mut taken = lengths.to_vec();
        for (direction, length) in face.iter().zip(&mut taken) {
            if let Some(place) = self.place_of(direction) {
                // The first crossing is itself rounded, and must still end exactly on 0.
                if -*length / target[place] >= 1.0 - 1e-12 {
                    *length = -target[place];
                }
                target[place] += *length;
            }
            target[self.bias_of(direction.block)] += *length * direction.of_bias;
        }
        let changes = self.scores_along(face, taken.into_iter());
        (target, changes.into_iter().zip(&self.dz).map(|(change, dz)| change + dz).collect())
    }
}
