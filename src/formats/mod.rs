//! From bytes to a [`Dataset`]: the format is told from the content, and each format has its reader.

mod alphabet;
mod arff;
pub mod bundled;
mod decode;
mod delimited;
mod detect;
mod edits;
mod fasta;
mod libsvm;
mod lines;
mod options;
mod progress;
mod source;
mod table;
#[cfg(test)]
mod tests;
mod unpack;

use std::sync::Arc;

pub use edits::{EDITS_HEADING, RELABEL, REMOVE, read_edits};
pub use options::{Layout, ReadOptions, Rules, Schema};
pub use progress::Progress;
pub use source::Source;

use crate::data::{Dataset, Format, merged_note};
use crate::diagnostic::{say, setting};
use crate::error::{Error, Result};
use crate::text;
use detect::format_of;
use lines::Lines;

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
    let mut dataset = match sources {
        [Source::Toy(toy)] => table::with_chosen_columns(toy.generate(options.seed), options)?,
        [source] => {
            let mut lines = Lines::open(source, options.charset(), progress)?;
            let dataset = match format_of(&mut lines, options)? {
                Format::Fasta => fasta::read(&mut lines, options, batches),
                Format::Arff => arff::read(&mut lines, options, batches),
                Format::Libsvm => libsvm::read(&mut lines, options, batches),
                Format::Csv | Format::Toy => delimited::read(&mut lines, options, batches),
            }?;
            with_provenance(dataset, &[lines], options)
        }
        [positives, negatives] => {
            let open = |source| Lines::open(source, options.charset(), progress);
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
    if options.weight.is_some() && options.like.is_none() && dataset.weights.is_none() {
        return Err(Error::data(say![
            setting!("weight"),
            format!(" names a table's column, and {} has none to give. Leave it out.", dataset.name)
        ]));
    }
    Arc::make_mut(&mut dataset.provenance).chosen = options.chosen.clone();
    Ok(dataset)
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
    provenance.guesses.insert(1, ("charset", files[0].decoding.encoding().name().to_lowercase()));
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
