//! A run that Python steps.

use std::sync::{Mutex, MutexGuard, TryLockError};

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use super::model::Model;
use super::rows::File;
use super::{Found, Given, found, interruptibly, keyword, settings_of, watched};
use crate::error::{Error, Result};
use crate::formats::Progress;
use crate::run::Origin;
use crate::solver::Status;

#[pyclass(frozen, module = "marginscope._core")]
pub struct Run(Mutex<crate::Run>);

impl Run {
    /// Waiting for it would hold the GIL, which the thread that has it needs for its signals.
    fn run(&self) -> Result<MutexGuard<'_, crate::Run>> {
        match self.0.try_lock() {
            Ok(run) => Ok(run),
            Err(TryLockError::Poisoned(poisoned)) => Ok(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => Err(Error::usage("this run is in use on another thread.")),
        }
    }
}

#[pymethods]
impl Run {
    #[new]
    fn new(py: Python, file: File, settings: Given) -> PyResult<Self> {
        let origin = Origin::of(file.source());
        let settings = origin.suit(&settings_of(&settings)?);
        let start = || crate::Run::start(origin.load(&settings, &Progress::default())?, settings.into(), true);
        Ok(Self(Mutex::new(interruptibly(py, start)?)))
    }

    /// Takes up to `count` steps, and says how many. Ctrl-C leaves the run whole, at some step.
    fn step(&self, py: Python, count: u64) -> PyResult<usize> {
        let run = &mut *self.run()?;
        watched(py, |cancel| {
            cancel.interrupting(|| (0..count).take_while(|_| !cancel.is_cancelled() && run.step()).count())
        })
    }

    fn go_to(&self, py: Python, step: u64) -> PyResult<()> {
        let left = {
            let run = &mut *self.run()?;
            py.detach(|| run.approach(step))?;
            step.saturating_sub(run.steps())
        };
        self.step(py, left).map(drop)
    }

    /// Goes on from the current solution, with these settings changed.
    fn change(&self, py: Python, given: Given, to_default: Vec<String>) -> PyResult<()> {
        let run = &mut *self.run()?;
        let mut settings = run.settings().clone();
        for name in given.iter().map(|(name, _)| name).chain(&to_default) {
            let spec = crate::Settings::spec(name)?;
            if spec.group == crate::settings::Group::Reading {
                return Err(Error::usage(format!("{} concerns reading. Start another run.", keyword(name))).into());
            }
            settings.unset(spec.name);
        }
        given.iter().try_for_each(|(name, value)| settings.set(name, value))?;
        Ok(py.detach(|| run.change(&settings))?)
    }

    #[getter]
    fn steps(&self) -> PyResult<u64> {
        Ok(self.run()?.steps())
    }

    #[getter]
    fn status(&self) -> PyResult<Option<&'static str>> {
        Ok(self.run()?.status().map(Status::name))
    }

    #[getter]
    fn objective(&self) -> PyResult<f64> {
        Ok(self.run()?.objective())
    }

    /// As JSON.
    #[getter]
    fn last_step(&self) -> PyResult<String> {
        Ok(serde_json::to_string(&self.run()?.last_step()).unwrap_or_default())
    }

    #[getter]
    fn rows<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<i64>>> {
        Ok(PyArray1::from_iter(py, self.run()?.training_rows().into_iter().map(|row| row as i64)))
    }

    #[getter]
    fn alpha<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyArray1<f64>>>> {
        Ok(self.run()?.alpha().map(|alpha| alpha.into_pyarray(py)))
    }

    fn pair(&self, py: Python, one: &str, other: &str) -> PyResult<Self> {
        let run = &mut *self.run()?;
        Ok(Self(Mutex::new(interruptibly(py, move || run.pair(one, other))?)))
    }

    /// The model of this step. Only a whole one has probabilities and a threshold, which may take five fits.
    fn model(&self, py: Python, is_whole: bool) -> PyResult<Model> {
        let run = &mut *self.run()?;
        let model = move || if is_whole { run.try_model() } else { Ok(run.step_view().scorer(&run.threads()).0) };
        interruptibly(py, model).map(Model::from)
    }

    /// What can be said before any step is taken.
    fn first_findings(&self) -> PyResult<Vec<Found>> {
        Ok(self.run()?.prepared().findings().iter().map(|finding| found(finding, keyword)).collect())
    }

    fn findings(&self, py: Python) -> PyResult<Vec<Found>> {
        let run = &mut *self.run()?;
        interruptibly(py, move || Ok(run.diagnose().iter().map(|finding| found(finding, keyword)).collect()))
    }
}
