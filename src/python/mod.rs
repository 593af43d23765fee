//! `marginscope._core`, the extension module beneath the Python package in `marginscope/`.

mod fit;
mod model;
mod rows;
mod run;
mod workbench;

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::error::{Error, Result};
use crate::run::diagnosis::Finding;
use crate::settings::Settings;
use crate::system::cancel::Cancel;

/// How often a long call looks for Ctrl-C.
const SIGNAL_PERIOD: Duration = Duration::from_millis(20);

/// Settings by their names here, with their values as text.
type Given = Vec<(String, String)>;

/// A finding's code, whether it is a warning, its text and its remedy.
type Found = (&'static str, bool, String, Vec<(String, Option<String>)>);

#[pymodule(name = "_core")]
fn extension(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(main, module)?)?;
    module.add_function(wrap_pyfunction!(fit::fit, module)?)?;
    module.add_function(wrap_pyfunction!(workbench::explore, module)?)?;
    module.add_class::<fit::Fit>()?;
    module.add_class::<model::Model>()?;
    module.add_class::<run::Run>()
}

/// Runs the `marginscope` program, and returns its exit code.
#[pyfunction]
fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    let code = py.detach(|| crate::cli::run(arguments));
    let _ = std::io::stdout().flush();
    (0..=u8::MAX).find(|&number| ExitCode::from(number) == code).unwrap_or(1)
}

/// A setting as a keyword argument.
fn keyword(setting: &str) -> String {
    setting.replace('-', "_")
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        PyValueError::new_err(error.diagnostic().worded(keyword))
    }
}

fn settings_of(given: &Given) -> Result<Settings> {
    given.iter().try_fold(Settings::new(), |settings, (name, value)| settings.with(name, value))
}

fn found(finding: &Finding, way_to_set: fn(&str) -> String) -> Found {
    let remedy = finding.remedy.iter().map(|(name, value)| (way_to_set(name), value.clone())).collect();
    (finding.code(), finding.is_warning, finding.diagnostic.worded(way_to_set), remedy)
}

/// Does `work` on another thread, without the GIL. Ctrl-C raises its flag, and then the exception.
fn watched<T: Send>(py: Python, work: impl FnOnce(&Cancel) -> T + Send) -> PyResult<T> {
    let cancel = &Cancel::default();
    py.detach(|| {
        std::thread::scope(|scope| {
            let (is_working, ended) = mpsc::channel::<()>();
            let worker = std::thread::Builder::new().name("fit".into()).spawn_scoped(scope, move || {
                let _is_working = is_working;
                work(cancel)
            })?;
            let mut signalled = Ok(());
            while signalled.is_ok() && ended.recv_timeout(SIGNAL_PERIOD) == Err(RecvTimeoutError::Timeout) {
                signalled = Python::attach(|py| py.check_signals());
            }
            if signalled.is_err() {
                cancel.cancel();
            }
            let outcome = worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            signalled.map(|()| outcome)
        })
    })
}

/// As [`watched`], for work that Ctrl-C may leave half done.
fn interruptibly<T: Send>(py: Python, work: impl FnOnce() -> Result<T> + Send) -> PyResult<T> {
    Ok(watched(py, |cancel| cancel.run(work))?.ok_or_else(|| Error::interrupted("it was interrupted."))??)
}
