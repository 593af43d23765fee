//! Opening one pair of many classes, and leaving it.

use super::run::{no_data, tell};
use crate::data::{Class, ClassPair};
use crate::error::Error;
use crate::text;
use crate::tui::controller::Command;
use crate::tui::message::{DONE, Reply};
use crate::tui::state::{App, Picker, Purpose, View};

pub fn open(app: &mut App, pair: ClassPair) -> Reply {
    let classes = &app.prepared().ok_or_else(no_data)?.problem.classes;
    let [one, other] = pair.map(|class| classes.name(class).to_owned());
    open_named(app, &one, &other)
}

/// The view stays, but whoever comes from a cell of mistakes is after its rows.
pub fn open_named(app: &mut App, one: &str, other: &str) -> Reply {
    let problem = &app.prepared().ok_or_else(no_data)?.problem;
    problem.whole.as_ref().map_or(problem, |whole| &whole.problem).classes.pair_named(one, other)?;
    if app.open_pair().is_none() {
        app.view_outside = app.view;
    }
    show(app, if app.view == View::Evaluate { View::Vectors } else { app.view });
    tell(Command::EnterPair([one.into(), other.into()]))
}

pub fn leave(app: &mut App) -> Reply {
    show(app, app.view_outside);
    tell(Command::LeavePair)
}

fn show(app: &mut App, view: View) {
    app.go_to(view);
    app.focus = None;
    app.shows_detail = false;
}

/// Asks for a pair's first class, or given that, for its second.
pub fn ask(app: &mut App, first: Option<String>) -> Reply {
    if !app.has_many_classes() {
        return Err(Error::usage("there are only two classes, so there is no pair to open. P chooses the classes."));
    }
    let title =
        first.as_ref().map_or("Open a pair: which class?".into(), |first| format!("{first} against which class?"));
    let choices = class_choices(app).into_iter().filter(|(name, _)| Some(name) != first.as_ref());
    app.dialog = Some(Picker::dialog(title, Purpose::Pair(first.clone()), choices));
    DONE
}

/// Each class, with its number of training rows.
pub fn class_choices(app: &App) -> Vec<(String, String)> {
    let Some(problem) = app.prepared().map(|prepared| &prepared.problem) else { return Vec::new() };
    let counts = problem.train.counts().into_iter().map(|count| text::counted(count, "row"));
    problem.classes.names().iter().cloned().zip(counts).collect()
}

/// The labels that a row of class `own` could be given. `None` if there is only one, so that nothing need be asked.
pub fn other_labels(app: &App, own: Class) -> Option<Vec<(String, String)>> {
    let classes = &app.prepared()?.problem.classes;
    if classes.are_many() {
        let mut choices = class_choices(app);
        choices.remove(own.index());
        return Some(choices);
    }
    let members = classes.members(own.opposite());
    (members.len() > 1).then(|| members.iter().map(|label| (label.clone(), String::new())).collect())
}
