//! Which classes are fitted, which labels make up each, and which are left out.

mod choice;
mod glyphs;
mod stored;

pub use choice::{ALL_CLASSES, ClassChoice};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Class, ClassPair, Dataset, Matching, class_pairs, merged_note, pair_of};
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Result};
use crate::text;

/// The two sides of a problem, or its many classes in sorted order.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "stored::Stored", into = "stored::Stored")]
pub struct Classes {
    /// Each is a label; or for one of two sides, "not NAME" for all the others.
    names: Vec<String>,
    /// The labels that make up each.
    members: Vec<Vec<String>>,
    /// Labels of the training file that are in no class.
    pub left_out: Vec<String>,
    pub matching: Matching,
}

impl Classes {
    /// A class for each of these labels.
    fn each_of(names: Vec<String>, left_out: Vec<String>, matching: Matching) -> Self {
        Self { members: names.iter().map(|name| vec![name.clone()]).collect(), names, left_out, matching }
    }

    /// Two of many, with the others left out.
    pub fn of_pair(&self, pair: ClassPair) -> Self {
        let others = self.iter().filter(|class| !pair.contains(class)).map(|class| self.name(class).to_owned());
        let left_out = others.chain(self.left_out.iter().cloned()).collect();
        Self::each_of(pair.map(|class| self.name(class).to_owned()).into(), left_out, self.matching)
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// Whether there are more than two.
    pub fn are_many(&self) -> bool {
        self.len() > 2
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Class> + ExactSizeIterator + Clone + use<> {
        Class::first(self.len())
    }

    pub fn pairs(&self) -> impl Iterator<Item = ClassPair> + Clone + use<> {
        class_pairs(self.len())
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn name(&self, class: Class) -> &str {
        &self.names[class.index()]
    }

    /// Such as "3 vs 8", the earlier name first.
    pub fn pair_name(&self, pair: ClassPair) -> String {
        let most = if pair.iter().map(|&class| self.name(class).chars().count()).sum::<usize>() > 24 { 12 } else { 24 };
        pair.map(|class| self.short_name(class, most)).join(" vs ")
    }

    /// The classes that get a probability or a curve of their own: of two, only the positive one.
    pub fn reported(&self) -> impl Iterator<Item = Class> + use<> {
        Class::first(self.len()).skip(usize::from(!self.are_many()))
    }

    /// A name in at most so many characters. The words that all the names start or end with go first.
    pub fn short_name(&self, class: Class, most: usize) -> String {
        let name = self.name(class);
        if name.chars().count() <= most {
            return name.into();
        }
        let breaks = || name.match_indices([' ', '_', '-']).map(|(place, _)| place);
        let all = |holds: &dyn Fn(&str) -> bool| self.names.iter().all(|other| holds(other));
        let start = breaks()
            .rev()
            .map(|place| place + 1)
            .find(|&start| all(&|other| other.starts_with(&name[..start])))
            .unwrap_or(0);
        let end =
            breaks().find(|&end| end > start && all(&|other| other.ends_with(&name[end..]))).unwrap_or(name.len());
        text::abridged(Some(&name[start..end]).filter(|own| !own.is_empty()).unwrap_or(name), most)
    }

    /// Such as "rock against mine" or "10 classes".
    pub fn summary(&self) -> String {
        if self.are_many() {
            format!("{} classes", self.len())
        } else {
            format!("{} against {}", self.name(Class::POSITIVE), self.name(Class::NEGATIVE))
        }
    }

    /// The file's labels that make up a class.
    pub fn members(&self, class: Class) -> &[String] {
        &self.members[class.index()]
    }

    /// The class that a label of the training file is in.
    pub fn of_label(&self, label: &str) -> Option<Class> {
        self.iter().find(|&class| self.members(class).iter().any(|member| member == label))
    }

    /// The classes as they are listed for people: of two, the positive one first.
    pub fn listed(&self) -> Vec<Class> {
        if self.are_many() { self.iter().collect() } else { self.iter().rev().collect() }
    }

    /// Every label of the training file.
    pub fn all(&self) -> impl Iterator<Item = &String> {
        self.listed().into_iter().flat_map(|class| self.members(class)).chain(&self.left_out)
    }

    /// The class that a user's word names.
    pub fn named(&self, typed: &str) -> Option<Class> {
        self.matching.find(self.names.iter().map(String::as_str), typed).map(Class::at)
    }

    /// The pair that a user's two words name, in either order.
    pub fn pair_named(&self, one: &str, other: &str) -> Result<ClassPair> {
        let find = |name: &str| {
            self.named(name).ok_or_else(|| {
                Error::usage(format!(
                    "there is no class {}. The classes are {}.",
                    text::quoted(name),
                    text::some_of(&self.names, 20)
                ))
            })
        };
        match [find(one)?, find(other)?] {
            _ if !self.are_many() => Err(Error::usage("there are only two classes, so there is no pair to choose.")),
            [one, other] if one == other => Err(Error::usage("a pair needs two different classes.")),
            [one, other] => Ok(pair_of(one, other)),
        }
    }

    /// Each label by its key: its spelling, and its class unless it is left out.
    fn by_key(&self) -> FxHashMap<String, (&str, Option<Class>)> {
        // A class's own name is known too, so that predictions can be read back as labels.
        let own_names = self.iter().map(|class| (self.name(class), Some(class)));
        let left_out = self.left_out.iter().map(|name| (name.as_str(), None));
        let members_of = |class| self.members(class).iter().map(move |name| (name.as_str(), Some(class)));
        let all = own_names.chain(left_out).chain(self.iter().flat_map(members_of));
        all.map(|known| (self.matching.key(known.0), known)).collect()
    }

    /// A label in `dataset` that training never saw. A pair of files has none, since their order tells the sides.
    pub fn unknown_in<'a>(&self, dataset: &'a Dataset) -> Option<&'a str> {
        let labels = dataset.labels.as_ref().filter(|labels| labels.given_positive.is_none() || self.are_many())?;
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::{Labels, Tally};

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
                assert_eq!(
                    Classes::choose("f", &labels(&spellings), &ClassChoice::default()).unwrap().name(Class::POSITIVE),
                    positive
                );
            }
        }
    }
}
