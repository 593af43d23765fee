//! Missing values: where they are, and what becomes of their rows.

use super::{Column, Dataset, Values};
use crate::diagnostic::{Diagnostic, say, setting};
use crate::error::Result;
use crate::text;

/// What to do with a row that has a missing value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, strum::EnumString, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Missing {
    #[default]
    Mean,
    Drop,
    Error,
}

/// The missing values among some of a dataset's rows.
pub struct Gaps<'a> {
    dataset: &'a Dataset,
    /// Each column that has any, and the rows in which.
    columns: Vec<(&'a Column, Vec<u32>)>,
}

impl<'a> Gaps<'a> {
    pub fn find(dataset: &'a Dataset, rows: impl Iterator<Item = u32> + Clone) -> Self {
        let gaps =
            |column: &'a Column| (column, rows.clone().filter(|&row| column.values.is_missing(row as usize)).collect());
        let columns = dataset.columns().iter().map(gaps).filter(|gaps: &(_, Vec<u32>)| !gaps.1.is_empty()).collect();
        Self { dataset, columns }
    }

    /// Says how they are filled.
    pub fn filled(&self) -> impl Iterator<Item = Diagnostic> {
        let kinds = [(true, "missing number", "the training mean"), (false, "missing text cell", "no category")];
        kinds.into_iter().filter_map(|(of_numbers, noun, how)| {
            let columns =
                || self.columns.iter().filter(|gaps| matches!(gaps.0.values, Values::Numbers(_)) == of_numbers);
            let count: usize = columns().map(|gaps| gaps.1.len()).sum();
            let which = text::some_of(columns().map(|gaps| &gaps.0.name), 4);
            (count > 0).then(|| {
                say![format!("filled {} with {how} ({which})", text::counted(count, noun))].in_file(&self.dataset.name)
            })
        })
    }

    /// Reports what `missing` makes of them, and returns the rows to leave out, ascending.
    pub fn settle(&self, missing: Missing, notes: &mut Vec<Diagnostic>) -> Result<Vec<u32>> {
        let (dataset, Some((column, rows))) = (self.dataset, self.columns.first()) else { return Ok(Vec::new()) };
        match missing {
            Missing::Mean => {
                notes.extend(
                    self.filled().map(|note| say![note, "; ", setting!("missing"), " drop leaves such rows out"]),
                );
                Ok(Vec::new())
            }
            Missing::Drop => {
                let mut rows: Vec<u32> = self.columns.iter().flat_map(|gaps| &gaps.1).copied().collect();
                rows.sort_unstable();
                rows.dedup();
                let count = text::counted(rows.len(), "row");
                let which = dataset.name_rows(&rows);
                notes.push(say!["left out {count} with missing values ({which})"].in_file(&dataset.name));
                Ok(rows)
            }
            Missing::Error => {
                let name = text::quoted(&column.name);
                let message =
                    say!["column {name} has no value. Fill it in, or use ", setting!("missing"), " mean or drop."];
                Err(dataset.error_at(rows[0] as usize, message))
            }
        }
    }
}
