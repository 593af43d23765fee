//! `marginscope mutate`

use std::io::Write;
use std::process::ExitCode;

use clap::{ArgMatches, Command};

use crate::analysis::sequence::{Effects, Scorer};
use crate::cli::output::{self, Csv, Notes};

use crate::cli::{Failure, Outcome, flags};
use crate::data::Dataset;
use crate::formats;

use crate::settings::Group;
use crate::text;

/// How much of the file is held at a time.
const BATCH_BYTES: usize = 1 << 20;

pub fn command() -> Command {
    Command::new("mutate")
        .about("Score every change of one letter in each sequence, as CSV")
        .args([flags::model(), flags::data().value_name("SEQUENCES"), flags::out(), super::class()])
        .args(flags::settings(&[Group::Reading, Group::Limits]))
}

pub fn run(matches: &ArgMatches) -> Outcome {
    let model = flags::load_model(matches)?;
    let scorer = super::scorer(matches, &model)?;
    let options = model.read_options(&flags::given_settings(matches)?);
    let spinner = output::spinner("changing letters");
    let mut notes = Notes::default();
    let mut done = 0;
    output::write_result(matches, |out| {
        let mut csv = Csv::new(out);
        csv.row(Effects::HEADING)?;
        formats::each_batch(&flags::origin(matches).data, &options, BATCH_BYTES, |batch| {
            let advanced = |count| {
                done += count;
                spinner.set_message(format!("changing letters: {}", text::counted(done, "sequence")));
            };
            notes.add(model.prepare(&batch)?.1);
            write_batch(&scorer, &batch, &mut csv, advanced)
        })?;
        Ok(csv.finish()?.flush()?)
    })?;
    drop(spinner);
    notes.say();
    Ok(ExitCode::SUCCESS)
}

fn write_batch(
    scorer: &Scorer,
    batch: &Dataset,
    csv: &mut Csv<impl Write>,
    mut advanced: impl FnMut(usize),
) -> Result<(), Failure> {
    let sequences: Vec<&[u8]> = batch.sequences().into_iter().flat_map(|all| all.iter()).collect();
    let longest = sequences.iter().map(|sequence| sequence.len()).max().unwrap_or(0);
    let size = Effects::batch_size(scorer.alphabet, longest);
    for (first, few) in (0..).step_by(size).zip(sequences.chunks(size)) {
        for (row, effects) in (first..).zip(Effects::of_each(scorer, few, 0..longest)?) {
            effects.lines(&text::csv_cell(&batch.row_id(row))).try_for_each(|line| csv.row(line))?;
        }
        advanced(few.len());
    }
    Ok(())
}
