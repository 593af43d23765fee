//! One result of the diagnosis, as data.

use std::fmt;

use crate::diagnostic::Diagnostic;
use crate::settings::{Setting, Spec};

/// What was found. Code that treats some findings apart goes by this, and never by their text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Code {
    /// How a file was read.
    Reading,
    /// Which rows were left out, or had values filled in.
    Rows,
    IgnoredSetting,
    UnevenScales,
    /// Sparse columns are standardised by default.
    ScaledSparse,
    KernelWidth,
    IndefiniteKernel,
    PenalisedBias,
    LabelGivenAway,
    StrayValue,
    OddSequences,
    EqualLengths,
    /// The default motif is too short for binding sites.
    ShortMotifs,
    /// The classes differ in GC content or in length, which a model can learn in place of a motif.
    UnmatchedBackground,
    SplitPastEnd,
    Contradictions,
    ReverseComplements,
    Leak,
    RateTooHigh,
    Interrupted,
    Separable,
    NotSeparable,
    Diverged,
    Stalled,
    OutOfBudget,
    RunawayWeights,
    Collinear,
    OneClass,
    /// Among many, a class has too few rows to learn from, or is never predicted.
    RareClass,
    NeverPredicted,
    SlowOptimizer,
    NotFinite,
    Uncalibrated,
    UnmetThreshold,
    /// Class weights have moved the probabilities off the classes' true shares.
    BentProbabilities,
    /// An SVM's class is not always its likeliest one.
    LabelAgainstProbability,
    /// A column of whole numbers looks like codes.
    CodedCategories,
}

/// Something that the data or the fit shows, and the settings that would mend it. It prints as `train` says it.
#[derive(Debug, Clone, PartialEq)]
pub struct Finding {
    pub(crate) code: Code,
    pub(crate) is_warning: bool,
    pub(crate) diagnostic: Diagnostic,
    pub(crate) remedy: Vec<(&'static str, Option<String>)>,
}

impl Finding {
    /// A name for its kind, such as `uneven-scales` or `separable`. Unlike the text, it is meant to be matched on.
    pub fn code(&self) -> &'static str {
        self.code.into()
    }

    /// A warning says that the result may mislead. Anything else is a note, which only informs.
    pub fn is_warning(&self) -> bool {
        self.is_warning
    }

    /// What was found.
    pub fn text(&self) -> String {
        self.diagnostic.to_string()
    }

    /// Settings to change, with their new values; `None` returns one to its default.
    pub fn remedy(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.remedy.iter().map(|(name, value)| (*name, value.as_deref()))
    }

    pub(crate) fn note(code: Code, text: impl Into<Diagnostic>) -> Self {
        Self { code, is_warning: false, diagnostic: text.into(), remedy: Vec::new() }
    }

    pub(crate) fn warning(code: Code, text: impl Into<Diagnostic>) -> Self {
        Self { is_warning: true, ..Self::note(code, text) }
    }

    pub(crate) fn unmet_threshold(why: impl Into<Diagnostic>) -> Self {
        Self::warning(Code::UnmetThreshold, why).unset(Setting::Threshold)
    }

    pub(super) fn set(mut self, setting: Setting, value: impl ToString) -> Self {
        self.remedy.push((setting.name(), Some(value.to_string())));
        self
    }

    pub(super) fn unset(mut self, setting: Setting) -> Self {
        self.remedy.push((setting.name(), None));
        self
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
        if flags.is_empty() {
            write!(f, "{}", self.diagnostic)
        } else {
            write!(f, "{} Try {}", self.diagnostic, flags.join(" "))
        }
    }
}
