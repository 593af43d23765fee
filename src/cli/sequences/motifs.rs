//! `marginscope motifs`

use std::process::ExitCode;

use clap::builder::RangedU64ValueParser;
use clap::{Arg, ArgMatches, Command};

use crate::analysis::sequence::{logos, to_meme};
use crate::cli::{Outcome, flags, output};
use crate::error::Error;
use crate::plot::Sheet;
use crate::settings::Group;

pub fn command() -> Command {
    let top =
        Arg::new("top").long("top").value_name("N").value_parser(RangedU64ValueParser::<usize>::new().range(1..=1000));
    Command::new("motifs")
        .about("Gather a sequence model's heaviest words into motifs, in MEME's format")
        .args([
            flags::model(),
            flags::out_or_plot(),
            top.default_value("5").help("Write at most this many"),
            super::class(),
        ])
        .args(flags::settings(&[Group::Limits]))
}

pub fn run(matches: &ArgMatches) -> Outcome {
    let model = flags::load_model(matches)?;
    let scorer = super::scorer(matches, &model)?;
    let class = model.classes.name(super::class_given(matches, &model)?);
    let spinner = output::spinner("gathering the heaviest words");
    let motifs = scorer.motifs(matches.get_one("top").copied().unwrap_or(1))?;
    drop(spinner);
    if motifs.is_empty() {
        return Err(Error::data(format!("no weight of this model speaks for {class}, so it has no motifs.")).into());
    }
    if motifs.iter().all(|motif| motif.kmers == 1) {
        output::say(
            "note",
            &"no words could be gathered, so each motif is a single one. A greater --length gives better motifs",
        );
    }
    let written = if output::wants_plot(matches) {
        Sheet { source: flags::model_name(matches), ..logos(&motifs, scorer.alphabet, class) }.to_svg()
    } else {
        to_meme(&motifs, scorer.alphabet, scorer.has_both_strands())
    };
    output::write_result(matches, |out| Ok(out.write_all(written.as_bytes())?))?;
    Ok(ExitCode::SUCCESS)
}
