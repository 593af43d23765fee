//! A row's values, whether it is written dense or sparse.

use super::tokens::{Ends, Parsed, Token, has_bare_comma, token, tokens};
use crate::formats::table::{Declared, Heading};
use crate::text;

/// The values that a row gives, each with its attribute, ascending.
pub type Entries<'a> = Vec<(usize, Token<'a>)>;

pub fn is_missing((value, is_quoted): &Token) -> bool {
    value.is_empty() || value == "?" && !is_quoted
}

/// What a sparse row means by leaving an attribute out.
pub fn omitted(heading: &Heading) -> Token<'_> {
    match &heading.declared {
        Some(Declared::Nominal(values)) => (values[0].as_str().into(), true),
        Some(Declared::Numeric) => ("0".into(), false),
        Some(Declared::Text | Declared::Strings | Declared::Date) | None => ("?".into(), false),
    }
}

/// The place of a value among a nominal attribute's.
pub fn place_among(allowed: &[String], value: &str, heading: &Heading) -> Option<usize> {
    let matches = |name: &String| heading.matching.key(name) == heading.matching.key(value);
    allowed.iter().position(|name| name == value).or_else(|| allowed.iter().position(matches))
}

pub fn entries<'a>(mut line: &'a str, headings: &[Heading]) -> Parsed<Entries<'a>> {
    let is_sparse = line.starts_with('{');
    let entries = if is_sparse {
        line = &line[1..];
        sparse_row(&mut line, headings.len())?
    } else {
        dense_row(&mut line, headings.len())?.into_iter().enumerate().collect()
    };
    if line.trim_start_matches([',', ' ']).starts_with('{') {
        return Err("this row has a weight in braces, and weights of single rows are not supported. Remove it.".into());
    }
    if !is_sparse && entries.len() != headings.len() {
        let found = text::counted(entries.len(), "value");
        let declared = text::counted(headings.len(), "attribute");
        return Err(format!("this row has {found}, but the header declares {declared}. Add or remove values."));
    }
    for (attribute, (value, is_quoted)) in &entries {
        let heading = &headings[*attribute];
        if let Some(Declared::Nominal(allowed)) = &heading.declared
            && (*is_quoted || value != "?")
            && place_among(allowed, value, heading).is_none()
        {
            let value = text::quoted(value);
            let name = text::quoted(heading.name.as_deref().unwrap_or_default());
            return Err(format!(
                "{value} is not among the values of attribute {name}. Use one of: {}.",
                text::some_of(allowed, 10)
            ));
        }
    }
    Ok(entries)
}

/// Cuts a row in the usual way for its separators, or in the other way if only that gives a value for each attribute.
fn dense_row<'a>(rest: &mut &'a str, width: usize) -> Parsed<Vec<Token<'a>>> {
    let mut line = *rest;
    let (usual, other) =
        if has_bare_comma(line) { (Ends::CommaOrTab, Ends::Comma) } else { (Ends::AnySpace, Ends::CommaOrTab) };
    let values = tokens(rest, usual)?;
    if values.len() != width
        && let Some(fitting) = tokens(&mut line, other).ok().filter(|values| values.len() == width)
    {
        *rest = line;
        return Ok(fitting);
    }
    Ok(values)
}

fn sparse_row<'a>(rest: &mut &'a str, width: usize) -> Parsed<Entries<'a>> {
    let mut entries = Entries::new();
    loop {
        if let Some(tail) = rest.trim_start().strip_prefix('}') {
            *rest = tail;
            break;
        }
        let word = token(rest, |c| c.is_whitespace() || c == '}')?.0;
        let index = word.parse().ok().filter(|&index: &usize| index < width).ok_or_else(|| {
            format!("expected an attribute's index from 0 to {}, or }}, but found {}.", width - 1, text::quoted(&word))
        })?;
        entries.push((index, token(rest, |c| matches!(c, ',' | '\t' | '}'))?));
        *rest = rest.strip_prefix(',').unwrap_or(rest);
    }
    entries.sort_by_key(|entry| entry.0);
    match entries.windows(2).find(|two| two[0].0 == two[1].0) {
        Some(twice) => Err(format!("index {} is given twice. Keep one value for it.", twice[0].0)),
        None => Ok(entries),
    }
}
