//! The last ℓ letters at each position of a sequence, as one number.

use crate::data::UNKNOWN;

/// The letters up to one position, the latest lowest.
#[derive(Clone, Copy, Default)]
pub struct Window {
    pub code: u128,
    /// How many are known, up to ℓ.
    pub length: u8,
}

pub fn mask(bits: usize) -> u128 {
    (1 << bits) - 1
}

/// Of a DNA word.
pub fn reverse_complement(code: u128, length: usize) -> u128 {
    const LOW_BITS: u128 = u128::MAX / 3;
    let reversed = (!code).reverse_bits();
    ((reversed & LOW_BITS) << 1 | reversed >> 1 & LOW_BITS).unbounded_shr(128 - 2 * length as u32)
}

/// The first `lead` letters only begin windows.
#[inline(always)]
pub fn each_window<const BITS: usize>(
    codes: impl Iterator<Item = u8>,
    longest: usize,
    lead: usize,
    mut visit: impl FnMut(Window),
) {
    let mut window = Window::default();
    let mask = mask(BITS * longest);
    for (position, code) in codes.enumerate() {
        if code == UNKNOWN {
            window = Window::default();
        } else {
            window = Window {
                code: (window.code << BITS | u128::from(code)) & mask,
                length: (window.length + 1).min(longest as u8),
            };
            if position >= lead {
                visit(window);
            }
        }
    }
}

impl Window {
    /// The last `length` letters of a code, behind a 1 that tells how many they are.
    #[inline(always)]
    pub fn word<const BITS: usize>(code: u128, length: usize) -> u128 {
        code & mask(BITS * length) | 1 << (BITS * length)
    }

    /// Bit k is set if the last 2k letters, `shortest` or more, are their own reverse complement.
    pub fn palindromes(self, shortest: usize) -> u32 {
        let length = usize::from(self.length);
        let opposite = reverse_complement(self.code, length);
        let is_palindrome = |half: &usize| self.code & mask(4 * half) == opposite >> (2 * (length - 2 * half));
        (shortest.div_ceil(2)..=length / 2).filter(is_palindrome).map(|half| 1 << half).sum()
    }
}
