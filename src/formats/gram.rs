//! Kernel matrices: a file of numbers beside a table of labels, or LIBSVM's rows that start with `0:i`.
//!
//! Either becomes the rows of `kernel/precomputed.rs`.

use std::path::Path;
use std::sync::Arc;

use ndarray::{Array2, s};

use super::decode::Charset;
use super::lines::Lines;
use super::typed::{self, Stored};
use super::unpack::{Unpacked, unpack};
use super::{Progress, ReadOptions, Source};
use crate::data::{Content, Dataset, Format, Matrix, Provenance, RowIds, Values};
use crate::diagnostic::{say, setting};
use crate::error::{Error, Result};
use crate::numeric::pages;
use crate::{system, text};

/// K(a, b) and K(b, a) may differ by this share of the largest value, as they do when they are rounded for writing.
const ASYMMETRY: f64 = 1e-5;

/// The number of training rows, if the file is to be scored by a kernel of the user's own.
pub fn trained_rows(options: &ReadOptions) -> Option<usize> {
    options.like.as_ref().filter(|schema| schema.is_gram).map(|schema| schema.preparation.width() - 1)
}

/// For the precomputed kernel on data that is no matrix.
pub fn missing() -> Error {
    Error::usage(say![
        "the precomputed kernel needs its matrix. Give the labels as the data and the matrix as ",
        setting!("gram"),
        " FILE, or give a LIBSVM file whose rows start with 0:1, 0:2 and so on."
    ])
}

/// The rows of `labelled`, with the values in `file` in place of their own.
pub fn beside(labelled: Dataset, file: &Path, options: &ReadOptions, progress: &Progress) -> Result<Dataset> {
    let name = file.display().to_string();
    let trained = trained_rows(options);
    let count = trained.unwrap_or(labelled.len());
    let (mut rows, checksum) = match unpack(&Source::File(file.into()), progress)? {
        Unpacked::Text(first, rest) => {
            let mut lines = Lines::new(name.clone(), &first, rest, Charset::Unknown)?;
            (read_numbers(&mut lines, count)?.0, lines.decoding.checksum())
        }
        Unpacked::Typed(stored) => {
            let table = typed::matrix(&stored, progress)?;
            (numbers_in(&table, count)?, table.provenance.fingerprint)
        }
    };
    if rows.nrows() != labelled.len() {
        let [given, needed] = [rows.nrows(), labelled.len()].map(|count| text::counted(count, "row"));
        let advice = "Give it a line for each, in the same order, with no header.";
        return Err(Error::data(format!("{name} has {given}, but {} has {needed}. {advice}", labelled.name)));
    }
    if trained.is_none() {
        number_training_rows(&mut rows, &name)?;
    }
    let mut dataset = with_rows(labelled, rows);
    Arc::make_mut(&mut dataset.provenance).fingerprint ^= checksum.rotate_left(13);
    Ok(dataset)
}

/// A file of numbers alone, as rows to be scored against so many training rows.
pub fn alone(lines: &mut Lines, trained: usize) -> Result<Dataset> {
    let advice = |why: Error| {
        Error::data(say![
            why,
            " If it is a table of labels, give its matrix with ",
            setting!("gram"),
            ", or beside --test with ",
            setting!("test-gram"),
            "."
        ])
    };
    let (rows, line_numbers) = read_numbers(lines, trained).map_err(advice)?;
    let bare = Dataset {
        name: lines.name.clone(),
        ids: Arc::new(RowIds { lines: line_numbers, ..RowIds::default() }),
        labels: None,
        weights: None,
        content: Content::Table(Arc::default()),
        provenance: Arc::new(Provenance { format: Format::Csv, ..Provenance::default() }),
    };
    Ok(with_rows(bare, rows))
}

/// As [`alone`], from a NumPy array.
pub fn alone_in_matrix(stored: &Stored, trained: usize, progress: &Progress) -> Result<Dataset> {
    let table = typed::matrix(stored, progress)?;
    numbers_in(&table, trained).map(|rows| with_rows(table, rows))
}

/// The rows of `dataset`, with a line of `values` each: among the training rows, or else against them.
#[cfg(feature = "python")]
pub fn of_array(dataset: Dataset, values: ndarray::ArrayView2<f64>, is_training: bool) -> Result<Dataset> {
    let mut rows = pages::zeros(values.nrows(), values.ncols() + 1);
    rows.slice_mut(s![.., 1..]).assign(&values);
    if is_training {
        number_training_rows(&mut rows, &dataset.name)?;
    }
    Ok(with_rows(dataset, rows))
}

/// Gives the rows of a square matrix their numbers.
fn number_training_rows(rows: &mut Array2<f64>, name: &str) -> Result<()> {
    rows.column_mut(0).iter_mut().zip(1..).for_each(|(cell, number)| *cell = f64::from(number));
    make_symmetric(rows, name)
}

/// A table's `count` columns, after one of zeros.
fn numbers_in(table: &Dataset, count: usize) -> Result<Array2<f64>> {
    let columns = table.columns();
    if columns.len() != count {
        let [found, needed] = [text::counted(columns.len(), "column"), text::counted(count, "training row")];
        return Err(Error::data(format!("{} has {found}, but needs one for each of the {needed}.", table.name)));
    }
    let mut rows = pages::zeros(table.len(), count + 1);
    for (place, column) in (1..).zip(columns) {
        match &column.values {
            Values::Numbers(numbers) if column.values.missing() == 0 => {
                rows.column_mut(place).assign(&ndarray::aview1(numbers))
            }
            Values::Numbers(_) | Values::Categories { .. } => {
                return Err(Error::data(format!("{}: column {place} needs a number in every row.", table.name)));
            }
        }
    }
    Ok(rows)
}

/// LIBSVM's rows as a kernel matrix, if that is asked for or is plainly what they are.
pub fn from_libsvm(dataset: Dataset, options: &ReadOptions) -> Result<Dataset> {
    let Content::Sparse { matrix, names } = &dataset.content else { return Ok(dataset) };
    let has_numbers = names.iter().next() == Some("0");
    let indices = || names.iter().map(|name| name.parse().unwrap_or(usize::MAX)).collect::<Vec<usize>>();
    if let Some(trained) = trained_rows(options) {
        let indices = indices();
        let last = indices.last().copied().unwrap_or(0);
        if !has_numbers || last != trained {
            return Err(Error::data(format!(
                "{} does not fit this model's kernel matrix. Start each row with 0:i, and give a value for each training row from 1 to {trained}, zeros too.",
                dataset.name
            )));
        }
        let mut rows = spread(&dataset, matrix, &indices, trained + 1)?;
        rows.column_mut(0).fill(0.0);
        return Ok(with_rows(dataset, rows));
    }
    let may_be_one = options.like.is_none() && options.has_current_rules() && has_numbers;
    if !(options.wants_gram || may_be_one && is_numbered(matrix)) {
        return Ok(dataset);
    }

    let indices = indices();
    let width = indices.last().map_or(0, |&last| last.max(dataset.len())).saturating_add(1);
    let checked = spread(&dataset, matrix, &indices, width).and_then(|mut rows| {
        check_numbers(&rows, &dataset)?;
        make_symmetric(&mut rows, &dataset.name).map(|()| rows)
    });
    let starts = "its rows start with 0:1, 0:2 and so on";
    let (mut dataset, note) = match checked {
        checked if options.wants_gram => return checked.map(|rows| with_rows(dataset, rows)),
        Ok(rows) => (with_rows(dataset, rows), say!["{starts}, so it is read as a kernel matrix"]),
        Err(why) => (dataset, say!["{starts}, but it is read as features, since it is no sound kernel matrix. ", why]),
    };
    Arc::make_mut(&mut dataset.provenance).notes.push(note.in_file(&dataset.name));
    Ok(dataset)
}

/// Whether the first column counts the rows, and there are about as many values in a row as there are rows, or more.
fn is_numbered(matrix: &Matrix) -> bool {
    let rows = matrix.rows();
    let mut numbers: Vec<f64> = (0..rows).map(|row| matrix.row(row).get(0)).collect();
    numbers.sort_by(f64::total_cmp);
    let is_a_column = |number: &f64| number.fract() == 0.0 && (0.0..=matrix.width() as f64).contains(number);
    rows > 1 && matrix.width() >= rows && numbers.iter().all(is_a_column) && numbers.is_sorted_by(|a, b| a < b)
}

/// Sparse rows written out, with each value in the column of its index.
fn spread(dataset: &Dataset, matrix: &Matrix, indices: &[usize], width: usize) -> Result<Array2<f64>> {
    // The matrix is held as read, as prepared, and for a fold.
    let bytes = 24.0 * matrix.rows() as f64 * width as f64;
    system::reserve(bytes, || (format!("the kernel matrix in {}", dataset.name), "Give fewer rows."))?;
    let mut rows = pages::zeros(matrix.rows(), width);
    (0..matrix.rows()).for_each(|row| matrix.row(row).for_each(|column, value| rows[[row, indices[column]]] = value));
    Ok(rows)
}

fn with_rows(mut dataset: Dataset, rows: Array2<f64>) -> Dataset {
    let names = Arc::new((0..rows.ncols()).map(|column| column.to_string()).collect());
    dataset.content = Content::Sparse { matrix: Arc::new(Matrix::Dense(rows)), names };
    Arc::make_mut(&mut dataset.provenance).is_gram = true;
    dataset
}

/// Lines of `count` numbers, each after a 0, and where each stood.
fn read_numbers(lines: &mut Lines, count: usize) -> Result<(Array2<f64>, Vec<u32>)> {
    let mut values = Vec::new();
    let mut line_numbers = Vec::new();
    while lines.advance()? {
        // Semicolons part the cells where commas are decimal marks.
        let line = if lines.text().contains(';') { lines.text().replace(',', ".") } else { lines.text().into() };
        let cells = line.split([',', ';', ' ', '\t', '"']).filter(|cell| !cell.is_empty());
        if cells.clone().next().is_none_or(|first| first.starts_with('#')) {
            continue;
        }
        let start = values.len();
        values.push(0.0);
        for cell in cells {
            let advice = "A kernel matrix has numbers alone, with no header or row names.";
            let value = fast_float2::parse(cell).ok().filter(|value: &f64| value.is_finite());
            values.push(value.ok_or_else(|| lines.error(format!("{} is not a number. {advice}", text::quoted(cell))))?);
        }
        let found = values.len() - start - 1;
        if found != count {
            let [found, needed] = [text::counted(found, "value"), text::counted(count, "training row")];
            return Err(lines.error(format!("this line has {found}, but needs one for each of the {needed}.")));
        }
        line_numbers.push(lines.number);
        lines.check_memory(8 * values.len())?;
    }
    let rows = Array2::from_shape_vec((line_numbers.len(), count + 1), values);
    Ok((rows.map_err(|error| Error::data(error.to_string()))?, line_numbers))
}

/// Each row's number must be that of a column, and its own.
fn check_numbers(rows: &Array2<f64>, dataset: &Dataset) -> Result<()> {
    let mut is_taken = vec![false; rows.ncols()];
    for (&number, &line) in rows.column(0).iter().zip(&dataset.ids.lines) {
        let place = Some(number as usize).filter(|&place| place as f64 == number && (1..rows.ncols()).contains(&place));
        if place.is_none_or(|place| std::mem::replace(&mut is_taken[place], true)) {
            let message = format!(
                "a row of a kernel matrix starts with 0:i, where i is its own number from 1 to {}.",
                rows.ncols() - 1
            );
            return Err(Error::at_line(&dataset.name, line, message));
        }
    }
    Ok(())
}

/// Gives K(a, b) and K(b, a) their mean, so that SMO may read either. More than rounding between them is an error.
fn make_symmetric(rows: &mut Array2<f64>, name: &str) -> Result<()> {
    let largest = rows.slice(s![.., 1..]).fold(0.0f64, |most, value| most.max(value.abs()));
    let numbers: Vec<usize> = rows.column(0).iter().map(|&number| number as usize).collect();
    for (a, &of_a) in numbers.iter().enumerate() {
        for (b, &of_b) in numbers.iter().enumerate().take(a) {
            let [below, above] = [rows[[a, of_b]], rows[[b, of_a]]];
            if (below - above).abs() > ASYMMETRY * largest {
                return Err(Error::data(format!(
                    "{name} is not symmetric: K({of_a}, {of_b}) is {below}, but K({of_b}, {of_a}) is {above}. Check that its rows and columns are in one order."
                )));
            }
            rows[[a, of_b]] = below.midpoint(above);
            rows[[b, of_a]] = below.midpoint(above);
        }
    }
    Ok(())
}
