//! The screen's own signs, and users' letters, spelled in ASCII.

use unicode_normalization::char::{decompose_compatible, is_combining_mark};

#[rustfmt::skip]
const SPELLINGS: &[(&str, &str)] = &[
    ("·−–─━┈", "-"), ("│┊", "|"), ("╭╮╰╯┤┬┼└┿●", "+"), ("○", "o"), ("◆", "F"), ("◇", "f"), ("■", "B"), ("□", "b"),
    ("±", "+-"), ("×", "x"), ("…", "~"), ("→", "->"), ("←", "<-"), ("⇒", "=>"), ("↑▲", "^"), ("↓▼", "v"), ("▸", ">"), ("◂", "<"),
    ("α", "a"), ("β", "beta"), ("γ", "gamma"), ("λ", "l2"), ("ξ", "e"), ("σ", "s"), ("φ", "phi"), ("Σ", "sum"), ("∇", "grad "),
    ("½", "1/2"), ("²", "^2"), ("³", "^3"), ("ᵀ′", "'"), ("⊙", "*"), ("≥", ">="), ("≤", "<="), ("⟨", "<"), ("⟩", ">"), ("∞", "inf"),
    ("•", "o"), ("★", "#"), ("▓", "%"), ("η", "eta"), ("μ", "mu"), ("∂", "d"), ("≈", "~"), ("√", "sqrt"), ("ₖ", "k"), ("⁻", "^-"),
    ("✓", "ok"), ("ᵢ", "i"), ("ⱼ", "j"), ("▁░", "."), ("▂▃", ":"), ("▄▅▒", "="), ("▆", "*"), ("▇█", "#"),
];

pub fn spell(text: &str) -> String {
    let text = &text.replace("λ₁", "l1");
    let mut spelled = String::with_capacity(text.len());
    // Between words a dot only separates them, and within a formula it multiplies.
    let multiplies = |at: usize| {
        !text[..at].ends_with([' ', '·']) && text[at..].chars().nth(1).is_some_and(|next| !" ·".contains(next))
    };
    for (at, sign) in text.char_indices() {
        let sign = if sign == '·' && multiplies(at) { '*' } else { sign };
        match SPELLINGS.iter().find(|spelling| !sign.is_ascii() && spelling.0.contains(sign)) {
            Some((_, spelling)) => spelled.push_str(spelling),
            None => decompose_compatible(sign, |part| {
                spelled.extend((!is_combining_mark(part)).then_some(if part.is_ascii() { part } else { '?' }))
            }),
        }
        // Spelled out, a subscript would run into the factor after it.
        if "ᵢⱼₖ".contains(sign)
            && text[at..].chars().nth(1).is_some_and(|next| next.is_alphabetic() && !"ᵢⱼ".contains(next))
        {
            spelled.push('*');
        }
    }
    spelled
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_product_never_reads_as_a_difference() {
        assert_eq!(super::spell("paused · step 3: y·f ≥ 1 − ξ"), "paused - step 3: y*f >= 1 - e");
        assert_eq!(super::spell("Σ αᵢyᵢKᵢⱼ"), "sum ai*yi*Kij");
    }
}
