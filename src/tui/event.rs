//! The one channel that keys, signals, the worker and side jobs all feed.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::os::fd::AsFd;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use crossterm::event::{Event as TerminalEvent, KeyEventKind};
use signal_hook::consts::{SIGCONT, SIGHUP, SIGQUIT, SIGTSTP, SIGWINCH};

use super::message::Message;
use super::terminal::input::{Decoder, Input};
use super::terminal::{self, link::link};
use crate::system::signals::STOPPING;

/// How long a lone ESC waits for the rest of a sequence: this, and the link's round trip up to a limit.
const ESCAPE_WAIT: Duration = Duration::from_millis(100);
const LONGEST_ESCAPE_WAIT: Duration = Duration::from_millis(500);

pub enum Event {
    Message(Message),
    /// A key, a click or a paste, and when it arrived.
    Typed(Message, Instant),
    /// What a job or a write came back with.
    Done(Message),
    SnapshotReady,
    /// The terminal has received a frame.
    FrameArrived,
    /// The workbench must save and go, as if by this signal.
    Stop(i32),
    Suspend,
    Continued,
    /// Another thread has panicked, and its report has been printed.
    Panicked,
}

/// Starts the threads that listen. They are never joined: once the terminal is gone, reading it can wait for ever.
pub fn listen(events: &Sender<Event>) -> io::Result<()> {
    let spawn = |name: &str, work: Box<dyn FnOnce(Sender<Event>) + Send>| {
        let events = events.clone();
        std::thread::Builder::new().name(name.into()).spawn(move || work(events)).map(drop)
    };
    let mut signals =
        signal_hook::iterator::Signals::new(STOPPING.iter().chain(&[SIGQUIT, SIGTSTP, SIGCONT, SIGWINCH]))?;
    let on_signals = move |events: Sender<Event>| {
        for signal in &mut signals {
            let _ = events.send(match signal {
                SIGTSTP => Event::Suspend,
                SIGCONT => Event::Continued,
                SIGWINCH => Event::Message(resized()),
                other => Event::Stop(other),
            });
        }
    };
    spawn("signals", Box::new(on_signals))?;
    // With piped data the keys come from /dev/tty. On macOS that cannot be polled, so one thread does nothing but read.
    let keyboard = if io::stdin().is_terminal() {
        io::stdin().as_fd().try_clone_to_owned()?.into()
    } else {
        File::open("/dev/tty")?
    };
    let (pieces, arriving) = mpsc::channel();
    spawn("input", Box::new(move |_| read_pieces(keyboard, &pieces)))?;
    let on_input = move |events: Sender<Event>| {
        forward_input(&arriving, &events);
        hang_up(&events);
    };
    spawn("keys", Box::new(on_input))?;
    spawn("hang-up", Box::new(|events| _ = wait_for_hang_up().map(|()| hang_up(&events))))
}

pub fn resized() -> Message {
    let (width, height) = terminal::size();
    Message::Resize(width, height)
}

fn hang_up(events: &Sender<Event>) {
    link().note_closed();
    let _ = events.send(Event::Stop(SIGHUP));
}

fn read_pieces(mut keyboard: File, pieces: &Sender<Vec<u8>>) {
    let mut piece = [0; 4096];
    loop {
        match keyboard.read(&mut piece) {
            Ok(count @ 1..) => _ = pieces.send(piece[..count].to_vec()),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            // An earlier program may have left the terminal set not to block.
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => std::thread::sleep(Duration::from_millis(10)),
            Ok(0) | Err(_) => return,
        }
    }
}

/// Goes on until the terminal is gone.
fn forward_input(pieces: &Receiver<Vec<u8>>, events: &Sender<Event>) {
    let mut decoder = Decoder::default();
    loop {
        let wait = (ESCAPE_WAIT + link().round_trip()).min(LONGEST_ESCAPE_WAIT);
        let piece = if decoder.is_in_doubt() { pieces.recv_timeout(wait) } else { pieces.recv().map_err(Into::into) };
        let now = Instant::now();
        let inputs = match piece {
            Ok(bytes) => decoder.decode(&bytes, now),
            Err(RecvTimeoutError::Timeout) => vec![decoder.time_out(now)],
            Err(RecvTimeoutError::Disconnected) => return,
        };
        inputs.into_iter().filter_map(|input| event_of(input, now)).for_each(|event| _ = events.send(event));
    }
}

fn event_of(input: Input, arrived: Instant) -> Option<Event> {
    let typed = |message| Some(Event::Typed(message, arrived));
    match input {
        Input::CursorReport => {
            link().note_answer(arrived);
            Some(Event::FrameArrived)
        }
        Input::Background(colour) => Some(Event::Message(Message::Background(colour))),
        Input::Event(TerminalEvent::Key(key)) if key.kind != KeyEventKind::Release => typed(Message::Key(key)),
        Input::Event(TerminalEvent::Mouse(mouse)) => typed(Message::Mouse(mouse)),
        Input::Event(TerminalEvent::Paste(text)) => typed(Message::Paste(text)),
        Input::Event(_) => None,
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
