//! A grid of settings, cut into paths along which each fit starts from the one before.

use serde::{Deserialize, Serialize};

use super::{Trial, Visits};
use crate::error::{Error, Result};
use crate::settings::Settings;
use crate::solver::Status;

/// The names and values of the settings that a grid varies.
pub type Point = Vec<(String, String)>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Metric {
    #[default]
    Auroc,
    Auprc,
    Accuracy,
}

/// One point's figures, each the mean over the folds in which it is defined.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    pub point: Point,
    /// `converged` only if every fold did.
    pub status: Status,
    pub accuracy: Option<f64>,
    pub auroc: Option<f64>,
    pub auprc: Option<f64>,
}

pub struct Grid {
    pub base: Settings,
    pub paths: Vec<Vec<Point>>,
}

impl Metric {
    pub const ALL: [Self; 3] = [Self::Auroc, Self::Auprc, Self::Accuracy];

    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl Cell {
    pub fn new<'a>(point: Point, trials: impl Iterator<Item = &'a Trial> + Clone) -> Self {
        let mean = |figure: fn(&Trial) -> Option<f64>| {
            let (sum, count) =
                trials.clone().filter_map(figure).fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
            (count > 0.0).then(|| sum / count)
        };
        Self {
            point,
            status: trials
                .clone()
                .map(|trial| trial.status)
                .find(|&status| status != Status::Converged)
                .unwrap_or(Status::Converged),
            accuracy: mean(|trial| Some(trial.metrics.accuracy)),
            auroc: mean(|trial| trial.metrics.auroc),
            auprc: mean(|trial| trial.metrics.auprc),
        }
    }

    pub fn figure(&self, metric: Metric) -> Option<f64> {
        match metric {
            Metric::Auroc => self.auroc,
            Metric::Auprc => self.auprc,
            Metric::Accuracy => self.accuracy,
        }
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.point.iter().find(|setting| setting.0 == name).map(|setting| setting.1.as_str())
    }
}

/// The best of the cells that converged; of equals, the first.
pub fn best<'a>(cells: impl IntoIterator<Item = &'a Cell>, metric: Metric) -> Option<&'a Cell> {
    let eligible = cells.into_iter().filter(|cell| cell.status == Status::Converged && cell.figure(metric).is_some());
    eligible.reduce(|best, cell| if cell.figure(metric) > best.figure(metric) { cell } else { best })
}

impl Grid {
    pub fn visits(&self) -> Visits {
        Visits::ByKernel { kernels: self.paths.len(), penalties: self.paths.first().map_or(0, Vec::len) }
    }

    /// Paths run from the strongest penalty to the weakest: up C, or else down λ.
    pub fn new(base: Settings, mut axes: Vec<(&'static str, Vec<String>)>) -> Result<Self> {
        if axes.iter().map(|axis| axis.1.len() as f64).product::<f64>() > 1e5 {
            return Err(Error::usage("the grid has over 100,000 cells. List fewer values."));
        }
        let along = ["C", "l2"]
            .into_iter()
            .find_map(|name| axes.iter().position(|axis| axis.0 == name))
            .map(|place| axes.remove(place));
        let extend = |points: Vec<Point>, (name, values): &(&str, Vec<String>)| -> Vec<Point> {
            points
                .iter()
                .flat_map(|point| {
                    values.iter().map(move |value| [point.clone(), vec![(name.to_string(), value.clone())]].concat())
                })
                .collect()
        };
        let along = along.map(|(name, mut values)| {
            let size = |value: &String| value.parse::<f64>().unwrap_or(0.0) * if name == "C" { 1.0 } else { -1.0 };
            values.sort_by(|a, b| size(a).total_cmp(&size(b)));
            (name, values)
        });
        let starts = axes.iter().fold(vec![Point::new()], extend);
        Ok(Self { base, paths: starts.into_iter().map(|start| along.iter().fold(vec![start], extend)).collect() })
    }
}

impl Settings {
    /// These settings, at a point of a grid.
    pub(crate) fn at(&self, point: &Point) -> Result<Self> {
        point.iter().try_fold(self.clone(), |settings, (name, value)| settings.with(name, value))
    }
}
