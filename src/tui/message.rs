//! What `update` is told, and what it asks to have done.

use crossterm::event::{KeyEvent, MouseEvent};

use super::attempt::Attempt;
use super::controller::{Command, Snapshot, Workspace};
use super::jobs::Finished;
use super::notice::Notice;
use super::preferences::Preferences;
use super::state::App;
use crate::error::Result;

/// What a key comes to: effects, or an error to show.
pub type Reply = Result<Vec<Effect>>;

/// The reply of a key that only changes the state.
pub const DONE: Reply = Ok(Vec::new());

pub enum Message {
    Key(KeyEvent),
    Mouse(MouseEvent),
    Paste(String),
    Resize(u16, u16),
    /// The terminal has said what colour its background is.
    Background([u8; 3]),
    Snapshot(Box<Snapshot>),
    Notice(Notice),
    Finished(Finished),
    /// What is left of a key's work, after a job has done its slow part.
    Rest(Box<dyn FnOnce(&mut App) -> Reply + Send>),
    /// The outcome of the load with this number.
    Loaded(u64, Box<Attempt>, Result<Box<Workspace>>),
    /// A folder, and the names in it. Those of folders end in a slash.
    Listed(String, Vec<String>),
    /// A write has ended.
    Written(Result<Option<String>>),
    /// Time has passed.
    Tick,
}

pub enum Effect {
    Controller(Command),
    /// Work for a thread of its own.
    Job(Box<dyn FnOnce() -> Message + Send>),
    /// As a job, but one that quitting waits for. It may have something to say when it is done.
    Write(Box<dyn FnOnce() -> Result<Option<String>> + Send>),
    Copy(String),
    Prefer(Preferences),
    Repaint,
    Suspend,
    Quit {
        interrupted: bool,
    },
}

impl Effect {
    pub fn job(work: impl FnOnce() -> Message + Send + 'static) -> Self {
        Self::Job(Box::new(work))
    }

    /// Does `slow` in a job, and gives its outcome to `rest`. An error is shown instead.
    pub fn then<T: Send + 'static>(
        slow: impl FnOnce() -> Result<T> + Send + 'static,
        rest: impl FnOnce(&mut App, T) -> Reply + Send + 'static,
    ) -> Self {
        Self::job(|| {
            let outcome = slow();
            Message::Rest(Box::new(|app| rest(app, outcome?)))
        })
    }

    pub fn write(work: impl FnOnce() -> Result<String> + Send + 'static) -> Self {
        Self::Write(Box::new(|| work().map(Some)))
    }
}
