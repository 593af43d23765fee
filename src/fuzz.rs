//! What `tests/fuzz/run` feeds its inputs to. Any input may be refused, and none may panic.

use std::io::Write;
use std::sync::LazyLock;

use crate::formats::{self, Genome, Progress, Source, Variants};
use crate::run::validation::log::Log;
use crate::run::{Breakpoint, Origin, Saved};
use crate::{Dataset, Model, Run, Settings};

/// Takes the bytes of a file or a line.
pub type Target = fn(&[u8]);

/// Each by its name. A file's format is forced, so that its reader gets every input.
pub const TARGETS: [(&str, Target); 11] = [
    ("table", |bytes| data(bytes, "auto")),
    ("libsvm", |bytes| data(bytes, "libsvm")),
    ("arff", |bytes| data(bytes, "arff")),
    ("fasta", |bytes| data(bytes, "fasta")),
    ("bed", bed),
    ("vcf", vcf),
    ("model", model),
    ("save", save),
    ("log", log),
    ("edits", edits),
    ("line", line),
];

/// Keeps a fit short, whatever else is set.
const BRIEF: [(&str, &str); 3] = [("threads", "1"), ("max-steps", "3"), ("cache-mb", "1")];

static IRIS: LazyLock<Option<Dataset>> = LazyLock::new(|| Dataset::open("iris", &Settings::new()).ok());

fn in_memory(bytes: &[u8]) -> Source {
    Source::Memory { name: "input".into(), bytes: bytes.into() }
}

fn in_file(bytes: &[u8]) -> Option<tempfile::NamedTempFile> {
    let mut file = tempfile::NamedTempFile::new().ok()?;
    file.write_all(bytes).ok().map(|()| file)
}

fn brief(settings: Settings) -> Option<Settings> {
    BRIEF.iter().try_fold(settings, |settings, (name, value)| settings.with(name, value).ok())
}

/// Whatever is read is fitted, and its saved model scores the same file.
fn fit(bytes: &[u8], settings: Settings) -> Option<()> {
    let settings = brief(settings)?;
    let data = Origin::of(in_memory(bytes)).load(&settings, &Progress::default()).ok()?.train;
    let mut run = Run::without_history(&data, &settings).ok()?;
    run.finish();
    run.diagnose();
    let saved = run.model().to_json().ok()?;
    let model = Model::from_json(&saved).unwrap_or_else(|error| panic!("a saved model does not open: {error}"));
    let again = formats::read(&[in_memory(bytes)], &model.read_options(&settings), &Progress::default()).ok()?;
    model.predict(&again).ok().map(drop)
}

fn data(bytes: &[u8], format: &str) {
    Settings::new().with("format", format).ok().and_then(|settings| fit(bytes, settings));
}

/// Before a line of `===` is a genome, and after it are its intervals.
fn bed(bytes: &[u8]) {
    let Some(seam) = memchr::memmem::find(bytes, b"===\n") else { return };
    let Some(genome) = in_file(&bytes[..seam]) else { return };
    let _ = Genome::open(genome.path()).map(|mut genome| genome.letters("chr1", 1..9));
    let settings =
        Settings::new().with("genome", genome.path().display()).and_then(|own| own.with("negatives", "shuffled"));
    settings.ok().and_then(|settings| fit(&bytes[seam + 4..], settings));
}

fn vcf(bytes: &[u8]) {
    if let Ok(mut variants) = Variants::open(&in_memory(bytes), &Progress::default()) {
        while let Ok(Some(_)) = variants.next_variant() {}
    }
}

fn model(bytes: &[u8]) {
    let Ok(model) = Model::from_json(bytes) else { return };
    let columns: Vec<&str> = model.preparation.inputs().iter().map(|input| input.name()).collect();
    let table = format!("{}\n{}\n", columns.join(","), vec!["1"; columns.len()].join(","));
    for file in [&*table, ">a\nACGTACGTACGTACGT\n", "1 1:1 2:2\n"] {
        let rows =
            formats::read(&[in_memory(file.as_bytes())], &model.read_options(&Settings::new()), &Progress::default());
        let _ = rows.and_then(|rows| model.probabilities(&rows));
    }
    let _ = model.weights_by_class(3);
    let _ = model.to_libsvm();
    let _ = model.pair(model.classes()[0], model.classes()[1]).and_then(|pair| pair.to_json());
}

/// The checksum is mended, or no change would get past it.
fn save(bytes: &[u8]) {
    let Some(body) = memchr::memchr(b'\n', bytes).map(|end| end + 5).filter(|&body| body <= bytes.len()) else {
        return;
    };
    let mended = [&bytes[..body - 4], &crc32fast::hash(&bytes[body..]).to_le_bytes(), &bytes[body..]].concat();
    let Some(mut saved) = in_file(&mended).and_then(|file| Saved::read(file.path()).ok()) else { return };
    let names_a_file =
        saved.origin.data.iter().chain(&saved.origin.test).any(|source| matches!(source, Source::File(_)));
    if !names_a_file && saved.settings().side_files().next().is_none() {
        let _ = saved.reopen(&Progress::default());
    }
}

fn log(bytes: &[u8]) {
    if let Some(log) = in_file(bytes).and_then(|file| Log::read(&[file.path()]).ok()?) {
        let _ = (log.cells().count(), log.shortfall());
    }
}

fn edits(bytes: &[u8]) {
    let run = IRIS.as_ref().zip(brief(Settings::new())).and_then(|(data, settings)| Run::new(data, &settings).ok());
    if let Some((mut run, file)) = run.zip(in_file(bytes)) {
        let _ = run.apply_edits(file.path()).map(|()| run.finish());
    }
}

/// A command line, whose settings fit a few rows; and after a line feed, a breakpoint.
fn line(bytes: &[u8]) {
    const ROWS: &[u8] = b"id,a,b,site,w,label\np,1,2,n,1,x\nq,2,1,s,2,y\nr,3,5,n,1,x\ns,1,1,s,0.5,y\nt,0,4,s,1,z\n";
    let text = String::from_utf8_lossy(bytes);
    let (command, condition) = text.split_once('\n').unwrap_or((&text, ""));
    let settings = crate::cli::settings_in(&command.split(' ').collect::<Vec<_>>());
    if let Some(settings) = settings.filter(|settings| settings.side_files().next().is_none()) {
        fit(ROWS, settings.clone());
        fit(b">a label=x\nACGTACGGA\n>b label=y\nTTGTCCNAT\n>c label=x\nACGGACTTA\n", settings);
    }
    if let Some(run) = IRIS.as_ref().and_then(|data| Run::without_history(data, &Settings::new()).ok()) {
        let _ = Breakpoint::parse(condition, run.prepared());
    }
}

#[cfg(test)]
mod tests {
    /// The seeds, and every input that once found a fault.
    #[test]
    fn no_kept_input_panics() {
        for (name, target) in super::TARGETS {
            let folder = format!("{}/tests/fuzz/inputs/{name}", env!("CARGO_MANIFEST_DIR"));
            for file in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                let bytes = std::fs::read(&file).unwrap();
                assert!(std::panic::catch_unwind(|| target(&bytes)).is_ok(), "{}", file.display());
            }
        }
    }
}
