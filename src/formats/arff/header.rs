//! The `@attribute` lines.

use super::tokens::{Ends, Parsed, has_bare_comma, token, tokens};
use crate::data::Matching;
use crate::error::{Error, Result};
use crate::formats::ReadOptions;
use crate::formats::lines::Lines;
use crate::formats::table::{Declared, Heading};
use crate::text;

/// About what an attribute takes, as a heading, a column and a feature's name.
const ATTRIBUTE_BYTES: usize = 600;

pub fn read(lines: &mut Lines, options: &ReadOptions) -> Result<Vec<Heading>> {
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
        lines.check_memory(ATTRIBUTE_BYTES * headings.len())?;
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
        Declared::Numeric | Declared::Nominal(_) | Declared::Text | Declared::Strings | Declared::Date => {
            Matching::default()
        }
    };
    Ok(Heading { name: Some(name), declared: Some(declared), matching, ..Heading::default() })
}
