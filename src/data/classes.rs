//! Labels, and which of their classes is the positive one.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::{Dataset, MISSING};
use crate::error::{Error, Question, Result};
use crate::text;

/// The form in which two spellings of one class or category are equal.
pub fn key(spelling: &str) -> String {
    let folded = spelling.nfkc().collect::<String>().replace('−', "-").to_lowercase();
    let trimmed = folded.trim();
    let bare = trimmed.strip_suffix('.').filter(|rest| !rest.is_empty()).unwrap_or(trimmed).trim_end();
    match bare.parse::<f64>() {
        // Past 2⁵³ distinct whole numbers would round to one.
        Ok(number) if number.abs() < 9e15 => text::exact(number),
        _ => bare.split_whitespace().collect::<Vec<_>>().join(" "),
    }
}

/// Numbers by size, then words by the alphabet.
fn order(a: &str, b: &str) -> Ordering {
    let number = |key: &str| key.parse::<f64>().ok().filter(|x| x.is_finite()).unwrap_or(f64::INFINITY);
    number(a).total_cmp(&number(b)).then_with(|| a.cmp(b))
}

/// Gathers spellings into classes.
#[derive(Default)]
pub struct Tally {
    places: FxHashMap<String, u32>,
    spellings: Vec<(String, usize)>,
    codes: Vec<u32>,
}

impl Tally {
    pub fn push(&mut self, spelling: Option<&str>) {
        let Some(spelling) = spelling.map(str::trim).filter(|spelling| !spelling.is_empty()) else {
            return self.codes.push(MISSING);
        };
        let place = self.places.get(spelling).copied().unwrap_or_else(|| {
            self.places.insert(spelling.into(), self.spellings.len() as u32);
            self.spellings.push((spelling.into(), 0));
            self.spellings.len() as u32 - 1
        });
        self.spellings[place as usize].1 += 1;
        self.codes.push(place);
    }

    /// Two spellings that are one class only because case is ignored.
    pub fn differing_in_case(&self) -> Option<[&str; 2]> {
        let mut seen = FxHashMap::default();
        let mut spellings = self.spellings.iter().map(|spelling| spelling.0.as_str());
        spellings.find_map(|spelling| Some([seen.insert(spelling.to_lowercase(), spelling)?, spelling]))
    }

    /// The classes in order, each in its commonest spelling, and every row's place among them.
    pub fn finish(self) -> (Vec<String>, Vec<u32>) {
        let keys: Vec<String> = self.spellings.iter().map(|(spelling, _)| key(spelling)).collect();
        let mut sorted: Vec<usize> = (0..keys.len()).collect();
        sorted.sort_by(|&a, &b| {
            let (first, second) = (&self.spellings[a], &self.spellings[b]);
            order(&keys[a], &keys[b]).then(second.1.cmp(&first.1)).then(second.0.cmp(&first.0))
        });
        let (mut names, mut class_of) = (Vec::new(), vec![0; keys.len()]);
        for class in sorted.chunk_by(|&a, &b| keys[a] == keys[b]) {
            class.iter().for_each(|&place| class_of[place] = names.len() as u32);
            names.push(self.spellings[class[0]].0.clone());
        }
        (names, self.codes.into_iter().map(|place| class_of.get(place as usize).copied().unwrap_or(MISSING)).collect())
    }
}

/// Every row's class.
#[derive(Debug, Clone)]
pub struct Labels {
    /// The column that they came from, where there is one.
    pub column: Option<String>,
    pub names: Vec<String>,
    /// Places in `names`, or [`MISSING`].
    pub codes: Vec<u32>,
    /// The class that the way the data was given makes positive: that of the first of two files.
    pub given_positive: Option<u32>,
}

impl Labels {
    pub fn new(column: Option<String>, tally: Tally) -> Self {
        let (names, codes) = tally.finish();
        Self { column, names, codes, given_positive: None }
    }

    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.names.len()];
        self.codes.iter().filter(|&&code| code != MISSING).for_each(|&code| counts[code as usize] += 1);
        counts
    }

    pub fn name_of(&self, row: usize) -> Option<&str> {
        self.names.get(self.codes[row] as usize).map(String::as_str)
    }

    /// A picker's offer of these classes.
    pub fn question(&self, setting: &'static str, prompt: &str) -> Question {
        let choices = self.names.iter().zip(self.counts()).map(|(name, n)| (name.clone(), text::counted(n, "row")));
        Question { setting, prompt: prompt.into(), choices: choices.collect() }
    }

    fn listed(&self) -> String {
        text::some_of(
            self.names.iter().zip(self.counts()).map(|(name, n)| format!("{name} ({})", text::grouped(n))),
            20,
        )
    }

    fn find(&self, file: &str, flag: &'static str, wanted: &str) -> Result<usize> {
        let wanted_key = key(wanted);
        self.names.iter().position(|name| key(name) == wanted_key).ok_or_else(|| {
            let message =
                format!("{file} has no class {}. Give --{flag} one of: {}", text::quoted(wanted), self.listed());
            Error::data(message).asking(self.question(flag, &format!("Which class is {flag}?")))
        })
    }
}

/// The two sides of a problem.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Classes {
    pub positive: String,
    /// A class's name, or "not NAME" for all the others.
    pub negative: String,
    /// The classes on the negative side.
    pub negatives: Vec<String>,
    /// Classes of the training file that are on neither side.
    pub left_out: Vec<String>,
}

impl Classes {
    pub fn choose(file: &str, labels: &Labels, positive: Option<&str>, negative: Option<&str>) -> Result<Self> {
        let names = &labels.names;
        let place =
            labels.column.as_ref().map(|column| format!(" in column {}", text::quoted(column))).unwrap_or_default();
        if names.len() < 2 {
            let found = names.first().map_or("no labelled row".into(), |name| format!("only one class, {name},"));
            let advice = "Add rows of another class, or choose the label's column with --label.";
            return Err(Error::data(format!("{file} has {found}{place}; a classifier needs two classes. {advice}")));
        }
        let negative = negative.map(|name| labels.find(file, "negative", name)).transpose()?;
        let positive = match (positive, negative) {
            (Some(name), _) => labels.find(file, "positive", name)?,
            (None, Some(negative)) if names.len() == 2 => 1 - negative,
            (None, None) if names.len() == 2 => labels
                .given_positive
                .map_or_else(|| likelier_positive(&key(&names[0]), &key(&names[1])), |code| code as usize),
            _ => {
                let message = format!(
                    "{file} has {} classes{place}: {}. Train one against the rest with --positive CLASS, \
                     and add --negative CLASS to keep only two.",
                    text::grouped(names.len()),
                    labels.listed()
                );
                return Err(Error::data(message).asking(labels.question("positive", "Which class is positive?")));
            }
        };
        if negative == Some(positive) {
            return Err(Error::usage(format!(
                "--positive and --negative are both {}. Name two classes.",
                names[positive]
            )));
        }
        let others = |on_negative_side: bool| -> Vec<String> {
            let fits = |&(class, _): &(usize, &String)| {
                class != positive && negative.is_none_or(|negative| negative == class) == on_negative_side
            };
            names.iter().enumerate().filter(fits).map(|(_, name)| name.clone()).collect()
        };
        let (positive, negatives) = (names[positive].clone(), others(true));
        let negative = if let [only] = &negatives[..] { only.clone() } else { format!("not {positive}") };
        Ok(Self { positive, negative, negatives, left_out: others(false) })
    }

    pub fn name(&self, positive: bool) -> &str {
        if positive { &self.positive } else { &self.negative }
    }

    /// For each row, whether it is positive; `None` if it has no label or its class is on neither side.
    pub fn sides(&self, dataset: &Dataset) -> Result<Vec<Option<bool>>> {
        let Some(labels) = &dataset.labels else { return Ok(vec![None; dataset.len()]) };
        let mut known: FxHashMap<String, Option<bool>> = self.left_out.iter().map(|name| (key(name), None)).collect();
        known.extend(self.negatives.iter().chain([&self.negative]).map(|name| (key(name), Some(false))));
        known.insert(key(&self.positive), Some(true));
        let side_of = |(class, name): (usize, &String)| match (known.get(&key(name)), labels.given_positive) {
            (Some(&side), _) => Ok(side),
            // A pair of files is named after the files, so its order tells the sides.
            (None, Some(positive)) => Ok(Some(class as u32 == positive)),
            (None, None) => Err(Error::data(format!(
                "{} has the class {}, which training never saw. Its classes are {}; training's are {}. \
                 Correct the labels, or remove those rows.",
                dataset.name,
                text::quoted(name),
                text::some_of(&labels.names, 20),
                text::some_of([&self.positive].into_iter().chain(&self.negatives).chain(&self.left_out), 20),
            ))),
        };
        let sides = labels.names.iter().enumerate().map(side_of).collect::<Result<Vec<_>>>()?;
        Ok(labels.codes.iter().map(|&code| sides.get(code as usize).copied().flatten()).collect())
    }
}

/// Which of two classes, given as keys in [`order`], is positive.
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
