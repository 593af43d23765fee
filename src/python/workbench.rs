//! The workbench on data from Python. It takes over the terminal and the signals, so it has a process of its own.

use std::path::PathBuf;

use pyo3::prelude::*;

use super::rows::{File, in_memory};
use super::{Given, settings_of};
use crate::formats::{Progress, Source};
use crate::run::{Origin, Saved};
use crate::tui::{self, Attempt, Preferences};
use crate::{Model, Result, system};

/// Opens the data, and on quitting writes the model to `out`. Returns the exit code.
///
/// A file that `is_temporary` is held in memory, so that the automatic save holds it too.
#[pyfunction]
pub fn explore(py: Python, file: File, is_temporary: bool, settings: Given, out: PathBuf) -> PyResult<u8> {
    tui::check_terminal()?;
    let source = match file.source() {
        Source::File(path) if is_temporary => in_memory(&system::read(&path)?),
        source @ (Source::File(_) | Source::Stdin | Source::Memory { .. } | Source::Bundled(_) | Source::Toy(_)) => {
            source
        }
    };
    let origin = Origin::of(source);
    let settings = origin.suit(&settings_of(&settings)?);
    let (code, saved) = py.detach(|| tui::run(Attempt::open(origin, settings), &Preferences::default()))?;
    if let Some(model) = saved.filter(|_| code == 0).map(model_of).transpose()?.flatten() {
        model.save(out)?;
    }
    Ok(code)
}

/// The model in front, of all the classes though a pair of them is open.
fn model_of(mut saved: Saved) -> Result<Option<Model>> {
    let runs = saved.reopen(&Progress::default())?;
    let around = runs.first().map(|front| saved.around(front.inputs())).transpose()?.flatten();
    around.map_or(runs, |(_, runs)| runs).first().map(crate::Run::try_model).transpose()
}
