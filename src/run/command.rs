//! A run as the shell command that would make it.

use std::path::Path;

use super::{Origin, Prepared};
use crate::formats::Source;
use crate::settings::{SPECS, Setting, Settings, Spec};
use crate::text;

impl Origin {
    /// The shell command that makes the same run without the screen. `edits` is the file that lists its edits.
    pub fn command_for(&self, prepared: &Prepared, edits: Option<&Path>) -> String {
        let mut settings = prepared.settings().clone();
        let suggested = self.suit(&Settings::new());
        let used = settings.used(&prepared.plan, &prepared.problem);
        // No flag unsets a suggestion, but naming the default in its place does, and so does naming the label.
        for spec in
            suggested.differences(prepared.settings()).filter(|spec| prepared.settings().get(spec.name).is_none())
        {
            let name = if Settings::displaces(Setting::Label, spec.id) { Setting::Label.name() } else { spec.name };
            if let Some((_, Some(value))) = used.iter().find(|used| used.0.name == name) {
                let _ = settings.set(name, value);
            }
        }
        let edits = edits.map(|path| format!(" --edits {}", word(&Source::File(path.into()))));
        format!("marginscope train {}{}", self.arguments(&settings), edits.unwrap_or_default())
    }

    /// This data and `settings`, as words for a shell.
    pub(super) fn arguments(&self, settings: &Settings) -> String {
        let tests = self.test.iter().map(|source| format!("--test {}", word(source)));
        // Giving one setting can displace a suggestion, so differences are taken until none is left.
        let mut given = self.suit(&Settings::new());
        for _ in 0..2 {
            for spec in settings.differences(&given.clone()) {
                if let Some(value) = settings.get(spec.name) {
                    _ = given.set(spec.name, value);
                }
            }
        }
        let flag = |spec: &Spec| Some(spec.argument(given.get(spec.name).filter(|_| given.is_given(spec.id))?));
        let flags = SPECS.iter().filter_map(flag);
        self.data.iter().map(word).chain(tests).chain(flags).collect::<Vec<_>>().join(" ")
    }
}

/// A name that starts with a dash must not pass for a flag.
fn word(source: &Source) -> String {
    match source.argument() {
        path if path.len() > 1 && path.starts_with('-') => text::shell_word(&format!("./{path}")),
        word => text::shell_word(&word),
    }
}
