//! The `:` command line: its table of commands, and its completions.

use super::keys::BINDINGS;
use super::preferences::PREFERENCES;
use super::requests::open;
use super::state::{App, Prompt};
use crate::analysis::{Penalty, PictureKind, WeightNames, glossary};
use crate::run::Breakpoint;
use crate::settings::{SPECS, Spec};

/// Each command, what follows it, and what it does. Keys with a name in the key table are commands too.
pub const COMMANDS: &[(&str, &str, &str)] = &[
    ("set", "NAME VALUE", "change a setting or a preference"),
    ("unset", "NAME", "return a setting to its default"),
    ("goto", "STEP", "go to a step, or to end"),
    (
        "break",
        "CONDITION",
        "pause at step = 500, nll < 40, gap < 0.1, sv > 100, row 17 changes or held-out worsens; clear",
    ),
    ("picture", "[NAME]", "show boundary, columns, components, histogram, landscape, pair, features, loss or kkt"),
    ("derive", "[DIRECTION]", "derive the formulas; the gradient along a feature, the bias or the next step"),
    ("explain", "[WORD]", "say what a setting or a figure is, and what it means for this run"),
    ("pair", "[CLASS CLASS]", "open one pair of many classes as a two-class workbench; with none, leave it"),
    ("motifs", "", "show a sequence model's motifs as logos"),
    ("mutate", "[POSITION LETTER]", "show what each letter does to the selected sequence's score, or change one"),
    ("coefficients", "", "show logistic regression's coefficients, with their intervals"),
    ("importance", "", "show what shuffling each column costs, and how the answer follows it"),
    ("path", "[l1|l2|C]", "show the fits along a penalty, under their cross-validated curve"),
    ("edits", "[FILE]", "apply a file of row,action,label; with none, list the edits"),
    ("open", "FILE [FILE]", "open a file, a dataset, or a pair of FASTA files"),
    ("save", "[FILE]", "save the workbench, for marginscope resume"),
    ("model", "FILE", "save the model, for marginscope predict"),
    ("export", "FILE", "write the focused pane's table (.csv) or plot (.svg), or the model for LIBSVM (.libsvm)"),
    ("report", "FILE.html", "write one page to show a colleague"),
    ("grid", "FILE...", "show logs of cv --log in the Tune view; with none, the live grid"),
    ("command", "", "show the headless command, and copy it"),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    let listed = || COMMANDS.iter().map(|command| command.0);
    let of_keys = BINDINGS.iter().map(|binding| binding.command);
    listed().chain(of_keys.filter(move |name| !name.is_empty() && listed().all(|known| known != *name)))
}

/// The last word, if the command takes a path.
pub fn path_being_typed(line: &str) -> Option<&str> {
    let (command, rest) = line.split_once(' ')?;
    ["open", "save", "model", "export", "grid", "edits", "report"]
        .contains(&command)
        .then(|| rest.rsplit(' ').next())?
}

/// The whole lines that the typed one could become.
pub fn completions(app: &App, prompt: &Prompt) -> Vec<String> {
    let line = prompt.input.value();
    let (before, partial) = line.split_at(line.rfind(' ').map_or(0, |space| space + 1));
    let spaced = |word: &str| format!("{word} ");
    let settings = || SPECS.iter().map(|spec| spec.name);
    let takes_more = |name: &str| COMMANDS.iter().any(|command| command.0 == name && !command.1.is_empty());
    let candidates: Vec<String> = match before.split_whitespace().collect::<Vec<_>>()[..] {
        [] => names().map(|name| if takes_more(name) { spaced(name) } else { name.into() }).collect(),
        ["set"] => settings().chain(PREFERENCES.iter().map(|preference| preference.0)).map(spaced).collect(),
        ["unset"] => settings().map(String::from).collect(),
        ["set", name] => values(app, name),
        ["picture"] => PictureKind::names().map(String::from).collect(),
        ["path"] => {
            let penalties = app.prepared().map(|prepared| Penalty::all_of(prepared.plan.model()));
            penalties.unwrap_or_default().iter().map(|penalty| penalty.name().into()).collect()
        }
        ["explain"] => glossary::words().map(String::from).collect(),
        ["derive"] => {
            let weights = app.step_view().and_then(|step_view| Some((step_view, step_view.weights()?)));
            let names = weights.map(|(step_view, weights)| WeightNames::of(step_view, &weights.objective).all());
            names.into_iter().flat_map(|names| ["step".into()].into_iter().chain(names)).collect()
        }
        ["pair"] | ["pair", _] => {
            values(app, "positive").iter().map(|name| spaced(&name.replace(' ', "\\ "))).collect()
        }
        ["goto"] => vec!["end".into()],
        ["break"] => {
            let openings = app.prepared().into_iter().flat_map(|prepared| Breakpoint::openings(prepared.plan.model()));
            openings.chain(["clear"]).map(spaced).collect()
        }
        ["break", "row", _] => vec!["changes".into()],
        [command, ..] if path_being_typed(line).is_some() => {
            let files = prompt.listing.iter().flat_map(|(folder, names)| {
                names.iter().map(move |name| format!("{folder}{name}").replace(' ', "\\ "))
            });
            open::built_in().map(|choice| choice.0).filter(|_| command == "open").chain(files).collect()
        }
        _ => Vec::new(),
    };
    let fits = |candidate: &String| candidate.to_lowercase().starts_with(&partial.to_lowercase());
    candidates.into_iter().filter(fits).take(200).map(|candidate| format!("{before}{candidate}")).collect()
}

/// The values that can be listed for a setting or a preference.
fn values(app: &App, name: &str) -> Vec<String> {
    let dataset = app.prepared().map(|prepared| &prepared.problem.train.dataset);
    match name {
        "positive" | "negative" => {
            dataset.and_then(|dataset| Some(dataset.labels.as_ref()?.names.clone())).unwrap_or_default()
        }
        "label" | "id" | "weight" | "sequence" | "use" | "ignore" | "categorical" => {
            dataset.iter().flat_map(|dataset| &dataset.provenance.roles).map(|column| column.0.clone()).collect()
        }
        _ => {
            let of_preference = PREFERENCES.iter().find(|preference| preference.0 == name).map(|found| found.1);
            let words = of_preference.or(Spec::named(name).map(|spec| spec.kind.words()));
            words.unwrap_or_default().iter().map(|word| word.to_string()).collect()
        }
    }
}
