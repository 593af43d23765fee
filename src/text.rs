//! Numbers, lists and users' own text, as people read them.

use std::borrow::Cow;
use std::fmt::Display;

/// Replaces the characters that a terminal would obey rather than show.
pub fn visible(text: &str) -> Cow<'_, str> {
    let obeyed = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.chars().any(obeyed) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        match c {
            '\0'..='\x1f' | '\x7f' => shown.extend(['^', char::from(c as u8 ^ 0x40)]),
            c if obeyed(c) => shown.extend(c.escape_unicode()),
            c => shown.push(c),
        }
    }
    Cow::Owned(shown)
}

/// A cell or name in quotes, cut short so that it cannot flood a message.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("\"{}...\"", &text[..end]),
        None => format!("\"{text}\""),
    }
}

/// A name cut to `most` characters in its middle, since names that begin alike often differ at the end.
pub fn abridged(name: &str, most: usize) -> String {
    let letters: Vec<char> = name.chars().collect();
    if letters.len() <= most.max(3) {
        return name.into();
    }
    let head = most / 2;
    let tail = most.saturating_sub(most / 2 + 1);
    letters[..head].iter().chain(&['…']).chain(&letters[letters.len() - tail..]).collect()
}

/// A word of our own, as it starts a sentence.
pub fn capitalised(word: &str) -> String {
    word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
}

/// `x` to `digits` significant digits, with an exponent only when it is very large or small.
pub fn significant(x: f64, digits: usize) -> String {
    if x == 0.0 {
        return "0".into();
    }
    if !x.is_finite() {
        return if x.is_nan() { "n/a".into() } else { x.to_string() };
    }
    let scientific = format!("{x:.*e}", digits - 1);
    let exponent: i32 = scientific.rsplit('e').next().and_then(|e| e.parse().ok()).unwrap_or(0);
    if (-3..7).contains(&exponent) {
        format!("{x:.*}", (digits as i32 - 1 - exponent).max(0) as usize)
    } else {
        format!("{x:.*e}", digits.saturating_sub(2).min(8))
    }
}

/// A measured figure, to four significant digits.
pub fn figure(x: f64) -> String {
    significant(x, 4)
}

/// A ratio, with enough digits to tell it from 1.
pub fn ratio(x: f64) -> String {
    let leading_zeros = if x == 1.0 { 0.0 } else { -(x - 1.0).abs().log10().ceil() };
    significant(x, (leading_zeros.clamp(1.0, 5.0) + 3.0) as usize)
}

/// A probability to four places, which rounding does not make 0.
pub fn probability(p: f64) -> String {
    if p < 1e-4 { "<0.0001".into() } else { format!("{p:.4}") }
}

/// Up to four significant digits with no trailing zeros, for ticks and settings.
pub fn short(x: f64) -> String {
    exact(format!("{x:.3e}").parse().unwrap_or(x))
}

/// The shortest text that reads back as exactly `x`.
pub fn exact(x: f64) -> String {
    if x == 0.0 {
        "0".into()
    } else if (1e-4..1e9).contains(&x.abs()) || !x.is_finite() {
        x.to_string()
    } else {
        format!("{x:e}")
    }
}

/// A share as a percentage.
pub fn percent(share: f64) -> String {
    // Rounding must not claim perfection.
    format!("{:.1}%", if share < 1.0 { (100.0 * share).min(99.9) } else { 100.0 })
}

/// A whole number with its thousands separated.
pub fn grouped(n: impl Display) -> String {
    let digits = n.to_string();
    let mut text = String::new();
    for (i, digit) in digits.chars().enumerate() {
        if i > 0 && (digits.len() - i).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// "1 row", "2,000 rows".
pub fn counted(n: usize, noun: &str) -> String {
    let ending = match n {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", grouped(n))
}

/// A size in memory.
pub fn bytes(size: f64) -> String {
    let units = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB"];
    let power = (size.max(1.0).log2() as usize / 10).min(units.len() - 1);
    format!("{} {}", significant(size / 1024f64.powi(power as i32), 3), units[power])
}

/// The first `most` items, and how many more there are.
pub fn some_of<T: Display>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let named = items.by_ref().take(most).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => named,
        rest => format!("{named} and {} more", grouped(rest)),
    }
}

/// The known name most like `typed`.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let likeness = |name: &str| {
        let name = name.to_lowercase();
        strsim::jaro_winkler(&typed, &name).max(strsim::normalized_damerau_levenshtein(&typed, &name))
    };
    known
        .into_iter()
        .map(|name| (likeness(name), name))
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .filter(|best| best.0 > 0.6)
        .map(|(_, name)| name)
}

/// " Did you mean NAME?", or nothing when no name is near.
pub fn suggestion<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest(typed, known).map(|name| format!(" Did you mean {name}?")).unwrap_or_default()
}

/// A word as a POSIX shell needs it.
pub fn shell_word(word: &str) -> String {
    let plain = |c: char| c.is_ascii_alphanumeric() || "_-+=,./:@%".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        return word.into();
    }
    format!("'{}'", visible(word).replace('\'', r"'\''"))
}

/// Text for a CSV cell, marked so that a spreadsheet does not run it as a formula.
pub fn csv_cell(text: &str) -> String {
    let runs = text.starts_with(['=', '+', '-', '@']) && text.len() > 1 && !text.parse().is_ok_and(f64::is_finite);
    format!("{}{}", if runs { "'" } else { "" }, visible(text))
}

/// What some rows count for: a whole number, unless they have weights that are not.
pub fn amount(total: f64) -> String {
    if total.fract() == 0.0 && total < 1e9 { grouped(total as u64) } else { significant(total, 3) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_keep_their_digits_across_a_power_of_ten() {
        let shown = [61.4249, 9.99996, 0.001234, 1.5e-7, 123456.7, -2.5e9].map(figure);
        assert_eq!(shown, ["61.42", "10.00", "0.001234", "1.50e-7", "123457", "-2.50e9"]);
        assert_eq!(percent(0.99999), "99.9%");
    }

    #[test]
    fn rounding_hides_no_ratio_s_distance_from_one_and_no_small_probability() {
        assert_eq!([2.118, 0.99993, 1.0].map(ratio), ["2.118", "0.9999300", "1.000"]);
        assert_eq!([0.25, 3e-9].map(probability), ["0.2500", "<0.0001"]);
    }

    #[test]
    fn users_text_stays_text() {
        assert_eq!(visible("a\x1b[2J\u{9b}\n"), "a^[[2J\\u{9b}^J");
        assert_eq!(["=SUM(A1)", "-1", "+1", "@x", "-"].map(csv_cell), ["'=SUM(A1)", "-1", "+1", "'@x", "-"]);
        assert_eq!([abridged("sample_00417", 8), abridged("αβγδ", 4)], ["samp…417", "αβγδ"]);
        assert_eq!(shell_word("it's; rm"), r"'it'\''s; rm'");
    }
}
