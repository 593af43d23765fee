//! A fitted model, for Python.

use std::path::PathBuf;
use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use super::rows::{File, Rows};
use super::{Given, interruptibly, keyword, settings_of};
use crate::data::{Dataset, Input, Preparation};
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::formats::{self, Progress};
use crate::kernel::Kernel;
use crate::model::ScoredRows;
use crate::numeric::Threads;

#[pyclass(frozen, module = "marginscope._core")]
#[derive(Clone)]
pub struct Model(Arc<crate::Model>);

impl From<crate::Model> for Model {
    fn from(model: crate::Model) -> Self {
        Self(Arc::new(model))
    }
}

#[derive(FromPyObject)]
enum ToScore<'py> {
    File(File<'py>),
    Rows(Rows<'py>),
}

/// What is asked of each row.
#[derive(Clone, Copy, PartialEq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
enum Wanted {
    /// The place of its predicted class.
    Class,
    /// f(x), or a score for each of many classes.
    Scores,
    /// f(x), or the value of each pair's or class's function.
    Functions,
    Probabilities,
}

#[pymethods]
impl Model {
    #[new]
    fn from_json(json: &str) -> PyResult<Self> {
        Ok(crate::Model::from_json(json)?.into())
    }

    fn __getnewargs__(&self) -> PyResult<(String,)> {
        Ok((self.0.to_json()?,))
    }

    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        Ok(crate::Model::load(path)?.into())
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        Ok(self.0.save(path)?)
    }

    #[getter]
    fn classes(&self) -> Vec<&str> {
        self.0.classes()
    }

    /// What it was trained on.
    #[getter]
    fn takes(&self) -> &'static str {
        match self.0.preparation {
            Preparation::Table(_) => "table",
            Preparation::Sparse { .. } if *self.0.kernel() == Kernel::Precomputed => "gram",
            Preparation::Sparse { .. } if self.0.goes_by_indices() => "indices",
            Preparation::Sparse { .. } => "vectors",
            Preparation::Sequences(_) => "sequences",
        }
    }

    /// The columns that it reads.
    #[getter]
    fn columns(&self) -> Vec<String> {
        match &self.0.preparation {
            Preparation::Table(inputs) => inputs.iter().map(Input::name).map(String::from).collect(),
            Preparation::Sparse { names, .. } => names.iter().map(String::from).collect(),
            Preparation::Sequences(_) => self.0.about.sequence.iter().cloned().collect(),
        }
    }

    /// The index of an array's first column, for a model of LIBSVM text: as scikit-learn reads it, 1 unless the file had a 0.
    fn first_index(&self) -> PyResult<usize> {
        let chosen = self.0.chosen_features().unwrap_or_default();
        let is_zero = |name: &str| name == "0";
        if self.0.preparation.feature_names().iter().any(is_zero) || chosen.ignore.iter().any(|name| is_zero(name)) {
            return Ok(0);
        }
        if !chosen.only.is_empty() {
            let why = "this model was trained with --use, and does not know whether its file's indices began at 0 or 1";
            return Err(Error::usage(format!("{why}. Give it the path of a LIBSVM file.")).into());
        }
        Ok(1)
    }

    /// The settings that it was fitted with, as JSON.
    #[getter]
    fn settings(&self) -> String {
        serde_json::Value::from(self.0.about.settings.clone()).to_string()
    }

    #[getter]
    fn threshold(&self) -> f64 {
        self.0.threshold()
    }

    #[getter]
    fn biases(&self) -> Vec<f64> {
        self.0.biases()
    }

    /// Platt's slope and offset for each pair.
    #[getter]
    fn platts(&self) -> Vec<(f64, f64)> {
        let about = &self.0.about;
        about.platt.iter().chain(&about.platts).map(|platt| (platt.slope, platt.offset)).collect()
    }

    /// Each function's w, by feature name.
    fn weights(&self, py: Python) -> PyResult<Vec<Vec<(String, f64)>>> {
        interruptibly(py, || self.0.function_weights())
    }

    /// The numbers that are `wanted`, row by row, and the notes on the rows. Vectors take `names`, or else the model's.
    fn apply<'py>(
        &self,
        py: Python<'py>,
        wanted: &str,
        x: ToScore,
        names: Option<Vec<String>>,
        settings: Given,
    ) -> PyResult<(Bound<'py, PyArray1<f64>>, Vec<String>)> {
        let wanted = wanted.parse().map_err(|_| Error::usage(format!("a model has no {wanted}.")))?;
        let settings = settings_of(&settings)?;
        let threads = Threads::new(settings.params().thread_count());
        let data = match x {
            ToScore::File(file) => {
                let source = file.source();
                interruptibly(py, || formats::read(&[source], &self.0.read_options(&settings), &Progress::default()))?
            }
            ToScore::Rows(rows) if *self.0.kernel() == Kernel::Precomputed => rows.gram(false)?,
            ToScore::Rows(rows) => rows.dataset(
                Some(names.map_or_else(|| self.0.preparation.feature_names(), |names| Arc::new(names.into()))),
                self.0.alphabet().ok(),
            )?,
        };
        let (numbers, notes) = interruptibly(py, || self.work_out(wanted, &data, &threads))?;
        let notes = notes.iter().map(|note| note.worded(keyword)).collect();
        Ok((numbers.into_pyarray(py), notes))
    }
}

impl Model {
    fn work_out(&self, wanted: Wanted, data: &Dataset, threads: &Threads) -> Result<(Vec<f64>, Vec<Diagnostic>)> {
        let model = &self.0;
        let lacking = || Error::usage("this SVM was fitted without probability, so it has only decision_function.");
        let of_scores = |numbers: &dyn Fn(&ScoredRows) -> Result<Vec<f64>>| {
            let scored = model.score_dataset(data, threads)?;
            Ok((numbers(&scored)?, scored.notes))
        };
        match wanted {
            Wanted::Class => of_scores(&|ScoredRows { scores, .. }| {
                Ok((0..scores.len()).map(|row| scores.predicted(row).index() as f64).collect())
            }),
            Wanted::Scores => of_scores(&|scored| Ok(scored.scores.rows().flatten().copied().collect())),
            Wanted::Probabilities => {
                of_scores(&|scored| model.probabilities_of(&scored.x, &scored.scores, threads)?.ok_or_else(lacking))
            }
            Wanted::Functions => {
                let (x, notes) = model.prepare(data)?;
                Ok((model.function_values(&x, threads)?, notes))
            }
        }
    }
}
