//! `marginscope cv`

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use clap::{Arg, ArgMatches, Command, value_parser};

use super::output::{self, Csv};
use super::{Outcome, flags, grid_report};
use crate::data::{Dataset, Inputs};
use crate::error::{Error, Result};
use crate::formats::{self, Progress, ReadOptions, Rules, Source};
use crate::run::diagnosis::{self, Code, Finding};
use crate::run::validation::log::{Log, Search};
use crate::run::validation::{self, Cell, Folds, Grid, Grouping, Trial, Validation};
use crate::run::{Prepared, Run, Setup};
use crate::settings::{Kind, SPECS, Setting, Settings};
use crate::solver::Status;
use crate::system::{self, signals};
use crate::text;

pub fn command() -> Command {
    let option = |name: &'static str, value: &'static str, help: &'static str| {
        Arg::new(name).long(name).value_name(value).help(help)
    };
    Command::new("cv")
        .about("Cross-validate; a setting given as a list, such as -C 0.1,1,10, makes a grid")
        .args([flags::data().required(false).required_unless_present("merge"), flags::edits(), flags::json()])
        .arg(option("folds", "N", "How many folds").value_parser(value_parser!(u32).range(2..)).default_value("5"))
        .arg(option("fold-column", "COL", "A column whose values are the folds").conflicts_with_all(["folds", "group"]))
        .arg(option("group", "COL", "A column whose rows stay in one fold when they share a value"))
        .arg(flags::metric("What makes a cell the best"))
        .arg(flags::path_option("scores", "FILE", "Write the best cell's out-of-fold scores as CSV"))
        .arg(flags::path_option("out", "MODEL", "Refit the best cell on the rows of all folds, and save the model"))
        .arg(flags::path_option("log", "FILE", "Append each finished path along C, and skip those already there"))
        .arg(
            option("shard", "K/N", "Do only the K-th of N shares of the paths")
                .value_parser(shard)
                .conflicts_with_all(["scores", "out"]),
        )
        .arg(
            flags::path_option("merge", "FILE", "Report on logs, and fit nothing")
                .num_args(1..)
                .conflicts_with_all(["data", "log", "shard", "scores", "out"]),
        )
        .args(flags::settings(flags::ALL_GROUPS))
}

fn shard(typed: &str) -> std::result::Result<(usize, usize), &'static str> {
    let parsed = typed.split_once('/').and_then(|(k, n)| Some((k.parse().ok()?, n.parse().ok()?)));
    parsed.filter(|(k, n)| (1..=*n).contains(k)).ok_or("give K/N with K from 1 to N, such as 2/8")
}

/// Any setting of the model, and the scaling and class weights, may be a list.
fn grid(matches: &ArgMatches) -> Result<Grid> {
    let mut base = Settings::new();
    let mut axes = Vec::new();
    for (spec, typed) in SPECS.iter().filter_map(|spec| Some((spec, flags::typed(matches, spec)?))) {
        let takes_one_value =
            !matches!(spec.kind, Kind::Weights | Kind::ClassWeights) || spec.kind.canonical(&typed).is_none();

        if !spec.shapes_the_fit() || !takes_one_value || matches!(spec.kind, Kind::Weights) {
            base.set(spec.name, typed)?;
            continue;
        }
        let mut values = Vec::new();
        for value in typed.split(',') {
            base.set(spec.name, value)?;
            values.extend(base.get(spec.name).map(String::from).filter(|value| !values.contains(value)));
        }
        axes.push((spec.name, values));
    }
    if base.is_given(Setting::Holdout) {
        output::say("note", &"--holdout is ignored: the folds hold out every row in turn");
        base.unset(Setting::Holdout.name());
    }
    Grid::new(flags::origin(matches).suit(&base), axes)
}

fn read(matches: &ArgMatches, grid: &Grid, rules: Rules) -> Result<Dataset> {
    let group = ["fold-column", "group"].into_iter().find_map(|name| matches.get_one::<String>(name).cloned());
    let options = ReadOptions { needs_label: true, group, rules, ..grid.base.read_options() };
    formats::read(&flags::origin(matches).data, &options, &Progress::default())
}

fn validation(matches: &ArgMatches, grid: &Grid) -> Result<(Inputs, Validation)> {
    let grouping = match (matches.contains_id("fold-column"), matches.contains_id("group")) {
        (true, _) => Grouping::Folds,
        (false, true) => Grouping::Groups,
        (false, false) => Grouping::None,
    };
    let inputs = Inputs { train: read(matches, grid, Rules::Current)?, test: None };
    let prepared = Arc::new(Prepared::new(&inputs, flags::setup(matches, grid.base.clone(), &inputs)?, None)?);
    prepared.check_metric(flags::metric_given(matches))?;
    // What depends on a setting that varies, or can be mended by one, is not true of the whole grid.
    let varies = |name: &str| {
        grid.paths
            .iter()
            .flatten()
            .flatten()
            .any(|setting| setting.0 == name && Some(&*setting.1) != grid.base.get(name))
    };
    // What is true of the grid's base need not be true of its cells.
    let is_general = |finding: &&Finding| {
        let may_apply_in_a_cell = finding.code == Code::IgnoredSetting && (varies("kernel") || varies("model"));
        finding.remedy.iter().all(|remedy| !varies(remedy.0)) && !may_apply_in_a_cell
    };
    output::say_findings(prepared.findings().iter().filter(is_general));
    let wanted = matches.get_one::<u32>("folds").map_or(5, |&folds| folds as usize);
    let folds = Folds::new(&prepared.problem, wanted, grouping, grid.base.seed())?;
    if let Some(note) = &folds.note {
        output::say("note", note);
    }
    output::say_findings(&diagnosis::across_folds(&prepared, &folds.of_row));
    Ok((inputs, Validation::new(prepared, folds, grid.visits())))
}

pub fn run(matches: &ArgMatches) -> Outcome {
    let metric = flags::metric_given(matches);
    let path = |name| matches.get_one::<PathBuf>(name);
    let as_json = matches.get_flag("json");
    if let Some(files) = matches.get_many::<PathBuf>("merge") {
        let log = Log::read(&files.collect::<Vec<_>>())?
            .ok_or_else(|| Error::data("the logs hold no finished path. Run the shards first."))?;
        return grid_report::print(&log, metric, as_json, true);
    }
    let grid = grid(matches)?;
    ["scores", "out"].into_iter().filter_map(path).try_for_each(|file| system::check_writable(file))?;
    let (inputs, validation) = validation(matches, &grid)?;
    let search = Search::new(&validation, &grid);
    let mut log = open_log(path("log"), &search)?;
    // Piped data cannot be read a second time to compare.
    if log.rules != Rules::Current
        && !flags::origin(matches).data.iter().any(Source::is_pipe)
        && !read(matches, &grid, log.rules).is_ok_and(|earlier| earlier.reads_like(&inputs.train))
    {
        return Err(Error::data(format!(
            "the log is from an earlier marginscope, which read {} differently, so new cells cannot join it. Name another \
             log; cv --merge still reports on this one.",
            inputs.train.name
        ))
        .into());
    }
    if let Some(file) = path("log") {
        take_up(file, &log, &search)?;
    }
    let (share, shares) = matches.get_one::<(usize, usize)>("shard").copied().unwrap_or((1, 1));
    let to_do: Vec<usize> =
        (share - 1..grid.paths.len()).step_by(shares).filter(|number| !log.paths.contains_key(number)).collect();
    let stop = signals::catch();
    let finished =
        |number: usize, cells: &[Cell]| path("log").map_or(Ok(()), |file| search.append(file, number, cells));
    let fits = to_do.len() * validation.folds.count;
    let bar = output::progress_bar(fits as u64);
    let advanced = || {
        bar.inc(1);
        bar.set_message(format!("{} of {fits} fits along a path", bar.position()));
    };
    log.paths.extend(validation.search(&grid, &to_do, &finished, &advanced, &stop)?);
    bar.finish_and_clear();
    if to_do.is_empty() && log.paths.is_empty() {
        output::say("note", &format!("this shard is empty: the grid has {}", text::counted(grid.paths.len(), "path")));
    }
    if let Some(cell) =
        log.cells().next().filter(|_| log.cells().all(|cell| cell.accuracy.is_none()) && !stop.is_cancelled())
    {
        // No cell can meet the threshold, and the first one's scores say why.
        let settings = grid.base.at(&cell.point)?;
        validation.pooled_decision(&settings, &validation.try_all(&settings)?)?;
    }
    // Files come before the report, so that they are written whatever becomes of standard output.
    let best = validation::best(log.cells(), metric).filter(|_| !stop.is_cancelled());
    let written = stop.run(|| write_best(matches, best, &grid, inputs, &validation));
    let printed = grid_report::print(&log, metric, as_json, shares == 1);
    let refit = written.transpose()?.flatten();
    let code = printed?;
    Ok(match refit {
        _ if stop.is_cancelled() => ExitCode::from(130),
        None | Some(Status::Converged) => code,
        Some(_) => ExitCode::from(3),
    })
}

/// Writes `--scores` and `--out` for the best cell, and says how the refit ended if there was one.
fn write_best(
    matches: &ArgMatches,
    best: Option<&Cell>,
    grid: &Grid,
    inputs: Inputs,
    validation: &Validation,
) -> Result<Option<Status>> {
    let scores = flags::path_given(matches, "scores");
    let out = flags::path_given(matches, "out");
    let Some(best) = best else {
        if scores.or(out).is_some() {
            output::say("warning", &"there is no best cell, so --out and --scores write nothing");
        }
        return Ok(None);
    };
    let settings = grid.base.at(&best.point)?;
    let scored = scores.map(|file| write_scores(file, validation, &validation.try_all(&settings)?)).transpose();
    let setup = Setup { settings, ..validation.prepared.setup.clone() };
    let refitted = out.map(|file| refit(Run::start(inputs, setup, false)?, validation, file)).transpose();
    scored.and(refitted)
}

/// What `file` holds of this search, once it is known that more can be added.
fn open_log(file: Option<&PathBuf>, search: &Search) -> Result<Log> {
    let empty = Log::new(search.clone());
    let Some(file) = file else { return Ok(empty) };
    std::fs::OpenOptions::new()
        .create(true)
        .append(true)
        .open(file)
        .map_err(|error| system::cannot_write(file, &error))?;
    let mut log = Log::read(&[file])?.unwrap_or(empty);
    log.paths.retain(|_, cells| !validation::log::timed_out(cells));
    Ok(log)
}

/// Refuses the log of another search, and says how much of this one is done.
fn take_up(file: &Path, log: &Log, search: &Search) -> Result<()> {
    if log.search != *search {
        return Err(Error::data(format!(
            "{} is the log of another search: its data, folds, grid or settings differ. Name another file.",
            file.display()
        )));
    }
    if !log.paths.is_empty() {
        output::say("note", &format!("{} already in {}", text::counted(log.paths.len(), "path"), file.display()));
    }
    Ok(())
}

/// Finishes a run and saves its model.
fn refit(mut run: Run, folds: &Validation, file: &Path) -> Result<Status> {
    let status = run.finish();
    if run.prepared().needs_folds() {
        run.prepared().adopt_folds(folds.try_all(run.settings()).map(|trials| folds.gathered(&trials)));
    }
    run.prepared().decided().threshold.clone()?;
    let figures = run.step_view().examine(&run.threads());
    output::say_findings(figures.findings.iter().filter(|finding| !run.prepared().findings().contains(finding)));

    figures.model.save(file).map(|()| status)
}

fn write_scores(file: &Path, validation: &Validation, trials: &[Trial]) -> Result<()> {
    let problem = &validation.prepared.problem;
    let scores = validation.pooled_scores(trials);
    let of_many = |cell: String| problem.classes.are_many().then_some(cell);
    system::write_atomically(file, |file| {
        let mut csv = Csv::new(file);
        csv.row(["row", "class", "fold", "score"].map(String::from).into_iter().chain(of_many("prediction".into())))?;
        for index in 0..scores.len() {
            let id = text::csv_cell(&problem.train.id(index));
            let class = text::csv_cell(problem.classes.name(problem.train.class[index]));
            let cells = [id, class, text::csv_cell(&validation.folds.name(index)), text::exact(scores.single(index))];
            csv.row(cells.into_iter().chain(of_many(text::csv_cell(problem.classes.name(scores.predicted(index))))))?;
        }
        csv.finish().map(drop)
    })
}
