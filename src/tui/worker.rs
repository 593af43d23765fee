//! The thread that drives the controller. It overwrites one snapshot, and sends no message per step.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::controller::{Command, Controller, SLICE, Snapshot};
use super::event::Event;
use super::message::Message;

/// At full speed, snapshots are taken no faster than a link carries their frames.
const HURRIED_SNAPSHOTS: Duration = Duration::from_millis(160);

pub struct Worker {
    commands: Sender<Command>,
    latest: Arc<Mutex<Option<Snapshot>>>,
}

impl Worker {
    pub fn spawn(events: Sender<Event>) -> std::io::Result<Self> {
        let (commands, inbox) = mpsc::channel();
        let latest = Arc::default();
        let slot = Arc::clone(&latest);
        std::thread::Builder::new().name("worker".into()).spawn(move || serve(&inbox, &slot, &events))?;
        Ok(Self { commands, latest })
    }

    /// A worker that has panicked takes no commands, and its panic is already on its way to the event loop.
    pub fn send(&self, command: Command) {
        let _ = self.commands.send(command);
    }

    pub fn take_snapshot(&self) -> Option<Snapshot> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

fn serve(inbox: &Receiver<Command>, slot: &Mutex<Option<Snapshot>>, events: &Sender<Event>) {
    let mut controller = Controller::default();
    let mut shown = Instant::now();
    let publish = |controller: &mut Controller| {
        let snapshot = controller.snapshot(Instant::now());
        if std::mem::replace(&mut *slot.lock().unwrap_or_else(PoisonError::into_inner), snapshot).is_none() {
            let _ = events.send(Event::SnapshotReady);
        }
        controller.notices().into_iter().for_each(|notice| _ = events.send(Event::Message(Message::Notice(notice))));
    };
    loop {
        let first = match controller.rest(Instant::now()) {
            Some(rest) => inbox.recv_timeout(rest),
            None => inbox.recv().map_err(RecvTimeoutError::from),
        };
        if matches!(first, Err(RecvTimeoutError::Disconnected)) {
            return;
        }
        let commands: Vec<Command> = first.into_iter().chain(inbox.try_iter()).collect();
        // Lets a test of the real program see what a fault on this thread does to the terminal.
        #[cfg(debug_assertions)]
        assert!(
            !commands.iter().any(|command| matches!(command, Command::Finish))
                || std::env::var_os("MARGINSCOPE_FAULT").is_none(),
            "injected fault"
        );
        let had_commands = !commands.is_empty();
        controller.take(commands, Instant::now());
        if had_commands && controller.is_on_a_long_way() {
            publish(&mut controller);
        }
        controller.work(Instant::now(), SLICE);
        if had_commands || !controller.is_at_full_speed() || shown.elapsed() >= HURRIED_SNAPSHOTS {
            publish(&mut controller);
            shown = Instant::now();
        }
    }
}
