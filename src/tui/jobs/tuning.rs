//! The Tune view's grid: two settings, and a cross-validated cell for each pair of their values.

use std::sync::Arc;

use super::slot::Slot;
use crate::analysis::GridAxis;
use crate::error::{Error, Result};
use crate::run::validation::log::Log;
use crate::run::validation::{self, Cell, Metric, Point};
use crate::solver::Status;

#[derive(Default)]
pub struct Tuning {
    /// Across and up.
    pub axes: Option<[GridAxis; 2]>,
    /// Row by row; an error is a cell whose settings do not go together.
    pub cells: Vec<Slot<Result<Cell>>>,
    /// Shown in place of the live grid.
    pub log: Option<Arc<Log>>,
    /// The log's cells at each place, row by row.
    pub logged: Vec<Vec<Cell>>,
    pub cursor: [usize; 2],
    pub metric: Metric,
}

impl Tuning {
    /// Starts on a new live grid.
    pub fn show(&mut self, axes: [GridAxis; 2]) {
        *self = Self { axes: Some(axes), metric: self.metric, ..Self::default() };
        self.cells = self.places().map(|_| Slot::default()).collect();
        self.cursor = self.size().map(|count| count / 2);
    }

    pub fn of_log(log: Log) -> Self {
        let axes = GridAxis::of_log(&log);
        let mut tuning = Self::default();
        tuning.show(axes.clone());
        tuning.logged = vec![Vec::new(); tuning.cells.len()];
        for cell in log.cells() {
            let along = |axis: &GridAxis| axis.values.iter().position(|value| Some(&**value) == cell.value(axis.name));
            let [column, row] = axes.each_ref().map(|axis| along(axis).unwrap_or(0));
            tuning.logged[row * axes[0].values.len() + column].push(cell.clone());
        }
        Self { log: Some(log.into()), ..tuning }
    }

    /// Rates cells from 0 for the worst to 1 for the best. The top, where differences matter, is stretched.
    pub fn heat(&self) -> impl Fn(&Cell) -> f64 {
        let figure = |cell: &Cell| cell.figure(self.metric).filter(|_| cell.status == Status::Converged);
        let (low, high) = crate::numeric::extent(self.known().filter_map(|known| figure(known.1))).unwrap_or_default();
        move |cell| figure(cell).map_or(0.0, |figure| 1.0 - ((high - figure) / (high - low).max(1e-12)).sqrt())
    }

    pub fn size(&self) -> [usize; 2] {
        self.axes.as_ref().map_or([0; 2], |axes| [axes[0].values.len(), axes[1].values.len()])
    }

    pub fn places(&self) -> impl Iterator<Item = [usize; 2]> + use<> {
        let [columns, rows] = self.size();
        (0..rows).flat_map(move |row| (0..columns).map(move |column| [column, row]))
    }

    pub fn point(&self, place: [usize; 2]) -> Point {
        self.axes
            .iter()
            .flatten()
            .zip(place)
            .filter(|(axis, _)| !axis.name.is_empty())
            .map(|(axis, place)| (axis.name.into(), axis.values[place].clone()))
            .collect()
    }

    /// A cell, once it is known. Where a log varies more than the two settings, it is the best over the others.
    pub fn cell(&self, place: [usize; 2]) -> Option<std::result::Result<&Cell, &Error>> {
        let index = place[1] * self.size()[0] + place[0];
        match self.logged.get(index) {
            Some(here) => validation::best(here, self.metric).or(here.first()).map(Ok),
            None => Some(self.cells.get(index)?.get()?.as_ref().as_ref()),
        }
    }

    pub fn known(&self) -> impl Iterator<Item = ([usize; 2], &Cell)> {
        self.places().filter_map(|place| Some((place, self.cell(place)?.ok()?)))
    }

    pub fn best(&self) -> Option<&Cell> {
        // Of equal cells the first wins, and as in `cv` that is the one with the strongest penalty.
        let mut cells: Vec<&Cell> = self.known().map(|known| known.1).collect();
        let l2 = |cell: &Cell| cell.value("l2").and_then(|l2| l2.parse().ok()).unwrap_or(0.0f64);
        cells.sort_by(|a, b| l2(b).total_cmp(&l2(a)));
        validation::best(cells, self.metric)
    }

    /// Every place, the coarse ones first, so that the picture is soon whole and then sharpens.
    pub(super) fn coarse_first(&self) -> Vec<[usize; 2]> {
        let mut places: Vec<_> = self.places().collect();
        places.sort_by_key(|place| std::cmp::Reverse((place[0] | place[1] | 4).trailing_zeros()));
        places
    }
}
