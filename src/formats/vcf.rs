//! VCF: the first five columns of each line.

use super::decode::Charset;
use super::lines::Lines;
use super::{Progress, Source};
use crate::error::{Error, Result};
use crate::text;

pub struct Variants(Lines);

pub struct Variant {
    pub chromosome: String,
    /// From 1.
    pub position: usize,
    pub id: String,
    pub reference: String,
    pub alternatives: Vec<String>,
}

impl Variants {
    pub fn open(source: &Source, progress: &Progress) -> Result<Self> {
        Lines::open(source, Charset::Unknown, progress).map(Self)
    }

    /// An error at the line of the last variant.
    pub fn error(&self, message: String) -> Error {
        self.0.error(message)
    }

    pub fn next_variant(&mut self) -> Result<Option<Variant>> {
        while self.0.advance()? {
            let line = self.0.text().trim();
            if !line.is_empty() && !line.starts_with('#') {
                return parse(line).map(Some).map_err(|why| self.error(why));
            }
        }
        if self.0.number == 0 {
            return Err(Error::data(format!("{} is empty. Check that it was saved whole.", self.0.name)));
        }
        Ok(None)
    }
}

fn parse(line: &str) -> std::result::Result<Variant, String> {
    let cells: Vec<&str> = line.split_ascii_whitespace().take(5).collect();
    let [chromosome, position, id, reference, alternatives] = cells[..] else {
        return Err("a line of VCF starts with CHROM, POS, ID, REF and ALT, with tabs between them.".into());
    };
    let no_position = || format!("{} is not a position. Give a whole number from 1.", text::quoted(position));
    Ok(Variant {
        chromosome: chromosome.into(),
        position: position.parse::<u32>().ok().filter(|&position| position > 0).ok_or_else(no_position)? as usize,
        id: id.into(),
        reference: reference.into(),
        alternatives: alternatives.split(',').map(String::from).collect(),
    })
}
