//! Files of edits: a CSV of `row,action,label`.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::decode::Charset;
use super::lines::Lines;
use super::typed;
use super::unpack::{Unpacked, unpack};
use super::{Progress, Source, delimited};
use crate::data::{Dataset, Edit};
use crate::error::{Error, Result};
use crate::text;

pub const EDITS_HEADING: [&str; 3] = ["row", "action", "label"];
pub const RELABEL: &str = "relabel";
pub const REMOVE: &str = "remove";

/// A row by its id; `None` for an id that several share.
type RowsById = FxHashMap<String, Option<u32>>;

/// The edits that a file lists for `dataset`. Any fault in it refuses them all.
pub fn read_edits(path: &Path, dataset: &Dataset) -> Result<Vec<Edit>> {
    let name = path.display().to_string();
    let records = match unpack(&Source::File(path.into()), &Progress::default())? {
        Unpacked::Text(first, rest) => {
            delimited::plain_records(&mut Lines::new(name.clone(), &first, rest, Charset::Unknown)?)?
        }
        Unpacked::Typed(stored) => typed::plain_records(&stored)?,
    };
    let mut records = records.into_iter();
    let (line, heading) = records.next().unwrap_or((1, Vec::new()));
    let places = EDITS_HEADING.map(|title| heading.iter().position(|cell| cell.eq_ignore_ascii_case(title)));
    if places[..2].contains(&None) {
        let message =
            "a file of edits needs the columns row and action, and label to relabel. Start it with row,action,label.";
        return Err(Error::at_line(&name, line, message));
    }

    let rows = rows_by_id(dataset);
    let mut earlier = FxHashMap::default();
    let mut edits = Vec::new();
    for (line, cells) in records.filter(|(_, cells)| cells.iter().any(|cell| !cell.is_empty())) {
        let fault = |message: String| Error::at_line(&name, line, message);
        let [id, action, label] =
            places.map(|place| place.and_then(|place| cells.get(place)).map_or("", String::as_str));
        let row = find_row(id, &rows, dataset).map_err(fault)?;
        let edit = match action.to_lowercase().as_str() {
            REMOVE => Edit::Remove { row },
            RELABEL => Edit::Relabel { row, label: find_label(label, dataset).map_err(fault)? },
            _ => return Err(fault(format!("the action must be {RELABEL} or {REMOVE}, not {}.", text::quoted(action)))),
        };
        match earlier.insert(row, (line, edit)) {
            Some((first, other)) if other != edit => {
                return Err(fault(format!(
                    "row {} has another edit at line {first}. Keep one of them.",
                    text::quoted(id)
                )));
            }
            Some(_) => {}
            None => edits.push(edit),
        }
    }
    Ok(edits)
}

/// Each id stands both as it is and as it is written in a CSV file. A row also goes by its line.
fn rows_by_id(dataset: &Dataset) -> RowsById {
    let mut rows = RowsById::default();
    for row in 0..dataset.len() as u32 {
        let id = dataset.row_id(row as usize);
        for spelling in [text::csv_cell(&id), id, dataset.line_id(row as usize)] {
            rows.entry(spelling).and_modify(|known| *known = known.filter(|&known| known == row)).or_insert(Some(row));
        }
    }
    rows
}

fn find_row(id: &str, rows: &RowsById, dataset: &Dataset) -> std::result::Result<u32, String> {
    let file = &dataset.name;
    // pandas writes whole numbers so once their column has a gap.
    match rows.get(id).or_else(|| rows.get(id.strip_suffix(".0")?)) {
        Some(Some(row)) => Ok(*row),
        Some(None) => Err(format!(
            "several rows of {file} have the id {}. Name the row by its line, such as line 17.",
            text::quoted(id)
        )),
        None => Err(format!(
            "{file} has no row {}. Its rows go by their {}, such as {}.",
            text::quoted(id),
            dataset.id_noun(),
            dataset.row_id(0)
        )),
    }
}

fn find_label(typed: &str, dataset: &Dataset) -> std::result::Result<u32, String> {
    let labels = dataset.labels.as_ref().ok_or_else(|| format!("{} has no labels.", dataset.name))?;
    let as_written = labels.names.iter().position(|name| text::csv_cell(name) == typed);
    let place = as_written.or_else(|| labels.matching.find(labels.names.iter().map(String::as_str), typed));
    place.map(|place| place as u32).ok_or_else(|| {
        format!(
            "{} has no class {}. Relabel to one of {}.",
            dataset.name,
            text::quoted(typed),
            text::some_of(&labels.names, 20)
        )
    })
}
