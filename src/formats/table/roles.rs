//! Which column is the label, which names the rows, and which are features.

use super::column::{Cells, Declared, Nature};
use super::{LABEL_NAMES, MOST_CATEGORIES};
use crate::data::{Input, Preparation, Reading, Role};
use crate::error::{Error, Question, Result};
use crate::formats::{ReadOptions, Schema};
use crate::text;

const MOST_CLASSES: usize = 20;
pub const GROUPS: Role = Role::Unused("it assigns the folds");

/// A column's role and, for a feature, whether it is read as numbers.
pub type Plan = (Role, bool);

pub struct Casting<'a> {
    pub file: &'a str,
    pub columns: &'a mut [Cells],
    pub options: &'a ReadOptions,
    pub reading: &'a mut Reading,
}

impl Casting<'_> {
    pub fn assign(mut self) -> Result<Vec<Plan>> {
        let mut roles: Vec<Option<Role>> = vec![None; self.columns.len()];
        if let Some(schema) = &self.options.like {
            return self.assign_like(schema, roles);
        }
        let options = self.options;
        let wanted = options.only.iter().map(|word| self.find("use", word)).collect::<Result<Vec<_>>>()?;
        for word in &options.ignore {
            roles[self.find("ignore", word)?] = Some(Role::Unused("named in --ignore"));
        }
        let id = options.id.clone().filter(|id| id != "none");
        let given =
            [("group", &options.group, GROUPS), ("id", &id, Role::Id), ("sequence", &options.sequence, Role::Sequence)];
        for (flag, word, role) in given.into_iter().chain([("label", &options.label, Role::Label)]) {
            if let Some(word) = word {
                roles[self.find(flag, word)?] = Some(role);
            }
        }
        let natures: Vec<Nature> = self.columns.iter().map(Cells::nature).collect();
        let mut is_wanted = vec![false; roles.len()];
        wanted.iter().for_each(|&column| is_wanted[column] = true);
        let open = |roles: &[Option<Role>]| -> Vec<usize> {
            (0..roles.len())
                .filter(|&column| roles[column].is_none() && !matches!(natures[column], Nature::Empty))
                .collect()
        };
        let is_sequence =
            |&column: &usize| (wanted.is_empty() || is_wanted[column]) && self.columns[column].holds_sequences();
        if let Some(column) = open(&roles).into_iter().find(is_sequence).filter(|_| options.sequence.is_none()) {
            roles[column] = Some(Role::Sequence);
        }
        if options.label.is_none() {
            // A label column that was left empty must not pass the role on to a feature.
            let is_empty_label = |column: &usize| {
                roles[*column].is_none()
                    && matches!(natures[*column], Nature::Empty)
                    && self.columns[*column].name.eq_ignore_ascii_case(LABEL_NAMES[0])
            };
            let candidates: Vec<usize> = open(&roles)
                .into_iter()
                .filter(|&column| !is_wanted[column])
                .chain((0..roles.len()).filter(is_empty_label))
                .collect();
            if let Some(column) = self.guess_label(&candidates)? {
                roles[column] = Some(Role::Label);
            }
        }
        let has_sequences = roles.contains(&Some(Role::Sequence));
        let mut has_id = roles.contains(&Some(Role::Id));
        let mut plans = Vec::new();
        for ((index, role), nature) in roles.into_iter().enumerate().zip(&natures) {
            let column = &self.columns[index];
            let role = role.unwrap_or_else(|| match nature {
                Nature::Empty => Role::Unused("it is empty"),
                _ if is_wanted[index] && !has_sequences => Role::Feature,
                _ if options.id.is_none() && is_id(column, nature) => {
                    if std::mem::replace(&mut has_id, true) {
                        Role::Unused("it is another id")
                    } else {
                        Role::Id
                    }
                }
                _ if has_sequences => Role::Unused("the sequences are the data"),
                _ if !wanted.is_empty() => Role::Unused("not named in --use"),
                Nature::Numbers => Role::Feature,
                Nature::Dates => Role::Unused("it holds dates"),
                Nature::Words => match column.distinct(column.len()) {
                    1 => Role::Unused("it has one value"),
                    count if count > 50 && column.present() < 5 * count => {
                        Role::Unused("its values are mostly different")
                    }
                    _ => Role::Feature,
                },
            });
            if role == Role::Feature
                && !matches!(nature, Nature::Numbers)
                && column.distinct(MOST_CATEGORIES) > MOST_CATEGORIES
            {
                let (file, name, flag) = (self.file, text::quoted(&column.name), text::shell_word(&column.name));
                return Err(Error::data(format!(
                    "{file}: column {name} has more than the limit of 1,000 categories. Use --ignore {flag}."
                )));
            }
            plans.push((role, matches!(nature, Nature::Numbers)));
        }
        self.report(&plans);
        Ok(plans)
    }

    /// A file to be scored is read by name, as the training file was.
    fn assign_like(self, schema: &Schema, mut roles: Vec<Option<Role>>) -> Result<Vec<Plan>> {
        let mut numeric = vec![false; roles.len()];
        let mut places: rustc_hash::FxHashMap<String, usize> =
            self.columns.iter().map(|column| column.name.to_lowercase()).zip(0..).collect();
        places.extend(self.columns.iter().map(|column| column.name.clone()).zip(0..));
        let place = |name: &str| places.get(name).or_else(|| places.get(&name.to_lowercase())).copied();
        if let Preparation::Table(inputs) = &schema.preparation {
            for (input, column) in inputs.iter().filter_map(|input| Some((input, place(input.name())?))) {
                (roles[column], numeric[column]) = (Some(Role::Feature), matches!(input, Input::Number { .. }));
                self.columns[column].name = input.name().into();
            }
        }
        if matches!(schema.preparation, Preparation::Sequences(_)) {
            let named = self.options.sequence.as_deref().and_then(place).or(schema.sequence.as_deref().and_then(place));
            let column = named.or_else(|| self.columns.iter().position(Cells::holds_sequences));
            if let Some(column) = column {
                roles[column] = Some(Role::Sequence);
            }
        }
        let label = self.options.label.iter().chain(&schema.label).find_map(|name| place(name));
        if let Some(column) = label {
            roles[column].get_or_insert(Role::Label);
        }
        let is_free_id =
            |&column: &usize| roles[column].is_none() && is_id(&self.columns[column], &self.columns[column].nature());
        let id = self.options.id.as_deref().map_or_else(|| (0..roles.len()).find(is_free_id), place);
        if let Some(column) = id {
            roles[column].get_or_insert(Role::Id);
        }
        Ok(roles
            .into_iter()
            .map(|role| role.unwrap_or(Role::Unused("the model does not use it")))
            .zip(numeric)
            .collect())
    }

    /// A column by its name, or by its number from 1.
    fn find(&self, flag: &str, word: &str) -> Result<usize> {
        let names = || self.columns.iter().map(|column| column.name.as_str());
        let by_number = || word.parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < self.columns.len());
        let by_name = names()
            .position(|name| name == word)
            .or_else(|| names().position(|name| name.to_lowercase() == word.to_lowercase()));
        by_name.or_else(by_number).ok_or_else(|| {
            let (near, all) = (text::suggestion(word, names()), text::some_of(names(), 12));
            Error::data(format!(
                "{} has no column {} (--{flag}).{near} Its columns are {all}.",
                self.file,
                text::quoted(word)
            ))
        })
    }

    fn guess_label(&mut self, candidates: &[usize]) -> Result<Option<usize>> {
        let columns = &*self.columns;
        let values = |column: usize| columns[column].distinct(MOST_CLASSES);
        let named = |name: &str| {
            candidates
                .iter()
                .copied()
                .find(|&column| columns[column].name.eq_ignore_ascii_case(name) && values(column) <= MOST_CLASSES)
        };
        if let Some(column) = LABEL_NAMES.into_iter().find_map(named) {
            return Ok(Some(column));
        }
        let two_valued: Vec<usize> =
            candidates.iter().copied().filter(|&column| columns[column].distinct(2) == 2).collect();
        // A command that needs no label must not lose a feature to a weak guess.
        let could_be = |&column: &usize| {
            let surely_not_a_feature = || {
                values(column) == 2 && columns[column].len() > 2 || matches!(columns[column].nature(), Nature::Words)
            };
            (2..=MOST_CLASSES).contains(&values(column)) && (self.options.needs_label || surely_not_a_feature())
        };
        let first = candidates.first().copied().filter(|column| two_valued.contains(column) && could_be(column));
        let guess = candidates.last().copied().filter(could_be).or(first);
        let names = |others: &[usize]| text::some_of(others.iter().map(|&column| &columns[column].name), 8);
        let question = |offered: &[usize]| {
            let choice =
                |&column: &usize| (columns[column].name.clone(), text::some_of(columns[column].tally().finish().0, 4));
            Question {
                setting: "label",
                prompt: "Which column is the label?".into(),
                choices: offered.iter().take(200).map(choice).collect(),
            }
        };
        let file = self.file;
        let Some(guess) = guess else {
            if !self.options.needs_label {
                return Ok(None);
            }
            let few_valued: Vec<usize> =
                candidates.iter().copied().filter(|&column| (2..=MOST_CLASSES).contains(&values(column))).collect();
            let hint = match (&two_valued[..], candidates.last()) {
                ([], Some(&last)) if values(last) == 1 => {
                    format!("The last, {}, has only one class.", text::quoted(&columns[last].name))
                }
                ([], _) => "No column has exactly two classes.".into(),
                _ => format!("These have two values: {}.", names(&two_valued)),
            };
            let error = Error::data(format!(
                "{file}: cannot tell which column is the label. {hint} Name it with --label COLUMN."
            ));
            return Err(if few_valued.is_empty() { error } else { error.asking(question(&few_valued)) });
        };
        let others: Vec<usize> = two_valued.into_iter().filter(|&column| column != guess).collect();
        let mut note =
            format!("{file}: took column {} as the label, by its position", text::quoted(&columns[guess].name));
        if !others.is_empty() {
            note += &format!("; others with two values: {}", names(&others));
            self.reading.doubt = Some(question(&[&[guess], &others[..]].concat()));
        }
        self.reading.notes.push(note + "; --label overrides");
        Ok(Some(guess))
    }

    fn report(&mut self, plans: &[Plan]) {
        let file = self.file;
        let mut groups: Vec<(&Role, Vec<&str>)> = Vec::new();
        for (column, (role, _)) in self.columns.iter().zip(plans) {
            if *role == Role::Unused("it is empty") && column.heading.name.as_ref().is_none_or(String::is_empty) {
                continue;
            }
            match groups.iter_mut().find(|group| group.0 == role) {
                Some(group) => group.1.push(&column.name),
                None => groups.push((role, vec![&column.name])),
            }
        }
        for (role, names) in groups {
            let (count, which) = (text::counted(names.len(), "column"), text::some_of(&names, 5));
            self.reading.notes.extend(match role {
                Role::Id if self.options.id.is_none() => {
                    Some(format!("{file}: column {which} names the rows and is not a feature; --id overrides"))
                }
                Role::Sequence if self.options.sequence.is_none() => {
                    Some(format!("{file}: column {which} holds sequences"))
                }
                Role::Unused(why) if !why.contains("--") && *role != GROUPS => {
                    Some(format!("{file}: left out {count} ({which}): {why}"))
                }
                _ => None,
            });
        }
        if let Some((first, (Role::Feature, true))) = self.columns.iter().zip(plans).next()
            && self.options.only.is_empty()
            && first.len() >= 20
            && first.is_whole_numbers()
            && first.all_distinct()
        {
            let flag = text::shell_word(&first.name);
            self.reading.notes.push(format!(
                "{file}: {flag} is a feature, but its whole numbers all differ; if it is an id, use --id {flag}"
            ));
        }
    }
}

fn is_id(column: &Cells, nature: &Nature) -> bool {
    let (name, lower) = (&column.name, column.name.to_lowercase());
    let named_so = lower == "id"
        || lower == "unnamed: 0"
        || name.ends_with("Id")
        || ["_id", " id", ".id"].iter().any(|end| lower.ends_with(end));
    let is_text = matches!(nature, Nature::Words) && !matches!(column.heading.declared, Some(Declared::Nominal(_)));
    let unheaded = column.heading.name.as_deref() == Some("");
    (named_so || is_text || unheaded || column.len() >= 20 && column.counts_up()) && column.all_distinct()
}
