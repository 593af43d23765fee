//! `marginscope gram` and `marginscope features`: the kernel matrix, and the φ(X) whose Gram matrix it is.

use std::io;
use std::process::ExitCode;

use clap::{ArgMatches, Command};

use super::output::{self, Csv};
use super::{Outcome, flags};
use crate::data::{ClassChoice, Classes, Features, Gaps, Preparation};
use crate::diagnostic::{Diagnostic, say};
use crate::error::{Error, Result};
use crate::formats::{self, Progress};
use crate::kernel::{FeatureMap, FittedKernel, KernelName, KernelSpec};
use crate::numeric::Threads;
use crate::run::diagnosis;
use crate::settings::{Group, SPECS, Setting};
use crate::text;

pub fn gram() -> Command {
    Command::new("gram")
        .about("Print the kernel matrix as CSV")
        .arg(flags::data())
        .args(flags::settings(flags::ALL_GROUPS))
}

pub fn features() -> Command {
    Command::new("features")
        .about("Print a kernel's explicit features as CSV")
        .arg(flags::data())
        .args(flags::settings(flags::ALL_GROUPS))
}

struct KernelInput {
    x: Features,
    preparation: Preparation,
    kernel_spec: KernelSpec,
    threads: Threads,
}

/// Every row in file order, or those of the classes that `--classes`, or `--positive` and `--negative`, keep.
fn prepare(matches: &ArgMatches, usual_kernel: KernelName) -> Result<KernelInput> {
    let (origin, settings) = flags::request(matches)?;
    let dataset = formats::read(&origin.data, &settings.read_options(), &Progress::default())?;
    let options = settings.problem_options(&dataset);
    let mut notes = dataset.provenance.notes.clone();

    let mut rows: Vec<u32> = (0..dataset.len() as u32).collect();
    if let Some(labels) =
        dataset.labels.as_ref().filter(|_| settings.is_given(Setting::Negative) || options.classes.lists_labels())
    {
        let choice = ClassChoice {
            positive: options.classes.positive.clone().filter(|_| settings.is_given(Setting::Negative)),
            ..options.classes.clone()
        };
        let classes = Classes::choose(&dataset.name, labels, &choice)?.of_rows(&dataset, &mut notes)?;
        rows.retain(|&row| classes[row as usize].is_some());
    }
    rows.retain(|&row| dataset.weight(row) > 0.0);
    let left_out = Gaps::find(&dataset, rows.iter().copied()).settle(options.missing, &mut notes)?;
    rows.retain(|row| left_out.binary_search(row).is_err());
    let preparation = Preparation::fit(&dataset, &rows, options.scale);
    if rows.is_empty() || preparation.width() == 0 && dataset.sequences().is_none() {
        return Err(Error::data(format!(
            "{} leaves no values to compute with. Check --use, --ignore and --missing.",
            dataset.name
        )));
    }
    let x = preparation.apply(&dataset, &rows, &mut notes)?;
    let kernel_spec =
        settings.params().kernel_spec(&dataset, &x, &|index| dataset.weight(rows[index]), usual_kernel)?;
    kernel_spec.kernel.check_lengths(&dataset, &rows, &x, None)?;
    let used = kernel_spec.settings();
    let is_idle = |setting, group| {
        group == Group::Model && used.iter().all(|used| used.0 != setting)
            || [Setting::Sample, Setting::Holdout, Setting::ClassWeight].contains(&setting)
    };
    let idle = SPECS.iter().filter(|spec| settings.is_given(spec.id) && is_idle(spec.id, spec.group));
    let why = " is ignored: it does not affect this kernel's matrix";
    notes.extend(idle.map(|spec| say![Diagnostic::setting(spec.name), why]));
    notes.iter().for_each(|note| output::say("note", note));
    output::say_findings(&diagnosis::of_sequences(&dataset, &rows, &x, &kernel_spec.kernel));
    Ok(KernelInput { x, preparation, kernel_spec, threads: Threads::new(settings.params().thread_count()) })
}

pub fn run_gram(matches: &ArgMatches) -> Outcome {
    let KernelInput { x, kernel_spec, threads, .. } = prepare(matches, KernelName::Rbf)?;
    let fitted = FittedKernel::fit(&kernel_spec, &x, &threads)?;
    let embedded = fitted.embed(&x, &threads);
    let all = (0..x.rows() as u32).collect::<Vec<_>>();
    let mut csv = Csv::new(io::stdout().lock());
    for band in all.chunks(96) {
        for (line, &row) in fitted.matrix(&embedded, band, &all, &threads).chunks_mut(all.len()).zip(band) {
            line[row as usize] = embedded.diagonal[row as usize];
            csv.row(line.iter().map(|&value| text::exact(value)))?;
        }
    }
    drop(csv.finish()?);
    Ok(ExitCode::SUCCESS)
}

pub fn run_features(matches: &ArgMatches) -> Outcome {
    let KernelInput { x, preparation, kernel_spec, threads } = prepare(matches, KernelName::Linear)?;
    let map = FeatureMap::fit(&kernel_spec, &x)?;
    let columns = preparation.feature_names();
    let mut csv = Csv::new(io::stdout().lock());
    csv.row((0..map.len()).map(|column| text::csv_cell(&map.name(map.key(column), &columns))))?;
    if let Some(phi) = map.apply(&x, &threads).matrix() {
        for row in 0..phi.rows() {
            let mut line = vec![0.0; map.len()];
            phi.row(row).add_to(&mut line, 1.0);
            csv.row(line.into_iter().map(text::exact))?;
        }
    }
    drop(csv.finish()?);
    Ok(ExitCode::SUCCESS)
}
