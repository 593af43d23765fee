//! A pseudo-terminal with a shell script running in it, and an emulator that keeps its screen.

use std::io::{Read, Write};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize};
use rustix::process::{Pid, Signal};

use crate::folder::Folder;

const PATIENCE: Duration = Duration::from_secs(30);

pub struct Terminal {
    master: Option<(Box<dyn MasterPty + Send>, Box<dyn Write + Send>)>,
    child: Box<dyn Child + Send + Sync>,
    output: Receiver<Vec<u8>>,
    pub emulator: vt100::Parser,
    /// Everything that has been written to the terminal.
    pub bytes: Vec<u8>,
    /// Whether cursor queries are answered as they come, and how many have been.
    pub answers: bool,
    answered: usize,
}

impl Terminal {
    pub fn start(folder: &Folder, script: &str) -> Self {
        Self::sized(folder, script, PtySize { rows: 24, cols: 80, ..PtySize::default() })
    }

    /// The emulator has 80×24 cells, whatever size the program is told.
    pub fn sized(folder: &Folder, script: &str, size: PtySize) -> Self {
        let pair = portable_pty::native_pty_system().openpty(size).unwrap();
        let mut command = CommandBuilder::new("sh");
        command.args(["-c", script]);
        command.cwd(folder.path(""));
        command.env_clear();
        folder
            .environment()
            .into_iter()
            .chain([("TERM", "xterm-256color".into()), ("LANG", "C.UTF-8".into())])
            .for_each(|(name, value): (&str, String)| command.env(name, value.as_str()));
        let child = pair.slave.spawn_command(command).unwrap();
        let (mut reader, (sender, output)) = (pair.master.try_clone_reader().unwrap(), mpsc::channel());
        std::thread::spawn(move || {
            let mut chunk = [0; 8192];
            while let Ok(count @ 1..) = reader.read(&mut chunk)
                && sender.send(chunk[..count].to_vec()).is_ok()
            {}
        });
        let writer = pair.master.take_writer().unwrap();
        Self {
            master: Some((pair.master, writer)),
            child,
            output,
            emulator: vt100::Parser::new(24.try_into().unwrap(), 80.try_into().unwrap(), 0),
            bytes: Vec::new(),
            answers: true,
            answered: 0,
        }
    }

    pub fn press(&mut self, keys: &str) -> &mut Self {
        self.master.as_mut().unwrap().1.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn screen(&self) -> String {
        self.emulator.screen().contents()
    }

    /// Takes in one piece of output, if any comes within `wait`.
    pub fn receive(&mut self, wait: Duration) -> bool {
        let Ok(chunk) = self.output.recv_timeout(wait) else { return false };
        self.emulator.process(&chunk);
        self.bytes.extend(chunk);
        if self.answers {
            self.answer();
        }
        true
    }

    pub fn count(&self, sequence: &str) -> usize {
        self.bytes.windows(sequence.len()).filter(|window| *window == sequence.as_bytes()).count()
    }

    pub fn unanswered(&self) -> usize {
        self.count("\x1b[6n") - self.answered
    }

    /// Answers the cursor queries so far.
    pub fn answer(&mut self) -> &mut Self {
        let count = self.unanswered();
        self.answered += count;
        if let Some((_, keyboard)) = &mut self.master {
            let _ = keyboard.write_all("\x1b[1;1R".repeat(count).as_bytes());
        }
        self
    }

    pub fn process(&self) -> Pid {
        Pid::from_raw(self.child.process_id().unwrap() as i32).unwrap()
    }

    #[track_caller]
    pub fn wait_until(&mut self, what: &str, holds: impl Fn(&Self) -> bool) -> &mut Self {
        let deadline = Instant::now() + PATIENCE;
        let is_between_frames = |bytes: &[u8]| {
            bytes.windows(8).rfind(|window| window.starts_with(b"\x1b[?2026")).is_none_or(|last| last[7] == b'l')
        };
        while !(is_between_frames(&self.bytes) && holds(self)) {
            assert!(
                self.receive(deadline.saturating_duration_since(Instant::now())),
                "no {what} in\n{}",
                self.screen()
            );
        }
        self
    }

    #[track_caller]
    pub fn shows(&mut self, pattern: &str) -> &mut Self {
        let pattern = regex::Regex::new(pattern).unwrap();
        self.wait_until(pattern.as_str(), |terminal| pattern.is_match(&terminal.screen()))
    }

    pub fn signal(&mut self, signal: Signal) -> &mut Self {
        rustix::process::kill_process(self.process(), signal).unwrap();
        self
    }

    /// Closes the terminal under a program that is drawing, as a lost connection does.
    pub fn hang_up(&mut self) -> &mut Self {
        // The reading thread lets go of its end when the next frame finds nobody listening.
        self.output = mpsc::channel().1;
        self.master = None;
        self
    }

    pub fn exit_code(&mut self) -> u32 {
        while self.receive(PATIENCE) {}
        self.child.wait().unwrap().exit_code()
    }

    #[track_caller]
    pub fn assert_restored(&self) {
        let screen = self.emulator.screen();
        assert!(!screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste());
        assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
        let modes = format!("{:?}", self.master.as_ref().unwrap().0.get_termios().unwrap().local_flags);
        assert!(modes.contains("ICANON") && modes.contains("ISIG"), "{modes}");
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            let _ = self.child.kill();
        }
    }
}
