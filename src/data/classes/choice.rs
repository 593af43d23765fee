//! From a file's labels and the user's words to the classes.

use super::Classes;
use crate::data::{Labels, MOST_CLASSES, Matching};
use crate::diagnostic::{Diagnostic, say, setting};
use crate::error::{Error, Result};
use crate::text;

/// The value of `classes` that keeps every one.
pub const ALL_CLASSES: &str = "all";

/// What the user said of the classes, as typed.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ClassChoice {
    /// The only labels to keep, unless it is empty.
    pub kept: Vec<String>,
    pub positive: Option<String>,
    pub negative: Option<String>,
}

impl ClassChoice {
    /// Whether it lists labels, and so shows which column the user has in mind.
    pub fn lists_labels(&self) -> bool {
        !self.kept.is_empty() && !matches!(&self.kept[..], [word] if word.eq_ignore_ascii_case(ALL_CLASSES))
    }

    /// The places of the labels to keep, ascending.
    fn kept_among(&self, file: &str, labels: &Labels) -> Result<Vec<usize>> {
        if !self.lists_labels() {
            return Ok((0..labels.names.len()).collect());
        }
        let mut kept = self.kept.iter().map(|name| labels.find(file, "classes", name)).collect::<Result<Vec<_>>>()?;
        kept.sort_unstable();
        kept.dedup();
        if let [only] = kept[..] {
            let name = &labels.names[only];
            return Err(Error::usage(say![
                setting!("classes"),
                " names only {name}. Name two or more, or set it against the rest with ",
                setting!("positive"),
                "."
            ]));
        }
        Ok(kept)
    }
}

impl Classes {
    pub fn choose(file: &str, labels: &Labels, choice: &ClassChoice) -> Result<Self> {
        let names = &labels.names;
        if names.len() < 2 {
            return Err(too_few(file, labels));
        }
        let kept = choice.kept_among(file, labels)?;
        let find = |side: &'static str, name: &Option<String>| match name
            .as_ref()
            .map(|name| labels.find(file, side, name))
            .transpose()?
        {
            Some(label) if !kept.contains(&label) => {
                let name = &names[label];
                Err(Error::usage(say![
                    Diagnostic::setting(side),
                    " is {name}, which ",
                    setting!("classes"),
                    " leaves out. Add it there."
                ]))
            }
            found => Ok(found),
        };
        let negative = find("negative", &choice.negative)?;
        let positive = find("positive", &choice.positive)?;
        let all_but = |taken: usize| kept.iter().copied().filter(|&label| label != taken).collect();
        let members: Vec<Vec<usize>> = match (negative, positive) {
            (Some(negative), Some(positive)) if positive == negative => {
                let name = &names[positive];
                return Err(Error::usage(say![
                    setting!("positive"),
                    " and ",
                    setting!("negative"),
                    " are both {name}. Name two classes."
                ]));
            }
            (Some(negative), Some(positive)) => vec![vec![negative], vec![positive]],
            (None, Some(positive)) => vec![all_but(positive), vec![positive]],
            (Some(negative), None) => vec![vec![negative], all_but(negative)],
            (None, None) if kept.len() == 2 => {
                let positive = likelier_positive(labels, [kept[0], kept[1]]);
                vec![all_but(positive), vec![positive]]
            }
            (None, None) if kept.len() > MOST_CLASSES => return Err(too_many(file, labels, kept.len())),
            (None, None) => kept.iter().map(|&label| vec![label]).collect(),
        };
        let name = |class: usize| match members[class][..] {
            [label] => names[label].clone(),
            _ => format!("not {}", names[members[1 - class][0]]),
        };
        let mut is_used = vec![false; names.len()];
        members.iter().flatten().for_each(|&label| is_used[label] = true);
        Ok(Self {
            names: (0..members.len()).map(name).collect(),
            members: members.iter().map(|own| own.iter().map(|&label| names[label].clone()).collect()).collect(),
            left_out: names.iter().zip(is_used).filter(|(_, is_used)| !is_used).map(|(name, _)| name.clone()).collect(),
            matching: labels.matching,
        })
    }
}

fn place(labels: &Labels) -> String {
    labels.column.as_ref().map(|column| format!(" in column {}", text::quoted(column))).unwrap_or_default()
}

fn too_few(file: &str, labels: &Labels) -> Error {
    let found = labels.names.first().map_or("no labelled row".into(), |name| format!("only one class, {name},"));
    let place = place(labels);
    let ending = match labels.caveat() {
        Some(caveat) => say![".", caveat],
        None => say![", or choose the label's column with ", setting!("label"), "."],
    };
    Error::data(say!["{file} has {found}{place}; a classifier needs two classes. Add rows of another class", ending])
}

fn too_many(file: &str, labels: &Labels, count: usize) -> Error {
    let message = say![
        format!("{file} has {} classes{}, and the limit is {MOST_CLASSES}: ", text::grouped(count), place(labels)),
        text::some_of(&labels.names, 5),
        ". If those are measurements or names, choose another column with ",
        setting!("label"),
        ". If they are classes, keep some with ",
        setting!("classes"),
        " A,B,C, or set one against the rest with ",
        setting!("positive"),
        " CLASS."
    ];
    Error::data(message).asking(labels.question("positive", "Too many classes. Which one is positive?"))
}

/// Which of two labels, in sorted order, is positive.
fn likelier_positive(labels: &Labels, two: [usize; 2]) -> usize {
    let affirms = |name: &str| ["yes", "true", "pos", "positive", "+"].contains(&name);
    let denies = |name: &str, other: &str| {
        let negates = |prefix| {
            name.strip_prefix(prefix).is_some_and(|rest| rest.trim_start_matches([' ', '_', '-', '.']) == other)
        };
        ["control", "normal", "healthy", "ok"].contains(&name) || ["no", "non", "not"].into_iter().any(negates)
    };
    let rank = |name, other| (affirms(name), !denies(name, other));
    let [first, second] = two.map(|label| Matching::AnyCase.key(&labels.names[label]));
    let by_name = two[usize::from(rank(&second, &first) >= rank(&first, &second))];
    labels.given_positive.map_or(by_name, |code| code as usize)
}
