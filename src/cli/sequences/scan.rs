//! `marginscope scan`

use std::io::{BufWriter, Write};
use std::process::ExitCode;

use clap::{ArgMatches, Command};

use crate::analysis::sequence::Scan;
use crate::cli::output::{self, Csv};
use crate::cli::{Failure, Outcome, flags};
use crate::error::Error;
use crate::formats::{self, Piece, Progress};
use crate::settings::Group;
use crate::text;

pub fn command() -> Command {
    Command::new("scan")
        .about("Score windows along each sequence, as CSV or bedGraph")
        .args([
            flags::model(),
            flags::path("data", "FILE", "FASTA or BED, or - for standard input").required(true),
            flags::out(),
        ])
        .args([
            super::window(),
            super::letters("step", "From one window to the next. Default: half a window"),
            super::class(),
        ])
        .arg(flags::switch("bedgraph", "Write bedGraph, as an --out that ends in .bedgraph or .bg does"))
        .arg(super::genome("The FASTA file that a BED file's intervals are taken from"))
        .args(flags::settings(&[Group::Limits]))
}

pub fn run(matches: &ArgMatches) -> Outcome {
    let model = flags::load_model(matches)?;
    let scorer = super::scorer(matches, &model)?;
    let window = super::window_given(matches, &scorer)?;
    let step = matches.get_one("step").copied().unwrap_or(window.div_ceil(2));
    let is_bedgraph = matches.get_flag("bedgraph")
        || flags::out_ending(matches).is_some_and(|ending| ending == "bedgraph" || ending == "bg");

    let options = flags::given_settings(matches)?.read_options();
    if is_bedgraph && options.genome.is_some() {
        return Err(Error::usage("windows of BED intervals count from each interval's start, which bedGraph cannot say. Write CSV, or scan the genome.").into());
    }
    let source = &flags::origin(matches).data[0];
    let spinner = output::spinner("scanning");
    let mut scan = Scan::new(&scorer, window, step);
    let mut windows = 0;
    let mut run = |write: &mut dyn FnMut(&str, usize, f64) -> std::io::Result<()>| {
        let mut take = |id: &str, start: usize, score| {
            windows += 1;
            if windows % 1024 == 1 {
                spinner.set_message(format!("scanning {} at {}", text::visible(id), text::grouped(start)));
            }
            Ok::<(), Failure>(write(id, start, score)?)
        };
        formats::each_piece(source, scorer.alphabet, &options, &Progress::default(), |piece| match piece {
            Piece::Header(header) => {
                scan.begin(header.split_whitespace().next().unwrap_or("."));
                Ok(())
            }
            Piece::Letters(letters) => scan.extend(letters, &mut take),
        })?;
        scan.finish(&mut take)?;
        let none = || {
            Error::data(format!(
                "no sequence of {} is as long as the window, {window}. Give a shorter --window.",
                source.name()
            ))
        };
        Ok::<(), Failure>((windows > 0).then_some(()).ok_or_else(none)?)
    };
    output::write_result(matches, |out| {
        if is_bedgraph {
            // Its intervals may not overlap, so each is the middle of its window.
            let width = step.min(window);
            let mut out = BufWriter::new(out);
            run(&mut |id, start, score| {
                let start = start + (window - width) / 2;
                writeln!(out, "{}\t{start}\t{}\t{}", text::visible(id), start + width, text::exact(score))
            })?;
            return Ok(out.flush()?);
        }
        let mut csv = Csv::new(out);
        csv.row(["row", "start", "end", "score"])?;
        run(&mut |id, start, score| {
            csv.row([text::csv_cell(id), start.to_string(), (start + window).to_string(), text::exact(score)])
        })?;
        Ok(csv.finish()?.flush()?)
    })?;
    drop(spinner);
    super::say_count(scan.too_short, "sequence", "shorter than the window, and so left out");
    super::say_count(scan.unknown, "window", "with no known letter, whose score is the bias alone");
    Ok(ExitCode::SUCCESS)
}
