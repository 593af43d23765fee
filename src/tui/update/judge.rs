//! Keys in the Evaluate and Tune views.

use super::settings;
use crate::analysis::GridAxis;
use crate::error::{Error, Result};
use crate::run::validation::Metric;
use crate::settings::{Group, SPECS, Settings, Spec};
use crate::tui::controller::Assignment;
use crate::tui::jobs::Tuning;
use crate::tui::keys::Action;
use crate::tui::message::Effect;
use crate::tui::notice::Notice;
use crate::tui::state::{App, Picker, Purpose};

/// Logistic scores spread wider than an SVM's, so their steps are longer.
pub fn move_threshold(app: &mut App, by: i8) {
    let steps_per_unit = if app.step_view().is_some_and(|step_view| step_view.duals().is_some()) { 10.0 } else { 4.0 };
    app.threshold = ((app.threshold * steps_per_unit).round() + f64::from(by)) / steps_per_unit;
}

#[expect(clippy::wildcard_enum_match_arm, reason = "any other action is for another part of the screen")]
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
            let best = tuning.best();
            let place = tuning.known().find(|known| Some(known.1) == best).map(|known| known.0);
            tuning.cursor = place.unwrap_or(tuning.cursor);
        }
        Action::Enter => {
            let point = tuning
                .cell(tuning.cursor)
                .and_then(|cell| cell.ok())
                .map_or_else(|| tuning.point(tuning.cursor), |cell| cell.point.clone());
            let said: Vec<String> = point.iter().map(|(name, value)| format!("{name} {value}")).collect();
            // A logged cell was scored under its search's settings, which need not be the workbench's.
            // How many rows it used is the search's own affair.
            let scored_with = |spec: &&Spec| {
                matches!(spec.group, Group::Model | Group::Rows)
                    && !["encoding", "holdout", "sample", "seed"].contains(&spec.name)
            };
            let value = |spec: &'static Spec| {
                let varied = point.iter().find(|setting| setting.0 == spec.name).map(|setting| setting.1.clone());
                let shared = tuning.log.as_ref().map(|log| log.search.settings.get(spec.name).cloned());
                Some((spec.name, varied.map(Some).or(shared)?))
            };
            let assignments = SPECS.iter().filter(scored_with).filter_map(value);
            let (model, mut assignments): (Vec<_>, Vec<_>) =
                assignments.partition(|assignment| assignment.0 == "model");
            let in_force = |(name, value): &Assignment| {
                app.prepared().is_some_and(|prepared| prepared.settings().get(name) == value.as_deref())
            };
            if model.iter().all(in_force) {
                assignments.retain(|assignment| !in_force(assignment));
            }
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
    let choices = app
        .prepared()
        .map(|prepared| GridAxis::choices(prepared))
        .ok_or_else(|| Error::usage("no data is open. Press o."))?;
    let title = ["Which setting goes across?", "Which setting goes up?"][axis];
    app.dialog = Some(Picker::dialog(
        title,
        Purpose::GridAxis(axis),
        choices.into_iter().map(|name| (name.into(), String::new())),
    ));
    Ok(())
}

pub fn choose_axis(app: &mut App, axis: usize, name: &str) -> Result<()> {
    let Some(prepared) = app.prepared().cloned() else { return Ok(()) };
    let chosen = GridAxis::new(&prepared, Settings::spec(name)?.name);
    let tuning = &mut app.results.tuning;
    let mut axes = tuning.axes.take().filter(|_| tuning.log.is_none()).unwrap_or_else(|| GridAxis::usual(&prepared));
    if axes[1 - axis].name == chosen.name {
        axes.swap(0, 1);
    }
    axes[axis] = chosen;
    tuning.show(axes);
    Ok(())
}
