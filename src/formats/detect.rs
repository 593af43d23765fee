//! Telling a file's format from its first lines.

use super::lines::Lines;
use super::{ReadOptions, bed, delimited, libsvm};
use crate::data::Format;
use crate::error::{Error, Result};

/// How a web page can start, in lower case.
const WEB_PAGE: [&str; 6] = ["<!doctype html", "<html", "<head>", "<body", "<!--", "<meta "];

pub fn format_of(lines: &mut Lines, options: &ReadOptions) -> Result<Format> {
    let name = lines.name.clone();
    let head = lines.head(options.lines_above())?;
    let filled = head.iter().map(|line| line.trim()).filter(|line| !line.is_empty());
    if filled.clone().next().is_none() {
        return Err(Error::data(format!("{name} is empty. Give a file with a row for each example.")));
    }
    if let Some(given) = options.layout.format {
        return Ok(given);
    }
    let by_content = by_content(&name, filled.clone());
    if matches!(by_content, Ok(Format::Csv)) && bed::resembles(&name, filled.clone(), options) {
        return Ok(Format::Bed);
    }
    // The training file may have needed --format, and a file that can be read as it was is of its kind.
    match options.like.as_ref().filter(|schema| !schema.is_gram).and_then(|schema| schema.layout.format) {
        Some(Format::Csv) if !matches!(by_content, Ok(Format::Csv)) && delimited::is_as_trained(head, options) => {
            Ok(Format::Csv)
        }
        Some(Format::Libsvm) if matches!(by_content, Ok(Format::Csv)) && filled.clone().all(libsvm::is_row) => {
            Ok(Format::Libsvm)
        }
        _ => by_content,
    }
}

/// `lines` are trimmed, and none is empty.
fn by_content<'a>(name: &str, lines: impl Iterator<Item = &'a str> + Clone) -> Result<Format> {
    let first_past = |comments: &[char]| lines.clone().find(|line| !line.starts_with(comments)).unwrap_or_default();
    let starts = |line: &str, words: &[&str]| {
        words.iter().any(|word| line.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word)))
    };
    let first = first_past(&[]);
    let not_data = |what: &str| Err(Error::data(format!("{name} {what}")));
    let is_xhtml = starts(first, &["<?xml"]) && lines.clone().take(3).any(|line| line.contains("html"));
    if starts(first, &WEB_PAGE) || is_xhtml {
        not_data("is a web page (HTML), not data. A download may have failed; fetch the raw file.")
    } else if starts(first, &["##fileformat=VCF"]) {
        not_data("is VCF. To score its variants with a model, use `marginscope variants`.")
    } else if starts(first, &["version https://git-lfs"]) {
        not_data("is a Git LFS pointer, not data. Fetch the file with `git lfs pull`.")
    } else if first_past(&[';', '#']).starts_with('>') {
        Ok(Format::Fasta)
    } else if starts(first_past(&['%']), &["@relation", "@attribute"]) {
        Ok(Format::Arff)
    } else if libsvm::resembles(lines.clone()) {
        Ok(Format::Libsvm)
    } else if first.starts_with('@') && lines.clone().nth(2).is_some_and(|line| line.starts_with('+')) {
        not_data("looks like FASTQ. Convert it to FASTA, for example with `seqtk seq -a`.")
    } else if starts(first, &["{\"", "[{"]) || ["{", "["].contains(&first) {
        not_data("looks like JSON, which is not a data format here. Save the table as CSV.")
    } else {
        Ok(Format::Csv)
    }
}
