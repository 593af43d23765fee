//! From bytes to a [`Dataset`]: the format is told from the content, and each format has its reader.

mod arff;
pub mod bundled;
mod delimited;
mod dialect;
mod fasta;
mod libsvm;
mod lines;
mod source;
mod table;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use lines::Progress;
pub use source::Source;

use crate::data::{Alphabet, Dataset, Format, Preparation, Spelling};
use crate::error::{Error, Result};
use crate::text;
use lines::Lines;

/// The user's answers to what a reader would otherwise guess.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ReadOptions {
    pub format: Option<Format>,
    pub charset: Option<&'static encoding_rs::Encoding>,
    pub separator: Option<u8>,
    pub decimal_comma: Option<bool>,
    pub header: Option<bool>,
    pub skip: Option<usize>,
    pub label: Option<String>,
    pub id: Option<String>,
    pub ignore: Vec<String>,
    pub only: Vec<String>,
    pub sequence: Option<String>,
    pub group: Option<String>,
    pub alphabet: Option<Alphabet>,
    /// Seeds the toys.
    pub seed: u64,
    /// Whether a table with no evident label is an error, and a row with none is left out.
    pub needs_label: bool,
    /// Set when the file is to be scored, so that its columns are read as they were in training.
    pub like: Option<Schema>,
}

/// What a training file looked like.
#[derive(Debug, Clone, PartialEq)]
pub struct Schema {
    pub preparation: Preparation,
    pub label: Option<String>,
    pub sequence: Option<String>,
    pub spelling: Spelling,
}

impl Schema {
    pub fn options(self, given: ReadOptions) -> ReadOptions {
        let alphabet = if let Preparation::Sequences(alphabet) = self.preparation { Some(alphabet) } else { None };
        ReadOptions { like: Some(self), alphabet, ..given }
    }
}

/// Takes the rows read so far whenever they fill `bytes`, and says whether to go on.
pub struct Batches<'a> {
    pub bytes: usize,
    pub take: &'a mut dyn FnMut(Dataset) -> bool,
}

impl Batches<'_> {
    /// To be called before a row is added, so that the last batch is never empty.
    fn offer(&mut self, held: usize, batch: impl FnOnce() -> Result<Dataset>) -> Result<()> {
        (held < self.bytes || (self.take)(batch()?)).then_some(()).ok_or_else(|| Error::data("reading was called off"))
    }
}

/// Reads one file, or two FASTA files: the positives, then the negatives.
pub fn read(sources: &[Source], options: &ReadOptions, progress: &Progress) -> Result<Dataset> {
    read_in_batches(sources, options, progress, &mut Batches { bytes: usize::MAX, take: &mut |_| true })
}

/// As [`read`], returning only the rows that `batches` has not taken.
pub fn read_in_batches(
    sources: &[Source],
    options: &ReadOptions,
    progress: &Progress,
    batches: &mut Batches,
) -> Result<Dataset> {
    let dataset = match sources {
        [Source::Toy(toy)] => table::with_chosen_columns(toy.generate(options.seed), options)?,
        [source] => {
            let mut lines = Lines::open(source, options.charset, progress)?;
            let dataset = match format_of(&mut lines, options)? {
                Format::Fasta => fasta::read(&mut lines, options, batches),
                Format::Arff => arff::read(&mut lines, options, batches),
                Format::Libsvm => libsvm::read(&mut lines, options, batches),
                Format::Csv | Format::Toy => delimited::read(&mut lines, options, batches),
            }?;
            with_provenance(dataset, &[lines], options)
        }
        [positives, negatives] => {
            let open = |source| Lines::open(source, options.charset, progress);
            let mut pair = [open(positives)?, open(negatives)?];
            for lines in &mut pair {
                if format_of(lines, options)? != Format::Fasta {
                    let advice = "Give one file, and a file to test on with --test.";
                    return Err(Error::usage(format!(
                        "two files must both be FASTA, and {} is not. {advice}",
                        lines.name
                    )));
                }
            }
            with_provenance(fasta::read_pair(&mut pair, options)?, &pair, options)
        }
        _ => return Err(Error::usage("give one data file, or two FASTA files: the positives, then the negatives")),
    };
    if dataset.is_empty() {
        return Err(Error::data(format!("{} has no rows of data. Check that it was saved whole.", dataset.name)));
    }
    Ok(dataset)
}

fn with_provenance(mut dataset: Dataset, files: &[Lines], options: &ReadOptions) -> Dataset {
    let unlabelled: Vec<u32> = (dataset.labels.iter())
        .flat_map(|labels| (0..dataset.len() as u32).filter(|&row| labels.name_of(row as usize).is_none()))
        .collect();
    let note = (options.needs_label && !unlabelled.is_empty()).then(|| {
        let (count, which) = (text::counted(unlabelled.len(), "row"), dataset.name_rows(&unlabelled));
        format!("{}: left out {count} with no label ({which})", dataset.name)
    });
    let reading = Arc::make_mut(&mut dataset.reading);
    reading.notes.extend(note);
    reading.guesses.insert(0, ("format", reading.format.name().into()));
    reading.guesses.insert(1, ("charset", files[0].charset().into()));
    for lines in files {
        reading.fingerprint = reading.fingerprint.rotate_left(7) ^ lines.checksum();
        if lines.guessed_legacy_charset() {
            reading.notes.push(format!("{}: not UTF-8, so read as Windows-1252; --charset overrides", lines.name));
        }
    }
    dataset
}

fn format_of(lines: &mut Lines, options: &ReadOptions) -> Result<Format> {
    let name = lines.name.clone();
    let head = lines.head()?;
    let mut filled = head.iter().map(|line| line.trim()).filter(|line| !line.is_empty()).peekable();
    if filled.peek().is_none() {
        return Err(Error::data(format!("{name} is empty. Give a file with a row for each example.")));
    }
    let first_past = |comments: &[char]| filled.clone().find(|line| !line.starts_with(comments)).unwrap_or_default();
    let starts = |line: &str, word: &str| line.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    Ok(match options.format {
        Some(format) => format,
        None if first_past(&[';', '#']).starts_with('>') => Format::Fasta,
        None if ["@relation", "@attribute"].iter().any(|word| starts(first_past(&['%']), word)) => Format::Arff,
        None if libsvm::resembles(filled.clone()) => Format::Libsvm,
        None if starts(first_past(&[]), "@") && filled.clone().nth(2).is_some_and(|line| line.starts_with('+')) => {
            return Err(Error::data(format!(
                "{name} looks like FASTQ. Convert it to FASTA, for example with `seqtk seq -a`."
            )));
        }
        None if ["{\"", "[{"].iter().any(|word| starts(first_past(&[]), word))
            || ["{", "["].contains(&first_past(&[])) =>
        {
            return Err(Error::data(format!(
                "{name} looks like JSON, which is not a data format here. Save the table as CSV."
            )));
        }
        None => Format::Csv,
    })
}
