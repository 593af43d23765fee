//! The library's one error type.

use crate::diagnostic::Diagnostic;

/// A result with this library's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Whose fault an [`Error`] is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file cannot be read or written, or its content cannot be used.
    Data,
    /// A setting is unknown, out of range or at odds with another.
    Usage,
    /// A signal ended a wait for a pipe.
    Interrupted,
}

/// A plain message that says what went wrong, where, and what to do about it.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{diagnostic}")]
pub struct Error {
    kind: ErrorKind,
    diagnostic: Box<Diagnostic>,
    question: Option<Box<Question>>,
}

/// The choice that would settle an error: a command names the flag, the workbench shows a picker.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Question {
    pub setting: &'static str,
    pub prompt: String,
    /// Each value, and a remark to show beside it.
    pub choices: Vec<(String, String)>,
}

impl Error {
    pub(crate) fn data(message: impl Into<Diagnostic>) -> Self {
        Self { kind: ErrorKind::Data, diagnostic: Box::new(message.into()), question: None }
    }

    pub(crate) fn usage(message: impl Into<Diagnostic>) -> Self {
        Self { kind: ErrorKind::Usage, ..Self::data(message) }
    }

    pub(crate) fn interrupted(message: impl Into<Diagnostic>) -> Self {
        Self { kind: ErrorKind::Interrupted, ..Self::data(message) }
    }

    pub(crate) fn at_line(file: &str, line: u32, message: impl Into<Diagnostic>) -> Self {
        Self::data(message.into().at_line(file, line))
    }

    /// For data that has rows and no lines.
    pub(crate) fn by_rows(self) -> Self {
        Self { diagnostic: Box::new(self.diagnostic.by_rows()), ..self }
    }

    pub(crate) fn asking(self, question: Question) -> Self {
        Self { question: Some(Box::new(question)), ..self }
    }

    pub(crate) fn question(&self) -> Option<&Question> {
        self.question.as_deref()
    }

    pub(crate) fn diagnostic(&self) -> &Diagnostic {
        &self.diagnostic
    }

    /// The line of a file at which the fault lies, or the row of a binary one, counted from 1, if it lies at one.
    pub fn line(&self) -> Option<u32> {
        self.diagnostic.place.as_ref()?.line
    }

    /// Whether the data or the call is at fault.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl From<Error> for Diagnostic {
    fn from(error: Error) -> Self {
        *error.diagnostic
    }
}
