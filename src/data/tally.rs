//! Gathering spellings into classes or categories.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use super::{MISSING, Matching};

#[derive(Default)]
pub struct Tally {
    pub matching: Matching,
    places: FxHashMap<String, u32>,
    /// Each with its count.
    spellings: Vec<(String, usize)>,
    codes: Vec<u32>,
}

/// Numbers by size, then words by the alphabet.
fn order(a: &str, b: &str) -> Ordering {
    let number = |key: &str| key.parse::<f64>().ok().filter(|x| x.is_finite()).unwrap_or(f64::INFINITY);
    number(a).total_cmp(&number(b)).then_with(|| a.cmp(b))
}

impl Tally {
    pub fn new(matching: Matching) -> Self {
        Self { matching, ..Self::default() }
    }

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

    /// Two spellings that are one only because case is ignored, as "AA and Aa".
    pub fn merged_by_case(&self) -> Option<String> {
        let mut first_of = FxHashMap::default();
        self.spellings.iter().find_map(|(spelling, _)| {
            let first = *first_of.entry(self.matching.key(spelling)).or_insert(spelling);
            self.matching.merges_by_case(first, spelling).then(|| format!("{first} and {spelling}"))
        })
    }

    /// The classes in order, each in its commonest spelling, and every row's place among them.
    pub fn finish(self) -> (Vec<String>, Vec<u32>) {
        let keys_by = |matching: Matching| self.spellings.iter().map(|(spelling, _)| matching.key(spelling)).collect();
        let keys: Vec<String> = keys_by(self.matching);
        let sort_keys: Vec<String> = keys_by(Matching::AnyCase);
        let mut sorted: Vec<usize> = (0..keys.len()).collect();
        sorted.sort_by(|&a, &b| {
            let first = &self.spellings[a];
            let second = &self.spellings[b];
            let by_class = order(&sort_keys[a], &sort_keys[b]).then(keys[a].cmp(&keys[b]));
            by_class.then(second.1.cmp(&first.1)).then(second.0.cmp(&first.0))
        });
        let mut names = Vec::new();
        let mut class_of = vec![0; keys.len()];
        for class in sorted.chunk_by(|&a, &b| keys[a] == keys[b]) {
            class.iter().for_each(|&place| class_of[place] = names.len() as u32);
            names.push(self.spellings[class[0]].0.clone());
        }
        (names, self.codes.into_iter().map(|place| class_of.get(place as usize).copied().unwrap_or(MISSING)).collect())
    }
}
