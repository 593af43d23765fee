//! A save on disk: a line naming the format and its version, a CRC-32 of the rest, and the rest in CBOR.

use std::io::{Read, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::{Content, Saved, SavedRun};
use crate::error::{Error, Result};
use crate::formats::{Rules, Source};
use crate::run::Origin;
use crate::run::history::Keyframe;
use crate::settings::Setting;
use crate::solver::State;
use crate::system;

const MAGIC: &str = "marginscope workbench ";

/// Versions 1 and 2 are laid out alike, and differ in the [`Rules`] by which their data is read. Version 3 has leaps,
/// and names its rules. Version 4 has trails, and steps past `separable`. Version 5 has many classes, their pairs
/// and row weights. Version 6 has the L1 penalty, thresholds and columns that are read as categories.
/// Version 7 has the kernels that allow mismatches, and settings that name a file. Version 8 has binary tables,
/// and ARFF that stays sparse.
const VERSION: u32 = 8;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum SavedSource {
    /// An absolute path, which need not be UTF-8.
    File(ByteBuf),
    BuiltIn(String),
    Piped {
        name: String,
        bytes: ByteBuf,
    },
}

#[derive(Serialize, Deserialize)]
struct Stored<C> {
    data: Vec<SavedSource>,
    test: Vec<SavedSource>,
    content: C,
    /// Whether the data is read as under version 1.
    #[serde(default)]
    first_rules: bool,
    /// The working folder, which the files that settings name are found from.
    #[serde(default)]
    folder: Option<String>,
}

impl Saved {
    pub fn write(&self, path: &Path) -> Result<()> {
        let saved_source = |source: &Source| match source {
            Source::File(path) => SavedSource::File(
                std::path::absolute(path).as_ref().unwrap_or(path).as_os_str().as_bytes().to_vec().into(),
            ),
            Source::Memory { name, bytes } => SavedSource::Piped { name: name.clone(), bytes: bytes.to_vec().into() },
            named @ (Source::Stdin | Source::Bundled(_) | Source::Toy(_)) => SavedSource::BuiltIn(named.name()),
        };
        let sources = |sources: &[Source]| sources.iter().map(saved_source).collect();
        let stored = Stored {
            data: sources(&self.origin.data),
            test: sources(&self.origin.test),
            content: &self.content,
            first_rules: self.origin.rules == Rules::Version1,
            folder: working_folder().filter(|_| self.content.names_a_file()),
        };
        let mut start = Vec::new();
        std::fs::File::open(path)
            .ok()
            .filter(|_| path.is_file())
            .and_then(|file| file.take(MAGIC.len() as u64).read_to_end(&mut start).ok());
        if !MAGIC.as_bytes().starts_with(&start) {
            return Err(Error::data(format!(
                "{} is not a saved workbench, and is left as it is. Name another file.",
                path.display()
            )));
        }
        system::write_atomically(path, |file| {
            let mut body = Vec::new();
            ciborium::into_writer(&stored, &mut body).map_err(std::io::Error::other)?;
            writeln!(file, "{MAGIC}{VERSION}")?;
            file.write_all(&crc32fast::hash(&body).to_le_bytes())?;
            file.write_all(&body)
        })
    }

    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display();
        let bytes = system::read(path)?;
        let damaged =
            || Error::data(format!("{name} is damaged or cut short. Resume an earlier save, or start the run again."));
        let Some(rest) = bytes.strip_prefix(MAGIC.as_bytes()) else {
            return Err(Error::data(format!(
                "{name} is not a saved workbench, or is damaged. Give a file from :save or --checkpoint."
            )));
        };
        let (version, rest) = rest.split_at(memchr::memchr(b'\n', rest).ok_or_else(damaged)? + 1);
        let version: u32 = String::from_utf8_lossy(version).trim().parse().map_err(|_| damaged())?;
        if version > VERSION {
            return Err(Error::data(format!(
                "{name} was saved by a newer marginscope (format {version}). Upgrade to open it."
            )));
        }
        let (_, body) = rest
            .split_first_chunk()
            .filter(|(sum, body)| u32::from_le_bytes(**sum) == crc32fast::hash(body))
            .ok_or_else(damaged)?;
        let mut stored: Stored<Content> = ciborium::from_reader(body).map_err(|_| damaged())?;
        let source = |saved| match saved {
            SavedSource::File(path) => Some(Source::File(std::ffi::OsString::from_vec(path.into_vec()).into())),
            SavedSource::Piped { name, bytes } => Some(Source::Memory { name, bytes: bytes.into_vec().into() }),
            SavedSource::BuiltIn(name) => Source::built_in(&name),
        };
        let sources =
            |saved: Vec<SavedSource>| saved.into_iter().map(source).collect::<Option<_>>().ok_or_else(damaged);
        stored.content.is_sound().then_some(()).ok_or_else(damaged)?;
        if let Some(folder) = stored.folder.filter(|folder| Some(folder) != working_folder().as_ref()) {
            stored.content.find_files_from(folder.as_ref())?;
        }
        if version < 3 {
            stored.content.runs.iter_mut().try_for_each(SavedRun::turn_leaps_off)?;
        }
        Ok(Self {
            origin: Origin {
                data: sources(stored.data)?,
                test: sources(stored.test)?,
                rules: if version < 2 || stored.first_rules { Rules::Version1 } else { Rules::Current },
            },
            content: stored.content,
        })
    }
}

fn working_folder() -> Option<String> {
    std::env::current_dir().ok()?.into_os_string().into_string().ok()
}

impl Content {
    fn names_a_file(&self) -> bool {
        self.runs.iter().flat_map(|run| &run.changes).any(|change| change.setup.settings.side_files().next().is_some())
    }

    fn find_files_from(&mut self, folder: &Path) -> Result<()> {
        for change in self.runs.iter_mut().flat_map(|run| &mut run.changes) {
            let settings = &mut change.setup.settings;
            settings
                .clone()
                .side_files()
                .try_for_each(|(name, file)| settings.set(name, folder.join(file).display()))?;
        }
        self.around.as_deref_mut().map_or(Ok(()), |around| around.find_files_from(folder))
    }

    fn is_sound(&self) -> bool {
        let is_sound = |run: &SavedRun| {
            !run.changes.is_empty() && run.changes.iter().all(|change| change.setup.settings.is_well_formed())
        };
        !self.runs.is_empty() && self.runs.iter().all(is_sound) && self.around.as_deref().is_none_or(Self::is_sound)
    }
}

impl SavedRun {
    /// For a run from before there were leaps, so that going back finds the steps that it took.
    fn turn_leaps_off(&mut self) -> Result<()> {
        let is_of_smo = |keyframe: &Keyframe| matches!(*keyframe.state, State::Smo(_));
        if self.history.keyframes().iter().any(is_of_smo) {
            self.changes.iter_mut().try_for_each(|change| change.setup.settings.set(Setting::Leaps.name(), false))?;
        }
        Ok(())
    }
}
