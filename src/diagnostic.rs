//! What an error or a note says, and where. The settings that it names stay data, since each front end has its own
//! way to set one: `--label` on the command line, and `:set label` in the workbench.

use std::fmt;

use crate::text;

/// It prints as a command says it, with flags.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Diagnostic {
    pub place: Option<Place>,
    parts: Vec<Part>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Place {
    pub file: String,
    pub line: Option<u32>,
    /// What the file calls that: a line, or a row.
    noun: &'static str,
}

#[derive(Debug, Clone, PartialEq)]
enum Part {
    /// With control characters made visible.
    Words(String),
    Setting(&'static str),
}

/// Joins parts into a [`Diagnostic`]. A literal is a format string: `say!["{count} skipped; ", setting!("skip")]`.
macro_rules! say {
    (@part $words:literal) => { $crate::diagnostic::Diagnostic::from(format!($words)) };
    (@part $part:expr) => { $crate::diagnostic::Diagnostic::from($part) };
    ($($part:expr),+ $(,)?) => { $crate::diagnostic::Diagnostic::joined([$($crate::diagnostic::say!(@part $part)),+]) };
}
pub(crate) use say;

/// Names a setting in a [`Diagnostic`]. A mistyped name does not compile.
macro_rules! setting {
    ($name:literal) => {{
        const { assert!($crate::settings::is_setting($name), "there is no such setting") };
        $crate::diagnostic::Diagnostic::setting($name)
    }};
}
pub(crate) use setting;

/// A setting's flag: `-C` or `--gamma`.
pub fn flag(name: &str) -> String {
    format!("{}{name}", if name.len() == 1 { "-" } else { "--" })
}

impl Diagnostic {
    pub fn setting(name: &'static str) -> Self {
        Self { place: None, parts: vec![Part::Setting(name)] }
    }

    /// The first one's place becomes the whole's. Any other's place is spelled out where it stands.
    pub fn joined(pieces: impl IntoIterator<Item = Self>) -> Self {
        let mut pieces = pieces.into_iter();
        let mut whole = pieces.next().unwrap_or_default();
        for piece in pieces {
            whole.parts.extend(piece.place.map(|place| Part::Words(place.to_string())));
            whole.parts.extend(piece.parts);
        }
        whole
    }

    pub fn in_file(self, file: &str) -> Self {
        Self { place: Some(Place { file: file.into(), line: None, noun: "line" }), ..self }
    }

    pub fn at_line(self, file: &str, line: u32) -> Self {
        Self { place: Some(Place { file: file.into(), line: Some(line), noun: "line" }), ..self }
    }

    /// For data that has rows and no lines.
    pub fn by_rows(self) -> Self {
        Self { place: self.place.map(|place| Place { noun: "row", ..place }), ..self }
    }

    /// The place and the text, with each setting named by `way_to_set`.
    pub fn worded(&self, way_to_set: fn(&str) -> String) -> String {
        let mut worded = self.place.as_ref().map(Place::to_string).unwrap_or_default();
        for part in &self.parts {
            match part {
                Part::Words(words) => worded += words,
                Part::Setting(name) => worded += &way_to_set(name),
            }
        }
        worded
    }
}

impl<T: AsRef<str>> From<T> for Diagnostic {
    fn from(words: T) -> Self {
        Self { place: None, parts: vec![Part::Words(text::visible(words.as_ref()).into_owned())] }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded(flag))
    }
}

/// As it stands before a message, with its colon.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = text::visible(&self.file);
        match self.line {
            Some(line) => write!(f, "{file}, {} {line}: ", self.noun),
            None => write!(f, "{file}: "),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_named_setting_is_reworded() {
        let column = "--label";
        let said = say!["column {column} is odd; ", setting!("C"), " or ", setting!("id")].at_line("a.csv", 3);
        assert_eq!(said.to_string(), "a.csv, line 3: column --label is odd; -C or --id");
        let quoted = say!["Cannot open: ", said];
        assert_eq!(quoted.place, None);
        assert_eq!(quoted.worded(str::to_uppercase), "Cannot open: a.csv, line 3: column --label is odd; C or ID");
    }
}
