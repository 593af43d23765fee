//! Cutting a line of ARFF into values.

use std::borrow::Cow;

pub type Parsed<T> = Result<T, String>;

/// A value, and whether it was in quotes, which makes `'?'` a value and not a missing one.
pub type Token<'a> = (Cow<'a, str>, bool);

/// Takes one value off the front of `rest`. Unquoted, it ends where `ends` says, or at a comment.
pub fn token<'a>(rest: &mut &'a str, ends: impl Fn(char) -> bool) -> Parsed<Token<'a>> {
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
pub enum Ends {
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
pub fn tokens<'a>(rest: &mut &'a str, ends: Ends) -> Parsed<Vec<Token<'a>>> {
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

/// Whether a list of values has a comma outside its quotes.
pub fn has_bare_comma(mut rest: &str) -> bool {
    while token(&mut rest, |c| Ends::AnySpace.at(c)).is_ok() && !rest.starts_with(',') {
        if rest.is_empty() || rest.starts_with(['%', '{', '}']) {
            return false;
        }
    }
    true
}
