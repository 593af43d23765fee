//! From the names of files to the data that a run is given.

use std::path::Path;

use super::Stage;
use crate::data::{Dataset, Inputs, Preparation, Role, Scale};
use crate::error::Result;
use crate::formats::{self, Progress, ReadOptions, Schema, Source};
use crate::settings::{Settings, Spec};
use crate::text;

/// Where a run's data comes from. Each list is one file, or a pair of FASTA files; `test` may be empty.
#[derive(Clone)]
pub struct Origin {
    pub data: Vec<Source>,
    pub test: Vec<Source>,
}

impl Origin {
    pub fn named<P: AsRef<Path>>(data: &[P], test: &[P]) -> Self {
        let sources = |words: &[P]| words.iter().map(|word| Source::named(word.as_ref())).collect();
        Self { data: sources(data), test: sources(test) }
    }

    /// `settings`, over those that a bundled dataset brings.
    pub fn suit(&self, settings: &Settings) -> Settings {
        settings.over(self.data.first().map_or(&[], Source::suggests))
    }

    /// The same origin, with any pipe drained so that it can be read again.
    pub fn repeatable(&self) -> Result<Self> {
        let kept = |sources: &[Source]| sources.iter().map(Source::repeatable).collect::<Result<_>>();
        Ok(Self { data: kept(&self.data)?, test: kept(&self.test)? })
    }

    /// Refuses to let an output replace the data that it comes from.
    pub fn protect(&self, output: &Path) -> Result<()> {
        let is_it = |source: &Source| matches!(source, Source::File(path) if crate::system::is_same_file(path, output));
        match self.data.iter().chain(&self.test).any(is_it) {
            true => Err(crate::error::Error::usage(format!(
                "{} is an input, and would be overwritten. Name another file.",
                output.display()
            ))),
            false => Ok(()),
        }
    }

    pub fn load(&self, settings: &Settings, progress: &Progress) -> Result<Inputs> {
        let train = formats::read(&self.data, &ReadOptions { needs_label: true, ..settings.read_options() }, progress)?;
        let read_test = || {
            let options = train.options_to_read_alike(settings);
            formats::read(&self.test, &ReadOptions { needs_label: true, ..options }, progress)
        };
        Ok(Inputs { test: (!self.test.is_empty()).then(read_test).transpose()?, train })
    }

    /// The shell command that makes the same run without the screen.
    pub fn command_for(&self, stage: &Stage) -> String {
        let (mut settings, suggested) = (stage.settings().clone(), self.suit(&Settings::new()));
        let used = settings.used(&stage.plan, &stage.problem);
        // No flag unsets a suggestion, but naming the default in its place does, and so does naming the label.
        for spec in suggested.differences(stage.settings()).filter(|spec| stage.settings().get(spec.name).is_none()) {
            let name = if Settings::displaces("label", spec.name) { "label" } else { spec.name };
            if let Some((_, Some(value))) = used.iter().find(|used| used.0.name == name) {
                let _ = settings.set(name, value);
            }
        }
        format!("marginscope train {}", self.arguments(&settings))
    }

    /// This data and `settings`, as words for a shell.
    pub(super) fn arguments(&self, settings: &Settings) -> String {
        let word = |source: &Source| match source.argument() {
            path if path.len() > 1 && path.starts_with('-') => text::shell_word(&format!("./{path}")),
            word => text::shell_word(&word),
        };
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
        let flag = |spec: &Spec| Some(spec.argument(given.get(spec.name).filter(|_| given.is_given(spec.name))?));
        let flags = crate::settings::SPECS.iter().filter_map(flag);
        self.data.iter().map(word).chain(tests).chain(flags).collect::<Vec<_>>().join(" ")
    }
}

impl Dataset {
    /// Reads a file in any of the known formats, or a bundled dataset by its name.
    ///
    /// Only the settings that concern reading are used, such as `label` and `ignore`.
    pub fn open(path: impl AsRef<Path>, settings: &Settings) -> Result<Self> {
        let options = ReadOptions { needs_label: true, ..settings.read_options() };
        formats::read(&[Source::named(path.as_ref())], &options, &Progress::default())
    }

    /// How to read another file so that its columns mean what this one's do.
    fn options_to_read_alike(&self, settings: &Settings) -> ReadOptions {
        let (label, sequence) = (self.column_in_role(&Role::Label), self.column_in_role(&Role::Sequence));
        let (preparation, spelling) = (Preparation::fit(self, &[], Scale::None), self.reading.spelling.clone());
        Schema { preparation, label, sequence, spelling }.options(settings.read_options())
    }
}
