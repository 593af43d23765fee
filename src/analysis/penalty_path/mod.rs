//! The finished fit at each value of a penalty: weights shrinking, or support vectors coming and going.

mod output;
mod penalty;

use std::sync::Arc;

pub use penalty::Penalty;
use rustc_hash::FxHashMap;

use super::{GridAxis, WeightNames};
use crate::error::Result;
use crate::numeric;
use crate::run::validation::{Cell, Grid, Validation};
use crate::run::{Prepared, Run, StepView};
use crate::solver::Status;
use crate::solver::logistic::Likelihood;
use crate::solver::svm::AlphaStatus;
use crate::system::cancel::Cancel;

/// The weights that are followed: those that are largest along the path.
const MOST_FOLLOWED: usize = 200;

/// The finished fit at one value of the penalty.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct PathPoint {
    /// The penalty's value.
    pub value: f64,
    /// How the fit ended.
    pub status: Status,
    /// How many weights are not 0, or how many support vectors there are.
    pub size: usize,
    /// Of the support vectors, those at C.
    pub bounded: usize,
    /// The names of the weights, or the ids of the rows, that have come since the next stronger penalty.
    pub came: Vec<String>,
    /// Those that have gone.
    pub went: Vec<String>,
    /// For each of [`PenaltyPath::features`], in the scaled units.
    pub weights: Vec<f64>,
}

/// Fits along `l1`, `l2` or `C`.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct PenaltyPath {
    /// In ascending order of the penalty's value.
    pub points: Vec<PathPoint>,
    /// Logistic regression's 200 largest weights, the largest first.
    pub features: Vec<String>,
    pub(crate) penalty: Penalty,
}

/// What a fit is made of: its places in θ that are not 0 with their weights, or its support vectors.
fn members(step_view: &StepView) -> FxHashMap<usize, f64> {
    let of_softmax = step_view.softmax().map(|fit| (&fit.theta, fit.objective.column()));
    match of_softmax.or(step_view.weights().map(|fit| (&fit.theta, &*fit.objective))) {
        Some((theta, objective)) => {
            let is_member = |&(place, weight): &(usize, f64)| objective.is_weight(place) && weight != 0.0;
            theta.iter().copied().enumerate().filter(is_member).collect()
        }
        None => (0..step_view.prepared.problem.train.len())
            .filter(|&index| step_view.kind(index) != AlphaStatus::Zero)
            .map(|index| (index, 0.0))
            .collect(),
    }
}

impl PenaltyPath {
    /// Each fit starts from the one at the next stronger penalty.
    pub(crate) fn new(prepared: &Prepared, penalty: Penalty, axis: &GridAxis) -> Result<Self> {
        let mut values: Vec<&String> = axis.values.iter().collect();
        if penalty.strengthens_upwards() {
            values.reverse();
        }
        let mut run = penalty.run_at(prepared, values[0])?;
        let first = run.step_view();
        let objective =
            first.softmax().map(|fit| fit.objective.column()).or(first.weights().map(|fit| &*fit.objective));
        let names = objective.map(|objective| WeightNames::of(&first, objective));
        let name =
            |place: usize| names.as_ref().map_or_else(|| prepared.problem.train.id(place), |names| names.name(place));

        let mut points = Vec::new();
        let mut all_members: Vec<FxHashMap<usize, f64>> = Vec::new();
        let none = FxHashMap::default();
        for value in values {
            run.change_setup(penalty.setup_at(prepared, value)?)?;
            let status = run.finish();
            let step_view = run.step_view();
            let now = members(&step_view);
            let before = all_members.last().unwrap_or(&none);
            let only_in = |these: &FxHashMap<usize, f64>, others: &FxHashMap<usize, f64>| {
                let mut places: Vec<usize> =
                    these.keys().copied().filter(|place| !others.contains_key(place)).collect();
                places.sort_unstable();
                places.into_iter().map(name).collect()
            };
            points.push(PathPoint {
                value: value.parse().unwrap_or(0.0),
                status,
                size: now.len(),
                bounded: step_view.stats.bounded as usize,
                came: only_in(&now, before),
                went: only_in(before, &now),
                weights: Vec::new(),
            });
            all_members.push(now);
        }

        let followed = if names.is_some() { largest_overall(&all_members) } else { Vec::new() };
        for (point, members) in points.iter_mut().zip(&all_members) {
            point.weights = followed.iter().map(|place| members.get(place).copied().unwrap_or(0.0)).collect();
        }
        points.sort_by(|a, b| a.value.total_cmp(&b.value));
        Ok(Self { points, features: followed.into_iter().map(name).collect(), penalty })
    }

    /// Five-fold figures for each point.
    pub(crate) fn cross_validated(&self, prepared: &Arc<Prepared>, axis: &GridAxis) -> Result<Vec<Cell>> {
        let grid = Grid::new(prepared.settings().clone(), vec![(axis.name, axis.values.clone())])?;
        let validation = Validation::usual(prepared, grid.visits())?;
        let paths = validation.search(&grid, &[0], &|_, _| Ok(()), &|| {}, &Cancel::default())?;
        let mut cells: Vec<Cell> = paths.into_iter().flat_map(|path| path.1).collect();
        if self.penalty.strengthens_upwards() {
            cells.reverse();
        }
        Ok(cells)
    }
}

/// By their sum along the path, so that one that lasts comes before one that is large only at its weak end.
fn largest_overall(fits: &[FxHashMap<usize, f64>]) -> Vec<usize> {
    let mut sizes = std::collections::BTreeMap::<usize, f64>::new();
    for (&place, weight) in fits.iter().flatten() {
        *sizes.entry(place).or_default() += weight.abs();
    }
    numeric::largest(sizes, MOST_FOLLOWED, |size| size.1).into_iter().map(|size| size.0).collect()
}

impl Run {
    /// Fits the current settings afresh at round values of `l1`, `l2` or `C`.
    ///
    /// ```
    /// use marginscope::{Dataset, Run, Settings};
    ///
    /// let settings = Settings::new();
    /// let path = Run::new(&Dataset::open("breast-cancer", &settings)?, &settings)?.path("l1")?;
    /// let [.., weaker, strongest] = &path.points[..] else { unreachable!() };
    /// assert!(strongest.size == 0 && weaker.came.contains(&"worst_concave_points".into()));
    /// # Ok::<(), marginscope::Error>(())
    /// ```
    pub fn path(&self, along: &str) -> Result<PenaltyPath> {
        let penalty = Penalty::named(along, self.prepared().plan.model())?;
        PenaltyPath::new(self.prepared(), penalty, &penalty.axis(self.prepared())?)
    }
}
