//! `marginscope vectors`, `weights` and `export`: what is in a saved model.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Arg, ArgMatches, Command};

use super::output::{self, Csv};
use super::{Outcome, flags, protect};
use crate::data::Class;
use crate::error::{Error, Result};
use crate::model::{Model, SupportVector};
use crate::settings::{ModelKind, join_list};
use crate::system::Destination;
use crate::text;

/// The saved model, or the pair of it that is asked for.
fn load(matches: &ArgMatches) -> Result<Model> {
    let model = flags::load_model(matches)?;
    match flags::pair_given(matches)? {
        Some([one, other]) => model.pair(&one, &other),
        None => Ok(model),
    }
}

pub fn vectors() -> Command {
    Command::new("vectors").about("List a saved SVM's support vectors as CSV").args([
        flags::model(),
        flags::out(),
        flags::pair(),
    ])
}

pub fn weights() -> Command {
    Command::new("weights").about("List a saved model's weights as CSV, largest first").args([
        flags::model(),
        flags::out(),
        flags::pair(),
    ])
}

pub fn export() -> Command {
    Command::new("export")
        .about("Write a saved model for LIBSVM's svm-predict")
        .args([flags::model(), flags::out()])
        .arg(
            Arg::new("format")
                .long("format")
                .value_name("NAME")
                .value_parser(["libsvm"])
                .default_value("libsvm")
                .help("The format to write"),
        )
        .arg(flags::path_option(
            "range",
            "FILE",
            "Where the scaling goes, for svm-scale -r. Default: the output's or the model's name plus .range",
        ))
}

fn print_csv(matches: &ArgMatches, heading: &[&str], mut rows: impl Iterator<Item = Vec<String>>) -> Outcome {
    output::write_result(matches, |out| {
        let mut csv = Csv::new(out);
        csv.row(heading)?;
        rows.try_for_each(|row| csv.row(row))?;
        Ok(csv.finish().map(drop)?)
    })?;
    Ok(ExitCode::SUCCESS)
}

pub fn run_vectors(matches: &ArgMatches) -> Outcome {
    let model = load(matches)?;
    if model.about.model != ModelKind::Svm {
        return Err(Error::data(
            "logistic regression has no support vectors. `marginscope weights` lists its weights.",
        )
        .into());
    }
    let row = |vector: &SupportVector| {
        let class = vector.class.as_deref().unwrap_or(model.classes.name(Class::of_side(vector.positive)));
        let kind = if vector.bounded { "bounded" } else { "free" };
        let mut cells = vec![
            text::csv_cell(&vector.row),
            text::csv_cell(class),
            text::exact(vector.alpha),
            kind.into(),
            text::exact(vector.margin),
        ];
        let against: Vec<String> = vector.pairs.iter().map(|own| own.against.to_string()).collect();
        cells.extend(model.classes.are_many().then(|| text::csv_cell(&join_list(&against))));
        cells
    };
    let heading = ["row", "class", "alpha", "kind", "margin", "against"];
    print_csv(matches, &heading[..5 + usize::from(model.classes.are_many())], model.support_vectors().iter().map(row))
}

pub fn run_weights(matches: &ArgMatches) -> Outcome {
    let model = load(matches)?;
    if !model.kernel().has_weights() {
        let why =
            format!("this model's {} kernel has no finite feature map, and so no weights.", model.kernel().name());
        return Err(Error::data(format!("{why} `marginscope vectors` lists its support vectors.")).into());
    }
    let heading = match (model.classes.are_many(), model.about.model) {
        (false, _) => &["feature", "weight"][..],
        (true, ModelKind::Logistic) => &["feature", "weight", "class"],
        (true, ModelKind::Svm) => &["feature", "weight", "class", "against"],
    };
    let lines = model.weights_by_class(usize::MAX)?.into_iter().flat_map(|set| {
        let classes = [text::csv_cell(&set.class), text::csv_cell(&set.against.unwrap_or_default())];
        set.weights.into_iter().map(move |(name, weight)| {
            [text::csv_cell(&name), text::exact(weight)]
                .into_iter()
                .chain(classes.clone())
                .take(heading.len())
                .collect()
        })
    });
    print_csv(matches, heading, lines)
}

pub fn run_export(matches: &ArgMatches) -> Outcome {
    let exported = flags::load_model(matches)?.to_libsvm()?;
    let path = |name| matches.get_one::<PathBuf>(name);
    let out_file = path("out").filter(|out| Destination::file(out).is_some());
    let implied = out_file.or(path("MODEL")).map(|beside| beside.with_added_extension("range"));
    let implied = implied.filter(|_| path("range").is_none());
    protect::outputs(matches, implied.as_ref().filter(|_| exported.range.is_some()))?;
    let range = path("range").cloned().or(implied).unwrap_or_default();
    output::write_result(matches, |out| {
        exported.write_range(&range)?.iter().for_each(|note| output::say("note", note));
        Ok(out.write_all(exported.model.as_bytes())?)
    })?;
    Ok(ExitCode::SUCCESS)
}
