//! Turns rows of cells, from any file that is a table, into a dataset.

pub mod cell;
mod column;
mod decimal;
mod label;
mod nature;
mod needs;
mod roles;
mod typed;
mod weights;

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::lines::Lines;
use super::{ReadOptions, alphabet};
use crate::data::{Column, Content, Dataset, Labels, Provenance, Role, RowIds, Sequences, Unused, Values, merged_note};
use crate::diagnostic::{say, setting};
use crate::error::{Error, Result};
use crate::text;

pub use column::{CELL_BYTES, Cells, Declared, Heading, Purpose};
pub use label::LABEL_NAMES;
use roles::{Casting, GROUPS, ONE_VALUE};
pub use typed::truth;

pub const MOST_COLUMNS: usize = 100_000;

pub fn check_width(file: &str, width: usize) -> Result<()> {
    if width <= MOST_COLUMNS {
        return Ok(());
    }
    let advice = "Save wide data as LIBSVM text, which has no such limit.";
    Err(Error::data(format!("{file} has {}; a table's limit is 100,000. {advice}", text::counted(width, "column"))))
}

pub struct Table {
    file: String,
    columns: Vec<Cells>,
    lines: Vec<u32>,
    renamed: Vec<String>,
    /// Bytes taken up so far.
    held: usize,
}

/// Each column's own name, and whether it had to be changed to make it so.
pub fn unique_names<'a>(headings: impl Iterator<Item = Option<&'a str>>) -> impl Iterator<Item = (String, bool)> {
    let mut taken = FxHashSet::default();
    (1..).zip(headings).map(move |(number, heading)| {
        let mut name = heading.filter(|name| !name.is_empty()).map_or_else(|| format!("x{number}"), String::from);
        let mut is_changed = false;
        while !taken.insert(name.clone()) {
            name = format!("{name}.{number}");
            is_changed = true;
        }
        (name, is_changed)
    })
}

impl Table {
    pub fn new(file: &str, headings: Vec<Heading>, options: &ReadOptions) -> Result<Self> {
        check_width(file, headings.len()).map(|()| Self::of_any_width(file, headings, options))
    }

    /// As [`Self::new`], for a file whose bytes may not all have decoded.
    pub fn of_text(lines: &Lines, headings: Vec<Heading>, options: &ReadOptions) -> Result<Self> {
        let mut table = Self::new(&lines.name, headings, options)?;
        for (number, cells) in (1..).zip(&mut table.columns).filter(|(_, cells)| lines.is_garbled(&cells.name)) {
            cells.garbled = Some(Box::new(lines.garbled(cells.heading.line, &format!("the name of column {number}"))));
        }
        Ok(table)
    }

    pub fn of_any_width(file: &str, headings: Vec<Heading>, options: &ReadOptions) -> Self {
        let names: Vec<_> = unique_names(headings.iter().map(|heading| heading.name.as_deref())).collect();
        let renamed = names.iter().filter(|name| name.1).map(|name| name.0.clone()).collect();
        let trained_id = options.like.as_ref().and_then(|schema| schema.id.as_ref());
        let id = options.chosen.id.as_ref().or(trained_id).filter(|word| *word != "none");
        let column = |(index, (mut heading, (name, _))): (usize, (Heading, (String, bool)))| {
            heading.is_verbatim =
                id.is_some_and(|word| word.to_lowercase() == name.to_lowercase() || word.parse() == Ok(index + 1));
            heading.matching = heading.matching.max(options.matching());
            Cells::new(name, heading)
        };
        let columns = headings.into_iter().zip(names).enumerate().map(column).collect();
        Self { file: file.into(), columns, lines: Vec::new(), renamed, held: 0 }
    }

    pub fn held(&self) -> usize {
        self.held
    }

    /// Takes the rows so far, and leaves the table empty.
    pub fn drain(&mut self) -> Self {
        let columns = self.columns.iter().map(Cells::emptied).collect();
        std::mem::replace(
            self,
            Self { file: self.file.clone(), columns, lines: Vec::new(), renamed: Vec::new(), held: 0 },
        )
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// Adds the row that starts at `line`.
    pub fn push_row<'a>(&mut self, lines: &Lines, line: u32, cells: impl Iterator<Item = &'a str>) -> Result<()> {
        self.push_at(lines, line, cells.map(|cell| (cell, false)))
    }

    /// Adds the current line's row, whose cells the format has already told to be text (`true`) or not.
    pub fn push_marked_row<'a>(&mut self, lines: &Lines, cells: impl Iterator<Item = (&'a str, bool)>) -> Result<()> {
        self.push_at(lines, lines.number, cells)
    }

    fn push_at<'a>(&mut self, lines: &Lines, line: u32, cells: impl Iterator<Item = (&'a str, bool)>) -> Result<()> {
        self.lines.push(line);
        self.held += 16;
        for (column, (cell, is_text)) in self.columns.iter_mut().zip(cells) {
            if lines.is_garbled(cell) && column.garbled.is_none() {
                column.garbled = Some(Box::new(lines.garbled(line, &format!("column {}", text::quoted(&column.name)))));
            }
            self.held += column.push_marked((cell, is_text));
        }
        lines.check_memory(self.held)
    }

    pub fn into_dataset(mut self, mut provenance: Provenance, options: &ReadOptions, separator: u8) -> Result<Dataset> {
        let file = self.file.clone();
        if self.lines.is_empty() {
            return Err(Error::data(format!(
                "{file} has no rows of data below its header. Check that it was saved whole."
            )));
        }
        if !self.renamed.is_empty() {
            provenance.notes.push(
                say![format!("columns share a name, so some are called {}", text::some_of(&self.renamed, 5))]
                    .in_file(&file),
            );
        }
        let plans =
            Casting { file: &file, columns: &mut self.columns, options, provenance: &mut provenance }.assign()?;
        let is_used = |role: &Role| !matches!(role, Role::Unused(_)) || *role == GROUPS;
        let used = self.columns.iter().zip(&plans).filter(|(_, plan)| is_used(&plan.0));
        if let Some(error) = used.into_iter().find_map(|(column, _)| column.garbled.clone()) {
            return Err(*error);
        }
        let marks = self.decimal_marks(&plans, options, separator, &mut provenance)?;
        let mut ids = RowIds { lines: self.lines, ..RowIds::default() };
        let mut labels = None;
        let mut weights = None;
        let mut features = Vec::new();
        let mut sequences = None;
        let mut units = Vec::new();
        let mut merged = Vec::new();
        for ((cells, (role, numeric)), decimal_comma) in self.columns.into_iter().zip(plans).zip(marks) {
            crate::system::cancel::check();
            let name = cells.name.clone();
            provenance.roles.push((name.clone(), role.clone()));
            match role {
                Role::Label => {
                    let is_named = options.label.is_some() || cells.heading.purpose == Some(Purpose::Label);
                    let is_guessed = !is_named && options.like.is_none();
                    labels = Some(Arc::new(Labels { is_guessed, ..Labels::new(Some(name), cells.tally()) }));
                }
                Role::Id => ids.names = cells.to_texts(),
                Role::Weight => match weights::read(cells, decimal_comma) {
                    Ok(read) => weights = Some(Arc::new(read)),
                    // Rows can be scored without their weights.
                    Err((row, fault)) if options.like.is_some() && !options.needs_label => {
                        provenance
                            .notes
                            .push(say![fault, " Until then, each row counts once."].at_line(&file, ids.lines[row]));
                    }
                    Err((row, fault)) => return Err(Error::at_line(&file, ids.lines[row], fault)),
                },
                Role::Sequence => {
                    let texts = cells.to_texts();
                    let alphabet = alphabet::choose(&file, texts.joined().as_bytes(), options, &mut provenance)?;
                    sequences = Some(Sequences::from_texts(texts.iter(), Some(alphabet)));
                }
                Role::Feature if cells.heading.is_unread => {}
                Role::Feature if numeric => {
                    let unit = (cells.usual_unit().0.to_owned(), cells.usual_unit().1.to_owned());
                    let trained = options
                        .like
                        .as_ref()
                        .map(|schema| schema.spelling.units.iter().find(|known| known.0 == name).map(|known| &known.1));
                    if unit != Default::default() {
                        if trained.is_some_and(|trained| trained.is_some_and(|trained| *trained != unit)) {
                            let name = text::quoted(&name);
                            let (before, after) = unit;
                            return Err(Error::data(say!["column {name} is in {before}{after}, which is not its unit in training. Convert it."].in_file(&file)));
                        }
                        units.push(format!("{}{} from {name}", unit.0, unit.1));
                        provenance.spelling.units.push((name.clone(), unit));
                    }
                    let at_its_line = |(row, message): column::Fault| Error::at_line(&file, ids.lines[row], message);
                    features.push(Column {
                        name,
                        values: cells
                            .into_numbers(
                                decimal_comma,
                                if options.like.is_some() { column::Need::Column } else { column::Need::Nothing },
                            )
                            .map_err(at_its_line)?,
                    });
                }
                Role::Feature => {
                    if cells.is_mostly_numbers() && options.like.is_none() && !cells.heading.is_categorical {
                        provenance.notes.push(
                            say!["column {name} mixes words with a few whole numbers, so each value is a category"]
                                .in_file(&file),
                        );
                    }
                    let tally = cells.tally();
                    merged.extend(tally.merged_by_case().map(|pair| format!("{pair} in {name}")));
                    let (names, codes) = tally.finish();
                    let matching = cells.heading.matching;
                    features.push(Column { name, values: Values::Categories { names, codes, matching } });
                }
                GROUPS => {
                    merged.extend(cells.tally().merged_by_case().map(|pair| format!("{pair} in {name}")));
                    provenance.groups = Some((cells.to_texts(), cells.heading.matching));
                }
                ONE_VALUE => merged.extend(cells.tally().merged_by_case().map(|pair| format!("{pair} in {name}"))),
                Role::Unused(_) => {}
            }
        }
        if !units.is_empty() {
            provenance.notes.push(say![format!("stripped {}", text::some_of(units, 5))].in_file(&file));
        }
        provenance.notes.extend(merged_note(&file, &merged));
        let content = sequences
            .map_or_else(|| Content::Table(features.into()), |sequences| Content::Sequences(Arc::new(sequences)));
        Ok(Dataset { name: file, ids: Arc::new(ids), labels, weights, content, provenance: Arc::new(provenance) })
    }
}

/// Applies `--use`, `--ignore` and `--categorical` to a table that was made and not read.
pub fn with_chosen_columns(mut dataset: Dataset, options: &ReadOptions) -> Result<Dataset> {
    let chosen = &options.chosen;
    let is_absent = |word: &&String| dataset.columns().iter().all(|column| column.name != **word);
    if let Some(unknown) = chosen.only.iter().chain(&chosen.ignore).find(is_absent) {
        return Err(Error::data(say![
            format!("{} has no column {}. Check ", dataset.name, text::quoted(unknown)),
            setting!("use"),
            " and ",
            setting!("ignore"),
            "."
        ]));
    }
    Arc::make_mut(&mut dataset.provenance)
        .roles
        .iter_mut()
        .filter(|role| !chosen.keeps(&role.0))
        .for_each(|role| role.1 = Role::Unused(Unused::IndexDropped));
    if let Content::Table(columns) = &mut dataset.content {
        *columns = columns.iter().filter(|column| chosen.keeps(&column.name)).cloned().collect();
    }
    dataset.with_categories(&options.categorical)
}
