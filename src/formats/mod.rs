//! From bytes to a [`Dataset`]: the format is told from the content, and each format has its reader.

mod alphabet;
mod arff;
mod bed;
pub mod bundled;
mod decode;
mod delimited;
mod detect;
mod edits;
mod fasta;
mod genome;
mod genome_index;
mod gram;
mod libsvm;
mod lines;
mod negatives;
mod options;
mod progress;
mod records;
mod source;
mod table;
#[cfg(test)]
mod tests;
mod typed;
mod unpack;
mod vcf;

use std::path::Path;
use std::sync::Arc;

pub use edits::{EDITS_HEADING, RELABEL, REMOVE, read_edits};
pub use fasta::{Piece, each_piece};
pub use genome::Genome;
pub use gram::missing as missing_gram;
#[cfg(feature = "python")]
pub use gram::of_array as gram_of_array;
pub use negatives::Negatives;
pub use options::{Layout, ReadOptions, Rules, Schema};
pub use progress::Progress;
pub use source::Source;
pub use vcf::{Variant, Variants};

use crate::data::{Dataset, Format, Preparation, merged_note};
use crate::diagnostic::{say, setting};
use crate::error::{Error, Result};
use crate::text;
use detect::format_of;
use lines::Lines;
use unpack::{Unpacked, unpack};

/// Takes the rows read so far whenever they fill `bytes`, and says whether to go on.
pub struct Batches<'a> {
    bytes: usize,
    take: &'a mut dyn FnMut(Dataset) -> bool,
}

impl Batches<'_> {
    /// For a file that is read whole.
    fn none() -> Self {
        // A closure that captures nothing takes no memory to leak.
        Self { bytes: usize::MAX, take: Box::leak(Box::new(|_| true)) }
    }

    fn takes_none(&self) -> bool {
        self.bytes == usize::MAX
    }

    /// To be called before a row is added, so that the last batch is never empty.
    fn offer(&mut self, held: usize, batch: impl FnOnce() -> Result<Dataset>) -> Result<()> {
        (held < self.bytes || (self.take)(batch()?)).then_some(()).ok_or_else(|| Error::data("reading was called off"))
    }
}

/// Visits a file's rows about `bytes` at a time, so that it need never be held whole. It stops at the first error.
pub fn each_batch<E: From<Error>>(
    sources: &[Source],
    options: &ReadOptions,
    bytes: usize,
    mut visit: impl FnMut(Dataset) -> std::result::Result<(), E>,
) -> std::result::Result<(), E> {
    let mut failure = None;
    let take = &mut |batch| visit(batch).map_err(|error| failure = Some(error)).is_ok();
    let last = read_in_batches(sources, options, &Progress::default(), &mut Batches { bytes, take });
    failure.map_or(Ok(()), Err)?;
    visit(last?)
}

/// Reads one file, or two of sequences: the positives, then the negatives.
pub fn read(sources: &[Source], options: &ReadOptions, progress: &Progress) -> Result<Dataset> {
    read_in_batches(sources, options, progress, &mut Batches::none())
}

/// As [`read`], returning only the rows that `batches` has not taken.
fn read_in_batches(
    sources: &[Source],
    options: &ReadOptions,
    progress: &Progress,
    batches: &mut Batches,
) -> Result<Dataset> {
    if let Some(file) = &options.gram {
        return read_beside_gram(sources, file, options, progress);
    }
    let mut dataset = match sources {
        [Source::Toy(toy)] => table::with_chosen_columns(toy.generate(options.seed), options)?,
        [source] => match unpack(source, progress)? {
            Unpacked::Text(first, rest) => {
                read_text(Lines::new(source.name(), &first, rest, options.charset())?, options, batches)?
            }
            Unpacked::Typed(stored) => match gram::trained_rows(options) {
                Some(trained) => gram::alone_in_matrix(&stored, trained, progress)?,
                None if options.wants_gram => return Err(gram::missing()),
                None => with_provenance(typed::read(&stored, options, progress, batches)?, &[], options),
            },
        },
        [positives, negatives] => {
            let open = |source: &Source| match unpack(source, progress)? {
                Unpacked::Text(first, rest) => Lines::new(source.name(), &first, rest, options.charset()),
                Unpacked::Typed(stored) => Err(not_of_a_pair(&stored.name)),
            };
            let mut pair = [open(positives)?, open(negatives)?];
            let [first, second] = pair.each_mut().map(|lines| match format_of(lines, options)? {
                format @ (Format::Fasta | Format::Bed) => Ok(format),
                Format::Csv
                | Format::Libsvm
                | Format::Arff
                | Format::Parquet
                | Format::Xlsx
                | Format::Npy
                | Format::Npz
                | Format::Toy => Err(not_of_a_pair(&lines.name)),
            });
            with_provenance(records::read_pair(&mut pair, [first?, second?], options)?, &pair, options)
        }
        _ => return Err(Error::usage("give one data file, or two FASTA files: the positives, then the negatives")),
    };
    if dataset.is_empty() {
        return Err(Error::data(format!("{} has no rows of data. Check that it was saved whole.", dataset.name)));
    }
    let takes_negatives = sources.len() == 1 && [Format::Fasta, Format::Bed].contains(&dataset.provenance.format);
    if options.negatives.is_some() && options.like.is_none() && !takes_negatives {
        return Err(Error::usage(say![
            setting!("negatives"),
            " is for one FASTA or BED file, of positives alone. Leave it out."
        ]));
    }
    if options.weight.is_some() && options.like.is_none() && dataset.weights.is_none() {
        return Err(Error::data(say![
            setting!("weight"),
            format!(" names a table's column, and {} has none to give. Leave it out.", dataset.name)
        ]));
    }
    Arc::make_mut(&mut dataset.provenance).chosen = options.chosen.clone();
    Ok(dataset)
}

fn not_of_a_pair(file: &str) -> Error {
    let advice = "Give one file that holds the labels too, and a file to test on with --test.";
    Error::usage(format!("two files must both be FASTA or BED, and {file} is not. {advice}"))
}

fn read_text(mut lines: Lines, options: &ReadOptions, batches: &mut Batches) -> Result<Dataset> {
    let format = format_of(&mut lines, options)?;
    let dataset = match (format, gram::trained_rows(options)) {
        (Format::Fasta | Format::Bed, _) => records::read(&mut lines, format, options, batches),
        (Format::Arff, _) => arff::read(&mut lines, options, batches),
        (Format::Libsvm, Some(_)) => {
            gram::from_libsvm(libsvm::read(&mut lines, options, &mut Batches::none())?, options)
        }
        (Format::Libsvm, None) => gram::from_libsvm(libsvm::read(&mut lines, options, batches)?, options),
        (Format::Csv | Format::Toy, Some(trained)) => gram::alone(&mut lines, trained),
        (Format::Csv | Format::Toy, None) if options.wants_gram => Err(gram::missing()),
        (Format::Csv | Format::Toy, None) => delimited::read(&mut lines, options, batches),
        (Format::Parquet | Format::Xlsx | Format::Npy | Format::Npz, _) => Err(Error::data(say![
            format!("{} is text, and not {}. Leave out ", lines.name, format.name()),
            setting!("format"),
            "."
        ])),
    }?;
    Ok(with_provenance(dataset, &[lines], options))
}

/// The data gives only the rows' ids, labels and weights.
fn read_beside_gram(sources: &[Source], file: &Path, options: &ReadOptions, progress: &Progress) -> Result<Dataset> {
    if options.like.as_ref().is_some_and(|schema| !schema.is_gram) {
        return Err(Error::usage(say![
            setting!("gram"),
            " is for a model of the precomputed kernel, and this is not one. Leave it out."
        ]));
    }
    let of_labels = |schema: Schema| Schema { preparation: Preparation::Table(Vec::new()), is_gram: false, ..schema };
    let plain =
        ReadOptions { gram: None, wants_gram: false, like: options.like.clone().map(of_labels), ..options.clone() };
    gram::beside(read(sources, &plain, progress)?, file, options, progress)
}

fn with_provenance(mut dataset: Dataset, files: &[Lines], options: &ReadOptions) -> Dataset {
    let unlabelled: Vec<u32> = (dataset.labels.iter())
        .flat_map(|labels| (0..dataset.len() as u32).filter(|&row| labels.name_of(row as usize).is_none()))
        .collect();
    let note = (options.needs_label && !unlabelled.is_empty()).then(|| {
        let count = text::counted(unlabelled.len(), "row");
        let which = dataset.name_rows(&unlabelled);
        let note = say!["left out {count} with no label ({which})"].in_file(&dataset.name);
        match dataset.labels.as_ref().and_then(|labels| labels.caveat()) {
            Some(caveat) => say![note, ".", caveat],
            None => note,
        }
    });
    let merged = dataset.labels.as_ref().and_then(|labels| Some(format!("{} in the labels", labels.merged.as_ref()?)));
    let provenance = Arc::make_mut(&mut dataset.provenance);
    provenance.notes.extend(note);
    provenance.notes.extend(merged_note(&dataset.name, merged.as_slice()));
    provenance.guesses.insert(0, ("format", provenance.format.name().into()));
    if let Some(first) = files.first() {
        provenance.guesses.insert(1, ("charset", first.decoding.encoding().name().to_lowercase()));
    }
    for Lines { name, decoding, .. } in files {
        provenance.fingerprint = provenance.fingerprint.rotate_left(7) ^ decoding.checksum();
        provenance.spelling.is_utf8_by_force |= decoding.has_faults && decoding.encoding() == encoding_rs::UTF_8;
        if decoding.is_guessed && decoding.encoding() != encoding_rs::UTF_8 {
            let charset = decoding.encoding().name();
            provenance
                .notes
                .push(say!["not UTF-8, so read as {charset}; ", setting!("charset"), " overrides"].in_file(name));
        }
    }
    dataset
}
