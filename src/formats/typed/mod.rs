//! Binary files, whose cells have types of their own: Parquet, workbooks and NumPy's arrays.

mod numpy;
mod parquet;
mod stored;
#[cfg(test)]
mod tests;
mod time;
mod workbook;

use std::fmt::Display;
use std::sync::Arc;

pub use stored::{Container, Stored};

use super::{Batches, Progress, ReadOptions};
use crate::data::{Dataset, Format, Provenance};
use crate::error::{Error, Result};
use crate::system;

/// The kind of file that `stored` is. Workbooks and `.npz` files are both zip archives.
fn format_of(stored: &Stored) -> Result<Format> {
    let name = &stored.name;
    match stored.container {
        Container::Parquet => Ok(Format::Parquet),
        Container::Npy => Ok(Format::Npy),
        Container::Compound => Err(workbook::refusal_of_compound(stored)),
        Container::Zip => {
            let members = stored.members()?;
            let has = |wanted: &str| members.iter().any(|member| member.name.ends_with(wanted));
            if has("workbook.xml") {
                Ok(Format::Xlsx)
            } else if has(".npy") {
                Ok(Format::Npz)
            } else if has("content.xml") || has("workbook.bin") {
                Err(Error::data(format!("{name} is an .ods or .xlsb spreadsheet. Save it as .xlsx or CSV.")))
            } else {
                Err(Error::data(format!("{name} is a zip archive, and no workbook or .npz file. Unzip it.")))
            }
        }
    }
}

pub fn read(stored: &Stored, options: &ReadOptions, progress: &Progress, batches: &mut Batches) -> Result<Dataset> {
    let format = format_of(stored)?;
    let provenance = Provenance { format, ..Provenance::default() };
    let report = &|share: f64| progress.leave((stored.size as f64 * (1.0 - share)) as u64);
    let read = match stored.container {
        Container::Parquet => parquet::read(stored, provenance, options, report, batches),
        Container::Zip if format == Format::Npz => numpy::read(stored, provenance, options),
        Container::Zip | Container::Compound => workbook::read(stored, provenance, options, report, batches),
        Container::Npy => numpy::read(stored, provenance, options),
    };
    let mut dataset = read.map_err(Error::by_rows)?;
    let notes = &mut Arc::make_mut(&mut dataset.provenance).notes;
    *notes = notes.drain(..).map(|note| note.by_rows()).collect();
    Ok(dataset)
}

/// A small table's rows as plain text, each with its number.
pub fn plain_records(stored: &Stored) -> Result<Vec<(u32, Vec<String>)>> {
    if format_of(stored)? == Format::Xlsx { workbook::plain_records(stored) } else { Err(stored.not_text()) }
}

/// The columns of a NumPy file that is one matrix of numbers.
pub fn matrix(stored: &Stored, progress: &Progress) -> Result<Dataset> {
    if ![Format::Npy, Format::Npz].contains(&format_of(stored)?) {
        return Err(stored.not_text());
    }
    read(stored, &ReadOptions::of_features_alone(), progress, &mut Batches::none())
}

/// Calls a decoder. Whatever goes wrong in it is damage to the file.
fn decoding<T, E: Display>(stored: &Stored, decode: impl FnOnce() -> std::result::Result<T, E>) -> Result<T> {
    let outcome = system::contain(|| decode().map_err(|error| error.to_string()));
    outcome.flatten().map_err(|why| stored.damaged(&why))
}

/// Preparing and fitting take about so many times the cells' own size.
const COPIES: f64 = 3.0;

/// What [`check_memory`] lets through.
fn most_cell_bytes() -> f64 {
    system::most_reserved() / COPIES
}

/// Refuses a file whose cells will take `bytes`, if preparing and fitting them would not fit in memory.
fn check_memory(stored: &Stored, bytes: f64) -> Result<()> {
    let advice = "Use part of the file, or a machine with more memory.";
    system::reserve(COPIES * bytes, || (format!("{}, unpacked,", stored.name), advice))
}
