//! What signals and time limits do to the headless commands.

use std::io::{BufRead, BufReader};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ChildStderr, ExitStatus, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::folder::Folder;

const ENDLESS: &str =
    "marginscope train breast-cancer --kernel linear -C 1e5 --scale none --leaps false --max-steps 1e12";

struct Job {
    child: Child,
    said: BufReader<ChildStderr>,
}

impl Job {
    /// Starts a script, and waits for its first message, which a command gives once its run has begun.
    fn start(folder: &Folder, script: &str) -> Self {
        let mut child = folder.script(script).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut job = Self { said: BufReader::new(child.stderr.take().unwrap()), child };
        job.said.read_line(&mut String::new()).unwrap();
        job
    }

    fn signal(self, signal: Signal) -> Self {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
        self
    }

    fn end(self) -> (ExitStatus, String) {
        let output = self.child.wait_with_output().unwrap();
        (output.status, String::from_utf8(output.stdout).unwrap())
    }
}

#[test]
fn every_signal_of_a_scheduler_saves_the_checkpoint_even_when_sent_twice() {
    for signal in [Signal::INT, Signal::TERM, Signal::HUP, Signal::USR1, Signal::XCPU] {
        let folder = Folder::new();
        let mut job = Job::start(&folder, &format!("exec {ENDLESS} --checkpoint c --json"));
        for _ in 0..50 {
            job = job.signal(signal);
        }
        let (status, report) = job.end();
        assert!(status.code() == Some(130) && report.contains("\"interrupted\""), "{signal:?}: {status}");
        assert_eq!(folder.names(), ["c"]);
        assert!(folder.shell(&format!("{ENDLESS} --checkpoint c --max-seconds 0")).said.contains("going on from step"));
    }
}

#[test]
fn a_job_under_nohup_outlives_a_hang_up() {
    let job = Job::start(&Folder::new(), &format!("trap '' HUP; exec {ENDLESS} --max-seconds 0.5")).signal(Signal::HUP);
    assert_eq!(job.end().0.code(), Some(3));
}

#[test]
fn a_signal_ends_the_wait_for_a_pipe_that_nobody_reads() {
    let folder = Folder::new();
    let job = Job::start(&folder, &format!("mkfifo p; exec {ENDLESS} --max-steps 10 --out p"));
    assert_eq!(job.signal(Signal::TERM).end().0.code(), Some(130));
    // This reader opens the pipe and takes nothing.
    let job = Job::start(&folder, &format!("exec 3<> p; exec {ENDLESS} --trace p"));
    assert_eq!(job.signal(Signal::TERM).end().0.code(), Some(130));
}

#[test]
fn a_signal_leaves_no_temporary_file() {
    let folder = Folder::new();
    folder.shell("marginscope train iris --out m.json; mkfifo rows");
    let mut child = folder.script("exec marginscope predict m.json rows --out scores.csv").spawn().unwrap();
    // Opening the pipe waits for the program, which has begun its output by then.
    let rows = std::fs::OpenOptions::new().write(true).open(folder.path("rows")).unwrap();
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(Signal::TERM.as_raw()));
    drop(rows);
    assert_eq!(folder.names(), ["m.json", "rows"]);
}

#[test]
fn a_time_limit_cuts_short_even_the_first_step() {
    let folder = Folder::new();
    let mut state = 1u64;
    let mut letter = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        ['A', 'C', 'G', 'T'][(state >> 62) as usize]
    };
    let mut record =
        |row: usize| format!(">s{row} label={}\n{}\n", row % 2, (0..1_000_000).map(|_| letter()).collect::<String>());
    folder.write("long.fa", (0..10).map(&mut record).collect::<String>());
    let finished =
        folder.run("train long.fa --kernel mixed-spectrum --length 20 --revcomp --max-seconds 0.1 --out m.json --json");
    assert_eq!(
        (finished.code, &finished.json()["status"], &finished.json()["steps"]),
        (3, &"max-seconds".into(), &0.into())
    );
    // The margins are known only once the kernel's diagonal is, so their absence shows that the set-up was given up.
    assert!(finished.json()["support_vectors"].is_null());
    folder.write("short.fa", format!(">s\n{}\n", "ACGT".repeat(10)));
    assert_eq!(folder.run("predict m.json short.fa").column("score"), ["0"]);
}
