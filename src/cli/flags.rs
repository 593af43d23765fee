//! Flags that several commands share. Those for settings are made from the table of settings.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, ValueHint, value_parser};

use crate::data::Inputs;
use crate::diagnostic::say;
use crate::error::{Error, Result};
use crate::formats::{self, Progress};
use crate::model::{Metric, Model};
use crate::run::{Origin, Run, Setup};
use crate::settings::{Group, Kind, SPECS, Setting, Settings, Spec, split_list};
use crate::system;

pub const ALL_GROUPS: &[Group] = &[Group::Model, Group::Rows, Group::Reading, Group::Limits];

pub fn path(name: &'static str, value_name: &'static str, help: &'static str) -> Arg {
    Arg::new(name)
        .value_name(value_name)
        .value_parser(value_parser!(PathBuf))
        .value_hint(ValueHint::FilePath)
        .help(help)
}

pub fn path_option(name: &'static str, value_name: &'static str, help: &'static str) -> Arg {
    path(name, value_name, help).long(name)
}

pub fn switch(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
}

pub fn json() -> Arg {
    switch("json", "Print the result as JSON")
}

pub fn data() -> Arg {
    let help = "A file, - for standard input, or a bundled dataset; or two FASTA or BED files, positives first";
    path("data", "DATA", help).num_args(1..=2).required(true)
}

pub fn test() -> Arg {
    path_option("test", "FILE", "Rows to test on; give it twice for a pair of FASTA files").action(ArgAction::Append)
}

pub fn edits() -> Arg {
    path_option("edits", "FILE", "Relabel or remove rows, from a CSV of row,action,label")
}

pub fn settings(groups: &[Group]) -> impl Iterator<Item = Arg> {
    groups.iter().flat_map(|&group| SPECS.iter().filter(move |spec| spec.group == group)).map(setting)
}

fn setting(spec: &'static Spec) -> Arg {
    let heading = <&str>::from(spec.group);
    let arg = Arg::new(spec.name).help(spec.help).help_heading(heading).allow_negative_numbers(true);
    let arg = if spec.id == Setting::C { arg.short('C').alias("C") } else { arg.long(spec.name) };
    match spec.kind {
        Kind::Choice(names) => arg.value_name("NAME").help(format!("{} [{}]", spec.help, names.join(", "))),
        Kind::Switch => arg.value_name("BOOL").num_args(0..=1).require_equals(true).default_missing_value("true"),
        Kind::Truth => arg.value_name("true|false").num_args(0..=1).default_missing_value("true"),
        Kind::Number(..) => arg.value_name("X"),
        Kind::Whole(..) => arg.value_name("N"),
        Kind::Text | Kind::Charset => arg.value_name("NAME"),
        Kind::File => arg.value_name("FILE").value_hint(ValueHint::FilePath),
        Kind::Columns => arg.value_name("COL,...").action(ArgAction::Append),
        Kind::Classes => arg.value_name("CLASS,...").action(ArgAction::Append),
        Kind::Levels => arg.value_name("COL=LEVEL").action(ArgAction::Append),
        Kind::Threshold => arg.value_name("HOW=X"),
        Kind::Weights => arg.value_name("X,..."),
        Kind::ClassWeights => arg.value_name("HOW").action(ArgAction::Append),
    }
}

/// A setting's value as typed. A list given in several flags is joined.
pub fn typed(matches: &ArgMatches, spec: &Spec) -> Option<String> {
    Some(matches.try_get_many::<String>(spec.name).ok()??.map(String::as_str).collect::<Vec<_>>().join(","))
}

pub fn origin(matches: &ArgMatches) -> Origin {
    let paths = |name| matches.try_get_many::<PathBuf>(name).ok().flatten().into_iter().flatten().collect::<Vec<_>>();
    Origin::named(&paths("data"), &paths("test"))
}

pub fn given_settings(matches: &ArgMatches) -> Result<Settings> {
    SPECS
        .iter()
        .filter_map(|spec| Some((spec.name, typed(matches, spec)?)))
        .try_fold(Settings::new(), |all, (name, value)| all.with(name, value))
}

/// The data that is named, and the settings given over those that it brings.
pub fn request(matches: &ArgMatches) -> Result<(Origin, Settings)> {
    let origin = origin(matches);
    let settings = origin.suit(&given_settings(matches)?);
    Ok((origin, settings))
}

/// The settings, with any edits that `--edits` lists for this data.
pub fn setup(matches: &ArgMatches, settings: Settings, inputs: &Inputs) -> Result<Setup> {
    let edits = path_given(matches, "edits").map(|file| formats::read_edits(file, &inputs.train)).transpose()?;
    Ok(Setup { edits: edits.unwrap_or_default(), ..settings.into() })
}

/// A run of the data, settings and edits that are given, at step 0. First it checks that `--out` can be written.
pub fn start(matches: &ArgMatches, keeps_history: bool) -> Result<(Origin, Run)> {
    let (origin, settings) = request(matches)?;
    path_given(matches, "out").map(|path| system::check_writable(path)).transpose()?;
    let inputs = origin.load(&settings, &Progress::default())?;
    let setup = setup(matches, settings, &inputs)?;
    Ok((origin, Run::start(inputs, setup, keeps_history)?))
}

pub fn model() -> Arg {
    path("MODEL", "MODEL", "A model saved by --out or :model").required(true)
}

pub fn pair() -> Arg {
    Arg::new("pair")
        .long("pair")
        .value_name("CLASS,CLASS")
        .allow_hyphen_values(true)
        .help("Of many classes, only what tells these two apart")
}

pub fn pair_given(matches: &ArgMatches) -> Result<Option<[String; 2]>> {
    let names = matches.get_one::<String>("pair").map(|list| split_list(list).try_into()).transpose();
    names.map_err(|_| Error::usage("--pair needs two classes, such as --pair 3,8"))
}

pub fn metric(help: &'static str) -> Arg {
    Arg::new("metric")
        .long("metric")
        .value_name("NAME")
        .help(help)
        .value_parser(Metric::ALL.map(Metric::name))
        .default_value("auroc")
}

pub fn metric_given(matches: &ArgMatches) -> Metric {
    matches.get_one::<String>("metric").and_then(|name| name.parse().ok()).unwrap_or_default()
}

pub fn out() -> Arg {
    path_option("out", "FILE", "Write here, and not to standard output")
}

pub fn out_or_plot() -> Arg {
    path_option("out", "FILE", "Write here; a name that ends in .svg gets the plot")
}

pub fn path_given<'a>(matches: &'a ArgMatches, name: &str) -> Option<&'a PathBuf> {
    matches.try_get_one(name).ok().flatten()
}

/// The ending of `--out`, in lower case.
pub fn out_ending(matches: &ArgMatches) -> Option<String> {
    Some(path_given(matches, "out")?.extension()?.to_string_lossy().to_lowercase())
}

/// The model's file, as a plot names its source.
pub fn model_name(matches: &ArgMatches) -> String {
    path_given(matches, "MODEL").map(|path| path.display().to_string()).unwrap_or_default()
}

pub fn load_model(matches: &ArgMatches) -> Result<Model> {
    Model::load(path_given(matches, "MODEL").cloned().unwrap_or_default()).map_err(|error| {
        let is_model = |path: &&PathBuf| path.extension().is_some_and(|ending| ending == "json");
        match path_given(matches, "data").filter(is_model) {
            Some(path) => Error::data(say![
                error.diagnostic().clone(),
                format!(" If {} is the model, put it first.", path.display())
            ]),
            None => error,
        }
    })
}
