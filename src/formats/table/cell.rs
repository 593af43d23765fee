//! What one cell's text is: a number in some spelling, a missing value, a date, a sequence or a word.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Whole,
    /// A decimal point that can be nothing else.
    Point,
    /// Like `1.234`, which is 1234 where the decimal mark is a comma.
    PointOrThousands,
    Comma,
    CommaOrThousands,
    /// Stored as a number, and so with no decimal mark.
    Fraction,
    Missing,
    Text,
}

const MISSING: &[&str] = &[
    "", "na", "n/a", "nan", "-nan", "null", "?", "<na>", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?",
    "#null!",
];

/// The kind of a trimmed cell and, for a plain number, its value with either mark taken as the decimal one.
///
/// Numbers whose spelling the value would lose (`007`, twenty digits) are `Text` here, and left to [`dressed`].
#[inline]
pub fn classify(cell: &str) -> (Kind, f64) {
    let digits = cell.strip_prefix(['-', '+']).unwrap_or(cell).as_bytes();
    let whole = digits.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let groups = || {
        (1..=3).contains(&whole)
            && digits.len() == whole + 4
            && digits[0] != b'0'
            && digits[whole + 1..].iter().all(u8::is_ascii_digit)
    };
    let number = match digits.get(whole) {
        None if whole > 15 || whole > 1 && digits[0] == b'0' => None,
        None | Some(b'e' | b'E') if whole > 0 => parse(cell).map(|value| (Kind::Whole, value)),
        Some(b'.') => parse(cell).map(|value| (if groups() { Kind::PointOrThousands } else { Kind::Point }, value)),
        Some(b',') if cell.len() <= 40 && digits.len() > whole + 1 => {
            let mut copy = [0; 40];
            copy[..cell.len()].copy_from_slice(cell.as_bytes());
            copy[cell.len() - digits.len() + whole] = b'.';
            parse(&copy[..cell.len()]).map(|value| (if groups() { Kind::CommaOrThousands } else { Kind::Comma }, value))
        }
        _ => None,
    };
    number.unwrap_or_else(|| (if is_missing(cell) { Kind::Missing } else { Kind::Text }, f64::NAN))
}

#[inline]
fn parse(text: impl AsRef<[u8]>) -> Option<f64> {
    fast_float2::parse(text).ok().filter(|value: &f64| value.is_finite())
}

pub fn is_missing(cell: &str) -> bool {
    cell.len() <= 7 && MISSING.iter().any(|word| word.eq_ignore_ascii_case(cell))
}

/// SAS's and Stata's missing numbers: `.`, and `.a` to `.z` or `._` where a reason is coded.
pub fn is_stop(cell: &str) -> bool {
    matches!(cell.as_bytes(), [b'.'] | [b'.', b'a'..=b'z' | b'A'..=b'Z' | b'_'])
}

/// A level that gathers the highest counts, such as `3+`, `>20` or `5 or more`.
pub fn is_open_level(cell: &str) -> bool {
    let is_count = |text: &str| text.trim().parse::<u32>().is_ok();
    let lower = cell.to_lowercase();
    let endings = ["+", "plus", "more", "or more", "and more", "or over", "and over"];
    endings.iter().any(|ending| lower.strip_suffix(ending).is_some_and(is_count))
        || [">", ">=", "≥"].iter().any(|sign| lower.strip_prefix(sign).is_some_and(is_count))
}

/// A serial number behind a prefix in capitals, such as `PC 17599` or `A/5 21171`.
pub fn is_prefixed_code(cell: &str) -> bool {
    cell.starts_with(char::is_uppercase)
        && !cell.contains(char::is_lowercase)
        && cell.bytes().rev().take_while(u8::is_ascii_digit).count() >= 3
}

pub fn is_infinite(cell: &str) -> bool {
    cell.trim_start_matches(['-', '+', '−']) == "∞" || cell.parse().is_ok_and(f64::is_infinite)
}

pub fn is_numeric(cell: &str) -> bool {
    !matches!(classify(cell).0, Kind::Missing | Kind::Text) || dressed(cell).is_some()
}

/// A number with grouped thousands, a currency sign or a unit.
#[derive(Debug, PartialEq)]
pub struct Dressed<'a> {
    pub kind: Kind,
    pub value: f64,
    /// What stands before and after the number.
    pub unit: (&'a str, &'a str),
}

pub fn dressed(cell: &str) -> Option<Dressed<'_>> {
    fn signed(text: &str) -> (f64, &str) {
        match text.strip_prefix(['-', '−', '–']) {
            Some(rest) => (-1.0, rest.trim_start()),
            None => (1.0, text.strip_prefix('+').unwrap_or(text)),
        }
    }
    // Accountants put a loss in brackets.
    let bracketed = cell.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let (outer_sign, rest) = bracketed.map_or_else(|| signed(cell), |inner| (-1.0, inner));
    let signs = ["$", "€", "£", "¥", "₹", "₩", "₽", "R$", "US$", "USD", "EUR", "GBP", "CHF"];
    let currency = signs.into_iter().find(|sign| rest.starts_with(sign)).unwrap_or_default();
    let (inner_sign, rest) = signed(rest[currency.len()..].trim_start());
    let is_space = |c: char| matches!(c, ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '’');
    let mut end =
        rest.find(|c: char| !(c.is_ascii_digit() || c == '.' || c == ',' || is_space(c))).unwrap_or(rest.len());
    let exponent = rest[end..].strip_prefix(['e', 'E']).map(|tail| tail.strip_prefix(['-', '+']).unwrap_or(tail));
    if let Some(tail) = exponent.filter(|tail| tail.starts_with(|c: char| c.is_ascii_digit())) {
        end = rest.len() - tail.trim_start_matches(|c: char| c.is_ascii_digit()).len();
    }
    let body = rest[..end].trim_end();
    let unit = rest[end..].trim();
    let is_unit = unit.chars().count() <= 12
        && unit.chars().next().is_none_or(|c| c.is_alphabetic() || "%‰°$€£¥₹/".contains(c))
        && unit.chars().filter(char::is_ascii_digit).count()
            <= usize::from(unit.ends_with(['2', '3']) && unit.contains('m'))
        && !unit.contains([' ', ',', ';', '_'])
        && !["st", "nd", "rd", "th"].contains(&unit);
    if !is_unit || body.len() > 400 {
        return None;
    }
    let (kind, value) = match classify(body) {
        (Kind::Missing, _) => return None,
        (Kind::Text, _) => ungrouped(body, is_space)?,
        plain => plain,
    };
    Some(Dressed { kind, value: outer_sign * inner_sign * value, unit: (currency, unit) })
}

/// Reads `1,234,567.5`, `1.234,5`, `1 234` and `12,34,567`.
fn ungrouped(body: &str, is_space: impl Fn(char) -> bool) -> Option<(Kind, f64)> {
    let Some(group_sign) = body.chars().find(|c| !c.is_ascii_digit()) else { return Some((Kind::Whole, parse(body)?)) };
    let decimal = body.char_indices().rfind(|&(_, c)| c != group_sign && (c == '.' || c == ','));
    let (whole, fraction) = decimal.map_or((body, ""), |(at, _)| (&body[..at], &body[at + 1..]));
    let groups: Vec<&str> = whole.split(group_sign).collect();
    let first = groups[0];
    let last = groups[groups.len() - 1];
    let middle_fits = |group: &&str| group.len() == 3 || group.len() == 2 && group_sign == ',';
    if !(1..=3).contains(&first.len()) || last.len() != 3 || !groups.iter().skip(1).all(middle_fits) {
        return None;
    }
    let kind = match decimal.map(|(_, mark)| mark) {
        Some(mark) => [Kind::Comma, Kind::Point][usize::from(mark == '.')],
        None if is_space(group_sign) => Kind::Whole,
        None => [Kind::Point, Kind::Comma][usize::from(group_sign == '.')],
    };
    Some((kind, parse(format!("{}.{fraction}", groups.concat()))?))
}

/// Dates and times of day, in digits or with a month's name.
pub fn is_date(cell: &str) -> bool {
    const MONTHS: [&str; 12] = [
        "january",
        "february",
        "march",
        "april",
        "may",
        "june",
        "july",
        "august",
        "september",
        "october",
        "november",
        "december",
    ];
    if cell.len() > 40 {
        return false;
    }
    let lower = cell.to_lowercase();
    let parts: Vec<&str> = lower.split(['-', '/', '.', ' ', ',', ':']).filter(|part| !part.is_empty()).collect();
    let is_digits = |part: &&str| part.bytes().all(|byte| byte.is_ascii_digit());
    let is_month = |part: &&str| part.len() >= 3 && MONTHS.iter().any(|month| month.starts_with(part));
    match parts[..] {
        [a, b, ..] if [a, b].iter().any(is_month) => parts.iter().any(is_digits),
        [a, b, c, ..] if [a, b].iter().all(is_digits) => {
            a.len() <= 4 && b.len() <= 2 && c.starts_with(|c: char| c.is_ascii_digit())
        }
        [a, b] => {
            [a, b].iter().all(is_digits) && b.len() == 2 && (cell.contains(':') || a.len() == 4 && cell.contains('-'))
        }
        _ => false,
    }
}

/// No spaces, and at least 90% letters of DNA or protein.
pub fn is_sequence(cell: &str) -> bool {
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() && !b"BJOZ".contains(&byte.to_ascii_uppercase());
    !cell.contains(' ') && 10 * cell.bytes().filter(is_letter).count() >= 9 * cell.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dressed_numbers_have_their_values() {
        let cases = [
            ("$1,234,567.5", 1_234_567.5),
            ("-1.234,5 €", -1234.5),
            ("1 234", 1234.0),
            ("(12.5)", -12.5),
            ("−3", -3.0),
            ("12%", 12.0),
            ("1e-3 mg/L", 0.001),
            ("007", 7.0),
        ];
        for (cell, value) in cases {
            assert_eq!(dressed(cell).map(|dressed| dressed.value), Some(value), "{cell}");
        }
        for cell in ["A12", "1.2.3", "10-19", "2024-01-05", "12 High Street", "$", "1,2,3"] {
            assert_eq!(dressed(cell), None, "{cell}");
        }
    }

    #[test]
    fn dates_are_told_from_ranges() {
        assert!(
            ["2024-01-05", "5/1/24", "05.01.2024 10:00", "2024-01-05T10:00:00Z", "5 Jan 2024", "10:30"]
                .into_iter()
                .all(is_date)
        );
        assert!(!["10-19", "may", "a-b-c", "north"].into_iter().any(is_date));
    }
}
