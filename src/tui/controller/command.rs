//! What the controller can be asked to do.

use super::workspace::Workspace;
use crate::data::Edit;
use crate::run::Breakpoint;

/// A setting's name and new value; `None` is its default.
pub type Assignment = (&'static str, Option<String>);

pub enum Command {
    Open(Box<Workspace>),
    Run,
    Pause,
    Finish,
    /// Forwards or back by this many steps.
    Move(i64),
    GoTo(u64),
    Restart,
    /// Doubles or halves the pace.
    Faster(bool),
    Set(Vec<Assignment>),
    Edit(Edit),
    /// Many at once, which one undo takes back.
    Edits(Vec<Edit>),
    /// Takes back every edit of this row's label or presence.
    Restore(u32),
    Undo,
    SwitchModel,
    SideBySide,
    /// Goes into the pair of these two classes.
    EnterPair([String; 2]),
    LeavePair,
    Pin,
    Break(Breakpoint),
    ClearBreakpoints,
    /// Names the row whose α is followed over time.
    Watch(Option<u32>),
}

impl Command {
    /// Whether it does not wait for a step that is under way, or a step that is being travelled to.
    pub fn stops_the_run(&self) -> bool {
        matches!(self, Self::Pause | Self::Restart | Self::Open(_) | Self::EnterPair(_) | Self::LeavePair)
    }
}
