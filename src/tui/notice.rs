//! Messages for the foot of the screen, and how the workbench words a diagnostic.

use crate::diagnostic::Diagnostic;
use crate::run::diagnosis::Finding;

#[derive(Debug, Clone, PartialEq)]
pub struct Notice {
    pub is_error: bool,
    pub text: String,
}

impl Notice {
    pub fn info(text: impl Into<Diagnostic>) -> Self {
        Self { is_error: false, text: worded(&text.into()) }
    }

    pub fn error(text: impl Into<Diagnostic>) -> Self {
        Self { is_error: true, ..Self::info(text) }
    }
}

/// Names each setting by the command that changes it here.
pub fn worded(diagnostic: &Diagnostic) -> String {
    diagnostic.worded(|name| format!(":set {name}"))
}

/// What `a` would do, in the words of the Settings pane.
pub fn worded_remedy(finding: &Finding) -> String {
    let words = |(name, value): (&str, Option<&str>)| match value {
        Some(value) => format!("set {name} {value}"),
        None => format!("clear {name}"),
    };
    finding.remedy().map(words).collect::<Vec<_>>().join(", ")
}
