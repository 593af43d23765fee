//! `marginscope predict`

use std::io::Write;
use std::process::ExitCode;

use clap::{ArgMatches, Command};

use super::output::{self, Csv};
use super::{Failure, Outcome, flags, train};
use crate::data::{Dataset, Gaps};
use crate::formats::{self, Batches, Progress};
use crate::model::{Metrics, Model};
use crate::numeric::Threads;
use crate::run::diagnosis;
use crate::settings::Group;
use crate::text;

/// How much of the file is held at a time.
const BATCH_BYTES: usize = 16 << 20;

pub fn command() -> Command {
    Command::new("predict")
        .about("Score rows with a saved model, as CSV")
        .args([flags::model(), flags::data(), flags::out()])
        .args(flags::settings(&[Group::Reading, Group::Limits]))
}

/// What is gathered over the batches.
#[derive(Default)]
struct Gathered {
    has_header: bool,
    notes: Vec<String>,
    scores: Vec<f64>,
    positive: Vec<bool>,
}

pub fn run(matches: &ArgMatches) -> Outcome {
    let (model, settings) = (flags::load_model(matches)?, flags::given_settings(matches)?);
    let (threads, mut gathered) = (Threads::new(settings.thread_count()), Gathered::default());
    output::write_result(matches, |out| {
        let (mut csv, mut failure) = (Csv::new(out), None);
        let mut take = |batch: Dataset| {
            score(&model, &batch, &threads, &mut csv, &mut gathered).map_err(|error| failure = Some(error)).is_ok()
        };
        let last = formats::read_in_batches(
            &flags::origin(matches).data,
            &model.read_options(&settings),
            &Progress::default(),
            &mut Batches { bytes: BATCH_BYTES, take: &mut take },
        );
        failure.map_or(Ok(()), Err)?;
        score(&model, &last?, &threads, &mut csv, &mut gathered)?;
        Ok(csv.finish().map(drop)?)
    })?;
    gathered.notes.iter().for_each(|note| output::say("note", note));
    if !gathered.scores.is_empty() {
        let metrics = train::describe(&Metrics::new(&gathered.scores, &gathered.positive));
        output::say(&text::counted(gathered.scores.len(), "labelled row"), &metrics);
    }
    Ok(ExitCode::SUCCESS)
}

fn score(
    model: &Model,
    batch: &Dataset,
    threads: &Threads,
    csv: &mut Csv<&mut dyn Write>,
    gathered: &mut Gathered,
) -> Result<(), Failure> {
    let mut notes = batch.notes().to_vec();
    let (x, rows) = model.prepare(batch, &mut notes)?;
    notes.extend(Gaps::find(batch, rows.iter().copied()).filled());
    notes.extend(diagnosis::of_sequences(batch, &rows, &x, model.kernel()).into_iter().map(|finding| finding.text));
    let sides = model.classes.sides(batch)?;
    if !std::mem::replace(&mut gathered.has_header, true) {
        csv.row(["row", "prediction", "score"].into_iter().chain(model.probability(0.0).map(|_| "probability")))?;
    }
    for (row, score) in model.score(&x, threads)?.into_iter().enumerate() {
        if !score.is_finite() {
            return Err(crate::error::Error::at_line(
                &batch.name,
                batch.ids.lines[row],
                "the score is not finite. Check this row for huge values.",
            )
            .into());
        }
        let cells = [text::csv_cell(&batch.row_id(row)), text::csv_cell(model.class_of(score)), text::exact(score)];
        csv.row(cells.into_iter().chain(model.probability(score).map(text::exact)))?;
        if let Some(side) = sides[row] {
            gathered.scores.push(score);
            gathered.positive.push(side);
        }
    }
    notes.retain(|note| !gathered.notes.contains(note) && gathered.notes.len() < 20);
    gathered.notes.extend(notes);
    Ok(())
}
