//! Every row's class.

use super::{MISSING, Matching, Tally};
use crate::diagnostic::{Diagnostic, say, setting};
use crate::error::{Error, Question, Result};
use crate::text;

#[derive(Debug, Clone)]
pub struct Labels {
    /// The column that they came from, where there is one.
    pub column: Option<String>,
    /// Whether that column was chosen by its name or place, and not by the user.
    pub is_guessed: bool,
    pub names: Vec<String>,
    /// Places in `names`, or [`MISSING`].
    pub codes: Vec<u32>,
    pub matching: Matching,
    /// Two spellings that became one class because case is ignored.
    pub merged: Option<String>,
    /// The class that the way the data was given makes positive: that of the first of two files.
    pub given_positive: Option<u32>,
}

impl Labels {
    pub fn new(column: Option<String>, tally: Tally) -> Self {
        let matching = tally.matching;
        let merged = tally.merged_by_case();
        let (names, codes) = tally.finish();
        Self { column, is_guessed: false, names, codes, matching, merged, given_positive: None }
    }

    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.names.len()];
        self.codes.iter().filter(|&&code| code != MISSING).for_each(|&code| counts[code as usize] += 1);
        counts
    }

    pub fn name_of(&self, row: usize) -> Option<&str> {
        self.names.get(self.codes[row] as usize).map(String::as_str)
    }

    /// A picker's offer of these classes.
    pub(crate) fn question(&self, setting: &'static str, prompt: &str) -> Question {
        let choices = self.names.iter().zip(self.counts()).map(|(name, n)| (name.clone(), text::counted(n, "row")));
        Question { setting, prompt: prompt.into(), choices: choices.collect() }
    }

    /// A sentence to end a message about the classes with, if their column was a guess.
    pub fn caveat(&self) -> Option<Diagnostic> {
        let column = text::quoted(self.column.as_ref().filter(|_| self.is_guessed)?);
        Some(say![" Column {column} was a guess for the label; ", setting!("label"), " names another."])
    }

    /// What to put after the column's name in a summary, if the column was guessed.
    pub fn doubt(&self) -> &'static str {
        if self.is_guessed { " (a guess; --label overrides)" } else { "" }
    }

    pub(super) fn listed(&self) -> String {
        text::some_of(
            self.names.iter().zip(self.counts()).map(|(name, n)| format!("{name} ({})", text::grouped(n))),
            20,
        )
    }

    /// The label that a word of the setting `side` names.
    pub(super) fn find(&self, file: &str, side: &'static str, wanted: &str) -> Result<usize> {
        self.matching.find(self.names.iter().map(String::as_str), wanted).ok_or_else(|| {
            let wanted = text::quoted(wanted);
            let listed = self.listed();
            let message = say![
                "{file} has no class {wanted}. Give ",
                Diagnostic::setting(side),
                if side == "classes" { " some of: " } else { " one of: " },
                listed,
                ".",
                self.caveat().unwrap_or_default()
            ];
            let error = Error::data(message);
            if side == "classes" {
                error
            } else {
                error.asking(self.question(side, &format!("Which class is {side}?")))
            }
        })
    }
}
