//! Weka's ARFF, dense and sparse.

use std::borrow::Cow;

use super::lines::Lines;
use super::table::{Declared, Heading, Table, check_width};
use super::{Batches, ReadOptions};
use crate::data::{Dataset, Format, Matching, Provenance};
use crate::error::{Error, Result};
use crate::text;

type Parsed<T> = std::result::Result<T, String>;

/// A value, and whether it was in quotes, which makes `'?'` a value and not a missing one.
type Token<'a> = (Cow<'a, str>, bool);

pub fn read(lines: &mut Lines, options: &ReadOptions, batches: &mut Batches) -> Result<Dataset> {
    let headings = read_header(lines, options)?;
    let mut table = Table::new(lines, headings.clone(), options)?;
    let finish =
        |table: Table| table.into_dataset(Provenance { format: Format::Arff, ..Provenance::default() }, options, b',');
    while lines.advance()? {
        let line = lines.text().trim();
        if line.is_empty() || line.starts_with('%') {
            continue;
        }
        let tokens = row(line, &headings).map_err(|message| lines.error(message))?;
        let cells = tokens.iter().zip(&headings).map(|((value, quoted), heading)| {
            let is_missing = value.is_empty() || value == "?" && !quoted;
            (&**value, !is_missing && matches!(heading.declared, Some(Declared::Nominal(_) | Declared::Text)))
        });
        batches.offer(table.held(), || finish(table.drain()))?;
        table.push_marked_row(lines, cells)?;
    }
    finish(table)
}

fn read_header(lines: &mut Lines, options: &ReadOptions) -> Result<Vec<Heading>> {
    let mut headings = Vec::new();
    while lines.advance()? {
        let line = lines.text().trim();
        let (keyword, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        match keyword.to_ascii_lowercase().as_str() {
            "@attribute" => {
                let heading = attribute(rest, options).map_err(|message| lines.error(message))?;
                headings.push(Heading { line: lines.number, ..heading });
            }
            "@data" if !headings.is_empty() => return Ok(headings),
            word if word.is_empty() || word.starts_with('%') || word == "@relation" => {}
            _ => {
                return Err(lines
                    .error(format!("expected @attribute lines and then @data, but found {}.", text::quoted(keyword))));
            }
        }
        check_width(&lines.name, headings.len())?;
    }
    Err(Error::data(format!("{} has no @data line. Check that it was saved whole.", lines.name)))
}

fn attribute(mut rest: &str, options: &ReadOptions) -> Parsed<Heading> {
    let name = token(&mut rest, |c| c.is_whitespace() || c == '{')?.0.into_owned();
    let declared = if let Some(mut list) = rest.strip_prefix('{') {
        let ends = if has_bare_comma(list) { Ends::CommaOrTab } else { Ends::AnySpace };
        Declared::Nominal(tokens(&mut list, ends)?.into_iter().map(|(value, _)| value.into_owned()).collect())
    } else {
        match token(&mut rest, char::is_whitespace)?.0.to_ascii_lowercase().as_str() {
            "numeric" | "real" | "integer" => Declared::Numeric,
            "string" => Declared::Text,
            "date" => Declared::Date,
            other => {
                let name = text::quoted(&name);
                let other = text::quoted(other);
                return Err(format!("attribute {name} has the type {other}. Use numeric, string, date or a {{list}}."));
            }
        }
    };
    // The header declares the values, so two that differ at all are two.
    let matching = match &declared {
        Declared::Nominal(values) if options.has_current_rules() => Matching::keeping_apart(values),
        Declared::Numeric | Declared::Nominal(_) | Declared::Text | Declared::Date => Matching::default(),
    };
    Ok(Heading { name: Some(name), declared: Some(declared), matching, ..Heading::default() })
}

/// Takes one value off the front of `rest`. Unquoted, it ends where `ends` says, or at a comment.
fn token<'a>(rest: &mut &'a str, ends: impl Fn(char) -> bool) -> Parsed<Token<'a>> {
    let text = rest.trim_start();
    let Some(quote) = text.chars().next().filter(|c| matches!(c, '\'' | '"')) else {
        let (value, tail) = text.split_at(text.find(|c| ends(c) || c == '%').unwrap_or(text.len()));
        *rest = tail.trim_start();
        return Ok((value.trim_end().into(), false));
    };
    let mut value = String::new();
    let mut characters = text[1..].chars();
    while let Some(c) = characters.next() {
        match c {
            '\\' => value.extend(characters.next().map(|c| if matches!(c, 'n' | 'r' | 't') { ' ' } else { c })),
            c if c == quote => {
                *rest = characters.as_str().trim_start();
                return Ok((value.into(), true));
            }
            c => value.push(c),
        }
    }
    Err("a quote opens here and is never closed. Close it.".into())
}

/// What ends a value that is not in quotes. Weka takes any space, but people leave spaces inside values.
#[derive(Clone, Copy, PartialEq)]
enum Ends {
    Comma,
    CommaOrTab,
    AnySpace,
}

impl Ends {
    fn at(self, c: char) -> bool {
        match self {
            _ if matches!(c, ',' | '{' | '}') => true,
            Self::Comma => false,
            Self::CommaOrTab => c == '\t',
            Self::AnySpace => c.is_whitespace(),
        }
    }
}

/// Takes values up to the end of the line, a comment or a brace.
fn tokens<'a>(rest: &mut &'a str, ends: Ends) -> Parsed<Vec<Token<'a>>> {
    let mut values = Vec::new();
    loop {
        values.push(token(rest, |c| ends.at(c))?);
        let comma = rest.strip_prefix(',');
        *rest = comma.unwrap_or(rest).trim_start();
        if rest.starts_with(['%', '{', '}']) || rest.is_empty() && comma.is_none() {
            return Ok(values);
        }
    }
}

fn row<'a>(mut line: &'a str, headings: &'a [Heading]) -> Parsed<Vec<Token<'a>>> {
    let values = match line.strip_prefix('{') {
        Some(entries) => {
            line = entries;
            sparse_row(&mut line, headings)?
        }
        None => dense_row(&mut line, headings.len())?,
    };
    if line.trim_start_matches([',', ' ']).starts_with('{') {
        return Err("this row has a weight in braces, and weights of single rows are not supported. Remove it.".into());
    }
    if values.len() != headings.len() {
        let found = text::counted(values.len(), "value");
        let declared = text::counted(headings.len(), "attribute");
        return Err(format!("this row has {found}, but the header declares {declared}. Add or remove values."));
    }
    for ((value, quoted), heading) in values.iter().zip(headings) {
        if let Some(Declared::Nominal(allowed)) = &heading.declared
            && (*quoted || value != "?")
            && !allowed.iter().any(|name| name == value)
            && !allowed.iter().any(|name| heading.matching.key(name) == heading.matching.key(value))
        {
            let value = text::quoted(value);
            let name = text::quoted(heading.name.as_deref().unwrap_or_default());
            return Err(format!(
                "{value} is not among the values of attribute {name}. Use one of: {}.",
                text::some_of(allowed, 10)
            ));
        }
    }
    Ok(values)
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

/// Whether a list of values has a comma outside its quotes.
fn has_bare_comma(mut rest: &str) -> bool {
    while token(&mut rest, |c| Ends::AnySpace.at(c)).is_ok() && !rest.starts_with(',') {
        if rest.is_empty() || rest.starts_with(['%', '{', '}']) {
            return false;
        }
    }
    true
}

fn sparse_row<'a>(rest: &mut &'a str, headings: &'a [Heading]) -> Parsed<Vec<Token<'a>>> {
    let mut given: Vec<Option<Token>> = vec![None; headings.len()];
    loop {
        if let Some(tail) = rest.trim_start().strip_prefix('}') {
            *rest = tail;
            break;
        }
        let index = token(rest, |c| c.is_whitespace() || c == '}')?.0;
        let slot = index.parse().ok().and_then(|index: usize| given.get_mut(index)).ok_or_else(|| {
            format!(
                "expected an attribute's index from 0 to {}, or }}, but found {}.",
                headings.len() - 1,
                text::quoted(&index)
            )
        })?;
        if slot.replace(token(rest, |c| matches!(c, ',' | '\t' | '}'))?).is_some() {
            return Err(format!("index {index} is given twice. Keep one value for it."));
        }
        *rest = rest.strip_prefix(',').unwrap_or(rest);
    }
    let omitted = |heading: &'a Heading| match &heading.declared {
        Some(Declared::Nominal(values)) => (Cow::from(values[0].as_str()), true),
        Some(Declared::Numeric) => ("0".into(), false),
        _ => ("?".into(), false),
    };
    Ok(given.into_iter().zip(headings).map(|(token, heading)| token.unwrap_or_else(|| omitted(heading))).collect())
}
