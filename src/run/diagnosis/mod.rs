//! Why a fit goes wrong, and the setting that mends it.

mod data;
mod fit;
mod repeats;

use std::fmt;

pub use data::{of_ignored, of_prepared, of_sequences};
pub use fit::of_fit;
pub use repeats::across_folds;

use crate::settings::{Setting, Spec};
use crate::text;

/// Something that the data or the fit shows, and the settings that would mend it. It prints as `train` says it.
#[derive(Debug, Clone, PartialEq)]
pub struct Finding {
    pub(crate) is_warning: bool,
    pub(crate) text: String,
    pub(crate) remedy: Vec<(&'static str, Option<String>)>,
}

impl Finding {
    /// A warning says that the result may mislead. Anything else is a note, which only informs.
    pub fn is_warning(&self) -> bool {
        self.is_warning
    }

    /// What was found.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Settings to change, with their new values; `None` returns one to its default.
    pub fn remedy(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.remedy.iter().map(|(name, value)| (*name, value.as_deref()))
    }

    pub(crate) fn note(text: impl AsRef<str>) -> Self {
        Self { is_warning: false, text: text::visible(text.as_ref()).into_owned(), remedy: Vec::new() }
    }

    pub(crate) fn warning(text: impl AsRef<str>) -> Self {
        Self { is_warning: true, ..Self::note(text) }
    }

    fn set(mut self, setting: Setting, value: impl ToString) -> Self {
        self.remedy.push((setting.name(), Some(value.to_string())));
        self
    }

    fn unset(mut self, setting: Setting) -> Self {
        self.remedy.push((setting.name(), None));
        self
    }

    /// The remedy in the words of the settings pane.
    pub(crate) fn remedy_in_words(&self) -> String {
        let words = |(name, value): &(&str, Option<String>)| {
            value.as_ref().map_or(format!("clear {name}"), |value| format!("set {name} {value}"))
        };
        self.remedy.iter().map(words).collect::<Vec<_>>().join(", ")
    }
}

/// The text, and the remedy as flags.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let flag = |(name, value): &(&str, Option<String>)| {
            let spec = Spec::named(name)?;
            Some(value.as_ref().map_or(format!("leaving out {}", spec.flag()), |value| spec.argument(value)))
        };
        let flags: Vec<String> = self.remedy.iter().filter_map(flag).collect();
        if flags.is_empty() { write!(f, "{}", self.text) } else { write!(f, "{} Try {}", self.text, flags.join(" ")) }
    }
}
