//! Which column is the label, which names the rows, and which are features.

use super::column::{Cells, Purpose};
use super::label;
use super::nature::{ENOUGH_ROWS, Nature};
use crate::data::{Input, MOST_CATEGORIES, Preparation, Provenance, Role, Unused};
use crate::diagnostic::{Diagnostic, say, setting};
use crate::error::{Error, Result};
use crate::formats::{ReadOptions, Schema};
use crate::text;

pub const GROUPS: Role = Role::Unused(Unused::Groups);
pub const ONE_VALUE: Role = Role::Unused(Unused::OneValue);
const EMPTY: Role = Role::Unused(Unused::Empty);
const IGNORED: Role = Role::Unused(Unused::Ignored);
const NOT_USED: Role = Role::Unused(Unused::NotChosen);

/// A column's role and, for a feature, whether it is read as numbers.
pub type Plan = (Role, bool);

pub struct Casting<'a> {
    pub file: &'a str,
    pub columns: &'a mut [Cells],
    pub options: &'a ReadOptions,
    pub provenance: &'a mut Provenance,
}

impl Casting<'_> {
    pub fn assign(mut self) -> Result<Vec<Plan>> {
        let options = self.options;
        if let Some(schema) = &options.like {
            return Ok(self.assign_like(schema));
        }
        if options.is_matrix {
            return Ok(vec![(Role::Feature, true); self.columns.len()]);
        }
        for word in &options.categorical {
            let column = self.find("categorical", word)?;
            self.columns[column].heading.is_categorical = true;
        }
        self.columns.iter_mut().filter(|cells| !cells.heading.is_categorical).for_each(Cells::parse_measurements);
        if options.has_current_rules() {
            self.columns.iter_mut().for_each(Cells::take_stops_as_missing);
        }
        let mut natures: Vec<Nature> = self.columns.iter().map(Cells::nature).collect();
        let mut is_wanted = vec![false; natures.len()];
        for word in &options.chosen.only {
            is_wanted[self.find("use", word)?] = true;
        }
        let mut roles = self.given_roles()?;
        let is_sequence = |&column: &usize| {
            let may_be = options.chosen.only.is_empty() || is_wanted[column];
            roles[column].is_none() && may_be && self.columns[column].holds_sequences()
        };
        if options.sequence.is_none()
            && let Some(column) = (0..roles.len()).find(is_sequence)
        {
            roles[column] = Some(Role::Sequence);
        }
        if !roles.contains(&Some(Role::Label)) {
            let is_open = |&column: &usize| {
                roles[column].is_none() && !is_wanted[column] && !self.columns[column].heading.is_unread
            };
            let open: Vec<usize> = (0..roles.len()).filter(is_open).collect();
            let guessing = label::Guessing { file: self.file, columns: self.columns, natures: &natures, options };
            if let Some(column) = guessing.among(&open, self.provenance)? {
                roles[column] = Some(Role::Label);
            }
        }
        for (nature, cells) in natures.iter_mut().zip(&*self.columns) {
            if cells.heading.is_categorical && *nature != Nature::Empty {
                *nature = Nature::Words;
            }
        }
        let has_sequences = roles.contains(&Some(Role::Sequence));
        let mut has_id = roles.contains(&Some(Role::Id));
        let mut plans = Vec::new();
        for (index, role) in roles.into_iter().enumerate() {
            let column = &self.columns[index];
            let nature = natures[index];
            let role = role.unwrap_or_else(|| match nature {
                _ if column.heading.is_unread && has_sequences => Role::Unused(Unused::BesideSequences),
                _ if column.heading.is_unread && (is_wanted[index] || options.chosen.only.is_empty()) => Role::Feature,
                _ if column.heading.is_unread => NOT_USED,
                Nature::Empty => EMPTY,
                _ if is_wanted[index] && !has_sequences => Role::Feature,
                _ if column.heading.is_categorical && options.chosen.only.is_empty() && !has_sequences => Role::Feature,
                _ if options.chosen.id.is_none() && column.is_id(nature, options.rules) => {
                    if std::mem::replace(&mut has_id, true) { Role::Unused(Unused::AnotherId) } else { Role::Id }
                }
                _ if has_sequences => Role::Unused(Unused::BesideSequences),
                _ if !options.chosen.only.is_empty() => NOT_USED,
                Nature::Numbers | Nature::Dates | Nature::Codes | Nature::Words => usual_role(column, nature),
            });
            if is_wanted[index] && options.has_current_rules() {
                self.check_usable(column, &role, has_sequences)?;
            }
            if role == Role::Feature && nature != Nature::Numbers && column.distinct(MOST_CATEGORIES) > MOST_CATEGORIES
            {
                let file = self.file;
                let name = text::quoted(&column.name);
                let flag = text::shell_word(&column.name);
                return Err(Error::data(
                    say![
                        "column {name} has more than the limit of 1,000 categories. Use ",
                        setting!("ignore"),
                        " {flag}."
                    ]
                    .in_file(file),
                ));
            }
            plans.push((role, nature == Nature::Numbers));
        }
        self.report(&plans);
        Ok(plans)
    }

    /// The roles that the user's flags give, or else the file's own header.
    fn given_roles(&mut self) -> Result<Vec<Option<Role>>> {
        let options = self.options;
        let mut roles = vec![None; self.columns.len()];
        for word in &options.chosen.ignore {
            roles[self.find("ignore", word)?] = Some(IGNORED);
        }
        let id = options.chosen.id.clone().filter(|id| id != "none");
        let given = [
            ("group", &options.group, GROUPS),
            ("weight", &options.weight, Role::Weight),
            ("id", &id, Role::Id),
            ("sequence", &options.sequence, Role::Sequence),
            ("label", &options.label, Role::Label),
        ];
        for (flag, word, role) in given {
            let Some(word) = word else { continue };
            let column = self.find(flag, word)?;
            if roles[column] == Some(Role::Weight) {
                let name = text::quoted(&self.columns[column].name);
                return Err(Error::usage(say![
                    "column {name} is named in both ",
                    setting!("weight"),
                    " and ",
                    Diagnostic::setting(flag),
                    ". Name two columns."
                ]));
            }
            if role == Role::Id {
                self.provenance.spelling.id = Some(self.columns[column].name.clone());
            }
            roles[column] = Some(role);
        }
        let is_marked =
            |&column: &usize| roles[column].is_none() && self.columns[column].heading.purpose == Some(Purpose::Label);
        if let Some(column) = (0..roles.len()).find(is_marked).filter(|_| options.label.is_none()) {
            roles[column] = Some(Role::Label);
        }
        Ok(roles)
    }

    /// Refuses a column in `--use` that has not become a feature. Only `--ignore` may narrow that list.
    fn check_usable(&self, column: &Cells, role: &Role, has_sequences: bool) -> Result<()> {
        let why = match role {
            Role::Feature | Role::Sequence | &IGNORED => return Ok(()),
            Role::Label => say!["it is the label"],
            Role::Weight => say!["it weighs the rows"],
            Role::Id if !has_sequences => say!["it names the rows"],
            Role::Id => Unused::BesideSequences.why(),
            Role::Unused(unused) => unused.why(),
        };
        let file = self.file;
        let name = text::quoted(&column.name);
        Err(Error::data(
            say!["column {name} cannot be a feature, since ", why, ". Take it out of ", setting!("use"), "."]
                .in_file(file),
        ))
    }

    /// A file to be scored is read by name, as the training file was.
    fn assign_like(self, schema: &Schema) -> Vec<Plan> {
        let options = self.options;
        let width = self.columns.len();
        let mut roles: Vec<Option<Role>> = vec![None; width];
        let mut numeric = vec![false; roles.len()];
        let mut places: rustc_hash::FxHashMap<String, usize> =
            self.columns.iter().map(|column| column.name.to_lowercase()).zip(0..).collect();
        places.extend(self.columns.iter().map(|column| column.name.clone()).zip(0..));
        let place = |name: &str| places.get(name).or_else(|| places.get(&name.to_lowercase())).copied();
        let place_or_number = |word: &str| place(word).or_else(|| by_number(word, width));
        for (input, column) in
            schema.preparation.inputs().iter().filter_map(|input| Some((input, place(input.name())?)))
        {
            roles[column] = Some(Role::Feature);
            numeric[column] = matches!(input, Input::Number { .. });
            self.columns[column].name = input.name().into();
            if numeric[column] {
                self.columns[column].parse_strings();
            }
        }
        if options.has_current_rules() {
            // Where the model has categories, a full stop may be one of them.
            let may_be_numbers = |&column: &usize| roles[column].is_none() || numeric[column];
            (0..roles.len()).filter(may_be_numbers).for_each(|column| self.columns[column].take_stops_as_missing());
        }
        if matches!(schema.preparation, Preparation::Sequences(_)) {
            let named =
                options.sequence.as_deref().and_then(place_or_number).or(schema.sequence.as_deref().and_then(place));
            if let Some(column) = named.or_else(|| self.columns.iter().position(Cells::holds_sequences)) {
                roles[column] = Some(Role::Sequence);
            }
        }
        // A name outranks a number, which may stand for another column in this file than in training.
        let label = options.label.iter().chain(&schema.label).find_map(|name| place(name));
        if let Some(column) = label.or(options.label.as_deref().and_then(place_or_number)) {
            roles[column].get_or_insert(Role::Label);
        }
        let weight = options.weight.as_deref().and_then(place_or_number);
        if let Some(column) =
            schema.weight.as_deref().and_then(place).filter(|_| weight.is_none() || options.needs_label).or(weight)
        {
            numeric[column] |= *roles[column].get_or_insert(Role::Weight) == Role::Weight;
        }
        let is_free_id = |&column: &usize| {
            let cells = &self.columns[column];
            roles[column].is_none() && cells.garbled.is_none() && cells.is_id(cells.nature(), options.rules)
        };
        let id = match (options.chosen.id.as_deref(), schema.id.as_deref()) {
            (Some(given), _) => place_or_number(given),
            (None, Some("none")) => None,
            (None, trained) => trained.and_then(place_or_number).or_else(|| (0..roles.len()).find(is_free_id)),
        };
        if let Some(column) = id {
            roles[column].get_or_insert(Role::Id);
        }
        let roles = roles.into_iter().map(|role| role.unwrap_or(Role::Unused(Unused::NotInModel)));
        roles.zip(numeric).collect()
    }

    fn find(&self, flag: &str, word: &str) -> Result<usize> {
        let names = || self.columns.iter().map(|column| column.name.as_str());
        place_of(self.columns, word).ok_or_else(|| {
            let near = text::suggestion(word, names());
            let all = text::some_of(names(), 12);
            Error::data(format!(
                "{} has no column {} (--{flag}).{near} Its columns are {all}.",
                self.file,
                text::quoted(word)
            ))
        })
    }

    fn report(&mut self, plans: &[Plan]) {
        let file = self.file;
        let mut groups: Vec<(&Role, Vec<&str>)> = Vec::new();
        for (column, (role, _)) in self.columns.iter().zip(plans) {
            if *role == EMPTY && column.heading.name.as_ref().is_none_or(String::is_empty) {
                continue;
            }
            match groups.iter_mut().find(|group| group.0 == role) {
                Some(group) => group.1.push(&column.name),
                None => groups.push((role, vec![&column.name])),
            }
        }
        for (role, names) in groups {
            let count = text::counted(names.len(), "column");
            let which = text::some_of(&names, 5);
            self.provenance.notes.extend(match role {
                Role::Id if self.options.chosen.id.is_none() => Some(
                    say!["column {which} names the rows and is not a feature; ", setting!("id"), " overrides"]
                        .in_file(file),
                ),
                Role::Sequence if self.options.sequence.is_none() => {
                    Some(say!["column {which} holds sequences"].in_file(file))
                }
                Role::Unused(unused) if ![IGNORED, NOT_USED, GROUPS].contains(role) => {
                    Some(say!["left out {count} ({which}): ", unused.why()].in_file(file))
                }
                Role::Feature | Role::Label | Role::Id | Role::Sequence | Role::Weight | Role::Unused(_) => None,
            });
        }
        self.report_stored_numbers(plans);
        if self.options.chosen.only.is_empty() {
            self.report_possible_ids(plans);
        }
    }

    /// Numbers that are stored as strings may be amounts or codes, so either reading is told.
    fn report_stored_numbers(&mut self, plans: &[Plan]) {
        let names = |is_meant: &dyn Fn(&Cells, &Role) -> bool| {
            let meant = self.columns.iter().zip(plans).filter(|(cells, plan)| is_meant(cells, &plan.0));
            Some(text::some_of(meant.map(|(cells, _)| &cells.name), 5)).filter(|names| !names.is_empty())
        };
        let parsed = names(&|cells, role| cells.heading.was_text && *role == Role::Feature);
        let kept = names(&|cells, role| {
            let is_would_be_feature = [Role::Feature, Role::Unused(Unused::MostlyDifferent)].contains(role);
            is_would_be_feature && !cells.heading.is_categorical && cells.spells_numbers()
        });
        let parsed = parsed.map(|which| {
            say!["read strings as the numbers that they spell ({which}); ", setting!("categorical"), " overrides"]
        });
        let kept = kept.map(|which| say!["whole numbers that are stored as strings count as words ({which}); store them as numbers if they are amounts"]);
        self.provenance.notes.extend(parsed.into_iter().chain(kept).map(|note| note.in_file(self.file)));
    }

    /// A number that only names the rows would mislead as a feature, and nothing else would show it.
    fn report_possible_ids(&mut self, plans: &[Plan]) {
        let numbers =
            self.columns.iter().zip(plans).enumerate().filter(|(_, (_, plan))| **plan == (Role::Feature, true));
        for (index, (column, _)) in numbers.filter(|(_, (column, _))| column.len() >= ENOUGH_ROWS) {
            let sign = if column.is_named_as_id() && self.options.chosen.id.is_none() {
                "it is named like an id"
            } else if index == 0
                && column.is_whole_numbers()
                && column.present() >= ENOUGH_ROWS
                && column.has_no_repeats()
            {
                "its whole numbers all differ"
            } else {
                continue;
            };
            let file = self.file;
            let flag = text::shell_word(&column.name);
            self.provenance.notes.push(
                say!["{flag} is a feature, but {sign}; if it is an id, use ", setting!("id"), " {flag}"].in_file(file),
            );
        }
    }
}

/// The role of a column that nobody has said anything about, and that does not name the rows.
fn usual_role(column: &Cells, nature: Nature) -> Role {
    match (column.heading.purpose, nature) {
        (Some(Purpose::Weights), _) => Role::Unused(Unused::Weights),
        (Some(Purpose::Aside | Purpose::Label), _) => Role::Unused(Unused::ByHeader),
        (None, Nature::Empty) => EMPTY,
        (None, Nature::Numbers) => Role::Feature,
        (None, Nature::Dates) => Role::Unused(Unused::Dates),
        (None, Nature::Codes) => Role::Unused(Unused::Codes),
        (None, Nature::Words) => match column.distinct(column.len()) {
            1 => ONE_VALUE,
            count if count > 50 && column.present() < 5 * count => Role::Unused(Unused::MostlyDifferent),
            _ => Role::Feature,
        },
    }
}

/// A column by its name, or by its number from 1.
pub fn place_of(columns: &[Cells], word: &str) -> Option<usize> {
    let exactly = columns.iter().position(|column| column.name == word);
    let in_any_case = || columns.iter().position(|column| column.name.to_lowercase() == word.to_lowercase());
    exactly.or_else(in_any_case).or_else(|| by_number(word, columns.len()))
}

/// The column that a number from 1 stands for.
fn by_number(word: &str, width: usize) -> Option<usize> {
    word.parse::<usize>().ok()?.checked_sub(1).filter(|&index| index < width)
}
