//! The model over the weights that are not 0, with their signs fixed. There it is a plain quadratic.
//!
//! Coordinate descent finds which weights those are quickly, but crawls where their columns are correlated.
//! Conjugate gradients do not.

use ndarray::{Array1, aview1};

use super::model::{Coordinate, Model};
use crate::data::Row;
use crate::numeric::conjugate_gradients;
use crate::solver::logistic::objective::slice;

/// How often the move is halved, with any weight that crosses 0 left there, before it stops at the first crossing.
const MOST_HALVINGS: i32 = 6;
const MOST_PIECES: usize = 8;

/// How a descent on the face ended.
pub enum Descent {
    /// At the face's minimum, as nearly as was asked.
    Arrived,
    /// Short of it, so that there is more for coordinate descent to do.
    Partial,
    /// Where it began: any gain is lost in rounding.
    Stuck,
}

/// A direction in θ of unit curvature: a weight with its share of the bias, or the bias alone.
struct Direction {
    block: usize,
    feature: Option<usize>,
    of_bias: f64,
    unit: f64,
}

struct Face {
    directions: Vec<Direction>,
    /// How many of them make a thread's piece of a product. It depends on the data alone.
    piece: usize,
}

impl Model<'_> {
    fn face(&self) -> Face {
        let mut directions = Vec::new();
        for (number, block) in self.blocks.iter().enumerate() {
            let direction = |feature, of_bias, curvature: f64| Direction {
                block: number,
                feature,
                of_bias,
                unit: curvature.sqrt().recip(),
            };
            let free = block.coordinates.iter().filter(|own| self.target[block.start + own.feature] != 0.0);
            directions.extend(
                free.map(|&Coordinate { feature, mean, curvature }| direction(Some(feature), -mean, curvature)),
            );
            directions.extend((block.total > 0.0).then(|| direction(None, 1.0, block.total)));
        }
        Face { piece: self.piece(&directions), directions }
    }

    fn place_of(&self, direction: &Direction) -> Option<usize> {
        Some(self.blocks[direction.block].start + direction.feature?)
    }

    fn bias_of(&self, block: usize) -> usize {
        self.blocks[block].start + self.objective.n()
    }

    fn piece(&self, directions: &[Direction]) -> usize {
        let values: usize = directions
            .iter()
            .filter_map(|own| own.feature)
            .map(|feature| self.columns.row(feature).values().len())
            .sum();
        // Each piece has scores of its own to clear and add up, which must be a small part of its work.
        let worth = (16 * self.objective.y.len() * self.blocks.len()).max(1 << 16);
        directions.len().div_ceil((values / worth).clamp(1, MOST_PIECES))
    }

    /// Each direction with its column. The next column is fetched meanwhile.
    fn columns_of<'a>(&'a self, directions: &'a [Direction]) -> impl Iterator<Item = (&'a Direction, Option<Row<'a>>)> {
        let column = |place: usize| Some(self.columns.row(directions.get(place)?.feature?));
        directions.iter().enumerate().map(move |(place, direction)| {
            column(place + 1).into_iter().for_each(Row::prefetch_start);
            (direction, column(place))
        })
    }

    /// The change in each block's scores, for a move of `lengths` along the face's directions as they are unscaled.
    fn scores_along(&self, face: &Face, lengths: &[f64]) -> Vec<Array1<f64>> {
        let rows = self.objective.y.len();
        let pieces = self.objective.threads.ranges(face.directions.len(), face.piece, |piece| {
            let mut dz = vec![vec![0.0; rows]; self.blocks.len()];
            for ((direction, column), &length) in self.columns_of(&face.directions[piece.clone()]).zip(&lengths[piece])
            {
                if let Some(column) = column {
                    column.add_to(&mut dz[direction.block], length);
                }
            }
            dz
        });
        let mut biases = vec![0.0; self.blocks.len()];
        face.directions
            .iter()
            .zip(lengths)
            .for_each(|(direction, length)| biases[direction.block] += length * direction.of_bias);
        let of_block = |(block, bias): (usize, f64)| {
            pieces.iter().fold(Array1::from_elem(rows, bias), |sum, piece: &Vec<Vec<f64>>| sum + aview1(&piece[block]))
        };
        biases.into_iter().enumerate().map(of_block).collect()
    }

    /// The rows' part of the slope along each direction, where the scores have changed by `dz`.
    fn slopes_along(&self, face: &Face, dz: &[Array1<f64>]) -> Array1<f64> {
        let slopes = self.all_row_slopes(dz);
        let sums: Vec<f64> = slopes.iter().map(|slopes| slopes.sum()).collect();
        let along = |(direction, column): (&Direction, Option<Row>)| {
            let of_weight = column.map(|column| column.dot(slice(&slopes[direction.block])));
            of_weight.unwrap_or(0.0) + direction.of_bias * sums[direction.block]
        };
        let pieces = face.directions.chunks(face.piece.max(1));
        self.objective
            .threads
            .map(pieces, |piece| self.columns_of(piece).map(along).collect::<Vec<_>>())
            .concat()
            .into()
    }

    /// Goes towards the face's minimum.
    pub fn descend_on_face(&mut self, enough: f64) -> Descent {
        let face = self.face();
        let units: Array1<f64> = face.directions.iter().map(|direction| direction.unit).collect();
        let l1 = self.objective.l1;
        let own_slope = |direction: &Direction| {
            let of_weight =
                self.place_of(direction).map(|place| self.own_slope(place) + l1.copysign(self.target[place]));
            of_weight.unwrap_or(0.0) + direction.of_bias * self.point.gradient[self.bias_of(direction.block)]
        };
        let slopes =
            self.slopes_along(&face, &self.dz) + face.directions.iter().map(own_slope).collect::<Array1<f64>>();
        let ridge: Array1<f64> =
            face.directions.iter().map(|direction| direction.feature.map_or(0.0, |_| self.objective.l2)).collect();
        let hessian_times = |v: &Array1<f64>| {
            crate::system::cancel::check();
            let lengths = v * &units;
            (self.slopes_along(&face, &self.scores_along(&face, slice(&lengths))) + &ridge * &lengths) * &units
        };

        let scaled = |(direction, slope): (&Direction, &f64)| {
            slope * self.objective.units[direction.feature.unwrap_or(self.objective.n())]
        };
        let violation = face.directions.iter().zip(&slopes).map(scaled).fold(0.0, f64::hypot);
        let accuracy = (0.8 * enough / violation).clamp(1e-8, 0.2);
        let lengths = conjugate_gradients::unguided(hessian_times, &(slopes * &units), accuracy) * &units;

        let crossing = |(direction, length): (&Direction, &f64)| {
            Some(-self.target[self.place_of(direction)?] / length).filter(|&rate| rate > 0.0)
        };
        let first_crossing = face.directions.iter().zip(&lengths).filter_map(crossing).fold(1.0, f64::min);
        let halved = (0..MOST_HALVINGS).map(|halvings| 0.5f64.powi(halvings)).take_while(|&rate| rate > first_crossing);
        let before = self.value();
        let mut moves = halved.chain([first_crossing]).map(|rate| self.moved(&face, &(rate * &lengths)));
        let found = moves.find(|(target, dz)| self.value_at(target, dz) < before);
        let Some(found) = found else {
            return if violation <= enough { Descent::Partial } else { Descent::Stuck };
        };
        (self.target, self.dz) = found;

        if first_crossing == 1.0 { Descent::Arrived } else { Descent::Partial }
    }

    /// The target and the scores after a move. A weight stops at 0.
    fn moved(&self, face: &Face, lengths: &Array1<f64>) -> (Array1<f64>, Vec<Array1<f64>>) {
        let mut target = self.target.clone();
        let mut taken = lengths.to_vec();
        for (direction, length) in face.directions.iter().zip(&mut taken) {
            if let Some(place) = self.place_of(direction) {
                // The first crossing is itself rounded, and must still end exactly on 0.
                if -*length / target[place] >= 1.0 - 1e-12 {
                    *length = -target[place];
                }
                target[place] += *length;
            }
            target[self.bias_of(direction.block)] += *length * direction.of_bias;
        }
        let changes = self.scores_along(face, &taken);
        (target, changes.into_iter().zip(&self.dz).map(|(change, dz)| change + dz).collect())
    }
}
