//! One `.npy` array as columns: a vector, a matrix, or records with named fields.

use std::io::{self, BufReader, Read};

use npyz::{DType, Deserialize, Field, NpyHeader, Order, TimeUnits, TypeChar, TypeRead, TypeStr};

use crate::error::{Error, Result};
use crate::formats::table::{Cells, Declared, Heading, check_width};
use crate::formats::typed::time::{self, NANOS_IN_DAY, NANOS_IN_SECOND};
use crate::formats::typed::{Stored, decoding};
use crate::text;

/// A header is read whole, and NumPy itself refuses far shorter ones.
const LONGEST_HEADER: usize = 1 << 22;

/// Adds the value that some bytes hold to a column.
type Decoder = Box<dyn Fn(&[u8], &mut Cells) -> io::Result<()>>;

pub struct Array {
    /// Its name and its place, in an archive.
    member: Option<(String, usize)>,
    header: NpyHeader,
}

fn read_header(stored: &Stored, bytes: &mut dyn Read) -> Result<NpyHeader> {
    let mut start = [0; 12];
    decoding(stored, || bytes.read_exact(&mut start))?;
    // From version 2 on, the header's length takes four bytes.
    let [.., version, _, a, b, c, d] = start;
    if version > 1 && u32::from_le_bytes([a, b, c, d]) as usize > LONGEST_HEADER {
        return Err(stored.damaged("its header is too long"));
    }
    decoding(stored, || NpyHeader::from_reader(start.chain(bytes)))
}

impl Array {
    /// `size` is that of `bytes`.
    pub fn open(stored: &Stored, member: Option<(String, usize)>, size: u64, bytes: &mut dyn Read) -> Result<Self> {
        let array = Self { member, header: read_header(stored, bytes)? };
        if array.bytes() > size as f64 || array.header.shape().iter().any(|&length| length > u32::MAX.into()) {
            return Err(stored.damaged(&format!("it is too short for the shape {}", array.shape())));
        }
        Ok(array)
    }

    pub fn name(&self) -> &str {
        self.member.as_ref().map_or("the array", |member| &member.0)
    }

    pub fn member(&self) -> Option<usize> {
        self.member.as_ref().map(|member| member.1)
    }

    pub fn shape(&self) -> String {
        format!("({})", self.header.shape().iter().map(u64::to_string).collect::<Vec<_>>().join(", "))
    }

    pub fn is_pickled(&self) -> bool {
        self.header.uses_pickled_array()
    }

    pub fn rows(&self) -> usize {
        self.header.shape().first().map_or(0, |&rows| rows as usize)
    }

    pub fn width(&self) -> usize {
        match self.header.dtype() {
            DType::Record(fields) => fields.len(),
            DType::Plain(_) | DType::Array(..) => {
                self.header.shape().iter().skip(1).fold(1, |width, &length| width.saturating_mul(length as usize))
            }
        }
    }

    /// Whether it is more than a vector.
    pub fn is_table(&self) -> bool {
        self.header.shape().len() > 1 || matches!(self.header.dtype(), DType::Record(_))
    }

    pub fn bytes(&self) -> f64 {
        let count: f64 = self.header.shape().iter().map(|&length| length as f64).product();
        count * self.header.dtype().num_bytes().unwrap_or(0) as f64
    }

    /// The named fields of a record, or a plain array's one type.
    fn fields(&self, stored: &Stored) -> Result<Vec<(Option<String>, TypeStr)>> {
        let (name, shape) = (self.name(), self.shape());
        let refusal = |why: String| Error::data(format!("{}: {why}", stored.name));
        if self.is_pickled() {
            let advice = "Save it with .astype(float) or .astype(str), or save a data frame as Parquet.";
            return Err(refusal(format!("{name} holds pickled Python objects, which are not safe to read. {advice}")));
        }
        let plain = |Field { name, dtype }| match dtype {
            DType::Plain(kind) => Ok((Some(name), kind)),
            DType::Array(..) | DType::Record(_) => {
                Err(refusal(format!("field {} is nested. Give each of its parts a field.", text::quoted(&name))))
            }
        };
        match (self.header.dtype(), self.header.shape().len()) {
            (DType::Plain(kind), 1 | 2) => Ok(vec![(None, kind)]),
            (DType::Record(fields), 1) => fields.into_iter().map(plain).collect(),
            _ => Err(refusal(format!(
                "{name} has the shape {shape}. Give it a row for each example: reshape(len(X), -1)."
            ))),
        }
    }

    pub fn headings(&self, stored: &Stored) -> Result<Vec<Heading>> {
        let fields = self.fields(stored)?;
        check_width(&stored.name, self.width())?;
        if self.bytes() == 0.0 {
            return Err(Error::data(format!(
                "{}: {} is empty. Give it a row for each example.",
                stored.name,
                self.name()
            )));
        }
        let heading = |(name, kind): &(Option<String>, TypeStr)| {
            let is_text = matches!(kind.type_char(), TypeChar::ByteStr | TypeChar::UnicodeStr);
            let is_date = matches!(kind.type_char(), TypeChar::DateTime | TypeChar::TimeDelta);
            let declared = is_text.then_some(Declared::Strings).or(is_date.then_some(Declared::Date));
            Heading { name: name.clone(), declared, ..Heading::default() }
        };
        Ok(fields.iter().cycle().take(self.width()).map(heading).collect())
    }

    /// Fills a column for each of its own. `bytes` start with the header.
    pub fn read(&self, stored: &Stored, bytes: &mut dyn Read, columns: &mut [Cells]) -> Result<()> {
        let sized_decoder = |(_, kind): &(Option<String>, TypeStr)| {
            let unknown =
                || Error::data(format!("{}: {} is of the type {kind}. Save it as float.", stored.name, self.name()));
            kind.num_bytes().zip(decoder(kind)).ok_or_else(unknown)
        };
        let decoders = self.fields(stored)?.iter().map(sized_decoder).collect::<Result<Vec<_>>>()?;
        read_header(stored, bytes)?;
        columns.iter_mut().for_each(|cells| cells.reserve(self.rows()));

        let mut bytes = BufReader::with_capacity(1 << 16, bytes);
        let mut value = vec![0; decoders.iter().map(|decoder| decoder.0).max().unwrap_or(0)];
        let mut read_into = |cells: &mut Cells, (size, decode): &(usize, Decoder)| {
            bytes.read_exact(&mut value[..*size])?;
            decode(&value[..*size], cells)
        };
        decoding(stored, || {
            if self.header.order() == Order::Fortran && decoders.len() == 1 {
                for cells in columns {
                    crate::system::cancel::check();
                    (0..self.rows()).try_for_each(|_| read_into(cells, &decoders[0]))?;
                }
            } else {
                for _ in 0..self.rows() {
                    crate::system::cancel::check();
                    columns
                        .iter_mut()
                        .zip(decoders.iter().cycle())
                        .try_for_each(|(cells, how)| read_into(cells, how))?;
                }
            }
            io::Result::Ok(())
        })?;
        // An archive checks a member's checksum at its end.
        decoding(stored, || bytes.read(&mut [0])).map(drop)
    }
}

/// `None` for complex numbers, long doubles and raw bytes.
fn decoder(kind: &TypeStr) -> Option<Decoder> {
    fn of<T: Deserialize + 'static>(kind: &TypeStr, push: impl Fn(&mut Cells, T) + 'static) -> Option<Decoder> {
        let reader = T::reader(&DType::Plain(kind.clone())).ok()?;
        Some(Box::new(move |bytes, cells| reader.read_one(bytes).map(|value| push(cells, value))))
    }
    fn whole<T: Deserialize + Into<i128> + 'static>(kind: &TypeStr) -> Option<Decoder> {
        of(kind, |cells, number: T| cells.push_whole(number.into()))
    }
    fn real<T: Deserialize + Into<f64> + 'static>(kind: &TypeStr) -> Option<Decoder> {
        of(kind, |cells, number: T| cells.push_number(number.into()))
    }
    fn of_time(kind: &TypeStr, spell: fn(i128, TimeUnits) -> String) -> Option<Decoder> {
        const NOT_A_TIME: i64 = i64::MIN;
        let unit = kind.time_units()?;
        of(kind, move |cells, count: i64| match count {
            NOT_A_TIME => cells.push_missing(),
            count => cells.push_string(&spell(count.into(), unit)),
        })
    }
    match (kind.type_char(), kind.size_field()) {
        (TypeChar::Bool, _) => of(kind, Cells::push_truth),
        (TypeChar::Int, 1) => whole::<i8>(kind),
        (TypeChar::Int, 2) => whole::<i16>(kind),
        (TypeChar::Int, 4) => whole::<i32>(kind),
        (TypeChar::Int, 8) => whole::<i64>(kind),
        (TypeChar::Uint, 1) => whole::<u8>(kind),
        (TypeChar::Uint, 2) => whole::<u16>(kind),
        (TypeChar::Uint, 4) => whole::<u32>(kind),
        (TypeChar::Uint, 8) => whole::<u64>(kind),
        (TypeChar::Float, 2) => real::<half::f16>(kind),
        (TypeChar::Float, 4) => real::<f32>(kind),
        (TypeChar::Float, 8) => real::<f64>(kind),
        (TypeChar::UnicodeStr, _) => of(kind, |cells, text: String| cells.push_string(&text)),
        (TypeChar::ByteStr, _) => of(kind, |cells, bytes: Vec<u8>| cells.push_bytes(&bytes)),
        (TypeChar::DateTime, _) => of_time(kind, moment),
        (TypeChar::TimeDelta, _) => {
            of_time(kind, |count, unit| nanos(count, unit).map_or(count.to_string(), time::of_day))
        }
        _ => None,
    }
}

/// So many units after the start of 1970.
fn moment(count: i128, unit: TimeUnits) -> String {
    match nanos(count, unit) {
        Some(nanos) => time::moment(nanos),
        None if unit == TimeUnits::Month => format!("{}-{:02}", 1970 + count.div_euclid(12), 1 + count.rem_euclid(12)),
        None => (1970 + count).to_string(),
    }
}

/// Months and years have no one length.
fn nanos(count: i128, unit: TimeUnits) -> Option<i128> {
    Some(match unit {
        TimeUnits::Week => count * 7 * NANOS_IN_DAY,
        TimeUnits::Day => count * NANOS_IN_DAY,
        TimeUnits::Hour => count * 3600 * NANOS_IN_SECOND,
        TimeUnits::Minute => count * 60 * NANOS_IN_SECOND,
        TimeUnits::Second => count * NANOS_IN_SECOND,
        TimeUnits::Millisecond => count * 1_000_000,
        TimeUnits::Microsecond => count * 1_000,
        TimeUnits::Nanosecond => count,
        TimeUnits::Picosecond => count / 1_000,
        TimeUnits::Femtosecond => count / 1_000_000,
        TimeUnits::Attosecond => count / NANOS_IN_SECOND,
        TimeUnits::Year | TimeUnits::Month => return None,
        // One that NumPy may add.
        _ => return None,
    })
}
