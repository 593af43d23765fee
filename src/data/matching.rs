//! When two spellings name one class or category.

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use crate::diagnostic::{Diagnostic, say, setting};
use crate::text;

/// From the loosest to the strictest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Matching {
    /// `Yes`, `yes.` and `YES` are one, and so are `1`, `+1` and `1.0`.
    #[default]
    AnyCase,
    /// The same, but `AA` and `Aa` are two.
    SameCase,
    Verbatim,
}

impl Matching {
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }

    /// The form in which two spellings that match are equal.
    pub fn key(self, spelling: &str) -> String {
        let normal = || spelling.nfkc().collect::<String>().replace('−', "-");
        let folded = match self {
            Self::AnyCase => normal().to_lowercase(),
            Self::SameCase => normal(),
            Self::Verbatim => return spelling.trim().into(),
        };
        let trimmed = folded.trim();
        let bare = trimmed.strip_suffix('.').filter(|rest| !rest.is_empty()).unwrap_or(trimmed).trim_end();
        match bare.parse::<f64>() {
            // Past 2⁵³ distinct whole numbers would round to one.
            Ok(number) if number.abs() < 9e15 => text::exact(number),
            _ => bare.split_whitespace().collect::<Vec<_>>().join(" "),
        }
    }

    /// The loosest matching that keeps all of `names` apart.
    pub fn keeping_apart(names: &[String]) -> Self {
        let count =
            |matching: Self| names.iter().map(|name| matching.key(name)).collect::<rustc_hash::FxHashSet<_>>().len();
        let all = count(Self::Verbatim);
        [Self::AnyCase, Self::SameCase].into_iter().find(|&matching| count(matching) == all).unwrap_or(Self::Verbatim)
    }

    /// Whether two spellings match only because case is ignored.
    pub fn merges_by_case(self, a: &str, b: &str) -> bool {
        a != b && self.key(a) == self.key(b) && Self::SameCase.key(a) != Self::SameCase.key(b)
    }

    /// The place of the name that a user has typed. Another case will do where it leaves no doubt.
    pub fn find<'a>(self, names: impl Iterator<Item = &'a str> + Clone, typed: &str) -> Option<usize> {
        [self, Self::AnyCase].into_iter().find_map(|matching| {
            let wanted = matching.key(typed);
            let mut places = names.clone().enumerate().filter(|(_, name)| matching.key(name) == wanted);
            places.next().filter(|_| places.next().is_none()).map(|(place, _)| place)
        })
    }
}

/// The note for spellings that were merged, each given as "AA and Aa in gene".
pub fn merged_note(file: &str, merged: &[String]) -> Option<Diagnostic> {
    let which = text::some_of(merged, 3);
    (!merged.is_empty()).then(|| {
        say![
            "values that differ only in case count as one ({which}); ",
            setting!("keep-case"),
            " keeps them apart in training"
        ]
        .in_file(file)
    })
}
