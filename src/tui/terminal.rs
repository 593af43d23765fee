//! Taking the terminal, drawing on it sparingly, and giving it back whatever happens.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use crossterm::style::{Attribute, Print, SetAttribute};
use crossterm::terminal::{self, BeginSynchronizedUpdate, Clear, ClearType, EndSynchronizedUpdate};
use crossterm::terminal::{EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute, queue};
use ratatui::backend::{Backend, CrosstermBackend};
use ratatui::buffer::Buffer;

use super::event::Event;

/// Clicks and the wheel, but not motion, which crossterm's own command would also turn on.
const MOUSE_ON: &str = "\x1b[?1000h\x1b[?1006h";
const MOUSE_OFF: &str = "\x1b[?1006l\x1b[?1000l";

/// What frames that no key asked for may take of the link, in bytes a second.
const BUDGET: f64 = 18_000.0;
const SHORTEST_FRAME: Duration = Duration::from_millis(50);

/// Whether the terminal is ours, and so whether it needs restoring.
static TAKEN: AtomicBool = AtomicBool::new(false);

pub struct Screen {
    /// What the terminal shows; `None` if that is not known.
    shown: Option<Buffer>,
    mouse: bool,
    /// When the link has room for a frame that no key asked for.
    pub free_at: Instant,
}

/// Gives the terminal back. It may be gone, and then there is nobody to tell of a failure.
pub fn restore() {
    if TAKEN.swap(false, Ordering::SeqCst) {
        let reset = SetAttribute(Attribute::Reset);
        let _ = execute!(
            io::stdout(),
            EndSynchronizedUpdate,
            reset,
            Print(MOUSE_OFF),
            DisableBracketedPaste,
            LeaveAlternateScreen,
            cursor::Show
        );
        let _ = terminal::disable_raw_mode();
    }
}

/// Makes a panic on any thread restore the terminal before its report is printed, and tell the event loop after.
pub fn restore_on_panic(events: Sender<Event>) {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        restore();
        report(panic);
        let _ = events.send(Event::Panicked);
    }));
}

impl Screen {
    pub fn take(mouse: bool) -> io::Result<Self> {
        // The theme decides about colour. Left to itself under NO_COLOR, crossterm would cancel bold and reverse.
        crossterm::style::force_color_output(true);
        let mut screen = Self { shown: None, mouse, free_at: Instant::now() };
        screen.retake().map(|()| screen)
    }

    /// Takes the terminal again, as after a suspension, when the shell has reset it.
    pub fn retake(&mut self) -> io::Result<()> {
        restore();
        terminal::enable_raw_mode()?;
        TAKEN.store(true, Ordering::SeqCst);
        self.forget();
        execute!(io::stdout(), EnterAlternateScreen, cursor::Hide, EnableBracketedPaste)?;
        self.set_mouse(self.mouse)
    }

    pub fn set_mouse(&mut self, on: bool) -> io::Result<()> {
        self.mouse = on;
        execute!(io::stdout(), Print(if on { MOUSE_ON } else { MOUSE_OFF }))
    }

    pub fn copy(&self, text: &str) -> io::Result<()> {
        execute!(io::stdout(), CopyToClipboard::to_clipboard_from(text))
    }

    /// Makes the next frame a whole one.
    pub fn forget(&mut self) {
        self.shown = None;
    }

    /// Sends the cells that differ from the last frame, and nothing at all if none does.
    pub fn show(&mut self, frame: Buffer) -> io::Result<()> {
        if self.shown.as_ref() == Some(&frame) {
            return Ok(());
        }
        let mut bytes = Vec::new();
        queue!(bytes, BeginSynchronizedUpdate)?;
        let last = match self.shown.take().filter(|last| last.area == frame.area) {
            Some(last) => last,
            None => queue!(bytes, Clear(ClearType::All)).map(|()| Buffer::empty(frame.area))?,
        };
        CrosstermBackend::new(&mut bytes).draw(last.diff(&frame).into_iter())?;
        queue!(bytes, EndSynchronizedUpdate)?;
        let (began, mut out) = (Instant::now(), io::stdout().lock());
        if TAKEN.load(Ordering::SeqCst) {
            out.write_all(&bytes).and_then(|()| out.flush())?;
        }
        // A write that blocked shows a link slower than the budget. It gets as long again, twice over, to drain.
        let cost = Duration::from_secs_f64(bytes.len() as f64 / BUDGET).max(SHORTEST_FRAME).max(3 * began.elapsed());
        (self.shown, self.free_at) = (Some(frame), began + cost);
        Ok(())
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}
