//! `marginscope predict`

use std::io::Write;
use std::process::ExitCode;

use clap::{ArgMatches, Command};

use super::output::{self, Csv, Notes};
use super::{Failure, Outcome, flags, train};
use crate::data::Dataset;
use crate::diagnostic::Diagnostic;
use crate::formats::{self, Source};
use crate::model::{LabelledScores, Model, ScoredRows, Scores};
use crate::numeric::Threads;
use crate::settings::Group;
use crate::system::{IgnoreClosed, memory_limit};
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
    notes: Notes,
    labelled: LabelledScores,
    /// Why the rows are only scored, once there is a reason.
    unjudged: Option<String>,
    /// Rows whose class is not their likeliest one.
    disagreements: usize,
}

impl Gathered {
    /// Keeps a batch's labels and scores for the figures at the end, if there can be any.
    fn keep(
        &mut self,
        model: &Model,
        batch: &Dataset,
        scores: &Scores,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<(), Failure> {
        if self.unjudged.is_some() {
            return Ok(());
        }
        // Such a label probably stands for "unknown".
        if let Some(label) = model.classes.unknown_in(batch) {
            let label = text::quoted(label);
            let classes = text::some_of(model.classes.all(), 5);
            self.give_up(format!("{}: the label {label} is none of the model's classes ({classes})", batch.name));
            return Ok(());
        }
        self.labelled.extend(model, batch, scores, notes)?;
        if self.labelled.bytes_to_judge() > memory_limit() / 2.0 {
            let rows = text::grouped(self.labelled.len());
            self.give_up(format!("{}: ranking {rows} labelled rows or more would take too much memory", batch.name));
        }
        Ok(())
    }

    fn give_up(&mut self, why: String) {
        self.labelled = LabelledScores::default();
        self.unjudged = Some(why);
    }
}

pub fn run(matches: &ArgMatches) -> Outcome {
    let model = flags::load_model(matches)?;
    let settings = flags::given_settings(matches)?;
    let threads = Threads::new(settings.params().thread_count());
    let mut gathered = Gathered::default();
    let sources = flags::origin(matches).data;
    // A file is scored to its end whoever is listening, so that a fault in it always shows. A pipe may have no end.
    let may_be_endless = sources.iter().any(Source::is_pipe);
    output::write_result(matches, |out| {
        let mut unheard = IgnoreClosed(out);
        let out: &mut dyn Write = if may_be_endless { unheard.0 } else { &mut unheard };
        let mut csv = Csv::new(out);
        formats::each_batch(&sources, &model.read_options(&settings), BATCH_BYTES, |batch| {
            score(&model, &batch, &threads, &mut csv, &mut gathered)
        })?;
        Ok(csv.finish().map(drop)?)
    })?;
    model
        .edits()
        .iter()
        .for_each(|edits| output::say("note", &format!("the model was trained on edited data: {edits}")));
    if gathered.disagreements > 0 && model.about.threshold.is_none() {
        let rows = text::counted(gathered.disagreements, "row");
        let advice = if model.classes.are_many() { "" } else { "; train with --threshold p=0.5 to make them agree" };
        output::say(
            "note",
            &format!("on {rows} the prediction, which goes by the SVM's score, is not the likeliest class{advice}"),
        );
    }
    gathered.notes.say();
    if let Some(why) = gathered.unjudged {
        output::say("note", &format!("{why}, so the rows are scored but not judged"));
    }
    if let Some(metrics) = gathered.labelled.metrics() {
        let rows = text::counted(gathered.labelled.len(), "labelled row");
        output::say(
            &if gathered.labelled.is_weighted() { format!("{rows}, weighted") } else { rows },
            &train::describe(&metrics),
        );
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
    let ScoredRows { x, scores, mut notes } = model.score_dataset(batch, threads)?;
    gathered.keep(model, batch, &scores, &mut notes)?;
    gathered.notes.add(notes);
    let classes = &model.classes;

    if !std::mem::replace(&mut gathered.has_header, true) {
        let title = |class| {
            if classes.are_many() { format!("probability:{}", classes.name(class)) } else { "probability".into() }
        };
        let titles = classes.reported().filter(|_| model.has_probabilities()).map(title);
        csv.row(["row", "prediction", "score"].map(String::from).into_iter().chain(titles))?;
    }
    let probabilities = model.probabilities_of(&x, &scores, threads)?.unwrap_or_default();
    let mut probabilities = probabilities.chunks(classes.len());
    for row in 0..scores.len() {
        let cells = [
            text::csv_cell(&batch.row_id(row)),
            text::csv_cell(classes.name(scores.predicted(row))),
            text::exact(scores.single(row)),
        ];
        let p = probabilities.next().unwrap_or_default();
        gathered.disagreements += usize::from(p.iter().any(|&other| other > p[scores.predicted(row).index()]));
        let reported = classes.reported().filter_map(|class| p.get(class.index()));
        csv.row(cells.into_iter().chain(reported.map(|&p| text::exact(p))))?;
    }
    Ok(())
}
