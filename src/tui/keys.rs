//! The one table of keys. It drives dispatch, the footer, the help, the command line and the manual's list.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::state::View;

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
    NextMarks,
    Show(View),
    NextPane(bool),
    Navigate(Navigation),
    OfPane(PaneAction),
    ChooseLabel,
    ChoosePositive,
    OpenPair,
    Remedy,
    Findings,
    Explain,
    Undo,
    Escape,
    CommandLine,
    Help,
    Quit,
}

/// A key whose meaning is up to the focused pane. A number is −1 or +1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Navigation {
    Across(i8),
    Down(i8),
    Page(i8),
    End(i8),
    Enter,
}

/// A key that belongs to a pane, whether or not that has the focus.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PaneAction {
    NextPicture,
    Derive,
    ChooseDirection,
    /// Across (0) or up (1).
    ChooseAxis(usize),
    Filter,
    Sort,
    Reverse,
    Remove,
    Flip,
    AddPositive,
    AddNegative,
    Categorical,
    Audit,
    Reliability,
    NextPath,
    Mutate,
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

/// A key and its word in the footer.
pub type Hint = (&'static str, &'static str);

/// How much a pane's hint matters, and so how late it is dropped as the footer narrows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rank {
    First,
    Second,
    Third,
}

pub enum Hints {
    Anywhere(&'static [Hint]),
    In(View, &'static [Hint]),
    OfFocusedPane(Rank),
}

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
use Navigation::*;
use PaneAction::*;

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
    bind("Change", &["C"], OfPane(Categorical), "categorical", "a column as categories, or numbers"),
    bind("Change", &["V"], OpenPair, "pair", "open a pair of classes, or leave it"),
    bind("Rows", &["x"], OfPane(Remove), "remove", "remove the selected row"),
    bind("Rows", &["t"], OfPane(Flip), "flip", "flip its label, or pick a class"),
    bind("Rows", &["i"], OfPane(AddPositive), "", "add a positive point at the cursor"),
    bind("Rows", &["I"], OfPane(AddNegative), "", "add a negative point"),
    bind("Rows", &["A"], OfPane(Audit), "audit", "suspect labels, and your edits"),
    bind("Rows", &["/"], OfPane(Filter), "filter", "filter by id, class or kind"),
    bind("Rows", &["s"], OfPane(Sort), "sort", "next sort column, figure or set"),
    bind("Rows", &["S"], OfPane(Reverse), "reverse", "reverse the order"),
    bind("Views", &["1"], Show(View::Train), "train", "Train: curves and steps"),
    bind("Views", &["2"], Show(View::Vectors), "vectors", "Vectors: the rows that matter"),
    bind("Views", &["3"], Show(View::Formula), "formula", "Formula: the live mathematics"),
    bind("Views", &["4"], Show(View::Data), "data", "Data: how the file was read"),
    bind("Views", &["5"], Show(View::Weights), "weights", "Weights: what the model goes by"),
    bind("Views", &["6"], Show(View::Evaluate), "evaluate", "Evaluate: errors, ROC, threshold"),
    bind("Views", &["7"], Show(View::Tune), "tune", "Tune: a cross-validated grid"),
    bind("Look", &["v"], SwapBoundary, "boundary", "swap the curves for the boundary"),
    bind("Look", &["g"], OfPane(NextPicture), "picture", "next picture: loss, landscape, KKT"),
    bind("Look", &["D"], OfPane(Derive), "derive", "derive the formulas, line by line"),
    bind("Look", &["M"], OfPane(Mutate), "mutate", "motifs, and a sequence's letters"),
    bind("Look", &["R"], OfPane(Reliability), "reliability", "are the probabilities true?"),
    bind("Look", &["T"], OfPane(NextPath), "path", "the path along l1, l2 or C"),
    bind("Look", &["w"], Explain, "explain", "what is this setting or figure?"),
    bind("Look", &["X"], OfPane(ChooseAxis(0)), "across", "choose what goes across"),
    bind("Look", &["Y"], OfPane(ChooseAxis(1)), "up", "choose what goes up"),
    bind("Look", &["G"], NextMarks, "marks", "Braille or half blocks"),
    bind("Look", &["c"], SideBySide, "compare", "both models side by side"),
    bind("Look", &["p"], Pin, "pin", "pin this run, to draw others over"),
    bind("Look", &["z"], Zoom, "zoom", "zoom the focused pane"),
    bind("Look", &["d"], Findings, "notes", "all warnings and notes; the banner then folds"),
    bind("Move", &["Tab"], NextPane(true), "", "next pane"),
    bind("Move", &["Shift-Tab"], NextPane(false), "", "previous pane"),
    bind("Move", &["↑", "k"], Navigate(Down(-1)), "", "up"),
    bind("Move", &["↓", "j"], Navigate(Down(1)), "", "down"),
    bind("Move", &["←", "h"], Navigate(Across(-1)), "", "lower a setting, or step back"),
    bind("Move", &["→", "l"], Navigate(Across(1)), "", "raise a setting, or step on"),
    bind("Move", &["PgUp"], Navigate(Page(-1)), "", "a page up"),
    bind("Move", &["PgDn"], Navigate(Page(1)), "", "a page down"),
    bind("Move", &["Home"], Navigate(End(-1)), "", "to the start"),
    bind("Move", &["End"], Navigate(End(1)), "", "to the end"),
    bind("Move", &["Enter"], Navigate(Enter), "", "edit, open, or pick up a point"),
    bind("Move", &["Esc"], Escape, "", "back out one level"),
    bind("Move", &[":"], CommandLine, "", "command line"),
    bind("Move", &["?"], Help, "help", "help"),
    bind("Move", &["q"], Quit, "quit", "save and quit"),
];

/// In the footer's order. The first are the last to be dropped.
pub const HINTS: &[Hints] = &[
    Hints::OfFocusedPane(Rank::First),
    Hints::In(View::Tune, &[("Enter", "adopt"), ("T", "path"), ("s", "metric"), ("X Y", "settings")]),
    Hints::In(View::Formula, &[("D", "derive")]),
    Hints::In(View::Weights, &[("↑↓", "row")]),
    Hints::In(View::Data, &[("L", "label"), ("P", "classes"), ("C", "categories")]),
    Hints::In(View::Vectors, &[("x", "remove"), ("t", "flip"), ("u", "undo")]),
    Hints::OfFocusedPane(Rank::Second),
    Hints::In(View::Vectors, &[("A", "audit")]),
    Hints::In(View::Evaluate, &[("R", "reliability")]),
    Hints::Anywhere(&[
        ("space", "run"),
        ("n", "step"),
        ("f", "finish"),
        ("e", "encoding"),
        ("m", "model"),
        ("b", "back"),
    ]),
    Hints::In(View::Train, &[("g", "picture"), ("v", "boundary")]),
    Hints::Anywhere(&[("w", "explain"), ("o", "open")]),
    Hints::OfFocusedPane(Rank::Third),
    Hints::Anywhere(&[("Tab", "pane"), ("r", "restart")]),
    Hints::In(View::Train, &[("c", "compare")]),
    Hints::Anywhere(&[(":", "command")]),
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
