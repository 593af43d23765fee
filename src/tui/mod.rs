//! The workbench.
//!
//! Keys, signals, the worker and side jobs feed one channel. `update` turns a message into new state and effects,
//! with no I/O, and `view` draws the state. This file holds the loop between them, and carries out the effects.

mod attempt;
mod command_line;
mod controller;
mod event;
mod export;
mod headless;
mod jobs;
mod keys;
mod layout;
mod message;
mod notation;
mod notice;
mod panes;
mod paths;
mod preferences;
mod requests;
mod saves;
mod state;
mod terminal;
#[cfg(test)]
mod tests;
mod type_ahead;
mod update;
mod view;
mod widgets;
mod worker;

use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

pub use attempt::Attempt;
use controller::{Command, Motion};
use event::Event;
use message::{Effect, Message};
use notice::Notice;
pub use preferences::{PREFERENCES, Preferences};
pub use saves::latest as latest_save;
use signal_hook::consts::{SIGHUP, SIGINT};
use state::App;
use terminal::Screen;
pub use terminal::check as check_terminal;
use type_ahead::{Activity, TypeAhead};
use widgets::Colours;
use worker::Worker;

use crate::diagnostic::{say, setting};
use crate::run::Saved;
use crate::text;

const PANICKED: u8 = 101;

/// After a key, frames are drawn as soon as they change for this long, since they show its effect.
const ATTENTION: Duration = Duration::from_millis(120);

/// How long a frame waits for the worker and the side jobs, so that a key's effects appear together.
const GATHERING: Duration = Duration::from_millis(25);

struct Workbench {
    app: App,
    screen: Screen,
    worker: Worker,
    events: Sender<Event>,
    inbox: Receiver<Event>,
    type_ahead: TypeAhead,
    /// How many jobs and writes are in flight.
    jobs: usize,
    last_input: Instant,
    /// Since when the screen has been out of date.
    stale_since: Option<Instant>,
}

/// Runs the workbench until it is quit. Returns the exit code, and the work as it was left.
pub fn run(attempt: Attempt, flags: &Preferences) -> io::Result<(u8, Option<Saved>)> {
    let detected = preferences::detect(|name| std::env::var(name).ok());
    let stored = Preferences::stored();
    let mut preferences = stored.clone().unwrap_or_default();
    preferences.yield_to(detected);
    preferences.overlay(flags);
    let (events, inbox) = mpsc::channel();
    let now = Instant::now();
    let on_panic = events.clone();
    terminal::restore_on_panic(move || _ = on_panic.send(Event::Panicked));
    // Only a terminal with many colours can tint, and the old ones without might print the question.
    let can_tint = matches!(preferences.theme(detected).colours, Colours::True | Colours::Indexed);
    let screen = Screen::take(preferences.wants_mouse(), can_tint)?;
    event::listen(&events)?;
    let mut app = App::new(terminal::size(), detected, preferences, saves::folder(), now);
    app.notice = stored.err().map(Notice::error);
    let effects = requests::open::load(&mut app, attempt);
    let worker = Worker::spawn(events.clone())?;
    let type_ahead = TypeAhead::new(Instant::now());
    let mut workbench =
        Workbench { app, screen, worker, events, inbox, type_ahead, jobs: 0, last_input: now, stale_since: Some(now) };
    // The terminal failing is the connection going.
    let code = workbench.carry_out(effects).and_then(|_| workbench.serve()).unwrap_or(128 + SIGHUP as u8);
    let never_opened =
        workbench.app.snapshot.is_none() && workbench.app.notice.as_ref().is_some_and(|notice| notice.is_error);
    let saved = workbench.leave(code);
    // A file that was given up on quitting is still being written by its thread.
    crate::system::discard_unfinished();
    Ok((if code == 0 && never_opened { 1 } else { code }, saved))
}

impl Workbench {
    fn serve(&mut self) -> io::Result<u8> {
        loop {
            let frame_due = self.frame_due();
            let wait = frame_due
                .into_iter()
                .chain(self.app.next_tick())
                .chain(self.type_ahead.due())
                .min()
                .map(|due| due.saturating_duration_since(Instant::now()));
            let event = wait.map_or_else(|| self.inbox.recv().ok(), |wait| self.inbox.recv_timeout(wait).ok());
            if let Some(code) = self.handle(event.unwrap_or(Event::Message(Message::Tick)))? {
                return Ok(code);
            }
            while let Some(key) = self.type_ahead.pop(self.activity(), Instant::now()) {
                if let Some(code) = self.handle(Event::Message(key))? {
                    return Ok(code);
                }
            }
            if self.frame_due().is_some_and(|due| due <= Instant::now()) {
                self.type_ahead.note_frame(Instant::now());
                let is_whole = self.screen.show(view::draw(&self.app), self.answers_a_key())?;
                // A running screen is never whole, so its later slices must not count as a key's.
                let since = if self.app.is_running() { Some(Instant::now()) } else { self.stale_since };
                self.stale_since = since.filter(|_| !is_whole);
            }
        }
    }

    fn activity(&self) -> Activity {
        let app = &self.app;
        match app.motion() {
            _ if app.loading.is_some() => Activity::Loading,
            Motion::Full if app.is_running() => Activity::Finishing,
            _ if app.is_waiting_for_controller() => Activity::Working,
            Motion::Paced { .. } => Activity::Playing,
            Motion::Paused if self.jobs == 0 => Activity::Idle,
            Motion::Paused | Motion::Seeking(_) | Motion::Full => Activity::Working,
        }
    }

    /// Changes that come faster than the link allows are folded into the next frame, never queued.
    fn frame_due(&self) -> Option<Instant> {
        let since = self.stale_since?;
        let gathered = if self.app.is_settling() { since + GATHERING } else { since };
        Some(self.screen.free_at(self.answers_a_key()).map_or(gathered, |free_at| gathered.max(free_at)))
    }

    /// Whether the next frame shows the effect of a key.
    fn answers_a_key(&self) -> bool {
        let attention = if self.app.is_running() { Duration::ZERO } else { ATTENTION };
        self.stale_since.is_some_and(|since| since <= self.last_input + attention)
    }

    fn handle(&mut self, event: Event) -> io::Result<Option<u8>> {
        let message = match event {
            Event::Message(message) => message,
            Event::Typed(key, arrived) => {
                self.type_ahead.push(key, arrived, self.activity());
                return Ok(None);
            }
            Event::Done(message) => {
                self.jobs -= 1;
                message
            }
            Event::SnapshotReady => {
                self.worker.take_snapshot().map_or(Message::Tick, |snapshot| Message::Snapshot(Box::new(snapshot)))
            }
            Event::FrameArrived => return Ok(None),
            Event::Stop(signal) => return Ok(Some(128 + signal as u8)),
            Event::Panicked => return Ok(Some(PANICKED)),
            Event::Suspend => return self.carry_out(vec![Effect::Suspend]),
            Event::Continued => {
                self.screen.retake()?;
                event::resized()
            }
        };
        let now = Instant::now();
        if matches!(message, Message::Key(_) | Message::Mouse(_) | Message::Paste(_) | Message::Resize(..)) {
            self.last_input = now;
        }
        self.stale_since.get_or_insert(now);
        let was_running = self.app.is_running();
        let effects = update::update(&mut self.app, message, now);
        if was_running && !self.app.is_running() {
            // The end of a run is awaited like a key's effect. After a long one, nothing is gathered to go with it.
            if now > self.last_input + 2 * ATTENTION {
                self.stale_since = now.checked_sub(GATHERING).or(self.stale_since);
            }
            self.last_input = now;
        }
        self.carry_out(effects)
    }

    fn carry_out(&mut self, effects: Vec<Effect>) -> io::Result<Option<u8>> {
        for effect in effects {
            match effect {
                Effect::Controller(command) => self.worker.send(command),
                Effect::Job(work) => _ = self.spawn(work),
                Effect::Write(work) => self.app.writes -= usize::from(!self.spawn(|| Message::Written(work()))),
                Effect::Copy(text) => self.screen.copy(&text)?,
                Effect::Prefer(changed) => {
                    self.screen.set_mouse(self.app.preferences.wants_mouse())?;
                    // A few bytes, and written here so that a quit just after cannot outrun them.
                    self.app.notice = changed.store().err().map(Notice::error);
                }
                Effect::Repaint => self.screen.forget(),
                Effect::Suspend => {
                    terminal::restore();
                    // The whole group, as the terminal would, so that the shell gets a pipeline back too.
                    rustix::process::kill_current_process_group(rustix::process::Signal::STOP)?;
                }
                Effect::Quit { interrupted } => return Ok(Some(if interrupted { 128 + SIGINT as u8 } else { 0 })),
            }
        }
        Ok(None)
    }

    /// Says whether the work could be started.
    fn spawn(&mut self, work: impl FnOnce() -> Message + Send + 'static) -> bool {
        let events = self.events.clone();
        let job = std::thread::Builder::new().name("job".into()).spawn(move || _ = events.send(Event::Done(work())));
        if let Err(error) = &job {
            let why = crate::system::reason(error);
            self.app.notice =
                Some(Notice::error(say!["cannot start a thread: {why}. Try fewer ", setting!("threads"), "."]));
        }
        self.jobs += usize::from(job.is_ok());
        job.is_ok()
    }

    /// Waits a moment for the solver to pause and for files to be written. After `q`, files may take as long as they need.
    fn wind_down(&mut self, code: u8) {
        // A step that outlasts this wait is given up; the last snapshot is at most a second or so behind it.
        let has_run = code != PANICKED && self.app.snapshot.is_some();
        let deadline = Instant::now() + if has_run { Duration::from_millis(900) } else { Duration::ZERO };
        let mut is_patient = code == 0;
        if is_patient && self.app.writes > 0 {
            let _ = writeln!(io::stderr(), "Finishing a save; Ctrl-C gives it up.");
        }
        self.worker.send(Command::Pause);
        while self.app.writes > 0 || self.app.snapshot.as_ref().is_some_and(|snapshot| snapshot.taken <= self.app.sent)
        {
            let event = if is_patient && self.app.writes > 0 {
                self.inbox.recv().ok()
            } else {
                self.inbox.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok()
            };
            match event {
                Some(Event::SnapshotReady) => {
                    self.app.snapshot = self.worker.take_snapshot().map(Into::into).or(self.app.snapshot.take())
                }
                Some(Event::Done(Message::Written(outcome))) => {
                    self.app.writes -= 1;
                    if let Some(said) = outcome.unwrap_or_else(|error| Some(format!("error: {error}"))) {
                        let _ = writeln!(io::stderr(), "{}", text::visible(&said));
                    }
                }
                Some(Event::Stop(_) | Event::Panicked) => is_patient = false,
                Some(_) => {}
                None => break,
            }
        }
        if self.app.writes > 0 {
            let _ = writeln!(io::stderr(), "warning: a file was still being written, and is left as it was before.");
        }
    }

    /// Restores the terminal, saves, and says how to go on.
    fn leave(mut self, code: u8) -> Option<Saved> {
        terminal::restore();
        self.wind_down(code);
        let Some(saved) = self.app.saved() else {
            self.app
                .notice
                .iter()
                .for_each(|notice| _ = writeln!(io::stderr(), "error: {}", text::visible(&notice.text)));
            return None;
        };
        let outcome = saves::write_automatic(&saved, self.app.save_path().as_deref());
        let command = headless::Headless::of(&self.app).map(|headless| headless.command()).unwrap_or_default();
        let _ = view::farewell(&self.app, command)
            .iter()
            .try_for_each(|line| writeln!(io::stdout(), "{}", text::visible(line)));
        let _ = match outcome {
            Ok(()) => writeln!(io::stdout(), "Saved. To go on from here: marginscope resume"),
            Err(error) => writeln!(io::stderr(), "error: the workbench was not saved: {error}"),
        };
        Some(saved)
    }
}
