//! LIBSVM text: a label, then `index:value` for each feature that is not zero.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::lines::Lines;
use super::{Batches, ReadOptions};
use crate::data::{Content, Dataset, Format, Labels, Matrix, Provenance, RowIds, Sparse, Tally, Texts};
use crate::error::{Error, Result};
use crate::text;

fn without_comment(line: &str) -> &str {
    &line[..memchr::memchr(b'#', line.as_bytes()).unwrap_or(line.len())]
}

/// Whether most of these lines are a label and pairs. A few may be broken: the reader will say which.
pub fn resembles<'a>(lines: impl Iterator<Item = &'a str>) -> bool {
    let is_pair = |word: &str| {
        word.split_once(':').is_some_and(|(index, value)| {
            index == "qid" || word == "0:?" || index.parse::<u64>().is_ok() && value.parse::<f64>().is_ok()
        })
    };
    let mut with_pairs = 0;
    let mut others = 0;
    for line in lines.map(without_comment) {
        let words: Vec<&str> = line.split_ascii_whitespace().take(20).collect();
        match words[..] {
            [] => {}
            [only] if only.parse::<f64>().is_ok() => {}
            [only] if is_pair(only) => with_pairs += 1,
            [first, second, ..] if is_pair(second) && !first.contains([';', '|']) && first.matches(',').count() < 2 => {
                with_pairs += 1
            }
            _ => others += 1,
        }
    }
    with_pairs > others
}

/// Whether a line could be a row, though it may have no pairs to show that by.
pub fn is_row(line: &str) -> bool {
    let (label, pairs) = split_label(without_comment(line).trim());
    !label.is_some_and(|label| label.contains([',', ';', '|'])) && parse_pairs(pairs, &mut Vec::new()).is_ok()
}

fn split_label(line: &str) -> (Option<&str>, &str) {
    let label = line.split_ascii_whitespace().next().filter(|word| !word.contains(':'));
    (label, &line[label.map_or(0, str::len)..])
}

/// Gives each index a column as it first occurs, so that a huge index costs nothing.
#[derive(Default)]
struct Columns {
    /// For small indices: the column plus one.
    small: Vec<u32>,
    large: FxHashMap<u64, u32>,
    indices: Vec<u64>,
}

impl Columns {
    #[inline]
    fn of(&mut self, index: u64) -> u32 {
        let slot = if index < 1 << 20 {
            if self.small.len() <= index as usize {
                self.small.resize(index as usize + 1, 0);
            }
            &mut self.small[index as usize]
        } else {
            self.large.entry(index).or_default()
        };
        if *slot == 0 {
            self.indices.push(index);
            *slot = self.indices.len() as u32;
        }
        *slot - 1
    }
}

#[derive(Default)]
struct Rows {
    matrix: Sparse,
    columns: Columns,
    labels: Tally,
    ids: RowIds,
}

pub fn read(lines: &mut Lines, options: &ReadOptions, batches: &mut Batches) -> Result<Dataset> {
    let mut rows = Rows::default();
    let mut pairs = Vec::new();
    while lines.advance()? {
        let line = without_comment(lines.text()).trim();
        if line.is_empty() {
            continue;
        }
        let held = 12 * rows.matrix.values.len() + 32 * rows.ids.lines.len() + 40 * rows.columns.indices.len();
        lines.check_memory(held + 3 * line.len())?;
        batches.offer(held, || std::mem::take(&mut rows).into_dataset(&lines.name, options))?;
        if lines.is_garbled(line) {
            return Err(lines.garbled(lines.number, "this row"));
        }
        let (label, rest) = split_label(line);
        if let Some(label) = label.filter(|label| label.contains(',')) {
            return Err(lines.error(format!("{} is several labels. Keep one for each row.", text::quoted(label))));
        }
        // A new row of a kernel matrix has no number of its own.
        let unnumbered = rest.trim_start().strip_prefix("0:?").filter(|_| super::gram::trained_rows(options).is_some());
        pairs.extend(unnumbered.map(|_| (0, 0.0)));
        parse_pairs(unnumbered.unwrap_or(rest), &mut pairs).map_err(|message| lines.error(message))?;
        pairs.drain(..).for_each(|(index, value)| rows.matrix.push(rows.columns.of(index) as usize, value));
        rows.matrix.end_row();
        rows.labels.push(label.filter(|label| !super::table::cell::is_missing(label)));
        rows.ids.lines.push(lines.number);
    }
    rows.into_dataset(&lines.name, options)
}

impl Rows {
    /// Renumbers the columns in order of index.
    fn into_dataset(mut self, name: &str, options: &ReadOptions) -> Result<Dataset> {
        self.labels.matching = options.matching();
        let mut matrix = self.matrix;
        let indices = self.columns.indices;
        let mut order: Vec<usize> = (0..indices.len()).collect();
        order.sort_unstable_by_key(|&column| indices[column]);
        let mut rank = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&column, place)| rank[column] = place);
        matrix.columns.iter_mut().for_each(|column| *column = rank[*column as usize]);
        matrix.width = order.len();
        let content =
            chosen_features(name, matrix, order.iter().map(|&column| indices[column].to_string()).collect(), options)?;
        let labels = Some(Labels::new(None, self.labels)).filter(|labels| !labels.names.is_empty()).map(Arc::new);
        let provenance = Arc::new(Provenance { format: Format::Libsvm, ..Provenance::default() });
        Ok(Dataset { name: name.into(), ids: Arc::new(self.ids), labels, weights: None, content, provenance })
    }
}

/// Fills `pairs` in order of index.
fn parse_pairs(text: &str, pairs: &mut Vec<(u64, f64)>) -> std::result::Result<(), String> {
    let mut rest = text.as_bytes().trim_ascii_start();
    while !rest.is_empty() {
        let length = match leading_pair(rest) {
            Some((pair, length)) => {
                pairs.push(pair);
                length
            }
            None => {
                let word = text[text.len() - rest.len()..].split_ascii_whitespace().next().unwrap_or_default();
                if !word.starts_with("qid:") {
                    let advice = "Write a whole index, a colon and a finite number, such as 3:0.5.";
                    return Err(format!("{} is not INDEX:VALUE. {advice}", text::quoted(word)));
                }
                word.len()
            }
        };
        rest = rest[length..].trim_ascii_start();
    }
    if !pairs.is_sorted_by(|a, b| a.0 < b.0) {
        pairs.sort_by_key(|pair| pair.0);
        if let Some(twice) = pairs.windows(2).find(|two| two[0].0 == two[1].0) {
            return Err(format!("index {} is given twice. Keep one value for it.", twice[0].0));
        }
    }
    Ok(())
}

#[inline]
fn leading_pair(bytes: &[u8]) -> Option<((u64, f64), usize)> {
    let mut index = 0;
    let mut digits = 0;
    while let Some(digit) = bytes.get(digits).filter(|byte| byte.is_ascii_digit() && digits < 19) {
        (index, digits) = (10 * index + u64::from(digit - b'0'), digits + 1);
    }
    let (value, length) = fast_float2::parse_partial::<f64, _>(bytes[digits..].strip_prefix(b":")?).ok()?;
    let end = digits + 1 + length;
    (digits > 0 && value.is_finite() && bytes.get(end).is_none_or(u8::is_ascii_whitespace))
        .then_some(((index, value), end))
}

/// Applies `--use` and `--ignore` to sparse features.
fn chosen_features(file: &str, matrix: Sparse, names: Texts, options: &ReadOptions) -> Result<Content> {
    let chosen = &options.chosen;
    if chosen.keeps_all() {
        return Ok(Content::Sparse { matrix: Arc::new(matrix.compact()), names: Arc::new(names) });
    }
    let is_absent = |word: &&String| options.like.is_none() && names.iter().all(|name| name != *word);
    if let Some(word) = chosen.only.iter().chain(&chosen.ignore).find(is_absent) {
        let all = text::some_of(names.iter(), 12);
        return Err(Error::data(format!("{file} has no feature {word}. Its features are {all}.")));
    }
    Ok(Content::sparse_among(&Matrix::Sparse(matrix), &names, |name| chosen.keeps(name)))
}
