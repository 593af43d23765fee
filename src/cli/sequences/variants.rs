//! `marginscope variants`

use std::process::ExitCode;

use clap::{ArgMatches, Command};

use crate::analysis::sequence::Windows;
use crate::cli::output::{self, Csv};
use crate::cli::{Failure, Outcome, flags};
use crate::data::Alphabet;
use crate::error::Error;
use crate::formats::{Genome, Progress, Variants};
use crate::settings::Group;
use crate::text;

pub fn command() -> Command {
    Command::new("variants")
        .about("Score each variant by what it does to the window around it, as CSV")
        .args([
            flags::model(),
            flags::path("data", "FILE", "VCF, or - for standard input").required(true),
            flags::out(),
        ])
        .args([
            super::genome("The FASTA file that the variants are of").required(true),
            super::window(),
            super::class(),
        ])
        .args(flags::settings(&[Group::Limits]))
}

pub fn run(matches: &ArgMatches) -> Outcome {
    let model = flags::load_model(matches)?;
    let scorer = super::scorer(matches, &model)?;
    if scorer.alphabet != Alphabet::Dna {
        return Err(Error::data(
            "this model was trained on protein, and variants are of DNA. Use `marginscope mutate`.",
        )
        .into());
    }
    let window = super::window_given(matches, &scorer)?;
    let spinner = output::spinner("opening the genome");
    let genome = Genome::open(matches.get_one::<String>("genome").map_or("", String::as_str).as_ref())?;
    let mut variants = Variants::open(&flags::origin(matches).data[0], &Progress::default())?;
    let mut windows = Windows::new(genome, window);
    output::write_result(matches, |out| {
        let mut csv = Csv::new(out);
        csv.row(Windows::HEADING)?;
        let mut write_waiting = |windows: &mut Windows, count: usize| {
            spinner.set_message(format!("scoring {}", text::counted(count, "variant")));
            for line in windows.take_lines(&scorer)? {
                csv.row(line.iter().map(|cell| text::csv_cell(cell)))?;
            }
            Ok::<(), Failure>(())
        };
        let mut count = 0;
        while let Some(variant) = variants.next_variant()? {
            windows.add(variant).map_err(|why| variants.error(why))?;
            count += 1;
            if windows.is_full() {
                write_waiting(&mut windows, count)?;
            }
        }
        write_waiting(&mut windows, count)?;
        Ok(csv.finish()?.flush()?)
    })?;
    drop(spinner);
    super::say_count(
        windows.unscored,
        "alternative",
        "with no delta, for an allele that is not all A, C, G and T or is longer than the window",
    );
    super::say_count(
        windows.overhanging,
        "variant",
        "near a chromosome's end, past which the letters count as unknown",
    );
    Ok(ExitCode::SUCCESS)
}
