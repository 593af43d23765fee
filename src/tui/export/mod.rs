//! `:export` and `:model`: a pane as a table or a picture, and the model as a file.

mod figures;
mod tables;

use std::path::{Path, PathBuf};

use super::message::Effect;
use super::state::{App, Pane};
use crate::error::{Error, Result};
use crate::numeric::Threads;
use crate::system;

/// Work that holds what it needs of the state, so that it can be done off the drawing thread.
type Later<T> = Box<dyn FnOnce() -> T + Send>;

/// The focused pane if it has what is wanted, or else the first on screen that has.
fn from_a_pane<T>(app: &App, of: fn(&App, Pane) -> Option<T>, wanted: &str) -> Result<T> {
    let found =
        [app.focus].into_iter().chain(app.layout().panes.into_iter().map(|pane| pane.0)).find_map(|pane| of(app, pane));
    found.ok_or_else(|| Error::usage(format!("no pane here has {wanted} yet. Try Esc, or another view.")))
}

pub fn export(app: &App, path: PathBuf) -> Result<Effect> {
    let done = |what: &str, path: &Path| format!("Wrote {what} to {}. Tab chooses another pane.", path.display());
    match path.extension().and_then(|ending| ending.to_str()).map(str::to_lowercase).as_deref() {
        Some("csv") => {
            let (what, rows) = from_a_pane(app, tables::of, "a table")?;
            Ok(Effect::write(move || tables::write(&path, rows()).map(|()| done(what, &path))))
        }
        Some("svg") => {
            let figure = from_a_pane(app, figures::of, "a plot")?;
            Ok(Effect::write(move || {
                let figure = figure();
                system::write_text(&path, &figure.to_svg()).map(|()| done(&figure.title, &path))
            }))
        }
        Some("libsvm" | "model") => save_model(app, path, true),
        _ => Err(Error::usage(
            "the file's ending says what to export: .csv a table, .svg a plot, .libsvm the model for LIBSVM.",
        )),
    }
}

pub fn save_model(app: &App, path: PathBuf, for_libsvm: bool) -> Result<Effect> {
    let step_view = app.step_view().cloned().ok_or_else(|| Error::usage("no data is open. Press o."))?;
    let range = path.with_added_extension("range");
    if let Some(snapshot) = app.snapshot.as_ref().filter(|_| for_libsvm) {
        snapshot.saved.origin.protect(&range)?;
    }
    Ok(Effect::write(move || {
        let mut model = step_view.fit(&Threads::new(step_view.prepared.plan.threads)).0;
        let mut remarks: Vec<String> = step_view
            .calibrate(&mut model, None)
            .map(|finding| crate::tui::notice::worded(&finding.diagnostic))
            .into_iter()
            .collect();
        remarks.extend(
            (step_view.status != Some(crate::solver::Status::Converged)).then(|| "the fit has not converged".into()),
        );
        if for_libsvm {
            let exported = model.to_libsvm()?;
            system::write_text(&path, &exported.model)?;
            remarks.extend(exported.write_range(&range)?);
        } else {
            model.save(&path)?;
            remarks.push(format!(
                "use it with: marginscope predict {} DATA",
                crate::text::shell_word(&path.to_string_lossy())
            ));
        }
        Ok([vec![format!("Saved the model of step {} to {}", step_view.step, path.display())], remarks]
            .concat()
            .join("; "))
    }))
}
