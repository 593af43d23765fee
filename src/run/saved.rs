//! Saved workbenches and checkpoints: states and a log, never a recipe to replay.
//!
//! A file is a line naming the format and its version, a CRC-32 of the rest, and the rest in CBOR.

use std::io::{Read, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::history::{History, Keyframe};
use super::{Breakpoint, Change, Curves, Origin, Prepared, Run};
use crate::data::Inputs;
use crate::error::{Error, Result};
use crate::formats::{Progress, Rules, Source};
use crate::settings::{Group, ModelKind, Plan, Settings};
use crate::solver::Status;
use crate::system;

const MAGIC: &str = "marginscope workbench ";

/// Versions 1 and 2 are laid out alike. They differ in the [`Rules`] by which their data is read.
const VERSION: u32 = 2;

/// How often a long run saves itself.
pub const AUTOSAVE: std::time::Duration = std::time::Duration::from_secs(60);

/// The curves of a run that has been replaced or pinned, to draw later ones over.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Overlay {
    pub model: ModelKind,
    pub label: String,
    pub pinned: bool,
    pub curves: Arc<Curves>,
}

#[derive(Clone)]
pub struct Saved {
    pub origin: Origin,
    pub content: Content,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Content {
    /// Checksums of the training and the test data.
    fingerprints: (u32, Option<u32>),
    /// The run in front comes first.
    runs: Vec<SavedRun>,
    pub breakpoints: Vec<Breakpoint>,
    pub overlays: Vec<Overlay>,
    pub side_by_side: bool,
    /// The number of the workbench's view, from 0.
    pub view: u8,
}

#[derive(Clone, Serialize, Deserialize)]
struct SavedRun {
    changes: Vec<Change>,
    step: u64,
    head: u64,
    stop: Option<Status>,
    curves: Curves,
    history: History,
}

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
}

fn fingerprints(inputs: &Inputs) -> (u32, Option<u32>) {
    (inputs.train.provenance.fingerprint, inputs.test.as_ref().map(|test| test.provenance.fingerprint))
}

impl Saved {
    /// Takes no longer than copying the solvers' states.
    pub fn new(origin: &Origin, front: &Run, other: Option<&Run>) -> Self {
        let runs = [front].into_iter().chain(other).map(Run::to_saved).collect();
        let fingerprints = fingerprints(front.inputs());
        let content =
            Content { fingerprints, runs, breakpoints: Vec::new(), overlays: Vec::new(), side_by_side: false, view: 0 };
        Self { origin: origin.clone(), content }
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        let saved_source = |source: &Source| match source {
            Source::File(path) => SavedSource::File(
                std::path::absolute(path).as_ref().unwrap_or(path).as_os_str().as_bytes().to_vec().into(),
            ),
            Source::Memory { name, bytes } => SavedSource::Piped { name: name.clone(), bytes: bytes.to_vec().into() },
            named @ (Source::Stdin | Source::Bundled(_) | Source::Toy(_)) => SavedSource::BuiltIn(named.name()),
        };
        let sources = |sources: &[Source]| sources.iter().map(saved_source).collect();
        let stored =
            Stored { data: sources(&self.origin.data), test: sources(&self.origin.test), content: &self.content };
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
            let version = if self.origin.rules == Rules::Version1 { 1 } else { VERSION };
            writeln!(file, "{MAGIC}{version}")?;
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
        let stored: Stored<Content> = ciborium::from_reader(body).map_err(|_| damaged())?;
        let source = |saved| match saved {
            SavedSource::File(path) => Some(Source::File(std::ffi::OsString::from_vec(path.into_vec()).into())),
            SavedSource::Piped { name, bytes } => Some(Source::Memory { name, bytes: bytes.into_vec().into() }),
            SavedSource::BuiltIn(name) => Source::built_in(&name),
        };
        let sources =
            |saved: Vec<SavedSource>| saved.into_iter().map(source).collect::<Option<_>>().ok_or_else(damaged);
        let is_sound = |run: &SavedRun| {
            !run.changes.is_empty() && run.changes.iter().all(|change| change.setup.settings.is_well_formed())
        };
        (!stored.content.runs.is_empty() && stored.content.runs.iter().all(is_sound))
            .then_some(())
            .ok_or_else(damaged)?;
        Ok(Self {
            origin: Origin {
                data: sources(stored.data)?,
                test: sources(stored.test)?,
                rules: if version < 2 { Rules::Version1 } else { Rules::Current },
            },
            content: stored.content,
        })
    }

    /// The settings of the run in front, as they last were.
    pub fn settings(&self) -> Settings {
        self.content
            .runs
            .first()
            .and_then(|run| run.changes.last())
            .map(|change| change.setup.settings.clone())
            .unwrap_or_default()
    }

    /// Reads the data again, and returns the runs as they were, the one in front first.
    pub fn reopen(&mut self, progress: &Progress) -> Result<Vec<Run>> {
        let missing = |source: &&Source| matches!(source, Source::File(path) if !path.exists());
        if let Some(source) = self.origin.data.iter().chain(&self.origin.test).find(missing) {
            return Err(Error::data(format!(
                "the saved run's data file {} is missing. Put it back there to resume.",
                source.name()
            )));
        }
        let unreadable = |error| Error::data(format!("the saved run's data has changed or cannot be read: {error}"));
        let settings = self.settings();
        let inputs = self.origin.load_for_saved_run(&settings, progress).map_err(unreadable)?;
        self.runs_on(&inputs).unwrap_or_else(|| {
            let changed = inputs
                .test
                .as_ref()
                .filter(|_| fingerprints(&inputs).0 == self.content.fingerprints.0)
                .unwrap_or(&inputs.train);
            let advice = format!(
                "Put back the earlier file to resume, or start afresh with: marginscope {}",
                self.origin.arguments(&self.settings())
            );
            Err(Error::data(format!("{} has changed since this run was saved. {advice}", changed.name)))
        })
    }

    /// The run in front, to go on under `settings`, which may differ from its own only in limits and tolerance.
    pub fn continued(&self, inputs: &Inputs, settings: &Settings, path: &Path) -> Result<Run> {
        let afresh = |why: String| {
            Error::data(format!(
                "{} {why}. Name another checkpoint, or remove this one to start afresh.",
                path.display()
            ))
        };
        if let Some(spec) = settings.differences(&self.settings()).find(|spec| spec.group == Group::Reading) {
            return Err(afresh(format!("is of a run that read the data with other settings ({})", spec.flag())));
        }
        let mut run = self
            .runs_on(inputs)
            .transpose()?
            .into_iter()
            .flatten()
            .next()
            .ok_or_else(|| afresh("is of other data, or the data has changed".into()))?;
        run.go_to(run.head)?;
        let (saved, asked) =
            (run.prepared.clone(), Prepared::new(inputs, settings.clone().into(), Some(&run.prepared))?);
        let plan = Plan { tol: saved.plan.tol, ..asked.plan.clone() };
        if !saved.aims_like(&asked, &plan) {
            return Err(afresh(format!("is of a run with other settings or edits ({})", saved.describe())));
        }
        if saved.settings() != settings {
            run.change(settings)?;
        }
        Ok(run)
    }

    /// The runs, if `inputs` is the data that they were saved with.
    fn runs_on(&self, inputs: &Inputs) -> Option<Result<Vec<Run>>> {
        let runs = self.content.runs.iter().map(|run| Run::from_saved(inputs, run.clone()));
        (fingerprints(inputs) == self.content.fingerprints).then(|| runs.collect())
    }
}

impl Run {
    /// A second run with the same past, at the same step.
    pub(crate) fn duplicate(&self) -> Result<Self> {
        Self::from_saved(&self.inputs, self.to_saved())
    }

    fn to_saved(&self) -> SavedRun {
        let mut history = self.history.as_ref().map_or_else(|| History::after(self.step), History::abridged);
        history.keep(self.keyframe());
        let stop = self.stop.filter(|&stop| stop != Status::Interrupted);
        SavedRun {
            changes: self.changes.clone(),
            step: self.step,
            head: self.head,
            stop,
            curves: self.curves.clone(),
            history,
        }
    }

    fn from_saved(inputs: &Inputs, saved: SavedRun) -> Result<Self> {
        let SavedRun { changes, step, head, stop, curves, mut history } = saved;
        let mut run = Self::start(inputs.clone(), changes[0].setup.clone(), true)?;
        // A checkpoint has no keyframe to go back from, but the start is always α = 0 or w = 0.
        if history.keyframe_for(0).is_none() {
            history.keep(run.keyframe());
        }
        let current: Option<Keyframe> = history.keyframe_for(step).cloned();
        (run.changes, run.head, run.stop, run.curves, run.history) = (changes, head, stop, curves, Some(history));
        current.map(|keyframe| run.restore(&keyframe)).transpose()?;
        Ok(run)
    }
}
