//! The Tune view's grid: two settings, and a cross-validated cell for each pair of their values.

use std::sync::Arc;

use super::Slot;
use crate::error::{Error, Result};
use crate::kernel::Kernel;
use crate::run::Prepared;
use crate::run::validation::log::Log;
use crate::run::validation::{self, Cell, Metric, Point, Validation};
use crate::settings::{Kind, ModelKind, Setting, Spec};
use crate::solver::Status;
use crate::text;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct GridAxis {
    pub name: &'static str,
    pub values: Vec<String>,
}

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

impl GridAxis {
    /// The settings that a grid can vary for this model.
    pub fn choices(prepared: &Prepared) -> Vec<&'static str> {
        let can_vary =
            |spec: &Spec| spec.shapes_the_fit() && !["model", "beta", "max-steps", "probability"].contains(&spec.name);
        prepared
            .settings()
            .used(&prepared.plan, &prepared.problem)
            .into_iter()
            .map(|used| used.0)
            .filter(|spec| can_vary(spec))
            .map(|spec| spec.name)
            .collect()
    }

    /// A penalty across, and what shapes the kernel up.
    pub fn usual(prepared: &Prepared) -> [Self; 2] {
        let shape = match prepared.plan.kernel_spec.kernel {
            Kernel::Rbf { .. } => "gamma",
            Kernel::Gaussian { .. } => "sigma",
            Kernel::Poly { .. } => "degree",
            Kernel::Tanh { .. } => "k1",
            Kernel::Linear => "class-weight",
            Kernel::Spectrum { .. } | Kernel::MixedSpectrum { .. } | Kernel::WeightedDegree { .. } => "length",
        };
        [if prepared.plan.model() == ModelKind::Svm { "C" } else { "l2" }, shape].map(|name| Self::new(prepared, name))
    }

    /// Numbers go by half decades around the value in force.
    pub fn new(prepared: &Prepared, name: &'static str) -> Self {
        let used = prepared.settings().used(&prepared.plan, &prepared.problem);
        let now = used.iter().find(|used| used.0.name == name).and_then(|used| used.1.as_ref()?.parse::<f64>().ok());
        let around = |centre: f64, reach: i32| {
            let middle = (2.0 * centre.log10()).round() as i32;
            (middle - reach..=middle + reach)
                .flat_map(|half| format!("{}e{}", 1 + 2 * half.rem_euclid(2), half.div_euclid(2)).parse())
                .map(text::exact)
                .collect()
        };
        let listed = |words: &[&str]| words.iter().map(|word| word.to_string()).collect();
        let (sequences, spec) = (prepared.problem.train.x.sequences(), Spec::named(name));
        let values = match (name, spec.map(|spec| spec.kind)) {
            ("coef0" | "k2", _) => listed(&["-1", "-0.5", "0", "0.5", "1", "2"]),
            ("degree", _) => listed(&["1", "2", "3", "4"]),
            ("length", _) => (1..=8).map(|length| length.to_string()).collect(),
            ("split", _) => (1..8)
                .map(|eighth| (eighth * sequences.map_or(8, |all| all.length_range().1.max(8)) / 8).to_string())
                .collect(),
            (_, Some(Kind::Number(..))) => around(
                now.filter(|now| now.is_normal() && *now > 0.0).unwrap_or(1.0),
                if ["C", "l2"].contains(&name) { 4 } else { 3 },
            ),
            _ => spec.map(|spec| prepared.choices(spec)).unwrap_or_default(),
        };
        Self { name, values }
    }

    /// The two settings that vary most in a log.
    fn of_log(log: &Log) -> [Self; 2] {
        let axis = |name: &'static str| {
            let mut values: Vec<String> = Vec::new();
            log.cells()
                .filter_map(|cell| cell.value(name))
                .for_each(|value| values.extend((!values.iter().any(|known| known == value)).then(|| value.into())));
            values.sort_by(|a, b| a.parse::<f64>().unwrap_or(0.0).total_cmp(&b.parse().unwrap_or(0.0)));
            Self { name, values }
        };
        let mut axes: Vec<Self> = log
            .cells()
            .take(1)
            .flat_map(|cell| cell.point.iter().rev())
            .filter_map(|setting| Some(axis(Spec::named(&setting.0)?.name)))
            .collect();
        axes.sort_by_key(|axis| std::cmp::Reverse(axis.values.len()));
        let mut axes = axes.into_iter();
        [(); 2].map(|()| axes.next().unwrap_or(Self { name: "", values: vec![String::new()] }))
    }
}

impl Tuning {
    /// Starts on a new live grid.
    pub fn show(&mut self, axes: [GridAxis; 2]) {
        *self = Self { axes: Some(axes), metric: self.metric, ..Self::default() };
        self.cells = self.places().map(|_| Slot::default()).collect();
        self.cursor = self.size().map(|count| count / 2);
    }

    pub fn of_log(log: Log) -> Self {
        let (axes, mut tuning) = (GridAxis::of_log(&log), Self::default());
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

pub fn try_cell(prepared: &Arc<Prepared>, point: Point) -> Result<Cell> {
    let cache_mb = prepared.plan.cache_share_mb(prepared.fits_at_once());
    let mut settings =
        prepared.settings().at(&point)?.with(Setting::Threads.name(), 1)?.with(Setting::CacheMb.name(), cache_mb)?;
    if point.iter().any(|setting| setting.0 == "length") {
        settings.unset(Setting::Beta.name());
    }
    let trials = Validation::usual(prepared)?.try_all(&settings)?;
    Ok(Cell::new(point, trials.iter()))
}
