//! What the data and the settings say before any step is taken.

use super::finding::{Code, Finding};
use super::{classes, coded, repeats};
use crate::data::{Column, Content, Dataset, Features, MISSING, Matrix, Part, Scale, Values};
use crate::diagnostic::{Diagnostic, say};
use crate::kernel::{FittedKernel, Kernel};
use crate::numeric::{self, Threads};
use crate::run::Prepared;
use crate::settings::{Optimizer, Setting, default_gamma, join_list, split_list};
use crate::text;

pub fn of_prepared(prepared: &Prepared) -> Vec<Finding> {
    let problem = &prepared.problem;
    let plan = &prepared.plan;
    let train = &problem.train;
    let kernel = &plan.kernel_spec.kernel;
    let test_file = problem.test.iter().map(|test| &test.dataset).filter(|test| test.name != train.dataset.name);
    let of_reading = [&train.dataset].into_iter().chain(test_file).flat_map(|file| file.provenance.notes.clone());

    let mut findings: Vec<Finding> = notes(Code::Reading, of_reading).collect();
    findings.extend(notes(Code::Rows, problem.notes.clone()));
    findings.extend(of_ignored(prepared));
    // A kernel matrix's columns are no features.
    let of_columns = |check: fn(&Prepared) -> Option<Finding>| {
        (!train.dataset.provenance.is_gram).then(|| check(prepared)).flatten()
    };
    findings.extend(
        [
            of_columns(uneven_scales),
            scaled_sparse(prepared),
            kernel_width(prepared),
            of_columns(giveaway),
            of_columns(stray_value),
            classes::rare(prepared),
            coded::coded_categories(prepared),
        ]
        .into_iter()
        .flatten(),
    );
    findings.extend(repeats::of_prepared(prepared));
    findings.extend(of_sequences(&train.dataset, &train.rows, &train.x, kernel));
    if let Some(test) = &problem.test {
        let trained = train.x.sequences().map(|sequences| sequences.length_range());
        findings.extend(notes(Code::OddSequences, kernel.odd_sequences(&test.dataset, &test.rows, &test.x, trained)));
    }
    if !kernel.is_definite() {
        findings.push(Finding::warning(Code::IndefiniteKernel, format!(
            "This {} kernel is not positive semi-definite: SMO ends at a local optimum, and |w|, the margin and the gap are not defined.",
            kernel.name()
        )));
    }
    if plan.optimizer() == Optimizer::Cd {
        findings.push(Finding::note(Code::PenalisedBias, "Coordinate descent penalises the bias, as LIBLINEAR does, so it solves a slightly different problem from SMO."));
    }
    findings.extend(super::sequences::of_prepared(prepared));
    findings.extend(super::definiteness::of_prepared(prepared));
    findings
}

fn notes(code: Code, texts: impl IntoIterator<Item = Diagnostic>) -> impl Iterator<Item = Finding> {
    texts.into_iter().map(move |text| Finding::note(code, text))
}

/// The settings that were given and do not apply.
fn of_ignored(prepared: &Prepared) -> impl Iterator<Item = Finding> {
    let ignored = prepared.settings().ignored(&prepared.plan, &prepared.problem).into_iter();
    notes(Code::IgnoredSetting, ignored.map(|(spec, why)| say![Diagnostic::setting(spec.name), " is ignored: ", why]))
}

/// Sequences that a kernel can make little of.
pub fn of_sequences(dataset: &Dataset, rows: &[u32], x: &Features, kernel: &Kernel) -> Vec<Finding> {
    let Some((sequences, counting)) = x.sequences().zip(kernel.counting()) else { return Vec::new() };
    let split = counting.split.filter(|&split| split >= sequences.length_range().1).map(|split| {
        Finding::warning(Code::SplitPastEnd, format!("The split after letter {split} is past every sequence's end."))
            .unset(Setting::Split)
    });
    notes(Code::OddSequences, kernel.odd_sequences(dataset, rows, x, None)).chain(split).collect()
}

fn uneven_scales(prepared: &Prepared) -> Option<Finding> {
    let problem = &prepared.problem;
    let plan = &prepared.plan;
    let matrix = problem.train.x.matrix()?;
    let is_scaled = prepared.settings().problem_options(&problem.train.dataset).scale != Scale::None;
    let is_indifferent = matches!(plan.optimizer(), Optimizer::Newton | Optimizer::Lbfgs) && !plan.is_penalised();
    if is_scaled || is_indifferent {
        return None;
    }
    // A rare sparse feature has a small deviation however it is scaled, so sparse columns go by their largest value.
    let mut sizes = vec![0.0f64; matrix.width()];
    match &**matrix {
        Matrix::Dense(_) => {
            let moments = problem.train.moments(&Threads::new(plan.threads))?;
            // To these methods a column far from zero is as large as one that varies widely.
            let feels_offsets = matches!(plan.optimizer(), Optimizer::Gd | Optimizer::Cd)
                || matches!(plan.kernel_spec.kernel, Kernel::Poly { .. } | Kernel::Tanh { .. });
            sizes = (&moments.variance + moments.mean.pow2() * f64::from(feels_offsets)).sqrt().to_vec();
        }
        Matrix::Sparse(sparse) => sparse
            .columns
            .iter()
            .zip(&sparse.values)
            .for_each(|(&j, value)| sizes[j as usize] = sizes[j as usize].max(value.abs())),
    }
    let mut ranked: Vec<usize> = (0..sizes.len()).filter(|&column| sizes[column] > 0.0).collect();
    ranked.sort_unstable_by(|&a, &b| sizes[a].total_cmp(&sizes[b]));
    let small = *ranked.get(ranked.len() / 4)?;
    let large = *ranked.last()?;
    let names = problem.preparation.feature_names();
    let ratio = sizes[large] / sizes[small];
    let text = format!(
        "Scales differ: {} is {} times the size of {}, so it dominates the fit.",
        names.get(large),
        text::grouped(ratio.min(1e18) as u64),
        names.get(small)
    );
    (ratio >= 100.0).then(|| Finding::warning(Code::UnevenScales, text).set(Setting::Scale, "standard"))
}

/// Sparse ARFF is scaled like any ARFF file, though it mostly holds counts.
fn scaled_sparse(prepared: &Prepared) -> Option<Finding> {
    let dataset = &prepared.problem.train.dataset;
    let is_sparse = matches!(dataset.content, Content::Sparse { .. });
    let is_by_default = prepared.settings().params().scale.is_none();
    let text =
        "Dividing by the standard deviation makes the rarest features the largest. Counts often fit better unscaled.";
    (is_sparse && is_by_default && !prepared.is_unscaled())
        .then(|| Finding::note(Code::ScaledSparse, text).set(Setting::Scale, "none"))
}

/// A width so small that K is nearly the identity, or so large that it is nearly constant.
fn kernel_width(prepared: &Prepared) -> Option<Finding> {
    let x = &prepared.problem.train.x;
    let kernel_spec = &prepared.plan.kernel_spec;
    let setting = if matches!(kernel_spec.kernel, Kernel::Gaussian { .. }) { Setting::Sigma } else { Setting::Gamma };
    let name = setting.name();
    let gamma = kernel_spec.kernel.decay()?;
    let given = prepared.settings().text(setting)?;
    let threads = Threads::new(prepared.plan.threads);
    let usual = default_gamma(prepared.problem.train.moments(&threads)?);
    let mend = |extreme: [&str; 2], effect: &str| {
        let (extreme, value) =
            if setting == Setting::Sigma { (extreme[1], (0.5 / usual).sqrt()) } else { (extreme[0], usual) };
        Finding::warning(
            Code::KernelWidth,
            format!("{name} = {given} is so {extreme} that the kernel matrix is nearly {effect}."),
        )
        .set(setting, text::short(value))
    };
    if gamma < 1e-3 * usual {
        return Some(mend(["small", "large"], "constant: all rows look alike"));
    }
    if gamma < 3.0 * usual {
        return None;
    }
    let fitted = FittedKernel::fit(kernel_spec, x, &threads).ok()?;
    let embedded = fitted.embed(x, &threads);
    let all = (0..x.rows() as u32).collect::<Vec<_>>();
    let sample: Vec<u32> = all.iter().copied().step_by(all.len().div_ceil(24)).collect();
    let values = fitted.matrix(&embedded, &sample, &all, &threads);
    let is_alone = |line: &&[f64]| line.iter().filter(|&&value| value < 1.0 - 1e-12).all(|&value| value < 0.02);
    (10 * values.chunks(all.len()).filter(is_alone).count() > 6 * sample.len())
        .then(|| mend(["large", "small"], "the identity: each row resembles only itself, so the model memorises"))
}

/// One value so far from the rest of its column that scaling flattens them all, such as 99999 for "unknown".
fn stray_value(prepared: &Prepared) -> Option<Finding> {
    let train = &prepared.problem.train;
    train.dataset.columns().iter().find_map(|column| {
        let Values::Numbers(numbers) = &column.values else { return None };
        let present = || train.rows.iter().map(|&row| (row, numbers[row as usize])).filter(|value| !value.1.is_nan());
        let (row, extreme) = present().max_by(|a, b| a.1.abs().total_cmp(&b.1.abs())).filter(|_| train.len() >= 30)?;
        let (low, high) = numeric::extent(present().map(|value| value.1).filter(|&value| value != extreme))?;
        let is_rare = 20 * present().filter(|value| value.1 == extreme).count() <= train.len();
        (is_rare && low < high && (extreme - low).abs() > 1000.0 * (high - low)).then(|| {
            let name = &column.name;
            let at = train.dataset.name_rows(&[row]);
            let [extreme, low, high] = [extreme, low, high].map(text::short);
            Finding::warning(Code::StrayValue, format!("Column {name} has {extreme} at {at}, and its other values lie from {low} to {high}. If it means unknown, empty the cell."))
        })
    })
}

/// A column from which the label can be read off.
fn giveaway(prepared: &Prepared) -> Option<Finding> {
    let train = &prepared.problem.train;
    let settings = prepared.settings();
    let columns = train.dataset.columns();
    if columns.len() < 2 || train.least_count() < 5 {
        return None;
    }
    let (column, is_blatant) =
        columns.iter().filter_map(|column| Some((column, tells_label(column, train)?))).max_by_key(|found| found.1)?;
    let text = format!("Column {} gives the label away: it alone tells every row's class.", column.name);
    if !is_blatant {
        return Some(Finding::note(
            Code::LabelGivenAway,
            if prepared.problem.classes.are_many() {
                format!("Thresholds on column {} separate the classes by themselves.", column.name)
            } else {
                format!("One threshold on column {} separates the classes by itself.", column.name)
            },
        ));
    }
    let ignored =
        [settings.text(Setting::Ignore).map(split_list).unwrap_or_default(), vec![column.name.clone()]].concat();
    Some(Finding::warning(Code::LabelGivenAway, text).set(Setting::Ignore, join_list(&ignored)))
}

/// Whether a column that separates the classes does so more cleanly than a measurement would.
fn tells_label(column: &Column, train: &Part) -> Option<bool> {
    let rows = train.rows.iter().map(|&row| row as usize).zip(train.class.iter().map(|class| class.index()));
    match &column.values {
        Values::Numbers(numbers) => {
            let mut ranges = vec![(f64::INFINITY, f64::NEG_INFINITY); train.counts().len()];
            let gap_between = |a: (f64, f64), b: (f64, f64)| (b.0 - a.1).max(a.0 - b.1);
            let mut gap = f64::INFINITY;
            let mut present = 0;
            for (row, class) in rows.filter(|&(row, _)| !numbers[row].is_nan()) {
                ranges[class] = (ranges[class].0.min(numbers[row]), ranges[class].1.max(numbers[row]));
                present += 1;
                let others = (0..ranges.len()).filter(|&other| other != class);
                gap = others.map(|other| gap_between(ranges[class], ranges[other])).fold(gap, f64::min);
                (gap > 0.0).then_some(())?;
            }
            let (narrowest, widest) = numeric::extent(ranges.iter().map(|(low, high)| high - low))?;
            // A cost or a date that is 0 for one whole class was recorded after the outcome.
            let is_blatant = gap > widest / 2.0 || narrowest == 0.0;
            (gap.is_finite() && 10 * present >= 9 * train.len()).then_some(is_blatant)
        }
        Values::Categories { names, codes, .. } => {
            let mut sides = vec![None; names.len() + 1];
            for (row, side) in rows {
                let code = if codes[row] == MISSING { names.len() } else { codes[row] as usize };
                (*sides[code].get_or_insert(side) == side).then_some(())?;
            }
            (5 * names.len() <= train.len()).then_some(true)
        }
    }
}
