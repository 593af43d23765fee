//! The figures by which settings can be chosen, and columns judged.

use strum::{EnumString, IntoStaticStr};

use super::Metrics;
use crate::error::{Error, Result};
use crate::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Metric {
    #[default]
    Auroc,
    Auprc,
    Accuracy,
    BalancedAccuracy,
    #[strum(serialize = "f1")]
    F1,
    Logloss,
    Brier,
}

impl Metric {
    pub const ALL: [Self; 7] =
        [Self::Auroc, Self::Auprc, Self::Accuracy, Self::BalancedAccuracy, Self::F1, Self::Logloss, Self::Brier];

    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn named(name: &str) -> Result<Self> {
        let known = || Self::ALL.map(Self::name).join(", ");
        name.parse()
            .map_err(|_| Error::usage(format!("there is no metric {}. Give one of {}.", text::quoted(name), known())))
    }

    pub fn of(self, metrics: &Metrics) -> Option<f64> {
        match self {
            Self::Auroc => metrics.auroc,
            Self::Auprc => metrics.auprc,
            Self::Accuracy => Some(metrics.accuracy),
            Self::BalancedAccuracy => metrics.balanced_accuracy,
            Self::F1 => metrics.f1,
            Self::Logloss => metrics.logloss,
            Self::Brier => metrics.brier,
        }
    }

    /// Whether it judges probabilities. Those are the ones of which less is better.
    pub fn is_loss(self) -> bool {
        matches!(self, Self::Logloss | Self::Brier)
    }

    /// Whether it depends on the threshold.
    pub fn is_of_classes(self) -> bool {
        matches!(self, Self::Accuracy | Self::BalancedAccuracy | Self::F1)
    }

    /// A figure, with the sign that makes more better.
    pub fn merit(self, figure: f64) -> f64 {
        if self.is_loss() { -figure } else { figure }
    }
}
