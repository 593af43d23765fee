//! FASTA's lines.

use std::borrow::Cow;

use super::alphabet::is_mostly_bases;
use super::decode::Charset;
use super::detect::format_of;
use super::lines::{LONGEST, Lines};
use super::records::{Records, field_in};
use super::{Progress, ReadOptions, Source};
use crate::data::{Alphabet, Format};
use crate::diagnostic::{say, setting};
use crate::error::{Error, Result};

/// A line of a FASTA file that is not blank or a comment.
pub enum Piece<'a> {
    Header(&'a str),
    Letters(&'a [u8]),
}

/// Visits a file's pieces, so that a chromosome need never be held whole. Its letters must suit `alphabet`.
pub fn each_piece<E: From<Error>>(
    source: &Source,
    alphabet: Alphabet,
    options: &ReadOptions,
    progress: &Progress,
    mut visit: impl FnMut(Piece) -> std::result::Result<(), E>,
) -> std::result::Result<(), E> {
    let mut lines = Lines::open(source, Charset::Unknown, progress)?;
    match format_of(&mut lines, options)? {
        Format::Fasta if options.genome.is_none() => {}
        Format::Bed if alphabet == Alphabet::Dna => {
            return super::bed::each_interval(&mut lines, options, &mut |[_, header], letters, _| {
                visit(Piece::Header(header))?;
                visit(Piece::Letters(letters))
            });
        }
        Format::Fasta
        | Format::Bed
        | Format::Csv
        | Format::Libsvm
        | Format::Arff
        | Format::Parquet
        | Format::Xlsx
        | Format::Npy
        | Format::Npz
        | Format::Toy => {
            return Err(Error::data(say![
                format!("{} cannot be scanned. Give FASTA, or for a model of DNA give BED with ", lines.name),
                setting!("genome"),
                "."
            ])
            .into());
        }
    }
    let first_letters =
        lines.head(0)?.iter().filter(|line| !line.starts_with(['>', ';', '#'])).flat_map(|line| line.bytes());
    let first_letters: Vec<u8> = first_letters.collect();
    let unlike = match alphabet {
        Alphabet::Dna => {
            (!is_mostly_bases(first_letters.into_iter())).then_some("protein, but the model was trained on DNA")
        }
        Alphabet::Protein => (first_letters.len() > 100 && Alphabet::detect(&first_letters) == Alphabet::Dna)
            .then_some("DNA, but the model was trained on protein"),
    };
    if let Some(unlike) = unlike {
        return Err(Error::data(format!("{} looks like {unlike}. Give it sequences of that kind.", lines.name)).into());
    }
    walk(&mut lines, &mut |piece, _| visit(piece))
}

fn walk<E: From<Error>>(
    lines: &mut Lines,
    visit: &mut dyn FnMut(Piece, &Lines) -> std::result::Result<(), E>,
) -> std::result::Result<(), E> {
    let mut has_header = false;
    while lines.advance()? {
        let line = lines.text().trim();
        if let Some(header) = line.strip_prefix('>') {
            let mut used = header
                .split_whitespace()
                .take(1)
                .chain(lines.decoding.has_faults.then(|| field_in(header, "label")).flatten());
            if lines.decoding.has_faults && used.any(|word| lines.is_garbled(word)) {
                return Err(lines.garbled(lines.number, "this sequence's id or label").into());
            }
            has_header = true;
            visit(Piece::Header(header.trim()), lines)?;
        } else if !line.is_empty() && !line.starts_with([';', '#']) {
            if !has_header {
                return Err(lines
                    .error("letters come before the first header. Start each sequence with a line like >ID.")
                    .into());
            }
            visit(Piece::Letters(&letters_of(line, lines)?), lines)?;
        }
    }
    Ok(())
}

/// A final * marks a protein's end. Spaces and digits are the layout of GenBank's listings.
fn letters_of<'a>(line: &'a str, lines: &Lines) -> Result<Cow<'a, [u8]>> {
    let line = line.strip_suffix('*').unwrap_or(line);
    if line.bytes().fold(true, |all, byte| all & byte.is_ascii_alphabetic()) {
        Ok(line.as_bytes().into())
    } else if lines.is_garbled(line) {
        Err(lines.garbled(lines.number, "this sequence"))
    } else if line.contains('>') {
        Err(lines.error(
            "a header starts in the middle of this line, as when files are joined. Break the line before the >.",
        ))
    } else if line.matches([',', ';']).count() > 1 {
        Err(lines.error(say![
            "this is not a line of a sequence. If the file is a table, give ",
            setting!("format"),
            " csv."
        ]))
    } else {
        let letters = line.chars().filter(|c| !c.is_whitespace() && !c.is_ascii_digit());
        Ok(letters.map(|letter| u8::try_from(letter).unwrap_or(b'?')).collect())
    }
}

impl Records {
    /// `between` is called before each record with the bytes held, and may take the records so far.
    pub fn read_fasta(
        &mut self,
        lines: &mut Lines,
        between: &mut dyn FnMut(&mut Self, usize) -> Result<()>,
    ) -> Result<()> {
        let mut length = 0;
        walk(lines, &mut |piece, lines| {
            match piece {
                Piece::Header(header) => {
                    between(self, self.held())?;
                    self.start(header, lines.number);
                    self.chromosomes.push("");
                    length = 0;
                }
                Piece::Letters(letters) => {
                    self.extend(letters);
                    length += letters.len();
                }
            }
            if length > LONGEST {
                return Err(lines.error("this sequence is longer than the limit of 256 MiB. Cut it into windows."));
            }
            lines.check_memory(self.held())
        })
    }
}
