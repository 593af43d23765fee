//! A scratch folder to run the program in.

use std::path::PathBuf;
use std::process::{Command, Stdio};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_marginscope");
pub const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

pub struct Folder(tempfile::TempDir);

pub struct Finished {
    pub code: i32,
    pub out: String,
    pub said: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The names in the folder, sorted.
    pub fn names(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// A shell script in which `marginscope` is the program under test.
    pub fn script(&self, script: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", script]).current_dir(self.0.path()).envs(self.environment()).stdin(Stdio::null());
        command
    }

    pub fn environment(&self) -> [(&str, String); 4] {
        let (programs, here) = (PathBuf::from(PROGRAM), self.0.path().display().to_string());
        let path = format!("{}:{}", programs.parent().unwrap().display(), std::env::var("PATH").unwrap());
        [
            ("PATH", path),
            ("XDG_STATE_HOME", here.clone()),
            ("XDG_CONFIG_HOME", here),
            ("DATASETS", format!("{PROJECT}/datasets")),
        ]
    }

    pub fn shell(&self, script: &str) -> Finished {
        let output = self.script(script).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Finished { code: output.status.code().unwrap(), out: text(output.stdout), said: text(output.stderr) }
    }

    pub fn run(&self, arguments: &str) -> Finished {
        self.shell(&format!("marginscope {arguments}"))
    }
}

impl Finished {
    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.out).unwrap_or_else(|_| panic!("no JSON; it said: {}", self.said))
    }

    /// The lines of CSV output, the header among them.
    pub fn rows(&self) -> Vec<Vec<String>> {
        let reader = csv::ReaderBuilder::new().has_headers(false).from_reader(self.out.as_bytes());
        reader.into_records().map(|record| record.unwrap().iter().map(String::from).collect()).collect()
    }

    pub fn column(&self, name: &str) -> Vec<String> {
        let rows = self.rows();
        let place = rows[0].iter().position(|heading| heading == name).unwrap_or_else(|| panic!("no column {name}"));
        rows[1..].iter().map(|row| row[place].clone()).collect()
    }

    #[track_caller]
    pub fn assert_refused(&self, code: i32, says: &str) {
        assert!(
            self.code == code && self.said.contains(says) && !self.said.contains("panicked"),
            "exit {}: {}",
            self.code,
            self.said
        );
    }
}
