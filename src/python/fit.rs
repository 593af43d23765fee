//! An estimator's fit, from checked arrays to the numbers behind scikit-learn's fitted attributes.

use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use super::model::Model;
use super::rows::Rows;
use super::{Found, Given, found, interruptibly, keyword, settings_of};
use crate::data::{Labels, Matching};
use crate::error::Error;
use crate::kernel::KernelName;
use crate::run::{Run, StepView};

/// A two-class SVM's support vectors: their rows in X, and their α.
type Support = (Vec<u32>, Vec<f64>);

#[pyclass(frozen, module = "marginscope._core")]
pub struct Fit {
    #[pyo3(get)]
    model: Model,
    #[pyo3(get)]
    findings: Vec<Found>,
    #[pyo3(get)]
    status: &'static str,
    /// One count, or one for each pair of classes.
    #[pyo3(get)]
    steps: Vec<u64>,
    support: Vec<Support>,
}

#[pymethods]
impl Fit {
    /// For each pair of classes, in the order (0, 1), (0, 2), …, (1, 2), ….
    #[expect(clippy::type_complexity, reason = "a list of tuples of arrays")]
    fn support<'py>(&self, py: Python<'py>) -> Vec<(Bound<'py, PyArray1<u32>>, Bound<'py, PyArray1<f64>>)> {
        self.support.iter().cloned().map(|(rows, alpha)| (rows.into_pyarray(py), alpha.into_pyarray(py))).collect()
    }
}

/// A setting as the estimators' parameter.
fn parameter(setting: &str) -> String {
    match setting {
        "max-steps" => "max_iter".into(),
        "l2" => "1/C".into(),
        "k1" => "gamma".into(),
        "k2" => "coef0".into(),
        other => keyword(other),
    }
}

/// `codes` are the rows' places among `classes`, of which the second of two is positive.
#[pyfunction]
pub fn fit(
    py: Python,
    x: Rows,
    names: Option<Vec<String>>,
    classes: Vec<String>,
    codes: PyReadonlyArray1<u32>,
    weights: Option<PyReadonlyArray1<f64>>,
    settings: Given,
) -> PyResult<Fit> {
    let settings = settings_of(&settings)?;
    let is_gram = settings.params().kernel == Some(KernelName::Precomputed);
    let mut data = if is_gram {
        x.gram(true)
    } else {
        x.dataset(names.map(|names| Arc::new(names.into())), settings.params().alphabet)
    }?;
    let codes = codes.as_array().to_vec();
    if codes.len() != data.len() || codes.iter().any(|&code| code as usize >= classes.len()) {
        return Err(Error::data("y needs a class for each row of X.").into());
    }
    data.labels = Some(Arc::new(Labels {
        column: None,
        is_guessed: false,
        names: classes,
        codes,
        matching: Matching::Verbatim,
        merged: None,
        given_positive: Some(1),
    }));
    if let Some(weights) = weights {
        data = data.with_weights(&weights.as_array().to_vec())?;
    }

    interruptibly(py, || {
        let mut run = Run::without_history(&data, &settings)?;
        let status = run.finish().name();
        run.release();
        let step_view = run.step_view();
        let figures = step_view.examine(&run.threads());
        step_view.check_model(&figures.model)?;
        let of_pairs = step_view.pairs().map(|fits| fits.0.iter().map(|fit| fit.as_ref().map_or(0, |fit| fit.steps)));
        Ok(Fit {
            findings: figures.findings.iter().map(|finding| found(finding, parameter)).collect(),
            model: figures.model.into(),
            status,
            steps: of_pairs.map_or_else(|| vec![run.steps()], Iterator::collect),
            support: support_of(&step_view),
        })
    })
}

fn support_of(step_view: &StepView) -> Vec<Support> {
    let rows = &step_view.prepared.problem.train.rows;
    if let Some(duals) = step_view.duals() {
        return vec![rows.iter().copied().zip(duals.alpha.iter().copied()).filter(|&(_, alpha)| alpha > 0.0).unzip()];
    }
    let pairs = step_view.pairs().into_iter().flat_map(|fits| &fits.0);
    let vectors = pairs.map(|fit| fit.iter().flat_map(|fit| &fit.support));
    vectors.map(|vectors| vectors.map(|vector| (rows[vector.index as usize], vector.alpha)).unzip()).collect()
}
