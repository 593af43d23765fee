//! FASTA: one file with `label=NAME` in its headers, or a file for each class.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::lines::{LONGEST, Lines};
use super::{Batches, ReadOptions, alphabet};
use crate::data::{Content, Dataset, Format, Labels, Matching, Provenance, RowIds, Sequences, Tally, Texts};
use crate::diagnostic::{say, setting};
use crate::error::{Error, Result};
use crate::text;

#[derive(Default)]
struct Records {
    headers: Texts,
    header_bytes: usize,
    lines: Vec<u32>,
    letters: Vec<u8>,
    ends: Vec<usize>,
}

pub fn read(lines: &mut Lines, options: &ReadOptions, batches: &mut Batches) -> Result<Dataset> {
    let mut records = Records::default();
    let name = lines.name.clone();
    records
        .read(lines, &mut |records, held| batches.offer(held, || labelled(std::mem::take(records), &name, options)))?;
    labelled(records, &name, options)
}

fn labelled(records: Records, name: &str, options: &ReadOptions) -> Result<Dataset> {
    let unlabelled: Vec<usize> =
        (0..records.lines.len()).filter(|&row| label_in(records.headers.get(row)).is_none()).collect();
    if let Some(&first) = unlabelled.first().filter(|_| options.needs_label) {
        let ids = records.ids();
        let count = text::counted(unlabelled.len(), "header");
        let which = text::some_of(unlabelled.iter().map(|&row| ids.get(row)), 5);
        let advice = "Put label=NAME in each header, or give two files: the positives, then the negatives.";
        return Err(Error::at_line(name, records.lines[first], format!("no label in {count} ({which}). {advice}")));
    }
    let mut tally = Tally::new(options.matching());
    records.headers.iter().for_each(|header| tally.push(label_in(header)));
    let labels = (unlabelled.len() < records.lines.len()).then(|| Labels::new(None, tally));
    records.into_dataset(name.into(), labels, options)
}

pub fn read_pair(files: &mut [Lines; 2], options: &ReadOptions) -> Result<Dataset> {
    let mut records = Records::default();
    let mut tally = Tally::new(options.matching());
    let paths = [files[0].name.clone(), files[1].name.clone()];
    let differ = |names: &[String; 2]| {
        Matching::AnyCase.key(&names[0]) != Matching::AnyCase.key(&names[1]) && !names.contains(&String::new())
    };
    let given_twice = || {
        Error::usage(format!("{} is given twice. Give the positives, then a different file of negatives.", paths[0]))
    };
    let names =
        [paths.each_ref().map(|path| stem(path)), paths.clone()].into_iter().find(differ).ok_or_else(given_twice)?;
    if crate::system::is_same_file(Path::new(&paths[0]), Path::new(&paths[1])) {
        return Err(given_twice());
    }
    // A pair to be scored stands for the classes of the pair that was trained on.
    let names = options.like.as_ref().and_then(|schema| schema.spelling.pair.clone()).unwrap_or(names);
    for (lines, class) in files.iter_mut().zip(&names) {
        let before = records.lines.len();
        records.read(lines, &mut |_, _| Ok(()))?;
        (before..records.lines.len()).for_each(|_| tally.push(Some(class)));
    }
    let mut labels = Labels::new(None, tally);
    labels.given_positive = labels.codes.first().copied();
    let mut dataset = records.into_dataset(paths.join(" + "), Some(labels), options)?;
    Arc::make_mut(&mut dataset.provenance).spelling.pair = Some(names);
    Ok(dataset)
}

fn stem(path: &str) -> String {
    let name = Path::new(path.strip_suffix(".gz").unwrap_or(path)).file_stem();
    name.map(|name| name.to_string_lossy().trim().to_owned()).unwrap_or_default()
}

fn label_in(header: &str) -> Option<&str> {
    let lower = header.to_ascii_lowercase();
    let starts_a_word = |&(at, _): &(usize, &str)| !header[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_');
    let rest = header[lower.match_indices("label=").find(starts_a_word)?.0 + "label=".len()..].trim_start();
    let label = match rest.chars().next()? {
        quote @ ('"' | '\'') => rest[1..].split(quote).next(),
        _ => rest.split(|c: char| c.is_whitespace() || ",;|]".contains(c)).next(),
    };
    label.filter(|label| !label.trim().is_empty())
}

impl Records {
    /// `between` is called before each record with the bytes held, and may take the records so far.
    fn read(&mut self, lines: &mut Lines, between: &mut dyn FnMut(&mut Self, usize) -> Result<()>) -> Result<()> {
        let before = self.lines.len();
        let mut record_start = 0;
        while lines.advance()? {
            let line = lines.text().trim();
            if let Some(header) = line.strip_prefix('>') {
                let mut used = header.split_whitespace().take(1).chain(label_in(header));
                if lines.decoding.has_faults && used.any(|word| lines.is_garbled(word)) {
                    return Err(lines.garbled(lines.number, "this sequence's id or label"));
                }
                between(self, self.held())?;
                self.headers.push(header.trim());
                self.lines.push(lines.number);
                self.ends.push(self.letters.len());
                (self.header_bytes, record_start) = (self.header_bytes + 64 + header.len(), self.letters.len());
            } else if !line.is_empty() && !line.starts_with([';', '#']) {
                let Some(end) = self.ends.get_mut(before..).and_then(<[usize]>::last_mut) else {
                    return Err(
                        lines.error("letters come before the first header. Start each sequence with a line like >ID.")
                    );
                };
                // A final * marks a protein's end. Spaces and digits are the layout of GenBank's listings.
                let line = line.strip_suffix('*').unwrap_or(line);
                if line.bytes().fold(true, |all, byte| all & byte.is_ascii_alphabetic()) {
                    self.letters.extend_from_slice(line.as_bytes());
                } else if lines.is_garbled(line) {
                    return Err(lines.garbled(lines.number, "this sequence"));
                } else if line.contains('>') {
                    return Err(lines.error("a header starts in the middle of this line, as when files are joined. Break the line before the >."));
                } else if line.matches([',', ';']).count() > 1 {
                    return Err(lines.error(say![
                        "this is not a line of a sequence. If the file is a table, give ",
                        setting!("format"),
                        " csv."
                    ]));
                } else {
                    let letters = line.chars().filter(|c| !c.is_whitespace() && !c.is_ascii_digit());
                    self.letters.extend(letters.map(|letter| u8::try_from(letter).unwrap_or(b'?')));
                }
                *end = self.letters.len();
                if *end - record_start > LONGEST {
                    return Err(lines.error("this sequence is longer than the limit of 256 MiB. Cut it into windows."));
                }
            }
            lines.check_memory(self.held())?;
        }
        if self.lines.len() == before {
            return Err(Error::data(format!("{} has no sequences. Start each with a line like >ID.", lines.name)));
        }
        Ok(())
    }

    fn held(&self) -> usize {
        self.letters.len() + self.header_bytes
    }

    fn ids(&self) -> Texts {
        let words = || self.headers.iter().map(|header| header.split_whitespace().next().unwrap_or_default());
        let mut seen = FxHashSet::default();
        let mut repeated = FxHashSet::default();
        repeated.extend(words().filter(|word| !seen.insert(*word)));
        words()
            .zip(self.headers.iter())
            .map(|(word, header)| if repeated.contains(word) { header } else { word })
            .collect()
    }

    fn into_dataset(self, name: String, labels: Option<Labels>, options: &ReadOptions) -> Result<Dataset> {
        let ids = RowIds { names: self.ids(), lines: self.lines };
        let mut provenance = Provenance { format: Format::Fasta, ..Provenance::default() };
        let alphabet = alphabet::choose(&name, &self.letters, options, &mut provenance)?;
        provenance.guesses.push(("alphabet", alphabet.name().into()));
        Ok(Dataset {
            weights: None,
            name,
            ids: Arc::new(ids),
            labels: labels.map(Arc::new),
            content: Content::Sequences(Arc::new(Sequences::new(self.letters, self.ends, Some(alphabet)))),
            provenance: Arc::new(provenance),
        })
    }
}
