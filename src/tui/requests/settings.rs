//! Changing settings by name, and offering their values.

use super::open;
use super::run::tell;
use crate::data::{Format, MOST_CLASSES};
use crate::error::Error;
use crate::settings::{Group, Kind, Setting, Settings, Spec};
use crate::tui::attempt::Attempt;
use crate::tui::controller::{Assignment, Command};
use crate::tui::message::{DONE, Effect, Reply};
use crate::tui::notice::Notice;
use crate::tui::preferences::Preferences;
use crate::tui::state::{App, Dialog, Picker, Prompt, Purpose};

/// Offered in place of a positive class.
pub const EVERY_CLASS: &str = "all the classes";

pub fn prefer(app: &mut App, name: &str, value: &str) -> Reply {
    let mut changed = Preferences::default();
    changed.set(name, value)?;
    app.preferences.overlay(&changed);
    Ok(vec![Effect::Prefer(changed)])
}

/// Checks the values, and sends them to the controller or has the file read again.
pub fn assign(app: &mut App, mut assignments: Vec<Assignment>) -> Reply {
    let Some((prepared, snapshot)) = app.prepared().zip(app.snapshot.as_ref()) else {
        return open::retry(app, assignments);
    };
    let sets = |name| assignments.iter().any(|assignment| assignment.0 == name);
    if sets("length") && !sets("beta") {
        // There is a weight for each length, so the old ones no longer fit.
        assignments.push(("beta", None));
    }
    if assignments.iter().any(|(name, value)| *name == "classes" && value.is_some()) {
        // Whoever lists the classes is done with the two sides.
        assignments.splice(..0, [("positive", None), ("negative", None)]);
    }
    let mut settings = prepared.settings().clone();
    for (name, value) in &mut assignments {
        match value {
            Some(typed) => settings.set(name, &typed)?,
            None => settings.unset(name),
        }
        *value = settings.get(name).map(String::from);
    }
    if let [("model", wanted)] = &assignments[..] {
        return if wanted.as_deref() == Some(prepared.plan.model().other().name()) {
            tell(Command::SwitchModel)
        } else {
            DONE
        };
    }
    let provenance = &prepared.problem.train.dataset.provenance;
    let is_made = provenance.format == Format::Toy || provenance.has_shuffles;
    let needs_reading =
        |name: &str| name == "seed" && is_made || Spec::named(name).is_some_and(|spec| spec.group == Group::Reading);
    if assignments.iter().any(|assignment| needs_reading(assignment.0)) {
        if settings.text(Setting::Label) != prepared.settings().text(Setting::Label) {
            ["classes", "positive", "negative", "class-weight", "threshold"]
                .into_iter()
                .for_each(|name| settings.unset(name));
        }

        // Edits name rows by place and class, which only a change of features leaves as they were.
        let keeps_rows = assignments
            .iter()
            .all(|assignment| ["use", "ignore", "id", "weight", "categorical"].contains(&assignment.0));
        let edits = if keeps_rows { prepared.setup.edits.clone() } else { Vec::new() };
        return Ok(open::load(
            app,
            Attempt { is_reread: true, edits, ..Attempt::open(snapshot.saved.origin.clone(), settings) },
        ));
    }
    let is_alone = matches!(&assignments[..], [("threshold", _)]) && !prepared.problem.classes.are_many();
    match settings.params().threshold.filter(|policy| is_alone && policy.is_chosen()) {
        // One that cannot be met must change nothing, and only the folds can tell.
        Some(policy) => {
            let prepared = prepared.clone();
            app.notice = Some(Notice::info(format!("Choosing a threshold for {policy} on five folds…")));
            let go_on = |app: &mut App, ()| {
                app.notice = None;
                send(app, assignments)
            };
            Ok(vec![Effect::then(move || prepared.check_threshold(policy), go_on)])
        }
        None => send(app, assignments),
    }
}

fn send(app: &mut App, assignments: Vec<Assignment>) -> Reply {
    app.pending.extend(assignments.iter().cloned());
    tell(Command::Set(assignments))
}

/// Opens a picker of a setting's values, or the command line to type one.
pub fn offer(app: &mut App, setting: Setting) -> Reply {
    let Some(prepared) = app.prepared() else { return DONE };
    let spec = Settings::spec(setting.name())?;
    let name = spec.name;
    let dataset = &prepared.problem.train.dataset;
    let roles = &dataset.provenance.roles;
    let choices: Vec<(String, String)> = match (setting, &dataset.labels) {
        (Setting::Positive, Some(labels)) if (3..=MOST_CLASSES).contains(&labels.names.len()) => {
            let all = (EVERY_CLASS.into(), format!("fit all {}", labels.names.len()));
            [vec![all], labels.question(name, "").choices].concat()
        }
        (Setting::Positive | Setting::Negative, Some(labels)) => labels.question(name, "").choices,
        (Setting::Label | Setting::Id | Setting::Weight | Setting::Sequence, _) if roles.is_empty() => {
            return Err(Error::usage("this data has no columns to choose from."));
        }
        (Setting::Label | Setting::Id | Setting::Weight | Setting::Sequence, _) => {
            roles.iter().map(|(column, role)| (column.clone(), role.name().into())).collect()
        }
        (Setting::ClassWeight | Setting::Classes, _) => Vec::new(),
        _ => prepared.choices(spec).into_iter().map(|value| (value, String::new())).collect(),
    };
    app.dialog = Some(if choices.is_empty() {
        // A list is amended, and anything else is typed afresh.
        let is_list = matches!(spec.kind, Kind::Columns | Kind::Classes | Kind::Levels | Kind::Weights);
        let now = value_of(app, setting).filter(|_| is_list).unwrap_or_default();
        Dialog::Command(Prompt { input: format!("set {name} {now}").into(), ..Prompt::default() })
    } else {
        let title = if choices[0].0 == EVERY_CLASS {
            "All the classes, or which is positive?".into()
        } else {
            format!("Set {name}")
        };
        Picker::dialog(title, Purpose::Set(name), choices)
    });
    DONE
}

/// The value in force, or just asked for.
pub fn value_of(app: &App, setting: Setting) -> Option<String> {
    app.settings().into_iter().find(|used| used.0.id == setting)?.1
}
