//! The types that only a file's Arrow schema tells, since Parquet has none for them.
//!
//! The schema is a FlatBuffer. Three of its fields are needed, which is not worth Arrow's build time.

use base64::prelude::{BASE64_STANDARD, Engine};
use parquet::file::metadata::FileMetaData;

#[derive(Clone, Copy, PartialEq)]
pub enum ArrowType {
    /// A count of so many nanoseconds each.
    Duration(i128),
    /// pandas' count of months, quarters or the like.
    Period,
    /// In 16 bytes, with the least first.
    Int128,
}

/// The tags of Arrow's `Type` union.
const INT: u8 = 2;
const DURATION: u8 = 18;

/// For each top-level column, its type if it is one of these.
pub fn types(file: &FileMetaData) -> Vec<Option<ArrowType>> {
    let entry = file.key_value_metadata().into_iter().flatten().find(|entry| entry.key == "ARROW:schema");
    let bytes = entry.and_then(|entry| BASE64_STANDARD.decode(entry.value.as_ref()?).ok()).unwrap_or_default();
    // The message follows a marker and its length. Its header is the schema, which lists the fields.
    let message = Node { bytes: &bytes, at: 8 }.follow();
    let fields = message.and_then(|message| message.child(2)?.child(1));
    fields.into_iter().flat_map(Node::items).take(file.schema().get_fields().len()).map(type_of).collect()
}

fn type_of(field: Node) -> Option<ArrowType> {
    let is_period = |entry: Node| entry.child(1).and_then(Node::string) == Some(b"pandas.period");
    if field.child(6).into_iter().flat_map(Node::items).take(16).any(is_period) {
        return Some(ArrowType::Period);
    }
    // The first slot has an integer's width, or a duration's unit: 0 for seconds, and by default 1 for milliseconds.
    let first = field.child(3)?.slot(0).and_then(Node::read).map(u16::from_le_bytes);
    match (field.slot(2)?.read()?, first) {
        ([INT], Some(128)) => Some(ArrowType::Int128),
        ([DURATION], unit) => Some(ArrowType::Duration(1000i128.pow(3u32.checked_sub(unit.unwrap_or(1).into())?))),
        _ => None,
    }
}

/// A place in a FlatBuffer. Reading past its end gives `None`.
#[derive(Clone, Copy)]
struct Node<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Node<'a> {
    fn read<const N: usize>(self) -> Option<[u8; N]> {
        self.bytes.get(self.at..)?.first_chunk().copied()
    }

    fn moved(self, by: isize) -> Option<Self> {
        Some(Self { at: self.at.checked_add_signed(by)?, ..self })
    }

    fn count(self) -> Option<isize> {
        u32::from_le_bytes(self.read()?).try_into().ok()
    }

    /// What the offset here points to.
    fn follow(self) -> Option<Self> {
        self.moved(self.count()?)
    }

    /// A table's field, unless it has its default.
    fn slot(self, index: isize) -> Option<Self> {
        let offsets = self.moved(-(i32::from_le_bytes(self.read()?) as isize))?;
        let entry = |place| Some(u16::from_le_bytes(offsets.moved(place)?.read()?) as isize);
        let place = Some(4 + 2 * index).filter(|&place| Some(place) < entry(0))?;
        self.moved(entry(place).filter(|&offset| offset > 0)?)
    }

    fn child(self, index: isize) -> Option<Self> {
        self.slot(index)?.follow()
    }

    fn items(self) -> impl Iterator<Item = Self> {
        (1..=self.count().unwrap_or(0)).map_while(move |item| self.moved(4 * item)?.follow())
    }

    fn string(self) -> Option<&'a [u8]> {
        self.bytes.get(self.at + 4..)?.get(..self.count()? as usize)
    }
}
