//! A wide file of sparse rows, which stays sparse. Only the label and the like go through a table.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::rows::{Entries, is_missing, omitted};
use crate::data::{Content, Dataset, Format, Matrix, Preparation, Provenance, Role, Sparse, Texts, Unused};
use crate::diagnostic::say;
use crate::error::Result;
use crate::formats::ReadOptions;
use crate::formats::lines::Lines;
use crate::formats::table::{Declared, Heading, Table};
use crate::text;

/// With no more attributes, a table takes little room, and can fill in missing values.
const MOST_IN_A_TABLE: usize = 100;

pub fn suits(headings: &[Heading], first_row: &str, options: &ReadOptions) -> bool {
    match &options.like {
        Some(schema) => {
            matches!(schema.preparation, Preparation::Sparse { .. }) && schema.layout.format == Some(Format::Arff)
        }
        None => options.has_current_rules() && first_row.starts_with('{') && headings.len() > MOST_IN_A_TABLE,
    }
}

pub struct SparseRows<'a> {
    headings: &'a [Heading],
    table: Table,
    /// The attributes that the table reads.
    in_table: Vec<usize>,
    /// A feature for each numeric attribute, and for each of a nominal one's values but the first.
    names: Texts,
    /// Where each attribute's features start, and where the last one's end.
    starts: Vec<usize>,
    matrix: Sparse,
    /// The attribute of each missing value.
    missing: Vec<usize>,
}

impl<'a> SparseRows<'a> {
    pub fn new(lines: &Lines, headings: &'a [Heading], options: &ReadOptions) -> Self {
        let mut table = Table::of_any_width(&lines.name, headings.to_vec(), options);
        table.leave_features_unread(options);
        let mut names = Texts::default();
        let mut starts = vec![0];
        for (attribute, heading) in headings.iter().enumerate() {
            let name = table.name_of(attribute);
            match &heading.declared {
                Some(Declared::Numeric) => names.push(name),
                Some(Declared::Nominal(values)) => {
                    values[1..].iter().for_each(|value| names.push(&format!("{name}={value}")))
                }
                Some(Declared::Text | Declared::Strings | Declared::Date) | None => {}
            }
            starts.push(names.len());
        }
        let in_table = (0..headings.len()).filter(|&attribute| table.reads(attribute)).collect();
        Self { headings, table, in_table, matrix: Sparse::with_width(names.len()), names, starts, missing: Vec::new() }
    }

    pub fn held(&self) -> usize {
        self.table.held() + 12 * self.matrix.values.len() + 8 * self.missing.len()
    }

    pub fn push(&mut self, lines: &Lines, entries: &Entries) -> Result<()> {
        for (attribute, token) in entries {
            let heading = &self.headings[*attribute];
            let start = self.starts[*attribute];
            match &heading.declared {
                _ if is_missing(token) => self.missing.push(*attribute),
                Some(Declared::Numeric) => {
                    let number = fast_float2::parse(&*token.0).ok().filter(|number: &f64| number.is_finite());
                    let fault = || {
                        let (name, value) = (text::quoted(self.names.get(start)), text::quoted(&token.0));
                        lines.error(format!(
                            "attribute {name} is numeric, but holds {value}. Give a finite number, or ?."
                        ))
                    };
                    self.matrix.push(start, number.ok_or_else(fault)?);
                }
                Some(Declared::Nominal(values)) => {
                    if let Some(place @ 1..) = super::rows::place_among(values, &token.0, heading) {
                        self.matrix.push(start + place - 1, 1.0);
                    }
                }
                Some(Declared::Text | Declared::Strings | Declared::Date) | None => {}
            }
        }
        self.matrix.end_row();
        for &attribute in &self.in_table {
            let heading = &self.headings[attribute];
            let given = entries.binary_search_by_key(&attribute, |entry| entry.0).map(|place| entries[place].1.clone());
            let token = given.unwrap_or_else(|_| omitted(heading));
            self.table.fill(attribute, |cells, _| cells.push_marked(super::marked(&token, heading)));
        }
        self.table.number_rows(lines.number..=lines.number);
        lines.check_memory(self.held())
    }

    /// Takes the rows so far.
    pub fn drain(&mut self, options: &ReadOptions) -> Result<Dataset> {
        let mut dataset = super::finish(self.table.drain(), options)?;
        if dataset.sequences().is_some() {
            return Ok(dataset);
        }
        let Provenance { roles, notes, .. } = Arc::make_mut(&mut dataset.provenance);
        let trained = options.like.as_ref().map(|schema| schema.preparation.feature_names());
        let known: FxHashSet<&str> = trained.iter().flat_map(|names| names.iter()).collect();
        let mut kept = FxHashSet::default();
        for ((_, role), ends) in roles.iter_mut().zip(self.starts.windows(2)) {
            let names = (ends[0]..ends[1]).map(|feature| self.names.get(feature));
            if *role == Role::Feature && ends[0] == ends[1] {
                *role = Role::Unused(Unused::NotSparse);
            } else if *role == Role::Feature {
                kept.extend(names);
            } else if names.clone().any(|name| known.contains(name)) {
                kept.extend(names.filter(|name| known.contains(name)));
                *role = Role::Feature;
            }
        }

        let file = &dataset.name;
        let left_out = roles.iter().filter(|role| role.1 == Role::Unused(Unused::NotSparse)).map(|role| &role.0);
        if let which @ [_, ..] = &left_out.collect::<Vec<_>>()[..] {
            notes.push(say!["left out ", text::some_of(which, 5), ": ", Unused::NotSparse.why()].in_file(file));
        }
        if let count @ 1.. = self.missing.drain(..).filter(|&attribute| roles[attribute].1 == Role::Feature).count() {
            let count = text::counted(count, "missing value");
            notes.push(say!["took {count} as 0, so that the rows stay sparse"].in_file(file));
        }
        if let count @ 1.. = known.len().saturating_sub(kept.len()) {
            notes.push(say!["it lacks {count} of the model's features, which count as 0"].in_file(file));
        }
        let matrix = Matrix::Sparse(std::mem::replace(&mut self.matrix, Sparse::with_width(self.names.len())));
        dataset.content = Content::sparse_among(&matrix, &self.names, |name| kept.contains(name));
        Ok(dataset)
    }
}
