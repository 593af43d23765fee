//! `marginscope show`: one of the workbench's pictures, or its derivation, where a fit ends.

use std::process::ExitCode;
use std::sync::Arc;

use clap::{Arg, ArgMatches, Command};

use super::{Outcome, flags, output};
use crate::analysis::{Chain, Choices, Path, Picture, PictureKind, Request, WeightNames};
use crate::error::{Error, Result};

use crate::run::{Figures, StepView};
use crate::text;

const DERIVATION: &str = "derivation";
const AXES: [&str; 2] = ["across", "up"];

pub fn command() -> Command {
    let names: Vec<&str> = PictureKind::names().chain([DERIVATION]).collect();
    let named = |name: &'static str, help: &'static str| Arg::new(name).long(name).value_name("NAME").help(help);
    Command::new("show")
        .about("Fit, and write a picture as SVG or the derivation as CSV")
        .arg(Arg::new("what").value_name("WHAT").required(true).value_parser(names))
        .args([flags::data(), flags::test(), flags::edits(), flags::pair()])
        .arg(flags::path_option("out", "FILE", "Write here; a name that ends in .csv gets a picture's numbers"))
        .arg(
            Arg::new("step")
                .long("step")
                .value_name("N")
                .value_parser(clap::value_parser!(u64))
                .help("Stop at this step"),
        )
        .arg(named(AXES[0], "The column, feature or weight that goes across; or that a derivation goes along"))
        .arg(named(AXES[1], "The one that goes up"))
        .args(flags::settings(flags::ALL_GROUPS))
}

pub fn run(matches: &ArgMatches) -> Outcome {
    let what = matches.get_one::<String>("what").filter(|what| *what != DERIVATION);
    let ending = flags::out_ending(matches);
    if ending.as_deref().is_some_and(|ending| ending != "csv" && (ending != "svg" || what.is_none())) {
        return Err(Error::usage(
            "a picture is written as .svg or .csv, and the derivation as .csv. Name such a file.",
        )
        .into());
    }
    let axes = AXES.map(|axis| matches.get_one::<String>(axis).cloned());
    let (_, mut run) = flags::start(matches, true)?;
    if let Some([one, other]) = flags::pair_given(matches)? {
        run = run.pair(&one, &other)?;
    }
    let kind = what.map(|name| PictureKind::named(name, run.prepared())).transpose()?;

    run.go_to(matches.get_one("step").copied().unwrap_or(u64::MAX))?;
    let step_view = Arc::new(run.step_view());
    let figures = step_view.examine(&run.threads());
    output::say_findings(&figures.findings);
    let of_weights = step_view.weights().map(|weights| WeightNames::of(&step_view, &weights.objective));
    let of_weights = of_weights.filter(|_| kind.is_none_or(|kind| kind == PictureKind::Landscape));
    let as_listed = |name: &str| of_weights.as_ref().and_then(|names| Some(names.name(names.place_of(name)?)));
    let axes = axes.map(|name| name.map(|name| as_listed(&name).unwrap_or(name)));
    let Some(kind) = kind else {
        let [direction, _] = axes;
        let known = of_weights.map(|names| names.all()).unwrap_or_default();
        direction.iter().try_for_each(|name| check_name(name, &known))?;
        return output::write_table(matches, &derivation(step_view, &figures, direction)?);
    };

    let request = Request { kind, axes: axes.clone(), paths: vec![Path::of(&step_view, run.trail())] };
    let picture = Picture::new(step_view, Some(&figures), request, None);
    axes.iter().flatten().try_for_each(|name| check_name(name, &picture.axis_choices()))?;
    if picture.sheet.figures.is_empty() {
        return Err(Error::data(format!("there is no picture. {}", picture.sheet.caption.join(" "))).into());
    }
    if ending.as_deref() == Some("csv") {
        return output::write_table(matches, &picture.table());
    }
    output::write_result(matches, |out| Ok(out.write_all(picture.sheet.to_svg().as_bytes())?))?;
    Ok(ExitCode::SUCCESS)
}

fn derivation(step_view: Arc<StepView>, figures: &Figures, direction: Option<String>) -> Result<Vec<Vec<String>>> {
    let chain = Chain::new(step_view, Some(figures), &Choices { direction, row: None });
    Ok(chain.ok_or_else(|| Error::data("there is no fit to derive anything from."))?.table())
}

fn check_name(name: &str, known: &[String]) -> Result<()> {
    let instead = match text::some_of(known, 8) {
        none if none.is_empty() => "It has no axes to choose.".into(),
        some => format!("It has {some}."),
    };
    let is_known = known.iter().any(|known| known == name);
    is_known.then_some(()).ok_or_else(|| Error::usage(format!("this has no {}. {instead}", text::quoted(name))))
}
