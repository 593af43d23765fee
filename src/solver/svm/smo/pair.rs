//! One SMO step within a block: Algorithm 2 of Fan, Chen and Lin (2005), with their selection rule WSS 3.
//!
//! The pair moves along αᵢ += yᵢ·d, αⱼ −= yⱼ·d, which keeps Σ α·y. There D = −f rises by bᵢⱼ·d − aᵢⱼ·d²/2. Cutting d
//! to the room that both α have gives the same point as the paper's update and clipping.
//!
//! `gradient[t]` is −yₜ∇f(α)ₜ, and `svm/mod.rs` lists the other symbols. The stopping rule is in `smo/mod.rs`.

use super::lines::Lines;
use super::precision;
use super::state::{Precision, SmoState};
use crate::kernel::{BlockGram, LazyGram};
use crate::numeric::lanes::Real;
use crate::numeric::{Threads, scan};
use crate::solver::record::PairStep;
use crate::solver::svm::problem::{DualProblem, IndexSets};

/// The paper's τ, for kernel values of 1 or more. For smaller ones it shrinks with them, so that units do not matter.
const TAU: f64 = 1e-12;
const LEAST_TAU: f64 = 1e-200;

/// A move this close to all of a row's room takes it to its bound.
const NEARLY_ALL: f64 = 1.0 - 1e-14;

/// Steps in the state's block. All of it is derived from the state.
#[derive(Default)]
pub struct BlockSolver {
    selection: Selection,
    /// The block's kernel matrix, in whichever precision is in use.
    single: BlockGram<f32>,
    double: BlockGram<f64>,
    gram_is_ready: bool,
    /// In their place, where one block holds every row and other fits keep the cores busy.
    pub lazy: Option<LazyGram>,
}

/// What the selection of a pair reads. Lists are by place in the block, and padded like its gradient.
#[derive(Default)]
struct Selection {
    /// Kₜₜ.
    diagonal: Vec<f64>,
    /// I_up and I_low, as the masks of [`IndexSets`].
    up: Vec<f64>,
    low: Vec<f64>,
    tau: f64,
    /// m(α), M(α), and the row that attains m(α).
    extremes: scan::Extremes,
}

/// The working set B = {i, j}, by place in the block.
struct WorkingPair {
    i: usize,
    j: usize,
    /// bᵢⱼ.
    slope: f64,
    /// aᵢⱼ.
    curvature: f64,
}

/// One α of the pair, and the bound that it moves towards.
#[derive(Clone, Copy)]
struct Variable {
    row: u32,
    alpha: f64,
    /// The sign of its change.
    direction: f64,
    limit: f64,
}

/// The solution of the pair's subproblem.
struct Update {
    /// d.
    length: f64,
    before: [Variable; 2],
    after: [f64; 2],
    clipped: bool,
}

/// What one step works on.
struct Stepper<'a, L> {
    dual: &'a DualProblem,
    gram: &'a mut L,
    selection: &'a mut Selection,
    state: &'a mut SmoState,
}

impl<L: Lines> Stepper<'_, L> {
    fn step(mut self) -> Option<PairStep> {
        let pair = self.select_working_pair()?;
        let update = self.solve_subproblem(&pair)?;
        Some(self.apply(&pair, &update))
    }

    /// WSS 3. `None` if no pair violates the optimality condition by more than rounding error.
    fn select_working_pair(&mut self) -> Option<WorkingPair> {
        let Selection { diagonal, up, low, tau, extremes, .. } = &*self.selection;
        let gradient = &self.state.block.gradient;
        let rows = self.state.block.rows.len();

        // i ∈ arg max {−yₜ∇f(α)ₜ | t ∈ I_up}
        // A gradient that is not a number can leave a search in the padding.
        let i = Some(extremes.up_place).filter(|&i| i < rows)?;
        self.gram.fetch(&self.dual.gram, i, |t| gradient[t] + up[t]);
        // j ∈ arg min {−bᵢₜ² / āᵢₜ | t ∈ I_low, −yₜ∇f(α)ₜ < −yᵢ∇f(α)ᵢ}, that is, the greatest bᵢₜ² / āᵢₜ
        let first = scan::First { gradient: gradient[i], diagonal: diagonal[i], kernel: self.gram.line(i), tau: *tau };
        let j = Some(scan::second_order_partner(&first, gradient, low, diagonal)).filter(|&j| j < rows)?;
        self.gram.fetch(&self.dual.gram, j, |t| -(gradient[t] + low[t]));

        let kernel = |s: usize, t: usize| self.gram.line(s)[t].widen();
        let slope = gradient[i] - gradient[j];
        let curvature = kernel(i, i) + kernel(j, j) - 2.0 * kernel(i, j);
        (slope > precision::rounding_of(gradient[i])).then_some(WorkingPair { i, j, slope, curvature })
    }

    /// The d that raises D most within the bounds. `None` if it is too small to change α.
    fn solve_subproblem(&self, pair: &WorkingPair) -> Option<Update> {
        let before = [self.variable(pair.i, 1.0), self.variable(pair.j, -1.0)];
        // The paper's second subproblem, for a ≤ 0, is its first with τ for a. A positive a under τ is rounding error.
        let unclipped = pair.slope / pair.curvature.max(self.selection.tau);
        let length = unclipped.min(before[0].room()).min(before[1].room());
        let after = before.map(|variable| variable.moved_by(length));
        let has_moved = length > 0.0 && after != before.map(|variable| variable.alpha);
        has_moved.then_some(Update { length, before, after, clipped: length < unclipped })
    }

    /// The α at a place, whose α·y is to change with the sign `sense`.
    fn variable(&self, place: usize, sense: f64) -> Variable {
        let row = self.state.block.rows[place];
        let direction = sense * self.dual.y[row as usize];
        let limit = if direction > 0.0 { self.dual.bounds[row as usize] } else { 0.0 };
        Variable { row, alpha: self.state.alpha[row as usize], direction, limit }
    }

    fn apply(&mut self, pair: &WorkingPair, update: &Update) -> PairStep {
        let &Update { length, before, after, clipped } = update;
        self.set_alpha(pair.i, after[0]);
        self.set_alpha(pair.j, after[1]);

        // −yₜ∇f(α)ₜ −= d·(Kᵢₜ − Kⱼₜ). The same pass finds the next i.
        let lines = [self.gram.line(pair.i), self.gram.line(pair.j)];
        let Selection { up, low, extremes, .. } = &mut *self.selection;
        *extremes = scan::update_gradient(&mut self.state.block.gradient, length, lines, up, low);

        let gain = length * (pair.slope - length * pair.curvature / 2.0);
        self.state.objective += gain;
        self.state.block.steps += 1;
        PairStep {
            rows: before.map(|variable| variable.row),
            before: before.map(|variable| variable.alpha),
            after,
            violation: pair.slope,
            gain,
            dual: self.state.objective,
            clipped,
        }
    }

    /// Changes one α, and what is kept in step with it.
    fn set_alpha(&mut self, place: usize, alpha: f64) {
        let row = self.state.block.rows[place] as usize;
        let before = std::mem::replace(&mut self.state.alpha[row], alpha);
        self.state.counts.note_move(self.dual.status(row, before), self.dual.status(row, alpha));
        self.state.alpha_sum += alpha - before;
        let sets = self.dual.index_sets(row, alpha);
        self.selection.up[place] = sets.up;
        self.selection.low[place] = sets.low;
    }
}

impl Variable {
    /// How far it can move.
    fn room(self) -> f64 {
        (self.limit - self.alpha).abs()
    }

    fn moved_by(self, length: f64) -> f64 {
        // A row that uses up its room must land on the bound itself, not a rounding error away.
        if length >= self.room() * NEARLY_ALL { self.limit } else { self.alpha + self.direction * length }
    }
}

impl Selection {
    fn of(dual: &DualProblem, state: &SmoState) -> Self {
        let block = &state.block;
        let padded = block.gradient.len();
        let mut diagonal = vec![0.0; padded];
        let mut up = vec![IndexSets::NEITHER.up; padded];
        let mut low = vec![IndexSets::NEITHER.low; padded];
        for (place, &row) in block.rows.iter().enumerate() {
            let sets = dual.index_sets(row as usize, state.alpha[row as usize]);
            diagonal[place] = dual.gram.diagonal()[row as usize];
            up[place] = sets.up;
            low[place] = sets.low;
        }
        let largest = diagonal.iter().fold(0.0, |most: f64, value| most.max(value.abs()));
        let tau = (TAU * largest.min(1.0)).max(LEAST_TAU);
        let extremes = scan::extremes(&block.gradient, &up, &low);
        Self { diagonal, up, low, tau, extremes }
    }
}

impl BlockSolver {
    /// Takes up the state's block. Its kernel matrix is left until a step needs it.
    pub fn load(&mut self, dual: &DualProblem, state: &SmoState) {
        self.selection = Selection::of(dual, state);
        self.gram_is_ready = false;
    }

    /// m(α) − M(α) over the block, or 0 where that is negative.
    pub fn violation(&self) -> f64 {
        let scan::Extremes { up_max, low_min, .. } = self.selection.extremes;
        (up_max - low_min).max(0.0)
    }

    /// Moves the best pair as far as the dual rises and the bounds allow. `None` if rounding leaves no move.
    pub fn step(&mut self, dual: &DualProblem, state: &mut SmoState, threads: &Threads) -> Option<PairStep> {
        if let Some(gram) = &mut self.lazy {
            return Stepper { dual, gram, selection: &mut self.selection, state }.step();
        }
        if !self.gram_is_ready {
            self.compute_gram(dual, state, threads);
        }
        let selection = &mut self.selection;
        match state.precision {
            Precision::Single => Stepper { dual, gram: &mut self.single, selection, state }.step(),
            Precision::Double => Stepper { dual, gram: &mut self.double, selection, state }.step(),
        }
    }

    fn compute_gram(&mut self, dual: &DualProblem, state: &SmoState, threads: &Threads) {
        match state.precision {
            Precision::Single => self.single.cover(&dual.gram.fitted, &dual.gram.embedded, &state.block.rows, threads),
            Precision::Double => {
                self.single = BlockGram::default();
                self.double.cover(&dual.gram.fitted, &dual.gram.embedded, &state.block.rows, threads);
            }
        }
        self.gram_is_ready = true;
    }
}
