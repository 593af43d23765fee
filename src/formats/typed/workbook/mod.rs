//! An `.xlsx` workbook: one of its sheets, read as the CSV file that it would be saved as.

mod rows;

use calamine::{Reader as _, SheetType, SheetVisible, Xlsx, XlsxError};

use super::stored::Reader;
use super::{Stored, check_memory, decoding};
use crate::data::{Dataset, Provenance};
use crate::diagnostic::{say, setting};
use crate::error::{Error, Question, Result};
use crate::formats::table::Table;
use crate::formats::{Batches, ReadOptions, delimited};
use crate::{system, text};
use rows::{Row, Rows};

/// A sheet's XML is at least so many times the size of its cells, once they are read.
const XML_PER_CELL_BYTE: f64 = 3.0;

/// Why a compound file cannot be read.
pub fn refusal_of_compound(stored: &Stored) -> Error {
    let is_locked = |reader| matches!(system::contain(|| Xlsx::new(reader)), Ok(Err(XlsxError::Password)));
    if stored.reader().is_ok_and(is_locked) {
        return stored.encrypted();
    }
    let advice = "Save it as .xlsx, or run `libreoffice --headless --convert-to xlsx FILE`.";
    Error::data(format!("{} is an Excel spreadsheet of the old kind (.xls). {advice}", stored.name))
}

pub fn read(
    stored: &Stored,
    mut provenance: Provenance,
    options: &ReadOptions,
    report: &dyn Fn(f64),
    batches: &mut Batches,
) -> Result<Dataset> {
    let mut workbook = open(stored, batches.takes_none())?;
    let filled = filled_sheets(stored, &mut workbook)?;
    let asked = asked_sheet(stored, &workbook.sheet_names(), options)?;
    let sheet = asked.clone().or(filled.first().cloned()).ok_or_else(|| is_empty(stored))?;
    provenance.guesses.push(("sheet", sheet.clone()));

    let others: Vec<&String> = filled.iter().filter(|&other| *other != sheet && asked.is_none()).collect();
    let choice = (!others.is_empty()).then(|| {
        let (sheet, others) = (text::quoted(&sheet), text::some_of(&others, 8));
        say!["sheet {sheet}, and not {others}; ", setting!("sheet"), " overrides"]
    });
    provenance.notes.extend(choice.clone().map(|choice| say!["read ", choice].in_file(&stored.name)));
    let rows = Rows::of(stored, &mut workbook, &sheet)?;
    read_sheet(stored, rows, provenance, options, report, batches).map_err(|error| match choice {
        Some(choice) => {
            let choices = filled.iter().map(|name| (name.clone(), String::new())).collect();
            let of_sheet = Question { setting: "sheet", prompt: "Which sheet holds the data?".into(), choices };
            let question = error.question().cloned().unwrap_or(of_sheet);
            Error::data(say![error, " That is of ", choice, "."]).asking(question)
        }
        None => error,
    })
}

/// The first sheet's rows as text.
pub fn plain_records(stored: &Stored) -> Result<Vec<(u32, Vec<String>)>> {
    let mut workbook = open(stored, true)?;
    let sheet = filled_sheets(stored, &mut workbook)?.into_iter().next().ok_or_else(|| is_empty(stored))?;
    let mut rows = Rows::of(stored, &mut workbook, &sheet)?;
    let mut records = Vec::new();
    while let Some(row) = rows.next()? {
        records.push((row.number, row.spelled(&(0..16).collect::<Vec<_>>())));
        check_memory(stored, 500.0 * records.len() as f64)?;
    }
    Ok(records)
}

/// Opening unpacks all but the sheets. `is_held_whole` says that a sheet will be too.
fn open(stored: &Stored, is_held_whole: bool) -> Result<Xlsx<Reader>> {
    let (sheets, others): (Vec<_>, Vec<_>) =
        stored.members()?.into_iter().partition(|member| member.name.contains("worksheets/"));
    let largest_sheet = sheets.iter().map(|sheet| sheet.size).max().filter(|_| is_held_whole).unwrap_or(0);
    let shared = others.iter().filter(|member| member.name.ends_with(".xml")).map(|member| member.size as f64);
    check_memory(stored, shared.sum::<f64>() + largest_sheet as f64 / XML_PER_CELL_BYTE)?;
    let reader = stored.reader()?;
    decoding(stored, || Xlsx::new(reader))
}

fn is_empty(stored: &Stored) -> Error {
    Error::data(format!("{} is empty. Give a workbook with a row for each example.", stored.name))
}

/// The visible sheets that have any cell, in order.
fn filled_sheets(stored: &Stored, workbook: &mut Xlsx<Reader>) -> Result<Vec<String>> {
    let mut filled = Vec::new();
    for sheet in workbook.sheets_metadata().to_vec() {
        let is_shown = sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible;
        if is_shown && Rows::of(stored, workbook, &sheet.name)?.next()?.is_some() {
            filled.push(sheet.name);
        }
    }
    Ok(filled)
}

/// The sheet that the user names, by name or by number from 1; or else the one of the training sheet's name.
fn asked_sheet(stored: &Stored, names: &[String], options: &ReadOptions) -> Result<Option<String>> {
    let named = |word: &str| names.iter().find(|name| name.trim().to_lowercase() == word.trim().to_lowercase());
    let numbered = |word: &str| names.get(word.parse::<usize>().ok()?.checked_sub(1)?);
    let as_trained = options.like.as_ref().and_then(|schema| named(schema.sheet.as_ref()?));
    // A file to test on is read under the training file's settings, which need not fit it.
    let is_to_test_on = options.like.is_some() && options.needs_label;
    let Some(word) = options.sheet.as_ref().filter(|_| !is_to_test_on) else { return Ok(as_trained.cloned()) };
    named(word).or_else(|| numbered(word)).cloned().map(Some).ok_or_else(|| {
        let near = text::suggestion(word, names.iter().map(String::as_str));
        let lacks = format!("{} has no sheet {}.{near} Give ", stored.name, text::quoted(word));
        Error::data(say![lacks, setting!("sheet"), " one of: ", text::some_of(names, 12), "."])
    })
}

fn read_sheet(
    stored: &Stored,
    mut rows: Rows,
    mut provenance: Provenance,
    options: &ReadOptions,
    report: &dyn Fn(f64),
    batches: &mut Batches,
) -> Result<Dataset> {
    let head = rows.head(options.layout.skip.unwrap_or(0))?;
    let mut columns: Vec<u32> = head.iter().flat_map(Row::columns).collect();
    columns.sort_unstable();
    columns.dedup();
    let spelled = head.iter().map(|row| (row.number, row.spelled(&columns))).collect();
    let (headings, first_row) = delimited::headings_of_cut_rows(&stored.name, spelled, options, &mut provenance);
    columns.truncate(headings.len());

    let mut table = Table::new(&stored.name, headings, options)?;
    let mut head = head.into_iter().filter(|row| row.number >= first_row);
    let mut strays = 0;
    let mut first_stray = None;
    while let Some(row) = head.next().map_or_else(|| rows.next(), |row| Ok(Some(row)))? {
        batches.offer(table.held(), || table.drain().into_typed_dataset(provenance.clone(), options))?;
        let outside = row.columns().filter(|column| columns.binary_search(column).is_err()).count();
        strays += outside;
        first_stray = first_stray.or((outside > 0).then_some(row.number));
        row.add_to(&mut table, &columns);
        check_memory(stored, table.held() as f64)?;
        report(rows.share_at(row.number));
    }
    if let Some(row) = first_stray {
        let count = text::counted(strays, "cell");
        provenance.notes.push(say!["left out {count} beside the table, from row {row} on"].in_file(&stored.name));
    }
    table.into_typed_dataset(provenance, options)
}
