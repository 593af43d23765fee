//! A sheet's rows, one at a time. A cell far from the others costs nothing.

use std::borrow::Cow;
use std::collections::BTreeMap;

use calamine::{Cell, DataRef, ExcelDateTime, Xlsx, XlsxCellReader};
use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::formats::table::{Cells, Table, truth};
use crate::formats::typed::stored::Reader;
use crate::formats::typed::{Stored, decoding, time};

/// The cells of a row that have something in them.
pub struct Row<'a> {
    /// As the sheet shows it, from 1.
    pub number: u32,
    /// Each with its column, ascending.
    cells: Vec<(u32, DataRef<'a>)>,
}

pub struct Rows<'a> {
    stored: &'a Stored,
    /// `None` once it has ended.
    reader: Option<XlsxCellReader<'a, Reader>>,
    /// The first cell of the next row.
    ahead: Option<Cell<DataRef<'a>>>,
    /// As the sheet states it, which may be wrong.
    last_row: u32,
    /// The last row of each cell that is merged downwards, by its first row and its column.
    merges: FxHashMap<(u32, u32), u32>,
    /// By column, the last row and the value of such a cell that has begun.
    merged: BTreeMap<u32, (u32, DataRef<'a>)>,
}

impl<'a> Rows<'a> {
    pub fn of(stored: &'a Stored, workbook: &'a mut Xlsx<Reader>, sheet: &str) -> Result<Self> {
        let reader = decoding(stored, move || Xlsx::worksheet_cells_reader(workbook, sheet))?;
        Ok(Self {
            stored,
            last_row: reader.dimensions().end.0,
            reader: Some(reader),
            ahead: None,
            merges: FxHashMap::default(),
            merged: BTreeMap::new(),
        })
    }

    /// A cell that is merged downwards then stands in each of its rows. Finding those takes a pass over the sheet.
    pub fn with_merges(stored: &'a Stored, workbook: &'a mut Xlsx<Reader>, sheet: &str) -> Result<Self> {
        let areas = decoding(stored, || workbook.merge_cells_by_sheet_name(sheet))?;
        let merges =
            areas.iter().filter(|area| area.end.0 > area.start.0).map(|area| (area.start, area.end.0)).collect();
        Ok(Self { merges, ..Self::of(stored, workbook, sheet)? })
    }

    pub fn share_at(&self, row: u32) -> f64 {
        (f64::from(row) / f64::from(self.last_row.max(1))).min(1.0)
    }

    pub fn next(&mut self) -> Result<Option<Row<'a>>> {
        let mut row: Option<Row> = None;
        while let Some(cell) = self.next_cell()? {
            let (index, column) = cell.get_position();
            let number = index.saturating_add(1);
            let row = row.get_or_insert(Row { number, cells: Vec::new() });
            if row.number != number {
                self.ahead = Some(cell);
                break;
            }
            if row.cells.last().is_some_and(|last| last.0 >= column) {
                return Err(self.stored.damaged(&format!("the cells of row {number} are out of order")));
            }
            row.cells.push((column, cell.get_value().clone()));
        }
        row.iter_mut().for_each(|row| self.fill_merged(row));
        Ok(row)
    }

    fn fill_merged(&mut self, row: &mut Row<'a>) {
        let index = row.number - 1;
        self.merged.retain(|_, (last, _)| *last >= index);
        for (&column, (_, value)) in &self.merged {
            if let Err(place) = row.cells.binary_search_by_key(&column, |cell| cell.0) {
                row.cells.insert(place, (column, value.clone()));
            }
        }
        for (column, value) in &row.cells {
            self.merged.extend(self.merges.remove(&(index, *column)).map(|last| (*column, (last, value.clone()))));
        }
    }

    fn next_cell(&mut self) -> Result<Option<Cell<DataRef<'a>>>> {
        while let (None, Some(reader)) = (&self.ahead, &mut self.reader) {
            crate::system::cancel::check();
            match decoding(self.stored, || reader.next_cell())? {
                Some(cell) => self.ahead = Some(cell).filter(|cell| !is_blank(cell.get_value())),
                None => self.reader = None,
            }
        }
        Ok(self.ahead.take())
    }

    /// Enough rows to tell a title and a header by, from below row `skip`.
    pub fn head(&mut self, skip: usize) -> Result<Vec<Row<'a>>> {
        const LEAST_ROWS: usize = 3;
        const MOST_ROWS: usize = 1000;
        const MOST_CELLS: usize = 1 << 18;
        let mut head = Vec::new();
        let mut cells = 0;
        while head.len() < LEAST_ROWS || (head.len() < MOST_ROWS && cells < MOST_CELLS) {
            match self.next()? {
                Some(row) if row.number as usize <= skip => {}
                Some(row) => {
                    cells += row.cells.len();
                    head.push(row);
                }
                None => break,
            }
        }
        Ok(head)
    }
}

impl Row<'_> {
    pub fn columns(&self) -> impl Iterator<Item = u32> {
        self.cells.iter().map(|cell| cell.0)
    }

    fn at(&self, column: u32) -> &DataRef<'_> {
        let place = self.cells.binary_search_by_key(&column, |cell| cell.0);
        place.map_or(&DataRef::Empty, |place| &self.cells[place].1)
    }

    pub fn spelled(&self, columns: &[u32]) -> Vec<String> {
        columns.iter().map(|&column| spelled(self.at(column)).trim().into()).collect()
    }

    pub fn add_to(&self, table: &mut Table, columns: &[u32]) {
        for (place, &column) in columns.iter().enumerate() {
            table.fill(place, |cells, _| push(cells, self.at(column)));
        }
        table.number_rows(self.number..=self.number);
    }
}

fn is_blank(value: &DataRef) -> bool {
    !matches!(value, DataRef::Float(_) | DataRef::Int(_)) && spelled(value).trim().is_empty()
}

/// A sheet's columns have no types, so its text is read as a CSV file's is.
fn push(cells: &mut Cells, value: &DataRef) {
    match value {
        DataRef::Int(whole) => cells.push_whole((*whole).into()),
        DataRef::Float(number) => cells.push_number(*number),
        DataRef::Empty | DataRef::Error(_) => cells.push_missing(),
        DataRef::String(_)
        | DataRef::SharedString(_)
        | DataRef::Bool(_)
        | DataRef::DateTime(_)
        | DataRef::DateTimeIso(_)
        | DataRef::DurationIso(_) => _ = cells.push(&spelled(value)),
    }
}

fn spelled<'a>(value: &'a DataRef) -> Cow<'a, str> {
    match value {
        DataRef::Int(whole) => whole.to_string().into(),
        DataRef::Float(number) => crate::text::exact(*number).into(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.into(),
        DataRef::SharedString(text) => (*text).into(),
        DataRef::Bool(value) => truth(*value).into(),
        DataRef::DateTime(time) => spelled_time(time).into(),
        DataRef::Error(_) => "#N/A".into(),
        DataRef::Empty => "".into(),
    }
}

fn spelled_time(time: &ExcelDateTime) -> String {
    /// From 1900 to just past the year 9999. Below that is a time of day.
    const DATES: std::ops::Range<f64> = 1.0..3e6;
    let days = time.as_f64();
    if time.is_duration() || !DATES.contains(&days) {
        return time::of_day((days * 86_400_000.0).round() as i64 as i128 * (time::NANOS_IN_SECOND / 1000));
    }
    match time.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, _) => format!("{year}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, _) => {
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
    }
}
