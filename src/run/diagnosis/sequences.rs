//! What a set of sequences says of the kernel to use, and of its own background.

use super::{Code, Finding};
use crate::data::{Alphabet, Class, Part, Sequences, UNKNOWN};
use crate::diagnostic::{say, setting};
use crate::run::Prepared;
use crate::settings::{ModelKind, Setting};
use crate::text;

/// Classes differ much if their means are so many standard deviations apart, and by so much GC or such a factor in length.
const APART: f64 = 0.5;
const GC_GAP: f64 = 0.08;
const LENGTH_RATIO: f64 = 1.2;
/// A class with fewer rows has no mean to go by.
const FEWEST_ROWS: usize = 20;
/// Sequences are aligned if some position has a letter this much more often than the others do.
const LANDMARK: f64 = 0.35;
/// Shorter sequences are hardly peaks.
const SHORTEST_PEAK: usize = 30;

pub fn of_prepared(prepared: &Prepared) -> Vec<Finding> {
    let train = &prepared.problem.train;
    let Some(sequences) = train.x.sequences() else { return Vec::new() };
    let is_dna = sequences.alphabet == Alphabet::Dna;
    let gc = unmatched(prepared, gc_content, |low, high| is_dna && high - low >= GC_GAP, text::percent, "GC content");
    let letters = |length: f64| format!("{length:.0} letters");
    let length = unmatched(
        prepared,
        |sequence| sequence.len() as f64,
        |low, high| high >= LENGTH_RATIO * low,
        letters,
        "length",
    );

    let is_unset = |setting| prepared.settings().text(setting).is_none();
    let (shortest, longest) = sequences.length_range();
    let may_be_peaks = is_dna
        && sequences.total_letters() >= SHORTEST_PEAK * sequences.len()
        && train.least_count() >= FEWEST_ROWS
        && !(shortest == longest && is_aligned(train, sequences));
    let for_peaks =
        (may_be_peaks && is_unset(Setting::Kernel) && is_unset(Setting::Length)).then(|| longer_motifs(prepared));
    let for_aligned = (shortest == longest && !may_be_peaks && is_unset(Setting::Kernel)).then(|| {
        let text = format!(
            "All sequences have {longest} letters. If they are aligned, a kernel that knows positions may do better."
        );
        Finding::note(Code::EqualLengths, text).set(Setting::Kernel, "weighted-degree")
    });
    [gc, length, for_peaks, for_aligned].into_iter().flatten().collect()
}

fn longer_motifs(prepared: &Prepared) -> Finding {
    let why = "Binding sites are longer than 3 letters, and face either way.";
    match prepared.plan.model() {
        ModelKind::Svm => {
            let text = say!["{why} Allow mismatches, or for speed use ", setting!("length"), " 7."];
            Finding::note(Code::ShortMotifs, text).set(Setting::Kernel, "gkm")
        }
        ModelKind::Logistic => Finding::note(Code::ShortMotifs, why).set(Setting::Length, 7),
    }
    .set(Setting::Revcomp, true)
}

/// Of the known letters.
fn gc_content(sequence: &[u8]) -> f64 {
    let count = |is_counted: fn(u8) -> bool| sequence.iter().filter(|&&code| is_counted(code)).count() as f64;
    count(|code| code == 1 || code == 2) / count(|code| code != UNKNOWN).max(1.0)
}

/// A warning if the classes with the least and the greatest mean `measure` lie apart, and `is_much` of those means.
fn unmatched(
    prepared: &Prepared,
    measure: fn(&[u8]) -> f64,
    is_much: impl Fn(f64, f64) -> bool,
    spell: impl Fn(f64) -> String,
    what: &str,
) -> Option<Finding> {
    let train = &prepared.problem.train;
    let classes = &prepared.problem.classes;
    let sequences = train.x.sequences()?;
    let moments = |class: Class| {
        let values: ndarray::Array1<f64> = train.indices_of(class).map(|index| measure(sequences.get(index))).collect();
        (values.len() >= FEWEST_ROWS).then(|| (class, values.sum() / values.len() as f64, values.var(0.0)))
    };
    let mut by_mean: Vec<_> = classes.iter().filter_map(moments).collect();
    by_mean.sort_by(|a, b| a.1.total_cmp(&b.1));
    let [(lower, low, of_lower), .., (higher, high, of_higher)] = by_mean[..] else { return None };
    (is_much(low, high) && high - low > APART * of_lower.midpoint(of_higher).sqrt()).then(|| {
        let [first, second] =
            [(higher, high), (lower, low)].map(|(class, mean)| format!("{} in {}", spell(mean), classes.name(class)));
        let text = format!(
            "The classes differ in {what}: {first}, against {second}. A model can learn that in place of a motif."
        );
        Finding::warning(Code::UnmatchedBackground, text)
    })
}

/// Whether any class has a position that favours a letter.
fn is_aligned(train: &Part, sequences: &Sequences) -> bool {
    let has_landmark = |class: usize| {
        let mut counts = ndarray::Array2::<f64>::zeros((sequences.length_range().1, 4));
        let mut rows = 0.0;
        for index in train.indices_of(Class::at(class)).take(1000) {
            let known = sequences.get(index).iter().enumerate().filter(|(_, code)| **code != UNKNOWN);
            known.for_each(|(position, &code)| counts[[position, code.into()]] += 1.0);
            rows += 1.0;
        }
        let usual = counts.mean_axis(ndarray::Axis(0)).unwrap_or_default();
        (counts - usual).iter().any(|&excess| excess > LANDMARK * rows)
    };
    (0..train.counts().len()).any(has_landmark)
}
