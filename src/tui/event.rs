//! The one channel that keys, signals, the worker and side jobs all feed.

use std::io;
use std::sync::mpsc::Sender;

use crossterm::event::{self as input, KeyEventKind};
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};

use super::message::Message;

pub enum Event {
    Message(Message),
    SnapshotReady,
    /// The workbench must save and go, as if by this signal.
    Stop(i32),
    Suspend,
    Continued,
    /// Another thread has panicked, and its report has been printed.
    Panicked,
}

/// Starts the threads that listen. They are never joined: once the terminal is gone, reading it can spin for ever.
pub fn listen(events: &Sender<Event>) -> io::Result<()> {
    let spawn = |name: &str, work: Box<dyn FnOnce(Sender<Event>) + Send>| {
        let events = events.clone();
        std::thread::Builder::new().name(name.into()).spawn(move || work(events)).map(drop)
    };
    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGCONT])?;
    let on_signals = move |events: Sender<Event>| {
        for signal in &mut signals {
            let _ = events.send(match signal {
                SIGTSTP => Event::Suspend,
                SIGCONT => Event::Continued,
                other => Event::Stop(other),
            });
        }
    };
    spawn("signals", Box::new(on_signals))?;
    spawn("input", Box::new(|events| _ = forward_input(&events).or_else(|_| events.send(Event::Stop(SIGHUP)))))?;
    spawn("hang-up", Box::new(|events| _ = wait_for_hang_up().map(|()| events.send(Event::Stop(SIGHUP)))))
}

fn forward_input(events: &Sender<Event>) -> io::Result<()> {
    loop {
        let message = match input::read()? {
            input::Event::Key(key) if key.kind != KeyEventKind::Release => Message::Key(key),
            input::Event::Mouse(mouse) => Message::Mouse(mouse),
            input::Event::Paste(text) => Message::Paste(text),
            input::Event::Resize(width, height) => Message::Resize(width, height),
            _ => continue,
        };
        let _ = events.send(Event::Message(message));
    }
}

/// Under nohup, or behind a shell that passes nothing on, no SIGHUP comes; but the terminal itself says that it is gone.
fn wait_for_hang_up() -> io::Result<()> {
    use rustix::event::{PollFd, PollFlags, poll};
    let terminal = io::stdout();
    let mut watched = [PollFd::new(&terminal, PollFlags::empty())];
    rustix::io::retry_on_intr(|| poll(&mut watched, None))?;
    if watched[0].revents().contains(PollFlags::HUP) { Ok(()) } else { Err(io::ErrorKind::Unsupported.into()) }
}
