//! What the user asked for, as text ([`Settings`]) and as values ([`Params`]), and what that comes to on given data
//! ([`Plan`]).

mod estimator;
mod kernel;
mod options;
mod plan;
mod reference;
mod table;
mod threshold;
mod used;
mod value;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use estimator::{Encoding, Estimator, LogisticMethod, LogisticParams, ModelKind, Optimizer, SvmMethod, SvmParams};
pub use kernel::default_gamma;
pub use plan::Plan;
use serde::{Deserialize, Serialize};
pub use table::{Group, Params, SPECS, Scope, Setting, Spec, is_setting};
pub use threshold::Policy;
pub use value::{Kind, join_list, split_list};

use crate::data::Matching;
use crate::error::{Error, Result};
use crate::text;

/// Choices by name, with the names and values of the command line's flags. Whatever is not set has its default.
///
/// ```
/// let settings = marginscope::Settings::new().with("kernel", "rbf")?.with("C", 10)?;
/// assert_eq!(settings.get("C"), Some("10"));
/// assert!(settings.with("C", -1).is_err());
/// # Ok::<(), marginscope::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub struct Settings {
    given: BTreeMap<String, String>,
    /// Brought by a bundled dataset. These yield to the given ones, and are never reported as ignored.
    suggested: BTreeMap<String, String>,
    /// Parsed from those two whenever they change.
    params: Arc<Params>,
}

/// As saves hold them.
#[derive(Serialize, Deserialize)]
struct Stored {
    given: BTreeMap<String, String>,
    suggested: BTreeMap<String, String>,
}

/// A suggestion lapses when one of these settings is given, since it may no longer fit.
const DISPLACED_BY: &[(Setting, &[Setting])] = &[
    (Setting::Positive, &[Setting::Label, Setting::Classes]),
    (Setting::Negative, &[Setting::Positive, Setting::Label, Setting::Classes]),
    (Setting::Use, &[Setting::Label]),
    (Setting::Length, &[Setting::Beta]),
    (Setting::Gamma, &[Setting::Kernel]),
];

impl From<Stored> for Settings {
    fn from(Stored { given, suggested }: Stored) -> Self {
        let mut settings = Self { given, suggested, params: Arc::default() };
        settings.parse();
        settings
    }
}

impl From<Settings> for Stored {
    fn from(Settings { given, suggested, .. }: Settings) -> Self {
        Self { given, suggested }
    }
}

impl Settings {
    /// Every setting at its default.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets one, or explains the range that the value misses or the name that may have been meant.
    pub fn set(&mut self, name: &str, value: impl ToString) -> Result<()> {
        let spec = Self::spec(name)?;
        let typed = value.to_string();
        let canonical = spec.kind.canonical(&typed).ok_or_else(|| {
            let near = if let Kind::Choice(names) = spec.kind {
                text::suggestion(&typed, names.iter().copied())
            } else {
                String::new()
            };
            Error::usage(format!("{} must be {}, not {}.{near}", spec.name, spec.kind.range(), text::quoted(&typed)))
        })?;
        self.given.insert(spec.name.into(), canonical);
        self.parse();
        Ok(())
    }

    /// As [`Self::set`], for chaining.
    pub fn with(mut self, name: &str, value: impl ToString) -> Result<Self> {
        self.set(name, value).map(|()| self)
    }

    /// Returns one to its default.
    pub fn unset(&mut self, name: &str) {
        if let Some(spec) = Spec::named(name) {
            self.given.remove(spec.name);
            self.suggested.remove(spec.name);
            self.parse();
        }
    }

    /// The value that was set, or that a bundled dataset brought through [`Self::suited_to`].
    pub fn get(&self, name: &str) -> Option<&str> {
        self.text(Spec::named(name)?.id)
    }

    /// These settings, over those that a bundled dataset or toy brings on the command line. A file brings none.
    ///
    /// ```
    /// use marginscope::{Dataset, Run, Settings};
    ///
    /// let settings = Settings::new().suited_to("iris");
    /// assert_eq!(settings.get("positive"), Some("virginica"));
    /// let run = Run::new(&Dataset::open("iris", &settings)?, &settings)?;
    /// # Ok::<(), marginscope::Error>(())
    /// ```
    #[must_use]
    pub fn suited_to(&self, data: impl AsRef<std::path::Path>) -> Self {
        self.over(crate::formats::Source::named(data.as_ref()).suggests())
    }

    pub(crate) fn spec(name: &str) -> Result<&'static Spec> {
        Spec::named(name.trim_start_matches('-')).ok_or_else(|| {
            let near = text::suggestion(name, SPECS.iter().map(|spec| spec.name));
            Error::usage(format!("there is no setting {}.{near}", text::quoted(name)))
        })
    }

    pub(crate) fn params(&self) -> &Params {
        &self.params
    }

    /// A setting's value in its canonical spelling.
    pub(crate) fn text(&self, setting: Setting) -> Option<&str> {
        let given = self.given.get(setting.name());
        let suggested = || self.suggested.get(setting.name()).filter(|value| self.suggestion_holds(setting, value));
        given.or_else(suggested).map(String::as_str)
    }

    fn suggestion_holds(&self, setting: Setting, value: &str) -> bool {
        let is_displaced = SPECS.iter().any(|spec| Self::displaces(spec.id, setting) && self.is_given(spec.id));
        let is_same_class = |class: &String| Matching::AnyCase.key(class) == Matching::AnyCase.key(value);
        let is_taken =
            setting == Setting::Positive && self.given.get(Setting::Negative.name()).is_some_and(is_same_class);
        !is_displaced && !is_taken
    }

    fn parse(&mut self) {
        self.params = Arc::new(Params::parse(|setting| self.text(setting)));
    }

    /// Whether giving one setting makes the suggestion for another lapse.
    pub(crate) fn displaces(given: Setting, suggested: Setting) -> bool {
        DISPLACED_BY.iter().any(|(lapses, others)| *lapses == suggested && others.contains(&given))
    }

    pub(crate) fn is_given(&self, setting: Setting) -> bool {
        self.given.contains_key(setting.name())
    }

    /// These settings, over what a dataset suggests.
    pub(crate) fn over(&self, suggestions: &[(&str, &str)]) -> Self {
        let suggested = suggestions.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        Stored { given: self.given.clone(), suggested }.into()
    }

    /// Makes every suggestion a given setting, so that changing one does not displace another.
    pub(crate) fn adopt_suggestions(&mut self, groups: &[Group]) {
        self.copy_groups(&self.clone(), groups);
    }

    /// The settings that name a file, with their values.
    pub(crate) fn side_files(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let of_files = SPECS.iter().filter(|spec| matches!(spec.kind, Kind::File));
        of_files.filter_map(|spec| Some((spec.name, self.get(spec.name)?)))
    }

    /// Takes the settings of some groups from `other`.
    pub(crate) fn copy_groups(&mut self, other: &Self, groups: &[Group]) {
        for spec in SPECS.iter().filter(|spec| groups.contains(&spec.group)) {
            self.suggested.remove(spec.name);
            self.given.remove(spec.name);
            self.given.extend(other.text(spec.id).map(|value| (spec.name.to_owned(), value.to_owned())));
        }
        self.parse();
    }

    /// The settings whose values differ from `other`'s.
    pub(crate) fn differences(&self, other: &Self) -> impl Iterator<Item = &'static Spec> {
        SPECS.iter().filter(move |spec| self.text(spec.id) != other.text(spec.id))
    }

    /// Whether every value is one that [`Self::set`] would take, which a file's need not be.
    pub(crate) fn is_well_formed(&self) -> bool {
        self.given.iter().chain(&self.suggested).all(|(name, value)| Self::new().set(name, value).is_ok())
    }
}
