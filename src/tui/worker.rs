//! The thread that drives the controller. It overwrites one snapshot, and sends no message per step.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::controller::{Command, Controller, SLICE, Snapshot};
use super::event::Event;
use super::message::Message;
use crate::system::cancel::Cancel;

/// At full speed, snapshots are taken no faster than a link carries their frames.
const HURRIED_SNAPSHOTS: Duration = Duration::from_millis(160);

pub struct Worker {
    commands: Sender<Command>,
    latest: Arc<Mutex<Option<Snapshot>>>,
    /// Cuts short a leap of the present slice. The worker renews it as it takes commands.
    interrupt: Arc<Mutex<Cancel>>,
}

impl Worker {
    pub fn spawn(events: Sender<Event>) -> std::io::Result<Self> {
        let (commands, inbox) = mpsc::channel();
        let latest = Arc::default();
        let slot = Arc::clone(&latest);
        let interrupt = Arc::default();
        let its_interrupt = Arc::clone(&interrupt);
        std::thread::Builder::new()
            .name("worker".into())
            .spawn(move || serve(&inbox, &slot, &its_interrupt, &events))?;
        Ok(Self { commands, latest, interrupt })
    }

    /// A worker that has panicked takes no commands, and its panic is already on its way to the event loop.
    pub fn send(&self, command: Command) {
        let interrupt = self.interrupt.lock().unwrap_or_else(PoisonError::into_inner);
        if command.stops_the_run() {
            interrupt.cancel();
        }
        let _ = self.commands.send(command);
    }

    pub fn take_snapshot(&self) -> Option<Snapshot> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

fn serve(inbox: &Receiver<Command>, slot: &Mutex<Option<Snapshot>>, interrupt: &Mutex<Cancel>, events: &Sender<Event>) {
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
        let this_slice = Cancel::default();
        let commands: Vec<Command> = {
            // Under the lock, so that a command is either taken now or raises the new flag.
            let mut interrupt = interrupt.lock().unwrap_or_else(PoisonError::into_inner);
            *interrupt = this_slice.clone();
            first.into_iter().chain(inbox.try_iter()).collect()
        };
        // Lets a test of the real program see what a fault on this thread does to the terminal.
        #[cfg(debug_assertions)]
        assert!(
            !commands.iter().any(|command| matches!(command, Command::Finish))
                || std::env::var_os("MARGINSCOPE_FAULT").is_none(),
            "injected fault"
        );
        let had_commands = !commands.is_empty();
        controller.take(commands, Instant::now());
        if had_commands && controller.is_on_a_long_way() || controller.is_about_to_leap() {
            publish(&mut controller);
        }
        this_slice.interrupting(|| controller.work(Instant::now(), SLICE));
        if had_commands || !controller.is_at_full_speed() || shown.elapsed() >= HURRIED_SNAPSHOTS {
            publish(&mut controller);
            shown = Instant::now();
        }
    }
}
