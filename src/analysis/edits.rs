//! A run's edits, as the file that `--edits` reads.

use crate::data::Correction;
use crate::formats::{EDITS_HEADING, RELABEL, REMOVE};
use crate::run::Prepared;

/// With the heading as the first line. Added and moved points are not among them.
pub fn edits_table(prepared: &Prepared) -> Vec<Vec<String>> {
    let dataset = &prepared.problem.train.dataset;
    let name = |label: u32| dataset.labels.as_ref().and_then(|labels| labels.names.get(label as usize)).cloned();
    let name_of = dataset.distinct_ids();
    let line = |(row, correction): (u32, Correction)| {
        let (action, label) = match correction {
            Correction::Remove => (REMOVE, None),
            Correction::Relabel(label) => (RELABEL, name(label)),
        };
        vec![name_of(row as usize), action.into(), label.unwrap_or_default()]
    };
    [EDITS_HEADING.map(String::from).into()]
        .into_iter()
        .chain(prepared.corrections().by_row.into_iter().map(line))
        .collect()
}
