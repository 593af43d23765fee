//! How a file was understood: its format, its columns' roles and every guess made.

use serde::{Deserialize, Serialize};

use super::{Matching, Texts};
use crate::diagnostic::{Diagnostic, say, setting};
use crate::error::Question;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Format {
    #[default]
    Csv,
    Libsvm,
    Arff,
    Fasta,
    Bed,
    Parquet,
    Xlsx,
    Npy,
    Npz,
    Toy,
}

#[derive(Debug, Clone, Default)]
pub struct Provenance {
    pub format: Format,
    /// Each guess about the file's spelling, as the setting that overrides it and the value taken.
    pub guesses: Vec<(&'static str, String)>,
    /// Every column of a table, in file order.
    pub roles: Vec<(String, Role)>,
    pub notes: Vec<Diagnostic>,
    /// The notes as text, for the library's users.
    pub worded_notes: std::sync::OnceLock<Vec<String>>,
    /// A guess that is worth confirming when someone is there to ask.
    pub doubt: Option<Question>,
    /// The cells of the column that assigns rows to folds or groups.
    pub groups: Option<(Texts, Matching)>,
    pub chosen: ColumnChoice,
    /// Whether the rows are those of a kernel matrix: see `kernel/precomputed.rs`.
    pub is_gram: bool,
    /// Whether the second half of the rows are shuffles of the first, in its order.
    pub has_shuffles: bool,
    /// A checksum of the file's content, to tell whether it has changed.
    pub fingerprint: u32,
    pub spelling: Spelling,
}

/// What the user said of the columns, as typed.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ColumnChoice {
    /// The only features, unless it is empty.
    pub only: Vec<String>,
    pub ignore: Vec<String>,
    /// The column that names the rows, or "none".
    pub id: Option<String>,
}

impl ColumnChoice {
    pub fn keeps_all(&self) -> bool {
        self.only.is_empty() && self.ignore.is_empty()
    }

    /// Whether the feature of exactly this name is kept.
    pub fn keeps(&self, name: &str) -> bool {
        let is_in = |list: &[String]| list.iter().any(|listed| listed == name);
        !is_in(&self.ignore) && (self.only.is_empty() || is_in(&self.only))
    }
}

/// What a training file settled, for files that are read after it and may be too small to settle it themselves.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Spelling {
    pub decimal_comma: Option<bool>,
    /// Each column that had a unit, and what stood before and after its numbers.
    pub units: Vec<(String, (String, String))>,
    /// The classes of a pair of FASTA files, in the order given.
    pub pair: Option<[String; 2]>,
    /// The name of the column that the user chose as the id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// A checksum of the lines above a table.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub above: Option<u32>,
    /// Whether sequences that look like protein were read as DNA, at the user's word.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_dna_by_force: bool,
    /// Whether a file with bytes that are not UTF-8 was read as UTF-8.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_utf8_by_force: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Role {
    Feature,
    Label,
    Id,
    Sequence,
    Weight,
    /// With the reason.
    Unused(Unused),
}

impl Role {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Feature => "feature",
            Self::Label => "label",
            Self::Id => "id",
            Self::Sequence => "sequence",
            Self::Weight => "weight",
            Self::Unused(_) => "unused",
        }
    }
}

impl Format {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether its rows stand on lines of text.
    pub fn has_lines(self) -> bool {
        match self {
            Self::Csv | Self::Libsvm | Self::Arff | Self::Fasta | Self::Bed => true,
            Self::Parquet | Self::Xlsx | Self::Npy | Self::Npz | Self::Toy => false,
        }
    }
}

/// Why a column is not used.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unused {
    Ignored,
    NotChosen,
    IndexDropped,
    Groups,
    OneValue,
    Empty,
    AnotherId,
    BesideSequences,
    NotInModel,
    Weights,
    ByHeader,
    Dates,
    Codes,
    MostlyDifferent,
    NotSparse,
}

impl Unused {
    pub fn why(self) -> Diagnostic {
        match self {
            Self::Ignored => say!["named in ", setting!("ignore")],
            Self::NotChosen => say!["not named in ", setting!("use")],
            Self::IndexDropped => say!["left out by ", setting!("use"), " or ", setting!("ignore")],
            Self::Groups => say!["it assigns the folds"],
            Self::OneValue => say!["it has one value"],
            Self::Empty => say!["it is empty"],
            Self::AnotherId => say!["it is another id"],
            Self::BesideSequences => say!["the sequences are the data"],
            Self::NotInModel => say!["the model does not use it"],
            Self::Weights => {
                say!["the header marks it as weights, which count only if it is named in ", setting!("weight")]
            }
            Self::ByHeader => say!["the file marks it as no feature"],
            Self::NotSparse => say!["sparse rows hold only numbers and declared values"],
            Self::Dates => say!["it holds dates"],
            Self::Codes => say!["it holds codes, not measurements"],
            Self::MostlyDifferent => say!["its values are mostly different"],
        }
    }
}
