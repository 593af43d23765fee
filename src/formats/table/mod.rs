//! Turns rows of cells, from CSV or ARFF, into a dataset.

pub mod cell;
mod column;
mod decimal;
mod roles;

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::ReadOptions;
use crate::data::{Column, Content, Dataset, Labels, Reading, Role, RowIds, Sequences, Values};
use crate::error::{Error, Result};
use crate::text;

use column::Cells;
pub use column::{Declared, Heading};
use roles::{Casting, GROUPS};

pub const MOST_COLUMNS: usize = 100_000;
const MOST_CATEGORIES: usize = 1_000;
pub const LABEL_NAMES: [&str; 5] = ["label", "class", "target", "outcome", "y"];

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

impl Table {
    pub fn new(file: &str, headings: Vec<Heading>, options: &ReadOptions) -> Result<Self> {
        check_width(file, headings.len())?;
        let (mut taken, mut renamed) = (FxHashSet::default(), Vec::new());
        let mut column = |(index, mut heading): (usize, Heading)| {
            let mut name =
                heading.name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| format!("x{}", index + 1));
            while !taken.insert(name.clone()) {
                name = format!("{name}.{}", index + 1);
                renamed.push(name.clone());
            }
            let names_it = |word: &String| word.to_lowercase() == name.to_lowercase() || word.parse() == Ok(index + 1);
            heading.is_verbatim = options.id.as_ref().is_some_and(|word| word != "none" && names_it(word));
            Cells::new(name, heading)
        };
        let columns = headings.into_iter().enumerate().map(&mut column).collect();
        Ok(Self { file: file.into(), columns, lines: Vec::new(), renamed, held: 0 })
    }

    pub fn held(&self) -> usize {
        self.held
    }

    /// Takes the rows so far, and leaves the table empty.
    pub fn drain(&mut self) -> Self {
        let columns =
            self.columns.iter().map(|column| Cells::new(column.name.clone(), column.heading.clone())).collect();
        std::mem::replace(
            self,
            Self { file: self.file.clone(), columns, lines: Vec::new(), renamed: Vec::new(), held: 0 },
        )
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// Adds a row, and returns the bytes that the table now takes up.
    pub fn push_row<'a>(&mut self, line: u32, cells: impl Iterator<Item = &'a str>) -> usize {
        self.push_with(line, cells, |column, cell| column.push(cell))
    }

    /// As [`Self::push_row`], for cells that a format has already told to be text (`true`) or not.
    pub fn push_marked_row<'a>(&mut self, line: u32, cells: impl Iterator<Item = (&'a str, bool)>) -> usize {
        self.push_with(
            line,
            cells,
            |column, (cell, is_text)| if is_text { column.push_text(cell) } else { column.push(cell) },
        )
    }

    fn push_with<C>(
        &mut self,
        line: u32,
        cells: impl Iterator<Item = C>,
        push: impl Fn(&mut Cells, C) -> usize,
    ) -> usize {
        self.lines.push(line);
        self.held += 16 + self.columns.iter_mut().zip(cells).map(|(column, cell)| push(column, cell)).sum::<usize>();
        self.held
    }

    pub fn into_dataset(mut self, mut reading: Reading, options: &ReadOptions, separator: u8) -> Result<Dataset> {
        let file = self.file.clone();
        if self.lines.is_empty() {
            return Err(Error::data(format!(
                "{file} has no rows of data below its header. Check that it was saved whole."
            )));
        }
        if !self.renamed.is_empty() {
            reading
                .notes
                .push(format!("{file}: columns share a name, so some are called {}", text::some_of(&self.renamed, 5)));
        }
        let plans = Casting { file: &file, columns: &mut self.columns, options, reading: &mut reading }.assign()?;
        let marks = self.decimal_marks(&plans, options, separator, &mut reading)?;
        let (mut ids, mut labels) = (RowIds { lines: self.lines, ..RowIds::default() }, None);
        let (mut features, mut sequences, mut units, mut merged) = (Vec::new(), None, Vec::new(), Vec::new());
        for ((cells, (role, numeric)), decimal_comma) in self.columns.into_iter().zip(plans).zip(marks) {
            let name = cells.name.clone();
            reading.roles.push((name.clone(), role.clone()));
            match role {
                Role::Label => labels = Some(Arc::new(Labels::new(Some(name), cells.tally()))),
                Role::Id => ids.names = cells.to_texts(),
                Role::Sequence => sequences = Some(Sequences::from_texts(cells.to_texts().iter(), options.alphabet)),
                Role::Feature if numeric => {
                    let unit = (cells.usual_unit().0.to_owned(), cells.usual_unit().1.to_owned());
                    let trained = options
                        .like
                        .as_ref()
                        .map(|schema| schema.spelling.units.iter().find(|known| known.0 == name).map(|known| &known.1));
                    if unit != Default::default() {
                        if trained.is_some_and(|trained| trained.is_some_and(|trained| *trained != unit)) {
                            let (name, (before, after)) = (text::quoted(&name), unit);
                            return Err(Error::data(format!(
                                "{file}: column {name} is in {before}{after}, which is not its unit in training. Convert it."
                            )));
                        }
                        units.push(format!("{}{} from {name}", unit.0, unit.1));
                        reading.spelling.units.push((name.clone(), unit));
                    }
                    let at_its_line = |(row, message): column::Fault| Error::at_line(&file, ids.lines[row], message);
                    features.push(Column {
                        name,
                        values: cells.into_numbers(decimal_comma, options.like.is_some()).map_err(at_its_line)?,
                    });
                }
                Role::Feature => {
                    if cells.is_mostly_numbers() && options.like.is_none() {
                        reading.notes.push(format!(
                            "{file}: column {name} mixes words with a few whole numbers, so each value is a category"
                        ));
                    }
                    let tally = cells.tally();
                    if let Some([first, second]) = tally.differing_in_case().filter(|_| options.like.is_none()) {
                        merged.push(format!("{first} and {second} in {name}"));
                    }
                    let (names, codes) = tally.finish();
                    features.push(Column { name, values: Values::Categories { names, codes } });
                }
                GROUPS => reading.groups = Some(cells.to_texts()),
                Role::Unused(_) => {}
            }
        }
        if !units.is_empty() {
            reading.notes.push(format!("{file}: stripped {}", text::some_of(units, 5)));
        }
        if !merged.is_empty() {
            let which = text::some_of(merged, 3);
            reading.notes.push(format!(
                "{file}: categories that differ only in case count as one ({which}); rename any that do differ"
            ));
        }
        let content = sequences
            .map_or_else(|| Content::Table(features.into()), |sequences| Content::Sequences(Arc::new(sequences)));
        Ok(Dataset { name: file, ids: Arc::new(ids), labels, content, reading: Arc::new(reading) })
    }
}

/// Applies `--use` and `--ignore` to a table that was made and not read.
pub fn with_chosen_columns(mut dataset: Dataset, options: &ReadOptions) -> Result<Dataset> {
    if let Some(unknown) = options
        .only
        .iter()
        .chain(&options.ignore)
        .find(|word| dataset.columns().iter().all(|column| column.name != **word))
    {
        return Err(Error::data(format!(
            "{} has no column {}. Check --use and --ignore.",
            dataset.name,
            text::quoted(unknown)
        )));
    }
    let is_kept =
        |name: &String| !options.ignore.contains(name) && (options.only.is_empty() || options.only.contains(name));
    Arc::make_mut(&mut dataset.reading)
        .roles
        .iter_mut()
        .filter(|role| !is_kept(&role.0))
        .for_each(|role| role.1 = Role::Unused("left out by --use or --ignore"));
    if let Content::Table(columns) = &mut dataset.content {
        *columns = columns.iter().filter(|column| is_kept(&column.name)).cloned().collect();
    }
    Ok(dataset)
}
