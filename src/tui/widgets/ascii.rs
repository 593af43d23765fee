//! The screen's own signs, and users' letters, spelled in ASCII.

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

#[rustfmt::skip]
const SPELLINGS: &[(&str, &str)] = &[
    ("·−–─━┈", "-"), ("│┊", "|"), ("╭╮╰╯┤┬┼└┿●", "+"), ("○", "o"), ("◆", "F"), ("◇", "f"), ("■", "B"), ("□", "b"),
    ("±", "+-"), ("×", "x"), ("…", "~"), ("→", "->"), ("←", "<-"), ("⇒", "=>"), ("↑▲", "^"), ("↓▼", "v"), ("▸", ">"), ("◂", "<"),
    ("α", "a"), ("β", "beta"), ("γ", "gamma"), ("λ", "l2"), ("ξ", "xi"), ("σ", "s"), ("φ", "phi"), ("Σ", "sum"), ("∇", "grad "),
    ("½", "1/2"), ("²", "^2"), ("³", "^3"), ("ᵀ′", "'"), ("⊙", "*"), ("≥", ">="), ("≤", "<="), ("⟨", "<"), ("⟩", ">"), ("∞", "inf"),
    ("✓", "ok"), ("ᵢ", "i"), ("ⱼ", "j"), ("▁░", "."), ("▂▃", ":"), ("▄▅▒", "="), ("▆▓", "*"), ("▇█", "#"),
];

pub fn spell(text: &str) -> String {
    let mut spelled = String::with_capacity(text.len());
    for sign in text.chars() {
        match SPELLINGS.iter().find(|spelling| !sign.is_ascii() && spelling.0.contains(sign)) {
            Some((_, spelling)) => spelled.push_str(spelling),
            None => decompose_compatible(sign, |part| {
                spelled.extend((!is_combining_mark(part)).then_some(if part.is_ascii() { part } else { '?' }))
            }),
        }
    }
    spelled
}
