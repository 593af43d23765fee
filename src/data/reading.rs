//! How a file was understood: its format, its columns' roles and every guess made.

use serde::{Deserialize, Serialize};

use super::Texts;
use crate::error::Question;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub enum Format {
    #[default]
    Csv,
    Libsvm,
    Arff,
    Fasta,
    Toy,
}

#[derive(Debug, Clone, Default)]
pub struct Reading {
    pub format: Format,
    /// Each guess about the file's spelling, as the setting that overrides it and the value taken.
    pub guesses: Vec<(&'static str, String)>,
    /// Every column of a table, in file order.
    pub roles: Vec<(String, Role)>,
    pub notes: Vec<String>,
    /// A guess that is worth confirming when someone is there to ask.
    pub doubt: Option<Question>,
    /// The cells of the column that assigns rows to folds or groups.
    pub groups: Option<Texts>,
    /// A checksum of the file's content, to tell whether it has changed.
    pub fingerprint: u32,
    pub spelling: Spelling,
}

/// What a training file settled, for files that are read after it and may be too small to settle it themselves.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Spelling {
    pub decimal_comma: Option<bool>,
    /// Each column that had a unit, and what stood before and after its numbers.
    pub units: Vec<(String, (String, String))>,
    /// The classes of a pair of FASTA files, in the order given.
    pub pair: Option<[String; 2]>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Role {
    Feature,
    Label,
    Id,
    Sequence,
    /// With the reason.
    Unused(&'static str),
}

impl Role {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Feature => "feature",
            Self::Label => "label",
            Self::Id => "id",
            Self::Sequence => "sequence",
            Self::Unused(_) => "unused",
        }
    }
}

impl Format {
    pub fn name(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Libsvm => "libsvm",
            Self::Arff => "arff",
            Self::Fasta => "fasta",
            Self::Toy => "toy",
        }
    }
}
