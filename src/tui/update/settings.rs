//! Changing settings: by arrow, by picker, or by name.

use super::{open, tell};
use crate::data::{Format, Role};
use crate::error::{Error, Result};
use crate::settings::{Group, Kind, Setting, Settings, Spec, join_list, split_list};
use crate::text;
use crate::tui::controller::{Assignment, Command};
use crate::tui::jobs::Attempt;
use crate::tui::message::Effect;
use crate::tui::preferences::Preferences;
use crate::tui::state::{App, Dialog, Pane, Picker, Prompt, Purpose};

pub fn prefer(app: &mut App, name: &str, value: &str) -> Result<Vec<Effect>> {
    let mut changed = Preferences::default();
    changed.set(name, value)?;
    app.preferences.overlay(&changed);
    Ok(vec![Effect::Prefer(changed)])
}

/// Checks the values, and sends them to the controller or has the file read again.
pub fn assign(app: &mut App, mut assignments: Vec<Assignment>) -> Result<Vec<Effect>> {
    let Some((prepared, snapshot)) = app.prepared().zip(app.snapshot.as_ref()) else {
        return open::retry(app, assignments);
    };
    let sets = |name| assignments.iter().any(|assignment| assignment.0 == name);
    if sets("length") && !sets("beta") {
        // There is a weight for each length, so the old ones no longer fit.
        assignments.push(("beta", None));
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
            Ok(Vec::new())
        };
    }
    let is_toy = prepared.problem.train.dataset.provenance.format == Format::Toy;
    let needs_reading =
        |name: &str| name == "seed" && is_toy || Spec::named(name).is_some_and(|spec| spec.group == Group::Reading);
    if assignments.iter().any(|assignment| needs_reading(assignment.0)) {
        if settings.text(Setting::Label) != prepared.settings().text(Setting::Label) {
            ["positive", "negative", "class-weight"].into_iter().for_each(|name| settings.unset(name));
        }
        // Edits name rows by place and class, which only a change of features leaves as they were.
        let keeps_rows = assignments.iter().all(|assignment| ["use", "ignore", "id"].contains(&assignment.0));
        let edits = if keeps_rows { prepared.setup.edits.clone() } else { Vec::new() };
        return Ok(open::load(
            app,
            Attempt { is_reread: true, edits, ..Attempt::open(snapshot.saved.origin.clone(), settings) },
        ));
    }
    app.pending.extend(assignments.iter().cloned());
    tell(Command::Set(assignments))
}

/// The values that arrows go through, for a setting that has a list of them.
fn cycle(app: &App, spec: &Spec) -> Vec<String> {
    app.prepared().map(|prepared| prepared.choices(spec)).unwrap_or_default()
}

/// The next of 1, 2, 5, 10, 20, … above or below `x`.
fn round_neighbour(x: f64, up: bool) -> f64 {
    let decade = x.log10().floor() as i32;
    let ladder = (decade - 1..=decade + 1)
        .flat_map(|power| [1, 2, 5].map(|unit| format!("{unit}e{power}").parse().unwrap_or(x)));
    let rungs: Vec<f64> = ladder.filter(|&rung| if up { rung > x * 1.0001 } else { rung < x / 1.0001 }).collect();
    (if up { rungs.first() } else { rungs.last() }).copied().unwrap_or(x)
}

/// A number's next value; `None` switches the setting off.
fn next_number(spec: &Spec, now: Option<f64>, up: bool, rows: usize) -> Option<f64> {
    let sign = if up { 1.0 } else { -1.0 };
    match (spec.name, now) {
        ("sample", None) => (!up).then(|| round_neighbour(rows as f64, false)),
        ("sample", Some(count)) => Some(round_neighbour(count, up)).filter(|_| !up || count <= rows as f64),
        ("lr", None) => up.then_some(0.001),
        ("lr", Some(rate)) => Some(round_neighbour(rate, up)).filter(|&rate| rate >= 1e-6),
        ("holdout", _) => {
            Some((((10.0 * now.unwrap_or(0.0)).round() + sign) / 10.0).min(0.9)).filter(|&share| share > 0.0)
        }
        (_, None) => up.then_some(if spec.id == Setting::Split { 1.0 } else { 10.0 }),
        ("C", Some(c)) if up && c >= 1e6 => Some(f64::INFINITY),
        ("C", Some(f64::INFINITY)) => Some(1e6),
        ("l2" | "cache-mb" | "max-steps" | "max-seconds", Some(0.0)) => {
            Some(if up { if spec.id == Setting::L2 { 0.001 } else { 1.0 } } else { 0.0 })
        }
        ("l2", Some(..=0.001)) if !up => Some(0.0),
        ("split", Some(..=1.0)) if !up => None,
        ("degree" | "length" | "split" | "seed" | "threads" | "skip", Some(x)) => Some(x + sign),
        ("coef0" | "k2", Some(x)) => Some(((2.0 * x).round() + sign) / 2.0),
        (_, Some(x)) if x > 0.0 => Some(round_neighbour(x, up)),
        (_, Some(x)) => Some(x + sign),
    }
}

pub fn nudge(app: &mut App, name: &'static str, by: i8) -> Result<Vec<Effect>> {
    let rows = app.setting_rows(Pane::Settings);
    let value_of = |name: &str| rows.iter().find(|row| row.0.name == name).and_then(|row| row.1.clone());
    let spec = Settings::spec(name)?;
    let now = value_of(name);
    let choices = cycle(app, spec);
    let next = match spec.kind {
        _ if !choices.is_empty() => {
            let place =
                choices.iter().position(|choice| Some(choice) == now.as_ref()).map_or(0, |place| place + choices.len());
            Some(choices[place.saturating_add_signed(by.into()) % choices.len()].clone())
        }
        Kind::Number(..) | Kind::Whole(..) => {
            let rows = app.prepared().map_or(0, |prepared| prepared.problem.train.len());
            next_number(spec, now.as_ref().and_then(|now| now.parse().ok()), by > 0, rows).map(text::exact)
        }
        Kind::Choice(_)
        | Kind::Switch
        | Kind::Truth
        | Kind::Text
        | Kind::Charset
        | Kind::Columns
        | Kind::Weights
        | Kind::ClassWeights => return offer(app, name).map(|()| Vec::new()),
    };
    let mut assignments = vec![(spec.name, next.clone())];
    // Taking the other side's class swaps the two.
    if let Some(other) =
        [("positive", "negative"), ("negative", "positive")].iter().find(|pair| pair.0 == name).map(|pair| pair.1)
    {
        assignments.push((
            other,
            if value_of(other) == next {
                now.or(choices.into_iter().find(|class| Some(class) != next.as_ref()))
            } else {
                value_of(other)
            },
        ));
    }

    assign(app, assignments)
}

/// Opens a picker of a setting's values, or the command line to type one.
pub fn offer(app: &mut App, name: &'static str) -> Result<()> {
    let (spec, Some(dataset)) = (Settings::spec(name)?, app.prepared().map(|prepared| &prepared.problem.train.dataset))
    else {
        return Ok(());
    };
    let choices: Vec<(String, String)> = match (name, &dataset.labels) {
        ("positive" | "negative", Some(labels)) => labels.question(name, "").choices,
        ("label" | "id" | "sequence", _) if dataset.provenance.roles.is_empty() => {
            return Err(Error::usage("this data has no columns to choose from."));
        }
        ("label" | "id" | "sequence", _) => {
            dataset.provenance.roles.iter().map(|(column, role)| (column.clone(), role.name().into())).collect()
        }
        _ if matches!(spec.kind, Kind::ClassWeights) => Vec::new(),
        _ => cycle(app, spec).into_iter().map(|value| (value, String::new())).collect(),
    };
    app.dialog = Some(if choices.is_empty() {
        let is_list = matches!(spec.kind, Kind::Columns | Kind::Weights);
        let now = app
            .setting_rows(Pane::Settings)
            .into_iter()
            .find(|row| row.0.name == name && is_list)
            .and_then(|row| row.1);
        Dialog::Command(Prompt { input: format!("set {name} {}", now.unwrap_or_default()).into(), ..Prompt::default() })
    } else {
        Picker::dialog(format!("Set {name}"), Purpose::Set(spec.name), choices)
    });
    Ok(())
}

/// Leaves out the Data view's selected column if it is a feature, and makes it one if it is not.
pub fn toggle_column(app: &mut App) -> Result<Vec<Effect>> {
    let Some((prepared, columns)) = app.prepared().zip(app.results.columns.get()) else { return Ok(Vec::new()) };
    let Some(column) = columns.get(app.line(Pane::Columns)) else { return Ok(Vec::new()) };
    let listed = |name| prepared.settings().get(name).map(split_list).unwrap_or_default();
    let without = |list: &[String]| {
        Some(join_list(&list.iter().filter(|name| **name != column.name).cloned().collect::<Vec<_>>()))
            .filter(|list| !list.is_empty())
    };
    let with = |list: Vec<String>| Some(join_list(&[list, vec![column.name.clone()]].concat()));
    let features: Vec<String> =
        columns.iter().filter(|column| column.role == Role::Feature).map(|column| column.name.clone()).collect();
    let assignments = match column.role {
        Role::Label | Role::Sequence => {
            return Err(Error::usage(format!(
                "{} is the {}. L chooses another label.",
                column.name,
                column.role.name()
            )));
        }
        Role::Feature if features.len() == 1 => {
            return Err(Error::usage("a model needs one feature at least. Add another first."));
        }
        Role::Feature if listed("use").is_empty() => vec![("ignore", with(listed("ignore")))],
        Role::Feature => vec![("use", without(&features))],
        _ if listed("use").is_empty() && listed("ignore").contains(&column.name) => {
            vec![("ignore", without(&listed("ignore")))]
        }
        Role::Id | Role::Unused(_) => vec![("use", with(features)), ("ignore", None)],
    };
    assign(app, assignments)
}
