//! One Parquet column's values, from their physical and logical types to cells.

use num_bigint::BigInt;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit, Type};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{AsBytes, DataType};
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::FileReader;
use parquet::schema::types::ColumnDescriptor;

use super::arrow::ArrowType;
use crate::formats::table::{Cells, Declared};
use crate::formats::typed::time::{self, NANOS_IN_DAY};

/// What a column's stored numbers or bytes stand for.
#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    Plain,
    Unsigned,
    /// With so many digits after the point.
    Decimal(i32),
    Half,
    /// A count of so many nanoseconds each, since 1970.
    Moment(i128),
    /// The same, since midnight or as a duration.
    TimeOfDay(i128),
    /// A date that only names itself.
    Period,
    /// In bytes, with the least first.
    Whole,
}

impl Meaning {
    #[expect(clippy::wildcard_enum_match_arm, reason = "an enum of another crate")]
    pub fn of(column: &ColumnDescriptor, arrow: Option<ArrowType>) -> Self {
        match arrow {
            Some(ArrowType::Duration(unit)) => return Self::TimeOfDay(unit),
            Some(ArrowType::Period) => return Self::Period,
            Some(ArrowType::Int128) => return Self::Whole,
            None => {}
        }
        let nanos = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000_000,
            TimeUnit::MICROS => 1_000,
            TimeUnit::NANOS => 1,
        };
        match column.logical_type_ref() {
            Some(LogicalType::Timestamp(stamp)) => return Self::Moment(nanos(&stamp.unit)),
            Some(LogicalType::Time(time)) => return Self::TimeOfDay(nanos(&time.unit)),
            Some(LogicalType::Float16) => return Self::Half,
            _ if column.physical_type() == Type::INT96 => return Self::Moment(1_000),
            _ => {}
        }
        // Older writers give only this, and the reader fills it in for newer ones.
        match column.converted_type() {
            ConvertedType::DECIMAL => Self::Decimal(column.type_scale()),
            ConvertedType::UINT_32 | ConvertedType::UINT_64 => Self::Unsigned,
            ConvertedType::DATE => Self::Moment(NANOS_IN_DAY),
            ConvertedType::TIMESTAMP_MILLIS => Self::Moment(nanos(&TimeUnit::MILLIS)),
            ConvertedType::TIMESTAMP_MICROS => Self::Moment(nanos(&TimeUnit::MICROS)),
            ConvertedType::TIME_MILLIS => Self::TimeOfDay(nanos(&TimeUnit::MILLIS)),
            ConvertedType::TIME_MICROS => Self::TimeOfDay(nanos(&TimeUnit::MICROS)),
            _ => Self::Plain,
        }
    }

    /// `unsigned` is the same bits as `signed`.
    fn push_integer(self, cells: &mut Cells, signed: i64, unsigned: u64) {
        match self {
            Self::Period => cells.push_string(&format!("period {signed}")),
            Self::Plain | Self::Half | Self::Whole => cells.push_whole(signed.into()),
            Self::Unsigned => cells.push_whole(unsigned.into()),
            Self::Decimal(scale) => push_decimal(cells, signed.into(), scale),
            Self::Moment(unit) => cells.push_string(&time::moment(i128::from(signed) * unit)),
            Self::TimeOfDay(unit) => cells.push_string(&time::of_day(i128::from(signed) * unit)),
        }
    }

    fn push_bytes(self, cells: &mut Cells, bytes: &[u8]) {
        match (self, bytes) {
            (Self::Half, &[low, high]) => cells.push_number(half::f16::from_le_bytes([low, high]).into()),
            (Self::Whole, _) if let Ok(bytes) = bytes.try_into() => cells.push_whole(i128::from_le_bytes(bytes)),
            (Self::Decimal(scale), _) => {
                let digits = BigInt::from_signed_bytes_be(bytes);
                match i128::try_from(&digits) {
                    Ok(digits) => push_decimal(cells, digits, scale),
                    Err(_) => cells.push_number(nearest(digits, scale)),
                }
            }
            _ => cells.push_bytes(bytes),
        }
    }
}

/// The nearest `f64` to `digits` × 10⁻ˢᶜᵃˡᵉ, as its CSV would give.
fn push_decimal(cells: &mut Cells, digits: i128, scale: i32) {
    match scale {
        0 => cells.push_whole(digits),
        // Both are exact, so the quotient is rounded once.
        1..=22 if digits.unsigned_abs() < 1 << 53 => {
            cells.push_number(digits as f64 / 10i128.pow(scale as u32) as f64);
        }
        _ => cells.push_number(nearest(digits, scale)),
    }
}

fn nearest(digits: impl std::fmt::Display, scale: i32) -> f64 {
    format!("{digits}e{}", -i64::from(scale)).parse().unwrap_or(f64::NAN)
}

pub fn declared(column: &ColumnDescriptor, meaning: Meaning) -> Option<Declared> {
    let has_bytes = matches!(column.physical_type(), Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY);
    match meaning {
        Meaning::Period | Meaning::Moment(_) | Meaning::TimeOfDay(_) => Some(Declared::Date),
        Meaning::Plain if has_bytes => Some(Declared::Strings),
        Meaning::Plain | Meaning::Unsigned | Meaning::Decimal(_) | Meaning::Half | Meaning::Whole => None,
    }
}

pub fn is_fractional(column: &ColumnDescriptor, meaning: Meaning) -> bool {
    matches!(column.physical_type(), Type::FLOAT | Type::DOUBLE)
        || matches!(meaning, Meaning::Half | Meaning::Decimal(1..))
}

/// A column within one row group.
pub struct Leaf {
    reader: ColumnReader,
    meaning: Meaning,
}

impl Leaf {
    pub fn open(file: &dyn FileReader, group: usize, place: usize, meaning: Meaning) -> Result<Self> {
        Ok(Self { reader: file.get_row_group(group)?.get_column_reader(place)?, meaning })
    }

    /// Adds the next `rows`, and returns 0. If their text takes more than `room`, it returns that size instead.
    pub fn read(&mut self, rows: usize, room: f64, cells: &mut Cells) -> Result<usize> {
        let meaning = self.meaning;
        match &mut self.reader {
            ColumnReader::BoolColumnReader(reader) => {
                Values::next(reader, rows)?.add_to(cells, |cells, &truth| cells.push_truth(truth));
            }
            ColumnReader::Int32ColumnReader(reader) => Values::next(reader, rows)?
                .add_to(cells, |cells, &n| meaning.push_integer(cells, n.into(), n.cast_unsigned().into())),
            ColumnReader::Int64ColumnReader(reader) => {
                Values::next(reader, rows)?
                    .add_to(cells, |cells, &n| meaning.push_integer(cells, n, n.cast_unsigned()));
            }
            ColumnReader::Int96ColumnReader(reader) => {
                Values::next(reader, rows)?
                    .add_to(cells, |cells, time| meaning.push_integer(cells, time.to_micros(), 0));
            }
            ColumnReader::FloatColumnReader(reader) => {
                Values::next(reader, rows)?.add_to(cells, |cells, &x| cells.push_number(x.into()));
            }
            ColumnReader::DoubleColumnReader(reader) => {
                Values::next(reader, rows)?.add_to(cells, |cells, &x| cells.push_number(x));
            }
            ColumnReader::ByteArrayColumnReader(reader) => {
                return Ok(Values::next(reader, rows)?.add_bytes_to(cells, meaning, room));
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                return Ok(Values::next(reader, rows)?.add_bytes_to(cells, meaning, room));
            }
        }
        Ok(0)
    }
}

/// Some rows of a column.
struct Values<T> {
    /// For each row, 0 where it is null. Empty in a column that allows no nulls.
    levels: Vec<i16>,
    present: Vec<T>,
}

impl<T> Values<T> {
    fn next<D: DataType<T = T>>(reader: &mut ColumnReaderImpl<D>, rows: usize) -> Result<Self> {
        let mut values = Self { levels: Vec::new(), present: Vec::new() };
        let (found, ..) = reader.read_records(rows, Some(&mut values.levels), None, &mut values.present)?;
        if found != rows || values.levels.len().max(values.present.len()) != rows {
            return Err(ParquetError::General("a column has too few values".into()));
        }
        Ok(values)
    }

    fn add_to(self, cells: &mut Cells, push: impl Fn(&mut Cells, &T)) {
        if self.present.len() >= self.levels.len() {
            return self.present.iter().for_each(|value| push(cells, value));
        }
        let mut present = self.present.iter();
        for &level in &self.levels {
            match (level > 0).then(|| present.next()).flatten() {
                Some(value) => push(cells, value),
                None => cells.push_missing(),
            }
        }
    }
}

impl<T: AsBytes> Values<T> {
    /// As [`Leaf::read`].
    fn add_bytes_to(self, cells: &mut Cells, meaning: Meaning, room: f64) -> usize {
        let size: usize = self.present.iter().map(|value| value.as_bytes().len()).sum();
        if size as f64 > room {
            return size;
        }
        self.add_to(cells, |cells, value| meaning.push_bytes(cells, value.as_bytes()));
        0
    }
}
