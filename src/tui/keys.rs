//! The one table of keys. It drives dispatch, the footer, the help, the command line and the manual's list.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::state::{Pane, View};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    RunOrPause,
    Move(i64),
    Finish,
    Restart,
    Faster(bool),
    SwitchEncoding,
    SwitchModel,
    SideBySide,
    Pin,
    Open,
    Zoom,
    SwapBoundary,
    NextPicture,
    ChooseAxis(usize),
    NextMarks,
    Show(View),
    NextPane(bool),
    /// Across and down.
    Arrow(i8, i8),
    Page(i8),
    End(i8),
    Enter,
    Filter,
    Sort,
    Reverse,
    Remove,
    Flip,
    Add(bool),
    ChooseLabel,
    ChoosePositive,
    Remedy,
    Findings,
    Undo,
    Escape,
    CommandLine,
    Help,
    Quit,
}

/// Where a key is hinted at. Every key works everywhere that it makes sense.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Context {
    Anywhere,
    View(View),
    Pane(Pane),
}

pub struct Binding {
    pub section: &'static str,
    /// Names as [`name_of`] gives them.
    pub keys: &'static [&'static str],
    pub action: Action,
    /// Its name on the command line, if it has one.
    pub command: &'static str,
    pub help: &'static str,
}

/// A key, its word in the footer and where that shows. The first are the last to be dropped.
pub struct Hint(pub &'static str, pub &'static str, pub Context);

const fn bind(
    section: &'static str,
    keys: &'static [&'static str],
    action: Action,
    command: &'static str,
    help: &'static str,
) -> Binding {
    Binding { section, keys, action, command, help }
}

use Action::*;

#[rustfmt::skip]
pub const BINDINGS: &[Binding] = &[
    bind("Run", &["space"], RunOrPause, "run", "run or pause"),
    bind("Run", &["n"], Move(1), "step", "forward 1 step"),
    bind("Run", &["N"], Move(10), "", "forward 10 steps"),
    bind("Run", &["b"], Move(-1), "back", "back 1 step"),
    bind("Run", &["B"], Move(-10), "", "back 10 steps"),
    bind("Run", &["f"], Finish, "finish", "finish, at full speed"),
    bind("Run", &["r"], Restart, "restart", "restart"),
    bind("Run", &["+", "="], Faster(true), "faster", "run faster"),
    bind("Run", &["-"], Faster(false), "slower", "run slower"),
    bind("Change", &["e"], SwitchEncoding, "encoding", "switch between 0/1 and ±1"),
    bind("Change", &["m"], SwitchModel, "", "switch model; each keeps its run"),
    bind("Change", &["o"], Open, "", "open a file, dataset or toy"),
    bind("Change", &["a"], Remedy, "remedy", "apply the diagnosis's remedy"),
    bind("Change", &["u"], Undo, "undo", "undo edit, setting, restart, open"),
    bind("Change", &["L"], ChooseLabel, "label", "choose the label's column"),
    bind("Change", &["P"], ChoosePositive, "positive", "choose the classes"),
    bind("Rows", &["x"], Remove, "remove", "remove the selected row"),
    bind("Rows", &["t"], Flip, "flip", "flip its label"),
    bind("Rows", &["i"], Add(true), "", "add a positive point at the cursor"),
    bind("Rows", &["I"], Add(false), "", "add a negative point"),
    bind("Rows", &["/"], Filter, "filter", "filter by id, class or kind"),
    bind("Rows", &["s"], Sort, "sort", "next sort column, or Tune metric"),
    bind("Rows", &["S"], Reverse, "reverse", "reverse the order"),
    bind("Look", &["1"], Show(View::Train), "train", "Train: curves and steps"),
    bind("Look", &["2"], Show(View::Vectors), "vectors", "Vectors: the rows that matter"),
    bind("Look", &["3"], Show(View::Formula), "formula", "Formula: the live mathematics"),
    bind("Look", &["4"], Show(View::Data), "data", "Data: how the file was read"),
    bind("Look", &["5"], Show(View::Weights), "weights", "Weights: features and motifs"),
    bind("Look", &["6"], Show(View::Evaluate), "evaluate", "Evaluate: errors, ROC, threshold"),
    bind("Look", &["7"], Show(View::Tune), "tune", "Tune: a cross-validated grid"),
    bind("Look", &["v"], SwapBoundary, "boundary", "swap the curves for the boundary"),
    bind("Look", &["g"], NextPicture, "picture", "columns, components or histogram"),
    bind("Look", &["X"], ChooseAxis(0), "across", "choose what goes across"),
    bind("Look", &["Y"], ChooseAxis(1), "up", "choose what goes up"),
    bind("Look", &["G"], NextMarks, "marks", "Braille or half blocks"),
    bind("Look", &["c"], SideBySide, "compare", "both models side by side"),
    bind("Look", &["p"], Pin, "pin", "pin this run, to draw others over"),
    bind("Look", &["z"], Zoom, "zoom", "zoom the focused pane"),
    bind("Look", &["d"], Findings, "notes", "all warnings and notes"),
    bind("Move", &["Tab"], NextPane(true), "", "next pane"),
    bind("Move", &["Shift-Tab"], NextPane(false), "", "previous pane"),
    bind("Move", &["↑", "k"], Arrow(0, -1), "", "up"),
    bind("Move", &["↓", "j"], Arrow(0, 1), "", "down"),
    bind("Move", &["←", "h"], Arrow(-1, 0), "", "lower a setting, or step back"),
    bind("Move", &["→", "l"], Arrow(1, 0), "", "raise a setting, or step on"),
    bind("Move", &["PgUp"], Page(-1), "", "a page up"),
    bind("Move", &["PgDn"], Page(1), "", "a page down"),
    bind("Move", &["Home"], End(-1), "", "to the start"),
    bind("Move", &["End"], End(1), "", "to the end"),
    bind("Move", &["Enter"], Enter, "", "edit, open, or pick up a point"),
    bind("Move", &["Esc"], Escape, "", "back out one level"),
    bind("Move", &[":"], CommandLine, "", "command line"),
    bind("Move", &["?"], Help, "help", "help"),
    bind("Move", &["q"], Quit, "quit", "save and quit"),
];

#[rustfmt::skip]
pub const HINTS: &[Hint] = &[
    Hint("←→", "threshold", Context::Pane(Pane::Confusion)),
    Hint("↑↓", "cell", Context::Pane(Pane::Confusion)),
    Hint("Enter", "rows", Context::Pane(Pane::Confusion)),
    Hint("Enter", "adopt", Context::View(View::Tune)),
    Hint("X Y", "settings", Context::View(View::Tune)),
    Hint("s", "metric", Context::View(View::Tune)),
    Hint("Enter", "detail", Context::Pane(Pane::Rows)),
    Hint("Enter", "use or drop", Context::Pane(Pane::Columns)),
    Hint("Esc", "close", Context::Pane(Pane::Detail)),
    Hint("Esc", "back", Context::Pane(Pane::Listed)),
    Hint("↑↓", "row", Context::View(View::Weights)),
    Hint("L", "label", Context::View(View::Data)),
    Hint("P", "classes", Context::View(View::Data)),
    Hint("s", "sort", Context::Pane(Pane::Rows)),
    Hint("g", "picture", Context::Pane(Pane::Boundary(0))),
    Hint("i I", "add", Context::Pane(Pane::Boundary(0))),
    Hint("Enter", "move", Context::Pane(Pane::Boundary(0))),
    Hint("x", "remove", Context::Pane(Pane::Boundary(0))),
    Hint("x", "remove", Context::View(View::Vectors)),
    Hint("t", "flip", Context::View(View::Vectors)),
    Hint("u", "undo", Context::View(View::Vectors)),
    Hint("/", "filter", Context::Pane(Pane::Rows)),
    Hint("space", "run", Context::Anywhere),
    Hint("n", "step", Context::Anywhere),
    Hint("f", "finish", Context::Anywhere),
    Hint("e", "encoding", Context::Anywhere),
    Hint("m", "model", Context::Anywhere),
    Hint("b", "back", Context::Anywhere),
    Hint("v", "boundary", Context::View(View::Train)),
    Hint("o", "open", Context::Anywhere),
    Hint("←→", "change", Context::Pane(Pane::Settings)),
    Hint("Tab", "pane", Context::Anywhere),
    Hint("r", "restart", Context::Anywhere),
    Hint("c", "compare", Context::View(View::Train)),
    Hint(":", "command", Context::Anywhere),
];

#[expect(clippy::wildcard_enum_match_arm, reason = "an enum of another crate")]
fn name_of(key: KeyEvent) -> Option<String> {
    let name = match key.code {
        _ if key.modifiers.intersects(KeyModifiers::CONTROL | KeyModifiers::ALT) => return None,
        KeyCode::Char(' ') => "space",
        KeyCode::Char(letter) => return Some(letter.into()),
        KeyCode::Tab => "Tab",
        KeyCode::BackTab => "Shift-Tab",
        KeyCode::Up => "↑",
        KeyCode::Down => "↓",
        KeyCode::Left => "←",
        KeyCode::Right => "→",
        KeyCode::PageUp => "PgUp",
        KeyCode::PageDown => "PgDn",
        KeyCode::Home => "Home",
        KeyCode::End => "End",
        KeyCode::Enter => "Enter",
        KeyCode::Esc => "Esc",
        _ => return None,
    };
    Some(name.into())
}

pub fn action_of(key: KeyEvent) -> Option<Action> {
    let name = name_of(key)?;
    BINDINGS.iter().find(|binding| binding.keys.contains(&name.as_str())).map(|binding| binding.action)
}
