//! A genome in FASTA, read a stretch at a time through its index.

use std::fs::File;
use std::ops::Range;
use std::path::Path;

use noodles_core::{Position, Region};
use noodles_fasta::io::{BufReader, IndexedReader, indexed_reader};
use rustc_hash::FxHashMap;

use super::genome_index::{fits_its_index, index_of};
use super::source::cannot_open;
use crate::error::{Error, Result};
use crate::text;

pub struct Genome {
    pub name: String,
    reader: IndexedReader<BufReader<File>>,
    lengths: FxHashMap<String, usize>,
}

impl Genome {
    /// With no `.fai` beside it, one pass over the file makes an index, which is kept only in memory.
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let changed = |path: &Path| path.metadata().and_then(|about| about.modified());
        let genome_changed = changed(path).map_err(|error| cannot_open(path, &error))?;
        let is_compressed = path.extension().is_some_and(|ending| ending == "gz" || ending == "bgz");

        // An index of an earlier genome would give the wrong letters.
        let is_newer = changed(&path.with_added_extension("fai")).is_ok_and(|index| index >= genome_changed);
        let indexed = (is_newer || is_compressed)
            .then(|| indexed_reader::Builder::default().build_from_path(path).ok())
            .flatten();
        let reader = match indexed.and_then(|mut reader| fits_its_index(&mut reader).then_some(reader)) {
            Some(reader) => reader,
            None if is_compressed => {
                let advice = "Unpack it, or compress it with `bgzip` and then run `samtools faidx`.";
                return Err(Error::data(format!(
                    "{name} is compressed, and has no .fai and .gzi that fit it. {advice}"
                )));
            }
            None => {
                let builder = indexed_reader::Builder::default().set_index(index_of(path, &name)?);
                builder.build_from_path(path).map_err(|error| cannot_open(path, &error))?
            }
        };
        let records = reader.index().as_ref().iter();
        let lengths = records.map(|record| (record.name().to_string(), record.length() as usize)).collect();
        Ok(Self { name, reader, lengths })
    }

    /// A chromosome's length, or what is wrong with its name.
    pub fn length(&self, chromosome: &str) -> std::result::Result<usize, String> {
        self.lengths.get(chromosome).copied().ok_or_else(|| {
            let respelled = chromosome.strip_prefix("chr").map_or_else(|| format!("chr{chromosome}"), String::from);
            let advice = if self.lengths.contains_key(&respelled) {
                format!("It has {}: name the chromosomes alike in both files.", text::quoted(&respelled))
            } else {
                let names = self.reader.index().as_ref().iter().map(|record| record.name());
                format!("It has {}.", text::some_of(names, 5))
            };
            format!("{} has no chromosome {}. {advice}", self.name, text::quoted(chromosome))
        })
    }

    /// The letters of a range that counts from 0, or what is wrong with it.
    pub fn letters(&mut self, chromosome: &str, range: Range<usize>) -> std::result::Result<Vec<u8>, String> {
        let length = self.length(chromosome)?;
        if range.end > length {
            let [end, length] = [range.end, length].map(text::grouped);
            return Err(format!(
                "{end} is past the end of {chromosome}, which has {length} letters in {}. Check that it is the same assembly.",
                self.name
            ));
        }
        let ends = Position::new(range.start + 1).zip(Position::new(range.end));
        let Some((first, last)) = ends.filter(|_| !range.is_empty()) else { return Ok(Vec::new()) };
        let record = self.reader.query(&Region::new(chromosome, first..=last));
        let letters = record.ok().map(|record| record.sequence().as_ref().to_vec());
        letters.filter(|letters| letters.len() == range.len() && !letters.contains(&b' ')).ok_or_else(|| {
            format!("{} does not match its index at {chromosome}. Make that again with `samtools faidx`.", self.name)
        })
    }
}
