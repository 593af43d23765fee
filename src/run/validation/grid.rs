//! A grid of settings, cut into paths along which each fit starts from the one before.

use super::Visits;
use crate::error::{Error, Result};
use crate::settings::Settings;

/// The names and values of the settings that a grid varies.
pub type Point = Vec<(String, String)>;

pub struct Grid {
    pub base: Settings,
    pub paths: Vec<Vec<Point>>,
}

impl Grid {
    pub fn visits(&self) -> Visits {
        Visits::ByKernel { kernels: self.paths.len(), penalties: self.paths.first().map_or(0, Vec::len) }
    }

    /// Paths run from the strongest penalty to the weakest: up C, or else down λ₁ or λ.
    pub fn new(base: Settings, mut axes: Vec<(&'static str, Vec<String>)>) -> Result<Self> {
        if axes.iter().map(|axis| axis.1.len() as f64).product::<f64>() > 1e5 {
            return Err(Error::usage("the grid has over 100,000 cells. List fewer values."));
        }
        let along = ["C", "l1", "l2"]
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
