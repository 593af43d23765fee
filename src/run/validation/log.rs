//! Grid logs: a line of JSON for each finished path, so that a search can be continued, or shared out and merged.

use std::collections::BTreeMap;
use std::fs::OpenOptions;
use std::io::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Cell, Grid, Metric, Validation};
use crate::error::{Error, Result};
use crate::formats::Rules;
use crate::settings::{Group, SPECS, Settings};
use crate::{system, text};

const FORMAT: &str = "marginscope-grid";

/// Versions 1 and 2 are laid out alike, and differ in the [`Rules`] by which their data was read. Version 3 has each
/// fold's figures.
const VERSION: u32 = 3;

/// What tells one search from another.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Search {
    /// A checksum of the data, the folds, the grid, any edits and the other settings.
    pub id: String,
    pub folds: usize,
    pub paths: usize,
    /// A checksum of the data alone, and the settings that all cells share.
    pub data: u32,
    pub settings: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    format: String,
    version: u32,
    search: Search,
    path: usize,
    cells: Vec<Cell>,
}

/// The finished paths of one search, by number.
pub struct Log {
    pub search: Search,
    pub paths: BTreeMap<usize, Vec<Cell>>,
    /// Lines cut short, as by a killed job. Their paths count as not done.
    pub torn: usize,
    /// The earliest rules by which any path's data was read.
    pub rules: Rules,
}

impl Search {
    pub fn new(validation: &Validation, grid: &Grid) -> Self {
        let train = &validation.prepared.problem.train;
        let mut checksum = crc32fast::Hasher::new();
        let settings = SPECS
            .iter()
            .filter(|spec| spec.group != Group::Limits)
            .filter_map(|spec| Some((spec.name, grid.base.get(spec.name)?)));
        let varied = |name: &str| grid.paths.iter().flatten().flatten().any(|setting| setting.0 == name);
        let settings = [("model", validation.prepared.plan.model().name())]
            .into_iter()
            .chain(settings)
            .filter(|setting| !varied(setting.0));
        let data = train.dataset.provenance.fingerprint;
        let settings = settings.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        checksum
            .update(&serde_json::to_vec(&(data, &validation.folds.of_row, &grid.paths, &settings)).unwrap_or_default());
        for edit in &validation.prepared.setup.edits {
            checksum.update(&serde_json::to_vec(edit).unwrap_or_default());
        }
        Self {
            id: format!("{:08x}", checksum.finalize()),
            folds: validation.folds.count,
            paths: grid.paths.len(),
            data,
            settings,
        }
    }

    /// Adds a finished path to a log in one write, so that processes on one machine can share the file.
    pub fn append(&self, file: &Path, path: usize, cells: &[Cell]) -> Result<()> {
        let entry =
            Entry { format: FORMAT.into(), version: VERSION, search: self.clone(), path, cells: cells.to_vec() };
        let write = || {
            let mut log = OpenOptions::new().create(true).append(true).open(file)?;
            // The first line feed ends any line that a killed job left unfinished.
            log.write_all(format!("\n{}\n", serde_json::to_string(&entry)?).as_bytes())?;
            log.sync_data()
        };
        write().map_err(|error| system::cannot_write(file, &error))
    }
}

impl Entry {
    /// What no search could have written, if there is any such thing.
    fn impossibility(&self) -> Option<String> {
        let Search { folds, paths, .. } = self.search;
        if folds < 2 {
            return Some(format!("it has {}", text::counted(folds, "fold")));
        }
        if self.path >= paths {
            return Some(format!("it holds path {} of a grid of {}", self.path, text::counted(paths, "path")));
        }
        if self.cells.is_empty() {
            return Some("its path has no cell".into());
        }
        self.cells.iter().find_map(|cell| {
            let out_of_range = Metric::ALL.into_iter().find_map(|metric| {
                let most = if metric.is_loss() { f64::INFINITY } else { 1.0 + 1e-9 };
                let figure = cell.figure(metric).filter(|figure| !(0.0..=most).contains(figure))?;
                Some(format!("an {} of {} is not between 0 and 1", metric.name(), text::exact(figure)))
            });
            let unknown = Settings::new().at(&cell.point).err();
            out_of_range.or(unknown.map(|error| error.to_string().trim_end_matches('.').into()))
        })
    }
}

impl Log {
    pub fn new(search: Search) -> Self {
        Self { search, paths: BTreeMap::new(), torn: 0, rules: Rules::Current }
    }

    /// Merges logs of one search. `None` if they hold no finished path.
    pub fn read(files: &[impl AsRef<Path>]) -> Result<Option<Self>> {
        let mut merged = None::<Self>;
        let mut torn = 0;
        for file in files {
            let name = file.as_ref().display().to_string();
            let bytes = system::read(file.as_ref())?;
            let opening = format!("{{\"format\":\"{FORMAT}\"");
            for (number, line) in
                (1..).zip(String::from_utf8_lossy(&bytes).lines()).filter(|line| !line.1.trim().is_empty())
            {
                let fault = |message: &str| Error::at_line(&name, number, message);
                let Ok(value) = serde_json::from_str::<serde_json::Value>(line) else {
                    (line.starts_with(&opening) || opening.starts_with(line))
                        .then(|| torn += 1)
                        .ok_or_else(|| fault("this is not a grid log. Give a file from cv --log."))?;
                    continue;
                };
                if value["format"] == FORMAT
                    && value["version"].as_u64().is_some_and(|version| version > VERSION.into())
                {
                    return Err(fault("this log is from a newer marginscope. Upgrade to read it."));
                }
                let entry: Entry = serde_json::from_value(value)
                    .map_err(|_| fault("this is not a grid log, or is damaged. Give a file from cv --log."))?;
                if let Some(what) = entry.impossibility() {
                    return Err(fault(&format!(
                        "this log is damaged: {what}. Remove the line, and run its path again."
                    )));
                }
                let log = merged.get_or_insert_with(|| Self::new(entry.search.clone()));
                if entry.version < 2 {
                    log.rules = Rules::Version1;
                }
                if log.search != entry.search {
                    return Err(fault(
                        "this is from another search: its data, folds, grid or settings differ. Keep each search's logs apart.",
                    ));
                }
                if log.paths.get(&entry.path).is_none_or(|known| timed_out(known)) {
                    log.paths.insert(entry.path, entry.cells);
                }
            }
        }
        Ok(merged.map(|log| Self { torn, ..log }))
    }

    pub fn cells(&self) -> impl Iterator<Item = &Cell> + Clone {
        self.paths.values().flatten()
    }

    /// What is missing, if anything is.
    pub fn shortfall(&self) -> Option<String> {
        let torn = if self.torn > 0 { format!(" ({} cut short)", self.torn) } else { String::new() };
        (self.paths.len() < self.search.paths)
            .then(|| format!("only {} of the grid's {} paths are done{torn}", self.paths.len(), self.search.paths))
    }
}

/// Whether a path ran out of time, and so is worth trying again.
pub fn timed_out(cells: &[Cell]) -> bool {
    cells.iter().any(|cell| cell.status == crate::solver::Status::MaxSeconds)
}
