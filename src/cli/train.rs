//! `marginscope train`

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::{ArgMatches, Command};

use super::output::{self, Csv};
use super::{Outcome, flags};
use crate::data::{Class, Problem, Role};
use crate::error::{Error, Result};
use crate::formats::Progress;
use crate::model::Metrics;
use crate::run::diagnosis::{self, Code, Finding};
use crate::run::{AUTOSAVE, Prepared, Report, Run, Saved};
use crate::settings::ModelKind;
use crate::solver::{Status, Step};
use crate::system::cancel::Cancel;
use crate::system::{self, AtomicFile, cannot_write, signals};
use crate::text;

pub fn command() -> Command {
    Command::new("train")
        .about("Fit a model without the screen")
        .args([flags::data(), flags::test(), flags::edits(), flags::json()])
        .arg(flags::path_option("out", "MODEL", "Save the model as JSON"))
        .arg(flags::path_option("trace", "FILE", "Write every step's figures as CSV"))
        .arg(flags::path_option(
            "checkpoint",
            "FILE",
            "Save the run here each minute and at its end; go on from it if it exists",
        ))
        .args(flags::settings(flags::ALL_GROUPS))
}

pub fn run(matches: &ArgMatches) -> Outcome {
    let (mut origin, settings) = flags::request(matches)?;
    let checkpoint = flags::path_given(matches, "checkpoint");
    let out = flags::path_given(matches, "out");
    checkpoint.into_iter().chain(out).try_for_each(|path| system::check_writable(path))?;
    if checkpoint.is_some() {
        origin = origin.repeatable()?;
    }
    let mut trace = matches.get_one::<PathBuf>("trace").map(|path| Trace::create(path)).transpose()?;
    let began = Instant::now();
    let bar = output::progress_bar(1000);
    bar.set_message("reading");
    let resumed = checkpoint.filter(|path| path.exists());
    let saved = resumed.map(|path| Saved::read(path)).transpose()?;
    origin.rules = saved.as_ref().map_or(origin.rules, |saved| saved.origin.rules);
    let inputs = origin.load_for_saved_run(&settings, &Progress::default())?;
    let read = began.elapsed();
    let setup = flags::setup(matches, settings, &inputs)?;
    let mut run = match saved.zip(resumed) {
        Some((saved, path)) => saved.continued(&inputs, &setup, path)?,
        None => Run::start(inputs, setup, false)?,
    };
    let stop = signals::catch();
    if let Some(path) = resumed {
        bar.suspend(|| output::say("note", &format!("going on from step {} of {}", run.steps(), path.display())));
    }
    let save = |run: &Run| {
        checkpoint.filter(|_| run.is_built()).map_or(Ok(()), |path| Saved::new(&origin, run, None).write(path))
    };
    bar.suspend(|| output::say_findings(run.prepared().findings()));
    stop.interrupting(|| drive(&mut run, trace.as_mut(), &bar, &save, &stop));
    if stop.is_cancelled() {
        run.interrupt();
    }
    // The checkpoint comes first, since a scheduler that has sent its signal will not wait long.
    let saving = Instant::now();
    let checkpointed = save(&run);
    let not_fitting = read + saving.elapsed();
    run.release();
    let step_view = run.step_view();
    let was_interrupted = step_view.prepared.needs_folds() && stop.run(|| _ = step_view.prepared.decided()).is_none();
    if was_interrupted {
        step_view.prepared.adopt_folds(Err(Error::interrupted("it was interrupted.")));
    }
    if let Err(unmet) = &step_view.prepared.decided().threshold {
        bar.finish_and_clear();
        checkpointed?;
        output::say_findings(&diagnosis::of_ending(&step_view));
        return Err(if was_interrupted { Error::interrupted(unmet.clone()) } else { unmet.clone() }.into());
    }
    let mut figures = step_view.examine(&run.threads());
    let unsaved = out
        .filter(|_| !figures.model.is_finite())
        .map(|_| Finding::warning(Code::NotFinite, "The model's numbers are not finite, so it is not saved."));
    figures.findings.extend(unsaved);
    let mut report = Report::new(&step_view, &figures);
    (report.seconds.read, report.seconds.fit) = (read.as_secs_f64(), (began.elapsed() - not_fitting).as_secs_f64());
    bar.finish_and_clear();
    output::say_findings(figures.findings.iter().filter(|finding| !run.prepared().findings().contains(finding)));
    // A file that cannot be written must not cost the user the report.
    let written = out
        .filter(|_| figures.model.is_finite())
        .map_or(Ok(()), |path| figures.model.save(path))
        .and(checkpointed)
        .and(trace.map(Trace::finish).transpose());
    let printed = if matches.get_flag("json") {
        output::print_json(&report)
    } else {
        output::print_table(&summary(&report, run.prepared()))
    };
    written?;
    printed?;
    Ok(ExitCode::from(match report.status {
        _ if was_interrupted => 130,
        Some(Status::Converged) => 0,
        Some(Status::Interrupted) => 130,
        _ => 3,
    }))
}

/// Steps until the run ends or a signal asks it to.
fn drive(
    run: &mut Run,
    mut trace: Option<&mut Trace>,
    bar: &indicatif::ProgressBar,
    save: &dyn Fn(&Run) -> Result<()>,
    stop: &Cancel,
) {
    let mut shown = Instant::now();
    let mut remaining = 1.0f64;
    let mut farthest = 1.0f64;
    let mut saved = Instant::now();
    loop {
        if saved.elapsed() >= AUTOSAVE {
            save(run).unwrap_or_else(|error| bar.suspend(|| output::say("warning", &error)));
            saved = Instant::now();
        }
        if let Some(trace) = &mut trace {
            trace.add(run);
        }
        if !bar.is_hidden() {
            // Solvers close in on their tolerance at a steady rate on a log scale.
            remaining = run.stats().remaining.unwrap_or(remaining).max(1.0);
            farthest = farthest.max(remaining);
            if shown.elapsed() > Duration::from_millis(100) {
                shown = Instant::now();
                let done = match run.prepared() {
                    prepared if prepared.plan.is_one_against_one() => {
                        f64::from(run.stats().pairs) / prepared.problem.classes.pairs().count() as f64
                    }
                    _ => 1.0 - remaining.ln() / farthest.ln(),
                };
                bar.set_position(bar.position().max((1000.0 * done) as u64));
                bar.set_message(format!(
                    "step {}, objective {}",
                    text::grouped(run.steps()),
                    text::significant(run.objective(), 7)
                ));
            }
        }
        if stop.is_cancelled() || !run.step() {
            return;
        }
    }
}

struct Trace {
    path: PathBuf,
    csv: Csv<AtomicFile>,
    has_header: bool,
    /// The first failure to write. It is reported at the end, so that it does not cost the fit.
    failure: Option<io::Error>,
}

impl Trace {
    fn create(path: &std::path::Path) -> Result<Self> {
        Ok(Self { path: path.into(), csv: Csv::new(AtomicFile::create(path)?), has_header: false, failure: None })
    }

    fn add(&mut self, run: &Run) {
        if self.failure.is_none() {
            self.failure = self.write(run).err();
        }
    }

    fn write(&mut self, run: &Run) -> io::Result<()> {
        let stats = run.stats();
        let objective = Some(stats.objective);
        let counts = [stats.free, stats.bounded].map(|count| Some(f64::from(count)));
        let columns: &[(&str, Option<f64>)] = match run.prepared().plan.model() {
            ModelKind::Logistic => &[("nll", stats.nll), ("objective", objective), ("gradient_norm", stats.residual)],
            ModelKind::Svm => {
                &[("dual", objective), ("kkt_violation", stats.residual), ("free", counts[0]), ("bounded", counts[1])]
            }
        };
        let of_pairs = run.prepared().plan.is_one_against_one().then_some(["negative", "positive", "pair_steps"]);
        if !std::mem::replace(&mut self.has_header, true) {
            self.csv.row(
                ["step"].into_iter().chain(columns.iter().map(|column| column.0)).chain(of_pairs.into_iter().flatten()),
            )?;
        }
        let pair = of_pairs.map(|_| {
            let Some(Step::ClassPair(step)) = run.last_step() else { return Default::default() };
            let [negative, positive] =
                step.classes.map(|class| text::csv_cell(&run.prepared().problem.classes.names()[class as usize]));
            [negative, positive, step.steps.to_string()]
        });
        let cells = columns
            .iter()
            .map(|column| column.1.filter(|value| value.is_finite()).map(text::exact).unwrap_or_default());
        self.csv.row([run.steps().to_string()].into_iter().chain(cells).chain(pair.into_iter().flatten()))
    }

    fn finish(self) -> Result<()> {
        self.failure.map_or_else(|| self.csv.finish(), Err).map_err(|error| cannot_write(&self.path, &error))?.commit()
    }
}

pub fn describe(metrics: &Metrics) -> String {
    let figures =
        [("auROC", metrics.auroc), ("auPRC", metrics.auprc), ("F1", metrics.f1), ("log loss", metrics.logloss)];
    let figures = figures.into_iter().filter_map(|(name, figure)| Some(format!(", {name} {:.4}", figure?)));
    format!("accuracy {}{}", text::percent(metrics.accuracy), figures.collect::<String>())
}

fn at_threshold(threshold: f64, report: &Report) -> String {
    let (rows, metrics) = report.test.as_ref().map_or(("training", &report.train), |test| ("test", test));
    let [recall, precision] =
        [metrics.recall, metrics.precision].map(|share| share.map_or("n/a".into(), text::percent));
    format!(
        "positive from a score of {}: recall {recall} and precision {precision} on the {rows} rows",
        text::figure(threshold)
    )
}

fn classes(problem: &Problem) -> String {
    let counts = problem.train.counts();
    let counted = |class: Class| format!("{} ({})", problem.classes.name(class), text::grouped(counts[class.index()]));
    if problem.classes.are_many() {
        text::some_of(problem.classes.iter().map(counted), 12)
    } else {
        format!("positive {}, negative {}", counted(Class::POSITIVE), counted(Class::NEGATIVE))
    }
}

fn summary(report: &Report, prepared: &Prepared) -> Vec<Vec<String>> {
    let train = &prepared.problem.train;

    let number = |x: Option<f64>| x.map(|x| text::significant(x, 7));
    let label = train
        .dataset
        .labels
        .as_ref()
        .and_then(|labels| Some(format!(", from column {}{}", labels.column.as_ref()?, labels.doubt())));

    let features = report.features.as_u64().map_or_else(
        || format!("{} features", text::figure(report.features.as_f64().unwrap_or(f64::INFINITY))),
        |n| text::counted(n as usize, "feature"),
    );
    let weights = report.weights.as_ref().filter(|_| report.biases.is_none()).map(|all| {
        text::some_of(all.iter().map(|(name, w)| format!("{name} {}", text::figure(w.as_f64().unwrap_or(f64::NAN)))), 5)
    });
    let lines = [
        (
            "status",
            report.status.map(|status| {
                format!(
                    "{} after {} in {:.3} s",
                    status.name(),
                    text::counted(report.steps as usize, "step"),
                    report.seconds.fit
                )
            }),
        ),
        ("data", Some(format!("{}: {}, {features}", train.dataset.name, text::counted(report.rows, "row")))),
        ("classes", Some(classes(&prepared.problem) + &label.unwrap_or_default())),
        (
            "weighted by",
            train
                .dataset
                .column_in_role(&Role::Weight)
                .map(|column| format!("column {column}, {} in all", text::short(train.total_weight()))),
        ),
        ("edits", report.edits.map(|edits| edits.to_string())),
        ("settings", Some(prepared.describe())),
        (
            "pairs",
            report.pairs.as_ref().map(|pairs| {
                let steps: u64 = pairs.iter().map(|pair| pair.steps).sum();
                format!(
                    "{}, one against one, with {} between them",
                    text::grouped(pairs.len()),
                    text::counted(steps as usize, "solver step")
                )
            }),
        ),
        (if report.nll.is_some() { "objective" } else { "dual" }, number(Some(report.objective))),
        ("NLL", number(report.nll)),
        (
            if prepared.plan.l1() > 0.0 { "subgradient norm" } else { "gradient norm" },
            report.gradient_norm.map(text::figure),
        ),
        (
            "primal",
            number(report.primal).zip(report.gap).map(|(primal, gap)| format!("{primal} (gap {})", text::figure(gap))),
        ),
        ("KKT violation", report.kkt_violation.map(text::figure)),
        ("margin", number(report.margin)),
        (
            "support vectors",
            report
                .support_vectors
                .as_ref()
                .map(|sv| format!("{} ({} free, {} bounded)", sv.total, sv.free, sv.bounded)),
        ),
        ("bias", number(report.bias)),
        ("weights", weights),
        ("nonzero", report.nonzero.filter(|_| prepared.plan.l1() > 0.0).map(|count| text::counted(count, "weight"))),
        ("threshold", report.threshold.map(|threshold| at_threshold(threshold, report))),
        ("train", Some(describe(&report.train))),
        ("test", report.test.as_ref().map(describe)),
    ];
    lines.into_iter().filter_map(|(name, value)| Some(vec![name.into(), value?])).collect()
}
