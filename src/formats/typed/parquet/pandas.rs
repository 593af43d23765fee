//! A data frame's index, which pandas stores after the other columns or only describes.

use std::sync::Arc;

use parquet::file::metadata::FileMetaData;
use serde_json::Value;

use super::Field;
use crate::data::Dataset;
use crate::formats::ReadOptions;
use crate::formats::table::{Heading, Purpose};

/// How the column of an index with no name starts.
const UNNAMED: &str = "__index_level_";

#[derive(Clone, Copy)]
pub struct RangeIndex {
    start: i64,
    step: i64,
}

impl RangeIndex {
    pub fn at(self, row: usize) -> i128 {
        i128::from(self.start) + i128::from(self.step) * row as i128
    }
}

#[derive(Default)]
pub struct Index {
    columns: Vec<String>,
    /// With its name.
    range: Option<(Option<String>, RangeIndex)>,
}

impl Index {
    pub fn of(file: &FileMetaData) -> Self {
        let entry = file.key_value_metadata().into_iter().flatten().find(|entry| entry.key == "pandas");
        let about: Value = entry.and_then(|entry| serde_json::from_str(entry.value.as_ref()?).ok()).unwrap_or_default();
        let levels = || about["index_columns"].as_array().into_iter().flatten();
        let range = |level: &Value| {
            let range = RangeIndex { start: level["start"].as_i64()?, step: level["step"].as_i64()? };
            // A program that kept some rows may have kept this description of them all.
            let length = level["stop"].as_i64()?.abs_diff(range.start).div_ceil(range.step.unsigned_abs().max(1));
            let is_current = length == file.num_rows().unsigned_abs();
            is_current.then(|| (level["name"].as_str().map(String::from), range))
        };
        Self {
            columns: levels().filter_map(Value::as_str).map(String::from).collect(),
            range: levels().find_map(range),
        }
    }

    /// The columns in the order that `to_csv` gives them, with the index first.
    pub(super) fn arrange(&self, mut columns: Vec<(Heading, Field)>) -> Vec<(Heading, Field)> {
        let is_unnamed = |heading: &Heading| heading.name.as_ref().is_some_and(|name| name.starts_with(UNNAMED));
        let is_index = |heading: &Heading| {
            is_unnamed(heading) || heading.name.as_ref().is_some_and(|name| self.columns.contains(name))
        };
        columns.sort_by_key(|(heading, _)| !is_index(heading));
        for (heading, _) in columns.iter_mut().filter(|(heading, _)| is_unnamed(heading)) {
            heading.name = Some(String::new());
            heading.purpose = Some(Purpose::Aside);
        }
        if let Some((Some(name), range)) = &self.range {
            columns.insert(0, (Heading { name: Some(name.clone()), ..Heading::default() }, Field::Counted(*range)));
        }
        columns
    }

    /// Gives rows that have no id their numbers in the frame. The default index must not displace a column of ids.
    pub fn name_rows(&self, dataset: &mut Dataset, options: &ReadOptions) {
        let trained_id = options.like.as_ref().and_then(|schema| schema.id.as_deref());
        let is_declined = options.chosen.id.as_deref().or(trained_id) == Some("none");
        if let Some((None, range)) = self.range.as_ref().filter(|_| dataset.ids.names.is_empty() && !is_declined) {
            let ids = Arc::make_mut(&mut dataset.ids);
            ids.names = ids.lines.iter().map(|&row| range.at(row as usize - 1).to_string()).collect();
        }
    }
}
