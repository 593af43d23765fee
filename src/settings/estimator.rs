//! Which model is fitted and how, in types that hold only what applies to it.

use serde::{Deserialize, Serialize};
use strum::{EnumString, IntoStaticStr, VariantNames};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Estimator {
    Logistic(LogisticParams),
    Svm(SvmParams),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LogisticParams {
    pub method: LogisticMethod,
    /// λ₁ and λ.
    pub l1: f64,
    pub l2: f64,
    pub intercept: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum LogisticMethod {
    /// With no fixed rate there is a line search.
    Gd {
        rate: Option<f64>,
    },
    Newton,
    Lbfgs,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SvmParams {
    pub method: SvmMethod,
    /// Infinite for a hard margin.
    pub c: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SvmMethod {
    Smo,
    Cd,
}

/// The values of `--model`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, EnumString, IntoStaticStr, VariantNames)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ModelKind {
    Logistic,
    Svm,
}

/// The values of `--optimizer`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, EnumString, IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Optimizer {
    Gd,
    Newton,
    Lbfgs,
    Smo,
    Cd,
}

/// The values of `--encoding`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, EnumString, IntoStaticStr, VariantNames)]
pub enum Encoding {
    #[strum(serialize = "01")]
    ZeroOne,
    #[strum(serialize = "pm1")]
    PlusMinus,
}

impl Estimator {
    pub fn model(self) -> ModelKind {
        match self {
            Self::Logistic(_) => ModelKind::Logistic,
            Self::Svm(_) => ModelKind::Svm,
        }
    }

    pub fn optimizer(self) -> Optimizer {
        match self {
            Self::Logistic(LogisticParams { method: LogisticMethod::Gd { .. }, .. }) => Optimizer::Gd,
            Self::Logistic(LogisticParams { method: LogisticMethod::Newton, .. }) => Optimizer::Newton,
            Self::Logistic(LogisticParams { method: LogisticMethod::Lbfgs, .. }) => Optimizer::Lbfgs,
            Self::Svm(SvmParams { method: SvmMethod::Smo, .. }) => Optimizer::Smo,
            Self::Svm(SvmParams { method: SvmMethod::Cd, .. }) => Optimizer::Cd,
        }
    }
}

impl ModelKind {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn other(self) -> Self {
        match self {
            Self::Logistic => Self::Svm,
            Self::Svm => Self::Logistic,
        }
    }
}

impl Optimizer {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl Encoding {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn other(self) -> Self {
        match self {
            Self::ZeroOne => Self::PlusMinus,
            Self::PlusMinus => Self::ZeroOne,
        }
    }

    pub fn label(self, positive: bool) -> f64 {
        match self {
            _ if positive => 1.0,
            Self::ZeroOne => 0.0,
            Self::PlusMinus => -1.0,
        }
    }
}
