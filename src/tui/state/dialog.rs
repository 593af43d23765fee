//! What can stand in front of the panes and take the keys.

use fuzzy_matcher::FuzzyMatcher;
use fuzzy_matcher::skim::SkimMatcherV2;
use tui_input::Input;

use crate::tui::attempt::Attempt;

pub enum Dialog {
    /// With the first line shown.
    Help(usize),
    Findings(usize),
    /// A title, and text that stays until a key is pressed.
    Text(&'static str, String),
    /// Words of the glossary, and which of them is being explained.
    Explain(Vec<&'static str>, usize),
    Command(Prompt),
    Field(Field),
    Picker(Box<Picker>),
}

/// Text that a pane takes from the user, by a picker, a field or a command.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Question {
    /// What goes across (0) or up (1).
    Axis(usize),
    Filter,
    /// The files of `:grid`.
    Logs,
    /// The name of a picture.
    Picture,
    /// The name of a page of the Weights view.
    Page,
    /// The penalty that a path goes along.
    Penalty,
    /// The position and the letter of `:mutate`.
    Mutate,
    /// The file of `:edits`.
    Edits,
    /// The direction that a derivation differentiates along.
    Direction,
    /// The class that the selected row is to have, or that a row is added to.
    Relabel,
    ClassToAdd,
}

/// A line of text whose every change goes to a pane.
pub struct Field {
    pub question: Question,
    pub lead: &'static str,
    /// Shown while it is empty.
    pub examples: &'static str,
    pub input: Input,
    /// What Esc goes back to.
    pub earlier: String,
}

#[derive(Default)]
pub struct Prompt {
    pub input: Input,
    /// The lines that Tab goes through, and which is showing.
    pub completing: Option<(Vec<String>, usize)>,
    /// How far back in the history the line comes from.
    pub recalled: usize,
    /// The folder last listed, and its names.
    pub listing: Option<(String, Vec<String>)>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Choice {
    pub value: String,
    pub remark: String,
}

pub enum Purpose {
    /// With the folder being listed.
    Open(String),
    /// Gives a setting its value, and tries again to open the data.
    Answer(&'static str, Box<Attempt>),
    Set(&'static str),
    /// The second question after a positive class, with that class, and the attempt to open if there is one.
    Negative(String, Option<Box<Attempt>>),
    /// One class of a pair to open, and then the other.
    Pair(Option<String>),
    Pane(Question),
}

pub struct Picker {
    pub title: String,
    pub purpose: Purpose,
    pub choices: Vec<Choice>,
    pub input: Input,
    pub selected: usize,
}

impl Picker {
    pub fn dialog(
        title: impl Into<String>,
        purpose: Purpose,
        choices: impl IntoIterator<Item = (String, String)>,
    ) -> Dialog {
        let choices = choices.into_iter().map(|(value, remark)| Choice { value, remark }).collect();
        Dialog::Picker(Box::new(Self { title: title.into(), purpose, choices, input: Input::default(), selected: 0 }))
    }

    /// The choices that fit what has been typed, best first.
    pub fn matching(&self) -> Vec<&Choice> {
        let matcher = SkimMatcherV2::default().ignore_case();
        let typed = self.input.value();
        let scored = self.choices.iter().filter_map(|choice| {
            let score = if choice.value == typed { i64::MAX } else { matcher.fuzzy_match(&choice.value, typed)? };
            Some((std::cmp::Reverse(score), choice))
        });
        let mut scored: Vec<_> = scored.collect();
        scored.sort_by_key(|choice| choice.0);
        scored.into_iter().map(|choice| choice.1).collect()
    }
}
