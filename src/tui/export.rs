//! `:export`, `:model` and `:report`: a pane as a table or a picture, and the run as a model or a page.

use std::path::{Path, PathBuf};

use super::headless::Headless;
use super::layout::Layout;
use super::message::{Effect, Reply};
use super::notice::{Notice, worded};
use super::panes::{Pane, Table};
use super::requests::run::no_data;
use super::state::App;
use crate::error::{Error, Result};
use crate::numeric::Threads;
use crate::solver::Status;
use crate::{analysis, system, text};

/// From the focused pane if it has what is wanted, or else from the first on screen that has.
fn from_a_pane<T>(app: &App, wanted: &str, of: impl Fn(&dyn Pane) -> Option<T>) -> Result<T> {
    let layout = Layout::of(app);
    let found = layout.focused().into_iter().chain(layout.on_screen().map(|(pane, _)| pane)).find_map(of);
    found.ok_or_else(|| Error::usage(format!("no pane here has {wanted} yet. Try Esc, or another view.")))
}

pub fn export(app: &mut App, path: PathBuf) -> Result<Effect> {
    let advice = if app.results.is_working() {
        "This view is still being worked out, so export again once it is whole."
    } else {
        "Tab chooses another pane."
    };
    let done = move |what: &str, path: &Path| format!("Wrote {what} to {}. {advice}", path.display());
    match path.extension().and_then(|ending| ending.to_str()).map(str::to_lowercase).as_deref() {
        Some("csv") => {
            let table = from_a_pane(app, "a table", |pane| pane.table(app))?;
            let what = table.what;
            if what == Table::EDITS {
                app.edits_file = Some(path.clone());
            } else if app.edits_file.as_ref().is_some_and(|file| system::is_same_file(file, &path)) {
                return Err(Error::usage(format!(
                    "{} holds your edits, and this would write {what} over it. Go to the Edits pane with :edits.",
                    path.display()
                )));
            }
            Ok(Effect::write(move || table.write(&path).map(|()| done(what, &path))))
        }
        Some("svg") => {
            let sheet = from_a_pane(app, "a plot", |pane| pane.figure(app))?;
            let step_view = app.step_view().cloned().ok_or_else(no_data)?;
            Ok(Effect::write(move || {
                let mut sheet = sheet();
                if sheet.source.is_empty() {
                    sheet.source = step_view.source();
                }
                system::write_text(&path, &sheet.to_svg()).map(|()| done(&sheet.title, &path))
            }))
        }
        Some("libsvm" | "model") => save_model(app, path, true),
        _ => Err(Error::usage(
            "the file's ending says what to export: .csv a table, .svg a plot, .libsvm the model for LIBSVM.",
        )),
    }
}

pub fn save_model(app: &App, path: PathBuf, for_libsvm: bool) -> Result<Effect> {
    let step_view = app.step_view().cloned().ok_or_else(no_data)?;
    let range = path.with_added_extension("range");
    if let Some(snapshot) = app.snapshot.as_ref().filter(|_| for_libsvm) {
        snapshot.saved.origin.protect(&range)?;
    }
    Ok(Effect::write(move || {
        let decided = step_view.prepared.decided();
        decided.threshold.clone()?;
        let model = step_view.fit(&Threads::new(step_view.prepared.plan.threads)).0;
        let mut remarks: Vec<String> =
            decided.findings(&step_view.prepared).map(|finding| worded(&finding.diagnostic)).collect();
        remarks.extend(model.about.threshold.map(|threshold| format!("its threshold is {}", text::figure(threshold))));
        remarks.extend((step_view.status != Some(Status::Converged)).then(|| "the fit has not converged".into()));
        remarks.extend(
            step_view.prepared.problem.whole.as_ref().map(|_| "it is of this pair alone, and V leaves the pair".into()),
        );
        if for_libsvm {
            let exported = model.to_libsvm()?;
            system::write_text(&path, &exported.model)?;
            remarks.extend(exported.write_range(&range)?.iter().map(worded));
        } else {
            model.save(&path)?;
            remarks
                .push(format!("use it with: marginscope predict {} DATA", text::shell_word(&path.to_string_lossy())));
        }
        Ok([vec![format!("Saved the model of step {} to {}", step_view.step, path.display())], remarks]
            .concat()
            .join("; "))
    }))
}

pub fn report(app: &mut App, path: PathBuf) -> Reply {
    let (shown, headless) = app.shown(0).zip(Headless::of(app)).ok_or_else(no_data)?;
    let step_view = shown.step_view.clone();
    let curves = shown.curves.clone();
    app.notice = Some(Notice::info("Fitting the report's folds…"));
    Ok(vec![Effect::write(move || {
        system::check_writable(&path)?;
        let command = match headless.command() {
            (command, Some(caveat)) => format!("{command}  # {caveat}"),
            (command, None) => command,
        };
        system::write_text(&path, &analysis::report(&step_view, &curves, Some(&command))?)?;
        Ok(format!("Wrote the report of step {} to {}.", step_view.step, path.display()))
    })])
}
