//! Parquet: only the columns in use are read, one at a time.

mod arrow;
mod leaf;
mod pandas;

use std::fs::File;

use parquet::basic::Compression;
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::reader::{FileReader, SerializedFileReader};

use super::stored::Place;
use super::{Stored, check_memory, decoding, most_cell_bytes};
use crate::data::{Dataset, Provenance};
use crate::diagnostic::{say, setting};
use crate::error::{Error, Result};
use crate::formats::source::cannot_open;
use crate::formats::table::{CELL_BYTES, Cells, Heading, Table};
use crate::formats::{Batches, ReadOptions};
use crate::text;
use leaf::{Leaf, Meaning};
use pandas::{Index, RangeIndex};

/// Rows that are decoded at a time. Writers end a page only after a multiple of so many.
const STRIDE: usize = 1024;

/// Where a column's values are.
#[derive(Clone, Copy)]
enum Field {
    /// The place of its chunk in each row group.
    Leaf(usize, Meaning),
    /// Lists, maps or structs.
    Nested,
    Counted(RangeIndex),
}

struct Parquet<'a> {
    stored: &'a Stored,
    reader: Box<dyn FileReader>,
}

pub fn read(
    stored: &Stored,
    provenance: Provenance,
    options: &ReadOptions,
    report: &dyn Fn(f64),
    batches: &mut Batches,
) -> Result<Dataset> {
    let file = Parquet::open(stored)?;
    let index = Index::of(file.reader.metadata().file_metadata());
    let (headings, fields): (Vec<Heading>, Vec<Field>) = index.arrange(file.columns()).into_iter().unzip();
    let mut table = Table::new(&stored.name, headings, options)?;
    table.leave_unneeded_unread(options, &|column, cells| file.sample(fields[column], cells));
    let used: Vec<(usize, Field)> = fields.into_iter().enumerate().filter(|&(column, _)| table.reads(column)).collect();
    file.check(&table, &used, batches.bytes)?;

    let finish = |table: Table| {
        let mut dataset = table.into_typed_dataset(provenance.clone(), options)?;
        index.name_rows(&mut dataset, options);
        Ok(dataset)
    };
    let total = file.rows();
    let batch_rows = (batches.bytes / file.bytes_per_row(&used)).max(STRIDE);
    let mut done = 0;
    for (group, about) in file.groups().iter().enumerate() {
        let end = done + rows_in(about);
        let mut leaves: Vec<Option<Leaf>> = used.iter().map(|_| None).collect();
        while done < end {
            batches.offer(table.held(), || finish(table.drain()))?;
            let rows = done..end.min(done.saturating_add(batch_rows));
            for (place, (&(column, field), leaf)) in used.iter().zip(&mut leaves).enumerate() {
                table.fill(column, |cells, held| file.fill(cells, held, (group, field), leaf, rows.clone()))?;
                // Its page and its dictionary are freed before the next column's are read.
                leaf.take_if(|_| rows.end == end);
                report((done as f64 + (rows.len() * place) as f64 / used.len() as f64) / total as f64);
            }
            table.number_rows(rows.start as u32 + 1..=rows.end as u32);
            done = rows.end;
        }
    }
    finish(table)
}

fn rows_in(group: &RowGroupMetaData) -> usize {
    usize::try_from(group.num_rows()).unwrap_or(0)
}

impl<'a> Parquet<'a> {
    fn open(stored: &'a Stored) -> Result<Self> {
        let reader: Box<dyn FileReader> = match &stored.place {
            Place::File(path) => {
                let file = File::open(path).map_err(|error| cannot_open(path, &error))?;
                Box::new(decoding(stored, || SerializedFileReader::new(file))?)
            }
            Place::Memory(bytes) => Box::new(decoding(stored, || SerializedFileReader::new(bytes.clone()))?),
        };
        Ok(Self { stored, reader })
    }

    fn groups(&self) -> &[RowGroupMetaData] {
        self.reader.metadata().row_groups()
    }

    fn rows(&self) -> usize {
        self.groups().iter().map(rows_in).fold(0, usize::saturating_add)
    }

    fn columns(&self) -> Vec<(Heading, Field)> {
        let schema = self.reader.metadata().file_metadata().schema_descr();
        let arrow_types = arrow::types(self.reader.metadata().file_metadata());
        let nested = |name: &str| (Heading { name: Some(name.trim().into()), ..Heading::default() }, Field::Nested);
        let mut columns: Vec<_> = schema.root_schema().get_fields().iter().map(|field| nested(field.name())).collect();
        for (place, leaf) in schema.columns().iter().enumerate() {
            if leaf.path().parts().len() == 1 && leaf.max_rep_level() == 0 {
                let column = schema.get_column_root_idx(place);
                let meaning = Meaning::of(leaf, arrow_types.get(column).copied().flatten());
                let (heading, field) = &mut columns[column];
                heading.declared = leaf::declared(leaf, meaning);
                heading.is_fractional = leaf::is_fractional(leaf, meaning);
                *field = Field::Leaf(place, meaning);
            }
        }
        columns
    }

    /// At least what a row of these columns takes, once it is read.
    fn bytes_per_row(&self, used: &[(usize, Field)]) -> usize {
        let of_column = |&(_, field): &(usize, Field)| {
            let Field::Leaf(place, _) = field else { return CELL_BYTES };
            let unpacked = |group: &RowGroupMetaData| {
                let chunk = group.column(place);
                chunk.unencoded_byte_array_data_bytes().unwrap_or(0).max(chunk.uncompressed_size()) as f64
            };
            CELL_BYTES.max((self.groups().iter().map(unpacked).sum::<f64>() / self.rows().max(1) as f64) as usize)
        };
        used.iter().map(of_column).fold(CELL_BYTES, usize::saturating_add)
    }

    /// Refuses what the footer shows cannot be read, before anything is unpacked.
    fn check(&self, table: &Table, used: &[(usize, Field)], batch_bytes: usize) -> Result<()> {
        let file = &self.stored.name;
        for &(column, field) in used {
            let name = text::quoted(table.name_of(column));
            match field {
                Field::Nested => {
                    let word = text::shell_word(table.name_of(column));
                    let message = say![
                        "column {name} is nested: it holds lists, maps or structs. Give each of its parts a column, or use ",
                        setting!("ignore"),
                        " {word}."
                    ];
                    return Err(Error::data(message.in_file(file)));
                }
                Field::Leaf(place, _) => {
                    let mut codecs = self.groups().iter().map(|group| group.column(place).compression());
                    if codecs.any(|codec| matches!(codec, Compression::BROTLI(_) | Compression::LZO)) {
                        let advice = "Save it with snappy, gzip, zstd or lz4.";
                        return Err(Error::data(format!("{file} is compressed with Brotli or LZO. {advice}")));
                    }
                }
                Field::Counted(_) => {}
            }
        }
        let each = self.bytes_per_row(used);
        check_memory(self.stored, self.rows().min((batch_bytes / each).max(STRIDE)) as f64 * each as f64)?;
        match u32::try_from(self.rows()) {
            Ok(_) => Ok(()),
            Err(_) => Err(Error::data(format!("{file} has too many rows. Use part of it."))),
        }
    }

    /// Adds a column's next `rows`, which lie in one group. `held` is what the table's other columns take.
    fn fill(
        &self,
        cells: &mut Cells,
        held: usize,
        (group, field): (usize, Field),
        leaf: &mut Option<Leaf>,
        rows: std::ops::Range<usize>,
    ) -> Result<()> {
        cells.reserve(rows.len());
        let (place, meaning) = match field {
            Field::Leaf(place, meaning) => (place, meaning),
            Field::Counted(range) => {
                rows.for_each(|row| cells.push_whole(range.at(row)));
                return Ok(());
            }
            Field::Nested => return Ok(()),
        };
        let leaf = match leaf {
            Some(leaf) => leaf,
            None => leaf.insert(decoding(self.stored, || Leaf::open(&*self.reader, group, place, meaning))?),
        };
        for start in rows.clone().step_by(STRIDE) {
            crate::system::cancel::check();
            let room = most_cell_bytes() - (held + cells.bytes()) as f64;
            let text_bytes = decoding(self.stored, || leaf.read(STRIDE.min(rows.end - start), room, cells))?;
            // A dictionary can unpack to far more than the footer says.
            check_memory(self.stored, (held + cells.bytes() + text_bytes) as f64)?;
        }
        Ok(())
    }

    /// A column's first rows, or none if they cannot be read.
    fn sample(&self, field: Field, cells: &mut Cells) {
        let rows = self.groups().first().map_or(0, rows_in).min(STRIDE);
        const MOST_BYTES_IN_A_VALUE: usize = 1000;
        if self.bytes_per_row(&[(0, field)]) < MOST_BYTES_IN_A_VALUE {
            let _ = self.fill(cells, 0, (0, field), &mut None, 0..rows);
        }
    }
}
