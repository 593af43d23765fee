//! The values of `--reference`, held against the data.

use super::{Params, Setting, Settings, join_list};
use crate::data::{Dataset, Values};
use crate::diagnostic::{say, setting};
use crate::error::{Error, Result};
use crate::text;

impl Params {
    /// Each column that is given a reference, and that level, as the data spells them.
    pub(crate) fn references<'a>(&self, dataset: &'a Dataset) -> Result<Vec<(&'a str, &'a str)>> {
        let given = self.reference.iter().flat_map(|given| &given.0);
        let found: Vec<(&str, &str)> = given.map(|item| reference(item, dataset)).collect::<Result<_>>()?;
        match found.iter().find(|one| found.iter().any(|other| one.0 == other.0 && one.1 != other.1)) {
            Some((column, _)) => {
                Err(Error::usage(say![setting!("reference"), " names two levels of {column}. Keep one."]))
            }
            None => Ok(found),
        }
    }
}

impl Settings {
    /// Keeps only the references that this reading of the data has a column and a level for.
    pub(crate) fn drop_references_lacking_in(&mut self, dataset: &Dataset) -> Result<()> {
        let given = self.params().reference.iter().flat_map(|given| &given.0);
        let kept: Vec<String> = given.filter(|item| reference(item, dataset).is_ok()).cloned().collect();
        self.unset(Setting::Reference.name());
        if kept.is_empty() { Ok(()) } else { self.set(Setting::Reference.name(), join_list(&kept)) }
    }
}

fn reference<'a>(item: &str, dataset: &'a Dataset) -> Result<(&'a str, &'a str)> {
    // A name or a level may itself hold an equals sign, so each is tried as the one that parts them.
    let splits = || item.match_indices('=').map(|(place, _)| (item[..place].trim(), item[place + 1..].trim()));
    let found = splits().find_map(|(name, level)| Some((dataset.column_named(name).ok()?, level)));
    let (column, level) = match (found, splits().next()) {
        (Some(found), _) => found,
        (None, first) => {
            let (name, level) = first.unwrap_or((item, ""));
            (dataset.column_named(name).map_err(|why| Error::data(say![setting!("reference"), ": ", why]))?, level)
        }
    };
    let name = text::quoted(&column.name);
    let Values::Categories { names, matching, .. } = &column.values else {
        return Err(Error::data(say![
            "column {name} holds numbers, and so has no level for ",
            setting!("reference"),
            ". If they are codes, name it in ",
            setting!("categorical"),
            "."
        ]));
    };
    let place = matching.find(names.iter().map(String::as_str), level).ok_or_else(|| {
        let level = text::quoted(level);
        let known = text::some_of(names, 20);
        Error::data(say!["column {name} has no level {level}. Give ", setting!("reference"), " one of {known}."])
    })?;
    Ok((&column.name, &names[place]))
}
