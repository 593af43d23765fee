//! The Tune view's grid: two settings, a cross-validated cell for each pair of their values, and the jobs that fill it.

use std::sync::{Arc, OnceLock};

use crate::analysis::{self, GridAxis};
use crate::error::{Error, Result};
use crate::run::Prepared;
use crate::run::validation::log::Log;
use crate::run::validation::{self, Cell, Metric, Point, Validation, Visits};
use crate::solver::Status;
use crate::tui::jobs::{Need, subject_of_fit};
use crate::tui::state::{App, PaneState};

/// An error is a cell whose settings do not go together.
type Tried = Result<Cell>;

#[derive(Default)]
pub struct Tuning {
    /// Across and up.
    pub axes: Option<[GridAxis; 2]>,
    /// Stands for the data and the settings that the live cells were tried under.
    subject: Option<u64>,
    /// Row by row.
    cells: Vec<Option<Arc<Tried>>>,
    /// The folds, and the kernel work that the cells share. The first job makes them.
    validation: Arc<OnceLock<Result<Validation>>>,
    /// Shown in place of the live grid.
    pub log: Option<Arc<Log>>,
    /// The log's cells at each place, row by row.
    logged: Vec<Vec<Cell>>,
    pub cursor: [usize; 2],
    /// The cell of the run's own settings, if it is on the grid.
    pub current: Option<[usize; 2]>,
    pub metric: Metric,
}

impl PaneState for Tuning {}

/// Such as "C 10, gamma 0.1".
pub fn describe(point: &Point) -> String {
    point.iter().map(|(name, value)| format!("{name} {value}")).collect::<Vec<_>>().join(", ")
}

/// Starts the live grid afresh if what it rests on has changed, and takes in the cells that have come.
pub fn catch_up(app: &mut App) {
    let Some(prepared) = app.prepared().cloned() else { return };
    app.kept.change(|tuning: &mut Tuning| {
        if tuning.log.is_some() {
            return tuning.follow(&prepared);
        }
        let choices = GridAxis::choices(&prepared);
        let still_apply = |axes: &[GridAxis; 2]| axes.iter().all(|axis| choices.contains(&axis.name));
        let holding_the_run = |axis: GridAxis| match axis.place_in_force(&prepared) {
            Some(_) => axis,
            None => GridAxis::new(&prepared, axis.name),
        };
        let axes =
            tuning.axes.clone().filter(still_apply).unwrap_or_else(|| GridAxis::usual(&prepared)).map(holding_the_run);
        let subject = Some(subject_of_fit(&prepared, &[axes[0].name, axes[1].name], &axes));
        if tuning.subject != subject {
            tuning.show(axes);
            tuning.subject = subject;
            app.results.forget::<Tried>();
        }
        tuning.follow(&prepared);
        for (index, cell) in tuning.cells.iter_mut().enumerate() {
            *cell = app.results.numbered(index).cloned();
        }
        if tuning.cells.iter().all(Option::is_some) {
            tuning.validation = Arc::default();
        }
    });
}

/// As many of the missing cells as may be tried at once.
pub fn needs(app: &App) -> Vec<Need> {
    let Some((prepared, tuning)) = app.prepared().zip(app.kept.get::<Tuning>()) else { return Vec::new() };
    let Some(subject) = tuning.subject else { return Vec::new() };
    let mut missing = tuning.coarse_first();
    missing.retain(|&place| tuning.cell(place).is_none());
    missing.sort_by_key(|&place| !app.results.is_working_on::<Tried>(tuning.index(place)));
    let visits = Visits::Mixed { kernels: tuning.axes.as_ref().map_or(1, |[_, up]| up.values.len()) };
    let need = |place| {
        let prepared = prepared.clone();
        let point = tuning.point(place);
        let validation = tuning.validation.clone();
        let try_cell = move || {
            let validation = validation.get_or_init(|| Validation::usual(&prepared, visits));
            analysis::try_cell(validation.as_ref().map_err(Clone::clone)?, point)
        };
        Need::of_fits(subject, try_cell).numbered(tuning.index(place))
    };
    missing.into_iter().take(prepared.fits_at_once()).map(need).collect()
}

impl Tuning {
    /// Starts on a new live grid.
    pub fn show(&mut self, axes: [GridAxis; 2]) {
        *self = Self { axes: Some(axes), metric: self.metric, ..Self::default() };
        self.cells = self.places().map(|_| None).collect();
        self.cursor = self.size().map(|count| count / 2);
    }

    /// Finds the run's own cell. The cursor starts there, and goes there when the settings change.
    fn follow(&mut self, prepared: &Prepared) {
        let found = self
            .axes
            .as_ref()
            .and_then(|[across, up]| across.place_in_force(prepared).zip(up.place_in_force(prepared)));
        let current = found.map(<[usize; 2]>::from);
        if std::mem::replace(&mut self.current, current) != current {
            self.cursor = current.unwrap_or(self.cursor);
        }
    }

    pub fn of_log(log: Log) -> Self {
        let axes = GridAxis::of_log(&log);
        let mut tuning = Self::default();
        tuning.show(axes.clone());
        tuning.logged = vec![Vec::new(); tuning.cells.len()];
        for cell in log.cells() {
            let along = |axis: &GridAxis| axis.values.iter().position(|value| Some(&**value) == cell.value(axis.name));
            let index = tuning.index(axes.each_ref().map(|axis| along(axis).unwrap_or(0)));
            tuning.logged[index].push(cell.clone());
        }
        Self { log: Some(log.into()), ..tuning }
    }

    fn trusted_figure(&self, cell: &Cell) -> Option<f64> {
        cell.figure(self.metric).filter(|_| cell.status == Status::Converged)
    }

    /// The worst and the best figure of the cells that converged.
    pub fn range(&self) -> Option<(f64, f64)> {
        crate::numeric::extent(self.known().filter_map(|known| self.trusted_figure(known.1)))
    }

    /// Rates such cells from 0 for the worst to 1 for the best. The top, where differences matter, is stretched.
    pub fn heat(&self) -> impl Fn(&Cell) -> Option<f64> {
        let (low, high) = self.range().unwrap_or_default();
        move |cell| Some(1.0 - ((high - self.trusted_figure(cell)?) / (high - low).max(1e-12)).sqrt())
    }

    pub fn size(&self) -> [usize; 2] {
        self.axes.as_ref().map_or([0; 2], |axes| [axes[0].values.len(), axes[1].values.len()])
    }

    fn index(&self, [column, row]: [usize; 2]) -> usize {
        row * self.size()[0] + column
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
        let index = self.index(place);
        match self.logged.get(index) {
            Some(here) => validation::best(here, self.metric).or(here.first()).map(Ok),
            None => Some(self.cells.get(index)?.as_deref()?.as_ref()),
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

    /// Every place: the run's own, and then the coarse ones, so that the picture is soon whole and then sharpens.
    fn coarse_first(&self) -> Vec<[usize; 2]> {
        let mut places: Vec<_> = self.places().collect();
        places.sort_by_key(|&place| {
            (Some(place) != self.current, std::cmp::Reverse((place[0] | place[1] | 4).trailing_zeros()))
        });
        places
    }
}
