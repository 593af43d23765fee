//! From the names of files to the data that a run is given.

use std::path::Path;
use std::sync::Arc;

use crate::data::{Dataset, Inputs, Preparation, Role, Scale};
use crate::diagnostic::say;
use crate::error::Result;
use crate::formats::{self, Progress, ReadOptions, Rules, Schema, Source};
use crate::settings::Settings;
use crate::system;

/// Where a run's data comes from. Each list is one file, or a pair of FASTA files; `test` may be empty.
#[derive(Clone)]
pub struct Origin {
    pub data: Vec<Source>,
    pub test: Vec<Source>,
    pub rules: Rules,
}

impl Origin {
    #[cfg(any(test, fuzzing, feature = "python"))]
    pub fn of(source: Source) -> Self {
        Self { data: vec![source], test: Vec::new(), rules: Rules::Current }
    }

    pub fn named<P: AsRef<Path>>(data: &[P], test: &[P]) -> Self {
        let sources = |words: &[P]| words.iter().map(|word| Source::named(word.as_ref())).collect();
        Self { data: sources(data), test: sources(test), rules: Rules::Current }
    }

    /// `settings`, over those that a bundled dataset brings.
    pub fn suit(&self, settings: &Settings) -> Settings {
        settings.over(self.data.first().map_or(&[], Source::suggests))
    }

    /// The same origin, with any pipe drained so that it can be read again.
    pub fn repeatable(&self) -> Result<Self> {
        let kept = |sources: &[Source]| sources.iter().map(Source::repeatable).collect::<Result<_>>();
        Ok(Self { data: kept(&self.data)?, test: kept(&self.test)?, rules: self.rules })
    }

    /// With the files that settings name, such as a genome, among those that are not to be overwritten.
    pub fn with_side_files(&self, settings: &Settings) -> Self {
        let side_files = settings.side_files().map(|(_, file)| Source::File(file.into()));
        Self { test: self.test.iter().cloned().chain(side_files).collect(), ..self.clone() }
    }

    /// Refuses to let an output replace the data that it comes from.
    pub fn protect(&self, output: &Path) -> Result<()> {
        let is_it = |source: &Source| match source {
            Source::File(path) => system::is_same_file(path, output) && path.exists(),
            Source::Stdin | Source::Memory { .. } => system::is_open_as(output, std::io::stdin()),
            Source::Bundled(_) | Source::Toy(_) => false,
        };
        match self.data.iter().chain(&self.test).any(is_it) {
            true => Err(crate::error::Error::usage(format!(
                "{} is an input, and would be overwritten. Name another file.",
                output.display()
            ))),
            false => Ok(()),
        }
    }

    pub fn load(&self, settings: &Settings, progress: &Progress) -> Result<Inputs> {
        let options = ReadOptions { needs_label: true, rules: self.rules, ..settings.read_options() };
        let train = formats::read(&self.data, &options, progress)?;
        let of_test = ReadOptions {
            gram: settings.params().test_gram.as_ref().map(Into::into),
            sheet: settings.params().test_sheet.clone(),
            is_test_file: true,
            ..options
        };
        let read_test = || formats::read(&self.test, &of_test.like(train.schema()), progress);
        Ok(Inputs { test: (!self.test.is_empty()).then(read_test).transpose()?, train })
    }

    /// As [`Self::load`]. An origin with earlier rules takes up the current ones if they read its data alike, and
    /// otherwise keeps its own, with a note.
    pub fn load_for_saved_run(&mut self, settings: &Settings, progress: &Progress) -> Result<Inputs> {
        let mut inputs = self.load(settings, progress)?;
        if self.rules == Rules::Current {
            return Ok(inputs);
        }
        let current = Self { rules: Rules::Current, ..self.clone() };
        let is_alike = |now: &Inputs| {
            let test_rows = |inputs: &Inputs| inputs.test.as_ref().map(Dataset::len);
            now.train.reads_like(&inputs.train) && test_rows(now) == test_rows(&inputs)
        };
        if let Some(now) = current.load(settings, progress).ok().filter(is_alike) {
            *self = current;
            return Ok(now);
        }
        let file = &inputs.train.name;
        Arc::make_mut(&mut inputs.train.provenance).notes.insert(0, say!["read as the earlier marginscope that saved this run read it. A new run would read it differently, and more rightly; `marginscope info` shows how"].in_file(file));
        Ok(inputs)
    }
}

impl Dataset {
    /// Reads a file in any of the known formats, or a bundled dataset by its name.
    ///
    /// Only the settings that concern reading are used, such as `label` and `ignore`. For those that a bundled
    /// dataset brings on the command line, see [`Settings::suited_to`].
    pub fn open(path: impl AsRef<Path>, settings: &Settings) -> Result<Self> {
        let options = ReadOptions { needs_label: true, ..settings.read_options() };
        formats::read(&[Source::named(path.as_ref())], &options, &Progress::default())
    }

    /// What another file must be like for its columns to mean what this one's do.
    fn schema(&self) -> Schema {
        let mut as_read = Settings::new();
        self.provenance.guesses.iter().for_each(|(name, value)| _ = as_read.set(name, value));
        let all: Vec<u32> = (0..self.len() as u32).collect();
        Schema {
            preparation: Preparation::fit(self, &all, Scale::None),
            classes: self.labels.iter().flat_map(|labels| labels.names.clone()).collect(),
            label: self.column_in_role(&Role::Label),
            sequence: self.column_in_role(&Role::Sequence),
            weight: self.column_in_role(&Role::Weight),
            layout: as_read.read_options().layout,
            sheet: as_read.read_options().sheet,
            id: self.provenance.spelling.id.clone(),
            spelling: self.provenance.spelling.clone(),
            is_gram: self.provenance.is_gram,
        }
    }

    /// Whether two readings of one file give the same rows, classes and features.
    pub(crate) fn reads_like(&self, other: &Self) -> bool {
        let outline = |data: &Self| {
            let Schema { preparation, classes, label, is_gram, .. } = data.schema();
            (data.len(), preparation, classes, label, is_gram)
        };
        outline(self) == outline(other)
    }
}
