//! Keys in the Evaluate and Tune views.

use super::settings;
use crate::error::{Error, Result};
use crate::run::validation::Metric;
use crate::settings::Settings;
use crate::tui::jobs::{GridAxis, Tuning};
use crate::tui::keys::Action;
use crate::tui::message::{Effect, Notice};
use crate::tui::state::{App, Picker, Purpose};

/// Logistic scores spread wider than an SVM's, so their steps are longer.
pub fn move_threshold(app: &mut App, by: i8) {
    let steps_per_unit = if app.moment().is_some_and(|moment| moment.duals().is_some()) { 10.0 } else { 4.0 };
    app.threshold = ((app.threshold * steps_per_unit).round() + f64::from(by)) / steps_per_unit;
}

pub fn in_grid(app: &mut App, action: Action) -> Result<Vec<Effect>> {
    let tuning = &mut app.results.tuning;
    match action {
        Action::Arrow(across, down) => {
            let moved = |axis: usize, by: i8| {
                tuning.cursor[axis].saturating_add_signed(by.into()).min(tuning.size()[axis].saturating_sub(1))
            };
            tuning.cursor = [moved(0, across), moved(1, -down)];
        }
        Action::End(_) => {
            let best = tuning.known().find(|known| Some(known.1) == tuning.best()).map(|known| known.0);
            tuning.cursor = best.unwrap_or(tuning.cursor);
        }
        Action::Enter => {
            let point = tuning
                .cell(tuning.cursor)
                .and_then(|cell| cell.ok())
                .map_or_else(|| tuning.point(tuning.cursor), |cell| cell.point.clone());
            let said: Vec<String> = point.iter().map(|(name, value)| format!("{name} {value}")).collect();
            // A logged cell was scored under its search's settings, which need not be the workbench's.
            let shared = tuning.log.iter().flat_map(|log| log.search.settings.clone());
            let shared = shared.filter(|(name, _)| {
                Settings::spec(name).is_ok_and(|spec| spec.group != crate::settings::Group::Reading)
            });
            let assignments = shared
                .chain(point)
                .map(|(name, value)| Ok((Settings::spec(&name)?.name, Some(value))))
                .collect::<Result<Vec<_>>>()?;
            let (model, assignments): (Vec<_>, Vec<_>) =
                assignments.into_iter().partition(|assignment| assignment.0 == "model");
            app.notice =
                Some(Notice::info(format!("Adopted {}. 1 shows the fit, and f finishes it.", said.join(", "))));
            let mut effects = settings::assign(app, model)?;
            effects.extend(settings::assign(app, assignments)?);
            return Ok(effects);
        }
        _ => {}
    }
    Ok(Vec::new())
}

pub fn next_metric(tuning: &mut Tuning) {
    tuning.metric = Metric::ALL[(tuning.metric as usize + 1) % Metric::ALL.len()];
}

pub fn offer_axes(app: &mut App, axis: usize) -> Result<()> {
    let choices =
        app.stage().map(|stage| GridAxis::choices(stage)).ok_or_else(|| Error::usage("no data is open. Press o."))?;
    let title = ["Which setting goes across?", "Which setting goes up?"][axis];
    app.dialog = Some(Picker::dialog(
        title,
        Purpose::GridAxis(axis),
        choices.into_iter().map(|name| (name.into(), String::new())),
    ));
    Ok(())
}

pub fn choose_axis(app: &mut App, axis: usize, name: &str) -> Result<()> {
    let Some(stage) = app.stage().cloned() else { return Ok(()) };
    let (chosen, tuning) = (GridAxis::new(&stage, Settings::spec(name)?.name), &mut app.results.tuning);
    let mut axes = tuning.axes.take().filter(|_| tuning.log.is_none()).unwrap_or_else(|| GridAxis::usual(&stage));
    if axes[1 - axis].name == chosen.name {
        axes.swap(0, 1);
    }
    axes[axis] = chosen;
    tuning.show(axes, None);
    Ok(())
}
