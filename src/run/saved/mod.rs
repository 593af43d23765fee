//! Saved workbenches and checkpoints: states and a log, never a recipe to replay.

mod file;
#[cfg(test)]
mod tests;

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::history::{History, Keyframe};
use super::{Breakpoint, Change, Curves, Origin, Overlay, Prepared, Run, Setup, Trail};
use crate::data::Inputs;
use crate::diagnostic::{Diagnostic, say};
use crate::error::{Error, Result};
use crate::formats::{Progress, Source};
use crate::settings::{Group, Kind, Settings, Spec};
use crate::solver::Status;

/// How often a long run saves itself.
pub const AUTOSAVE: std::time::Duration = std::time::Duration::from_secs(60);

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
    /// Where the runs are of one pair of classes, the work on all of them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub around: Option<Box<Content>>,
}

#[derive(Clone, Serialize, Deserialize)]
struct SavedRun {
    changes: Vec<Change>,
    step: u64,
    head: u64,
    stop: Option<Status>,
    curves: Curves,
    #[serde(default, skip_serializing_if = "Trail::is_empty")]
    trail: Trail,
    history: History,
}

fn fingerprints(inputs: &Inputs) -> (u32, Option<u32>) {
    (inputs.train.provenance.fingerprint, inputs.test.as_ref().map(|test| test.provenance.fingerprint))
}

impl Saved {
    /// Takes no longer than copying the solvers' states.
    pub fn new(origin: &Origin, front: &Run, other: Option<&Run>) -> Self {
        let runs = [front].into_iter().chain(other).map(Run::to_saved).collect();
        let fingerprints = fingerprints(front.inputs());
        let content = Content {
            fingerprints,
            runs,
            breakpoints: Vec::new(),
            overlays: Vec::new(),
            side_by_side: false,
            view: 0,
            around: None,
        };
        Self { origin: origin.clone(), content }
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
        let unreadable =
            |error: Error| Error::data(say!["the saved run's data has changed or cannot be read: ", error]);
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

    /// The work on all the classes and its runs, if this is of one pair. `inputs` are those of its own runs.
    pub fn around(&self, inputs: &Inputs) -> Result<Option<(Self, Vec<Run>)>> {
        let Some(content) = self.content.around.as_deref().cloned() else { return Ok(None) };
        let saved = Self { origin: self.origin.clone(), content };
        Ok(saved.runs_on(inputs).transpose()?.map(|runs| (saved, runs)))
    }

    /// The run in front, to go on under `setup`, which may differ from its own only in limits and tolerance.
    pub fn continued(&self, inputs: &Inputs, setup: &Setup, path: &Path) -> Result<Run> {
        let settings = &setup.settings;
        let afresh = |why: Diagnostic| {
            let path = path.display();
            Error::data(say!["{path} ", why, ". Name another checkpoint, or remove this one to start afresh."])
        };
        // A file that a setting names may be spelled otherwise. Its content is part of the data's fingerprint.
        let reads_otherwise = |spec: &&Spec| spec.group == Group::Reading && !matches!(spec.kind, Kind::File);
        if let Some(spec) = settings.differences(&self.settings()).find(reads_otherwise) {
            let differing = Diagnostic::setting(spec.name);
            return Err(afresh(say!["is of a run that read the data with other settings (", differing, ")"]));
        }
        let mut run = self
            .runs_on(inputs)
            .transpose()?
            .into_iter()
            .flatten()
            .next()
            .ok_or_else(|| afresh("is of other data, or the data has changed".into()))?;
        run.go_to(run.head)?;
        let saved = run.prepared.clone();
        let mut asked = Prepared::new(inputs, setup.clone(), Some(&saved))?;
        // The tolerance is free to differ.
        asked.plan.tol = saved.plan.tol;
        if !saved.aims_like(&asked) {
            return Err(afresh(say!["is of a run with other settings or edits (", saved.describe(), ")"]));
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
            trail: self.trail.clone(),
            history,
        }
    }

    fn from_saved(inputs: &Inputs, saved: SavedRun) -> Result<Self> {
        let SavedRun { changes, step, head, stop, curves, trail, mut history } = saved;
        let mut run = Self::start(inputs.clone(), changes[0].setup.clone(), true)?;
        // A checkpoint has no keyframe to go back from, but the start is always α = 0 or w = 0.
        if history.keyframe_for(0).is_none() {
            history.keep(run.keyframe());
        }
        let current: Option<Keyframe> = history.keyframe_for(step).cloned();
        (run.changes, run.head, run.stop, run.curves, run.history) = (changes, head, stop, curves, Some(history));
        run.trail = trail;
        current.map(|keyframe| run.restore(&keyframe)).transpose()?;
        Ok(run)
    }
}
