//! Which classes are positive, which are negative, and which are left out.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Class, Dataset, Labels, Matching, merged_note};
use crate::diagnostic::{Diagnostic, say, setting};
use crate::error::{Error, Result};
use crate::text;

/// The two sides of a problem.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Classes {
    /// Each side is a class's name, or "not NAME" for all the others.
    pub positive: String,
    pub negative: String,
    /// The classes on the positive side, where there are several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub positives: Vec<String>,
    /// The classes on the negative side.
    pub negatives: Vec<String>,
    /// Classes of the training file that are on neither side.
    pub left_out: Vec<String>,
    #[serde(default, skip_serializing_if = "Matching::is_default")]
    pub matching: Matching,
}

impl Classes {
    pub fn choose(file: &str, labels: &Labels, positive: Option<&str>, negative: Option<&str>) -> Result<Self> {
        let names = &labels.names;
        let place =
            labels.column.as_ref().map(|column| format!(" in column {}", text::quoted(column))).unwrap_or_default();
        let caveat = labels.caveat().unwrap_or_default();
        if names.len() < 2 {
            let found = names.first().map_or("no labelled row".into(), |name| format!("only one class, {name},"));
            let other_way = if labels.caveat().is_none() {
                say![", or choose the label's column with ", setting!("label")]
            } else {
                say![""]
            };
            return Err(Error::data(say![
                "{file} has {found}{place}; a classifier needs two classes. Add rows of another class",
                other_way,
                ".",
                caveat
            ]));
        }
        let negative = negative.map(|name| labels.find(file, "negative", name)).transpose()?;
        let positive = positive.map(|name| labels.find(file, "positive", name)).transpose()?;
        let all_but = |taken: &[usize]| -> Vec<String> {
            (0..names.len()).filter(|class| !taken.contains(class)).map(|class| names[class].clone()).collect()
        };
        let only = |class: usize| vec![names[class].clone()];
        let (positives, negatives, left_out) = match (positive, negative) {
            (Some(positive), Some(negative)) if positive == negative => {
                let name = &names[positive];
                return Err(Error::usage(say![
                    setting!("positive"),
                    " and ",
                    setting!("negative"),
                    " are both {name}. Name two classes."
                ]));
            }
            (Some(positive), Some(negative)) => (only(positive), only(negative), all_but(&[positive, negative])),
            (Some(positive), None) => (only(positive), all_but(&[positive]), Vec::new()),
            (None, Some(negative)) => (all_but(&[negative]), only(negative), Vec::new()),
            (None, None) if names.len() == 2 => {
                let keys = [0, 1].map(|class| Matching::AnyCase.key(&names[class]));
                let positive =
                    labels.given_positive.map_or_else(|| likelier_positive(&keys[0], &keys[1]), |code| code as usize);
                (only(positive), only(1 - positive), Vec::new())
            }
            (None, None) => {
                let message = say![
                    format!(
                        "{file} has {} classes{place}: {}. Train one against the rest with ",
                        text::grouped(names.len()),
                        labels.listed()
                    ),
                    setting!("positive"),
                    " CLASS or ",
                    setting!("negative"),
                    " CLASS, or give both to keep only two.",
                    caveat
                ];
                return Err(Error::data(message).asking(labels.question("positive", "Which class is positive?")));
            }
        };
        let side_name = |own: &[String], other: &[String]| match own {
            [name] => name.clone(),
            _ => format!("not {}", other[0]),
        };
        Ok(Self {
            positive: side_name(&positives, &negatives),
            negative: side_name(&negatives, &positives),
            positives: if positives.len() > 1 { positives } else { Vec::new() },
            negatives,
            left_out,
            matching: labels.matching,
        })
    }

    pub fn name(&self, class: Class) -> &str {
        if class.is_positive() { &self.positive } else { &self.negative }
    }

    /// The file's labels that make up a class.
    pub fn members(&self, class: Class) -> &[String] {
        match (class.is_positive(), self.positives.is_empty()) {
            (false, _) => &self.negatives,
            (true, false) => &self.positives,
            (true, true) => std::slice::from_ref(&self.positive),
        }
    }

    /// Every label of the training file.
    pub fn all(&self) -> impl Iterator<Item = &String> {
        self.members(Class::POSITIVE).iter().chain(&self.negatives).chain(&self.left_out)
    }

    /// The class that a user's word names.
    pub fn named(&self, typed: &str) -> Option<Class> {
        let names = Class::BOTH.into_iter().map(|class| self.name(class));
        self.matching.find(names, typed).map(|index| Class::BOTH[index])
    }

    /// Each label by its key: its spelling, and its class unless it is left out.
    fn by_key(&self) -> FxHashMap<String, (&str, Option<Class>)> {
        // A class's own name is known too, so that predictions can be read back as labels.
        let own_names = Class::BOTH.map(|class| (self.name(class), Some(class)));
        let left_out = self.left_out.iter().map(|name| (name.as_str(), None));
        let members_of = |class| self.members(class).iter().map(move |name| (name.as_str(), Some(class)));
        let all = own_names.into_iter().chain(left_out).chain(Class::BOTH.into_iter().flat_map(members_of));
        all.map(|known| (self.matching.key(known.0), known)).collect()
    }

    /// A label in `dataset` that training never saw. A pair of files has none, since their order tells the sides.
    pub fn unknown_in<'a>(&self, dataset: &'a Dataset) -> Option<&'a str> {
        let labels = dataset.labels.as_ref().filter(|labels| labels.given_positive.is_none())?;
        let known = self.by_key();
        labels.names.iter().map(String::as_str).find(|name| !known.contains_key(&self.matching.key(name)))
    }

    /// Each row's class; `None` if it has no label, or one that is left out.
    pub fn of_rows(&self, dataset: &Dataset, notes: &mut Vec<Diagnostic>) -> Result<Vec<Option<Class>>> {
        let Some(labels) = &dataset.labels else { return Ok(vec![None; dataset.len()]) };
        if let Some(name) = self.unknown_in(dataset) {
            return Err(Error::data(format!(
                "{} has the class {}, which training never saw. Its classes are {}; training's are {}. \
                 Correct the labels, or remove those rows.",
                dataset.name,
                text::quoted(name),
                text::some_of(&labels.names, 20),
                text::some_of(self.all(), 20),
            )));
        }
        let known = self.by_key();
        let mut merged = Vec::new();
        let mut of_code = Vec::new();
        for (code, name) in (0..).zip(&labels.names) {
            let by_order = (&**name, Some(Class::of_side(labels.given_positive == Some(code))));
            let (spelling, class) = known.get(&self.matching.key(name)).copied().unwrap_or(by_order);
            if self.matching.merges_by_case(spelling, name) {
                merged.push(format!("{spelling} and {name} in the labels"));
            }
            of_code.push(class);
        }
        notes.extend(merged_note(&dataset.name, &merged));
        Ok(labels.codes.iter().map(|&code| of_code.get(code as usize).copied().flatten()).collect())
    }
}

/// Which of two classes, given as sorted keys, is positive.
fn likelier_positive(first: &str, second: &str) -> usize {
    let affirms = |name: &str| ["yes", "true", "pos", "positive", "+"].contains(&name);
    let denies = |name: &str, other: &str| {
        let negates = |prefix| {
            name.strip_prefix(prefix).is_some_and(|rest| rest.trim_start_matches([' ', '_', '-', '.']) == other)
        };
        ["control", "normal", "healthy", "ok"].contains(&name) || ["no", "non", "not"].into_iter().any(negates)
    };
    let rank = |name, other| (affirms(name), !denies(name, other));
    usize::from(rank(second, first) >= rank(first, second))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Tally;

    fn labels(spellings: &[&str]) -> Labels {
        let mut tally = Tally::default();
        spellings.iter().for_each(|spelling| tally.push(Some(spelling)));
        Labels::new(None, tally)
    }

    #[test]
    fn spellings_of_one_class_are_gathered() {
        let labels = labels(&["+1", "1", "1.0", "1", " No.", "no", "no", "ＮＯ"]);
        assert_eq!((labels.names.clone(), labels.counts()), (vec!["1".into(), "no".into()], vec![4, 4]));
    }

    #[test]
    fn the_positive_class_does_not_depend_on_row_order() {
        let pairs = [
            ("10", "2"),
            ("True", "false"),
            ("+", "-"),
            ("pos", "zero"),
            ("case", "control"),
            ("fail", "OK"),
            ("fraud", "not fraud"),
            ("coding", "non_coding"),
            ("rock", "mine"),
        ];
        for (positive, negative) in pairs {
            for spellings in [[positive, negative], [negative, positive]] {
                assert_eq!(Classes::choose("f", &labels(&spellings), None, None).unwrap().positive, positive);
            }
        }
    }
}
