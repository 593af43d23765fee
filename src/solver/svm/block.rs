//! The inner level of SMO: one second-order pair update within a block (Fan, Chen and Lin, 2005).

use super::dual::{Dual, Kind};
use super::state::SmoState;
use crate::kernel::BlockGram;
use crate::numeric::lanes::Real;
use crate::numeric::{Threads, scan};
use crate::solver::PairStep;

/// What is derived from a block to step in it.
#[derive(Default)]
pub struct Workspace {
    scans: Scans,
    /// The block's kernel matrix, in whichever precision is in use.
    single: BlockGram<f32>,
    double: BlockGram<f64>,
    kernel_is_ready: bool,
}

impl Workspace {
    /// Takes up the state's block. Its kernel matrix is left until a step needs it.
    pub fn load(&mut self, dual: &Dual, state: &SmoState) {
        self.scans.load(dual, state);
        self.kernel_is_ready = false;
    }

    /// The block's own KKT violation.
    pub fn violation(&self) -> f64 {
        self.scans.violation
    }

    /// Moves the best pair as far as the dual rises and the bounds allow. `None` if rounding leaves no move.
    pub fn step(&mut self, dual: &Dual, state: &mut SmoState, threads: &Threads) -> Option<PairStep> {
        if !self.kernel_is_ready {
            if state.single {
                self.single.cover(&dual.fitted, &dual.embedded, &state.block.rows, threads);
            } else {
                self.single = BlockGram::default();
                self.double.cover(&dual.fitted, &dual.embedded, &state.block.rows, threads);
            }
            self.kernel_is_ready = true;
        }
        if state.single {
            self.scans.step(&self.single, dual, state)
        } else {
            self.scans.step(&self.double, dual, state)
        }
    }
}

/// What the search for a pair reads. Lists are by place in the block, and padded like its F.
#[derive(Default)]
struct Scans {
    diagonal: Vec<f64>,
    /// 0 where α·y can rise or fall, and else the infinity that rules the row out.
    can_rise: Vec<f64>,
    can_fall: Vec<f64>,
    least_curvature: f64,
    /// The place of the row that implies the largest bias among those that can rise.
    leader: usize,
    violation: f64,
}

impl Scans {
    fn load(&mut self, dual: &Dual, state: &SmoState) {
        let (rows, padded) = (&state.block.rows, state.block.implied.len());
        self.diagonal =
            (0..padded).map(|place| rows.get(place).map_or(0.0, |&row| dual.embedded.diagonal[row as usize])).collect();
        self.least_curvature =
            (1e-12 * self.diagonal.iter().fold(0.0, |most: f64, value| most.max(value.abs())).min(1.0)).max(1e-200);
        (self.can_rise, self.can_fall) = (vec![f64::NEG_INFINITY; padded], vec![f64::INFINITY; padded]);
        (0..rows.len()).for_each(|place| self.mark(dual, state, place));
        self.note(scan::extremes(&state.block.implied, &self.can_rise, &self.can_fall));
    }

    fn mark(&mut self, dual: &Dual, state: &SmoState, place: usize) {
        let row = state.block.rows[place] as usize;
        [self.can_rise[place], self.can_fall[place]] = dual.barriers(row, state.alpha[row]);
    }

    fn note(&mut self, (leader, highest, lowest): scan::Extremes) {
        (self.leader, self.violation) = (leader, (highest - lowest).max(0.0));
    }

    fn step<T: Real>(&mut self, kernel: &BlockGram<T>, dual: &Dual, state: &mut SmoState) -> Option<PairStep> {
        let (implied, i) = (&state.block.implied, self.leader);
        let line = |place: usize| kernel.line(place);
        let leader = scan::Leader {
            value: implied[i],
            diagonal: self.diagonal[i],
            kernel: line(i),
            least_curvature: self.least_curvature,
        };
        let j = scan::best_partner(&leader, implied, &self.can_fall, &self.diagonal);

        let rows = [*state.block.rows.get(i)?, *state.block.rows.get(j)?];
        let ([first, second], before) = (rows.map(|row| row as usize), rows.map(|row| state.alpha[row as usize]));
        let violation = implied[i] - implied[j];
        let curvature = line(i)[i].widen() + line(j)[j].widen() - 2.0 * line(i)[j].widen();
        let room = [dual.room(first, before[0])[0], dual.room(second, before[1])[1]];
        let best = violation / curvature.max(self.least_curvature);
        let length = best.min(room[0]).min(room[1]);
        let moved = |side: usize, row: usize, sign: f64| match sign * dual.y[row] > 0.0 {
            // A row that uses up its room must land on the bound itself, not a rounding error away.
            true if length >= room[side] * (1.0 - 1e-14) => dual.bound(row),
            false if length >= room[side] * (1.0 - 1e-14) => 0.0,
            rises => before[side] + if rises { length } else { -length },
        };
        let after = [moved(0, first, 1.0), moved(1, second, -1.0)];
        if length.is_nan()
            || length <= 0.0
            || after == before
            || violation <= 4.0 * f64::EPSILON * implied[i].abs().max(1e-3)
        {
            return None;
        }

        for (side, (row, place)) in [(first, i), (second, j)].into_iter().enumerate() {
            for (count, kind) in state.counts.iter_mut().zip([Kind::Free, Kind::Bounded]) {
                *count = (*count + u32::from(dual.kind(row, after[side]) == kind))
                    .saturating_sub(u32::from(dual.kind(row, before[side]) == kind));
            }
            state.alpha[row] = after[side];
            state.alpha_sum += after[side] - before[side];
            self.mark(dual, state, place);
        }
        let gain = length * (violation - length * curvature / 2.0);
        state.dual += gain;
        state.block.steps += 1;
        self.note(scan::shift(&mut state.block.implied, length, [line(i), line(j)], &self.can_rise, &self.can_fall));
        Some(PairStep { rows, before, after, violation, gain, dual: state.dual, clipped: length < best })
    }
}
