//! The polynomial kernel's features, from the multinomial expansion of `(c + γ·⟨x, x′⟩)^d`.

use crate::data::{Row, Texts};
use crate::kernel::sequence::kmers::Key;

/// A monomial's key lists its `degree` factors in ascending order: 0 for the constant, else a column plus one.
#[derive(Debug, Clone, Copy)]
pub struct Monomials {
    pub degree: u32,
    pub gamma: f64,
    pub coef0: f64,
    pub columns: usize,
}

impl Monomials {
    fn factor_bits(&self) -> u32 {
        usize::BITS - self.columns.leading_zeros()
    }

    pub fn fit_in_keys(&self) -> bool {
        self.degree * self.factor_bits() <= Key::BITS
    }

    /// How many monomials `columns` columns make.
    pub fn count(&self, columns: usize) -> f64 {
        let factors = columns as f64 + f64::from(self.coef0 > 0.0);
        (0..self.degree).map(f64::from).fold(1.0, |count, k| count * (factors + k) / (k + 1.0)).round()
    }

    /// Visits the monomials of a row that are not zero.
    pub fn each(&self, row: Row, visit: &mut dyn FnMut(Key, f64)) {
        let mut factors = vec![(0, self.coef0.sqrt())];
        row.for_each(|column, value| factors.push((column as Key + 1, self.gamma.sqrt() * value)));
        factors.retain(|factor| factor.1 != 0.0);
        self.extend(&factors, 0, 0, (0, 1.0), visit);
    }

    /// `repeats` is how often the first of `factors` is already in the product.
    fn extend(
        &self,
        factors: &[(Key, f64)],
        taken: u32,
        repeats: u32,
        (key, value): (Key, f64),
        visit: &mut dyn FnMut(Key, f64),
    ) {
        if taken == self.degree {
            return visit(key, value);
        }
        for (index, &(factor, size)) in factors.iter().enumerate() {
            let repeats = if index == 0 { repeats + 1 } else { 1 };
            // These square roots multiply up to that of the multinomial coefficient.
            let value = value * size * (f64::from(taken + 1) / f64::from(repeats)).sqrt();
            self.extend(&factors[index..], taken + 1, repeats, (key << self.factor_bits() | factor, value), visit);
        }
    }

    /// `1`, `length`, `length·depth` or `length²`.
    pub fn name(&self, key: Key, columns: &Texts) -> String {
        let bits = self.factor_bits();
        let factors: Vec<usize> =
            (0..self.degree).rev().map(|after| ((key >> (after * bits)) % (1 << bits)) as usize).collect();
        let power = |same: &[usize]| {
            let digits: Vec<char> = "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().collect();
            let exponent: String =
                same.len().to_string().bytes().map(|digit| digits[usize::from(digit - b'0')]).collect();
            format!("{}{}", columns.get(same[0] - 1), if same.len() > 1 { &exponent } else { "" })
        };
        let powers: Vec<String> =
            factors.chunk_by(|a, b| a == b).filter(|same| (1..=columns.len()).contains(&same[0])).map(power).collect();
        match powers.is_empty() {
            // Sparse features are named by numbers, so there the constant needs a word.
            true if columns.iter().any(|name| name == "1") => "constant".into(),
            true => "1".into(),
            false => powers.join("·"),
        }
    }
}
