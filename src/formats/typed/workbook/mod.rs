//! An `.xlsx` workbook: one of its sheets, read as the CSV file that it would be saved as.

mod rows;

use std::sync::Arc;

use calamine::{Reader as _, SheetType, SheetVisible, Xlsx, XlsxError};
use rustc_hash::FxHashSet;

use super::stored::{Member, Reader};
use super::{Stored, check_memory, decoding};
use crate::data::{Dataset, Provenance, Role, Unused};
use crate::diagnostic::{Diagnostic, say};
use crate::error::{Error, Question, Result};
use crate::formats::table::{Heading, Table};
use crate::formats::{Batches, ReadOptions, delimited};
use crate::{system, text};
use rows::{Row, Rows};

/// A sheet's XML is at least so many times the size of its cells, once they are read.
const XML_PER_CELL_BYTE: f64 = 3.0;

/// Rows of data pack less tightly than this.
const MOST_PACKING: u64 = 50;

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
    // A file to test on has a setting of its own.
    let setting = if options.is_test_file { "test-sheet" } else { "sheet" };
    let asked =
        options.sheet.as_ref().map(|word| find_sheet(stored, &workbook.sheet_names(), word, setting)).transpose()?;
    let trained = options.like.as_ref().and_then(|schema| schema.sheet.as_ref());
    let usual = filled.iter().find(|&name| Some(name) == trained).or(filled.first());
    let sheet = asked.clone().or(usual.cloned()).ok_or_else(|| is_empty(stored))?;
    provenance.guesses.push(("sheet", sheet.clone()));

    let others: Vec<&String> = filled.iter().filter(|&other| *other != sheet && asked.is_none()).collect();
    let choice = (!others.is_empty()).then(|| {
        let (sheet, others) = (text::quoted(&sheet), text::some_of(&others, 8));
        say!["sheet {sheet}, and not {others}; ", Diagnostic::setting(setting), " overrides"]
    });
    provenance.notes.extend(choice.clone().map(|choice| say!["read ", choice].in_file(&stored.name)));
    let rows = Rows::with_merges(stored, &mut workbook, &sheet)?;
    read_sheet(stored, rows, provenance, options, report, batches).map_err(|error| match choice {
        Some(choice) => {
            let choices = filled.iter().map(|name| (name.clone(), String::new())).collect();
            let of_sheet = Question { setting, prompt: "Which sheet holds the data?".into(), choices };
            let question = error.question().cloned().unwrap_or(of_sheet);
            Error::data(say![error, " That is of ", choice, "."]).asking(question)
        }
        None => error,
    })
}

/// The first sheet's rows as text, in the columns that its first row heads.
pub fn plain_records(stored: &Stored) -> Result<Vec<(u32, Vec<String>)>> {
    let mut workbook = open(stored, true)?;
    let sheet = filled_sheets(stored, &mut workbook)?.into_iter().next().ok_or_else(|| is_empty(stored))?;
    let mut rows = Rows::of(stored, &mut workbook, &sheet)?;
    let mut all = Vec::new();
    let mut cells = 0;
    while let Some(row) = rows.next()? {
        cells += row.columns().count();
        check_memory(stored, (cells * size_of::<[String; 3]>()) as f64)?;
        all.push(row);
    }
    let columns: Vec<u32> = all.iter().take(1).flat_map(Row::columns).collect();
    Ok(all.iter().map(|row| (row.number, row.spelled(&columns))).collect())
}

/// Opening unpacks all but the sheets. `is_held_whole` says that a sheet will be too.
fn open(stored: &Stored, is_held_whole: bool) -> Result<Xlsx<Reader>> {
    let (sheets, others): (Vec<_>, Vec<_>) =
        stored.members()?.into_iter().partition(|member| member.name.contains("worksheets/"));
    let of_sheet = |sheet: &Member| match sheet.size as f64 {
        // It may be a single cell, which is held whole and more than once.
        size if sheet.size / MOST_PACKING > sheet.packed_size => 2.0 * size,
        size if is_held_whole => size / XML_PER_CELL_BYTE,
        _ => 0.0,
    };
    let shared = others.iter().filter(|member| member.name.ends_with(".xml")).map(|member| member.size as f64);
    check_memory(stored, shared.sum::<f64>() + sheets.iter().map(of_sheet).fold(0.0, f64::max))?;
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

/// A sheet by its name, or by its number from 1.
fn find_sheet(stored: &Stored, names: &[String], word: &str, setting: &'static str) -> Result<String> {
    let named = names.iter().find(|name| name.trim().to_lowercase() == word.to_lowercase());
    let numbered = || names.get(word.parse::<usize>().ok()?.checked_sub(1)?);
    named.or_else(numbered).cloned().ok_or_else(|| {
        let near = text::suggestion(word, names.iter().map(String::as_str));
        let lacks = format!("{} has no sheet {}.{near} Give ", stored.name, text::quoted(word));
        Error::data(say![lacks, Diagnostic::setting(setting), " one of: ", text::some_of(names, 12), "."])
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
    let (mut headings, first_row) = delimited::headings_of_cut_rows(&stored.name, spelled, options, &mut provenance);
    headings.truncate(width_without_remarks(&headings, &columns));
    columns.truncate(headings.len());

    let named: FxHashSet<String> = headings.iter().filter_map(|heading| heading.name.clone()).collect();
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
    let mut dataset = table.into_typed_dataset(provenance, options)?;
    let has_no_labels = dataset.labels.as_ref().is_some_and(|labels| labels.names.is_empty());
    let Provenance { roles, notes, .. } = Arc::make_mut(&mut dataset.provenance);
    if has_no_labels || roles.iter().any(|(name, role)| *role == Role::Unused(Unused::Empty) && named.contains(name)) {
        let advice = "formulas have values only once a spreadsheet program has opened and saved the workbook";
        notes.push(say!["a column is empty; {advice}"].in_file(&stored.name));
    }
    Ok(dataset)
}

/// Cells with no heading, past a gap on the table's right, are remarks or sums.
fn width_without_remarks(headings: &[Heading], columns: &[u32]) -> usize {
    let Some(last_named) = headings.iter().rposition(|heading| heading.name.as_deref() != Some("")) else {
        return headings.len();
    };
    let follows_a_gap = |&place: &usize| columns.get(place).is_none_or(|&column| column > columns[place - 1] + 1);
    (last_named + 1..headings.len()).find(follows_a_gap).unwrap_or(headings.len())
}
