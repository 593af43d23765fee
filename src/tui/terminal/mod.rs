//! Taking the terminal, drawing on it sparingly, and giving it back whatever happens.

pub mod input;
pub mod link;
mod paint;

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use crossterm::style::{Attribute, Print, SetAttribute};
use crossterm::terminal::{self, BeginSynchronizedUpdate, Clear, ClearType, EndSynchronizedUpdate};
use crossterm::terminal::{EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute, queue};
use link::link;
use ratatui::buffer::Buffer;

use crate::error::Error;

/// Clicks and the wheel, but not motion, which crossterm's own command would also turn on.
const MOUSE_ON: &str = "\x1b[?1000h\x1b[?1006h";
const MOUSE_OFF: &str = "\x1b[?1006l\x1b[?1000l";

/// Asks for the background's colour. The answer comes among the keys, so nothing waits for it.
const BACKGROUND_QUERY: &str = "\x1b]11;?\x1b\\";

/// What frames that no key asked for may take of the link, in bytes a second.
const BUDGET: f64 = 18_000.0;
const SHORTEST_FRAME: Duration = Duration::from_millis(50);

/// The rows at the bottom, with the status and the command line, which go in every slice of a frame.
const URGENT_ROWS: u16 = 3;

/// Whether the terminal is ours, and so whether it needs restoring.
static TAKEN: AtomicBool = AtomicBool::new(false);

pub struct Screen {
    /// What the terminal shows; `None` if that is not known.
    shown: Option<Buffer>,
    /// The row at which the next slice of a frame starts.
    next_row: u16,
    mouse: bool,
    asks_background: bool,
    /// When the budget has room for a frame that no key asked for.
    free_at: Instant,
}

/// Refuses to start where the workbench could not be seen or used.
pub fn check() -> Result<(), Error> {
    if !io::stdout().is_terminal() || !io::stdin().is_terminal() && std::fs::File::open("/dev/tty").is_err() {
        let advice = "To fit without the screen, use `marginscope train DATA`; over SSH, connect with `ssh -t`.";
        return Err(Error::usage(format!("the workbench needs a terminal, and there is none. {advice}")));
    }
    if std::env::var_os("TERM").is_some_and(|term| term == "dumb") {
        let advice = "To fit without the screen, use `marginscope train DATA`.";
        return Err(Error::usage(format!("the workbench cannot draw on this terminal (TERM=dumb). {advice}")));
    }
    Ok(())
}

/// Columns and rows. A serial line, or a terminal that nobody has sized, reports none.
pub fn size() -> (u16, u16) {
    let (columns, rows) = terminal::window_size().map_or((0, 0), |size| (size.columns, size.rows));
    let or_usual = |reported: u16, variable: &str, usual: u16| {
        let stated = std::env::var(variable)
            .ok()
            .and_then(|count| count.parse().ok())
            .filter(|count| (1..=1000).contains(count));
        if reported > 0 { reported } else { stated.unwrap_or(usual) }
    };
    (or_usual(columns, "COLUMNS", 80), or_usual(rows, "LINES", 24))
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
        link::await_answers();
        let _ = terminal::disable_raw_mode();
    }
}

/// Makes a panic on any thread restore the terminal before its report is printed, and call `tell` after.
pub fn restore_on_panic(tell: impl Fn() + Send + Sync + 'static) {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        restore();
        report(panic);
        tell();
    }));
}

impl Screen {
    pub fn take(mouse: bool, asks_background: bool) -> io::Result<Self> {
        let mut screen = Self { shown: None, next_row: 0, mouse, asks_background, free_at: Instant::now() };
        screen.retake().map(|()| screen)
    }

    /// Takes the terminal again, as after a suspension, when the shell has reset it.
    pub fn retake(&mut self) -> io::Result<()> {
        restore();
        terminal::enable_raw_mode()?;
        TAKEN.store(true, Ordering::SeqCst);
        self.forget();
        // Asked ahead of the first frame, so that the answer comes before any key that is pressed on seeing it.
        let query = link().query(0, false, Instant::now());
        // Terminals answer in order, so waiting for the cursor's answer on the way out covers this one too.
        let of_background = if self.asks_background && !query.is_empty() { BACKGROUND_QUERY } else { "" };
        queue!(io::stdout(), EnterAlternateScreen, cursor::Hide, EnableBracketedPaste)?;
        execute!(io::stdout(), Print(of_background), Print(query))?;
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

    /// When the next frame may be sent.
    pub fn free_at(&self, answers_a_key: bool) -> Option<Instant> {
        link().busy_until(answers_a_key).max((!answers_a_key).then_some(self.free_at))
    }

    /// Sends the cells that differ from what is shown, and nothing at all if none does. On a slow link it may send
    /// only a slice of them, so that a key's effect never waits long. Says whether the frame is now whole.
    pub fn show(&mut self, frame: Buffer, answers_a_key: bool) -> io::Result<bool> {
        if self.shown.as_ref() == Some(&frame) || !TAKEN.load(Ordering::SeqCst) {
            return Ok(true);
        }
        let mut bytes = Vec::new();
        queue!(bytes, BeginSynchronizedUpdate)?;
        let last = match self.shown.take().filter(|last| last.area == frame.area) {
            Some(last) => last,
            None => queue!(bytes, Clear(ClearType::All)).map(|()| Buffer::empty(frame.area))?,
        };
        let slice_bytes = link().slice_bytes();
        let slice = slice_bytes.and_then(|most| self.slice(&last, &frame, most));
        let is_whole = slice.is_none();
        let frame = slice.unwrap_or(frame);
        let mut cells = String::new();
        paint::cells(&mut cells, last.diff(&frame).into_iter());
        let query = link().query(cells.len(), answers_a_key, Instant::now());
        queue!(bytes, Print(cells), Print(query), EndSynchronizedUpdate)?;
        let began = Instant::now();
        let mut out = io::stdout().lock();
        // Looked at again under the lock, since a panic on another thread gives the terminal back.
        if TAKEN.load(Ordering::SeqCst) {
            out.write_all(&bytes).and_then(|()| out.flush())?;
        }
        // A write that blocked shows a link slower than the budget. It gets as long again, twice over, to drain.
        let cost = Duration::from_secs_f64(bytes.len() as f64 / BUDGET).max(SHORTEST_FRAME).max(3 * began.elapsed());
        (self.shown, self.free_at) = (Some(frame), began + cost);
        Ok(is_whole)
    }

    /// `last`, with about as many of `frame`'s rows as `most` bytes can draw. `None` if they can draw them all.
    fn slice(&mut self, last: &Buffer, frame: &Buffer, most: usize) -> Option<Buffer> {
        let width = usize::from(frame.area.width);
        let height = frame.area.height;
        let changes = last.diff(frame);
        let others = height.saturating_sub(URGENT_ROWS);
        // The other rows take turns, so that none is starved by those that change in every frame.
        let first = self.next_row.min(others);
        let mut slice = last.clone();
        let mut painted = String::new();
        for row in (others..height).chain(first..others).chain(0..first) {
            if painted.len() >= most && row < others && row != first {
                self.next_row = row;
                return Some(slice);
            }
            paint::cells(&mut painted, changes.iter().copied().filter(|change| change.1 == row));
            let cells = usize::from(row) * width..usize::from(row + 1) * width;
            slice.content[cells.clone()].clone_from_slice(&frame.content[cells]);
        }
        None
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}
