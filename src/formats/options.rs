//! What a reader is told before it starts: the user's answers, and what the training file looked like.

use std::path::PathBuf;

use encoding_rs::Encoding;

use super::Negatives;
use super::decode::Charset;
use crate::data::{Alphabet, ColumnChoice, Format, Input, Matching, Preparation, Spelling};

/// The user's answers to what a reader would otherwise guess.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ReadOptions {
    pub layout: Layout,
    /// A workbook's, by name or by number from 1.
    pub sheet: Option<String>,
    pub decimal_comma: Option<bool>,
    pub label: Option<String>,
    pub chosen: ColumnChoice,
    pub categorical: Vec<String>,
    pub sequence: Option<String>,
    pub group: Option<String>,
    pub weight: Option<String>,
    pub alphabet: Option<Alphabet>,
    pub keep_case: bool,
    /// What a BED file's intervals are taken from.
    pub genome: Option<PathBuf>,
    pub negatives: Option<Negatives>,
    /// The kernel values of the file's rows.
    pub gram: Option<PathBuf>,
    /// Whether the user has asked for a kernel of their own.
    pub wants_gram: bool,
    /// Seeds the toys and shuffled negatives.
    pub seed: u64,
    /// Whether a table with no evident label is an error, and a row with none is left out.
    pub needs_label: bool,
    /// Whether it is the file of `--test`, whose sheet has a setting of its own.
    pub is_test_file: bool,
    /// Whether every column is a feature, whatever it looks like.
    pub is_matrix: bool,
    /// Set when the file is to be scored, so that its columns are read as they were in training.
    pub like: Option<Schema>,
    pub rules: Rules,
}

/// How a file is cut into rows and cells. What is `None` is told from the content.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Layout {
    pub format: Option<Format>,
    pub charset: Option<&'static Encoding>,
    pub separator: Option<u8>,
    pub skip: Option<usize>,
    pub header: Option<bool>,
}

/// Which rules tell a table's rows and columns. A saved run's states fit only the data as it was read then.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Rules {
    /// Those behind version 1 of saves and grid logs.
    Version1,
    #[default]
    Current,
}

/// What a training file looked like.
#[derive(Debug, Clone, PartialEq)]
pub struct Schema {
    pub preparation: Preparation,
    pub classes: Vec<String>,
    pub label: Option<String>,
    pub sequence: Option<String>,
    pub weight: Option<String>,
    pub layout: Layout,
    pub sheet: Option<String>,
    /// The column that the user chose as the id, or "none".
    pub id: Option<String>,
    pub spelling: Spelling,
    /// Whether it was a kernel matrix.
    pub is_gram: bool,
}

impl ReadOptions {
    /// The same options, for a file that is to be scored.
    pub fn like(self, schema: Schema) -> Self {
        Self { like: Some(schema), ..self }
    }

    /// For a matrix with no label and no ids.
    pub(super) fn of_features_alone() -> Self {
        Self { is_matrix: true, ..Self::default() }
    }

    pub(super) fn has_current_rules(&self) -> bool {
        self.rules == Rules::Current
    }

    /// How spellings are gathered into classes and categories.
    pub(super) fn matching(&self) -> Matching {
        match (&self.like, self.keep_case) {
            // The model will match them by its own rule.
            (Some(_), _) => Matching::Verbatim,
            (None, true) => Matching::SameCase,
            (None, false) => Matching::AnyCase,
        }
    }

    pub(super) fn charset(&self) -> Charset {
        let trained = self.like.as_ref().and_then(|schema| Some((schema, schema.layout.charset?)));
        match (self.layout.charset, trained) {
            (Some(given), _) => Charset::Given(given),
            (None, Some((schema, trained))) if schema.spelling.is_utf8_by_force || schema.passes_for_utf8(trained) => {
                Charset::Given(trained)
            }
            (None, Some((_, trained))) => Charset::Likely(trained),
            (None, None) => Charset::Unknown,
        }
    }

    /// How many lines may stand above the table.
    pub(super) fn lines_above(&self) -> usize {
        self.layout.skip.or(self.like.as_ref().and_then(|schema| schema.layout.skip)).unwrap_or(0)
    }
}

impl Schema {
    /// Whether the model's own words, in the training file's encoding, are valid UTF-8 too. If so, a new file's being
    /// valid UTF-8 is no sign that it has another encoding.
    fn passes_for_utf8(&self, trained: &'static Encoding) -> bool {
        let inputs = self.preparation.inputs();
        let categories = inputs.iter().flat_map(Input::categories);
        let words = categories.chain(&self.classes).map(String::as_str).chain(inputs.iter().map(Input::name));
        let mut telling = words.filter(|word| !word.is_ascii()).peekable();
        trained.output_encoding() != encoding_rs::UTF_8
            && telling.peek().is_some()
            && telling.all(|word| str::from_utf8(&trained.encode(word).0).is_ok())
    }
}
