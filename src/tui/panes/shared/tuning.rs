//! The Tune view's grid: two settings, a cross-validated cell for each pair of their values, and the jobs that fill it.

use std::sync::{Arc, OnceLock};

use crate::analysis::{self, GridAxis, Penalty};
use crate::error::{Error, Result};
use crate::run::Prepared;
use crate::run::validation::log::Log;
use crate::run::validation::{self, Cell, Metric, Point, Validation, Visits};
use crate::settings::Setting;
use crate::solver::Status;
use crate::tui::jobs::{Need, Results, subject_of_fit};
use crate::tui::state::{App, PaneState};

pub const BEST: &str = "*";
/// Within one standard error of the best.
pub const NEAR: &str = "≈";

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
    /// Makes the grid a path: one line of cells along this penalty.
    pub path: Option<Penalty>,
}

/// A path's values, which take a fit to find.
struct PathAxis {
    subject: u64,
    axis: Result<GridAxis>,
}

impl PaneState for Tuning {}

/// Such as "C 10, gamma 0.1".
pub fn describe(point: &Point) -> String {
    point.iter().map(|(name, value)| format!("{name} {value}")).collect::<Vec<_>>().join(", ")
}

/// What a path along `penalty` rests on. The threshold has no part in its fits.
pub fn subject_of_path(prepared: &Prepared, penalty: Penalty) -> u64 {
    subject_of_fit(prepared, &[penalty.name(), Setting::Threshold.name()], penalty)
}

pub fn path_axis<'a>(results: &'a Results, prepared: &Prepared, penalty: Penalty) -> Option<&'a Result<GridAxis>> {
    results
        .get::<PathAxis>()
        .filter(|known| known.subject == subject_of_path(prepared, penalty))
        .map(|known| &known.axis)
}

/// Starts the live grid afresh if what it rests on has changed, and takes in the cells that have come.
pub fn catch_up(app: &mut App) {
    let Some(prepared) = app.prepared().cloned() else { return };
    app.kept.change(|tuning: &mut Tuning| {
        if tuning.log.is_some() {
            return tuning.follow(&prepared);
        }
        if prepared.check_metric(tuning.metric).is_err() {
            tuning.metric = Metric::default();
        }
        let penalties = Penalty::all_of(prepared.plan.model());
        tuning.path = tuning.path.map(|own| if penalties.contains(&own) { own } else { penalties[0] });
        let axes = match tuning.path {
            None => tuning.grid_axes(&prepared),
            Some(penalty) => match path_axis(&app.results, &prepared, penalty) {
                Some(Ok(axis)) => [axis.clone(), GridAxis::none()],
                Some(Err(_)) | None => return tuning.begin(Some(penalty)),
            },
        };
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
    if let Some(penalty) = tuning.path.filter(|_| tuning.axes.is_none()) {
        let subject = subject_of_path(prepared, penalty);
        let prepared = prepared.clone();
        return vec![Need::of_fits(subject, move || PathAxis { subject, axis: penalty.axis(&prepared) })];
    }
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
    /// Drops all cells, for a path or for the usual grid.
    pub fn begin(&mut self, path: Option<Penalty>) {
        *self = Self { path, metric: self.metric, ..Self::default() };
    }

    /// The axes so far if they still apply, with the run's own values on them.
    fn grid_axes(&self, prepared: &Prepared) -> [GridAxis; 2] {
        let choices = GridAxis::choices(prepared);
        let still_apply = |axes: &[GridAxis; 2]| axes.iter().all(|axis| choices.contains(&axis.name));
        let holding_the_run = |axis: GridAxis| match axis.place_in_force(prepared) {
            Some(_) => axis,
            None => GridAxis::new(prepared, axis.name),
        };
        self.axes.clone().filter(still_apply).unwrap_or_else(|| GridAxis::usual(prepared)).map(holding_the_run)
    }

    /// Starts on new cells.
    pub fn show(&mut self, axes: [GridAxis; 2]) {
        self.begin(self.path);
        self.axes = Some(axes);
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

    /// The worst and the best figure of the cells that converged.
    pub fn range(&self) -> Option<[f64; 2]> {
        let (low, high) = crate::numeric::extent(self.known().filter_map(|known| known.1.merit(self.metric)))?;
        Some([low, high].map(|merit| self.metric.merit(merit)))
    }

    /// Rates such cells from 0 for the worst to 1 for the best. The top, where differences matter, is stretched.
    pub fn heat(&self) -> impl Fn(&Cell) -> Option<f64> {
        let [low, high] = self.range().unwrap_or_default().map(|figure| self.metric.merit(figure));
        move |cell| Some(1.0 - ((high - cell.merit(self.metric)?) / (high - low).max(1e-12)).sqrt())
    }

    /// Gives the sign that follows a cell's figure.
    pub fn marks(&self) -> impl Fn(&Cell) -> &'static str {
        let best = self.best();
        move |cell| match best {
            _ if cell.status != Status::Converged => "!",
            Some(best) if cell == best => BEST,
            Some(best) if cell.is_near(best, self.metric) => NEAR,
            _ => "",
        }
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
        for penalty in ["l2", "l1"] {
            let strength = |cell: &Cell| cell.value(penalty).and_then(|value| value.parse().ok()).unwrap_or(0.0f64);
            cells.sort_by(|a, b| strength(b).total_cmp(&strength(a)));
        }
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
