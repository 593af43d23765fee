//! The library's one error type.

use crate::text;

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
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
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
    pub(crate) fn data(message: impl AsRef<str>) -> Self {
        Self { kind: ErrorKind::Data, message: text::visible(message.as_ref()).into_owned(), question: None }
    }

    pub(crate) fn usage(message: impl AsRef<str>) -> Self {
        Self { kind: ErrorKind::Usage, ..Self::data(message) }
    }

    pub(crate) fn interrupted(message: impl AsRef<str>) -> Self {
        Self { kind: ErrorKind::Interrupted, ..Self::data(message) }
    }

    pub(crate) fn at_line(file: &str, line: u32, message: impl AsRef<str>) -> Self {
        Self::data(format!("{file}, line {line}: {}", message.as_ref()))
    }

    pub(crate) fn asking(self, question: Question) -> Self {
        Self { question: Some(Box::new(question)), ..self }
    }

    pub(crate) fn question(&self) -> Option<&Question> {
        self.question.as_deref()
    }

    /// Whether the data or the call is at fault.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}
