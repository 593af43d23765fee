//! A grid's fits, shared among the cores.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use super::{Cell, Grid, Point, Trial, Validation};
use crate::error::Result;
use crate::numeric::Threads;
use crate::settings::Settings;
use crate::system::cancel::Cancel;

impl Validation {
    /// Fits every fold of these paths, several at a time, and calls `finished` as each path's last fold comes in.
    /// `advanced` is called after each fold. Once `stop` is raised, only the paths finished so far are returned.
    pub fn search(
        &self,
        grid: &Grid,
        paths: &[usize],
        finished: &(dyn Fn(usize, &[Cell]) -> Result<()> + Sync),
        advanced: &(dyn Fn() + Sync),
        stop: &Cancel,
    ) -> Result<Vec<(usize, Vec<Cell>)>> {
        let folds = self.folds.count;
        let plan = &self.prepared.plan;
        let workers = self.prepared.fits_at_once().min(paths.len() * folds).max(1);
        let next = AtomicUsize::new(0);
        let done: Vec<Mutex<BTreeMap<usize, Vec<Trial>>>> = paths.iter().map(|_| Mutex::default()).collect();
        let take_one = |task: usize| -> Result<Option<(usize, Vec<Cell>)>> {
            let number = paths[task / folds];
            let fold = task % folds;
            let settings = grid.paths[number].iter().map(|point| grid.base.at(point)).collect::<Result<Vec<_>>>()?;
            let Some(trials) = stop.run(|| self.try_path(fold, &settings, workers)).transpose()? else {
                return Ok(None);
            };
            advanced();
            let mut by_fold = done[task / folds].lock().unwrap_or_else(PoisonError::into_inner);
            by_fold.insert(fold, trials);
            if by_fold.len() < folds {
                return Ok(None);
            }
            let mut by_fold: Vec<_> = std::mem::take(&mut *by_fold).into_values().map(Vec::into_iter).collect();
            let cell = |(point, settings): (&Point, &Settings)| {
                let mut trials: Vec<Trial> = by_fold.iter_mut().filter_map(Iterator::next).collect();
                self.decide(settings, &mut trials);
                Cell::new(point.clone(), &trials)
            };
            let cells: Vec<Cell> = grid.paths[number].iter().zip(&settings).map(cell).collect();
            finished(number, &cells).map(|()| Some((number, cells)))
        };
        // Tasks are taken in order, so that paths finish, and are logged, one after another.
        let work = |_| {
            let tasks = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
                .take_while(|&task| task < paths.len() * folds && !stop.is_cancelled());
            tasks
                .map(take_one)
                .filter_map(Result::transpose)
                .collect::<Result<Vec<_>>>()
                .inspect_err(|_| next.store(usize::MAX / 2, Ordering::Relaxed))
        };
        // The fits hire whichever of the same threads are idle.
        Ok(Threads::new(plan.threads).map(0..workers, work).into_iter().collect::<Result<Vec<_>>>()?.concat())
    }
}
