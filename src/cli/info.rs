//! `marginscope info`

use std::process::ExitCode;

use clap::{ArgMatches, Command};
use serde_json::{Map, Value, json};

use super::{Outcome, flags, output};
use crate::data::{Class, Classes, Content, Dataset, Preparation, Role, Scale};
use crate::formats::{self, Progress, ReadOptions};
use crate::settings::Group;
use crate::text;

pub fn command() -> Command {
    Command::new("info")
        .about("Say how a file is read, and what is in it")
        .args([flags::data(), flags::json()])
        .args(flags::settings(&[Group::Reading, Group::Rows]))
}

pub fn run(matches: &ArgMatches) -> Outcome {
    let (origin, settings) = flags::request(matches)?;
    let origin = origin.repeatable()?;
    let read = |needs_label| {
        formats::read(&origin.data, &ReadOptions { needs_label, ..settings.read_options() }, &Progress::default())
    };
    // Without a label there is still much to say, and the reason becomes a note.
    let (dataset, mut notes) = match read(true) {
        Ok(dataset) => (dataset, Vec::new()),
        Err(error) => (read(false)?, vec![error.to_string()]),
    };
    notes.extend_from_slice(dataset.notes());
    let labels = dataset.labels.as_deref();
    let rows: Vec<u32> = (0..dataset.len() as u32)
        .filter(|&row| labels.is_none_or(|labels| labels.name_of(row as usize).is_some()))
        .collect();
    let classes: Vec<(&String, usize)> =
        labels.iter().flat_map(|labels| labels.names.iter().zip(labels.counts())).collect();
    let chosen = labels
        .and_then(|labels| Classes::choose(&dataset.name, labels, &settings.problem_options(&dataset).classes).ok());
    let positive = chosen.filter(|classes| !classes.are_many()).map(|classes| classes.name(Class::POSITIVE).to_owned());
    let label = labels.and_then(|labels| labels.column.clone());
    let features = Preparation::fit(&dataset, &rows, Scale::None).width();
    notes.iter().for_each(|note| output::say("note", note));
    if matches.get_flag("json") {
        let column = |(name, role): &(String, Role)| json!({"name": name, "role": role.name()});
        output::print_json(&json!({
            "format": dataset.provenance.format.name(),
            "rows": rows.len(),
            "features": dataset.sequences().is_none().then_some(features),
            "label": label,
            "classes": classes.iter().map(|&(name, count)| (name.clone(), count.into())).collect::<Map<_, _>>(),
            "positive": positive,
            "sequences": dataset.sequences().map(|all| json!({
                "alphabet": all.alphabet.name(), "shortest": all.length_range().0, "longest": all.length_range().1,
            })),
            "read_as": dataset.provenance.guesses.iter().map(|(name, value)| (name.to_string(), Value::from(&**value))).collect::<Map<_, _>>(),
            "columns": dataset.provenance.roles.iter().map(column).collect::<Vec<_>>(),
            "notes": notes,
        }))?;
        return Ok(ExitCode::SUCCESS);
    }
    let line = |name: &str, value: String| vec![name.to_owned(), value];
    let mut lines = vec![line("file", dataset.name.clone())];
    lines.extend(dataset.provenance.guesses.iter().map(|(name, value)| line(name, value.clone())));
    lines.push(line("rows", text::grouped(rows.len())));
    lines.push(match dataset.sequences().map(|all| all.length_range()) {
        Some((shortest, longest)) => line("letters", format!("{shortest} to {longest}")),
        None if dataset.provenance.is_gram => {
            line("kernel", format!("a matrix of {0} by {0}", text::grouped(features - 1)))
        }
        None => line("features", text::grouped(features)),
    });
    let doubt = labels.map_or("", |labels| labels.doubt());
    lines.extend(label.map(|label| line("label", label + doubt)));
    lines.push(line(
        "classes",
        text::some_of(classes.iter().map(|(name, count)| format!("{name} ({})", text::grouped(count))), 20),
    ));
    lines.extend(positive.map(|positive| line("positive", positive)));
    output::print_table(&lines)?;
    output::print_table(&column_lines(&dataset))?;
    Ok(ExitCode::SUCCESS)
}

fn column_lines(dataset: &Dataset) -> Vec<Vec<String>> {
    let mut features = dataset.columns().iter();
    let line = |(name, role): &(String, Role)| {
        let about = match role {
            Role::Feature => features.next().map(|column| column.values.summary()).unwrap_or_default(),
            Role::Unused(unused) => unused.why().to_string(),
            Role::Label | Role::Id | Role::Sequence | Role::Weight => String::new(),
        };
        vec![name.clone(), role.name().into(), about]
    };
    // Sparse features have only their names to show.
    let most = if matches!(dataset.content, Content::Sparse { .. }) { 10 } else { 200 };
    let roles = &dataset.provenance.roles;
    let lines: Vec<_> = roles.iter().take(most).map(line).collect();
    let more =
        (roles.len() > most).then(|| vec![format!("and {} more; --json lists all", text::grouped(roles.len() - most))]);
    (!lines.is_empty()).then(Vec::new).into_iter().chain(lines).chain(more).collect()
}
