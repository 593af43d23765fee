//! One point of a grid: its figures in each fold, and how it compares with the others.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Point, Trial};
use crate::model::Metric;
use crate::model::metrics::{deviation, mean};
use crate::solver::Status;

/// Each figure is the mean over the folds in which it is defined. Logs hold it under these names.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    pub point: Point,
    /// `converged` only if every fold did.
    pub status: Status,
    pub accuracy: Option<f64>,
    pub auroc: Option<f64>,
    pub auprc: Option<f64>,
    /// By metric. A log from before version 3 has only the three means.
    #[serde(default)]
    by_fold: BTreeMap<String, Vec<Option<f64>>>,
}

impl Cell {
    pub fn new(point: Point, trials: &[Trial]) -> Self {
        let figures = |metric: Metric| {
            trials
                .iter()
                .map(move |trial| metric.of(&trial.metrics).filter(|_| trial.has_threshold || !metric.is_of_classes()))
        };
        Self {
            point,
            status: Trial::failure_among(trials).unwrap_or(Status::Converged),
            accuracy: mean(figures(Metric::Accuracy)),
            auroc: mean(figures(Metric::Auroc)),
            auprc: mean(figures(Metric::Auprc)),
            by_fold: Metric::ALL.map(|metric| (metric.name().into(), figures(metric).collect())).into(),
        }
    }

    pub fn by_fold(&self, metric: Metric) -> &[Option<f64>] {
        self.by_fold.get(metric.name()).map_or(&[], Vec::as_slice)
    }

    pub fn figure(&self, metric: Metric) -> Option<f64> {
        match metric {
            Metric::Auroc => self.auroc,
            Metric::Auprc => self.auprc,
            Metric::Accuracy => self.accuracy,
            Metric::BalancedAccuracy | Metric::F1 | Metric::Logloss | Metric::Brier => {
                mean(self.by_fold(metric).iter().copied())
            }
        }
    }

    /// Over the folds, with n − 1.
    pub fn sd(&self, metric: Metric) -> Option<f64> {
        deviation(self.by_fold(metric).iter().copied())
    }

    pub fn standard_error(&self, metric: Metric) -> Option<f64> {
        Some(self.sd(metric)? / (self.by_fold(metric).iter().flatten().count() as f64).sqrt())
    }

    /// More is better. A cell that did not converge has none.
    pub fn merit(&self, metric: Metric) -> Option<f64> {
        self.figure(metric).filter(|_| self.status == Status::Converged).map(|figure| metric.merit(figure))
    }

    /// Whether it is within one of `best`'s standard errors of it, so that the folds cannot tell them apart.
    pub fn is_near(&self, best: &Self, metric: Metric) -> bool {
        let bar = best.merit(metric).zip(best.standard_error(metric)).map(|(merit, error)| merit - error);
        bar.is_some() && self.merit(metric) >= bar
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.point.iter().find(|setting| setting.0 == name).map(|setting| setting.1.as_str())
    }
}

/// The best of the cells that converged; of equals, the first.
pub fn best<'a>(cells: impl IntoIterator<Item = &'a Cell>, metric: Metric) -> Option<&'a Cell> {
    let eligible = cells.into_iter().filter(|cell| cell.merit(metric).is_some());
    eligible.reduce(|best, cell| if cell.merit(metric) > best.merit(metric) { cell } else { best })
}
