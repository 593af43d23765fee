//! Sequences under headers, from FASTA or BED: one file with `label=NAME` in its headers, or a file for each class.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::lines::Lines;
use super::{Batches, ReadOptions, alphabet, negatives};
use crate::data::{Content, Dataset, Format, Labels, Matching, Provenance, RowIds, Sequences, Tally, Texts};
use crate::diagnostic::{say, setting};
use crate::error::{Error, Result};
use crate::numeric::seeded;
use crate::text;

/// The class of the negatives that are made, and the group that a sequence's place gives it.
const SHUFFLED: &str = "shuffled";
const CHROMOSOME: &str = "chrom";

#[derive(Default)]
pub struct Records {
    headers: Texts,
    header_bytes: usize,
    lines: Vec<u32>,
    letters: Vec<u8>,
    ends: Vec<usize>,
    /// Each record's, if it is an interval of a genome; else empty.
    pub chromosomes: Texts,
    /// Of the letters that the file does not hold, to tell whether a genome or a seed has changed.
    pub checksum: u32,
}

pub fn read(lines: &mut Lines, format: Format, options: &ReadOptions, batches: &mut Batches) -> Result<Dataset> {
    let mut records = Records::default();
    let name = lines.name.clone();
    if options.negatives.is_some() {
        records.read(lines, format, options, &mut |_, _| Ok(()))?;
        // A file to test on may bring its own negatives.
        let has_own =
            options.like.is_some() && records.headers.iter().any(|header| field_in(header, "label").is_some());
        return if has_own {
            labelled(records, &name, format, options)
        } else {
            with_shuffles(records, name, format, options)
        };
    }
    let mut offer =
        |records: &mut Records, held| batches.offer(held, || labelled(std::mem::take(records), &name, format, options));
    records.read(lines, format, options, &mut offer)?;
    labelled(records, &name, format, options)
}

fn labelled(records: Records, name: &str, format: Format, options: &ReadOptions) -> Result<Dataset> {
    let labels = || records.headers.iter().map(|header| field_in(header, "label"));
    let unlabelled: Vec<usize> =
        labels().enumerate().filter(|(_, label)| label.is_none()).map(|(row, _)| row).collect();
    if let Some(&first) = unlabelled.first().filter(|_| options.needs_label) {
        let others =
            say!["give two files, the positives and then the negatives, or use ", setting!("negatives"), " shuffled."];
        if format == Format::Bed {
            return Err(Error::data(say!["{name} is of one class. For another, ", others]));
        }
        let ids = records.ids();
        let count = text::counted(unlabelled.len(), "header");
        let which = text::some_of(unlabelled.iter().map(|&row| ids.get(row)), 5);
        let message = say!["no label in {count} ({which}). Put label=NAME in each header, or ", others];
        return Err(Error::at_line(name, records.lines[first], message));
    }
    let mut tally = Tally::new(options.matching());
    labels().for_each(|label| tally.push(label));
    let labels = (unlabelled.len() < records.lines.len()).then(|| Labels::new(None, tally));
    records.into_dataset(name.into(), format, labels, options)
}

pub fn read_pair(files: &mut [Lines; 2], formats: [Format; 2], options: &ReadOptions) -> Result<Dataset> {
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
    let mut records = Records::default();
    records.read(&mut files[0], formats[0], options, &mut |_, _| Ok(()))?;
    let positives = records.lines.len();
    records.read(&mut files[1], formats[1], options, &mut |_, _| Ok(()))?;
    let format = if formats.contains(&Format::Bed) { Format::Bed } else { Format::Fasta };
    of_two_classes(records, positives, names, paths.join(" + "), format, options)
}

/// The records as the positives, and after them a shuffle of each.
fn with_shuffles(mut records: Records, name: String, format: Format, options: &ReadOptions) -> Result<Dataset> {
    let labels: FxHashSet<&str> = records.headers.iter().filter_map(|header| field_in(header, "label")).collect();
    if labels.len() > 1 {
        return Err(Error::data(say![
            setting!("negatives"),
            " is for a file of positives alone, and {name} has several labels. Leave it out."
        ]));
    }
    let class = labels.into_iter().next().map_or_else(|| stem(&name), String::from);
    let class = Some(class).filter(|class| !class.is_empty() && !class.eq_ignore_ascii_case(SHUFFLED));

    let positives = records.lines.len();
    let mut random = seeded(options.seed);
    for row in 0..positives {
        let letters = records.letters[row.checked_sub(1).map_or(0, |before| records.ends[before])..records.ends[row]]
            .to_ascii_uppercase();
        let header = records.headers.get(row).to_owned();

        let chromosome = records.chromosomes.get(row).to_owned();
        records.start(&format!("{SHUFFLED}:{header}"), records.lines[row]);
        records.chromosomes.push(&chromosome);
        records.extend(negatives::shuffled(&letters, &mut random));
    }
    records.checksum ^= crc32fast::hash(&records.letters);
    let mut dataset = of_two_classes(
        records,
        positives,
        [class.unwrap_or("positive".into()), SHUFFLED.into()],
        name,
        format,
        options,
    )?;
    Arc::make_mut(&mut dataset.provenance).has_shuffles = true;
    Ok(dataset)
}

/// The first so many records are of the first of `classes`, which is the positive one.
fn of_two_classes(
    records: Records,
    positives: usize,
    classes: [String; 2],
    name: String,
    format: Format,
    options: &ReadOptions,
) -> Result<Dataset> {
    // A pair to be scored stands for the classes of the pair that was trained on.
    let classes = options.like.as_ref().and_then(|schema| schema.spelling.pair.clone()).unwrap_or(classes);
    let mut tally = Tally::new(options.matching());
    (0..records.lines.len()).for_each(|row| tally.push(Some(&classes[usize::from(row >= positives)])));
    let mut labels = Labels::new(None, tally);
    labels.given_positive = labels.codes.first().copied();
    let mut dataset = records.into_dataset(name, format, Some(labels), options)?;
    Arc::make_mut(&mut dataset.provenance).spelling.pair = Some(classes);
    Ok(dataset)
}

fn stem(path: &str) -> String {
    let name = Path::new(path.strip_suffix(".gz").unwrap_or(path)).file_stem();
    name.map(|name| name.to_string_lossy().trim().to_owned()).unwrap_or_default()
}

/// The value of `key=` in a header.
pub fn field_in<'a>(header: &'a str, key: &str) -> Option<&'a str> {
    let key = format!("{}=", key.to_ascii_lowercase());
    let lower = header.to_ascii_lowercase();
    let starts_a_word = |&(at, _): &(usize, &str)| !header[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_');
    let rest = header[lower.match_indices(&key).find(starts_a_word)?.0 + key.len()..].trim_start();
    let value = match rest.chars().next()? {
        quote @ ('"' | '\'') => rest[1..].split(quote).next(),
        _ => rest.split(|c: char| c.is_whitespace() || ",;|]".contains(c)).next(),
    };
    value.filter(|value| !value.trim().is_empty())
}

/// The chromosome of the first word in a header that is like `chr10:100-200`.
fn chromosome_in(header: &str) -> Option<&str> {
    header.split_whitespace().find_map(|word| {
        let (before, rest) = word.rsplit_once(':')?;
        let (start, end) = rest.split_once('-')?;
        let is_range = start.parse::<u64>().is_ok() && end.starts_with(|c: char| c.is_ascii_digit());
        before.rsplit([':', '=', '|']).next().filter(|name| is_range && !name.is_empty())
    })
}

impl Records {
    fn read(
        &mut self,
        lines: &mut Lines,
        format: Format,
        options: &ReadOptions,
        between: &mut dyn FnMut(&mut Self, usize) -> Result<()>,
    ) -> Result<()> {
        let before = self.lines.len();
        let advice = if format == Format::Bed {
            self.read_bed(lines, options, between)?;
            "Give a line for each interval."
        } else {
            self.read_fasta(lines, between)?;
            "Start each with a line like >ID."
        };
        if self.lines.len() == before {
            return Err(Error::data(format!("{} has no sequences. {advice}", lines.name)));
        }
        Ok(())
    }

    pub fn start(&mut self, header: &str, line: u32) {
        self.headers.push(header);
        self.lines.push(line);
        self.ends.push(self.letters.len());
        self.header_bytes += 64 + header.len();
    }

    /// Adds letters to the last record.
    pub fn extend(&mut self, letters: impl AsRef<[u8]>) {
        self.letters.extend_from_slice(letters.as_ref());
        self.ends.last_mut().into_iter().for_each(|end| *end = self.letters.len());
    }

    pub fn held(&self) -> usize {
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

    /// Each record's `key=`. A chromosome is also that of its interval, or of an id that is one.
    fn groups(&self, key: &str) -> Texts {
        let is_chromosome = key.eq_ignore_ascii_case(CHROMOSOME);
        let group = |(header, of_interval)| {
            let of_place =
                || Some(of_interval).filter(|name: &&str| !name.is_empty()).or_else(|| chromosome_in(header));
            field_in(header, key).or_else(|| of_place().filter(|_| is_chromosome)).unwrap_or_default()
        };
        self.headers.iter().zip(self.chromosomes.iter()).map(group).collect()
    }

    fn into_dataset(
        self,
        name: String,
        format: Format,
        labels: Option<Labels>,
        options: &ReadOptions,
    ) -> Result<Dataset> {
        let mut provenance = Provenance { format, fingerprint: self.checksum, ..Provenance::default() };
        if let Some(key) = &options.group {
            let groups = self.groups(key);
            if groups.joined().is_empty() {
                let ways = format!(
                    "Put {key}=NAME in each header; for {CHROMOSOME}, ids like chr10:100-200 or a BED file will do."
                );
                return Err(Error::data(format!("{name} gives its sequences no {key}. {ways}")));
            }
            provenance.groups = Some((groups, Matching::SameCase));
        }
        let ids = RowIds { names: self.ids(), lines: self.lines };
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
