//! BED: intervals of a genome, which stand for their letters.

use std::ops::Range;

use super::ReadOptions;
use super::genome::Genome;
use super::lines::{LONGEST, Lines};
use super::records::Records;
use crate::diagnostic::{say, setting};
use crate::error::{Error, Result};
use crate::text;

struct Interval<'a> {
    chromosome: &'a str,
    range: Range<usize>,
    name: Option<&'a str>,
    is_reversed: bool,
}

/// Also a line of column names.
fn is_remark(line: &str) -> bool {
    let mut words = line.split_ascii_whitespace();
    words.next().is_none_or(|word| word.starts_with('#') || ["track", "browser"].contains(&word))
        || words.next().is_some_and(is_start_heading)
}

fn is_start_heading(word: &str) -> bool {
    word.to_ascii_lowercase().trim_matches('"').ends_with("start")
}

fn parse(line: &str) -> std::result::Result<Interval<'_>, String> {
    let cells: Vec<&str> = if line.contains('\t') {
        line.split('\t').map(str::trim).collect()
    } else {
        line.split_ascii_whitespace().collect()
    };
    let [chromosome, start, end, ..] = cells[..] else {
        return Err("a line of BED has a chromosome, a start and an end, with tabs between them.".into());
    };
    let position = |cell: &str| {
        cell.parse::<usize>()
            .map_err(|_| format!("{} is not a position. Give a whole number from 0.", text::quoted(cell)))
    };
    let range = position(start)?..position(end)?;
    if range.is_empty() {
        return Err(format!(
            "the end, {end}, is not after the start, {start}. On either strand, the lesser comes first."
        ));
    }
    let is_reversed = match cells.get(5).copied() {
        Some("-") => true,
        None | Some("+" | "." | "" | "*") => false,
        Some(other) => return Err(format!("the strand is {}, but must be +, - or a full stop.", text::quoted(other))),
    };
    Ok(Interval {
        chromosome,
        range,
        name: cells.get(3).copied().filter(|name| !["", "."].contains(name)),
        is_reversed,
    })
}

/// Whether these first lines are BED. With no genome given, a table of numbers must not pass for it.
pub fn resembles<'a>(file: &str, lines: impl Iterator<Item = &'a str> + Clone, options: &ReadOptions) -> bool {
    let file = file.to_lowercase();
    let is_named = [".bed", "peak"].iter().any(|ending| file.trim_end_matches(".gz").ends_with(ending));
    let has_heading = lines.clone().any(|line| line.split_ascii_whitespace().nth(1).is_some_and(is_start_heading));
    let intervals: Vec<_> = lines.filter(|line| !is_remark(line)).map(parse).collect();
    if options.genome.is_some() {
        return is_named || intervals.first().is_some_and(|first| first.is_ok());
    }
    let is_plain = |interval: &Interval| interval.chromosome.to_lowercase().starts_with("chr");
    let is_bed = match &intervals[..] {
        [Ok(_), ..] if is_named => true,
        all => !has_heading && !all.is_empty() && all.iter().all(|interval| interval.as_ref().is_ok_and(is_plain)),
    };
    is_bed
        && options.has_current_rules()
        && options.label.is_none()
        && options.like.as_ref().is_none_or(|schema| schema.preparation.width() == 0)
}

fn complement(letter: u8) -> u8 {
    b"ACGTU".iter().position(|&base| base == letter.to_ascii_uppercase()).map_or(b'N', |place| b"TGCAA"[place])
}

/// Visits each interval's chromosome, its header as FASTA would have it, and its letters.
pub fn each_interval<E: From<Error>>(
    lines: &mut Lines,
    options: &ReadOptions,
    visit: &mut impl FnMut([&str; 2], &[u8], &Lines) -> std::result::Result<(), E>,
) -> std::result::Result<(), E> {
    let no_genome = || {
        Error::data(say![
            format!("{} is BED, which has intervals but no letters. Give ", lines.name),
            setting!("genome"),
            " with the FASTA file that they are of. If it is a table, give ",
            setting!("format"),
            " csv."
        ])
    };
    let mut genome = Genome::open(options.genome.as_ref().ok_or_else(no_genome)?)?;
    while lines.advance()? {
        if is_remark(lines.text()) || lines.number as usize <= options.layout.skip.unwrap_or(0) {
            continue;
        }
        let Interval { chromosome, range, name, is_reversed } = parse(lines.text()).map_err(|why| lines.error(why))?;
        if range.len() > LONGEST {
            return Err(lines.error("this interval is longer than the limit of 256 MiB. Cut it into windows.").into());
        }
        let mut letters = genome.letters(chromosome, range.clone()).map_err(|why| lines.error(why))?;
        if is_reversed {
            letters = letters.into_iter().rev().map(complement).collect();
        }
        let place = format!("{chromosome}:{}-{}", range.start, range.end);
        let header = name.map_or_else(|| place.clone(), |name| format!("{name} {place}"));
        visit([chromosome, &header], &letters, lines)?;
    }
    Ok(())
}

impl Records {
    /// `between` is as for [`Self::read_fasta`].
    pub fn read_bed(
        &mut self,
        lines: &mut Lines,
        options: &ReadOptions,
        between: &mut dyn FnMut(&mut Self, usize) -> Result<()>,
    ) -> Result<()> {
        each_interval(lines, options, &mut |[chromosome, header], letters, lines| {
            between(self, self.held())?;
            self.start(header, lines.number);
            self.chromosomes.push(chromosome);
            self.checksum = crc32fast::hash(letters) ^ self.checksum.rotate_left(1);
            self.extend(letters);
            lines.check_memory(self.held())
        })
    }
}
